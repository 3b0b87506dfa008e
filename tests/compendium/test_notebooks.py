"""Every study's notebook at small size, and the committed ones as files."""

import json
import re

import nbformat
import pandas as pd
import papermill
import pytest
from helpers import ROOT, command, contents
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_score

import clincompare as cc
from clincompare.compendium import manifest
from clincompare.compendium.jobs import JOBS, STUDIES
from clincompare.compendium.notebook_files import cells_for, read_notebook, relink
from clincompare.compendium.runner import run_notebook


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    out = tmp_path_factory.mktemp("quick")
    done = command(
        "reproduce", "--quick", "--out", out, "--workers", 1, "--only", *STUDIES, "overview"
    )
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    before, after = done.stderr.split(f"The replications are ready to read, in {out / 'glaucoma'}")
    assert "mci_simulated" in before and "calibration" not in before and "calibration" in after
    return out


@pytest.mark.slow
@pytest.mark.parametrize("name", ["glaucoma", "mci_paquid", "mci_adrc", "mci_simulated"])
def test_a_replication_writes_its_tables(name, quick):
    roster = cc.rosters.adler() if name == "glaucoma" else cc.rosters.maroco()
    summary = pd.read_csv(quick / name / "tables/summary.csv")
    assert set(summary["method"]) == set(roster) and summary["accuracy"].between(0.4, 1).all()
    assert contents(quick / name).keys() >= {
        path for path in contents(ROOT / "reports" / name) if path.stem != "problems"
    }
    if name == "mci_simulated":
        assert not (quick / name / "tables/verdicts.csv").exists()
        assert all(
            "Simulated" in path.read_text("utf-8") for path in (quick / name / "tables").iterdir()
        )
    else:
        verdicts = pd.read_csv(quick / name / "tables/verdicts.csv")
        assert verdicts["claim"].nunique() == (9 if name == "glaucoma" else 7)
        assert not verdicts["obtained"].str.contains("no result").any()


@pytest.mark.slow
def test_the_calibration_and_the_overview(quick):
    level = pd.read_csv(quick / "calibration/tables/level.csv").set_index(["plan", "test"])["mean"]
    assert level["Bootstrap", "Wilcoxon"] > 0.5 > 0.15 > level["Bootstrap", "Influence"]
    width = pd.read_csv(quick / "calibration/tables/real_tests.csv", index_col=[0, 1, 2])
    width = width["median width"].sort_index()["Bootstrap", "Error"]
    assert width["Two-way"] > 1.3 * width["Influence"]
    assert (quick / "overview/00_overview.ipynb").read_text("utf-8").count('"image/png": "') == 4


@pytest.mark.slow
def test_many_tables_scores_every_method_on_every_table_and_counts_failures(quick):
    scores = pd.read_csv(quick / "many_tables/tables/scores.csv", index_col=["table", "method"])
    assert list(scores) == ["error", "auc", "brier", "n_failed"] and len(scores) == 3 * 33
    assert scores["n_failed"]["burns", "qda"] == 4
    assert (scores["error"].isna() == (scores["n_failed"] > 0)).all()
    study = cc.load_study("subarachnoid")
    plan, lda = cc.cross_validation(study, 2, 2, seed=2026), LinearDiscriminantAnalysis()
    aucs = cross_val_score(lda, pd.get_dummies(study.X), study.y, cv=plan, scoring="roc_auc")
    assert scores["auc"]["subarachnoid", "lda"] == pytest.approx(aucs.mean())
    verdicts = pd.read_csv(quick / "many_tables/tables/verdicts.csv")
    assert verdicts["claim"].nunique() == 7 and set(verdicts["verdict"]) == {"inconclusive"}


@pytest.mark.slow
def test_a_failed_run_names_its_cause_and_leaves_the_report_whole(quick):
    before = contents(quick / "glaucoma")
    done = command("reproduce", "--out", quick, "--only", "glaucoma", "-p", "methods=lda,ldaa")
    assert done.returncode == 1 and "Unknown method 'ldaa'" in done.stderr
    assert "Traceback" not in done.stderr and contents(quick / "glaucoma") == before


@pytest.mark.slow
def test_a_method_that_cannot_fit_is_reported_and_the_rest_is_made(tmp_path):
    # Two folds leave QDA ten cases, in one of them, for ten tests.
    given = {"cohort": "adrc", "n_folds": 2, "methods": "qda,lda", "n_jobs": 1}
    run_notebook("02_mci_cross_validation", tmp_path, given)
    assert pd.read_csv(tmp_path / "tables/summary.csv")["n_failed"].tolist() == [1, 0]
    assert "QDA needs more rows" in (tmp_path / "tables/problems.csv").read_text()
    assert (tmp_path / "tables/odds_ratios.csv").exists()


@pytest.mark.slow
def test_papermill_called_directly_refuses_a_mistyped_parameter(tmp_path):
    source = ROOT / "notebooks/01_glaucoma_bootstrap.ipynb"
    arguments = [source, tmp_path / "out.ipynb", {"n_sample": 3}]
    with pytest.raises(papermill.PapermillExecutionError, match="Unknown parameter 'n_sample'"):
        papermill.execute_notebook(*arguments, cwd=tmp_path, progress_bar=False)


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("notebooks/**/[0l]*.ipynb")), ids=lambda p: p.stem
)
def test_a_source_has_no_outputs_and_its_links_lead_somewhere(path):
    for cell in nbformat.read(path, 4).cells:
        assert not cell.get("outputs")
        for link in re.findall(r"\]\((\S+ipynb)\)", cell.source):
            assert (path.parent / link).exists(), link


@pytest.mark.parametrize("name", JOBS)
def test_a_committed_report_is_a_full_run_of_todays_notebook(name):
    folder = ROOT / "reports" / name
    job = JOBS[name]
    (path,) = folder.glob("*.ipynb")
    source = read_notebook(job.notebook)
    executed = nbformat.read(path, 4)
    for notebook in (source, executed):
        relink(notebook, lambda stem: None)
    injected = [cell.source for cell in executed.cells if cell.id == "injected-parameters"]
    assert [c.source for c in executed.cells if c.source not in injected] == [
        c.source for c in cells_for(source, job.full)
    ]
    assert "".join(injected).splitlines()[1:] == [f"{k} = {v!r}" for k, v in job.full.items()]
    for file, checksum in manifest.read(folder)["files_sha256"].items():
        assert manifest.checksum(folder / file) == checksum, file
    for file, checksum in manifest.read(folder)["data_sha256"].items():
        assert manifest.checksum(ROOT / "data" / file) == checksum, file
    assert not re.search(r'["\s]/(tmp|home|root|Users)/', json.dumps(executed))
