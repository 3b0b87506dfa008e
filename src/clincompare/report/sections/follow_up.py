"""What a report shows of follow-up. For a study without any, each step only clears."""

from ..._text import quoted
from ...data.follow_up import COMPETING, EVENT, FollowUp
from ...data.study import Study
from ...design.multiple_imputation import Imputations
from ...engine.results import Results
from ...reporting.incidence import cumulative_incidence, incidence_figure
from ...reporting.wording import spelt_out
from ..exhibits import ratios, risk_groups
from ..layout.assembly import Paper
from ..own_words import worded
from ..prose import follow_up_text
from ..prose.advice import Advice

INCIDENCE = "Cumulative incidence (%)"


def incidence(paper: Paper, study: Study) -> None:
    """The length of follow-up, and the cumulative incidence of the event and of any competing."""
    paper.step("incidence", "patients")
    follow_up = worded(study).follow_up
    if follow_up is None:
        return
    length = follow_up_text.length_of_follow_up(follow_up)
    paper.text(f"{length} {follow_up_text.what_happened(follow_up)}")
    if follow_up.prevalence:
        paper.text(
            "No curves of incidence are drawn, since patients with the event were oversampled."
        )
        return

    curves = {quoted(follow_up.name): (follow_up, EVENT)}
    if follow_up.ended_in(COMPETING).any():
        curves[f"{follow_up.timing.competing_in_words} first"] = (follow_up, COMPETING)
    caption = f"The cumulative incidence of {' and of '.join(curves)}, with 95% bands."
    paper.figure("incidence", incidence_figure(curves, INCIDENCE), caption)
    caption = f"The cumulative incidence of {quoted(follow_up.name)}, with 95% intervals."
    paper.table("incidence", cumulative_incidence(follow_up), caption, decimals=3, show=False)


def hazard_ratios(
    paper: Paper, described: Study, follow_up: FollowUp, imputations: Imputations
) -> None:
    """Add a table for each cause to the step that describes the patients."""
    origin = (
        "Hazard ratios are from unpenalised Cox regression on all of the follow-up, and describe "
        "associations rather than causal effects."
    )
    causes = {"hazard_ratios": (EVENT, quoted(follow_up.name))}
    if follow_up.ended_in(COMPETING).any():
        causes["hazard_ratios_competing"] = (COMPETING, follow_up.timing.competing_in_words)
        origin += (
            " They are cause-specific: each is for one event, among patients who have had neither. "
            "A predictor can therefore also lower the risk of one event by raising the hazard of "
            "the other."
        )
    paper.text(origin)
    for name, (cause, label) in causes.items():
        table, remark = ratios.hazard_ratios(described, imputations, cause)
        paper.text(f"For {label}: {remark[0].lower()}{remark[1:]}")
        caption = f"Hazard ratios for {label}, with 95% intervals."
        paper.table(name, table, caption, show=len(table) > 0)


def by_risk(paper: Paper, results: Results, advice: Advice) -> None:
    """What follow-up showed in each third of one method's held-out risks."""
    paper.step("risk groups", "comparison")
    whose = f"each patient's mean held-out risk from {spelt_out(advice.shown)}"
    add_risk_groups(paper, "risk_groups", results.only([advice.shown]), advice.study, whose)


def add_risk_groups(paper: Paper, name: str, own: Results, study: Study, whose: str) -> None:
    """Add the figure and the table of that `name`. `whose` says which risks make the groups.

    `own` holds one method's results on the study, which has been `worded`.
    """
    follow_up = study.follow_up
    if follow_up is None or follow_up.prevalence:
        return
    risks = risk_groups.mean_risks(own, own.methods[0])
    groups = risk_groups.thirds(risks, own.plan.groups)
    if len(groups) < 2:
        paper.text(f"There are no risk groups, since {whose} is the same for nearly all patients.")
        return
    curves = {group: (follow_up.take(rows), EVENT) for group, rows in groups.items()}
    caption = f"The cumulative incidence of {quoted(follow_up.name)}, by {whose}, with 95% bands."
    paper.figure(name, incidence_figure(curves, INCIDENCE), caption)
    caption = (
        f"Each group's mean predicted risk by {follow_up.timing.deadline}, and its cumulative "
        "incidence then, with a 95% interval."
    )
    paper.table(name, risk_groups.table(groups, risks, follow_up), caption)
    trend = risk_groups.trend_in_censoring(risks, follow_up, own.plan.groups)
    paper.text(follow_up_text.on_censoring(trend))
