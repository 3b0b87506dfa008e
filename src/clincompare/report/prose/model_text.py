"""Sentences on the model itself: how to work out a risk, how steady it is, and its optimism."""

import numpy as np
import pandas as pd

from ..._text import in_words, quoted
from ...engine.equation import Equation
from ...engine.model import Model
from ...reporting.wording import as_percent, number
from ..exhibits.equation_tables import as_typed, sums


def how_to_use(model: Model, equation: Equation) -> list[str]:
    """From the terms to a sum, from the sum to a risk, and what to do about a gap."""
    terms = " ".join(map(str, equation.terms))
    notation = [
        "To calculate a patient's risk, multiply each term's value by its coefficient, and add up "
        "the products."
    ]
    if any(sign in terms for sign in "=<>"):
        notation.append("A condition in brackets is 1 where it holds, and otherwise 0.")
    if "ln(" in terms:
        notation.append("ln is the natural logarithm.")
    if "logit(" in terms:
        notation.append("logit(p) is ln(p / (1 − p)).")
    if "missing(" in terms:
        notation.append("missing(x) is 1 where x was not recorded, and otherwise 0.")
    paragraphs = [" ".join([*notation, _from_sum_to_risk(model, equation)])]
    if equation.correction:
        intercept, slope = (as_typed(each) for each in equation.correction)
        paragraphs.append(
            f"Then correct that risk r for these patients: with z = {intercept} + {slope} × "
            "ln(r / (1 − r)), the updated risk is 1 / (1 + exp(−z))."
        )
    if equation.imputes_by_model:
        paragraphs.append(
            "The equation applies to a patient with no missing values. The saved model imputes a "
            "missing value from the other predictors, so for such a patient use the predict "
            "command."
        )
    return paragraphs


def _from_sum_to_risk(model: Model, equation: Equation) -> str:
    if equation.is_multinomial:
        return (
            "Calculate one such sum for each class, from its column of coefficients. The risk of a "
            "class is the exponential of its sum, divided by the total of those exponentials."
        )
    if model.classes and equation.coefficients.shape[1] > 1:
        return (
            "Calculate one such sum for each column of coefficients. The risk of that column's "
            "grade or a worse one is 1 / (1 + exp(−sum)). To get the risk of exactly one grade, "
            "subtract the corresponding risk for the next grade. The lowest grade has the risk "
            "that remains."
        )
    risk = f"The risk by {model.timing.deadline}" if model.timing else "The risk"
    if not equation.is_hazard:
        return f"{risk} is 1 / (1 + exp(−sum))."
    if "competing" not in equation.coefficients:
        return (
            f"{risk} is 1 − exp(−exp(sum)). The intercept is the log of the baseline cumulative "
            "hazard at that time."
        )
    return (
        "Calculate a second sum from the column 'competing'. The exponentials of the two sums are "
        "the patient's cumulative hazards at the horizon, and tables/baseline_hazards.csv gives "
        "the share of each that falls at each time. Start with a risk of 0 and S = 1. At each "
        "time, let a be the increase in the event's cumulative hazard, and b the increase for both "
        "causes together: add S × (1 − exp(−b)) × a / b to the risk, and then multiply S by "
        f"exp(−b). {risk} is the total."
    )


def on_the_example(model: Model, equation: Equation, patient: pd.DataFrame) -> str:
    """The worked example's sum, and the risk that the saved model gives that patient."""
    lead = "The example is not a real patient: it has each predictor's median or commonest value."
    total, *competing = (f"{each:z.4f}" for each in sums(equation, patient))
    if model.classes:
        each = zip(model.risks(patient)[0], model.classes, strict=True)
        risks = in_words([f"{risk:.2%} for {quoted(name)}" for risk, name in each])
        return f"{lead} Its sums are {in_words([total, *competing])}, and its risks are {risks}."
    also = f", that of the competing event is {competing[0]}," if competing else ""
    return f"{lead} Its sum is {total}{also} and its risk is {model.risks(patient)[0]:.2%}."


def on_steadiness(
    ranges: pd.DataFrame, weights: np.ndarray, threshold: float, is_bootstrap: bool
) -> str:
    """What `effects.steadiness` found. `weights` are the sampling weights of all the rows."""
    weights = weights[ranges.index]
    widths = (ranges["high"] - ranges["low"]).to_numpy()
    usual = np.quantile(widths, 0.5, weights=weights, method="inverted_cdf")
    nearest = ranges.loc[(ranges["median"] - threshold).abs().nsmallest(10).index].median()
    changes = np.average(ranges["other_side"], weights=weights)
    text = (
        "A different training sample would have given different predictions. Across the resamples "
        "in which a patient was held out, the middle 90% of that patient's predicted risks "
        f"typically spans {100 * usual:.1f} percentage points. For a patient whose risk is about "
        f"{nearest['median']:.1%}, it runs from {nearest['low']:.1%} to {nearest['high']:.1%}. On "
        f"average, {changes:.0%} of a patient's predictions fall on the opposite side of the "
        f"{as_percent(threshold)} threshold from most of them."
    )
    if is_bootstrap:
        return text
    return (
        f"{text} The training sets of cross-validation share most of their rows, so the bootstrap "
        "would show more instability."
    )


def on_optimism(table: pd.DataFrame) -> str:
    """The corrected AUC and slope, from what `optimism` gives."""
    auc, slope = table.loc["auc"], table.loc["calibration_slope"]
    return (
        "Corrected for optimism, the stated regression had an AUC of "
        f"{number('auc', auc['corrected'])} (apparent: {number('auc', auc['apparent'])}) and a "
        f"calibration slope of {number('calibration_slope', slope['corrected'])}."
    )
