"""One method fitted on all rows: to take away, and to test on other patients."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from .._text import quoted
from ..data.cells import as_text, value_key
from ..data.grid import RawTable
from ..data.header import read_file, told_of_encoding
from ..data.new_rows import Predictor, conformed, predictors_of
from ..data.study import Outcome, Study
from ..design.plan import HOLDOUT, Plan
from ..design.preparation import Recipe
from ..design.risks import with_risks
from ..design.rosters import for_report
from ..design.tuning import fit_with_groups, require_two_classes
from . import model_storage, portable
from .fitting import ALL_ROWS, one_thread, seeded
from .results import Results


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `fit_final` returns.

    Attributes
    ----------
    classifier
        The fitted method.
    predictors : list
        Each column's name, and its range or levels in training.
    outcome : tuple
        The outcome's column, and the labels of the class whose risk is given and of the other.
    gap_codes : tuple
        The codes that were read as gaps in training, and so are in new rows.
    """

    classifier: Any
    predictors: list[Predictor]
    outcome: Outcome
    gap_codes: tuple[Any, ...] = ()

    def predict(
        self,
        source: str | Path | pd.DataFrame,
        *,
        sheet: str | int | None = None,
        encoding: str | None = None,
        decimal: str | None = None,
    ) -> pd.DataFrame:
        """Each row's `risk`, and `flags` for gaps, unseen levels and values out of range.

        Columns are matched by name. The index is the frame's, or the row numbers in the file.
        """
        if isinstance(source, pd.DataFrame):
            raw, index = RawTable(source.reset_index(drop=True), name="The table"), source.index
        else:
            anchor = as_text(self.predictors[0].name)
            raw = read_file(Path(source), anchor, sheet, encoding, keep_remarks=True)
            index = raw.cells.index.rename("row")
        with told_of_encoding(raw), warnings.catch_warnings(action="ignore", category=UserWarning):
            X, flags = conformed(raw, self.predictors, self.gap_codes, decimal)
        if raw.encoding_note:
            warnings.warn(raw.encoding_note, stacklevel=2)
        with one_thread():
            risk = np.asarray(self.classifier.predict_proba(X), dtype=float)[:, 1]
        return pd.DataFrame({"risk": risk, "flags": flags}, index)

    def equation(self) -> pd.DataFrame | None:
        """For a logistic model, the log odds in the columns' own units; None for any other.

        The log odds are the sum of each `coefficient` times its number, or times 1 for a row's
        level. A missing number counts as `if_missing`, and an unseen level adds nothing.
        """
        try:
            model = portable.frozen(self.classifier)
        except portable.NotPortable:
            return None
        names = np.array([predictor.name for predictor in self.predictors], dtype=object)
        if isinstance(model, portable.Line):
            ones = np.ones(len(names))
            model = portable.Prepared(Recipe(ones > 0, ones * np.nan, ones * 0, ones, []), model)
        if not isinstance(getattr(model, "model", None), portable.Line):
            return None
        (numeric, medians, means, scales, levels), line = model.recipe, model.model
        numbers, marks = np.split(line.slopes, [len(means)])
        slopes, categories = numbers / scales, zip(names[~numeric], levels, strict=True)
        terms = [(name, level or "missing") for name, each in categories for level in each]
        rows = [("(intercept)", "", line.intercept - slopes @ means, np.nan)]
        rows += zip(names[numeric], [""] * len(slopes), slopes, medians, strict=True)
        rows += [(*term, mark, np.nan) for term, mark in zip(terms, marks, strict=True)]
        return pd.DataFrame(rows, columns=["predictor", "level", "coefficient", "if_missing"])

    @property
    def holds_patients(self) -> bool | None:
        """Whether training rows are among what is saved; None if the method is not built in."""
        try:
            part = portable.frozen(self.classifier)
        except portable.NotPortable:
            return None
        while inner := getattr(part, "estimator_", None) or getattr(part, "model", None):
            part = inner
        return any(hasattr(part, rows) for rows in ("points_", "machine_", "codebook_"))

    def save(self, folder: str | Path) -> None:
        """Write `model.json` into `folder`, and `classifier.skops` unless it is built in."""
        description = {
            "outcome": self.outcome._asdict(),
            "predictors": [predictor._asdict() for predictor in self.predictors],
            "gap_codes": self.gap_codes,
            "holds_patients": self.holds_patients,
        }
        model_storage.save(Path(folder).expanduser(), description, self.classifier)

    @classmethod
    def load(cls, folder: str | Path, trusted: Iterable[str] = ()) -> Self:
        """Read what `save` wrote, running no code from it.

        `trusted` lists types, or whole packages, that a classifier saved through skops may use.
        """
        description, classifier = model_storage.load(Path(folder).expanduser(), trusted)
        predictors = [Predictor(**predictor) for predictor in description["predictors"]]
        gap_codes = tuple(map(tuple, description["gap_codes"]))
        return cls(classifier, predictors, Outcome(**description["outcome"]), gap_codes)

    def __repr__(self) -> str:
        return f"<Model of {quoted(self.outcome.positive)}: {len(self.predictors)} predictors>"


def fit_final(method: Any, study: Study, seed: int = 0) -> Model:
    """Fit a classifier, or the report's method of that key, on all rows, tuning included.

    One without probabilities is calibrated on patients that it did not train on.

    Examples
    --------
    >>> import clincompare as cc
    >>> study = cc.load_study("glaucoma")
    >>> cc.fit_final("lda", study).predict(study.X[:3]).columns.tolist()
    ['risk', 'flags']
    """
    method = for_report(keys=[method])[method] if isinstance(method, str) else with_risks(method)
    require_two_classes(study.y)
    with one_thread():
        fitted = fit_with_groups(seeded(method, seed, "", ALL_ROWS), study.X, study.y, study.groups)
    return Model(fitted, predictors_of(study), study.outcome, study.gap_codes)


def validate(models: Mapping[str, Model], study: Study) -> Results:
    """The results of fitted models on other patients, with no refitting. The cut-off is a half."""
    if not models or not all(isinstance(model, Model) for model in models.values()):
        raise ValueError("models must be a dict of names and what fit_final or Model.load gives.")
    parts = []
    for name, model in models.items():
        if value_key(model.outcome.positive) == value_key(study.negative):
            raise ValueError(
                f"Model {quoted(name)} gives the risk of {quoted(model.outcome.positive)}, and the "
                f"positive class of {study.name} is {quoted(study.positive)}."
            )
        risk = model.predict(study.X)["risk"].to_numpy()
        rows = {"method": name, "resample": 0, "row": np.arange(len(risk)), "truth": study.y}
        said = {"predicted": (risk > 0.5).astype(int), "score": risk, "probability": risk}
        parts.append(pd.DataFrame(rows | said))
    fits = pd.DataFrame(
        [(name, 0, {}, [], None) for name in models],
        columns=["method", "resample", "parameters", "warnings", "failure"],
    )
    plan = Plan(HOLDOUT, (np.array([], dtype=int),), study.groups, 0)
    return Results.from_rows(pd.concat(parts), fits, plan, study.y)
