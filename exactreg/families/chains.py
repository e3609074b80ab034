"""Markov chains of any order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from exactreg.engine.sums import markov as sums
from exactreg.engine.sums.markov_types import sum_over_paths
from exactreg.errors import InvalidInput, TooLarge, brief
from exactreg.families.blocks import Conditional
from exactreg.families.expansions import leading_term, length
from exactreg.families.family import Family
from exactreg.families.frequencies import best_frequencies, log_best_frequencies
from exactreg.families.memoryless import Multinomial
from exactreg.families.nml import Rounds, Tally, visits_of
from exactreg.families.precision import enclosed
from exactreg.families.samples import History
from exactreg.numbers.precision import DEFAULT_DIGITS, bits_for, working_precision
from exactreg.numbers.reading import read_count
from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import read_label

if TYPE_CHECKING:
    from sympy import Expr

MAX_ORDER = 1000
MAX_BINARY_ROUNDS, MAX_ROUNDS_BY_TYPES = 10**6, 10**4
_EXACT_ROUNDS, _CHEAPLY_EXACT = 1600, 40  # of the two-symbol chain: the first has a million digits


class Markov(Family):
    """A state is the number whose digits in base m are the last symbols."""

    ignores_order, has_free_rows = False, True

    def __init__(self, m: int, order: int) -> None:
        self.labels, self.order, self.states, self.title = m, order, m**order, f"markov({m}, {order})"
        self._by_state = Conditional(Multinomial(m), ())

    def _identity(self) -> tuple[Hashable, ...]:
        return self.labels, self.order

    def cells(self, history: History, before: Tally) -> Iterator[tuple[int, int]]:
        state = self.row(before, 0)
        for _, given in history:
            yield state, (label := read_label(given, self.labels))
            state = self._next(state, label)

    def _rows_in_bulk(self, labels: np.ndarray) -> np.ndarray:
        states = np.zeros_like(labels)
        for lag in range(1, self.order + 1):
            states[lag:] += labels[:-lag] * self.labels ** (lag - 1)
        return states

    def _next(self, state: int, label: int) -> int:
        return (state * self.labels + label) % self.states

    def _surplus(self, seen: Tally) -> dict[int, int]:
        """How much more often each state is reached than left. A path has a surplus only at its end."""
        surplus = Counter([0])
        for (state, label), count in seen:
            surplus[state] -= count
            surplus[self._next(state, label)] += count
        return {state: count for state, count in surplus.items() if count}

    def row(self, seen: Tally, position: int) -> int:
        return next(iter(self._surplus(seen)))

    def _rows_of_counts(self, counts: Any) -> Iterable[tuple[int, Any]]:
        if not isinstance(counts, Mapping):
            if not np.iterable(counts) or len(counts := list(counts)) != self.states:
                raise InvalidInput(f"counts need a row for each of the {self.states} states, not {brief(counts)}")
            return enumerate(counts)
        rows = [(read_count(state, "a state"), row) for state, row in counts.items()]
        if any(state >= self.states for state, _ in rows):
            raise InvalidInput(f"the states of {self.title} are the whole numbers below {self.states}")
        return rows

    def read_counts(self, counts: Any) -> Tally:
        seen, reached, before = super().read_counts(counts), {0}, 0
        while len(reached) > before:
            before = len(reached)
            reached |= {self._next(state, label) for (state, label), _ in seen if state in reached}
        if len(self._surplus(seen)) != 1 or any(state not in reached for (state, _), _ in seen):
            raise InvalidInput("no sequence has these counts of transitions; the chain starts in the all-zero state")
        return seen

    def _completions(self, seen: Tally, rounds: Rounds, digits: int | None) -> Value:
        try:
            return self._sum_over_paths(seen, rounds.get(0, 0), digits)
        except TooLarge as error:
            advice = 'to choose an order, code_length(sequence, code="factorized_nml") is quick at any length'
            raise TooLarge(f"{error}; {advice}") from None

    def _sum_over_paths(self, seen: Tally, n: int, digits: int | None) -> Value:
        if not n:
            return best_frequencies(seen)
        is_exact = n <= (_EXACT_ROUNDS if digits is None else _CHEAPLY_EXACT)
        if seen or (self.labels, self.order) != (2, 1):
            if n > MAX_ROUNDS_BY_TYPES:
                raise TooLarge(f"the chain has {brief(n)} rounds to go, and the limit is {MAX_ROUNDS_BY_TYPES}")
            total = partial(sum_over_paths, self.labels, self.states, dict(seen), self.row(seen, 0), n, is_exact)
            return Value(total()) if is_exact else enclosed(total, digits, (n + visits_of(seen).total()) ** 2)
        if is_exact:
            return Value(sums.binary_sum(n))
        if n > MAX_BINARY_ROUNDS:
            raise TooLarge(f"the chain has {brief(n)} rounds, and the limit is {MAX_BINARY_ROUNDS}; see asymptotic()")
        with working_precision(bits_for(digits or DEFAULT_DIGITS) + 96):
            return Value.within(sums.enclosed_binary_sum(n, digits or DEFAULT_DIGITS))

    def factorized_regret(self, visits: Rounds, digits: int | None) -> Value:
        return self._by_state.regret_on(visits, digits)

    def next_weights(self, seen: Tally, row: int, later: Rounds, digits: int | None) -> list[Value]:
        """In the last round, only the present state's counts matter."""
        weights = super().next_weights if later else self._by_state.next_weights
        return weights(seen, row, later, digits)

    def log_best_likelihood_of(self, seen: Tally, digits: int | None) -> Value:
        return log_best_frequencies(seen, digits)

    def _cover(self, alpha: Fraction, contexts: int | None) -> FiniteClass:
        raise InvalidInput(
            "a chain predicts from past labels, which no finite class can; it has no contexts, so regret(n) is its "
            "sequential regret exactly"
        )

    def asymptotic(self) -> Expr:
        """Jacquet and Szpankowski's expansion. Its constant has a closed form for two symbols and order 1 only."""
        import sympy

        if (self.labels, self.order) == (2, 1):
            return sympy.log(length() / (2 * sympy.pi)) + sympy.log(4 * sympy.Catalan)
        return leading_term(self.states * (self.labels - 1))


def markov(m: int, order: int = 1) -> Family:
    """All Markov chains on m symbols, in which the law of a label depends on the last `order` labels.

    A chain starts as if all earlier labels were 0, so a length n counts n transitions.

    Parameters
    ----------
    m : int
        The number of labels.
    order : int
        With 0, the labels are independent.

    Returns
    -------
    Family
        With no contexts.

    Raises
    ------
    InvalidInput
        If m is below 1, or the order is negative or past its limit.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 1.1.

    Examples
    --------
    >>> print(xr.families.markov(2).shtarkov_sum(3).value)
    112/27
    """
    m, order = read_count(m, "the alphabet size m", least=1), read_count(order, "the order")
    if order > MAX_ORDER:
        raise InvalidInput(f"the order is {brief(order)}, and the limit is {MAX_ORDER}")
    family = Markov(m, order) if order and m > 1 else Multinomial(m)
    family.title = f"markov({m}, {order})"
    return family
