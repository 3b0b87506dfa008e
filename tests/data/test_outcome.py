from dataclasses import replace

import numpy as np
import pytest
from helpers import toy_study

from clincompare.data.outcome import TwoClasses


def test_two_classes_are_one_event_and_their_own_strata():
    outcome = TwoClasses([0, 1, 1], [2, 1, 1], "ill").take(np.array([0, 0, 2]))
    (event,) = outcome.events()
    assert (event.name, list(event.truth), event.prevalence) == ("ill", [0, 0, 1], 0.2)
    assert list(outcome.strata()) == [0, 0, 1]
    assert [list(part) for part in outcome.for_fit()] == [[0, 0, 1], [2, 2, 1]]


@pytest.mark.parametrize(
    "weights, message",
    [
        ([1, 1], "each of the 3 rows, not 2"),
        ([1, -1, 1], "Row 1 has the weight -1"),
        ([1, 1, np.nan], "Row 2 has the weight nan"),
        ([np.inf, 1, 1], "Row 0 has the weight inf"),
    ],
)
def test_faulty_weights_are_refused(weights, message):
    with pytest.raises(ValueError, match=message):
        TwoClasses([0, 1, 1], weights)


def test_a_study_keeps_the_released_meaning_of_y_and_outcome():
    study = replace(toy_study(), column="dx", positive="ill", negative="well")
    assert study.outcome == ("dx", "ill", "well") and study.event.name == "ill"
    assert list(replace(study, y=1 - study.y).event.truth) == list(1 - study.y)


def test_y_cannot_part_from_an_outcome_that_was_given():
    study = toy_study()
    weighted = study.with_outcome(TwoClasses(study.y, 1 + study.y))
    assert replace(weighted, name="other").event.weights.max() == 2
    with pytest.raises(ValueError, match="with_outcome"):
        replace(weighted, y=1 - study.y)
