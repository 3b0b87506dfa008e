"""The two short cuts that are taken with follow-up, and the cohorts that they are tried on."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...data.cohorts import catalogue, load_study
from ...data.follow_up import CENSORED, COMPETING, FollowUp
from ...data.outcome import TwoClasses
from ...data.study import Study
from ...design import rosters
from ...engine.results import Results

NAMES = {
    "breast_german": "Breast cancer, Germany",
    "breast_rotterdam": "Breast cancer, Rotterdam",
    "burns": "Burns",
    "cholangitis": "Cholangitis",
    "flchain": "Olmsted County",
    "liver_cancer": "Liver cancer",
    "lung_ncctg": "Lung cancer, NCCTG",
    "lung_veterans": "Lung cancer, veterans",
    "marrow": "Marrow transplant",
    "melanoma": "Melanoma",
    "paquid_death": "PAQUID",
    "prostate": "Prostate cancer",
    "reinfection": "Reinfection",
    "wilms": "Wilms' tumour",
}


def cohorts(keys: str | Iterable[str] = "all") -> dict[str, Study]:
    """The followed cohorts of those keys, by their names, in alphabetical order.

    `keys` is "all", or three or more keys of the catalogue, as a list or with commas between them.
    """
    chosen = rosters.select(dict.fromkeys(catalogue("followed").index), keys, "cohort")
    if len(chosen) < 3:
        raise ValueError("A comparison across cohorts needs three or more.")
    studies = {NAMES[key]: load_study(f"followed/{key}") for key in chosen}
    return dict(sorted(studies.items()))


def _follow_up(study: Study) -> FollowUp:
    if study.follow_up is None:
        raise ValueError(f"{study.name} has no follow-up.")
    return study.follow_up


def dropping_the_censored(study: Study) -> Study:
    """Those lost before the horizon count for nothing, and the others once each.

    They stay in the table with weight 0, so that both analyses can share their folds.
    """
    is_kept = ~_follow_up(study).is_lost
    return study.with_outcome(TwoClasses(study.y, is_kept.astype(float), study.positive))


def competing_as_censored(study: Study) -> Study:
    """Those with a competing event are taken to have been lost at that time."""
    follow_up = _follow_up(study)
    cause = np.where(follow_up.cause == COMPETING, CENSORED, follow_up.cause)
    return study.with_outcome(replace(follow_up, cause=cause))


def judged_rightly(results: Results, study: Study) -> Results:
    """A short cut's predictions, scored on the study's real outcome with its proper weights."""
    return replace(results, weights=study.event.weights, follow_up=study.follow_up)
