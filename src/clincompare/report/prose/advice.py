"""The conclusion of a report: which method to use, and why. All sentences are plain text."""

from collections.abc import Sequence

import pandas as pd

from ..._text import counted, quoted
from ...design.rosters import MAJORITY
from ...evaluation import decisions
from ...evaluation.metrics import named
from ...reporting.wording import as_percent, in_prose, listed, number, spelt_out
from ..exhibits import performance
from ..screening.first_table import left_out_middle
from . import cautions, verdicts
from .recommendation import Recommendation

RARE = 0.1  # A class is called rare under this share.
WEAK = 0.7  # An AUC under this is called poor by Hosmer and Lemeshow.
GUESSING = "guessing (giving every patient the same risk)"


class Advice(Recommendation):
    """A `Recommendation`, with the sentences that give it and qualify it."""

    def conclusion(self, further: Sequence[str] = (), remarks: Sequence[str] = ()) -> list[str]:
        """A headline, then the paragraphs behind it.

        Parameters
        ----------
        further : sequence of str
            The findings of further analyses, a paragraph each.
        remarks : sequence of str
            Sentences that belong in the headline, such as a failed validation.
        """
        if self.spoilt:
            return list(cautions.SPOILT)
        if self.recommended:
            headline = self._headline()
            reasons = [self._grounds(), f"{self.calibration()} {self._consequences()}"]
        else:
            headline = "No method is shown to beat guessing, so none is recommended."
            reasons = [self._against_guessing(), self._why_none()]
        if self.failed:
            reasons.append(
                f"The comparison leaves out {listed(self.failed)}, which could not be fitted on "
                "most resamples."
            )
        headline = " ".join([headline, *self.weakness(), *left_out_middle(self.study), *remarks])
        headline += cautions.reservation(self.leaks)
        return [headline, *reasons, *further, *self.shortage()]

    def weakness(self) -> list[str]:
        """A sentence, if a method is recommended that tells the classes apart poorly."""
        # The AUC is rounded as it is printed, so that 0.70 is never said to be under 0.7.
        if self.recommended and round(self.auc["estimate"], 2) < WEAK:
            return [f"It is a weak model: an AUC under {WEAK} says little about any one patient."]
        return []

    def caveats(self, remarks: Sequence[str] = ()) -> list[str]:
        """What must go wherever the results or the model go, with any further `remarks`."""
        leaks = [leak.finding for leak in self.leaks]
        of_model = [*self.weakness(), *left_out_middle(self.study)]
        return [*leaks, *cautions.horizon(self.leaks), *of_model, *remarks]

    def calibration(self) -> str:
        """A sentence on whether the risks of the method that is shown are too extreme."""
        own = self.results.only([self.shown])
        return verdicts.on_slope(own.intervals("calibration_slope").iloc[0])

    def shortage(self) -> list[str]:
        """A paragraph, if the outcome is rare or the patients are too few."""
        sentences = self._rarity()
        n_patients = self.results.plan.n_patients
        n_needed = 0 if self.has_many_parameters else max(self.riley.needed.values())
        if n_patients < n_needed:
            sentences.append(
                "There are too few patients: by Riley's criteria, a model with "
                f"{counted(self.riley.n_parameters, 'parameter')} needs about {n_needed:,} "
                f"patients, and the table has {n_patients:,}."
            )
        return [" ".join(sentences)] if sentences else []

    @property
    def has_many_parameters(self) -> bool:
        """Whether the model is of a wide table, for which Riley's criteria were not made."""
        return self.study.is_wide and self.n_parameters is None

    def _rarity(self) -> list[str]:
        prevalence = self.results.event.prevalence
        rarer_share = min(prevalence, 1 - prevalence)
        if rarer_share >= RARE:
            return []
        rarer = self.study.positive if prevalence < 0.5 else self.study.negative
        return [
            f"{quoted(rarer)} is rare ({rarer_share:.1%}), so a low error rate means little by "
            "itself."
        ]

    def _against_guessing(self) -> str:
        guessed = self.results.intervals(self.metric)["estimate"][MAJORITY]
        best = in_prose(self.metric, self.ranked.iloc[0])
        return (
            "Guessing means giving every patient the same risk, and its "
            f"{named(self.metric).label} is {number(self.metric, guessed)}. The best estimate "
            f"among the methods is {best}."
        )

    def _why_none(self) -> str:
        if not self.significant:
            return (
                "The overall test of whether any method is better than guessing gives p = "
                f"{self.p_signal:.3f}. More patients might still show that the predictors help."
            )
        method = self.significant[0]
        return (
            f"On that measure {spelt_out(method)} is significantly better than guessing. But its "
            "predicted risks are less accurate: its Brier score is "
            f"{number('brier', self.brier[method])}, against "
            f"{number('brier', self.brier[MAJORITY])} for guessing."
        )

    def _headline(self) -> str:
        lead = "Your choice" if self.preferred else "Recommended"
        estimate = in_prose(self.metric, self.ranked.loc[self.shown])
        if self.study.follow_up:
            lead += f" for the risk of {self.study.target}"
        return f"{lead}: {spelt_out(self.shown)}, with {named(self.metric).label} {estimate}."

    def _grounds(self) -> str:
        """Why the method was chosen, and how its estimate stands to the best."""
        if self.shown == self.ranked.index[0]:
            standing = self._winners_curse()
        else:
            standing = [self._gap_to_the_best()]
        return " ".join([self._why_chosen(), *self._near_chance(), *standing])

    def _near_chance(self) -> list[str]:
        """A sentence, if the method beats guessing though its AUC's interval includes a half."""
        if self.shown not in self.useful or self.auc["low"] > 0.5:
            return []
        return [
            "The evidence that it beats guessing is slight: that test is one-sided, and the "
            "two-sided interval for its AUC includes 0.5."
        ]

    def _why_chosen(self) -> str:
        is_contender = self.shown in self.contenders
        if self.preferred:
            among = "among" if is_contender else "not among"
            shown = "shown" if self.shown in self.useful else "not shown"
            return (
                f"It is {among} the methods that could be the best, and is {shown} to beat "
                "guessing."
            )
        if len(self.ranked) == 1:
            return f"It beats {GUESSING}, and no other method was compared."
        others = [method for method in self.contenders if method != self.shown]
        if not is_contender:
            return (
                f"It is the simplest method that beats {GUESSING}. The best on this measure could "
                f"be {listed(others, 'or')}, but no such method is both significantly better than "
                "guessing and lower in Brier score."
            )
        if not others:
            return (
                f"It beats {GUESSING}, and is the only method that could be the best: each of the "
                "others is significantly worse than at least one method."
            )
        return (
            f"It is the simplest method that beats {GUESSING} and is not significantly worse than "
            f"any other. The best method could also be {listed(others, 'or')}."
        )

    def _winners_curse(self) -> list[str]:
        """A sentence, if correcting the best estimate for being picked changes it as printed."""
        winner = decisions.winner(self.differences, self.ranked["estimate"], self.metric)
        corrected = number(self.metric, winner.corrected)
        if corrected == number(self.metric, winner.estimate):
            return []
        return [
            f"The best of {len(self.ranked)} estimates tends to be optimistic, and correcting for "
            f"that selection gives {corrected}."
        ]

    def _gap_to_the_best(self) -> str:
        best = self.ranked.index[0]
        gap = decisions.against(self.differences, self.shown).set_index("method_a").loc[best]
        text = (
            f"The best estimate is that of {spelt_out(best)}, whose {named(self.metric).label} "
            "differs from this method's by "
            f"{in_prose(self.metric, gap[['difference', 'low', 'high']], gap=True)}."
        )
        if pd.notna(gap["patients"]):
            text += (
                f" A study would need roughly {gap['patients']:,} patients to show that the two "
                "differ or are equivalent."
            )
        return text

    def _consequences(self) -> str:
        """What acting at the threshold does to a round number of patients."""
        event = self.results.event
        size = performance.round_number(event.truth, event.weights)
        row = performance.per_hundred(self.results, self.shown, [self.threshold], size).iloc[0]
        n_found = int(row["found"])
        n_cases = n_found + int(row["missed"])
        false_alarms = counted(f"{int(row['false_alarms']):,}", "false alarm")
        whom = "such patients"
        if self.study.prevalence:
            whom = f"people, at the given prevalence of {as_percent(self.study.prevalence)},"
        text = (
            f"Acting on a risk of {as_percent(self.threshold)} or more in {size:,} {whom} "
            f"finds {n_found:,} of the {n_cases:,} cases (sensitivity "
            f"{number('sensitivity', row['sensitivity'])}), with {false_alarms}."
        )
        if row["net_benefit"] <= max(row["treat_all"], 0):
            text += (
                " The net benefit is no higher than that of treating everyone or of treating no "
                "one, whichever is better."
            )
        return text
