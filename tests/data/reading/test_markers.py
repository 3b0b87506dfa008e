"""A wide table's markers are read as one block, to the same values as one by one."""

import numpy as np
import pandas as pd
import pytest
from helpers import wide_table

import clincompare as cc

TABLE = wide_table(30, 520).assign(sex=["f", "m"] * 15)
TABLE.loc[3, "g7"] = np.nan


@pytest.mark.parametrize("saved", [{}, {"sep": ";", "decimal": ","}, {"na_rep": "NA"}])
def test_any_saved_form_gives_the_tables_numbers(saved, tmp_path):
    TABLE.to_csv(tmp_path / "t.csv", index=False, **saved)
    study = cc.read_study(tmp_path / "t.csv", "dx", "ill")
    assert study.is_wide and list(study.X) == list(TABLE.drop(columns="dx")) and not study.notes
    np.testing.assert_array_equal(study.X.drop(columns="sex"), TABLE.filter(like="g"))
    alone = cc.read_study(tmp_path / "t.csv", "dx", "ill", use=["g7", "sex"])
    assert study.notations["g7"] == alone.notations["g7"] and not alone.is_wide


def test_a_stray_cell_is_refused_with_its_column_and_row(tmp_path):
    TABLE.assign(g9=TABLE["g9"].astype(object).mask(TABLE.index == 4, "<5")).to_csv(
        tmp_path / "t.csv", index=False
    )
    with pytest.raises(ValueError, match=r"'g9' is mostly numbers but also holds '<5' \(row 6\)"):
        cc.read_study(tmp_path / "t.csv", "dx", "ill")


def test_counts_are_not_taken_for_dates_but_an_id_and_a_gap_code_are_still_found():
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(40_000, (30, 520))).add_prefix("g")
    counts = counts.assign(patient_id=np.arange(30) + 1, age=[999, *range(50, 79)], dx=TABLE["dx"])
    with pytest.warns(UserWarning, match="'patient_id' looks like an identifier"):
        study = cc.read_study(counts, "dx", "ill")
    assert study.X.shape == (30, 521) and len(study.notes) == 2
    assert "In 'age', 999 is far from" in study.notes[1]
