"""Whether a column says when a patient's follow-up ended: by its heading, or by its values.

`benchmarks/leaks.py` measures how often these checks miss, and how often they raise a false alarm.
"""

import re

import numpy as np
import pandas as pd

from ...data.outcome import OutcomeLabels
from ...data.reading.identifiers import words
from ...data.reading.numeric_columns import has_number_type
from .giveaways import auc_of_values, has_both_classes

_FEWEST_TIMES = 8  # Different values, for a column to be a time at all.
_FEWEST_UNNAMED_TIMES = 32  # More than a scale from 0 to 30 has.
# Cases have the shorter follow-up, so its AUC is at most this.
AUC_OF_NAMED_TIME = 0.3
_AUC_OF_UNNAMED_TIME = 0.25
# The largest distance above the median, over the mean one. It is 2 if values stop dead, as uniform
# ones do, and about 3.3 if they thin out, as 150 normal ones do.
_LONGEST_TAIL = 2.4
_SAME_ORDER = 0.95  # A rank correlation with the study's own times.
_SHORTEST_STEM = 3  # The letters by which "dem" is known for "dementia".

_UNIT = r"(time|t|days?|weeks?|months?|mos|years?|yrs?|duration)"
_EVENT = r"(death|died|dead|event|outcome|relapse|recurrence|progression|censor\w*|discharge)"
# These match a heading's `words`.
_FOLLOW_UP = re.compile(
    r"follow ?up|surviv(al|e)|\b(fup?|futime|surv(time)?|os|dfs|pfs|rfs|efs|tte|los)\b"
    rf"|length of (\w+ )?stay|{_UNIT} (to|until|till) {_EVENT}|{_EVENT} ?{_UNIT}$"
    r"|^(d|r|s|rfs|obs|observation)? ?time( \w+)?$|^(days|months)$|nachbeob|überleb|suivi|seguimi"
    r"|last (contact|seen)"
)
_AGE_OR_DATE_OF = re.compile(r"(age|date) ?(at |of )?(?P<after>.+)|(?P<before>.+?) ?(age|date)")
_AN_END = re.compile(rf"{_EVENT}|dem(entia)?|exit|end|out|last( \w+)?")
_A_STAY = re.compile(r"\b(los|stay|discharge)\b")
_A_TIME = re.compile(
    r"(?<!pro)time\b|^t$|(zeit|dauer)\b|\b(days?|weeks?|months?|mos|years?|yrs?|duration|tage"
    r"|monate|jahre|temps|durée|jours|mois|tiempo|tempo|d[ií]as|meses|giorni|mesi)\b"
)
# The units and the words that say, in a heading, that a column is a test's result.
_MEASURED = re.compile(
    r"[%°]|/ ?([dmµμu]?l|min|mm3|m2|h)\b|(?<![a-z])([mµμunpk]?(g|mol)|[md]l|[cm]m|mm ?hg|kpa|i?u"
    r"|pct|percent\w*|count|level|ratio|fraction|score|index|serum|plasma|blood|urine|clearance"
    r"|\w*(cyte|phil)s?|lymph\w*|platelets?|plt|[wr]bc|cd ?4|e?gfr|albumin|ha?emoglobin|hg?b"
    r"|(lv)?ef|fev|fvc|dlco|vitamin|iron|ferritin|cholesterol|hdl)(?![a-z])",
    re.IGNORECASE,
)


def is_named_as_follow_up(name: str, x: pd.Series, outcome: OutcomeLabels) -> bool:
    """Whether the heading says so: as "survival" does, or "age at death", or "agedem" of `dem`."""
    if x.nunique() < _FEWEST_TIMES:
        return False
    heading = words(name)
    if _FOLLOW_UP.search(heading):
        return True
    match = _AGE_OR_DATE_OF.fullmatch(heading)
    if match is None:
        return False
    moment = match["after"] or match["before"]
    if _AN_END.fullmatch(moment):
        return True
    # A table with no follow-up at all may well have the age or the date of its "diagnosis".
    if len(moment) < _SHORTEST_STEM or moment.startswith("diag"):
        return False
    return words(outcome.column).startswith(moment) or words(outcome.positive).startswith(moment)


def is_headed_as_time(name: str) -> bool:
    """Whether a heading may be that of some time, which only the values can confirm."""
    return any(each.search(words(name)) for each in (_FOLLOW_UP, _A_TIME, _AGE_OR_DATE_OF))


def is_a_stay(name: str) -> bool:
    """Whether a time is that in hospital. It leaks, but nobody is lost before a discharge."""
    return _A_STAY.search(words(name)) is not None


def is_time_cut_short(name: str, x: pd.Series, y: np.ndarray) -> bool:
    """Whether a column is headed as some time, and is shorter in cases. Its ranks will do.

    Here and below, `x` has no gaps, and `y` is the 0/1 outcome of its rows.
    """
    is_time = _A_TIME.search(words(name)) is not None
    return is_time and _is_cut_short(x, y) and auc_of_values(x, y) <= AUC_OF_NAMED_TIME


def has_shape_of_follow_up(name: str, x: pd.Series, y: np.ndarray, unit: str = "") -> bool:
    """Whether the values alone say so. `unit` is what the column's cells had, if anything.

    A test's result may be as low in cases. But in controls it thins out towards its highest
    values, and follow-up stops dead when the study does.
    """
    if _MEASURED.search(f"{name} {words(name)} {unit}") or x.nunique() < _FEWEST_UNNAMED_TIMES:
        return False
    if not _is_cut_short(x, y) or auc_of_values(x, y) > _AUC_OF_UNNAMED_TIME:
        return False
    controls = x[y == 0]
    above_median = controls[controls >= controls.median()] - controls.median()
    return bool(above_median.max() <= _LONGEST_TAIL * above_median.mean())


def follows_the_times(x: pd.Series, time: np.ndarray) -> bool:
    """Whether a column is the study's own follow-up time again, as in another unit."""
    if not has_number_type(x) or x.nunique() < _FEWEST_TIMES:
        return False
    return bool(x.corr(pd.Series(time, x.index), method="spearman") >= _SAME_ORDER)


def _is_cut_short(x: pd.Series, y: np.ndarray) -> bool:
    """Whether values start from 0, and some cases' are near it, as early events' times are."""
    if not has_number_type(x) or not has_both_classes(y):
        return False
    if x.nunique() < _FEWEST_TIMES or x.min() < 0:
        return False
    return bool(x[y == 1].quantile(0.1) < x[y == 0].median() / 4)
