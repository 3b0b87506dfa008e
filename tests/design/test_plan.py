import numpy as np
import pytest
from helpers import line_study, run, toy_study

import clincompare as cc
from clincompare.classifiers import KNN
from clincompare.design.folds import stratified_folds


@pytest.mark.parametrize("seed", range(10))
def test_every_plan_keeps_patients_whole(seed):
    rng = np.random.default_rng(seed)
    patients = rng.integers(25, size=70)
    study = line_study(rng.normal(size=70), rng.permutation(70) % 2, patients)
    for plan in (cc.bootstrap(study, 5, seed), cc.cross_validation(study, 4, 2, seed)):
        for counts, (train, test) in zip(plan.counts, plan, strict=True):
            assert not set(patients[train]) & set(patients[test])
            assert {*train, *test} == set(range(70))
            assert all(np.ptp(counts[patients == one]) == 0 for one in patients)


@pytest.mark.parametrize("seed", range(5))
def test_folds_are_stratified_and_test_each_row_once_a_repeat(seed):
    study = toy_study(seed=seed, n=83, prevalence=0.2)
    plan = cc.cross_validation(study, 5, 3, seed)
    assert (np.bincount(np.concatenate(plan.test)) == 3).all()
    assert np.ptp([study.y[test].sum() for test in plan.test]) <= 1
    assert np.ptp([len(test) for test in plan.test]) <= 1


def test_more_samples_extend_the_sequence():
    study = toy_study()
    few, many = cc.bootstrap(study, 3), cc.bootstrap(study, 300)
    assert np.array_equal(few.train, many.train[:3])
    assert (many.counts > 0).mean() == pytest.approx(1 - (1 - 1 / 80) ** 80, abs=0.01)


def test_case_6_two_eyes_a_patient():
    x = np.array([0, 1, 3, 7, 12, 20])
    eyes, y, patients = np.r_[x, x + 0.1], [0, 1] * 6, np.tile(np.arange(6), 2)
    for study, folds, error in (
        (line_study(eyes, y, patients), patients, 1),
        (line_study(eyes, y), np.arange(12), 0),
    ):
        results = run({"1nn": KNN(1)}, study, cc.Plan.from_folds(study, folds))
        assert results.scores("error")["1nn"].mean() == error
    with pytest.raises(ValueError, match="one patient but in different folds"):
        cc.Plan.from_folds(line_study(eyes, y, patients), np.arange(12))


def test_too_small_for_its_folds_gives_the_class_counts():
    with pytest.raises(ValueError, match=r"too small for 25 folds: it has 21 'D\+' and 43 'D0'"):
        cc.cross_validation(cc.load_study("adrc"), n_folds=25)


@pytest.mark.parametrize("row", [-1, 80, 1.5])
def test_a_sample_with_a_row_that_does_not_exist(row):
    with pytest.raises(ValueError, match=f"has row {row}"):
        cc.Plan.from_samples(toy_study(), [[0, 1, row]])


def test_a_plan_says_how_it_was_made_and_keeps_that_when_saved(tmp_path):
    study = toy_study()
    described = {
        "4-fold stratified cross-validation, repeated 3 times": cc.cross_validation(study, 4, 3),
        "2-fold cross-validation": cc.Plan.from_folds(study, np.arange(80) % 2),
        "7 bootstrap samples": cc.bootstrap(study, 7),
    }
    for words, plan in described.items():
        run({"knn": KNN()}, study, plan).save(tmp_path)
        assert plan.description == cc.Results.load(tmp_path).plan.description == words


@pytest.mark.parametrize("patients", [np.arange(12), np.arange(12)[::-1], np.arange(12) % 4])
def test_a_plans_counts_of_rows_and_patients(patients):
    plan = cc.Plan("bootstrap", (np.array([0, 0, 1]), np.array([2])), patients, 0)
    rows = np.arange(12) < 7
    assert plan.count_patients(rows) == len(set(patients[rows]))
    assert plan.n_trained.tolist() == [2, 1]
    assert plan.share_held_out == sum(map(len, plan.test)) / 24
    sums = [rows[patients == patient].sum() for patient in sorted(set(patients))]
    assert plan.by_patient(1.0 * rows[None]).tolist() == [sums]


def test_repeats_are_dealt_as_single_runs_would_be():
    rng = np.random.default_rng(0)
    study = line_study(rng.normal(size=70), rng.permutation(70) % 2, rng.integers(25, size=70))
    rng = np.random.default_rng(5)
    folds = [stratified_folds(study.y, study.groups, 4, rng) for _ in range(3)]
    plain = cc.Plan.from_folds(study, folds)
    np.testing.assert_array_equal(cc.cross_validation(study, 4, 3, 5).counts, plain.counts)
