"""Users' numbers, read as the fractions that they mean."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, SupportsFloat

import numpy as np
from flint import fmpq

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.result import Result

MAX_DIGITS = 4000
SIMPLE_DENOMINATOR = 1000  # the greatest of a fraction that a long decimal may stand for
_LONG_DIGITS = 15

NumberLike = SupportsFloat | str  # what users may give as a number: any kind of one, or text such as "1/3"

DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(rf"([+-]?{DECIMAL})\s*(?:/\s*({DECIMAL})|(%))?")
_TRUTH = {"true": Fraction(1), "false": Fraction(0)}


class FileText(str):
    """A number as a program saved it, perhaps from a float."""


_SAVED = (FileText, float, np.floating)


def looks_like_number(text: str) -> bool:
    text = _plain(text)
    return text in _TRUTH or _NUMBER.fullmatch(text) is not None


def read_number(number: Any, what: str = "the number") -> Fraction:
    """The fraction that an int, float, Decimal, text, or a rational of another library stands for.

    A decimal means what it prints as. But a float, or a decimal in a file, that has 15 digits or more and lies within
    a relative 10^-14 of a fraction with denominator at most 1000 means that fraction.
    """
    if isinstance(number, _SAVED):
        return _read_text(str(number), what)
    if isinstance(number, Fraction):
        return number
    if isinstance(number, int | np.integer | np.bool_):
        return Fraction(int(number))
    if isinstance(number, numbers.Rational | fmpq):
        return as_fraction(number)
    if isinstance(number, str | Decimal):
        return _read_text(str(number), what, snap=False)
    if is_rounded(number):
        return _read_text(str(number), what)
    if isinstance(number, Result):
        return read_number(number.value, what)
    if isinstance(rational := getattr(number, "rational", None), Fraction):
        return rational
    raise InvalidInput(f"{what} is {brief(number)}, which is not a rational number")


def read_unsnapped(number: object, what: str) -> Fraction:
    """Like `read_number`, but a long decimal is never taken for a simple fraction."""
    return _read_text(str(number), what, snap=False) if is_rounded(number) else read_number(number, what)


def is_rounded(number: object) -> bool:
    """Whether a program may have rounded the number: a float of any library, or a decimal in a file."""
    return isinstance(number, _SAVED) or getattr(number, "is_Float", False) or type(number).__name__ == "mpf"


def rounding_margin(number: object) -> Fraction:
    """How far a long float that is no simple fraction may be from what was meant: two units in its last place."""
    if not is_rounded(number) or not re.fullmatch(rf"[+-]?{DECIMAL}", text := str(number)):
        return Fraction()
    digits = len(text.partition("e")[0].replace(".", "").strip("-0"))
    meant = read_number(number)
    if digits < _LONG_DIGITS or (meant.denominator <= SIMPLE_DENOMINATOR and abs(meant) < 2**53):
        return Fraction()
    if isinstance(number, float):
        return Fraction(5, 2) * Fraction(math.ulp(number))  # and half a unit, by which it is not what it prints as
    return 2 * abs(meant) / 10 ** (digits - 1)


def read_count(number: object, what: str, least: int = 0) -> int:
    """A whole number that is at least `least`."""
    if type(number) is int and number >= least:
        return number
    try:
        value = None if isinstance(number, bool) else read_number(number)
    except InvalidInput:
        value = None
    if value is None or value.denominator != 1 or value < least:
        raise InvalidInput(f"{what} must be a whole number of at least {least}, not {brief(number)}")
    return int(value)


def _plain(text: str) -> str:
    return text.strip().lower().replace("−", "-")


@lru_cache(256)  # a function gives the same few predictions after many histories
def _read_text(text: str, what: str, snap: bool = True) -> Fraction:
    plain = _plain(text)
    if plain in _TRUTH:
        return _TRUTH[plain]
    match = _NUMBER.fullmatch(plain)
    if not match:
        raise InvalidInput(f"{what} is empty" if not plain else f"{what} is {brief(text)}, which is not a number")
    value = _read_decimal(match[1], what, snap, places=2 if match[3] else 0)
    if match[2]:
        divisor = _read_decimal(match[2], what, snap)
        if not divisor:
            raise InvalidInput(f"{what} is {brief(text)}, which divides by zero")
        value /= divisor
    return value


def _read_decimal(text: str, what: str, snap: bool, places: int = 0) -> Fraction:
    mantissa, _, exponent = text.partition("e")
    if len(text) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
        raise InvalidInput(f"{what} is {brief(text)}, which has more than the limit of {MAX_DIGITS} digits")
    whole, _, decimals = mantissa.partition(".")
    power = int(exponent or 0) - len(decimals) - places
    digits = int(whole + decimals)
    if power >= 0:
        return Fraction(digits * 10**power)
    value = Fraction(digits, 10**-power)
    if abs(digits) < 10 ** (_LONG_DIGITS - 1) or value.denominator == 1 or not snap:
        return value
    if digits.bit_length() < 1000 and power > -300 and not _may_be_simple(abs(digits) * 10.0**power):
        return value
    simple = value.limit_denominator(SIMPLE_DENOMINATOR)
    return simple if abs(simple - value) * 10**14 <= abs(simple) else value


def _may_be_simple(number: float) -> bool:
    """Most long decimals are nowhere near a simple fraction, which the convergents of a float show quickly."""
    rest, before, denominator, tolerance = number, 0, 1, 1e-9 * max(1, number)
    while denominator <= SIMPLE_DENOMINATOR:
        if not tolerance <= denominator * number % 1 <= 1 - tolerance:
            return True
        rest = 1 / (rest % 1 or 1e-9)
        before, denominator = denominator, int(rest) * denominator + before
    return False


class _Reduced:
    """Lets Fraction take a pair in lowest terms without its own gcd, which is quadratic."""

    def __init__(self, numerator: int, denominator: int) -> None:
        self.numerator, self.denominator = numerator, denominator


numbers.Rational.register(_Reduced)


def as_fraction(rational: Any) -> Fraction:
    return Fraction(_Reduced(int(rational.numerator), int(rational.denominator)))  # type: ignore[call-overload]


def as_fmpq(rational: Any) -> fmpq:
    return fmpq(rational.numerator, rational.denominator)
