"""Which method to use, and the conclusion that says why. All sentences are plain text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..._text import counted, in_words, quoted
from ...data.study import Study
from ...design.rosters import MAJORITY, SIMPLEST_FIRST
from ...engine.results import Results
from ...evaluation import decisions, sample_size
from ...evaluation.metrics import named
from ...reporting.names import label
from ...reporting.wording import as_percent, in_prose, number, spelt_out
from ..exhibits import performance
from ..screening.leaks import Leak
from . import cautions as narrative
from . import verdicts

RARE = 0.1
WEAK = 0.7  # An AUC under this is called poor by Hosmer and Lemeshow.


@dataclass(frozen=True, eq=False)
class Advice:
    """A comparison, read for a decision. `preferred` overrides the choice."""

    study: Study
    results: Results
    metric: str
    margin: float
    threshold: float
    leaks: Sequence[Leak] = ()
    preferred: str = ""

    @property
    def spoilt(self) -> bool:
        """Whether patients are repeated so often that no verdict holds."""
        return any(leak.spoils for leak in self.leaks)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Every pair, with its verdict and the patients that would settle it."""
        table = self.results.differences(self.metric, margin=self.margin)
        if self.spoilt:
            return table.assign(verdict="withheld", patients=None)
        needed = decisions.patients_needed(table, self.margin, self.results.plan.n_patients)
        return table.assign(patients=needed.where(table["verdict"] == "undecided"))

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """The intervals of the methods that could be tested, best first, without guessing."""
        tested = {*self.differences["method_a"], *self.differences["method_b"]} - {MAJORITY}
        table = self.results.intervals(self.metric).loc[lambda t: t.index.isin(tested)]
        if table.empty:
            causes = self.results.failures["failure"].value_counts().index[:1]
            raise ValueError(" ".join(["No method could be fitted on most resamples.", *causes]))
        return table.sort_values("estimate", ascending=self._direction < 0, kind="stable")

    @property
    def _direction(self) -> int:
        return named(self.metric).direction

    @cached_property
    def contenders(self) -> list[str]:
        """The methods that could be the best."""
        return decisions.contenders(self.differences, self.ranked["estimate"], self.metric)

    @cached_property
    def p_signal(self) -> float:
        """The p-value of the one test of whether any method is better than guessing."""
        return decisions.p_any_better(self.differences, MAJORITY, self.metric)

    @cached_property
    def _ahead(self) -> list[str]:
        """If there is signal, the methods that find it."""
        if self.p_signal >= decisions.ALPHA:
            return []
        p = decisions.p_better(self.differences, MAJORITY, self.metric)
        return [method for method in self.ranked.index if p.get(method, 1) < decisions.ALPHA]

    @cached_property
    def _brier(self) -> pd.Series:
        return self.results.intervals("brier")["estimate"]

    @property
    def useful(self) -> list[str]:
        """The methods that beat guessing: significantly on the metric, and in their risks too."""
        return [method for method in self._ahead if self._brier[method] < self._brier[MAJORITY]]

    @cached_property
    def recommended(self) -> str | None:
        """The simplest method that could be the best and beats guessing, if there is one."""
        if self.spoilt:
            return None
        if self.preferred:
            if self.preferred not in self.ranked.index:
                raise ValueError(f"{label(self.preferred)} failed on most resamples.")
            return self.preferred
        fit = [method for method in self.contenders if method in self.useful] or self.useful
        order = [*SIMPLEST_FIRST, *fit]
        return min(fit, key=order.index, default=None)

    @property
    def shown(self) -> str:
        """The method that the report describes in detail."""
        return self.recommended or self.ranked.index[0]

    @property
    def leading(self) -> list[str]:
        """As many methods as one figure can hold."""
        return list(dict.fromkeys([self.shown, *self.ranked.index]))[:5]

    @cached_property
    def auc(self) -> pd.Series:
        """The AUC of the method that is shown, with its interval."""
        return self.results.only([self.shown]).intervals("auc").iloc[0]

    def weakness(self) -> list[str]:
        """A sentence, if a method is recommended that tells the classes apart poorly."""
        if not self.recommended or not round(self.auc["estimate"], 2) < WEAK:
            return []
        return [f"It is a weak model: an AUC under {WEAK} says little about any one patient."]

    def caveats(self, remarks: Sequence[str] = ()) -> list[str]:
        """What must go wherever the results or the model go, with any further `remarks`."""
        return [*(leak.finding for leak in self.leaks), *self.weakness(), *remarks]

    def conclusion(self, further: Sequence[str] = (), remarks: Sequence[str] = ()) -> list[str]:
        """A headline with any `remarks`, then the sentences behind it and `further` findings."""
        if self.spoilt:
            return list(narrative.SPOILT)
        headline, *reasons = self._choice() if self.recommended else self._no_choice()
        headline = " ".join([headline, *self.weakness(), *remarks])
        if self.recommended:
            reasons.append(f"{self.calibration()} {self._consequences()}")
        if self.failed:
            names = in_words([spelt_out(method) for method in self.failed])
            reasons.append(f"Left out, for failing on most resamples: {names}.")
        return [headline + narrative.reservation(self.leaks), *reasons, *further, *self.shortage()]

    @property
    def failed(self) -> list[str]:
        """The methods that failed too often to be compared."""
        return [m for m in self.results.methods if m not in (*self.ranked.index, MAJORITY)]

    def _score(self, method: str) -> str:
        return f"{named(self.metric).label} {in_prose(self.metric, self.ranked.loc[method])}"

    def _no_choice(self) -> list[str]:
        guessed = self.results.intervals(self.metric)["estimate"][MAJORITY]
        best = in_prose(self.metric, self.ranked.iloc[0])
        why = (
            f"One test of whether any method is better gives p = {self.p_signal:.3f}. More "
            "patients might still show that the predictors help."
        )
        if self._ahead:
            mine, theirs = (number("brier", self._brier[m]) for m in (self._ahead[0], MAJORITY))
            why = (
                f"On that measure {spelt_out(self._ahead[0])} is significantly better. But its "
                "risks are further from the truth than one risk for everyone: its Brier score is "
                f"{mine}, against {theirs}."
            )
        return [
            "No method is shown to beat guessing, so none is recommended.",
            f"Without any predictor the {named(self.metric).label} is "
            f"{number(self.metric, guessed)}. The best estimate is {best}.",
            why,
        ]

    def _choice(self) -> list[str]:
        method, best = self.shown, self.ranked.index[0]
        others = in_words([spelt_out(m) for m in self.contenders if m != method], "or")
        headline = f"{'Your choice' if self.preferred else 'Recommended'}: {spelt_out(method)}"
        if self.preferred:
            why = f"It is {'' if method in self.contenders else 'not '}among the methods that "
            why += f"could be the best, and is {'' if method in self.useful else 'not '}shown to "
            why += "beat guessing."
        elif len(self.ranked) == 1:
            why = "It beats guessing, and no other method was compared."
        elif method not in self.contenders:
            why = "It is the simplest method that beats guessing. Those that could be the best, "
            why += f"{others}, are not shown to, or give worse risks than guessing does."
        elif self.contenders == [method]:
            why = "It beats guessing, and is the only method that could be the best."
        else:
            why = "It is the simplest method that beats guessing and could be the best. "
            why += f"The best could also be {others}."
        sure = self._luck() if method == best else self._price(method, best)
        return [f"{headline}, with {self._score(method)}.", f"{why} {sure}".strip()]

    def _luck(self) -> str:
        winner = decisions.winner(self.differences, self.ranked["estimate"], self.metric)
        corrected, seen = (number(self.metric, v) for v in (winner.corrected, winner.estimate))
        if corrected == seen:
            return ""
        return (
            f"The best of {len(self.ranked)} estimates owes something to luck: expect {corrected}."
        )

    def _price(self, method: str, best: str) -> str:
        gap = decisions.against(self.differences, method).set_index("method_a").loc[best]
        text = (
            f"The best estimate is that of {spelt_out(best)}, which differs from it by "
            f"{in_prose(self.metric, gap[['difference', 'low', 'high']], gap=True)}."
        )
        if pd.notna(gap["patients"]):
            text += f" Settling that would take roughly {gap['patients']:,} patients."
        return text

    def calibration(self) -> str:
        """A sentence on whether the risks of the method that is shown are too extreme."""
        own = self.results.only([self.shown])
        return verdicts.on_slope(own.intervals("calibration_slope").iloc[0])

    def _consequences(self) -> str:
        size = performance.round_number(self.study.y)
        row = performance.per_hundred(self.results, self.shown, [self.threshold], size).iloc[0]
        found, missed, alarms = (int(row[name]) for name in ("found", "missed", "false_alarms"))
        text = (
            f"Acting on a risk of {as_percent(self.threshold)} or more in {size:,} such patients "
            f"finds {found:,} of the {found + missed:,} cases (sensitivity "
            f"{number('sensitivity', row['sensitivity'])}), with "
            f"{counted(f'{alarms:,}', 'false alarm')}."
        )
        if row["net_benefit"] <= max(row["treat_all"], 0):
            text += " That is no better than treating everyone, or no one."
        return text

    @cached_property
    def riley(self) -> tuple[int, float, dict[str, int]]:
        """The number of parameters, the Cox-Snell R2 expected of them, and the patients needed."""
        share, n = self.study.y.mean(), self.study.n_parameters
        losses, most = self.results.intervals("log_loss")["estimate"], sample_size.largest_r2(share)
        held_out = 1 - (1 - most) * np.exp(2 * losses[self.ranked.index].min())
        r2 = float(np.clip(held_out, sample_size.UNKNOWN_SHARE * most, 0.9 * most))
        return n, r2, sample_size.riley(n, share, r2, sample_size.MEAN_ERROR)

    def shortage(self) -> list[str]:
        """A warning of a rare outcome, and of too few patients."""
        (n, _, needed), have, y = self.riley, self.results.plan.n_patients, self.study.y
        parts = []
        if (share := min(y.mean(), 1 - y.mean())) < RARE:
            rare = self.study.positive if y.mean() < 0.5 else self.study.negative
            parts.append(
                f"{quoted(rare)} is rare ({share:.1%}), so a low error means little by itself."
            )
        if have < max(needed.values()):
            parts.append(
                f"There are too few patients: by Riley's criteria, a model with "
                f"{counted(n, 'parameter')} needs about {max(needed.values()):,}, and the table "
                f"has {have:,}."
            )
        return [" ".join(parts)] if parts else []
