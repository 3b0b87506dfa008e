"""The model and the patients of a validation, read and checked against each other."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..._checks import option
from ..._paths import DATA
from ..._text import counted, quoted
from ...data.gaps import way_for
from ...data.outcome import Selection
from ...data.reading import new_rows
from ...data.reading.cells import label_key, label_keys, value_key
from ...data.reading.chosen_labels import as_spelt, selection_asked
from ...data.reading.columns import Columns
from ...data.reading.files import READERS
from ...data.reading.follow_up_columns import Asked
from ...data.reading.grid import RawTable
from ...data.reading.header import told_of_encoding
from ...data.reading.label_file import labelled
from ...data.reading.predictors import read_predictors
from ...data.reading.rules import Predictor, without_rare_names
from ...data.reading.table import take_any_outcome
from ...data.study import Study
from ...design.imputation import Filler
from ...design.preparation import Prepared
from ...design.risks import GivenRisk, certainty_of
from ...engine.equation import design_of
from ...engine.model import UNNAMED_OUTCOME, Model, fit_final, require_same_target
from ..predicting.new_patients import load_model
from ..screening.first_table import file_for_report
from ..screening.second_table import study_by_rules, with_doubts
from .request import ValidationRequest

# What the notebook shows if it is given no file.
EXAMPLE = {
    "tested": str(DATA / "german_coefficients.csv"),
    "file": str(DATA / "followed/breast_rotterdam.csv"),
    "labels": str(DATA / "breast_labels.csv"),
    "outcome": "status",
    "positive": "recurrence or death",
    "time": ("time",),
}


class Inputs(NamedTuple):
    """A model that is ready to be judged, the patients, and words for where the model is from."""

    model: Model
    study: Study
    origin: str


def model_path(tested: str) -> Path | None:
    """The file or folder that MODEL names; None if it can only be a column."""
    path = Path(tested).expanduser()
    is_model = any((path / name).is_file() for name in ("model.json", "report.html"))
    if is_model or path.is_file():
        return path
    if path.suffix.lower() in READERS or path.is_absolute():
        raise FileNotFoundError(f"There is no saved model or file of coefficients at {tested}.")
    return None


def read_inputs(request: ValidationRequest) -> Inputs:
    """Read the model, and the table by the model's rules. Refuse what does not fit."""
    if not request.file:
        request = replace(request, **EXAMPLE)  # type: ignore[arg-type]
    path = model_path(request.tested)
    if path is None:
        return _from_column(request)
    if path.suffix.lower() in READERS:
        model = Model.from_coefficients(path)
        origin = f"the coefficients in {path.name}"
    else:
        folder = path.parent if path.name == "model.json" else path
        model = load_model(folder, request.model, request.trusted)
        origin = "a saved model"

    request = _with_defaults_of(model, request)
    raw = _cells(request, [str(predictor.name) for predictor in model.predictors])
    with told_of_encoding(raw):
        table = Columns(raw, warns=False)
        wanted = new_rows.matched(table, model.predictors, raw.name)
        new_rows.clean(table, wanted, model.gap_codes, request.missing, request.relabel)
        study = _study(raw, table, wanted, request, model)
    model, study = _for_this_outcome(model, study)
    model = _with_gaps_filled(model, study, request.impute)
    if n_lacking := np.isnan(model.risks(study.X)).sum():  # This also refuses a faulty term.
        raise ValueError(
            f"The model gives no risk for {counted(n_lacking, 'row')}, because of gaps. If it is a "
            "column of risks, name that column in its place."
        )
    return Inputs(model, study, origin)


def _with_defaults_of(model: Model, request: ValidationRequest) -> ValidationRequest:
    """What was left unsaid is as in development, unless the outcome is in another column."""
    defaults: dict[str, Any] = {}
    is_saved = model.outcome != UNNAMED_OUTCOME
    if is_saved and label_key(request.outcome) in ("", label_key(model.outcome.column)):
        defaults = {"outcome": model.outcome.column, "positive": model.outcome.positive}
        if not model.selection.is_plain and not request.positive:
            defaults["positive"] = model.selection.positive or ""
            defaults |= {"negative": model.selection.negative, "classes": model.classes}
        if model.timing:
            defaults["time"] = model.timing.columns
    if model.timing and (request.time or defaults.get("time")):
        defaults["horizon"] = model.timing.horizon
    unsaid = {name: value for name, value in defaults.items() if _is_unsaid(request, name)}
    return replace(request, **unsaid)


def _is_unsaid(request: ValidationRequest, name: str) -> bool:
    return getattr(request, name) in ("", (), None)


def _cells(request: ValidationRequest, columns: list[str]) -> RawTable:
    if _is_unsaid(request, "outcome") or (_is_unsaid(request, "positive") and not request.classes):
        raise ValueError(
            f"Say what is to be predicted: give {option('outcome')} and {option('positive')}, or "
            f"for a model of several classes, {option('classes')}."
        )
    reading = {"sheet": request.sheet, "encoding": request.encoding, "missing": request.missing}
    return file_for_report(request.file, request.outcome, use=columns, **reading)


def _study(
    raw: RawTable,
    table: Columns,
    wanted: dict[str, Predictor],
    request: ValidationRequest,
    model: Model | None = None,
) -> Study:
    """The outcome as the request describes it, and the `wanted` columns by their own rules."""
    outcome = table.find(request.outcome)
    if outcome in wanted:
        raise ValueError(f"{quoted(outcome)} cannot be both the outcome and part of the model.")
    competing, censored = request.competing, request.censored
    if model and model.timing and request.time and not competing and not censored:
        present = set(table.text(outcome).dropna().map(value_key))
        competing = tuple(each for each in model.timing.competing if value_key(each) in present)
        censored = tuple(each for each in model.timing.censored if value_key(each) in present)
    asked = Asked.of(table, request.time, request.horizon, competing, censored)
    decimal = request.decimal or None
    taken = take_any_outcome(table, outcome, _selection(table, request, model), asked, decimal)

    trusted = [wanted[name].name for name in table.find_all(request.trust) if name in wanted]
    study = study_by_rules(table, wanted, taken, raw.name, request.patient, decimal, trusted)
    study = replace(study, labels=model.labels if model else {})
    study = labelled(study, raw, request.labels or None, recodes=False)
    return study.with_prevalence(request.prevalence)


def _selection(table: Columns, request: ValidationRequest, model: Model | None) -> Selection:
    """The labels that the request names. A saved model's own need not all be in this table."""
    own = model.selection if model else Selection()
    positive = None if request.positive == "" else request.positive
    asked = selection_asked(
        positive, request.negative, request.classes, own.ordered and not positive
    )
    if asked.is_plain:
        return asked
    outcome = table.find(request.outcome)
    present = set(table.text(outcome).dropna().map(value_key))

    def those_here(labels: tuple[Any, ...], of_model: tuple[Any, ...]) -> tuple[Any, ...]:
        here = tuple(label for label in labels if value_key(label) in present)
        return here if here and labels == of_model else labels

    asked = asked._replace(positive=those_here(asked.positive, own.positive))
    asked = asked._replace(negative=those_here(asked.negative, own.negative))
    return as_spelt(table, outcome, asked)


def _for_this_outcome(model: Model, study: Study) -> tuple[Model, Study]:
    """The model under the table's names for the outcome, if nothing shows that it is another."""
    if len(model.classes) == len(study.selection.classes) and _are_other_words(model, study):
        model = replace(model, selection=study.selection)
    is_same_column = label_key(model.outcome.column) == label_key(study.column)
    require_same_target(
        "to validate", model if is_same_column else replace(model, outcome=study.outcome), study
    )
    timing = study.follow_up.timing if study.follow_up else None
    if model.timing and not timing:
        doubt = (
            f"The model gives the risk by {model.timing.deadline}, and no follow-up times were "
            f"given. Unless every patient's outcome is as of then, give them with {option('time')}."
        )
        study = with_doubts(study, [doubt])
    return replace(model, outcome=study.outcome, timing=timing or model.timing), study


def _are_other_words(model: Model, study: Study) -> bool:
    """Whether the table's classes can stand for the model's: none is in another one's place."""
    keys = [value_key(name) for name in model.classes]
    for place, name in enumerate(study.selection.classes):
        if value_key(name) in keys and keys.index(value_key(name)) != place:
            return False
    return bool(keys)


def _with_gaps_filled(model: Model, study: Study, asked: str) -> Model:
    """A published model brings no rule for gaps, so it gets one from these rows' predictors."""
    design = design_of(model.classifier)
    if design is None or design.filler or not isinstance(model.classifier, Prepared):
        return model
    X = without_rare_names(study).X[design.columns]
    design = replace(design, filler=Filler.learn(X, way_for(X, asked)))
    return replace(model, classifier=Prepared(design, model.classifier.model))


def _from_column(request: ValidationRequest) -> Inputs:
    """A column of risks as a model. A row without one cannot be judged, and is left out."""
    raw = _cells(request, [request.tested])
    table = Columns(raw, warns=False)
    if label_key(request.tested) not in label_keys(table.cells):
        raise ValueError(
            f"{quoted(request.tested)} is no saved model, no file of coefficients, and no column "
            f"of {raw.name}."
        )
    name = table.find(request.tested)
    table.declare_missing(request.missing, spare=[request.patient, *request.time])
    has_risk = table[name].notna()
    table.keep_rows(has_risk)
    if n_without := int((~has_risk).sum()):
        table.notes.append(
            f"Left out, for having no risk in {quoted(name)}: {counted(n_without, 'row')}."
        )

    each_row = np.arange(has_risk.sum())
    risks = read_predictors(table, [name], each_row, [], [name], request.decimal or None).get(name)
    unit = table.units.get(name, "")
    certain = risks is not None and risks.dtype != "category" and certainty_of(risks, unit)
    if not certain:
        raise ValueError(
            f"{quoted(name)} does not hold risks, which are fractions from 0 to 1 or have a "
            "percent sign. A score in points can be judged by: compare --score."
        )
    rule = Predictor(name, None, 0.0, certain, unit, table.notation(name), is_published=True)
    study = replace(_study(raw, table, {name: rule}, request), n_without_risk=n_without)
    model = replace(fit_final(GivenRisk(certain), study), development=None)
    return Inputs(model, study, f"the risks in the column {quoted(name)}")
