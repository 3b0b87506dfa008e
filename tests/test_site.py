import csv
import html
import re
import subprocess
import sys
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from helpers import ROOT

from clincompare._text import not_a_formula
from clincompare.compendium.jobs import JOBS, LESSONS, STUDIES
from clincompare.compendium.notebook_files import tagged

pytestmark = pytest.mark.slow

PHONE = {"width": 390, "height": 800}
DESKTOP = {"width": 1280, "height": 800}
LESSON = "lessons/lesson2_bootstrap"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    out = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, ROOT / "docs/site/build.py", out], check=True)  # No warning.
    return out


@pytest.fixture
def visit(site, page):
    def visit(report, size=DESKTOP):
        page.set_viewport_size(size)
        path = site / "reports" / report / f"{JOBS[report].notebook.split('/')[-1]}.html"
        page.goto(path.as_uri())
        return path.parent

    return visit


def addresses(page, selector):
    return page.eval_on_selector_all(selector, "all => all.map(a => a.getAttribute('href'))")


def test_no_internal_link_is_broken(site):
    pages = {}
    for path in site.rglob("*.html"):
        if "_static" not in path.parts:
            pages[path] = path.read_text("utf-8")
    assert len(pages) > 20
    for path, text in pages.items():
        for link in re.findall(r' (?:href|src)="([^"]*)"', text):
            address = urlsplit(html.unescape(link))
            if not address.scheme:
                target = (path.parent / unquote(address.path or path.name)).resolve()
                assert target.exists(), (path, link)
                if address.fragment:
                    assert f'id="{address.fragment}"' in pages[target], (path, link)


def test_every_page_fits_a_phone_and_describes_its_figures(site, page):
    page.set_viewport_size({"width": 375, "height": 700})
    n_figures = 0
    for path in [*site.glob("*.html"), *site.glob("[rd]*/**/*.html")]:
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, path
        for width, alt in page.eval_on_selector_all(
            "img", "all => all.map(i => [i.naturalWidth, i.alt])"
        ):
            assert width > 0 and len(alt.split()) > 4, (path, alt)
            n_figures += 1
    assert n_figures > 30


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def assert_downloads_are_as_shown(page, folder):
    shapes = """all => all.map(table => [
        [...table.querySelectorAll('thead th')].map(th => th.textContent),
        table.querySelectorAll('tbody tr').length])"""
    shown = page.eval_on_selector_all(".cell_output table:not(.abstract *)", shapes)
    files = addresses(page, ".download a:first-child[href$='.csv']")
    for (headings, n_rows), file in zip(shown, files, strict=True):
        first, *others = rows_of(folder / file)
        assert (first, len(others)) == (list(map(not_a_formula, headings)), n_rows), folder / file
    for file in addresses(page, "article a[download][href$='.csv']"):
        assert not {"err_oob", "method_a", "p_adjusted"} & set(rows_of(folder / file)[0]), file
    for words in page.locator(".files a, .download a").all_text_contents():
        assert words.startswith("Download"), folder


def test_every_table_figure_and_notebook_has_its_file(visit, page):
    for report in JOBS:
        folder = visit(report)
        offered = addresses(page, "article a[download]")
        under = [address[-3:] for address in addresses(page, ".download a:first-child")]
        outside = ":not(.abstract *)"  # The abstract repeats what stands below.
        assert under.count("csv") == page.locator(f".cell_output table{outside}").count(), report
        assert under.count("pdf") == page.locator(f".cell_output img{outside}").count(), report
        assert all((folder / a).read_bytes().startswith(b"%PDF") for a in offered if "pdf" in a)
        assert any(address.endswith(".ipynb") for address in offered)
        written = {f"tables/{p.name}" for p in (ROOT / "reports" / report).glob("tables/*.csv")}
        assert written <= {address.removeprefix("./") for address in offered}, report
        assert_downloads_are_as_shown(page, folder)


def test_a_download_holds_what_its_table_shows(browser, site):
    # Served, since a browser opens a file on disk in place of downloading it.
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)
    )
    Thread(target=server.serve_forever, daemon=True).start()
    page = browser.new_page()
    page.goto(f"http://127.0.0.1:{server.server_port}/reports/{LESSON}/lesson2_bootstrap.html")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").first.click()
    name, *values = download.value.path().read_text().splitlines()[1].split(",")
    server.shutdown()
    shown = page.locator(".cell_output tbody tr").first.locator("td").all_inner_texts()
    assert shown == [name, *values]


def test_an_unrounded_download_has_names_for_keys_and_the_same_numbers(site):
    saved = rows_of(ROOT / "reports/glaucoma/tables/summary.csv")
    offered = rows_of(site / "reports/glaucoma/tables/summary.csv")
    column = saved[0].index("err_oob")
    assert offered[0][column] == "out-of-bag error"
    assert [row[column] for row in offered[1:]] == [row[column] for row in saved[1:]]
    assert "Random forest" in [row[0] for row in offered]


def test_the_course_can_be_downloaded_without_solutions(site, page):
    page.goto((site / "index.html").as_uri())
    (address,) = addresses(page, "article a[download][href$='.zip']")
    with zipfile.ZipFile(site / address) as course:
        lessons = [name for name in course.namelist() if "/lesson" in name]
        assert len(lessons) == len(LESSONS)
        for name in lessons:
            cells = nbformat.reads(course.read(name).decode(), 4).cells
            assert any("# Your code here." in cell.source for cell in cells)


def test_the_example_report_is_one_click_from_the_front_page(site, page):
    page.goto((site / "index.html").as_uri())
    page.locator("article").get_by_role("link", name="example report").first.click()
    assert "Recommended" in page.locator("#conclusion").inner_text()


@pytest.mark.parametrize("report", STUDIES)
def test_a_study_opens_with_its_abstract_and_no_code(report, visit, page):
    visit(report)
    assert page.locator(".abstract").bounding_box()["y"] < 500
    assert page.locator(".abstract img").count() == 1
    code = page.locator(".cell_input")
    assert code.count() > 10 and page.locator(".cell_input:visible").count() == 0
    page.locator("details.hide summary").first.click()
    assert page.locator(".cell_input:visible").count() == 1
    page.get_by_role("button", name="Show all code").click()
    assert page.locator(".cell_input:visible").count() == code.count()


def test_a_verdict_on_the_overview_leads_to_its_evidence(visit, page):
    visit("overview")
    assert page.locator(".verdicts tbody tr").count() == page.locator(".verdicts a").count() > 30
    link = page.locator(".verdicts a").first
    label = link.inner_text()
    link.click()
    page.wait_for_url("**/01_glaucoma_bootstrap.html#*")
    assert page.locator(":target").inner_text().startswith(f"{label}.")


# Waits for the page to come to rest, and says whether anything hides the target's first line.
TARGET_IS_IN_VIEW = """async () => {
    const caption = document.querySelector(':target');
    const top = () => caption.getBoundingClientRect().top;
    for (let still = 0, last; still < 4; last = top()) {
        await new Promise(requestAnimationFrame);
        still = top() === last ? still + 1 : 0;
    }
    const box = caption.getBoundingClientRect();
    return box.bottom <= innerHeight
        && caption.contains(document.elementFromPoint(box.left + 5, box.top + 5));
}"""


@pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_each_verdicts_caption_is_in_view_after_its_link(size, visit, page):
    targets = "all => [...new Set(all.map(a => a.href))]"
    followed = set()
    for report in ["overview", *STUDIES]:
        visit(report, size)
        followed.update(page.eval_on_selector_all(".verdicts a", targets))
    assert len(followed) > 30
    for address in sorted(followed):  # A page's first link loads it, and the others move in it.
        page.goto(address)
        assert page.evaluate(TARGET_IS_IN_VIEW), address


# The headings of the columns that give a table's answer.
DECIDING = {"verdict", "p", "p (adjusted)", "without the hard setting", "with it"}
# For each table, how far its widest and its deciding columns reach beyond its visible part.
REACH = """tables => tables.map(table => {
    const edge = Math.min(table.getBoundingClientRect().right, innerWidth);
    const heads = [...table.querySelectorAll('thead th')];
    const hidden = heads.filter(th => th.getBoundingClientRect().right > edge + 1);
    return hidden.map(th => th.textContent);
})"""


@pytest.mark.parametrize("report", [*STUDIES, "overview"])
def test_no_table_hides_a_column_on_a_desktop_or_a_deciding_one_on_a_phone(report, visit, page):
    visit(report, DESKTOP)
    assert not any(page.eval_on_selector_all(".cell_output table", REACH))
    visit(report, PHONE)
    hidden = sum(page.eval_on_selector_all(".cell_output table", REACH), [])
    assert not {name.lower() for name in hidden} & DECIDING


def test_each_deciding_column_is_in_some_table(visit, page):
    headings = set()
    for report in [*STUDIES, "overview"]:
        visit(report)
        for heading in page.locator(".cell_output thead th").all_text_contents():
            headings.add(heading.lower())
    assert headings >= DECIDING


def test_a_wide_table_scrolls_under_its_first_column(visit, page):
    visit("example", PHONE)
    table = page.locator(".cell_output table:has-text('Negative predictive value')").first
    first = table.locator("td").nth(0)
    second = table.locator("td").nth(1)
    before = first.bounding_box()["x"], second.bounding_box()["x"]
    assert table.evaluate("e => { e.scrollLeft = 50; return e.scrollLeft }") == 50
    assert (first.bounding_box()["x"], second.bounding_box()["x"] + 50) == before


def test_on_a_phone_a_figure_can_be_enlarged_and_a_menu_closes_after_a_tap(visit, page):
    visit("glaucoma", PHONE)
    page.locator(".abstract img").click()
    assert page.locator("dialog img").bounding_box()["width"] > 1.5 * PHONE["width"]
    page.get_by_role("button", name="Close").click()
    page.locator("dialog").wait_for(state="detached")
    page.locator(".mobile-header label[for=__toc]").click()
    assert page.locator("#__toc").is_checked()
    page.locator(".toc-drawer a", has_text="Verdicts").first.click()
    assert not page.locator("#__toc").is_checked()


def test_a_lesson_shows_its_code_and_gives_no_answer_away(visit, page):
    for lesson in LESSONS:
        visit(lesson)
        assert page.locator(".cell_input:visible").count() == page.locator(".cell_input").count()
        article = page.locator("article")
        assert not re.search(r"(?m)^Correct\.$|Hint:|Rubric", article.inner_text()), lesson
        assert "Rubric" in article.text_content(), lesson  # It is there, but folded.
        (executed,) = (ROOT / "reports" / lesson).glob("*.ipynb")
        first_check = tagged(nbformat.read(executed, 4), "check")[0]
        assert first_check.outputs[0].text.startswith("Correct."), lesson
    visit(LESSON)
    solution = page.locator("details.solution").first
    assert not solution.locator("pre").is_visible()
    solution.locator("summary").click()
    assert "return" in solution.locator("pre").inner_text()


def test_a_phone_shows_printed_results_and_commands_whole(site, visit, page):
    hidden = "all => all.map(pre => pre.scrollWidth - pre.clientWidth)"
    for lesson in LESSONS:
        visit(lesson, PHONE)
        assert set(page.eval_on_selector_all(".cell_output pre", hidden)) == {0}, lesson
    page.goto((site / "docs/own-data.html").as_uri())
    assert set(page.eval_on_selector_all(".highlight-sh pre", hidden)) == {0}


def test_formulas_render(visit, page):
    visit(LESSON)
    parts = page.locator("mfrac").first.locator("> *").all()
    above, below = (part.bounding_box() for part in parts)
    assert above["y"] + above["height"] <= below["y"]


def test_a_formula_that_is_cut_says_that_it_scrolls(visit, page):
    cut = "all => all.filter(formula => formula.scrollWidth > formula.clientWidth + 1).length"
    notes = page.locator(".scrolls:visible + .formula")
    visit(LESSON, PHONE)
    assert (
        notes.count() == notes.evaluate_all(cut) == page.locator(".formula").evaluate_all(cut) > 0
    )
    visit(LESSON, DESKTOP)
    assert notes.count() == page.locator(".formula").evaluate_all(cut) == 0


@pytest.mark.parametrize(
    "lesson", ["lesson4_beyond_accuracy", "lesson5_is_a_better", "lesson10_gaps"]
)
def test_sliders_move(lesson, visit, page):
    visit(f"lessons/{lesson}")
    for slider in page.locator(".sliders input").all()[1::-1]:
        before = page.locator(".sliders .bar").all_inner_texts()
        slider.press("End" if slider.input_value() == "0" else "Home")
        assert page.locator(".sliders .bar").all_inner_texts() != before
    assert page.locator(".sliders input").count() >= 2


@pytest.mark.parametrize("query", ["overfitting", "632", ".632%2B", ".632%2B+error"])
def test_search(query, site, page):
    page.goto((site / "search.html").as_uri() + f"?q={query}")
    page.locator("#search-results a", has_text="Lesson 2").first.click()
    page.wait_for_url("**/lesson2_bootstrap.html*")
