"""The examples in docstrings and in the manual."""

import doctest
import pkgutil
import re
import runpy
from importlib import import_module

import docx
import pandas as pd
import pytest
from helpers import ROOT, command

import clincompare as cc
from clincompare.data.reading import files
from clincompare.evaluation import metrics

EXAMPLES = runpy.run_path(ROOT / "docs/pictures.py")
blocks_of, commands_of = EXAMPLES["blocks_of"], EXAMPLES["commands_of"]
run_python_of = EXAMPLES["run_python_of"]


def test_docstrings():
    n_attempted = 0
    for module in pkgutil.walk_packages(cc.__path__, "clincompare."):
        if "__main__" not in module.name:
            found = doctest.testmod(import_module(module.name))
            assert found.failed == 0, module.name
            n_attempted += found.attempted
    assert n_attempted > 0


@pytest.mark.slow
def test_the_manual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The manual adds to these tables.
    monkeypatch.setattr(metrics, "BY_NAME", dict(metrics.BY_NAME))
    monkeypatch.setattr(files, "READERS", dict(files.READERS))
    names = run_python_of("library", "extending")
    assert cc.Results.load("my_results").summary().equals(names["results"].summary())


def test_the_page_on_follow_up():
    names = run_python_of("follow-up")
    assert names["results"].intervals("harrell_c")["low"]["cox"] > 0.5


def test_the_page_on_regression():
    names = run_python_of("regression")
    assert names["results"].failures.empty


def test_the_page_on_classes():
    names = run_python_of("classes")
    assert names["results"].failures.empty


@pytest.mark.slow
@pytest.mark.parametrize(
    "number, headline, words",
    [
        (0, "The model did not hold on breast_german.csv", ["Tumour size", "Corrected for opt"]),
        (1, "The model did not hold on breast_rotterdam.csv", ["ln(nodes + 1)", "Left alone"]),
        (2, "Recommended for the risk of 'death'", ["pooled over 34", "Urine copper"]),
    ],
)
def test_a_worked_example_gives_its_word_file_and_its_model(number, headline, words, tmp_path):
    arguments = commands_of("examples")[number]
    done = command(*arguments, "--samples", 12, "--out", tmp_path, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    document = docx.Document(tmp_path / "report.docx")
    assert headline in document.paragraphs[2].text
    text = "".join(document.element.itertext())
    assert [each for each in words if each not in text] == []
    patients = ROOT / next(each for each in arguments if "followed/" in each)
    assert cc.Model.load(tmp_path / "model").predict(patients)["risk"].between(0, 1).all()


def rows_of_table(page, first_heading):
    """The cells of the table on that page that begins with this heading."""
    text = (ROOT / f"docs/{page}.md").read_text("utf-8")
    table = re.search(rf"(?m)^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)", text)[1]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]


@pytest.mark.slow
def test_the_first_study_gives_the_risks_on_its_page(tmp_path):
    compare, predict = commands_of("first-study")
    compare[1] = ROOT / compare[1]
    # The saved model does not depend on the number of samples, or on the other methods.
    done = command(*compare, "--samples", 12, "--methods", "ridge_logistic", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    (tmp_path / "new_patients.csv").write_text(blocks_of("first-study", "text")[-1])
    done = command(*predict, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    risks = pd.read_csv(tmp_path / "risks.csv", keep_default_na=False)
    found = [
        [str(each.row), each.id, f"{each.risk:.2f}", each.flags] for each in risks.itertuples()
    ]
    assert found == rows_of_table("first-study", "row")


@pytest.mark.slow
def test_the_worked_example_of_the_test_gives_the_table_on_its_page():
    pairs = run_python_of("inference")["results"].differences("error", margin=0.02)
    for pair, cells in zip(pairs.itertuples(), rows_of_table("inference", "Pair"), strict=True):
        numbers = " ".join(cells[1:3]).replace("−", "-").replace("to", "").split()
        in_points = [100 * pair.difference, 100 * pair.low, 100 * pair.high]
        assert [float(each) for each in numbers] == pytest.approx(in_points, abs=0.1)
        assert cells[-1] == pair.verdict


def test_the_example_coefficients_are_our_own_fit():
    study = cc.load_study("followed/breast_german")
    text = "size + grade + log(nodes + 1) + log(pgr + 1) + hormone_therapy"
    fitted = cc.fit_final(cc.formula(text, references={"size": "up to 20 mm"}), study)
    stored = cc.Model.from_coefficients(ROOT / "data/german_coefficients.csv")
    gaps = stored.equation()["coefficient"] - fitted.equation()["coefficient"]
    assert gaps.abs().max() < 0.0005


def test_the_readmes_findings_are_those_of_the_reports():
    refreshed = runpy.run_path(ROOT / "docs/findings.py")["refreshed"]
    readme = (ROOT / "README.md").read_text("utf-8")
    assert refreshed(readme) == readme, "Run `make readme`."
    edited = readme.replace("error rates replicate", "error rates differ")
    assert edited != readme and refreshed(edited) == readme
