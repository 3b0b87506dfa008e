"""The own-data report on patients who were followed over time."""

import numpy as np
import pandas as pd
import pytest
from helpers import FOLLOWED, command, followed_table

import clincompare as cc
from clincompare.report.asked_tables import read_tables
from clincompare.report.entries import entries
from clincompare.report.request import Request


@pytest.fixture
def ask(tmp_path):
    """Makes the request for a table, and for any to validate on."""

    def request(table=None, second=None, **options):
        table = followed_table() if table is None else table
        table.to_csv(tmp_path / "first.csv", index=False)
        if second is not None:
            second.to_csv(tmp_path / "second.csv", index=False)
            options["validate"] = str(tmp_path / "second.csv")
        asked = {"outcome": "status", "positive": "relapse", **FOLLOWED, **options}
        return Request(file=str(tmp_path / "first.csv"), **asked)

    return request


def test_a_label_of_zero_is_a_label(ask):
    table = followed_table()
    coded = table.assign(status=table.status.map({"alive": 0, "relapse": 1, "death": 2}))
    study = read_tables(ask(coded, positive=1, competing=2, censored=0)).study
    assert list(study.follow_up.cause) == list(coded.status)


@pytest.mark.parametrize(
    ("horizon", "message"),
    [(0.1, "Too few events: . patients"), (10.5, "too late"), (50, "past the follow-up")],
)
def test_a_horizon_with_too_little_on_either_side_is_refused(ask, horizon, message):
    with pytest.raises(ValueError, match=message):
        read_tables(ask(horizon=horizon))


def test_the_default_methods_have_cox_regression(ask):
    request = ask()
    compared = entries(read_tables(request).study, request)
    assert list(compared) == [*cc.rosters.follow_up(), "majority"]


@pytest.mark.parametrize("options", [{"roster": "adler"}, {"methods": "cox,svm"}])
def test_a_method_without_weights_is_refused_before_any_fit(ask, options):
    request = ask(**options)
    with pytest.raises(ValueError, match=r"cannot take part.*censoring.*can: ridge_cox"):
        entries(read_tables(request).study, request)


def test_cox_regression_without_times_is_refused(ask):
    table = followed_table().query("status != 'death'")
    request = ask(table, time=[], horizon="", competing=[], censored=[], methods="cox")
    with pytest.raises(ValueError, match="needs follow-up times"):
        entries(read_tables(request).study, request)


@pytest.mark.parametrize(("name", "works"), [("GaussianNB", True), ("KNeighborsClassifier", False)])
def test_a_users_classifier_works_if_it_takes_weights(ask, tmp_path, name, works):
    (tmp_path / "mine.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\n"
        "from sklearn.neighbors import KNeighborsClassifier\n"
    )
    request = ask(model=f"{tmp_path / 'mine.py'}:{name}", methods="cox")
    study = read_tables(request).study
    if works:
        assert entries(study, request)[name].fit_final(0).timing.horizon == 5
    else:
        with pytest.raises(ValueError, match="its fit has no sample_weight"):
            entries(study, request)


def test_a_second_table_is_read_as_it_would_be_alone(ask):
    second = followed_table(seed=1)
    as_saved = second.replace({"status": {"alive": "ALIVE ", "death": "dead"}})
    other = read_tables(ask(second=as_saved, relabel=["dead=death"])).other
    alone = cc.read_study(second, "status", "relapse", **FOLLOWED)
    assert other.event.weights == pytest.approx(alone.event.weights)
    assert list(other.follow_up.cause) == list(alone.follow_up.cause)
    assert other.doubts == ()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.replace("death", "dead"), r"'dead'.*only 'relapse', 'death'.*relabel"),
        (lambda table: table.drop(columns="years"), "second.csv.*'years'"),
        (lambda table: table.assign(years=table.years / 10), "past the follow-up"),
        (lambda table: table.assign(years=table.years.astype(str) + " months"), "same unit"),
    ],
)
def test_a_second_table_with_other_follow_up_is_refused(ask, change, message):
    with pytest.raises(ValueError, match=message):
        read_tables(ask(second=change(followed_table(seed=1))))


@pytest.mark.parametrize(
    ("change", "doubt"),
    [
        (lambda table: table.assign(years=12 * table.years), "same unit"),
        (lambda table: table.replace("death", "alive"), "follow-up in this table ends in 'death'"),
    ],
)
def test_signs_of_other_follow_up_put_the_validation_in_doubt(ask, change, doubt):
    (found,) = read_tables(ask(second=change(followed_table(400, seed=1)))).other.doubts
    assert doubt in found


def test_a_centre_that_closed_before_the_horizon_is_named(ask):
    table = followed_table(300).assign(site=np.tile(["a", "b", "late"], 100))
    is_cut = (table.site == "late") & (table.years > 3)
    table.loc[is_cut, ["years", "status"]] = [3, "alive"]
    study = read_tables(ask(table, centre="site")).study
    assert "nobody followed that long, has no AUC: 'late'" in study.notes[-1]


@pytest.mark.slow
def test_every_question_is_answered_and_the_printed_equation_gives_the_risks(tmp_path):
    for name, seed in (("first", 0), ("second", 1)):
        table = followed_table(300, seed)
        table["site"] = np.tile(["a", "b", "c"], 100)
        table["points"] = (2 * table.marker).round() + 10
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    line = (
        "compare first.csv --outcome status --positive relapse --time years --horizon 5 "
        "--competing death --censored alive --methods cox ridge_logistic --recommend cox "
        "--samples 10 --centre site --subgroups stage --baseline age --score points "
        "--validate second.csv --workers 1 --out out"
    )
    done = command(*line.split(), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    page = (tmp_path / "out/report.html").read_text().replace("&#39;", "'").replace("&#x27;", "'")
    assert "Your choice for the risk of 'relapse' by 5 years: Cox regression" in page
    assert "assumes that censoring is independent" in page
    assert "a Cox model with 4 parameters" in page
    tables = {path.stem: pd.read_csv(path) for path in (tmp_path / "out/tables").glob("*.csv")}
    assert {"hazard_ratios", "incidence", "risk_groups", "validation_risk_groups"} <= set(tables)
    assert "odds_ratios" not in tables
    for name in ("ranking", "centres", "validation"):
        assert {"Harrell's C", "Observed over expected"} <= set(tables[name])

    done = command("predict", "out", "second.csv", "--out", "risks.csv", cwd=tmp_path)
    assert "The risks of 'relapse' by 5 years" in done.stdout
    by_hand = risk_by_hand(table.iloc[0], tables["equation"], tables["baseline_hazards"])
    assert pd.read_csv(tmp_path / "risks.csv")["risk"][0] == pytest.approx(by_hand, abs=1e-4)


def risk_by_hand(patient, equation, hazards):
    """As the report's words under 'The model' say."""
    sums = np.zeros(2)
    for term in equation.itertuples():
        value = patient.get(term.predictor, 1)
        if isinstance(value, str):
            value = value == term.level
        sums += value * np.array([term.coefficient, term.competing])
    risk, free = 0, 1
    for a, other in hazards[["event", "competing"]].to_numpy() * np.exp(sums):
        b = a + other
        risk += free * (1 - np.exp(-b)) * a / b
        free *= np.exp(-b)
    return risk
