"""Write what follows from each request: the manual's tables, and two cells of its notebook."""

import json
from pathlib import Path

from clincompare.report.options import by_group, options_of
from clincompare.report.request import Request
from clincompare.report.validation.request import ValidationRequest

ROOT = Path(__file__).resolve().parents[1]
WRITTEN = {
    Request: (ROOT / "docs/options.md", ROOT / "notebooks/03_own_data.ipynb"),
    ValidationRequest: (ROOT / "docs/validation.md", ROOT / "notebooks/07_validation.ipynb"),
}
START = "<!-- `make readme` writes these tables from the options' declarations. -->\n"
END = "<!-- End of the written tables. -->\n"
TABLE_HEAD = ["| Option | Meaning |", "|---|---|"]
MOST_CHOICES = 6  # More do not fit on a parameter's line, and the manual lists them.
# From this line on, the parameters cell is the notebook's own.
OWN_PARAMETERS = "# Running it\n"


def refreshed_manual(manual, record):
    """The page, with the record's tables of options between its markers."""
    lines = tables_of_compare() if record is Request else table_of_what_differs(record)
    before, rest = manual.split(START)
    after = rest.split(END)[1]
    return before + START + "\n".join(lines) + "\n\n" + END + after


def tables_of_compare():
    lines = []
    for heading, options in by_group(Request).items():
        lines += ["", f"### {heading}", "", *TABLE_HEAD, *map(table_row, options)]
    return lines


def table_of_what_differs(record):
    """An option that means the same as in `compare` is described there, and only named here."""
    rows_of_compare = {table_row(option) for option in options_of(Request).values()}
    lines = ["", *TABLE_HEAD]
    shared = []
    for option in options_of(record).values():
        if table_row(option) in rows_of_compare:
            shared.append(f"`{option.flag}`")
        else:
            lines.append(table_row(option))
    return [*lines, "", f"These options work [as in `compare`](options.md): {', '.join(shared)}."]


def table_row(option):
    return f"| `{as_typed(option)}` | {description(option)} |"


def as_typed(option):
    if option.positional:
        return option.metavar
    typed = f"{option.flag} {option.metavar}".strip()
    return f"{typed} ..." if option.takes_several and not option.repeats else typed


def description(option):
    summary = option.summary(mark="`")
    return f"{summary[0].upper()}{summary[1:]}. {option.detail}".strip()


def refreshed_notebook(text, record):
    """The notebook's JSON, with the cells that are tagged "parameters" and "request" rewritten."""
    notebook = json.loads(text)
    for cell in notebook["cells"]:
        tags = cell["metadata"].get("tags", [])
        if "parameters" in tags:
            own = cell["source"][cell["source"].index(OWN_PARAMETERS) :]
            cell["source"] = parameter_lines(record) + own
        elif "request" in tags:
            keywords = [f"    {name}={name},\n" for name in options_of(record)]
            cell["source"] = [f"request = {record.__name__}(\n", *keywords, ")"]
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def parameter_lines(record):
    lines = []
    for heading, options in by_group(record).items():
        lines.append(f"# {heading}\n")
        for option in options:
            default = literal(option.as_parameter(option.default))
            lines.append(f"{option.name} = {default}  # {type_comment(option)}{comment(option)}\n")
        lines.append("\n")
    return lines


def literal(value):
    return json.dumps(value) if isinstance(value, str) else repr(value)


def type_comment(option):
    """The types of a parameter that has several, as `compendium/parameters.py` reads them."""
    names = [kind.__name__ for kind in option.types]
    if option.default is None:
        names.append("str")  # "" stands for no value.
    return f"type: {'|'.join(names)}  " if len(names) > 1 else ""


def comment(option):
    if option.choices:
        others = [literal(choice) for choice in option.choices if choice != option.default]
        return f"or {', '.join(others)}" if len(others) <= MOST_CHOICES else option.help
    is_number = option.types[0] in (int, float)
    for example in option.examples:
        if "=" not in example:  # papermill cannot read a line with a second equals sign.
            return f"{option.help}, such as {example if is_number else literal(example)}"
    return option.help


if __name__ == "__main__":
    for record, (manual, notebook) in WRITTEN.items():
        manual.write_bytes(refreshed_manual(manual.read_text("utf-8"), record).encode())
        notebook.write_bytes(refreshed_notebook(notebook.read_text("utf-8"), record).encode())
