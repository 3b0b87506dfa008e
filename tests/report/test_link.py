"""The links to the report and to a verdict's table, in a real JupyterLab."""

import json
import os
import secrets
import subprocess
import sys
import time

import nbformat
import pandas as pd
import pytest

from clincompare.compendium import exhibits_and_abstract, notebook_outputs

pytestmark = pytest.mark.slow

FOLDER = "my report"
PAGE = """<h1>{}</h1><input type="range" oninput="this.nextSibling.value = 'moved'"><output>"""


@pytest.fixture
def link(monkeypatch):
    shown = []
    monkeypatch.setattr(notebook_outputs, "display", lambda data, **_: shown.append(data))
    notebook_outputs.show_link("Open the report", f"../{FOLDER}/report.html")
    return shown[0]


@pytest.fixture
def study(monkeypatch, tmp_path):
    """A notebook with two long tables in each cell."""
    cells = []

    def display(data, raw, metadata):
        output = nbformat.v4.new_output("display_data", data, metadata=metadata)
        cells[-1].outputs.append(output)

    article = exhibits_and_abstract.Article(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(notebook_outputs, "display", display)
        patch.setattr(exhibits_and_abstract, "display", display)
        for number in range(12):
            if number % 2 == 0:
                cells.append(nbformat.v4.new_code_cell())
            article.table(f"t{number}", pd.DataFrame({"n": range(30)}), "Numbers.")
    return nbformat.v4.new_notebook(cells=cells)


@pytest.fixture
def lab(tmp_path, link, study):
    """The address of a notebook that shows the links, and is trusted as if it had just been run."""
    root = tmp_path / "root"
    for folder in ("notebooks", FOLDER):
        (root / folder).mkdir(parents=True)
    cell = nbformat.v4.new_code_cell(outputs=[nbformat.v4.new_output("display_data", link)])
    verdict = nbformat.v4.new_markdown_cell("[The evidence](study.ipynb#table-t9)")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell, verdict]), root / "notebooks/own.ipynb")
    nbformat.write(study, root / "notebooks/study.ipynb")
    folders = ["JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"]
    own = {"cwd": root, "env": os.environ | dict.fromkeys(folders, str(tmp_path))}
    sign = [sys.executable, "-m", "nbformat.sign", "notebooks/own.ipynb", "notebooks/study.ipynb"]
    subprocess.run(sign, check=True, **own)
    token = secrets.token_hex()
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--IdentityProvider.token={token}",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], **own) as server:
        try:
            while not list(tmp_path.glob("jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.2)
            port = json.loads(next(tmp_path.glob("jpserver-*.json")).read_text())["port"]
            yield f"http://127.0.0.1:{port}/lab/tree/notebooks/own.ipynb?token={token}"
        finally:
            server.kill()  # Asked to stop, it may wait for ever for a thread of its own.


def test_one_link_opens_the_latest_report_and_another_lands_on_its_table(browser, lab, tmp_path):
    page = browser.new_page()
    page.goto(lab)
    page.locator("dialog").get_by_role("button", name="No Kernel").click(timeout=60_000)
    anchor = page.locator(".jp-OutputArea a[href*='/files/']")
    file = tmp_path / "root" / FOLDER / "report.html"
    for run, seconds_ago in [("First run", 60), ("Second run", 0)]:
        file.write_text(PAGE.format(run))
        # The server tells versions apart by their second, and no real run is quicker than that.
        os.utime(file, (time.time() - seconds_ago,) * 2)
        with page.context.expect_page(timeout=15_000) as opened:
            anchor.click()
        assert opened.value.inner_text("h1") == run
        opened.value.press("input", "ArrowRight")
        assert opened.value.inner_text("output") == "moved"

    page.get_by_role("link", name="The evidence").click()  # Its notebook is not open yet.
    page.wait_for_function(
        """() => {
            const top = document.querySelector('p#table-t9')?.getBoundingClientRect().top;
            return top > 0 && top < 200;
        }"""
    )


def test_elsewhere_the_program_that_shows_the_notebook_still_gets_the_click(page, link, tmp_path):
    host = """<body onclick="event.preventDefault(); document.title = 'clicked'">"""
    (tmp_path / "viewer.html").write_text(host + link["text/html"])
    page.goto((tmp_path / "viewer.html").as_uri())
    page.click("a")
    assert page.title() == "clicked"
