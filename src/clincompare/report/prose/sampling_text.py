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
        f"Of the {len(is_gap)} rows, {n_incomplete} ({n_incomplete / len(is_gap):.0%}) lack at "
        f"least one value. The gaps are in {is_gap.any().sum()} of the "
        f"{counted(is_gap.shape[1], 'predictor')}, and make up {is_gap.mean(axis=None):.1%} of all "
        "values. No row was left out for a gap."
    )


def how_gaps_were_filled(study: Study, way: str) -> list[str]:
    """Clauses for a sentence on what was done in each training set."""
    if not study.X.isna().any(axis=None):
        return []
    if is_by_model(way):
        clauses = ["a missing value was predicted from the other predictors alone"]
    elif way != MEDIAN:
        clauses = ["a missing value was replaced by the median or the commonest level"]
    else:
        clauses = []
        if study.X.select_dtypes("number").isna().any(axis=None):
            clauses.append("a missing number was replaced by the median")
        if study.X.select_dtypes("category").isna().any(axis=None):
            clauses.append("a missing category was a level of its own")
    if has_indicators(way):
        clauses.append(
            "each predictor with five or more gaps got an indicator of them, which it shared with "
            "any that was missing in nearly the same rows"
        )
    return clauses


def on_multiple_imputation(study: Study) -> list[str]:
    """For Methods, how the ratios dealt with gaps, if there are any."""
    if not study.X.isna().any(axis=None):
        return []
    outcome = "the outcome"
    if study.follow_up:
        outcome = "each event's indicator and cumulative hazard (White and Royston 2009)"
    return [
        f"For adjusted ratios, gaps were imputed {n_copies_for(study.X)} times by chained "
        f"equations, with predictive mean matching among {N_DONORS} donors, from the other "
        f"predictors and {outcome}. The estimates were pooled by Rubin's rules (White et al. 2011)."
    ]


def limits_of_gaps(study: Study, way: str) -> list[str]:
    """The weak points that come with gaps, as list items."""
    if not study.X.isna().any(axis=None):
        return []
    found = [
        "Imputation takes a missing value to be like the known ones of similar patients. No check "
        "can show that. If a gap means that the value does not exist, as with the pack-years of "
        "someone who never smoked, write 0 or a level in its place."
    ]
    has_gap_levels = way == MEDIAN and study.X.select_dtypes("category").isna().any(axis=None)
    if has_indicators(way) or has_gap_levels:
        found.append(
            "The methods can tell which values were missing. That helps where a test is ordered "
            "for a reason, and misleads at a hospital that tests for other reasons."
        )
    return found


def on_case_control(study: Study) -> list[str]:
    """For Methods, how a case-control sample was brought back to its population, if it was one."""
    if not study.prevalence:
        return []
    given = f"{as_percent(study.prevalence)} had {study.target}, a share that was taken as known"
    if study.follow_up:
        return [
            f"Patients with {quoted(study.positive)} were oversampled from a population in which "
            f"{given}. The others were weighted up to match that, in every fit and measure."
        ]
    return [
        f"Cases and controls were sampled apart, from a population in which {given}. The log odds "
        "of every fitted model were shifted to it (Prentice and Pyke 1979), and the two classes "
        "were weighted to it in every measure."
    ]


def limits_of_sampling(study: Study) -> list[str]:
    """What the share of cases does to the results, as list items."""
    if study.prevalence:
        return [
            "Risks, predictive values, calibration and net benefit rest on the prevalence of "
            f"{as_percent(study.prevalence)} that was given, and no interval allows for its being "
            "wrong. The cases and the controls must each be typical of that population's."
        ]
    if study.follow_up:
        return []
    if study.classes:
        return [
            "If the classes were sampled separately, their shares are not a clinic's, and the "
            "risks do not carry over to one."
        ]
    return [
        "If cases and controls were sampled separately, the share of cases is not a clinic's. "
        "Risks, predictive values, calibration and net benefit then do not carry over, unless the "
        "prevalence is given."
    ]
