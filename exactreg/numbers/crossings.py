"""Where two polynomials cross, if each is a product of high powers of a few short ones, as likelihoods are."""

import math
from collections.abc import Iterable
from itertools import pairwise

from flint import arb, fmpq, fmpq_poly, nmod_poly

from exactreg.numbers.algebraic import LONG, Root, monic_factors, real_roots, root_bound, roots_between, sign_at
from exactreg.numbers.operations import power_of_ball
from exactreg.numbers.precision import working_precision
from exactreg.resources import checkpoint

_PRIMES = (5, 7, 11, 13, 17, 19, 23, 29)


class _Ratio:
    """Of two polynomials, in lowest terms: a constant times powers of short polynomials."""

    def __init__(self, p: fmpq_poly, q: fmpq_poly) -> None:
        self.common = p.gcd(q)
        (top, above), (bottom, below) = ((part // self.common).factor_squarefree() for part in (p, q))
        self._constant, self._powers = top / bottom, [*above, *((base, -n) for base, n in below)]
        self.bases = math.prod((base for base, _ in self._powers), start=fmpq_poly(1))

    def slope(self) -> fmpq_poly:
        """The logarithmic derivative, times `bases`."""
        return sum((n * base.derivative() * (self.bases // base) for base, n in self._powers), fmpq_poly())

    def may_be_one(self, low: fmpq, high: fmpq) -> bool:
        with working_precision(64 + 2 * (high - low).height_bits()):
            x, sides = arb(low).union(arb(high)), [arb(self._constant), arb(1)]
            for base, n in self._powers:
                value = base.numer()(x) / base.denom()
                sides[n < 0] *= power_of_ball(value, arb(abs(n)))
            return bool(sides[0].overlaps(sides[1]))


def crossings(p: fmpq_poly, q: fmpq_poly, left: Root, right: Root, suspects: Iterable[fmpq_poly] = ()) -> list[Root]:
    """The distinct roots of p - q strictly between two numbers, in order. `suspects` are likely to share some."""
    rest = p - q
    if rest.degree() < LONG or not p or not q or not 0 < 4 * (ratio := _Ratio(p, q)).bases.degree() < rest.degree():
        return roots_between(rest, left, right)
    # Between the roots of these the ratio is strictly monotone, so it is 1 at most once.
    turns, common = monic_factors(ratio.bases * ratio.slope()), ratio.common
    short, rest = common // common.gcd(common.derivative()), rest // common
    if any(turn.degree() > 1 and rest.gcd(turn) != 1 for turn in turns):  # no interval around it would be free of roots
        return roots_between(p - q, left, right)
    fences = sorted(root for turn in turns for root in real_roots(turn))
    for fence in fences:
        while fence.low != fence.high and ratio.may_be_one(fence.low, fence.high):
            fence.refine()
    for suspect in (short, *turns, *suspects):
        if (shared := rest.gcd(suspect)).degree() > 0:
            short, rest = short * shared, _without(rest, shared)
    found, rest = roots_between(short, left, right), rest / rest.leading_coefficient()
    if rest.degree() > 0 and _changes_of_sign(rest, left.low, right.high, fences):
        factors = [rest] if _is_plainly_irreducible(rest) else monic_factors(rest)
        found += [root for factor in factors for root in _fenced_roots(factor, fences) if left < root < right]
    return sorted(found)


def _without(polynomial: fmpq_poly, factor: fmpq_poly) -> fmpq_poly:
    """With none of the factor's roots."""
    while factor.degree() > 0:
        polynomial //= factor
        factor = polynomial.gcd(factor * factor)
    return polynomial


def _is_plainly_irreducible(polynomial: fmpq_poly) -> bool:
    """Modulo each prime, the degree of a factor is a sum of the degrees of factors there. That soon leaves none."""
    degree = polynomial.degree()
    possible = 2**degree - 2  # a bit for each degree
    for prime in _PRIMES:
        checkpoint("factoring a polynomial")
        if (reduced := nmod_poly(polynomial.numer(), prime)).degree() == degree:
            sums = 1
            for factor, times in reduced.factor()[1]:
                for _ in range(times):
                    sums |= sums << factor.degree()
            if not (possible := possible & sums):
                return True
    return False


def _changes_of_sign(polynomial: fmpq_poly, low: fmpq, high: fmpq, fences: list[Root]) -> list[tuple[fmpq, fmpq]]:
    """They isolate its roots, if it has none on a fence, and at most one, a simple one, between two fences."""
    posts = [low, *(fence.low for fence in fences if low < fence.low < high), high]
    signs = [sign_at(polynomial, post) for post in posts]
    return [ends for ends, (before, after) in zip(pairwise(posts), pairwise(signs)) if before * after < 0]


def _fenced_roots(irreducible: fmpq_poly, fences: list[Root]) -> list[Root]:
    if irreducible.degree() == 1:
        return real_roots(irreducible)
    reach = root_bound(irreducible)
    return [Root(irreducible, i, *ends) for i, ends in enumerate(_changes_of_sign(irreducible, -reach, reach, fences))]
