"""Each metric as one record. Every estimate, test, decision and label is read from here."""

from collections.abc import Callable
from dataclasses import InitVar, dataclass
from functools import partial
from numbers import Real
from typing import Any, Literal

import numpy as np

from .._checks import require_known
from . import risks
from .auc import placements
from .concordance import harrell_c
from .influence import ONE_CLASS, OVERALL, RANKING, Allowance

CASES = (1,)
CONTROLS = (0,)
EVERYONE = (0, 1)
RowsOf = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Metric:
    """What a metric is called, and how it follows from predictions of one event.

    Attributes
    ----------
    name : str
    label : str
        As it stands in a sentence.
    direction : int
        1 if higher is better, -1 if lower is, 0 if neither.
    needs : {"labels", "scores", "risks"}
    value : function
        From the truth, of shape (n_rows,), and what the metric needs, of shape (n_resamples,
        n_rows), it gives each prediction's value. The estimate is their weighted mean. For a
        metric that is no mean, such as a ratio, the value is the estimate plus that prediction's
        influence on it: a pseudo-value.
    strata : tuple of tuple
        The classes that it averages over together.
    equal_weight : {"row", "prediction", "resample"}
        What counts equally in the mean, apart from the rows' own weights.
    allowance : Allowance
        For the variance that comes from training.
    scale : {"share", "log", "linear"}
        On which its interval is formed.
    denominator : function, optional
        For a ratio. From the truth and the predictions it gives a mask of the rows that are
        divided by, whose number limits the precision. A ratio's `value` must also take a stack
        of tables.
    takes_threshold : bool
        Whether `value` takes the threshold, as its third argument.
    takes_weights : bool
        Whether `value` takes the rows' `weights`, as it must if one prediction's value depends on
        the others.
    counts_censored : bool
        Whether a row that was lost to follow-up has a part too. `value` then takes the `weights`
        and the `follow_up`, which may be None, and allows for censoring itself.
    """

    name: str
    label: str
    direction: int
    needs: Literal["labels", "scores", "risks"]
    value: Callable[..., np.ndarray]
    strata: tuple[tuple[int, ...], ...] = (EVERYONE,)
    equal_weight: Literal["row", "prediction", "resample"] = "row"
    allowance: Allowance = OVERALL
    scale: Literal["share", "log", "linear"] = "share"
    denominator: RowsOf | None = None
    takes_threshold: bool = False
    takes_weights: bool = False
    rests_on: InitVar[RowsOf | None] = None  # The released name of `denominator`.
    counts_censored: bool = False

    def __post_init__(self, rests_on: RowsOf | None) -> None:
        object.__setattr__(self, "denominator", self.denominator or rests_on)

    @property
    def title(self) -> str:
        """The label as a heading."""
        return self.label[0].upper() + self.label[1:]


def _wrong(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return np.abs(predicted - truth)


def _right(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return 1 - _wrong(truth, predicted)


def _share_of_hits(hit: np.ndarray, among: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of hits `among` some predictions, plus each prediction's influence on it.

    In a stack of tables, each has a share of its own.
    """

    def total_weight(predictions: np.ndarray) -> np.ndarray:
        return (predictions * weights).sum(axis=(-2, -1), keepdims=True)

    known = ~np.isnan(hit)
    among = among & known
    size = total_weight(among)
    size[size == 0] = np.nan
    share = total_weight(among & (hit == 1)) / size
    return share + among * (hit - share) * total_weight(known) / size


def _balanced_accuracy(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    hit = _right(truth, predicted)
    sensitivity = _share_of_hits(hit, truth == 1, weights)
    specificity = _share_of_hits(hit, truth == 0, weights)
    return (sensitivity + specificity) / 2


def _predictive_value(
    truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray, call: int
) -> np.ndarray:
    return _share_of_hits(_right(truth, predicted), predicted == call, weights)


def _all_rows(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return np.ones(len(truth), bool)


def _rows_ever_called(truth: np.ndarray, predicted: np.ndarray, call: int) -> np.ndarray:
    return (predicted == call).any(axis=0)


def _squared_error(truth: np.ndarray, risk: np.ndarray) -> np.ndarray:
    return (risk - truth) ** 2


def _log_loss(truth: np.ndarray, risk: np.ndarray) -> np.ndarray:
    risk = risks.inside(risk)
    of_own_class = np.where(truth == 1, risk, 1 - risk)
    return -np.log(np.maximum(of_own_class, np.finfo(float).eps))  # As scikit-learn bounds it.


def _benefit(truth: np.ndarray, treated: np.ndarray, threshold: float) -> np.ndarray:
    """Vickers and Elkin (2006): a case found counts 1, and a false alarm costs the odds."""
    return treated * np.where(truth == 1, 1, -threshold / (1 - threshold))


def _rate_in_class(name: str, stratum: tuple[int]) -> Metric:
    return Metric(
        name,
        name,
        1,
        "labels",
        _right,
        strata=(stratum,),
        equal_weight="prediction",
        allowance=ONE_CLASS,
    )


def _rate_among_called(name: str, label: str, call: int) -> Metric:
    return Metric(
        name,
        label,
        1,
        "labels",
        partial(_predictive_value, call=call),
        equal_weight="prediction",
        allowance=ONE_CLASS,
        denominator=partial(_rows_ever_called, call=call),
        takes_weights=True,
    )


def _calibration(part: str, value: Callable[..., np.ndarray]) -> Metric:
    return Metric(
        f"calibration_{part}",
        f"calibration {part}",
        0,
        "risks",
        value,
        equal_weight="prediction",
        scale="linear",
        takes_weights=True,
    )


_RECORDS = [
    Metric("error", "error", -1, "labels", _wrong),
    Metric("accuracy", "accuracy", 1, "labels", _right),
    _rate_in_class("sensitivity", CASES),
    _rate_in_class("specificity", CONTROLS),
    Metric(
        "auc",
        "AUC",
        1,
        "scores",
        placements,
        strata=(CASES, CONTROLS),
        equal_weight="resample",
        allowance=RANKING,
        takes_weights=True,
    ),
    Metric(
        "balanced_accuracy",
        "balanced accuracy",
        1,
        "labels",
        _balanced_accuracy,
        equal_weight="prediction",
        denominator=_all_rows,
        takes_weights=True,
    ),
    _rate_among_called("ppv", "positive predictive value", call=1),
    _rate_among_called("npv", "negative predictive value", call=0),
    Metric("brier", "Brier score", -1, "risks", _squared_error, scale="log"),
    # The mean Brier score of the events "this grade or worse" (Epstein 1969).
    Metric("rps", "ranked probability score", -1, "risks", _squared_error, scale="log"),
    Metric("log_loss", "log loss", -1, "risks", _log_loss, scale="log"),
    Metric(
        "net_benefit", "net benefit", 1, "labels", _benefit, scale="linear", takes_threshold=True
    ),
    _calibration("intercept", risks.intercept),
    _calibration("slope", risks.slope),
    Metric(
        "oe_ratio",
        "observed over expected",
        0,
        "risks",
        risks.observed_over_expected,
        equal_weight="prediction",
        scale="log",
        counts_censored=True,
    ),
    Metric(
        "harrell_c",
        "Harrell's C",
        1,
        "scores",
        harrell_c,
        equal_weight="resample",
        allowance=RANKING,
        counts_censored=True,
    ),
]
BY_NAME = {record.name: record for record in _RECORDS}
METRICS = ("error", "accuracy", "sensitivity", "specificity", "auc")  # Those of the two papers.


def named(name: str) -> Metric:
    """The metric of that name."""
    require_known("metric", name, BY_NAME)
    return BY_NAME[name]


def require_threshold(threshold: Any) -> None:
    """Refuse a threshold that is not a risk."""
    if not isinstance(threshold, Real) or not 0 < float(threshold) < 1:
        raise ValueError(
            f"A threshold is a risk between 0 and 1, such as 0.2 for 20%, not {threshold!r}."
        )
