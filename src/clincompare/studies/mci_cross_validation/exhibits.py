"""What readers of the dementia study see: names for its tests and groups, and its figures."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import partial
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
from ...reporting.intervals import interval_text
from ...reporting.sentences import capitalised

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
# The notes and steps of the cohorts that hold a source table's codes, and each as readers see it.
_WITHOUT_CODES = {
    r"With an MMSE of (.+) or less at such a visit": (
        "With a Mini-Mental State score of {} or less at such a visit"
    ),
    r"With a clinical dementia rating of (.+) \(D0\) or (.+) \(D\+\)": (
        "With a clinical dementia rating of {} (very mild dementia) or {} (mild dementia)"
    ),
    r"Keeping complete cases drops (.+) D\+ and (.+) D0\.": (
        "Keeping complete cases drops {} with mild dementia and {} with very mild dementia."
    ),
}
N_BINS = 12


def variable(column: str) -> str:
    """The name of a test or a demographic column."""
    return VARIABLES.get(column, column.replace("_", " ").capitalize())


def group(outcome: str) -> str:
    """The name of one of a study's two classes."""
    return GROUPS.get(outcome, outcome)


def spelt_out(text: str) -> str:
    """A study's note or a step of its flow, with names in place of the source table's codes."""
    for with_codes, sentence in _WITHOUT_CODES.items():
        match = re.fullmatch(with_codes, text)
        if match:
            return sentence.format(*match.groups())
    return text


def intervals_as_text(low: pd.Series, high: pd.Series) -> pd.Series:
    """Each interval as "0.60 to 0.83", or missing where it has no ends."""
    texts = low.combine(high, partial(interval_text, write="{:z.2f}".format))
    return texts.where(texts != "")


def tree_table(tree: CHAID | QUEST, study: Study) -> pd.DataFrame:
    """A tree as a table, with a row for each node.

    Parameters
    ----------
    tree : CHAID or QUEST
        Fitted on the study's tests, with its two classes by name.
    study : Study

    Returns
    -------
    DataFrame
        `branch` is the condition that leads to the node, after a dot for each level down. `cases`
        and `others` count its people. A leaf has the class that it `predicts`, and any other node
        has `p_next_split`.
    """

    def rows(node: Any, branch: str, depth: int) -> Iterator[dict[str, Any]]:
        counts = dict(zip(tree.classes_, node.counts, strict=True))
        row = {
            "branch": "· " * depth + branch,
            "predicts": None,
            "cases": counts[study.positive],
            "others": counts[study.negative],
            "p_next_split": np.nan,
        }
        if not node.split:
            likeliest = tree.classes_[tree._shares(node).argmax()]
            yield row | {"predicts": group(likeliest)}
            return
        yield row | {"p_next_split": node.split.pvalue}
        test = variable(study.X.columns[node.split.predictor])
        for condition, child in zip(node.split.conditions, node.children, strict=True):
            yield from rows(child, f"{test} {_typeset(condition)}", depth + 1)

    return pd.DataFrame(rows(tree.root_, "Everybody", 0))


def _typeset(condition: str) -> str:
    """A branch's condition, such as "<= 0.1234", with its cuts rounded and its signs typeset."""
    rounded = re.sub(r"-?\d+\.\d+", lambda cut: f"{float(cut[0]):z.2f}", condition)
    return rounded.replace("<=", "≤")


def scatter_matrix(study: Study) -> Figure:
    """Every test against every other, with each one's histogram on the diagonal."""
    scores = study.X.to_numpy()
    others = scores[study.y == 0]
    cases = scores[study.y == 1]
    n_tests = scores.shape[1]
    names = [fill(variable(test), 11, break_long_words=False) for test in study.X]
    crowded = n_tests > 6
    font_size = 7.5 if crowded else 9.5
    dots = {"markersize": 3 if crowded else 4.5, "alpha": 0.65, "markeredgewidth": 0}

    figure, axes = plt.subplots(n_tests, n_tests, figsize=(7.8, 7.8), layout="none")
    figure.subplots_adjust(left=0.12, bottom=0.08, right=0.99, top=0.95, wspace=0.12, hspace=0.12)
    for (row, column), ax in np.ndenumerate(axes):
        if column > row:
            ax.remove()
            continue
        ax.locator_params(nbins=2 if crowded else 4, integer=True)
        ax.tick_params(labelsize=font_size, length=2, pad=1)
        ax.tick_params(labelleft=column == 0, labelbottom=row == n_tests - 1)
        edges = _bin_edges(scores[:, column])
        if row == column:
            both = [cases[:, column], others[:, column]]
            ax.hist(both, edges, stacked=True, color=[plots.RED, plots.BLUE], linewidth=0.3)
            ax.set_yticks([])
        else:
            ax.plot(others[:, column], others[:, row], "o", color=plots.BLUE, **dots)
            ax.plot(cases[:, column], cases[:, row], "^", color=plots.RED, **dots)
        margin = np.ptp(scores[:, column]) / 20
        ax.set_xlim(edges[0] - margin, edges[-1] + margin)
        if column == 0:
            ax.set_ylabel(names[row], rotation=0, ha="right", va="center", fontsize=font_size)
        if row == n_tests - 1:
            ax.set_xlabel(names[column], fontsize=font_size)

    groups = [capitalised(group(study.negative)), capitalised(group(study.positive))]
    figure.legend(axes[1, 0].lines, groups, loc=(0.62, 0.8), markerscale=9 / dots["markersize"])
    figure.align_ylabels(axes[:, 0])
    return figure


def _bin_edges(scores: np.ndarray) -> np.ndarray:
    """About a dozen bins, which for whole scores all span the same number of them."""
    if (scores % 1).any():
        return np.histogram_bin_edges(scores, N_BINS)
    width = np.ptp(scores) // N_BINS + 1
    return np.arange(scores.min() - 0.5, scores.max() + width, width)


def boxes_with_letters(scores: pd.DataFrame, rate: str) -> Axes:
    """A rate by fold, highest median first, with the letters of Dunn's comparisons.

    `scores` has a row for each fold, and a column for each method.
    """
    scores = scores[scores.median().sort_values(ascending=False, kind="stable").index]
    letters = {
        "adjusted": stats.letters(stats.mean_rank_comparisons(scores, "bonferroni")),
        "unadjusted": stats.letters(stats.mean_rank_comparisons(scores, None)),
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
        plots.differences(table, reference, rate, ax)
        ax.tick_params(labelbottom=True)
    return figure


def against_baselines(aucs: pd.DataFrame, baselines: Collection[str], marked: str) -> Axes:
    """Intervals of the AUC, with the `baselines` in bold and a line through the `marked` one."""
    ax = plots.intervals(aucs, "Area under the ROC curve, with 95% interval")
    ax.xaxis.set_major_formatter("{x:.2f}")
    ax.axvline(aucs["estimate"][marked], color=plots.RED, linewidth=0.8, zorder=0)
    for name, key in zip(ax.get_yticklabels(), aucs.index, strict=True):
        name.set_fontweight("bold" if key in baselines else "normal")
    return ax
