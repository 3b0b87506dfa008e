"""Harrell's C, patient by patient."""

from typing import Any

import numpy as np

EVENT = 1
COMPETING = 2
EVENTS_AT_ONCE = 500  # Bounds the table of pairs.


def harrell_c(
    truth: np.ndarray, score: np.ndarray, weights: np.ndarray, follow_up: Any
) -> np.ndarray:
    """The share of usable pairs in which the patient who has the event first has the higher score.

    A pair is usable if one has the event by the horizon, and the other is known not to have had
    it by then. A patient with a competing event never has it (Wolbers et al. 2009). A tie in the
    scores counts a half. Unlike the AUC, the C is not weighted for censoring.

    Parameters
    ----------
    truth : ndarray of shape (n_rows,)
        Whether the event came by the horizon.
    score : ndarray of shape (n_resamples, n_rows)
        NaN where a row was not tested.
    weights
        Not used.
    follow_up : FollowUp
        Its `time`, `cause` and `sampling_weights` are read.

    Returns
    -------
    ndarray of shape (n_resamples, n_rows)
        The resample's C plus the row's influence on it. NaN where a row was not tested, or its
        resample has no usable pair.
    """
    if follow_up is None:
        raise ValueError("Harrell's C needs follow-up times. For two classes it is the AUC.")
    # Places in time, on which an event comes just before a censoring at the same moment.
    _, place = np.unique(follow_up.time, return_inverse=True)
    place = np.where(follow_up.cause == COMPETING, np.inf, place - (follow_up.cause == EVENT) / 2)

    counts = follow_up.sampling_weights()
    cells = np.full(score.shape, np.nan)
    for resample, scores in enumerate(score):
        tested = ~np.isnan(scores)
        own = counts[tested]
        pairs, concordant = _pairs_of_each_row(place[tested], truth[tested], scores[tested], own)
        if pairs.any():
            c = (own @ concordant) / (own @ pairs)
            n_pairs = own @ pairs / 2
            cells[resample, tested] = c + own.sum() * (concordant - c * pairs) / n_pairs
    return cells


def _pairs_of_each_row(
    place: np.ndarray, truth: np.ndarray, score: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How many usable pairs each row is in, on either side, and how many are concordant."""
    pairs = np.zeros(len(place))
    concordant = np.zeros(len(place))
    events = np.flatnonzero(truth)
    for first in range(0, len(events), EVENTS_AT_ONCE):
        cases = events[first : first + EVENTS_AT_ONCE]
        # These have a row for each case, and a column for every row.
        usable = place[cases, None] < place
        credit = usable * (np.sign(score[cases, None] - score) + 1) / 2
        for totals, of_pairs in ((pairs, usable), (concordant, credit)):
            totals += counts[cases] @ of_pairs
            totals[cases] += of_pairs @ counts
    return pairs, concordant
