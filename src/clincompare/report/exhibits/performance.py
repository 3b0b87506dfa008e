"""Readers' tables of how well methods do: overall, at a threshold, and in groups of patients."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ..._text import digits_for, plain_number
from ...data.reading.columns import SHOWN_FROM
from ...data.study import Study
from ...design.rosters import MAJORITY
from ...engine.results import Results
from ...evaluation import inference
from ...evaluation.metrics import named
from ...reporting.wording import number, ranged
from ..prose.cautions import as_ranges
from .patients import levels_of
from .small_cells import is_few

# Resampling gives any method an intercept near zero, so that is shown only on other patients.
INTERNAL = ("auc", "brier", "calibration_slope")
ESSENTIAL = ("auc", "brier", "calibration_intercept", "calibration_slope")
AT_THRESHOLD = ("sensitivity", "specificity", "ppv", "npv", "net_benefit")
MOST_GROUPS = 8  # A column of numbers with more values is split at its median.
PERCENTS = [percent / 100 for percent in range(1, 100)]


def estimates(results: Results, metrics: Iterable[str]) -> pd.DataFrame:
    """The intervals of several metrics, as numbers."""
    return pd.concat({name: results.intervals(name) for name in metrics}, names=["metric"])


def in_words(table: pd.DataFrame, methods: Sequence[str]) -> pd.DataFrame:
    """`estimates` as text, with a row for each method and a column for each metric."""
    columns = {
        named(metric).title: [ranged(metric, table.loc[metric, method]) for method in methods]
        for metric in table.index.unique("metric")
    }
    text = pd.DataFrame(columns, pd.Index(methods, name="method"))
    if MAJORITY in text.index:  # It has no skill, and so no uncertainty about its ranking.
        text.loc[MAJORITY, text.columns == named("auc").title] = number("auc", 0.5)
    return text


def round_number(y: np.ndarray) -> int:
    """The number of patients to count in: 100, or as many more as hold ten of each class."""
    size, rarer_share = 100, min(y.mean(), 1 - y.mean())
    while 0 < size * rarer_share < 10:
        size *= 10
    return size


def per_hundred(
    results: Results, method: str, thresholds: Sequence[float], size: int = 100
) -> pd.DataFrame:
    """At each threshold, the rates, and what becomes of 100 patients, or of `size`."""
    own, cases = results.only([method]), round(size * results.truth.mean())
    risk, ill = own.predictions["probability"].to_numpy(), own.predictions["truth"].to_numpy() == 1
    hit, alarm = (np.array([(risk[rows] >= t).sum() for t in thresholds]) for rows in (ill, ~ill))
    miss, clear = ill.sum() - hit, (~ill).sum() - alarm
    table = own.net_benefit(thresholds).rename(columns={method: "net_benefit"})
    with np.errstate(invalid="ignore"):
        table["sensitivity"], table["specificity"] = hit / ill.sum(), clear / (~ill).sum()
        table["ppv"], table["npv"] = hit / (hit + alarm), clear / (clear + miss)
    table["found"] = (cases * table["sensitivity"]).round().astype(int)
    table["cleared"] = ((size - cases) * table["specificity"]).round().astype(int)
    return table.assign(missed=cases - table["found"], false_alarms=size - cases - table["cleared"])


def slider_stops(threshold: float) -> list[float]:
    """Each whole percent, and the report's own threshold."""
    return sorted({*PERCENTS, threshold})


def slider_rows(
    results: Results, method: str, thresholds: Sequence[float] = PERCENTS, size: int = 100
) -> list[dict[str, str]]:
    """What the page's slider shows at each threshold, for `size` patients."""
    labels = {
        "found": "Cases found",
        "missed": "Cases missed",
        "false_alarms": "False alarms",
        "cleared": "Rightly cleared",
    }
    table = per_hundred(results, method, thresholds, size)
    return [
        {text: f"{row[name]:,.0f}" for name, text in labels.items()}
        | {named(name).title: number(name, row[name]) for name in AT_THRESHOLD}
        | {"Net benefit of treating all": number("net_benefit", row["treat_all"])}
        for _, row in table.iterrows()
    ]


def _group_row(results: Results, y: np.ndarray, metrics: Iterable[str]) -> dict[str, object]:
    texts = {named(m).title: ranged(m, results.intervals(m).iloc[0]) for m in metrics}
    return {"rows": len(y), "cases": y.sum(), **texts}


def by_centre(results: Results, method: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One method in each centre that was left out, and over all: as text, and the AUC's numbers."""
    own = results.only([method])
    parts = {name: own.split(fold) for fold, name in enumerate(results.plan.centres)}
    parts["All centres, each left out"] = own
    rows = [_group_row(p, p.truth[p.plan.held_out.any(axis=0)], ESSENTIAL) for p in parts.values()]
    index = pd.Index(parts, name="centre")
    aucs = pd.concat(part.intervals("auc") for part in parts.values()).set_axis(index)
    return pd.DataFrame(rows, index), aucs


def _halves(x: pd.Series) -> dict[str, pd.Series]:
    """Split at the median. Rows at it go with the upper half if they would leave that empty."""
    median, cut = x.median(), plain_number(x.median(), digits_for(x, least=4))
    below, above = x < median, x > median
    if above.sum() < min(below.sum(), x.count() / 10):
        upper = f"{cut} or more" if above.any() else cut
        return {f"under {cut}": below, upper: x >= median}
    return {f"up to {cut}": x <= median, f"over {cut}": above}


def _groups(x: pd.Series, patients: np.ndarray) -> dict[str, np.ndarray]:
    """The rows of each group, by its name. The smallest groups are pooled."""
    is_measured = x.dtype != "category" and x.nunique() > MOST_GROUPS
    candidates = (_halves(x) if is_measured else levels_of(x)) | {"missing": x.isna()}
    groups, pooled = {}, np.zeros(len(x), bool)
    for name, rows in candidates.items():
        if is_few(patients, rows):
            pooled |= rows.to_numpy()
        else:
            groups[name] = rows.to_numpy()
    return groups | {"smaller groups": pooled} if pooled.any() else groups


def _without_cases(groups: dict[str, np.ndarray], patients: np.ndarray) -> list[str]:
    """A group of few patients, and the next smallest, or subtraction would give its cases away."""
    by_size = sorted(groups, key=lambda name: len(set(patients[groups[name]])))
    return by_size[:2] if is_few(patients, groups[by_size[0]]) else []


def by_subgroup(results: Results, method: str, study: Study, columns: pd.DataFrame) -> pd.DataFrame:
    """One method's held-out predictions, judged within each group that has enough of each class."""
    metrics, rows = ("auc", "calibration_intercept", "sensitivity", "specificity"), {}
    for name, x in columns.items():
        groups = _groups(x, study.groups)
        hidden = _without_cases(groups, study.groups)
        for group, members in groups.items():
            enough = np.bincount(study.y[members], minlength=2).min() >= SHOWN_FROM
            part = results.only([method], members)
            row = _group_row(part, study.y[members], metrics if enough else ())
            rows[f"{name}: {group}"] = row | {"cases": None} if group in hidden else row
    table = pd.DataFrame(list(rows.values()), pd.Index(rows, name="group"))
    return table.astype({"cases": "Int64"})


def added_value(full: Results, reduced: Results, method: str) -> pd.DataFrame:
    """One method with and without some predictors, and the paired difference."""
    rows = {}
    for metric in ("auc", "brier"):
        with_them, without = (r.only([method]).measured(metric)[method] for r in (full, reduced))
        both = [each.expansion.estimate for each in (without, with_them)]
        rows[metric] = [*both, *inference.paired_test(with_them.minus(without), full.plan)]
    columns = ["baseline", "all predictors", *inference.Difference._fields]
    return pd.DataFrame(list(rows.values()), pd.Index(rows, name="metric"), columns)


def at_own_cut(results: Results) -> pd.DataFrame:
    """The two papers' measures as text, lowest error first."""
    rates = {f"{named(m).title} (%)": m for m in ("error", "sensitivity", "specificity")}
    table = pd.DataFrame({text: as_ranges(results.intervals(m)) for text, m in rates.items()})
    table["AUC"] = as_ranges(results.intervals("auc"), scale=1, decimals=2)
    if results.plan.with_replacement:
        table[".632+ error"] = results.summary()["err_632plus"]
    return table.loc[results.intervals("error").sort_values("estimate", kind="stable").index]
