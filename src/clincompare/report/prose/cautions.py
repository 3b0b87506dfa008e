"""Sentences on a comparison of errors, and the checks and cautions of any report, as plain text."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import ParameterGrid

from ..._checks import listing
from ..._paths import VERSION
from ..._text import counted, in_words, quoted
from ...data.study import Study
from ...design.plan import Plan
from ...design.rosters import MAJORITY
from ...design.tuning import Tuned
from ...engine.results import Results
from ...evaluation import decisions
from ...evaluation.decisions import ALPHA, MARGIN, against
from ...reporting.names import label
from ..screening.leaks import Leak, find_leaks

FEW_CASES = 40
FEW_RESAMPLES = 50  # The fewest that the calibration study repeats a plan for.
SPOILT = (
    "No method is named: the same patients seem to be counted more than once.",
    "See the first warning above. Until it is settled, every figure below is too good by an "
    "unknown amount, and even a table of pure noise would seem to have a winner.",
)
REFERENCES = {
    "Efron and Tibshirani 1997": "Efron B, Tibshirani R. Improvements on cross-validation: the "
    ".632+ bootstrap method. J Am Stat Assoc 1997;92:548-560.",
    "Adler et al. 2008": "Adler W, Peters A, Lausen B. Comparison of classifiers applied to "
    "confocal scanning laser ophthalmoscopy data. Methods Inf Med 2008;47:38-46.",
    "Holm 1979": "Holm S. A simple sequentially rejective multiple test procedure. "
    "Scand J Stat 1979;6:65-70.",
    "Wilson 1927": "Wilson EB. Probable inference, the law of succession, and statistical "
    "inference. J Am Stat Assoc 1927;22:209-212.",
    "Pedregosa et al. 2011": "Pedregosa F, et al. Scikit-learn: machine learning in Python. "
    "J Mach Learn Res 2011;12:2825-2830.",
}


def _names(keys: Any) -> str:
    return in_words([label(key) for key in keys])


def _with_interval(row: pd.Series, style: str = ".1%") -> str:
    return f"{row['estimate']:{style}} (95% interval {row['low']:{style}} to {row['high']:{style}})"


def as_ranges(intervals: pd.DataFrame, scale: float = 100, decimals: int = 1) -> pd.Series:
    """Each estimate with its interval, as "12.3 (8.1 to 17.0)"; missing where there is none."""
    text = (scale * intervals).map(f"{{:.{decimals}f}}".format)
    with_range = text["estimate"] + " (" + text["low"] + " to " + text["high"] + ")"
    shown = with_range.where(intervals["low"].notna(), text["estimate"])
    return shown.where(intervals["estimate"].notna())


def ranked(results: Results, differences: pd.DataFrame) -> list[str]:
    """The methods that were tested, lowest error first, without the majority rule."""
    tested = {*differences["method_a"], *differences["method_b"]} - {MAJORITY}
    errors = results.intervals("error")["estimate"].sort_values(kind="stable")
    return [method for method in errors.index if method in tested]


def checks(study: Study, leaks: Sequence[Leak]) -> list[str]:
    """The warnings, and what the checks cannot tell, which is so whether or not there are any."""
    limits = (
        "The checks look for repeated patients, identifiers, follow-up times and predictors that "
        "give the outcome away. They miss some, and only you know when each column was recorded."
    )
    if study.trusted:
        limits += f" As asked, they passed over {listing(study.trusted)}."
    return [*(leak.text for leak in leaks), limits]


def conclusion(
    study: Study,
    results: Results,
    differences: pd.DataFrame,
    margin: float = MARGIN,
    leaks: Sequence[Leak] | None = None,
) -> list[str]:
    """A headline, then the sentences behind it. `differences` is for the error."""
    leaks = find_leaks(study) if leaks is None else leaks
    if any(leak.spoils for leak in leaks):
        return list(SPOILT)
    headline, *rest = _findings(study, results, differences, margin)
    return [headline + reservation(leaks), *rest]


def reservation(leaks: Sequence[Leak]) -> str:
    """What follows a headline if there are warnings."""
    which = "warning above is" if len(leaks) == 1 else f"{len(leaks)} warnings above are"
    return f" Do not rely on this until the {which} settled." if leaks else ""


def _findings(
    study: Study, results: Results, differences: pd.DataFrame, margin: float
) -> list[str]:
    methods, n_patients = ranked(results, differences), study.groups.max() + 1
    failed = [m for m in results.methods if m not in (*methods, MAJORITY)]
    note = f"{_names(failed)} failed on most resamples and could not be compared."
    failures = [note] if failed else []
    if not methods or differences["p"].isna().all():
        return ["No comparison could be made.", *failures]
    errors = results.intervals("error")["estimate"][methods]
    judged = differences.assign(
        verdict=decisions.verdicts(differences, "error", margin),
        patients=decisions.patients_needed(differences, margin, n_patients),
    )
    judged = judged[(judged[["method_a", "method_b"]] != MAJORITY).all(axis=1)]
    sentences = [
        _headline(judged, errors, n_patients, margin),
        _performance(study, results, methods[0]),
        _baseline(study, results, differences, methods),
    ]
    if len(methods) > 1:
        sentences.append(_choice(judged, errors))
        sentences += _open_questions(judged, methods[0], margin)
    return sentences + failures


def _points(margin: float) -> str:
    return f"{100 * margin:g} point" if margin == 0.01 else f"{100 * margin:g} points"


def _with_verdict(judged: pd.DataFrame, best: str, verdict: str) -> pd.DataFrame:
    """The methods that have this verdict against the best."""
    return against(judged, best).query("verdict == @verdict").set_index("method_a")


def _headline(judged: pd.DataFrame, errors: pd.Series, n_patients: int, margin: float) -> str:
    best, n = errors.index[0], len(errors)
    if n == 1:
        return f"{label(best)} misclassifies about {errors[best]:.0%} of cases."
    if (judged["verdict"] == "equivalent").all():
        return f"These {n} methods are equivalent: their errors are within {_points(margin)}."
    if not judged["verdict"].isin(["better", "worse"]).any():
        return f"These {n} methods cannot be told apart on {n_patients} patients."
    worse, equivalent, undecided = (
        _with_verdict(judged, best, verdict).index
        for verdict in ("worse", "equivalent", "undecided")
    )
    if len(worse) == n - 1:
        return f"{label(best)} makes fewer errors than any other method tried."
    if worse.empty:
        return f"Some methods differ, but none is shown to be worse than the best, {label(best)}."
    headline = f"{label(best)} makes fewer errors than {_names(worse)}"
    if undecided.empty:
        return f"{headline}, and is equivalent to {_names(equivalent)}."
    return f"{headline}, but cannot be told apart from {_names(undecided)}."


def _choice(judged: pd.DataFrame, errors: pd.Series) -> str:
    contenders = decisions.contenders(judged, errors, "error")
    winner = decisions.winner(judged, errors, "error")
    if len(contenders) == len(errors):
        text = "Any of the methods could be the best."
    elif len(contenders) == 1:
        text = f"Only {_names(contenders)} could be the best."
    else:
        text = f"The methods that could be the best are {_names(contenders)}."
    worse = _with_verdict(judged, winner.method, "worse").index
    if doubtful := [m for m in errors.index if m not in (*contenders, *worse)]:
        text += (
            f" Leaving out {_names(doubtful)} is a shortlist's judgement, which asks for less "
            "evidence than a verdict of worse."
        )
    return (
        f"{text} The lowest of {len(errors)} errors owes something to luck: allowing for that, "
        f"expect {winner.corrected:.1%} from {label(winner.method)}, where it scored "
        f"{winner.estimate:.1%}."
    )


def _open_questions(judged: pd.DataFrame, best: str, margin: float) -> Iterator[str]:
    if len(equivalent := _with_verdict(judged, best, "equivalent")):
        yield (
            f"The error of {_names(equivalent.index)} is within {_points(margin)} of that of "
            f"{label(best)}. If that does not matter, choose on simplicity."
        )
    if len(undecided := _with_verdict(judged, best, "undecided").dropna(subset="low")):
        text = (
            "Not being told apart is not being equal. The intervals allow the error of "
            f"{_names(undecided.index)} to be from {100 * undecided['low'].min():+.1f} to "
            f"{100 * undecided['high'].max():+.1f} points from that of {label(best)}."
        )
        needed = undecided["patients"].dropna().sort_values(kind="stable")
        if sizes := [f"{n:,} for {label(method)}" for method, n in needed.items()]:
            text += (
                " The number of patients needed to show a difference, or equivalence within "
                f"{_points(margin)}, is roughly {in_words(sizes)}. It is often more."
            )
        yield text


def _performance(study: Study, results: Results, best: str) -> str:
    error, sensitivity, specificity, auc = (
        results.intervals(metric).loc[best]
        for metric in ("error", "sensitivity", "specificity", "auc")
    )
    text = (
        f"{label(best)} had the lowest error, {_with_interval(error)}. It recognised "
        f"{sensitivity['estimate']:.0%} of the {quoted(study.positive)} and "
        f"{specificity['estimate']:.0%} of the {quoted(study.negative)} cases."
    )
    if not np.isnan(auc["estimate"]):
        text += f" Its AUC is {_with_interval(auc, '.2f')}, where 0.5 is chance."
    return text


def _baseline(study: Study, results: Results, differences: pd.DataFrame, methods: list[str]) -> str:
    rows = against(differences, MAJORITY)
    better = list(rows["method_a"][(rows["p_adjusted"] < ALPHA) & (rows["difference"] < 0)])
    common = study.positive if study.y.mean() > 0.5 else study.negative
    error = results.intervals("error")["estimate"][MAJORITY]
    rule = f"Calling everyone {quoted(common)} (the majority rule) is wrong for {error:.1%}."
    if not better:
        return f"{rule} No method was shown to make fewer errors than that."
    who = "Every method" if len(better) == len(methods) > 1 else _names(better)
    return f"{rule} {who} made significantly fewer errors."


def cautions(study: Study, plan: Plan) -> list[str]:
    """The weak points of the tests and intervals that apply to this study."""
    found = [
        "The test is clincompare's own. Its calibration study measures how often it errs, on "
        "simulated patients and on tables drawn from real cohorts; no journal has reviewed it.",
        "All figures are for patients like these, with this share of cases; another clinic needs "
        "its own data.",
    ]
    if plan.with_replacement:
        found.append(
            "Each bootstrap model sees about 63% of the patients, so every estimate and interval "
            "is pessimistic for a model fitted on all of them. The .632+ error corrects for "
            "that; it has no interval, and can flatter a method that memorises, such as a forest."
        )
    elif plan.stratified:
        found.append(
            "Stratified folds hold the share of cases fixed. The intervals for sensitivity and "
            "specificity allow for that by an approximation, and are very wide when the "
            "predictors carry little signal. The bootstrap needs no such approximation."
        )
    if not plan.with_replacement and plan.n_repeats == 1:
        found.append(
            "One run of cross-validation cannot show how much the training set matters, so its "
            "intervals are rough and it has less power than repeated folds."
        )
    elif len(plan) < FEW_RESAMPLES:
        found.append(f"With only {len(plan)} resamples, the intervals are wider than they need be.")
    if (fewest := np.bincount(study.y).min()) < FEW_CASES:
        found.append(
            f"The smaller class has {fewest} rows. With so few, its rate and the AUC are rough, "
            "and any interval may be too narrow, above all for a method with equal priors."
        )
    if len(np.unique(study.groups)) < len(study.y):
        found.append(
            "Rates count rows, so a patient with more rows weighs more. The intervals count "
            "patients; the calibration study has not tried very unequal numbers of rows."
        )
    return found


def _tuning(key: str, method: Any) -> str:
    if not isinstance(method, Tuned):
        return label(key)
    grid = ParameterGrid(method.param_grid)
    return (
        f"{label(key)} ({in_words(sorted(grid[0]))} chosen from {len(grid)} settings by "
        f"{method.n_folds}-fold cross-validation)"
    )


def methods_paragraph(
    study: Study, plan: Plan, methods: Mapping[str, Any], margin: float = MARGIN
) -> tuple[str, list[str]]:
    """A paragraph for a manuscript, and the references that it cites."""
    design = plan.description
    if plan.with_replacement:
        design = (
            f"the out-of-bag predictions of {design}, with the .632+ error beside them "
            "(Efron and Tibshirani 1997)"
        )
    compared = [_tuning(key, method) for key, method in methods.items() if key != MAJORITY]
    rows, grouping = f"{len(study.y)} observations", "each observation was treated as independent"
    if study.patients is not None:
        rows += f" of {study.groups.max() + 1} patients"
        grouping = "a patient's observations were kept together"
    text = (
        f"We used {counted(study.X.shape[1], 'predictor')} to classify {rows} "
        f"({study.class_counts}). We compared the rule that always predicts the larger class with: "
        f"{'; '.join(compared)}. Performance was estimated from {design}. All methods saw the same "
        f"resamples, and {grouping}. "
        "Median imputation, one-hot encoding, standardisation and any tuning were "
        "repeated within each training set (for nested tuning, see Adler et al. 2008). Differences "
        "in error were tested with a t statistic whose variance follows from each patient's "
        "influence, as a test case and as a training case (clincompare's influence test, "
        "calibrated by simulation and on real cohorts), with adjustment for all pairs (Holm 1979) "
        "at the 5% level. Two methods were called equivalent if the 95% interval of their "
        f"difference lay within {_points(margin)} of zero. The 95% intervals for single methods "
        "are score intervals (Wilson 1927) on the effective number of patients. Intervals are not "
        f"adjusted for multiplicity. We used clincompare {VERSION} "
        f"(seed {plan.seed}) and scikit-learn {version('scikit-learn')} (Pedregosa et al. 2011)."
    )
    return text, sorted(full for short, full in REFERENCES.items() if short in text)
