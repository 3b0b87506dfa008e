import json
import shutil

import nbformat
import pandas as pd
import pytest
from helpers import ROOT

from clincompare.compendium import manifest, verify


@pytest.fixture
def pair(tmp_path):
    return [shutil.copytree(ROOT / "reports/mci_adrc", tmp_path / name) for name in "ab"]


def move(folder, table, by):
    """Move a table's first number, as another run might."""
    path = folder / "tables" / table
    header, first, *rest = path.read_text().splitlines()
    name, number, others = first.split(",", 2)
    path.write_text("\n".join([header, f"{name},{float(number) + by},{others}", *rest]))


@pytest.mark.parametrize(
    "processor, table, by, fails",
    [
        ("same", "summary.csv", 1e-6, True),
        ("same", "auc.csv", 1e-6, True),
        ("other", "summary.csv", 0.01, False),
        ("other", "summary.csv", 0.03, True),
        ("other", "auc.csv", 0.03, False),
    ],
)
def test_the_tolerances(pair, processor, table, by, fails):
    assert list(verify.compare_reports(*pair)) == []
    move(pair[1], table, by)
    if processor == "other":
        (pair[1] / "manifest.json").write_text(
            json.dumps(manifest.read(pair[1]) | {"processor": "?"})
        )
    (finding,) = verify.compare_reports(*pair)
    assert finding.fails == fails
    assert f"{table}, line 2 (lda)" in finding.where and finding.what.endswith(f"by {by:g}")


@pytest.mark.parametrize(
    "column, by, fails",
    [("AUC rank", 0.1, False), ("AUC rank", 1, True), ("AUC behind", 0.1, True)],
)
def test_a_mean_rank_is_judged_on_the_scale_of_ranks(tmp_path, column, by, fails):
    stored = ROOT / "reports/many_tables/tables/summary.csv"
    table = pd.read_csv(stored)
    table.loc[0, column] += by
    table.to_csv(tmp_path / "summary.csv", index=False)
    (finding,) = verify.compare_tables(stored, tmp_path / "summary.csv", verify.OTHER_PLATFORM)
    assert finding.fails == fails


def test_a_notebook_may_be_saved_again_but_not_edited(pair):
    (file,) = pair[0].glob("*.ipynb")
    notebook = nbformat.read(file, 4)
    notebook.metadata["kernelspec"]["display_name"] = "Python 3 (ipykernel)"
    notebook.metadata["language_info"]["version"] = "3.99"
    notebook.cells[-1].metadata["editable"] = True
    nbformat.write(notebook, file)
    assert list(verify.compare_reports(*pair)) == []
    output = next(o for cell in notebook.cells for o in cell.get("outputs", []) if "data" in o)
    output["data"]["text/plain"] += "!"
    nbformat.write(notebook, file)
    assert [finding.fails for finding in verify.compare_reports(*pair)] == [True]


def copy_the_committed_report(out, *_):
    """In place of a second run, which would only repeat the first."""
    shutil.copytree(ROOT / "reports/mci_adrc", out / "mci_adrc")


@pytest.mark.slow
def test_a_committed_report_verifies_until_a_number_is_changed(tmp_path, capsys, monkeypatch):
    folder = shutil.copytree(ROOT / "reports/mci_adrc", tmp_path / "mci_adrc")
    assert verify.verify(tmp_path, ["mci_adrc"], {"n_jobs": 1})
    move(folder, "summary.csv", 0.001)
    monkeypatch.setattr(verify, "reproduce", copy_the_committed_report)
    assert not verify.verify(tmp_path, ["mci_adrc"], {"n_jobs": 1})
    assert "summary.csv, line 2 (lda), accuracy: stored" in capsys.readouterr().out
