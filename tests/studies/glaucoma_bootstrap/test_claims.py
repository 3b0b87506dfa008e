"""The rules for Adler's claims, on errors made up to meet or to break them."""

import re

import numpy as np
import pandas as pd
import pytest

import clincompare as cc
from clincompare.compendium import claim_rules
from clincompare.data.cohorts import published
from clincompare.studies.glaucoma_bootstrap import claims
from clincompare.studies.glaucoma_bootstrap.exhibits import points

PAPER = published("adler_table3").set_index("method")["err_oob"]


def adler_table(errors, n_samples=100):
    noise = np.random.default_rng(0).normal(scale=0.03, size=(n_samples, len(errors)))
    scores = pd.DataFrame(noise - noise.mean(axis=0), columns=errors.index) + errors
    return claims.adler_verdicts(errors, scores)


def adler(errors):
    return adler_table(errors).set_index(["claim", "method"])["verdict"]


def test_the_papers_own_errors_support_its_claims():
    assert set(adler(PAPER).drop("A5", level="claim")) == {"supported"}


def test_the_reverse_order_contradicts_them():
    found = adler(0.45 - PAPER)
    assert set(found[["A2", "A4", "A6", "A7", "A8", "A9"]]) == {"contradicted"}


@pytest.mark.parametrize(
    "gap, verdict",
    [
        (-0.015, "supported"),
        (0.016, "inconclusive"),
        (0.03, "inconclusive"),
        (0.031, "contradicted"),
    ],
)
def test_the_limits_of_a1(gap, verdict):
    assert set(adler(PAPER + gap)["A1"]) == {verdict}


def test_a5_fails_for_a_method_that_is_clearly_worse():
    found = adler(PAPER.mask(PAPER.index == "svm", 0.25))["A5"]
    assert (found["svm"], found["bundling_ld"]) == ("contradicted", "supported")


def test_a_claim_about_methods_that_did_not_run_is_inconclusive():
    found = adler(PAPER[["lda", "pda"]])
    assert set(found[["A2", "A4", "A5", "A6", "A7", "A8", "A9"]]) == {"inconclusive"}


def test_a_verdict_quotes_the_gap_that_the_table_of_differences_gives():
    # The mean over samples weighs the eyes otherwise, and would print as another gap.
    study, roster = cc.load_study("glaucoma"), cc.rosters.adler()
    two = cc.rosters.select(roster, "pda,random_forest")
    results = cc.compare(two, study, cc.bootstrap(study, 3, 0), n_jobs=1)
    errors, gap = results.scores("error"), results.differences()["difference"].item()
    verdicts = claims.adler_verdicts(results.summary()["err_oob"], errors)
    quoted = verdicts.set_index(["claim", "method"])["obtained"]["A5", "pda"].split()[0]
    assert quoted == points(gap) != points((errors["pda"] - errors["random_forest"]).mean())


def test_readers_see_the_rules_without_keys_and_with_every_number():
    fixed = claim_rules.rules("adler").to_numpy().ravel()
    read = [claims.for_readers(text) for text in fixed]
    for symbol in ("_", ">="):
        assert symbol in " ".join(fixed) and symbol not in " ".join(read)
    for before, after in zip(fixed, read, strict=True):
        assert re.findall(r"\d\.\d+", after) == re.findall(r"\d\.\d+", before)


def test_in_brief_names_the_exceptions():
    verdicts = adler(PAPER.mask(PAPER.index == "svm", 0.25)).reset_index().assign(published="")
    assert (
        claim_rules.in_brief(verdicts)["A1", ""]
        == "supported for 17 of 18; contradicted for Support vector machine"
    )


def test_a_run_of_three_methods_says_how_much_it_tested():
    found = claim_rules.in_brief(adler_table(PAPER[["lda", "pda", "random_forest"]])).droplevel(1)
    assert found["A1"] == "supported for 3 of 18; inconclusive (not tested) for 15 of 18"
    assert found["A3"] == "supported (3 of 18 methods)"
    assert found["A5"] == "supported for Penalised DA; inconclusive (not tested) for 3 of 4"
    assert found["A8"] == "supported for LDA; inconclusive (not tested) for 12 of 13"


@pytest.mark.parametrize("errors", [PAPER, 0.45 - PAPER], ids=["as published", "reversed"])
def test_five_samples_earn_only_friedmans_verdict(errors):
    found = claim_rules.in_brief(adler_table(errors, 5)).droplevel(1)
    assert found.pop("A3") == "supported"
    assert set(found) == {"inconclusive (too few samples: 5 of 100)"}


def test_a_significant_test_earns_its_verdict_on_fewer_samples():
    found = adler_table(PAPER, 30).set_index(["claim", "method"])["verdict"]
    assert (found["A8", "lda"], found["A5", "svm"]) == ("supported", "inconclusive")
