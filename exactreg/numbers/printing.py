"""Rationals as decimal text, by integer arithmetic alone."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Literal

from flint import fmpq, fmpz

Rounding = Literal["nearest", "down", "up"]


def decimal_exponent(number: fmpq) -> int:
    """floor(log10 |number|) of a non-zero rational."""
    return exponent_of_ratio(abs(number.p), number.q)


def exponent_of_ratio(above: fmpz, below: fmpz) -> int:
    """The same for two positive integers, which saves reducing a long fraction."""
    exponent = int((above.bit_length() - below.bit_length()) * 0.30102999566398) - 2
    above, below = (above, below * fmpz(10) ** exponent) if exponent >= 0 else (above * fmpz(10) ** -exponent, below)
    while above >= (below := 10 * below):
        exponent += 1
    return exponent


def round_to_places(number: fmpq, places: int, rounding: Rounding = "nearest") -> Decimal:
    shift = fmpz(10) ** abs(places)
    divisor = number.q * (1 if places >= 0 else shift)
    whole, rest = divmod(number.p * (shift if places >= 0 else 1), divisor)
    if rest and rounding != "down":
        whole += int(rounding == "up" or 2 * rest + whole % 2 > divisor)  # a tie goes to the even neighbour
    return Decimal(f"{whole}e{-places}")


def round_to_digits(number: fmpq, digits: int, rounding: Rounding = "nearest") -> Decimal:
    if not number:
        return Decimal(0)
    exponent = decimal_exponent(number)
    rounded = round_to_places(number, digits - 1 - exponent, rounding)
    # Rounding up to a power of ten gains a digit.
    return rounded if rounded.adjusted() == exponent else round_to_places(number, digits - 2 - exponent, rounding)


def as_rational(number: Decimal) -> fmpq:
    """Python's own conversion is quadratic."""
    whole, _, decimals = format(number, "f").partition(".")
    return fmpq(fmpz(whole + decimals), fmpz(10) ** len(decimals))


def decimal_text(number: Decimal) -> str:
    """Positional where that shows only significant digits and few leading zeros, else scientific."""
    positional = int(number.as_tuple().exponent) <= 0 and number.adjusted() >= -6
    return format(number, "f" if positional else "e")


def decimal_latex(text: str) -> str:
    """A decimal, or an interval of two, with its powers of ten spelled out."""
    return re.sub(r"[eE]([+-]?\d+)", lambda power: rf"\times 10^{{{int(power[1])}}}", text)


def shorten(text: str) -> str:
    """The text with the middle of each very long integer left out."""
    return re.sub(r"\d{61,}", lambda match: f"{match[0][:15]}...{match[0][-15:]}[{len(match[0])} digits]", text)


def formatted(rounded: Callable[..., Decimal], specification: str) -> str:
    """Apply a format such as "8.3f" to a number that is rounded once, correctly, by the function given."""
    match = re.search(r"(?:\.(\d+))?([eEfFgG%]?)$", specification)
    assert match
    precision, kind = int(match[1] or 6), match[2].lower()
    if kind in ("f", "%"):
        number = rounded(places=precision + 2 * (kind == "%"))
    else:
        number = rounded(max(1, precision + (kind == "e")))
    if kind == "e" and not number:
        number = number.scaleb(-precision)  # Decimal keeps the place of a zero's last digit, and would write 0.000e+3
    return format(number, f"{specification[: match.start()]}.{precision}{match[2] or 'g'}")
