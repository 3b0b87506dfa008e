"""The user's own words for a table's columns. They change what readers see, and no number."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Label:
    """How one column is to be shown. Any part may be empty.

    Attributes
    ----------
    words : str
        Its name, such as "Tumour size".
    unit : str
    levels : dict
        For each of its values, as the study spells it, the words to show. They are in order.
    reference : str
        The value that the others are set against in a ratio.
    """

    words: str = ""
    unit: str = ""
    levels: dict[str, str] = field(default_factory=dict)
    reference: str = ""

    def without(self, values: Container[str]) -> "Label":
        """The same, with no word of these values."""
        levels = {value: words for value, words in self.levels.items() if value not in values}
        reference = "" if self.reference in values else self.reference
        return replace(self, levels=levels, reference=reference)

    @property
    def reference_in_words(self) -> str:
        """The reference level, as the user would have it printed."""
        return self.levels.get(self.reference, self.reference)


def label_of(labels: Mapping[str, Label], name: Any) -> Label:
    """A column's label, which is empty if it has none."""
    return labels.get(str(name), Label())


def heading(labels: Mapping[str, Label], name: Any) -> str:
    """A column's name with its unit, as "Age (years)"."""
    label = label_of(labels, name)
    words = label.words or str(name)
    return f"{words} ({label.unit})" if label.unit else words
