"""The votes of the nearest neighbours, for many weightings of one table at once.

It stands for sorting each weighting's copies with NumPy, as the tests do.
"""

import numpy as np

from .compiling import compiled

TIE = 1e-4  # Squared distances this close, relatively, count as tied in R's class package.


@compiled()
def vote_shares(
    distances: np.ndarray, order: np.ndarray, y: np.ndarray, counts: np.ndarray, ks: np.ndarray
) -> np.ndarray:
    """The positive share among the k nearest voters and all that are tied with the last.

    Parameters
    ----------
    distances, order : ndarray of shape (n_rows, n_points)
        Each row's squared distance from each point, and its points from the nearest on.
    y : ndarray of shape (n_points,)
    counts : ndarray of shape (n_weightings, n_points)
        How many votes each point has.
    ks : ndarray of shape (n_ks,)

    Returns
    -------
    ndarray of shape (n_weightings, n_ks, n_rows)
        A half where no point has a vote.
    """
    shares = np.empty((len(counts), len(ks), len(order)))
    for row in range(len(order)):
        for weighting in range(len(counts)):
            for which in range(len(ks)):
                votes = positive = reach = 0.0
                for neighbour in order[row]:
                    if votes < ks[which]:
                        reach = distances[row, neighbour] * (1 + TIE)
                    elif distances[row, neighbour] > reach:
                        break
                    votes += counts[weighting, neighbour]
                    positive += counts[weighting, neighbour] * y[neighbour]
                shares[weighting, which, row] = positive / votes if votes else 0.5
    return shares
