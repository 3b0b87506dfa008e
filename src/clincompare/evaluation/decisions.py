"""From a table of paired differences to decisions. `docs/inference.md` gives the rules.

`differences` is a table as `Results.differences` makes it, and `estimates` has a value for each
method that is to be considered.
"""

from functools import lru_cache
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from .metrics import named

ALPHA = 0.05
POWER = 0.8
MARGIN = 0.02  # A gap in a metric that is too small to matter.
N_DRAWS = 4000  # replays of a study
GROWTH = np.geomspace(1, 10_000, 700)  # The sizes tried, in multiples of the present study.


class Winner(NamedTuple):
    """The method with the best estimate, and that estimate without the luck that made it best."""

    method: str
    estimate: float
    corrected: float


def against(table: pd.DataFrame, method: str) -> pd.DataFrame:
    """The rows of `Results.differences` that hold `method`, each as the other one minus it."""
    swapped = table.rename(
        columns={"method_a": "method_b", "method_b": "method_a", "low": "high", "high": "low"}
    )
    swapped[["difference", "low", "high"]] *= -1
    if "verdict" in swapped:
        swapped["verdict"] = swapped["verdict"].replace({"better": "worse", "worse": "better"})
    both = pd.concat([table, swapped], ignore_index=True)
    return both[both["method_b"] == method].sort_values("difference", kind="stable")


def require_margin(margin: float) -> None:
    """Refuse a margin that is not a fraction."""
    if isinstance(margin, bool) or not isinstance(margin, Real) or not 0 <= float(margin) < 1:
        raise ValueError(
            f"margin must be a fraction under 1, such as 0.02 for two points, not {margin!r}."
        )


def verdicts(differences: pd.DataFrame, metric: str, margin: float) -> pd.Series:
    """For the first method of each pair: "better", "worse", "equivalent" or "undecided"."""
    require_margin(margin)
    within = (differences["low"] > -margin) & (differences["high"] < margin)
    is_significant = differences["p_adjusted"] < ALPHA
    lead = named(metric).direction * differences["difference"].where(is_significant)
    found = np.select([within, lead > 0, lead < 0], ["equivalent", "better", "worse"], "undecided")
    return pd.Series(found, differences.index, name="verdict")


def contenders(differences: pd.DataFrame, estimates: pd.Series, metric: str) -> list[str]:
    """The methods that no other is shown to beat, best estimate first.

    The best method can be lost only in its own k - 1 comparisons, and only on one side of each,
    so those are what is allowed for. A pair that differs after Holm's adjustment counts too.
    """
    level = min(ALPHA, 2 * ALPHA / max(len(estimates) - 1, 1))
    p = differences["p"].to_numpy(dtype=float)
    adjusted = differences["p_adjusted"].to_numpy(dtype=float)
    differ = _square(differences, estimates, (p < level) | (adjusted < ALPHA))
    merit = named(metric).direction * estimates.to_numpy()
    is_beaten = (differ & (merit[:, None] < merit)).any(axis=1)
    best_first = np.argsort(-merit, kind="stable")
    return estimates.index[best_first[~is_beaten[best_first]]].tolist()


def winner(differences: pd.DataFrame, estimates: pd.Series, metric: str) -> Winner:
    """The best method, and its estimate corrected for having been picked.

    The study is replayed with normal noise like the estimates' own. The mean luck of the method
    that wins a replay is taken off: the parametric bootstrap's correction of a maximum.
    """
    merit = named(metric).direction * estimates.to_numpy(dtype=float)
    if np.isnan(merit).all():
        raise ValueError(f"No method has an estimate of the {metric}.")
    noise = _draws(len(merit)) @ _root_covariance(differences, estimates)
    picked = (merit + noise).argmax(axis=1)
    luck = noise[np.arange(N_DRAWS), picked].mean()
    best = int(merit.argmax())
    corrected = float(named(metric).direction * (merit[best] - luck))
    if named(metric).scale == "share":
        corrected = float(np.clip(corrected, 0, 1))
    return Winner(estimates.index[best], float(estimates.iloc[best]), corrected)


def p_better(differences: pd.DataFrame, reference: str, metric: str) -> pd.Series:
    """For each other method, the one-sided p-value that it is better than the `reference`."""
    rows = against(differences, reference).set_index("method_a")
    ahead = named(metric).direction * rows["difference"] > 0
    return (rows["p"] / 2).where(ahead, 1 - rows["p"] / 2).dropna()


def p_any_better(differences: pd.DataFrame, reference: str, metric: str) -> float:
    """One test of whether any method is better than the `reference`, after Dunnett (1955).

    The statistic is the largest standardised lead. It is compared with the largest in replays of
    the study in which no method leads. Methods that err together then cost little more than one.
    """
    p = p_better(differences, reference, metric)
    if p.empty:
        return 1.0
    if len(p) == 1:
        return float(p.min())
    methods = pd.Series(0.0, [reference, *p.index])
    noise = _draws(len(methods)) @ _root_covariance(differences, methods)
    leads = noise[:, 1:] - noise[:, :1]
    spreads = leads.std(axis=0)
    largest = (leads / np.where(spreads > 0, spreads, 1)).max(axis=1)
    replayed = (largest >= -ndtri(p.min())).mean()
    return float(np.clip(replayed, p.min(), len(p) * p.min()))  # The true value lies within these.


def patients_needed(differences: pd.DataFrame, margin: float, n_patients: int) -> pd.Series:
    """The size of a new study with an 80% chance of a verdict on each pair, to two digits.

    The chance allows for the true gap being anywhere in today's interval. Standard errors are
    taken to fall with the square root of the size. It is missing if no size in reach would do.
    """
    # Each array has a row for each pair, and a column for each size that is tried.
    gap = differences["difference"].to_numpy(dtype=float)[:, None]
    error_today = _standard_errors(differences)[:, None]
    error_then = error_today / np.sqrt(GROWTH)
    n_pairs = max(differences["p"].count(), 1)
    differ = error_then * ndtri(1 - ALPHA / 2 / n_pairs)  # A gap beyond this will be significant.
    agree = np.clip(margin - error_then * ndtri(1 - ALPHA / 2), 0, differ)  # One within, too small.

    def within(limit: np.ndarray) -> np.ndarray:
        """The chance that the new study's gap is within the limit."""
        spread = np.hypot(error_today, error_then)
        return ndtr((limit - gap) / spread) - ndtr((-limit - gap) / spread)

    enough = 1 - within(differ) + within(agree) >= POWER
    least_sizes = n_patients * GROWTH[enough.argmax(axis=1)]
    needed = [float(f"{size:.2g}") for size in least_sizes]
    found = pd.Series(needed, differences.index, dtype=float, name="patients")
    return found.where(enough.any(axis=1)).round().astype("Int64")


@lru_cache(maxsize=4)
def _draws(n_methods: int) -> np.ndarray:
    """Standard normal numbers for each replay, the same every time, and with both signs."""
    draws = np.random.default_rng(0).normal(size=(N_DRAWS // 2, n_methods))
    return np.vstack([draws, -draws])


def _standard_errors(differences: pd.DataFrame) -> np.ndarray:
    width = (differences["high"] - differences["low"]).to_numpy(dtype=float)
    return width / (2 * ndtri(1 - ALPHA / 2))


def _square(differences: pd.DataFrame, estimates: pd.Series, values: np.ndarray) -> np.ndarray:
    """Each pair's value in a symmetric table of the methods that have `estimates`; 0 if none."""
    place = {method: i for i, method in enumerate(estimates.index.tolist())}
    table = np.zeros((len(place), len(place)), values.dtype)
    for a, b, value in zip(differences["method_a"], differences["method_b"], values, strict=True):
        if a in place and b in place and not np.isnan(value):
            table[place[a], place[b]] = table[place[b], place[a]] = value
    return table


def _root_covariance(differences: pd.DataFrame, estimates: pd.Series) -> np.ndarray:
    """The square root of a covariance of the estimates that gives each pair its standard error.

    Noise that all methods share does not change which is picked, and is left out.
    """
    variances = _square(differences, estimates, _standard_errors(differences)) ** 2
    centring = np.eye(len(estimates)) - 1 / len(estimates)
    values, vectors = np.linalg.eigh(-centring @ variances @ centring / 2)
    return vectors * np.sqrt(values.clip(0)) @ vectors.T
