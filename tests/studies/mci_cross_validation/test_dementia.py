import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import clincompare as cc
from clincompare.studies.mci_cross_validation import exhibits as dementia

CODES = re.compile(r"D0|D\+|MMSE|BVRT|IST|HIER|CESD|\b[zZ][a-z]|_")


@pytest.fixture(scope="module", params=dementia.COHORTS)
def study(request):
    return cc.load_study(request.param)


def test_no_code_of_a_source_table_reaches_a_reader(study):
    figure = dementia.scatter_matrix(study)
    texts = [text.get_text() for text in figure.findobj(plt.Text)]
    plt.close(figure)
    texts += map(dementia.spelt_out, [*study.flow.index, *study.notes])
    assert not [text for text in texts if CODES.search(text)]
    assert len({dementia.variable(test) for test in study.X}) == study.X.shape[1]


@pytest.mark.parametrize("method", ["chaid", "quest"])
def test_a_trees_leaves_hold_everybody_and_predict_as_it_does(study, method):
    tree = cc.rosters.maroco()[method]
    tree.fit(study.X, np.where(study.y, study.positive, study.negative))
    nodes = dementia.tree_table(tree, study)
    leaves, called = nodes.dropna(subset="predicts"), tree.predict(study.X) == study.positive
    assert leaves[["cases", "others"]].sum().tolist() == [study.y.sum(), (1 - study.y).sum()]
    positive = leaves[leaves["predicts"] == dementia.group(study.positive)]
    assert positive["cases"].sum() == study.y[called].sum()
    assert not CODES.search(" ".join([*nodes["branch"], *leaves["predicts"]]))


def test_an_interval_without_ends_is_missing():
    found = dementia.intervals_as_text(pd.Series([-0.321, np.nan]), pd.Series([0.5, np.nan]))
    assert found[0] == "-0.32 to 0.50" and pd.isna(found[1])
