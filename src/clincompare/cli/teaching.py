"""The instructor's commands: `course` and `grade`."""

import argparse
from typing import Any

from . import flags
from .flags import SEVERAL, path


def add_course(commands: Any) -> None:
    """Add `course`."""
    add = flags.add_command(commands, "course", course).add_argument
    add("--out", required=True, type=path, metavar="DIR", help="the students' folder")
    add("--seed", type=int, help="a variant with other splits, samples and problems")
    add("--cohort", help="a variant of lesson 4: paquid, adrc or simulated_mci")
    add("--key", type=path, metavar="DIR", help="also write the lessons with their answers")


def course(arguments: argparse.Namespace) -> int:
    """Write the students' notebooks, with the library and data that they need."""
    from ..course.student_copy import build_course

    build_course(arguments.out, _variant(arguments), arguments.key)
    print(f"The students' folder is {arguments.out}")
    if arguments.key:
        print(f"The answer key is {arguments.key}")
    return 0


def add_grade(commands: Any) -> None:
    """Add `grade`."""
    parser = flags.add_command(commands, "grade", grade)
    add = parser.add_argument
    add("folder", type=path, metavar="FOLDER", help="a folder, a zip file or one notebook")
    add("--out", required=True, type=path, metavar="FILE.csv", help="gets the marks")
    add("--lessons", **SEVERAL, type=int, metavar="N", help="default: those that anyone worked in")
    add("--seed", type=int, help="the variant that was set (default: as each notebook says)")
    add("--cohort", help="the cohort of that variant")
    add("--timeout", type=float, default=10, metavar="SECONDS", help="for each exercise (10)")
    flags.add_workers(parser)


def grade(arguments: argparse.Namespace) -> int:
    """Mark students' notebooks. This runs their code, with your rights."""
    from ..course import grading
    from ..course.mark_sheets import require_room, write_sheets

    beside = require_room(arguments.out)
    marked = grading.grade(
        arguments.folder,
        arguments.lessons,
        _variant(arguments) or None,
        arguments.timeout,
        flags.workers(arguments),
        skip=[beside],
    )
    print(*write_sheets(marked, arguments.out), sep="\n")
    return 0


def _variant(arguments: argparse.Namespace) -> dict[str, Any]:
    """The lessons' parameters that were typed."""
    variant = {}
    for name in ("seed", "cohort"):
        if getattr(arguments, name) is not None:
            variant[name] = getattr(arguments, name)
    return variant
