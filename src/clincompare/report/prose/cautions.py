"""The warnings and cautions of any report, as plain text."""

from collections.abc import Sequence

import numpy as np

from ..._checks import listing
from ...data.study import Study
from ...design.plan import Plan
from ..screening.leaks import Leak

FEW_CASES = 40  # in the smaller class
FEW_RESAMPLES = 50  # The fewest that the calibration study repeats a plan for.
# What stands in place of a conclusion when patients are repeated: a headline, and its reason.
SPOILT = (
    "No method is named: the same patients seem to be counted more than once.",
    "See the first warning above. Until it is settled, every figure below is too good by an "
    "unknown amount, and even a table of pure noise would seem to have a winner.",
)
NO_HORIZON = (
    "The risks have no horizon: they are for however long each patient happened to be followed."
)


def checks(study: Study, leaks: Sequence[Leak]) -> list[str]:
    """The warnings, and what the checks cannot tell, which is so whether or not there are any."""
    limits = (
        "The checks look for repeated patients, identifiers, follow-up times and predictors that "
        "give the outcome away. They miss some, and only you know when each column was recorded."
    )
    if study.is_wide:
        limits += " Among so many columns, they warn only of what chance would not give."
    if study.trusted:
        limits += f" As asked, they passed over {listing(study.trusted)}."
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
        "The test is clincompare's own. Its calibration study measures how often it errs, on "
        "simulated patients and on tables drawn from real cohorts; no journal has reviewed it.",
        "All figures are for patients like these, with this share of cases; another clinic needs "
        "its own data.",
    ]
    if plan.with_replacement:
        found.append(
            "Each bootstrap model sees about 63% of the patients, so every estimate and interval "
            "is pessimistic for a model fitted on all of them."
        )
        if not study.classes:
            found[-1] += (
                " The .632+ error corrects for that; it has no interval, and can flatter a method "
                "that memorises, such as a forest."
            )
    elif plan.stratified:
        found.append(
            "Stratified folds hold the share of cases fixed. The intervals for sensitivity and "
            "specificity allow for that by an approximation, and are very wide when the "
            "predictors carry little signal. The bootstrap needs no such approximation."
        )
    if not plan.with_replacement and plan.n_repeats == 1:
        found.append(
            "One run of cross-validation cannot show how much the training set matters, so its "
            "intervals are rough and it has less power than repeated folds."
        )
    elif len(plan) < FEW_RESAMPLES:
        found.append(f"With only {len(plan)} resamples, the intervals are wider than they need be.")
    fewest = int(study.classes.counts.min()) if study.classes else study.event.n_in_smaller_class
    if fewest < FEW_CASES:
        smaller = "smallest" if study.classes else "smaller"
        found.append(
            f"The {smaller} class has {fewest} rows. With so few, its rate and the AUC are rough, "
            "and any interval may be too narrow, above all for a method with equal priors."
        )
    if len(np.unique(study.groups)) < len(study.y):
        found.append(
            "Rates count rows, so a patient with more rows weighs more. The intervals count "
            "patients; the calibration study has not tried very unequal numbers of rows."
        )
    return found
