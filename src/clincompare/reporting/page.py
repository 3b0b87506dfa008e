"""The report as one HTML file that needs no network."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup


def write_page(report: Any, **text: Any) -> None:
    """Fill the template with a `Report`'s tables and figures, and with `text`, which is escaped."""
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    parts = {name: Markup(markup) for name, markup in report.html.items()}
    text = {"checks": "", "spoilt": False} | text
    path = report.folder / "report.html"
    path.write_text(
        templates.get_template("page.html").render(parts=parts, **text), encoding="utf-8"
    )
