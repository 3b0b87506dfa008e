"""One report with every option, read as a page, on paper and in Word."""

import unicodedata

import docx
import numpy as np
import pandas as pd
import pytest
from helpers import clinic_table, command, contents
from pypdf import PdfReader
from sklearn.metrics import roc_auc_score

import clincompare as cc

pytestmark = pytest.mark.slow

MINE = """
from sklearn.base import BaseEstimator, ClassifierMixin

class Halves(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.way_ = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)
        self.classes_ = [0, 1]
        return self

    def decision_function(self, X):
        return X @ self.way_

    def predict(self, X):
        return 1 * (self.decision_function(X) > 0)
"""


def table(seed):
    rows = clinic_table(150, seed).assign(points=lambda t: t["pressure"].round())
    hospital = np.resize(["A", "B"], 150).astype(object)
    hospital[np.flatnonzero(rows["dx"] == "well")[:8]] = "Only well"
    return rows.assign(hospital=hospital, patient=rows["patient"] + f"-{seed}")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    table(0).to_csv(folder / "t.csv", index=False)
    table(1).to_excel(folder / "other.xlsx", index=False)
    (folder / "mine.py").write_text(MINE)
    options = (
        "t.csv --outcome dx --positive ill --patient patient --out out --samples 12 --workers 2 "
        "--methods lda rpart --model mine.py:Halves --recommend Halves --threshold 0.25 --score "
        "points --baseline pressure --centre hospital --validate other.xlsx --subgroups site"
    )
    done = command("compare", *options.split(), cwd=folder)
    assert done.returncode == 0, done.stderr
    assert "A centre with only one class has no AUC: 'Only well'" in done.stderr
    assert "Warning" not in done.stderr
    return folder / "out"


def test_the_conclusion_reports_each_analysis_on_one_screen(out, page):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto((out / "report.html").as_uri())
    text, box = page.inner_text("#conclusion"), page.locator("#conclusion").bounding_box()
    parts = ["Your choice: Halves", "add to 'pressure'", "in the 2 centres", "rows of other.xlsx"]
    assert [part for part in parts if part not in text] == [] and box["y"] + box["height"] < 800
    assert page.locator("tbody:not(:has(tr))").count() == 0
    assert not any(str(out.parent).encode() in content for content in contents(out).values())


def test_the_score_is_compared_as_it_is(out):
    found = cc.Results.load(out / "results_validation").intervals("auc")["estimate"]
    other = table(1)
    assert found["existing_score"] == pytest.approx(
        roc_auc_score(other["dx"] == "ill", other["points"])
    )
    assert "points" not in set(pd.read_csv(out / "tables/predictors.csv")["predictor"])


def test_the_slider_shows_the_saved_predictions_numbers(out, page):
    results = cc.Results.load(out / "results").only(["Halves"])
    risk, ill = results.predictions["probability"], results.predictions["truth"] == 1
    page.goto((out / "report.html").as_uri())
    for percent in (25, 60, 5):
        if percent != 25:
            page.fill("#slider input", str(percent))
        terms, values = (page.locator(f"#slider {tag}").all_inner_texts() for tag in ("dt", "dd"))
        shown, called = dict(zip(terms, values, strict=True)), risk >= percent / 100
        assert page.inner_text("#slider output") == str(percent)
        assert shown["Sensitivity"] == f"{called[ill].mean():.1%}"
        assert shown["Positive predictive value"] == f"{ill[called].mean():.1%}"
        assert shown["False alarms"] == str(round(60 * called[~ill].mean()))
        benefit = results.intervals("net_benefit", percent / 100).iloc[0, 0]
        assert shown["Net benefit"] == f"{benefit:.3f}"


def squeezed(text):
    return "".join(text.split())


def test_printed_on_a4_no_cell_is_lost_and_captions_stay_with_their_figures(out, page, tmp_path):
    page.goto((out / "report.html").as_uri())
    cells, captions = (page.locator(tags).all_inner_texts() for tags in ("th, td", "figcaption"))
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    sheets = PdfReader(tmp_path / "report.pdf").pages
    texts = [squeezed(unicodedata.normalize("NFKC", sheet.extract_text())) for sheet in sheets]
    assert len(cells) > 500 and [c for c in cells if squeezed(c) not in "".join(texts)] == []
    for sheet, text in zip(sheets, texts, strict=True):
        assert len(sheet.images) == sum(squeezed(caption) in text for caption in captions)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 672, "height": 900})  # A4 less its margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 672


def test_on_a_phone_every_cell_is_on_the_screen(out, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((out / "report.html").as_uri())
    edges = page.locator("td").evaluate_all("all => all.map(c => c.getBoundingClientRect().right)")
    assert min(edges) > 0 and max(edges) <= 390
    lines = """all => all.filter(cell => /^\\w{1,9}$/.test(cell.textContent)).map(cell => {
        const word = new Range(); word.selectNodeContents(cell); return word.getClientRects().length
    })"""
    assert set(page.locator("table :is(th, td)").evaluate_all(lines)) == {1}


def test_the_word_file_has_the_pages_tables(out, page):
    page.goto((out / "report.html").as_uri())
    document = docx.Document(out / "report.docx")
    in_word = [[c.text for row in each.rows for c in row.cells] for each in document.tables]
    assert in_word == [t.locator("th, td").all_text_contents() for t in page.locator("table").all()]
    assert len(document.inline_shapes) == page.locator("img").count()
    paragraphs = page.inner_text("#methods").split("\n\n")
    assert len(paragraphs) > 3 and set(paragraphs) <= {each.text for each in document.paragraphs}
    items = pd.read_csv(out / "tables/tripod.csv", index_col="item")["where"]
    assert len(items) == 52 and items["17"] == "To be written by the authors."
    assert items["23b"] == "See “On other patients”."
    assert items["24"] == "See “Updating the model”."


def test_a_class_of_the_users_is_run_only_from_their_file(out):
    line = ["predict", "out", "other.xlsx", "--out", "risks.csv"]
    refused = command(*line, cwd=out.parent)
    assert refused.returncode == 1 and "Name its file again with --model" in refused.stderr
    done = command(*line, "--model", "mine.py:Halves", cwd=out.parent)
    assert done.returncode == 0, done.stderr
    expected = cc.Results.load(out / "results_validation").only(["Halves"]).predictions
    np.testing.assert_allclose(
        pd.read_csv(out.parent / "risks.csv")["risk"], expected["probability"]
    )
