"""The one place where a game's precision is raised until its digits are proved."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from exactreg.errors import NotRational, Undecided
from exactreg.numbers.precision import DEFAULT_DIGITS, bits_for
from exactreg.numbers.value import Value
from exactreg.problem.losses.scoring import Bounds, Scoring

_MOST_DOUBLINGS = 4


class Outcome(NamedTuple):
    bounds: Bounds  # on the score of the value
    shorter: Callable[[int], Bounds] | None = None  # the same for a shorter horizon, if the pass gave it
    method: str = "sweep"
    graph: str | None = None
    bits: int | None = None  # that it took; None if it is exact


def enclosed(bounds: Bounds) -> Value:
    return Value(bounds[0]) if bounds[0] is bounds[1] else Value.between(*bounds)


def is_within(bounds: Bounds, scoring: Scoring, digits: int) -> bool:
    """Whether a score, and the loss that it stands for, are known well enough to be rounded to so many digits."""
    low, high = bounds
    width, size = high - low, min(abs(low - scoring.nothing), abs(low))
    if width * 2 ** (bits_for(digits) - 4) <= size:
        return True
    try:
        score = enclosed(bounds)
        return width * 10 ** (digits + 1) <= size and all(v.rounded(digits) for v in (score, scoring.loss(score)))
    except Undecided:
        return False


def with_enough_precision(
    attempt: Callable[[int | None], Outcome],
    scoring: Scoring,
    digits: int | None,
    *,
    is_rational: bool,
    may_vanish: bool = True,
    known: Bounds | None = None,
) -> Outcome:
    """attempt(None), which is exact or raises `NotRational`; or else attempt(bits) with ever more bits.

    No precision gives the leading digit of a value that is exactly 0, so if it `may_vanish` the search is bounded.
    `known` is an enclosure that may be enough.
    """
    if digits is None and is_rational:
        with suppress(NotRational):
            return attempt(None)
    wanted = digits or DEFAULT_DIGITS
    bits = bits_for(wanted)
    outcome, most = Outcome(known) if known else attempt(bits), bits << _MOST_DOUBLINGS
    while not is_within(outcome.bounds, scoring, wanted) and not (may_vanish and bits >= most):
        if is_rational and bits == most and outcome.bounds[0] <= scoring.nothing <= outcome.bounds[1]:
            with suppress(NotRational):
                return attempt(None)  # only exact arithmetic can show that it is 0
        (low, high), outcome = outcome.bounds, attempt(bits := 2 * bits)
        if may_vanish and 2 * (outcome.bounds[1] - outcome.bounds[0]) > high - low:  # its inputs are only enclosures
            break
    return outcome._replace(bits=None if outcome.bounds[0] == outcome.bounds[1] else bits)
