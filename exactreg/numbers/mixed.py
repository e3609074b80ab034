"""Arithmetic on numbers that are fractions where they can be, and otherwise Values."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq

from exactreg.numbers.value import Value


def plain(number: Any) -> Any:
    """A Fraction where the number is known to be one."""
    return number.rational if isinstance(number, Value) and number.fmpq is not None else number


def total(numbers: Iterable[Any]) -> Any:
    terms = list(numbers)
    return plain(Value.sum(terms)) if any(isinstance(term, Value) for term in terms) else sum(terms)


def inner(first: Sequence[Any], second: Sequence[Any]) -> Any:
    return sum((a * b for a, b in zip(first, second)), fmpq())


def whole_if_it_is(number: Any) -> Any:
    """Like `plain`, and an int where that will do: those are far quicker to add and to hash."""
    number = plain(number)
    return number.numerator if type(number) is Fraction and number.denominator == 1 else number
