"""The arguments of the families' constructors."""

import math
from collections.abc import Iterable

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import NumberLike, read_count
from exactreg.numbers.value import Value
from exactreg.problem.cells import formula_in, read_real_probability
from exactreg.problem.contexts import Context, read_contexts
from exactreg.resources import reserve

ContextsLike = int | Iterable[Context]  # their number, or their names


def read_real(number: NumberLike, what: str) -> Value:
    """An exact number or infinity, also as a formula such as "sqrt(2)"."""
    if isinstance(number, str) and number.strip().lower() in ("inf", "infinity"):
        return Value(math.inf)
    try:
        formula = formula_in(number) if isinstance(number, str) else None
        value = Value(formula.symbolic() if formula else number)
    except InvalidInput:
        raise InvalidInput(f"{what} is {brief(number)}, which is not a number") from None
    if not value.is_exact:
        raise InvalidInput(f"{what} is only an enclosure, {value}; give it exactly")
    return value


def read_exact_probability(number: NumberLike, what: str) -> Value:
    if not (value := Value(read_real_probability(number, what))).is_exact:
        raise InvalidInput(f"{what} is only an enclosure, {value}; give it exactly")
    return value


def contexts_from(contexts: ContextsLike) -> tuple[Context, ...]:
    if isinstance(contexts, str) or not np.iterable(contexts):
        count = read_count(contexts, "the number of contexts", least=1)
        reserve(100 * count, "the list of contexts")
        return read_contexts(None, count)
    if not (names := list(contexts)):
        raise InvalidInput(f"contexts is {brief(names)}, and at least one is needed")
    return read_contexts(names, len(names))
