"""Where and in what order the fits run never changes a result."""

import socket

import pandas as pd
import pytest
from helpers import run, toy_study
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import clincompare as cc
from clincompare.engine import workers


@pytest.fixture(scope="module")
def everything():
    study = toy_study(n=60)
    nested = cc.Tuned(
        make_pipeline(StandardScaler(), ExtraTreesClassifier(8, n_jobs=2)), {"max_depth": [1, 3]}
    )
    methods = (
        cc.rosters.adler()
        | cc.rosters.select(cc.rosters.maroco(), "rbf,chaid")
        | {"nested": nested}
    )
    arguments = (methods, study, cc.bootstrap(study, 2))
    return arguments, run(*arguments)


def assert_same(a, b):
    for table in ("predictions", "apparent", "fits"):
        pd.testing.assert_frame_equal(getattr(a, table), getattr(b, table), check_exact=True)


@pytest.mark.slow
def test_two_workers_and_a_warm_cache(everything, tmp_path):
    arguments, expected = everything
    assert expected.failures.empty
    for _ in ("cold", "warm"):
        assert_same(run(*arguments, n_jobs=2, cache=tmp_path), expected)


@pytest.mark.slow
def test_a_dask_cluster_of_separate_processes(everything, tmp_path):
    from distributed import Client, LocalCluster

    arguments, expected = everything
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        assert_same(run(*arguments, scheduler=cluster.scheduler_address, cache=tmp_path), expected)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) >= len(expected.fits) and min(done.values()) > 0


def test_a_scheduler_that_does_not_answer(everything, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed, pytest.raises(ConnectionError, match="No Dask scheduler"):
        closed.bind(("127.0.0.1", 0))
        run(*everything[0], scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_the_other_methods_do_not_matter_but_the_seed_does(everything):
    (methods, study, plan), expected = everything
    few = cc.rosters.select(methods, "nested,mlp")
    assert run(few, study, plan).scores("auc").equals(expected.scores("auc")[[*few]])
    reseeded = run(few, study, cc.Plan.from_samples(study, plan.train, seed=1))
    assert not reseeded.scores("auc").equals(expected.scores("auc")[[*few]])
    assert methods["nested"].estimator[-1].random_state is None


def test_a_plan_for_another_study_is_refused(everything):
    methods, _, plan = everything[0]
    with pytest.raises(ValueError, match="60 rows, and the study 80"):
        run(methods, toy_study(), plan)


def test_an_unknown_method_is_named():
    with pytest.raises(ValueError, match="Unknown method 'forest'"):
        cc.rosters.select(cc.rosters.adler(), "lda, forest")


def test_logistic_fits_on_a_plain_table_report_no_problem():
    methods = {
        "ridge": cc.rosters.default()["ridge_logistic"],
        "plain": cc.rosters.maroco()["logistic"],
    }
    study = toy_study()
    assert run(methods, study, cc.cross_validation(study)).problems().empty
