"""The sign, the digits and the whole part of a Value, proved by enclosing it ever more tightly."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, TypeVar

from flint import arb, fmpq, fmpz

from exactreg.errors import TooLarge, Undecided, Undefined
from exactreg.numbers import printing
from exactreg.numbers.cancelling import cancels
from exactreg.numbers.operations import size_step
from exactreg.numbers.precision import DEFAULT_DIGITS, MAX_EXACT_BITS, bits_for, ends, working_precision

if TYPE_CHECKING:
    from mpmath import mpf

    from exactreg.numbers.value import Value

Ends = tuple[fmpq, fmpq]
Answer = TypeVar("Answer")

QUICK_BITS = 128  # of the first look at a value, which settles most questions
_SPARE_BITS = 2**14  # how far the precision rises beyond what the numbers' own size explains


def _ever_tighter(value: Value, bits: int) -> Iterator[Ends]:
    """Enclosures at rising precision, for as long as that can help."""
    operation, operands = value.parts
    if operation in ("rational", "between"):
        yield operands[0], operands[-1]
        return
    cap, tried_zero = 4 * (bits + value.height_bits) + _SPARE_BITS, False
    while bits <= cap:
        ball = value.ball(bits)
        if ball.is_finite():
            size_step("digits", max(bits, min(abs(int(ball.mid().man_exp()[1])), 2**30)))
            yield ends(ball)
        if bits > 200 and value.is_exact and not tried_zero and not (ball > 0 or ball < 0):
            tried_zero = True
            if _is_zero(value):
                yield fmpq(), fmpq()
        bits *= 4 if bits < 1024 else 2


def _is_zero(value: Value) -> bool:
    """True only with a proof."""
    if cancels(value):
        return True
    from exactreg.numbers.identities import is_zero  # which loads sympy

    return is_zero(value.exact)


def _settle(value: Value, bits: int, answer: Callable[[fmpq, fmpq], Answer | None], question: str) -> Answer:
    """The first answer other than None that an enclosure gives."""
    if value.is_infinite:
        raise Undefined(f"cannot give {question} of infinity")
    known, tightest = "no finite enclosure was found", None
    for tightest in _ever_tighter(value, bits):
        if (found := answer(*tightest)) is not None:
            return found
    if tightest:
        (low, high), digits = tightest, min(20, bits // 3)
        first, last = printing.round_to_digits(low, digits, "down"), printing.round_to_digits(high, digits, "up")
        known = f"it lies in [{first}, {last}]"
    advice = "" if value.is_exact else "; compute it again with a larger digits="
    raise Undecided(f"cannot prove {question} of this number: {known}{advice}")


def sign(value: Value) -> int:
    def known(low: fmpq, high: fmpq) -> int | None:
        return 1 if low > 0 else -1 if high < 0 else 0 if low == high else None

    if (ball := value.ball(QUICK_BITS)) > 0 or value.is_infinite:
        return 1
    return -1 if ball < 0 else _settle(value, QUICK_BITS, known, "the sign")


def floor(value: Value) -> int:
    mantissa, exponent = value.ball(QUICK_BITS).mid().man_exp() if not value.is_infinite else (fmpz(), 0)
    if (length := int(mantissa.bit_length() + exponent)) > MAX_EXACT_BITS:
        raise TooLarge(f"a whole number would have {length} bits, and the limit is {MAX_EXACT_BITS}")

    def agreed(low: fmpq, high: fmpq) -> int | None:
        below, above = low.floor(), high.floor()
        if below == above or (value.is_exact and (high - low) * 2**200 < 1 and value == above):
            return int(above)
        return None

    return _settle(value, max(length, 0) + bits_for(DEFAULT_DIGITS), agreed, "the whole part")


def narrow_ends(value: Value, digits: int) -> Ends:
    """Closer than a relative 10^-digits, or else `Undecided`."""
    scale = fmpz(10) ** (digits + 1)

    def narrow(low: fmpq, high: fmpq) -> Ends | None:
        width = high - low
        return (low, high) if width.p * scale * low.q <= abs(low.p) * width.q else None

    return _settle(value, bits_for(digits), narrow, f"{digits} digits")


def known_ends(value: Value, digits: int) -> Ends:
    """The same, or else the closest that can be found."""
    try:
        return narrow_ends(value, digits)
    except Undecided:
        if not (found := list(_ever_tighter(value, bits_for(digits)))):
            raise
        return found[-1]


def is_wide(value: Value, digits: int) -> bool:
    """Whether it is an enclosure that knows fewer digits."""
    if value.is_exact or value.is_infinite:
        return False
    low, high = known_ends(value, digits + 3)
    return bool((high - low) * 10**digits > max(abs(low), abs(high)))


def rounded(value: Value, digits: int, rounding: printing.Rounding = "nearest", places: int | None = None) -> Decimal:
    def round_off(end: fmpq) -> Decimal:
        if places is None:
            return printing.round_to_digits(end, digits, rounding)
        return printing.round_to_places(end, places, rounding)

    def agreed(low: fmpq, high: fmpq) -> Decimal | None:
        first, last = round_off(low), round_off(high)
        if first == last:
            return first
        if value.is_exact and (high - low) * 2**200 < abs(low):
            # An identity, such as log(8)/log(4), can sit exactly where the rounding changes.
            below, above = printing.as_rational(first), printing.as_rational(last)
            edge = {"nearest": (below + above) / 2, "down": above, "up": below}[rounding]
            if value == edge:
                return round_off(edge)
        return None

    question = f"{digits} digits" if places is None else f"{places} decimal places"
    return _settle(value, bits_for(digits + max(places or 0, 0)), agreed, question)


def decimal_text(value: Value, digits: int) -> str:
    """With as many of the digits as are known, or an interval if none is."""
    low, high = known_ends(value, digits + 8) if not value.is_exact else (fmpq(), fmpq())
    if low != high:
        size, width = max(abs(low), abs(high)), high - low
        digits = min(digits, printing.exponent_of_ratio(size.p * width.q, size.q * width.p) + 1)
    for count in range(digits, max(0, digits - 4), -1):
        try:
            text = printing.decimal_text(rounded(value, count))
        except Undecided:
            continue
        short = text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text
        return short if value.fmpq is not None and len(short) < 4000 and Fraction(short) == value.rational else text
    first, last = known_ends(value, DEFAULT_DIGITS)
    return f"[{printing.round_to_digits(first, 6, 'down')}, {printing.round_to_digits(last, 6, 'up')}]"


def as_mpf(value: Value, digits: int) -> mpf:
    import mpmath

    if value.is_infinite:
        return mpmath.inf
    try:
        rounded(value, digits)
    except Undecided:  # within a millionth of a unit of a tie, either rounding will do
        narrow_ends(value, digits + 6)
    low, high = known_ends(value, digits + 20)
    with working_precision(bits_for(digits + 20)):
        mantissa, exponent = arb((low + high) / 2).mid().man_exp()
    return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(int(mantissa), int(exponent)))


def as_float(value: Value) -> float:
    """Of the middle of what is known. It is slow, and serves where a first look leaves the nearest float in doubt."""
    try:
        low, high = value.bounds(20)
        numerator = low.numerator * high.denominator + high.numerator * low.denominator
        return float(low) if low == high else numerator / (2 * low.denominator * high.denominator)
    except (OverflowError, TooLarge, Undecided):
        return float(value.ball(64))
