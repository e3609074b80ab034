"""Sums and products of numbers that are not negative, on floating rows.

A row is [exponent in limbs, number of limbs, the limbs from the lowest]. Limbs that do not fit are dropped from the
low end, so every result is a lower bound, and exact if the rows are wide enough.
"""

import numpy as np
from numpy import ndarray

from exactreg.engine.arithmetic.limbs import BITS, MASK, multiply_add
from exactreg.engine.compiled import lean_kernel, step

LOG_OF_ZERO = -1e200
# Sums of logarithms that are all positive are right to far better than this, so a wider lead is a real one.
_TOLERANCE = 1e-10


@step
def _store(to: ndarray, i: int, limbs: ndarray, length: int, exponent: int) -> None:
    while length and not limbs[length - 1]:
        length -= 1
    dropped = max(0, length - (to.shape[1] - 2))
    to[i, 0], to[i, 1] = exponent + dropped if length else 0, length - dropped
    for limb in range(length - dropped):
        to[i, np.uint32(limb + 2)] = limbs[np.uint32(limb + dropped)]


@step
def _copy(to: ndarray, i: int, source: ndarray, j: int) -> None:
    for place in range(source[j, 1] + 2):
        to[i, place] = source[j, place]


@step
def _limb(rows: ndarray, i: int, position: int) -> int:
    place = position - rows[i, 0]
    return rows[i, np.uint32(place + 2)] if 0 <= place < rows[i, 1] else 0


@step
def _add(to: ndarray, i: int, source: ndarray, j: int, limbs: ndarray) -> None:
    if not source[j, 1]:
        return
    high = max(to[i, 0] + to[i, 1], source[j, 0] + source[j, 1])
    low = max(min(to[i, 0], source[j, 0]), high - (to.shape[1] - 2))
    carry = 0
    for place in range(high - low):
        carry += _limb(to, i, low + place) + _limb(source, j, low + place)
        limbs[place] = carry & MASK
        carry >>= BITS
    limbs[high - low] = carry
    _store(to, i, limbs, high - low + 1, low)


@step
def _multiply(to: ndarray, k: int, first: ndarray, i: int, second: ndarray, j: int, limbs: ndarray) -> None:
    long, short = first[i, 1], second[j, 1]
    for a in range(short):
        carry, factor = 0, second[j, np.uint32(a + 2)]
        for b in range(long):
            at = np.uint32(a + b)
            limbs[at], carry = multiply_add(factor, first[i, np.uint32(b + 2)], carry + (limbs[at] if a else 0))
        limbs[np.uint32(a + long)] = carry
    _store(to, k, limbs, long + short if short else 0, first[i, 0] + second[j, 0])


@step
def _less(first: ndarray, i: int, second: ndarray, j: int) -> bool:
    position, other = first[i, 0] + first[i, 1], second[j, 0] + second[j, 1]
    if position != other:
        return position < other
    position -= 1
    while position > min(first[i, 0], second[j, 0]) and _limb(first, i, position) == _limb(second, j, position):
        position -= 1
    return _limb(first, i, position) < _limb(second, j, position)


@lean_kernel
def fill_powers(powers: ndarray, bases: ndarray, first: int, last: int, limbs: ndarray) -> None:
    """powers[e * len(bases) + b] = bases[b] ** e, for e from first to last - 1."""
    for row in range(first * len(bases), last * len(bases)):
        if row < len(bases):
            powers[row, 0], powers[row, 1], powers[row, 2] = 0, 1, 1
        else:
            _multiply(powers, row, powers, row - len(bases), bases, row % len(bases), limbs)


@step
def _multiply_by_powers(
    to: ndarray,
    i: int,
    exponents: ndarray,
    s: int,
    base_of: ndarray,
    h: int,
    powers: ndarray,
    bases: int,
    limbs: ndarray,
) -> None:
    for j in range(base_of.shape[1]):
        if exponents[s, j]:
            _multiply(to, i, to, i, powers, exponents[s, j] * bases + base_of[h, j], limbs)


@lean_kernel
def best_products(
    exponents: ndarray, base_of: ndarray, logs: ndarray, powers: ndarray, bases: int, floating: bool,
    scores: ndarray, work: ndarray, limbs: ndarray, out: ndarray,
) -> None:  # fmt: skip
    """For each state the largest product over j of base_of[h, j] ** exponent, as a floating or a fixed row.

    `exponents` has one row for each state, or one for each state and hypothesis; beyond the table they mean zero.
    """
    hypotheses, shared = len(base_of), len(exponents) == len(out)
    for s in range(len(out)):
        for h in range(hypotheses):
            scores[h] = 0.0
        for j in range(len(logs)):
            if not shared:
                for h in range(hypotheses):
                    scores[h] += exponents[s * hypotheses + h, j] * logs[j, h]
            elif exponents[s, j]:
                times = np.float64(exponents[s, j])
                for h in range(hypotheses):
                    scores[h] += times * logs[j, h]
        lead = -1.0
        for h in range(hypotheses):
            if exponents[s if shared else s * hypotheses + h, 0] > len(powers):
                scores[h] = LOG_OF_ZERO
            lead = max(lead, scores[h])
        work[0, 0] = work[0, 1] = 0
        threshold = max(-0.5, lead - _TOLERANCE * (1 + lead))
        for h in range(hypotheses):
            if scores[h] >= threshold:
                _copy(work, 1, powers, 0)
                _multiply_by_powers(
                    work, 1, exponents, s if shared else s * hypotheses + h, base_of, h, powers, bases, limbs
                )
                if _less(work, 0, work, 1):
                    _copy(work, 0, work, 1)
        if floating:
            _copy(out, s, work, 0)
        else:
            for limb in range(out.shape[1]):
                out[s, limb] = _limb(work, 0, out.shape[1] - 1 - limb)


@lean_kernel
def max_of_sums(
    after: ndarray, offsets: ndarray, targets: ndarray, work: ndarray, limbs: ndarray, out: ndarray
) -> None:
    for s in range(len(out)):
        for move in range(offsets[s], offsets[s + 1]):
            _copy(work, 0, after, targets[move, 0])
            for y in range(1, targets.shape[1]):
                _add(work, 0, after, targets[move, y], limbs)
            if move == offsets[s] or _less(out, s, work, 0):
                _copy(out, s, work, 0)


@lean_kernel
def outer_products(first: ndarray, second: ndarray, limbs: ndarray, out: ndarray) -> None:
    for i in range(len(first)):
        for j in range(len(second)):
            _multiply(out, i * len(second) + j, first, i, second, j, limbs)


@lean_kernel
def weighted_products(
    ways: ndarray, counts: ndarray, base_of: ndarray, powers: ndarray, bases: int, limbs: ndarray, out: ndarray
) -> None:
    """out[s * hypotheses + h] = ways[s] * the product over j of base_of[h, j] ** counts[s, j]."""
    for s in range(len(ways)):
        for h in range(len(base_of)):
            _copy(out, s * len(base_of) + h, ways, s)
            _multiply_by_powers(out, s * len(base_of) + h, counts, s, base_of, h, powers, bases, limbs)


@lean_kernel
def sum_of_best_pairs(
    left: ndarray, left_logs: ndarray, right: ndarray, right_logs: ndarray,
    scores: ndarray, winners: ndarray, sums: ndarray, limbs: ndarray,
) -> None:  # fmt: skip
    """Put in the last row of `sums` the sum over i and j of the largest left[i, h] * right[j, h].

    The logarithms, left_logs[i, h] and right_logs[h, j], name the winner unless it is close. The right factors are
    added up for each winner, so that a pair costs an addition and no product. `sums` starts as zeros.
    """
    hypotheses, pairs = right_logs.shape
    product, best, total = hypotheses, hypotheses + 1, hypotheses + 2
    lead, second = scores[0], scores[1]
    for i in range(len(left_logs)):
        for j in range(pairs):
            lead[j] = second[j] = LOG_OF_ZERO
        for h in range(hypotheses):
            own = left_logs[i, h]
            for j in range(pairs):
                score, ahead, winner, runner_up = own + right_logs[h, j], lead[j], winners[j], second[j]
                beaten = score if score < ahead else ahead
                second[j] = beaten if beaten > runner_up else runner_up
                winners[j] = h if score > ahead else winner
                lead[j] = score if score > ahead else ahead
        for j in range(pairs):
            threshold = lead[j] - _TOLERANCE * (1 + lead[j])
            if lead[j] < 0:
                continue
            if second[j] < threshold:
                _add(sums, winners[j], right, j * hypotheses + winners[j], limbs)
                continue
            sums[best, 0] = sums[best, 1] = 0
            for h in range(hypotheses):
                if left_logs[i, h] + right_logs[h, j] >= threshold:
                    _multiply(sums, product, left, i * hypotheses + h, right, j * hypotheses + h, limbs)
                    if _less(sums, best, sums, product):
                        _copy(sums, best, sums, product)
            _add(sums, total, sums, best, limbs)
        for h in range(hypotheses):
            if sums[h, 1]:
                _multiply(sums, product, left, i * hypotheses + h, sums, h, limbs)
                _add(sums, total, sums, product, limbs)
                sums[h, 0] = sums[h, 1] = 0
