import re

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, ROOT

import clincompare as cc
from clincompare.compendium.manifest import checksum
from clincompare.data.cohorts import SIMULATED_TESTS, published


def test_paquid_is_the_reference_cohort_in_order():
    study, reference = cc.load_study("paquid"), pd.read_csv(REFERENCE / "paquid_cohort.csv")
    ours = pd.concat([study.details["ID"], study.X], axis=1).assign(converted=study.y)
    pd.testing.assert_frame_equal(ours, reference.drop(columns="fold"), check_dtype=False)
    assert study.flow.iloc[-2:].to_numpy().tolist()[1] == [224, 69]


def test_paquids_definition_can_be_changed():
    study = cc.load_study("paquid", mmse_max=25, horizon=10)
    assert study.X["MMSE"].max() == 25 and study.y.mean() > 0.5


def test_adrc_says_whom_it_drops():
    study = cc.load_study("adrc")
    assert (study.X.shape, study.y.sum()) == ((64, 10), 21)
    assert "8 of 29 D+ and 1 of 44 D0" in study.notes[0]


def test_the_simulated_cohort_has_the_papers_shape_and_says_what_it_is():
    study = cc.load_study("simulated_mci")
    assert (study.X.shape, study.y.sum(), study.simulated) == ((383, 9), 121, True)
    assert (study.X >= 0).all(axis=None) and (SIMULATED_TESTS["top_score"] >= study.X).all(
        axis=None
    )
    assert study.X.equals(cc.load_study("simulated_mci").X)
    assert not study.X.equals(cc.load_study("simulated_mci", seed=1).X)


def test_glaucoma_has_the_papers_table_2(glaucoma):
    paper = published("adler_table2").set_index("variable")
    means = glaucoma.X[glaucoma.y == 1][paper.index].mean()
    np.testing.assert_allclose(means, paper["glaucoma_mean"], atol=5e-4)


def test_an_unknown_study_is_named():
    with pytest.raises(ValueError, match="'paquit'. Did you mean 'paquid'"):
        cc.load_study("paquit")


def test_the_data_are_as_received():
    listed = re.findall(
        r"(?m)^([0-9a-f]{64})  (\S+)$", (ROOT / "data/README.md").read_text("utf-8")
    )
    assert {name: digest for digest, name in listed} == {
        path.relative_to(ROOT / "data").as_posix(): checksum(path)
        for path in [*ROOT.glob("data/*.csv"), *ROOT.glob("data/tables/*.csv")]
    }
