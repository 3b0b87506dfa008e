"""The own-data functions as notebook 03 of 01d4fe3 calls them, with its `globals()`."""

from collections.abc import Mapping
from typing import Any

from ..data.study import Study
from ..report import asked_tables
from ..report import entries as current
from ..report.request import Request

# Listed, so that a variable of that notebook is never taken for an option that came later.
_OPTIONS = (
    "file outcome positive patient use drop categories missing trust sheet encoding decimal "
    "metric threshold recommend centre validate validate_sheet validate_encoding validate_decimal "
    "relabel baseline score subgroups protocol n_samples n_folds n_repeats roster methods model "
    "margin seed"
)


def _request(asked: Mapping[str, Any]) -> Request:
    given = {}
    for name in _OPTIONS.split():
        if asked.get(name) is not None:
            given[name] = asked[name]
    return Request(**given)


def read_tables(asked: Mapping[str, Any]) -> asked_tables.Tables:
    """The study, and the one to validate on. `asked` has the report's options by name."""
    return asked_tables.read_tables(_request(asked))


def entries(study: Study, asked: Mapping[str, Any]) -> dict[str, current.Entry]:
    """Everything that is to be compared, guessing last."""
    return current.entries(study, _request(asked))


def left_out(study: Study, asked: Mapping[str, Any]) -> list[str]:
    """A sentence on the default method that the table is too long for, unless it was named."""
    return current.left_out(study, _request(asked))
