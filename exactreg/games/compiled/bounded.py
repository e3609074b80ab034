"""A binary class under absolute loss, solved by branch and bound: its values and its optimal play."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactreg.engine.bounded.search import Search, Switches, longest_horizon
from exactreg.errors import OverBudget
from exactreg.games.compiled.table import Table
from exactreg.games.precision import Outcome
from exactreg.games.reductions.moves import needed_moves
from exactreg.games.strategy import Played, Strategy
from exactreg.problem.contexts import Context
from exactreg.problem.losses import ABSOLUTE
from exactreg.problem.losses.scoring import Bounds


def can_search(table: Table, horizon: int | None = None) -> bool:
    """By default, at the table's own horizon."""
    is_binary = table.is_free and table.loss == ABSOLUTE and table.hypotheses.is_binary
    return (
        is_binary and 0 < (horizon or table.horizon) <= longest_horizon(len(table.hypotheses)) and not all(table.idle)
    )


def value_of(cost: int, rounds: int) -> fmpq:
    return fmpq(rounds, 2) - fmpq(cost, 1 << rounds)


class Position(NamedTuple):
    left: int  # rounds
    gaps: bytes  # none is above the rounds left


class SearchStrategy(Strategy):
    """With `breadths` or a `frontier`, it is of the changed game that `Search` describes."""

    is_exact, knows_every_move = True, False

    def __init__(self, table: Table, breadths: Sequence[int] | None = None, frontier: int = -1) -> None:
        self.table, self._breadths, self._frontier = table, breadths, frontier
        self.horizon, self.loss, self.labels, self.hypotheses = table.horizon, table.loss, table.labels, table.source
        self.start = self.start_of(table.horizon)
        self._costs: dict[Position, int] = {}
        self._steps: dict[Position, tuple[Context, list[Position]]] = {}

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return SearchStrategy, (self.table, self._breadths, self._frontier)

    def start_of(self, horizon: int) -> Position:
        return Position(horizon, bytes(self.table.codes.shape[1]))

    @cached_property
    def _moves(self) -> list[int]:
        return needed_moves(self.table)

    @cached_property
    def _contexts(self) -> list[Context]:
        return [self.table.source.contexts[self.table.schedule.columns[move]] for move in self._moves]

    @cached_property
    def _search(self) -> tuple[Search, np.ndarray]:
        """With the hypotheses in their order there. Sorted, equal parts of the class look the same more often."""
        columns, on = self.table.codes[self._moves], self.table.reductions
        order, switches = np.lexsort(columns[::-1]), Switches(on.prune, on.cap, on.merge_moves, on.prune)
        search = Search(columns[:, order], self.table.horizon, switches, self._breadths, self._frontier)
        return search, order

    def _ask(self, position: Position, known: int | None = None, effort: float = math.inf) -> tuple[int, int, int]:
        search, order = self._search
        return search.solve(np.frombuffer(position.gaps, np.uint8)[order], position.left, known, effort)

    def value(self, position: Position, effort: float = math.inf) -> fmpq:
        """Raises `OverBudget` if it takes more than about so many operations on words."""
        if position not in self._costs:
            self._costs[position] = self._ask(position, effort=effort)[0] if position.left else 0
        return value_of(self._costs[position], position.left)

    def contexts(self, position: Position) -> Sequence[Context]:
        return self._contexts

    def context(self, position: Position, given: Context) -> Context:
        return self.table.source.contexts[self.table.source.position(given)]

    def _after(self, position: Position, context: Context) -> list[tuple[Position, int]]:
        """By label, the next position and what the leader has lost."""
        column = self.table.codes[self.table.move_of[self.table.source.position(context)]]
        left, found = position.left - 1, []
        for label in range(2):
            losses = np.frombuffer(position.gaps, np.uint8) + (column != label)
            least = int(losses.min())
            found.append((Position(left, np.minimum(losses - least, left).tobytes()), least))
        return found

    def play(self, position: Position, context: Context) -> Played:
        after = self._after(position, context)
        return self.loss.solve_round([self.value(child) - lost for child, lost in after]), [own for own, _ in after]

    def best_step(self, position: Position) -> tuple[Context, list[Position]]:
        """The search knows the best context without the values of the others."""
        if position in self._steps:
            return self._steps[position]
        self.value(position)
        cost, column, if_zero = self._ask(position, known=self._costs[position])
        after = self._after(position, self._contexts[column])
        for (child, lost), part in zip(after, (if_zero, cost - if_zero)):
            self._costs.setdefault(child, part - (lost << child.left))
        return self._steps.setdefault(position, (self._contexts[column], [child for child, _ in after]))

    def best_context(self, position: Position) -> tuple[Context, Played]:
        context = self.best_step(position)[0]
        return context, self.remembered_play(position, context)


def searched(table: Table, efforts: Iterable[float]) -> Outcome | None:
    """None if none of the efforts is enough. Each attempt goes on from the one before."""
    strategy = SearchStrategy(table)

    @cache
    def at(horizon: int) -> Bounds:
        return (strategy.value(strategy.start_of(horizon)),) * 2

    for effort in efforts:
        with suppress(OverBudget):
            return Outcome((strategy.value(strategy.start, effort),) * 2, at, "search")
    return None
