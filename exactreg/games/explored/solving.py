"""An explored game with a fixed or a geometric horizon."""

from __future__ import annotations

from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from exactreg.engine.sweep import Arithmetic
from exactreg.errors import InvalidInput
from exactreg.games.explored.graph import GameGraph, exact
from exactreg.games.explored.layers import ExploredLayers, arithmetic_for
from exactreg.games.explored.strategy import ExploredStrategy
from exactreg.games.precision import Outcome, enclosed, with_enough_precision
from exactreg.games.protocol import Geometric
from exactreg.games.regret_game import RegretGame
from exactreg.games.solution import Solution, played_by
from exactreg.games.stopping import regret_payoff_bound, rounds_needed, with_tail
from exactreg.games.strategy import combined
from exactreg.games.sweeping import values_by_rounds_left
from exactreg.numbers.precision import MAX_EXACT_BITS
from exactreg.numbers.reading import as_fmpq
from exactreg.numbers.value import Value
from exactreg.problem.losses.scoring import Bounds

if TYPE_CHECKING:
    pass


class _Values:
    """One sweep: the value of the start by the rounds left or, if they are kept, of every state."""

    def __init__(self, layers: ExploredLayers, arithmetic: Arithmetic, keep: bool) -> None:
        self.layers, self._arithmetic, self.is_kept = layers, arithmetic, keep
        self._rows = values_by_rounds_left(layers, arithmetic, keep)

    def bounds(self, left: int, state: int = 0) -> Bounds:
        rows = self._rows[min(left, len(self._rows) - 1)]
        first = self.layers.range(self.layers.horizon - left).start
        return self._arithmetic.read(rows[state - first] if self.is_kept else rows, left)

    def after(self, t: int, state: int) -> Bounds:
        return self.bounds(self.layers.horizon - t, state)

    def lower(self, t: int, state: int) -> fmpq:
        return self.after(t, state)[0]


class FixedHorizon:
    def __init__(
        self, graph: GameGraph, horizon: int, digits: int | None, keep: bool = False, longest: int = MAX_EXACT_BITS
    ) -> None:
        """With `keep`, the first sweep also serves the strategies. A fraction of over `longest` bits is enclosed."""
        self.graph, self.horizon, self._digits, self._keep, self._longest = graph, horizon, digits, keep, longest
        self.outcome = self._solve(horizon)

    def _values(self, horizon: int, bits: int | None, keep: bool) -> _Values:
        layers = ExploredLayers(self.graph.explore(horizon), horizon, self.graph.arrays, self.graph.final)
        return _Values(layers, arithmetic_for(layers, bits, fmpq(1), self._longest), keep)

    def _attempt(self, horizon: int, bits: int | None) -> Outcome:
        values = self._values(horizon, bits, keep := self._keep and horizon == self.horizon)
        if keep:
            self.strategy = self._strategy(values, bits)
        return Outcome(values.bounds(horizon), values.bounds if values.layers.stationary else None, "explore")

    def _solve(self, horizon: int, known: Bounds | None = None) -> Outcome:
        attempt, scoring = partial(self._attempt, horizon), self.graph.rules.loss.scoring
        return with_enough_precision(attempt, scoring, self._digits, is_rational=True, known=known)

    def _strategy(self, values: _Values, bits: int | None) -> ExploredStrategy:
        return ExploredStrategy(self.graph, values.layers.horizon, values.lower, bits, values.after)

    @cached_property
    def strategy(self) -> ExploredStrategy:
        return self._strategy(self._values(self.horizon, self.outcome.bits, keep=True), self.outcome.bits)

    def value(self, bounds: Bounds) -> Value:
        return self.graph.rules.loss.scoring.loss(enclosed(bounds))

    def shorter(self, horizon: int) -> Value:
        known = self.outcome.shorter(horizon) if self.outcome.shorter else None
        return self.value(known if known and known[0] == known[1] else self._solve(horizon, known).bounds)

    def solution(self) -> Solution:
        later = played_by(partial(getattr, self, "strategy"), self.shorter)
        value, rules = self.value(self.outcome.bounds), self.graph.rules
        return Solution(value=value, horizon=self.horizon, method="explore", game=rules, later=later)


class GeometricHorizon:
    """The game is cut off where little chance is left, and the rounds beyond add at most a bounded amount each.

    Each step pays its payoff and the change in `final`, so that a game that stops adds nothing more.
    """

    def __init__(self, graph: GameGraph, horizon: Geometric, digits: int | None) -> None:
        self.graph, self.horizon, self._scoring = graph, horizon, graph.rules.loss.scoring
        self.outcome = with_enough_precision(self._attempt, self._scoring, digits, is_rational=False)

    def _changes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        graph, scoring = self.graph, self._scoring
        offsets, targets, scores = graph.arrays
        finals = np.fromiter(map(graph.final, range(graph.walk.ends[-1])), object)
        if any(type(final) is not int or final != scoring.nothing for final in finals):
            before = np.frompyfunc(lambda final: scoring.inverse(exact(final)), 1, 1)(finals[: len(offsets) - 1])
            scores = scoring.combine(
                scoring.combine(finals[targets], scores.astype(object)), before.repeat(np.diff(offsets))[:, None]
            )
        return offsets, targets, scores

    def _largest_payoff(self, scores: np.ndarray, offsets: np.ndarray) -> fmpq:
        """Of any step. If the states do not end, the rules must state it."""
        graph, stated = self.graph, self.graph.rules.payoff_bound
        if isinstance(graph.rules, RegretGame):  # the loss then bounds the later rounds, and nothing need be assumed
            return regret_payoff_bound(graph.rules.loss)
        real = np.ones(scores.shape, bool)
        played = np.repeat(np.diff(graph.offsets) > 0, np.diff(offsets))
        real[~played], real[played] = False, np.array(graph.targets).reshape(-1, scores.shape[1]) >= 0

        own = scores[real].tolist()
        distinct = [score for score in own if type(score) is Value] + list({s for s in own if type(s) is not Value})
        seen = Value(max((abs(self._scoring.loss(Value(score))).bounds(5)[1] for score in distinct), default=0))
        if stated is not None and seen * fmpq(9999, 10_000) > stated:
            raise InvalidInput(f"a step pays about {seen.decimal(4)}, which is beyond the payoff_bound of {stated}")
        if stated is None and not graph.is_closed:
            raise InvalidInput(
                f"new states still come after round {len(graph.walk.ends) - 1}, and one of them could pay any amount; "
                f"give Game(..., payoff_bound=) as the most that a step can pay, which so far is {seen.decimal(4)}"
            )
        return as_fmpq((seen if stated is None else seen.maximum(stated)).bounds(5)[1])

    def _values(self, bits: int, keep: bool) -> tuple[_Values, fmpq]:
        rounds = rounds_needed(self.horizon, bits)
        self.graph.explore(rounds)
        arrays = self._changes()
        largest = self._largest_payoff(arrays[2], arrays[0])
        layers = ExploredLayers(self.graph, rounds, arrays, lambda _: self._scoring.nothing)
        return _Values(layers, arithmetic_for(layers, bits, 1 - as_fmpq(self.horizon.chance)), keep), largest

    def _attempt(self, bits: int | None) -> Outcome:
        values, largest = self._values(bits or 0, keep=False)
        rounds, rules = values.layers.horizon, self.graph.rules
        low, high = with_tail(values.bounds(rounds), self.horizon, rounds, largest, rules.loss, rules.labels)
        first, last = self._scoring.enclose(Value(self.graph.final(0)), bits or 0)
        return Outcome((self._scoring.combine(low, first), self._scoring.combine(high, last)), None, "explore")

    @cached_property
    def strategy(self) -> ExploredStrategy:
        bits = self.outcome.bits or 64
        (values, largest), scoring, rules = self._values(bits, keep=True), self._scoring, self.graph.rules
        rounds = values.layers.horizon

        def final(state: int) -> Bounds:
            return scoring.enclose(Value(self.graph.final(state)), bits)

        @cache
        def tail(left: int) -> Bounds:
            return with_tail((fmpq(scoring.nothing),) * 2, self.horizon, left, largest, rules.loss, rules.labels)

        def value(t: int, state: int) -> fmpq:
            return scoring.combine(values.lower(t, state), final(state)[0])

        def bounds(t: int, state: int) -> Bounds:
            return combined(scoring, combined(scoring, values.after(t, state), tail(rounds - t)), final(state))

        return ExploredStrategy(self.graph, rounds, value, bits, bounds)

    def solution(self) -> Solution:
        return Solution(
            value=self._scoring.loss(enclosed(self.outcome.bounds)),
            horizon=self.horizon,
            method="explore",
            game=self.graph.rules,
            later=played_by(partial(getattr, self, "strategy")),
        )
