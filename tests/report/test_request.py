"""One declaration gives an option its flag, its checks, its parameter and its row in the manual."""

import argparse
import runpy
import shlex
import subprocess
import sys
from dataclasses import FrozenInstanceError, dataclass

import pytest
from helpers import ROOT, clinic_table

from clincompare import cli, rosters
from clincompare.cli import flags, own_data
from clincompare.compendium import parameters
from clincompare.compendium.notebook_files import parameters_cell, read_notebook
from clincompare.report.options import by_group, declare, options_of
from clincompare.report.request import OPTIONS, Request

WRITER = runpy.run_path(ROOT / "docs/options.py")
REQUIRED = ["t.csv", "--outcome", "dx", "--positive", "ill", "--out", "out"]


def typed(*arguments):
    return own_data.request_from(cli.build_parser().parse_args(["compare", *REQUIRED, *arguments]))


@pytest.mark.parametrize("record", WRITER["WRITTEN"])
@pytest.mark.parametrize("place, refresh", [(0, "refreshed_manual"), (1, "refreshed_notebook")])
def test_what_is_written_from_the_request_is_current(record, place, refresh):
    text = WRITER["WRITTEN"][record][place].read_text("utf-8")
    assert WRITER[refresh](text, record) == text, "Run `make readme`."
    edited = text.replace("odes for a gap", "odes for nothing")
    assert edited != text and WRITER[refresh](edited, record) == text


def test_the_notebook_and_the_command_have_the_requests_defaults():
    in_cell = parameters.values_in(parameters_cell(read_notebook("03_own_data")))
    assert set(in_cell) - set(OPTIONS) == {"n_jobs", "scheduler", "cache", "output_dir"}
    assert Request(**{name: in_cell[name] for name in OPTIONS}) == Request()
    assert typed() == Request(file=typed().file, outcome="dx", positive="ill")


def test_what_is_typed_reaches_the_notebook_unchanged(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    line = "--drop a b --drop c --methods lda svm --samples 7 --threshold 0.2 --validate b.csv"
    request = typed(*line.split())
    assert request == Request(
        file=str(tmp_path / "t.csv"),
        outcome="dx",
        positive="ill",
        drop=("a", "b", "c"),
        methods="lda,svm",
        n_samples=7,
        threshold=0.2,
        validate=str(tmp_path / "b.csv"),
    )
    parameters.check(parameters_cell(read_notebook("03_own_data")), request.as_parameters())
    assert Request(**request.as_parameters()) == request


@pytest.mark.parametrize(
    "options, message",
    [
        ({"metric": "acu"}, "Unknown metric to rank by 'acu'. Did you mean 'auc'"),
        ({"roster": "adlr"}, "Unknown roster 'adlr'"),
        ({"protocol": "cv"}, "Unknown protocol 'cv'"),
        ({"threshold": 0}, "between 0 and 1"),
        ({"threshold": "high"}, "between 0 and 1"),
        ({"margin": 2}, "margin must be a fraction"),
        ({"metric": "net_benefit", "threshold": ""}, "Ranking by net_benefit needs"),
    ],
)
def test_a_faulty_value_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        Request(**options)


def test_a_request_cannot_change():
    columns = ["a"]
    request = Request(drop=columns)
    columns.append("b")
    assert request.drop == ("a",)
    with pytest.raises(FrozenInstanceError):
        request.seed = 1


def test_every_roster_on_offer_exists():
    for name in OPTIONS["roster"].choices:
        assert rosters.for_report(name)


def test_a_report_keeps_no_options_path():
    paths = {name for name, option in OPTIONS.items() if option.is_path}
    assert paths | {"tested"} == set(parameters.PATHS), "List it in compendium/parameters.py."


def test_a_new_declaration_needs_no_other_code_for_its_flag():
    @dataclass
    class Later:
        ordered: bool = declare(False, "New", "the classes are grades")
        prevalence: float | None = declare(None, "New", "such as 5% in a clinic", metavar="P")

    parser = argparse.ArgumentParser()
    for option in options_of(Later).values():
        flags.add_option(parser, option)
    assert vars(parser.parse_args([])) == {"ordered": False, "prevalence": None}
    given = parser.parse_args(["--ordered", "--prevalence", "0.05"])
    assert vars(given) == {"ordered": True, "prevalence": 0.05}
    assert "such as 5% in a clinic" in parser.format_help()


def test_the_help_has_every_group_and_examples_that_parse(capsys):
    with pytest.raises(SystemExit):
        cli.main(["compare", "--help"])
    options, examples = capsys.readouterr().out.split("\nexamples:\n")
    for heading in by_group(Request):
        assert f"\n{heading.lower()}:\n" in options
    lines = examples.replace("\\\n", "").splitlines()
    commands = [shlex.split(line)[1:] for line in lines if "clincompare compare" in line]
    assert len(commands) == 6
    for command in commands:
        own_data.request_from(cli.build_parser().parse_args(command))


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault", ["--drop sight", "--margin 2", "--metric net_benefit", "--methods forrest"]
)
def test_the_command_itself_loads_no_heavy_library_to_refuse(fault, tmp_path):
    clinic_table().to_csv(tmp_path / "t.csv", index=False)
    script = (
        "import sys; from clincompare.cli import main\n"
        "print(main(sys.argv[1:]), 'sklearn' in sys.modules, 'matplotlib' in sys.modules)"
    )
    line = [sys.executable, "-c", script, "compare", *REQUIRED, *fault.split()]
    printed = subprocess.check_output(line, cwd=tmp_path, text=True)
    assert printed.split() == ["1", "False", "False"]


def test_a_released_notebook_can_still_hand_over_its_variables():
    from clincompare.compendium import own_data as released
    from clincompare.data.request import read_tables

    variables = Request(methods="lda").as_parameters() | {"table": None, "plan": object()}
    del variables["relabel"]  # That notebook has none.
    study, other = read_tables(variables)
    assert len(study.y) == 196 and other is None
    assert list(released.entries(study, variables)) == ["lda", "majority"]
    assert released.left_out(study, variables) == []
