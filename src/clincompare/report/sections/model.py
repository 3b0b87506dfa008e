"""The model: its file, its equation, and the predictors that it relies on."""

import pandas as pd

from ...design.weighted_fit import models_times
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
    if model is None or table is None:
        return
    paper.text(
        "Add the intercept, each coefficient times its number, and the coefficient of each of the "
        f"patient's levels. {_from_sum_to_risk(model)}"
    )
    paper.table("equation", table, "The equation, in the units of the table.", decimals=None)
    hazards = model.baseline_hazards()
    if hazards is not None:
        caption = "The share of each cumulative hazard that falls on each time."
        paper.table("baseline_hazards", hazards, caption, decimals=None, show=False)


def _from_sum_to_risk(model: Model) -> str:
    risk = f"The risk of {model.target}" if model.timing else "The risk"
    if not models_times(model.classifier):
        return f"{risk} is 1 / (1 + exp(−sum))."
    if model.baseline_hazards() is None:
        return (
            f"{risk} is 1 − exp(−exp(sum)). The intercept is the log of the baseline cumulative "
            "hazard at that time."
        )
    return (
        "Do the same with the column 'competing'. The exponentials of the two sums are the "
        "patient's cumulative hazards at the horizon, and tables/baseline_hazards.csv shares each "
        "out over time. Start with a risk of 0 and S = 1. At each time, let a be the event's step "
        "of hazard and b that of both causes: add S × (1 − exp(−b)) × a / b to the risk, and then "
        f"multiply S by exp(−b). {risk} is the total."
    )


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
