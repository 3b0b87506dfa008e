"""What an own-data report compares. The command checks it with the notebook's own calls."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from .._checks import option, require_known
from .._text import quoted
from ..data.study import Study
from ..design import risks, rosters
from ..design.plan import Plan
from ..engine.comparison import compare
from ..engine.fitting import components
from ..engine.results import Results
from ..evaluation.decisions import require_margin
from ..evaluation.metrics import named, require_threshold
from .asked_tables import RANKINGS, columns_of
from .user_model import load_classifier, with_preparation

MOST_ROWS_FOR_SVM = 3_000


class Entry(NamedTuple):
    """A method, and the study with the columns that it sees."""

    method: Any
    study: Study


def entries(study: Study, asked: Mapping[str, Any]) -> dict[str, Entry]:
    """Everything that is to be compared, guessing last. `asked` has the report's options."""
    _check_question(asked)
    methods = rosters.for_report(asked["roster"], asked["methods"])
    if left_out(study, asked):
        del methods["svm"]
    if asked["model"]:
        name, mine = load_classifier(asked["model"])
        if name in (*rosters.SIMPLEST_FIRST, rosters.MAJORITY, "treat_all"):
            raise ValueError(f"{quoted(name)} is the key of a built-in method: rename yours.")
        methods[name] = risks.with_risks(with_preparation(mine, components(mine), study))
    found = {key: Entry(method, study) for key, method in methods.items()}
    if asked["score"]:
        score = columns_of(study.aside, asked["score"])
        unit = dict(study.units).get(score.columns[0], "")
        method = risks.existing_score(score.iloc[:, 0], unit)
        found[rosters.SCORE] = Entry(method, replace(study, X=score))
    if asked["recommend"]:
        require_known("method to recommend", asked["recommend"], found)
    return found | {rosters.MAJORITY: Entry(risks.guessing(study.y), study)}


def left_out(study: Study, asked: Mapping[str, Any]) -> list[str]:
    """A sentence on the default method that the table is too long for, unless it was named."""
    unnamed = (asked["roster"], asked["methods"]) == ("default", "all")
    if not unnamed or asked["recommend"] == "svm" or len(study.y) <= MOST_ROWS_FOR_SVM:
        return []
    return [
        f"The support vector machine was left out, since the table has over {MOST_ROWS_FOR_SVM:,} "
        f"rows and its time grows with their square. To have it, name it in {option('methods')}."
    ]


def _check_question(asked: Mapping[str, Any]) -> None:
    require_known("metric to rank by", asked["metric"], RANKINGS)
    require_margin(asked["margin"])
    if asked["threshold"] not in (None, ""):
        require_threshold(asked["threshold"])
    elif named(asked["metric"]).takes_threshold:
        raise ValueError(f"Ranking by {asked['metric']} needs {option('threshold')}.")


def compare_all(compared: Mapping[str, Entry], plan: Plan, **where: Any) -> Results:
    """`compare`, once for each set of columns, on the same resamples."""
    results = None
    for study in dict.fromkeys(entry.study for entry in compared.values()):
        methods = {key: entry.method for key, entry in compared.items() if entry.study is study}
        part = compare(methods, study, plan, **where)
        results = part if results is None else results.beside(part)
    assert results is not None
    return results
