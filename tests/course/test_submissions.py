"""Whose work each file is, and where a written answer stands. Nothing is run."""

import json
import zipfile
from functools import cache
from io import BytesIO

import pytest

from clincompare.compendium.jobs import LESSONS
from clincompare.course import unpacking
from clincompare.course.student_copy import student_notebook
from clincompare.course.submissions import Cell, Work, read_class
from clincompare.course.written import lesson_number, questions, written_answer


@cache
def lesson_file(number):
    return json.dumps(student_notebook(list(LESSONS)[number - 1], {})).encode()


def content(held):
    """A number stands for that lesson, a dict for a zip file, and bytes for themselves."""
    if isinstance(held, int):
        return lesson_file(held)
    if isinstance(held, bytes):
        return held
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, inner in held.items():
            archive.writestr(name, content(inner))
    return packed.getvalue()


def write(folder, files):
    for name, held in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content(held))
    return folder


def read(path):
    """Each student's lessons, and the notes on those who have any."""
    lessons = {}
    notes = {}
    for each in read_class(path):
        assert each.student not in lessons
        lessons[each.student] = sorted(lesson_number(work.lesson) for work in each.works)
        if each.notes:
            notes[each.student] = " ".join(each.notes)
    return lessons, notes


def test_copies_are_one_students_and_doubtful_names_are_noted(tmp_path):
    files = {
        "ann_lesson1.ipynb": 1,
        "ann_lesson1 (1).ipynb": 1,
        "Ann_lesson1-Copy1.ipynb": 1,
        "bob_lesson1_training_error.ipynb": 1,
        "Lesson 2 - bob.ipynb": 2,
        "bob_lesson3_final.ipynb": 3,
        "lesson12345.ipynb": 1,
        "lesson22345.ipynb": 2,
        "lesson1.ipynb": 1,
        "lesson1 (1).ipynb": 1,
        "cy_lesson1.pdf": b"%PDF",
        "lesson4/di.ipynb": 4,
        "lesson4/ed.ipynb": 4,
    }
    lessons, notes = read(write(tmp_path, files))
    assert lessons == {
        "Ann": [1, 1, 1],
        "bob": [1, 2],
        "bob_final": [3],
        "lesson12345": [1],
        "lesson22345": [2],
        "lesson1.ipynb": [1],
        "lesson1 (1).ipynb": [1],
        "cy": [],
        "di": [4],
        "ed": [4],
    }
    assert set(lessons) - set(notes) == {"bob", "cy", "di", "ed"}
    assert "taken to be one student's" in notes["Ann"] and "as bob." in notes["bob_final"]
    assert "ambiguous" in notes["lesson12345"] and "whose" in notes["lesson1.ipynb"]


def test_litter_is_no_student_and_other_files_are_named(tmp_path):
    litter = ["desktop.ini", "Thumbs.db", ".DS_Store", "~$marks.xlsx", "__pycache__/a.pyc"]
    others = ["list.csv", "first_files/written.html", "random.py", "syllabus.pdf"]
    write(tmp_path, {"ann.ipynb": 1, **dict.fromkeys(litter + others, b"")})
    with pytest.warns(UserWarning, match=r"so not random.py and syllabus.pdf\.$"):
        assert read(tmp_path) == ({"ann": [1]}, {})


def test_work_in_a_folder_named_clincompare_is_found_but_not_the_librarys_solutions(tmp_path):
    files = {
        "ann/clincompare/lesson1.ipynb": 1,
        "ann/clincompare/clincompare/bundled/notebooks/lessons/lesson2.ipynb": 2,
        "bob.zip": {"clincompare/lesson1.ipynb": 1, "clincompare/bundled/lesson2.ipynb": 2},
    }
    assert read(write(tmp_path, files)) == ({"ann": [1], "bob": [1]}, {})


MOODLE = {
    "Zoë Müller_4021_assignsubmission_file/lesson1_training_error.ipynb": 1,
    "Zoë Müller_4021_assignsubmission_onlinetext/onlinetext.html": b"Sorry it is late",
    "Bob Ray_4022_assignsubmission_file_/work.zip": {"a/lesson1.ipynb": 1, "a/lesson2.ipynb": 2},
    "Cy Day_4023_assignsubmission_file_lesson1 (1).ipynb": 1,
    "Di Fox_4024_assignsubmission_file/answers.pdf": b"%PDF",
}
CANVAS = {
    "mullerzoe_5501_880123_lesson1_training_error.ipynb": 1,
    "mullerzoe_5501_880124_lesson2_bootstrap-1.ipynb": 2,
    "raybob_LATE_5502_880125_work.zip": {"lesson1.ipynb": 1},
    "foxdi_5504_text.html": b"Sorry",
}


@pytest.mark.parametrize(
    "download, expected",
    [
        (MOODLE, {"Zoë Müller": [1], "Bob Ray": [1, 2], "Cy Day": [1], "Di Fox": []}),
        (CANVAS, {"mullerzoe": [1, 2], "raybob": [1], "foxdi": []}),
        (
            {"class/ann/a.ipynb": 1, "class/bob.ipynb": 2, "__MACOSX/class/._bob.ipynb": b""},
            {"ann": [1], "bob": [2]},
        ),
    ],
    ids=["Moodle", "Canvas", "a zipped folder"],
)
def test_a_download_is_read_zipped_or_not(download, expected, tmp_path):
    write(tmp_path / "zipped", {"STAT1-Week 1-77.zip": download})
    assert read(tmp_path / "zipped/STAT1-Week 1-77.zip") == (expected, {})
    if download in (MOODLE, CANVAS):
        assert read(tmp_path / "zipped") == (expected, {})
        assert read(write(tmp_path / "unzipped", download)) == (expected, {})


def test_a_student_is_followed_across_downloads_and_namesakes_are_kept_apart(tmp_path):
    files = {
        "week 1.zip": {
            "Ann Lee_11_assignsubmission_file/a.ipynb": 1,
            "Bob Ray_12_assignsubmission_file/a.ipynb": 1,
            "Bob Ray_13_assignsubmission_file/a.ipynb": 1,
        },
        "week 2.zip": {"Ann Lee_21_assignsubmission_file/a.ipynb": 2},
        "submissions.zip": {"liwei_501_9001_a.ipynb": 1},
        "submissions (1).zip": {"liwei_502_9002_a.ipynb": 2},
        "cy/work_2026_1230_a.ipynb": 1,
        "di/work_2026_1230_a.ipynb": 1,
    }
    lessons, notes = read(write(tmp_path, files))
    apart = {"Bob Ray (12)": [1], "Bob Ray (13)": [1], "liwei (501)": [1], "liwei (502)": [2]}
    assert lessons == {"Ann Lee": [1, 2], "cy": [1], "di": [1], **apart}
    assert set(notes) == set(apart) and "More than one student" in notes["liwei (501)"]


def test_one_notebook_or_one_students_folder_is_one_student(tmp_path):
    own = {"lesson1_training_error.ipynb": 1, "lesson2.ipynb": 2, "manual/report.md": b""}
    write(tmp_path, {"ann_lesson1.ipynb": 1, "bob.zip": own})
    write(tmp_path / "cy", own)
    assert read(tmp_path / "ann_lesson1.ipynb") == ({"ann": [1]}, {})
    assert read(tmp_path / "bob.zip")[0] == {"bob": [1, 2]}
    assert read(tmp_path / "cy")[0] == {"cy": [1, 2]}


def test_a_zip_file_writes_nothing_outside_the_temporary_folder(tmp_path, monkeypatch):
    scratch = tmp_path / "deep/scratch"
    scratch.mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    monkeypatch.setattr(unpacking, "MOST_BYTES", 10**6)
    nested = 1
    for _ in range(unpacking.MOST_NESTED_ZIPS + 1):
        nested = {"a.zip" if isinstance(nested, dict) else "a.ipynb": nested}
    files = {
        "ann.zip": {"../../up.ipynb": 1, f"{tmp_path}/absolute.ipynb": 2, "a\\b.ipynb": 3},
        "bob.zip": {"large.ipynb": b" " * (10**6 + 1), "small.ipynb": 1},
        "cy.zip": nested,
    }
    write(tmp_path / "class", files)
    before = set(tmp_path.rglob("*"))
    lessons, notes = read(tmp_path / "class")
    assert set(tmp_path.rglob("*")) == before
    assert lessons == {"ann": [1, 2, 3], "bob": [1], "cy": []}
    assert "more than 1 MB" in notes["bob"] and "other zip files" in notes["cy"]


@pytest.mark.parametrize("keeps_ids", [True, False])
@pytest.mark.parametrize("lesson", LESSONS)
def test_a_written_answer_outlives_its_questions_cell(lesson, keeps_ids):
    written = [question for question in questions(lesson) if not question.name]
    texts = {question.answer_id: f"My answer to {question.number}" for question in written}
    for question in written:
        cells = []
        for cell in student_notebook(lesson, {}).cells:
            if question.heading not in cell.source:
                source = texts.get(cell.id, cell.source)
                cells.append(Cell(cell.cell_type, source, cell.id if keeps_ids else ""))
        found = written_answer(Work("", lesson, {}, cells), question)
        assert texts[question.answer_id] in found
        # Without ids, nothing separates two answers whose questions stood side by side.
        assert set(found.split("\n\n")) <= set(texts.values())
        assert found == texts[question.answer_id] or not keeps_ids
