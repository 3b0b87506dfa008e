"""What an own-data report compares, and how. The command checks it with the notebook's calls."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from .._checks import option, require_known
from .._text import quoted
from ..data.reading.rules import without_rare_names
from ..data.study import Study
from ..design import risks, rosters
from ..design.plan import Plan, plan_for_report
from ..design.weighted_fit import require_suits
from ..engine.comparison import compare
from ..engine.fitting import components
from ..engine.model import Model, fit_final
from ..engine.results import Results
from .asked_tables import columns_of
from .request import Request
from .user_model import load_classifier, with_preparation

MOST_ROWS_FOR_SVM = 3_000


class Entry(NamedTuple):
    """A method, and the study with the columns that it sees."""

    method: Any
    study: Study

    def fit_final(self, seed: int) -> Model:
        """The method fitted on all rows, without the names of levels that few patients have."""
        return fit_final(self.method, without_rare_names(self.study), seed)


def entries(study: Study, request: Request) -> dict[str, Entry]:
    """Everything that is to be compared, by key.

    The roster's methods come first, then the user's classifier and the existing score, if there
    are any, and guessing last. Each gives risks.
    """
    methods = rosters.for_report(_roster_name(study, request), request.methods)
    if left_out(study, request):
        del methods["svm"]
    compared = {key: Entry(method, study) for key, method in methods.items()}
    if request.model:
        name, classifier = load_classifier(request.model)
        compared[name] = _users_entry(name, classifier, study)
    if request.score:
        compared[rosters.SCORE] = _score_entry(request.score, study)
    for key, entry in compared.items():
        _require_suits(key, entry.method, study)
    if request.recommend:
        require_known("method to recommend", request.recommend, compared)
    compared[rosters.MAJORITY] = Entry(
        risks.guessing(study.event.truth, study.event.weights), study
    )
    return compared


def _roster_name(study: Study, request: Request) -> str:
    return rosters.default_for(study) if request.roster == "default" else request.roster


def _require_suits(key: str, method: Any, study: Study) -> None:
    """Refuse now a method that would fail on every resample, for the outcome's kind."""
    _, weights = study.response.for_fit()
    try:
        require_suits(method, weights, study.follow_up)
    except ValueError as error:
        message = f"{quoted(key)} cannot take part. {error}"
        if study.follow_up:
            message += f" These methods can: {', '.join(rosters.follow_up())}."
        raise ValueError(message) from error


def _users_entry(name: str, classifier: Any, study: Study) -> Entry:
    if name in (*rosters.SIMPLEST_FIRST, rosters.MAJORITY, "treat_all"):
        raise ValueError(f"{quoted(name)} is the key of a built-in method: rename yours.")
    method = with_preparation(classifier, components(classifier), study)
    return Entry(risks.with_risks(method), study)


def _score_entry(column: str, study: Study) -> Entry:
    score = columns_of(study.aside, column)
    unit = dict(study.units).get(score.columns[0], "")
    _, weights = study.response.for_fit()
    method = risks.existing_score(score.iloc[:, 0], unit, weighted=weights is not None)
    return Entry(method, replace(study, X=score))


def left_out(study: Study, request: Request) -> list[str]:
    """A sentence on the default method that the table is too long for, unless it was named."""
    is_default = _roster_name(study, request) == "default" and request.methods == "all"
    if not is_default or request.recommend == "svm" or len(study.y) <= MOST_ROWS_FOR_SVM:
        return []
    return [
        f"The support vector machine was left out, since the table has over {MOST_ROWS_FOR_SVM:,} "
        f"rows and its time grows with their square. To have it, name it in {option('methods')}."
    ]


def plan_for(study: Study, request: Request) -> Plan:
    """The bootstrap samples, or the folds, that the request asks for."""
    return plan_for_report(
        study, request.protocol, request.n_samples, request.n_folds, request.n_repeats, request.seed
    )


def compare_all(compared: Mapping[str, Entry], plan: Plan, **where: Any) -> Results:
    """`compare`, once for each set of columns, on the same resamples.

    `where` goes to `compare`: `n_jobs`, `cache`, `scheduler` and `progress`.
    """
    methods_by_study: dict[Study, dict[str, Any]] = {}
    for key, entry in compared.items():
        methods_by_study.setdefault(entry.study, {})[key] = entry.method
    parts = []
    for study, methods in methods_by_study.items():
        parts.append(compare(methods, study, plan, **where))
    results = parts[0]
    for part in parts[1:]:
        results = results.beside(part)
    return results
