"""A report's content, apart from how a page or a Word file sets it."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

PARAGRAPH = "\n\n"  # Parts a text that has one id on the page, as Methods has.


class Block(NamedTuple):
    """A paragraph, a list, a `Formatted` table, a PNG, a slider's rows, or ready markup."""

    kind: Literal["text", "headline", "alert", "list", "table", "figure", "slider", "markup"]
    content: Any
    name: str = ""  # its id on the page
    caption: str = ""


@dataclass
class Section:
    """A heading, and what stands under it."""

    name: str
    title: str
    blocks: list[Block] = field(default_factory=list)


def numbered(sections: list[Section]) -> list[Section]:
    """The sections that hold something, with a number in each table's and figure's caption."""
    counts = {"table": 0, "figure": 0}
    kept = []
    for section in sections:
        blocks = []
        for block in section.blocks:
            if block.kind in counts:
                counts[block.kind] += 1
                number = f"{block.kind.title()} {counts[block.kind]}."
                block = block._replace(caption=f"{number} {block.caption}")
            blocks.append(block)
        if blocks:
            kept.append(Section(section.name, section.title, blocks))
    return kept
