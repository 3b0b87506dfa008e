"""The user's own regression: its ratios, and Harrell's correction for its optimism."""

import pandas as pd

from ...engine.results import Results
from ...evaluation.metrics import named
from ...reporting.wording import ranged
from ..analysis import FORMULA
from ..entries import Entry
from ..exhibits.stated_ratios import stated_ratios
from ..layout.assembly import Paper
from ..optimism import COX_SLOPE
from ..prose import model_text
from ..prose.findings import Analysis
from ..request import Request


def ratios(paper: Paper, stated: Entry | None, request: Request, private: list[str]) -> None:
    """The formula, and what it says of each predictor, unless one of them is `private`."""
    paper.step("stated ratios", "stated")
    if stated is None:
        return
    kind, ratio = ("Cox", "Hazard") if stated.study.follow_up else ("logistic", "Odds")
    paper.text(f"The stated model is an unpenalised {kind} regression on {request.formula}.")
    if not set(private).isdisjoint(stated.study.X):
        return
    table, remark = stated_ratios(stated.method, stated.shareable_study, request.seed)
    paper.text(
        "Each ratio is between two patients who differ in one predictor, and otherwise have the "
        "median or the commonest values. For a continuous predictor, the ratio compares its upper "
        f"quartile with its lower quartile. {remark}"
    )
    caption = f"{ratio} ratios from the stated regression, with 95% intervals."
    paper.table("stated_ratios", table, caption, show=len(table) > 0)


def optimism(
    paper: Paper, corrected: pd.DataFrame | None, results: Results, request: Request
) -> Analysis | None:
    """What `analysis.optimism` gives, beside the held-out estimates of the comparison."""
    paper.step("optimism", "stated")
    if corrected is None:
        return None
    paper.text(
        "Harrell's correction subtracts the optimism from each apparent value. The optimism is the "
        "mean amount by which a model fitted to a bootstrap sample does better on that sample than "
        "on the whole table. The corrected value applies to the model fitted to all rows. The "
        "held-out value applies to a model fitted to fewer rows, and so tends to be worse."
    )
    own = results.only([FORMULA])
    names = {COX_SLOPE: "Slope of the linear predictor"}
    held_out = {}
    for metric in corrected.index.drop(COX_SLOPE, errors="ignore"):
        names[metric] = named(metric).title
        held_out[metric] = ranged(metric, own.intervals(metric).iloc[0])
    table = corrected.assign(**{"held out": pd.Series(held_out)}).rename(names)
    caption = (
        f"The stated regression, corrected for optimism in {request.n_samples} bootstrap samples."
    )
    paper.table("optimism", table, caption, decimals=3)
    return Analysis(
        "The stated regression was also corrected for optimism in "
        f"{request.n_samples} bootstrap samples (Harrell et al. 1996).",
        model_text.on_optimism(corrected),
    )
