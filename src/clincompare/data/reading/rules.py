"""What a model remembers of its training table, so that it can read new rows in the same way."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from ..study import Notation, Study
from .cells import as_text, value_key
from .columns import SHOWN_FROM

RARE_LEVEL = "rare level "  # With a checksum after it, this stands for a rare level's name.
_CHECKSUM_DIGITS = 8
_USUAL_FROM = 0.05  # The quantiles between which a number is usual.
_USUAL_TO = 0.95


class Predictor(NamedTuple):
    """A column as it was in training. A saved model stores these fields by name.

    Attributes
    ----------
    name
        Its heading.
    levels : list or None
        A category's levels, in order; None for numbers.
    low, high : float or None
        The least and the greatest number.
    unit : str
        The unit that its cells had, if any.
    notation : Notation
        How the file wrote it.
    usual : list of float or None
        The range of the middle 90% of the numbers. A model of format 1 did not keep it.
    share_missing : float or None
        The share of the rows without a value. A model of format 1 did not keep it.
    summary : list of float or None
        A number's three quartiles, or each level's share. It is kept from format 4 on.
    is_published : bool
        Whether it is known only from a table of coefficients. It then has no range, and any label
        that is not among its `levels` is the reference level.
    """

    name: Any
    levels: list[Any] | None
    low: float | None = None
    high: float | None = None
    unit: str = ""
    notation: Notation = Notation()
    usual: list[float] | None = None
    share_missing: float | None = None
    summary: list[float] | None = None
    is_published: bool = False

    @property
    def whole_range(self) -> tuple[float, float]:
        """`low` and `high`, or zeros where there are none."""
        return self.low or 0.0, self.high or 0.0


def predictors_of(study: Study) -> list[Predictor]:
    """What a model must remember of each column of `study.X`."""
    units = dict(study.units)
    predictors = []
    for name, x in study.X.infer_objects().items():
        notation = study.notations.get(str(name), Notation())
        share_missing = float(x.isna().mean())
        if pd.api.types.is_numeric_dtype(x):
            x = x.astype(float)
            predictor = Predictor(
                name,
                levels=None,
                low=float(x.min()),
                high=float(x.max()),
                unit=units.get(str(name), ""),
                notation=notation,
                usual=[x.quantile(_USUAL_FROM, "lower"), x.quantile(_USUAL_TO, "higher")],
                share_missing=share_missing,
                summary=x.quantile([0.25, 0.5, 0.75]).tolist() if x.count() >= SHOWN_FROM else None,
            )
        else:
            levels = levels_of(x)
            notation = with_case_rule(notation, levels)
            shares = x.value_counts(normalize=True).loc[levels].tolist()
            predictor = Predictor(
                name, levels, notation=notation, share_missing=share_missing, summary=shares
            )
        predictors.append(predictor)
    return predictors


def levels_of(x: pd.Series) -> list[Any]:
    """The values that a column has, in the order of its categories if it has any."""
    if x.dtype == "category":
        return x.cat.remove_unused_categories().cat.categories.tolist()
    return sorted(x.dropna().drop_duplicates().tolist(), key=str)


def with_case_rule(notation: Notation, levels: Iterable[Any]) -> Notation:
    """The notation, which keeps letter case if that is all that tells two levels apart."""
    keys = [value_key(level) for level in levels]
    if len(set(keys)) < len(keys):
        return replace(notation, keeps_case=True)
    return notation


def key_for(notation: Notation) -> Callable[[Any], str]:
    """The function that gives one text for all the spellings of a level in this column."""
    return as_text if notation.keeps_case else value_key


def disguised(label: Any) -> str:
    """A checksum that stands for a label. One that is a checksum already stays as it is."""
    if as_text(label).startswith(RARE_LEVEL):
        return as_text(label)
    checksum = hashlib.sha256(as_text(label).encode()).hexdigest()
    return RARE_LEVEL + checksum[:_CHECKSUM_DIGITS]


def without_rare_names(study: Study) -> Study:
    """The study with a checksum for the name of each level that could point to a patient.

    A model of this study can be shared, and still knows such a level when a new row has it.
    """
    X = study.X.copy()
    notations = dict(study.notations)
    own_words = dict(study.labels)
    for name, x in study.X.select_dtypes("category").items():
        notation = with_case_rule(notations.get(str(name), Notation()), x.cat.categories)
        key = key_for(notation)

        patients_per_level = pd.Series(study.groups).groupby(x, observed=False).nunique()
        disguises = {}
        common_keys = set()
        for level, n_patients in patients_per_level.items():
            if n_patients < SHOWN_FROM:
                disguises[level] = disguised(key(level))
            else:
                common_keys.add(key(level))
        X[name] = x.cat.rename_categories(disguises)

        # An SPSS or Stata file's labels name the same levels, and any that no patient has.
        labels = {}
        for code, label in notation.labels.items():
            labels[code] = label if key(label) in common_keys else disguised(key(label))
        notations[str(name)] = replace(notation, labels=labels)
        if str(name) in own_words:
            own_words[str(name)] = own_words[str(name)].without(disguises)
    return replace(study, X=X, notations=notations, labels=own_words)
