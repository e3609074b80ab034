"""Continuous functions on an interval that are polynomials between algebraic breakpoints."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cmp_to_key, reduce
from itertools import chain, pairwise
from typing import Any, NamedTuple

from flint import fmpq, fmpq_poly

from exactreg.errors import InvalidInput, TooLarge, brief
from exactreg.numbers.algebraic import Root, between, roots_between, sign_at
from exactreg.numbers.crossings import crossings
from exactreg.numbers.reading import as_fmpq, read_number
from exactreg.resources import checkpoint

MAX_DEGREE = 10**4


class Piece(NamedTuple):
    left: Root
    right: Root
    polynomial: fmpq_poly


class Piecewise:
    """Equal neighbouring pieces are always merged."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.pieces: list[Piece] = []
        for piece in pieces:
            if self.pieces and self.pieces[-1].polynomial == piece.polynomial:
                piece = piece._replace(left=self.pieces.pop().left)
            self.pieces.append(piece)

    @staticmethod
    def whole(polynomial: Any, low: Any, high: Any) -> Piecewise:
        return Piecewise([Piece(Root.rational(as_fmpq(low)), Root.rational(as_fmpq(high)), fmpq_poly(polynomial))])

    def constant(self, polynomial: Any) -> Piecewise:
        """One polynomial on the same interval."""
        return Piecewise([Piece(self.pieces[0].left, self.pieces[-1].right, fmpq_poly(polynomial))])

    def _overlay(self, other: Piecewise) -> Iterator[tuple[Root, Root, fmpq_poly, fmpq_poly]]:
        i = j = 0
        left = self.pieces[0].left
        while i < len(self.pieces):
            mine, theirs = self.pieces[i], other.pieces[j]
            same = mine.right == theirs.right
            first = same or mine.right < theirs.right
            right = mine.right if first else theirs.right
            yield left, right, mine.polynomial, theirs.polynomial
            left, i, j = right, i + first, j + (same or not first)

    def _combine(self, other: Any, operation: Callable[[Any, Any], Any]) -> Piecewise:
        if not isinstance(other, Piecewise):
            return Piecewise(Piece(left, right, operation(p, other)) for left, right, p in self.pieces)
        return Piecewise(Piece(left, right, operation(p, q)) for left, right, p, q in self._overlay(other))

    def __add__(self, other: Any) -> Piecewise:
        return self._combine(other, operator.add)

    def __sub__(self, other: Any) -> Piecewise:
        return self._combine(other, operator.sub)

    def __mul__(self, other: Any) -> Piecewise:
        return self._combine(other, operator.mul)

    def __pow__(self, exponent: int) -> Piecewise:
        if exponent * max(1, *(piece.polynomial.degree() for piece in self.pieces)) > MAX_DEGREE:
            raise TooLarge(f"a polynomial has a degree above the limit of {MAX_DEGREE}")
        return self._combine(exponent, operator.pow)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Piecewise) and self.pieces == other.pieces

    def maximum(self, other: Piecewise, suspects: Sequence[fmpq_poly] = ()) -> Piecewise:
        """It is found sooner if `suspects` vanish at some of the places where the two are equal."""
        return Piecewise(
            Piece(start, end, p if lead >= 0 else q)
            for left, right, p, q in self._overlay(other)
            for start, end, _, lead in _stretches(p - q, [left, *crossings(p, q, left, right, suspects), right])
        )

    def minimum(self, other: Piecewise) -> Piecewise:
        return (self * -1).maximum(other * -1) * -1

    def negative_on(self) -> tuple[Root, Root, fmpq] | None:
        """The first open interval on which the function is below 0, and a rational in it."""
        stretches = (
            stretch
            for left, right, p in self.pieces
            for stretch in _stretches(p, [left, *roots_between(p, left, right), right])
        )
        return next(((left, right, point) for left, right, point, sign in stretches if sign < 0), None)

    def exact(self, symbol: Any) -> Any:
        """The sympy expression, which is meant for the interval only."""
        import sympy
        from sympy.functions.elementary.piecewise import ExprCondPair

        # The parts are put together in sympy's normal form, since its constructors take ten times as long to find it.
        power_of, in_order = cache(symbol.__pow__), cmp_to_key(sympy.Basic.compare)

        def expression(polynomial: fmpq_poly) -> Any:
            checkpoint("writing out the formula")
            terms = [(int(c.p), int(c.q), power) for power, c in enumerate(polynomial.coeffs()) if c]
            constant = [sympy.Rational(*terms.pop(0)[:2])] if polynomial[0] else []
            # sympy's slow comparison orders the kinds of term. Within a kind, its order is that of the integers.
            kinds: dict[type, list[Any]] = {}
            for p, q, power in sorted(terms):
                number, term = sympy.Rational.from_coprime_ints(p, q), power_of(power)
                kind, term = (term, term) if p == q else (number, sympy.Mul._from_args((number, term), True))
                kinds.setdefault(type(kind), []).append(term)
            ordered = chain(constant, *sorted(kinds.values(), key=lambda kind: in_order(kind[0])))
            return sympy.Add._from_args(tuple(ordered), True)

        *inner, last = self.pieces
        if not inner:
            return expression(last.polynomial)
        cases = [(expression(p), sympy.Le(symbol, right.exact(), evaluate=False)) for _, right, p in inner]
        cases.append((expression(last.polynomial), sympy.true))
        return sympy.Basic.__new__(sympy.Piecewise, *(sympy.Basic.__new__(ExprCondPair, *case) for case in cases))


def _stretches(polynomial: fmpq_poly, roots: list[Root]) -> Iterator[tuple[Root, Root, fmpq, int]]:
    """The intervals between the roots, each with a rational in it and the sign there."""
    for start, end in pairwise(roots):
        point = between(start, end)
        yield start, end, point, sign_at(polynomial, point)


def piecewise_of(expression: Any, known: dict[Any, Piecewise]) -> Piecewise:
    """A sympy expression built by sums, products, whole powers, min, max and abs from rationals and known symbols."""
    if expression in known:
        return known[expression]
    if expression.is_Rational or expression.is_Float:
        return next(iter(known.values())).constant([as_fmpq(read_number(expression))])
    name = type(expression).__name__
    if name == "Pow" and expression.exp.is_Integer and expression.exp >= 0:
        return piecewise_of(expression.base, known) ** int(expression.exp)
    folds: dict[str, Any] = {
        "Add": operator.add,
        "Mul": operator.mul,
        "Max": Piecewise.maximum,
        "Min": Piecewise.minimum,
    }
    if name not in (*folds, "Abs"):
        raise InvalidInput(f"{brief(expression)} is not a polynomial in the parameter with rational coefficients")
    parts = [piecewise_of(argument, known) for argument in expression.args]
    return parts[0].maximum(parts[0] * -1) if name == "Abs" else reduce(folds[name], parts)
