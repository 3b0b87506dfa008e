"""An equation as a reader needs it: its terms, what its columns are, and one worked example."""

from typing import Any

import numpy as np
import pandas as pd

from ..._text import digits_for, plain_number
from ...data.labels import label_of
from ...data.reading.cells import as_text
from ...design.imputation import is_number, typical_value
from ...design.regression.terms import Missing
from ...engine.equation import Equation
from ...engine.model import Model

DIGITS = 8  # A spline's cubes nearly cancel, so its coefficients need this many.


def as_typed(number: float) -> str:
    """A number that a spreadsheet or a calculator will take, with no commas."""
    return plain_number(number, DIGITS).replace(",", "")


def typical_patient(X: pd.DataFrame) -> pd.DataFrame:
    """One row, with each column's commonest level or its median, rounded as it will be printed."""
    row = {}
    for name, x in X.items():
        row[name] = typical_value(x)
        if is_number(x) and x.nunique() <= 2:
            row[name] = x.mode().iloc[0]
        elif is_number(x):
            row[name] = float(f"{row[name]:.{digits_for(x)}g}")
    return pd.DataFrame([row])


def worked_example(model: Model, equation: Equation, patient: pd.DataFrame) -> pd.DataFrame:
    """A row for each `term`, with its coefficients and its value for the patient, all as text.

    A term is in the table's own headings, to be typed. Any labels of its columns stand before it.
    """
    table = pd.DataFrame({"term": ["intercept", *map(str, equation.terms[1:])]})
    words = []
    for term in equation.terms:
        labels = [label_of(model.labels, name).words for name in term.columns()]
        words.append(" × ".join(filter(None, labels)))
    if any(words):
        table.insert(0, "predictor", words)
    values = equation.values(patient)
    for cause, coefficients in equation.coefficients.items():
        table[cause] = [as_typed(coefficient) for coefficient in coefficients]
    table["example's value"] = [as_typed(value) for value in values]
    if "coefficient" in equation.coefficients:
        adds = values * equation.coefficients["coefficient"].to_numpy()
        table["adds to the sum"] = [f"{product:z.4f}" for product in adds]
    return table


def sums(equation: Equation, patient: pd.DataFrame) -> np.ndarray:
    """The patient's sum for each cause."""
    return equation.values(patient) @ equation.coefficients.to_numpy()


def columns_table(model: Model, equation: Equation, patient: pd.DataFrame) -> pd.DataFrame:
    """For each `column`: what it is, the example's value, and what stands in for a gap."""
    rows = []
    for predictor in model.predictors:
        name = predictor.name
        label = label_of(model.labels, name)
        codes = [f"{value} = {words}" for value, words in label.levels.items() if value != words]
        meaning = "; ".join(filter(None, [label.words, label.unit or predictor.unit, *codes]))
        rows.append((name, meaning, _text(patient[name].iloc[0]), _if_missing(equation, name)))
    table = pd.DataFrame(rows, columns=["column", "meaning", "example", "if missing, use"])
    return table.loc[:, (table != "").any()]


def _if_missing(equation: Equation, name: Any) -> str:
    if name in equation.fills:
        return _text(equation.fills[name])
    if not equation.fills and Missing(name) not in equation.terms:
        return ""
    return "none of its levels"


def _text(value: Any) -> str:
    return as_text(value) if isinstance(value, str) else as_typed(value)
