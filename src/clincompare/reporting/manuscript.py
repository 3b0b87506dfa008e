"""Sentences for a paper: methods, results, and the findings of the further analyses."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import pandas as pd
from sklearn.model_selection import ParameterGrid

from .._checks import listing
from .._paths import VERSION
from .._text import counted, in_words, quoted
from ..data.study import Study
from ..design.risks import Calibrated, GivenRisk
from ..design.rosters import MAJORITY, SCORE
from ..design.tuning import Tuned
from ..engine.fitting import components
from ..engine.model import Model
from ..engine.results import Results
from ..evaluation.metrics import named
from . import narrative
from .advice import Advice
from .wording import as_percent, in_prose, number, spelt_out

REFERENCES = narrative.REFERENCES | {
    "Platt 1999": "Platt J. Probabilistic outputs for support vector machines and comparisons to "
    "regularized likelihood methods. In: Advances in Large Margin Classifiers. MIT Press; 1999.",
    "Riley et al. 2020": "Riley RD, et al. Calculating the sample size required for developing a "
    "clinical prediction model. BMJ 2020;368:m441.",
    "Vickers and Elkin 2006": "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for "
    "evaluating prediction models. Med Decis Making 2006;26:565-574.",
    "DeLong et al. 1988": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two "
    "or more correlated receiver operating characteristic curves. Biometrics 1988;44:837-845.",
}


def _has_equal_priors(method: Any) -> bool:
    return any(getattr(part, "equal_priors", False) for part in components(method))


def _described(key: str, method: Any) -> str:
    notes = [
        f"tuned over {len(ParameterGrid(part.param_grid))} settings by {part.n_folds}-fold "
        "cross-validation"
        for part in components(method)
        if isinstance(part, Tuned)
    ]
    if _has_equal_priors(method):
        notes.append("with the classes weighted equally")
    if isinstance(method, Calibrated):
        notes.append("with risks from a logistic fit to out-of-fold scores, after Platt 1999")
    if key == SCORE:
        as_it_is = isinstance(method, GivenRisk)
        notes.append("as it is" if as_it_is else "its points turned into risks by a logistic fit")
    return spelt_out(key) + (f" ({', '.join(notes)})" if notes else "")


def methods_text(
    advice: Advice, methods: Mapping[str, Any], further: Sequence[str] = ()
) -> tuple[list[str], list[str]]:
    """The paragraphs, with any `further` sentences, and the references that they cite."""
    study, plan = advice.study, advice.results.plan
    grouping = "each row was treated as another patient"
    if study.patients is not None:
        grouping = "a patient's rows were kept together"
    compared = [_described(key, method) for key, method in methods.items() if key != MAJORITY]
    rule = "We chose the simplest method, in an order fixed beforehand, among those that beat "
    rule += "this reference and that no other method was shown to beat."
    paragraphs = [
        f"The outcome was {quoted(study.column)}, and we predicted the risk of "
        f"{quoted(study.positive)} against {quoted(study.negative)} from "
        f"{counted(study.X.shape[1], 'predictor')}. We compared {'; '.join(compared)}. Missing "
        "numbers were replaced by the median, a missing category was a level of its own, and "
        "numbers were standardised. These steps and all tuning were repeated within each training "
        "set. Neither class was over- or undersampled.",
        f"Performance was estimated on the patients left out of {plan.description}. All methods "
        f"saw the same resamples, and {grouping}. We report the area under the ROC curve (AUC), "
        "the Brier score, the calibration intercept and slope, and net benefit (Vickers and Elkin "
        f"2006). Methods were ranked by {named(advice.metric).label}, beside a reference that gave "
        "everyone the same risk. Intervals and tests used a variance from each patient's "
        "influence (clincompare's influence test), with adjustment of p-values for all pairs "
        f"(Holm 1979). {'The authors chose the method.' if advice.preferred else rule} Sample size "
        "was judged by the criteria of Riley et al. 2020.",
        " ".join(further),
        f"We used clincompare {VERSION} (seed {plan.seed}) and scikit-learn "
        f"{version('scikit-learn')} (Pedregosa et al. 2011).",
    ]
    cited = sorted(full for short, full in REFERENCES.items() if short in " ".join(paragraphs))
    return list(filter(None, paragraphs)), cited


def results_text(advice: Advice, further: Sequence[str] = ()) -> str:
    """The paragraph of results, with any `further` findings."""
    study, own = advice.study, advice.results.only([advice.shown]).at(advice.threshold)

    def found(*metrics: str) -> str:
        texts = (f"{named(m).label} {in_prose(m, own.intervals(m).iloc[0])}" for m in metrics)
        return in_words(list(texts))

    text = (
        f"Of {len(study.y) + study.n_without_outcome} rows, {study.n_without_outcome} had no "
        f"outcome and were left out. The {len(study.y)} analysed came from "
        f"{own.plan.n_patients} patients; {study.y.sum()} ({study.y.mean():.1%}) were "
        f"{quoted(study.positive)}, and {study.X.isna().any(axis=1).sum()} lacked a predictor. "
    )
    if advice.spoilt:
        return text + "No results are worded while patients seem to be repeated."
    if not advice.recommended:
        return (
            f"{text}No method was shown to do better than giving everyone the same risk. The best "
            f"estimate was that of {spelt_out(advice.shown)}: {found(advice.metric)}."
        )
    return " ".join(
        [
            f"{text}Of {counted(len(advice.ranked), 'method')}, {len(advice.contenders)} could be "
            f"the best, and we chose {spelt_out(advice.shown)}. It had "
            f"{found('auc', 'brier', 'calibration_intercept', 'calibration_slope')}. At a "
            f"threshold of {as_percent(advice.threshold)} it had "
            f"{found('sensitivity', 'specificity', 'ppv', 'npv')}.",
            *further,
        ]
    )


def on_new_centres(results: Results, method: str) -> tuple[str, str]:
    """The method and the finding of leaving centres out."""
    aucs = results.scores("auc")[method].dropna()
    return (
        "Each centre was also left out in turn, and predicted from the others; the interval of the "
        "mean allows for the spread between centres.",
        f"In a centre that was left out, the AUC of {spelt_out(method)} was "
        f"{in_prose('auc', results.intervals('auc').loc[method])} on average, and from "
        f"{number('auc', aucs.min())} to {number('auc', aucs.max())} in the {len(aucs)} centres.",
    )


def on_new_table(results: Results, method: str, other: Study) -> tuple[str, str]:
    """The method and the finding of an external validation."""
    auc, shift, slope = (
        in_prose(metric, results.intervals(metric).loc[method])
        for metric in ("auc", "calibration_intercept", "calibration_slope")
    )
    return (
        "The models were then fitted on all rows, and applied unchanged to another table, with "
        "intervals for the AUC after DeLong et al. 1988.",
        " ".join(
            [
                f"On the {len(other.y)} rows of {other.name}, {spelt_out(method)} had AUC {auc}, "
                f"calibration intercept {shift} and slope {slope}.",
                *other.notes,
            ]
        ),
    )


def on_added_value(table: pd.DataFrame, method: str, baseline: Sequence[str]) -> tuple[str, str]:
    """The method and the finding of `performance.added_value`."""
    auc = table.loc["auc"]
    verdict = "are not shown to add to"
    if auc["p"] < 0.05:
        verdict = "add to" if auc["difference"] > 0 else "take away from"
    return (
        "Added value was the paired difference between one method with all predictors and with "
        f"only {listing(baseline)}.",
        f"The other predictors {verdict} {listing(baseline)}: with them, the AUC of "
        f"{spelt_out(method)} goes from {number('auc', auc['baseline'])} to "
        f"{number('auc', auc['all predictors'])}, a change of "
        f"{in_prose('auc', auc[['difference', 'low', 'high']], gap=True)}.",
    )


def on_the_model(model: Model, method: str) -> list[str]:
    """How to use the saved model, and what it gives away."""
    holds = {
        True: "It holds patients' own values, so share it only as you would share the table.",
        False: "It holds no patient's row, but does hold each predictor's range.",
        None: "It is your own classifier: check whether it holds patients' values before sharing "
        f"it. It needs scikit-learn {version('scikit-learn')} to open.",
    }
    return [
        f"The folder model/ holds {spelt_out(method)}, fitted on all rows. "
        f"{holds[model.holds_patients]}",
        "For new patients, run: clincompare predict REPORT_FOLDER NEW_FILE --out risks.csv. It "
        "flags rows with a missing value, an unseen level, or a value outside the training range.",
    ]


def limits(advice: Advice, methods: Mapping[str, Any]) -> list[str]:
    """The weak points that apply to this study's risks, and the check of its size."""
    n, r2, needed = advice.riley
    sizes = in_words([f"{size:,} for {aim}" for aim, size in needed.items()])
    found = [
        f"By Riley's criteria, a logistic model with {counted(n, 'parameter')} needs these numbers "
        f"of patients: {sizes}. That takes the Cox-Snell R² as {r2:.2f}: the best held-out value, "
        "or 15% of the largest possible if that is more. Flexible methods need more patients.",
        "If cases and controls were sampled separately, the share of cases is not a clinic's. "
        "Risks, predictive values, calibration and net benefit then do not carry over.",
    ]
    if advice.results.plan.with_replacement:
        found.append(
            "A bootstrap model overfits more than one fitted on all rows, so the calibration "
            "slope is on the low side. Cross-validation comes closer to the final model's."
        )
    found.append(
        "Under resampling, the calibration intercept is near zero for almost any method, and its "
        "interval is too wide. It says something only on other patients."
    )
    with_priors = [
        spelt_out(key)
        for key, method in methods.items()
        if _has_equal_priors(method) and not isinstance(method, Calibrated)
    ]
    if with_priors:
        found.append(
            f"Equal priors are assumed by {in_words(with_priors)}. Their probabilities are for a "
            "population that is half cases, so they are miscalibrated by construction."
        )
    return found + narrative.cautions(advice.study, advice.results.plan)
