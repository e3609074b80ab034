"""A symbol on an interval, in which the cells of a class are polynomials."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq_poly

from exactreg.errors import InvalidInput, brief
from exactreg.formulas.formula import Formula
from exactreg.numbers.piecewise import Piecewise, piecewise_of
from exactreg.numbers.reading import as_fraction, looks_like_number, read_number
from exactreg.numbers.value import Value
from exactreg.problem.cells import Cell, cell_of, is_list, rescaled

ParameterLike = str | Sequence[object]  # (symbol, low, high), or text such as "e = 0..1/2"

DECLARATION = re.compile(r"\s*([^\W\d]\w*)\s*(?:=|\bin\b)\s*(\S+?)\s*\.\.\s*(\S+)\s*")


class Parameter(NamedTuple):
    symbol: Any
    low: Fraction
    high: Fraction

    @staticmethod
    def read(given: ParameterLike) -> Parameter:
        """From (symbol, low, high), or from text such as "e = 0..1/2"."""
        import sympy

        match = DECLARATION.fullmatch(given) if isinstance(given, str) else None
        parts: Any = match.groups() if match else given
        if not is_list(parts) or len(parts) != 3:
            raise InvalidInput(f"a parameter is (symbol, low, high) or text such as 'e = 0..1/2', not {brief(given)}")
        symbol = sympy.Symbol(parts[0]) if isinstance(parts[0], str) and parts[0].isidentifier() else parts[0]
        if not isinstance(symbol, sympy.Symbol):
            raise InvalidInput(f"the parameter must be a sympy symbol or a name, not {brief(symbol)}")
        low, high = (read_number(end, f"an end of the interval of {symbol}") for end in parts[1:])
        if low >= high:
            raise InvalidInput(f"the interval of {symbol}, from {low} to {high}, is empty or a single point")
        if symbol.is_rational or (symbol.is_nonnegative and low < 0) or (symbol.is_nonpositive and high > 0):
            raise InvalidInput(f"sympy's assumptions on {symbol} do not hold from {low} to {high}; use a plain symbol")
        return Parameter(symbol, low, high)

    def __str__(self) -> str:
        return f"{self.symbol} = {self.low}..{self.high}"

    @property
    def identity(self) -> Piecewise:
        return Piecewise.whole([0, 1], self.low, self.high)

    def polynomial(self, probability: Any) -> fmpq_poly:
        import sympy

        expression = sympy.Rational(probability) if isinstance(probability, Fraction) else probability
        first, *others = piecewise_of(expression, {self.symbol: self.identity}).pieces
        if others:
            raise InvalidInput(f"{expression} is not one polynomial on the whole interval")
        return first.polynomial

    def read_cell(self, cell: Any, what: str) -> Cell:
        """Each probability becomes an expanded sympy polynomial, or a Fraction if it is constant."""
        if not is_list(cell):
            return self._read_probability(cell, what)
        parts = [self._read_probability(part, f"entry {place} of {what}") for place, part in enumerate(cell)]
        law = rescaled(cell, parts)
        if len(law) < 2 or sum(map(self.polynomial, law), fmpq_poly()) != 1:
            raise InvalidInput(f"the probabilities in {what} add up to {sum(law)}, not 1")
        return cell_of(law)

    def _read_probability(self, given: Any, what: str) -> Any:
        try:
            if isinstance(given, str) and given.strip() and not looks_like_number(given):
                given = Formula(given).symbolic({str(self.symbol): self.symbol})
            polynomial = self.polynomial(given if hasattr(given, "free_symbols") else read_number(given, "it"))
        except InvalidInput as error:
            raise InvalidInput(f"cannot read {what}: {error}") from None
        for side, margin in (("below 0", polynomial), ("above 1", 1 - polynomial)):
            if fault := self.identity.constant(margin).negative_on():
                where = f"{fault[0].exact()} < {self.symbol} < {fault[1].exact()}"
                raise InvalidInput(f"{what} is {given}, which is {side} for {where}")
        constant = polynomial.degree() < 1
        return as_fraction(polynomial[0]) if constant else self.identity.constant(polynomial).exact(self.symbol)

    def substituted(self, cell: Cell, point: Any) -> Any:
        """The cell's probabilities as Values, where the parameter is `point`."""
        if isinstance(cell, tuple):
            return tuple(self.substituted(part, point) for part in cell)
        return Value.sum(Value(c) * Value(point) ** power for power, c in enumerate(self.polynomial(cell).coeffs()))
