"""The process that runs a student's answers."""

import pytest

from clincompare import course
from clincompare.course.running import Task, run_tasks

LIBRARIES = ["numpy", "pandas", "matplotlib", "IPython"]


def libraries_loaded_after(*statements):
    answer = f"loaded = [name in sys.modules for name in {LIBRARIES}]"
    task = Task(["import sys", *statements, answer], "loaded", [])
    ((is_loaded,),) = run_tasks([task], seconds=10)
    return [name for name, loaded in zip(LIBRARIES, is_loaded, strict=True) if loaded]


def test_it_starts_with_numpy_alone():
    assert libraries_loaded_after() == ["numpy"]


@pytest.mark.slow
def test_an_answer_can_still_import_what_the_lessons_do():
    assert libraries_loaded_after("from clincompare.course import *") == LIBRARIES


def test_the_package_offers_the_lessons_names_and_no_others():
    for name in course.__all__:
        assert name in dir(course) and getattr(course, name).__name__ == name
    assert not hasattr(course, "show_nothing")
