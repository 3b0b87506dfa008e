"""How each metric and method is written for readers: one scale, and one rounding."""

from typing import Any

import pandas as pd

from ..evaluation.metrics import named
from .names import label

_DECIMALS = {"brier": 3, "log_loss": 3, "net_benefit": 3}
_SPELT_OUT = {
    "lda": "linear discriminant analysis",
    "slda": "stabilised linear discriminant analysis",
    "pda": "penalised discriminant analysis",
    "qda": "quadratic discriminant analysis",
    "mda": "mixture discriminant analysis",
    "fda_mars1": "flexible discriminant analysis with additive regression splines",
    "fda_mars2": "flexible discriminant analysis with interacting regression splines",
    "rbf": "a radial basis function network",
    "mlp": "a multilayer perceptron",
    "svm": "a support vector machine",
    "random_forest": "a random forest",
    "rpart": "a classification tree (RPART)",
    "cart": "a classification tree (CART)",
    "chaid": "a classification tree (CHAID)",
    "quest": "a classification tree (QUEST)",
}


def spelt_out(key: str) -> str:
    """A method as it stands in a manuscript's sentence."""
    name = label(key)
    as_it_is = name == key or name[:2].isupper()
    return _SPELT_OUT.get(key) or (name if as_it_is else name[0].lower() + name[1:])


def is_percent(metric: str) -> bool:
    """Whether a metric is a share of patients."""
    return named(metric).scale == "share" and named(metric).needs == "labels"


def number(metric: str, value: float, gap: bool = False) -> str:
    """A metric's value; or a `gap` between two, which is signed and has another digit if small."""
    if pd.isna(value):
        return "–"
    sign = "+z" if gap else "z"
    if is_percent(metric):
        return f"{100 * value:{sign}.1f} points".replace("-", "−") if gap else f"{value:.1%}"
    return f"{value:{sign}.{3 if gap else _DECIMALS.get(metric, 2)}f}".replace("-", "−")


def ranged(metric: str, row: Any, lead: str = "", gap: bool = False) -> str:
    """An estimate and its two limits, as "0.73 (0.65 to 0.80)"."""
    estimate, low, high = (number(metric, value, gap) for value in row)
    return estimate if "–" in (low, high) else f"{estimate} ({lead}{low} to {high})"


def in_prose(metric: str, row: Any, gap: bool = False) -> str:
    """The same, with the interval named."""
    return ranged(metric, row, "95% interval ", gap)


def as_percent(risk: float) -> str:
    """A threshold, as "7%" or "2.5%"."""
    return f"{100 * risk:.3g}%"
