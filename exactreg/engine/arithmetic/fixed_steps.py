"""Steps on fixed-point rows: the highest limb first, and only that one signed."""

import numpy as np
from numpy import ndarray

from exactreg.engine.arithmetic.limbs import BITS, multiply_add
from exactreg.engine.compiled import step

_HALF = BITS // 2


@step
def copy(to: ndarray, i: int, source: ndarray, j: int) -> None:
    for limb in range(to.shape[1]):
        to[i, limb] = source[j, limb]


@step
def clear(to: ndarray, i: int) -> None:
    for limb in range(to.shape[1]):
        to[i, limb] = 0


@step
def add(to: ndarray, i: int, source: ndarray, j: int, times: int) -> None:
    carry = 0
    for limb in range(to.shape[1] - 1, 0, -1):
        at = np.uint32(limb)
        to[i, at], carry = multiply_add(source[j, at], times, to[i, at] + carry)
    to[i, 0] += source[j, 0] * times + carry


@step
def divide(rows: ndarray, i: int, divisor: int) -> None:
    """Rounds down; the divisor is below 2^32."""
    rows[i, 0], rest = divmod(rows[i, 0], divisor)
    for limb in range(1, rows.shape[1]):
        high, rest = divmod((rest << _HALF) | (rows[i, limb] >> _HALF), divisor)
        low, rest = divmod((rest << _HALF) | (rows[i, limb] & ((1 << _HALF) - 1)), divisor)
        rows[i, limb] = (high << _HALF) | low


@step
def less(first: ndarray, i: int, second: ndarray, j: int) -> bool:
    limb = 0
    while limb < first.shape[1] - 1 and first[i, limb] == second[j, limb]:
        limb += 1
    return first[i, limb] < second[j, limb]


@step
def add_square(rows: ndarray, to: int, i: int) -> None:
    """The top limb is the integer part. Each pass loses less than 2 in the last place."""
    width = rows.shape[1]
    for a in range(width):
        carry = multiply_add(rows[i, a], rows[i, width - a], 0)[1] if a else 0
        for limb in range(width - 1, 0, -1):
            factor = rows[i, limb - a] if limb >= a else 0
            rows[to, limb], carry = multiply_add(rows[i, a], factor, rows[to, limb] + carry)
        rows[to, 0] += carry + (0 if a else rows[i, 0] * rows[i, 0])
