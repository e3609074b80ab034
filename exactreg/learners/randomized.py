"""What the randomised learners share."""

import random
from collections.abc import Iterable
from typing import Any

from exactreg.numbers.value import Value
from exactreg.problem.cells import Cell, cell_of, law_of


def plain(number: Any) -> Any:
    """A Fraction where the number is known to be one."""
    return number.rational if isinstance(number, Value) and number.fmpq is not None else number


def total(numbers: Iterable[Any]) -> Any:
    terms = list(numbers)
    return plain(Value.sum(terms)) if any(isinstance(term, Value) for term in terms) else sum(terms)


def mean(law: Iterable[tuple[Cell, Any]]) -> Cell:
    """The mean of predictions with their probabilities."""
    cells, shares = zip(*law)
    if not isinstance(cells[0], tuple):
        return total(cell * share for cell, share in zip(cells, shares))
    return cell_of([total(p * share for p, share in zip(chances, shares)) for chances in zip(*map(law_of, cells))])


def generator(seed: int, played: int) -> random.Random:
    """A round's own random numbers, so that asking an immutable learner twice gives the same answer."""
    return random.Random(f"{seed} {played}")
