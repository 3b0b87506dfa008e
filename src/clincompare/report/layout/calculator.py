"""A regression as `calculator.html`: one page that needs no network, and holds no patient's row."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..._text import plain_number
from ...data.labels import label_of
from ...data.reading.cells import as_text, label_key, read_number
from ...data.reading.rules import RARE_LEVEL, Predictor
from ...design.regression.terms import Call, Column, Level, Missing, Number, Operation, Term
from ...engine.equation import Equation
from ...engine.model import Model
from ...evaluation.risks import CERTAINTY
from .html_file import templates

RANGE_DIGITS = 6
ANY_OTHER = "(any other)"  # A published model does not name its reference level.


class Field(NamedTuple):
    """What the page asks for one predictor. With `choices`, each value has the words to show."""

    words: str
    unit: str
    choices: dict[str, str]
    is_number: bool
    low: float | None
    high: float | None
    can_be_unknown: bool
    fill: Any  # what stands in for an unknown value; None if a category then has no level

    @property
    def range(self) -> str:
        """The training range in words; empty for a published model, which has none."""
        if self.low is None or self.high is None:
            return ""
        return f"{plain_number(self.low, RANGE_DIGITS)} to {plain_number(self.high, RANGE_DIGITS)}"


def write_calculator(
    path: Path, model: Model, title: str, risks_of: Sequence[str], performance: Sequence[str]
) -> None:
    """Write the page for a model that has an equation.

    Parameters
    ----------
    path : path
    model : Model
        Its warnings stand above the fields.
    title : str
    risks_of : sequence of str
        What each of its risks is of, in the readers' words.
    performance : sequence of str
        Paragraphs on how well it did.
    """
    equation = model.written_out
    assert equation is not None
    fields = [_field(predictor, model, equation) for predictor in model.predictors]
    places = {label_key(each.name): place for place, each in enumerate(model.predictors)}
    places |= {each.name: place for place, each in enumerate(model.predictors)}
    hazards = model.baseline_hazards()
    arithmetic = {
        "fields": [field._asdict() for field in fields],
        "terms": [_as_tree(term, places) for term in equation.terms],
        "coefficients": equation.coefficients.T.to_numpy().tolist(),
        "link": _link(model, equation),
        "steps": None if hazards is None else hazards[["event", "competing"]].to_numpy().tolist(),
        "correction": equation.correction,
        "certainty": CERTAINTY,
    }
    page = templates().get_template("calculator.html")
    text = page.render(
        title=title,
        fields=fields,
        risks_of=risks_of,
        warnings=model.warnings,
        performance=performance,
        has_rare_levels=any(
            _is_rare(level) for each in model.predictors for level in _levels(each)
        ),
        arithmetic=arithmetic,
    )
    path.write_text(text, encoding="utf-8")


def _levels(predictor: Predictor) -> list[str]:
    return [str(level) for level in predictor.levels or []]


def _is_rare(level: str) -> bool:
    return level.startswith(RARE_LEVEL)


def _field(predictor: Predictor, model: Model, equation: Equation) -> Field:
    label = label_of(model.labels, predictor.name)
    is_number = predictor.levels is None
    choices = {}
    for level in _levels(predictor):
        if not _is_rare(level):
            choices[level] = label.levels.get(level, level)
    if predictor.is_published and not is_number:
        choices[ANY_OTHER] = ANY_OTHER
    if is_number and {as_text(predictor.low), as_text(predictor.high)} == set(label.levels):
        choices = {str(read_number(code, ".")): words for code, words in label.levels.items()}
    can_be_unknown = predictor.name in equation.fills or Missing(predictor.name) in equation.terms
    return Field(
        label.words or str(predictor.name),
        label.unit or predictor.unit,
        choices,
        is_number,
        predictor.low,
        predictor.high,
        can_be_unknown and not equation.imputes_by_model,
        equation.fills.get(predictor.name),
    )


def _link(model: Model, equation: Equation) -> str:
    """The name of the function, in the page's script, that turns the sums into risks."""
    n_sums = equation.coefficients.shape[1]
    if equation.is_hazard:
        return "hazard" if n_sums == 1 else "competing"
    if equation.is_multinomial:
        return "multinomial"
    return "grades" if model.classes else "logistic"


def _as_tree(term: Term, places: dict[Any, int]) -> list[Any]:
    """A term as its kind and then its parts. The page works that out, and runs no user's text."""

    def place_of(name: Any) -> int:
        return places[name if name in places else label_key(name)]

    match term:
        case Number(number):
            return ["number", number]
        case Column(name):
            return ["column", place_of(name)]
        case Level(name, level):
            return ["level", place_of(name), level]
        case Missing(name):
            return ["missing", place_of(name)]
        case Call(function, arguments):
            return [function, *(_as_tree(argument, places) for argument in arguments)]
        case Operation(left, symbol, right):
            return [symbol, _as_tree(left, places), _as_tree(right, places)]
    raise TypeError(f"The term {term} has not been written out.")
