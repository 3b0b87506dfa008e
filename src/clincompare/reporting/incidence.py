"""The cumulative incidence of an event, as a table and as a figure with the numbers at risk."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..data.follow_up import CENSORED, EVENT, FollowUp, Timing
from .labels import fitted
from .style import LINE_HEIGHT, line_style

Z = 1.959964  # The normal quantile of a 95% interval.


def cumulative_incidence(follow_up: FollowUp, cause: int = EVENT) -> pd.DataFrame:
    """The Aalen-Johansen estimate of the share who have had the event, up to the horizon.

    Without competing events it is one minus the Kaplan-Meier curve.

    Parameters
    ----------
    follow_up : FollowUp
    cause : int
        1 for the event, or 2 for the competing events.

    Returns
    -------
    DataFrame
        The `estimate`, with the `low` and `high` limits of a 95% interval that takes each row for
        a patient. The index has time 0, each time at which a row ends, and last the horizon,
        unless follow-up ends sooner. Each value holds until the next time.
    """
    from statsmodels.duration.survfunc import CumIncidenceRight

    end = min(follow_up.horizon, follow_up.time.max())
    steps = pd.DataFrame({"estimate": [], "error": []})
    if follow_up.ended_in(cause).any():
        with np.errstate(all="ignore"):  # There is no error once nobody is left.
            curve = CumIncidenceRight(follow_up.time, follow_up.cause)
        columns = {"estimate": curve.cinc[cause - 1], "error": curve.cinc_se[cause - 1]}
        steps = pd.DataFrame(columns, curve.times).loc[:end]
    times = steps.index.union([0.0, end]).rename("time")
    steps = steps.reindex(times).ffill().fillna(0.0)

    # On the scale of log(-log(1 - risk)), so that the limits stay within 0 and 1.
    risk = steps["estimate"].where(steps["estimate"].between(0, 1, inclusive="neither"))
    factor = np.exp(Z * steps["error"] / ((1 - risk) * -np.log1p(-risk)))
    limits = {"low": 1 - (1 - risk) ** (1 / factor), "high": 1 - (1 - risk) ** factor}
    return steps[["estimate"]].assign(**limits)


def incidence_at_horizon(follow_up: FollowUp) -> pd.Series:
    """The event's `estimate`, `low` and `high`; missing if the last row is censored sooner."""
    at_the_end = cumulative_incidence(follow_up).iloc[-1]
    is_last = follow_up.time == follow_up.time.max()
    is_unknown = not follow_up.is_event_free.any() and follow_up.is_lost[is_last].any()
    return at_the_end * np.nan if is_unknown else at_the_end


def median_follow_up(follow_up: FollowUp) -> float:
    """By the reverse Kaplan-Meier method, in which an event hides how long a row would be followed.

    It is missing if the curve never falls to a half.
    """
    from statsmodels.duration.survfunc import SurvfuncRight

    is_censored = follow_up.cause == CENSORED
    if not is_censored.any():
        return np.nan
    with np.errstate(all="ignore"):
        return float(SurvfuncRight(follow_up.time, is_censored).quantile(0.5))


def time_label(timing: Timing) -> str:
    """The label of an axis of time."""
    return f"Time ({timing.unit}s)" if timing.unit else "Time"


def incidence_figure(curves: Mapping[str, tuple[FollowUp, int]], ylabel: str) -> Figure:
    """Cumulative incidence up to the horizon, with 95% bands, above the numbers at risk.

    Parameters
    ----------
    curves : dict
        For each curve's name, its patients' follow-up and the cause that is drawn. Curves that
        have the same `FollowUp` share a line of numbers at risk.
    ylabel : str
        It is shown as given, and the axis is in percent.
    """
    names = fitted(curves)
    at_risk: dict[FollowUp, str] = {}
    for name, (follow_up, _) in zip(names, curves.values(), strict=True):
        at_risk[follow_up] = "All patients" if follow_up in at_risk else name
    heights = [3.3, 0.35 + 1.5 * LINE_HEIGHT * len(at_risk)]
    figure, (ax, below) = plt.subplots(
        2, figsize=(7.5, sum(heights) + 0.5), sharex=True, height_ratios=heights
    )

    lines = []
    for place, (follow_up, cause) in enumerate(curves.values()):
        curve = cumulative_incidence(follow_up, cause)
        style = line_style(place)
        lines += ax.step(curve.index, curve["estimate"], where="post", **style)
        low, high = curve["low"], curve["high"]
        ax.fill_between(curve.index, low, high, step="post", color=style["color"], alpha=0.12, lw=0)
    if len(lines) > 1:
        ax.legend(lines, names, loc="upper left")
    timing = follow_up.timing
    ax.set(xlabel=time_label(timing), ylabel=ylabel)
    ax.set_ylim(bottom=-0.015 * ax.get_ylim()[1])  # A curve at zero then shows above the axis.
    ax.set_xticks(_ticks(timing.horizon))
    ax.set_xlim(-0.04 * timing.horizon, 1.02 * timing.horizon)
    ax.tick_params(labelbottom=True)
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}")
    _numbers_at_risk(below, at_risk, ax.get_xticks())
    return figure


def _ticks(horizon: float) -> list[float]:
    """Round times, and the horizon in place of any that would crowd it."""
    round_times = np.array(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, horizon))
    return [*round_times[round_times < 0.92 * horizon], horizon]


def _numbers_at_risk(ax: Axes, names: Mapping[FollowUp, str], times: np.ndarray) -> None:
    for line, follow_up in enumerate(names):
        for time in times:
            n_at_risk = (follow_up.time >= time).sum()
            ax.text(time, line, f"{n_at_risk:,}", ha="center", va="center", fontsize=9)
    ax.set_title("Number at risk", loc="left", fontsize=9)
    ax.set_yticks(range(len(names)), list(names.values()))
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.tick_params(length=0, labelbottom=False)
    ax.spines[:].set_visible(False)
