"""What a report compares once it is given a formula, a score with gaps, or a risk as baseline."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import asked, run
from scipy.special import expit

from clincompare.report import analysis
from clincompare.report.prose import findings
from clincompare.report.prose.methods_section import methods_text


@pytest.fixture
def file(tmp_path):
    """The risk is exactly right, and `shadow` tells only what the risk's log odds do."""
    rng = np.random.default_rng(0)
    log_odds = rng.normal(-3, 2.5, 1500)
    table = pd.DataFrame({"risk": expit(log_odds), "shadow": log_odds + rng.normal(0, 0.3, 1500)})
    table["noise"] = pd.Series(rng.normal(size=1500)).mask(table.index % 9 == 0)
    table["gappy"] = table["risk"].mask(table.index % 4 == 0)
    table["event"] = np.where(rng.random(1500) < table["risk"], "yes", "no")
    table.to_csv(tmp_path / "t.csv", index=False)
    return str(tmp_path / "t.csv")


def advised(file, **options):
    request = asked(file=file, n_samples=15, **{"methods": "ridge_logistic"} | options)
    study, _ = analysis.read_tables(request)
    compared = analysis.entries(study, request)
    results = analysis.compare_all(compared, analysis.plan_for(study, request), n_jobs=1)
    return request, compared, analysis.advise(results, study, compared, [], request)


def test_the_formula_is_described_unless_another_is_recommended(file):
    _, compared, advice = advised(file, formula="spline(noise)")
    assert advice.recommended == "formula" and advice.riley.n_parameters == 3
    assert "not shown to beat guessing" in advice.conclusion()[1]
    text = " ".join(methods_text(advice, {key: each.method for key, each in compared.items()})[0])
    assert "logistic regression on spline(noise)" in text and "Rubin's rules" in text
    assert "imputed from the other predictors" in text
    assert advised(file, formula="noise", recommend="ridge_logistic")[2].shown == "ridge_logistic"
    assert list(advised(file, formula="noise", methods="formula")[1]) == ["formula", "majority"]


def test_nothing_adds_to_a_right_risk_since_it_enters_as_log_odds(file):
    options = {"score": "risk", "baseline": ["risk"], "drop": ["gappy"]}
    request, compared, advice = advised(file, **options)
    added = analysis.added_value(advice.results, advice.shown, compared, request, n_jobs=1)
    own_brier = advice.results.intervals("brier").at[analysis.SCORE, "estimate"]
    assert added.risk == "risk"
    raw = replace(advice.study, X=advice.study.X[["risk"]])
    as_a_fraction = run({"m": compared["ridge_logistic"].method}, raw, advice.results.plan)
    worse = as_a_fraction.intervals("brier").at["m", "estimate"]
    assert added.table.at["brier", "baseline"] - own_brier < (worse - own_brier) / 2
    assert added.table.at["brier", "low"] < 0 < added.table.at["brier", "high"]


def test_a_formulas_baseline_keeps_its_own_terms(file):
    request, compared, advice = advised(file, formula="noise * shadow", baseline=["noise"])
    added = analysis.added_value(advice.results, "formula", compared, request, n_jobs=1)
    assert added.method == "formula"
    assert added.table.at["auc", "baseline"] < 0.6 < added.table.at["auc", "all predictors"]


def test_a_score_with_gaps_is_judged_on_the_rows_that_have_it(file):
    request, compared, advice = advised(file, score="gappy", drop=["risk"])
    judged = analysis.judge_score(compared[analysis.SCORE], request, 0.2)
    assert len(judged.results.predictions) == 1125 and judged.verdict.passed
    has_score = np.arange(1500) % 4 > 0
    assert advice.results.of_method(analysis.SCORE)["probability"].notna().all()
    finding = findings.on_gaps_in_score(advice.results, has_score, "ridge_logistic").finding
    assert "missing in 375 rows" in finding and "In the 1125 rows with a recorded score" in finding
