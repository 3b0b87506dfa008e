"""Numbers and intervals as readers see them."""

import numpy as np
import pytest

from clincompare.reporting.intervals import interval_text
from clincompare.reporting.wording import in_prose, number, ranged


@pytest.mark.parametrize(
    ("metric", "value", "gap", "text"),
    [
        ("calibration_intercept", -0.314, False, "−0.31"),
        ("calibration_intercept", -0.001, False, "0.00"),
        ("auc", -0.0204, True, "−0.020"),
        ("auc", -0.0001, True, "+0.000"),
        ("error", -0.0123, True, "−1.2 points"),
        ("error", 0.0123, False, "1.2%"),
        ("brier", np.nan, False, "–"),
    ],
)
def test_a_negative_number_has_a_true_minus_sign_and_zero_has_none(metric, value, gap, text):
    assert number(metric, value, gap) == text


def test_a_sentence_names_the_interval_and_a_table_does_not():
    assert ranged("auc", (0.73, 0.65, 0.8)) == "0.73 (0.65 to 0.80)"
    assert in_prose("auc", (0.73, 0.65, 0.8)) == "0.73 (95% interval 0.65 to 0.80)"


def test_an_interval_with_a_missing_limit_is_left_out():
    assert in_prose("auc", (0.73, np.nan, 0.8)) == "0.73"
    assert interval_text(0.65, np.nan, str) == ""
