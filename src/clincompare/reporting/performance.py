"""Readers' tables of how well methods do: overall, at a threshold, and in groups of patients."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from .._text import plain_number
from ..data.columns import SHOWN_FROM
from ..data.study import Study
from ..design.rosters import MAJORITY
from ..engine.results import Results
from ..evaluation import inference
from ..evaluation.metrics import named
from .narrative import as_ranges
from .wording import number, ranged

ESSENTIAL = ("auc", "brier", "calibration_intercept", "calibration_slope")
AT_THRESHOLD = ("sensitivity", "specificity", "ppv", "npv", "net_benefit")
MOST_GROUPS = 8  # A column of numbers with more values is split at its median.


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


def per_hundred(results: Results, method: str, thresholds: Sequence[float]) -> pd.DataFrame:
    """At each threshold, the rates, and what becomes of 100 patients."""
    own, cases = results.only([method]), round(100 * results.truth.mean())
    risk, ill = own.predictions["probability"].to_numpy(), own.predictions["truth"].to_numpy() == 1
    hit, alarm = (np.array([(risk[rows] >= t).sum() for t in thresholds]) for rows in (ill, ~ill))
    miss, clear = ill.sum() - hit, (~ill).sum() - alarm
    table = own.net_benefit(thresholds).rename(columns={method: "net_benefit"})
    with np.errstate(invalid="ignore"):
        table["sensitivity"], table["specificity"] = hit / ill.sum(), clear / (~ill).sum()
        table["ppv"], table["npv"] = hit / (hit + alarm), clear / (clear + miss)
    table["found"] = (cases * table["sensitivity"]).round().astype(int)
    table["cleared"] = ((100 - cases) * table["specificity"]).round().astype(int)
    return table.assign(missed=cases - table["found"], false_alarms=100 - cases - table["cleared"])


def slider_rows(results: Results, method: str) -> list[dict[str, str]]:
    """What the page's slider shows at each whole percent."""
    labels = {
        "found": "Cases found",
        "missed": "Cases missed",
        "false_alarms": "False alarms",
        "cleared": "Rightly cleared",
    }
    table = per_hundred(results, method, [percent / 100 for percent in range(1, 100)])
    return [
        {text: f"{row[name]:.0f}" for name, text in labels.items()}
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


def _groups(name: str, x: pd.Series, patients: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    if x.dtype != "category" and x.nunique() > MOST_GROUPS:
        low, cut = x <= x.median(), plain_number(x.median())
        groups = {f"up to {cut}": low, f"over {cut}": x.notna() & ~low}
    else:
        levels = sorted(x.dropna().unique())
        groups = {v if isinstance(v, str) else plain_number(v): x == v for v in levels}
    few = np.zeros(len(x), bool)
    for level, rows in [*groups.items(), ("missing", x.isna())]:
        if len(set(patients[rows])) >= SHOWN_FROM:
            yield f"{name}: {level}", rows.to_numpy()
        else:
            few |= rows.to_numpy()
    if few.any():
        yield f"{name}: smaller groups", few


def by_subgroup(results: Results, method: str, study: Study, columns: pd.DataFrame) -> pd.DataFrame:
    """One method's held-out predictions, judged within each group that has enough of each class."""
    metrics, rows = ("auc", "calibration_intercept", "sensitivity", "specificity"), {}
    for name, x in columns.items():
        for group, members in _groups(str(name), x, study.groups):
            enough = np.bincount(study.y[members], minlength=2).min() >= SHOWN_FROM
            part = results.only([method], members)
            rows[group] = _group_row(part, study.y[members], metrics if enough else ())
    return pd.DataFrame(list(rows.values()), pd.Index(rows, name="group"))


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
