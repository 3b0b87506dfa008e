import numpy as np
import pandas as pd
import pytest
from helpers import clinic_table

import clincompare as cc


def read(table=None, **options):
    return cc.read_study(
        clinic_table() if table is None else table, "dx", "ill", "patient", **options
    )


def test_use_drop_and_categories():
    assert list(read(use=["site", "PRESSURE"]).X) == ["site", "pressure"]
    assert read(drop="site").notes == ("Left out as asked: 'site'.",)
    coded = read(clinic_table().assign(site=np.arange(60) % 3), categories="site")
    assert list(coded.X["site"].cat.categories) == ["0", "1", "2"]


@pytest.mark.parametrize("missing", ["a=9", {"a": [9]}])
def test_a_code_for_one_column_spares_the_others(missing):
    study = read(clinic_table().assign(a=np.arange(60) % 10, b=np.arange(60) % 10), missing=missing)
    assert study.X[["a", "b"]].isna().sum().tolist() == [6, 0]


def test_rows_without_an_outcome_are_counted_and_the_frame_is_untouched():
    table = clinic_table()
    table.loc[[2, 5], "dx"] = [None, " "]
    before, study = table.copy(), read(table)
    assert study.notes == ("2 rows have no outcome and cannot be used.",)
    assert study.X["pressure"].tolist() == table["pressure"].drop([2, 5]).tolist()
    assert table.equals(before)


@pytest.mark.parametrize(
    "values, positive", [([1.0, 0.0], "1"), ([True, False], "TRUE"), (["1", "0"], 1)]
)
def test_a_code_as_the_positive_label(values, positive):
    table = pd.DataFrame({"x": [1.5, 2.5], "dx": values})
    assert cc.read_study(table, "dx", positive).y.tolist() == [1, 0]


def test_an_identifier_is_left_out_with_a_warning():
    with pytest.warns(UserWarning, match="'patient' has 60 different texts"):
        assert "patient" not in cc.read_study(clinic_table(), "dx", "ill").X


def test_two_columns_of_one_name_are_refused():
    with pytest.raises(ValueError, match="Several columns are called 'pressure'"):
        read(clinic_table().rename(columns={"größe": "pressure"}))


def test_a_row_without_its_patient_is_refused():
    with pytest.raises(ValueError, match="'patient' is empty in row 0"):
        read(clinic_table().replace("P000", None))
