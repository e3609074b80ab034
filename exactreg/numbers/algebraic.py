"""Real roots of polynomials with rational coefficients, compared exactly."""

from __future__ import annotations

from functools import lru_cache, total_ordering
from threading import get_ident
from typing import Any

from flint import arb, fmpq, fmpq_poly

from exactreg.numbers.precision import working_precision
from exactreg.resources import checkpoint

LONG = 40  # the degree from which a polynomial is slow to evaluate exactly, and to factor
_REFLECT = fmpq_poly([1, 1])


def sign_at(polynomial: fmpq_poly, point: fmpq) -> int:
    if polynomial.degree() >= LONG:
        whole = polynomial.numer()
        with working_precision(whole.height_bits() + point.height_bits() + 64):
            if 0 not in (ball := whole(arb(point))):
                return 1 if ball > 0 else -1
    value = polynomial(point)
    return (value > 0) - (value < 0)


@total_ordering
class Root:
    """A real algebraic number: the only root of an irreducible polynomial between `low` and `high`."""

    def __init__(self, polynomial: fmpq_poly, index: int, low: fmpq, high: fmpq) -> None:
        self.polynomial, self.low, self.high = polynomial, low, high
        self._index = index  # it counts the real roots from the left
        self._rises = sign_at(polynomial, high) > 0
        self._run = 0  # how many cuts in a row have moved the lower end; negative for the upper end

    @staticmethod
    def rational(number: fmpq) -> Root:
        return Root(fmpq_poly([-number, 1]), 0, number, number)

    def refine(self) -> None:
        """Cut in the middle, or ever nearer to an end that stays: a root can be exponentially close to one."""
        if self.low != self.high:
            checkpoint("comparing the roots of polynomials")
            step = (self.high - self.low) / 2**2 ** max(0, abs(self._run) - 2)
            cut = self.high - step if self._run > 0 else self.low + step
            if (sign_at(self.polynomial, cut) > 0) == self._rises:
                self.high, self._run = cut, min(self._run, 0) - 1
            else:
                self.low, self._run = cut, max(self._run, 0) + 1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Root) and (self._index, self.polynomial) == (other._index, other.polynomial)

    def __hash__(self) -> int:
        return hash((self._index, self.polynomial[0]))

    def __lt__(self, other: Root) -> bool:
        if self.high < other.low or other.high < self.low:
            return bool(self.high < other.low)
        if self == other:
            return False
        while self.low <= other.high and other.low <= self.high:
            (self if self.high - self.low > other.high - other.low else other).refine()
        return bool(self.high < other.low)

    def exact(self) -> Any:
        import sympy

        if self.low == self.high:
            return sympy.Rational(int(self.low.p), int(self.low.q))
        coefficients = [int(c) for c in self.polynomial.numer().coeffs()]
        if len(coefficients) == 3:
            c, b, a = coefficients
            return (-b + (2 * self._index - 1) * sympy.sqrt(b * b - 4 * a * c)) / sympy.Integer(2 * a)
        # The public constructor would factor the polynomial and isolate its roots again, which is slow.
        dense = sympy.polys.polyclasses.DMP(list(map(sympy.ZZ.dtype, coefficients[::-1])), sympy.ZZ)
        return sympy.CRootOf._new(sympy.PurePoly.new(dense, sympy.Symbol("x")), self._index)


def between(left: Root, right: Root) -> fmpq:
    """A rational strictly between two roots, the first of which is the lower."""
    while left.high >= right.low:
        left.refine()
        right.refine()
    return (left.high + right.low) / 2


def sign_changes(polynomial: fmpq_poly, low: fmpq, high: fmpq) -> int:
    """Descartes' bound on the roots in an open interval. It is their number if it is 0 or 1."""
    checkpoint("isolating the roots of a polynomial")
    on_unit_interval = polynomial(fmpq_poly([low, high - low])).numer()
    on_half_line = fmpq_poly(on_unit_interval.coeffs()[::-1])(_REFLECT).numer()
    signs = [coefficient > 0 for coefficient in on_half_line.coeffs() if coefficient]
    return sum(map(bool.__ne__, signs, signs[1:]))


def monic_factors(polynomial: fmpq_poly) -> list[fmpq_poly]:
    return [factor / factor.leading_coefficient() for factor, _ in polynomial.factor()[1]]


def root_bound(monic: fmpq_poly) -> fmpq:
    """Fujiwara's: no root is beyond twice the largest |c|^(1/k), for the coefficient c that is k from the top."""
    sizes = (abs(c).ceil().bit_length() for c in monic.coeffs()[-2::-1])
    return fmpq(2 ** (1 + max(-(-size // k) for k, size in enumerate(sizes, start=1))))


def real_roots(irreducible: fmpq_poly) -> list[Root]:
    """Of a monic polynomial. Comparing roots refines them, so each thread has its own."""
    return _real_roots(tuple(irreducible.coeffs()), get_ident())


@lru_cache(maxsize=2**14)
def _real_roots(coefficients: tuple[fmpq, ...], _thread: int) -> list[Root]:
    """Beyond degree 1 there is no rational root for a bisection to hit."""
    if len(coefficients) == 2:
        return [Root.rational(-coefficients[0])]
    polynomial = fmpq_poly(list(coefficients))
    reach = root_bound(polynomial)
    roots: list[Root] = []
    pending = [(-reach, reach)]
    while pending:
        low, high = pending.pop()
        if (changes := sign_changes(polynomial, low, high)) == 1:
            roots.append(Root(polynomial, len(roots), low, high))
        elif changes:
            pending += [((low + high) / 2, high), (low, (low + high) / 2)]
    return roots


def roots_between(polynomial: fmpq_poly, left: Root, right: Root) -> list[Root]:
    """The distinct roots strictly between two numbers, in order."""
    if polynomial.degree() < 1 or not sign_changes(polynomial, left.low, right.high):
        return []
    candidates = (factor for factor in monic_factors(polynomial) if sign_changes(factor, left.low, right.high))
    return sorted(root for factor in candidates for root in real_roots(factor) if left < root < right)
