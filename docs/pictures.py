"""Draw the manual's pictures again, from the examples as their pages give them.

The picture of the example report is taken from reports/, so run this after `make reproduce`.
It needs Chromium.
"""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from playwright.sync_api import sync_playwright
from scipy import stats

from clincompare.reporting import style

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
PAGE_WIDTH = 960


def blocks_of(page, language):
    """The examples in that language on a page of the manual."""
    text = (DOCS / f"{page}.md").read_text("utf-8")
    return re.findall(rf"(?s)```{language}\n(.*?)```", text)


def run_python_of(*pages):
    """The names that these pages' examples define, when they are run in order."""
    names = {"__name__": "__main__"}
    for page in pages:
        for block in blocks_of(page, "python"):
            exec(block, names)
    return names


def commands_of(page):
    """The arguments of each `clincompare` command on that page."""
    blocks = [block for block in blocks_of(page, "sh") if block.startswith("clincompare ")]
    return [shlex.split(block.replace("\\\n", ""))[1:] for block in blocks]


def as_if_independent(results, pairs):
    """Each pair's plain t interval over the resamples, as `differences` lays it out."""
    errors = results.scores("error")
    table = pairs[["method_a", "method_b"]].copy()
    for row, first, second in table.itertuples():
        gaps = errors[first] - errors[second]
        low, high = stats.ttest_1samp(gaps, 0).confidence_interval()
        table.loc[row, ["difference", "low", "high"]] = gaps.mean(), low, high
    return table


def draw_three_intervals(results, path):
    influence = results.differences("error")
    naive = as_if_independent(results, influence)
    corrected = results.differences("error", test="corrected_t")
    tests = [
        ("Samples taken as independent", naive, style.RED, "s"),
        ("Influence test", influence, style.BLUE, "o"),
        ("Corrected t-test", corrected, style.GREY, "D"),
    ]
    names = []
    for pair in zip(influence["method_a"], influence["method_b"], strict=True):
        names.append("\n− ".join(style.method_names(pair)))

    style.use_style()
    figure, ax = plt.subplots(figsize=(7.5, 3.3))
    style.row_axes(ax, names)
    for offset, (name, table, colour, marker) in zip([-0.2, 0, 0.2], tests, strict=True):
        places = np.arange(len(table)) + offset
        ax.hlines(places, table["low"], table["high"], color=colour, linewidth=2)
        ax.plot(table["difference"], places, marker, color=colour, markersize=4, label=name)
    ax.axvline(0, color="black", linewidth=0.8)
    style.label_in_percent(ax, "Difference in error (percentage points), with 95% interval")
    figure.legend(loc="outside upper center", ncols=3)
    figure.savefig(path, dpi=110)


def photograph(report, last, path):
    """The top of a report, down to the first element that the selector `last` finds."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": PAGE_WIDTH, "height": 1600})
        page.goto(report.as_uri())
        box = page.locator(last).first.bounding_box()
        height = box["y"] + box["height"] + 10
        page.screenshot(path=path, clip={"x": 0, "y": 0, "width": PAGE_WIDTH, "height": height})
        browser.close()


def picture_the_first_study():
    with tempfile.TemporaryDirectory() as folder:
        arguments = [*commands_of("first-study")[0], "--out", folder]
        subprocess.run([sys.executable, "-m", "clincompare", *arguments], cwd=ROOT, check=True)
        photograph(Path(folder, "report.html"), "#conclusion", DOCS / "first-conclusion.png")
        shutil.copy(Path(folder, "figures/decision_curve.png"), DOCS / "first-decision-curve.png")


if __name__ == "__main__":
    draw_three_intervals(run_python_of("inference")["results"], DOCS / "inference.png")
    picture_the_first_study()
    photograph(ROOT / "reports/example/report.html", "table", DOCS / "report.png")
