"""R's stored predictions; `tests/reference/README.md` says how they were made."""

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, run

import clincompare as cc
from clincompare import classifiers as c
from clincompare.data.cohorts import published, reference_samples

# The share of predictions that must be R's. Where a method draws random numbers or inner folds,
# it is one point under the least that seeds 1, 2 and 2008 gave; they differed by 0.8 at most.
LEAST_AGREEMENT = {
    "lda": 0.995,
    "slda": 0.995,
    "pda": 0.995,
    "fda_mars1": 0.879,
    "fda_mars2": 0.870,
    "mda": 0.802,
    "logistic": 0.99,
    "mlp": 0.912,
    "svm": 0.924,
    "knn": 0.971,
    "lvq": 0.879,
    "rpart": 0.995,
    "bagging": 0.967,
    "random_forest": 0.958,
    "bundling_lda": 0.965,
    "bundling_slda": 0.967,
    "bundling_ld": 0.965,
    "bundling_all": 0.965,
}
# Each of a pair agrees with R's other within 0.6 points of its own, so no floor is safe between
# them. test_ensembles.py checks instead which classifiers each offers to its trees.
ALIKE = [{"bagging", "bundling_lda"}, {"bundling_ld", "bundling_all"}]
WIDER = ("fda_mars1", "fda_mars2", "mda", "mlp")


def on_reference_samples(key, method, study):
    return run({key: method}, study, cc.Plan.from_samples(study, reference_samples(), 2008))


def agreement(results, key):
    """The share of our out-of-bag predictions that are those of R's method `key`."""
    r = np.loadtxt(REFERENCE / f"glaucoma_r/{key}.csv", delimiter=",")[1:]
    ours = results.predictions
    return (r[ours["resample"], ours["row"]] == ours["predicted"]).mean()


@pytest.mark.slow
@pytest.mark.parametrize("key", cc.rosters.adler())
def test_the_glaucoma_roster(key, glaucoma):
    results = on_reference_samples(key, cc.rosters.adler()[key], glaucoma)
    ours = results.summary().loc[key]
    r = published("glaucoma_r_summary").set_index("method").loc[key]
    assert ours["n_failed"] == 0
    assert ours["err_oob"] == pytest.approx(r["err_oob"], abs=0.015 if key in WIDER else 0.01)
    assert agreement(results, key) >= LEAST_AGREEMENT[key]
    # Put in any other method's place, this one must fail.
    for other, least in LEAST_AGREEMENT.items():
        if other != key and {key, other} not in ALIKE:
            assert agreement(results, other) < least, f"{key} passes for {other}"
    if key in ("lda", "pda"):
        columns = ["err_oob", "err_632plus", "err_apparent", "sensitivity", "specificity"]
        assert list(ours[columns]) == pytest.approx(list(r[columns]), abs=1e-5)


@pytest.mark.parametrize(
    "key, method, least",
    [
        ("knn_k5", c.KNN(k=5), 0.98),
        ("svm_fixed", c.SVM(C=4, gamma=2**-6), 0.995),
        ("mars1_nk5", c.FDAMARS(1, 5), 0.98),
        ("mars1_nk15", c.FDAMARS(1, 15), 0.98),
        ("mars2_nk5", c.FDAMARS(2, 5), 0.98),
        ("mars2_nk15", c.FDAMARS(2, 15), 0.99),
    ],
)
def test_fixed_settings(key, method, least, glaucoma):
    assert agreement(on_reference_samples(key, method, glaucoma), key) >= least


def paquid_beside_r(key):
    study = cc.load_study("paquid")
    r = pd.read_csv(REFERENCE / "paquid_r.csv")
    results = run({key: cc.rosters.maroco()[key]}, study, cc.Plan.from_folds(study, r["fold"]))
    return results.predictions.set_index("row").sort_index(), r


@pytest.mark.parametrize("key", ["lda", "qda", "logistic"])
def test_paquid_probabilities(key):
    ours, r = paquid_beside_r(key)
    for column in ("score", "probability"):
        np.testing.assert_allclose(ours[column], r[f"{key}_p"], rtol=0, atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("key", ["svm", "random_forest"])
def test_paquid_tuned_methods(key):
    ours, r = paquid_beside_r(key)
    assert (ours["predicted"] == r[key]).mean() >= 0.93
    # Calling nobody would agree nearly as well, so the few that R calls must be ours too.
    assert ours["predicted"][r[key] == 1].mean() >= 0.6
