"""A study as its readers are to see it: in the user's words, and not under its file's codes."""

from collections import Counter
from dataclasses import replace
from typing import Any

from ..data.labels import Label, label_of
from ..data.reading.cells import value_key
from ..data.study import Study

_ONLY_AFFIRMS = ("1", "yes", "y")  # Such a label says nothing without its column's name.


def names_of(study: Study) -> dict[Any, str]:
    """Each predictor's name in words. Two that have the same also get their headings."""
    words = {name: label_of(study.labels, name).words or str(name) for name in study.X}
    times_used = Counter(words.values())
    return {
        name: text if times_used[text] == 1 else f"{text} [{name}]" for name, text in words.items()
    }


def worded(study: Study) -> Study:
    """The study with its labels in place of its names. It is for showing, and never for a model.

    Its own `labels` keep what is left to say: units, references, and the words for a 0 and a 1.
    """
    names = names_of(study)
    X = study.X.copy()
    labels = {}
    for name, words in names.items():
        label = label_of(study.labels, name)
        if X[name].dtype == "category":
            X[name] = X[name].cat.rename_categories(label.levels)
            label = Label(reference=label.reference_in_words)
        labels[words] = replace(label, words="", unit=unit_of(study, name))
    return _with_outcome_worded(replace(study, X=X.set_axis(list(names.values()), axis=1)), labels)


def unit_of(study: Study, name: Any) -> str:
    """A column's unit, by its label or else by its cells."""
    return label_of(study.labels, name).unit or dict(study.units).get(name, "")


def with_unit(number: str, unit: str) -> str:
    """A number and any unit: "10 years", or "100 × 10⁹/L"."""
    return f"{number} × {unit}" if unit[:1].isdigit() else f"{number} {unit}".strip()


def _with_outcome_worded(study: Study, labels: dict[str, Label]) -> Study:
    label = label_of(study.labels, study.column)

    def in_words(members: tuple[str, ...]) -> str:
        return " or ".join(label.levels.get(member, member) for member in members)

    positive = in_words(study.selection.positive or (study.positive,))
    negative = in_words(study.selection.negative or (study.negative,))
    if label.words and not study.classes and value_key(positive) in _ONLY_AFFIRMS:
        positive, negative = label.words, f"no {label.words}"
    if follow_up := study.follow_up:
        competing = tuple(label.levels.get(each, each) for each in follow_up.timing.competing)
        timing = follow_up.timing._replace(competing=competing)
        study = study.with_outcome(replace(follow_up, name=positive, timing=timing))
        negative = f"no {positive}"
    if classes := study.classes:
        names = tuple(label.levels.get(name, name) for name in classes.names)
        study = study.with_outcome(replace(classes, names=names))
    column = label.words or study.column
    return replace(study, column=column, positive=positive, negative=negative, labels=labels)


def title_for(study: Study, lead: str = "") -> str:
    """A title for a study that has not been `worded`. Without a label it names the file's codes."""
    source = f"{lead} on {study.name}" if lead else study.name
    if study.classes:
        in_words = worded(study)
        return f"{source}: the risk of each {study.classes.noun} of '{in_words.column}'"
    if label_of(study.labels, study.column) == Label():
        return f"{source}: the risk that '{study.column}' is {study.target}"
    horizon = f" by {study.follow_up.timing.deadline}" if study.follow_up else ""
    return f"{lead or 'A prediction model'}: {worded(study).positive}{horizon}"
