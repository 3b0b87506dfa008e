"""The rules that pick a method from a comparison. `advice.py` puts them into words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...data.follow_up import EVENT, FollowUp
from ...data.outcome import CaseControl
from ...data.study import Study
from ...design.rosters import MAJORITY, SIMPLEST_FIRST
from ...engine.recalibration import Recalibrated
from ...engine.results import Results
from ...evaluation import decisions, sample_size
from ...evaluation.metrics import named
from ...reporting.names import label
from ..screening.leaks import Leak

MOST_CURVES = 5  # in one figure
MOST_R2_SHARE = 0.9  # The R² that is expected is at most this share of the largest possible.


class SampleSize(NamedTuple):
    """The patients that a logistic or Cox model needs, by the criteria of Riley et al. (2020)."""

    n_parameters: int
    r2: float  # the Cox-Snell R² that is expected of them
    needed: dict[str, int]  # the patients for each aim


@dataclass(frozen=True, eq=False)
class Recommendation:
    """A comparison, read for a decision.

    Attributes
    ----------
    study : Study
    results : Results
        Of the methods and of guessing, whose key is "majority".
    metric : str
        What the methods are ranked by.
    margin : float
        The largest gap in the metric that does not matter.
    threshold : float
        The risk at which the user would act.
    leaks : sequence of Leak
        What the checks of the table found.
    preferred : str
        A method's key, which overrides the choice.
    n_parameters : int or None
        Those of the model whose sample size is judged. By default there is one for each predictor,
        or for each level after a category's first.
    """

    study: Study
    results: Results
    metric: str
    margin: float
    threshold: float
    leaks: Sequence[Leak] = ()
    preferred: str = ""
    n_parameters: int | None = None

    @property
    def spoilt(self) -> bool:
        """Whether patients are repeated so often that no verdict holds."""
        return any(leak.spoils for leak in self.leaks)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """`Results.differences`, with a `verdict` and the `patients` that would settle a pair."""
        table = self.results.differences(self.metric, margin=self.margin)
        if self.spoilt:
            return table.assign(verdict="withheld", patients=None)
        needed = decisions.patients_needed(table, self.margin, self.results.plan.n_patients)
        return table.assign(patients=needed.where(table["verdict"] == "undecided"))

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """The intervals of the methods that could be tested, best first, without guessing."""
        tested = {*self.differences["method_a"], *self.differences["method_b"]} - {MAJORITY}
        intervals = self.results.intervals(self.metric)
        intervals = intervals[intervals.index.isin(tested)]
        if intervals.empty:
            commonest_cause = self.results.failures["failure"].value_counts().index[:1]
            message = ["No method could be fitted on most resamples.", *commonest_cause]
            raise ValueError(" ".join(message))
        lower_is_better = named(self.metric).direction < 0
        return intervals.sort_values("estimate", ascending=lower_is_better, kind="stable")

    @property
    def failed(self) -> list[str]:
        """The methods that failed too often to be compared."""
        compared = {*self.ranked.index, MAJORITY}
        return [method for method in self.results.methods if method not in compared]

    @cached_property
    def contenders(self) -> list[str]:
        """The methods that could be the best."""
        return decisions.contenders(self.differences, self.ranked["estimate"], self.metric)

    @cached_property
    def p_signal(self) -> float:
        """The p-value of the one test of whether any method is better than guessing."""
        return decisions.p_any_better(self.differences, MAJORITY, self.metric)

    @cached_property
    def significant(self) -> list[str]:
        """If that test finds signal, the methods that are better than guessing on the metric."""
        if self.p_signal >= decisions.ALPHA:
            return []
        p = decisions.p_better(self.differences, MAJORITY, self.metric)
        is_better = p.reindex(self.ranked.index) < decisions.ALPHA
        return list(self.ranked.index[is_better])

    @cached_property
    def brier(self) -> pd.Series:
        """The Brier score of each method, and of guessing."""
        return self.results.intervals("brier")["estimate"]

    @property
    def useful(self) -> list[str]:
        """The methods that beat guessing: significantly on the metric, and in their risks too."""
        useful = []
        for method in self.significant:
            if self.brier[method] < self.brier[MAJORITY]:
                useful.append(method)
        return useful

    @cached_property
    def recommended(self) -> str | None:
        """The simplest method that could be the best and beats guessing, if there is one."""
        if self.spoilt:
            return None
        if self.preferred:
            if self.preferred not in self.ranked.index:
                raise ValueError(f"{label(self.preferred)} failed on most resamples.")
            return self.preferred
        useful_contenders = [method for method in self.contenders if method in self.useful]
        candidates = useful_contenders or self.useful
        # A user's own methods have no rank in simplicity, and so come last.
        simplest_first = [*SIMPLEST_FIRST, *candidates]
        return min(candidates, key=simplest_first.index, default=None)

    @property
    def shown(self) -> str:
        """The method that the report describes in detail."""
        return self.recommended or self.ranked.index[0]

    @property
    def leading(self) -> list[str]:
        """The method that is shown, then as many of the best others as one figure can hold."""
        others = self.ranked.index.drop(self.shown)
        return [self.shown, *others][:MOST_CURVES]

    @cached_property
    def auc(self) -> pd.Series:
        """The AUC of the method that is shown, with its interval."""
        return self.results.only([self.shown]).intervals("auc").iloc[0]

    @cached_property
    def riley(self) -> SampleSize:
        """The patients needed, if a model can do as well as the best method did when held out."""
        n_parameters = self.n_parameters or self.study.n_parameters
        if self.study.follow_up:
            size = self._riley_for_times(n_parameters, self.study.follow_up)
        else:
            size = self._riley_for_classes(n_parameters)
        if self.study.prevalence:  # It was given, and so is not estimated.
            del size.needed[sample_size.OVERALL_RISK]
        return size

    def _riley_for_classes(self, n_parameters: int) -> SampleSize:
        results = _as_sampled(self.results, self.study)
        prevalence = results.event.prevalence
        largest_r2 = sample_size.largest_r2(prevalence)
        log_losses = results.intervals("log_loss")["estimate"]
        best_log_loss = log_losses[self.ranked.index].min()
        held_out_r2 = 1 - (1 - largest_r2) * np.exp(2 * best_log_loss)
        r2 = _expected_r2(held_out_r2, largest_r2)
        needed = sample_size.riley(n_parameters, prevalence, r2, sample_size.MEAN_ERROR)
        return SampleSize(n_parameters, r2, needed)

    def _riley_for_times(self, n_parameters: int, follow_up: FollowUp) -> SampleSize:
        events_each = float((follow_up.cause == EVENT).mean())
        best_c = self.results.intervals("harrell_c")["estimate"][self.ranked.index].max()
        held_out_r2 = sample_size.r2_from_concordance(best_c, events_each)
        r2 = _expected_r2(held_out_r2, sample_size.largest_r2_for_times(events_each))
        needed = sample_size.riley_for_times(
            n_parameters, events_each, follow_up.time.mean(), follow_up.horizon, r2
        )
        return SampleSize(n_parameters, r2, needed)


def _as_sampled(results: Results, study: Study) -> Results:
    """Without any correction for a case-control sample, since a model is fitted to the sample."""
    if not isinstance(study.response, CaseControl):
        return results
    undone = Recalibrated(None, -study.response.offset, keeps_certainty=True)
    risks = undone.corrected(results.predictions["probability"].to_numpy())
    predictions = results.predictions.assign(probability=risks)
    return replace(results, predictions=predictions, weights=1.0, prevalence=None)


def _expected_r2(held_out: float, largest: float) -> float:
    return float(np.clip(held_out, sample_size.UNKNOWN_SHARE * largest, MOST_R2_SHARE * largest))
