"""A field for each option of a `Request`, which follows from that option's declaration."""

from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path, PureWindowsPath
from typing import Any

import ipywidgets as widgets

from ..._text import in_words, quoted
from ...data.reading.columns import as_list
from ...data.reading.files import READERS
from ...reporting.sentences import capitalised
from ..options import Option
from .checking import without_flags

COLUMNS = "COL"  # The metavars of options that are picked from a list.
LABELS = "LABEL"
OnChange = Callable[["Field"], None]


class Text(widgets.HTML):
    """Paragraphs of plain text, in the style of that name. It takes no room while it is empty."""

    def __init__(self, style_name: str, *paragraphs: str) -> None:
        super().__init__()
        self.add_class(style_name)
        self.show(*paragraphs)

    def show(self, *paragraphs: str) -> None:
        """Replace what it says."""
        self.value = "".join(f"<p>{escape(text)}</p>" for text in paragraphs if text)
        set_shown(self, bool(self.value))


def set_shown(widget: widgets.Widget, is_shown: bool) -> None:
    """Show a widget, or hide it with whatever it holds."""
    widget.layout.display = None if is_shown else "none"


def saved_upload(upload: widgets.FileUpload, folder: Path) -> Path:
    """Put an upload's file in a folder, in place of any earlier one, and free the widget's copy."""
    (file,) = upload.value
    folder.mkdir(exist_ok=True)
    for earlier in folder.iterdir():
        earlier.unlink()
    path = folder / PureWindowsPath(file.name).name
    path.write_bytes(file.content)
    upload.value = ()
    return path


def file_button(description: str) -> widgets.FileUpload:
    """A button that takes one table."""
    button = widgets.FileUpload(description=description, accept=",".join(READERS))
    button.tooltip = description  # The style sheet shows this, which has no count of files.
    return button.add_class("upload")


class Field:
    """A heading, a line of help, a control, and room for a mistake. This kind is a box of text."""

    def __init__(self, option: Option, on_change: OnChange) -> None:
        self.option = option
        self._changed = lambda *_: on_change(self)
        self.mistake = Text("mistake")
        parts = [Text("heading", option.heading), Text("help", self._help()), self._control()]
        self.box = widgets.VBox([*parts, self.mistake])
        self.box.add_class("field").add_class(f"field-{option.name}")

    def _help(self) -> str:
        text = self.option.summary().partition(" (default: ")[0]
        if self.option.takes_several:
            text = f"{self.option.help}, with semicolons between them"
        return f"{capitalised(text)}."

    def _control(self) -> widgets.Widget:
        default = self.option.default
        placeholder = "" if default in (None, ()) else str(default)
        self.input = widgets.Text(placeholder=placeholder, continuous_update=False)
        self.input.observe(self._changed, "value")
        return self.input

    def value(self) -> Any:
        """What it holds, in the option's type; None if it is empty. A faulty value is refused."""
        text = self.input.value.strip()
        kind = self.option.types[0]
        if not text:
            return None
        if self.option.takes_several:
            words = [word.strip() for word in text.split(";") if word.strip()]
            return ",".join(words) if kind is str else words or None
        try:
            value = kind(text)
        except ValueError:
            wanted = "a whole number" if kind is int else "a number, with a point for decimals"
            raise ValueError(f"{quoted(text)} is not {wanted}.") from None
        self.option.require_valid(value)
        return value

    def set(self, value: Any) -> None:
        """Fill it in. None empties it."""
        self.input.value = "" if value is None else str(value)

    def offer(self, choices: dict[str, str]) -> None:
        """Take what can be picked, each with the words that show it. Only a list needs to."""

    def explain(self, message: str = "") -> None:
        """Show a mistake beside the field, or clear it."""
        self.mistake.show(without_flags(message))


class _Plain(Field):
    """Its control shows the choices and the default, so its help need not."""

    def _help(self) -> str:
        return f"{capitalised(self.option.help)}."


class Choice(_Plain):
    """One of the option's own choices, or a tick."""

    def _control(self) -> widgets.Widget:
        if self.option.choices:
            self.input = widgets.Dropdown(options=self.option.choices, value=self.option.default)
        else:
            self.input = widgets.Checkbox(self.option.default, description="Yes", indent=False)
        self.input.observe(self._changed, "value")
        return self.input

    def value(self) -> Any:
        return None if self.input.value == self.option.default else self.input.value

    def set(self, value: Any) -> None:
        self.input.value = self.option.default if value is None else value


class Picks(_Plain):
    """Columns or labels from a list. Each that is picked is a button, which takes it back."""

    def _control(self) -> widgets.Widget:
        self.picked: list[str] = []
        self._choices: dict[str, str] = {}
        self._buttons = widgets.HBox().add_class("picked")
        self.input = widgets.Dropdown(options=[("", None)])
        self.input.observe(self._pick, "value")
        return widgets.VBox([self.input, self._buttons])

    def _pick(self, change: Any) -> None:
        if change.new is not None:
            earlier = self.picked if self.option.takes_several else []
            self.set([*earlier, change.new])

    def value(self) -> Any:
        # One that this table lacks is kept, and counts again if the table comes back.
        offered = [name for name in self.picked if name in self._choices]
        if not offered:
            return None
        return offered if self.option.takes_several else offered[0]

    def set(self, value: Any) -> None:
        self.picked = as_list(value)
        self._draw()
        self._changed()

    def offer(self, choices: dict[str, str]) -> None:
        if choices != self._choices:
            self._choices = choices
            self._draw()

    def _draw(self) -> None:
        offered = [name for name in self.picked if name in self._choices]
        others = [(words, name) for name, words in self._choices.items() if name not in offered]
        prompt = "Add another…" if self.option.takes_several else "Change…"
        self.input.options = [(prompt if offered else "Choose…", None), *others]
        self.input.index = 0
        self._buttons.children = [self._button(name) for name in offered]

    def _button(self, name: str) -> widgets.Button:
        button = widgets.Button(description=f"{self._choices[name]}  ×", tooltip="Take it back")
        button.on_click(lambda _: self.set([each for each in self.picked if each != name]))
        return button


class File(_Plain):
    """An upload, which is kept in a folder of its own under its own name."""

    def __init__(self, option: Option, on_change: OnChange, folder: Path) -> None:
        self._folder = folder / option.name
        super().__init__(option, on_change)

    def _control(self) -> widgets.Widget:
        self.path: Path | None = None
        self.input = file_button("Choose a file")
        self.input.observe(self._take, "value")
        self._name = widgets.Button(tooltip="Take it back")
        self._name.on_click(lambda _: self.set(None))
        set_shown(self._name, False)
        return widgets.HBox([self.input, self._name]).add_class("picked")

    def _take(self, change: Any) -> None:
        if change.new:
            self.set(saved_upload(self.input, self._folder))

    def value(self) -> Any:
        return self.path and str(self.path)

    def set(self, value: Any) -> None:
        if self.path and self.is_upload and self.path != value:
            self.path.unlink(missing_ok=True)
        self.path = value and Path(value)
        self._name.description = f"{self.path.name}  ×" if self.path else ""
        set_shown(self._name, bool(self.path))
        self._changed()

    @property
    def is_upload(self) -> bool:
        """Whether its file was uploaded, and is not a bundled one."""
        return self.path is not None and self.path.parent == self._folder


def field_for(option: Option, on_change: OnChange, folder: Path) -> Field:
    """The field that suits an option. Uploads go under the `folder`."""
    if option.metavar in (COLUMNS, LABELS):
        return Picks(option, on_change)
    if option.metavar == "FILE":
        return File(option, on_change, folder)
    if option.choices or bool in option.types:
        return Choice(option, on_change)
    return Field(option, on_change)


def headings_of(fields: Sequence[Field]) -> str:
    """The names of some fields, for a sentence."""
    return in_words([f"“{field.option.heading}”" for field in fields])
