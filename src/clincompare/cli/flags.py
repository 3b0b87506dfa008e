"""What the commands' flags share: lists, paths, declared options, and where the work runs."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._checks import require_whole
from ..report.options import Option, by_group

# A list of words, which may be given in several parts: `--drop a b --drop c`.
SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
ONE_FOR_EACH_CORE = -1


def path(text: str) -> Path:
    """A typed path. No shell expands the tilde of --out=~/report, or of Make's variables."""
    return Path(text).expanduser()


def add_command(
    commands: Any, name: str, run: Callable[[argparse.Namespace], int], **settings: Any
) -> argparse.ArgumentParser:
    """Add a command, whose help is the docstring of `run`. `settings` go to its parser."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__, **settings)
    parser.set_defaults(run=run)
    return parser


def add_option(parser: Any, option: Option) -> None:
    """Add the flag of a declared option to a parser, or to a group of its arguments."""
    help = option.summary().replace("%", "%%")  # argparse formats it.
    if option.positional:
        parser.add_argument(option.name, help=help)
        return
    settings: dict[str, Any] = {"metavar": option.metavar, "default": option.default}
    if option.repeats:
        settings |= {"action": "append", "default": []}
    elif option.takes_several:
        settings |= SEVERAL
    elif bool in option.types:
        settings = {"action": "store_true"}
    else:
        settings |= {"type": option.types[0], "choices": option.choices or None}
    required = option.required and not option.unless
    parser.add_argument(option.flag, dest=option.name, required=required, help=help, **settings)


def add_report_options(parser: argparse.ArgumentParser, record: type) -> None:
    """Add a flag for each option that a request declares, and those for running its notebook."""
    for heading, options in by_group(record).items():
        group = parser.add_argument_group(heading.lower())
        for option in options:
            add_option(group, option)
    group = parser.add_argument_group("running it")
    group.add_argument(
        "--out", required=True, type=path, metavar="DIR", help="where the report goes"
    )
    add_where_to_run(group)


def value_of(option: Option, arguments: argparse.Namespace) -> Any:
    """What was typed for a declared option, in a form that a notebook elsewhere can use."""
    value = getattr(arguments, option.name)
    if option.is_path and (value or option.required):
        return str(path(value).absolute())
    if option.repeats and str in option.types:
        return value if len(value) > 1 else "".join(value)
    if option.takes_several and str in option.types:
        return ",".join(value) or option.default  # So `lda svm` and `lda,svm` are the same.
    return value


def add_workers(parser: Any) -> None:
    """Add `--workers`."""
    parser.add_argument(
        "--workers",
        type=int,
        default=ONE_FOR_EACH_CORE,
        metavar="N",
        help="default: one a core",
    )


def add_where_to_run(parser: Any, with_cache: bool = True) -> None:
    """Add the flags that `where_to_run` reads."""
    add_workers(parser)
    parser.add_argument(
        "--scheduler", default="", metavar="ADDRESS", help="address of a Dask scheduler"
    )
    if with_cache:
        parser.add_argument(
            "--cache", metavar="DIR", help='finished fits (default: OUT/.cache; "" for none)'
        )


def workers(arguments: argparse.Namespace) -> int:
    """The number of workers, checked."""
    if arguments.workers != ONE_FOR_EACH_CORE:
        require_whole("--workers", arguments.workers, 1)
    return arguments.workers


def where_to_run(arguments: argparse.Namespace) -> dict[str, Any]:
    """The notebook parameters `n_jobs`, `scheduler` and, if the command has one, `cache`."""
    where = {"n_jobs": workers(arguments), "scheduler": arguments.scheduler}
    if "cache" in arguments:
        cache = arguments.out / ".cache" if arguments.cache is None else arguments.cache
        where["cache"] = str(path(cache).resolve()) if cache else ""
    return where
