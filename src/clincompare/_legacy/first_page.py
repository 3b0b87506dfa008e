"""The own-data page as the notebook of version 0.1.0 writes it."""

from typing import Any

from ..report.layout.blocks import Block, Section
from ..report.layout.html_file import write_html


def write_page(report: Any, **text: Any) -> None:
    """Write `report.html`, from `text` and what a `Report` has shown."""
    study = text["study"]
    headline, *findings = text["conclusion"]
    conclusion = [Block("headline", headline), *_paragraphs(findings)]
    read = _paragraphs([f"{study.class_counts}.", *study.notes])
    results = [Block("markup", markup, name) for name, markup in report.html.items()]
    methods = [Block("text", text["paragraph"], "methods"), *_list(text.get("references"))]
    sections = [
        Section("warnings", "Check these before you trust it", _list(text.get("leaks"))),
        Section("conclusion", "Conclusion", conclusion),
        Section("read", "What was read", read),
        Section("results", "Results", results),
        Section("limits", "Where this is weak", _list(text.get("cautions"))),
        Section("manuscript", "Methods, for a manuscript", methods),
    ]
    write_html(report.folder / "report.html", f"Comparison of classifiers: {study.name}", sections)


def _paragraphs(texts: list[str]) -> list[Block]:
    return [Block("text", text) for text in texts]


def _list(items: list[str] | None) -> list[Block]:
    return [Block("list", items)] if items else []
