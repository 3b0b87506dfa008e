import json
import os
import secrets
import subprocess
import sys
import time

import nbformat
import pandas as pd
import pytest
from helpers import ROOT

from clincompare.course import sliders

LESSON = "lesson4_beyond_accuracy"


def grid():
    """Its rows are not in the order of its index."""
    rows = []
    for b in (3, 1, 2):
        for a in (1, 2):
            says = f"<i>{a}'s & {b}</i>"
            rows.append({"a": a, "b": b, "product": a * b / 10, "gap": a - b, "says": says})
    return pd.DataFrame(rows).set_index(["a", "b"])


TABLE = grid()


def test_each_position_shows_its_own_row(page, monkeypatch):
    monkeypatch.setattr(sliders, "show_html", lambda markup, plain: page.set_content(markup))
    bars = {"One": ["product"], "Two": ["gap"]}
    sliders.show_sliders(TABLE, "A caption", bars, start=[2, 1], percent=["product"])
    assert page.locator("b").all_inner_texts() == ["2", "1", "20.0%", "1.0"]
    for (a, b), row in TABLE.iterrows():
        page.get_by_label("a:").fill(str(a - 1))
        page.get_by_label("b:").fill(str([3, 1, 2].index(b)))
        shown = [str(a), str(b), f"{row['product']:.1%}", f"{row['gap']:.1f}"]
        assert page.locator("b").all_inner_texts() == shown
        assert page.locator(".says").inner_text() == row["says"]
        style = page.locator(".fill").last.evaluate("e => [e.style.marginLeft, e.style.width]")
        expected = [100 * (min(a - b, 0) + 2) / 3, 100 * abs(a - b) / 3]  # from -2 to 1
        assert [float(each[:-1]) for each in style] == pytest.approx(expected, abs=0.1)


def test_a_table_with_a_hole_is_refused():
    with pytest.raises(ValueError, match="one row for each combination"):
        sliders.show_sliders(TABLE[1:], "", {"One": ["gap"]}, start=[1, 1])


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab of our own, which trusts a lesson that has no kernel."""
    (tmp_path / "root").mkdir()
    notebook = nbformat.read(ROOT / f"reports/lessons/{LESSON}/{LESSON}.ipynb", 4)
    notebook.cells = [c for c in notebook.cells if "data-frames" in str(c.get("outputs"))]
    notebook.metadata.clear()
    nbformat.write(notebook, tmp_path / "root/lesson.ipynb")
    folders = ["JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"]
    own = {"cwd": tmp_path / "root", "env": os.environ | dict.fromkeys(folders, str(tmp_path))}
    subprocess.run([sys.executable, "-m", "nbformat.sign", "lesson.ipynb"], check=True, **own)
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
            while not list(tmp_path.glob("jpserver-*-open.html")):  # It is written last.
                assert server.poll() is None
                time.sleep(0.2)
            (description,) = tmp_path.glob("jpserver-*.json")
            port = json.loads(description.read_text())["port"]
            yield f"http://127.0.0.1:{port}/lab/tree/lesson.ipynb?token={token}"
        finally:
            server.kill()  # Asked to stop, it may wait for ever for a thread of its own.


@pytest.mark.slow
def test_sliders_move_in_jupyterlab_with_no_kernel(browser, lab):
    page = browser.new_page()
    page.goto(lab)
    page.locator("dialog").get_by_role("button", name="No Kernel").click(timeout=60_000)
    before = page.locator(".sliders .says").first.inner_text()
    page.locator(".sliders input").first.press("ArrowRight")
    assert page.locator(".sliders .says").first.inner_text() != before
