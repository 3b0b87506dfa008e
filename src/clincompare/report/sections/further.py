"""The further questions. Those that go into the manuscript return their sentences for it."""

from dataclasses import replace
from typing import NamedTuple

from ..._text import quoted
from ...data.reading.rules import without_rare_names
from ...data.study import Study
from ...engine.model import model_of
from ...engine.results import Results
from ...evaluation.metrics import named
from ...reporting.wording import as_percent, spelt_out
from ..added_value import AddedValue
from ..analysis import JudgedScore, best_first
from ..asked_tables import columns_of
from ..exhibits import performance, risk_plots
from ..layout.assembly import Paper
from ..own_words import worded
from ..prose import findings, follow_up_text
from ..prose.advice import Advice
from ..prose.findings import Analysis
from ..prose.verdicts import Verdict
from ..request import Request
from .classes import add_each_class
from .validation import add_calibration, add_patients

CHANCE_AUC = 0.5


class Answers(NamedTuple):
    """How each further question was answered, or None for one that was not asked."""

    added_value: Analysis | None
    score: Analysis | None
    centres: Analysis | None
    validation: Analysis | None
    validation_in_detail: Analysis | None
    updating: Analysis | None
    optimism: Analysis | None
    proportional_odds: Analysis | None = None
    markers: Analysis | None = None

    @property
    def methods(self) -> list[str]:
        """How each analysis was done."""
        return [answer.how for answer in self if answer]

    @property
    def findings(self) -> list[str]:
        """What each analysis found."""
        return [answer.finding for answer in self if answer]

    @property
    def for_the_first_screen(self) -> list[str]:
        """What the questions that the user asked found, without their detail."""
        asked = (self.added_value, self.score, self.centres, self.validation)
        return [answer.finding for answer in asked if answer]


def added_value(paper: Paper, added: AddedValue | None) -> Analysis | None:
    """What the other predictors add to the baseline."""
    paper.step("added value", "added")
    if added is None:
        return None
    answer = findings.on_added_value(added.table, added.method, added.baseline, added.risk)
    paper.text(answer.finding)
    table = added.table.rename(lambda metric: named(metric).title)
    caption = (
        "Performance with the baseline predictors alone and with all predictors, for "
        f"{spelt_out(added.method)}, with 95% intervals."
    )
    paper.table("added_value", table, caption, decimals=3)
    return answer


def existing_score(
    paper: Paper, judged: JudgedScore | None, advice: Advice, request: Request
) -> Analysis | None:
    """Whether the score's own risks hold; for a score in points, why that cannot be judged."""
    paper.step("existing score", "comparison")
    if not request.score:
        return None
    answers = []
    if judged is None:
        paper.text(findings.on_points(quoted(request.score)))
    else:
        answers.append(findings.on_the_score(judged.results, judged.verdict))
        table = performance.estimates(judged.results, performance.essential(judged.results))
        paper.table("score", table, "The score's risks, as they are.", decimals=3, show=False)
    has_score = columns_of(advice.study.aside, request.score).notna().to_numpy().ravel()
    if not has_score.all():
        answers.append(findings.on_gaps_in_score(advice.results, has_score, advice.shown))
    paper.text([answer.finding for answer in answers])
    return (
        Analysis(*(" ".join(parts).strip() for parts in zip(*answers, strict=True)))
        if answers
        else None
    )


def centres(paper: Paper, by_centre: Results | None, advice: Advice) -> Analysis | None:
    """The described method in each centre that was left out, and every method over them all."""
    paper.step("centres", "elsewhere")
    if by_centre is None:
        return None
    by_centre.save(paper.place_for("results_by_centre"))
    answer = findings.on_new_centres(by_centre, advice.shown)
    paper.text(answer.finding)

    table, aucs = performance.by_centre(by_centre, advice.shown)
    caption = (
        f"The performance of {spelt_out(advice.shown)} in each centre, when fitted to the other "
        "centres."
    )
    paper.table("centres", table, caption)
    ax = risk_plots.forest(aucs, "AUC", CHANCE_AUC)
    paper.figure("centres", ax, "The AUC in each centre that was left out, with 95% intervals.")
    caption = "The performance of every method, averaged over the centres that were left out."
    _every_method(paper, "centres_by_method", by_centre, advice, caption)
    return answer


def validation(
    paper: Paper,
    external: Results | None,
    held: Verdict | None,
    other: Study | None,
    advice: Advice,
) -> Analysis | None:
    """The final models' `external` results on the table `other`, and the verdict `held`."""
    paper.step("validation", "elsewhere")
    if external is None or other is None:
        return None
    external.save(paper.place_for("results_validation"))
    answer = findings.on_new_table(external, advice.shown, worded(other), held)
    paper.text(answer.finding)

    caption = f"The final models on {other.name}, with 95% intervals."
    _every_method(paper, "validation", external, advice, caption)
    if not external.classes:
        ax = risk_plots.decision_curve(external, advice.leading, advice.threshold)
        paper.figure("validation_decision_curve", ax, f"Decision curves on {other.name}.")
    return answer


def validation_in_detail(
    paper: Paper, external: Results | None, other: Study | None, advice: Advice
) -> Analysis | None:
    """The described model's calibration on the table `other`, and whether that was large enough."""
    paper.step("validation in detail", "elsewhere")
    if external is None or other is None:
        return None
    if classes := worded(other).classes:
        own = external.only([advice.shown])
        add_each_class(paper, own, classes, other.name)
        return None
    follow_up = worded(other).follow_up
    happened = []
    if follow_up:  # Results has the same sentence for the first table, so this one names its own.
        counts = follow_up_text.what_happened(follow_up)
        happened.append(f"In {other.name}, {counts[0].lower()}{counts[1:]}")
    paper.text(happened)
    answer = add_calibration(paper, external.only([advice.shown]), other)
    return answer._replace(finding=" ".join([*happened, answer.finding]))


def _every_method(paper: Paper, name: str, results: Results, advice: Advice, caption: str) -> None:
    intervals = performance.estimates(results, performance.essential(results))
    paper.table(name, performance.in_words(intervals, best_first(advice)), caption)


def validation_patients(
    paper: Paper, study: Study, other: Study | None, private: list[str]
) -> None:
    """Who is in the table `other`, and which of its rows are unlike the study's."""
    paper.step("validation patients", "elsewhere")
    if other is None:
        return
    add_patients(paper, model_of(None, without_rare_names(study)), other, private)


def subgroups(
    paper: Paper, results: Results, advice: Advice, study: Study, request: Request
) -> None:
    """The described method in each group, judged at the threshold if it gives a single risk."""
    paper.step("subgroups", "groups")
    if not request.subgroups:
        return
    columns = worded(replace(study, X=columns_of(study.aside, request.subgroups)))
    at = ""
    if not results.classes:
        results = results.at(advice.threshold)
        at = f", at a threshold of {as_percent(advice.threshold)}"
    table = performance.by_subgroup(results, advice.shown, columns, columns.X)
    caption = (
        f"Results of {spelt_out(advice.shown)} in each group{at}. Estimates are given only for "
        "groups with at least five rows in each class. The intervals are not adjusted for multiple "
        "comparisons."
    )
    paper.table("subgroups", table, caption)
