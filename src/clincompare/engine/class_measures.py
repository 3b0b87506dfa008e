"""The measures of several classes. Each is made from those of two, and so has their intervals."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .._checks import listing
from ..data.classes import Classes, risk_columns
from ..evaluation.estimates import Measured, Total
from ..evaluation.metrics import named

if TYPE_CHECKING:
    from .results import Results

OVER_ALL_CLASSES = ("log_loss", "rps", "brier", "auc", "error", "accuracy")


def measured(results: "Results", classes: Classes, metric: str) -> dict[str, Measured]:
    """What `Results.measured` gives. The definitions are scikit-learn's, where it has them."""
    if metric in ("log_loss", "error", "accuracy"):
        return _of_own_class(results, classes).measured(metric)
    if metric == "auc" or (metric == "rps" and classes.ordered):
        return _over_events(results, classes, metric, 1 / len(classes.members()))
    if metric == "brier":  # The sum over the classes, halved for two so that it is the usual score.
        share = 0.5 if len(classes.names) == 2 else 1
        return _over_events(results, replace(classes, ordered=False), metric, share)
    if metric == "rps":
        raise ValueError("The ranked probability score is for grades, and these have no order.")
    raise ValueError(
        f"The {named(metric).label} is of one event: take that with of_event first. These are "
        f"over all classes: {listing(OVER_ALL_CLASSES)}."
    )


def _over_events(
    results: "Results", classes: Classes, metric: str, factor: float
) -> dict[str, Measured]:
    by_event = []
    for is_member in classes.members().values():
        by_event.append(of_members(results, classes, is_member).measured(metric))
    return {key: Total([each[key] for each in by_event], factor) for key in results.methods}


def of_members(results: "Results", classes: Classes, is_member: np.ndarray) -> "Results":
    """The results for being in any of the classes of that mask, whose risks are added up."""

    def call_and_risk(predicted: np.ndarray, risks: np.ndarray, _: Any) -> tuple[Any, Any]:
        return is_member[predicted], risks[:, is_member].sum(axis=1).clip(0, 1)

    return _as_two_classes(results, classes, is_member[classes.y], call_and_risk)


def of_pair(results: "Results", classes: Classes, negative: int, positive: int) -> "Results":
    """The results of the rows of two classes, with the risk of one given that it is either."""

    def call_and_risk(_: Any, risks: np.ndarray, __: Any) -> tuple[Any, Any]:
        of_either = risks[:, negative] + risks[:, positive]
        with np.errstate(invalid="ignore"):
            risk = np.where(of_either == 0, 0.5, risks[:, positive] / of_either)
        return risk > 0.5, risk

    pair = _as_two_classes(results, classes, classes.y == positive, call_and_risk)
    return replace(pair, weights=pair.weights * np.isin(classes.y, [negative, positive]))


def _of_own_class(results: "Results", classes: Classes) -> "Results":
    """The results for each row being in the class that it is in, which always happens."""

    def call_and_risk(predicted: np.ndarray, risks: np.ndarray, own: np.ndarray) -> tuple[Any, Any]:
        return predicted == own, risks[np.arange(len(own)), own]

    return _as_two_classes(results, classes, np.ones(len(classes.y)), call_and_risk)


def _as_two_classes(
    results: "Results", classes: Classes, truth: np.ndarray, call_and_risk: Any
) -> "Results":
    """`call_and_risk` is given the predicted classes, their risks and the true classes."""
    truth = truth.astype(int)
    columns = risk_columns(classes.names)
    tables = {}
    for name in ("predictions", "apparent"):
        table = getattr(results, name)
        call, risk = call_and_risk(
            table["predicted"].to_numpy(), table[columns].to_numpy(), table["truth"].to_numpy()
        )
        tables[name] = table.drop(columns=columns).assign(
            truth=truth[table["row"]], predicted=call.astype(int), score=risk, probability=risk
        )
    return replace(results, **tables, truth=truth, classes=None)
