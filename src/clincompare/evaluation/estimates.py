"""Performance from held-out predictions.

Predictions come as arrays with a row for each resample and a column for each row of the study,
and NaN wherever a row was not predicted.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from . import influence, metrics


@dataclass(frozen=True, eq=False)
class Measured:
    """One metric of one method."""

    values: np.ndarray  # for each resample
    # For each resample and row, the row's own value: its loss, its hit, or for the AUC the share
    # of the other class that it is ranked correctly against. NaN where the row has no part.
    cells: np.ndarray
    # The rows that the metric averages over; the AUC averages over each class separately.
    strata: tuple[np.ndarray, ...]
    metric: str = "error"
    lean: float = 0.0  # See `influence.lean`; only one class's rate has any.

    def __iter__(self) -> Iterator[Any]:
        return iter((self.values, self.cells, self.strata))

    def minus(self, other: "Measured") -> "Gap":
        """The paired difference."""
        values, cells = self.values - other.values, self.cells - other.cells
        return Gap(values, cells, self.strata, self.metric, first=self, second=other)

    @cached_property
    def expansion(self) -> influence.Expansion:
        """The one estimate that readers see, and what each row adds to it."""
        return influence.expand(self.cells, self._weights(), len(self.strata), self.lean)

    def _weights(self) -> np.ndarray:
        known, equal = ~np.isnan(self.cells), metrics.named(self.metric).equal_weight
        if equal == "resample":
            classes = np.array(self.strata, dtype=float)
            sizes = known @ classes.T * known.any(axis=1).sum()
            return known * (1 / np.maximum(sizes, 1) @ classes)
        if equal == "prediction":
            return known / max(known.sum(), 1)
        times = known.sum(axis=0)
        return known / np.maximum(times * np.count_nonzero(times), 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Gap(Measured):
    """Two methods' difference. Its values and cells are missing where either method's are."""

    first: Measured
    second: Measured

    @cached_property
    def expansion(self) -> influence.Expansion:
        """The difference of the two estimates that readers see, even where a fit failed."""
        return self.first.expansion.minus(self.second.expansion)


def mean_of_known(values: np.ndarray, axis: int | None = None) -> np.ndarray:
    """The mean without the NaNs, and NaN without a warning where nothing is left."""
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.where(known, values, 0).sum(axis) / known.sum(axis)


def measure(
    metric: str,
    truth: np.ndarray,
    predicted: np.ndarray,
    score: np.ndarray,
    risk: Any = np.nan,
    threshold: float | None = None,
) -> Measured:
    """A metric for each resample; missing where a resample lacks the class that it needs.

    With a `threshold`, a row is called positive if its risk is at least that.
    """
    record, lean = metrics.named(metric), 0.0
    if threshold is not None:
        metrics.require_threshold(threshold)
        predicted = np.where(np.isnan(risk), np.nan, risk >= threshold)
    elif record.takes_threshold:
        raise ValueError(f"The {record.label} needs a threshold, such as 0.2.")
    given = {"labels": predicted, "scores": score, "risks": risk}[record.needs]
    given = np.ascontiguousarray(given, dtype=float)
    cells = record.value(truth, given, *([threshold] if record.takes_threshold else []))
    if record.rests_on:
        values = np.array([mean_of_known(record.value(truth, one[None])) for one in given])
        return Measured(values, cells, (record.rests_on(truth, given),), metric)
    strata = tuple(np.isin(truth, classes, kind="sort") for classes in record.strata)
    if not (rows := np.any(strata, axis=0)).all():
        rate, other_rate = (float(mean_of_known(cells[:, part])) for part in (rows, ~rows))
        lean = influence.lean(rate, other_rate, rows.sum(), (~rows).sum())
        cells = np.where(rows, cells, np.nan)
    averaged = cells if len(strata) == 1 else cells[:, strata[0]]
    return Measured(mean_of_known(averaged, axis=1), cells, strata, metric, lean)


def overall(metric: str, measured: Measured) -> float:
    """The value in `summary`: the AUC is averaged over resamples, and a rate pools its cells."""
    by_resample = metrics.named(metric).equal_weight == "resample"
    return float(mean_of_known(measured.values if by_resample else measured.cells))


def out_of_bag_error(losses: np.ndarray) -> float:
    """Each row's mean loss over the samples that lack it, averaged over the rows."""
    return float(mean_of_known(mean_of_known(losses, axis=0)))


def monte_carlo_error(losses: np.ndarray) -> float:
    """The standard error of `out_of_bag_error` that more samples would remove, by the jackknife."""
    known = ~np.isnan(losses)
    sums, counts = np.where(known, losses, 0), known.astype(float)
    with np.errstate(invalid="ignore"):
        without = mean_of_known((sums.sum(axis=0) - sums) / (counts.sum(axis=0) - counts), axis=1)
    return float(np.sqrt((len(losses) - 1) * without.var()))


def no_information_rate(truth: np.ndarray, predicted: np.ndarray) -> float:
    """The error if the predictions were shuffled among the rows."""
    p, q = np.mean(truth), np.mean(predicted)
    return float(p * (1 - q) + (1 - p) * q)


def error_632plus(apparent: float, out_of_bag: float, no_information: float) -> float:
    """The .632+ estimate of Efron and Tibshirani (1997)."""
    capped = min(out_of_bag, no_information)
    overfitting = (capped - apparent) / (no_information - apparent) if capped > apparent else 0
    extra = (capped - apparent) * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
    return 0.368 * apparent + 0.632 * out_of_bag + extra
