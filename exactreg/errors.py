"""The outcomes other than an answer."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

Proved = Any  # what a search leaves: None, or a value or a witness of the type that its answer would have had


class InvalidInput(ValueError):
    """The question cannot be answered as asked. The message names the cause and the remedy.

    Examples
    --------
    >>> xr.classes.cube(0)
    Traceback (most recent call last):
    exactreg.errors.InvalidInput: the number of points must be ...
    """


class Undefined(InvalidInput, ArithmeticError):
    """A number that does not exist here, such as log(0) or a bound outside its conditions.

    Examples
    --------
    >>> xr.Value(0).log()
    Traceback (most recent call last):
    exactreg.errors.Undefined: the logarithm of a number that is not positive
    """


class TooLarge(Exception):
    """The work does not fit the limits. A search that was cut short leaves what it had proved in the attributes.

    Attributes
    ----------
    lower, upper : number or None
        Proved bounds on the answer, where there are any.
    witness : object or None
        The best that the search had found.

    Examples
    --------
    >>> xr.classes.cube(100)
    Traceback (most recent call last):
    exactreg.errors.TooLarge: cube(100) would list 2^100 vectors
    """

    lower: Proved = None
    upper: Proved = None
    witness: Proved = None


class Undecided(ArithmeticError):
    """What is known of a number is too little to prove the comparison or the digits asked for.

    Examples
    --------
    >>> xr.Value.between(0, 2) < 1
    Traceback (most recent call last):
    exactreg.errors.Undecided: ...
    """


class Failure(RuntimeError):
    """The machinery failed, as when a worker is killed or a cluster is lost. It says nothing about the question.

    Examples
    --------
    >>> issubclass(xr.Failure, RuntimeError)
    True
    """


def unknown(kind: str, name: object, known: Iterable[str]) -> InvalidInput:
    """The error for a name that is not among `known`, with the nearest ones that are."""
    names = list(known)
    close = get_close_matches(str(name), names, n=3) or get_close_matches(str(name).lower(), names, n=3, cutoff=0.5)
    if close:
        return InvalidInput(f"unknown {kind} {brief(name)}; did you mean {' or '.join(close)}?")
    listed = ", ".join(names[:24]) + (", ..." if len(names) > 24 else "")
    return InvalidInput(f"unknown {kind} {brief(name)}; the known ones are {listed}")


def brief(thing: object) -> str:
    """A repr short enough for a message."""
    try:
        text = repr(thing)
    except ValueError:  # Python refuses to print very long integers
        return "a very long number"
    return text if len(text) <= 70 else f"{text[:50]}...{text[-15:]}"


class OverBudget(Exception):
    """One method has done more work than another would need. It never leaves the package."""


class NotRational(Exception):
    """An exact value is no fraction, or is too long, so an enclosure is computed. It never leaves the package."""
