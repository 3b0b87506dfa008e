"""What readers of the dementia study see: names for its tests and groups, and its figures."""

import re
from collections.abc import Collection, Iterator, Mapping
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...classifiers import CHAID, QUEST
from ...data.study import Study
from ...evaluation import stats
from ...reporting import plots

COHORTS = {
    "paquid": "PAQUID cohort",
    "adrc": "ADRC cohort",
    "simulated_mci": "Simulated cohort, not real patients",
}
GROUPS = {"D0": "very mild dementia", "D+": "mild dementia"}
VARIABLES = {
    "age": "Age in years",
    "male": "Men",
    "school_diploma": "Primary-school diploma",
    "schooling_years": "Years of schooling",
    "MMSE": "Mini-Mental State",
    "BVRT": "Visual retention",
    "IST": "Verbal fluency",
    "HIER": "Physical dependency",
    "CESD": "Depressive symptoms",
    "zpsy004": "Logical memory",
    "zpsy005": "Digit span forward",
    "zpsy006": "Digit span backward",
    "zinfo": "Information",
    "zbentc": "Visual retention (10 s)",
    "zbentd": "Visual retention (copy)",
    "zboston": "Naming",
    "zmentcon": "Mental control",
    "zworflu": "Word fluency",
    "zassc": "Associate learning",
    "raven_matrices": "Raven's matrices",
}


def variable(column: str) -> str:
    """The name of a test or a demographic column."""
    return VARIABLES.get(column, column.replace("_", " ").capitalize())


def group(outcome: str) -> str:
    """The name of one of a study's two classes."""
    return GROUPS.get(outcome, outcome)


def spelt_out(text: str) -> str:
    """A study's note or a step of its flow, with names in place of the source table's codes."""
    text = text.replace("an MMSE", f"a {variable('MMSE')} score")
    for code, name in GROUPS.items():
        text = text.replace(f"({code})", f"({name})").replace(f" {code}", f" with {name}")
    return text


def intervals_as_text(low: pd.Series, high: pd.Series) -> pd.Series:
    """Each interval as "0.60 to 0.83", or missing where it has no ends."""
    return (low.map("{:z.2f}".format) + " to " + high.map("{:z.2f}".format)).where(low.notna())


def tree_table(tree: CHAID | QUEST, study: Study) -> pd.DataFrame:
    """A row for each node of a tree that was fitted on the study's tests and named classes."""

    def rows(node: Any, branch: str, depth: int) -> Iterator[dict[str, Any]]:
        counts, split = dict(zip(tree.classes_, node.counts, strict=True)), node.split
        called = None if split else tree.classes_[tree._shares(node).argmax()]
        yield {
            "branch": "· " * depth + branch,
            "predicts": called and group(called),
            "cases": counts[study.positive],
            "others": counts[study.negative],
            "p_next_split": split.pvalue if split else np.nan,
        }
        for condition, child in zip(split.conditions if split else [], node.children, strict=True):
            cut = re.sub(r"-?\d+\.\d+", lambda number: f"{float(number[0]):z.2f}", condition)
            test = variable(study.X.columns[split.predictor])
            yield from rows(child, f"{test} {cut.replace('<=', '≤')}", depth + 1)

    return pd.DataFrame(rows(tree.root_, "Everybody", 0))


def scatter_matrix(study: Study) -> Figure:
    """Every test against every other, with each one's histogram on the diagonal."""
    n_tests = study.X.shape[1]
    small, values = n_tests > 6, study.X.to_numpy()
    others, cases = values[study.y == 0], values[study.y == 1]
    figure, axes = plt.subplots(n_tests, n_tests, figsize=(7.8, 7.8), layout="none")
    figure.subplots_adjust(0.12, 0.08, 0.99, 0.95, wspace=0.12, hspace=0.12)
    names = [fill(variable(test), 11, break_long_words=False) for test in study.X]
    dots = {"markersize": 3 if small else 4.5, "alpha": 0.65, "markeredgewidth": 0}
    text = {"fontsize": 7.5 if small else 9.5}
    for (row, column), ax in np.ndenumerate(axes):
        if column > row:
            ax.remove()
            continue
        ax.locator_params(nbins=2 if small else 4, integer=True)
        ax.tick_params(labelsize=text["fontsize"], length=2, pad=1)
        ax.tick_params(labelleft=column == 0, labelbottom=row == n_tests - 1)
        if row == column:
            bins = _bins(values[:, row])
            both = [cases[:, row], others[:, row]]
            ax.hist(both, bins, stacked=True, color=[plots.RED, plots.BLUE], linewidth=0.3)
            ax.set_yticks([])
        else:
            ax.plot(others[:, column], others[:, row], "o", color=plots.BLUE, **dots)
            ax.plot(cases[:, column], cases[:, row], "^", color=plots.RED, **dots)
        ax.set_xlim(
            _bins(values[:, column])[[0, -1]] + np.ptp(values[:, column]) * np.r_[-1, 1] / 20
        )
        if column == 0:
            ax.set_ylabel(names[row], rotation=0, ha="right", va="center", **text)
        if row == n_tests - 1:
            ax.set_xlabel(names[column], **text)
    groups = [group(outcome) for outcome in (study.negative, study.positive)]
    groups = [name[0].upper() + name[1:] for name in groups]
    figure.legend(axes[1, 0].lines, groups, loc=(0.62, 0.8), markerscale=9 / dots["markersize"])
    figure.align_ylabels(axes[:, 0])
    return figure


def _bins(scores: np.ndarray) -> np.ndarray:
    """About a dozen bins, which for whole scores all span the same number of them."""
    if (scores % 1).any():
        return np.histogram_bin_edges(scores, 12)
    width = np.ptp(scores) // 12 + 1
    return np.arange(scores.min() - 0.5, scores.max() + width, width)


def boxes_with_letters(scores: pd.DataFrame, rate: str) -> Axes:
    """A rate by fold, highest median first, with the letters of Dunn's comparisons."""
    scores = scores[scores.median().sort_values(ascending=False, kind="stable").index]
    letters = {
        name: stats.letters(stats.mean_rank_comparisons(scores, adjust))
        for name, adjust in (("adjusted", "bonferroni"), ("unadjusted", None))
    }
    ax = plots.boxes(scores, f"{rate.capitalize()} in each fold (%)")
    plots.margin_table(pd.DataFrame(letters).reindex(scores.columns), ax).set_xlim(-0.02, 1.02)
    return ax


def difference_panels(differences: Mapping[str, pd.DataFrame], reference: str) -> Figure:
    """A panel for each rate's `Results.differences`, with each method against `reference`."""
    n_rows = sum(len(plots.against(table, reference)) for table in differences.values())
    size = (7.5, 1.25 * len(differences) + 0.22 * n_rows)
    figure, axes = plt.subplots(len(differences), figsize=size, sharex=True, squeeze=False)
    for ax, (rate, table) in zip(axes.flat, differences.items(), strict=True):
        plots.differences(table, reference, rate, ax).tick_params(labelbottom=True)
    return figure


def against_baselines(aucs: pd.DataFrame, baselines: Collection[str], marked: str) -> Axes:
    """Intervals of the AUC, with the `baselines` in bold and a line through the `marked` one."""
    ax = plots.intervals(aucs, "Area under the ROC curve, with 95% interval")
    ax.xaxis.set_major_formatter("{x:.2f}")
    ax.axvline(aucs["estimate"][marked], color=plots.RED, linewidth=0.8, zorder=0)
    for name, key in zip(ax.get_yticklabels(), aucs.index, strict=True):
        name.set_fontweight("bold" if key in baselines else "normal")
    return ax
