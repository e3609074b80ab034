"""Coins whose bias lies in an interval."""

from __future__ import annotations

import math
from collections.abc import Hashable
from fractions import Fraction
from typing import TYPE_CHECKING

from flint import arb, ctx, fmpq, fmpz

from exactreg.engine.sums.series import MAX_TERMS, log_binomial, log_concave_sum
from exactreg.errors import InvalidInput, TooLarge, Undefined
from exactreg.families.arguments import read_exact_probability
from exactreg.families.expansions import length
from exactreg.families.family import Family, reserve_cover
from exactreg.families.memoryless import Multinomial
from exactreg.families.nml import Rounds, Tally
from exactreg.families.precision import enclosed
from exactreg.numbers.operations import steps_between_checkpoints
from exactreg.numbers.reading import NumberLike
from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass
from exactreg.resources import checkpoint

if TYPE_CHECKING:
    from sympy import Expr

_RATIONAL_BITS = 10**5  # of a term of an exact sum
_IRRATIONAL_ROUNDS = 100


class BernoulliInterval(Family):
    labels = 2

    def __init__(self, low: Value, high: Value) -> None:
        self.low, self.high, self.title = low, high, f"bernoulli({low}, {high})"
        self.is_point = low == high

    def _identity(self) -> tuple[Hashable, ...]:
        return self.low, self.high

    def _completions(self, seen: Tally, rounds: Rounds, digits: int | None) -> Value:
        zeros, ones = (dict(seen).get((0, label), 0) for label in (0, 1))
        left = rounds.get(0, 0)
        n = zeros + ones + left
        if self.is_point or not n:
            return self.low**ones * (1 - self.low) ** zeros
        # With k more ones, the best bias is the lower end for k < first, the upper for k > last, else the frequency.
        first = min(left + 1, max(0, math.ceil(self.low * n) - ones))
        last = max(-1, min(left, math.floor(self.high * n) - ones))
        tails = [(self.low, 0, first - 1), (self.high, last + 1, left)]
        if self._stays_exact(n, left, digits):
            terms, ways = [], fmpz(1)
            for k in range(left + 1):
                checkpoint("adding up the types", k, left)
                total, end = ones + k, self.low if k < first else self.high
                inside = first <= k <= last
                best = fmpz(total) ** total * fmpz(n - total) ** (n - total) if inside else None
                terms.append(ways * best if inside else end**total * (1 - end) ** (n - total) * Value(ways))
                ways = ways * (left - k) // (k + 1)
            middle = fmpq(sum(terms[first : last + 1], fmpz()), fmpz(n) ** n)
            return Value.sum([middle, *terms[:first], *terms[last + 1 :]])
        if last - first > MAX_TERMS:
            raise TooLarge(f"the sum has {last - first} terms, and the limit is {MAX_TERMS}; see asymptotic()")

        def tail(end: Value, start: int, stop: int) -> arb:
            up, down = end.ball(ctx.prec).log(), (1 - end).ball(ctx.prec).log()
            return log_concave_sum(
                lambda k: log_binomial(left, k) + (ones + k) * up + (n - ones - k) * down, start, stop
            )

        def whole_sum() -> arb:
            total, scale = sum(tail(*part) for part in tails), n * arb(n).log()
            ways = log_binomial(left, min(first, left)).exp()
            stride = steps_between_checkpoints()
            for k in range(first, last + 1):
                if k % stride == 0:
                    checkpoint("adding up the types", k - first, last - first)
                total += ways * (sum(j * arb(j).log() for j in (ones + k, n - ones - k) if j) - scale).exp()
                ways = ways * (left - k) / (k + 1)
            return total

        return enclosed(whole_sum, digits, n)

    def _stays_exact(self, n: int, left: int, digits: int | None) -> bool:
        ends = [end.fmpq for end in (self.low, self.high)]
        if None in ends:
            return digits is None and left <= _IRRATIONAL_ROUNDS
        bits = n * max(n.bit_length(), *(end.height_bits() for end in ends))
        return bits <= (_RATIONAL_BITS * (1 if left else 40) if digits is None else 500)

    def log_best_likelihood_of(self, seen: Tally, digits: int | None) -> Value:
        counts = {label: count for (_, label), count in seen}
        n = sum(counts.values())
        bias = Value(Fraction(counts.get(1, 0), n or 1)).maximum(self.low).minimum(self.high)
        if any(bias == 1 - label for label in counts):
            raise Undefined(f"{self.title} gives this sequence probability 0, so it has no code")
        if self._stays_exact(n, 1, digits) and n * n.bit_length() <= _RATIONAL_BITS:
            return super().log_best_likelihood_of(seen, digits)
        return Value.sum(count * (bias if label else 1 - bias).log() for label, count in counts.items())

    def _cover(self, alpha: Fraction, contexts: int | None) -> FiniteClass:
        return FiniteClass([[bias] for bias in grid_on_interval(self.low, self.high, alpha)])

    def asymptotic(self) -> Expr:
        """The regret up to an error that vanishes. Each end inside (0, 1) adds 1/2 to the sum, and each other 1/3."""
        import sympy

        if self.is_point:
            return sympy.Integer(0)
        low, high = self.low.exact, self.high.exact
        width = 2 * (sympy.asin(sympy.sqrt(high)) - sympy.asin(sympy.sqrt(low)))
        ends = sum(sympy.Rational(1, 3 if end in (0, 1) else 2) for end in (low, high))
        return sympy.log(width * sympy.sqrt(length() / (2 * sympy.pi)) + ends)


def grid_on_interval(low: Value, high: Value, alpha: Fraction) -> list[Value]:
    steps = math.ceil((high - low) / (2 * alpha))
    reserve_cover(steps + 1, 4)
    return [low + (high - low) * Fraction(step, steps or 1) for step in range(steps + 1)]


def bernoulli(low: NumberLike = 0, high: NumberLike = 1) -> Family:
    """All coins whose probability p of label 1 is in [low, high].

    The tosses are independent, so a sequence of n labels with k ones has the likelihood p^k (1 - p)^(n - k).

    Parameters
    ----------
    low : probability
        The least p. It may be irrational, as in "1/sqrt(2)".
    high : probability
        The greatest p.

    Returns
    -------
    Family
        With two labels and no contexts.

    Raises
    ------
    InvalidInput
        If an end is no exact probability, or `low` is above `high`.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Lemma 5.11.

    Examples
    --------
    >>> print(xr.families.bernoulli("1/4", "3/4").shtarkov_sum(2).value)
    13/8
    >>> xr.families.bernoulli(0, "1/sqrt(2)").shtarkov_sum(1).value.exact
    sqrt(2)/2 + 1
    """
    ends = read_exact_probability(low, "low"), read_exact_probability(high, "high")
    if ends[0] > ends[1]:
        raise InvalidInput(f"the interval is empty: low is {ends[0]}, which is above high, {ends[1]}")
    if ends != (0, 1):
        return BernoulliInterval(*ends)
    coins = Multinomial(2)
    coins.title = "bernoulli()"
    return coins
