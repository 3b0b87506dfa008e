import re

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, ROOT

import clincompare as cc
from clincompare.compendium.manifest import checksum
from clincompare.data.cohorts import SIMULATED_TESTS, catalogue, published

TABLES = ROOT / "data/tables"
GPL3_COMPATIBLE = {
    "CC-BY-4.0 (data); BSD-3-Clause (package)",
    "CC0",
    "GPL-2 or GPL-3",
    "GPL-2-or-later",
    "GPL-3",
    "GPL-3-or-later",
    "LGPL-2-or-later",
    "MIT",
}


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


def test_the_catalogue_lists_every_table_once():
    files = [path.stem for path in TABLES.glob("*.csv")]
    assert sorted([*catalogue().index, "catalogue"]) == sorted(files)
    assert catalogue().notna().all(axis=None)


@pytest.mark.parametrize("key", catalogue().index)
def test_a_table_loads_as_catalogued(key):
    study, entry = cc.load_study(key), catalogue().loc[key]
    counts = [len(study.y), study.y.sum(), study.X.shape[1], study.X.isna().sum().sum()]
    assert counts == entry[["rows", "cases", "predictors", "gaps"]].tolist()
    assert study.name == key and entry["citation"] in study.notes[-1]


@pytest.mark.parametrize("key", catalogue().index)
def test_a_table_meets_the_inclusion_rule(key):
    table = pd.read_csv(TABLES / f"{key}.csv")
    assert table.columns[-1] == "outcome" and set(table["outcome"]) == {0, 1}
    assert 100 <= len(table) <= 3000 and table["outcome"].value_counts().min() >= 25
    assert 4 <= table.shape[1] - 1 <= 150
    assert catalogue().at[key, "licence"] in GPL3_COMPATIBLE


@pytest.mark.parametrize(
    "listing", ["data/README.md", "data/tables/SHA256SUMS", "data/followed/SHA256SUMS"]
)
def test_the_data_are_as_received(listing):
    listed = re.findall(r"(?m)^([0-9a-f]{64})  (\S+)$", (ROOT / listing).read_text("utf-8"))
    assert {name: digest for digest, name in listed} == {
        path.name: checksum(path) for path in (ROOT / listing).parent.glob("*.csv")
    }
