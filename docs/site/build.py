"""Build the site from the committed reports and the manual, without a network."""

import re
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from downloads import rename_for_readers
from pages import as_page
from sphinx.cmd.build import main as sphinx

from clincompare.compendium.jobs import EXAMPLE, JOBS, LESSONS, STUDIES
from clincompare.course.student_copy import build_course

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MANUAL = {
    "Getting started": ["first-study", "form", "examples"],
    "How to": [
        "own-data",
        "report",
        "warnings",
        "follow-up",
        "classes",
        "wide",
        "gaps",
        "case-control",
        "regression",
        "further-questions",
        "validation",
        "models",
        "reproducing",
        "publishing",
    ],
    "The statistics": ["measures", "inference"],
    "Reference": ["options", "files", "library", "extending", "methods", "performance"],
}
COURSE = "clincompare-course"
DOWNLOADS = ("*.ipynb", "tables/*", "figures/*.pdf", "report.*", "calculator.html")


def page(report):
    """A report's page, as Sphinx names it."""
    return f"reports/{report}/{Path(JOBS[report].notebook).name}"


def copy_downloads(made, folder):
    for pattern in DOWNLOADS:
        for path in made.glob(pattern):
            copy = folder / path.relative_to(made)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
            if copy.suffix == ".csv":
                rename_for_readers(copy)


def add_report(report, source, out, course):
    """Its page goes to Sphinx, and its files beside where that page will be."""
    made = ROOT / "reports" / report
    folder = out / "reports" / report
    name = Path(page(report)).name
    copy_downloads(made, folder)
    files = {"Download the notebook": f"{name}.ipynb"}
    if report in LESSONS:
        (folder / "student").mkdir(exist_ok=True)
        shutil.copy(course / f"{name}.ipynb", folder / "student")
        files = {
            "Download the course": f"../../../{COURSE}.zip",
            "Download this lesson": f"student/{name}.ipynb",
            "Download it with solutions": f"{name}.ipynb",
        }
    elif report in EXAMPLE:
        files["Download the report in Word"] = "report.docx"
    notebook = nbformat.read(made / f"{name}.ipynb", as_version=4)
    as_page(notebook, report, folder, files)
    nbformat.write(notebook, source / f"{page(report)}.ipynb")


def with_page_links(markdown):
    """Sphinx would offer a link to a finished page as a download."""
    return re.sub(r"\[([^\]]+)\]\(([\w./]+\.html)\)", r'<a href="\2">\1</a>', markdown)


def menu():
    """The site's menu, as Sphinx's hidden tables of contents."""
    studies = [page(report) for report in ["overview", *STUDIES, *EXAMPLE]]
    lessons = [page(lesson) for lesson in LESSONS]
    sections = {"Studies": studies, "Course": [*lessons, "docs/capstone", "docs/teaching"]}
    for caption, names in MANUAL.items():
        sections[caption] = [f"docs/{name}" for name in names]
    sections["Reference"] += ["data/README", "data/tables/README", "data/followed/README", "api"]
    text = ""
    for caption, pages in sections.items():
        lines = ["```{toctree}", f":caption: {caption}", ":hidden:", *pages, "```"]
        text += "\n" + "\n".join(lines) + "\n"
    return text


def assemble(source, out, course):
    """Lay the pages out as in the repository, so that their links hold in both."""
    skipped = shutil.ignore_patterns("site", ".*", "*.py")
    for folder in ("reports", "docs", "data"):
        shutil.copytree(ROOT / folder, source / folder, ignore=skipped)
    for report in JOBS:
        add_report(report, source, out, course)
    shutil.copy(HERE / "api.rst", source)
    shutil.copy(ROOT / "README.md", source / "index.md")
    endings = {
        "index.md": f'\n<a href="{COURSE}.zip" download>Download the course</a>\n{menu()}',
        "docs/teaching.md": f'\n<a href="../{COURSE}.zip" download>Download the course</a>\n',
    }
    for path in [source / "index.md", *source.glob("docs/*.md")]:
        ending = endings.get(path.relative_to(source).as_posix(), "")
        path.write_text(with_page_links(path.read_text("utf-8")) + ending, "utf-8")


def build(out):
    """Write the site into `out`, and give Sphinx's exit status."""
    with tempfile.TemporaryDirectory() as scratch:
        course = Path(scratch, COURSE)
        build_course(course, {})
        source = Path(scratch, "source")
        assemble(source, out, course)
        shutil.make_archive(str(out / COURSE), "zip", scratch, COURSE)
        options = ["--quiet", "--fail-on-warning", "-c", str(HERE), "-d", f"{scratch}/trees"]
        return sphinx([*options, str(source), str(out)])


if __name__ == "__main__":
    out = Path(sys.argv[1])
    status = build(out)
    if status == 0:
        print(f"The site starts at {out}/index.html")
    sys.exit(status)
