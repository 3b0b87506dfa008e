"""The conclusion, which is written last and read first."""

from ..analysis import JudgedScore
from ..layout.assembly import Paper
from ..prose.advice import Advice
from ..prose.verdicts import Verdict
from .further import Answers


def recommendation(
    paper: Paper, advice: Advice, answers: Answers, held: Verdict | None, judged: JudgedScore | None
) -> None:
    """The headline and its reasons.

    The headline also says whether the model `held` on a second table, and warns of an existing
    score that was `judged` and did not pass.
    """
    paper.step("conclusion", "conclusion")
    remarks = []
    if held and advice.recommended:
        remarks.append(held.short)
    if judged and not judged.verdict.passed:
        remarks.append(judged.verdict.short)
    headline, *reasons = advice.conclusion(answers.findings, remarks)
    paper.headline(headline)
    paper.text(reasons)
