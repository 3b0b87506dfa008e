"""Predictors go by position, so a table must have the columns that an estimator was fitted on.

scikit-learn checks that only where every name is text.
"""

from typing import Any

from .._text import quoted


def column_names(X: Any) -> list[Any] | None:
    """A table's names, to keep as `columns_`; None for an array."""
    return list(X.columns) if hasattr(X, "columns") else None


def require_same_columns(fitted: Any, X: Any) -> None:
    """Refuse a table whose names, or their order, are not the `columns_` of the fit."""
    before = getattr(fitted, "columns_", None)
    now = column_names(X)
    if before is not None and now is not None and now != before:
        odd = [name for name in [*before, *now] if (name in before) != (name in now)]
        fault = f"only one of them has {quoted(odd[0])}" if odd else "their order differs"
        raise ValueError(f"The columns are not those that the model was fitted on: {fault}.")
