"""MARS under changes of units, beside R, and beside a search by plain least squares."""

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, gaussian

import clincompare as cc
from clincompare import classifiers as c
from clincompare.classifiers._mars_forward import forward_pass, gcv, term_values
from clincompare.classifiers.discriminant import class_scores
from clincompare.data.cohorts import reference_samples

COLUMN = np.arange(62)
UNITS = {  # as in mars_units.R
    "given": lambda X: X,
    "shifted": lambda X: X + (COLUMN - 30),
    "tenth": lambda X: X / 10,
    "thousand": lambda X: X * 1000,
    "mixed": lambda X: X * 10.0 ** (COLUMN % 7 - 3),
    "large_mixed": lambda X: X * 10.0 ** (COLUMN % 3 + 2),
}


def name(term):
    return "".join(f"{j}{'+' if sign > 0 else '-'}" for j, sign, _ in sorted(term))


@pytest.mark.parametrize("sample", range(3))
@pytest.mark.parametrize("degree", [1, 2])
def test_units_change_the_predictions_only_where_they_change_rs(degree, sample, glaucoma):
    r = pd.read_csv(REFERENCE / "mars_units_r.csv", dtype={"classes": str})
    r = r[(r["degree"] == degree) & (r["sample"] == sample)].set_index("units")
    rows, ours = reference_samples()[sample], {}
    y = glaucoma.y[rows]
    for units, convert in UNITS.items():
        X = convert(glaucoma.X.to_numpy())
        terms = forward_pass(X[rows], class_scores(y), degree, 15).terms[1:]
        assert " ".join(map(name, terms)) == r.at[units, "terms"]
        ours[units] = tuple(c.FDAMARS(degree, 15).fit(X[rows], y).predict(X))
    assert 1 < r["classes"].nunique() < len(UNITS)
    for _, alike in r.groupby("classes"):
        assert len({ours[units] for units in alike.index}) == 1


def tied_table(seed):
    """Numbers, scores and rare marks, where several candidates often make the very same column."""
    X, y = gaussian(seed, n=120, p=8, shift=0.8)
    marks = X[:, 1:5] > 1.2
    return np.column_stack([X[:, 0], X[:, 5:].round(), marks, ~marks, X[:, 1] > 0.9]), y


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("degree", [1, 2])
def test_shifts_and_large_units_change_nothing(degree, seed):
    X, y = tied_table(seed)
    rng = np.random.default_rng(seed)
    shifted = X + rng.uniform(-50, 50, X.shape[1])
    for one, other in [(X, shifted), (1e3 * X, shifted * 10 ** rng.uniform(3, 6, X.shape[1]))]:
        first = c.FDAMARS(degree, 45).fit(one[:70], y[:70])
        second = c.FDAMARS(degree, 45).fit(other[:70], y[:70])
        assert list(map(name, first.terms_)) == list(map(name, second.terms_))
        np.testing.assert_allclose(first.predict_proba(one), second.predict_proba(other), atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("degree", [1, 2])
def test_no_units_matter_behind_the_preparation(degree, seed):
    X, y = tied_table(seed)
    rng = np.random.default_rng(seed)
    other = (X + rng.uniform(-50, 50, X.shape[1])) * 10 ** rng.uniform(-6, 6, X.shape[1])
    model = cc.prepared(c.FDAMARS(degree, 45))
    risks = [model.fit(Z[:70], y[:70]).predict_proba(Z) for Z in (X, other)]
    np.testing.assert_allclose(*risks, atol=1e-6)


def outside(terms, X, column):
    """The sum of squares that least squares on `terms` leaves of `column`."""
    basis = np.array([term_values(term, X) for term in terms]).T
    return ((column - basis @ np.linalg.lstsq(basis, column)[0]) ** 2).sum()


def plain_steps(terms, X, degree):
    """Each set of terms that may be added, and whether it has a knot. `X` must have no ties."""
    n, p = X.shape
    for parent in (term for term in terms if len(term) < degree):
        values, used = term_values(parent, X), {j for j, _, _ in parent}
        span = int(-np.log2(-np.log(0.95) / (p * np.count_nonzero(values))) / 2.5)
        end = int(3 - np.log2(0.05 / p))
        for j in sorted(set(range(p)) - used):
            order = X[:, j].argsort()
            linear = [(*parent, (j, 1, X[order[0], j]))]
            taken = any({i for i, _, _ in term} == used | {j} for term in terms)
            if taken or outside(terms, X, values * X[:, j]) <= 0.01:
                linear = []
            yield linear, False
            for rank in range(end, n - end + 1):
                if rank % span == 0 and values[order[rank]] > 0:
                    pair = [(*parent, (j, sign, X[order[rank - 1], j])) for sign in (1, -1)]
                    hinge = term_values(pair[0], X)
                    if outside(terms + linear, X, hinge) > 0.01 * n * hinge.var():
                        yield pair[: 1 + len(linear)], True


def plain_forward_pass(X, target, degree, n_steps):
    terms, gain = [()], np.inf
    for _ in range(n_steps):
        rss = outside(terms, X, target)
        ceiling = 2 * gain
        gain = 0
        best = []
        for added, has_knot in plain_steps(terms, X, degree):
            found = rss - outside(terms + added, X, target)
            if found > gain * (1 + 1e-9) and (found <= ceiling or not has_knot):
                gain, best = found, added
        terms += best
    return terms


@pytest.mark.parametrize("scale", [1, 0.05])
@pytest.mark.parametrize("degree", [1, 2, 3])
def test_both_passes_against_plain_least_squares(degree, scale):
    X, y = gaussian(degree, n=90, p=3)
    X, target = X * [1, scale, scale], class_scores(y)
    terms = plain_forward_pass(X, target, degree, 6)
    assert forward_pass(X, target, degree, 13).terms == terms
    path = [terms]
    while len(terms) > 1:
        smaller = []
        for position in range(1, len(terms)):
            smaller.append(terms[:position] + terms[position + 1 :])
        terms = min(smaller, key=lambda kept: outside(kept, X, target))
        path.append(terms)
    best = min(path, key=lambda kept: gcv(outside(kept, X, target), len(kept), 90, degree))
    assert c.FDAMARS(degree, 13).fit(X, y).terms_ == best


@pytest.mark.parametrize("degree", [1, 2])
def test_mars_weights_are_least_squares_on_its_terms(degree):
    X, y = gaussian(n=200)
    model = c.FDAMARS(degree, 21).fit(X, y)
    basis = np.array([term_values(term, X) for term in model.terms_]).T
    np.testing.assert_allclose(model.weights_, np.linalg.lstsq(basis, (y - y.mean()) / y.std())[0])
    assert max(map(len, model.terms_)) == degree
