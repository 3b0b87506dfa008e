"""Sets of methods to compare: each paper's, today's, and a short list for other tables."""

from collections.abc import Iterable
from typing import Any

from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from .._checks import require_known
from ..data.gaps import MEDIAN
from ..data.study import Study
from .methods import ADLER, COX, MAROCO, METHODS, MODERN, WIDE, Method
from .preparation import prepared
from .risks import with_risks
from .tuning import Tuned

Roster = dict[str, Any]  # A key for each unfitted classifier.
MAJORITY = "majority"
SCORE = "existing_score"
FORMULA = "formula"
SPARSE = "sparse_regression"
PROPORTIONAL_ODDS = "ridge_proportional_odds"

_RANKS = {key: each.simplicity for key, each in METHODS.items() if each.simplicity is not None}
# A score that is in use already needs nothing new. Any method that is not here comes last.
SIMPLEST_FIRST = (SCORE, *sorted(_RANKS, key=_RANKS.__getitem__))


def _made(methods: Iterable[Method]) -> Roster:
    # Cloned, so that a change to one roster's grid reaches no other.
    return {method.key: clone(method.factory()) for method in methods}


def adler(grouped: bool = False) -> Roster:
    """The 18 methods of Adler, Peters and Lausen (2008).

    Parameters
    ----------
    grouped : bool
        Keep the copies of a row in one inner fold, which the paper did not.
    """
    roster = _made(ADLER)
    for method in roster.values():
        if isinstance(method, Tuned):
            method.set_params(grouped=grouped)
    return roster


def maroco(equal_priors: bool = False) -> Roster:
    """The ten methods of Maroco et al. Four of them have equal priors, as in the paper.

    Parameters
    ----------
    equal_priors : bool
        Put the other six on equal priors too, and tune on the balanced error.
    """
    roster = {}
    for key, method in _made(MAROCO).items():
        roster[key.removesuffix("_maroco")] = _on_equal_priors(method) if equal_priors else method
    return roster


def _on_equal_priors(method: Any) -> Any:
    if isinstance(method, Tuned):
        return method.set_params(balanced=True, estimator__equal_priors=True)
    return method.set_params(equal_priors=True)


def modern() -> Roster:
    """What a reader would try today, all from scikit-learn and tuned on the log loss."""
    return _made(MODERN)


def default() -> Roster:
    """Five methods of different kinds that suit most small clinical tables."""
    return {
        "ridge_logistic": Tuned(LogisticRegression(max_iter=1000), {"C": [0.01, 0.1, 1, 10]}),
        "lda": METHODS["lda"].factory(),
        "svm": METHODS["svm_report"].factory(),
        "rpart": METHODS["rpart"].factory(),
        "random_forest": METHODS["random_forest"].factory(),
    }


def follow_up() -> Roster:
    """For an event by a horizon: Cox regression, and methods that take weights for censoring.

    None of the papers' classifiers takes weights, so none is here.
    """
    weighted = select(modern(), ["ridge_logistic", "spline_logistic", "gradient_boosting"])
    return _made(COX) | weighted | {"random_forest": METHODS["risk_forest"].factory()}


def classes() -> Roster:
    """For several classes, all from scikit-learn. The papers' classifiers take only two."""
    keys = {
        "multinomial_ridge": "multinomial_ridge",
        "lda": "lda_classes",
        "random_forest": "forest_classes",
        "gradient_boosting": "gradient_boosting",
    }
    return {key: clone(METHODS[source].factory()) for key, source in keys.items()}


def grades() -> Roster:
    """For classes in order: proportional odds, and the methods that pay no heed to the order."""
    keys = (PROPORTIONAL_ODDS, "proportional_odds")
    return _made(METHODS[key] for key in keys) | classes()


def wide() -> Roster:
    """For thousands of predictors. Any screening of them is a step of the method itself."""
    return _made(WIDE)


def select(roster: Roster, keys: str | Iterable[str] = "all", kind: str = "method") -> Roster:
    """Part of a roster.

    Parameters
    ----------
    roster : dict
    keys : str or list of str
        "all", a list, or keys separated by commas.
    kind : str
        What to call a key that is not known, in the message.
    """
    if keys == "all":
        return dict(roster)
    if isinstance(keys, str):
        keys = [key.strip() for key in keys.split(",")]
    chosen = {}
    for key in keys:
        require_known(kind, key, roster)
        chosen[key] = roster[key]
    return chosen


def for_own_data(name: str = "default", keys: str | Iterable[str] = "all") -> Roster:
    """A roster made ready for any table: prepared in each fold, with grouped inner folds.

    Parameters
    ----------
    name : {"default", "adler", "maroco", "modern", "follow_up", "classes", "grades", "wide"}
    keys : str or list of str
        As in `select`. With "default" or "follow_up" they may also name any other roster's
        methods; Adler's comes first where both papers have a key.
    """
    return _from_any(default(), name, keys, MEDIAN)


def for_report(
    name: str = "default", keys: str | Iterable[str] = "all", impute: str = MEDIAN
) -> Roster:
    """As `for_own_data`, and every method gives risks. `impute` is as in `prepared`.

    The default methods are not tuned on the error, which says little when the outcome is rare.
    """
    defaults = default()
    defaults["ridge_logistic"] = modern()["ridge_logistic"]
    defaults["svm"] = _on_equal_priors(defaults["svm"])  # Calibration undoes the priors.
    roster = _from_any(defaults, name, keys, impute)
    return {key: with_risks(method) for key, method in roster.items()}


def default_for(study: Study) -> str:
    """The name of the roster that suits a study's outcome and width."""
    if study.is_wide:
        return "wide"
    if study.classes:
        return "grades" if study.classes.ordered else "classes"
    return "follow_up" if study.follow_up else "default"


def _from_any(defaults: Roster, name: str, keys: str | Iterable[str], impute: str) -> Roster:
    rosters = {
        "default": defaults,
        "adler": adler(grouped=True),
        "maroco": maroco(),
        "modern": modern(),
        "follow_up": follow_up(),
        "classes": classes(),
        "grades": grades(),
        "wide": wide(),
    }
    require_known("roster", name, rosters)
    roster = rosters[name]
    if name in ("default", "follow_up") and keys != "all":
        of_two_classes = [*ADLER, *MAROCO, *MODERN, *COX]
        roster = _made(each for each in of_two_classes if each.key in _RANKS) | roster
    return {key: prepared(method, impute) for key, method in select(roster, keys).items()}
