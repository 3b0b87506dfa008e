"""The sentences of a report on several classes, or on grades."""

from functools import cached_property

from ..._text import counted, in_words, quoted
from ...data.classes import Classes
from ...data.study import Study
from ...design.rosters import MAJORITY, PROPORTIONAL_ODDS
from ...evaluation import decisions
from ...evaluation.metrics import named
from ...reporting.wording import in_prose, number, spelt_out
from ..exhibits import class_tables
from ..odds_check import N_SIMULATIONS, OddsCheck
from . import verdicts
from .advice import RARE, Advice
from .recommendation import SampleSize

NO_UPDATING = (
    "The model is not updated, since a new intercept or slope for one class would stop the risks "
    "from adding up to 1. To refit it, run compare on the new table."
)
NO_THRESHOLD = (
    "No threshold was given. If you give one, this section shows the consequences of acting on "
    "each predicted risk. When some mistakes cost more than others, the most probable class is "
    "seldom the right one to act on."
)


class ClassAdvice(Advice):
    """`Advice` on several classes. The rules that pick a method are the same as for two."""

    @property
    def classes(self) -> Classes:
        """The study's classes."""
        assert self.study.classes is not None
        return self.study.classes

    @cached_property
    def by_event(self) -> list[Advice]:
        """The same methods, read for each event by itself."""
        each = zip(self.study.by_event(), self.results.by_event(), strict=True)
        return [Advice(*of_event, "log_loss", self.margin, self.threshold) for of_event in each]

    @cached_property
    def riley(self) -> SampleSize:
        """That of the event which needs the most patients."""
        sizes = [event.riley for event in self.by_event]
        return max(sizes, key=lambda size: max(size.needed.values()))

    def calibration(self) -> str:
        """A sentence on the event whose risks are furthest from the right spread."""
        own = self.results.only([self.shown])
        slopes = class_tables.by_event(own, self.classes, ["calibration_slope"]).droplevel(0)
        worst = (slopes["estimate"] - 1).abs().fillna(-1).idxmax()
        on_slope = verdicts.on_slope(slopes.loc[worst])
        return f"The model is least well calibrated for {quoted(worst)}. {on_slope}"

    def _rarity(self) -> list[str]:
        shares = self.classes.counts / self.classes.counts.sum()
        if shares.min() >= RARE:
            return []
        rarest = quoted(self.classes.names[shares.argmin()])
        return [
            f"{rarest} is rare ({shares.min():.1%}), so it will seldom be a patient's most "
            f"probable {self.classes.noun}."
        ]

    def _consequences(self) -> str:
        """How often the likeliest class is right, and which two classes are the most alike."""
        both = self.results.only([self.shown, MAJORITY])
        accuracy = both.intervals("accuracy")
        pairs = class_tables.pair_aucs(both.only([self.shown]), self.classes)
        first, second = pairs["estimate"].fillna(1).idxmin()
        return (
            f"The {self.classes.noun} with the highest predicted risk is the true one for "
            f"{in_prose('accuracy', accuracy.loc[self.shown])} of patients, against "
            f"{number('accuracy', accuracy['estimate'][MAJORITY])} for guessing. The two that are "
            f"hardest to tell apart are {quoted(first)} and {quoted(second)}, with an AUC of "
            f"{in_prose('auc', pairs.loc[first, second])}."
        )

    def results_of_shown(self) -> list[str]:
        """For the Results of a manuscript: each event's AUC, and then the two sentences above."""
        own = self.results.only([self.shown])
        aucs = class_tables.by_event(own, self.classes, ["auc"]).droplevel(0)
        each = [f"{in_prose('auc', auc)} for {quoted(name)}" for name, auc in aucs.iterrows()]
        return [f"Its AUC was {in_words(each)}.", self.calibration(), self._consequences()]


def events_in_words(classes: Classes) -> str:
    """What the events are."""
    if classes.ordered:
        return "each split into higher and lower grades"
    return "each class against the rest"


def measures(classes: Classes) -> str:
    """What the measures of the main table mean."""
    text = (
        "The log loss is the mean negative logarithm of the risk predicted for each patient's true "
        f"{classes.noun}; lower is better."
    )
    if classes.ordered:
        text = (
            "The ranked probability score is the mean squared error of the cumulative risks (of "
            "each grade or a worse one), so a prediction costs more the further it is from the "
            f"true grade. {text}"
        )
    return (
        f"{text} The AUC is computed for {events_in_words(classes)}, and then averaged. The "
        f"accuracy is how often the most probable {classes.noun} is the true one."
    )


def outcome_for_methods(study: Study, classes: Classes) -> str:
    """The first sentence of Methods."""
    order = ", which were grades in that order," if classes.ordered else ""
    return (
        f"The outcome was {quoted(study.column)}, and we predicted the risk of {study.target}"
        f"{order} from {counted(study.X.shape[1], 'predictor')}."
    )


def measures_for_methods(classes: Classes) -> str:
    """What was reported, for Methods."""
    score = "the ranked probability score (Epstein 1969), " if classes.ordered else ""
    return (
        f"We report {score}the log loss and the accuracy of the most probable {classes.noun}. For "
        f"{events_in_words(classes)}, we report the area under the ROC curve (AUC) and the "
        "calibration slope. Pairwise AUCs were computed by the conditional-risk method, among the "
        f"patients who belonged to either {classes.noun} of the pair (Van Calster et al. 2012)."
    )


def limits(classes: Classes, with_riley: bool) -> list[str]:
    """The weak points that come with several classes, as list items."""
    riley = (
        f"Riley's criteria are for two classes. They were applied to {events_in_words(classes)}, "
        "and the largest of those sample sizes is given. It is only a guide."
    )
    many = (
        f"The intervals for each {classes.noun} and each pair are not adjusted for multiple "
        "comparisons."
    )
    certain = (
        "If a method is sometimes almost certain and yet wrong, its log loss depends on a few "
        "patients. In clincompare's simulation study, intervals for a difference in log loss from "
        "such a method were wide enough on average, but too narrow for the worst pair of methods."
    )
    return [riley, many, certain] if with_riley else [many, certain]


HOW_ODDS_WERE_CHECKED = (
    "The proportional-odds assumption was tested against a multinomial model by a likelihood-ratio "
    f"test, whose null distribution came from {N_SIMULATIONS} sets of grades simulated under "
    "proportional odds."
)


def on_the_odds(check: OddsCheck | None) -> str:
    """What the test of proportional odds found, or why there is none."""
    if check is None:
        return (
            "Proportional odds could not be tested, because there are too many predictors for the "
            "number of patients."
        )
    test = f"p = {check.p:.3f}, against a multinomial model on {check.n_patients:,} patients"
    if check.p == 1 / (1 + N_SIMULATIONS):
        test = test.replace("=", "≤")
    if check.p > decisions.ALPHA:
        return f"The data do not contradict proportional odds ({test})."
    return (
        f"The odds are not proportional ({test}): some predictor matters more at one step between "
        "grades than at another."
    )


def on_its_cost(advice: Advice) -> list[str]:
    """Whether assuming proportional odds helps or harms on patients that were held out."""
    pair = [PROPORTIONAL_ODDS, "multinomial_ridge"]
    if not set(pair) <= set(advice.ranked.index):
        return []
    gaps = decisions.against(advice.differences, pair[1]).set_index("method_a")
    gap = gaps.loc[pair[0], ["difference", "low", "high"]]
    return [
        "A proportional-odds model can predict well even if its assumption is wrong, because it "
        f"has fewer coefficients to estimate. On held-out patients, {spelt_out(pair[0])} differed "
        f"from {spelt_out(pair[1])} by {in_prose(advice.metric, gap, gap=True)} in "
        f"{named(advice.metric).label}."
    ]
