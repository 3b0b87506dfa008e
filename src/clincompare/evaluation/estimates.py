"""Performance from held-out predictions of one event: a 0/1 truth with a weight for each row.

Predictions come as arrays with a row for each resample and a column for each row of the study,
and NaN wherever a row was not predicted. A whole-number weight gives the estimate that so many
copies of the row would. The row still counts as one patient in a variance.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from . import influence, metrics
from .means import divide_or_zero, mean_of_known


@dataclass(eq=False)
class Measured:
    """One metric of one method.

    Attributes
    ----------
    values : ndarray of shape (n_resamples,)
        The metric in each resample.
    cells : ndarray of shape (n_resamples, n_rows)
        Each prediction's own value: its loss, its hit, or for the AUC its placement. NaN where
        the row has no part.
    strata : tuple of ndarray of shape (n_rows,)
        Masks of the rows that the metric averages over. The AUC has one for each class.
    metric : str
    prevalence_effect : float
        See `influence.prevalence_effect`. Only one class's rate has any.
    weights : ndarray of shape (n_rows,), or 1 for all
    sampled_classes : ndarray of shape (n_rows,), optional
        In a case-control sample, each row's class. Their shares are then no matter of chance.
    """

    values: np.ndarray
    cells: np.ndarray
    strata: tuple[np.ndarray, ...]
    metric: str = "error"
    prevalence_effect: float = 0.0
    weights: Any = 1.0
    sampled_classes: np.ndarray | None = None

    def __iter__(self) -> Iterator[Any]:
        return iter((self.values, self.cells, self.strata))

    def minus(self, other: "Measured") -> "Gap":
        """The paired difference."""
        return Gap(self, other)

    @cached_property
    def known(self) -> np.ndarray:
        """Which cells have a value."""
        return ~np.isnan(self.cells)

    @cached_property
    def times(self) -> np.ndarray:
        """In how many resamples each row has a value."""
        return self.known.sum(axis=0)

    @cached_property
    def tested(self) -> np.ndarray:
        """Which rows have a value in some resample."""
        return self.times > 0

    @cached_property
    def n_scored(self) -> int:
        """The number of resamples that have a value."""
        return int(np.count_nonzero(~np.isnan(self.values)))

    @cached_property
    def expansion(self) -> influence.Expansion:
        """The one estimate that readers see, and what each row adds to it."""
        weights = self._weights_of_cells()
        found = influence.expand(self.cells, weights, len(self.strata), self.prevalence_effect)
        if self.sampled_classes is None:
            return found
        return found.within(self.sampled_classes, (weights * self.known).sum(axis=0))

    def _weights_of_cells(self) -> np.ndarray:
        """Each known cell's share of the estimate, by the metric's `equal_weight`."""
        equal_weight = metrics.named(self.metric).equal_weight
        if equal_weight == "row":
            return divide_or_zero(self.weights, self.times * (self.weights * self.tested).sum())
        if equal_weight == "prediction":
            return divide_or_zero(self.weights * self.tested, (self.weights * self.times).sum())
        in_stratum = np.array(self.strata) * self.weights  # (n_strata, n_rows)
        held_out_weight = self.known @ in_stratum.T  # (n_resamples, n_strata)
        return divide_or_zero(1, held_out_weight * self.n_scored) @ in_stratum


class Gap(Measured):
    """Two methods' difference. Its values and cells are missing where either method's are."""

    def __init__(self, first: Measured, second: Measured) -> None:
        super().__init__(
            first.values - second.values,
            first.cells - second.cells,
            first.strata,
            first.metric,
            weights=first.weights,
        )
        self.first = first
        self.second = second

    @cached_property
    def expansion(self) -> influence.Expansion:
        """The difference of the two estimates that readers see, even where a fit failed."""
        return self.first.expansion.minus(self.second.expansion)


class Total(Measured):
    """One metric added up over several events of the same rows, and multiplied by a `factor`."""

    def __init__(self, parts: list[Measured], factor: float) -> None:
        # The event with the smallest stratum is what limits the precision.
        rarest = min(parts, key=lambda part: min(stratum.sum() for stratum in part.strata))
        super().__init__(
            factor * np.sum([part.values for part in parts], axis=0),
            factor * np.sum([part.cells for part in parts], axis=0),
            rarest.strata,
            rarest.metric,
            weights=rarest.weights,
        )
        self.parts = parts
        self.factor = factor

    @cached_property
    def expansion(self) -> influence.Expansion:
        """The total of the events' estimates, each from the resamples that tested that event."""
        each = [part.expansion for part in self.parts]
        return influence.Expansion(
            self.factor * sum(part.estimate for part in each),
            self.factor * np.sum([part.influence for part in each], axis=0),
            self.factor * np.sum([part.residuals for part in each], axis=0),
            np.max([part.times for part in each], axis=0),
            prevalence_effect=0.0,
        )


def measure(
    metric: str,
    truth: np.ndarray,
    predicted: np.ndarray,
    score: np.ndarray,
    risk: Any = np.nan,
    threshold: float | None = None,
    weights: np.ndarray | None = None,
    follow_up: Any = None,
) -> Measured:
    """A metric for each resample; missing where a resample lacks the class that it needs.

    Parameters
    ----------
    metric : str
    truth : ndarray of shape (n_rows,)
    predicted, score, risk : ndarray of shape (n_resamples, n_rows)
        The labels, the scores that rank, and the probabilities. Only what the metric needs is read.
    threshold : float, optional
        A row is then called positive if its risk is at least this, whatever its label.
    weights : ndarray of shape (n_rows,), optional
        A row of weight 0 has no part.
    follow_up : FollowUp, optional
        The rows' times, if the weights are for censoring. Only some metrics read it.
    """
    record = metrics.named(metric)
    truth = np.asarray(truth)
    weights = np.ones(len(truth)) if weights is None else np.asarray(weights, dtype=float)
    value = partial(record.value, weights=weights) if record.takes_weights else record.value
    if record.counts_censored:
        value = partial(record.value, weights=weights, follow_up=follow_up)
        weights = weights if follow_up is None else follow_up.sampling_weights()

    given = np.where(weights > 0, _needed(record, predicted, score, risk, threshold), np.nan)
    cells = value(truth, given, threshold) if record.takes_threshold else value(truth, given)
    if record.denominator:
        # A ratio in one resample is not the mean of its cells, which pool all resamples.
        each_alone = value(truth, given[:, None])[:, 0]
        values = mean_of_known(each_alone, axis=1, weights=weights)
        return Measured(values, cells, (record.denominator(truth, given),), metric, weights=weights)

    strata = tuple(_rows_of(classes, truth) for classes in record.strata)
    prevalence_effect = 0.0
    if len(strata) == 1 and not strata[0].all():
        prevalence_effect = _prevalence_effect(cells, strata[0], weights)
        cells = np.where(strata[0], cells, np.nan)
    # Each class's placements have the AUC as their mean, and so have both together.
    values = mean_of_known(cells, axis=1, weights=weights)
    return Measured(values, cells, strata, metric, prevalence_effect, weights)


def _needed(
    record: metrics.Metric, predicted: Any, score: Any, risk: Any, threshold: float | None
) -> np.ndarray:
    """The labels, the scores or the risks, as the metric needs."""
    if threshold is not None:
        metrics.require_threshold(threshold)
        predicted = np.where(np.isnan(risk), np.nan, risk >= threshold)
    elif record.takes_threshold:
        raise ValueError(f"The {record.label} needs a threshold, such as 0.2.")
    return {"labels": predicted, "scores": score, "risks": risk}[record.needs]


def _rows_of(classes: tuple[int, ...], truth: np.ndarray) -> np.ndarray:
    return truth == classes[0] if len(classes) == 1 else np.ones(len(truth), bool)


def _prevalence_effect(hits: np.ndarray, in_class: np.ndarray, weights: np.ndarray) -> float:
    rate = mean_of_known(hits[:, in_class], weights=weights[in_class])
    other_rate = mean_of_known(hits[:, ~in_class], weights=weights[~in_class])
    n = np.count_nonzero(weights[in_class])
    n_other = np.count_nonzero(weights[~in_class])
    return influence.prevalence_effect(float(rate), float(other_rate), int(n), int(n_other))


def overall(metric: str, measured: Measured) -> float:
    """The value in `summary`: the AUC is averaged over resamples, and a rate pools its cells."""
    if metrics.named(metric).equal_weight == "resample":
        return float(mean_of_known(measured.values))
    return float(mean_of_known(measured.cells, weights=measured.weights))


def out_of_bag_error(losses: np.ndarray, weights: Any = 1.0) -> float:
    """Each row's mean loss over the samples that lack it, averaged over the rows.

    This is the leave-one-out bootstrap of Efron (1983). `losses` has shape (n_resamples, n_rows).
    """
    return float(mean_of_known(mean_of_known(losses, axis=0), weights=weights))


def monte_carlo_error(losses: np.ndarray, weights: Any = 1.0) -> float:
    """The standard error of `out_of_bag_error` that more samples would remove, by the jackknife."""
    known = ~np.isnan(losses)
    losses_or_zero = np.where(known, losses, 0)
    other_losses = losses_or_zero.sum(axis=0) - losses_or_zero
    n_others = known.sum(axis=0) - known
    with np.errstate(invalid="ignore"):
        without_each_sample = mean_of_known(other_losses / n_others, axis=1, weights=weights)
    return float(np.sqrt((len(losses) - 1) * without_each_sample.var()))


def no_information_rate(truth: Any, predicted: Any, weights: np.ndarray | None = None) -> float:
    """The error if the predicted labels were shuffled among the rows."""
    p = np.average(truth, weights=weights)
    q = np.average(predicted, weights=weights)
    return float(p * (1 - q) + (1 - p) * q)


def error_632plus(apparent: float, out_of_bag: float, no_information: float) -> float:
    """The .632+ estimate of Efron and Tibshirani (1997)."""
    capped = min(out_of_bag, no_information)
    overfitting = (capped - apparent) / (no_information - apparent) if capped > apparent else 0
    extra = (capped - apparent) * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
    return 0.368 * apparent + 0.632 * out_of_bag + extra
