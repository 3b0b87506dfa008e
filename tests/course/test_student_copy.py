"""The students' folder, as an instructor builds it and a student installs it."""

import os
import re
import subprocess
import sys

import nbformat
import pytest
from helpers import ROOT, source_files

from clincompare import cli
from clincompare.compendium.jobs import JOBS, LESSONS
from clincompare.compendium.notebook_files import read_notebook, tagged
from clincompare.course.key import exercises
from clincompare.course.student_copy import CAPSTONE, FINISHED
from clincompare.course.trials import written

pytestmark = pytest.mark.slow

VARIANT = {"seed": 77, "cohort": "adrc"}
# The studies' own tests run them with every method.
SMALL = {
    "01_glaucoma_bootstrap": {"methods": "lda,knn", "n_samples": 2},
    "02_mci_cross_validation": {"methods": "lda,logistic"},
    "04_test_calibration": {"n_datasets": 3},
    "05_many_tables": {"n_repeats": 1},
    "06_follow_up": {"n_repeats": 1},
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    out = tmp_path_factory.mktemp("handed out") / "course"
    options = ["--seed", "77", "--cohort", "adrc", "--key", str(out.with_name("key"))]
    assert cli.main(["course", "--out", str(out), *options]) == 0
    return out


def notebook_in(folder, name):
    return nbformat.read(folder / f"{name.split('/')[-1]}.ipynb", 4)


def outputs(notebook):
    found = []
    for cell in notebook.cells:
        found += cell.get("outputs", [])
    return found


def pictures(notebook):
    return sum("image/png" in output.get("data", {}) for output in outputs(notebook))


def text_of(notebook):
    return "\n".join(cell.source for cell in notebook.cells)


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_has_no_solution_or_output(lesson, course):
    copy = notebook_in(course, lesson)
    key = notebook_in(course.with_name("key"), lesson)
    secrets = ["Rubric"]
    for cell in tagged(key, "solution"):
        secrets.append(cell.source.split('"""')[-1].strip())  # What follows any docstring.
    for secret in secrets:
        assert secret in text_of(key) and secret not in text_of(copy)
    assert not outputs(copy)
    assert "seed = 77" in tagged(copy, "parameters")[0].source
    assert tagged(copy, "problem") == tagged(key, "problem")
    assert tagged(copy, "problem") != tagged(read_notebook(lesson), "problem")


def test_the_folder_holds_neither_the_key_nor_the_inputs_that_mark(course):
    assert not list(course.rglob("lesson*.py")) and not list(course.glob("*/**/lesson*"))
    script = (
        "from clincompare.course import marking, trials\n"
        f"for name in {list(exercises())}:\n"
        "    print(*map(trials.written, marking._practice(name).inputs), sep='|')"
    )
    held = subprocess.check_output([sys.executable, "-c", script], cwd=course, text=True)
    for line, each in zip(held.splitlines(), exercises().values(), strict=True):
        practice = each.trial(VARIANT, "practice").inputs
        marking = each.trial(VARIANT, "marking").inputs
        assert line.split("|") == list(map(written, practice))
        assert len(set(map(written, marking)) - set(line.split("|"))) > 20


def test_the_folder_holds_every_file_of_the_library(course):
    assert source_files(course / "clincompare") == source_files(ROOT / "src/clincompare")


def test_the_studies_have_their_results_and_every_link_leads_somewhere(course):
    assert all(pictures(notebook_in(course, name)) > 2 for name in FINISHED)
    for path in [*course.glob("*.ipynb"), course / "README.md", *course.glob("manual/*.md")]:
        links = re.findall(r"\]\(([\w./-]+)(?:#[^)]*)?\)", path.read_text("utf-8"))
        assert [link for link in links if not (path.parent / link).exists()] == [], path


def test_the_key_is_never_put_into_the_students_folder(tmp_path, capsys):
    assert cli.main(["course", "--out", str(tmp_path), "--key", str(tmp_path / "key")]) == 1
    assert "handed out" in capsys.readouterr().err and not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def as_a_student(course):
    """Runs a command in the folder, in a fresh environment that has what its README installs."""
    clean = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}
    clean |= {"JUPYTER_PREFER_ENV_PATH": "1", "JUPYTER_DATA_DIR": str(course.with_name("jupyter"))}

    def run(program, *arguments):
        program = sys.executable if program == "python3" else course / program
        line = [program, *arguments]
        done = subprocess.run(line, cwd=course, env=clean, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    *installing, opening = re.findall(r"(?m)^    (.+)", (course / "README.md").read_text())
    for line in [*installing, f"{opening} --version"]:
        run(*line.split())
    assert "clincompare" not in run(".venv/bin/pip", "list")
    return run


def run_all(as_a_student, course, name, parameters=()):
    stem = name.split("/")[-1]
    out = course.with_name("run")
    out.mkdir(exist_ok=True)
    given = ["-y", str(dict(parameters))] if parameters else []
    as_a_student(".venv/bin/papermill", f"{stem}.ipynb", out / f"{stem}.ipynb", *given)
    return notebook_in(out, name)


@pytest.mark.fresh
@pytest.mark.parametrize("lesson", LESSONS)
def test_run_all_on_an_untouched_lesson_draws_every_figure(lesson, course, as_a_student):
    notebook = run_all(as_a_student, course, lesson)
    assert pictures(notebook) == pictures(notebook_in(ROOT / "reports" / lesson, lesson)) > 0
    assert all(c.outputs[0].text.startswith("No answer yet") for c in tagged(notebook, "check"))
    assert not any(output.get("name") == "stderr" for output in outputs(notebook))


@pytest.mark.fresh
@pytest.mark.parametrize("name", FINISHED)
def test_a_study_runs_there(name, course, as_a_student):
    given = {**JOBS[FINISHED[name]].quick, **SMALL[name], "n_jobs": 1}
    assert pictures(run_all(as_a_student, course, name, given)) > 2


@pytest.mark.fresh
def test_the_capstone_writes_its_report_there(course, as_a_student):
    run_all(as_a_student, course, CAPSTONE, {"n_samples": 20, "baseline": ["age", "systolic"]})
    report = course / "scratch/own_data"
    assert "icu.csv" in (report / "report.html").read_text("utf-8")
    assert (report / "report.docx").exists()


@pytest.mark.fresh
def test_the_manuals_command_runs_there(course, as_a_student):
    asked = "icu.csv --outcome outcome --positive 1 --methods lda --samples 20 --workers 1"
    as_a_student(".venv/bin/python", "-m", "clincompare", "compare", *asked.split(), "--out", "r")
    assert (course / "r/report.html").exists()
