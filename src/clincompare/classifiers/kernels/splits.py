"""The search for a node's best Gini split, on the ranks of its rows.

It is part of the grower, and stands for `numpy.argsort` and `cumsum` at each node.

A tally is one integer: a count of rows in its low half, and of the cases among them in its high
half. Indices are unsigned in the inner loops, which spares a test for negative ones.

A node's rows are `rows[places]`, and `tallies[places]` are theirs. `ranks` has shape
(n_predictors, n_rows), and `top_rank` is the greatest in column `j`.
"""

from typing import Any

import numpy as np
from numba import boolean
from numba.extending import intrinsic

from .compiling import compiled

HALF = 32
LOW_HALF = 2**HALF - 1
WORD_SHIFT = 6
WORD_BITS = 2**WORD_SHIFT
ONE = np.uint64(1)

# The rows of `work`. A search finds the first two empty, and leaves them so.
BINS = 0  # Each rank's tally.
MARKS = 1  # A bit for each rank in use.
WORDS = 2  # The words of MARKS that are not empty.
FIRSTS = 3  # The rank of each such word's first bit.
MET = 4  # The ranks in use, in order.
UP_TO = 5  # The tally up to each of them.
WORK_ROWS = 6


def _count_trailing_zeros(context: Any, word: Any) -> Any:
    """The place of the lowest bit that is set, in one instruction."""

    def write(target: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], target.get_constant(boolean, True))

    return word(word), write


_lowest_bit: Any = intrinsic(_count_trailing_zeros)


@compiled(forceinline=True)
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
    n_met = np.uint64(0)
    low = 0
    for rank in range(top_rank + 1):
        tally = work[BINS, rank]
        work[BINS, rank] = 0
        low += tally
        work[MET, n_met] = rank
        work[UP_TO, n_met] = low
        n_met += np.uint64(tally != 0)
    return np.int64(n_met)


@compiled(forceinline=True)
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
    shift = WORD_SHIFT  # A rank's block is the rank without this many bits.
    while top_rank >> shift >= WORD_BITS:
        shift += 1
    blocks = 0
    for place in places:
        rank = ranks[j, rows[place]]
        work[BINS, rank] += tallies[place]
        work[MARKS, np.uint64(rank >> WORD_SHIFT)] |= 1 << (rank & (WORD_BITS - 1))
        blocks |= 1 << (rank >> shift)

    # Gather the words that have a mark, in order.
    n_words = np.uint64(0)
    while blocks:
        block = _lowest_bit(blocks)
        blocks &= blocks - 1
        for word in range(block << (shift - WORD_SHIFT), (block + 1) << (shift - WORD_SHIFT)):
            bits = work[MARKS, np.uint64(word)]
            work[MARKS, np.uint64(word)] = 0
            work[WORDS, n_words] = bits
            work[FIRSTS, n_words] = WORD_BITS * word
            n_words += np.uint64(bits != 0)

    at = np.uint64(0)
    bits = work[WORDS, 0]
    n_met = np.uint64(0)
    low = 0
    while at < n_words:  # One loop for all words, so that there is no branch to miss at each.
        met = np.uint64(work[FIRSTS, at] + _lowest_bit(bits))
        bits &= bits - 1
        spent = np.int64(bits == 0)
        bits += work[WORDS, at + ONE] * spent
        at += np.uint64(spent)
        low += work[BINS, met]
        work[BINS, met] = 0
        work[MET, n_met] = met
        work[UP_TO, n_met] = low
        n_met += ONE
    return np.int64(n_met)
