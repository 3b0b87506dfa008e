"""The own-data command and notebook, on tables and in surroundings that go wrong."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import psutil
import pytest
from helpers import ROOT, clinic_table, command, contents, eventually, posix_only, visits_table
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from clincompare.compendium.notebook_files import read_notebook, tagged

pytestmark = pytest.mark.slow

SMALL = ["--outcome", "dx", "--positive", "ill", "--samples", "8", "--workers", "1"]
PEOPLE = pd.DataFrame(
    {
        "code": [f"ZQ{7000 + 13 * n}" for n in range(30)],
        "wer": [f"{a}vexa {b}umbrix" for a in "BDFGHK" for b in "LMNPR"],
        "geb": pd.date_range("1941-03-17", periods=30, freq="401D").strftime("%Y-%m-%d"),
        "akte": (3_104_729 + 100_003 * np.arange(30)).astype(str),
    }
)


@pytest.fixture(scope="module")
def named_file(tmp_path_factory):
    """30 made-up people, twice each. One id is also typed in lower case."""
    table = visits_table(30).assign(**PEOPLE.loc[PEOPLE.index.repeat(2)].reset_index(drop=True))
    table.loc[0, "code"] = table.loc[0, "code"].lower()
    file = tmp_path_factory.mktemp("table") / "t.csv"
    table.to_csv(file, index=False)
    return file


def disclosed(*texts):
    everything = " ".join(texts).casefold()
    return [value for value in PEOPLE.to_numpy().ravel() if value.casefold() in everything]


def written(out):
    return [content.decode("latin-1") for content in contents(out).values()]


def test_repeated_patients_get_no_winner_and_stay_anonymous(named_file, tmp_path, page):
    done = command("compare", named_file, *SMALL, "--out", tmp_path, "--methods", "lda,knn")
    assert done.returncode == 0, done.stderr
    assert "Warning: Patients seem to have several rows" in done.stderr
    assert "UserWarning" not in done.stderr and ".py" not in done.stderr
    page.goto((tmp_path / "report.html").as_uri())
    assert "'code'" in page.inner_text("#warnings") and "--patient" in page.inner_text("#warnings")
    assert page.inner_text(".headline").startswith("No method is named")
    progress, _, ending = done.stderr.partition(page.inner_text(".headline"))
    assert "Writing: How well each method does" in progress
    assert ending.strip().startswith("Warning: Patients seem to have several rows")
    assert "neighbours" in page.inner_text("#comparison")
    assert "neighbours" not in page.inner_text("#conclusion")
    assert "rows together" not in page.inner_text("#methods")
    assert set(pd.read_csv(tmp_path / "tables/differences.csv")["verdict"]) == {"withheld"}
    assert disclosed(named_file.read_text()) and not disclosed(done.stderr, *written(tmp_path))


def test_with_the_patient_named_and_a_long_temporary_folder(named_file, tmp_path):
    long = tmp_path / ("t" * 93)
    long.mkdir()
    options = [*SMALL, "--out", tmp_path / "out", "--methods", "lda", "--patient", "code"]
    done = command("compare", named_file, *options, env=os.environ | {"TMPDIR": str(long)})
    assert done.returncode == 0, done.stderr
    report = (tmp_path / "out/report.html").read_text("utf-8")
    assert "30 patients" in report and "rows together" in report and 'id="warnings"' not in report
    # The paragraph on the checks gives their limits alone, and no all-clear.
    assert re.search(r"<p[^>]*>The table was checked [^.<]*\. These checks can[^.<]*\.</p>", report)
    assert not disclosed(done.stderr, *written(tmp_path / "out")) and not list(long.iterdir())


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@posix_only
@pytest.mark.parametrize(
    "stop, workers", [("SIGINT", "2"), ("SIGINT", "-1"), ("SIGTERM", "-1"), ("SIGKILL", "2")]
)
def test_a_stop_leaves_no_process_no_traceback_and_no_temporary_file(
    stop, workers, named_file, tmp_path
):
    options = [*SMALL, "--samples", "5000", "--workers", workers, "--out", tmp_path]
    with tempfile.TemporaryDirectory() as temporary:
        process = subprocess.Popen(
            [sys.executable, "-m", "clincompare", "compare", named_file, *options],
            env=os.environ | {"TMPDIR": temporary},
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        eventually(lambda: len(list(tmp_path.rglob("*.gz"))) > 500)  # The workers have begun.
        children = psutil.Process(process.pid).children(recursive=True)
        assert len(children) >= 3 and list(Path(temporary).iterdir())
        # A terminal sends Ctrl-C to the whole group; `kill` reaches one process.
        (os.killpg if stop == "SIGINT" else os.kill)(process.pid, signal.Signals[stop])
        errors = process.communicate(timeout=120)[1]
        assert process.returncode and "Traceback" not in errors, errors
        eventually(lambda: all(map(has_ended, children)) and not list(Path(temporary).iterdir()))
    assert [path.name for path in tmp_path.iterdir()] == [".cache"]


def test_no_folder_for_compiled_code(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(ROOT / "src/clincompare", tmp_path / "clincompare", ignore=ignore)
    # A file where each folder would go stops even the administrator.
    blocked = [tmp_path / "home", *(f.parent / "__pycache__" for f in package.rglob("__init__.py"))]
    for path in blocked:
        path.touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked[0] / "x"))
    script = "import clincompare as cc; print(cc.classifiers.KNN(1).fit([[0], [5]], [0, 1])"
    script += ".predict([[4]]), cc.__file__)"
    options = {"cwd": tmp_path, "env": os.environ | nowhere}
    assert command("--version", **options).returncode == 0
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, **options)
    assert printed.startswith(f"[1] {package}")


def by_hand(folder, **parameters):
    """Run the notebook as a reader does: with its first cell edited, and without our runner."""
    notebook = read_notebook("03_own_data")
    settings = {"outcome": "dx", "positive": "ill", "methods": "lda", "n_samples": 8, "n_jobs": 1}
    for name, value in (settings | {"output_dir": "~/out"} | parameters).items():
        tagged(notebook, "parameters")[0].source += f"\n{name} = {value!r}"
    client = NotebookClient(notebook, kernel_name="python3")
    return nbformat.writes(client.execute(cwd=folder, env=os.environ | {"HOME": str(folder)}))


def test_by_hand_an_edited_report_is_kept_and_a_failed_run_changes_nothing(tmp_path):
    clinic_table().to_csv(tmp_path / "a.csv", index=False)
    clinic_table(80).drop(columns="site").to_csv(tmp_path / "b.csv", index=False)
    out = tmp_path / "out"
    shown = by_hand(tmp_path, file="~/a.csv")
    assert "the parameter `categories`" in shown and "--categories" not in shown
    (out / "report.html").write_text("Edited")
    before = contents(out)
    with pytest.raises(CellExecutionError, match="Unknown method"):
        by_hand(tmp_path, file="b.csv", methods="forrest")
    assert contents(out) == before
    by_hand(tmp_path, file="b.csv")
    assert (out / "report.kept-1.html").read_text() == "Edited"
    assert "b.csv" in (out / "report.html").read_text("utf-8")
    assert [path.name for path in out.rglob("*.kept*")] == ["report.kept-1.html"]
