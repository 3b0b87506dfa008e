"""Four ways to bring a model to new patients, each judged on patients that it was not fitted to."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from ...data.study import Study
from ...design import rosters
from ...design.regression.formula import SameTerms
from ...design.risks import GivenRisk, guessing
from ...design.rosters import MAJORITY, SCORE
from ...design.weighted_fit import require_suits
from ...engine.equation import design_of
from ...engine.model import Model
from ...engine.recalibration import Recalibrated, Recalibration
from ...engine.results import Results
from ...evaluation import decisions
from ..entries import Entry, way_to_impute
from ..prose import verdicts

LEFT_ALONE = "left_alone"
NEW_INTERCEPT = "new_intercept"
NEW_SLOPE = "new_slope"
REFITTED = "refitted"
LEAST_GAIN = 0.01  # in the Brier score, as a share of that of guessing


class Choice(NamedTuple):
    """The simplest way that is good enough, or None; and why each simpler one is not."""

    way: str | None
    reasons: dict[str, str]


def ways_to_update(model: Model, study: Study, impute: str) -> dict[str, Entry]:
    """Each way as a method to compare, the simplest first, and guessing last.

    The first three see only the model's own risks. A lone score has nothing more to refit.
    """
    own_columns = replace(study, X=model.columns_from(study))
    with_risks = replace(study, X=pd.DataFrame({"risk": model.risks(own_columns.X)}))
    ways = {
        LEFT_ALONE: Entry(GivenRisk(), with_risks),
        NEW_INTERCEPT: Entry(Recalibration(new_slope=False), with_risks),
        NEW_SLOPE: Entry(Recalibration(new_slope=True), with_risks),
    }
    if (method := _method_to_refit(model, own_columns, impute)) is not None:
        ways[REFITTED] = Entry(method, own_columns)
    ways[MAJORITY] = Entry(guessing(study.event.truth, study.event.weights), with_risks)
    return ways


def ways_in(results: Results) -> list[str]:
    """The ways that were compared, the simplest first."""
    return [
        way for way in (LEFT_ALONE, NEW_INTERCEPT, NEW_SLOPE, REFITTED) if way in results.methods
    ]


def key_to_refit(model: Model, study: Study) -> str:
    """The model's own method, if it kept its key and that suits these rows; else a ridge."""
    key = model.development.method if model.development else ""
    if key in rosters.SIMPLEST_FIRST and key != SCORE:
        with suppress(ValueError):
            (method,) = rosters.for_report(rosters.default_for(study), [key]).values()
            require_suits(method, study.response.for_fit()[1], study.follow_up)
            return key
    if study.is_wide:
        return "wide_ridge"
    return "ridge_cox" if study.follow_up else "ridge_logistic"


def _method_to_refit(model: Model, study: Study, asked: str) -> Any:
    is_score = model.development and model.development.method == SCORE
    if is_score or isinstance(model.classifier, GivenRisk):
        return None
    impute = way_to_impute(study, asked)
    if design := design_of(model.classifier):
        return SameTerms(tuple(design.texts), impute)
    key = key_to_refit(model, study)
    return rosters.for_report(rosters.default_for(study), [key], impute)[key]


def choose(held_out: Results, as_it_is: Results) -> Choice:
    """The simplest way that passes three tests.

    It must mend any fault of calibration that the validation showed, have a lower Brier score than
    guessing, and not be beaten on that score by a fuller way, by more than chance and `LEAST_GAIN`.

    Parameters
    ----------
    held_out : Results
        The comparison of `ways_to_update`.
    as_it_is : Results
        The model's own, on all rows.
    """
    differences = held_out.differences("brier")
    usable = {*differences["method_a"], *differences["method_b"]}
    ways = [way for way in ways_in(held_out) if way in usable]
    brier = held_out.intervals("brier")["estimate"]
    unmended = {}
    if verdicts.is_shown_wrong(as_it_is, "calibration_slope"):
        unmended = dict.fromkeys(
            [LEFT_ALONE, NEW_INTERCEPT], "does not correct the calibration slope"
        )
    if verdicts.is_shown_wrong(as_it_is, "calibration_intercept"):
        unmended[LEFT_ALONE] = "does not correct the mean predicted risk"

    reasons = {}
    for place, way in enumerate(ways):
        fuller = ways[place + 1 :]
        if way in unmended:
            reasons[way] = unmended[way]
        elif not brier[way] < brier[MAJORITY]:
            reasons[way] = "is no better than giving every patient the same risk"
        elif _is_beaten(way, fuller, differences, brier):
            reasons[way] = "predicts clearly less well than a more extensive update"
        else:
            return Choice(way, reasons)
    return Choice(None, reasons)


def _is_beaten(way: str, fuller: list[str], differences: pd.DataFrame, brier: pd.Series) -> bool:
    p = decisions.p_better(differences, way, "brier").reindex(fuller)
    gains = (brier[way] - brier[fuller]) / brier[MAJORITY]
    return bool(((p * len(fuller) < decisions.ALPHA) & (gains > LEAST_GAIN)).any())


def updated(model: Model, way: str, entry: Entry, seed: int) -> Model:
    """The model after one way of updating, fitted on all the new rows."""
    if way == LEFT_ALONE:
        return model
    fitted = entry.fit_final(seed)
    warnings = tuple(text for text in model.warnings if not verdicts.is_failed_test(text))
    if way == REFITTED:
        key = "" if isinstance(entry.method, SameTerms) else key_to_refit(model, entry.study)
        development = fitted.development and fitted.development._replace(method=key)
        return replace(fitted, warnings=warnings, development=development)

    intercept, slope = correction_of(fitted)
    classifier = Recalibrated(model.classifier, intercept, slope)
    return replace(model, classifier=classifier, warnings=warnings)


def correction_of(fitted: Model) -> tuple[float, float]:
    """The intercept and the slope of a `Recalibration`, with any shift for a prevalence."""
    classifier, shift = fitted.classifier, 0.0
    if isinstance(classifier, Recalibrated):
        classifier, shift = classifier.model, classifier.intercept
    return classifier.correction_.intercept + shift, classifier.correction_.slope
