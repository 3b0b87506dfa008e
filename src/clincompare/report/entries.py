"""What an own-data report compares, and how. The command checks it with the notebook's calls."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from .._checks import option, require_known
from .._text import quoted
from ..data.gaps import AUTO, MEDIAN, way_for
from ..data.reading.rules import without_rare_names
from ..data.study import Study
from ..design import risks, rosters
from ..design.plan import Plan, by_centre, plan_for_report
from ..design.regression.formula import formula
from ..design.weighted_fit import require_suits_study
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

    @property
    def shareable_study(self) -> Study:
        """The study without the names of levels that few patients have."""
        return without_rare_names(self.study)

    def fit_final(self, seed: int) -> Model:
        """The method fitted on all rows of that study."""
        return fit_final(self.method, self.shareable_study, seed)


def entries(study: Study, request: Request) -> dict[str, Entry]:
    """Everything that is to be compared, by key.

    The roster's methods come first, then the user's formula, classifier and existing score, if
    there are any, and guessing last. Each gives risks.
    """
    impute = way_to_impute(study, request.impute)
    methods = rosters.for_report(_roster_name(study, request), _roster_keys(request), impute)
    if left_out(study, request):
        del methods["svm"]
    compared = {key: Entry(method, study) for key, method in methods.items()}
    if request.formula:
        compared[rosters.FORMULA] = _formula_entry(request.formula, study, impute)
    if request.model:
        name, classifier = load_classifier(request.model)
        compared[name] = _users_entry(name, classifier, study, impute)
    if request.score:
        compared[rosters.SCORE] = _score_entry(request, study)
    for key, entry in compared.items():
        _require_suits(key, entry.method, study)
    if request.recommend:
        require_known("method to recommend", request.recommend, compared)
    compared[rosters.MAJORITY] = Entry(risks.guessing(study.y, study.event.weights), study)
    return compared


def way_to_impute(study: Study, asked: str) -> str:
    """What `way_for` gives. The other ways work column by column, too slowly for a wide table."""
    if not study.is_wide:
        return way_for(study.X, asked)
    if asked not in (AUTO, MEDIAN):
        raise ValueError(f"A wide table's gaps get the median, so leave out {option('impute')}.")
    return MEDIAN


def _roster_name(study: Study, request: Request) -> str:
    if study.is_wide and request.roster != "default":
        raise ValueError(
            f"The roster {quoted(request.roster)} does not suit {study.n_columns:,} predictors, so "
            f"leave out {option('roster')}. A classifier of your own can join with "
            f"{option('model')}."
        )
    return rosters.default_for(study) if request.roster == "default" else request.roster


def _roster_keys(request: Request) -> Any:
    """The methods that were named, apart from the formula, which no roster has."""
    if request.methods == "all" or not request.formula:
        return request.methods
    named = request.methods.split(",") if isinstance(request.methods, str) else request.methods
    return [key.strip() for key in named if key.strip() != rosters.FORMULA]


def _formula_entry(text: str, study: Study, impute: str) -> Entry:
    """It sees only its own columns. A term that the table cannot give is refused here."""
    references = {name: label.reference for name, label in study.labels.items() if label.reference}
    method = formula(text, impute, references)
    study = replace(study, X=study.X[method.columns_for(study.X)])
    n_terms = len(method.design_for(study.X).texts)
    n_cases = study.event.n_in_smaller_class
    if n_terms >= n_cases:
        raise ValueError(
            f"The formula has {n_terms} terms, and the smaller class only {n_cases} rows. Without "
            "a penalty they cannot be fitted: state fewer."
        )
    return Entry(method, study)


def _require_suits(key: str, method: Any, study: Study) -> None:
    """Refuse now a method that would fail on every resample, for the outcome's kind."""
    try:
        require_suits_study(method, study)
    except ValueError as error:
        message = f"{quoted(key)} cannot take part. {error}"
        if study.follow_up or study.classes:
            suited = rosters.for_report(rosters.default_for(study))
            message += f" These methods can: {', '.join(suited)}."
        raise ValueError(message) from error


def _users_entry(name: str, classifier: Any, study: Study, impute: str) -> Entry:
    if name in (*rosters.SIMPLEST_FIRST, rosters.MAJORITY, rosters.FORMULA, "treat_all"):
        raise ValueError(f"{quoted(name)} is the key of a built-in method: rename yours.")
    method = with_preparation(classifier, components(classifier), study, impute)
    return Entry(risks.with_risks(method, study), study)


def _score_entry(request: Request, study: Study) -> Entry:
    score = columns_of(study.aside, request.score)
    unit = dict(study.units).get(score.columns[0], "")
    _, weights = study.response.for_fit()
    method = risks.existing_score(
        score.iloc[:, 0], unit, weights is not None, bool(request.validate)
    )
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


def plan_for(study: Study, request: Any) -> Plan:
    """The bootstrap samples, or the folds, that a request of either kind asks for."""
    return plan_for_report(
        study, request.protocol, request.n_samples, request.n_folds, request.n_repeats, request.seed
    )


def plan_by_centre(study: Study, request: Request) -> Plan | None:
    """Each centre left out in turn, if the request names a column of centres."""
    return by_centre(study, request.seed) if request.centre else None


def check_design(study: Study, request: Request) -> None:
    """Refuse methods or resamples that cannot be had, by making them."""
    entries(study, request)
    plan_for(study, request)
    plan_by_centre(study, request)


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
