"""The new patients beside what a model expects: its own cohort, or else its terms."""

from collections.abc import Collection, Iterator
from functools import partial

import numpy as np
import pandas as pd

from ..._text import digits_for, plain_number
from ...data.labels import heading, label_of
from ...data.reading.cells import as_text
from ...data.reading.rules import RARE_LEVEL, Predictor, predictors_of, without_rare_names
from ...data.study import Study
from ...design.regression.formula import Design
from ...design.regression.terms import Level, Table, design_matrix
from ...engine.model import Model
from ...reporting.intervals import interval_text
from ..exhibits.small_cells import POOLED
from ..own_words import worded


def side_by_side(model: Model, study: Study, private: Collection[str] = ()) -> pd.DataFrame:
    """Each cohort's size, and each predictor's quartiles or shares; empty if only one is known."""
    if model.development is None or any(each.is_published for each in model.predictors):
        return pd.DataFrame()
    n_rows, n_cases, share, *_ = model.development
    cases = worded(study).by_event()[-1]  # Of several classes, a model keeps the last one's count.
    target = cases.target
    rows = [
        ("Rows", f"{n_rows:,}", f"{len(study.y):,}"),
        (f"Rows with {target}", f"{n_cases:,}", f"{cases.y.sum():,}"),
        (f"Overall risk of {target}", f"{share:.1%}", f"{cases.event.prevalence:.1%}"),
    ]
    here = {each.name: each for each in predictors_of(without_rare_names(study))}
    for before in model.predictors:
        now = here[before.name]
        if before.name not in private:
            rows += _compared(before, now, study)
        if before.share_missing or now.share_missing:
            words = label_of(study.labels, before.name).words or before.name
            rows.append(
                (f"{words}: missing", f"{before.share_missing:.0%}", f"{now.share_missing:.0%}")
            )
    return pd.DataFrame(rows, columns=["characteristic", "development", "validation"])


def _compared(before: Predictor, now: Predictor, study: Study) -> Iterator[tuple[str, str, str]]:
    label = label_of(study.labels, before.name)
    if before.levels is None:
        write = partial(plain_number, digits=digits_for(study.X[before.name]))
        cells = []
        for each in (before, now):
            lower, median, upper = each.summary or [np.nan] * 3
            cells.append(interval_text(lower, upper, write, median) if each.summary else "–")
        yield heading(study.labels, before.name), cells[0], cells[1]
        return
    shares = pd.concat([_shares(before), _shares(now)], axis=1, sort=False).fillna(0)
    for level, first, second in shares.itertuples():
        name = f"{label.words or before.name}: {label.levels.get(level, level)}"
        yield name, f"{first:.0%}", f"{second:.0%}"


def _shares(predictor: Predictor) -> pd.Series:
    names = [as_text(level) for level in predictor.levels or []]
    names = [POOLED if name.startswith(RARE_LEVEL) else name for name in names]
    return pd.Series(predictor.summary, names, dtype=float).groupby(level=0, sort=False).sum()


def terms_beside_ranges(model: Model, design: Design, study: Study) -> pd.DataFrame:
    """Each published term with the values that it takes here, so that a slip of unit shows."""
    rows = []
    X = study.X
    for term, slope in zip(design.terms, model.classifier.model.slopes, strict=True):
        values = pd.Series(design_matrix([term], Table(X, X))[:, 0]).dropna()
        ranges = [_range(X[name]) for name in design.columns if name in term.columns()]
        if isinstance(term, Level):
            ranges = [f"{values.mean():.0%} have it"]
        spread = abs(slope) * (values.max() - values.min())
        rows.append((str(term), plain_number(slope, 6), "; ".join(ranges), spread))
    columns = ["term", "coefficient", "its column here", "moves the sum by up to"]
    return pd.DataFrame(rows, columns=columns)


def _range(x: pd.Series) -> str:
    if x.dtype == "category":
        return f"{x.nunique()} levels"
    return interval_text(x.min(), x.max(), partial(plain_number, digits=digits_for(x)))
