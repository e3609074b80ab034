"""A claim about a class with a parameter, decided on the whole interval."""

from typing import Any

from flint import fmpq

from exactreg.errors import InvalidInput, Undecided
from exactreg.numbers.algebraic import Root, between
from exactreg.numbers.formula import RELATIONS
from exactreg.numbers.piecewise import Piecewise, piecewise_of
from exactreg.numbers.reading import as_fmpq
from exactreg.numbers.value import Value
from exactreg.quantities.instance import Instance

_SAMPLES = 64


def failure_on_interval(left: Any, relation: str, right: Any, instance: Instance) -> tuple[Any, Any, Any] | None:
    """A value of the parameter at which the claim fails, and the two sides there; None if it holds throughout."""
    import sympy

    parameter = instance.parameter
    known = {parameter.symbol: parameter.identity, **instance.workspace.functions}
    left, right = (side._sympy_() if isinstance(side, Value) else side for side in (left, right))

    def at(point: Root) -> tuple[Any, Any, Any]:
        exact = point.exact()
        numbers = {symbol: _value_at(function, point, exact) for symbol, function in known.items()}
        found = exact, left.xreplace(numbers), right.xreplace(numbers)
        return found if exact.has(sympy.CRootOf) else (Value(found[0]), Value(found[1]), Value(found[2]))

    # The exponential keeps the order, and turns a sum of logarithms into a product.
    exponentials = (sympy.exp(side, evaluate=False).expand(log=False, mul=False).doit() for side in (left, right))
    for sides in ((left, right), exponentials):
        try:
            first, second = (piecewise_of(side, known) for side in sides)
        except InvalidInput:
            continue
        point = _failure(first - second, relation)
        return None if point is None else at(point)
    low, high = as_fmpq(parameter.low), as_fmpq(parameter.high)
    for step in range(_SAMPLES + 1):
        try:
            found = at(Root.rational(low + (high - low) * fmpq(step, _SAMPLES)))
            if not RELATIONS[relation](found[1], found[2]):
                return found
        except (InvalidInput, Undecided):
            continue
    raise Undecided(
        f"the claim is not polynomial in {parameter.symbol}, and it did not fail at {_SAMPLES + 1} values of it"
    )


def _value_at(function: Piecewise, point: Root, exact: Any) -> Any:
    import sympy

    polynomial = next(piece.polynomial for piece in function.pieces if not piece.right < point) % point.polynomial
    return sympy.Add(*(Value(c).exact * exact**power for power, c in enumerate(polynomial.coeffs())))


def _failure(difference: Piecewise, relation: str) -> Root | None:
    for sign in {">": [1], "<": [-1], "=": [1, -1], "!": []}[relation[0]]:
        if stretch := (difference * sign).negative_on():
            return Root.rational(between(*stretch[:2]))
    return difference.zero() if relation in ("<", ">", "!=") else None
