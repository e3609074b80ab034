"""Optimal play against a class, read off a compiled graph or off sums over types."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from flint import fmpq

from exactreg.engine.graphs.layers import Place
from exactreg.engine.graphs.symmetry import move_key
from exactreg.engine.replay import Replay, replay_bytes
from exactreg.engine.sweep import Arithmetic
from exactreg.errors import InvalidInput, brief
from exactreg.games.compiled.table import Plan, Table
from exactreg.games.compiled.types import ShtarkovSums
from exactreg.games.methods import strategy_plan
from exactreg.games.reductions.moves import needed_moves
from exactreg.games.schedule import Stochastic
from exactreg.games.strategy import Outlook, Played, Strategy
from exactreg.games.sweeping import admit
from exactreg.problem.contexts import Context
from exactreg.problem.losses import Round
from exactreg.problem.losses.scoring import Bounds


class Position(NamedTuple):
    round: int
    phase: int
    place: Place | None  # None at the start


class TableStrategy(Strategy):
    start = Position(0, 0, None)

    def __init__(self, table: Table, bits: int | None, method: str | None) -> None:
        self.table, self.bits, self._method = table.rounded_for(bits), bits, method
        # Under log loss a mean over contexts is irrational, and the sums for a design leave out its idle rounds.
        is_plain = table.is_free or not (isinstance(table.schedule, Stochastic) or any(table.idle))
        self.is_exact = bits is None and table.is_rational and (is_plain or not table.loss.scoring.multiplies)
        self.horizon, self.loss, self.labels, self.hypotheses = table.horizon, table.loss, table.labels, table.source
        # Many edges lead to one state, and a round is followed both to play it and to bound it.
        self._round, self._read = lru_cache(4096)(self._solve_round), lru_cache(4096)(self._read_state)
        self._follow = lru_cache(256)(self._follow_labels)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return TableStrategy, (self.table, self.bits, self._method)

    def plan(self) -> Plan | ShtarkovSums:
        """Asked for once, when the strategy is first used."""
        return strategy_plan(self.table, self.bits, self._method)

    @cached_property
    def _solved(self) -> tuple[Plan, Arithmetic, Replay] | ShtarkovSums:
        if isinstance(plan := self.plan(), ShtarkovSums):
            return plan
        arithmetic = plan.arithmetic(self.bits)
        admit("a strategy for the game", plan.graph, arithmetic, replay_bytes)
        return plan, arithmetic, Replay(plan.graph, arithmetic)

    @cached_property
    def _free_contexts(self) -> list[Context]:
        table = self.table
        moves = sorted(needed_moves(table, keep_idle=True), key=table.idle.__getitem__)
        return [table.source.contexts[table.schedule.columns[move]] for move in moves]

    def contexts(self, position: Position) -> Sequence[Context]:
        if self.table.is_free:
            return self._free_contexts
        return [self.table.source.contexts[x] for x in self.table.schedule.offers(position.phase)]

    def context(self, position: Position, given: Context) -> Context:
        source = self.table.source
        name = source.contexts[source.position(given)]
        if not self.table.is_free and name not in (offers := self.contexts(position)):
            expected = " or ".join(map(brief, offers))
            raise InvalidInput(f"round {position.round + 1} has the context {expected}, not {brief(given)}")
        return name

    def laws(self, position: Position) -> Sequence[Mapping[Context, fmpq]] | None:
        if not isinstance(schedule := self.table.schedule, Stochastic):
            return None
        names = self.table.source.contexts
        return [{names[x]: mass for x, (mass, _) in option.items()} for option in schedule.options[position.phase]]

    def unscaled(self, value: fmpq) -> fmpq:
        return self.table.unscaled((value, value), self.table.horizon)[0]

    def representative(self, context: Context) -> Context:
        return self._representatives[context] if self.table.is_free else context

    @cached_property
    def _representatives(self) -> dict[Context, Context]:
        table, first = self.table, dict[Hashable, Context]()
        keys = (move_key(vector, table.loss.treats_labels_alike) for vector in table.vectors)
        return {x: first.setdefault(key, x) for x, key in zip(table.source.contexts, keys)}

    def _follow_labels(self, position: Position, context: Context) -> tuple[list[Position], list[list[int]]]:
        """By label, the next position and the shift of the edge to it."""
        table, (t, phase, place), x = self.table, position, self.table.source.position(context)
        move = table.move_of[table.schedule.column(phase, x)]
        phases = [table.schedule.following(phase, x, label) for label in range(self.labels)]
        if isinstance(sums := self._solved, ShtarkovSums):  # a place is how often each move has had each label
            before = place.key if place else (0,) * (len(table.move_of) * self.labels)
            cells = range(move * self.labels, (move + 1) * self.labels)
            counts = [(*before[:cell], before[cell] + 1, *before[cell + 1 :]) for cell in cells]
            edges = [(Place(0, own), list[int]()) for own in counts]
        else:
            _, graph, vectors, _ = sums[0]
            start = place or graph.origin()
            edges = [graph.follow(t, start, vectors[move, label], phase) for label, phase in enumerate(phases)]
        return [Position(t + 1, phase, edge[0]) for phase, edge in zip(phases, edges)], [edge[1] for edge in edges]

    def play(self, position: Position, context: Context) -> Played:
        (children, shifts), t = self._follow(position, context), position.round + 1
        if isinstance(sums := self._solved, ShtarkovSums):
            counts = [child.place.key for child in children if child.place]
            return self.loss.solve_round(sums.after(t, counts)), children
        edges = [(child.place.state, *shift) for child, shift in zip(children, shifts) if child.place]
        return self._round(t, *edges), children

    def _read_state(self, t: int, state: int) -> Bounds:
        assert not isinstance(self._solved, ShtarkovSums)
        _, arithmetic, layers = self._solved
        return arithmetic.read(layers[t][state], self.table.horizon - t)

    def _solve_round(self, t: int, *edges: tuple[int, ...]) -> Round:
        """From each label's state and shift. Many positions share them, where the graph has merged by symmetry."""
        return self.loss.solve_round([self.table.continuation(self._read(t, state), shift) for state, *shift in edges])

    def outlook(self, position: Position, context: Context) -> Sequence[Outlook | None] | None:
        table, (children, shifts), t = self.table, self._follow(position, context), position.round + 1
        places, combine = [child.place for child in children if child.place], self.loss.scoring.combine
        if isinstance(sums := self._solved, ShtarkovSums):
            if self.bits is not None:  # the sums then give only their lower ends
                return None
            ends = [(total, total) for total in sums.after(t, [place.key for place in places])]
            later = (table.schedule.offers(phase)[0] for phase in range(t, table.horizon))
            rounds = t + sum(not table.idle[table.move_of[x]] for x in later)  # the sums skip the others
        else:
            ends, rounds = [self._read(t, place.state) for place in places], table.horizon
        labels = zip((table.unscaled(bounds, rounds) for bounds in ends), map(table.booked, shifts))
        return [Outlook((combine(low, booked), combine(high, booked)), booked) for (low, high), booked in labels]


class PlannedStrategy(TableStrategy):
    """On a plan that a variant of the game makes for itself."""

    def __init__(self, table: Table, bits: int | None, plan: Callable[[], Plan]) -> None:
        super().__init__(table, bits, None)
        self._plan = plan

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return PlannedStrategy, (self.table, self.bits, self._plan)

    def plan(self) -> Plan:
        return self._plan()
