"""Write what follows from `Request`: the manual's tables, and two cells of notebook 03."""

import json
from pathlib import Path

from clincompare.report.request import OPTIONS, options_by_group

ROOT = Path(__file__).resolve().parents[1]
MANUAL = ROOT / "docs/own-data.md"
NOTEBOOK = ROOT / "notebooks/03_own_data.ipynb"
START = "<!-- `make readme` writes these tables from report/request.py. -->\n"
END = "<!-- End of the written tables. -->\n"
# From this line on, the parameters cell is the notebook's own.
OWN_PARAMETERS = "# Running it\n"


def refreshed_manual(manual):
    """The page, with a table for each group of options between its markers."""
    lines = []
    for heading, options in options_by_group().items():
        lines += ["", f"### {heading}", "", "| Option | Says |", "|---|---|"]
        for option in options:
            lines.append(f"| `{as_typed(option)}` | {description(option)} |")
    before, rest = manual.split(START)
    after = rest.split(END)[1]
    return before + START + "\n".join(lines) + "\n\n" + END + after


def as_typed(option):
    if option.positional:
        return option.metavar
    typed = f"{option.flag} {option.metavar}".strip()
    return f"{typed} ..." if option.takes_several else typed


def description(option):
    summary = option.summary(mark="`")
    return f"{summary[0].upper()}{summary[1:]}. {option.detail}".strip()


def refreshed_notebook(text):
    """The notebook's JSON, with the cells that are tagged "parameters" and "request" rewritten."""
    notebook = json.loads(text)
    for cell in notebook["cells"]:
        tags = cell["metadata"].get("tags", [])
        if "parameters" in tags:
            own = cell["source"][cell["source"].index(OWN_PARAMETERS) :]
            cell["source"] = parameter_lines() + own
        elif "request" in tags:
            keywords = [f"    {name}={name},\n" for name in OPTIONS]
            cell["source"] = ["request = Request(\n", *keywords, ")"]
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def parameter_lines():
    lines = []
    for heading, options in options_by_group().items():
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
        return f"or {', '.join(others)}"
    is_number = option.types[0] in (int, float)
    for example in option.examples:
        if "=" not in example:  # papermill cannot read a line with a second equals sign.
            return f"{option.help}, such as {example if is_number else literal(example)}"
    return option.help


if __name__ == "__main__":
    MANUAL.write_bytes(refreshed_manual(MANUAL.read_text("utf-8")).encode())
    NOTEBOOK.write_bytes(refreshed_notebook(NOTEBOOK.read_text("utf-8")).encode())
