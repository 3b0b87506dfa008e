"""A follow-up time is told from a test's result, and its warning leads to `time`."""

import numpy as np
import pandas as pd
import pytest
from helpers import FOLLOWED, ROOT, advise, followed_table

import clincompare as cc
from clincompare.report.prose.cautions import NO_HORIZON
from clincompare.report.prose.findings import results_text
from clincompare.report.screening.leaks import find_leaks


def without_time(table=None, **options):
    table = followed_table(300) if table is None else table
    return cc.read_study(table.replace("death", "alive"), "status", "relapse", **options)


@pytest.mark.parametrize("options", [{}, {"drop": "follow_up"}, {"use": ["marker", "age"]}])
def test_a_follow_up_column_leads_to_time_whether_it_is_used_or_not(options):
    table = followed_table(300).rename(columns={"years": "follow_up"})
    (leak,) = find_leaks(without_time(table, **options))
    assert "'follow_up'" in leak.finding
    assert "give it to --time" in leak.text
    assert leak.no_horizon
    assert leak.inflates == (not options)
    assert find_leaks(without_time(table, trust="follow_up", **options)) == []


def test_a_risk_with_no_horizon_is_called_that_wherever_it_goes():
    study = without_time(followed_table(300).rename(columns={"years": "fu"}), drop="fu")
    lda = {"lda": cc.prepared(cc.classifiers.LDA())}
    advice = advise(study, lda, leaks=find_leaks(study))
    assert NO_HORIZON in advice.conclusion()[0]
    assert NO_HORIZON in advice.caveats()
    assert results_text(advice).endswith(NO_HORIZON)
    assert "may be optimistic" not in results_text(advice)


@pytest.mark.parametrize("drop", [[], ["agedem"]])
def test_the_age_at_dementia_or_last_contact_is_found_and_no_other_age(drop):
    first_visits = pd.read_csv(ROOT / "data/paquid.csv").drop_duplicates("ID")
    (leak,) = find_leaks(cc.read_study(first_visits, "dem", 1, drop=drop))
    assert "'agedem'" in leak.finding
    assert leak.no_horizon


@pytest.mark.parametrize(
    ("heading", "is_end"),
    [
        ("Age at death", True),
        ("age_exit", True),
        ("relapse_age", True),
        ("age last visit", True),
        ("age at menarche", False),
        ("gestational age", False),
        ("stage", False),
        ("survivin", False),
    ],
)
def test_an_age_is_follow_up_only_if_it_is_that_at_the_end(heading, is_end):
    table = followed_table().drop(columns=["years", "stage"]).rename(columns={"age": heading})
    assert bool(find_leaks(without_time(table))) == is_end


@pytest.mark.parametrize("heading", ["ADAMTS13", "c_peptide", "T cells", "v7"])
def test_a_test_result_that_is_low_in_cases_is_not_follow_up(heading):
    rng = np.random.default_rng(0)
    n_warned = 0
    for _ in range(20):
        y = np.repeat([1, 0], [100, 200])
        result = np.where(y, rng.gamma(1.5, 25, 300), rng.normal(90, 25, 300)).clip(0).round(1)
        table = pd.DataFrame({heading: result, "ill": y})
        n_warned += bool(find_leaks(cc.read_study(table, "ill", 1)))
    assert n_warned <= 1


def test_a_stay_in_hospital_is_a_leak_that_dropping_mends():
    table = followed_table(300).rename(columns={"years": "length of stay"})
    (leak,) = find_leaks(without_time(table))
    assert "--drop" in leak.text and not leak.no_horizon
    assert find_leaks(without_time(table, drop="length of stay")) == []


@pytest.mark.parametrize(
    ("heading", "is_end"),
    [("date of last visit", True), ("discharge date", False), ("date of diagnosis", False)],
)
def test_a_date_that_is_left_out_leads_to_time_if_it_ends_follow_up(heading, is_end):
    table = followed_table().replace("death", "alive").rename(columns={"status": "diagnosis"})
    days = pd.to_timedelta(365 * table.pop("years"), "D")
    table[heading] = (pd.Timestamp("2010-01-01") + days).dt.strftime("%Y-%m-%d")
    assert bool(find_leaks(cc.read_study(table, "diagnosis", "relapse"))) == is_end
    settled = cc.read_study(table, "diagnosis", "relapse", drop=heading, trust=heading)
    assert find_leaks(settled) == [] and heading not in settled.X


def test_a_time_that_many_share_at_the_close_of_a_study_is_no_id():
    table = pd.read_csv(ROOT / "data/followed/paquid_death.csv").head(900)
    table["status"] = table["status"] == "dementia"
    (leak,) = find_leaks(cc.read_study(table, "status", True))
    assert leak.no_horizon


def test_with_time_given_only_a_second_follow_up_column_is_warned_of():
    table = followed_table(300)
    assert find_leaks(cc.read_study(table, "status", "relapse", **FOLLOWED)) == []
    table["v7"] = (365.25 * table.years).round()
    (leak,) = find_leaks(cc.read_study(table, "status", "relapse", **FOLLOWED))
    assert "'v7' looks like a follow-up time" in leak.finding
    assert not leak.no_horizon
    assert find_leaks(cc.read_study(table, "status", "relapse", drop="v7", **FOLLOWED)) == []
