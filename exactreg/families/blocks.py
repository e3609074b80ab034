"""One source for each context, each with its own parameter."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from exactreg.errors import InvalidInput
from exactreg.families.arguments import ContextsLike, contexts_from
from exactreg.families.expansions import length
from exactreg.families.family import Family, reserve_cover
from exactreg.families.memoryless import multinomial
from exactreg.families.nml import Rounds, Tally, rounds_of
from exactreg.families.precision import SPARE_DEFAULT
from exactreg.numbers.precision import MAX_EXACT_BITS
from exactreg.numbers.value import Value
from exactreg.problem.contexts import Context
from exactreg.problem.design import DesignLike
from exactreg.problem.finite_class import FiniteClass
from exactreg.resources import checkpoint, reserve

if TYPE_CHECKING:
    from sympy import Expr


def _by_context(seen: Tally) -> dict[int, Tally]:
    parts: dict[int, Tally] = {}
    for (row, label), count in seen:
        parts[row] = (*parts.get(row, ()), ((0, label), count))
    return parts


def _product(factors: list[Value]) -> Value:
    """In pairs, since a Value is a tree that must stay shallow."""
    checkpoint("multiplying the contexts' sums")
    half = len(factors) // 2
    return _product(factors[:half]) * _product(factors[half:]) if half else math.prod(factors, start=Value(1))


def shares_of(family: Family, design: DesignLike | None) -> dict[int, Fraction]:
    """The share of the rounds that each context has in a design; without one, equal shares."""
    rounds = rounds_of(family.runs(range(len(family.contexts)) if design is None else design))
    if not rounds:
        raise InvalidInput("the design is empty, so it gives the contexts no shares")
    return {position: Fraction(count, rounds.total()) for position, count in rounds.items()}


class Conditional(Family):
    has_contexts = True

    def __init__(self, source: Family, contexts: tuple[Context, ...]) -> None:
        self.source, self.contexts, self.labels = source, contexts, source.labels
        self.title, self.has_free_rows = f"conditional({source.title}, {len(contexts)})", source.has_free_rows

    def _identity(self) -> tuple[Hashable, ...]:
        return self.source, self.contexts

    def _designs(self, horizon: int) -> Iterable[Rounds]:
        if min(horizon, len(self.contexts)) == 1:
            return [{0: horizon}]
        regrets = self.source.fixed_design_regrets(range(horizon + 1))
        if not regrets.high[-1]:  # the source is a single law, so all designs tie
            return [{0: horizon}]
        return _best_partitions(regrets.high, min(horizon, len(self.contexts)))

    def _digits(self, rounds: int, parts: int, digits: int | None) -> int | None:
        if digits is None and rounds * (rounds + self.labels).bit_length() <= MAX_EXACT_BITS:
            return None
        return (digits or SPARE_DEFAULT) + len(str(parts))

    def _completions(self, seen: Tally, rounds: Rounds, digits: int | None) -> Value:
        parts = _by_context(seen)
        alike = Counter((parts.get(x, ()), rounds.get(x, 0)) for x in parts.keys() | rounds.keys())
        digits = self._digits(sum(rounds.values()), alike.total(), digits)
        return _product(
            [self.source._completions(part, {0: n}, digits) ** times for (part, n), times in sorted(alike.items())]
        )

    def regret_on(self, rounds: Rounds, digits: int | None) -> Value:
        if self._digits(sum(rounds.values()), 1, digits) is None:
            return super().regret_on(rounds, None)
        alike = Counter(rounds.values())
        return Value.sum(times * self.source.regret_on({0: n}, digits or SPARE_DEFAULT) for n, times in alike.items())

    def factorized_regret(self, visits: Rounds, digits: int | None) -> Value:
        return self.regret_on(visits, digits)

    def next_weights(self, seen: Tally, row: int, later: Rounds, digits: int | None) -> list[Value]:
        return self.source.next_weights(_by_context(seen).get(row, ()), 0, {0: later.get(row, 0)}, digits)

    def log_best_likelihood_of(self, seen: Tally, digits: int | None) -> Value:
        digits = self._digits(sum(count for _, count in seen), 1, digits)
        logs = [self.source.log_best_likelihood_of(part, digits) for part in _by_context(seen).values()]
        likelihoods = [part.exp() for part in logs]
        return _product(likelihoods).log() if all(p.fmpq is not None for p in likelihoods) else Value.sum(logs)

    def _cover(self, alpha: Fraction, contexts: int | None) -> FiniteClass:
        return all_choices(self.source._cover(alpha, None), self.contexts)

    def asymptotic(self, design: DesignLike | None = None, **options: int) -> Expr:
        """The sum, over the contexts, of the source's expansion for the share of the n rounds that each gets.

        Parameters
        ----------
        design : design, optional
            Gives the contexts their shares. By default those are equal.
        **options
            For the source's `asymptotic`.

        Returns
        -------
        sympy.Expr
            In the symbol n.

        Examples
        --------
        >>> xr.families.conditional(2, 2).asymptotic(order=0)
        log(n/4) + log(pi)
        """
        n, one = length(), self.source.asymptotic(**options)
        return sum(times * one.subs(n, share * n) for share, times in Counter(shares_of(self, design).values()).items())


def all_choices(column: FiniteClass, contexts: tuple[Context, ...]) -> FiniteClass:
    """The class that takes any cell of one column on each context."""
    reserve_cover(len(column) ** min(len(contexts), 200), len(contexts))
    codes = np.array(list(product(column.codes[:, 0], repeat=len(contexts))))
    return FiniteClass.from_codes(column.palette, codes, contexts)


def conditional(source: Family | int, contexts: ContextsLike) -> Conditional:
    """One source of labels for each context, with a parameter of its own.

    On a design, its Shtarkov sum is the product of the source's sums for the rounds that each context gets.

    Parameters
    ----------
    source : Family or int
        A Bernoulli or multinomial family, or the size of an alphabet.
    contexts : int or list
        Their number, or their names.

    Returns
    -------
    Family
        With those contexts, and the source's labels.

    Raises
    ------
    InvalidInput
        If the source is another family, or there is no context.

    References
    ----------
    Wu, Grama and Szpankowski (2025), the proof of Theorem 5.10, whose block designs are
    `conditional(bernoulli(low, high), d)`.

    Examples
    --------
    >>> print(xr.families.conditional(2, ["dry", "wet"]).shtarkov_sum({"dry": 2, "wet": 1}).value)
    5
    """
    source = source if isinstance(source, Family) else multinomial(source)
    if source.has_contexts or not source.ignores_order:
        raise InvalidInput(f"the source of each context must be Bernoulli or multinomial, not {source.title}")
    return Conditional(source, contexts_from(contexts))


def _useful_sizes(regrets: np.ndarray, contexts: int, tolerance: float) -> tuple[int, int]:
    """The fewest and the most rounds that a context has in any design within the tolerance of the best.

    A line above the regrets has the same sum on every design. No context of a good design falls further short of the
    line than the even design does in all. Any slope is right, and the best is that of the tangent at the even share.
    """
    horizon, sizes = len(regrets) - 1, np.arange(len(regrets))
    (share, more), low, high = divmod(horizon, contexts), 0.0, float(regrets.max())
    for _ in range(60):
        tilted = regrets - (slope := (low + high) / 2) * sizes
        low, high = (slope, high) if tilted.argmax() > share else (low, slope)
    short = tilted.max() - tilted
    useful = np.flatnonzero(short <= (contexts - more) * short[share] + more * short[share + 1] + tolerance)
    return int(useful[0]), int(useful[-1])


def _best_partitions(regrets: np.ndarray, contexts: int) -> Iterator[Rounds]:
    """The designs whose sum of regrets[rounds], each right to 12 digits, is within a relative 10^-9 of the largest."""
    tolerance = 1e-9 * contexts * regrets[-(-(len(regrets) - 1) // contexts)]
    fewest, most = _useful_sizes(regrets, contexts, tolerance)
    spare = len(regrets) - 1 - contexts * fewest  # the rounds that are left once each context has the fewest
    reserve(8 * spare * contexts, "the table of the best designs")
    gains, widest = np.full(spare + 1, -np.inf), min(most - fewest, spare)
    gains[: widest + 1] = regrets[fewest : fewest + widest + 1] - regrets[fewest]
    best = [gains]  # best[k][n]: of n spare rounds on k + 1 contexts
    for _ in range(2, contexts):
        best.append(best[-1].copy())
        for rounds in range(1, widest + 1):
            checkpoint("sharing out the rounds", len(best), contexts)
            np.maximum(best[-1][rounds:], gains[rounds] + best[-2][:-rounds], out=best[-1][rounds:])
    pending: list[tuple[tuple[int, ...], int, float]] = [((), spare, (gains + best[-1][::-1]).max() - tolerance)]
    while pending:
        parts, left, wanted = pending.pop()
        if not left or len(parts) == contexts - 1:
            extra = (*parts, left, *[0] * (contexts - len(parts) - 1))
            yield {x: fewest + size for x, size in enumerate(extra) if fewest + size}
            continue
        free = contexts - len(parts)
        sizes = np.arange(-(-left // free), min(left, *parts[-1:], widest) + 1)
        promising = sizes[gains[sizes] + best[free - 2][left - sizes] >= wanted].tolist()
        pending += [((*parts, size), left - size, wanted - gains[size]) for size in promising]
