"""One method fitted on all rows: to take away, and to test on other patients."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self
from warnings import warn

import numpy as np
import pandas as pd

from .._text import quoted
from ..data.classes import each_of, risk_columns
from ..data.follow_up import Timing
from ..data.labels import Label
from ..data.outcome import OutcomeLabels, Selection
from ..data.reading.cells import as_text, value_key
from ..data.reading.grid import RawTable
from ..data.reading.header import read_file, told_of_encoding
from ..data.reading.new_rows import conformed, with_units
from ..data.reading.rules import Predictor, predictors_of
from ..data.reading.unlike import unlike_columns
from ..data.study import Notation, Study
from ..design.plan import HOLDOUT, Plan
from ..design.regression.formula import Regression
from ..design.risks import with_risks
from ..design.rosters import default_for, for_report
from ..design.weighted_fit import require_suits_study
from . import model_storage, portable
from .equation import Equation, baseline_hazards_of, equation_of
from .fitting import ALL_ROWS, fit_outcome, one_thread, seeded
from .narrowing import narrowed
from .published import read_coefficients
from .results import Results, fits_table
from .storage import timing_from

UNNAMED_OUTCOME = OutcomeLabels("outcome", "the outcome", "no outcome")


class Development(NamedTuple):
    """What a model keeps of the study that it was fitted on, for a later validation.

    Attributes
    ----------
    n_rows, n_cases : int
        Of several classes, the cases are the last.
    share : float
        The share of cases, or the cumulative incidence, that its risks are for.
    method : str
        The key of its method, if that is built in.
    auc : list of float, or None
        Its held-out AUC with the limits of its interval, if a report saved it.
    """

    n_rows: int
    n_cases: int
    share: float
    method: str = ""
    auc: list[float] | None = None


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
    labels : dict
        The user's words for its columns.
    development : Development or None
        A published model has none, nor has one that was saved before format 4.
    selection : Selection
        The labels that were merged into its two classes; or its `classes`, if it has several.
    """

    classifier: Any
    predictors: list[Predictor]
    outcome: OutcomeLabels
    gap_codes: tuple[Any, ...] = ()
    warnings: tuple[str, ...] = ()
    timing: Timing | None = None
    labels: Mapping[str, Label] = field(default_factory=dict)
    development: Development | None = None
    selection: Selection = Selection()

    @classmethod
    def from_coefficients(cls, source: str | Path | pd.DataFrame) -> Self:
        """A published logistic or Cox regression. It gives no risk for a row with a gap.

        Parameters
        ----------
        source : path or DataFrame
            It has the columns `term` and `coefficient`. One row is the `intercept`, or for a Cox
            model the `baseline survival` at the horizon. Each other term is a column, a level
            such as "sex = male", or arithmetic on them, such as "log(crp)" or "(age - 50) / 10".

        Examples
        --------
        >>> table = pd.DataFrame({"term": ["intercept", "age / 10"], "coefficient": [-3, 0.5]})
        >>> Model.from_coefficients(table).predict(pd.DataFrame({"age": [60]}))["risk"].tolist()
        [0.5]
        """
        classifier, predictors, timing = read_coefficients(source)
        return cls(classifier, predictors, UNNAMED_OUTCOME, timing=timing)

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of its classes, if it gives a risk for each of several; otherwise none."""
        return self.selection.classes

    @property
    def target(self) -> str:
        """What the risk is of, in words: the class, or the event and its horizon."""
        if self.classes:
            return each_of(self.classes)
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
        in the file. A model of several classes gives a column for each, such as `risk_mild`.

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
        headings = risk_columns(self.classes) or ["risk"]
        return pd.DataFrame(self.risks(X), index, headings).assign(flags=flags)

    def read(
        self, file: str | Path, sheet: str | int | None = None, encoding: str | None = None
    ) -> RawTable:
        """The cells of a file of new patients, whose header has the model's columns."""
        anchor = as_text(self.predictors[0].name)
        return read_file(Path(file), anchor, sheet, encoding, keep_remarks=True)

    def columns_from(self, study: Study) -> pd.DataFrame:
        """Another study's predictors, as this model's own columns, units and levels."""
        table = RawTable(with_units(study), name=study.name)
        return conformed(table, self.predictors, self.gap_codes, decimal=".")[0]

    def risks(self, X: pd.DataFrame) -> np.ndarray:
        """The risks alone, of rows that have been read as the model's columns already.

        With several classes there is a column for each.
        """
        with one_thread():
            risks = np.asarray(self.classifier.predict_proba(X), dtype=float)
        return risks if self.classes else risks[:, 1]

    def equation(self) -> pd.DataFrame | None:
        """A logistic or Cox model's coefficients in the columns' own units; None for any other.

        The log odds are the sum of each `coefficient` times its number, or times 1 for a row's
        level. A missing number counts as `if_missing`, and an unseen level adds nothing.
        A curve or an interaction has its arithmetic as its `predictor`, as "max(age - 50, 0)^3".

        For a Cox model that sum is the log of the cumulative hazard at the horizon, and the risk
        is 1 - exp(-exp(sum)). With competing events, the column `competing` gives their sum in
        the same way, and the risk also takes `baseline_hazards`.

        A multinomial model has a column of coefficients for each class, whose risk is in
        proportion to exp(sum). Proportional odds have one for the log odds of each grade or worse.

        Returns
        -------
        DataFrame or None
            A row for each term: predictor, level, coefficient and if_missing.
        """
        return self.written_out and self.written_out.by_predictor()

    @cached_property
    def written_out(self) -> Equation | None:
        """The same as terms that can be worked out, with all else that a risk needs."""
        names = [predictor.name for predictor in self.predictors]
        return equation_of(self.classifier, names, self.classes)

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
            "labels": {name: asdict(label) for name, label in self.labels.items()},
            "development": self.development and self.development._asdict(),
            "selection": self.selection._asdict(),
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
        labels = {name: Label(**stored) for name, stored in description["labels"].items()}
        development = description["development"] and Development(**description["development"])
        selection = Selection.of(**description["selection"])
        about = warnings, timing, labels, development, selection
        return cls(classifier, predictors, outcome, gap_codes, *about)

    def __repr__(self) -> str:
        return f"<Model of {self.target}: {len(self.predictors)} predictors>"


def fit_final(method: Any, study: Study, seed: int = 0) -> Model:
    """Fit a classifier, or the report's method of that key, on all rows, tuning included.

    One without probabilities is calibrated on patients that it did not train on. One that
    screens the columns becomes a model of only those that it uses.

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
    key = method if isinstance(method, str) else ""
    if key:
        method = for_report(default_for(study), keys=[key])[key]
    if isinstance(method, Regression):
        study = replace(study, X=study.X[method.columns_for(study.X)])
    require_suits_study(method, study)
    estimator = seeded(with_risks(method, study), seed, "", ALL_ROWS)
    with one_thread():
        fitted = fit_outcome(estimator, study.X, study.response, study.groups)
    if found := narrowed(fitted):
        fitted, is_needed = found
        study = replace(study, X=study.X.loc[:, is_needed])
    return model_of(fitted, study, key)


def model_of(classifier: Any, study: Study, key: str = "") -> Model:
    """A fitted classifier, with what it must remember of the study whose columns it takes."""
    event = study.response.events()[-1]
    own_columns = {study.column, *map(str, study.X)}
    return Model(
        classifier,
        predictors_of(study),
        study.outcome,
        study.gap_codes,
        timing=study.follow_up.timing if study.follow_up else None,
        labels={name: label for name, label in study.labels.items() if name in own_columns},
        development=Development(len(study.y), int(event.truth.sum()), event.prevalence, key),
        selection=study.selection,
    )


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
    already_told = set(study.doubts)
    parts = []
    for name, model in models.items():
        require_same_target(name, model, study)
        X = model.columns_from(study)
        for column in unlike_columns(X, model.predictors):
            if column.name not in study.trusted and column.text not in already_told:
                already_told.add(column.text)
                warn(column.text, stacklevel=2)
        risks = model.risks(X)
        has_risk = pd.DataFrame(risks).notna().all(axis=1).to_numpy()
        if n_lacking := (~has_risk).sum():
            lacking = f"{n_lacking} of the rows, which have gaps, and is judged on the others"
            warn(f"Model {quoted(name)} gives no risk for {lacking}.", stacklevel=2)
        parts.append(_predictions(name, study, risks)[has_risk])

    fits = fits_table([(name, 0, {}, [], None) for name in models])
    no_training_rows = np.array([], dtype=int)
    plan = Plan(HOLDOUT, (no_training_rows,), study.groups, 0)
    outcome = study.y, study.event.weights, study.follow_up, study.prevalence, study.classes
    return Results.from_rows(pd.concat(parts), fits, plan, *outcome)


def require_same_target(name: str, model: Model, study: Study) -> None:
    """Refuse a model of another label, or of another horizon."""
    gives = f"Model {quoted(name)} gives the risk of {model.target}"
    if model.classes or study.classes:
        if list(map(value_key, model.classes)) != list(map(value_key, study.selection.classes)):
            raise ValueError(f"{gives}, and {study.name} was read for the risk of {study.target}.")
        return
    timing = study.follow_up.timing if study.follow_up else None
    other_labels = [*timing.competing, *timing.censored] if timing else [study.negative]
    if value_key(model.outcome.positive) in map(value_key, other_labels):
        raise ValueError(
            f"{gives}, and the positive class of {study.name} is {quoted(study.positive)}."
        )
    if model.timing and timing and not model.timing.has_horizon_of(timing):
        raise ValueError(f"{gives}, and the horizon of {study.name} is {timing.deadline}.")


def _predictions(name: str, study: Study, risk: np.ndarray) -> pd.DataFrame:
    rows = {"method": name, "resample": 0, "row": np.arange(len(risk)), "truth": study.y}
    table = pd.DataFrame(rows)
    if study.classes is None:
        return table.assign(predicted=(risk > 0.5).astype(int), score=risk, probability=risk)
    table = table.assign(predicted=risk.argmax(axis=1), score=np.nan, probability=np.nan)
    table[risk_columns(study.classes.names)] = risk
    return table
