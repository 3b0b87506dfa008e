"""The appendix: every pair of methods, the papers' own measures, and the table as it was read."""

import pandas as pd

from ...data.labels import label_of
from ...data.study import Study
from ...engine.results import Results
from ...evaluation.metrics import named
from ...reporting import plots
from ...reporting.names import label
from ...reporting.wording import is_percent
from ..exhibits import performance, risk_plots
from ..layout.assembly import Paper
from ..prose.advice import Advice
from ..screening.first_table import describe_predictors
from .patients import without_markers

N_MARKERS_SHOWN = 10
AT_OWN_CUT_OFF = ("error", "sensitivity", "specificity", "auc")


def pairs(paper: Paper, results: Results, advice: Advice) -> None:
    """The verdict on each pair of methods, each method's interval, and the ROC curves."""
    paper.step("pairs", "appendix")
    _table_of_pairs(paper, advice)

    metric = named(advice.metric)
    percent = is_percent(advice.metric)
    axis_label = f"{metric.title} (%)" if percent else metric.title
    ax = risk_plots.forest(advice.ranked.rename(label), axis_label, None, percent)
    paper.figure("intervals", ax, f"Each method's {metric.label}, with its 95% interval.")

    if not results.classes:
        ax = plots.roc(results.at(advice.threshold), advice.leading)
        paper.figure("roc", ax, "Mean ROC curves. The dots are at the threshold.")


def _table_of_pairs(paper: Paper, advice: Advice) -> None:
    margin = str(advice.margin)
    in_points = []
    if is_percent(advice.metric):
        margin = f"{100 * advice.margin:g} points"
        in_points = ["difference", "low", "high"]
    caption = (
        f"{named(advice.metric).title} of the first method minus the second, with its 95% "
        "interval. The verdict describes the first method. 'Equivalent' means that the difference "
        f"is shown to be within {margin}."
    )
    table = advice.differences
    deciding = table.filter(["method_a", "method_b", "verdict", "p_adjusted"])
    verdict_first = deciding.join(table.drop(columns=list(deciding)))
    paper.table("differences", table, caption, in_points, decimals=3, as_read=verdict_first)


def own_cut_offs(paper: Paper, results: Results, advice: Advice) -> None:
    """The two papers' measures, and two tables of all estimates that are saved but not shown."""
    paper.step("own cut-offs", "appendix")
    summary = results.summary()
    if results.classes:  # They have no cut-off.
        paper.table("summary", summary, "All estimates.", ["accuracy"], show=False)
        estimates = performance.estimates(results, [*performance.internal(results), "brier"])
        paper.table("estimates", estimates, "Estimates and 95% intervals.", decimals=3, show=False)
        return
    rates = summary.columns.drop(["auc", "n_failed"])
    # This accuracy pools predictions, and so need not be 100 minus the error below.
    paper.table("summary", summary, "All estimates.", rates, show=False, csv_only=["accuracy"])

    at_own_cut_off = performance.estimates(results, AT_OWN_CUT_OFF)
    metrics = [advice.metric, *performance.ESSENTIAL, *performance.essential(results)]
    others = performance.estimates(advice.results, metrics)
    others = others.drop(list(AT_OWN_CUT_OFF), level="metric", errors="ignore")
    estimates = pd.concat([at_own_cut_off, others])
    paper.table("estimates", estimates, "Estimates and 95% intervals.", decimals=3, show=False)

    table = performance.at_own_cut(results)
    paper.table(
        "performance",
        table,
        "Performance when each method classifies patients by its own default cut-off, and not at "
        "the risk threshold.",
        percent=[".632+ error"],
    )


def as_read(paper: Paper, study: Study, results: Results, private: list[str]) -> None:
    """The predictors as they were read, and the fits that failed or warned."""
    paper.step("as read", "appendix")
    caption = "The predictors, as they were read."
    if study.is_wide:
        n_numbers = study.X.select_dtypes("number").shape[1]
        caption = f"The first predictors, as they were read. In all, {n_numbers:,} are numbers."
        study = without_markers(study, study.X.columns[:N_MARKERS_SHOWN])
    predictors = describe_predictors(study, private)
    if study.labels:
        predictors.insert(1, "label", [label_of(study.labels, name).words for name in study.X])
    paper.table("predictors", predictors, caption)
    problems = results.problems()
    paper.table("problems", problems, "Failures and warnings.", show=len(problems) > 0)
