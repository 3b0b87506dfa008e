"""What readers of the dementia study see."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import clincompare as cc
from clincompare.studies.mci_cross_validation import exhibits

CODES = re.compile(r"D0|D\+|MMSE|BVRT|IST|HIER|CESD|\b[zZ][a-z]|_")


@pytest.fixture(scope="module", params=exhibits.COHORTS)
def study(request):
    return cc.load_study(request.param)


def test_no_code_of_a_source_table_reaches_a_reader(study):
    figure = exhibits.scatter_matrix(study)
    texts = [text.get_text() for text in figure.findobj(plt.Text)]
    plt.close(figure)
    texts += map(exhibits.spelt_out, [*study.flow.index, *study.notes])
    assert any(CODES.search(column) for column in study.X)
    assert [text for text in texts if CODES.search(text)] == []
    assert len({exhibits.variable(test) for test in study.X}) == study.X.shape[1]


@pytest.mark.parametrize("cohort, n_with_codes", [("paquid", 1), ("adrc", 2)])
def test_a_sentence_that_loses_its_codes_keeps_its_numbers(cohort, n_with_codes):
    study = cc.load_study(cohort)
    with_codes = [text for text in [*study.flow.index, *study.notes] if CODES.search(text)]
    assert len(with_codes) == n_with_codes
    for text in with_codes:
        read = exhibits.spelt_out(text)
        assert not CODES.search(read)
        assert re.findall(r" \d[\d.]*", read) == re.findall(r" \d[\d.]*", text)


@pytest.mark.parametrize("method", ["chaid", "quest"])
def test_a_trees_leaves_hold_everybody_and_predict_as_it_does(study, method):
    tree = cc.rosters.maroco()[method]
    tree.fit(study.X, np.where(study.y, study.positive, study.negative))
    nodes = exhibits.tree_table(tree, study)
    leaves, called = nodes.dropna(subset="predicts"), tree.predict(study.X) == study.positive
    assert leaves[["cases", "others"]].sum().tolist() == [study.y.sum(), (1 - study.y).sum()]
    positive = leaves[leaves["predicts"] == exhibits.group(study.positive)]
    assert positive["cases"].sum() == study.y[called].sum()
    assert not CODES.search(" ".join([*nodes["branch"], *leaves["predicts"]]))


def test_an_interval_without_ends_is_missing():
    found = exhibits.intervals_as_text(pd.Series([-0.321, np.nan]), pd.Series([0.5, np.nan]))
    assert found[0] == "-0.32 to 0.50" and pd.isna(found[1])
