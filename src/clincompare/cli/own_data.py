"""The commands for a table of your own: `compare` and `predict`."""

import argparse
from dataclasses import replace
from typing import Any

from ..report.asked_tables import read_tables
from ..report.options import by_group
from ..report.request import FILE_FORMAT, OPTIONS, Request
from . import flags

COMPARE_EXAMPLES = """\
examples:
  A table with a row for each eye, and so two for a patient:
    clincompare compare eyes.xlsx --outcome dx --positive glaucoma \\
        --patient id --out report

  The risk of dementia by 5 years, where some patients leave or die first:
    clincompare compare cohort.csv --outcome status --positive dementia \\
        --time years --horizon 5 --competing death --censored alive --out report

  A risk for each of three grades:
    clincompare compare clinic.csv --outcome dx --classes none mild severe --ordered --out report

  Rank the methods by their net benefit, if you would act from a risk of 20%:
    clincompare compare ward.csv --outcome died --positive yes --missing 999 \\
        --metric net_benefit --threshold 0.2 --out report

  A regression of your own, in a case-control sample of a disease that 5% have:
    clincompare compare sample.csv --outcome dx --positive ill --prevalence 0.05 \\
        --formula "spline(age) + log(crp) + sex" --out report

  Compare with an existing score, and test on another hospital's patients:
    clincompare compare ward.csv --outcome died --positive yes \\
        --score apache --validate other.csv --out report
"""


def add_compare(commands: Any) -> None:
    """Add `compare`, with a flag for each option of a `Request`."""
    parser = flags.add_command(
        commands,
        "compare",
        compare,
        usage="%(prog)s file --outcome COL --positive LABEL --out DIR [options]",
        epilog=COMPARE_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    flags.add_report_options(parser, Request)


def request_from(arguments: argparse.Namespace) -> Request:
    """What the flags of `compare` ask for."""
    typed = {name: flags.value_of(option, arguments) for name, option in OPTIONS.items()}
    return Request(**typed)


def compare(arguments: argparse.Namespace) -> int:
    """Compare classifiers on your own table, and write a report."""
    request = request_from(arguments)
    where = flags.where_to_run(arguments)
    # The notebook reads them again. Here a mistyped column is told before any classifier is loaded.
    read_tables(request)

    from ..compendium.runner import run_notebook

    run_notebook("03_own_data", arguments.out, request.as_parameters() | where)
    print(f"The report is {arguments.out / 'report.html'}")
    return 0


# The options by which `predict` reads its file. They are those of `compare`.
_PREDICT_READING = (
    replace(OPTIONS["missing"], help="more codes for a gap, in every column or in one"),
    OPTIONS["relabel"],
    *by_group(Request)[FILE_FORMAT],
)


def add_predict(commands: Any) -> None:
    """Add `predict`."""
    parser = flags.add_command(commands, "predict", predict)
    add = parser.add_argument
    add("report", type=flags.path, metavar="REPORT", help="a report's folder, or the model in it")
    add(
        "file",
        type=flags.path,
        metavar="FILE",
        help="new patients, in any format that compare reads",
    )
    add(
        "--out",
        required=True,
        type=flags.path,
        metavar="FILE",
        help="gets the risks: .csv or .xlsx",
    )
    add(
        "--keep",
        **flags.SEVERAL,
        metavar="COL",
        help="columns to copy beside the risks, such as an id",
    )

    reading = parser.add_argument_group("reading the file")
    for option in _PREDICT_READING:
        flags.add_option(reading, option)

    own_code = parser.add_argument_group("a classifier of your own")
    flags.add_option(own_code, replace(OPTIONS["model"], help="the one that compare was given"))
    own_code.add_argument(
        "--trusted", **flags.SEVERAL, metavar="TYPE", help="other packages or types that it may use"
    )


def predict(arguments: argparse.Namespace) -> int:
    """Give the risks of new patients, from a report's model."""
    from ..report.predicting.new_patients import predict_file

    reading: dict[str, Any] = {}
    for option in _PREDICT_READING:
        reading[option.name] = getattr(arguments, option.name) or None
    summary = predict_file(
        arguments.report,
        arguments.file,
        arguments.out,
        arguments.model,
        arguments.trusted,
        arguments.keep,
        **reading,
    )
    print(summary)
    return 0
