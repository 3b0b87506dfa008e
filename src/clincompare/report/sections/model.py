"""The model: its file, its equation, and the predictors that it relies on."""

import pandas as pd

from ...engine.model import Model
from ..exhibits import risk_plots
from ..layout.assembly import Paper
from ..prose import findings
from ..prose.advice import Advice

MOST_PREDICTORS_DRAWN = 15


def saved_model(paper: Paper, model: Model | None, advice: Advice) -> None:
    """Save the model and say how to use it, or say why there is none."""
    paper.step("model", "model")
    if model is None:
        reason = "it would hold ids or dates" if advice.recommended else "no method is recommended"
        paper.text(f"No model is saved, because {reason}.")
        return
    model.save(paper.place_for("model"))
    paper.text(findings.on_the_model(model, advice.shown))


def equation(paper: Paper, model: Model | None) -> None:
    """The model's coefficients, if it has any."""
    paper.step("equation", "model")
    table = model.equation() if model else None
    if table is None:
        return
    paper.text(
        "Add the intercept, each coefficient times its number, and the coefficient of each of the "
        "patient's levels. The risk is 1 / (1 + exp(−sum))."
    )
    paper.table("equation", table, "The equation, in the units of the table.", decimals=None)


def importance(paper: Paper, losses: pd.DataFrame | None) -> None:
    """The AUC lost by shuffling. `losses` has a row for each resample, a column a predictor."""
    paper.step("importance", "model")
    if losses is None:
        return
    table = losses.agg(["mean", "min", "max"]).T.sort_values("mean", ascending=False)
    caption = (
        f"The AUC lost when a predictor is shuffled: mean and range of {len(losses)} resamples."
    )
    paper.table("importance", table.rename_axis("predictor"), caption, decimals=3, show=False)
    ax = risk_plots.forest(table.head(MOST_PREDICTORS_DRAWN), "AUC lost on held-out patients", 0)
    paper.figure("importance", ax, f"{caption} Correlated predictors stand in for each other.")
