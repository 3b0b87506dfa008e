"""One run of `make compare`, on a table whose names try to be markup and code."""

import json
import subprocess

import nbformat
import pandas as pd
import pytest
from helpers import ROOT, clinic_table

import clincompare as cc

pytestmark = pytest.mark.slow

OUTCOME, POSITIVE = "dx\"'); 1/0 #$(x)", "<b>$x$</b>\\"
NAMES = {"pressure": "=1+1", "größe": "a_b%", "site": "<script>1/0</script>", "dx": OUTCOME}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("my report")
    table = clinic_table().replace({"ill": POSITIVE, "Köln": "<b>x</b>"})
    table["$x$"] = (table["dx"] == POSITIVE) * 9 + table["pressure"]
    table.loc[0, "dx"] = None
    table.rename(columns=NAMES).to_csv(out / "data.csv", index=False, sep=";", decimal=",")
    (out / "report.html").write_text("Mine")
    variables = {"FILE": out / "data.csv", "OUTCOME": OUTCOME, "POSITIVE": POSITIVE, "OUT": out}
    variables |= {"WORKERS": 1, "ARGS": "--patient patient --samples 10"}
    subprocess.run(
        ["make", "compare", *(f"{k}={v}" for k, v in variables.items())], cwd=ROOT, check=True
    )
    return out


def test_in_a_browser_without_a_network(out, page):
    page.goto((out / "report.html").as_uri())
    sections = page.locator("section").evaluate_all("all => all.map(s => s.id)")
    assert sections[:2] == ["warnings", "conclusion"]
    assert "until the warning above is settled" in page.inner_text(".headline")
    assert "59 patients" in page.inner_text("body") and POSITIVE in page.inner_text("h1")
    assert "'$x$' predicts the outcome almost perfectly" in page.inner_text("#warnings")
    assert "1 row has no outcome" in page.inner_text("body")
    pictures = page.eval_on_selector_all("img", "all => all.map(i => [i.naturalWidth, i.alt])")
    assert len(pictures) == 9 and all(width > 300 and alt for width, alt in pictures)
    assert page.locator("b, script").count() == 0
    assert all(name in page.inner_text("body") for name in [*NAMES.values(), "<b>x</b>"])
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_names_stay_text_in_csv_and_latex(out):
    assert pd.read_csv(out / "tables/predictors.csv")["predictor"][:2].tolist() == ["'=1+1", "a_b%"]
    latex = (out / "tables/predictors.tex").read_text("utf-8")
    assert all(text in latex for text in (r"a\_b\%", r"\$x\$", r"\textless{}b\textgreater{}x"))


def test_names_stay_text_in_the_notebook(out):
    notebook = nbformat.read(out / "03_own_data.ipynb", 4)
    (injected,) = (cell for cell in notebook.cells if cell.id == "injected-parameters")
    values = {}
    exec(injected.source, values)
    assert (values["outcome"], values["positive"]) == (OUTCOME, POSITIVE)
    shown = []
    for cell in notebook.cells:
        shown += [output.get("data", {}) for output in cell.get("outputs", [])]
    assert any("&lt;b&gt;" in data.get("text/html", "") for data in shown)
    assert not any("text/markdown" in data or "<b>" in data.get("text/html", "") for data in shown)
    assert str(out) not in json.dumps(notebook)


def test_the_saved_results_give_the_summary(out):
    summary = pd.read_csv(out / "tables/summary.csv", index_col="method")
    pd.testing.assert_frame_equal(cc.Results.load(out / "results").summary(), summary)
    assert list(summary.index) == [*cc.rosters.default(), "majority"]


def test_the_users_files_are_kept(out):
    assert (out / "report.kept-1.html").read_text() == "Mine"
    assert len(pd.read_csv(out / "data.csv", sep=";")) == 60


def test_the_readers_tables_show_one_estimate(out):
    estimates = pd.read_csv(out / "tables/estimates.csv")
    aucs = estimates.query("metric == 'auc'").set_index("method")["estimate"]
    pairs = pd.read_csv(out / "tables/differences.csv")
    gaps = aucs[pairs["method_a"]].to_numpy() - aucs[pairs["method_b"]].to_numpy()
    assert list(pairs["difference"]) == pytest.approx(list(gaps))
    assert "accuracy" in (out / "tables/summary.csv").read_text("utf-8")
    assert "accuracy" not in (out / "tables/summary.tex").read_text("utf-8").lower()
    assert (pairs["patients"].notna() == (pairs["verdict"] == "undecided")).all()


def test_it_is_dark_on_a_dark_screen_but_never_in_print(out, page):
    def lightness(selector, part):
        colour = page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{part}")
        return sum(map(int, colour.removeprefix("rgb(").removesuffix(")").split(","))) / 3 / 255

    page.goto((out / "report.html").as_uri())
    for media, scheme in [("screen", "dark"), ("screen", "light"), ("print", "dark")]:
        page.emulate_media(media=media, color_scheme=scheme)
        is_dark = (media, scheme) == ("screen", "dark")
        for ground in ("body", "#conclusion", "#warnings"):
            assert (lightness(ground, "backgroundColor") < 0.5) == is_dark, ground
        for text in ("h1", "td", "caption", "nav a", "#slider dt"):
            assert (lightness(text, "color") > 0.5) == is_dark, text
