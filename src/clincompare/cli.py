"""The `clincompare` command. What takes seconds to import waits until the input is accepted."""

import argparse
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ._checks import ON_COMMAND_LINE, require_whole
from ._paths import VERSION
from ._text import counted, plain_warning
from .compendium.jobs import STUDIES, select
from .compendium.parameters import PATHS
from .report.asked_tables import FILE_FORMAT, OWN_DATA, PLAN, RANKINGS, read_tables


def _path(text: str) -> Path:
    return Path(text).expanduser()  # No shell does it for --out=~/report, or for Make's variables.


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="clincompare", description="Compare classifiers.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Any, computes: bool = True) -> Any:
        sub = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        sub.set_defaults(run=run)
        if computes:
            sub.add_argument("--workers", type=int, default=-1, help="default: one a core")
            sub.add_argument("--scheduler", default="", help="address of a Dask scheduler")
        return sub.add_argument

    many = {"nargs": "+", "action": "extend", "default": []}
    cache = {"metavar": "DIR", "help": 'finished fits (default: OUT/.cache; "" for none)'}
    relabel = {"metavar": "NEW=OLD", "help": "a new label as training's: Y=yes, or COL:Y=yes"}

    def file_format(add: Any) -> None:
        add("--sheet", default="", help="the name of a workbook's sheet")
        add("--encoding", default="", help="such as cp1250; if letters look wrong")
        add("--decimal", default="", metavar="MARK", help='"." or ","; only if a message asks')

    add = command("compare", _compare)
    add("file", type=_path, help="CSV, TSV, text, Excel, SPSS or Stata")
    add("--outcome", required=True, metavar="COL", help="the column with the two classes")
    add("--positive", required=True, metavar="LABEL", help="the class to detect")
    add("--out", required=True, type=_path, metavar="DIR", help="where the report goes")
    add("--patient", default="", metavar="COL", help="keeps each patient's rows together")
    add("--use", **many, metavar="COL", help="the only predictors to use")
    add("--drop", **many, metavar="COL", help="columns to leave out")
    add("--categories", **many, metavar="COL", help="columns of codes")
    add("--missing", **many, metavar="CODE", help="codes for a gap: 999, or COL=9 for one column")
    add("--trust", **many, metavar="COL", help="columns that you have checked: no warning on them")
    file_format(add)
    add("--metric", default="auc", choices=RANKINGS, help="what ranks the methods (auc)")
    add("--threshold", type=float, metavar="RISK", help="the risk at which you would act, as 0.2")
    add("--recommend", default="", metavar="KEY", help="this method, whichever is simplest")
    add("--centre", default="", metavar="COL", help="also leave out each centre in turn")
    add("--validate", default="", metavar="FILE", help="test the final models on this table")
    add("--validate-sheet", default="", metavar="NAME", help="that table's sheet")
    add("--validate-encoding", default="", metavar="NAME", help="its encoding, if it has another")
    add("--validate-decimal", default="", metavar="MARK", help="its decimal mark, if asked for")
    add("--relabel", **many, **relabel)
    add("--baseline", **many, metavar="COL", help="ask what the other predictors add to these")
    add("--score", default="", metavar="COL", help="an existing score, to compare as it is")
    add("--subgroups", **many, metavar="COL", help="performance in each group")
    add("--model", default="", metavar="FILE.py:NAME", help="a classifier of your own; it is run")
    add("--protocol", default="bootstrap", choices=["bootstrap", "cross-validation"])
    add("--samples", dest="n_samples", type=int, default=100, help="bootstrap samples (100)")
    add("--folds", dest="n_folds", type=int, default=5, help="cross-validation folds (5)")
    add("--repeats", dest="n_repeats", type=int, default=10, help="cross-validation repeats (10)")
    add("--roster", default="default", choices=["default", "adler", "maroco", "modern"])
    add("--methods", **many, metavar="KEY", help="only these methods, such as lda svm")
    add("--margin", type=float, default=0.02, help="a gap in the metric too small to matter (0.02)")
    add("--seed", type=int, default=0)
    add("--cache", **cache)

    add = command("predict", _predict, computes=False)
    add("report", type=_path, metavar="REPORT", help="a report's folder, or the model in it")
    add("file", type=_path, metavar="FILE", help="new patients, in any format that compare reads")
    add("--out", required=True, type=_path, metavar="FILE", help="gets the risks: .csv or .xlsx")
    add("--keep", **many, metavar="COL", help="columns to copy beside the risks, such as an id")
    add("--missing", **many, metavar="CODE", help="more codes for a gap: 999, or COL=9")
    add("--relabel", **many, **relabel)
    add("--model", default="", metavar="FILE.py:NAME", help="if the model has a class of your own")
    add("--trusted", **many, metavar="TYPE", help="other packages or types that it may use")
    file_format(add)

    add = command("reproduce", _reproduce)
    add("--out", required=True, type=_path, metavar="DIR", help="gets a folder for each report")
    add("--quick", action="store_true", help="few resamples: a check that everything runs")
    reports = ", ".join([*STUDIES, "example", "lessons", "overview"])
    add("--only", **many, metavar="REPORT", help=reports)
    add("-p", "--parameter", **many, metavar="NAME=VALUE", help="set a notebook parameter")
    add("--cache", **cache)

    add = command("verify", _verify)
    add("--reports", type=_path, default=Path("reports"), metavar="DIR")
    add("--only", **many, metavar="STUDY", help=", ".join(STUDIES))

    add = command("course", _course, computes=False)
    add("--out", required=True, type=_path, metavar="DIR")
    add("--seed", type=int, help="a variant with other splits, samples and problems")
    add("--cohort", help="a variant of lesson 4: paquid, adrc or simulated_mci")
    add("--key", type=_path, metavar="DIR", help="also write the lessons with their answers")

    add = command("grade", _grade, computes=False)
    add("folder", type=_path, metavar="FOLDER", help="a subfolder, zip or notebook a student")
    add("--out", required=True, type=_path, metavar="FILE.csv", help="gets the marks")
    add("--lessons", **many, type=int, metavar="N", help="default: those that anyone worked in")
    add("--seed", type=int, help="the variant that was set (default: as each notebook says)")
    add("--cohort", help="the cohort of that variant")
    add("--timeout", type=float, default=10, metavar="SECONDS", help="for each exercise (10)")
    add("--workers", type=int, default=-1, help="default: one a core")
    return parser


def _workers(arguments: argparse.Namespace) -> int:
    if arguments.workers != -1:
        require_whole("--workers", arguments.workers, 1)
    return arguments.workers


def _local(arguments: argparse.Namespace) -> dict[str, Any]:
    """The notebook parameters that say where the work runs."""
    local = {"n_jobs": _workers(arguments), "scheduler": arguments.scheduler}
    if "cache" in arguments:
        cache = arguments.out / ".cache" if arguments.cache is None else arguments.cache
        local["cache"] = str(_path(cache).resolve()) if cache else ""
    return local


def _compare(arguments: argparse.Namespace) -> int:
    """Compare classifiers on your own table, and write a report."""
    asked = {name: getattr(arguments, name) for name in OWN_DATA}
    asked |= {k: str(_path(v).absolute()) for k in PATHS if (v := str(asked[k]))}
    asked["methods"] = ",".join(arguments.methods) or "all"
    # Read here first, so that a fault in the file or the options is told at once.
    study, other = read_tables(asked)

    from .compendium.publishing import require_writable
    from .compendium.runner import run_notebook
    from .design.plan import by_centre, plan_for_report
    from .report.entries import entries
    from .report.screening.leaks import leak_warnings

    entries(study, asked)
    plan_for_report(study, **{name: asked[name] for name in PLAN})
    if arguments.centre:
        by_centre(study)
    local = _local(arguments)
    require_writable(arguments.out)
    predictors = counted(study.X.shape[1], "predictor")
    summary = f"Read {len(study.y)} rows ({study.class_counts}) and {predictors}."
    print(summary, *study.notes, sep="\n", file=sys.stderr)
    for text in leak_warnings(study):
        print(f"Warning: {text}", file=sys.stderr)
    if other:
        print(f"Read {len(other.y)} rows of {other.name} ({other.class_counts}).", file=sys.stderr)
        for note in other.notes:
            start = f"Warning, of {other.name}" if note in other.doubts else f"In {other.name}"
            print(f"{start}: {note}", file=sys.stderr)
    given = {name: value for name, value in asked.items() if value is not None}
    run_notebook("03_own_data", arguments.out, given | local)
    print(f"The report is {arguments.out / 'report.html'}")
    return 0


def _predict(arguments: argparse.Namespace) -> int:
    """Give the risks of new patients, from a report's model."""
    from .report.predicting.new_patients import predict_file

    names = (*FILE_FORMAT, "missing", "relabel")
    reading: dict[str, Any] = {name: getattr(arguments, name) or None for name in names}
    report, file, out = arguments.report, arguments.file, arguments.out
    own_code, trusted = arguments.model, arguments.trusted
    print(predict_file(report, file, out, own_code, trusted, arguments.keep, **reading))
    return 0


def _reproduce(arguments: argparse.Namespace) -> int:
    """Run the replications, the calibration and the lessons."""
    from .compendium.reproduce import reproduce

    if malformed := [text for text in arguments.parameter if "=" not in text]:
        raise ValueError(f"Give a parameter as NAME=VALUE, not {malformed[0]!r}.")
    typed = dict(text.split("=", 1) for text in arguments.parameter)
    reproduce(arguments.out, select(arguments.only), _local(arguments), arguments.quick, typed)
    return 0


def _verify(arguments: argparse.Namespace) -> int:
    """Recompute the studies without the cache, and compare with the stored tables."""
    from .compendium.verify import verify

    return 0 if verify(arguments.reports, arguments.only, _local(arguments)) else 1


def _variant(arguments: argparse.Namespace) -> dict[str, Any]:
    return {k: value for k in ("seed", "cohort") if (value := getattr(arguments, k)) is not None}


def _course(arguments: argparse.Namespace) -> int:
    """Write the students' notebooks, with the library and data that they need."""
    from .course.student_copy import build_course

    build_course(arguments.out, _variant(arguments), arguments.key)
    print(f"The students' folder is {arguments.out}")
    if arguments.key:
        print(f"The answer key is {arguments.key}")
    return 0


def _grade(arguments: argparse.Namespace) -> int:
    """Mark students' notebooks. This runs their code, with your rights."""
    from .course.grading import grade
    from .course.mark_sheets import require_room, write_sheets

    beside = require_room(arguments.out)
    marked = grade(
        arguments.folder, arguments.lessons, _variant(arguments) or None, arguments.timeout,
        _workers(arguments), skip=[beside],
    )  # fmt: skip
    print(*write_sheets(marked, arguments.out), sep="\n")
    return 0


@contextmanager
def _as_a_command() -> Iterator[None]:
    """Messages name flags, warnings are plain, and SIGTERM tidies up as Ctrl-C does."""
    with ExitStack() as undo:
        os.environ[ON_COMMAND_LINE] = "1"
        undo.callback(os.environ.pop, ON_COMMAND_LINE, None)
        undo.callback(setattr, warnings, "formatwarning", warnings.formatwarning)
        warnings.formatwarning = plain_warning
        with suppress(ValueError):  # Only the main thread can take signals.
            before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            undo.callback(signal.signal, signal.SIGTERM, before)
        yield


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. A fault in the input is one message and status 1, without a traceback."""
    arguments = _parser().parse_args(argv)
    try:
        with _as_a_command():
            return arguments.run(arguments)
    except (ValueError, OSError, RuntimeError) as error:
        print(f"clincompare: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        kept = " The cache keeps the finished fits." if "cache" in arguments else ""
        print(f"\nclincompare: stopped.{kept}", file=sys.stderr)
        return 130
