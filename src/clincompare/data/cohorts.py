"""The bundled studies, derived in code from the tables in `data/`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import beta

from .._checks import require_known
from .._paths import DATA
from .._text import in_words
from .classes import Classes
from .follow_up import CENSORED, COMPETING, EVENT, FollowUp, Timing
from .study import Study

ADRC_GROUPS = ("D-", "D0", "D+")
PAQUID_TESTS = ["MMSE", "BVRT", "IST", "HIER", "CESD"]

# Assumptions, not the paper's values: each test's highest score, then its mean and standard
# deviation as shares of that score among those who stay stable and those who convert.
SIMULATED_TESTS = pd.DataFrame(
    [
        ("digit_span_backward", 8, 0.48, 0.14, 0.43, 0.15),
        ("logical_memory", 23, 0.38, 0.19, 0.25, 0.16),
        ("paired_associates", 21, 0.58, 0.17, 0.47, 0.19),
        ("word_recall", 15, 0.62, 0.16, 0.51, 0.20),
        ("orientation", 15, 0.93, 0.07, 0.87, 0.12),
        ("semantic_fluency", 35, 0.46, 0.14, 0.39, 0.12),
        ("clock_drawing", 3, 0.86, 0.17, 0.78, 0.23),
        ("raven_matrices", 12, 0.70, 0.17, 0.62, 0.20),
        ("proverbs", 9, 0.72, 0.18, 0.66, 0.21),
    ],
    columns=["test", "top_score", "stable_mean", "stable_sd", "convert_mean", "convert_sd"],
).set_index("test")
SIMULATED_CORRELATION = 0.35
_N_STABLE = 262
_N_CONVERTING = 121


def load_study(name: str = "paquid", **options: Any) -> Study:
    """A bundled study.

    Parameters
    ----------
    name : str
        "glaucoma", "paquid", "adrc", "simulated_mci", or a key of `catalogue()`, such as "icu".
        A cohort with follow-up is "followed/" and a key of `catalogue("followed")`.
        `data/README.md` and the catalogues give the sources.
    **options
        For "paquid", `mmse_max` (27), `horizon` (5 years) and `keep_censored`, which keeps those
        who were followed less long. For "adrc", `all_groups`, which gives its three ratings as
        grades, and keeps the people with gaps. For "simulated_mci", `seed`. For a cohort with
        follow-up, `horizon`, which is by default its catalogue's.

    Returns
    -------
    Study
        For the three dementia cohorts, its `flow` counts the people who are left at each step.

    Examples
    --------
    >>> load_study("glaucoma").X.shape
    (196, 62)
    """
    loaders: dict[str, Callable[..., Study]] = {
        "glaucoma": _glaucoma,
        "paquid": _paquid,
        "adrc": _adrc,
        "simulated_mci": _simulated_mci,
    }
    for key in catalogue().index:
        loaders[key] = partial(_clinical_table, key)
    for key in catalogue("followed").index:
        loaders[f"followed/{key}"] = partial(_followed_cohort, key)
    require_known("study", name, loaders)
    return loaders[name](**options)


def catalogue(kind: str = "tables") -> pd.DataFrame:
    """The bundled clinical tables, by key, with each one's outcome, source and licence.

    With "followed" it lists the cohorts with follow-up: each one's horizon, events and counts.
    """
    require_known("catalogue", kind, ["tables", "followed"])
    return pd.read_csv(DATA / kind / "catalogue.csv", index_col="key")


def published(name: str) -> pd.DataFrame:
    """A table of the papers' or R's numbers from `data/published`, for comparison only."""
    folder = DATA / "published"
    names = sorted(path.stem for path in folder.glob("*.csv"))
    require_known("published table", name, names)
    return pd.read_csv(folder / f"{name}.csv")


def reference_samples() -> np.ndarray:
    """The 100 bootstrap samples of the glaucoma study on which R was run.

    Returns
    -------
    ndarray of shape (100, 196)
        Each row holds the row numbers of one sample.
    """
    return np.loadtxt(DATA / "glaucoma_samples.csv", delimiter=",", dtype=int)


def _flow(steps: dict[str, int]) -> pd.DataFrame:
    """The `people` who remain after each step, and how many the step `left_out`."""
    flow = pd.DataFrame({"people": steps}).rename_axis("step")
    return flow.assign(left_out=-flow["people"].diff().fillna(0).astype(int))


def _clinical_table(key: str) -> Study:
    entry = catalogue().loc[key]
    X = pd.read_csv(DATA / "tables" / f"{key}.csv")
    y = X.pop("outcome")
    return Study(
        _as_numbers_and_categories(X),
        y,
        name=key,
        positive="case",
        negative="non-case",
        notes=(f"{entry['title']}. Cases: {entry['outcome']}.", f"Source: {entry['citation']}."),
    )


def _as_numbers_and_categories(X: pd.DataFrame) -> pd.DataFrame:
    types: dict[str, Any] = dict.fromkeys(X, "category")
    for name in X.select_dtypes("number"):
        types[name] = float
    return X.astype(types)


def _followed_cohort(key: str, horizon: float | None = None) -> Study:
    entry = catalogue("followed").loc[key]
    X = pd.read_csv(DATA / "followed" / f"{key}.csv")
    time = X.pop("time")
    status = X.pop("status")
    event = entry["event"]
    timing = Timing(
        float(entry["horizon"]) if horizon is None else horizon,
        unit=entry["unit"].removesuffix("s"),
        columns=("time",),
        competing=() if pd.isna(entry["competing"]) else (entry["competing"],),
        censored=("censored",),
    )
    cause = np.select([status == event, status == "censored"], [EVENT, CENSORED], COMPETING)
    follow_up = FollowUp(time.to_numpy(), cause, timing, event)
    return Study(
        _as_numbers_and_categories(X),
        follow_up.ended_in(EVENT),
        name=key,
        positive=event,
        negative=f"no {event}",
        column="status",
        given_outcome=follow_up,
    )


def _glaucoma() -> Study:
    table = pd.read_csv(DATA / "glaucoma_m.csv")
    diseased = table.pop("Class") == "glaucoma"
    return Study(table, diseased, name="glaucoma", positive="glaucoma", negative="normal")


def _paquid(mmse_max: int = 27, horizon: float = 5, keep_censored: bool = False) -> Study:
    """Each person's first visit with an MMSE of at most `mmse_max`, and dementia after it."""
    visits = pd.read_csv(DATA / "paquid.csv").sort_values(["ID", "age"])
    complete = visits.dropna(subset=PAQUID_TESTS)
    # `agedem` is the age at diagnosis, or at the last contact for those without dementia.
    at_risk = complete[complete["age"] < complete["agedem"]]
    eligible = at_risk[at_risk["MMSE"] <= mmse_max].drop_duplicates("ID")

    years_followed = eligible["agedem"] - eligible["age"]
    converted = (eligible["dem"] == 1) & (years_followed <= horizon)
    outcome_is_known = converted | (years_followed >= horizon)
    cohort = eligible[outcome_is_known | keep_censored].reset_index(drop=True)

    steps = {
        "In the PAQUID extract": visits["ID"].nunique(),
        "With all five tests at one visit": complete["ID"].nunique(),
        "At a visit before diagnosis or last contact": at_risk["ID"].nunique(),
        f"With an MMSE of {mmse_max} or less at such a visit": len(eligible),
    }
    follow_up = None
    if keep_censored:
        timing = Timing(horizon, "year")
        follow_up = FollowUp(
            years_followed.to_numpy(), eligible["dem"].to_numpy(), timing, "dementia"
        )
    else:
        steps[f"Diagnosed within {horizon} years, or followed that long"] = len(cohort)
    return Study(
        cohort[PAQUID_TESTS].astype(float),
        converted[outcome_is_known | keep_censored],
        name="PAQUID",
        positive="dementia",
        negative="no dementia",
        flow=_flow(steps),
        details=cohort[["ID", "age", "male", "CEP"]].rename(columns={"CEP": "school_diploma"}),
        given_outcome=follow_up,
    )


def _adrc(all_groups: bool = False) -> Study:
    """Mild against very mild dementia, among the people who have all ten tests."""
    table = pd.read_csv(DATA / "adrc_al.csv")
    tests = table.columns[table.columns.str.startswith("z")]
    if all_groups:
        grades = Classes(table["group"].map(ADRC_GROUPS.index), ADRC_GROUPS, ordered=True)
        return Study(table[tests], grades.y, name="ADRC", column="group", given_outcome=grades)

    impaired = table[table["group"] != "D-"]
    cohort = impaired.dropna(subset=tests)

    before = impaired["group"].value_counts()
    after = cohort["group"].value_counts()
    lost = []
    for group in ("D+", "D0"):
        lost.append(f"{before[group] - after[group]} of {before[group]} {group}")

    steps = {
        "In the ADRC table": len(table),
        "With a clinical dementia rating of 0.5 (D0) or 1 (D+)": len(impaired),
        "With all ten tests": len(cohort),
    }
    return Study(
        cohort[tests],
        cohort["group"] == "D+",
        name="ADRC",
        positive="D+",
        negative="D0",
        notes=(f"Keeping complete cases drops {in_words(lost)}.",),
        flow=_flow(steps),
    )


def _simulated_mci(seed: int = 2011) -> Study:
    """A stand-in for the cohort of Maroco et al. (2011), with its class sizes."""
    rng = np.random.default_rng(seed)
    y = np.repeat([0, 1], [_N_STABLE, _N_CONVERTING])
    scores = _simulated_scores(y, rng)
    details = _simulated_details(y, rng)
    return Study(
        scores,
        y,
        name="Simulated MCI",
        positive="dementia",
        negative="stable MCI",
        notes=("These people are simulated. Their test scores follow assumptions, not data.",),
        flow=_flow({"Simulated": len(y)}),
        details=details,
        simulated=True,
    )


def _simulated_scores(y: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """Whole scores with beta margins, joined by a Gaussian copula with one common factor."""
    common = rng.normal(size=(len(y), 1))
    specific = rng.normal(size=(len(y), len(SIMULATED_TESTS)))
    latent = np.sqrt(SIMULATED_CORRELATION) * common + np.sqrt(1 - SIMULATED_CORRELATION) * specific

    # Both have a row for each person, and a column for each test.
    mean = SIMULATED_TESTS[["stable_mean", "convert_mean"]].to_numpy().T[y]
    sd = SIMULATED_TESTS[["stable_sd", "convert_sd"]].to_numpy().T[y]
    concentration = mean * (1 - mean) / sd**2 - 1  # By the method of moments.
    shares = beta.ppf(ndtr(latent), mean * concentration, (1 - mean) * concentration)

    scores = pd.DataFrame(shares, columns=list(SIMULATED_TESTS.index))
    return (scores * SIMULATED_TESTS["top_score"]).round()


def _simulated_details(y: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """Age, sex, schooling and follow-up, drawn to the moments of the paper's Table 1."""

    def by_class(stable: float, converting: float) -> np.ndarray:
        return np.where(y == 1, converting, stable)

    def gamma(mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
        return rng.gamma((mean / sd) ** 2, sd**2 / mean)

    details = {
        "age": rng.normal(by_class(68.3, 71.1), by_class(8.5, 8.6)),
        "male": (rng.random(len(y)) < by_class(157 / 260, 75 / 121)).astype(int),
        "schooling_years": gamma(mean=by_class(8.2, 8.6), sd=by_class(4.7, 5.0)),
        "years_between_assessments": gamma(mean=by_class(2.4, 2.4), sd=by_class(1.6, 1.7)),
    }
    return pd.DataFrame(details)
