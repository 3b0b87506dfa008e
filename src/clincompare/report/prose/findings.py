"""Sentences for a paper: its results, the findings of the further analyses, and its limits."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._checks import listing
from ..._text import counted, in_words, quoted
from ...classifiers.abilities import abilities_of
from ...data.study import Study
from ...design.rosters import SCORE
from ...engine.model import Model
from ...engine.results import Results
from ...evaluation.decisions import ALPHA, against
from ...evaluation.sample_size import MOST_PARAMETERS
from ...reporting.wording import (
    as_percent,
    in_prose,
    limits_of,
    listed,
    metric_name,
    number,
    spelt_out,
)
from ..exhibits.performance import internal
from ..screening.first_table import left_out_middle
from . import class_text, follow_up_text, sampling_text, verdicts, wide_text
from .advice import Advice
from .cautions import cautions, horizon
from .methods_section import has_equal_priors, way_of_imputing
from .verdicts import Verdict


class Analysis(NamedTuple):
    """A further analysis: `how` it was done, for Methods, and its `finding`, for Results."""

    how: str
    finding: str


def estimates_in_words(results: Results, method: str, *metrics: str) -> str:
    """Estimates with their intervals, as a list in a sentence."""
    own = results.only([method])
    texts = []
    for metric in metrics:
        interval = own.intervals(metric).loc[method]
        name = metric_name(metric)
        if pd.isna(interval["estimate"]):
            texts.append(f"no {name} that could be estimated")
        else:
            article = "an" if name[0].lower() in "aeiou" else "a"
            texts.append(f"{article} {name} of {in_prose(metric, interval)}")
    return in_words(texts)


def who_was_analysed(study: Study) -> str:
    """The first sentences of any Results. These are counts of rows, whatever their weights."""
    n_rows, n_patients = len(study.y), study.groups.max() + 1
    unit = "patient" if n_rows == n_patients else "row"
    analysed = f"We analysed {n_patients} patients"
    if unit == "row":
        analysed = f"We analysed {n_rows} rows from {n_patients} patients"
    left_out = []
    for n, reason in [
        (study.n_without_outcome, "a missing outcome"),
        (study.n_other_labels, "another value of the outcome"),
    ]:
        if n:
            left_out.append(f"{counted(n, 'row')} with {reason}")
    if left_out:
        analysed += f", after excluding {in_words(left_out)}"

    missing = "No predictor had a missing value."
    if n_incomplete := study.X.isna().any(axis=1).sum():
        missing = f"At least one predictor was missing for {counted(n_incomplete, unit)}."
    if study.classes:
        return f"{analysed}. The outcomes were {study.class_counts}. {missing}"
    if study.follow_up:
        return (
            f"{analysed}. {missing} {follow_up_text.length_of_follow_up(study.follow_up)} "
            f"{follow_up_text.what_happened(study.follow_up)}"
        )
    text = (
        f"{analysed}. The outcome was {quoted(study.positive)} in {counted(study.y.sum(), unit)} "
        f"({study.y.mean():.1%}). {missing}"
    )
    if study.prevalence:
        text += f" All results are for a prevalence of {as_percent(study.prevalence)}."
    return text


def _on_the_chosen_method(advice: Advice) -> list[str]:
    method = advice.shown
    chosen = f"We used {spelt_out(method)}."
    if len(advice.ranked) > 1:
        chosen = (
            f"The comparison of {len(advice.ranked)} methods left "
            f"{counted(len(advice.contenders), 'candidate')} for the best, and we chose "
            f"{spelt_out(method)}."
        )
    if isinstance(advice, class_text.ClassAdvice):
        measures = estimates_in_words(advice.results, method, *internal(advice.results))
        return [chosen, f"It had {measures}.", *advice.weakness(), *advice.results_of_shown()]
    results = advice.results.at(advice.threshold)
    rates = estimates_in_words(results, method, "sensitivity", "specificity", "ppv", "npv")
    overall = [metric for metric in internal(results) if metric != "calibration_slope"]
    return [
        chosen,
        f"It had {estimates_in_words(results, method, *overall)}.",
        *advice.weakness(),
        advice.calibration(),
        f"At a risk threshold of {as_percent(advice.threshold)}, it had {rates}.",
    ]


def results_text(advice: Advice, further: Sequence[str] = ()) -> str:
    """The paragraph of results, with any `further` findings, and the warnings."""
    who = who_was_analysed(advice.study)
    if advice.spoilt:
        return (
            f"{who} No results are given, because some patients seem to be counted more than once."
        )
    sentences = [who]
    if advice.recommended:
        sentences += _on_the_chosen_method(advice)
    else:
        sentences.append(
            "No method was shown to do better than giving everyone the same risk. The best "
            f"estimate was that of {spelt_out(advice.shown)}: "
            f"{estimates_in_words(advice.results, advice.shown, advice.metric)}."
        )
    sentences += [*further, *left_out_middle(advice.study)]
    if any(leak.inflates for leak in advice.leaks):
        sentences.append("These results may be optimistic, because of possible data leakage.")
    sentences += [leak.finding for leak in advice.leaks]
    return " ".join([*sentences, *horizon(advice.leaks)])


def on_new_centres(results: Results, method: str) -> Analysis:
    """The method and the finding of leaving centres out. `results` are on a plan `by_centre`."""
    all_centres = results.scores("auc")[method]
    aucs = all_centres.dropna()
    how = (
        "In an internal-external cross-validation, each centre was left out in turn, and its "
        "patients' risks were predicted by a model fitted to the other centres. The interval for "
        "the mean over centres allows for the variation between them."
    )
    if results.follow_up:
        how += " The weights for censoring were then estimated within each centre."
    finding = (
        f"When each centre was left out in turn, the AUC of {spelt_out(method)} was "
        f"{in_prose('auc', results.intervals('auc').loc[method])} on average, and ranged from "
        f"{limits_of('auc', aucs.min(), aucs.max())} in the {counted(len(aucs), 'centre')}"
    )
    if len(aucs) == len(all_centres):
        return Analysis(how, f"{finding}.")
    if results.classes:
        how += (
            " A centre that lacks a class contributes only to the AUCs that can be computed "
            "without that class."
        )
        return Analysis(how, f"{finding} (of {len(all_centres)}) with patients of every class.")
    lack = (
        "no event, with no patient followed to the horizon"
        if results.follow_up
        else "only one class"
    )
    how += (
        f" A centre with {lack}, or for which the model could not be fitted, has no AUC and was "
        "left out of that mean."
    )
    return Analysis(how, f"{finding} (of {len(all_centres)}) in which it could be computed.")


def on_new_table(
    results: Results, method: str, other: Study, verdict: Verdict | None = None
) -> Analysis:
    """The method and the finding of an external validation.

    Parameters
    ----------
    results : Results
        What `validate` gives.
    method : str
        The model's key.
    other : Study
        The table that the model was validated on.
    verdict : Verdict, optional
        From `verdicts.on_validation`. The default one knows no earlier AUC and no threshold.
    """
    verdict = verdict or verdicts.on_validation(results, method, other.name)
    metrics = ["auc", "calibration_intercept", "calibration_slope"]
    if results.follow_up:
        metrics += ["oe_ratio", "harrell_c"]
    if results.classes:
        metrics = list(internal(results))
    measures = estimates_in_words(results, method, *metrics)
    finding = [f"On the {len(other.y)} rows of {other.name}, {spelt_out(method)} had {measures}."]
    finding.append(str(verdict))
    if other.n_without_outcome:
        lacking = counted(other.n_without_outcome, "row")
        finding.append(f"The validation excluded {lacking} with a missing outcome.")
    source = (
        "the influence function"
        if other.follow_up or other.classes
        else "the method of DeLong et al. 1988"
    )
    return Analysis(
        "For external validation, the models were fitted to all of the development data and "
        f"applied unchanged to a second data set. Intervals for the AUC were based on {source}. "
        f"{verdicts.rules_for(results)}",
        " ".join([*finding, *other.doubts]),
    )


def on_the_score(results: Results, verdict: Verdict) -> Analysis:
    """The method and the finding of judging an existing score's risks on all rows."""
    measures = estimates_in_words(
        results, SCORE, "calibration_intercept", "calibration_slope", "brier"
    )
    return Analysis(
        "The risks given by the existing score were also evaluated on the whole data set, without "
        "recalibration.",
        f"{verdict} It has {measures}.",
    )


def on_gaps_in_score(results: Results, has_score: np.ndarray, method: str) -> Analysis:
    """What was done for the rows without a score, and the comparison on the others alone."""
    how = "Where the existing score was missing, it was replaced by its median in the training set."
    finding = (
        f"The score is missing in {counted((~has_score).sum(), 'row')}, where it was replaced by "
        "its median."
    )
    if method == SCORE:
        return Analysis(how, finding)
    among = results.only([method, SCORE], has_score)
    aucs = among.intervals("auc")["estimate"]
    gap = against(among.differences("auc"), SCORE).iloc[0][["difference", "low", "high"]]
    return Analysis(
        how,
        f"{finding} In the {counted(has_score.sum(), 'row')} with a recorded score, the score's "
        f"AUC is {number('auc', aucs[SCORE])} and that of {spelt_out(method)} "
        f"{number('auc', aucs[method])}, a difference of {in_prose('auc', gap, gap=True)}.",
    )


def on_points(name: str) -> str:
    """What to say of an existing score that is not a risk."""
    return (
        f"The score {name} was read as points, and a logistic regression converted the points into "
        "risks in each training set. The AUC therefore describes the score itself, but the Brier "
        "score and the calibration describe that regression. To evaluate the risks that an "
        "existing calculator gives, enter them as fractions or with a percent sign."
    )


def on_added_value(
    table: pd.DataFrame, method: str, baseline: Sequence[str], risk: str = ""
) -> Analysis:
    """The method and the finding of `performance.added_value`. A `risk` was given as log odds."""
    auc = table.loc["auc"]
    as_log_odds = (
        f" In both models, the risk {quoted(risk)} was entered as its log odds." if risk else ""
    )
    verdict = "are not shown to add to"
    if auc["p"] < ALPHA:
        verdict = "add to" if auc["difference"] > 0 else "worsen the predictions from"
    return Analysis(
        "Added value was estimated as the paired difference in performance between one method "
        "fitted with all predictors and the same method fitted with only "
        f"{listing(baseline)}.{as_log_odds}",
        f"The other predictors {verdict} {listing(baseline)}: with them, the AUC of "
        f"{spelt_out(method)} goes from {number('auc', auc['baseline'])} to "
        f"{number('auc', auc['all predictors'])}, a change of "
        f"{in_prose('auc', auc[['difference', 'low', 'high']], gap=True)}.",
    )


def on_the_model(model: Model, method: str) -> list[str]:
    """What the saved model warns of, what it gives away, and how to use it."""
    holds = (
        "The saved model holds no patient's row, but it does hold each predictor's range and "
        "quartiles."
    )
    if model.holds_patients:
        certainty = "holds" if model.is_built_in else "may hold"
        holds = f"It {certainty} patients' own values, so share it only as you would the table."
    if model.baseline_hazards() is not None:
        holds += " It also holds the times at which events occurred."
    if not model.is_built_in:
        holds += f" It needs scikit-learn {version('scikit-learn')} to open."
    if model.timing or model.classes:
        holds = f"It gives the risk of {model.target}. {holds}"
    paragraphs = [f"The folder model/ holds {spelt_out(method)}, fitted on all rows. {holds}"]
    if model.warnings:
        warned = " ".join(model.warnings)
        paragraphs.append(f"The model carries a warning, which it repeats at each use. {warned}")
    paragraphs.append(
        "For new patients, run: clincompare predict REPORT_FOLDER NEW_FILE --out risks.csv. That "
        "command flags each row with a missing value, a category that was not seen in training, or "
        "a value outside the training range."
    )
    return paragraphs


def _on_sample_size(advice: Advice) -> str:
    n_parameters, r2, needed = advice.riley
    sizes = in_words([f"{size:,} patients for {aim}" for aim, size in needed.items()])
    if follow_up := advice.study.follow_up:
        return (
            f"By Riley's criteria, a Cox model with {counted(n_parameters, 'parameter')} needs "
            f"{sizes}. The calculation assumes {follow_up_text.rate(follow_up)}, and a Cox-Snell "
            f"R² of {r2:.3f}. That R² is the value implied by the best held-out Harrell's C, or "
            "15% of the largest possible R² if that is more. More flexible methods need more "
            "patients."
        )
    if n_parameters > MOST_PARAMETERS:
        sizes += (
            f" (the criterion for the mean absolute error does not apply beyond {MOST_PARAMETERS} "
            "parameters)"
        )
    return (
        f"By Riley's criteria, a logistic model with {counted(n_parameters, 'parameter')} needs "
        f"{sizes}. The calculation assumes a Cox-Snell R² of {r2:.2f}, which is the best held-out "
        "value, or 15% of the largest possible R² if that is more. More flexible methods need more "
        "patients."
    )


def limits(advice: Advice, methods: Mapping[str, Any]) -> list[str]:
    """The weak points that apply to this study's risks, and the check of its size, as list items.

    `methods` are the unfitted methods that were compared, by key.
    """
    found = [] if advice.has_many_parameters else [_on_sample_size(advice)]
    if advice.study.is_wide:
        found += wide_text.LIMITS
    if advice.study.classes:
        found += class_text.limits(advice.study.classes, with_riley=not advice.study.is_wide)
    if advice.study.follow_up:
        found += follow_up_text.limits(advice.study.follow_up)
    found += sampling_text.limits_of_sampling(advice.study)
    found += sampling_text.limits_of_gaps(advice.study, way_of_imputing(methods))
    if advice.results.plan.with_replacement:
        found.append(
            "A model fitted to a bootstrap sample overfits more than one fitted to all patients, "
            "so the estimated calibration slope tends to be too low. Cross-validation comes closer "
            "to the slope of the final model."
        )
    found.append(
        "The interval for the calibration slope is conservative. In clincompare's simulation study "
        "it was typically 1.6 times as wide as it needed to be, and for some methods over twice as "
        "wide, so give the estimate some weight even where the interval includes 1."
    )
    so = "the calibration intercept is shown only for new populations and for subgroups"
    if advice.study.classes:
        so = "the calibration intercept is shown only for new populations"
    if advice.study.follow_up:
        so = "the ratio of observed to expected events says little, except in a new population"
    found.append(
        f"In internal validation, almost any method's risks are right on average, so {so}."
    )
    with_priors = []
    for key, method in methods.items():
        # Calibration fits the risks to the real share of cases, whatever the priors inside.
        if has_equal_priors(method) and not abilities_of(method).calibrates:
            with_priors.append(key)
    if with_priors:
        found.append(
            f"Equal priors are assumed by {listed(with_priors)}. The resulting risks apply to a "
            "population in which half of the patients are cases, so they are miscalibrated by "
            "construction."
        )
    return found + cautions(advice.study, advice.results.plan)
