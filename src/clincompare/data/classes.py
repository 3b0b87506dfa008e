"""An outcome of several classes, which may be grades."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._checks import require_known
from .._text import in_words, quoted
from .outcome import Event

MOST_CLASSES = 12  # They make 66 pairs. More labels than this are a scale, or were misread.


@dataclass(frozen=True, eq=False)
class Classes:
    """Each row is in exactly one class.

    Attributes
    ----------
    y : ndarray of shape (n_rows,)
        Each row's class, by its place in `names`.
    names : tuple of str
    ordered : bool
        Whether the classes are grades, from the mildest to the worst.

    Examples
    --------
    >>> grades = Classes([0, 2, 1], ("none", "mild", "severe"), ordered=True)
    >>> [(event.name, event.truth.tolist()) for event in grades.events()]
    [('mild or worse', [0, 1, 1]), ('severe', [0, 1, 0])]
    """

    y: np.ndarray
    names: tuple[str, ...]
    ordered: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "names", tuple(self.names))
        if not 2 <= len(set(self.names)) == len(self.names) <= MOST_CLASSES:
            raise ValueError(
                f"There must be 2 to {MOST_CLASSES} different classes, and {len(self.names)} "
                "are named."
            )
        if not np.isin(self.y, range(len(self.names))).all():
            raise ValueError(f"y must number the classes from 0 to {len(self.names) - 1}.")
        object.__setattr__(self, "y", np.asarray(self.y, dtype=int))

    def take(self, rows: np.ndarray) -> Self:
        """The outcome of these rows. A class that none of them is in keeps its place."""
        return replace(self, y=self.y[rows])

    def strata(self) -> np.ndarray:
        """The classes."""
        return self.y

    def for_fit(self) -> tuple[np.ndarray, None]:
        """The classes, with no weights."""
        return self.y, None

    def events(self) -> list[Event]:
        """Being in each class; or for grades, being of each grade after the first, or worse."""
        events = []
        for name, is_member in self.members().items():
            events.append(Event(name, is_member[self.y].astype(int), np.ones(len(self.y))))
        return events

    def members(self) -> dict[str, np.ndarray]:
        """For each event, by its name, a mask of the classes that count as it."""
        places = np.arange(len(self.names))
        if not self.ordered:
            return {name: places == place for place, name in enumerate(self.names)}
        members = {}
        for place in places[1:-1]:
            members[f"{self.names[place]} or worse"] = places >= place
        return members | {self.names[-1]: places == places[-1]}

    def place_of(self, name: str) -> int:
        """A class's number."""
        require_known("class", name, self.names)
        return self.names.index(name)

    @property
    def counts(self) -> np.ndarray:
        """The number of rows in each class."""
        return np.bincount(self.y, minlength=len(self.names))

    @property
    def noun(self) -> str:
        """What one of them is called."""
        return "grade" if self.ordered else "class"

    def counts_in_words(self) -> str:
        """The size of each class, for a sentence."""
        sizes = zip(self.counts, self.names, strict=True)
        return in_words([f"{count} {quoted(name)}" for count, name in sizes])


def classes_of(outcome: Any) -> Classes | None:
    """The outcome itself if it is of this kind, and otherwise None."""
    return outcome if isinstance(outcome, Classes) else None


def risk_columns(names: tuple[str, ...]) -> list[str]:
    """The heading of each class's risks."""
    return [f"risk_{name}" for name in names]


def each_of(names: tuple[str, ...]) -> str:
    """What the risks are of, in words."""
    return f"each of {in_words([quoted(name) for name in names])}"
