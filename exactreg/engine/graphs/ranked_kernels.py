"""Kernels that compute edges from the colex rank of a sorted vector: the sum of terms[i, v[i]]."""

import numpy as np
from numpy import ndarray

from exactreg.engine.compiled import lean_kernel, step


@step
def _unrank(terms: ndarray, rank: int, vector: ndarray) -> None:
    for i in range(len(terms) - 1, -1, -1):
        low, high = 0, terms.shape[1]
        while high - low > 1:
            middle = (low + high) >> 1
            low, high = (middle, high) if terms[i, middle] <= rank else (low, middle)
        vector[i] = low
        rank -= terms[i, low]


@step
def _next(vector: ndarray, length: int) -> None:
    i = 0
    while i < length - 1 and vector[i] == vector[i + 1]:
        vector[i] = 0
        i += 1
    vector[i] += 1


@lean_kernel
def sorted_vectors(terms: ndarray, start: int, out: ndarray, vector: ndarray) -> None:
    _unrank(terms, start, vector)
    for s in range(len(out)):
        for i in range(len(terms)):
            out[s, i] = vector[i]
        _next(vector, len(terms))


@lean_kernel
def tie_patterns(terms: ndarray, start: int, out: ndarray, vector: ndarray) -> None:
    """Bit i is set where entry i exceeds the one before it, which for the first is 0."""
    _unrank(terms, start, vector)
    for s in range(len(out)):
        pattern = before = 0
        for i in range(len(terms)):
            pattern |= (vector[i] > before) << i
            before = vector[i]
        out[s] = pattern
        _next(vector, len(terms))


@lean_kernel
def count_edges(terms: ndarray, start: int, slots: ndarray, targets: ndarray, scratch: ndarray) -> None:
    """The vector holds the running totals of the counts; one more in count j raises the totals from j on."""
    vector, children, length = scratch[0], scratch[1], len(terms)
    _unrank(terms, start, vector)
    for s in range(len(targets)):
        rank = children[length] = start + s
        for i in range(length - 1, -1, -1):
            at, total = np.uint32(i), np.uint32(vector[np.uint32(i)])
            rank += terms[at, total + np.uint32(1)] - terms[at, total]
            children[at] = rank
        for edge in range(len(slots)):
            targets[s, edge] = children[slots[edge]]
        _next(vector, length)


@lean_kernel
def expert_edges(
    terms: ndarray, start: int, cap: int, low: int, high: int, keep_idle: bool,
    offsets: ndarray, targets: ndarray, shifts: ndarray, gaps: ndarray,
) -> None:  # fmt: skip
    """The vector holds the sorted gaps of all experts but a leader, who predicts 0; a move says who predicts 1.

    Among equal gaps only the number who dissent matters. Label 0 raises the dissenters, and they can be taken to be
    the last of their run, so the vector stays sorted. Label 1 raises the others or, if no leader dissents, lowers
    the dissenters and shifts. The moves are built run by run, each from one that has a dissenter fewer.
    """
    length = len(terms)
    _unrank(terms, start, gaps)
    offsets[0] = 0
    first, one, two = np.uint64(0), np.uint64(1), np.uint64(2)
    s = 0
    while s < len(offsets) - 1:
        leaders = still = raised = 0
        for i in range(length):
            leaders += gaps[i] == 0
            still += terms[i, np.uint32(min(gaps[i], cap))]
            raised += terms[i, np.uint32(min(gaps[i] + 1, cap))]
        # Nobody dissents. That move only wastes a round, and unless it is kept, its place is given away below.
        targets[first], targets[first + one], shifts[first], shifts[first + one] = still, still, low, high
        end = first + two
        for dissenting in range(leaders):
            # The leader who predicts 0 falls behind in place of one who dissents.
            up = terms[leaders - 1 - dissenting, min(1, cap)]
            down = terms[dissenting - 1, min(1, cap)] if dissenting else 0
            targets[end] = targets[end - two] + up
            targets[end + one] = (targets[end - one] if dissenting else raised) - down
            shifts[end] = shifts[end + one] = low
            end += two
        run = leaders
        while run < length:
            gap, stop = gaps[run], run + 1
            while stop < length and gaps[stop] == gap:
                stop += 1
            below, level, above = np.uint32(min(gap - 1, cap)), np.uint32(min(gap, cap)), np.uint32(min(gap + 1, cap))
            span = end - first
            for dissenting in range(stop - run):
                top, bottom = np.uint32(stop - 1 - dissenting), np.uint32(run + dissenting)
                up = terms[top, above] - terms[top, level]
                lowered = terms[bottom, below] - terms[bottom, level]
                spared = terms[bottom, level] - terms[bottom, above]
                for edge in range(end, end + span, two):
                    shift = shifts[edge - span + one]
                    targets[edge] = targets[edge - span] + up
                    targets[edge + one] = targets[edge - span + one] + (lowered if shift == high else spared)
                    shifts[edge], shifts[edge + one] = low, shift
                end += span
            run = stop
        if not keep_idle:
            end -= two
            targets[first], targets[first + one] = targets[end], targets[end + one]
            shifts[first + one] = shifts[end + one]
        span, first = end - first, end
        s += 1
        offsets[s] = first >> one
        # While the smallest gap stays clear of 0, of the next gap and of the cap, raising it raises every rank.
        ceiling = cap if length == 1 else min(cap, gaps[1])
        alike = min(ceiling - 1 - gaps[0], len(offsets) - 1 - s)
        if gaps[0] > 0 and alike > 0:
            first += np.uint64(alike) * span
            for edge in range(end, first):
                targets[edge], shifts[edge] = targets[edge - span] + np.uint32(1), shifts[edge - span]
            for state in range(s, s + alike):
                offsets[state + 1] = offsets[state] + np.int64(span >> one)
            s, gaps[0] = s + alike, gaps[0] + alike
        _next(gaps, length)
