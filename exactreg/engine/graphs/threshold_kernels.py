"""Kernels for vectors of gaps that have a 0, stay below a cap, and vary by a bounded total from entry to entry.

They are ranked in lexicographic order. before[i, previous entry, variation left, whether a 0 has come, v] is the
number of vectors that agree before place i and have less than v there.
"""

import numpy as np
from numpy import ndarray

from exactreg.engine.compiled import lean_kernel, step


@lean_kernel
def count_vectors(before: ndarray, most: int) -> None:
    """Counts stop at `most`."""
    places, entries, budgets = before.shape[:3]
    for i in range(places - 1, -1, -1):
        for previous in range(entries):
            for left in range(budgets):
                for seen in range(2):
                    total = before[i, previous, left, seen, 0] = 0
                    for v in range(entries):
                        rest, zero = left - (abs(v - previous) if i else 0), 1 if seen or v == 0 else 0
                        if rest >= 0:
                            total += zero if i == places - 1 else before[i + 1, v, rest, zero, entries]
                        total = before[i, previous, left, seen, v + 1] = min(total, most)


@step
def _unrank(before: ndarray, rank: int, gaps: ndarray) -> int:
    """Returns the highest that the last entry could be."""
    previous, left, seen, highest = 0, before.shape[2] - 1, 0, 0
    for i in range(len(gaps)):
        v = 0
        while before[i, previous, left, seen, v + 1] <= rank:
            v += 1
        rank -= before[i, previous, left, seen, v]
        gaps[i], highest = v, min(before.shape[1] - 1, previous + left)
        previous, left, seen = v, left - (abs(v - previous) if i else 0), 1 if seen or v == 0 else 0
    return highest


@step
def _rank(before: ndarray, gaps: ndarray, cut: int, below: int, above: int) -> int:
    """Of the vector with `below` added up to place `cut` and `above` beyond, capped."""
    cap, left = before.shape[1] - 1, np.uint64(before.shape[2] - 1)
    previous = min(cap, gaps[0] + below)
    rank, seen = np.int64(before[0, 0, left, 0, np.uint64(previous)]), np.uint64(previous == 0)
    for i in range(1, len(gaps)):
        v = min(cap, gaps[np.uint64(i)] + (below if i <= cut else above))
        rank += before[np.uint64(i), np.uint64(previous), left, seen, np.uint64(v)]
        left -= np.uint64(abs(v - previous))
        previous, seen = v, seen | np.uint64(v == 0)
    return rank  # type: ignore[return-value]


@lean_kernel
def rank_of(before: ndarray, gaps: ndarray) -> int:
    return _rank(before, gaps, 0, 0, 0)


@lean_kernel
def threshold_edges(
    before: ndarray, later: ndarray, start: int, low: int, high: int, targets: ndarray, shifts: ndarray, gaps: ndarray
) -> None:
    """Move x raises the gaps up to place x, or those beyond it. `later` ranks the next layer."""
    last, edges, s = len(gaps) - 1, 2 * (len(gaps) - 1), 0
    while s * edges < len(targets):
        highest = _unrank(before, start + s, gaps)
        first_zero, last_zero = last, 0
        for i in range(len(gaps)):
            if gaps[i] == 0:
                first_zero, last_zero = min(first_zero, i), i
        for cut in range(last):
            edge, lower, upper = s * edges + 2 * cut, 1 if last_zero <= cut else 0, 1 if first_zero > cut else 0
            targets[edge], shifts[edge] = _rank(later, gaps, cut, 1 - lower, -lower), high if lower else low
            targets[edge + 1], shifts[edge + 1] = _rank(later, gaps, cut, -upper, 1 - upper), high if upper else low
        s += 1
        # While the last gap stays clear of 0 and of the cap, raising it raises every rank.
        alike = min(min(highest, later.shape[1] - 2) - gaps[last], len(targets) // edges - s)
        if gaps[last] > 0 and alike > 0:
            span = np.uint64(edges)
            for at in range(np.uint64(s * edges), np.uint64((s + alike) * edges)):
                targets[at], shifts[at] = targets[at - span] + np.uint32(1), shifts[at - span]
            s += alike
