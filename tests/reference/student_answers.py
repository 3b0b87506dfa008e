"""Right and wrong answers to the exercises, all model-written.

Those to lessons 1 to 9 come from the students' copy alone. Those to lesson 10 were written with
sight of its key.
"""

import math
from itertools import accumulate, count

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.preprocessing import StandardScaler

RIGHT, WRONG = {}, {}

# Lesson 1

RIGHT["error_rate"] = [
    lambda t, p: np.mean(t != p),
    lambda t, p: sum(int(a != b) for a, b in zip(t, p, strict=True)) / len(t),
    lambda t, p: 1 - metrics.accuracy_score(t, p),
    lambda t, p: pd.Series(t).ne(pd.Series(p)).mean(),
]
WRONG["error_rate"] = [
    lambda t, p: np.mean(t == p),  # accuracy
    lambda t, p: abs(np.mean(t - p)),  # misses and false alarms cancel
    lambda t, p: np.mean(t > p),  # misses only
    lambda t, p: 1 - metrics.balanced_accuracy_score(t, p),  # weighs the classes equally
    lambda t, p: round(np.mean(t != p), 2),  # rounded
]

RIGHT["patients_needed"] = [
    lambda e, se: e * (1 - e) / se**2,
    lambda e, se: (math.sqrt(e - e * e) / se) ** 2,
    lambda e, se: stats.bernoulli.var(e) / np.square(se),
]
WRONG["patients_needed"] = [
    lambda e, se: math.ceil(e * (1 - e) / se**2),  # rounded up
    lambda e, se: round(e * (1 - e) / se**2),  # rounded
    lambda e, se: e * (1 - e) / se,  # no square
    lambda e, se: e * (1 - e) / se**2 + 1,  # n - 1 in the formula
    lambda e, se: 0.25 / se**2,  # always the worst case
]

RIGHT["pooled_error"] = [
    lambda e, n: np.average(e, weights=n),
    lambda e, n: float(sum(a * b for a, b in zip(e, n, strict=True)) / sum(n)),
    lambda e, n: e @ n / n.sum(),
    lambda e, n: pd.Series(e).repeat(n).mean(),
]
WRONG["pooled_error"] = [
    lambda e, n: np.mean(e),  # ignores the sizes
    lambda e, n: np.mean(e * n),  # divides by the number of folds
    lambda e, n: np.average(e, weights=1 / n),  # weights upside down
    lambda e, n: np.average(e, weights=n.sum() - n),  # weighs by training size
    lambda e, n: np.average(e[e > 0], weights=n[e > 0]),  # drops faultless folds
]


# Lesson 2


def _out_of_bag_by_mask(sample, n):
    left = np.ones(n, bool)
    left[sample] = False
    return np.flatnonzero(left)


RIGHT["out_of_bag_rows"] = [
    lambda s, n: np.setdiff1d(np.arange(n), s),
    lambda s, n: [row for row in range(n) if row not in s],
    lambda s, n: sorted(set(range(n)) - set(s)),
    _out_of_bag_by_mask,
]
WRONG["out_of_bag_rows"] = [
    lambda s, n: np.setdiff1d(np.arange(n - 1), s),  # never the last row
    lambda s, n: np.setdiff1d(np.arange(1, n), s),  # never row 0
    lambda s, n: np.flatnonzero(np.bincount(s) == 0),  # stops at the largest row drawn
    lambda s, n: list(set(range(n)) - set(s)),  # a set's order need not rise
    lambda s, n: [row for row in range(n) if row not in s] or None,  # None for empty
]

RIGHT["no_information_rate"] = [
    lambda p, q: p * (1 - q) + (1 - p) * q,
    lambda p, q: p + q - 2 * p * q,
    lambda p, q: 1 - np.dot([p, 1 - p], [q, 1 - q]),
]
WRONG["no_information_rate"] = [
    lambda p, q: p * q + (1 - p) * (1 - q),  # agreement
    lambda p, q: 2 * p * (1 - p),  # assumes q equals p
    lambda p, q: min(p, 1 - p),  # the majority rule's error
    lambda p, q: p + q - p * q,  # overlap taken off once
    lambda p, q: min(0.5, p + q - 2 * p * q),  # capped at a half
]


def _overfitting_by_cases(apparent, oob, gamma):
    if oob <= apparent or gamma <= apparent:
        return 0
    if oob >= gamma:
        return 1
    return (oob - apparent) / (gamma - apparent)


RIGHT["relative_overfitting"] = [
    _overfitting_by_cases,
    lambda a, o, g: min(1, (o - a) / (g - a)) if min(o, g) > a else 0.0,
    lambda a, o, g: np.clip((o - a) / (g - a), 0, 1) if g > a else 0,
    lambda a, o, g: np.where(g > a, np.interp(o, [a, g], [0, 1]), 0),
]
WRONG["relative_overfitting"] = [
    lambda a, o, g: (o - a) / (g - a) if min(o, g) > a else 0,  # no cap
    lambda a, o, g: np.clip((o - a) / (g - a), 0, 1) if g != a else 0,  # two negatives cancel
    lambda a, o, g: min(1, (o - a) / (g - a)) if min(o, g) >= a else 0,  # divides by zero
    lambda a, o, g: (o - a) / (g - a) if a < o < g else 0,  # 0 from gamma up
    lambda a, o, g: np.interp(o, [a, g], [0, 1]),  # the lesson's line; 1 for a useless rule
]

# Lesson 3

RIGHT["scale_test_rows"] = [
    lambda a, b: (b - np.mean(a)) / np.std(a),
    lambda a, b: np.array([(value - sum(a) / len(a)) / np.std(a) for value in b]),
    lambda a, b: StandardScaler().fit(a[:, None]).transform(b[:, None]).ravel(),
    lambda a, b: pd.Series(b).sub(a.mean()).div(pd.Series(a).std(ddof=0)),
]
WRONG["scale_test_rows"] = [
    lambda a, b: (b - b.mean()) / b.std(),  # the test rows' own figures
    lambda a, b: (b - np.r_[a, b].mean()) / np.r_[a, b].std(),  # all rows pooled
    lambda a, b: (b - a.mean()) / a.std(ddof=1),  # not np.std's default
    lambda a, b: (b - b.mean()) / a.std(),  # the mean leaks
    lambda a, b: b - a.mean() / a.std(),  # missing brackets
]

RIGHT["leaked_share"] = [
    lambda a, b: sum(patient in a for patient in b) / len(b),
    lambda a, b: np.isin(b, a).mean(),
    lambda a, b: pd.Series(b).isin(set(a)).mean(),
]
WRONG["leaked_share"] = [
    lambda a, b: len(set(a) & set(b)) / len(set(b)),  # patients, not rows
    lambda a, b: len(set(a) & set(b)) / len(b),  # patients over rows
    lambda a, b: np.isin(a, b).mean(),  # swapped
    lambda a, b: sum(a.count(patient) for patient in b) / len(b),  # counts each training row
    lambda a, b: np.mean([patient in " ".join(a) for patient in b]),  # p1 matches p10
]


def _folds_by_dict(ids, n_folds):
    fold = {patient: i % n_folds for i, patient in enumerate(sorted(set(ids)))}
    return [fold[patient] for patient in ids]


RIGHT["folds_by_patient"] = [
    _folds_by_dict,
    lambda ids, k: np.unique(ids, return_inverse=True)[1] % k,
    lambda ids, k: (pd.Series(ids).rank(method="dense") - 1) % k,
    lambda ids, k: tuple(sorted(set(ids)).index(patient) % k for patient in ids),
]
WRONG["folds_by_patient"] = [
    lambda ids, k: ids % k,  # the id itself
    lambda ids, k: pd.factorize(ids)[0] % k,  # order of first appearance
    lambda ids, k: stats.rankdata(ids, "dense") % k,  # numbered from 1
    lambda ids, k: np.searchsorted(np.sort(ids), ids) % k,  # repeats skip numbers
    lambda ids, k: np.unique(ids.astype(str), return_inverse=True)[1] % k,  # sorted as text
]


# Lesson 4


def _rates_by_table(truth, predicted):
    cleared, alarms, misses, hits = metrics.confusion_matrix(truth, predicted).ravel()
    return [hits / (hits + misses), cleared / (cleared + alarms)]


RIGHT["sensitivity_and_specificity"] = [
    lambda t, p: (p[t == 1].mean(), 1 - p[t == 0].mean()),
    _rates_by_table,
    lambda t, p: metrics.recall_score(t, p, labels=[1, 0], average=None),
    lambda t, p: pd.Series(t == p).groupby(t).mean().loc[[1, 0]],
]
WRONG["sensitivity_and_specificity"] = [
    lambda t, p: metrics.recall_score(t, p, average=None),  # specificity first
    lambda t, p: (t[p == 1].mean(), 1 - t[p == 0].mean()),  # predictive values
    lambda t, p: (p[t == 1].mean(), p[t == 0].mean()),  # false-alarm rate
    lambda t, p: (np.mean(t * p), np.mean((1 - t) * (1 - p))),  # shares of everybody
    lambda t, p: np.diag(pd.crosstab(t, p, normalize="index"))[::-1],  # needs both calls
]


def _auc_by_loops(cases, others):
    wins = 0
    for case in cases:
        for other in others:
            if case > other:
                wins += 1
            elif case == other:
                wins += 0.5
    return wins / (len(cases) * len(others))


RIGHT["auc"] = [
    _auc_by_loops,
    lambda a, b: np.mean(a[:, None] > b) + np.mean(a[:, None] == b) / 2,
    lambda a, b: metrics.roc_auc_score([1] * len(a) + [0] * len(b), np.r_[a, b]),
    lambda a, b: stats.mannwhitneyu(a, b).statistic / len(a) / len(b),
]
WRONG["auc"] = [
    lambda a, b: np.mean(a[:, None] > b),  # a tie counts 0
    lambda a, b: np.mean(a[:, None] >= b),  # a tie counts 1
    lambda a, b: max(_auc_by_loops(a, b), _auc_by_loops(b, a)),  # never under a half
    lambda a, b: np.sum(a[:, None] > b) / np.sum(a[:, None] != b),  # drops tied pairs
    lambda a, b: _auc_by_loops(set(a), set(b)),  # repeated scores count once
]

RIGHT["best_cut"] = [
    lambda miss, alarm: alarm / (miss + alarm),
    lambda miss, alarm: 1 / (1 + miss / alarm),
    lambda miss, alarm: expit(np.log(alarm) - np.log(miss)),
]
WRONG["best_cut"] = [
    lambda miss, alarm: miss / (miss + alarm),  # swapped
    lambda miss, alarm: alarm / miss,  # odds
    lambda miss, alarm: 1 / (1 + miss),  # a false alarm always costs 1
    lambda miss, alarm: min(miss, alarm) / (miss + alarm),  # a miss is always the worse
]


def _npv_by_counting(sensitivity, specificity, prevalence):
    cases, others = 1000 * prevalence, 1000 * (1 - prevalence)
    misses, cleared = cases - cases * sensitivity, others * specificity
    return cleared / (cleared + misses)


RIGHT["negative_predictive_value"] = [
    _npv_by_counting,
    lambda se, sp, p: sp * (1 - p) / (sp * (1 - p) + (1 - se) * p),
    lambda se, sp, p: 1 - (1 - se) * p / np.dot([1 - se, sp], [p, 1 - p]),
]
WRONG["negative_predictive_value"] = [
    lambda se, sp, p: se * p / (se * p + (1 - sp) * (1 - p)),  # the positive one
    lambda se, sp, p: _npv_by_counting(sp, se, p),  # rates swapped
    lambda se, sp, p: sp / (sp + 1 - se),  # ignores the prevalence
    lambda se, sp, p: _npv_by_counting(1 - se, sp, p),  # hits for misses
    lambda se, sp, p: 1 - _npv_by_counting(se, sp, p),  # the share missed
]


# Lesson 5


def _chi_square(ranks, blocks, k, centre):
    return 12 * blocks / (k * (k + 1)) * np.sum((ranks.mean(axis=0) - centre) ** 2)


def _friedman_from_ranks(ranks):
    return _chi_square(ranks, *ranks.shape, (ranks.shape[1] + 1) / 2)


def _friedman_by_rank_sums(table):
    blocks, k = table.shape
    sums = [sum(sorted(row).index(row[j]) + 1 for row in table) for j in range(k)]
    return 12 / (blocks * k * (k + 1)) * sum(s * s for s in sums) - 3 * blocks * (k + 1)


RIGHT["friedman_statistic"] = [
    lambda t: _friedman_from_ranks(stats.rankdata(t, axis=1)),
    lambda t: _friedman_from_ranks(pd.DataFrame(t).rank(axis=1)),
    lambda t: stats.friedmanchisquare(*t.T).statistic,
    _friedman_by_rank_sums,
]
WRONG["friedman_statistic"] = [
    lambda t: _friedman_from_ranks(stats.rankdata(t, axis=0)),  # ranks down the columns
    lambda t: _friedman_from_ranks(t.argsort(axis=1) + 1),  # an order is not a rank
    lambda t: _friedman_from_ranks(t.argsort(axis=1).argsort(axis=1)),  # ranks from 0
    lambda t: _chi_square(stats.rankdata(t, axis=1), *t.shape, 2.5),  # four methods only
    lambda t: _friedman_from_ranks(stats.rankdata(t.T, axis=1)),  # methods as blocks
]


def _holm_by_loop(sorted_p):
    adjusted, highest = [], 0
    for i, p in enumerate(sorted_p):
        highest = max(highest, p * (len(sorted_p) - i))
        adjusted.append(min(highest, 1))
    return adjusted


def _multiplied(p):
    return p * np.arange(len(p), 0, -1)


RIGHT["holm"] = [
    _holm_by_loop,
    lambda p: np.minimum(np.maximum.accumulate(_multiplied(p)), 1),
    lambda p: pd.Series(_multiplied(p)).cummax().clip(upper=1),
    lambda p: tuple(accumulate((min(1, x * (len(p) - i)) for i, x in enumerate(p)), max)),
]
WRONG["holm"] = [
    lambda p: np.minimum(_multiplied(p), 1),  # never raised
    lambda p: np.maximum.accumulate(_multiplied(p)),  # no cap
    lambda p: np.minimum.accumulate(_multiplied(p)[::-1])[::-1],  # Hochberg's method
    # Looks back one place only.
    lambda p: np.maximum(_multiplied(p), np.r_[0, _multiplied(p)[:-1]]).clip(max=1),
    lambda p: np.sort(_multiplied(p)).clip(max=1),  # sorted, not raised
]

RIGHT["corrected_t"] = [
    lambda d, k: d.mean() / np.sqrt(d.var(ddof=1) * (1 / len(d) + 1 / (k - 1))),
    lambda d, k: sum(d) / len(d) / pd.Series(d).std() / math.sqrt(1 / len(d) + 1 / (k - 1)),
    lambda d, k: stats.ttest_1samp(d, 0).statistic / (1 + len(d) / (k - 1)) ** 0.5,
]
WRONG["corrected_t"] = [
    lambda d, k: d.mean() / np.sqrt(d.var() * (1 / len(d) + 1 / (k - 1))),  # ddof=0
    lambda d, k: d.mean() / np.sqrt(d.var(ddof=1) * (1 / len(d) + 1 / k)),  # ratio 1/k
    lambda d, k: d.mean() / np.sqrt(d.var(ddof=1) * (1 / k + 1 / (k - 1))),  # ignores repeats
    lambda d, k: abs(d.mean()) / np.sqrt(d.var(ddof=1) * (1 / len(d) + 1 / (k - 1))),  # no sign
    # The bootstrap's ratio.
    lambda d, k: d.mean() / np.sqrt(d.var(ddof=1) * (1 / len(d) + 0.368 / 0.632)),
]

# Lesson 6

RIGHT["numbers_to_estimate"] = [
    lambda p: 2 * p + p * (p + 1) // 2,
    lambda p: p * (p + 5) / 2,
    lambda p: 3 * p + math.comb(p, 2),
    lambda p: 2 * p + np.tril(np.ones((p, p))).sum(),
]
WRONG["numbers_to_estimate"] = [
    lambda p: 2 * p + p * p,  # each covariance twice
    lambda p: 2 * p + p * (p - 1) // 2,  # no variances
    lambda p: p + p * (p + 1) // 2,  # one class's means
    lambda p: 2 * p + p * (p + 1),  # a matrix for each class
    lambda p: 2 * p + p // 2 * (p + 1),  # halves too early; wrong for odd p
]

RIGHT["majority_vote"] = [
    lambda v: (v.mean(axis=0) > 0.5).astype(int),
    lambda v: 2 * v.sum(axis=0) > len(v),
    lambda v: [1 if sum(column) > len(column) / 2 else 0 for column in v.T],
    lambda v: pd.DataFrame(v).mode().iloc[0],
]
WRONG["majority_vote"] = [
    lambda v: v.mean(axis=0) >= 0.5,  # a tie gives 1
    lambda v: v.mean(axis=1) > 0.5,  # one call for each tree
    lambda v: v.sum(axis=0) > v.shape[1] / 2,  # half of the patients
    lambda v: np.median(v, axis=0),  # a tie gives a half
    lambda v: v.sum(axis=0) > math.ceil(len(v) / 2),  # misses a majority of one
]

RIGHT["variance_of_mean"] = [
    lambda b, r: r + (1 - r) / b,
    lambda b, r: (b + b * (b - 1) * r) / b**2,
    lambda b, r: np.average([1, r], weights=[1, b - 1]),
]
WRONG["variance_of_mean"] = [
    lambda b, r: r + 1 / b,  # B squared covariances
    lambda b, r: (b + b * (b - 1) / 2 * r) / b**2,  # each pair once
    lambda b, r: 1 + (b - 1) * r,  # divides by B only
    lambda b, r: r**2 + (1 - r**2) / b,  # squares the correlation
    lambda b, r: math.sqrt(r + (1 - r) / b),  # the SD
]


# Lesson 7


def _bands_by_loop(truth, risk, cuts, edges=(0, math.inf)):
    limits = [edges[0], *cuts, edges[1]]
    return [
        truth[(risk >= limits[i]) & (risk < limits[i + 1])].mean() for i in range(len(cuts) + 1)
    ]


def _band_means(values, band):
    return np.bincount(band, values) / np.bincount(band)


RIGHT["observed_by_band"] = [
    _bands_by_loop,
    lambda t, r, c: _band_means(t, np.digitize(r, c)),
    lambda t, r, c: pd.Series(t).groupby(pd.cut(r, [-1, *c, 2], right=False), observed=True).mean(),
    lambda t, r, c: pd.Series(t).groupby(np.searchsorted(c, r, side="right")).mean(),
]
WRONG["observed_by_band"] = [
    lambda t, r, c: _band_means(t, np.searchsorted(c, r)),  # a risk on a cut goes below
    lambda t, r, c: _bands_by_loop(t, r, c, (0, 1)),  # loses a risk of exactly 1
    lambda t, r, c: _band_means(r, np.digitize(r, c)),  # the mean risk
    lambda t, r, c: np.bincount(np.digitize(r, c), t) / t.sum(),  # share of all cases
    lambda t, r, c: pd.Series(t).groupby(np.digitize(r, c), sort=False).mean(),  # unsorted
]


def _log_loss_by_loop(truth, risk):
    total = 0
    for case, p in zip(truth, risk, strict=True):
        p = {0: 0.001, 1: 0.999}.get(p, p)
        total -= math.log(p if case else 1 - p)
    return total / len(truth)


def _loss(truth, risk):
    return -np.mean(np.log(np.where(truth == 1, risk, 1 - risk)))


def _ends_moved(risk):
    return np.select([risk == 0, risk == 1], [0.001, 0.999], risk)


RIGHT["mean_log_loss"] = [
    _log_loss_by_loop,
    lambda t, r: _loss(t, _ends_moved(r)),
    lambda t, r: metrics.log_loss(t, _ends_moved(r), labels=[0, 1]),
    lambda t, r: -stats.bernoulli.logpmf(t, pd.Series(r).replace({0: 0.001, 1: 0.999})).mean(),
]
WRONG["mean_log_loss"] = [
    lambda t, r: _loss(t, np.clip(r, 0.001, 0.999)),  # moves 0.0001 too
    lambda t, r: _loss(t, np.where(r == 0, 0.001, r)),  # forgets a risk of 1
    lambda t, r: _loss(t, _ends_moved(r)) / math.log(2),  # base 2
    lambda t, r: -np.mean(t * np.log(_ends_moved(r))),  # cases only
    lambda t, r: _loss(t, np.where(abs(t - r) == 1, _ends_moved(r), r)),  # moves mistakes only
]


def _net_benefit(truth, treated, threshold):
    weight = threshold / (1 - threshold)
    return (np.sum(treated & (truth == 1)) - weight * np.sum(treated & (truth == 0))) / len(truth)


def _gain(truth, treated, threshold):
    everyone = np.ones(len(truth), bool)
    return _net_benefit(truth, treated, threshold) - _net_benefit(truth, everyone, threshold)


def _avoided_by_loop(truth, risk, threshold):
    net = 0
    for case, p in zip(truth, risk, strict=True):
        if p < threshold:
            net += -(1 - threshold) / threshold if case else 1
    return 100 * net / len(truth)


RIGHT["treatments_avoided"] = [
    lambda y, r, t: 100 * _gain(y, r >= t, t) / (t / (1 - t)),
    _avoided_by_loop,
    lambda y, r, t: 100 * pd.Series(1 - y / t).where(r < t, 0).mean(),
]
WRONG["treatments_avoided"] = [
    lambda y, r, t: 100 * _gain(y, r > t, t) / (t / (1 - t)),  # untreated on the threshold
    lambda y, r, t: max(0, _avoided_by_loop(y, r, t)),  # never negative
    lambda y, r, t: 100 * _gain(y, r >= t, t) * (t / (1 - t)),  # times the weight
    lambda y, r, t: 100 * np.mean((r < t) & (y == 0)),  # no charge for misses
    lambda y, r, t: 100 * _net_benefit(y, r >= t, t) / (t / (1 - t)),  # against treating none
]


def _undo_by_loop(risk, share):
    odds = [p / (1 - p) * share / (1 - share) for p in risk]
    return [each / (1 + each) for each in odds]


RIGHT["undo_balancing"] = [
    _undo_by_loop,
    lambda r, s: expit(logit(r) + logit(s)),
    lambda r, s: r * s / (r * s + (1 - r) * (1 - s)),
    lambda r, s: pd.Series(r).map(lambda p: 1 / (1 + (1 / p - 1) * (1 / s - 1))),
]
WRONG["undo_balancing"] = [
    lambda r, s: r / (1 - r) * s / (1 - s),  # left as odds
    lambda r, s: expit(logit(r) - logit(s)),  # the wrong way
    lambda r, s: expit(logit(r) + np.log(s)),  # the share, not its odds
    lambda r, s: r * s / 0.5,  # scales the risks
    lambda r, s: expit(logit(r) - abs(logit(s))),  # cases are always the minority
]


# Lesson 8


def _ratio_by_math(truth, risk):
    observed = int(sum(truth))
    ratio = observed / float(sum(risk))
    reach = 1.96 * math.sqrt(1 / observed - 1 / len(truth))
    return ratio, math.exp(math.log(ratio) - reach), math.exp(math.log(ratio) + reach)


def _limits(ratio, variance, z=1.96):
    return ratio * np.exp(np.array([0, -z, z]) * np.sqrt(variance))


def _log_variance(truth):
    return 1 / truth.sum() - 1 / len(truth)


RIGHT["ratio_with_interval"] = [
    _ratio_by_math,
    lambda t, r: _limits(t.sum() / r.sum(), _log_variance(t)),
    lambda t, r: list(_limits(t.mean() / r.mean(), (1 - t.mean()) / t.sum())),
    lambda t, r: pd.Series(_ratio_by_math(t, r), ["O/E", "low", "high"]),
]
WRONG["ratio_with_interval"] = [
    lambda t, r: _limits(t.sum() / r.sum(), 1 / t.sum()),  # drops 1/n
    lambda t, r: _limits(r.sum() / t.sum(), _log_variance(t)),  # E/O
    lambda t, r: _limits(t.sum() / r.sum(), _log_variance(r)),  # expected cases in the SE
    lambda t, r: _limits(t.sum() / r.sum(), _log_variance(t), 2),  # 2 for 1.96
    # Not on the log scale.
    lambda t, r: t.sum() / r.sum() + np.array([0, -1.96, 1.96]) * np.sqrt(_log_variance(t)),
]


def _curse_by_loop(pilot, later):
    falls = []
    for before, after in zip(pilot, later, strict=True):
        winner = list(before).index(max(before))
        falls.append(before[winner] - after[winner])
    return sum(falls) / len(falls)


RIGHT["winners_curse"] = [
    _curse_by_loop,
    lambda a, b: (a - b)[np.arange(len(a)), a.argmax(axis=1)].mean(),
    lambda a, b: np.take_along_axis(a - b, a.argmax(axis=1)[:, None], axis=1).mean(),
    lambda a, b: np.mean([a[i, j] - b[i, j] for i, j in pd.DataFrame(a).idxmax(axis=1).items()]),
]
WRONG["winners_curse"] = [
    lambda a, b: np.mean(a.max(axis=1) - b.max(axis=1)),  # picks again later
    lambda a, b: _curse_by_loop(a[:, ::-1], b[:, ::-1]),  # the last wins a tie
    lambda a, b: (a - b)[a == a.max(axis=1, keepdims=True)].mean(),  # every tied model counts
    lambda a, b: abs(a - b)[np.arange(len(a)), a.argmax(axis=1)].mean(),  # a rise as a fall
    lambda a, b: (a - b)[:, a.argmax(axis=1)].mean(),  # every winner at every hospital
]


def _validation_size(share, factor, z=1.96):
    return (1 - share) / share * (z / math.log(factor)) ** 2


RIGHT["patients_to_validate"] = [
    lambda p, f: math.ceil(_validation_size(p, f)),
    lambda p, f: np.ceil(1.96**2 * (1 - p) / (p * np.log(f) ** 2)),
    lambda p, f: next(n for n in count(1) if 1.96 * math.sqrt((1 - p) / (n * p)) <= math.log(f)),
]
WRONG["patients_to_validate"] = [
    lambda p, f: round(_validation_size(p, f)),  # to the nearest
    lambda p, f: int(_validation_size(p, f)),  # rounded down
    lambda p, f: math.ceil(_validation_size(p, f) * p),  # cases, not patients
    lambda p, f: math.ceil((1 - p) / p * (1.96 / (f - 1)) ** 2),  # no log
    lambda p, f: math.ceil(math.ceil(_validation_size(p, f) * p) / p),  # rounds the cases first
]


# Lesson 9


def _risk_by_loop(time, event, horizon):
    free = 1.0
    for now in sorted(set(time)):
        if now > horizon:
            break
        at_risk = sum(1 for t in time if t >= now)
        events = sum(1 for t, e in zip(time, event, strict=True) if t == now and e == 1)
        free *= 1 - events / at_risk
    return 1 - free


def _risk_by_numpy(time, event, horizon):
    times, events = np.unique(time[(event == 1) & (time <= horizon)], return_counts=True)
    return 1 - np.prod(1 - events / (time[:, None] >= times).sum(axis=0))


def _hazards_by_time(time, event):
    table = pd.DataFrame({"time": time, "event": event}).groupby("time")["event"]
    return table.sum() / table.size().iloc[::-1].cumsum().iloc[::-1]


def _scipy_curve(time, event):
    return stats.ecdf(stats.CensoredData.right_censored(time, event == 0)).sf


def _risk_row_by_row(time, event, horizon):
    order = np.argsort(time, kind="stable")
    steps = 1 - event[order] / np.arange(len(time), 0, -1)
    return 1 - steps[time[order] <= horizon].prod()


def _risk_without_tied_censored(time, event, horizon):
    free = 1.0
    for now in np.unique(time[(event == 1) & (time <= horizon)]):
        events = event[time == now].sum()
        free *= 1 - events / (np.sum(time > now) + events)
    return 1 - free


RIGHT["risk_by"] = [
    _risk_by_loop,
    _risk_by_numpy,
    lambda t, e, h: 1 - (1 - _hazards_by_time(t, e)).loc[lambda s: s.index <= h].prod(),
    lambda t, e, h: 1 - _scipy_curve(t, e).evaluate(h),
]
WRONG["risk_by"] = [
    lambda t, e, h: 1 - _risk_by_numpy(t, e, h),  # survival, not risk
    lambda t, e, h: np.mean((e == 1) & (t <= h)),  # the censored count as free of the event
    lambda t, e, h: _risk_by_numpy(t, e * (t < h), h),  # misses an event at the horizon
    _risk_row_by_row,  # tied rows leave one at a time, in the order given
    _risk_without_tied_censored,  # those censored at t are not at risk at t
    # Nelson-Aalen, not the product.
    lambda t, e, h: 1 - np.exp(-_hazards_by_time(t, e).loc[lambda s: s.index <= h].sum()),
]


def _censoring_weights_by_loop(time, event, horizon):
    def followed(until):
        chance = 1.0
        for t, e in zip(time, event, strict=True):
            if e == 0 and t <= until:
                chance *= 1 - 1 / sum(other >= t for other in time)
        return chance

    weights = []
    for t, e in zip(time, event, strict=True):
        if t > horizon:
            weights.append(1 / followed(horizon))
        elif e == 1:
            weights.append(1 / followed(t))
        else:
            weights.append(0)
    return np.array(weights)


def _censoring_weights_by_numpy(time, event, horizon):
    order = np.argsort(time)
    curve = np.r_[1, np.cumprod(1 - (1 - event[order]) / np.arange(len(time), 0, -1))]
    followed = curve[np.searchsorted(time[order], np.minimum(time, horizon), side="right")]
    return ((event == 1) | (time > horizon)) / followed


def _censoring_weights_by_pandas(time, event, horizon):
    rows = pd.DataFrame({"time": time, "event": event}).sort_values("time")
    lost = rows["event"].eq(0) & rows["time"].lt(horizon)
    followed = (1 - lost / rows["time"].rank(ascending=False)).cumprod()
    return (1 / followed).mask(lost, 0).sort_index().to_numpy()


def _known_over(followed, time, event, horizon):
    known = (event == 1) | (time > horizon)
    return np.divide(1, followed, out=np.zeros(len(time)), where=known & (followed > 0))


RIGHT["censoring_weights"] = [
    _censoring_weights_by_loop,
    _censoring_weights_by_numpy,
    _censoring_weights_by_pandas,
    lambda t, e, h: _known_over(_scipy_curve(t, 1 - e).evaluate(np.minimum(t, h)), t, e, h),
]
WRONG["censoring_weights"] = [
    lambda t, e, h: _censoring_weights_by_numpy(t, e, h)[np.argsort(t)],  # left in time order
    lambda t, e, h: _censoring_weights_by_numpy(t, e, h) * e,  # 0 for the censored, however late
    # The curve of the event, not of censoring.
    lambda t, e, h: _known_over(_scipy_curve(t, e).evaluate(np.minimum(t, h)), t, e, h),
    # G at the row's own time, even beyond the horizon.
    lambda t, e, h: _known_over(_scipy_curve(t, 1 - e).evaluate(t), t, e, h),
    # G at the horizon for early events too.
    lambda t, e, h: _known_over(_scipy_curve(t, 1 - e).evaluate(np.full(len(t), h)), t, e, h),
    # An event beyond the horizon gets G at its own time.
    lambda t, e, h: _known_over(
        _scipy_curve(t, 1 - e).evaluate(np.where(e == 1, t, np.minimum(t, h))), t, e, h
    ),
]


def _incidence_by_loop(time, status, horizon):
    free, risk = 1.0, 0.0
    for now in sorted({t for t in time if t <= horizon}):
        at_risk = sum(t >= now for t in time)
        here = [s for t, s in zip(time, status, strict=True) if t == now]
        risk += free * here.count(1) / at_risk
        free *= 1 - (here.count(1) + here.count(2)) / at_risk
    return risk


def _incidence_by_numpy(time, status, horizon):
    times, index, leaving = np.unique(time, return_inverse=True, return_counts=True)
    at_risk = leaving[::-1].cumsum()[::-1]
    free = np.r_[1, np.cumprod(1 - np.bincount(index, status > 0) / at_risk)[:-1]]
    return np.sum((free * np.bincount(index, status == 1) / at_risk)[times <= horizon])


def _incidence_by_pandas(time, status, horizon, lag=1, ends=(1, 2)):
    free = (1 - _hazards_by_time(time, np.isin(status, ends))).cumprod().shift(lag, fill_value=1)
    steps = free * _hazards_by_time(time, status == 1)
    return steps[steps.index <= horizon].sum()


def _incidence_by_scipy(time, status, horizon):
    curve = _scipy_curve(time, status > 0)
    falls = -np.diff(np.r_[1, curve.probabilities])
    return sum(
        fall * np.mean(status[(time == now) & (status > 0)] == 1)
        for now, fall in zip(curve.quantiles, falls, strict=True)
        if now <= horizon and fall > 0
    )


def _incidence_row_by_row(time, status, horizon):
    free, risk = 1.0, 0.0
    for gone, row in enumerate(np.argsort(time, kind="stable")):
        if time[row] <= horizon:
            risk += free * (status[row] == 1) / (len(time) - gone)
            free *= 1 - (status[row] > 0) / (len(time) - gone)
    return risk


RIGHT["cumulative_incidence"] = [
    _incidence_by_loop,
    _incidence_by_numpy,
    _incidence_by_pandas,
    _incidence_by_scipy,
]
WRONG["cumulative_incidence"] = [
    lambda t, s, h: _risk_by_numpy(t, s == 1, h),  # competing events as censored
    lambda t, s, h: _incidence_by_pandas(t, s, h, lag=0),  # free after t, not just before
    lambda t, s, h: _incidence_by_pandas(t, s, h, ends=(2,)),  # free of the competing event only
    lambda t, s, h: _incidence_by_numpy(t, s * (t < h), h),  # misses an event at the horizon
    _incidence_row_by_row,  # tied rows leave one at a time, in the order given
    # Those with a competing event stay at risk for ever.
    lambda t, s, h: _risk_by_numpy(np.where(s == 2, np.inf, t), s == 1, h),
]

# Lesson 10


def _fill_by_loop(train, test):
    for row in test:
        for column, value in enumerate(row):
            if math.isnan(value):
                row[column] = np.median([x for x in train[:, column] if not math.isnan(x)])
    return test


def _fill_by_index(train, test):
    rows, columns = np.nonzero(np.isnan(test))
    test[rows, columns] = np.nanpercentile(train, 50, axis=0)[columns]
    return test


def _fill_with(test, typical):
    return pd.DataFrame(test).fillna(pd.Series(typical))


RIGHT["fill_test_rows"] = [
    _fill_by_loop,
    _fill_by_index,
    lambda a, b: pd.DataFrame(b).fillna(pd.DataFrame(a).median()),
    lambda a, b: np.nan_to_num(b) + np.isnan(b) * np.nanmedian(a, axis=0),
]
WRONG["fill_test_rows"] = [
    lambda a, b: np.where(b == np.nan, np.nanmedian(a, axis=0), b),  # nan equals nothing
    lambda a, b: _fill_with(b, np.median(np.nan_to_num(a), axis=0)),  # gaps count as zeros
    lambda a, b: _fill_with(b, np.nanmedian(a, axis=1)),  # medians of rows
    lambda a, b: _fill_with(b, np.nanquantile(a, 0.5, axis=0, method="lower")),  # no midpoint
    lambda a, b: np.where(np.nan_to_num(b) == 0, np.nanmedian(a, axis=0), b),  # zeros as gaps
    lambda a, b: _fill_with(b, np.nanmedian(a, axis=0)).astype(int),  # loses the halves
]


def _line_by_sums(values, other, of_all_rows=False):
    known = np.isfinite(values)
    x, y = other[known], values[known]
    slope = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)
    centre = other.mean() if of_all_rows else x.mean()
    values[~known] = y.mean() + slope * (other[~known] - centre)
    return values


def _line_by_pandas(values, other, of_all_rows=False):
    rows = pd.DataFrame({"y": values, "x": other})
    known = rows.dropna()
    slope = known["x"].cov(known["y"]) / (rows if of_all_rows else known)["x"].var()
    return rows["y"].fillna(known["y"].mean() + slope * (rows["x"] - known["x"].mean()))


def _line_by_polyfit(values, other):
    line = np.poly1d(np.polyfit(other[values == values], values[values == values], 1))
    return [line(x) if np.isnan(y) else y for x, y in zip(other, values, strict=True)]


RIGHT["fill_by_line"] = [_line_by_sums, _line_by_pandas, _line_by_polyfit]
WRONG["fill_by_line"] = [
    lambda v, o: _line_by_sums(v, o, of_all_rows=True),  # centred on rows that were not fitted
    lambda v, o: _line_by_pandas(v, o, of_all_rows=True),  # a variance from other rows
    lambda v, o: _line_by_sums(v, np.arange(len(o))),  # a line through the rows' numbers
    lambda v, o: pd.Series(v, o).interpolate("index", limit_direction="both"),  # joins the dots
    lambda v, o: np.round(_line_by_sums(v, o)),  # rounded like the measured values
]


def _rubin_by_loop(ratios, errors):
    m = len(ratios)
    centre = sum(math.log(ratio) for ratio in ratios) / m
    between = sum((math.log(ratio) - centre) ** 2 for ratio in ratios) / (m - 1)
    error = math.sqrt(sum(e * e for e in errors) / m + between + between / m)
    return [math.exp(centre + z * error) for z in (0, -1.96, 1.96)]


def _by_factor(ratio, error):
    return ratio, ratio / np.exp(1.96 * error), ratio * np.exp(1.96 * error)


def _rubin_error(logs, errors):
    return np.sqrt(np.mean(errors**2) + pd.Series(logs).var() * (1 + 1 / len(logs)))


RIGHT["pooled_ratio"] = [
    _rubin_by_loop,
    lambda r, e: _by_factor(stats.gmean(r), _rubin_error(np.log(r), e)),
    lambda r, e: np.exp(np.log(r).mean() + np.r_[0, -1.96, 1.96] * _rubin_error(np.log(r), e)),
]
WRONG["pooled_ratio"] = [
    lambda r, e: _by_factor(r.mean(), _rubin_error(np.log(r), e)),  # the mean of the ratios
    lambda r, e: _by_factor(stats.gmean(r), _rubin_error(r, e)),  # B from the ratios
    lambda r, e: _by_factor(stats.gmean(r), _rubin_error(np.log(r), e) ** 2),  # no square root
    lambda r, e: _rubin_by_loop(r, np.sqrt(e)),  # standard errors taken for variances
    lambda r, e: stats.gmean(r) + np.r_[0, -1.96, 1.96] * _rubin_error(np.log(r), e),  # symmetric
    lambda r, e: sorted(_rubin_by_loop(r, e)),  # low, ratio, high
]
