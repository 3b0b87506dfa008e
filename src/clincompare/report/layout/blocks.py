"""A report's content, apart from how a page or a Word file sets it."""

from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal, NamedTuple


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
    counters = {"table": count(1), "figure": count(1)}

    def with_number(block: Block) -> Block:
        if block.kind not in counters:
            return block
        number = f"{block.kind.title()} {next(counters[block.kind])}."
        return block._replace(caption=f"{number} {block.caption}")

    return [
        Section(s.name, s.title, list(map(with_number, s.blocks))) for s in sections if s.blocks
    ]
