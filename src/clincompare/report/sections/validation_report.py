"""The steps that only the report of `validate` has, a function for each cell of its notebook."""

import pandas as pd

from ...engine.equation import design_of, way_of_filling
from ...engine.results import Results
from ...evaluation.metrics import named
from ...reporting.wording import as_percent, in_prose, number, ranged
from ..exhibits import performance, risk_plots
from ..layout.assembly import Paper
from ..layout.blocks import PARAGRAPH
from ..own_words import worded
from ..prose import (
    class_text,
    findings,
    follow_up_text,
    sampling_text,
    tripod,
    validation_text,
    verdicts,
)
from ..prose.findings import Analysis
from ..prose.methods_section import on_software
from ..prose.references import cited_in
from ..prose.verdicts import Verdict
from ..validation import cohorts
from ..validation.inputs import Inputs
from ..validation.steps import Update
from ..validation.updating import LEFT_ALONE
from . import model as model_section
from . import validation
from .classes import add_each_class, add_threshold
from .manuscript import places_in

MEASURES = ("auc", "brier", "oe_ratio", "calibration_intercept", "calibration_slope")


def patients(paper: Paper, inputs: Inputs) -> None:
    """What is validated on whom, and at the top of the report anything that puts that in doubt."""
    model, study, origin = inputs
    paper.step("reading", "patients", settings=[study])
    paper.text(
        f"This report validates {origin}. The outcome is '{study.column}', and the model predicts "
        f"the risk of {study.target}."
    )
    validation.add_patients(paper, model, study)
    paper.section("warnings")
    paper.items([*study.doubts, *(f"The model warns: {text}" for text in model.warnings)])


def terms(paper: Paper, inputs: Inputs) -> None:
    """For a table of coefficients, each term beside its column."""
    model, study, _ = inputs
    paper.step("terms", "patients")
    design = design_of(model.classifier)
    if design is None or model.development or not hasattr(model.classifier.model, "slopes"):
        return
    paper.text(
        "A published model depends on its units, its centring and its reference levels. Check each "
        "term against its paper. If a term changes the linear predictor by far more than the "
        "others, or hardly at all, its column may be in a different unit from the paper's."
    )
    table = cohorts.terms_beside_ranges(model, design, study)
    paper.table("terms", table, "The model's terms, beside these patients' values.")


def measures(paper: Paper, results: Results, inputs: Inputs) -> Analysis | None:
    """The model's discrimination and calibration, and whether the sample was large enough."""
    paper.step("measures", "validation")
    results.save(paper.place_for("results"))
    if classes := worded(inputs.study).classes:
        estimates = performance.estimates(results, performance.essential(results))
        paper.text(class_text.measures(classes))
        as_read = performance.in_words(estimates, results.methods)
        caption = f"The model on {inputs.study.name}, with 95% intervals."
        paper.table("validation", estimates.droplevel("method"), caption, as_read=as_read)
        add_each_class(paper, results, classes, inputs.study.name)
        return None
    metrics = [*MEASURES, "harrell_c"] if results.follow_up else MEASURES
    estimates = performance.estimates(results, metrics).droplevel("method")
    ideal = {"auc": "1", "harrell_c": "1", "brier": "0", "calibration_intercept": "0"}
    rows = [(named(m).title, ranged(m, row), ideal.get(m, "1")) for m, row in estimates.iterrows()]
    as_read = pd.DataFrame(rows, columns=["measure", "estimate (95% interval)", "ideal"])
    share = results.event.prevalence
    caption = (
        f"The model on {inputs.study.name}. Giving every patient the same risk would give a Brier "
        f"score of {number('brier', share * (1 - share))}."
    )
    paper.table("validation", estimates, caption, as_read=as_read)
    return validation.add_calibration(paper, results, inputs.study)


def benefit(
    paper: Paper, results: Results, threshold: float, inputs: Inputs, was_given: bool
) -> Analysis | None:
    """What acting on the model does at the threshold and at others."""
    paper.step("benefit", "threshold", settings=[threshold])
    if classes := worded(inputs.study).classes:
        add_threshold(paper, results, classes, threshold if was_given else None)
        return None
    intervals = performance.estimates(results.at(threshold), performance.AT_THRESHOLD)
    treat_all = results.net_benefit([threshold])["treat_all"].iloc[0]
    finding = (
        f"At a risk threshold of {as_percent(threshold)}, the model's net benefit was "
        f"{in_prose('net_benefit', intervals.loc['net_benefit'].iloc[0])}, against "
        f"{number('net_benefit', treat_all)} for treating everyone and 0 for treating no one."
    )
    paper.text(finding)
    caption = (
        f"Performance when a predicted risk of {as_percent(threshold)} or more counts as positive, "
        "with 95% intervals."
    )
    paper.table("at_threshold", performance.in_words(intervals, results.methods), caption)
    ax = risk_plots.decision_curve(results, results.methods, threshold)
    caption = (
        "The model is useful at the thresholds where its net benefit is above that of both "
        "treating all and treating none."
    )
    paper.figure("validation_decision_curve", ax, f"The decision curve. {caption}")
    return Analysis("", finding)


def equation(paper: Paper, update: Update | None, inputs: Inputs) -> None:
    """The equation of the model that is saved, or else of the one validated, if it has one."""
    is_updated = update is not None and update.choice.way != LEFT_ALONE
    lead = f"This is the model {'after its update' if is_updated else 'as it was validated'}."
    model_section.equation(paper, update.model if update else inputs.model, inputs.study, [lead])


def _main_measures(results: Results, second: str) -> tuple[str, ...]:
    return (
        performance.essential(results) if results.classes else ("auc", second, "calibration_slope")
    )


def _on_gaps(inputs: Inputs) -> list[str]:
    model, study, _ = inputs
    if not study.X.isna().any(axis=None):
        return []
    design = design_of(model.classifier)
    if model.development or not any(each.is_published for each in model.predictors):
        return [
            "Missing values were imputed by the model's own rules, which were estimated from the "
            "development data."
        ]
    by_model = design and design.filler and design.filler.joint
    source = (
        "imputed from the model's other predictors" if by_model else "replaced by a typical value"
    )
    return [f"A missing value was {source} in the validation data, without using the outcome."]


def manuscript(
    paper: Paper,
    inputs: Inputs,
    results: Results,
    held: Verdict,
    threshold: float,
    asked: list[Analysis | None],
    seed: int,
) -> None:
    """The limits, Methods and Results with their references, and the checklist."""
    study = worded(inputs.study)
    answers = [answer for answer in asked if answer]
    paper.step("manuscript", "limits")
    limits = [
        "This validation applies only to patients like these, in this setting and at this time.",
        "The program cannot tell whether these patients were used to develop the model, or whether "
        "each predictor was measured in the same way as in development.",
    ]
    if study.follow_up:
        limits += follow_up_text.limits(study.follow_up)[1:]
    paper.items(
        [
            *limits,
            *sampling_text.limits_of_sampling(study),
            *sampling_text.limits_of_gaps(study, way_of_filling(inputs.model.classifier)),
        ]
    )

    paper.section("manuscript")
    design = [validation_text.for_methods(study, inputs.origin, _on_gaps(inputs), threshold)]
    if study.follow_up:
        design.append(follow_up_text.on_weights(study.follow_up))
    design += [*sampling_text.on_case_control(study), verdicts.rules_for(results)]
    further = [answer.how for answer in answers if answer.how]
    methods = [" ".join(design), *further, on_software(seed)]
    paper.text("Methods. " + PARAGRAPH.join(methods), "methods")
    (key,) = results.methods
    estimates = findings.estimates_in_words(results, key, *_main_measures(results, "brier"))
    found = [findings.who_was_analysed(study), f"The model had {estimates}.", str(held)]
    found += [*(answer.finding for answer in answers), *study.doubts]
    paper.text("Results. " + " ".join(found), "results")
    paper.items(cited_in(" ".join(methods)))

    places = places_in(paper)
    places |= {"external": places["patients"], "comparison": places["validation"]}
    paper.table("tripod", tripod.checklist(places), tripod.CAPTION)


def conclusion(
    paper: Paper, inputs: Inputs, results: Results, held: Verdict, update: Update | None
) -> None:
    """The verdict, its reasons, and what to do about it."""
    paper.step("conclusion", "conclusion")
    headline = held.short
    if update:
        headline += f" {validation_text.advice_on_updating(update.choice)}"
    if inputs.study.doubts:
        headline += " Do not rely on this until the warnings above are settled."
    paper.headline(headline)
    (key,) = results.methods
    estimates = findings.estimates_in_words(results, key, *_main_measures(results, "oe_ratio"))
    n_rows, target = len(inputs.study.y), worded(inputs.study).target
    paper.text(
        [held.reasons, f"For the risk of {target} in {n_rows:,} rows, the model had {estimates}."]
    )
