"""The conclusion and the Methods of version 0.1.0's report, which compared methods by error."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import ParameterGrid

from .._paths import VERSION
from .._text import counted, in_words, quoted
from ..data.study import Study
from ..design.plan import Plan
from ..design.rosters import MAJORITY
from ..design.tuning import Tuned
from ..engine.results import Results
from ..evaluation import decisions
from ..evaluation.decisions import ALPHA, MARGIN, against
from ..report.exhibits.performance import with_intervals
from ..report.prose import references
from ..report.prose.cautions import SPOILT, reservation
from ..report.prose.references import cited_in
from ..report.screening.leaks import Leak, find_leaks
from ..reporting.intervals import Writer, interval_text
from ..reporting.names import label

REFERENCES = references.REFERENCES | {
    "Efron and Tibshirani 1997": "Efron B, Tibshirani R. Improvements on cross-validation: the "
    ".632+ bootstrap method. J Am Stat Assoc 1997;92:548-560.",
    "Adler et al. 2008": "Adler W, Peters A, Lausen B. Comparison of classifiers applied to "
    "confocal scanning laser ophthalmoscopy data. Methods Inf Med 2008;47:38-46.",
    "Wilson 1927": "Wilson EB. Probable inference, the law of succession, and statistical "
    "inference. J Am Stat Assoc 1927;22:209-212.",
}


def _names(keys: Iterable[str]) -> str:
    return in_words([label(key) for key in keys])


def _with_interval(row: pd.Series, write: Writer) -> str:
    return interval_text(row["low"], row["high"], write, row["estimate"], named=True)


def as_ranges(intervals: pd.DataFrame, scale: float = 100, decimals: int = 1) -> pd.Series:
    """Each estimate with its interval, as "12.3 (8.1 to 17.0)"; missing where there is none."""
    return with_intervals(scale * intervals, decimals)


def ranked(results: Results, differences: pd.DataFrame) -> list[str]:
    """The methods that were tested, lowest error first, without the majority rule."""
    tested = {*differences["method_a"], *differences["method_b"]} - {MAJORITY}
    errors = results.intervals("error")["estimate"].sort_values(kind="stable")
    return [method for method in errors.index if method in tested]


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


def _findings(
    study: Study, results: Results, differences: pd.DataFrame, margin: float
) -> list[str]:
    methods = ranked(results, differences)
    n_patients = study.groups.max() + 1
    failed = [method for method in results.methods if method not in (*methods, MAJORITY)]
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
    best = errors.index[0]
    n = len(errors)
    if n == 1:
        return f"{label(best)} misclassifies about {errors[best]:.0%} of cases."
    if (judged["verdict"] == "equivalent").all():
        return f"These {n} methods are equivalent: their errors are within {_points(margin)}."
    if not judged["verdict"].isin(["better", "worse"]).any():
        return f"These {n} methods cannot be told apart on {n_patients} patients."
    worse = _with_verdict(judged, best, "worse").index
    equivalent = _with_verdict(judged, best, "equivalent").index
    undecided = _with_verdict(judged, best, "undecided").index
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
    doubtful = [method for method in errors.index if method not in (*contenders, *worse)]
    if doubtful:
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
    equivalent = _with_verdict(judged, best, "equivalent")
    if not equivalent.empty:
        yield (
            f"The error of {_names(equivalent.index)} is within {_points(margin)} of that of "
            f"{label(best)}. If that does not matter, choose on simplicity."
        )
    undecided = _with_verdict(judged, best, "undecided").dropna(subset="low")
    if not undecided.empty:
        lowest = 100 * undecided["low"].min()
        highest = 100 * undecided["high"].max()
        text = (
            "Not being told apart is not being equal. The intervals allow the error of "
            f"{_names(undecided.index)} to be from "
            f"{interval_text(lowest, highest, '{:+.1f}'.format)} points from that of {label(best)}."
        )
        needed = undecided["patients"].dropna().sort_values(kind="stable")
        sizes = [f"{n:,} for {label(method)}" for method, n in needed.items()]
        if sizes:
            text += (
                " The number of patients needed to show a difference, or equivalence within "
                f"{_points(margin)}, is roughly {in_words(sizes)}. It is often more."
            )
        yield text


def _performance(study: Study, results: Results, best: str) -> str:
    error = results.intervals("error").loc[best]
    sensitivity = results.intervals("sensitivity").loc[best]
    specificity = results.intervals("specificity").loc[best]
    auc = results.intervals("auc").loc[best]
    text = (
        f"{label(best)} had the lowest error, {_with_interval(error, '{:.1%}'.format)}. "
        f"It recognised {sensitivity['estimate']:.0%} of the {quoted(study.positive)} and "
        f"{specificity['estimate']:.0%} of the {quoted(study.negative)} cases."
    )
    if not np.isnan(auc["estimate"]):
        text += f" Its AUC is {_with_interval(auc, '{:.2f}'.format)}, where 0.5 is chance."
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
    compared = []
    for key, method in methods.items():
        if key != MAJORITY:
            compared.append(_tuning(key, method))
    rows = f"{len(study.y)} observations"
    grouping = "each observation was treated as independent"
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
    return text, cited_in(text, REFERENCES)
