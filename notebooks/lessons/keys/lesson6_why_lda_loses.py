"""The key to lesson 6, on why LDA loses."""

import numpy as np
from scipy import optimize, special, stats

from clincompare.course.key import Exercise, Problem


def table_of_votes(rng):
    return (rng.integers(2, size=rng.integers(2, 7, size=2)),)


def trees_and_correlation(rng):
    return rng.integers(1, rng.choice([6, 30, 300])), rng.integers(0, 101) / 100


def mean_covariance(n_trees, correlation):
    """The variance of a mean of trees that each have variance 1."""
    return np.where(np.eye(n_trees), 1, correlation).mean()


def two_spreads(rng):
    """The SD of one tree's risk, and of the mean risk of several."""
    one = rng.integers(200, 361) / 10
    n_trees = rng.integers(4, 11)
    several = one * np.sqrt(mean_covariance(n_trees, rng.uniform(0.1, 0.5)))
    return {"one": one, "n_trees": n_trees, "several": round(several, 1)}


def implied_correlation(one, n_trees, several):
    return optimize.brentq(lambda rho: one**2 * mean_covariance(n_trees, rho) - several**2, 0, 1)


KEY = [
    Exercise(
        "numbers_to_estimate",
        draw=lambda rng: (rng.integers(1, rng.choice([20, 300, 3000])),),
        right=lambda p: 2 * p + p + special.comb(p, 2, exact=True),
        hint="Count the means, the diagonal of the matrix, and one of its two triangles.",
        mistakes=[
            (lambda p: 2 * p + p**2, "The matrix is symmetric: each covariance is in it twice."),
            (lambda p: p * (p + 1) // 2, "That is the matrix alone. Add the means."),
            (
                lambda p: p + p * (p + 1) // 2,
                "One set of p is missing. Did you count both classes' means, and the variances?",
            ),
            (lambda p: 2 * p + p * (p + 1), "The two classes share one covariance matrix."),
        ],
    ),
    Exercise(
        "majority_vote",
        draw=table_of_votes,
        right=lambda votes: stats.mode(votes, axis=0).mode,  # Of two modes, it gives the smaller.
        hint="Count each column's votes for 1, and compare that with the number of trees.",
        mistakes=[
            (lambda votes: votes[0], "That is the first tree's opinion. Every row has a vote."),
            (
                lambda votes: votes.mean(axis=1) > 0.5,
                "You combined the patients. Combine the trees: one answer for each column.",
            ),
            (lambda votes: votes.mean(axis=0) >= 0.5, "Exactly half is not more than half."),
            (lambda votes: votes.max(axis=0), "One vote is no majority."),
            (lambda votes: votes.mean(axis=0), "That is the share of votes. Turn it into 0 or 1."),
            (
                lambda votes: votes.sum(axis=0) > votes.shape[1] / 2,
                "Compare with half the number of trees, which are the rows.",
            ),
        ],
    ),
    Exercise(
        "variance_of_mean",
        draw=trees_and_correlation,
        right=mean_covariance,
        hint="Add up the variances and the covariances, and divide by B squared.",
        mistakes=[
            (lambda n_trees, rho: 1 / n_trees, "That holds only for independent trees."),
            (
                lambda n_trees, rho: rho + 1 / n_trees,
                "No tree is paired with itself: there are B(B - 1) terms.",
            ),
            (
                lambda n_trees, rho: 1 + (n_trees - 1) * rho,
                "The variance of a mean divides the sum by B squared, not by B.",
            ),
            (
                lambda n_trees, rho: (1 + (n_trees - 1) * rho / 2) / n_trees,
                "Each pair of trees stands in the sum twice, once in each order.",
            ),
            (
                lambda n_trees, rho: rho,
                "That is what is left with endless trees. Here there are B.",
            ),
        ],
    ),
    Problem(
        "lowest_sd",
        text="""
A clinic's bagged trees give each patient a risk, and a doctor complains that it changes whenever \
the model is trained on a new set of patients. For a typical patient, the risk from one tree has \
a standard deviation (SD) of {one} percentage points between training sets. The mean risk of \
{n_trees} trees has an SD of {several} points. The supplier offers to grow as many trees as the \
clinic likes. What SD would be left with endlessly many? Answer in percentage points, to one \
decimal place, and round only at the end.
""",
        working="""
share_left = ({several} / {one}) ** 2
tree_correlation = (share_left - 1 / {n_trees}) / (1 - 1 / {n_trees})
lowest_sd = {one} * tree_correlation**0.5
lowest_sd
""",
        draw=two_spreads,
        right=lambda **given: given["one"] * np.sqrt(implied_correlation(**given)),
        decimals=1,
        within=0.06,
        hint="Work in variances. The two figures tell you the correlation between the trees.",
        mistakes=[
            (lambda **_: 0, "Only independent trees would average all the variance away."),
            (
                lambda **given: given["one"] * implied_correlation(**given),
                "The correlation is the share of the variance that is left, not of the SD.",
            ),
            (
                lambda **given: given["one"] ** 2 * implied_correlation(**given),
                "That is the variance; the question asks for the SD.",
            ),
            (
                lambda one, n_trees, several: (n_trees * several - one) / (n_trees - 1),
                "The formula is for variances. Square the SDs first.",
            ),
        ],
    ),
]
