"""Hashes that equal numbers share, however they are written: log(4) is 2 log(2), and log(8)/log(4) is 3/2."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TYPE_CHECKING

from exactreg.errors import Undecided
from exactreg.numbers.precision import ends, working_precision
from exactreg.numbers.reading import as_fraction

if TYPE_CHECKING:
    from exactreg.numbers.value import Value

_MOST_BITS = 2**11  # of a denominator that is looked for
_MOST_OPERATIONS = 100  # beyond which only short denominators are
_SHORT_BITS = 64
_CELL_BITS, _PRECISIONS = 56, (128, 1024, 2**13, 2**16, 2**19)
_IRRATIONAL = ("log", "exp", "Pow", "pi")  # at fractions, once Value has taken out the cases that are not


def hash_of(value: Value) -> int:
    """Of a value that is not plainly a fraction. An enclosure has no digits of its own to go by."""
    if value.is_infinite:
        return hash(math.inf)
    if not value.is_exact:
        return 0
    fraction = _disguised_fraction(value)
    return _cell_of(value) if fraction is None else hash(fraction)


def _cell_of(value: Value) -> int:
    """The proved place of its arctangent on a fine grid, which is shifted so that no usual number lies on a line."""
    for bits in _PRECISIONS:
        ball = value.ball(bits)
        with working_precision(bits):
            if (cell := (ball.atan() * 2**_CELL_BITS + 0.618).floor().unique_fmpz()) is not None:
                return int(cell)
    raise Undecided("too many digits of this number cancel for it to be hashed")


def _disguised_fraction(value: Value) -> Fraction | None:
    """The fraction that an expression is proved to equal."""
    operation, operands = value.parts
    if operation in _IRRATIONAL and all(part.fmpq is not None for part in operands):
        return None
    bits = _denominator_bits(value)
    ball = value.ball(3 * bits + 64)
    if not ball.is_finite() or any(abs(part.man_exp()[1]) > 2**20 for part in (ball.mid(), ball.rad())):
        return None
    low, high = map(as_fraction, ends(ball))
    candidate = Fraction() if low <= 0 <= high else ((low + high) / 2).limit_denominator(2**bits)
    try:
        return candidate if low <= candidate <= high and value == candidate else None
    except Undecided:
        return None


def _denominator_bits(value: Value) -> int:
    """About the most that the value would have as a fraction."""
    bits, pending = 0, [(value, 1)]
    for count, (part, power) in enumerate(pending):
        operation, operands = part.parts
        if count > _MOST_OPERATIONS:
            return _SHORT_BITS
        if part.fmpq is not None:
            bits += power * (part.fmpq.height_bits() + 1)
        elif operation == "Pow" and operands[1].fmpq is not None:
            pending.append((operands[0], power * int(abs(operands[1].fmpq).ceil())))
        else:
            pending += [(operand, power * (8 if operation in ("exp", "Pow") else 1)) for operand in operands]
    return min(bits, _MOST_BITS)
