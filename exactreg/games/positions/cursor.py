"""A position of a solved game, in the rules and in the strategy at once, with proved bounds on its scores."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

from flint import fmpq

from exactreg.errors import InvalidInput, brief
from exactreg.games.checked import CheckedRules, rules_of
from exactreg.games.explored.strategy import ExploredStrategy
from exactreg.games.positions.views import Listed, Restarted
from exactreg.games.precision import enclosed
from exactreg.games.protocol import Geometric, Horizon, Rules, State
from exactreg.games.solution import Solution
from exactreg.games.solve import solve
from exactreg.games.stopping import regret_payoff_bound, with_tail
from exactreg.games.strategy import Position, Strategy, combined, highest, mean_of, options_of
from exactreg.numbers.precision import bits_for
from exactreg.numbers.reading import as_fmpq
from exactreg.numbers.value import Value
from exactreg.problem.losses import LossFunction
from exactreg.problem.losses.scoring import Bounds, Score


@lru_cache(1024)
def _tail(horizon: Geometric, rounds: int, loss: LossFunction, labels: int) -> Bounds:
    return with_tail((fmpq(),) * 2, horizon, rounds, regret_payoff_bound(loss), loss, labels)


class Reading:
    """What all positions of one solved game share."""

    def __init__(self, rules: Rules, strategy: Strategy, horizon: Horizon, value: Value | None, is_sum: bool) -> None:
        self.rules, self.strategy, self.horizon, self.is_sum = rules, strategy, horizon, is_sum
        self.scoring, self.bits = rules.loss.scoring, 128 + 2 * (strategy.bits or 64)
        self.digits = strategy.bits and max(1, (strategy.bits - bits_for(0)) * 3 // 10)
        self._solved: dict[tuple[State, int | None], Bounds] = {}
        is_cut_off = isinstance(horizon, Geometric) and not isinstance(strategy, ExploredStrategy)
        self.cut_off = strategy.horizon if is_cut_off else None
        self.is_exact = strategy.is_exact
        if self.is_exact is None and value is not None:
            self.is_exact, score = True, self.scoring.of(value).fmpq
            self.is_exact = strategy.bits is None and score is not None and self.start().bounds == (score, score)

    @classmethod
    def of(cls, solution: Solution) -> Reading:
        if solution.later.strategy is None or solution.game is None:
            raise InvalidInput(
                "this solution has no positions: its game hides something from the learner, is against an infinite "
                "family, or has one player fixed"
            )
        strategy, value = solution.later.strategy(), Value(solution.value)
        value = value.log() if solution.is_sum else value
        graph = strategy.graph if isinstance(strategy, ExploredStrategy) else None
        rules = Listed(graph) if graph and isinstance(graph.rules, CheckedRules) else rules_of(solution.game)
        return cls(rules, strategy, solution.horizon, value, solution.is_sum)

    def start(self) -> Cursor:
        left = self.horizon if isinstance(self.horizon, int) else None
        return Cursor(self, self.rules.start, left, self.strategy.start, None)

    def solve(self, rules: Rules, left: int | None) -> Solution:
        return solve(rules, self.horizon if left is None else left, digits=self.digits)

    def restarted(self, rules: Rules, left: int | None) -> Cursor:
        """The start of other rules, solved as these were."""
        reading = Reading.of(self.solve(rules, left))
        reading.is_sum = self.is_sum
        return reading.start()

    def solved_from(self, state: State, left: int | None) -> Bounds:
        if (state, left) not in self._solved:
            value = self.solve(Restarted(self.rules, state), left).value
            self._solved[state, left] = self.enclose(self.scoring.of(value))
        return self._solved[state, left]

    def tail(self, position: Position) -> Bounds | None:
        """A table's values stop at the cut-off of a geometric game. This bounds the rest, after one more round."""
        if not (self.cut_off and isinstance(self.horizon, Geometric)):
            return None
        return _tail(self.horizon, self.cut_off - position.round - 1, self.rules.loss, self.rules.labels)

    def enclose(self, score: Score) -> Bounds:
        return self.scoring.enclose(score, self.bits) if type(score) is Value else (as_fmpq(score),) * 2

    def value(self, bounds: Bounds) -> Value:
        """In the units of the solution's value."""
        return enclosed(bounds) if self.is_sum else self.scoring.loss(enclosed(bounds))


class Cursor:
    def __init__(
        self, reading: Reading, state: State, left: int | None, position: Position, offset: Bounds | None
    ) -> None:
        """`offset` is the score that the strategy has booked so far, less that of the true payoffs."""
        self.reading, self.state, self.left, self.position, self._offset = reading, state, left, position, offset
        self.contexts = () if left == 0 else reading.rules.contexts(state)

    def _true(self, bounds: Bounds) -> Bounds:
        return combined(self.reading.scoring, bounds, self._offset) if self._offset else bounds

    def children(self, context: Any) -> dict[int, tuple[Score, Cursor]]:
        """For each label that is allowed, the score of its payoff and the next position."""
        reading, left, found = self.reading, self.left and self.left - 1, {}
        rules, scoring, strategy = reading.rules, reading.scoring, reading.strategy
        positions, outlook = (
            strategy.remembered_play(self.position, context)[1],
            strategy.outlook(self.position, context),
        )
        for label, step in enumerate(rules.outcomes(self.state, context)):
            if step is not None:
                score, offset = rules.score(step), self._offset
                if outlook and (own := outlook[label]) and own.booked is not None:
                    low, high = reading.enclose(score)
                    if not low == high == own.booked:
                        unpaid = scoring.inverse(high), scoring.inverse(low)
                        offset = self._true(combined(scoring, (own.booked, own.booked), unpaid))
                found[label] = score, Cursor(reading, step.next_state, left, positions[label], offset)
        return found

    def following(self, context: Any) -> dict[int, Bounds]:
        """For each label that is allowed, the score of its payoff and of the rest of the game."""
        reading = self.reading
        if outlook := reading.strategy.outlook(self.position, context):
            steps = zip(reading.rules.outcomes(self.state, context), outlook)
            found = {label: self._true(own.bounds) for label, (step, own) in enumerate(steps) if step and own}
            tail = reading.tail(self.position)
            return {label: combined(reading.scoring, own, tail) for label, own in found.items()} if tail else found
        return {
            label: combined(
                reading.scoring,
                reading.enclose(score),
                child.bounds if reading.is_exact else reading.solved_from(child.state, child.left),
            )
            for label, (score, child) in self.children(context).items()
        }

    def _move(self, context: Any) -> Bounds:
        reading, loss = self.reading, self.reading.rules.loss
        if reading.is_exact:
            score = reading.strategy.unscaled(reading.strategy.remembered_play(self.position, context)[0].value)
            return self._true((score, score))
        following = self.following(context)
        # A round's value rises with what follows each label.
        low, high = (
            loss.round_value(loss.padded({y: ends[side] for y, ends in following.items()}, reading.rules.labels))
            for side in (0, 1)
        )
        return low, high

    @cached_property
    def moves(self) -> dict[Any, Bounds]:
        """The score of the rest of the game, if each context is shown now."""
        alike = list(map(self.reading.strategy.representative, self.contexts))
        distinct = {x: self._move(x) for x in dict.fromkeys(alike)}
        return {x: distinct[own] for x, own in zip(self.contexts, alike)}

    @cached_property
    def laws(self) -> Sequence[Mapping[Any, fmpq]] | None:
        if not (self.contexts and (draws := self.reading.rules.draws)):
            return None
        return [{x: as_fmpq(p) for x, p in law.items() if p} for law in draws(self.state)]

    @cached_property
    def _options(self) -> list[Bounds]:
        return options_of(self.moves, self.laws, self.reading.scoring, self.reading.bits)

    @cached_property
    def best(self) -> Bounds:
        """The score if this round is played."""
        if not (strategy := self.reading.strategy).knows_every_move:
            return self._move(strategy.best_context(self.position)[0])
        return highest(self._options)

    @property
    def best_moves(self) -> list[Any]:
        """The contexts, or the laws, that are not proved worse than another."""
        floor = self.best[0]
        return [move for move, (_, high) in zip(self.laws or self.contexts, self._options) if high >= floor]

    @cached_property
    def bounds(self) -> Bounds:
        reading, horizon = self.reading, self.reading.horizon
        if self.contexts and not isinstance(horizon, Geometric):
            return self.best
        final = reading.enclose(reading.rules.final_score(self.state))
        if not (self.contexts and isinstance(horizon, Geometric)):
            return final
        stop = as_fmpq(horizon.chance)
        return mean_of([stop, 1 - stop], [final, self.best], reading.scoring, reading.bits)

    def context(self, given: Any) -> Any:
        if not self.contexts:
            raise InvalidInput(f"the game has ended, so the context {brief(given)} cannot be shown")
        return self.reading.rules.context(self.state, given)

    def forget(self) -> None:
        """Free the values of the moves, which take far more memory than the position."""
        for name in ("moves", "_options"):
            vars(self).pop(name, None)
