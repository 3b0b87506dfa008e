"""The examples in docstrings and in the manual."""

import doctest
import pkgutil
import re
import runpy
import shlex
from importlib import import_module

import docx
import pytest
from helpers import ROOT, command

import clincompare as cc
from clincompare.data.reading import files
from clincompare.evaluation import metrics


def blocks_of(page, language):
    text = (ROOT / f"docs/{page}.md").read_text("utf-8")
    return re.findall(rf"(?s)```{language}\n(.*?)```", text)


def run_python_of(*pages):
    """The names that these pages' examples define, when they are run in order."""
    names = {"__name__": "__main__"}
    for page in pages:
        for block in blocks_of(page, "python"):
            exec(block, names)
    return names


def commands_of(page):
    """The arguments of each `clincompare` command on that page."""
    blocks = [block for block in blocks_of(page, "sh") if block.startswith("clincompare ")]
    return [shlex.split(block.replace("\\\n", ""))[1:] for block in blocks]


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
