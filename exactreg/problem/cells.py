"""One prediction: the probability of label 1, or a tuple with the probability of each label."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import read_number

Cell = Any  # a Fraction, or a tuple of three or more
ZERO, ONE = Fraction(0), Fraction(1)


def is_list(thing: Any) -> bool:
    return isinstance(thing, list | tuple | range) or (isinstance(thing, np.ndarray) and thing.ndim > 0)


def read_probability(number: Any, what: str) -> Fraction:
    value = read_number(number, what)
    if not 0 <= value.numerator <= value.denominator:
        raise InvalidInput(f"{what} is {brief(number)}, which is outside [0, 1]")
    return value


def read_law(numbers: Any, what: str) -> tuple[Fraction, ...]:
    """Probabilities that add up to exactly 1."""
    if not is_list(numbers):
        raise InvalidInput(f"{what} must be a list of probabilities, not {brief(numbers)}")
    law = tuple(read_probability(number, f"entry {place} of {what}") for place, number in enumerate(numbers))
    if (total := sum(law)) != 1:
        advice = "; give exact fractions such as '1/3'" if abs(total - 1) < 0.02 else ""
        raise InvalidInput(f"the probabilities in {what} add up to {brief(str(total))}, not 1{advice}")
    return law


def read_cell(cell: Any, what: str) -> Cell:
    if not is_list(cell):
        return read_probability(cell, what)
    if len(cell) < 2:
        raise InvalidInput(f"{what} is {brief(cell)}, but a law needs a probability for each of two labels or more")
    return cell_of(read_law(cell, what))


def cell_of(law: Sequence[Any]) -> Cell:
    return law[1] if len(law) == 2 else tuple(law)


def law_of(cell: Cell) -> tuple[Any, ...]:
    return cell if isinstance(cell, tuple) else (1 - cell, cell)


def vertex(label: int, labels: int) -> Cell:
    """The prediction that is sure of one label."""
    return cell_of([ONE if other == label else ZERO for other in range(labels)])
