"""Every held-out prediction of a comparison, and what can be read from them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from .._checks import require_known
from ..data.classes import Classes
from ..data.follow_up import FollowUp
from ..data.outcome import Event
from ..design.plan import HOLDOUT, Plan
from ..evaluation import decisions, estimates, inference, metrics
from ..evaluation.estimates import Measured
from ..evaluation.stats import usable_methods
from . import class_measures, storage
from .fitting import ALL_ROWS

TABLES = ("predictions", "apparent", "fits")


def fits_table(records: list[tuple[Any, ...]]) -> pd.DataFrame:
    """`Results.fits`, from each fit's method, resample, parameters, warnings and failure."""
    table = pd.DataFrame(
        records, columns=["method", "resample", "parameters", "warnings", "failure"]
    )
    # As objects, or pandas would take the column for text and turn None into NaN.
    table["failure"] = pd.Series([record[-1] for record in records], dtype=object)
    return table


@dataclass(eq=False, repr=False)
class Results:
    """What `compare` returns. Rates are fractions.

    Attributes
    ----------
    predictions : DataFrame
        One row for each held-out prediction: method, resample, row, truth, predicted, score
        (which only ranks) and probability (missing where a method has none). With several classes
        those two are missing, and each class has a column of risks, such as `risk_mild`.
    apparent : DataFrame
        The same for a bootstrap's fit on all rows, whose resample number is -1.
    fits : DataFrame
        One row for each fit: method, resample, parameters (as tuned), warnings and failure.
    plan : Plan
    truth : ndarray of shape (n_rows,)
        1 for each row that had the event, and 0 for the others; or else its class's number.
    threshold : float or None
        Set by `at`.
    weights : ndarray of shape (n_rows,)
        What each row counts for in every estimate. By default it is 1.
    follow_up : FollowUp or None
        For an event by a horizon, each row's time and how it ended.
    prevalence : float or None
        For a case-control sample, the share of cases to which the `weights` bring it.
    classes : Classes or None
        For several classes, their names and whether they are grades.
    """

    predictions: pd.DataFrame
    apparent: pd.DataFrame
    fits: pd.DataFrame
    plan: Plan
    truth: np.ndarray
    threshold: float | None = None
    weights: Any = 1.0
    follow_up: FollowUp | None = None
    prevalence: float | None = None
    classes: Classes | None = None

    def __post_init__(self) -> None:
        self.weights = self.weights * np.ones(len(self.truth))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()  # What an earlier release pickled has no weights.

    @classmethod
    def from_rows(
        cls,
        rows: pd.DataFrame,
        fits: pd.DataFrame,
        plan: Plan,
        truth: np.ndarray,
        weights: Any = 1.0,
        follow_up: FollowUp | None = None,
        prevalence: float | None = None,
        classes: Classes | None = None,
    ) -> Self:
        """Results from one table that holds both held-out and all-rows predictions."""
        is_held_out = rows["resample"] != ALL_ROWS
        predictions = rows[is_held_out].reset_index(drop=True)
        apparent = rows[~is_held_out].reset_index(drop=True)
        outcome = weights, follow_up, prevalence, classes
        return cls(predictions, apparent, fits, plan, truth, None, *outcome)

    @property
    def event(self) -> Event:
        """What the predictions are scored on. Results keep no label, so it has no name."""
        self._require_one_event()
        return Event("", self.truth, self.weights)

    def _require_one_event(self) -> None:
        if self.classes:
            raise ValueError("These results are of several classes: take one with of_event first.")

    def _several_classes(self) -> Classes:
        if self.classes is None:
            raise ValueError("These results are of one event already.")
        return self.classes

    def of_event(self, name: str) -> "Results":
        """Of several classes, the results for one against the rest, as for any two classes.

        For grades, the event is that grade or a worse one. It may be named by the grade alone.
        """
        classes = self._several_classes()
        members = classes.members()
        if classes.ordered:
            members = dict(zip(classes.names[1:], members.values(), strict=True)) | members
        require_known("event", name, members)
        return class_measures.of_members(self, classes, members[name])

    def of_pair(self, negative: str, positive: str) -> "Results":
        """The results among the rows of two classes. The risk is the second's, given either."""
        classes = self._several_classes()
        places = classes.place_of(negative), classes.place_of(positive)
        return class_measures.of_pair(self, classes, *places)

    def by_event(self) -> list["Results"]:
        """The results of each event, as `Study.by_event` lists them."""
        return [self.of_event(name) for name in self.classes.members()] if self.classes else [self]

    def of_method(self, method: str) -> pd.DataFrame:
        """One method's rows of `predictions`, each with its `weight`. None has a weight of 0."""
        require_known("method", method, self.methods)
        rows = self.predictions[self.predictions["method"] == method]
        rows = rows.assign(weight=self.weights[rows["row"]])
        return rows[rows["weight"] > 0]

    @property
    def methods(self) -> list[str]:
        """The methods' keys, in the order given."""
        return list(self.fits["method"].unique())

    @property
    def failures(self) -> pd.DataFrame:
        """The fits that failed, with the reason."""
        return self.fits.loc[self.fits["failure"].notna(), ["method", "resample", "failure"]]

    def problems(self) -> pd.DataFrame:
        """Each distinct failure and warning of each method, with the number of fits that had it."""
        messages = self.fits.rename(columns={"warnings": "warning"}).melt(
            "method", ["failure", "warning"], var_name="kind", value_name="message"
        )
        counts = messages.explode("message").dropna().value_counts(sort=False)
        return counts.rename("n_fits").reset_index()

    def chosen(self, method: str) -> pd.DataFrame:
        """The hyperparameters that a method chose in each resample."""
        require_known("method", method, self.methods)
        fits = self.fits[(self.fits["method"] == method) & (self.fits["resample"] != ALL_ROWS)]
        return pd.DataFrame(list(fits["parameters"]), index=fits["resample"])

    def at(self, threshold: float | None) -> Self:
        """The same results, with a row called positive when its risk is at least `threshold`."""
        return self if threshold is None else replace(self, threshold=threshold)

    def only(self, methods: Iterable[str] | None = None, rows: np.ndarray | None = None) -> Self:
        """The results of some methods, or for the rows where a mask is true, with no refitting."""
        methods = self.methods if methods is None else list(methods)
        for method in methods:
            require_known("method", method, self.methods)
        tables = {}
        for name in TABLES:
            table = getattr(self, name)
            table = table[table["method"].isin(methods)]
            if rows is not None and "row" in table:
                table = table[rows[table["row"]]]
            tables[name] = table.reset_index(drop=True)
        return replace(self, **tables)

    def split(self, resample: int) -> Self:
        """One resample as a holdout, whose intervals are for the models fitted there."""
        plan = Plan(HOLDOUT, (self.plan.train[resample],), self.plan.groups, self.plan.seed)
        tables = {}
        for name in TABLES:
            table = getattr(self, name)
            table = table[table["resample"] == resample]
            tables[name] = table.assign(resample=0).reset_index(drop=True)
        return replace(self, plan=plan, **tables)

    def beside(self, other: "Results") -> Self:
        """These methods and the `other` ones, which saw the same resamples of the same rows."""
        same_rows = (
            np.array_equal(self.plan.counts, other.plan.counts)
            and np.array_equal(self.truth, other.truth)
            and np.array_equal(self.weights, other.weights)
        )
        if not same_rows or set(self.methods) & set(other.methods):
            raise ValueError("Results can be joined only if they share a plan, and no method.")
        tables = {}
        for name in TABLES:
            tables[name] = pd.concat([getattr(self, name), getattr(other, name)], ignore_index=True)
        return replace(self, **tables)

    def measured(self, metric: str) -> dict[str, Measured]:
        """For each method, the metric for each resample and for each held-out row."""
        if self.classes:
            if self.threshold and metrics.named(metric).needs == "labels":
                self._require_one_event()
            return class_measures.measured(self, self.classes, metric)
        places_of = self.predictions.groupby("method", sort=False).indices
        found = {}
        for method in self.methods:
            places = places_of.get(method, [])
            found[method] = estimates.measure(
                metric,
                self.truth,
                predicted=self._by_resample_and_row("predicted", places),
                score=self._by_resample_and_row("score", places),
                risk=self._by_resample_and_row("probability", places),
                threshold=self.threshold,
                weights=self.weights,
                follow_up=self.follow_up,
            )
            if self.prevalence:
                found[method].sampled_classes = self.truth
        return found

    def _by_resample_and_row(self, column: str, places: Any) -> np.ndarray:
        """A column of some `predictions`, as a table that is NaN where a row was not tested."""
        resamples = self.predictions["resample"].to_numpy()[places]
        rows = self.predictions["row"].to_numpy()[places]
        table = np.full((len(self.plan), len(self.truth)), np.nan)
        table[resamples, rows] = self.predictions[column].to_numpy()[places]
        return table

    def scores(self, metric: str = "error") -> pd.DataFrame:
        """A resample x method table of one of the metrics of `intervals`.

        A score is missing where the fit failed or the held-out rows lack the class it needs.
        """
        values = {method: found.values for method, found in self.measured(metric).items()}
        return pd.DataFrame(values).rename_axis(index="resample", columns="method")

    def summary(self) -> pd.DataFrame:
        """A row for each method. Rates pool the held-out predictions; the AUC is a mean.

        `n_failed` counts failed resamples. A bootstrap adds the out-of-bag, .632+ and apparent
        errors. `err_oob` weighs rows equally, so it and the pooled accuracy need not add up to 1;
        the error and accuracy of `intervals` do. Several classes have no sensitivity, specificity
        or .632+ error, and have the log loss.
        """
        table = pd.DataFrame(index=pd.Index(self.methods, name="method"))
        of_kind = ("log_loss",) if self.classes else ("sensitivity", "specificity")
        for metric in ("accuracy", *of_kind, "auc"):
            measured = self.measured(metric).values()
            table[metric] = [estimates.overall(metric, each) for each in measured]
        failed = self.failures.loc[self.failures["resample"] != ALL_ROWS, "method"]
        table["n_failed"] = failed.value_counts().reindex(table.index, fill_value=0)
        if self.plan.with_replacement and not self.classes:
            errors = []
            for method, losses in self.measured("error").items():
                errors.append(self._bootstrap_errors(method, losses))
            table[["err_oob", "err_632plus", "err_apparent"]] = np.array(errors)
        return table

    def _bootstrap_errors(self, method: str, losses: Measured) -> tuple[float, float, float]:
        out_of_bag = estimates.out_of_bag_error(losses.cells, self.weights)
        fit = self.apparent[self.apparent["method"] == method]
        if fit.empty:
            return out_of_bag, np.nan, np.nan
        weights = self.weights[fit["row"]]
        apparent = float(np.average(fit["predicted"] != fit["truth"], weights=weights))
        chance = estimates.no_information_rate(fit["truth"], fit["predicted"], weights)
        return out_of_bag, estimates.error_632plus(apparent, out_of_bag, chance), apparent

    def intervals(self, metric: str = "error", threshold: float | None = None) -> pd.DataFrame:
        """Each method's estimate with a 95% interval: columns estimate, low and high.

        The target is the method's expected performance on new patients, when trained on a table
        like the plan's training parts. For a bootstrap the error is `err_oob`. On one split
        it is the performance of the one fitted model.

        Parameters
        ----------
        metric : str
            "error", "accuracy", "balanced_accuracy", "sensitivity", "specificity", "ppv", "npv",
            "net_benefit", "auc", "brier", "log_loss" or "oe_ratio", which is observed over
            expected. With follow-up each is at the horizon, and there is also "harrell_c".
            Several classes have "error", "accuracy", "log_loss" and "brier" over all classes, and
            the mean "auc" of their events; grades also have "rps", the ranked probability score.
            For the others, see `of_event`.
        threshold : float, optional
            A row is called positive when its risk is at least this. Otherwise each method's own
            cut-off is used.
        """
        measured = self.at(threshold).measured(metric)
        found = [inference.interval(metric, each, self.plan) for each in measured.values()]
        index = pd.Index(self.methods, name="method")
        return pd.DataFrame(found, index, columns=["estimate", "low", "high"])

    def calibration(self) -> pd.DataFrame:
        """Each method's calibration `intercept` and `slope`, each with `_low` and `_high`.

        The intercept is fitted with the slope held at 1, and is above 0 if risks are too low. The
        slope is under 1 if they are too extreme.
        """
        parts = []
        for name in ("intercept", "slope"):
            found = self.intervals(f"calibration_{name}")
            parts.append(found.set_axis([name, f"{name}_low", f"{name}_high"], axis=1))
        return pd.concat(parts, axis=1)

    def net_benefit(self, thresholds: Iterable[float]) -> pd.DataFrame:
        """The net benefit: a row for each threshold, a column for each method and `treat_all`."""
        self._require_one_event()
        index = pd.Index(list(thresholds), name="threshold")
        for threshold in index:
            metrics.require_threshold(threshold)
        columns = {}
        for method in self.methods:
            columns[method] = self._net_benefits(self.of_method(method), index)
        everyone = self.predictions.drop_duplicates("row").assign(probability=1.0)
        columns["treat_all"] = self._net_benefits(everyone, index)
        return pd.DataFrame(columns, index)

    def _net_benefits(self, predictions: pd.DataFrame, thresholds: pd.Index) -> list[float]:
        risk = predictions["probability"].to_numpy()
        rows = predictions["row"].to_numpy()
        if np.isnan(risk).all() or not self.weights[rows].any():
            return [np.nan] * len(thresholds)
        weights = self.weights[rows] / np.bincount(rows)[rows]  # Each row counts once.
        benefit = metrics.named("net_benefit").value
        found = []
        for threshold in thresholds:
            benefits = benefit(self.truth[rows], risk >= threshold, threshold)
            found.append(np.average(benefits, weights=weights))
        return found

    def differences(
        self, metric: str = "error", test: str = inference.DEFAULT_TEST, margin: float | None = None
    ) -> pd.DataFrame:
        """Whether each pair of methods would differ on new patients.

        `difference` is a's estimate minus b's, as `intervals` gives them, `low` and `high` its 95%
        interval, and `p_adjusted` is Holm's adjustment of `p` over all pairs. A method that mostly
        failed is left out, with a warning.

        Parameters
        ----------
        metric : str
            As in `scores`.
        test : {"influence", "two_way", "corrected_t"}
            The last two test, and give as `difference`, the mean of a - b over the resamples that
            both have.
        margin : float, optional
            The largest gap that does not matter, as a fraction. It adds `verdict`, for a against
            b: "equivalent" if the interval is within the margin, or else "better" or "worse" if
            `p_adjusted` is under 0.05, or else "undecided".
        """
        table = inference.pairwise(self._usable(metric), self.plan, test)
        if margin is not None:
            table["verdict"] = decisions.verdicts(table, metric, margin)
        return table

    def contenders(self, metric: str = "error") -> list[str]:
        """The methods that could be the best, best estimate first.

        The truly best method is meant to be among them in at least 95% of studies.
        """
        return decisions.contenders(*self._evidence(metric), metric)

    def winner(self, metric: str = "error") -> decisions.Winner:
        """The `method` with the best `estimate`, and that estimate `corrected` for being picked."""
        return decisions.winner(*self._evidence(metric), metric)

    def patients_needed(
        self, metric: str = "error", margin: float = decisions.MARGIN
    ) -> pd.DataFrame:
        """The undecided pairs of `differences`, with roughly how many `patients` would settle each.

        That is the size of a new study with an 80% chance of a verdict, given today's interval.
        """
        table = self.differences(metric, margin=margin)
        table["patients"] = decisions.patients_needed(table, margin, self.plan.n_patients)
        return table[table.pop("verdict") == "undecided"]

    def _usable(self, metric: str) -> dict[str, Measured]:
        measured = self.measured(metric)
        scores = pd.DataFrame({method: found.values for method, found in measured.items()})
        return {method: measured[method] for method in usable_methods(scores)}

    def _evidence(self, metric: str) -> tuple[pd.DataFrame, pd.Series]:
        usable = self._usable(metric)
        values = {method: found.expansion.estimate for method, found in usable.items()}
        return inference.pairwise(usable, self.plan), pd.Series(values, dtype=float)

    def save(self, folder: str | Path) -> None:
        """Write `results.json` and `predictions.csv` into `folder`. No predictor is stored."""
        rows = pd.concat([self.predictions, self.apparent])
        outcome = self.truth, self.weights, self.follow_up, self.prevalence, self.classes
        stored = storage.Stored(rows, self.fits, self.plan, *outcome)
        storage.save(Path(folder).expanduser(), stored)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Read what `save` wrote."""
        return cls.from_rows(*storage.load(Path(folder).expanduser()))

    def __repr__(self) -> str:
        return f"<Results: {len(self.methods)} methods on {len(self.plan)} resamples>"
