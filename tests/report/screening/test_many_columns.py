"""The checks for leaks allow for the width of a table."""

import numpy as np
import pandas as pd
from helpers import GRADES, graded_table, wide_table

import clincompare as cc
from clincompare.report.screening.leaks import find_leaks


def warnings_of(table, **options):
    study = cc.read_study(table, "dx", **(options or {"positive": "ill"}))
    return [leak.text for leak in find_leaks(study)]


def test_a_perfect_column_is_chance_among_many_with_few_patients_and_a_leak_with_more():
    for n, n_warnings in [(16, 0), (60, 1)]:
        table = wide_table(n, shift=0)
        table["g1"] += 10 * (table["dx"] == "ill")
        assert len(warnings_of(table)) == n_warnings
        assert (
            "'g1' predicts the outcome almost perfectly"
            in warnings_of(table[["g1", "g2", "dx"]])[0]
        )


def test_many_giveaways_are_one_warning():
    table = wide_table(shift=0)
    table.iloc[:, :40] += 10 * (table["dx"] == "ill").to_numpy()[:, None]
    (text,) = warnings_of(table)
    assert text.startswith("Each of 40 markers") and "batches" in text
    assert warnings_of(table, positive="ill", trust="dx") == []


def test_a_gene_named_like_follow_up_is_none_but_a_real_time_is_found():
    table = wide_table().rename(columns={"g1": "OS9", "g2": "EFS"})
    assert warnings_of(table) == []
    table["survival"] = np.random.default_rng(0).uniform(0, np.where(table["dx"] == "ill", 20, 99))
    (text,) = warnings_of(table)
    assert text.startswith("'survival' looks like a follow-up time")


def test_repeated_patients_are_found_among_markers():
    table = wide_table()
    again = table.drop(columns="dx") + np.random.default_rng(1).normal(0, 0.3, (60, 700))
    (text,) = warnings_of(pd.concat([table, again.assign(dx=table["dx"])]))
    assert text.startswith("Patients seem to have several rows")


def test_a_column_that_gives_away_one_class_of_several_is_warned_of_once():
    table = graded_table()
    assert warnings_of(table, classes=GRADES) == []
    table["drug"] = np.where(table["dx"] == "mild", "yes", "no")
    table["rating"] = table["dx"].map(GRADES.index)
    for ordered in (False, True):
        texts = warnings_of(table, classes=GRADES, ordered=ordered)
        assert sorted(text.split()[0] for text in texts) == ["'drug'", "'rating'"]
