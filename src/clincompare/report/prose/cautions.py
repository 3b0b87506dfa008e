"""The warnings and cautions of any report, as plain text."""

from collections.abc import Sequence

import numpy as np

from ..._checks import listing
from ..._text import counted
from ...data.study import Study
from ...design.plan import Plan
from ..screening.leaks import Leak

FEW_CASES = 40  # in the smaller class
FEW_RESAMPLES = 50  # The fewest that the calibration study repeats a plan for.
# What stands in place of a conclusion when patients are repeated: a headline, and its reason.
SPOILT = (
    "No method is named: the same patients seem to be counted more than once.",
    "See the first warning above. Until it is settled, every estimate below is optimistic by an "
    "unknown amount, and one method would seem the best even if the predictors were pure noise.",
)
NO_HORIZON = (
    "The risks have no horizon: they refer to however long each patient happened to be followed, "
    "and not to a fixed time."
)


def checks(study: Study, leaks: Sequence[Leak]) -> list[str]:
    """The warnings, and what the checks cannot tell, which is so whether or not there are any."""
    limits = (
        "The table was checked for signs of data leakage: repeated patients, identifiers, "
        "follow-up times and predictors that give the outcome away. These checks can miss a leak, "
        "so make sure that every predictor would be known at the time of the prediction."
    )
    if study.is_wide:
        limits += (
            " Because the table has so many columns, the checks warn only of patterns that chance "
            "is unlikely to produce."
        )
    if study.trusted:
        limits += f" At your request, the checks skipped {listing(study.trusted)}."
    warnings = [leak.text for leak in leaks]
    return [*warnings, limits]


def reservation(leaks: Sequence[Leak]) -> str:
    """What follows a headline if there are warnings, with the space before it."""
    if not leaks:
        return ""
    which = "warning above is" if len(leaks) == 1 else f"{len(leaks)} warnings above are"
    return " ".join(["", *horizon(leaks), f"Do not rely on this until the {which} settled."])


def horizon(leaks: Sequence[Leak]) -> list[str]:
    """A sentence, if the table seems to have follow-up that the study has not used."""
    return [NO_HORIZON] if any(leak.no_horizon for leak in leaks) else []


def cautions(study: Study, plan: Plan) -> list[str]:
    """The weak points of the tests and intervals that apply to this study, as list items."""
    found = [
        "The test that compares the methods was developed for clincompare, and has not been peer "
        "reviewed. Its error rates were measured in a simulation study (the project's calibration "
        "study), on simulated patients and on samples from real cohorts.",
        "All estimates apply to patients like these, with the same frequency of the outcome. "
        "Performance in another setting must be measured on data from that setting.",
    ]
    if plan.with_replacement:
        found.append(
            "Each bootstrap sample contains about 63% of the patients, so every estimate and "
            "interval is pessimistic for a model fitted to all of them."
        )
        if not study.classes:
            found[-1] += (
                " The .632+ error in the appendix corrects for that. It has no interval, and can "
                "be optimistic for a method that fits its training data almost perfectly, such as "
                "a random forest."
            )
    elif plan.stratified:
        found.append(
            "Stratified folds hold the share of cases fixed. The intervals for sensitivity and "
            "specificity allow for that by an approximation, and are very wide when the "
            "predictors carry little signal. The bootstrap needs no such approximation."
        )
    if not plan.with_replacement and plan.n_repeats == 1:
        found.append(
            "One run of cross-validation cannot show how much the results depend on the training "
            "set, so its intervals are approximate and its tests have less power than those of "
            "repeated cross-validation."
        )
    elif len(plan) < FEW_RESAMPLES:
        found.append(f"With only {len(plan)} resamples, the intervals are wider than they need be.")
    fewest = int(study.classes.counts.min()) if study.classes else study.event.n_in_smaller_class
    if fewest < FEW_CASES:
        smaller = "smallest" if study.classes else "smaller"
        found.append(
            f"The {smaller} class has only {counted(fewest, 'row')}. With so few, the AUC and the "
            "error rate in that class are imprecise, and any interval may be too narrow, "
            "especially for a method that assumes equal priors."
        )
    if len(np.unique(study.groups)) < len(study.y):
        found.append(
            "The estimates are averages over rows, so a patient with more rows has more weight. "
            "The intervals allow for clustering within patients, but have not been tested with "
            "very unequal numbers of rows per patient."
        )
    return found
