"""Signs that a comparison will look better than it should, each with its remedy."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata, skew

from ..._checks import listing, option
from ..._text import quoted
from ...data.reading.identifiers import Kind, kind_of, words
from ...data.study import Study
from .repeats import find_repeats

GIVEAWAY = 0.98  # An AUC, or a balanced accuracy, that one honest clinical measure rarely reaches.
SPOILS = 0.1  # From this share of repeated patients, no method is named as better.
_UNIT = r"(time|t|days?|weeks?|months?|mos|years?|yrs?|duration)"
_EVENT = r"(death|died|dead|event|outcome|relapse|recurrence|progression|censor\w*|discharge)"
# Both match a heading's `words`.
_FOLLOW_UP = re.compile(
    r"follow ?up|surviv|\b(fup?|futime|surv(time)?|os|dfs|pfs|rfs|efs|tte|los|last contact)\b"
    rf"|length of (\w+ )?stay|{_UNIT} (to|until|till) {_EVENT}|{_EVENT} ?{_UNIT}$"
    r"|^(d|r|s|rfs|obs|observation)? ?time( \w+)?$|^(days|months)$|nachbeob|überleb|suivi|seguimi"
)
_A_TIME = re.compile(rf"(?<!pro)time\b|\b{_UNIT}\b")
# By its values alone, a test result that is low in cases cannot be told from a follow-up time.
# These are the units and the words that say, in a heading, that it is one.
_MEASURED = re.compile(
    r"[%°]|/ ?([dmµμu]?l|min|mm3|m2|h)\b|(?<![a-z])([mµμunpk]?(g|mol)|[md]l|[cm]m|mm ?hg|kpa|i?u"
    r"|pct|percent\w*|count|level|ratio|fraction|score|index|serum|plasma|blood|urine|clearance"
    r"|\w*(cyte|phil)s?|lymph\w*|platelets?|plt|[wr]bc|cd ?4|e?gfr|albumin|ha?emoglobin|hg?b"
    r"|(lv)?ef|fev|fvc|dlco|vitamin|iron|ferritin|cholesterol|hdl)(?![a-z])",
    re.IGNORECASE,
)
TO_DO = " What to do: "


class Leak(NamedTuple):
    """One warning."""

    text: str
    private: tuple[str, ...] = ()  # Columns whose values must not be shown.
    spoils: bool = False  # Whether patients are repeated so often that no verdict holds.

    @property
    def finding(self) -> str:
        """The warning without its remedy, for those who cannot run the study again."""
        return self.text.rpartition(TO_DO)[0] or self.text


def find_leaks(study: Study) -> list[Leak]:
    """Repeated patients first, then each predictor that may not be what it seems."""
    checked = ((str(name), x) for name, x in study.X.items() if str(name) not in study.trusted)
    repeated = list(_repeated_patients(study))
    named = {name for leak in repeated for name in leak.private}
    found = (leak for name, x in checked if name not in named for leak in _leaks(name, x, study))
    return [*repeated, *found]


def leak_warnings(study: Study) -> list[str]:
    """The text of each of `find_leaks`."""
    return [leak.text for leak in find_leaks(study)]


def _repeated_patients(study: Study) -> Iterator[Leak]:
    columns, copies = find_repeats(study)
    if not columns and not copies:
        return
    share = max([copies, *columns.values()])
    units = "rows" if study.patients is None else "patients"
    how_many = f"{round(share * (study.groups.max() + 1))} {units}"
    if columns:
        names = [name for name in columns if name in study.identifiers] or list(columns)
        sign = f"{how_many} share a value of {listing(names, 3)} with another, as if it were an id"
        way_out = f" If they are different people, name the column with {option('trust')}."
    else:
        sign, way_out = f"about {how_many} are copies or near-copies of another", ""
    if study.patients is None:
        start, remedy = "Patients seem to have several rows", "name the column that says who is who"
        remedy += f" with {option('patient')}, or keep one row of each."
    else:
        start = "Some people seem to count as several patients"
        remedy = "check that the patient column gives each person one id."
    text = (
        f"{start}: {sign}. A model is then tested on people that it was trained on, and those that "
        f"memorise look best.{TO_DO}{remedy}{way_out}"
    )
    yield Leak(text, tuple(columns), share >= SPOILS)


def _leaks(name: str, x: pd.Series, study: Study) -> Iterator[Leak]:
    known, y = x.notna().to_numpy(), study.y
    drop = f"leave it out with {option('drop')}"
    kind = kind_of(name, x, study.groups) or (Kind.ID if _numbers_the_rows(x) else None)
    if kind:
        yield Leak(
            f"{quoted(name)} {kind.value}, and can give away the outcome through when or where a "
            f"patient was seen.{TO_DO}unless it is a measurement, {drop}.",
            private=(name,),
        )
    remedy = f"{TO_DO}if it would not be known at the time of the prediction, {drop}."
    if _is_follow_up(name, x[known], y[known], dict(study.units).get(name, "")):
        yield Leak(
            f"{quoted(name)} looks like a follow-up time, which ends when the outcome happens and "
            f"so gives it away.{remedy}"
        )
    elif _separation(x[known], y[known], study.groups[known]) >= GIVEAWAY:
        yield Leak(f"{quoted(name)} alone all but gives the outcome away.{remedy}")
    elif abs(known[y == 1].mean() - known[y == 0].mean()) >= 0.8:
        yield Leak(f"{quoted(name)} is filled in mostly for one class.{remedy}")


def _is_numeric(x: pd.Series) -> bool:
    return x.dtype.kind in "iuf"


def _numbers_the_rows(x: pd.Series) -> bool:
    if not _is_numeric(x) or x.count() <= 6 or (x.dropna() % 1 != 0).any() or not x.is_unique:
        return False
    steps = np.diff(x.dropna())
    neighbouring = (np.diff(np.sort(x.dropna())) == 1).mean() > 0.8  # Measured values would tie.
    return bool((steps > 0).all() or (steps < 0).all() or neighbouring)


def _is_follow_up(name: str, x: pd.Series, y: np.ndarray, unit: str = "") -> bool:
    """By its heading; or because one class has it cut short, in the way that times are."""
    if (
        not _is_numeric(x)
        or x.nunique() < 8
        or x.min() < 0
        or np.bincount(y, minlength=2).min() < 5
    ):
        return False
    if _FOLLOW_UP.search(words(name)):
        return True
    auc = _auc(x, y)
    short, long = (x[y == label] for label in ((1, 0) if auc < 0.5 else (0, 1)))
    from_zero = short.quantile(0.1) < long.median() / 4
    # A marker that starts near zero has a long upper tail; follow-up stops when the study does.
    capped = long.nunique() == 1 or skew(long.to_numpy(float)) < 0.5
    if _A_TIME.search(words(name)):
        return bool(from_zero and auc <= 0.3)
    if _MEASURED.search(f"{name} {words(name)} {unit}"):
        return False
    return bool(from_zero and capped and auc <= 0.25 and x.nunique() > 31)


def _auc(x: pd.Series, y: np.ndarray) -> float:
    return (rankdata(x)[y == 1].mean() - (y.sum() + 1) / 2) / (1 - y).sum()


def _separation(x: pd.Series, y: np.ndarray, patients: np.ndarray) -> float:
    """How well one column tells the classes apart: 0.5 is not at all, and 1 perfectly."""
    if np.bincount(y, minlength=2).min() < 5:
        return 0.5
    best = 0.5
    if x.nunique() <= len(set(patients)) / 5:  # Codes, in whatever order.
        best = pd.crosstab(x.to_numpy(), y, normalize="columns").max(axis=1).sum() / 2
    return max(best, 0.5 + abs(_auc(x, y) - 0.5)) if _is_numeric(x) else best
