"""A formula and a term are data: text in a small grammar, with short messages for any fault."""

import numpy as np
import pandas as pd
import pytest

import clincompare as cc
from clincompare.design.regression import parsing, terms
from clincompare.design.regression.terms import Call, Column, Level, Number, Operation, Table

ROW = pd.DataFrame({"a": [2.0], "b": [8.0], "ph.ecog": [1.0], "Weight (kg)": [70.0]})
ROW[["CA-125", "class", "T stage", "größe"]] = [35.0, 3.0, "T1 (small)", ">=20 mm"]


def value(text):
    return parsing.term(text).values(Table(ROW, ROW))[0]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("A", 2),
        ("(b - 2) / 3 * a", 4),
        ("b - a - 1", 5),
        ("-a^2", -4),
        ("a^-1 + a**2", 4.5),
        ("a:b", 16),
        ("a × b − 1", 15),
        ("log(b) / ln(a)", 3),
        ("LOG10 (1e3 * a / 2) + log2(b)", 6),
        ("max(b - 5, 0)^3 + min(a, b)", 29),
        ("b >= 8", 1),
        ("a * (b < 8)", 0),
        ("I(a + 1)", 3),
        ("ph.ecog + class", 4),
        ("Weight (kg) / 10", 7),
        ("'CA-125' + `CA-125` + \"CA-125\"", 105),
        ("T stage = T1 (small)", 1),
        ("T stage[T1 (small)] * a", 2),
        ("größe=>=20 mm", 1),
        ("class == 3", 1),
        ("missing(a) + logit(1 / a)", 0),
    ],
)
def test_a_term_has_the_value_that_a_reader_would_give_it(text, expected):
    assert value(text) == pytest.approx(expected)


def random_term(rng, depth):
    kind = rng.integers(5 if depth else 3)
    if kind == 0:
        return Column(rng.choice(["a", "b", "CA-125", "Weight (kg)", "it's `odd`", "log", "2"]))
    if kind == 1:
        return Level("a", rng.choice(['say "hi"', "2", "a + b", "(", "007"]))
    if kind == 2:
        return Number(float(rng.choice([-1.5, 0, 3, 1e-7])))
    if kind == 3:
        return Call("max", (random_term(rng, depth - 1), random_term(rng, depth - 1)))
    symbol = rng.choice(list(terms.OPERATIONS))
    return Operation(random_term(rng, depth - 1), symbol, random_term(rng, depth - 1))


def test_any_term_is_read_back_as_it_was_written():
    rng = np.random.default_rng(0)
    for _ in range(500):
        term = Operation(Column("a"), "+", random_term(rng, depth=4))
        assert parsing.term(str(term)) == term, str(term)


def test_a_formula_expands_as_in_r():
    effects = parsing.effects("~ (a + b) * c + a:c + a + d:e")
    assert [":".join(map(str, effect)) for effect in effects] == [*"abc", "a:c", "b:c", "d:e"]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "at its end, a column's name is needed"),
        ("age +", "at its end"),
        ("age + + sex", "at '+ sex'"),
        ("log(age", "a closing bracket"),
        ("age, sex", "at ', sex', +, * or : is needed"),
        ("died ~ age", "only what follows the ~"),
        ("age - 1", "terms can only be added"),
        ("1 + age", "always an intercept"),
        ("splin(age)", "Did you mean 'spline'"),
        ("spline(age, 2)", "from 3 to 7"),
        ("spline(age, 60, 50, 70)", "rising order"),
        ("spline(age, sex)", "of one column"),
        ("log(spline(age))", "cannot stand inside"),
        ("log(age, 2)", "takes one value"),
        ("factor(age + 1)", "a column's name"),
        ("(" * 500 + "age" + ")" * 500, "nested too deeply"),
        ("*".join(f"x{number}" for number in range(30)), "over 500 interactions"),
        ("I(" + "-" * 3000 + "age)", "too many"),
        ("__import__('os').getcwd()", "Unknown function"),
        ("[x for x in age]", "a column's name is needed"),
    ],
    ids=range(20),
)
def test_a_wrong_formula_gets_a_short_message_that_names_the_cause(text, cause):
    with pytest.raises(ValueError) as refusal:
        cc.formula(text)
    assert cause in str(refusal.value) and len(str(refusal.value)) < 300
