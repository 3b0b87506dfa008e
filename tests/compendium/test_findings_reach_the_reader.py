"""Whole reports: what they found is in the parts that people take away."""

import os

import nbformat
import numpy as np
import pandas as pd
import pytest
from helpers import STUDY_INPUTS, clinic_table, command
from nbclient import NotebookClient

from clincompare.compendium.notebook_files import read_notebook, tagged

pytestmark = pytest.mark.slow

SMALL = ["--outcome", "event", "--positive", "yes", "--samples", "12", "--workers", "1"]


def compare(file, out, *options):
    done = command("compare", file, *SMALL, "--out", out, *options)
    assert done.returncode == 0, done.stderr
    return (out / "report.html").as_uri()


@pytest.fixture(scope="module")
def with_a_score(tmp_path_factory):
    out = tmp_path_factory.mktemp("score")
    options = ["--methods", "lda", "--score", "calculator", "--threshold", "0.025"]
    return out, compare(STUDY_INPUTS / "score.csv", out, *options)


def test_a_score_in_percent_is_a_risk_and_is_called_miscalibrated(with_a_score, page):
    out, address = with_a_score
    found = pd.read_csv(out / "tables/score.csv", index_col="metric")["estimate"]
    measures = ["calibration_intercept", "calibration_slope", "brier"]
    np.testing.assert_allclose(found[measures], [-1.27, 0.44, 0.252], atol=0.005)
    page.goto(address)
    assert "The score 'calculator' is miscalibrated" in page.inner_text(".headline")
    assert "Its risks are too high" in page.inner_text("#results")


def test_the_slider_opens_between_two_whole_percents(with_a_score, page):
    page.goto(with_a_score[1])
    assert page.inner_text("#slider output") == page.input_value("#slider input") == "2.5"


def test_the_internal_intercept_is_not_in_the_main_table(with_a_score):
    headings = " ".join(pd.read_csv(with_a_score[0] / "tables/ranking.csv"))
    assert "slope" in headings and "intercept" not in headings


def test_a_leak_and_a_failed_validation_reach_the_results_the_model_and_predict(tmp_path, page):
    for name, seed, shift in [("a.csv", 0, 0), ("b.csv", 1, -0.45)]:
        table = clinic_table(300, seed)
        ill = table.pop("dx") == "ill"
        biopsy = ill + np.random.default_rng(seed).normal(shift, 0.25, 300)
        table = table.assign(biopsy=biopsy.round(2), event=np.where(ill, "yes", "no"))
        table.drop(columns="patient").to_csv(tmp_path / name, index=False)
    options = ["--methods", "lda", "--validate", tmp_path / "b.csv"]
    page.goto(compare(tmp_path / "a.csv", tmp_path / "out", *options))
    done = command("predict", "out", "b.csv", "--out", "risks.csv", cwd=tmp_path)
    for text in (page.inner_text("#results"), page.inner_text("#model"), done.stderr):
        assert "'biopsy'" in text and "The model did not hold on b.csv" in text
    assert "The model did not hold on b.csv" in page.inner_text(".headline")


def test_cells_that_are_run_again_replace_what_they_wrote(tmp_path, page):
    clinic_table(120).to_csv(tmp_path / "a.csv", index=False)
    notebook = read_notebook("03_own_data")
    tagged(notebook, "parameters")[0].source += (
        "\nfile, outcome, positive, output_dir = 'a.csv', 'dx', 'ill', 'out'"
        "\nmethods, n_samples, n_jobs, threshold = 'lda', 8, 1, 0.1"
    )
    request = tagged(notebook, "request")[0].source
    first = next(i for i, cell in enumerate(notebook.cells) if "act_at = " in cell.source)
    again = [nbformat.v4.new_code_cell(c.source) for c in notebook.cells[first:] if "outputs" in c]
    notebook.cells += [nbformat.v4.new_code_cell(f"threshold = 0.3\n{request}"), *again]
    client = NotebookClient(notebook, kernel_name="python3")
    client.execute(cwd=tmp_path, env=os.environ | {"HOME": str(tmp_path)})
    page.goto((tmp_path / "out/report.html").as_uri())
    text = page.inner_text("body")
    assert text.count("The threshold is 30%") == 1 and "threshold of 10%" not in text
    assert "The threshold is 10%" not in text and text.count("Recommended:") == 1
