"""Build the site from the committed reports and the manual, without a network."""

import re
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from pages import as_page
from sphinx.cmd.build import main as sphinx

from clincompare.compendium.jobs import EXAMPLE, JOBS, LESSONS, STUDIES
from clincompare.course.student_copy import build_course

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MANUAL = [
    "own-data", "report", "models", "reproducing", "library", "methods", "inference",
    "performance", "publishing",
]  # fmt: skip
COURSE = "clincompare-course"
DOWNLOADS = ("*.ipynb", "tables/*", "figures/*.pdf", "report.*")


def page(report):
    return f"reports/{report}/{Path(JOBS[report].notebook).name}"


def add_report(report, source, out, course):
    """Its page goes to Sphinx, and its files beside where that page will be."""
    made, folder, name = (
        ROOT / "reports" / report,
        out / "reports" / report,
        Path(page(report)).name,
    )
    for path in (path for pattern in DOWNLOADS for path in made.glob(pattern)):
        (folder / path.relative_to(made)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / path.relative_to(made))
    files = {"Download the notebook": f"{name}.ipynb"}
    if report in LESSONS:
        (folder / "student").mkdir(exist_ok=True)
        shutil.copy(course / f"{name}.ipynb", folder / "student")
        files = {
            "Download the course": f"../../../{COURSE}.zip",
            "This lesson": f"student/{name}.ipynb",
            "With its solutions": f"{name}.ipynb",
        }
    elif report in EXAMPLE:
        files["The report in Word"] = "report.docx"
    notebook = nbformat.read(made / f"{name}.ipynb", as_version=4)
    as_page(notebook, report, folder, files)
    nbformat.write(notebook, source / f"{page(report)}.ipynb")


def with_page_links(markdown):
    """Sphinx would offer a link to a finished page as a download."""
    return re.sub(r"\[([^\]]+)\]\(([\w./]+\.html)\)", r'<a href="\2">\1</a>', markdown)


def assemble(source, out, course):
    """Lay the pages out as in the repository, so that their links hold in both."""
    for folder in ("reports", "docs", "data"):
        skipped = shutil.ignore_patterns("site", ".*", "*.py")
        shutil.copytree(ROOT / folder, source / folder, ignore=skipped)
    for report in JOBS:
        add_report(report, source, out, course)
    shutil.copy(HERE / "api.rst", source)
    manual = [*(f"docs/{name}" for name in MANUAL), "data/README", "data/tables/README", "api"]
    contents = {
        "Studies": map(page, ["overview", *STUDIES, *EXAMPLE]),
        "Course": [*map(page, LESSONS), "docs/capstone", "docs/teaching"],
        "Manual": manual,
    }
    trees = "".join(
        "\n".join(["\n```{toctree}", f":caption: {caption}", ":hidden:", *pages, "```\n"])
        for caption, pages in contents.items()
    )
    shutil.copy(ROOT / "README.md", source / "index.md")
    endings = {
        "index.md": f'\n<a href="{COURSE}.zip" download>Download the course</a>\n{trees}',
        "docs/teaching.md": f'\n<a href="../{COURSE}.zip" download>Download the course</a>\n',
    }
    for path in [source / "index.md", *source.glob("docs/*.md")]:
        ending = endings.get(path.relative_to(source).as_posix(), "")
        path.write_text(with_page_links(path.read_text("utf-8")) + ending, "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        source, course, out = Path(scratch, "source"), Path(scratch, COURSE), Path(sys.argv[1])
        build_course(course, {})
        assemble(source, out, course)
        shutil.make_archive(str(out / COURSE), "zip", scratch, COURSE)
        options = ["--quiet", "--fail-on-warning", "-c", str(HERE), "-d", f"{scratch}/trees"]
        status = sphinx([*options, str(source), str(out)])
    sys.exit(status or print(f"The site starts at {out}/index.html"))
