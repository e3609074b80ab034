"""One prediction: the probability of label 1, or a tuple with the probability of each label."""

import re
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.formulas.formula import Formula
from exactreg.numbers.mixed import plain, total
from exactreg.numbers.reading import NumberLike, is_rounded, read_number
from exactreg.numbers.value import Value
from exactreg.problem.labelled import by_position

Cell = Any  # a Fraction (a Value if irrational, a sympy polynomial in a parameter), or a tuple of three or more
# What users may give. The entries are `object`, which is the type that a checker infers for a list such as [1, "1/2"].
LawLike = Iterable[object]  # probabilities in a list, an array or a Series; of contexts, also a mapping or "uniform"
CellLike = NumberLike | LawLike
ZERO, ONE = Fraction(0), Fraction(1)
UNDEFINED = "*"  # the cell of a partial class at which a hypothesis gives no label
_ROUNDING = 1e-12  # by which a law of doubles may miss 1


def is_list(thing: object) -> bool:
    return isinstance(thing, (list, tuple, range)) or (isinstance(thing, np.ndarray) and thing.ndim > 0)


def read_probability(number: object, what: str) -> Fraction:
    value = read_number(number, what)
    numerator, denominator = value.as_integer_ratio()
    if not 0 <= numerator <= denominator:
        raise InvalidInput(f"{what} is {brief(number)}, which is outside [0, 1]")
    return value


def formula_in(text: str, symbols: Sequence[str] = ()) -> Formula | None:
    """The formula of a cell such as "1/sqrt(2)". It has a function or a symbol: 1-1 is rather a date or a name."""
    if not re.search(r"[^\W\d]", text) or not (re.search(r"[-+*/^(]", text) or text.strip() in symbols):
        return None
    try:
        formula = Formula(text)
    except InvalidInput:
        return None
    return formula if set(formula.names) <= {"pi", *symbols} and not formula.is_condition else None


def read_real_probability(number: object, what: str) -> Any:
    """A Fraction, or a Value if the number is irrational."""
    if not (isinstance(number, Value) or hasattr(number, "free_symbols")):
        try:
            return read_probability(number, what)
        except InvalidInput:
            if not (isinstance(number, str) and (formula := formula_in(number))):
                raise
        number = formula
    try:
        value = number.evaluate({}) if isinstance(number, Formula) else Value(number)
    except InvalidInput as error:
        hint = "; declare it with parameter=(symbol, low, high)" if getattr(number, "free_symbols", None) else ""
        raise InvalidInput(f"cannot read {what}: {error}{hint}") from None
    if value.is_exact and value.fmpq is None and not value.is_infinite:
        value = Value(value.exact)  # sympy may see that it is rational
    if not 0 <= value <= 1:
        raise InvalidInput(f"{what} is {value}, which is outside [0, 1]")
    if value.fmpq is not None:
        return value.rational
    return ZERO if value == 0 else ONE if value == 1 else value


Reader = Callable[[Any, str], Any]


def rescaled(numbers: Sequence[Any], law: Sequence[Any]) -> tuple[Any, ...]:
    """The law that was read from some numbers, made to add up to 1 if they are floats that miss it by rounding."""
    if not any(map(is_rounded, numbers)) or not all(isinstance(p, Fraction) for p in law):
        return tuple(law)
    short = [float(np.finfo(type(number)).eps) for number in numbers if isinstance(number, np.float16 | np.float32)]
    tolerance, whole = 4 * max(short) if short else _ROUNDING, sum(law)
    return tuple(p / whole for p in law) if 0 < abs(whole - 1) < tolerance else tuple(law)


def read_law(numbers: Any, what: str, read: Reader = read_probability) -> tuple[Any, ...]:
    """Probabilities that add up to exactly 1."""
    if not is_list(numbers := by_position(numbers, what)):
        raise InvalidInput(f"{what} must be a list of probabilities, not {brief(numbers)}")
    law = rescaled(numbers, [read(number, f"entry {place} of {what}") for place, number in enumerate(numbers)])
    if (total := sum(law)) != 1:
        advice = "; give exact fractions such as '1/3'" if abs(total - ONE) * 50 < 1 else ""
        raise InvalidInput(f"the probabilities in {what} add up to {brief(str(total))}, not 1{advice}")
    return law


def read_cell(cell: Any, what: str, read: Reader = read_probability) -> Cell:
    if not is_list(cell):
        return read(cell, what)
    if len(cell) < 2:
        raise InvalidInput(f"{what} is {brief(cell)}, but a law needs a probability for each of two labels or more")
    return cell_of(read_law(cell, what, read))


def read_real_cell(cell: Any, what: str) -> Cell:
    return read_cell(cell, what, read_real_probability)


def or_undefined(read: Reader) -> Reader:
    """The reader of a class's cells that also takes `*`."""
    return lambda cell, what: UNDEFINED if isinstance(cell, str) and cell.strip() == UNDEFINED else read(cell, what)


def labels_of(cell: Cell) -> int:
    return len(cell) if isinstance(cell, tuple) else 2


def is_rational(cell: Cell) -> bool:
    return type(cell) is Fraction or (isinstance(cell, tuple) and all(map(is_rational, cell)))


def is_irrational(cell: Cell) -> bool:
    return isinstance(cell, Value) or (isinstance(cell, tuple) and any(map(is_irrational, cell)))


def cell_of(law: Sequence[Any]) -> Cell:
    return law[1] if len(law) == 2 else tuple(law)


def in_proportion(weights: Sequence[Any]) -> Cell:
    """The prediction that is proportional to the likelihoods of the labels."""
    whole = Value.sum(weights)
    if whole.fmpq == 0:
        raise InvalidInput("every member of the family gives the labels so far probability 0")
    distinct = {id(weight): weight for weight in weights}  # in a large alphabet, most labels share theirs
    shares = {key: ONE if weight is whole else plain(weight / whole) for key, weight in distinct.items()}
    return cell_of([shares[id(weight)] for weight in weights])


def law_of(cell: Cell) -> tuple[Any, ...]:
    return cell if isinstance(cell, tuple) else (1 - cell, cell)


def vertex(label: int, labels: int) -> Cell:
    """The prediction that is sure of one label."""
    return cell_of([ONE if other == label else ZERO for other in range(labels)])


def mean(law: Iterable[tuple[Cell, Any]]) -> Cell:
    """The mean of predictions with their probabilities."""
    cells, shares = zip(*law)
    if not isinstance(cells[0], tuple):
        return total(cell * share for cell, share in zip(cells, shares))
    return cell_of([total(p * share for p, share in zip(chances, shares)) for chances in zip(*map(law_of, cells))])


def smoothed(cell: Cell, alpha: Fraction) -> Cell:
    """With alpha added to each probability, and scaled back to a law."""
    return cell_of([(p + alpha) / (1 + labels_of(cell) * alpha) for p in law_of(cell)])
