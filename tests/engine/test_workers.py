"""Where a fit runs must not change it, and the loss of one worker must not end the run."""

import logging
import multiprocessing
import os
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from distributed import LocalCluster
from helpers import eventually, posix_only, run, toy_study
from sklearn import config_context, get_config

import clincompare as cc
from clincompare.classifiers import LDA
from clincompare.engine import workers
from clincompare.engine.cache import Cache

pytestmark = pytest.mark.slow

STUDY = toy_study()
PLAN = cc.bootstrap(STUDY, 12)
LOCAL = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def expected():
    return run({"m": LDA()}, STUDY, PLAN).predictions


def test_scikit_learns_settings_reach_the_workers():
    class Obedient(LDA):
        def predict(self, X):
            return super().predict(X) * get_config()["assume_finite"]

    with config_context(assume_finite=True):
        one, two = (run({"m": Obedient()}, STUDY, PLAN, n_jobs=n).predictions for n in (1, 2))
    assert one["predicted"].any()
    pd.testing.assert_frame_equal(one, two)


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(workers, "cpu_count", lambda: 2)
    monkeypatch.setattr(workers, "effective_n_jobs", lambda n_jobs: 2)
    monkeypatch.setattr(workers, "SECONDS_ALONE", 0)


def numbered(n_tasks):
    return [(number, (number,)) for number in range(n_tasks)]


def test_with_all_cores_this_process_works_beside_one_worker_fewer(two_cores, tmp_path):
    here = os.getpid()
    before = set(multiprocessing.active_children())

    def sign(number):
        (tmp_path / str(os.getpid())).touch()
        if number == 20:  # This process has that task, and the worker some earlier ones.
            eventually(lambda: len(list(tmp_path.iterdir())) == 2)
        return number * number

    finished = list(workers.run_tasks(sign, numbered(50), -1, None))
    assert sorted(finished) == [(number, number * number) for number in range(50)]
    assert len(list(tmp_path.iterdir())) == 2 and (tmp_path / str(here)).exists()
    assert set(multiprocessing.active_children()) <= before


def test_with_all_cores_the_predictions_are_those_of_one(two_cores, expected):
    found = run({"m": LDA()}, STUDY, PLAN, n_jobs=-1).predictions
    pd.testing.assert_frame_equal(found, expected)


def test_with_all_cores_a_dead_worker_is_named(two_cores):
    here = os.getpid()

    def die_elsewhere(number):
        if os.getpid() != here:
            os._exit(1)
        time.sleep(0.05)

    with pytest.raises(RuntimeError, match="A worker process died"):
        list(workers.run_tasks(die_elsewhere, numbered(2000), -1, None))


def test_a_cluster_of_one_thread_is_used(expected, tmp_path):
    class Signing(LDA):
        def fit(self, X, y):
            (tmp_path / str(os.getpid())).touch()
            return super().fit(X, y)

    with LocalCluster(n_workers=1, **LOCAL) as cluster:
        results = run({"m": Signing()}, STUDY, PLAN, scheduler=cluster.scheduler_address)
        assert (tmp_path / str(cluster.workers[0].pid)).exists()
    pd.testing.assert_frame_equal(results.predictions, expected)


def test_a_run_outlives_one_of_two_dask_workers(expected, tmp_path):
    with LocalCluster(n_workers=2, **LOCAL) as cluster:
        doomed = cluster.workers[0].pid

        class Fatal(LDA):
            def fit(self, X, y):
                if os.getpid() == doomed:
                    (tmp_path / "died").touch()
                    os._exit(1)
                return super().fit(X, y)

        results = run({"m": Fatal()}, STUDY, PLAN, scheduler=cluster.scheduler_address)
    assert (tmp_path / "died").exists()
    pd.testing.assert_frame_equal(results.predictions, expected)


def test_workers_end_after_a_long_table_and_start_again(expected, monkeypatch):
    run({"m": LDA()}, STUDY, PLAN, n_jobs=2)
    children = [p for p in multiprocessing.active_children() if p.name.startswith("Loky")]
    monkeypatch.setattr("clincompare.engine.comparison.MANY_PREDICTIONS", 10)
    for _ in ("ends them", "starts new ones"):
        assert run({"m": LDA()}, STUDY, PLAN, n_jobs=2).predictions.equals(expected)
        assert children and not any(child.is_alive() for child in children)


# A scheduler and its worker in one process, which a test can end or freeze.
CLUSTER = f"""
import sys
from distributed import LocalCluster
cluster = LocalCluster(n_workers=1, processes=False, protocol="tcp", **{LOCAL})
print(cluster.scheduler_address, flush=True)
sys.stdin.read()
"""


@posix_only
@pytest.mark.parametrize("loss", ["SIGKILL", "SIGSTOP"], ids=["killed", "silent"])
def test_a_lost_scheduler_gets_one_message_and_fits_are_kept(loss, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("distributed"), "propagate", True)  # To `caplog`.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", CLUSTER], **pipes) as cluster:
        address, put = cluster.stdout.readline().strip(), Cache.put

        def put_and_lose(*arguments):
            put(*arguments)
            monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.5)
            monkeypatch.setattr(workers, "SILENT_SECONDS", 0.5, raising=False)
            cluster.send_signal(signal.Signals[loss])

        monkeypatch.setattr(Cache, "put", put_and_lose)
        try:
            with pytest.raises(ConnectionError, match=f"{address} was lost. Finished fits are"):
                run({"m": LDA()}, STUDY, PLAN, scheduler=address, cache=tmp_path)
        finally:
            cluster.kill()
    assert list(tmp_path.rglob("*.gz"))
    assert "Traceback" not in caplog.text


def test_a_tasks_own_error_is_not_taken_for_a_lost_scheduler(tmp_path):
    with LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOCAL) as cluster:
        tasks = [("tag", (tmp_path / "absent",))]
        with pytest.raises(FileNotFoundError, match="absent"):
            list(workers.run_tasks(os.stat, tasks, 1, cluster.scheduler_address))
