"""The search for a node's best Gini split, on the ranks of its rows.

A tally is one integer: a count of rows in its low half, and of the cases among them in its high
half. Indices are unsigned in the inner loops, which spares a test for negative ones.
"""

from typing import Any

import numpy as np
from numba import boolean
from numba.extending import intrinsic

from ..._kernels import compiled

HALF, LOW_HALF = 32, 2**32 - 1
BINS, MARKS, WORDS, FIRSTS, MET, UP_TO = range(6)  # Rows of `work`; the first two are left empty.
ONE = np.uint64(1)
INLINED = {"forceinline": True, "error_model": "numpy"}


def _count_trailing_zeros(context: Any, word: Any) -> Any:
    """The place of the lowest bit that is set, in one instruction."""

    def write(target: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], target.get_constant(boolean, True))

    return word(word), write


_lowest_bit: Any = intrinsic(_count_trailing_zeros)


@compiled(**INLINED)
def tally_two_ranks(
    ranks: np.ndarray, j: int, rows: np.ndarray, tallies: np.ndarray, places: range
) -> int:
    """The tally of the rows that have the lower of column `j`'s two values."""
    low = 0
    for place in places:
        low += tallies[place] & (np.int64(ranks[j, rows[place]]) - 1)
    return low


@compiled(**INLINED)
def tally_every_rank(
    ranks: np.ndarray,
    j: int,
    top_rank: int,
    rows: np.ndarray,
    tallies: np.ndarray,
    places: range,
    work: np.ndarray,
) -> np.int64:
    """How many ranks the rows have in column `j`. `work` gets each, and the tally up to it."""
    for place in places:
        work[BINS, ranks[j, rows[place]]] += tallies[place]
    n_met, low = np.uint64(0), 0
    for rank in range(top_rank + 1):
        tally, work[BINS, rank] = work[BINS, rank], 0
        low += tally
        work[MET, n_met], work[UP_TO, n_met] = rank, low
        n_met += np.uint64(tally != 0)
    return np.int64(n_met)


@compiled(**INLINED)
def tally_marked_ranks(
    ranks: np.ndarray,
    j: int,
    top_rank: int,
    rows: np.ndarray,
    tallies: np.ndarray,
    places: range,
    work: np.ndarray,
) -> np.int64:
    """As `tally_every_rank`, for rows so few that most bins stay empty.

    A bit marks each bin in use, and another each of 64 blocks of bins. Reading the bits back
    sorts the rows without comparing any.
    """
    shift, blocks = 6, 0
    while top_rank >> shift >= 64:
        shift += 1
    for place in places:
        rank = ranks[j, rows[place]]
        work[BINS, rank] += tallies[place]
        work[MARKS, np.uint64(rank >> 6)] |= 1 << (rank & 63)
        blocks |= 1 << (rank >> shift)
    n_words = np.uint64(0)
    while blocks:
        block = _lowest_bit(blocks)
        blocks &= blocks - 1
        for word in range(block << (shift - 6), (block + 1) << (shift - 6)):
            bits, work[MARKS, np.uint64(word)] = work[MARKS, np.uint64(word)], 0
            work[WORDS, n_words], work[FIRSTS, n_words] = bits, 64 * word
            n_words += np.uint64(bits != 0)
    at, n_met, low, bits = np.uint64(0), np.uint64(0), 0, work[WORDS, 0]
    while at < n_words:  # One loop for all words, so that there is no branch to miss at each.
        met = np.uint64(work[FIRSTS, at] + _lowest_bit(bits))
        bits &= bits - 1
        spent = np.int64(bits == 0)
        bits += work[WORDS, at + ONE] * spent
        at += np.uint64(spent)
        low += work[BINS, met]
        work[BINS, met], work[MET, n_met], work[UP_TO, n_met] = 0, met, low
        n_met += ONE
    return np.int64(n_met)


@compiled(fastmath={"contract"}, error_model="numpy")
def rough_gains(
    ranks: np.ndarray,
    rows: np.ndarray,
    tallies: np.ndarray,
    places: range,
    tally: int,
    min_leaf: int,
    bins: np.ndarray,
    gains: np.ndarray,
) -> np.float32:
    """Put each column's best gain in `gains`, in single precision, and give the greatest.

    All columns are swept at once with vector instructions, for classes of equal weight. `bins`
    holds tallies of 32 bits by (rank, column), and their sums last; it is found and left empty.
    """
    for place in places:
        row, short = rows[place], np.int32(tallies[place] | tallies[place] >> 16)
        for j in range(len(ranks)):
            bins[ranks[j, row], j] += short
    size, cases = np.float32(tally & LOW_HALF), np.float32(tally >> HALF)
    least, last, greatest = np.float32(max(min_leaf, 1)), np.uint64(len(bins) - 1), np.float32(0)
    for j in range(len(gains)):
        gains[j] = 0
    for rank in range(last):
        for j in range(len(gains)):
            low = np.int32(bins[last, j] + bins[rank, j])
            bins[last, j], bins[rank, j] = low, 0
            low_size, low_cases = np.float32(np.int32(low & 65535)), np.float32(np.int32(low >> 16))
            gap, high_size = low_cases * size - low_size * cases, size - low_size
            gain, best = gap * gap / (low_size * high_size), gains[j]
            gains[j] = gain if (low_size >= least) & (high_size >= least) & (gain > best) else best
    for j in range(len(ranks)):
        bins[last, j], greatest = 0, max(greatest, gains[j])
    return greatest
