"""The expectation step of mixture discriminant analysis.

It stands for `scipy.special.softmax`, whose overhead outweighs the work on so small a table.
"""

import numpy as np

from .compiling import compiled


@compiled()
def share_out(
    scores: np.ndarray, intercepts: np.ndarray, open_to: np.ndarray, membership: np.ndarray
) -> float:
    """Set `membership` to each row's softmax of `scores + intercepts`; return the largest change.

    A row is shared only among the subclasses that are `open_to` it. `intercepts` has a value for
    each subclass, and the other arrays have shape (n_rows, n_subclasses).
    """
    weights = np.empty(len(intercepts))
    change = 0.0
    for row in range(len(scores)):
        top = -np.inf
        for c in range(len(weights)):
            weights[c] = scores[row, c] + intercepts[c] if open_to[row, c] else -np.inf
            top = max(top, weights[c])
        total = 0.0
        for c in range(len(weights)):
            weights[c] = np.exp(weights[c] - top) if open_to[row, c] else 0.0
            total += weights[c]
        for c in range(len(weights)):
            share = weights[c] / total
            change = max(change, abs(share - membership[row, c]))
            membership[row, c] = share
    return change
