"""Articles: the machinery, and the committed studies as a reader meets them."""

import re

import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from helpers import ROOT

import clincompare as cc
from clincompare.compendium.exhibits_and_abstract import Article
from clincompare.compendium.jobs import JOBS, STUDIES
from clincompare.compendium.notebook_files import parameters_cell, read_notebook, tagged
from clincompare.compendium.parameters import values_in
from clincompare.compendium.runner import run_notebook
from clincompare.studies.many_tables.plots import SHORT_NAMES

TABLE = pd.DataFrame({"err_oob": [0.25]})
KEYS = re.compile(r"\b[a-z]+_[a-z\d_]+\b|\bD[0+](?!\w)|\bzpsy\w+|\bnan\b")
every_study = pytest.mark.parametrize("name", STUDIES)


def executed(folder):
    (path,) = folder.glob("*.ipynb")
    return nbformat.read(path, 4)


def shown(notebook):
    """A notebook's outputs as one page, without the list of files at its end."""
    parts = []
    for cell in notebook.cells:
        if cell in tagged(notebook, "files"):
            continue
        for output in cell.get("outputs", []):
            data = output.get("data", {"text/markdown": output.get("text")})
            parts.append(data.get("text/html") or data.get("text/markdown") or "")
    return BeautifulSoup("\n".join(parts), "html.parser")


def test_only_what_is_shown_is_numbered_and_a_cell_run_again_keeps_its_number(tmp_path):
    article = Article(tmp_path)
    article.table("first", TABLE, "A.", redoes="Table 3")
    article.table("hidden", TABLE, "B.", show=False)
    article.figure("first", plt.subplots()[1], "C.")
    article.about("Simulated data").table("second_one", TABLE, "D.")
    article.table("first", TABLE, "A.", redoes="Table 3")
    assert [(e.label, e.caption) for e in article.exhibits.values() if e.number] == [
        ("Table 1", "A. Redoes the paper's Table 3."),
        ("Figure 1", "C."),
        ("Table 2", "Simulated data. D."),
    ]
    assert article.link("table second_one") == '<a href="#table-second-one">Table 2</a>'
    with pytest.raises(ValueError, match="No table hidden has been shown"):
        article.link("table hidden")


def test_readers_may_see_another_shape_than_the_file_has(tmp_path):
    Article(tmp_path).table("t", TABLE, "A.", as_read=pd.DataFrame({"gap": ["+0.6"]}))
    assert (tmp_path / "tables/t.csv").read_text() == "err_oob\n0.25\n"
    assert "+0.6" in (tmp_path / "tables/t.tex").read_text()


@every_study
def test_it_opens_with_an_abstract_whose_links_lead_to_numbered_evidence(name):
    notebook = executed(ROOT / "reports" / name)
    assert 'class="abstract"' in notebook.cells[1].outputs[0].data["text/html"]
    page = shown(notebook)
    for kind in ("Table", "Figure"):
        labels = [p.strong.text for p in page.select(f"p[id^={kind.lower()}]")]
        assert labels == [f"{kind} {number + 1}." for number in range(len(labels))] != []
    assert len(page.select("table.dataframe")) == len(page.select("p[id^=table]"))
    for link in page.select("a[href^='#']"):
        assert page.find(id=link["href"][1:]).strong.text == f"{link.text}."
    assert bool(page.select(".verdicts a")) == (name != "mci_simulated")


@pytest.mark.parametrize("name", [*STUDIES, "overview"])
def test_readers_see_names_and_never_keys(name):
    text = shown(executed(ROOT / "reports" / name)).get_text(" ")
    assert len(text) > 1000 and KEYS.findall(text) == []


@pytest.mark.parametrize("file, key", [("summary", "random_forest"), ("flow", "D0")])
def test_the_keys_that_readers_never_see_are_in_the_saved_tables(file, key):
    assert key in KEYS.findall((ROOT / f"reports/mci_adrc/tables/{file}.csv").read_text("utf-8"))


@pytest.mark.parametrize("name", ["mci_adrc", "mci_simulated"])
def test_a_cohort_carries_no_section_of_another(name):
    def headings(report):
        cells = executed(ROOT / "reports" / report).cells
        prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        return set(re.findall(r"(?m)^## \d+\. (.*)", prose))

    only_for_paquid = {
        "Is it the split?",
        "Is it the cohort's definition?",
        "What if nobody is dropped?",
    }
    assert headings("mci_paquid") - headings(name) == only_for_paquid
    assert "PAQUID" in shown(executed(ROOT / "reports/mci_paquid")).text
    assert "PAQUID" not in shown(executed(ROOT / "reports" / name)).text


@pytest.mark.slow
def test_a_run_with_few_methods_fits_no_other_and_shows_no_empty_table(tmp_path):
    given = {"methods": "lda,pda", "n_samples": 3, "n_jobs": 1, "cache": str(tmp_path / "cache")}
    run_notebook("01_glaucoma_bootstrap", tmp_path / "out", given)
    tables = shown(executed(tmp_path / "out")).select("tbody")
    assert tables and all(body.select("tr") for body in tables)
    fits = [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    assert len([path for path in fits if not path.name.startswith(".")]) == 2 * (3 + 1)


@pytest.mark.parametrize("notebook", sorted({job.notebook for job in JOBS.values()}))
def test_a_notebook_links_to_the_manual_and_explains_its_parameters(notebook):
    source = read_notebook(notebook)
    prose = "\n".join(cell.source for cell in source.cells if cell.cell_type == "markdown")
    pages = re.findall(r"\]\(([./]+docs/[\w-]+\.md)", prose)
    assert pages and all(
        ((ROOT / "notebooks" / notebook).parent / p).resolve().exists() for p in pages
    )
    cell = parameters_cell(source)
    for name in values_in(cell):
        assert f"`{name}`" in prose or re.search(rf"(?m)^{name}\b.*# .", cell), name


@pytest.mark.parametrize("name, roster", [("glaucoma", "adler"), ("mci_paquid", "maroco")])
def test_a_replication_lists_its_method_keys(name, roster):
    prose = " ".join(cell.source for cell in read_notebook(JOBS[name].notebook).cells)
    assert [key for key in getattr(cc.rosters, roster)() if f"`{key}`" not in prose] == []


def test_every_bundled_table_has_a_name_for_readers():
    assert set(SHORT_NAMES) == set(cc.catalogue().index)
