"""Tables of awkward shapes, on screens of every width, on paper and in Word."""

import re
import shutil
import subprocess
from io import BytesIO

import docx
import matplotlib.pyplot as plt
import pandas as pd
import pytest
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextPath
from pypdf import PdfReader

from clincompare.report.layout.blocks import Block, Section
from clincompare.report.layout.html_file import write_html
from clincompare.report.layout.word_file import write_word
from clincompare.reporting.tables import Formatted

pytestmark = pytest.mark.slow

NAME, ENDLESS = "systolic_blood_pressure_mmHg", "total_score_of_daily_living_" * 5
INTERVAL = "248,200 (−0.0001235 to 1,310,000)"
TABLES = {
    "small": {"step": ["Rows analysed"], "number": ["300"]},
    "equation": {
        "predictor": [NAME, ENDLESS],
        "level": ["Never or almost never in the four weeks before the visit", ""],
        "coefficient": ["-0.0000048881", "12.5"],
        "if missing, use": ["251,300,000", "–"],
    },
    "intervals": {"centre": [NAME, "Oslo"]} | {f"Sensitivity {n}": [INTERVAL] * 2 for n in "abcd"},
    "heading": {"predictor": ["age"], f"'{ENDLESS}' (n = 102)": [INTERVAL], "missing": ["1200"]},
    "pairs": {"method": ["Multilayer perceptron", ENDLESS], "verdict": ["undecided"] * 2}
    | {f"difference {n}": ["-0.123", "<0.001"] for n in range(7)},
    "many": {f"Calibration {n}": ["0.123"] for n in range(12)},
}
# Words and numbers that are set on two lines, and cells that reach beyond their place.
FAULTS = r"""() => {
    const faults = [], edge = document.body.getBoundingClientRect().right + 1;
    for (const cell of document.querySelectorAll("td, th")) {
        if (!cell.parentNode.parentNode.offsetHeight) continue;
        if (cell.getBoundingClientRect().right > edge || cell.scrollWidth > cell.clientWidth + 1)
            faults.push(`outside: ${cell.textContent}`);
        const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
        while (texts.nextNode())
            for (const word of texts.currentNode.data.matchAll(/(?<!\S)\S{1,18}(?!\S)/g)) {
                const range = new Range();
                range.setStart(texts.currentNode, word.index);
                range.setEnd(texts.currentNode, word.index + word[0].length);
                if (range.getClientRects().length > 1) faults.push(`broken: ${word[0]}`);
            }
    }
    return faults;
}"""


def sections(*more):
    blocks = list(more)
    for name, columns in TABLES.items():
        table = Formatted.of(pd.DataFrame(columns), "", [], 2)
        blocks.append(Block("table", table, name, "A caption."))
    return [Section("tables", "Tables", blocks)]


@pytest.fixture
def report(page, tmp_path):
    write_html(tmp_path / "report.html", ENDLESS, sections())
    page.goto((tmp_path / "report.html").as_uri())
    return page


def test_at_every_width_each_cell_is_on_the_screen_and_each_number_whole(report):
    for width in [*range(320, 1000, 20), 390, 768, 1280]:
        report.set_viewport_size({"width": width, "height": 800})
        assert report.evaluate(FAULTS) == [], width
        assert report.evaluate("document.documentElement.scrollWidth") <= width


def test_on_paper_each_cell_is_on_the_sheet_and_each_number_whole(report):
    report.emulate_media(media="print")
    report.set_viewport_size({"width": 672, "height": 900})  # A4 less its margins
    assert report.evaluate(FAULTS) == []


def test_only_a_table_without_room_becomes_cards(report):
    def is_cards(name, width):
        report.set_viewport_size({"width": width, "height": 800})
        first, second = (report.locator(f"#{name} td").nth(n).bounding_box() for n in (0, 1))
        return second["y"] > first["y"]

    assert not is_cards("small", 320) and not is_cards("pairs", 1280)
    assert is_cards("pairs", 700)


def test_a_long_name_wraps_between_its_words(report):
    report.set_viewport_size({"width": 768, "height": 800})
    line_ends = """cell => {
        const ends = [], texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
        let last = null;
        while (texts.nextNode())
            for (let place = 0; place < texts.currentNode.length; place++) {
                const range = new Range();
                range.setStart(texts.currentNode, place);
                range.setEnd(texts.currentNode, place + 1);
                const top = range.getBoundingClientRect().top;
                if (last && top > last.top) ends.push(last.letter);
                last = {top, letter: range.toString()};
            }
        return ends;
    }"""
    assert set(report.locator("#equation td", has_text=ENDLESS).evaluate(line_ends)) == {"_"}


def test_each_word_column_holds_its_words_and_each_table_fits_its_page(tmp_path):
    write_word(tmp_path / "report.docx", "Title", sections())
    document, checked = docx.Document(tmp_path / "report.docx"), set()
    for page in document.sections:
        room = page.page_width - page.left_margin - page.right_margin
        for table in page.iter_inner_content():
            if not isinstance(table, docx.table.Table):
                continue
            assert sum(column.width for column in table.columns) < 1.001 * room
            for column in table.columns:
                for cell in column.cells:
                    (run,) = cell.paragraphs[0].runs
                    weight = "bold" if run.bold else "normal"
                    font = FontProperties(family="DejaVu Serif", weight=weight)
                    for word in re.findall(r"(?<!\S)\S{1,30}(?!\S)", cell.text):
                        drawn = TextPath((0, 0), word, run.font.size.pt, font).get_extents()
                        assert drawn.width + 6 < cell.width.pt, word
                        checked.add(word)
    assert {NAME, "Calibration"} < checked
    is_sideways = [page.page_width > page.page_height for page in document.sections]
    assert is_sideways == [False, True, False]


def test_in_word_a_name_too_long_for_any_column_does_not_shrink_the_type(tmp_path):
    columns = {"predictor": [ENDLESS]} | {f"Sensitivity {n}": [INTERVAL] for n in "abc"}
    table = Block("table", Formatted.of(pd.DataFrame(columns), "", [], 2), "t", "A caption.")
    write_word(tmp_path / "report.docx", "Title", [Section("tables", "Tables", [table])])
    name = docx.Document(tmp_path / "report.docx").tables[0].cell(1, 0)
    assert name.paragraphs[0].runs[0].font.size.pt == 9


@pytest.mark.skipif(not shutil.which("soffice"), reason="Needs LibreOffice.")
def test_libreoffice_breaks_no_word(tmp_path):
    write_word(tmp_path / "report.docx", "Title", sections())
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    line = ["soffice", profile, "--headless", "--convert-to", "pdf", "report.docx"]
    subprocess.run(line, cwd=tmp_path, check=True, capture_output=True)
    text = " ".join(sheet.extract_text() for sheet in PdfReader(tmp_path / "report.pdf").pages)
    counts = {NAME: 2, "Calibration": 12, "(−0.0001235": 9, "undecided": 2, "perceptron": 1}
    assert {word: text.count(word) for word in counts} == counts


def test_a_figure_in_word_has_alternative_text(tmp_path):
    png = BytesIO()
    plt.imsave(png, [[0, 1]])
    figure = Block("figure", png.getvalue(), "f", "Risks of '<ill>\x01'.")
    write_word(tmp_path / "report.docx", "Title", sections(figure))
    (picture,) = docx.Document(tmp_path / "report.docx").inline_shapes
    assert "Risks of '<ill>" in picture._inline.docPr.get("descr", "")
