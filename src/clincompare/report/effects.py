"""What a model does with each predictor, and how steady its risks are. Any method has both."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._text import digits_for, plain_number
from ..data.labels import Label, label_of
from ..data.study import Study
from ..engine.fitting import one_thread
from ..engine.model import Model
from ..engine.results import Results
from .exhibits.patients import levels_of
from .exhibits.small_cells import is_few
from .own_words import names_of, unit_of, worded

MOST_EFFECTS = 12
MOST_LEVELS = 6  # A category shows only its commonest.
MOST_CURVES = 4  # in the panel of a predictor that interacts
N_PATIENTS = 100
N_POINTS = 25
SHOWN_RANGE = (0.025, 0.975)  # of a number's values
USUAL_RANGE = (0.05, 0.95)  # of a patient's risks
FEWEST_RISKS = 5  # for a patient's range


class Effect(NamedTuple):
    """The mean risk if every patient had each value of one predictor, all else being as it is.

    This is the partial dependence of Friedman (2001), Annals of Statistics 29, 1189-1232.

    Attributes
    ----------
    name : str
        With its unit.
    curves : DataFrame
        Its index has the numbers, or the names of the levels. It has one column, or one for each
        value of a predictor with which this one interacts, or one for each class.
    refits : DataFrame
        The same for the method as refitted in each of some resamples; empty for several curves.
    """

    name: str
    curves: pd.DataFrame
    refits: pd.DataFrame


def effects(
    model: Model, study: Study, order: Sequence[Any], refits: Sequence[Any]
) -> list[Effect]:
    """The effects of the first predictors in `order`.

    Parameters
    ----------
    model : Model
    study : Study
        The rows that it was fitted on, with its columns.
    order : sequence
        The predictors, the most important first.
    refits : sequence of classifier
    """
    risks = model.risks(study.X)
    patients = _representative(study, risks[:, -1] if model.classes else risks)
    classes = worded(study).classes
    names = names_of(study)
    found = []
    for name in order:
        grid = _grid(study, name, N_POINTS)
        if len(grid) < 2:
            continue
        curves, others = {}, {}
        if classes:
            for place, class_name in enumerate(classes.names):
                curves[class_name] = _mean_risks(model.classifier, patients, name, grid, place)
        elif (partner := _partner(model, name)) is None:
            curves[""] = _mean_risks(model.classifier, patients, name, grid)
            others = {k: _mean_risks(refit, patients, name, grid) for k, refit in enumerate(refits)}
        else:
            for text, value in list(_grid(study, partner, n_points=0).items())[:MOST_CURVES]:
                alike = _with(patients, partner, [value])
                curves[f"{names[partner]}: {text}"] = _mean_risks(
                    model.classifier, alike, name, grid
                )
        unit = unit_of(study, name)
        heading = f"{names[name]} ({unit})" if unit else names[name]
        found.append(Effect(heading, pd.DataFrame(curves), pd.DataFrame(others)))
        if len(found) == MOST_EFFECTS:
            break
    return found


def _representative(study: Study, risks: np.ndarray) -> pd.DataFrame:
    """Rows that are evenly spaced through the population's risks."""
    order = np.argsort(risks, kind="stable")
    running_share = study.sampling_weights[order].cumsum() / study.sampling_weights.sum()
    shares = (np.arange(N_PATIENTS) + 0.5) / N_PATIENTS
    return study.X.take(order[np.searchsorted(running_share, shares)])


def _grid(study: Study, name: Any, n_points: int) -> dict[Any, Any]:
    """The values to try, by what a figure shows for each. With no points, a number's quartiles."""
    x = study.X[name]
    if x.dtype != "category" and x.nunique() > 2:
        if not n_points:
            return {plain_number(q, digits_for(x)): q for q in x.quantile([0.25, 0.75])}
        low, high = x.quantile(SHOWN_RANGE, interpolation="nearest")
        between = x[x.between(low, high)].drop_duplicates()
        values = np.linspace(low, high, n_points) if len(between) > n_points else sorted(between)
        return {value: value for value in values}
    return _common_levels(x, label_of(study.labels, name), study.groups)


def _common_levels(x: pd.Series, label: Label, patients: np.ndarray) -> dict[str, Any]:
    levels = levels_of(x, label)
    commonest = sorted(levels, key=lambda level: -levels[level].sum())[:MOST_LEVELS]
    shown = {}
    for level, rows in levels.items():
        if level in commonest and not is_few(patients, rows):
            shown[level] = x[rows].iloc[0]
    return shown


def _partner(model: Model, name: Any) -> Any:
    """The first other column that shares a term of the equation with this one, or None."""
    for term in model.written_out.terms if model.written_out else []:
        others = [column for column in term.columns() if column != name]
        if others and name in term.columns():
            return others[0]
    return None


def _with(patients: pd.DataFrame, name: Any, values: list[Any]) -> pd.DataFrame:
    """A copy of the patients for each value, in which all have that value."""
    copies = pd.concat([patients] * len(values), ignore_index=True)
    is_category = copies[name].dtype == "category"
    kind = copies[name].dtype if is_category else float
    copies[name] = pd.Series(values, dtype=kind).repeat(len(patients)).array
    return copies


def _mean_risks(
    classifier: Any, patients: pd.DataFrame, name: Any, grid: dict, of_class: int = 1
) -> pd.Series:
    with one_thread():
        risks = classifier.predict_proba(_with(patients, name, list(grid.values())))[:, of_class]
    return pd.Series(np.reshape(risks, (len(grid), -1)).mean(axis=1), list(grid))


def steadiness(results: Results, method: str, threshold: float) -> pd.DataFrame:
    """How each patient's risk varies between the fits that did not train on them.

    Returns
    -------
    DataFrame
        A row for each patient's row that was held out often enough. It has the `median` risk, the
        `low` and `high` ends of the middle 90%, and the share of fits that are on the `other_side`
        of the threshold from the median.

    References
    ----------
    Riley RD, Collins GS (2023). Stability of clinical prediction models developed using
    statistical or machine learning methods. Biometrical Journal 65, e2200302.
    """
    own = results.predictions[results.predictions["method"] == method]
    risks = own.groupby("row")["probability"]
    table = pd.DataFrame({"median": risks.median()})
    table["low"], table["high"] = (risks.quantile(share) for share in USUAL_RANGE)
    changes = (own["probability"] >= threshold) != (risks.transform("median") >= threshold)
    table["other_side"] = changes.groupby(own["row"]).mean()
    return table[risks.count() >= FEWEST_RISKS]
