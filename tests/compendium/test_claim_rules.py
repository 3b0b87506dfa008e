"""What the studies share in judging claims."""

import subprocess
from io import BytesIO

import pandas as pd
import pytest
from helpers import ROOT

from clincompare.compendium import claim_rules
from clincompare.compendium.claim_rules import Judgement


@pytest.mark.parametrize("symbol", ["_", ">="])
def test_the_rules_for_many_tables_can_be_shown_as_they_are(symbol):
    def text(paper):
        return " ".join(claim_rules.rules(paper).to_numpy().ravel())

    assert symbol in text("adler") and symbol not in text("many_tables")


def test_a_short_run_keeps_only_the_verdicts_of_significant_tests():
    judgements = [
        Judgement("M2", "", "", "supported", significant=True),
        Judgement("M1", "", "", "supported"),
    ]
    short = claim_rules.earned_verdicts("maroco", judgements, 3, 5, "folds")
    assert short[["claim", "verdict", "limit"]][:3].to_numpy().tolist() == [
        ["M1", "inconclusive", "too few folds: 3 of 5"],
        ["M2", "supported", ""],
        ["M3", "inconclusive", "not tested"],
    ]
    full = claim_rules.earned_verdicts("maroco", judgements, 5, 5, "folds")
    assert list(full["verdict"][:2]) == ["supported", "supported"]


@pytest.mark.parametrize("paper, commit", claim_rules.FIXED_IN.items())
def test_the_rules_are_those_of_the_commit_that_fixed_them(paper, commit):
    if not (ROOT / ".git").exists():
        pytest.skip("This copy is not a git checkout.")
    shown = ["git", "show", f"{commit}:data/published/claims.csv"]
    then = subprocess.run(shown, cwd=ROOT, capture_output=True)
    if then.returncode and (ROOT / ".git/shallow").exists():
        pytest.skip("This checkout lacks the history.")
    rules = pd.read_csv(BytesIO(then.stdout)).query("paper == @paper").drop(columns="paper")
    assert rules.to_numpy().tolist() == claim_rules.rules(paper).to_numpy().tolist()
