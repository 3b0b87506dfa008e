"""The conclusion, which is written last and read first."""

from ..analysis import JudgedScore
from ..layout.assembly import Paper
from ..prose.advice import Advice
from ..prose.validation_text import advice_on_updating
from ..prose.verdicts import Verdict
from ..validation.steps import Update
from ..validation.updating import LEFT_ALONE
from .further import Answers


def recommendation(
    paper: Paper,
    advice: Advice,
    answers: Answers,
    held: Verdict | None,
    judged: JudgedScore | None,
    update: Update | None,
) -> None:
    """The headline and its reasons.

    The headline also says whether the model `held` on a second table, and warns of an existing
    score that was `judged` and did not pass.
    """
    paper.step("conclusion", "conclusion")
    remarks = []
    if held and advice.recommended:
        remarks.append(held.short)
    if update and update.choice.way != LEFT_ALONE:
        remarks.append(advice_on_updating(update.choice))
    if judged and not judged.verdict.passed:
        remarks.append(judged.verdict.short)
    further = answers.for_the_first_screen
    for remark in remarks:  # What the headline says need not stand twice on one screen.
        further = [finding.replace(f"{remark} ", "") for finding in further]
    headline, *reasons = advice.conclusion(further, remarks)
    paper.headline(headline)
    paper.text(reasons)
