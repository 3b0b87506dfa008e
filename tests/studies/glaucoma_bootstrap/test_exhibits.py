"""What readers of the glaucoma study see."""

import pandas as pd
import pytest

import clincompare as cc
from clincompare.studies.glaucoma_bootstrap.exhibits import measures, points, spans


@pytest.mark.parametrize("gap, text", [(0.00597, "+0.6"), (-0.005, "-0.5"), (-0.0001, "+0.0")])
def test_a_gap_has_a_sign_and_one_decimal(gap, text):
    assert points(gap) == text


@pytest.mark.parametrize("gaps, text", [(False, "0.0 to 12.3"), (True, "+0.0 to +12.3")])
def test_an_interval_is_in_percent_and_is_missing_if_an_end_is(gaps, text):
    found = spans(pd.Series([-0.0001, 0.1, None]), pd.Series([0.123, None, 0.2]), gaps)
    assert found[0] == text and found[1:].isna().all()


def test_every_column_belongs_to_a_measure_that_is_taken_once_or_five_times():
    _, as_read = measures(cc.load_study("glaucoma").X)
    assert as_read["numbers"].value_counts().to_dict() == {5: 11, 1: 7}
