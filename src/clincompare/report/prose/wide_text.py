"""The sentences of a report on a wide table."""

from ..._text import counted
from ...data.study import Study
from ...design.screening import N_KEPT

LIMITS = [
    "No formula gives the sample size for so many predictors. Markers that were chosen among "
    "thousands need validation in independent data before anyone relies on them.",
    "If the classes were measured in different batches, or stored for different times, a method "
    "can learn the batch effect in place of the disease. Resampling patients cannot reveal this, "
    "but naming the batch as the centre, so that each is left out in turn, can.",
    "If the columns were filtered or normalised with the help of the outcome before this file was "
    "made, every estimate here is optimistic.",
    "The coverage of the intervals has not been tested with more predictors than patients.",
]
NOT_DESCRIBED = (
    "There are too many predictors to describe one by one, or to give odds ratios for. Only the "
    "categorical predictors and any baseline predictors are described."
)
HOW_MARKERS_WERE_RANKED = (
    "Markers were ranked by the share of the resamples in which the sparse regression gave them a "
    "non-zero coefficient (following Meinshausen and Bühlmann 2010)."
)


def on_choosing(study: Study, n_chosen: float, n_ever: int, has_signal: bool) -> list[str]:
    """How the markers were chosen, and how far to trust their list."""
    how = (
        f"In each resample, the sparse regression kept the {N_KEPT} columns that differed most "
        f"between the classes, and then selected a median of {n_chosen:.0f} of them. Of the "
        f"{counted(f'{study.X.shape[1]:,}', 'predictor')}, it selected {n_ever:,} at least once."
    )
    if not has_signal:
        return [
            how,
            "No method is shown to beat guessing, so do not report this list. The resamples share "
            "their patients, and so even a table of pure noise has markers that are chosen often.",
        ]
    return [
        how,
        "A marker that is selected often is only a candidate, since a few columns of pure noise "
        "are selected often too. Among correlated markers, one may be selected in place of the "
        "others.",
    ]
