"""Times, dates and the labels of how follow-up ended."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from helpers import FOLLOWED, followed_table

import clincompare as cc

TABLE = followed_table(80)
DAYS = (TABLE.years * 365.25).round().astype(int)
START = pd.Timestamp("2009-01-20") + pd.to_timedelta(np.arange(80) * 17, "D")
DATED = TABLE.drop(columns="years").assign(start=START, end=START + pd.to_timedelta(DAYS, "D"))


def read(table=TABLE, positive="relapse", **options):
    return cc.read_study(table, "status", positive, **FOLLOWED | options)


def with_cell(column, value, table=TABLE):
    table = table.astype({column: object})
    table.loc[3, column] = value
    return table


def dates_as(layout, table=DATED):
    return table.assign(start=table.start.dt.strftime(layout), end=table.end.dt.strftime(layout))


def test_the_time_is_no_predictor_and_each_label_has_its_cause():
    study = read()
    assert list(study.X) == ["marker", "age", "stage"] and study.details is None
    assert study.follow_up.time.tolist() == TABLE.years.tolist()
    causes = TABLE.status.map({"alive": 0, "relapse": 1, "death": 2})
    assert study.follow_up.cause.tolist() == causes.tolist()
    assert study.follow_up.timing.deadline == "5 years"


def test_of_two_labels_the_other_is_censored_and_that_is_said():
    table = TABLE.assign(status=(TABLE.status == "relapse").astype(int))
    study = read(table, positive="1", competing=None, censored=None)
    assert study.follow_up.cause.tolist() == table.status.tolist()
    assert "In 'status', '0' was read as censored." in study.notes


def test_several_labels_may_share_a_role_and_the_code_0_is_a_label():
    codes = TABLE.status.map({"relapse": 1, "death": 2, "alive": 0})
    table = TABLE.assign(status=codes.mask((codes == 2) & (TABLE.age > 60), 3))
    study = read(table, positive=1, competing=[2, "3"], censored=0)
    assert study.follow_up.cause.tolist() == codes.tolist()


def in_a_file(kind, folder):
    path = folder / f"dated.{kind}"
    if kind == "xlsx":
        DATED.to_excel(path, index=False)
    else:
        (pyreadstat.write_sav if kind == "sav" else pyreadstat.write_dta)(DATED, str(path))
    return path


def as_serial_numbers():
    origin = pd.Timestamp("1899-12-30")
    return DATED.assign(start=(DATED.start - origin).dt.days, end=(DATED.end - origin).dt.days)


LAYOUTS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%y", "%d%b%Y", "%B %d, %Y"]
LAYOUTS += ["%Y%m%d", "%Y-%m-%d 08:30:00"]


@pytest.mark.parametrize("form", [*LAYOUTS, "frame", "serial", "xlsx", "sav", "dta"])
def test_dates_in_any_form_give_the_years_between_them(form, tmp_path):
    if form in LAYOUTS:
        source = tmp_path / "dated.csv"
        dates_as(form).to_csv(source, index=False)
    elif form in ("frame", "serial"):
        source = DATED if form == "frame" else as_serial_numbers()
    else:
        source = in_a_file(form, tmp_path)
    study = read(source, time=["start", "end"])
    np.testing.assert_allclose(study.follow_up.time * 365.25, DAYS, atol=0.26)
    assert list(study.X) == ["marker", "age", "stage"]
    assert study.follow_up.timing.unit == "year"


def test_a_study_that_closes_after_1826_days_has_reached_five_years():
    last_day = DATED.start + pd.Timedelta(days=1826)
    goes_on = DATED.end >= last_day
    table = DATED.assign(end=DATED.end.mask(goes_on, last_day))
    study = read(table.assign(status=table.status.mask(goes_on, "alive")), time=["start", "end"])
    assert study.follow_up.is_event_free.tolist() == goes_on.tolist()


def test_two_ages_give_their_difference_and_the_first_stays_a_predictor():
    table = TABLE.assign(age_at_exit=TABLE.age + TABLE.years).drop(columns="years")
    study = read(table, time=["age", "age_at_exit"])
    assert study.follow_up.time.tolist() == TABLE.years.tolist()
    assert list(study.X) == ["marker", "age", "stage"]


def test_a_decimal_comma_and_a_unit_in_the_cells(tmp_path):
    table = TABLE.rename(columns={"years": "fu"})
    table["fu"] = [f"{time} months".replace(".", ",") for time in table.fu]
    table.to_csv(tmp_path / "a.csv", sep=";", decimal=",", index=False)
    follow_up = read(tmp_path / "a.csv", time="fu").follow_up
    assert follow_up.time.tolist() == TABLE.years.tolist()
    assert follow_up.timing.deadline == "5 months"


def test_a_code_for_gaps_in_all_columns_spares_a_time_and_says_so():
    study = read(with_cell("years", 99), missing=[99])
    assert study.follow_up.time[3] == 99
    assert "In 'years', '99' was read as a time, not as a gap." in study.notes


EARLY_IN_THE_MONTH = DATED.assign(
    start=DATED.start.map(lambda date: date.replace(day=1)),
    end=DATED.end.map(lambda date: date.replace(day=12)),
)
BY_DATES = {"time": ["start", "end"]}
BLANK_IF_ALIVE = TABLE.assign(status=TABLE.status.where(TABLE.status == "relapse"))
NO_ROLES = {"competing": None, "censored": None}


@pytest.mark.parametrize(
    "table, options, message",
    [
        (with_cell("years", -1), {}, "'years' is negative in row 3"),
        (with_cell("years", None), {}, "'years' is empty in row 3"),
        (with_cell("years", 99), {"missing": "years=99"}, "'years' is empty in row 3"),
        (with_cell("years", ">5"), {}, r"must be numbers, and holds '>5' \(row 3\)"),
        (TABLE, {"horizon": 1826}, "1826 years is past the follow-up, which ends at 11"),
        (TABLE.assign(years=TABLE.years + 1), {"horizon": 0.5}, "Too few events"),
        (TABLE, {"horizon": -5}, "A horizon is a time above 0"),
        (TABLE, {"horizon": "5"}, "A horizon is a time above 0"),
        (TABLE, {"horizon": None}, "needs --horizon"),
        (TABLE, {"time": None}, "needs the follow-up time"),
        (TABLE, {"time": "yaers"}, "Did you mean 'years'"),
        (TABLE, {"time": "status"}, "must be different columns"),
        (TABLE, {"use": ["age", "years"]}, "'years' says when follow-up ended"),
        (TABLE, NO_ROLES, r"also has 'alive' \(\d+\), 'death' \(\d+\). Name each label"),
        (TABLE, {"censored": None}, "also has 'alive'"),
        (TABLE, {"competing": "dead"}, "competing label 'dead' is not in 'status'"),
        (TABLE, {"censored": ["alive", "death"]}, "'death' can be only one of"),
        (BLANK_IF_ALIVE, NO_ROLES, "If an empty cell means censored"),
        (DATED, {"time": "end"}, "needs two columns of them"),
        (DATED, {"time": ["age", "end"]}, "needs two columns of them"),
        (DATED, {"time": ["end", "start"]}, "'start' comes before 'end' in row 0"),
        (dates_as("%d/%m/%Y", EARLY_IN_THE_MONTH), BY_DATES, "the day or the month may come first"),
        (with_cell("end", "31/02/2015", dates_as("%d/%m/%Y")), BY_DATES, "'end' has no date.* 3"),
        (with_cell("end", "2015-03-02", dates_as("%d/%m/%Y")), BY_DATES, "unlike the others.* 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause(table, options, message):
    with pytest.raises(ValueError, match=message):
        read(table, **options)


def test_three_labels_without_a_time_are_pointed_to_it():
    with pytest.raises(ValueError, match="give its length with --time"):
        cc.read_study(TABLE, "status", "relapse")
