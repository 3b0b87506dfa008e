"""Each metric as one record. Every estimate, test, decision and label is read from here."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from .._checks import require_known
from .._kernels import compiled
from .influence import ONE_CLASS, OVERALL, RANKING, Allowance


class Metric(NamedTuple):
    """What a metric is called, and how it follows from predictions."""

    name: str
    label: str  # as it stands in a sentence
    direction: int  # 1 if higher is better, -1 if lower is
    needs: Literal["labels", "scores", "risks"]
    # From the outcome and a resample x row table of what it needs, each prediction's value.
    value: Callable[[np.ndarray, np.ndarray], np.ndarray]
    strata: tuple[tuple[int, ...], ...] = ((0, 1),)  # the classes that it averages over together
    equal_weight: Literal["row", "prediction", "resample"] = "row"
    allowance: Allowance = OVERALL

    @property
    def title(self) -> str:
        """The label as a heading."""
        return self.label[0].upper() + self.label[1:]


def _wrong(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return np.abs(predicted - truth)


def _right(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return 1 - _wrong(truth, predicted)


@compiled()
def _placements(truth: np.ndarray, score: np.ndarray) -> np.ndarray:
    """DeLong's placement values, a tie counting a half. SciPy's ranks take ten times as long."""
    cells, positive = np.full(score.shape, np.nan), truth == 1
    for resample in range(len(score)):
        scores = score[resample]
        rows = np.flatnonzero(~np.isnan(scores))
        rows = rows[np.argsort(scores[rows])]
        n_cases = positive[rows].sum()
        if n_cases in (0, len(rows)):
            continue
        start = cases_below = 0
        while start < len(rows):
            end, tied_cases = start, 0
            while end < len(rows) and scores[rows[end]] == scores[rows[start]]:
                tied_cases += positive[rows[end]]
                end += 1
            cases = cases_below + tied_cases / 2
            controls = (start + end) / 2 - cases
            for row in rows[start:end]:
                beaten = controls / (len(rows) - n_cases) if positive[row] else 1 - cases / n_cases
                cells[resample, row] = beaten
            start, cases_below = end, cases_below + tied_cases
    return cells


_RECORDS = [
    Metric("error", "error", -1, "labels", _wrong),
    Metric("accuracy", "accuracy", 1, "labels", _right),
    Metric("sensitivity", "sensitivity", 1, "labels", _right, ((1,),), "prediction", ONE_CLASS),
    Metric("specificity", "specificity", 1, "labels", _right, ((0,),), "prediction", ONE_CLASS),
    Metric("auc", "AUC", 1, "scores", _placements, ((1,), (0,)), "resample", RANKING),
]
BY_NAME = {record.name: record for record in _RECORDS}
METRICS = tuple(BY_NAME)


def named(name: str) -> Metric:
    """The metric of that name."""
    require_known("metric", name, BY_NAME)
    return BY_NAME[name]
