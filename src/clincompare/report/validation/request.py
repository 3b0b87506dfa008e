"""What is asked of a validation report. An option that `compare` has too is declared there."""

from dataclasses import dataclass

from ..options import Declared, declare, options_of, redeclare
from ..request import OPTIONS, TABLE, Words

MODEL = "The model"
UPDATING = "Judging and updating"
BY_DEFAULT = "For a saved model, the default comes from its original study."


@dataclass(frozen=True, kw_only=True)
class ValidationRequest(Declared):
    """The options of `validate`. docs/validation.md lists them."""

    tested: str = declare(
        "",
        MODEL,
        "a saved model or its report's folder, a file of coefficients, or a column of risks",
        metavar="MODEL",
        required=True,
        positional=True,
    )
    model: str = redeclare(
        OPTIONS["model"], group=MODEL, help="the code of a classifier of your own", detail=""
    )
    trusted: Words = declare(
        (),
        MODEL,
        "other packages or types that a saved model may load",
        detail="See [A classifier of your own](models.md#a-classifier-of-your-own).",
        metavar="TYPE",
    )

    file: str = redeclare(OPTIONS["file"], help="the table of patients to validate the model on")
    outcome: str = redeclare(OPTIONS["outcome"], default="", required=False, detail=BY_DEFAULT)
    positive: str | int | Words = redeclare(
        OPTIONS["positive"], default="", required=False, detail=BY_DEFAULT
    )
    negative: Words = redeclare(OPTIONS["negative"], group=TABLE, detail=BY_DEFAULT)
    classes: Words = redeclare(
        OPTIONS["classes"],
        group=TABLE,
        help="this table's labels for a model's several classes, in the model's order",
        detail="By default, the labels are taken to be the same as the model's.",
    )
    patient: str = redeclare(OPTIONS["patient"])
    prevalence: float | None = redeclare(OPTIONS["prevalence"])

    time: Words = redeclare(OPTIONS["time"], detail=BY_DEFAULT)
    horizon: float | None = redeclare(
        OPTIONS["horizon"], detail="The default is the model's own horizon."
    )
    competing: Words = redeclare(OPTIONS["competing"])
    censored: Words = redeclare(OPTIONS["censored"])

    missing: Words = redeclare(
        OPTIONS["missing"], detail="A saved model also keeps the codes of its original study."
    )
    trust: Words = redeclare(
        OPTIONS["trust"], help="columns that truly differ from the model's", detail=""
    )
    relabel: Words = redeclare(
        OPTIONS["relabel"],
        group=OPTIONS["missing"].group,
        help="new labels, each paired with one of the model's",
    )

    labels: str = redeclare(OPTIONS["labels"])
    title: str = redeclare(OPTIONS["title"])

    sheet: str | int = redeclare(OPTIONS["sheet"])
    encoding: str = redeclare(OPTIONS["encoding"])
    decimal: str = redeclare(OPTIONS["decimal"])

    threshold: float | None = redeclare(
        OPTIONS["threshold"], group=UPDATING, detail="The default is the share of cases."
    )
    impute: str = redeclare(
        OPTIONS["impute"],
        group=UPDATING,
        detail="This rule applies to a table of coefficients, and to refitting. A saved model "
        "keeps the rule that it was developed with.",
    )
    protocol: str = redeclare(OPTIONS["protocol"], group=UPDATING)
    n_samples: int = redeclare(OPTIONS["n_samples"], group=UPDATING)
    n_folds: int = redeclare(OPTIONS["n_folds"], group=UPDATING)
    n_repeats: int = redeclare(OPTIONS["n_repeats"], group=UPDATING)
    seed: int = redeclare(OPTIONS["seed"], group=UPDATING)


VALIDATION_OPTIONS = options_of(ValidationRequest)
