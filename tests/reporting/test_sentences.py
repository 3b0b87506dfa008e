"""Parts of computed sentences."""

import pandas as pd
import pytest

from clincompare.reporting.sentences import capitalised, span


@pytest.mark.parametrize("form, text", [(".1%", "4.9% to 5.1%"), (".0%", "5%")])
def test_a_span_has_two_ends_only_if_they_look_different(form, text):
    assert span(pd.Series([0.051, None, 0.049]), form) == text


def test_a_capital_first_letter_changes_no_other():
    assert capitalised("its mean AUC") == "Its mean AUC"
