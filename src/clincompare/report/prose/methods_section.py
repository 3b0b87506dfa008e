"""A manuscript's Methods. Each sentence is worded from what ran."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from sklearn.model_selection import ParameterGrid

from ..._paths import VERSION
from ..._text import counted, in_words, quoted
from ...classifiers.abilities import abilities_of
from ...data.gaps import MEDIAN
from ...data.study import Study
from ...design.imputation import Imputation
from ...design.preparation import Encoding, Preparation
from ...design.regression.formula import Formula
from ...design.regression.parsing import DEFAULT_KNOTS, Spline
from ...design.risks import GivenRisk
from ...design.rosters import FORMULA, MAJORITY, SCORE, SIMPLEST_FIRST
from ...design.screening import Screen
from ...design.tuning import Tuned
from ...design.weighted_fit import models_times
from ...engine.fitting import components
from ...evaluation.metrics import named
from ...reporting.wording import as_percent, listed, spelt_out
from . import class_text, follow_up_text, sampling_text
from .advice import Advice
from .references import cited_in


def has_equal_priors(method: Any) -> bool:
    """Whether any part of a method takes the two classes to be equally common."""
    return any(getattr(part, "equal_priors", False) for part in components(method))


def _own_preparation(key: str, method: Any) -> list[str]:
    """How a user's classifier differs from the others in what it is given."""
    if key in (*SIMPLEST_FIRST, FORMULA):
        return []
    steps = [part for part in components(method) if isinstance(part, Preparation)]
    if not steps:
        return ["the authors' own, with its own preparation of the predictors"]
    if all(isinstance(step, Encoding) for step in steps):
        return ["the authors' own, with numeric predictors neither standardised nor imputed"]
    return ["the authors' own"]


def _on_formula(formula: Formula, study: Study) -> str:
    text = f"unpenalised {'Cox' if study.follow_up else 'logistic'} regression on {formula.text}"
    if any(isinstance(part, Spline) for effect in formula.effects() for part in effect):
        text += (
            f", where splines were restricted cubic splines, by default with {DEFAULT_KNOTS} knots "
            "at quantiles of the training set"
        )
    if formula.impute == MEDIAN and study.X.select_dtypes("category").isna().any(axis=None):
        text += ", with a missing category replaced by the commonest one"
    return text


def _described(key: str, method: Any, study: Study) -> str:
    """A method's name, with its preparation, tuning and source of risks in brackets."""
    notes = _own_preparation(key, method)
    if isinstance(method, Formula):
        notes.append(_on_formula(method, study))
    if study.follow_up and models_times(method):
        notes.append(follow_up_text.on_cox(study.follow_up))
    for part in components(method):
        if isinstance(part, Screen):
            notes.append(
                f"on the {part.n_kept} columns with the largest F statistics in the training set"
            )
        if isinstance(part, Tuned):
            n_settings = len(ParameterGrid(part.param_grid))
            notes.append(
                f"tuned over {n_settings} settings by {part.n_folds}-fold cross-validation"
            )
    if has_equal_priors(method):
        notes.append("with the classes weighted equally")
    if abilities_of(method).calibrates:
        notes.append("with its out-of-fold scores converted to risks by the method of Platt 1999")
    if key == SCORE:
        as_it_is = isinstance(method, GivenRisk)
        notes.append(
            "with its risks used unchanged"
            if as_it_is
            else "with its points converted to risks by logistic regression"
        )
    if not notes:
        return spelt_out(key)
    return f"{spelt_out(key)} ({', '.join(notes)})"


def way_of_imputing(methods: Mapping[str, Any]) -> str:
    """How the methods fill gaps, as they themselves were told."""
    for part in components(dict(methods)):
        if isinstance(part, Imputation | Formula):
            return part.way if isinstance(part, Imputation) else part.impute
    return MEDIAN


def _preparation(study: Study, way: str) -> str:
    steps = sampling_text.how_gaps_were_filled(study, way)
    if study.X.select_dtypes("number").size:
        steps.append("numeric predictors were standardised")
    if study.X.select_dtypes("category").size:
        steps.append("categorical predictors were coded as indicator variables")
    text = f"Within each training set, {in_words(steps)}."
    if not study.X.isna().any(axis=None):
        text += " No predictor had a missing value."
    if study.n_without_outcome:
        text += " Observations with a missing outcome were excluded."
    if study.n_other_labels:
        text += " Observations with any other value of the outcome were excluded."
    return text


def _outcome(study: Study) -> str:
    n_predictors = study.X.shape[1]
    if study.classes:
        return class_text.outcome_for_methods(study, study.classes)
    if study.follow_up:
        return follow_up_text.outcome_for_methods(study.column, study.follow_up, n_predictors)
    return (
        f"The outcome was {quoted(study.column)}, and we predicted the risk of "
        f"{quoted(study.positive)} against {quoted(study.negative)} from "
        f"{counted(n_predictors, 'predictor')}."
    )


def _models(advice: Advice, methods: Mapping[str, Any]) -> str:
    study = advice.study
    compared = dict(methods)
    compared.pop(MAJORITY, None)
    described = [_described(key, method, study) for key, method in compared.items()]
    verb = "compared" if len(compared) > 1 else "used"
    sentences = [
        _outcome(study),
        *sampling_text.on_case_control(study),
        f"We {verb} {'; '.join(described)}.",
        _preparation(study, way_of_imputing(compared)),
    ]
    if any(isinstance(part, Tuned) for part in components(compared)):
        sentences.append("Tuning was nested within each training set.")
    has_own = any(_own_preparation(key, method) for key, method in compared.items())
    if not has_own and not study.prevalence:
        sentences.append(f"{'No' if study.classes else 'Neither'} class was over- or undersampled.")
    return " ".join(sentences)


def _estimation(advice: Advice) -> str:
    grouping = "the rows of the data were assumed to come from different patients"
    if advice.study.patients is not None:
        grouping = "patients were resampled with all of their rows together"
    measures = (
        "We report the area under the ROC curve (AUC), the Brier score, the calibration slope, and "
        "net benefit (Vickers and Elkin 2006) at a risk threshold of "
        f"{as_percent(advice.threshold)}."
    )
    if advice.study.classes:
        measures = class_text.measures_for_methods(advice.study.classes)
    text = (
        f"Performance was estimated on held-out patients, using {advice.results.plan.description}. "
        f"All methods were evaluated on the same resamples, and {grouping}. {measures}"
    )
    if advice.study.follow_up:
        text += f" {follow_up_text.MEASURES_FOR_METHODS}"
    text += (
        " Confidence intervals and tests used standard errors estimated from each patient's "
        "influence on the estimates (clincompare's influence test)."
    )
    if not advice.has_many_parameters:
        text += " Sample size was judged by the criteria of Riley et al. 2020."
    if advice.failed:
        text += (
            f" We excluded {listed(advice.failed)}, which could not be fitted on most resamples."
        )
    return text


def _choice(advice: Advice) -> str:
    ranking = (
        f"Methods were ranked by {named(advice.metric).label}, and compared with a reference model "
        "that gave every patient the same risk."
    )
    if advice.spoilt:
        return (
            f"{ranking} We chose no method, because some patients seemed to be counted more than "
            "once."
        )
    return " ".join([ranking, _rules(len(advice.ranked)), *_what_was_chosen(advice)])


def _rules(n_methods: int) -> str:
    """When a method beats the reference, and when it could be the best."""
    criteria = (
        "one-sided p-value was below 0.05 and its Brier score was lower than that of the reference"
    )
    if n_methods == 1:
        return f"The method was considered better than the reference if its {criteria}."
    level = "0.025" if n_methods == 2 else f"0.05/{n_methods - 1}"
    return (
        "Whether any method was better than the reference was tested once, at the one-sided 5% "
        "level, using the largest standardised difference (following Dunnett 1955). If that test "
        "was significant, a method was considered better than the reference if its own "
        f"{criteria}. A method remained a candidate for the best unless another was better at a "
        f"one-sided level of {level}, or was significantly better after adjustment for all "
        "pairwise comparisons (Holm 1979)."
    )


def _what_was_chosen(advice: Advice) -> list[str]:
    if advice.preferred:
        return [
            f"The authors chose {spelt_out(advice.preferred)} themselves, without applying these "
            "rules."
        ]
    if not advice.recommended:
        return ["No method was shown to be better than the reference, so none was chosen."]
    if len(advice.ranked) == 1:
        return []
    simplest = (
        "the simplest method, in a prespecified order of simplicity, that was better than the "
        "reference"
    )
    if advice.recommended in advice.contenders:
        return [f"We chose {simplest} and remained a candidate for the best."]
    return [
        "No candidate for the best was shown to be better than the reference, so we chose "
        f"{simplest}."
    ]


def on_software(seed: int) -> str:
    """The last sentence of any Methods."""
    return (
        f"We used clincompare {VERSION} (seed {seed}) and scikit-learn "
        f"{version('scikit-learn')} (Pedregosa et al. 2011)."
    )


def methods_text(
    advice: Advice, methods: Mapping[str, Any], further: Sequence[str] = ()
) -> tuple[list[str], list[str]]:
    """The Methods of a manuscript.

    Parameters
    ----------
    advice : Advice
    methods : mapping
        The unfitted methods that were compared, by key.
    further : sequence of str
        A sentence on how each further analysis was done.

    Returns
    -------
    paragraphs : list of str
    references : list of str
        The works that the paragraphs cite.
    """
    paragraphs = [_models(advice, methods), _estimation(advice), _choice(advice)]
    if not advice.study.is_wide:  # A wide table gets no ratios.
        if advice.study.follow_up:
            paragraphs.append(follow_up_text.description_for_methods(advice.study.follow_up))
        paragraphs += sampling_text.on_multiple_imputation(advice.study)
    paragraphs += filter(None, further)
    paragraphs.append(on_software(advice.results.plan.seed))
    return paragraphs, cited_in(" ".join(paragraphs))
