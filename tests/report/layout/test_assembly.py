"""A step that is run again replaces what it wrote, and puts the steps below it out of date."""

import pandas as pd
import pytest

from clincompare.report.layout.assembly import Paper


def run_step(paper, name, text, settings=()):
    paper.step(name, "comparison", settings)
    paper.text(text)


@pytest.fixture
def paper(tmp_path):
    paper = Paper(tmp_path)
    run_step(paper, "first", "One.", [1])
    run_step(paper, "second", "Two.")
    return paper


def test_a_step_that_is_run_again_keeps_its_place(paper):
    run_step(paper, "first", "One.", [1])
    assert [block.content for block in paper.sections["comparison"].blocks] == ["One.", "Two."]
    paper.write("Title")


@pytest.mark.parametrize("text, settings", [("Changed.", [1]), ("One.", [2])])
def test_a_step_below_a_change_is_refused_until_it_is_run_again(paper, text, settings):
    run_step(paper, "first", text, settings)
    with pytest.raises(ValueError, match="'second' is out of date"):
        paper.write("Title")
    assert not (paper.folder / "report.html").exists()
    run_step(paper, "second", "Two.")
    paper.write("Title")
    assert text in (paper.folder / "report.html").read_text("utf-8")


def test_a_step_that_is_run_again_removes_its_files(paper):
    paper.table("counts", pd.DataFrame({"n": [1]}), "Counts.")
    paper.place_for("model").mkdir()
    written = [paper.folder / "tables/counts.csv", paper.folder / "model"]
    assert all(path.exists() for path in written)
    run_step(paper, "second", "Two.")
    assert not any(path.exists() for path in written)
