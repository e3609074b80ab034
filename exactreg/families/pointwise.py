"""Classes that predict each round's context on its own: the norm ball and the band."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import arb, ctx, fmpz

from exactreg.engine.convex.concave import coin
from exactreg.engine.convex.concave_sums import Block, Likelihood, block_of
from exactreg.engine.convex.regions import PositiveBall
from exactreg.engine.sums.series import log_binomial, log_concave_sum
from exactreg.errors import InvalidInput
from exactreg.families.arguments import ContextsLike, contexts_from, read_exact_probability, read_real
from exactreg.families.bernoulli_interval import bernoulli, grid_on_interval
from exactreg.families.blocks import Conditional, all_choices
from exactreg.families.expansions import length
from exactreg.families.family import Family, reserve_cover
from exactreg.families.nml import FRESH, Rounds, Runs, Tally, rounds_of, tally_of
from exactreg.families.precision import CONVEX_DEFAULT, enclosed
from exactreg.families.samples import History
from exactreg.numbers.reading import NumberLike, read_count
from exactreg.numbers.value import Value
from exactreg.problem.contexts import Context
from exactreg.problem.design import DesignLike, read_design
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import ShownContext
from exactreg.resources import checkpoint, reserve

if TYPE_CHECKING:
    from sympy import Expr

_EXACT_RATIONAL, _EXACT_IRRATIONAL = 1000, 100  # lengths of the norm ball's sum
HALF = Value(Fraction(1, 2))


class Pointwise(Family):
    """Its contexts are alike. Unless they are listed they are all the whole numbers. A length n is n distinct ones."""

    labels, has_contexts = 2, True

    def __init__(self, name: str, parameter: Value | None, contexts: ContextsLike | None) -> None:
        self.listed = None if contexts is None else contexts_from(contexts)
        shown = [str(parameter)] * (parameter is not None) + [f"contexts={len(self.listed or ())}"] * bool(self.listed)
        self.title = f"{name}({', '.join(shown)})"
        if self.listed:
            self.contexts = self.listed

    def enough_for(self, horizon: int) -> Family:
        """The family on a list of contexts. They are alike, so no adversary needs more of them than rounds."""
        return self if self.listed else self._on(max(1, horizon))

    @abstractmethod
    def _on(self, contexts: int) -> Family:
        """The same family, on so many contexts."""

    def repeats_contexts(self, design: DesignLike | None, horizon: int | Value) -> bool:
        """Whether some context comes again: in the design, or in so many rounds because there are too few."""
        positions = () if design is None else read_design(self, design, order_matters=False)
        return len(set(positions)) < len(positions) or bool(self.listed and horizon > len(self.listed))

    def position(self, context: ShownContext) -> int:
        return super().position(context) if self.listed else read_count(context, f"a context of {self.title}")

    def runs(self, n: Any) -> Runs:
        if np.iterable(n) and not isinstance(n, str):
            return super().runs(n)
        size = read_count(n, "the length n")
        if not self.listed:
            return ((FRESH, size),) * (size > 0)
        if size > len(self.listed):
            raise InvalidInput(f"{self.title} has fewer than {size} contexts, so it needs a design and not a length")
        return super().runs(range(size))

    def history_of(self, sequence: Any, design: DesignLike | None) -> History:
        return ((t if x == FRESH else x, y) for t, (x, y) in enumerate(super().history_of(sequence, design)))

    def _rows_of_counts(self, counts: Any) -> Iterable[tuple[int, Any]]:
        return super()._rows_of_counts(counts) if self.listed else [(FRESH, counts)]

    def _designs(self, horizon: int) -> Iterable[Rounds]:
        return _partitions(horizon, len(self.listed) if self.listed else horizon)

    def _pooled(self, seen: Tally, rounds: Rounds) -> tuple[Tally, Rounds]:
        """The same, with every context that comes only once at the position FRESH."""
        visits = Counter(rounds) + rounds_of(self.design_of(seen))
        place = {x: FRESH if count == 1 else x for x, count in visits.items()}
        cells: Counter[tuple[int, int]] = Counter()
        for (x, label), count in seen:
            cells[place[x], label] += count
        return tally_of(cells), rounds_of(tuple((place[x], count) for x, count in rounds.items() if count))

    def _points(self, contexts: ContextsLike | None) -> tuple[Context, ...]:
        if contexts is None and not self.listed:
            raise InvalidInput(f"say on how many contexts to discretize {self.title}, as in discretize(alpha, 3)")
        points = self.contexts if contexts is None else contexts_from(contexts)
        if self.listed and len(points) > len(self.listed):
            raise InvalidInput(f"{self.title} has fewer than {len(points)} contexts, so it has no subclass on so many")
        return points

    def _contexts_to_cover(self, horizon: int, asked: int | None) -> int | None:
        # The contexts are alike, so an adversary gains nothing from having more of them than rounds.
        needed = max(1, min(horizon, len(self.listed)) if self.listed else horizon)
        if asked is None:
            return None if self.listed else needed
        return asked if len(self._points(asked)) >= needed else needed


def _all_fresh(seen: Tally, rounds: Rounds) -> bool:
    return {*rounds, *(x for (x, _), _ in seen)} <= {FRESH}


class NormBall(Pointwise):
    default_digits = CONVEX_DEFAULT

    def __init__(self, s: Value, contexts: ContextsLike | None) -> None:
        super().__init__("norm_ball", s, contexts)
        self.s = s

    def _identity(self) -> tuple[Hashable, ...]:
        return self.s, self.listed

    def _on(self, contexts: int) -> Family:
        return NormBall(self.s, contexts)

    def _completions(self, seen: Tally, rounds: Rounds, digits: int | None) -> Value:
        if self.s.is_infinite:
            return Band(HALF, None)._completions(seen, rounds, digits)
        seen, rounds = self._pooled(seen, rounds)
        ones, left = dict(seen).get((FRESH, 1), 0), rounds.get(FRESH, 0)
        if _all_fresh(seen, rounds):
            return self._on_distinct(ones, left, digits)
        # A column for each context that repeats, then one for each other that may have label 1.
        repeated = sorted({*rounds, *(x for (x, _), _ in seen)} - {FRESH})
        size, column = len(repeated) + ones + left, {x: place for place, x in enumerate(repeated)}
        reserve(1000 * size * size, "the best member on a design with repeats", "take fewer distinct contexts")
        counts = np.zeros((size, 2), np.int64)
        counts[len(repeated) : size - left, 1] = 1
        for (x, label), count in seen:
            if x != FRESH:
                counts[column[x], label] = count
        blocks = [block_of([2 * column[x], 2 * column[x] + 1], rounds[x]) for x in repeated]
        cells, ways = list(range(2 * (size - left) + 1, 2 * size, 2)), [math.comb(left, k) for k in range(left + 1)]
        blocks.append(Block(cells, np.tri(left + 1, left, -1, np.int64), ways))
        likelihood = Likelihood(coin, PositiveBall(self.s), np.eye(size, dtype=object))
        return Value.within(likelihood.total(blocks, counts.ravel(), digits or CONVEX_DEFAULT))

    def _on_distinct(self, ones: int, left: int, digits: int | None) -> Value:
        """The best member spreads itself evenly over the k ones, which gives them the likelihood k^(-k/s)."""
        power = 1 / self.s
        if left <= (8 if digits else _EXACT_RATIONAL if power.fmpq == 1 else _EXACT_IRRATIONAL):
            return Value.sum(
                Value(fmpz.bin_uiui(left, k - ones)) * Value(k) ** (-k * power) for k in range(ones, ones + left + 1)
            )

        def log_term(k: int) -> arb:
            return log_binomial(left, k) - (ones + k) * arb(ones + k or 1).log() * power.ball(ctx.prec)

        return enclosed(lambda: log_concave_sum(log_term, 0, left), digits, left)

    def log_best_likelihood_of(self, seen: Tally, digits: int | None) -> Value:
        seen, _ = self._pooled(seen, {})
        ones = dict(seen).get((FRESH, 1), 0)
        if ones > _EXACT_RATIONAL and _all_fresh(seen, {}):
            return -ones / self.s * Value(ones).log()
        return super().log_best_likelihood_of(seen, digits)

    def _cover(self, alpha: Fraction, contexts: int | None) -> FiniteClass:
        # Rounding down stays in the ball.
        names, steps = self._points(contexts), math.ceil(1 / alpha)
        points = len(names)
        reserve_cover(steps, points)
        cells = [Fraction(step, steps) for step in range(steps + 1)]
        sizes = [Value(0) if self.s.is_infinite else Value(cell) ** self.s for cell in cells]
        rows: list[tuple[tuple[int, ...], Value]] = [((), Value(0))]
        for _ in range(points):
            longer: list[tuple[tuple[int, ...], Value]] = []
            for row, used in rows:
                checkpoint("listing the cover")
                reserve_cover(len(longer), points)
                longer += [((*row, code), total) for code, size in enumerate(sizes) if (total := used + size) <= 1]
            rows = longer
        return FiniteClass.from_codes(cells, np.array([row for row, _ in rows]), names)

    def asymptotic(self) -> Expr:
        """The leading term, which is the exponent of the sum's largest term: its ratio to the regret tends to 1."""
        import sympy

        if self.s.is_infinite:
            return length() * sympy.log(2)
        s = self.s.exact
        return (s + 1) / s * sympy.exp(-1 / (s + 1)) * length() ** (s / (s + 1))


class Band(Pointwise):
    def __init__(self, radius: Value | None, contexts: ContextsLike | None) -> None:
        super().__init__("band", radius, contexts)
        self.radius = radius

    def _identity(self) -> tuple[Hashable, ...]:
        return self.radius, self.listed

    def _on(self, contexts: int) -> Family:
        return Band(self.radius, contexts)

    def _radius(self, n: int) -> Value:
        return (1 / Value(max(n, 1)).sqrt() if self.radius is None else self.radius).minimum(HALF)

    def _parts(self, seen: Tally, rounds: Rounds) -> tuple[Value, int, int, Conditional, Tally, Rounds]:
        """The best likelihood of a fresh context, how many are seen and to come, and the coins of the others."""
        seen, rounds = self._pooled(seen, rounds)
        radius = self._radius(sum(count for _, count in seen) + sum(rounds.values()))
        repeated = tuple(entry for entry in seen if entry[0][0] != FRESH)
        done, later = sum(count for (x, _), count in seen if x == FRESH), dict(rounds)
        coins = Conditional(bernoulli(HALF - radius, HALF + radius), ())
        return HALF + radius, done, later.pop(FRESH, 0), coins, repeated, later

    def _completions(self, seen: Tally, rounds: Rounds, digits: int | None) -> Value:
        best, done, left, coins, repeated, later = self._parts(seen, rounds)
        return best**done * (2 * best) ** left * coins._completions(repeated, later, digits)

    def regret_on(self, rounds: Rounds, digits: int | None) -> Value:
        best, _, left, coins, _, later = self._parts((), rounds)
        return left * (2 * best).log() + coins.regret_on(later, digits)

    def log_best_likelihood_of(self, seen: Tally, digits: int | None) -> Value:
        best, done, _, coins, repeated, _ = self._parts(seen, {})
        return done * best.log() + coins.log_best_likelihood_of(repeated, digits)

    def _cover(self, alpha: Fraction, contexts: int | None) -> FiniteClass:
        points = self._points(contexts)
        radius = self._radius(len(points))
        column = FiniteClass([[cell] for cell in grid_on_interval(HALF - radius, HALF + radius, alpha)])
        return all_choices(column, points)

    def _subclass_for(self, horizon: int, alpha: NumberLike, contexts: int | None) -> FiniteClass:
        return Band(self._radius(horizon), self.listed).discretize(alpha, contexts)

    def asymptotic(self) -> Expr:
        """The regret itself; for the band that narrows, from n = 4 on, and it is 2 sqrt(n) - 2 + O(1/sqrt(n))."""
        import sympy

        n = length()
        return n * sympy.log(1 + 2 * (1 / sympy.sqrt(n) if self.radius is None else self._radius(1).exact))


def norm_ball(s: NumberLike, contexts: ContextsLike | None = None) -> NormBall:
    """All probabilities p_0, p_1, ... of label 1, one for each context, with p_0^s + p_1^s + ... <= 1.

    Parameters
    ----------
    s : number
        The power, at least 1. It may be irrational, or "inf".
    contexts : int or list, optional
        Their number or their names. By default there are infinitely many.

    Returns
    -------
    Family
        With two labels. In its methods, a length n stands for n distinct contexts.

    Raises
    ------
    InvalidInput
        If s is below 1, or is no exact number.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 5.16 and equation (5.26).

    Examples
    --------
    >>> print(xr.families.norm_ball(1).shtarkov_sum(3).value)
    517/108
    """
    if (power := read_real(s, "s")) < 1:
        raise InvalidInput(f"s must be at least 1, not {power}")
    return NormBall(power, contexts)


def band(radius: NumberLike | None = None, contexts: ContextsLike | None = None) -> Band:
    """All probabilities of label 1, one for each context, that lie within a radius of 1/2.

    Parameters
    ----------
    radius : probability, optional
        By default it is 1/sqrt(n) in a game of n rounds.
    contexts : int or list, optional
        Their number or their names. By default there are infinitely many.

    Returns
    -------
    Family
        With two labels. In its methods, a length n stands for n distinct contexts.

    Raises
    ------
    InvalidInput
        If the radius is no exact number from 0 to 1.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Example 7.8.

    Examples
    --------
    >>> print(xr.families.band().shtarkov_sum(9).value)
    1953125/19683
    """
    return Band(None if radius is None else read_exact_probability(radius, "the radius"), contexts)


def _partitions(horizon: int, contexts: int) -> Iterator[Rounds]:
    """The designs on contexts that are alike."""
    from sympy.utilities import iterables

    for parts in iterables.partitions(horizon, contexts):
        yield dict(enumerate(Counter(parts).elements()))
