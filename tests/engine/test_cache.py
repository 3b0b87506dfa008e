import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import ROOT, posix_only, run, toy_study
from sklearn.linear_model import LogisticRegression

import clincompare as cc
from clincompare.classifiers import KNN, LDA
from clincompare.data.outcome import TwoClasses
from clincompare.engine import comparison

STUDY = toy_study()
PLAN = cc.cross_validation(STUDY, 4)


@pytest.fixture
def n_fitted(tmp_path, monkeypatch):
    """Compare through a cache, and return how many fits were really made."""
    made, run_tasks = [], comparison.run_tasks

    def counting(function, tasks, *rest):
        return run_tasks(function, (made.append(task) or task for task in tasks), *rest)

    def count(methods, study=STUDY, plan=PLAN):
        made.clear()
        run(methods, study, plan, cache=tmp_path)
        return len(made)

    monkeypatch.setattr(comparison, "run_tasks", counting)
    return count


def test_other_weights_are_other_fits(n_fitted):
    methods = {"ridge": LogisticRegression()}

    def weighted(weights):
        return STUDY.with_outcome(TwoClasses(STUDY.y, weights))

    assert n_fitted(methods) == 4
    assert n_fitted(methods, weighted(1 + STUDY.y)) == 4
    assert n_fitted(methods, weighted(1.0 + STUDY.y)) == 0
    assert n_fitted(methods, weighted(2 - STUDY.y)) == 4


def test_only_what_is_new_is_computed(n_fitted):
    assert n_fitted({"knn": KNN(3)}) == 4
    assert n_fitted({"knn": KNN(3)}) == 0
    assert n_fitted({"lda": LDA(), "knn": KNN(3)}) == 4
    assert n_fitted({"knn": KNN(3)}, plan=cc.cross_validation(STUDY, 4, 2)) == 4
    assert n_fitted({"knn": KNN(5)}) == 4
    assert n_fitted({"knn": KNN(3)}, plan=cc.Plan(PLAN.kind, PLAN.train, PLAN.groups, 1)) == 4
    changed = STUDY.X.copy()
    changed.iloc[7, 1] += 1e-9
    assert n_fitted({"knn": KNN(3)}, cc.Study(changed, STUDY.y)) == 4


def test_a_change_to_a_helper_in_a_notebook_recomputes(n_fitted):
    source = (
        "def cut(): return {}\nclass Mine(LDA):\n def predict(self, X): return 1 * (X[0] > cut())"
    )
    for value, expected in ((0, 4), (0, 0), (1, 4)):
        names = {"LDA": LDA, "__name__": "__main__"}
        exec(source.format(value), names)
        assert n_fitted({"mine": names["Mine"]()}) == expected


@pytest.mark.slow
def test_a_change_to_a_kernel_recomputes_its_classifiers_alone(tmp_path):
    shutil.copytree(
        ROOT / "src", tmp_path, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True
    )
    script = (
        "import clincompare as cc; from clincompare.engine.fingerprint import fingerprint as f\n"
        "r = cc.rosters.adler(); print(f(r['lda']), f(r['bagging']))"
    )

    def digests():
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path).split()

    before, file = digests(), tmp_path / "clincompare/classifiers/kernels/grower.py"
    file.write_text(file.read_text().replace("counts[row] > 0", "counts[row] > 1"))
    after = digests()
    assert after[0] == before[0] and after[1] != before[1]


def test_damaged_entries_are_recomputed(n_fitted, tmp_path):
    n_fitted({"lda": LDA()})
    a, b, c, d = tmp_path.rglob("*.gz")
    a.write_bytes(a.read_bytes()[:-9])
    b.write_bytes(b"")
    c.write_bytes(d.read_bytes())
    assert [n_fitted({"lda": LDA()}) for _ in range(2)] == [3, 0]


def test_a_full_disk_keeps_what_was_finished(n_fitted, tmp_path, monkeypatch):
    write = Path.write_bytes

    def room_for_two(path, content):
        if len(list(tmp_path.rglob("*.gz"))) < 2:
            return write(path, content)
        write(path, content[:10])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(OSError, match="cache in .*No space left"):
        patch.setattr(Path, "write_bytes", room_for_two)
        n_fitted({"lda": LDA()})
    assert not list(tmp_path.rglob("*.part"))
    assert n_fitted({"lda": LDA()}) == 2


# After its first few fits, each worker hangs or dies if the environment says so.
SCRIPT = """
import os, sys, time
import clincompare as cc

class Troubled(cc.classifiers.RandomForest):
    def fit(self, X, y):
        sys.n_fits = getattr(sys, "n_fits", 0) + 1
        if sys.n_fits > 3 and os.environ["TROUBLE"]:
            time.sleep(3 if os.environ["TROUBLE"] == "die" else 600)
            os._exit(1)
        return super().fit(X, y)

study = cc.load_study("adrc")
results = cc.compare({"m": Troubled(20)}, study, cc.bootstrap(study, 20), 2, sys.argv[1] or None)
print(results.predictions.to_csv())
"""


def start(cache, trouble=""):
    return subprocess.Popen(
        [sys.executable, "-c", SCRIPT, str(cache)],
        env=os.environ | {"TROUBLE": trouble},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.fixture(scope="module")
def undisturbed():
    output = start("").communicate()[0]
    assert output.count("\n") > 400
    return output


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT", None], ids=["kill", "ctrl-c", "dead worker"])
def test_a_stopped_run_resumes_to_the_same_predictions(stop, undisturbed, tmp_path):
    process = start(tmp_path, "hang" if stop else "die")
    while len(list(tmp_path.rglob("*.gz"))) < 6 and process.poll() is None:
        time.sleep(0.05)
    if stop:
        os.killpg(process.pid, signal.Signals[stop])
    errors = process.communicate(timeout=120)[1]  # The hung fits would take 600 seconds.
    assert process.returncode and (stop or "A worker process died" in errors)
    finished = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.gz")}
    assert 3 <= len(finished) < 21
    assert start(tmp_path).communicate()[0] == undisturbed
    assert finished == {path: path.stat().st_mtime_ns for path in finished}


@pytest.mark.slow
def test_two_runs_share_a_folder(undisturbed, tmp_path):
    assert [p.communicate()[0] for p in [start(tmp_path), start(tmp_path)]] == [undisturbed] * 2
    assert len([path for path in tmp_path.rglob("*") if path.is_file()]) == 21
