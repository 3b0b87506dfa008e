"""What is asked of an own-data report. Each option of `compare` is declared here, and only here.

The flags and the checks follow from these declarations as they stand. `make readme` writes the
manual's tables and the notebook's parameters from them. An option that has the name of a parameter
of `read_study` is passed to it.

This module loads no statistics until a value needs them, so that a faulty file is refused at once.
"""

from dataclasses import dataclass
from typing import Any

from .._checks import option, require_known
from ..data.gaps import AUTO, WAYS
from ..data.outcome import require_prevalence
from ..data.reading.chosen_labels import selection_asked
from .options import Declared, declare, options_of

# The headings under which the options are shown.
TABLE = "The table"
CLASSES = "More than two labels"
FOLLOW_UP = "Follow-up"
COLUMNS = "Its columns"
WORDS = "Its words"
FILE_FORMAT = "Its format"
DECISION = "Choosing a method"
COMPARISON = "The comparison"
FURTHER = "Further questions"
SECOND_TABLE = "A second table"

RANKINGS = ("auc", "brier", "log_loss", "net_benefit", "error", "accuracy", "balanced_accuracy")
RANKINGS_OF_CLASSES = ("log_loss", "auc", "brier", "error", "accuracy")
# These options are of one risk, and several classes have more.
ONLY_FOR_TWO_CLASSES = ("prevalence", "validate_prevalence", "time", "formula", "score")

Words = tuple[str, ...]


def _require_threshold(threshold: Any) -> None:
    from ..evaluation.metrics import require_threshold

    require_threshold(threshold)


def _require_margin(margin: Any) -> None:
    from ..evaluation.decisions import require_margin

    require_margin(margin)


def _require_horizon(horizon: Any) -> None:
    from ..data.follow_up import require_horizon

    require_horizon(horizon)


def _require_formula(text: Any) -> None:
    from ..design.regression.parsing import effects

    effects(text)


def _needs_threshold(metric: str) -> bool:
    from ..evaluation.metrics import named

    return named(metric).takes_threshold


@dataclass(frozen=True, kw_only=True)
class Request(Declared):
    """The options of one report, checked as far as they can be without the table.

    Where the work runs and where the report goes change no result, and are not part of it.
    `OPTIONS` describes the fields, and docs/own-data.md lists them.

    Examples
    --------
    >>> request = Request(file="patients.csv", outcome="dx", positive="ill", drop=["site"])
    >>> request.drop, request.metric, request.threshold
    (('site',), 'auc', None)
    """

    file: str = declare(
        "",
        TABLE,
        "CSV, TSV, text, Excel, SPSS or Stata",
        metavar="FILE",
        required=True,
        positional=True,
        is_path=True,
    )
    outcome: str = declare(
        "Class",
        TABLE,
        "the column with the classes, or with how follow-up ended",
        metavar="COL",
        required=True,
    )
    positive: str | int | Words = declare(
        "glaucoma",
        TABLE,
        "the class to detect, or the event",
        metavar="LABEL",
        detail="The label is never guessed. Repeat the option to make one class of several labels.",
        required=True,
        repeats=True,
        unless="classes",
        title="Class to detect",
    )
    patient: str = declare(
        "",
        TABLE,
        "the column that says which rows are of one patient",
        metavar="COL",
        detail="**Give it whenever a patient can have several rows**, or the results will be too "
        "good.",
        title="Patient id",
    )
    prevalence: float | None = declare(
        None,
        TABLE,
        "for a case-control sample, the population's share of cases",
        metavar="P",
        detail="It is a fraction, such as 0.05. See "
        "[Case-control samples](report.md#case-control-samples).",
        check=require_prevalence,
    )

    negative: Words = declare(
        (),
        CLASSES,
        "a label to compare the positive ones with",
        metavar="LABEL",
        detail="It can be repeated. Rows with any other label are left out. See "
        "[Several classes](classes.md).",
        repeats=True,
        title="Compare with",
    )
    classes: Words = declare(
        (),
        CLASSES,
        "several classes, each to get a risk, in place of a positive label",
        metavar="LABEL",
        title="Several classes",
    )
    ordered: bool = declare(
        False, CLASSES, "the classes are grades, listed from the mildest", title="Grades"
    )

    time: Words = declare(
        (),
        FOLLOW_UP,
        "the column of follow-up times, or those of the start and the end",
        metavar="COL",
        detail="**Give it whenever patients were followed for different lengths of time.** See "
        "[Follow-up](follow-up.md).",
        title="Follow-up time",
    )
    horizon: float | None = declare(
        None,
        FOLLOW_UP,
        "the time by which the risk is meant, in years if the times are dates",
        metavar="T",
        detail="Otherwise it is on the scale of the times.",
        check=_require_horizon,
    )
    competing: Words = declare(
        (), FOLLOW_UP, "labels of events that rule the event out, as death does", metavar="LABEL"
    )
    censored: Words = declare(
        (),
        FOLLOW_UP,
        "labels that say that follow-up only stopped",
        metavar="LABEL",
        detail="It is not needed if the outcome has just one other label.",
    )

    use: Words = declare(
        (),
        COLUMNS,
        "the only predictors to use, if not all",
        metavar="COL",
        title="Predictors",
    )
    drop: Words = declare((), COLUMNS, "columns to leave out", metavar="COL", title="Leave it out")
    categories: Words = declare(
        (), COLUMNS, "numeric columns that are codes", metavar="COL", title="Read it as categories"
    )
    missing: Words = declare(
        (),
        COLUMNS,
        "codes for a gap, in every column or in one",
        metavar="CODE",
        examples=("999", "smoker=9"),
        title="Codes for a gap",
    )
    trust: Words = declare(
        (),
        COLUMNS,
        "columns that you have checked, and that need no warning",
        metavar="COL",
        detail="They are not left out as ids or dates, and may differ in a table to validate on.",
        title="I have checked it",
    )

    labels: str = declare(
        "",
        WORDS,
        "a table of names, units and levels for the columns",
        metavar="FILE",
        detail="See [Your own words](own-data.md#your-own-words).",
        is_path=True,
    )
    title: str = declare("", WORDS, "the report's title", metavar="TEXT")

    sheet: str | int = declare(
        "",
        FILE_FORMAT,
        "a workbook's sheet, by name",
        metavar="NAME",
        detail="It is needed only if a message asks.",
    )
    encoding: str = declare(
        "", FILE_FORMAT, "the encoding, if letters look wrong", metavar="NAME", examples=("cp1250",)
    )
    decimal: str = declare(
        "",
        FILE_FORMAT,
        'the decimal mark, "." or ",", if a message asks',
        metavar="MARK",
        title="Decimal mark",
    )

    metric: str = declare(
        AUTO,
        DECISION,
        "what ranks the methods",
        metavar="NAME",
        choices=(AUTO, *RANKINGS, "rps"),
        noun="metric to rank by",
        detail="`auto` is the AUC for two classes, the log loss for several, and for grades `rps`, "
        "the ranked probability score.",
    )
    threshold: float | None = declare(
        None,
        DECISION,
        "the risk at which you would act",
        metavar="RISK",
        examples=("0.2",),
        detail="Net benefit, the error and the two accuracies are judged at this risk. Without it, "
        "the error and the accuracies are judged at each method's own cut-off.",
        check=_require_threshold,
    )
    margin: float = declare(
        0.02,
        DECISION,
        "the largest gap in the metric that would not matter",
        metavar="GAP",
        detail="The default suits the AUC and the error, and is too large for the Brier score.",
        check=_require_margin,
    )
    recommend: str = declare(
        "",
        DECISION,
        "a method's key, in place of the simplest that could be the best",
        metavar="KEY",
    )

    roster: str = declare(
        "default",
        COMPARISON,
        "the set of methods",
        metavar="NAME",
        choices=("default", "adler", "maroco", "modern"),
        detail="`modern` has 4 methods, with splines and boosting. The papers' rosters, `adler` "
        "(18) and `maroco` (10), take much longer. With follow-up, the default has Cox "
        "regression, and the papers' methods cannot take part. Several classes and wide tables "
        "have defaults of their own.",
    )
    methods: str | Words = declare(
        "all",
        COMPARISON,
        "only these methods",
        metavar="KEY",
        examples=("lda,svm",),
        detail="[Methods](methods.md) lists the keys.",
    )
    model: str = declare(
        "",
        COMPARISON,
        "a classifier of your own, whose file is run",
        metavar="FILE.py:NAME",
        examples=("mine.py:forest",),
        detail="See [Further questions](report.md#further-questions).",
        is_path=True,
    )
    formula: str = declare(
        "",
        COMPARISON,
        "a regression of your own",
        metavar="TEXT",
        examples=("spline(age) + sex * stage",),
        detail="It is then the model that is saved. See [Your own regression](regression.md).",
        check=_require_formula,
    )
    impute: str = declare(
        AUTO,
        COMPARISON,
        "how gaps are filled",
        metavar="NAME",
        choices=(AUTO, *WAYS),
        noun="way to impute",
        detail="`auto` is `model` if the table has gaps. See [Gaps](gaps.md).",
    )
    protocol: str = declare(
        "bootstrap",
        COMPARISON,
        "how the rows are resampled",
        metavar="NAME",
        choices=("bootstrap", "cross-validation"),
    )
    n_samples: int = declare(100, COMPARISON, "bootstrap samples", metavar="N", flag_name="samples")
    n_folds: int = declare(5, COMPARISON, "cross-validation folds", metavar="N", flag_name="folds")
    n_repeats: int = declare(
        10, COMPARISON, "cross-validation repeats", metavar="N", flag_name="repeats"
    )
    seed: int = declare(0, COMPARISON, "the random seed, any whole number from 0", metavar="N")

    baseline: Words = declare(
        (), FURTHER, "predictors to which the others should add something", metavar="COL"
    )
    score: str = declare(
        "", FURTHER, "a column with an existing clinical score, to compare as it is", metavar="COL"
    )
    centre: str = declare(
        "", FURTHER, "a column of centres, each to be left out in turn", metavar="COL"
    )
    subgroups: Words = declare(
        (), FURTHER, "columns that define groups of patients, each to be judged", metavar="COL"
    )

    validate: str = declare(
        "",
        SECOND_TABLE,
        "another file, to test the final models on",
        metavar="FILE",
        detail="See [Validating and updating](validation.md).",
        is_path=True,
        title="Second table",
    )
    validate_prevalence: float | None = declare(
        None,
        SECOND_TABLE,
        "its prevalence, if it is a case-control sample too",
        metavar="P",
        check=require_prevalence,
    )
    validate_sheet: str | int = declare("", SECOND_TABLE, "that file's sheet", metavar="NAME")
    validate_encoding: str = declare(
        "", SECOND_TABLE, "its encoding, if it has another", metavar="NAME"
    )
    validate_decimal: str = declare(
        "", SECOND_TABLE, "its decimal mark, if a message asks", metavar="MARK"
    )
    relabel: Words = declare(
        (),
        SECOND_TABLE,
        "new labels, each paired with one of the training table's",
        metavar="NEW=OLD",
        examples=("Y=yes", "smoker:Y=yes"),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle_classes()
        if self.metric == AUTO:
            of_classes = "rps" if self.ordered else "log_loss"
            self._settle(metric=of_classes if self.classes else "auc")
        elif self.classes and self.metric not in (*RANKINGS_OF_CLASSES, "rps"):
            require_known("metric to rank several classes by", self.metric, RANKINGS_OF_CLASSES)
        elif self.metric == "rps" and not self.ordered:
            raise ValueError(f"Ranking by rps needs over two grades, and {option('ordered')}.")
        elif self.threshold is None and self.metric != "auc" and _needs_threshold(self.metric):
            raise ValueError(f"Ranking by {self.metric} needs {option('threshold')}.")

    def _settle_classes(self) -> None:
        """Two classes are the usual study, with the second as the class to detect."""
        if self.classes and self.positive == OPTIONS["positive"].default:
            self._settle(positive="")  # That is only the notebook's example.
        positive = None if self.positive == "" else self.positive
        selection_asked(positive, self.negative, self.classes, self.ordered)
        if len(self.classes) == 2:
            first, second = self.classes
            self._settle(negative=(first,), positive=second, classes=(), ordered=False)
        for name in ONLY_FOR_TWO_CLASSES:
            if self.classes and getattr(self, name):
                raise ValueError(
                    f"{option(name)} is for a single risk, so it cannot go with "
                    f"{option('classes')}. Merge the labels into two, with {option('positive')} "
                    f"and {option('negative')}."
                )

    @property
    def preferred(self) -> str:
        """The key of the method that is to be described and saved, if the user has settled that."""
        return self.recommend or ("formula" if self.formula else "")


OPTIONS = options_of(Request)
