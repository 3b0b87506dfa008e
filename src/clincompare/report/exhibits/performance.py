"""Readers' tables of how well methods do: overall, at a threshold, and in groups of patients."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ...data.labels import label_of
from ...data.reading.columns import SHOWN_FROM
from ...data.study import Study
from ...design.rosters import MAJORITY
from ...engine.results import Results
from ...evaluation import inference
from ...evaluation.metrics import named
from ...reporting.intervals import interval_text
from ...reporting.wording import number, ranged
from . import subgroups

# Resampling gives any method an intercept near zero, so that is shown only on other patients.
INTERNAL = ("auc", "brier", "calibration_slope")
ESSENTIAL = ("auc", "brier", "calibration_intercept", "calibration_slope")
WITH_FOLLOW_UP = ("auc", "harrell_c", "brier", "oe_ratio", "calibration_slope")
OF_CLASSES = ("log_loss", "auc", "accuracy")
AT_THRESHOLD = ("sensitivity", "specificity", "ppv", "npv", "net_benefit")
IN_SUBGROUPS = ("auc", "calibration_intercept", "sensitivity", "specificity")
PERCENTS = [percent / 100 for percent in range(1, 100)]
SLIDER_COUNTS = {
    "found": "Cases found",
    "missed": "Cases missed",
    "false_alarms": "False alarms",
    "cleared": "Rightly cleared",
}


def internal(results: Results) -> tuple[str, ...]:
    """The metrics of the main table."""
    if results.classes:
        return ("rps", *OF_CLASSES) if results.classes.ordered else OF_CLASSES
    return WITH_FOLLOW_UP if results.follow_up else INTERNAL


def essential(results: Results) -> tuple[str, ...]:
    """The metrics of a table on other patients."""
    return internal(results) if results.follow_up or results.classes else ESSENTIAL


def estimates(results: Results, metrics: Iterable[str]) -> pd.DataFrame:
    """The columns `estimate`, `low` and `high`, with a row for each metric and method."""
    return pd.concat({name: results.intervals(name) for name in metrics}, names=["metric"])


def in_words(table: pd.DataFrame, methods: Sequence[str], kind: str = "method") -> pd.DataFrame:
    """`estimates` as text, with a row for each method, or other `kind`, and a column a metric."""
    columns = {}
    for metric in table.index.unique("metric"):
        cells = []
        for method in methods:
            if metric in ("auc", "harrell_c") and (kind, method) == ("method", MAJORITY):
                # It has no skill, and so no uncertainty about its ranking.
                cells.append(number(metric, 0.5))
            else:
                cells.append(ranged(metric, table.loc[metric, method]))
        columns[named(metric).title] = cells
    return pd.DataFrame(columns, pd.Index(methods, name=kind))


def with_intervals(intervals: pd.DataFrame, decimals: int) -> pd.Series:
    """Each row's `estimate`, `low` and `high` as "12.3 (8.1 to 17.0)"; missing if it has none."""

    def write(value: float) -> str:
        return f"{value:.{decimals}f}"

    texts = []
    for _, row in intervals.iterrows():
        texts.append(interval_text(row["low"], row["high"], write, row["estimate"]))
    return pd.Series(texts, intervals.index).where(intervals["estimate"].notna())


def at_own_cut(results: Results) -> pd.DataFrame:
    """The two papers' measures as text, with a row for each method, lowest error first."""
    table = pd.DataFrame()
    for metric in ("error", "sensitivity", "specificity"):
        in_percent = 100 * results.intervals(metric)
        table[f"{named(metric).title} (%)"] = with_intervals(in_percent, decimals=1)
    table["AUC"] = with_intervals(results.intervals("auc"), decimals=2)
    if results.plan.with_replacement:
        table[".632+ error"] = results.summary()["err_632plus"]
    by_error = results.intervals("error").sort_values("estimate", kind="stable")
    return table.loc[by_error.index]


def round_number(y: np.ndarray, weights: np.ndarray | None = None) -> int:
    """The number of patients to count in: 100, or as many more as hold ten of each class.

    `y` and `weights` are an event's truth and weights.
    """
    prevalence = np.average(y, weights=weights)
    rarer_share = min(prevalence, 1 - prevalence)
    size = 100
    while 0 < size * rarer_share < 10:
        size *= 10
    return size


def _two_by_two(results: Results, method: str, thresholds: Sequence[float]) -> pd.DataFrame:
    """At each threshold, the total weight of the true and false positives and negatives."""
    predictions = results.of_method(method)
    risk = predictions["probability"].to_numpy()
    weight = predictions["weight"].to_numpy()
    is_case = predictions["truth"].to_numpy() == 1
    rows = []
    for threshold in thresholds:
        is_called = risk >= threshold
        rows.append(
            {
                "tp": weight[is_case & is_called].sum(),
                "fn": weight[is_case & ~is_called].sum(),
                "fp": weight[~is_case & is_called].sum(),
                "tn": weight[~is_case & ~is_called].sum(),
            }
        )
    return pd.DataFrame(rows, pd.Index(thresholds, name="threshold"))


def per_hundred(
    results: Results, method: str, thresholds: Sequence[float], size: int = 100
) -> pd.DataFrame:
    """What acting on one method's risks does to 100 patients, or to `size`.

    Returns
    -------
    DataFrame
        A row for each threshold. It has `net_benefit`, that of `treat_all`, the rates
        `sensitivity`, `specificity`, `ppv` and `npv`, and the whole numbers `found`, `cleared`,
        `missed` and `false_alarms`, which add up to `size`.
    """
    table = results.only([method]).net_benefit(thresholds).rename(columns={method: "net_benefit"})
    cells = _two_by_two(results, method, thresholds)
    table["sensitivity"] = cells["tp"] / (cells["tp"] + cells["fn"])
    table["specificity"] = cells["tn"] / (cells["tn"] + cells["fp"])
    table["ppv"] = cells["tp"] / (cells["tp"] + cells["fp"])
    table["npv"] = cells["tn"] / (cells["tn"] + cells["fn"])

    n_cases = round(size * results.event.prevalence)
    n_others = size - n_cases
    table["found"] = (n_cases * table["sensitivity"]).round().astype(int)
    table["cleared"] = (n_others * table["specificity"]).round().astype(int)
    table["missed"] = n_cases - table["found"]
    table["false_alarms"] = n_others - table["cleared"]
    return table


def slider_stops(threshold: float) -> list[float]:
    """Each whole percent, and the report's own threshold."""
    return sorted({*PERCENTS, threshold})


def slider_rows(
    results: Results, method: str, thresholds: Sequence[float] = PERCENTS, size: int = 100
) -> list[dict[str, str]]:
    """What the page's slider shows at each threshold, by heading, for `size` patients."""
    rows = []
    for _, values in per_hundred(results, method, thresholds, size).iterrows():
        row = {}
        for name, heading in SLIDER_COUNTS.items():
            row[heading] = f"{values[name]:,.0f}"
        for metric in AT_THRESHOLD:
            row[named(metric).title] = number(metric, values[metric])
        row["Net benefit of treating all"] = number("net_benefit", values["treat_all"])
        rows.append(row)
    return rows


def _group_row(own: Results, truth: np.ndarray, metrics: Iterable[str]) -> dict[str, object]:
    """A group's numbers of rows and cases, whatever their weights, and one method's estimates."""
    row: dict[str, object] = {"rows": len(truth)}
    if not own.classes:
        row["cases"] = truth.sum()
    for metric in metrics:
        row[named(metric).title] = ranged(metric, own.intervals(metric).iloc[0])
    return row


def by_centre(results: Results, method: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One method in each centre that was left out, and over all of them.

    Returns
    -------
    table : DataFrame
        For each centre, its `rows` and `cases`, and the `essential` metrics as text.
    aucs : DataFrame
        For each centre, the AUC's `estimate`, `low` and `high`.
    """
    own = results.only([method])
    parts = {}
    for fold, centre in enumerate(results.plan.centres):
        parts[centre] = own.split(fold)
    parts["All centres, each left out"] = own

    rows = []
    aucs = []
    for part in parts.values():
        members = part.plan.held_out.any(axis=0)
        rows.append(_group_row(part, part.truth[members], essential(results)))
        aucs.append(part.intervals("auc"))
    index = pd.Index(parts, name="centre")
    return pd.DataFrame(rows, index), pd.concat(aucs).set_axis(index)


def by_subgroup(results: Results, method: str, study: Study, columns: pd.DataFrame) -> pd.DataFrame:
    """One method's held-out predictions, judged within each group that has enough of each class.

    Parameters
    ----------
    results : Results
        At the threshold for sensitivity and specificity.
    method : str
    study : Study
    columns : DataFrame
        The columns that define the groups, with a row for each row of the study.

    Returns
    -------
    DataFrame
        For each group, its `rows` and `cases`, and the metrics `IN_SUBGROUPS` as text.
    """
    events = [each.event for each in results.by_event()]
    metrics = essential(results) if results.classes else IN_SUBGROUPS
    rows = {}
    for name, column in columns.items():
        groups = subgroups.groups_of(column, study.groups, label_of(study.labels, name))
        hidden = subgroups.with_hidden_cases(groups, study.groups)
        for group, members in groups.items():
            fewest = min(event.among(members).n_in_smaller_class for event in events)
            judged = metrics if fewest >= SHOWN_FROM else ()
            row = _group_row(results.only([method], members), results.truth[members], judged)
            if group in hidden and "cases" in row:
                row["cases"] = None
            rows[f"{name}: {group}"] = row
    table = pd.DataFrame(list(rows.values()), pd.Index(rows, name="group"))
    return table if results.classes else table.astype({"cases": "Int64"})


def added_value(full: Results, reduced: Results, method: str) -> pd.DataFrame:
    """One method with and without some predictors, on the same resamples.

    Returns
    -------
    DataFrame
        For the AUC and the Brier score, the estimates with the `baseline` and with
        `all predictors`, and their paired `difference` with its `low`, `high` and `p`.
    """
    rows = {}
    for metric in ("auc", "brier"):
        with_all = full.only([method]).measured(metric)[method]
        with_baseline = reduced.only([method]).measured(metric)[method]
        difference = inference.paired_test(with_all.minus(with_baseline), full.plan)
        rows[metric] = {
            "baseline": with_baseline.expansion.estimate,
            "all predictors": with_all.expansion.estimate,
            **difference._asdict(),
        }
    return pd.DataFrame(list(rows.values()), pd.Index(rows, name="metric"))
