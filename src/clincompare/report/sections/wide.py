"""What a report shows of a wide table. For any other study, the step only clears."""

import pandas as pd

from ..._text import in_words, quoted
from ...data.study import Study
from ...engine.results import Results
from ..layout.assembly import Paper
from ..markers import n_chosen
from ..own_words import names_of
from ..prose import wide_text
from ..prose.advice import Advice
from ..prose.findings import Analysis

MOST_SHOWN = 20
MOST_SAVED = 200
MOST_NAMED = 5  # in the manuscript


def markers(
    paper: Paper, steadiest: pd.DataFrame | None, results: Results, study: Study, advice: Advice
) -> Analysis | None:
    """The first of the markers that `steadiest_markers` found."""
    paper.step("markers", "markers")
    if not study.is_wide and steadiest is None:
        return None
    if steadiest is None or steadiest.empty:
        paper.text("No markers are listed, since no sparse regression chose any.")
        return None
    has_signal = bool(advice.useful) and not advice.spoilt
    paper.text(wide_text.on_choosing(study, n_chosen(results), len(steadiest), has_signal))

    worded = advice.study
    names = worded.classes.names if worded.classes else (worded.negative, worded.positive)
    table = steadiest.head(MOST_SAVED).rename(index=names_of(study))
    table["highest in"] = table.pop("highest").map(dict(enumerate(names)))
    caption = (
        "The markers that were selected most often, with the percentage of resamples that selected "
        "each."
    )
    paper.table("markers", table, caption, ["chosen"], as_read=table.head(MOST_SHOWN))
    if not has_signal:
        return None
    first = []
    for name, share in table["chosen"].head(MOST_NAMED).items():
        first.append(f"{quoted(name)} ({share:.0%})")
    finding = f"The markers that were selected most often were {in_words(first)}."
    return Analysis(wide_text.HOW_MARKERS_WERE_RANKED, finding)
