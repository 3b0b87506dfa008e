"""The table's columns, a row each: how each was read, and controls to correct that."""

from collections.abc import Callable, Mapping, Sequence

import ipywidgets as widgets

from ..request import OPTIONS
from .checking import column_in, without_flags
from .fields import Text, set_shown

MOST_ROWS = 80  # Of a longer table, only the first columns and those with a remark are shown.
# What can be done to a column, and the option that does it.
CORRECTIONS = {
    "As it was read": "",
    **{OPTIONS[name].heading: name for name in ("drop", "categories", "trust")},
}


class Row:
    """One column."""

    def __init__(self, name: str, on_change: Callable[[], None]) -> None:
        self.how_read = Text("help")
        self.remarks = Text("remark")
        self.mistake = Text("mistake")
        self.correction = widgets.Dropdown(options=list(CORRECTIONS.items()))
        self.gap_codes = widgets.Text(placeholder="Codes for a gap", continuous_update=False)
        for control in (self.correction, self.gap_codes):
            control.observe(lambda _: on_change(), "value")
        about = widgets.VBox([Text("heading", name), self.how_read, self.remarks, self.mistake])
        self.box = widgets.HBox([about.add_class("about"), self.correction, self.gap_codes])
        self.box.add_class("column")


class ColumnRows:
    """All the rows. A column keeps its corrections for as long as the page is open."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._rows: dict[str, Row] = {}
        self._names: list[str] = []
        self._more = Text("help")
        self.box = widgets.VBox()

    def offer(self, names: list[str]) -> None:
        """Take the columns that could be predictors."""
        self._names = names

    def values(self) -> dict[str, list[str]]:
        """The corrections, as the options `drop`, `categories`, `trust` and `missing`."""
        values: dict[str, list[str]] = {}
        for name in filter(self._rows.__contains__, self._names):
            row = self._rows[name]
            if row.correction.value:
                values.setdefault(row.correction.value, []).append(name)
            for code in filter(str.strip, row.gap_codes.value.split(";")):
                code = code.strip().removeprefix(f"{name}=")  # A note gives it with its column.
                values.setdefault("missing", []).append(f"{name}={code}")
        return values

    def clear(self) -> None:
        """Forget every correction."""
        self._rows = {}

    def shown(self, messages: Sequence[str]) -> list[str]:
        """The columns that get a row: the first, the corrected, and those with a message."""
        wanted = {*self._names[:MOST_ROWS], *self._rows}
        wanted.update(filter(None, (column_in(message, self._names) for message in messages)))
        return [name for name in self._names if name in wanted]

    def show(self, how_read: Mapping[str, str], notes: Sequence[str], mistake: str) -> list[str]:
        """Put each message beside its column, and return those that are about no column."""
        messages = [*notes, mistake]
        names = self.shown(messages)
        column_of = {message: column_in(message, names) for message in messages}
        for name in names:
            if name not in self._rows:
                self._rows[name] = Row(name, self._on_change)
            row = self._rows[name]
            row.how_read.show(how_read.get(name, "It is not used." if how_read else ""))
            row.remarks.show(*(without_flags(note) for note in notes if column_of[note] == name))
            row.mistake.show(without_flags(mistake) if column_of[mistake] == name else "")
        n_more = len(self._names) - len(names)
        self._more.show(f"{n_more:,} more columns have no remark." if n_more else "")
        self.box.children = [*(self._rows[name].box for name in names), self._more]
        set_shown(self.box, bool(names))
        return [message for message in messages if message and column_of[message] is None]
