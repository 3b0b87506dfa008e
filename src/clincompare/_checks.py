"""Checks of arguments, with messages that name the value at fault."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from numbers import Integral
from typing import Any

from ._text import quoted

# Set by the command, in the environment, so that the notebook which it runs knows too.
ON_COMMAND_LINE = "CLINCOMPARE_COMMAND_LINE"
_RENAMED: ContextVar[Mapping[str, str]] = ContextVar("renamed options")
_LONGEST_VALUE = 60  # In characters.


def option(name: str) -> str:
    """An option as its user would write it: a flag, a notebook's parameter, or else both."""
    renamed = _RENAMED.get({})
    name = renamed.get(name, name)
    flag = "--" + name.replace("_", "-")
    if os.environ.get(ON_COMMAND_LINE):
        return flag
    if "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        return f"the parameter `{name}`"
    return f"{flag} ({name}= in Python)"


@contextmanager
def options_renamed(names: Mapping[str, str]) -> Iterator[None]:
    """Let messages name other options, as when a second file has a sheet of its own."""
    before = _RENAMED.set(names)
    try:
        yield
    finally:
        _RENAMED.reset(before)


def listing(values: Iterable[Any], most: int = 12) -> str:
    """Values in quotation marks, with only a count of those after the first `most`."""
    shown = [quoted(str(value)[:_LONGEST_VALUE]) for value in values]
    text = ", ".join(shown[:most])
    if len(shown) > most:
        text += f" and {len(shown) - most} more"
    return text


def require_known(kind: str, value: Any, known: Iterable[Any], most: int = 60) -> None:
    """Refuse a name that is not among the known ones, and suggest the nearest.

    Parameters
    ----------
    kind : str
        What the message calls such a name, such as "column".
    value
        The name that the user gave.
    known : iterable
        The names that are allowed.
    most : int
        How many of them the message lists.
    """
    known = list(known)
    if value in known:
        return
    by_lower_case = {str(name).casefold(): name for name in known}
    nearest = get_close_matches(str(value).casefold(), by_lower_case, n=1)
    hint = ""
    if nearest:
        hint = f" Did you mean {quoted(by_lower_case[nearest[0]])}?"
    raise ValueError(f"Unknown {kind} {quoted(value)}.{hint} There are: {listing(known, most)}.")


def require_whole(name: str, value: Any, least: int) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
