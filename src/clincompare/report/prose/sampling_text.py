"""The sentences on how a table came to be as it is: its gaps, and any sampling of cases."""

from ..._text import counted, quoted
from ...data.gaps import MEDIAN, has_indicators, is_by_model
from ...data.study import Study
from ...design.multiple_imputation import N_DONORS, n_copies_for
from ...reporting.wording import as_percent


def how_much_is_missing(study: Study) -> str:
    """The rows, the predictors and the cells that have gaps."""
    is_gap = study.X.isna()
    n_incomplete = is_gap.any(axis=1).sum()
    return (
        f"Of the {len(is_gap)} rows, {n_incomplete} ({n_incomplete / len(is_gap):.0%}) had at "
        f"least one missing value. The missing values were in {is_gap.any().sum()} of the "
        f"{counted(is_gap.shape[1], 'predictor')}, and made up {is_gap.mean(axis=None):.1%} of all "
        "values. No row was excluded because of a missing predictor."
    )


def how_gaps_were_filled(study: Study, way: str) -> list[str]:
    """Clauses for a sentence on what was done in each training set."""
    if not study.X.isna().any(axis=None):
        return []
    if is_by_model(way):
        clauses = [
            "a missing value was imputed from the other predictors without using the outcome"
        ]
    elif way != MEDIAN:
        clauses = ["a missing value was replaced by the median or the commonest level"]
    else:
        clauses = []
        if study.X.select_dtypes("number").isna().any(axis=None):
            clauses.append("a missing numeric value was replaced by the median")
        if study.X.select_dtypes("category").isna().any(axis=None):
            clauses.append("a missing category was treated as a separate level")
    if has_indicators(way):
        clauses.append(
            "a missing-value indicator was added for each predictor with five or more missing "
            "values (predictors that were missing in nearly the same rows shared one)"
        )
    return clauses


def on_multiple_imputation(study: Study) -> list[str]:
    """For Methods, how the ratios dealt with gaps, if there are any."""
    if not study.X.isna().any(axis=None):
        return []
    outcome = "the outcome"
    if study.follow_up:
        outcome = "the indicator and cumulative hazard of each event (White and Royston 2009)"
    return [
        f"For the adjusted {'hazard' if study.follow_up else 'odds'} ratios, missing values were "
        f"imputed {n_copies_for(study.X)} times by chained equations, with predictive mean "
        f"matching among {N_DONORS} donors, from the other predictors and {outcome}. The estimates "
        "were pooled by Rubin's rules (White et al. 2011)."
    ]


def limits_of_gaps(study: Study, way: str) -> list[str]:
    """The weak points that come with gaps, as list items."""
    if not study.X.isna().any(axis=None):
        return []
    found = [
        "Imputation assumes that a missing value resembles the recorded values of similar "
        "patients, and the data cannot confirm that. If a value is missing because it does not "
        "exist, as with the pack-years of someone who never smoked, enter 0 or a separate category "
        "in its place."
    ]
    has_gap_levels = way == MEDIAN and study.X.select_dtypes("category").isna().any(axis=None)
    if has_indicators(way) or has_gap_levels:
        found.append(
            "The models can use the fact that a value is missing as a predictor. That helps if "
            "tests are ordered for clinical reasons, but can mislead at a hospital that orders "
            "them differently."
        )
    return found


def on_case_control(study: Study) -> list[str]:
    """For Methods, how a case-control sample was brought back to its population, if it was one."""
    if not study.prevalence:
        return []
    given = (
        f"{as_percent(study.prevalence)} had {study.target}, a prevalence that was treated as known"
    )
    if study.follow_up:
        return [
            f"Patients with {quoted(study.positive)} were oversampled from a population in which "
            f"{given}. The other patients were weighted up to match that prevalence, in every "
            "model and every measure of performance."
        ]
    return [
        f"Cases and controls were sampled separately, from a population in which {given}. The log "
        "odds of every fitted model were shifted to match that prevalence (Prentice and Pyke "
        "1979), and cases and controls were weighted to match it in every measure of performance."
    ]


def limits_of_sampling(study: Study) -> list[str]:
    """What the share of cases does to the results, as list items."""
    if study.prevalence:
        return [
            "Risks, predictive values, calibration and net benefit rest on the prevalence of "
            f"{as_percent(study.prevalence)} that was given, and the intervals do not allow for "
            "any error in it. The cases and the controls must each be representative of those in "
            "the population."
        ]
    if study.follow_up:
        return []
    if study.classes:
        return [
            "If the classes were sampled separately, their proportions here differ from those in "
            "clinical practice, and the predicted risks do not apply there."
        ]
    return [
        "If cases and controls were sampled separately, the proportion of cases here is not the "
        "prevalence in clinical practice. Risks, predictive values, calibration and net benefit "
        "then do not apply in practice, unless the analysis is repeated with the true prevalence."
    ]
