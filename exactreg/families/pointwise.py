"""Classes that predict each round's context on its own: the norm ball and the band."""

import math
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx, fmpz

from exactreg.engine.series import log_binomial, log_concave_sum
from exactreg.errors import InvalidInput, brief
from exactreg.families.bernoulli_interval import grid_on_interval, read_exact_probability
from exactreg.families.blocks import all_choices
from exactreg.families.expansions import length
from exactreg.families.family import Family, History, Rounds, reserve_cover
from exactreg.families.nml import Runs, Tally, tally_of
from exactreg.families.precision import enclosed
from exactreg.numbers.reading import read_count
from exactreg.numbers.value import Value
from exactreg.problem.cells import formula_in
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import read_label
from exactreg.resources import checkpoint

_EXACT_RATIONAL, _EXACT_IRRATIONAL = 1000, 100  # lengths of the norm ball's sum
HALF = Value(Fraction(1, 2))


def read_real(number: Any, what: str) -> Value:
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


class OnDistinctContexts(Family):
    """Its contexts are all the whole numbers, and alike. A length n is the design of n distinct ones."""

    labels, has_contexts = 2, True

    def position(self, context: Any) -> int:
        return read_count(context, f"a context of {self.title}")

    def _require_distinct(self, counts: Mapping[int, int]) -> None:
        if repeated := [context for context, count in counts.items() if count > 1]:
            raise InvalidInput(
                f"{self.title} is solved on distinct contexts only, and {repeated[0]} comes again; see discretize"
            )

    def _runs(self, n: Any) -> Runs:
        if isinstance(n, Mapping):
            counts = Counter({self.position(x): read_count(k, f"the count of {brief(x)}") for x, k in n.items()})
        elif np.iterable(n) and not isinstance(n, str):
            counts = Counter(map(self.position, n))
        else:
            size = read_count(n, "the length n")
            return ((0, size),) * (size > 0)
        self._require_distinct(counts)
        return self._runs(counts.total())

    def statistic(self, history: History) -> Tally:
        rounds = list(history)
        self._require_distinct(Counter(self.position(x) for x, _ in rounds))
        return tally_of(Counter((0, read_label(y, 2)) for _, y in rounds))

    def _history(self, sequence: Any, design: Any) -> History:
        return enumerate(label for _, label in super()._history(sequence, design))

    def _points(self, contexts: Any) -> int:
        if contexts is None:
            raise InvalidInput(f"say on how many contexts to discretize {self.title}, as in discretize(alpha, 3)")
        return read_count(contexts, "the number of contexts", least=1)

    def _cover_for(self, horizon: int, alpha: Any, contexts: int | None) -> FiniteClass:
        # The contexts are alike, so an adversary gains nothing from having more of them than rounds.
        return self.discretize(alpha, max(1, horizon) if contexts is None else contexts)


class NormBall(OnDistinctContexts):
    def __init__(self, s: Value) -> None:
        self.s, self.title = s, f"norm_ball({s})"

    def _identity(self) -> tuple[Any, ...]:
        return (self.s,)

    def _completions(self, seen: Tally, rounds: Rounds, digits: int | None) -> Value:
        """The best member spreads itself evenly over the k ones, which gives them the likelihood k^(-k/s)."""
        ones, left, power = dict(seen).get((0, 1), 0), rounds.get(0, 0), 1 / self.s
        if self.s.is_infinite:
            return Value(2) ** left
        if left <= (8 if digits else _EXACT_RATIONAL if power.fmpq == 1 else _EXACT_IRRATIONAL):
            return Value.sum(
                Value(fmpz.bin_uiui(left, k - ones)) * Value(k) ** (-k * power) for k in range(ones, ones + left + 1)
            )

        def log_term(k: int) -> arb:
            return log_binomial(left, k) - (ones + k) * arb(ones + k or 1).log() * power.ball(ctx.prec)

        return enclosed(lambda: log_concave_sum(log_term, 0, left), digits, left)

    def _log_best(self, seen: Tally, digits: int | None) -> Value:
        ones = dict(seen).get((0, 1), 0)
        return super()._log_best(seen, digits) if ones < 1000 else -ones / self.s * Value(ones).log()

    def _cover(self, alpha: Fraction, n: Any) -> FiniteClass:
        # Rounding down stays in the ball.
        points, steps = self._points(n), math.ceil(1 / alpha)
        reserve_cover(steps, points)
        cells = [Fraction(step, steps) for step in range(steps + 1)]
        sizes = [Value(0) if self.s.is_infinite else Value(cell) ** self.s for cell in cells]
        rows: list[tuple[tuple[int, ...], Value]] = [((), Value(0))]
        for _ in range(points):
            longer = []
            for row, used in rows:
                checkpoint("listing the cover")
                reserve_cover(len(longer), points)
                longer += [((*row, code), total) for code, size in enumerate(sizes) if (total := used + size) <= 1]
            rows = longer
        return FiniteClass.from_codes(cells, np.array([row for row, _ in rows]))

    def asymptotic(self) -> Any:
        """The leading term, which is the exponent of the sum's largest term: its ratio to the regret tends to 1."""
        import sympy

        if self.s.is_infinite:
            return length() * sympy.log(2)
        s = self.s.exact
        return (s + 1) / s * sympy.exp(-1 / (s + 1)) * length() ** (s / (s + 1))


class Band(OnDistinctContexts):
    def __init__(self, radius: Value | None) -> None:
        self.radius, self.title = radius, f"band({'' if radius is None else radius})"

    def _identity(self) -> tuple[Any, ...]:
        return (self.radius,)

    def _radius(self, n: int) -> Value:
        return (1 / Value(max(n, 1)).sqrt() if self.radius is None else self.radius).minimum(HALF)

    def _completions(self, seen: Tally, rounds: Rounds, digits: int | None) -> Value:
        done, left = sum(count for _, count in seen), rounds.get(0, 0)
        best = HALF + self._radius(done + left)
        return best**done * (2 * best) ** left

    def _regret(self, rounds: Rounds, digits: int | None) -> Value:
        n = rounds.get(0, 0)
        return n * (1 + 2 * self._radius(n)).log()

    def _log_best(self, seen: Tally, digits: int | None) -> Value:
        n = sum(count for _, count in seen)
        return n * (HALF + self._radius(n)).log()

    def _cover(self, alpha: Fraction, n: Any) -> FiniteClass:
        points = self._points(n)
        radius = self._radius(points)
        column = FiniteClass([[cell] for cell in grid_on_interval(HALF - radius, HALF + radius, alpha)])
        return all_choices(column, tuple(range(points)))

    def _cover_for(self, horizon: int, alpha: Any, contexts: int | None) -> FiniteClass:
        return OnDistinctContexts._cover_for(Band(self._radius(horizon)), horizon, alpha, contexts)

    def asymptotic(self) -> Any:
        """The regret itself; for the band that narrows, from n = 4 on, and it is 2 sqrt(n) - 2 + O(1/sqrt(n))."""
        import sympy

        n = length()
        return n * sympy.log(1 + 2 * (1 / sympy.sqrt(n) if self.radius is None else self._radius(1).exact))


def norm_ball(s: Any) -> NormBall:
    """All predictions p_1, p_2, ... on distinct contexts whose s-th powers add up to at most 1, for s >= 1.

    >>> print(xr.families.norm_ball(1).shtarkov_sum(3).value)
    517/108

    Theorem 5.16 and equation (5.26).
    """
    if (power := read_real(s, "s")) < 1:
        raise InvalidInput(f"s must be at least 1, not {power}")
    return NormBall(power)


def band(radius: Any = None) -> Band:
    """All predictions within a radius of 1/2, on distinct contexts. Without a radius, it is 1/sqrt(n) at length n.

    >>> print(xr.families.band().shtarkov_sum(9).value)
    1953125/19683

    Example 7.8.
    """
    return Band(None if radius is None else read_exact_probability(radius, "the radius"))
