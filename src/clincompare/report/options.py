"""How an option is declared, so that flags, checks and documentation can follow from it."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

from .._checks import require_known
from .._text import in_words
from ..compendium.parameters import PATHS
from .typed_paths import as_meant


@dataclass(frozen=True)
class Option:
    """All that is known of one option.

    Attributes
    ----------
    name : str
        Its name in Python and in the notebook.
    types : tuple of type
        What its value may be, with `list` for several words. They come from its annotation.
    default : object
        None means that it is not set.
    group : str
        The heading that it stands under.
    help : str
        A phrase for `--help`, the manual and the notebook. It must hold no equals sign, which
        papermill cannot read in a comment.
    metavar : str
        What stands for its value after the flag, such as "COL".
    examples : tuple of str
        Values as they would be typed.
    detail : str
        Further sentences for the manual alone, in Markdown.
    choices : tuple of str
        If there are any, the only values that it takes.
    noun : str
        What a refusal calls one of the `choices`, if not by the option's name.
    check : callable, optional
        Raises ValueError for a faulty value. It is not called for the default.
    flag_name : str
        Its name on the command line, where that is another.
    required : bool
        Whether the command needs it. The default is then the notebook's example.
    positional : bool
        Whether the command takes it without a flag.
    is_path : bool
        Whether it names a file.
    repeats : bool
        Whether the flag takes one word, and is typed again for each further one.
    title : str
        What the form calls it, where its name would not do.
    unless : str
        The option that a `required` one can be left out for.
    """

    name: str
    types: tuple[type, ...]
    default: Any
    group: str
    help: str
    metavar: str = ""
    examples: tuple[str, ...] = ()
    detail: str = ""
    choices: tuple[str, ...] = ()
    noun: str = ""
    check: Callable[[Any], None] | None = None
    flag_name: str = ""
    required: bool = False
    positional: bool = False
    is_path: bool = False
    repeats: bool = False
    title: str = ""
    unless: str = ""

    @property
    def flag(self) -> str:
        """The option as it is typed, such as "--validate-sheet"."""
        return "--" + (self.flag_name or self.name).replace("_", "-")

    @property
    def heading(self) -> str:
        """The option as the form shows it, such as "Validate sheet"."""
        return self.title or self.flag.removeprefix("--").replace("-", " ").capitalize()

    @property
    def takes_several(self) -> bool:
        """Whether it takes a list of words."""
        return list in self.types

    def summary(self, mark: str = "") -> str:
        """The help, with any choices, examples and default. Each value stands between `mark`s."""

        def listed(values: tuple[Any, ...]) -> str:
            return in_words([f"{mark}{value}{mark}" for value in values], "or")

        text = self.help
        if self.choices:
            text += f": {listed(self.choices)}"
        if self.examples:
            text += f", such as {listed(self.examples)}"
        is_unset = self.default is False or self.default in (None, "", ())
        if not self.required and not is_unset:
            text += f" (default: {listed((self.default,))})"
        return text

    def from_parameter(self, value: Any) -> Any:
        """A notebook's value as a request holds it: a list frozen, and "" for a number as None."""
        if isinstance(value, list):
            return tuple(value)
        if self.default is None and value == "":
            return None
        return value

    def as_parameter(self, value: Any) -> Any:
        """The reverse of `from_parameter`."""
        if isinstance(value, tuple):
            return list(value)
        return "" if value is None else value

    def require_valid(self, value: Any) -> None:
        """Refuse a value that is not among the choices, or that fails the check."""
        if self.choices:
            require_known(self.noun or self.name, value, self.choices)
        if self.check and value != self.default:
            self.check(value)


def declare(default: Any, group: str, help: str, **more: Any) -> Any:
    """A dataclass's field that is an option. `more` are further attributes of `Option`."""
    return field(default=default, metadata={"group": group, "help": help, **more})


def redeclare(option: Option, **changes: Any) -> Any:
    """A field for another record, which is that option apart from the changes."""
    attributes = {each.name: getattr(option, each.name) for each in fields(option)} | changes
    del attributes["name"], attributes["types"]
    return declare(**attributes)


class Declared:
    """A frozen dataclass whose fields are options. Its values are checked when it is made."""

    def __post_init__(self) -> None:
        for name, declared in options_of(type(self)).items():
            value = declared.from_parameter(getattr(self, name))
            if name in PATHS and isinstance(value, str):
                value = as_meant(value)
            declared.require_valid(value)
            self._settle(**{name: value})

    def _settle(self, **values: Any) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)  # The way to set a frozen dataclass's field.

    def values_of(self, group: str) -> dict[str, Any]:
        """The values of the options under that heading, by name."""
        return {each.name: getattr(self, each.name) for each in by_group(type(self))[group]}

    def as_parameters(self) -> dict[str, Any]:
        """Every option, as the notebook's parameters cell would set it."""
        parameters = {}
        for name, declared in options_of(type(self)).items():
            parameters[name] = declared.as_parameter(getattr(self, name))
        return parameters


def by_group(record: type) -> dict[str, list[Option]]:
    """The options under each heading, in the order of their declarations."""
    groups: dict[str, list[Option]] = {}
    for declared in options_of(record).values():
        groups.setdefault(declared.group, []).append(declared)
    return groups


def options_of(record: type) -> dict[str, Option]:
    """The options that a dataclass declares, by name and in their order."""
    options = {}
    for declared in fields(record):
        types = _types_in(declared.type)
        options[declared.name] = Option(declared.name, types, declared.default, **declared.metadata)
    return options


def _types_in(annotation: Any) -> tuple[type, ...]:
    members = get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)
    types: list[type] = []
    for member in members:
        if get_origin(member) is tuple:
            types.append(list)
        elif member is not NoneType:
            types.append(member)
    return tuple(types)
