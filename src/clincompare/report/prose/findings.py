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
from ...evaluation.metrics import named
from ...evaluation.sample_size import MOST_PARAMETERS
from ...reporting.wording import as_percent, in_prose, limits_of, listed, number, spelt_out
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
        name = named(metric).label
        if pd.isna(interval["estimate"]):
            texts.append(f"no {name} that could be estimated")
        else:
            texts.append(f"{name} {in_prose(metric, interval)}")
    return in_words(texts)


def who_was_analysed(study: Study) -> str:
    """The first sentences of any Results. These are counts of rows, whatever their weights."""
    n_rows = len(study.y)
    analysed = f"We analysed {n_rows} rows from {study.groups.max() + 1} patients"
    left_out = []
    for n, reason in [
        (study.n_without_outcome, "no outcome"),
        (study.n_other_labels, "another label"),
    ]:
        if n:
            left_out.append(f"{counted(n, 'row')} with {reason}")
    if left_out:
        analysed += f", after leaving out {in_words(left_out)}"
    n_incomplete = study.X.isna().any(axis=1).sum()
    if study.classes:
        return (
            f"{analysed}: {study.class_counts}; {n_incomplete or 'none'} had a missing predictor."
        )
    if study.follow_up:
        return (
            f"{analysed}; {n_incomplete or 'none'} had a missing predictor. "
            f"{follow_up_text.length_of_follow_up(study.follow_up)} "
            f"{follow_up_text.what_happened(study.follow_up)}"
        )
    text = (
        f"{analysed}. Of the {n_rows}, {study.y.sum()} ({study.y.mean():.1%}) were "
        f"{quoted(study.positive)}, and {n_incomplete or 'none'} had a missing predictor."
    )
    if study.prevalence:
        text += f" All results are for a prevalence of {as_percent(study.prevalence)}."
    return text


def _on_the_chosen_method(advice: Advice) -> list[str]:
    method = advice.shown
    chosen = f"We used {spelt_out(method)}."
    if len(advice.ranked) > 1:
        chosen = (
            f"Of {len(advice.ranked)} methods, {len(advice.contenders)} could be the best, and "
            f"we chose {spelt_out(method)}."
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
        f"At a threshold of {as_percent(advice.threshold)} it had {rates}.",
    ]


def results_text(advice: Advice, further: Sequence[str] = ()) -> str:
    """The paragraph of results, with any `further` findings, and the warnings."""
    who = who_was_analysed(advice.study)
    if advice.spoilt:
        return f"{who} No results are worded while patients seem to be repeated."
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
        sentences.append("These results may be too good, because of a possible leak.")
    sentences += [leak.finding for leak in advice.leaks]
    return " ".join([*sentences, *horizon(advice.leaks)])


def on_new_centres(results: Results, method: str) -> Analysis:
    """The method and the finding of leaving centres out. `results` are on a plan `by_centre`."""
    all_centres = results.scores("auc")[method]
    aucs = all_centres.dropna()
    how = (
        "Each centre was also left out in turn, and predicted from the others; the interval of the "
        "mean allows for the spread between centres."
    )
    if results.follow_up:
        how += " The weights for censoring were then estimated within each centre."
    finding = (
        f"In a centre that was left out, the AUC of {spelt_out(method)} was "
        f"{in_prose('auc', results.intervals('auc').loc[method])} on average, and from "
        f"{limits_of('auc', aucs.min(), aucs.max())} in the {len(aucs)} centres"
    )
    if len(aucs) == len(all_centres):
        return Analysis(how, f"{finding}.")
    if results.classes:
        how += " A centre that lacks a class counts only for the events that it has."
        return Analysis(how, f"{finding} that have every class, of {len(all_centres)}.")
    lack = "no event or nobody left at the horizon" if results.follow_up else "only one class"
    how += f" A centre with {lack}, or whose fit failed, has no AUC and is not in that mean."
    return Analysis(how, f"{finding} that have one, of {len(all_centres)}.")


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
        finding.append(f"The validation leaves out {lacking} with no outcome.")
    source = (
        "each patient's influence" if other.follow_up or other.classes else "DeLong et al. 1988"
    )
    return Analysis(
        "The models were then fitted on all rows, and applied unchanged to another table, with "
        f"intervals for the AUC after {source}. {verdicts.rules_for(results)}",
        " ".join([*finding, *other.doubts]),
    )


def on_the_score(results: Results, verdict: Verdict) -> Analysis:
    """The method and the finding of judging an existing score's risks on all rows."""
    measures = estimates_in_words(
        results, SCORE, "calibration_intercept", "calibration_slope", "brier"
    )
    return Analysis(
        "The existing score's risks were also judged as they are, on all rows at once.",
        f"{verdict} It has {measures}.",
    )


def on_gaps_in_score(results: Results, has_score: np.ndarray, method: str) -> Analysis:
    """What was done for the rows without a score, and the comparison on the others alone."""
    how = "A row without the existing score got the training median of it."
    finding = f"The score is missing in {counted((~has_score).sum(), 'row')}, which got its median."
    if method == SCORE:
        return Analysis(how, finding)
    among = results.only([method, SCORE], has_score)
    aucs = among.intervals("auc")["estimate"]
    gap = against(among.differences("auc"), SCORE).iloc[0][["difference", "low", "high"]]
    return Analysis(
        how,
        f"{finding} On the {has_score.sum()} that have it, its AUC is "
        f"{number('auc', aucs[SCORE])} and that of {spelt_out(method)} "
        f"{number('auc', aucs[method])}, a difference of {in_prose('auc', gap, gap=True)}.",
    )


def on_points(name: str) -> str:
    """What to say of an existing score that is not a risk."""
    return (
        f"The score {name} is taken to be points, which a logistic fit turned into risks in each "
        "training set. So its AUC is its own, but its Brier score and calibration are that fit's. "
        "To judge a calculator's own risks, give them as fractions or with a percent sign."
    )


def on_added_value(
    table: pd.DataFrame, method: str, baseline: Sequence[str], risk: str = ""
) -> Analysis:
    """The method and the finding of `performance.added_value`. A `risk` was given as log odds."""
    auc = table.loc["auc"]
    as_log_odds = f" In both, the risk {quoted(risk)} entered as its log odds." if risk else ""
    verdict = "are not shown to add to"
    if auc["p"] < ALPHA:
        verdict = "add to" if auc["difference"] > 0 else "take away from"
    return Analysis(
        "Added value was the paired difference between one method with all predictors and with "
        f"only {listing(baseline)}.{as_log_odds}",
        f"The other predictors {verdict} {listing(baseline)}: with them, the AUC of "
        f"{spelt_out(method)} goes from {number('auc', auc['baseline'])} to "
        f"{number('auc', auc['all predictors'])}, a change of "
        f"{in_prose('auc', auc[['difference', 'low', 'high']], gap=True)}.",
    )


def on_the_model(model: Model, method: str) -> list[str]:
    """What the saved model warns of, what it gives away, and how to use it."""
    holds = "It holds no patient's row, but does hold each predictor's range and quartiles."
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
        "For new patients, run: clincompare predict REPORT_FOLDER NEW_FILE --out risks.csv. It "
        "flags rows with a missing value, an unseen level, or a value outside the training range."
    )
    return paragraphs


def _on_sample_size(advice: Advice) -> str:
    n_parameters, r2, needed = advice.riley
    sizes = in_words([f"{size:,} for {aim}" for aim, size in needed.items()])
    if follow_up := advice.study.follow_up:
        return (
            f"By Riley's criteria, a Cox model with {counted(n_parameters, 'parameter')} needs "
            f"these numbers of patients: {sizes}. That takes {follow_up_text.rate(follow_up)}, and "
            f"the Cox-Snell R² as {r2:.3f}: what the best held-out Harrell's C implies, or 15% of "
            "the largest possible if that is more. Flexible methods need more patients."
        )
    if n_parameters > MOST_PARAMETERS:
        sizes += (
            f" (the criterion of the mean absolute error stops at {MOST_PARAMETERS} parameters)"
        )
    return (
        f"By Riley's criteria, a logistic model with {counted(n_parameters, 'parameter')} needs "
        f"these numbers of patients: {sizes}. That takes the Cox-Snell R² as {r2:.2f}: the best "
        "held-out value, or 15% of the largest possible if that is more. Flexible methods need "
        "more patients."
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
            "A bootstrap model overfits more than one fitted on all rows, so the calibration "
            "slope is on the low side. Cross-validation comes closer to the final model's."
        )
    found.append(
        "The interval of the calibration slope is cautious. In the calibration study it was "
        "typically 1.6 times as wide as it needed to be, and for some methods over twice, so give "
        "the estimate some weight even where the interval includes 1."
    )
    so = "the calibration intercept is shown only for other patients and for subgroups"
    if advice.study.classes:
        so = "the calibration intercept is shown only for other patients"
    if advice.study.follow_up:
        so = "observed over expected says little, except on other patients"
    found.append(f"Under resampling, almost any method's risks are right on average, so {so}.")
    with_priors = []
    for key, method in methods.items():
        # Calibration fits the risks to the real share of cases, whatever the priors inside.
        if has_equal_priors(method) and not abilities_of(method).calibrates:
            with_priors.append(key)
    if with_priors:
        found.append(
            f"Equal priors are assumed by {listed(with_priors)}. Their probabilities are for a "
            "population that is half cases, so they are miscalibrated by construction."
        )
    return found + cautions(advice.study, advice.results.plan)
