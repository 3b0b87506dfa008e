"""Telling whose each file is, from its name, and saying where that is in doubt."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .._text import in_words
from ..compendium.jobs import LESSONS
from .unpacking import File, Parts

# "Ann Lee_4021_assignsubmission_file", as a folder or at the start of a file's name.
MOODLE = re.compile(r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_")
# "leeann_LATE_5501_880123_lesson1.ipynb": the student's number, and then the upload's.
CANVAS = re.compile(
    r"(?P<name>\D+?)(?:_LATE|_late)?_(?P<number>\d{3,})_(?:\d{3,}_.|(?:text|link)\.html$)"
)
# What browsers, Jupyter, Windows, macOS and Colab add to the name of a second copy.
COPY = re.compile(r"^copy of |(?: ?\(\d{1,2}\)|[ _-]+copy ?\d{0,2})+$", re.IGNORECASE)
SEPARATORS = r"[\s_.-]"
LESSON_AND_DIGITS = re.compile(r"lesson[ _-]?\d", re.IGNORECASE)
NOT_IN_A_FILE_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
LONGEST_NAME = 100


class Owner(NamedTuple):
    """What a file's path says of whose it is.

    Attributes
    ----------
    name : str
    entry : str
        The file or folder that the name was read from.
    number : str
        Moodle's or Canvas's number for the student, if the file is from there.
    numbered_in : tuple of str
        The download in which that number holds. Moodle gives a new one for each assignment.
    """

    name: str
    entry: str
    number: str = ""
    numbered_in: Parts = ()


class Pile(NamedTuple):
    """One student's files, and the doubts on whether they are one student's."""

    student: str
    files: list[File]
    doubts: list[str]


def sort_by_student(files: Sequence[File]) -> tuple[list[Pile], list[File]]:
    """A pile for each student whom the files name, and the files that name nobody."""
    canvas_downloads = _canvas_downloads(files)
    downloads = set(canvas_downloads)
    owners = []
    for file in files:
        owner = _platform_owner(file, canvas_downloads)
        owners.append(owner)
        if owner:
            downloads.add(owner.numbered_in)

    by_name: dict[Parts, list[tuple[Owner, File]]] = defaultdict(list)
    nameless = []
    for file, platform_owner in zip(files, owners, strict=True):
        holds_a_download = any(each[: len(file.parts)] == file.parts for each in downloads)
        is_in_a_download = file.parts[:-1] in downloads - {()}
        owner = platform_owner or (None if is_in_a_download else _owner_by_name(file))
        if holds_a_download:
            continue
        if owner:
            by_name[_words(owner.name)].append((owner, file))
        elif not file.is_folder:
            nameless.append(file)

    piles = []
    for owned in by_name.values():
        piles += _piles_of_one_name(owned)
    _doubt_similar_names(piles, by_name)
    return piles, nameless


def as_file_name(name: str) -> str:
    """A student's name as one that the file of feedback can have on any system."""
    composed = unicodedata.normalize("NFC", name)  # macOS stores "ë" as two characters.
    return NOT_IN_A_FILE_NAME.sub("_", composed)[:LONGEST_NAME]


def _canvas_downloads(files: Sequence[File]) -> set[Parts]:
    """The folders that are Canvas's. A student's own "work_2026_1230_a.ipynb" only looks so."""
    numbers = defaultdict(set)
    for file in files:
        for depth, part in enumerate(file.parts):
            match = CANVAS.match(part)
            if match and not MOODLE.match(part):
                numbers[file.parts[:depth]].add(match["number"])
                break
    downloads = set()
    for folder, found in numbers.items():
        if not folder or len(found) > 1 or folder[-1].lower().startswith("submissions"):
            downloads.add(folder)
    return downloads


def _platform_owner(file: File, canvas_downloads: set[Parts]) -> Owner | None:
    for depth, part in enumerate(file.parts):
        folder = file.parts[:depth]
        if match := MOODLE.match(part):
            return Owner(as_file_name(match["name"]), part, match["number"], folder)
        if folder in canvas_downloads and (match := CANVAS.match(part)):
            return Owner(as_file_name(match["name"]), part, match["number"])
    return None


def _owner_by_name(file: File) -> Owner | None:
    """By the first part of the path that says more than which lesson it is."""
    for depth, part in enumerate(file.parts):
        is_file = depth == len(file.parts) - 1 and not file.is_folder
        is_work = file.notebook or file.fault or LESSON_AND_DIGITS.search(part)
        if is_file and not is_work:  # The list of the class, say, or the instructor's script.
            return None
        has_ending = is_file or part.lower().endswith(".zip")
        name = _without_lesson(COPY.sub("", Path(part).stem if has_ending else part))
        if name:
            return Owner(as_file_name(name), part)
    return None


def _without_lesson(name: str) -> str:
    """The "ann" of "ann_lesson1" and of "Lesson 1 training error - ann"."""
    for lesson in LESSONS:
        first, *title = Path(lesson).name.split("_")
        number = first.removeprefix("lesson")
        optional_title = "(?:" + "".join(f"{SEPARATORS}+{word}" for word in title) + ")?"
        pattern = rf"lesson[ _-]?0?{number}(?!\d){optional_title}{SEPARATORS}*"
        name = re.sub(pattern, "", name, flags=re.IGNORECASE)
    return name.strip(" _-.")


def _words(name: str) -> Parts:
    """A name without its capitals and separators, in which one student's files often differ."""
    return tuple(re.split(f"{SEPARATORS}+", name.casefold()))


def _piles_of_one_name(owned: Sequence[tuple[Owner, File]]) -> list[Pile]:
    """One pile, unless Moodle or Canvas has two students of that name."""
    numbers = defaultdict(set)
    for owner, _ in owned:
        if owner.number:
            numbers[owner.numbered_in].add(owner.number)
    name = owned[0][0].name
    if all(len(found) == 1 for found in numbers.values()):
        files = [file for _, file in owned]
        return [Pile(name, files, _doubts([owner for owner, _ in owned]))]

    doubt = f"More than one student is called {name}, so each number of that name has its own row."
    piles: dict[str, Pile] = {}
    for owner, file in owned:
        student = f"{name} ({owner.number})" if owner.number else name
        piles.setdefault(student, Pile(student, [], [doubt])).files.append(file)
    return list(piles.values())


def _doubts(owners: Sequence[Owner]) -> list[str]:
    """What the instructor should check about the files that were put under one name."""
    entries = sorted({owner.entry for owner in owners})
    spellings = {owner.name for owner in owners}
    has_copy = any(COPY.search(Path(owner.entry).stem) for owner in owners if not owner.number)
    doubts = []
    if len(entries) > 1 and (len(spellings) > 1 or has_copy):
        doubts.append(f"{in_words(entries)} were taken to be one student's. Check that they are.")
    if LESSON_AND_DIGITS.search(owners[0].name):
        doubts.append(
            f"The name {entries[0]} is ambiguous: it does not show where the lesson's number ends "
            "and the student's begins. It was taken whole, as a student's name."
        )
    return doubts


def _doubt_similar_names(
    piles: Sequence[Pile], by_name: dict[Parts, list[tuple[Owner, File]]]
) -> None:
    """Such as "ann_final" beside "ann". Names that Moodle or Canvas gave are not in doubt."""
    typed = []
    for pile in piles:
        owned = by_name.get(_words(pile.student), [])
        if owned and not any(owner.number for owner, _ in owned):
            typed.append(pile)
    for pile in typed:
        for other in typed:
            words, other_words = _words(pile.student), _words(other.student)
            if len(other_words) < len(words) and words[: len(other_words)] == other_words:
                pile.doubts.append(f"This may be the same student as {other.student}.")
