"""The default test's variance, against `docs/inference.md` in plain loops and against the truth."""

import tracemalloc

import numpy as np
import pytest
from helpers import line_study, toy_study
from scipy import stats

import clincompare as cc
from clincompare.evaluation import estimates, inference
from clincompare.studies.test_calibration.populations import Population
from clincompare.studies.test_calibration.simulation import Setting

PLANS = {
    "bootstrap": lambda study, seed: cc.bootstrap(study, 50, seed),
    "folds": lambda study, seed: cc.cross_validation(study, 5, 10, seed),
}


def measure(metric, study, risks):
    return estimates.measure(metric, study.y, risks.round(), risks)


def by_hand_expansion(metric, y, cells):
    tested = [(b, i) for b, i in np.ndindex(cells.shape) if not np.isnan(cells[b, i])]
    rows, resamples = {i for _, i in tested}, {b for b, _ in tested}
    others = {(b, i): [cells[c, j] for c, j in tested if j == i and c != b] for b, i in tested}
    weight = {}
    for b, i in tested:
        like = sum(c == b and y[j] == y[i] for c, j in tested)
        weight[b, i] = {
            "error": 1 / (len(rows) * (len(others[b, i]) + 1)),
            "sensitivity": 1 / len(tested),
            "auc": 1 / (len(resamples) * like),
        }[metric]
    estimate = sum(weight[k] * cells[k] for k in tested) / sum(weight.values())
    u, W = np.zeros(len(y)), np.zeros(cells.shape)
    for b, i in tested:
        u[i] += weight[b, i] * (cells[b, i] - estimate)
        twice = (np.nanmean(cells[b, y == 1]) - estimate) / 2 if metric == "auc" else 0
        if others[b, i]:
            W[b, i] = weight[b, i] * (cells[b, i] - np.mean(others[b, i]) - twice)
    return estimate, u, W, (~np.isnan(cells)).sum(axis=0)


@pytest.mark.parametrize("metric", ["error", "sensitivity", "auc"])
@pytest.mark.parametrize("seed", range(3))
def test_the_manuals_formulas_with_patients_and_failed_fits(metric, seed):
    rng = np.random.default_rng(seed)
    patients = rng.integers(30, size=45)
    study = line_study(rng.normal(size=45), patients % 2, patients)
    plan, y, groups = cc.bootstrap(study, 12, seed), study.y, study.groups
    drift, hardness = rng.normal(size=(2, 12, 1)), rng.normal(size=(2, 1, 45))
    risks = stats.norm.cdf(y - 0.5 + drift + hardness + rng.normal(size=(2, 12, 45)) / 2)
    risks[:, plan.counts > 0] = risks[0, 3] = risks[1, 7] = np.nan
    a, b = (measure(metric, study, each) for each in risks)

    first, second = (by_hand_expansion(metric, y, each.cells) for each in (a, b))
    estimate, u, W = (p - q for p, q in zip(first[:3], second[:3], strict=True))
    times, shared = np.minimum(first[3], second[3]), ~np.isnan(a.cells - b.cells)
    n = min(len(set(groups[s & shared.any(axis=0)])) for s in a.strata)
    B, f, e = shared.any(axis=1).sum(), (plan.counts == 0).mean(), W.sum(axis=1)
    members, c = [groups == g for g in set(groups)], 1 - 1 / times[times > 1].mean()
    P, once = (sum(v[m].sum() ** 2 for m in members) * n / (n - 1) for v in (u, u * (times == 1)))
    C = max(-2 / f * sum(e[r] * u[test].sum() for r, test in enumerate(plan.test)), 0)
    R, S = c * (e**2).sum(), c * sum((W[:, m].sum(axis=1) ** 2).sum() for m in members)
    M, s = max(R - S, 0), P / (P + B * S)
    scale, least, again = {"error": (2.5, 0, 1), "sensitivity": (2.5, 0.6, 2), "auc": (1, 0, 1)}[
        metric
    ]
    kappa = max(scale * s * (M / R) ** 2, least)
    variance = P + C + R + again * once + (1 - s) * P / 4 + kappa * (1 - f) / f * B * M

    found = inference.paired_test(a.minus(b), plan)
    p = 2 * stats.t.sf(abs(estimate) / np.sqrt(variance), n - 1)
    assert (found.difference, found.p) == pytest.approx((estimate, p))


def test_the_auc_of_fixed_scores_has_delongs_standard_error():
    study = toy_study(n=300)
    y, plan = study.y, cc.cross_validation(study, 5, 20)
    scores = [stats.norm.cdf(study.X[column].to_numpy()) for column in (0, 2)]
    beats = [s[y == 1][:, None] > s[y == 0] for s in scores]
    gap = 1.0 * beats[0] - beats[1]
    delong = np.sqrt(sum(gap.mean(axis).var(ddof=1) / gap.shape[1 - axis] for axis in (0, 1)))
    a, b = (measure("auc", study, np.where(plan.held_out, s, np.nan)) for s in scores)
    assert np.sqrt(inference.influence(a.minus(b), plan).variance) == pytest.approx(delong, rel=0.1)


@pytest.mark.parametrize("metric", ["error", "auc"])
@pytest.mark.parametrize("plan_name", PLANS)
def test_on_real_patients_the_interval_is_neither_wide_nor_narrow(plan_name, metric):
    population, found = Population("flchain", 200, methods=("lda", "rpart")), []
    for seed in range(120):
        rng = np.random.default_rng(seed)
        study = population.draw(rng)
        plan = PLANS[plan_name](study, seed)
        a, b = (
            measure(metric, study, r) for r in population.risks(study, plan.counts, rng).values()
        )
        found.append(inference.paired_test(a.minus(b), plan))
    gap, low, high, _ = np.transpose(found)
    assert 0.9 < (high - low).mean() / (3.92 * gap.std()) < 1.45
    assert ((low < gap.mean()) & (gap.mean() < high)).mean() > 0.9


@pytest.mark.parametrize("plan_name", PLANS)
def test_sensitivity_is_covered_without_any_signal(plan_name):
    setting, rng, covered = Setting("lda", shifts=(0, 0)), np.random.default_rng(0), []
    for seed in range(150):
        study = setting.draw(rng)
        plan = PLANS[plan_name](study, seed)
        risks = np.where(plan.held_out, setting.scores(study, plan.counts, study)[0], np.nan)
        _, low, high = inference.interval("sensitivity", measure("sensitivity", study, risks), plan)
        covered.append(low < 0.5 < high)  # The truth, by symmetry.
    assert np.mean(covered) >= 0.9


def test_with_a_signal_folds_still_give_a_useful_sensitivity():
    setting = Setting("lda")
    study = setting.draw(np.random.default_rng(0))
    plan = PLANS["folds"](study, 0)
    risks = np.where(plan.held_out, setting.scores(study, plan.counts, study)[0], np.nan)
    _, low, high = inference.interval("sensitivity", measure("sensitivity", study, risks), plan)
    assert high - low < 0.25


@pytest.mark.parametrize("metric", ["error", "auc"])
def test_memory_does_not_grow_with_the_square_of_the_rows(metric):
    study = toy_study(n=20_000)
    plan = cc.bootstrap(study, 10)
    risks = np.where(plan.held_out, np.random.default_rng(0).random((2, 10, 20_000)), np.nan)
    a, b = (measure(metric, study, each) for each in risks)
    tracemalloc.start()
    inference.paired_test(a.minus(b), plan)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * risks[0].nbytes  # One table of rows by rows would be 2,000 times.
