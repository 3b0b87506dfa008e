"""What a report shows of several classes. For any other study, each step only clears."""

import pandas as pd

from ..._text import quoted
from ...data.classes import Classes
from ...data.study import Study
from ...design.multiple_imputation import Imputations
from ...engine.results import Results
from ...reporting.wording import as_percent, ranged, spelt_out
from ..exhibits import class_tables, performance, ratios, risk_plots
from ..layout.assembly import Paper
from ..odds_check import OddsCheck
from ..prose import class_text
from ..prose.advice import Advice
from ..prose.findings import Analysis


def each_class(paper: Paper, results: Results, advice: Advice) -> None:
    """How the method that is described does for each class, and which it mistakes for which."""
    paper.step("each class", "classes")
    if classes := advice.study.classes:
        paper.text(f"This section describes {spelt_out(advice.shown)}, on held-out patients.")
        add_each_class(paper, results.only([advice.shown]), classes)


def add_each_class(paper: Paper, own: Results, classes: Classes, other: str = "") -> None:
    """Add one method's tables and calibration curves. `other` names a table that validates it."""
    prefix, where = ("validation_", f" in {other}") if other else ("", "")
    metrics = performance.ESSENTIAL if other else performance.INTERNAL
    events = class_text.events_in_words(classes)
    table = class_tables.by_event(own, classes, metrics)
    caption = f"Performance for {events}{where}, with 95% intervals."
    paper.table(f"{prefix}classes", table, caption, as_read=_in_words(table))

    figure = risk_plots.event_calibration(own, list(classes.members()))
    caption = (
        f"Calibration for {events}{where}. Risks can be taken at face value where the smoothed "
        "curve follows the diagonal. The grey bars show the distribution of the predicted risks."
    )
    paper.figure(f"{prefix}calibration", figure, caption)

    pairs = class_tables.pair_aucs(own, classes)
    as_read = pairs.apply(lambda row: ranged("auc", row), axis=1).to_frame("AUC")
    caption = (
        f"Pairwise AUCs{where}, each among the patients in either {classes.noun} of the pair, with "
        "95% intervals."
    )
    paper.table(f"{prefix}class_pairs", pairs, caption, as_read=as_read)

    counts = class_tables.confusion(own, classes)
    caption = (
        f"The true {classes.noun} against the most probable one{where}: numbers of rows, and "
        f"percentages of each true {classes.noun}."
    )
    if not own.plan.is_one_split:
        caption += (
            " A row that was classified differently in different resamples is divided among the "
            "columns in proportion."
        )
    paper.table(f"{prefix}confusion", counts, caption, as_read=class_tables.with_shares(counts))


def _in_words(table: pd.DataFrame) -> pd.DataFrame:
    return performance.in_words(table, list(table.index.unique("event")), "event")


def add_threshold(paper: Paper, own: Results, classes: Classes, threshold: float | None) -> None:
    """Add what acting on each event's risk does, if there is a threshold to act from."""
    if threshold is None:
        paper.text(class_text.NO_THRESHOLD)
        return
    table = class_tables.by_event(own, classes, performance.AT_THRESHOLD, threshold)
    caption = (
        f"Performance when a predicted risk of {as_percent(threshold)} or more counts as positive, "
        "with 95% intervals. Each risk is judged separately, so a patient may be positive for "
        "several outcomes, or for none."
    )
    paper.table("at_threshold", table, caption, as_read=_in_words(table))


def add_odds_ratios(paper: Paper, described: Study, imputations: Imputations) -> None:
    """Add a table of each event's odds ratios to the step that describes the patients."""
    paper.text(ratios.ORIGIN_OF_ODDS)
    for number, event in enumerate(described.by_event(), 1):
        table, remark = ratios.odds_ratios(event, imputations)
        paper.text(f"For {quoted(event.positive)}: {remark[0].lower()}{remark[1:]}")
        caption = (
            f"Odds ratios for {quoted(event.positive)} against {event.negative}, with 95% "
            "intervals."
        )
        paper.table(f"odds_ratios_{number}", table, caption, show=len(table) > 0)


def proportional_odds(paper: Paper, check: OddsCheck | None, advice: Advice) -> Analysis | None:
    """For grades, whether the odds are proportional, and what assuming it does to predictions."""
    paper.step("proportional odds", "classes")
    classes = advice.study.classes
    if classes is None or not classes.ordered or advice.study.is_wide:
        return None
    finding = class_text.on_the_odds(check)
    assumption = (
        "A proportional-odds model assumes that each predictor has the same odds ratio at every "
        "step between grades. The tables of odds ratios under 'The patients' show each step by "
        "itself."
    )
    paper.text([f"{assumption} {finding}", *class_text.on_its_cost(advice)])
    return Analysis(class_text.HOW_ODDS_WERE_CHECKED if check else "", finding)
