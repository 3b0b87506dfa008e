"""Whatever a program could use in version 0.1.0 is still there."""

import json
import pickle
import subprocess
import sys
from importlib import import_module

import pytest
import released
from helpers import REFERENCE, ROOT

import clincompare as cc

RECORD = json.loads((REFERENCE / "interface_0.1.0.json").read_bytes())
# A corrected wrong result is no break.
NEW_DEFAULTS = {"'two_way'": "'influence'"}


@pytest.mark.parametrize("path", RECORD["modules"])
def test_names_and_arguments(path):
    module = import_module(path)
    for name, members in RECORD["modules"][path].items():
        value = getattr(module, name)
        now = released.describe(value) if members else {}
        for member, before in members.items():
            before = [[*rest, NEW_DEFAULTS.get(default, default)] for *rest, default in before]
            assert now[member][: len(before)] == before, f"{name}.{member}"
            assert not any(required is True for *_, required in now[member][len(before) :])


def test_flags_targets_and_notebook_parameters():
    for before, now in [
        (RECORD["flags"], released.flags()),
        (RECORD["notebooks"], released.notebook_parameters(ROOT)),
        ({"make": RECORD["targets"]}, {"make": released.targets(ROOT)}),
    ]:
        assert {key: set(names) - set(now[key]) for key, names in before.items()} == {
            key: set() for key in before
        }


def test_old_paths_work_in_a_fresh_process_and_load_no_matplotlib():
    script = (
        "from clincompare.tuning import Tuned; import sys, clincompare as cc\n"
        "assert Tuned is cc.Tuned and cc.rosters.label('lda') == 'LDA'\n"
        "assert 'matplotlib' not in sys.modules\n"
        "import clincompare.publishing.report; from clincompare.own_data import screening\n"
        "cc.publishing.report.Report, screening.plan_for_report, cc.estimates.METRICS"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_pickle_finds_a_class_by_its_old_path():
    assert pickle.loads(b"cclincompare.results\nResults\n.") is cc.Results


def test_the_released_own_data_notebook_can_still_write_its_page(tmp_path):
    from clincompare.own_data.page import write_page
    from clincompare.publishing.report import Report

    report, study = Report(tmp_path), cc.load_study("adrc")
    report.table("first", study.X[:2], "A table")
    write_page(
        report, study=study, outcome="dx", methods={}, conclusion=["<b>Headline", "More"], leaks=[],
        cautions=["Careful"], has_problems=False, paragraph="We did", references=["Cited"],
    )  # fmt: skip
    page = (tmp_path / "report.html").read_text("utf-8")
    parts = ["&lt;b&gt;Headline", "<table", "Careful", "We did", "Cited"]
    assert [part for part in parts if part not in page] == [] and 'id="warnings"' not in page
