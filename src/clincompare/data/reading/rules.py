"""What a model remembers of its training table, so that it can read new rows in the same way."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from ..study import Notation, Study
from .cells import as_text, value_key
from .columns import SHOWN_FROM

HIDDEN = "rare level "
USUAL = (0.05, 0.95)  # The quantiles between which a number is usual.


class Predictor(NamedTuple):
    """A column as it was in training: numbers from `low` to `high`, or else `levels`.

    `usual` is the range of the middle 90% of the numbers. A model of format 1 did not keep it, nor
    `share_missing`.
    """

    name: Any
    levels: list[Any] | None
    low: float | None = None
    high: float | None = None
    unit: str = ""
    notation: Notation = Notation()
    usual: list[float] | None = None
    share_missing: float | None = None


def predictors_of(study: Study) -> list[Predictor]:
    """What a model must remember of its table."""
    units, found = dict(study.units), []
    for name, x in study.X.infer_objects().items():
        notation = study.notations.get(str(name), Notation())
        if pd.api.types.is_numeric_dtype(x):
            x = x.astype(float)
            usual = [x.quantile(USUAL[0], "lower"), x.quantile(USUAL[1], "higher")]
            unit = units.get(str(name), "")
            column = Predictor(name, None, float(x.min()), float(x.max()), unit, notation, usual)
        else:
            levels = levels_of(x)
            column = Predictor(name, levels, notation=with_case_rule(notation, levels))
        found.append(column._replace(share_missing=float(x.isna().mean())))
    return found


def levels_of(x: pd.Series) -> list[Any]:
    """The values that a column has, in the order of its categories if it has any."""
    if x.dtype == "category":
        return x.cat.remove_unused_categories().cat.categories.tolist()
    return sorted(x.dropna().drop_duplicates().tolist(), key=str)


def with_case_rule(notation: Notation, levels: Iterable[Any]) -> Notation:
    """The notation, which keeps letter case if that is all that tells two levels apart."""
    keys = list(map(value_key, levels))
    return replace(notation, keeps_case=notation.keeps_case or len(set(keys)) < len(keys))


def disguised(label: Any) -> str:
    """A checksum that stands for a label."""
    return HIDDEN + hashlib.sha256(as_text(label).encode()).hexdigest()[:8]


def without_rare_names(study: Study) -> Study:
    """The study with a checksum for the name of each level that could point to a patient."""
    X, notations = study.X.copy(), dict(study.notations)
    for name, x in study.X.select_dtypes("category").items():
        notation = with_case_rule(notations.get(str(name), Notation()), x.cat.categories)
        key = as_text if notation.keeps_case else value_key
        holders = pd.Series(study.groups).groupby(x, observed=False).nunique()
        rare = holders.index[holders < SHOWN_FROM]
        X[name] = x.cat.rename_categories({level: disguised(key(level)) for level in rare})

        common, labels = set(map(key, holders.index.difference(rare))), {}
        for code, label in notation.labels.items():
            labels[code] = label if key(label) in common else disguised(key(label))
        notations[str(name)] = replace(notation, labels=labels)
    return replace(study, X=X, notations=notations)
