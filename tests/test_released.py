"""Whatever a program could use in a release is still there."""

import json
import pickle
import subprocess
import sys
from importlib import import_module

import pytest
import released
from helpers import REFERENCE, ROOT

import clincompare as cc

RECORDS = {path.stem: json.loads(path.read_bytes()) for path in REFERENCE.glob("interface_*.json")}
MODULES = sorted((name, path) for name, record in RECORDS.items() for path in record["modules"])
# A corrected wrong result is no break.
NEW_DEFAULTS = {"'two_way'": "'influence'"}
# The place has a new name, and the old keyword is still taken, as a test below shows.
NEW_NAMES = {"rests_on": "denominator"}


def parted(arguments):
    """The arguments that have names, and whether any other keyword is taken too."""
    named = [argument for argument in arguments if argument[1] != "VAR_KEYWORD"]
    return named, len(named) < len(arguments)


@pytest.mark.parametrize(("release", "path"), MODULES)
def test_names_and_arguments(release, path):
    module = import_module(path)
    for name, members in RECORDS[release]["modules"][path].items():
        value = getattr(module, name)
        now = released.describe(value) if members else {}
        for member, before in members.items():
            before = [
                [NEW_NAMES.get(argument, argument), kind, NEW_DEFAULTS.get(default, default)]
                for argument, kind, default in before
            ]
            named, open_ended = parted(before)
            named_now, open_ended_now = parted(now[member])
            for old, new in zip(named, named_now, strict=False):
                if old[2] is True:  # An argument that was required may gain a default.
                    old[2] = new[2]
            assert named_now[: len(named)] == named, f"{name}.{member}"
            assert open_ended_now or not open_ended, f"{name}.{member}"
            assert not any(required is True for *_, required in named_now[len(named) :])


@pytest.mark.parametrize("release", sorted(RECORDS))
def test_flags_targets_and_notebook_parameters(release):
    record = RECORDS[release]
    for before, now in [
        (record["flags"], released.flags()),
        (record["notebooks"], released.notebook_parameters(ROOT)),
        ({"make": record["targets"]}, {"make": released.targets(ROOT)}),
    ]:
        assert {key: set(names) - set(now[key]) for key, names in before.items()} == {
            key: set() for key in before
        }


@pytest.mark.slow
def test_old_paths_work_in_a_fresh_process_and_load_no_matplotlib():
    script = (
        "from clincompare.tuning import Tuned; import sys, clincompare as cc\n"
        "assert Tuned is cc.Tuned and cc.rosters.label('lda') == 'LDA'\n"
        "assert 'matplotlib' not in sys.modules\n"
        "import clincompare.publishing.report; from clincompare.own_data import screening\n"
        "cc.publishing.report.Report, screening.plan_for_report, cc.estimates.METRICS"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_metric_takes_its_denominator_by_the_released_keyword():
    from clincompare.evaluation.metrics import Metric

    assert Metric("m", "m", 1, "labels", min, rests_on=max).denominator is max


def test_a_pickle_finds_a_class_by_its_old_path():
    assert pickle.loads(b"cclincompare.results\nResults\n.") is cc.Results
    assert pickle.loads(b"cclincompare.data.study\nOutcome\n(Va\nVb\nVc\ntR.").positive == "b"


def test_results_that_were_pickled_without_weights_still_work():
    results = cc.Results.load(REFERENCE / "saved_v1")
    expected = results.summary()
    del results.weights
    assert pickle.loads(pickle.dumps(results)).summary().equals(expected)


def test_the_released_own_data_notebook_can_still_write_its_page(tmp_path):
    from clincompare.own_data.page import write_page
    from clincompare.publishing.report import Report

    report, study = Report(tmp_path), cc.load_study("adrc")
    report.table("first", study.X[:2], "A table")
    write_page(
        report,
        study=study,
        outcome="dx",
        methods={},
        conclusion=["<b>Headline", "More"],
        leaks=[],
        cautions=["Careful"],
        has_problems=False,
        paragraph="We did",
        references=["Cited"],
    )
    page = (tmp_path / "report.html").read_text("utf-8")
    parts = ["&lt;b&gt;Headline", "<table", "Careful", "We did", "Cited"]
    assert [part for part in parts if part not in page] == [] and 'id="warnings"' not in page
