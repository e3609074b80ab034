"""All laws on m symbols, drawn independently."""

from __future__ import annotations

import math
from collections.abc import Hashable
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from exactreg.engine.sums import multinomial as sums
from exactreg.engine.sums.types import compositions
from exactreg.errors import TooLarge
from exactreg.families import expansions
from exactreg.families.family import Family, reserve_cover
from exactreg.families.frequencies import (
    CHEAPLY_EXACT,
    best_frequencies,
    log_best_frequencies,
    snml_weight,
    stays_exact,
)
from exactreg.families.nml import Rounds, Tally, with_round
from exactreg.families.precision import enclosed
from exactreg.numbers.reading import read_count
from exactreg.numbers.value import Value
from exactreg.problem.cells import cell_of
from exactreg.problem.finite_class import FiniteClass
from exactreg.resources import reserve

if TYPE_CHECKING:
    from sympy import Expr

_EXACTLY_PREDICTED = 1000
MAX_PREDICTED = 10**5


def grid_on_simplex(parts: int, steps: int, cells: int) -> list[tuple[Fraction, ...]]:
    reserve_cover(math.comb(steps + parts - 1, parts - 1), parts + cells)
    return [tuple(Fraction(count, steps) for count in counts) for counts in compositions(steps, parts)][::-1]


class Multinomial(Family):
    has_free_rows = True

    def __init__(self, m: int) -> None:
        self.labels, self.title = m, f"multinomial({m})"

    def _identity(self) -> tuple[Hashable, ...]:
        return (self.labels,)

    def _completions(self, seen: Tally, rounds: Rounds, digits: int | None) -> Value:
        left = rounds.get(0, 0)
        if seen:
            return self._after(seen, left, digits) if left else best_frequencies(seen)
        if self.labels == 1 or stays_exact(left, digits, self.labels):
            return Value(sums.exact_sum(left, self.labels))
        # The logarithm is below n + m times a modest factor, and its whole part takes digits too.
        spare = len(str(min(left, self.labels) * (left + self.labels).bit_length()))
        return self.regret_on(rounds, (digits or 30) + spare).exp()

    def regret_on(self, rounds: Rounds, digits: int | None) -> Value:
        n = rounds.get(0, 0)
        if self.labels == 1 or stays_exact(n, digits, self.labels):
            return Value(sums.exact_sum(n, self.labels)).log()
        return enclosed(lambda: sums.log_sum(n, self.labels), digits)

    def _after(self, seen: Tally, left: int, digits: int | None) -> Value:
        if left > MAX_PREDICTED:
            raise TooLarge(
                f"the predictor has {left} rounds to go, and the limit is {MAX_PREDICTED}; code_length has no limit"
            )
        counts = [count for _, count in seen]
        n = left + sum(counts)
        if n <= (CHEAPLY_EXACT if digits else _EXACTLY_PREDICTED):
            return Value(sums.continuations(counts, self.labels, left, exact=True))
        return enclosed(lambda: sums.continuations(counts, self.labels, left, exact=False), digits, n * self.labels)

    def next_weights(self, seen: Tally, row: int, later: Rounds, digits: int | None) -> list[Value]:
        reserve(200 * self.labels, "a prediction for each symbol")
        counts = [0] * self.labels
        for (_, label), count in seen:
            counts[label] = count
        alike = {count: label for label, count in enumerate(counts)}
        if len(alike) == 1:
            return [Value(1) for _ in counts]
        if later.get(0):
            weights = {count: self._completions(with_round(seen, 0, y), later, digits) for count, y in alike.items()}
        else:
            weights = {count: snml_weight(count, digits) for count in alike}
        return [weights[count] for count in counts]

    def log_best_likelihood_of(self, seen: Tally, digits: int | None) -> Value:
        return log_best_frequencies(seen, digits)

    def _quick_bounds(self, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        low, high = super()._quick_bounds(lengths)
        plain = (lengths > 0) & (lengths < 2**53)
        if 2 <= self.labels <= min(10**5, 100 * plain.sum()):
            low[plain], high[plain] = sums.log_sums(lengths[plain].astype(float), self.labels)
        return low, high

    def _cover(self, alpha: Fraction, contexts: int | None) -> FiniteClass:
        # Rounding by largest remainders moves a probability by at most 1 - 1/m steps.
        steps = math.ceil(Fraction(self.labels - 1, self.labels) / alpha)
        cells = list(map(cell_of, grid_on_simplex(self.labels, steps, 0)))
        return FiniteClass.from_codes(cells, np.arange(len(cells))[:, None])

    def asymptotic(self, order: int = 2, *, large_alphabet: bool = False) -> Expr:
        """Szpankowski's expansion of the regret for many rounds and a fixed alphabet.

        Parameters
        ----------
        order : int
            The last term is that in n^(-order/2).
        large_alphabet : bool
            Give instead Szpankowski and Weinberger's form, for an alphabet that grows in proportion to n.

        Returns
        -------
        sympy.Expr
            In the symbol n.

        Examples
        --------
        >>> xr.families.multinomial(2).asymptotic(order=0)
        log(n/2)/2 + log(pi)/2
        """
        order = read_count(order, "the order")
        return expansions.large_alphabet(self.labels) if large_alphabet else expansions.szpankowski(self.labels, order)


def multinomial(m: int) -> Multinomial:
    """All laws p on the labels 0 to m - 1, drawn independently.

    A sequence in which label y comes k_y times has as its likelihood the product of p(y)^k_y.

    Parameters
    ----------
    m : int
        The number of labels. It may be larger than the sample.

    Returns
    -------
    Family
        With no contexts.

    Raises
    ------
    InvalidInput
        If m is below 1.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 1.1.

    Examples
    --------
    >>> print(xr.families.multinomial(1000).shtarkov_sum(2).value)
    250750
    """
    return Multinomial(read_count(m, "the alphabet size m", least=1))
