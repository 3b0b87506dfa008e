"""One method fitted on all rows: to take away, and to test on other patients."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self
from warnings import warn

import numpy as np
import pandas as pd

from .._text import quoted
from ..data.follow_up import Timing
from ..data.outcome import OutcomeLabels
from ..data.reading.cells import as_text, value_key
from ..data.reading.grid import RawTable
from ..data.reading.header import read_file, told_of_encoding
from ..data.reading.new_rows import conformed, with_units
from ..data.reading.rules import Predictor, predictors_of
from ..data.reading.unlike import unlike_columns
from ..data.study import Notation, Study
from ..design.plan import HOLDOUT, Plan
from ..design.risks import with_risks
from ..design.rosters import default_for, for_report
from . import model_storage, portable
from .equation import baseline_hazards_of, equation_of
from .fitting import ALL_ROWS, fit_outcome, one_thread, seeded
from .results import Results, fits_table
from .storage import timing_from


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `fit_final` returns.

    Attributes
    ----------
    classifier
        The fitted method.
    predictors : list
        Each column's name, its range or levels in training, and how the table wrote it.
    outcome : tuple
        The outcome's column, and the labels of the class whose risk is given and of the other.
    gap_codes : tuple
        The codes that were read as gaps in training, and so are in new rows.
    warnings : tuple of str
        What its report warned of. `predict` repeats them.
    timing : Timing or None
        For an event in follow-up, the `horizon` by which the risk is meant, and its `unit`.
    """

    classifier: Any
    predictors: list[Predictor]
    outcome: OutcomeLabels
    gap_codes: tuple[Any, ...] = ()
    warnings: tuple[str, ...] = ()
    timing: Timing | None = None

    @property
    def target(self) -> str:
        """What the risk is of, in words: the class, or the event and its horizon."""
        event = quoted(self.outcome.positive)
        return f"{event} by {self.timing.deadline}" if self.timing else event

    def predict(
        self,
        source: str | Path | pd.DataFrame | RawTable,
        *,
        sheet: str | int | None = None,
        encoding: str | None = None,
        decimal: str | None = None,
        missing: Any = None,
        relabel: str | Iterable[str] | None = None,
    ) -> pd.DataFrame:
        """Each row's `risk`, and `flags` for gaps, unseen levels and values out of range.

        Columns are matched by name, and read by the training table's rules. A column that is
        unlike the training table's raises a warning. The index is the frame's, or the row numbers
        in the file.

        Parameters
        ----------
        source : path or DataFrame
        sheet, encoding, decimal : optional
            As in `read_study`.
        missing : list or dict, optional
            Codes for a gap besides the training table's, as in `read_study`.
        relabel : list of str, optional
            Labels to read as the training table's: "Y=yes", or "smoker:Y=yes" for one column.
        """
        if isinstance(source, pd.DataFrame):
            raw = RawTable(source.reset_index(drop=True), name="The table")
            index = source.index
        else:
            raw = source if isinstance(source, RawTable) else self.read(source, sheet, encoding)
            index = raw.cells.index.rename("row")
        with told_of_encoding(raw):
            X, flags = conformed(raw, self.predictors, self.gap_codes, decimal, missing, relabel)
        doubts = [column.text for column in unlike_columns(X, self.predictors)]
        for text in filter(None, [*self.warnings, raw.encoding_note, *doubts]):
            warn(text, stacklevel=2)
        return pd.DataFrame({"risk": self._risks(X), "flags": flags}, index)

    def read(
        self, file: str | Path, sheet: str | int | None = None, encoding: str | None = None
    ) -> RawTable:
        """The cells of a file of new patients, whose header has the model's columns."""
        anchor = as_text(self.predictors[0].name)
        return read_file(Path(file), anchor, sheet, encoding, keep_remarks=True)

    def _risks(self, X: pd.DataFrame) -> np.ndarray:
        with one_thread():
            return np.asarray(self.classifier.predict_proba(X), dtype=float)[:, 1]

    def equation(self) -> pd.DataFrame | None:
        """A logistic or Cox model's coefficients in the columns' own units; None for any other.

        The log odds are the sum of each `coefficient` times its number, or times 1 for a row's
        level. A missing number counts as `if_missing`, and an unseen level adds nothing.

        For a Cox model that sum is the log of the cumulative hazard at the horizon, and the risk
        is 1 - exp(-exp(sum)). With competing events, the column `competing` gives their sum in
        the same way, and the risk also takes `baseline_hazards`.

        Returns
        -------
        DataFrame or None
            A row for each term: predictor, level, coefficient and if_missing.
        """
        return equation_of(self.classifier, [predictor.name for predictor in self.predictors])

    def baseline_hazards(self) -> pd.DataFrame | None:
        """For a Cox model with competing events, how each hazard builds up; None for any other.

        Returns
        -------
        DataFrame or None
            A row for each `time` of an event. `event` and `competing` are the shares of each
            cause's cumulative hazard at the horizon that fall on that time.
        """
        return baseline_hazards_of(self.classifier)

    @property
    def holds_patients(self) -> bool:
        """Whether training rows may be among what is saved. An unknown method is taken to."""
        return portable.holds_patients(self.classifier)

    @property
    def is_built_in(self) -> bool:
        """Whether it is saved as plain values, and so opens with any release of scikit-learn."""
        try:
            portable.frozen(self.classifier)
        except portable.NotPortable:
            return False
        return True

    def save(self, folder: str | Path) -> None:
        """Write `model.json` into `folder`, and `classifier.skops` unless it is built in."""
        predictors = []
        for predictor in self.predictors:
            predictors.append(predictor._asdict() | {"notation": asdict(predictor.notation)})
        description = {
            "outcome": self.outcome._asdict(),
            "predictors": predictors,
            "warnings": self.warnings,
            "gap_codes": self.gap_codes,
            "holds_patients": self.holds_patients,
        }
        if self.timing:
            description["timing"] = self.timing._asdict()
        model_storage.save(Path(folder).expanduser(), description, self.classifier)

    @classmethod
    def load(cls, folder: str | Path, trusted: Iterable[str] = ()) -> Self:
        """Read what `save` wrote, running no code from it.

        `trusted` lists types, or whole packages, that a classifier saved through skops may use.
        """
        description, classifier = model_storage.load(Path(folder).expanduser(), trusted)
        predictors = []
        for stored in description["predictors"]:
            predictors.append(Predictor(**stored | {"notation": Notation(**stored["notation"])}))
        outcome = OutcomeLabels(**description["outcome"])
        gap_codes = tuple(map(tuple, description["gap_codes"]))
        timing = timing_from(description["timing"]) if "timing" in description else None
        warnings = tuple(description["warnings"])
        return cls(classifier, predictors, outcome, gap_codes, warnings, timing)

    def __repr__(self) -> str:
        return f"<Model of {self.target}: {len(self.predictors)} predictors>"


def fit_final(method: Any, study: Study, seed: int = 0) -> Model:
    """Fit a classifier, or the report's method of that key, on all rows, tuning included.

    One without probabilities is calibrated on patients that it did not train on.

    Parameters
    ----------
    method : str or classifier
    study : Study
    seed : int
        For the method's random numbers.

    Examples
    --------
    >>> import clincompare as cc
    >>> study = cc.load_study("glaucoma")
    >>> cc.fit_final("lda", study).predict(study.X[:3]).columns.tolist()
    ['risk', 'flags']
    """
    if isinstance(method, str):
        method = for_report(default_for(study), keys=[method])[method]
    estimator = seeded(with_risks(method), seed, "", ALL_ROWS)
    with one_thread():
        fitted = fit_outcome(estimator, study.X, study.response, study.groups)
    timing = study.follow_up.timing if study.follow_up else None
    return Model(fitted, predictors_of(study), study.outcome, study.gap_codes, timing=timing)


def validate(models: Mapping[str, Model], study: Study) -> Results:
    """The results of fitted models on other patients, with no refitting. The cut-off is a half.

    A column that is unlike the training table's raises a warning, unless the study trusts it.

    Parameters
    ----------
    models : dict
        A name for each `Model`.
    study : Study
        The other patients, with the models' columns.

    Returns
    -------
    Results
        Of one split, so that its intervals are for these very models.
    """
    if not models or not all(isinstance(model, Model) for model in models.values()):
        raise ValueError("models must be a dict of names and what fit_final or Model.load gives.")
    table = RawTable(with_units(study), name=study.name)
    event = study.event
    already_told = set(study.doubts)
    parts = []
    for name, model in models.items():
        _require_same_target(name, model, study)
        X, _ = conformed(table, model.predictors, model.gap_codes, decimal=".")
        for column in unlike_columns(X, model.predictors):
            if column.name not in study.trusted and column.text not in already_told:
                already_told.add(column.text)
                warn(column.text, stacklevel=2)
        parts.append(_predictions(name, event.truth, model._risks(X)))

    fits = fits_table([(name, 0, {}, [], None) for name in models])
    no_training_rows = np.array([], dtype=int)
    plan = Plan(HOLDOUT, (no_training_rows,), study.groups, 0)
    return Results.from_rows(
        pd.concat(parts), fits, plan, event.truth, event.weights, study.follow_up
    )


def _require_same_target(name: str, model: Model, study: Study) -> None:
    """Refuse a model of another label, or of another horizon."""
    gives = f"Model {quoted(name)} gives the risk of {model.target}"
    timing = study.follow_up.timing if study.follow_up else None
    other_labels = [*timing.competing, *timing.censored] if timing else [study.negative]
    if value_key(model.outcome.positive) in map(value_key, other_labels):
        raise ValueError(
            f"{gives}, and the positive class of {study.name} is {quoted(study.positive)}."
        )
    if model.timing and timing and not model.timing.has_horizon_of(timing):
        raise ValueError(f"{gives}, and the horizon of {study.name} is {timing.deadline}.")


def _predictions(name: str, truth: np.ndarray, risk: np.ndarray) -> pd.DataFrame:
    columns = {
        "method": name,
        "resample": 0,
        "row": np.arange(len(risk)),
        "truth": truth,
        "predicted": (risk > 0.5).astype(int),
        "score": risk,
        "probability": risk,
    }
    return pd.DataFrame(columns)
