"""The large eigenvalues of a small symmetric matrix and their vectors.

It stands for `numpy.linalg.eigh`, which bundling would call once or twice a tree. LAPACK's routines
for a part of the spectrum are slower at this size than those for the whole.
"""

import numpy as np
from scipy.linalg.lapack import dsterf

from .compiling import REORDERED, compiled
from .vectorised import BLOCK

ORDERS = range(2, 200)  # Beyond these `eigh` is as quick.
ORTHOGONAL = 1e-7  # The most by which the vectors' products may differ from the identity.
TINY = 1e-100  # Keeps a pivot from being exactly zero.


def eigenpairs_above(matrix: np.ndarray, bound: float) -> tuple[np.ndarray, np.ndarray]:
    """As `eigh`, for the eigenvalues above `bound`; if there is none, for the largest."""
    p = len(matrix)
    if p in ORDERS:
        reflectors = np.zeros((p, p + -p % BLOCK))
        reflectors[:, :p] = matrix
        diagonal = np.zeros(p)
        beside = np.zeros(p)
        _tridiagonalise(reflectors, diagonal, beside)
        values, failed = dsterf(diagonal, beside[1:])
        values = values[_first_above(values, bound) :]
        vectors = _tridiagonal_vectors(diagonal, beside, values)
        _reflect(reflectors, vectors)
        vectors = vectors[:, : len(values)]
        # Each vector is found by itself, which fails where eigenvalues all but coincide.
        overlaps = (vectors.T @ vectors).ravel()
        overlaps[:: len(values) + 1] -= 1
        if not failed and overlaps @ overlaps < ORTHOGONAL**2:
            return values, vectors
    values, vectors = np.linalg.eigh(matrix)
    first = _first_above(values, bound)
    return values[first:], vectors[:, first:]


def _first_above(ascending: np.ndarray, bound: float) -> int:
    """The position of the first value above `bound`, or else of the last."""
    return min(int(ascending.searchsorted(bound, "right")), len(ascending) - 1)


@compiled(fastmath=REORDERED)
def _tridiagonalise(A: np.ndarray, diagonal: np.ndarray, beside: np.ndarray) -> None:
    """Householder's reduction from the last row up. Row m becomes v, of the reflection I - vv'."""
    w = np.zeros(A.shape[1])
    for m in range(len(A) - 1, -1, -1):
        diagonal[m] = A[m, m]
        squares = 0.0
        width = m + -m % BLOCK
        for j in range(A.shape[1]):
            A[m, j] = A[m, j] if j < m else 0.0
            squares += A[m, j] * A[m, j]
            w[j] = 0.0
        if squares < TINY * TINY:
            continue
        last = A[m, m - 1]
        beside[m] = -np.sqrt(squares) if last > 0 else np.sqrt(squares)
        scale = 1 / np.sqrt(squares - last * beside[m])
        A[m, m - 1] -= beside[m]
        for j in range(width):
            A[m, j] *= scale

        # Reflect the rest from both sides: A - vw' - wv', where w = Av - (v'Av / 2) v.
        along = 0.0
        for i in range(m):
            product = 0.0
            for j in range(width):
                product += A[i, j] * A[m, j]
            w[i] = product
            along += product * A[m, i]
        for j in range(width):
            w[j] -= along / 2 * A[m, j]
        for i in range(m):
            v_i = A[m, i]
            w_i = w[i]
            for j in range(width):
                A[i, j] -= v_i * w[j] + w_i * A[m, j]


@compiled()
def _tridiagonal_vectors(
    diagonal: np.ndarray, beside: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """Unit eigenvectors by twisted factorisation (Parlett and Dhillon 1997), a column each.

    Elimination runs down from the top and up from the bottom. A vector is 1 where the two leave
    the smallest pivot, and their ratios give the rest.
    """
    p = len(diagonal)
    q = len(values)
    shape = (p + 1, q + -q % BLOCK)

    down = np.zeros(shape)
    for i in range(1, p):
        link = beside[i]
        link_before = beside[i - 1]
        entry = diagonal[i - 1]
        for k in range(q):
            down[i, k] = -link / (entry - values[k] + link_before * down[i - 1, k] + TINY)

    up = np.zeros(shape)
    least = np.zeros(q)
    twist = np.zeros(q)  # The row of each vector's smallest pivot.
    for i in range(p - 1, -1, -1):
        link = beside[i]
        link_after = beside[(i + 1) % p]
        entry = diagonal[i]
        for k in range(q):
            pivot = entry - values[k] + link_after * up[i + 1, k] + TINY
            up[i, k] = -link / pivot
            both = abs(pivot + link * down[i, k])
            smaller = (i == p - 1) | (both < least[k])
            least[k] = both if smaller else least[k]
            twist[k] = i if smaller else twist[k]

    vectors = np.zeros(shape)
    squares = np.zeros(q)
    for i in range(p - 1, -1, -1):
        for k in range(q):
            vectors[i, k] = (twist[k] == i) + down[i + 1, k] * vectors[i + 1, k]
    for i in range(p):
        for k in range(q):
            if i > twist[k]:
                vectors[i, k] = up[i, k] * vectors[i - 1, k]
            squares[k] += vectors[i, k] * vectors[i, k]
    for k in range(q):
        scale = 1 / np.sqrt(squares[k])
        for i in range(p):
            vectors[i, k] *= scale
    return vectors[:p]


@compiled(fastmath=REORDERED)
def _reflect(reflectors: np.ndarray, vectors: np.ndarray) -> None:
    """Turn the tridiagonal matrix's eigenvectors into the original's."""
    q = vectors.shape[1]
    along = np.zeros(vectors.shape)
    for m in range(1, len(vectors)):
        for i in range(m):
            v = reflectors[m, i]
            for k in range(q):
                along[m, k] += v * vectors[i, k]
        for i in range(m):
            v = reflectors[m, i]
            for k in range(q):
                vectors[i, k] -= v * along[m, k]
