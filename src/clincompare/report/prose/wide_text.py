"""The sentences of a report on a wide table."""

from ..._text import counted
from ...data.study import Study
from ...design.screening import N_KEPT

LIMITS = [
    "No formula gives the sample size for so many predictors. Markers that were chosen among "
    "thousands need a second table before anyone relies on them.",
    "If the classes were measured in different batches, or stored for different times, a method "
    "can learn that in place of the disease. No resampling can show this; leaving out each batch "
    "in turn, as a centre, can.",
    "If the columns were filtered or normalised with the help of the outcome before this file was "
    "made, every figure here is too good.",
    "The calibration study has not tried the intervals with more predictors than patients.",
]
NOT_DESCRIBED = (
    "There are too many predictors to describe one by one, or to give odds ratios for. Only the "
    "categories, and any baseline, are described."
)
HOW_MARKERS_WERE_RANKED = (
    "Markers were ranked by the share of the resamples in which the sparse regression gave them a "
    "slope (after Meinshausen and Bühlmann 2010)."
)


def on_choosing(study: Study, n_chosen: float, n_ever: int, has_signal: bool) -> list[str]:
    """How the markers were chosen, and how far to trust their list."""
    how = (
        f"In each resample, the sparse regression kept the {N_KEPT} columns that differed most "
        f"between the classes, and then gave a slope to a median of {n_chosen:.0f}. Of the "
        f"{counted(f'{study.X.shape[1]:,}', 'predictor')}, {n_ever:,} had one at least once."
    )
    if not has_signal:
        return [
            how,
            "No method is shown to beat guessing, so do not report this list. The resamples share "
            "their patients, and so even a table of pure noise has markers that are chosen often.",
        ]
    return [
        how,
        "A steady marker is a candidate and not a finding, since a few columns of noise are chosen "
        "steadily too. Of markers that move together, one may stand in for the others.",
    ]
