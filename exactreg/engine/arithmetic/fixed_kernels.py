"""Backup rules on fixed-point rows."""

import numpy as np
from numpy import ndarray

from exactreg.engine.arithmetic.fixed_steps import add, add_square, clear, copy, divide, less
from exactreg.engine.arithmetic.limbs import BITS, MASK
from exactreg.engine.compiled import lean_kernel, step

ABSOLUTE, BRIER, ZERO_ONE = range(3)


@step
def _top_sum(after: ndarray, targets: ndarray, shifts: ndarray, move: int, scale: int, lift: int) -> int:
    total = after[targets[move, 0], 0] + after[targets[move, 1], 0]
    return total + ((scale - shifts[move, 0, 0] - shifts[move, 1, 0]) << lift) if scale else total


@lean_kernel
def max_of_sums(
    after: ndarray, offsets: ndarray, targets: ndarray, shifts: ndarray, scale: int, lift: int, out: ndarray
) -> None:
    """With two labels, the largest sum of a move's two values.

    Given a scale, the sum also gains (scale - shifts) << lift in its top limb and is halved, rounding down; `out`
    may then have one limb more. Moves are compared from the top limb down, and only the winner is added up.
    """
    width, halve = after.shape[1], 1 if scale else 0
    for s in range(len(out)):
        best, stop = np.uint64(offsets[s]), np.uint64(offsets[s + 1])
        top = _top_sum(after, targets, shifts, best, scale, lift)
        if width == 1:
            for move in range(best + np.uint64(1), stop):
                top = max(top, _top_sum(after, targets, shifts, move, scale, lift))
            lower = top
        else:
            a, b = targets[best, 0], targets[best, 1]
            for move in range(best + np.uint64(1), stop):
                rival = _top_sum(after, targets, shifts, move, scale, lift)
                c, d, lead, limb = targets[move, 0], targets[move, 1], rival - top, 1
                # The limbs not yet seen change the lead by less than 2.
                while -2 < lead < 2 and limb < width and (a != c or b != d):
                    at = np.uint32(limb)
                    lead = (lead << BITS) + (after[c, at] - after[a, at]) + (after[d, at] - after[b, at])
                    limb += 1
                if lead > 0:
                    a, b, top = c, d, rival
            total = lower = after[a, width - 1] + after[b, width - 1]
            for limb in range(width - 2, 0, -1):
                at = np.uint32(limb)
                above = after[a, at] + after[b, at] + (total >> BITS)
                out[s, at + np.uint32(1)] = ((total & MASK) >> halve) | ((above & halve) << (BITS - 1))
                total = above
            top += total >> BITS
            out[s, 1] = ((total & MASK) >> halve) | ((top & halve) << (BITS - 1))
        out[s, 0] = top >> halve
        if out.shape[1] > width:
            out[s, width] = (lower & 1) << (BITS - 1)


@step
def _following(
    work: ndarray, y: int, after: ndarray, targets: ndarray, shifts: ndarray, move: int, basis: ndarray
) -> None:
    copy(work, y, after, targets[move, y])
    for p in range(len(basis)):
        add(work, y, basis, p, -shifts[move, y, p])


@lean_kernel
def max_of_corners(
    after: ndarray, offsets: ndarray, targets: ndarray, shifts: ndarray,
    laws: ndarray, risks: ndarray, divisor: int, basis: ndarray, work: ndarray, out: ndarray,
) -> None:  # fmt: skip
    """The largest (risks[c] + the sum over y of laws[c, y] * what follows y) / divisor."""
    labels = targets.shape[1]
    for s in range(len(out)):
        for move in range(offsets[s], offsets[s + 1]):
            for y in range(labels):
                _following(work, y, after, targets, shifts, move, basis)
            for corner in range(len(laws)):
                copy(work, labels, risks, corner)
                for y in range(labels):
                    add(work, labels, work, y, laws[corner, y])
                if (move == offsets[s] and corner == 0) or less(out, s, work, labels):
                    copy(out, s, work, labels)
        divide(out, s, divisor)


@lean_kernel
def max_of_rounds(
    after: ndarray, offsets: ndarray, targets: ndarray, shifts: ndarray,
    rule: int, unit: ndarray, basis: ndarray, work: ndarray, order: ndarray, out: ndarray,
) -> None:  # fmt: skip
    """The largest value of a round, for any number of labels; problem.losses derives the rules.

    `unit` holds a loss of 1, basis[p] a loss of 1 in coordinate p, and `work` has five rows more than there are labels.
    """
    labels = targets.shape[1]
    value, gap, gaps, squares, spare = labels, labels + 1, labels + 2, labels + 3, labels + 4
    for s in range(len(out)):
        for move in range(offsets[s], offsets[s + 1]):
            for y in range(labels):
                _following(work, y, after, targets, shifts, move, basis)
                place = y
                while place and less(work, order[place - 1], work, y):
                    order[place] = order[place - 1]
                    place -= 1
                order[place] = y
            copy(work, value, work, order[1 if rule == ZERO_ONE else 0])
            add(work, value, unit, 0, 1)
            if rule == ZERO_ONE:
                if less(work, value, work, order[0]):
                    copy(work, value, work, order[0])
            elif rule == BRIER and labels == 2:  # the same as below: the higher value + max(0, 2 - gap)^2 / 8
                copy(work, gap, work, order[1])
                add(work, gap, work, order[0], -1)
                add(work, gap, unit, 0, 2)
                clear(work, value)
                if work[gap, 0] >= 0:
                    add_square(work, value, gap)
                    divide(work, value, 8)
                add(work, value, work, order[0], 1)
            else:
                clear(work, gaps)
                clear(work, squares)
                support = 1
                while support < labels:
                    copy(work, gap, work, order[0])
                    add(work, gap, work, order[support], -1)
                    copy(work, spare, work, gaps)
                    add(work, spare, unit, 0, 2 if rule == BRIER else 1)
                    add(work, spare, work, gap, -support)
                    if work[spare, 0] < 0:
                        break
                    add(work, gaps, work, gap, 1)
                    if rule == BRIER:
                        add_square(work, squares, gap)
                    support += 1
                # value -= (4 (1 + gaps) + gaps^2 - support * squares) / (4 support), without the squares if not Brier
                clear(work, spare)
                if rule == BRIER:
                    add_square(work, spare, gaps)
                    add(work, spare, work, squares, -support)
                add(work, gaps, unit, 0, 1)
                add(work, spare, work, gaps, 4)
                divide(work, spare, 4 * support)
                add(work, value, work, spare, -1)
            if move == offsets[s] or less(out, s, work, value):
                copy(out, s, work, value)


@lean_kernel
def least_losses(coordinates: ndarray, basis: ndarray, work: ndarray, out: ndarray) -> None:
    """Minus the least loss in each state."""
    for s in range(len(out)):
        for h in range(coordinates.shape[1]):
            clear(work, 0)
            for p in range(len(basis)):
                add(work, 0, basis, p, -coordinates[s, h, p])
            if h == 0 or less(out, s, work, 0):
                copy(out, s, work, 0)


@lean_kernel
def weighted_best_sums(left: ndarray, right: ndarray, weights: ndarray, best: ndarray, out: ndarray) -> None:
    """out[i] = the sum over j of weights[j] * the largest left[i, h] + right[h, j], none of which is negative."""
    for i in range(len(left)):
        for j in range(len(best)):
            best[j] = 0
        for h in range(len(right)):
            own = left[i, h]
            for j in range(len(best)):
                best[j] = max(best[j], own + right[h, j])
        clear(out, i)
        for j in range(len(best)):
            add(out, i, weights, j, best[j])
