"""Names in scripts that the figures' own font lacks, with and without a font that has them."""

import warnings

import docx
import matplotlib.pyplot as plt
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

import clincompare as cc
from clincompare.compendium import notebook_outputs
from clincompare.report.exhibits.risk_plots import forest
from clincompare.report.layout.assembly import Paper

CHINESE, JAPANESE, KOREAN, HINDI, THAI = NAMES = ["年龄", "ベース", "혈당", "रक्तचाप", "ความดัน"]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A computer with one damaged font. Each call adds a font, unknown to Matplotlib's cache."""
    folder = tmp_path / "fonts"
    folder.mkdir()
    (folder / "damaged.ttf").write_text("Not a font")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: list(map(str, folder.iterdir())))

    def install(family, letters, weight=400):
        pen = TTGlyphPen(None)
        pen.moveTo((0, 0))
        pen.lineTo((400, 700))
        pen.lineTo((800, 0))
        pen.closePath()
        triangle, glyphs = pen.glyph(), [".notdef", "triangle"]
        font = FontBuilder(1000)
        font.setupGlyphOrder(glyphs)
        font.setupCharacterMap(dict.fromkeys(map(ord, letters), "triangle"))
        font.setupGlyf(dict.fromkeys(glyphs, triangle))
        font.setupHorizontalMetrics(dict.fromkeys(glyphs, (900, 0)))
        font.setupHorizontalHeader(ascent=800, descent=-200)
        font.setupNameTable({"familyName": family, "styleName": "", "psName": family})
        font.setupOS2(usWeightClass=weight)
        font.setupPost()
        font.save(folder / f"{family}.ttf")

    return install


def draw(paper, name, rows, xlabel="AUC"):
    ax = forest(pd.DataFrame([[2, 1, 3]] * len(rows), rows), xlabel)
    paper.figure(name, ax, "A caption.")
    return ax


def warnings_of(action):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        action()
    return [str(warning.message) for warning in caught]


def test_installed_fonts_draw_the_names_without_a_word(install, tmp_path, caplog):
    install("Eastern", CHINESE + JAPANESE + KOREAN, weight=500)
    install("Southern", HINDI + THAI)
    paper = Paper(tmp_path)
    assert warnings_of(lambda: draw(paper, "f", NAMES, f"{KOREAN} and {THAI}")) == []
    assert [record.message for record in caplog.records if record.levelname == "WARNING"] == []
    pdf = (tmp_path / "figures/f.pdf").read_bytes()
    assert b"Eastern" in pdf and b"Southern" in pdf and not (tmp_path / "tables").exists()


def test_without_a_font_there_is_one_warning_and_a_key_to_each_figure(install, tmp_path):
    install("Southern", THAI)
    install("LastResort", "".join(NAMES))  # Such a font has a box for every letter.
    paper, axes = Paper(tmp_path), []

    def two_figures():
        axes.append(draw(paper, "f", [f"{CHINESE}_$", "sex", HINDI, THAI], f"Less {KOREAN}"))
        draw(paper, "g", [JAPANESE])

    (warning,) = warnings_of(two_figures)
    assert "install" in warning and "fonts-noto-cjk" in warning
    drawn = [label.get_text().replace("\\", "") for label in axes[0].get_yticklabels()]
    drawn.append(axes[0].get_xlabel())
    assert "".join(drawn).replace(THAI, "").isascii()

    paper.write("Title")
    first, _ = docx.Document(tmp_path / "report.docx").tables
    key = {row.cells[0].text: row.cells[1].text for row in first.rows}
    meant = [key.get(text, text) for text in drawn]
    assert meant == [f"{CHINESE}_$", "sex", HINDI, THAI, f"Less {KOREAN}"]


@pytest.mark.parametrize("plot", [cc.plots.boxes, cc.plots.ranks])
def test_a_plot_that_users_save_themselves_has_the_fonts_too(plot, install, tmp_path):
    install("Eastern", CHINESE)
    figure = plot(pd.DataFrame({CHINESE: [0.1, 0.2]})).figure
    assert warnings_of(lambda: figure.savefig(tmp_path / "f.pdf")) == []
    assert b"Eastern" in (tmp_path / "f.pdf").read_bytes()
    plt.close(figure)


def test_a_lessons_figure_without_a_font_has_one_warning_and_a_key(install, monkeypatch):
    shown = []
    monkeypatch.setattr(notebook_outputs, "display", lambda data, **_: shown.append(data))
    ax = forest(pd.DataFrame([[2, 1, 3]], [HINDI]), "AUC")
    (warning,) = warnings_of(lambda: notebook_outputs.show_figure(ax, "A figure."))
    assert "install" in warning and f"[1] {HINDI}" in " ".join(shown[0]["text/plain"].split())


def test_latin_text_is_drawn_as_matplotlib_alone_draws_it(install, tmp_path):
    install("Eastern", CHINESE + "größe")
    paper = Paper(tmp_path)
    draw(paper, "earlier", [CHINESE])
    draw(paper, "ours", ["größe"])
    plain = forest(pd.DataFrame([[2, 1, 3]], ["größe"]), "AUC").figure
    for kind in ("pdf", "png"):
        plain.savefig(tmp_path / f"plain.{kind}", dpi=110, bbox_inches="tight")
    plt.close(plain)
    assert (plt.imread(tmp_path / "plain.png") == plt.imread(tmp_path / "figures/ours.png")).all()
