"""The calculator that a regression gets beside its report."""

from collections.abc import Sequence

from ..._text import quoted
from ...data.study import MOST_PREDICTORS, Study
from ...engine.model import Model
from ..exhibits import performance
from ..layout.assembly import Paper
from ..layout.calculator import write_calculator
from ..own_words import worded
from ..prose import findings
from ..prose.advice import Advice
from ..prose.verdicts import Verdict
from ..validation.steps import Update
from ..validation.updating import LEFT_ALONE

FILE = "calculator.html"


def of_new_model(
    paper: Paper,
    model: Model | None,
    study: Study,
    advice: Advice,
    held: Verdict | None,
    title: str,
) -> None:
    """For the model that a comparison saves, with any verdict of a second table."""
    paper.step("calculator", "model")
    if model is None or not _has_calculator(model):
        return
    results = advice.results
    measures = findings.estimates_in_words(results, advice.shown, *performance.internal(results))
    developed = (
        f"The model was developed on {len(study.y):,} rows ({advice.study.class_counts}). On "
        f"held-out patients, using {results.plan.description}, its method had {measures}."
    )
    tested = str(held) if held else "It has not been tested on other patients."
    _add(paper, model, study, title, [developed, *advice.shortage(), tested])


def of_validated_model(
    paper: Paper, model: Model, study: Study, held: Verdict, update: Update | None, title: str
) -> None:
    """For the model that a validation leaves: as it was, or after its update."""
    paper.step("calculator", "model")
    final = update.model if update else model
    if final is None or not _has_calculator(final):
        return
    paragraphs = [f"The model was tested on {len(study.y):,} rows of {study.name}. {held}"]
    if update and update.choice.way:
        measures = findings.estimates_in_words(update.held_out, update.choice.way, "auc", "brier")
        if update.choice.way == LEFT_ALONE:
            paragraphs.append(f"It is unchanged here, and had {measures}.")
        else:
            paragraphs.append(
                "This page uses the model after it was updated for those patients. On held-out "
                f"patients, the update had {measures}. It has not been tested on other patients."
            )
    _add(paper, final, study, title, [*paragraphs, *study.doubts])


def _has_calculator(model: Model) -> bool:
    return len(model.predictors) <= MOST_PREDICTORS and model.written_out is not None


def _add(paper: Paper, model: Model, study: Study, title: str, paragraphs: Sequence[str]) -> None:
    in_words = worded(study)
    risks_of = list(map(quoted, in_words.classes.names)) if in_words.classes else [in_words.target]
    write_calculator(paper.place_for(FILE), model, title, risks_of, paragraphs)
    paper.text(
        f"The file {FILE}, beside this report, gives one patient's risk in any browser. It needs "
        "no network, and holds no patient's row."
    )
