"""The result of a game."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from exactreg.errors import InvalidInput
from exactreg.games.additive import AdditiveGame
from exactreg.games.cuts import ALL_CUTS, Cuts
from exactreg.games.game import Game, Outcome
from exactreg.games.logarithmic import LogGame
from exactreg.games.optimal_learner import OptimalLearner
from exactreg.games.parametric import ParametricGame
from exactreg.games.schedule import Design, Drawn, Free, Schedule
from exactreg.games.strategy import Position, Strategy
from exactreg.numbers.precision import optional_digits
from exactreg.numbers.result import Result
from exactreg.numbers.value import Value
from exactreg.problem.contexts import Context
from exactreg.problem.learner import Learner
from exactreg.problem.losses import LOG, LossFunction
from exactreg.problem.sequential_class import Hypotheses


def game_of(hypotheses: Hypotheses, loss: LossFunction, schedule: Schedule, cuts: Cuts = ALL_CUTS) -> Game:
    if getattr(hypotheses, "parameter", None):
        return ParametricGame(hypotheses, loss, schedule, cuts)
    return (LogGame if loss == LOG else AdditiveGame)(hypotheses, loss, schedule, cuts)


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Result):
    """A game's value, and on demand its optimal strategies. The witness is the optimal adversary."""

    value: Any  # a Value or, for a class with a parameter, a sympy expression
    game: Game
    _digits: int | None
    _bits: int | None
    is_sum: bool  # the value is the Shtarkov sum, not its logarithm
    _outcome: Outcome

    @classmethod
    def of(cls, game: Game, digits: int | None, is_sum: bool = False) -> Any:
        digits = optional_digits(digits)
        outcome, bits = game.solve(digits)
        return cls(game.value(outcome.bounds, is_sum), game, digits, bits, is_sum, outcome)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_outcome": Outcome(self._outcome.bounds)}

    @property
    def horizon(self) -> int:
        return self.game.horizon

    @property
    def piecewise(self) -> Any:
        """For a class with a parameter: the regret or, under log loss, the Shtarkov sum, as a `Piecewise`."""
        return self._outcome.bounds[0]

    @property
    def design(self) -> tuple[Context, ...] | None:
        """The sequence of contexts as it was understood, if the game has one."""
        schedule, names = self.game.posed, self.game.source.contexts
        return tuple(names[x] for x in schedule.sequence) if isinstance(schedule, Design) else None

    def at_horizon(self, horizon: int) -> Value:
        """The value of the same sequential game with fewer rounds."""
        if not isinstance(self.game.posed, Free | Drawn):
            raise InvalidInput("only a sequential game has values by horizon")
        if not 0 <= horizon <= self.horizon:
            raise InvalidInput(f"this game has the horizons 0 to {self.horizon}, not {horizon}")
        if horizon == self.horizon:
            return self.value
        known = self._outcome.shorter(horizon) if self._outcome.shorter else None
        if known is None or known[0] != known[1]:
            known = self.game.on(self.game.posed.shortened(horizon)).solve(self._digits, known)[0].bounds
        return self.game.value(known, self.is_sum)

    @cached_property
    def by_horizon(self) -> tuple[Value, ...]:
        """The values for the horizons 0 .. horizon."""
        return tuple(self.at_horizon(horizon) for horizon in range(self.horizon + 1))

    @cached_property
    def strategy(self) -> Strategy:
        return Strategy(self.game, self._bits)

    def learner(self) -> Learner:
        """An optimal learner, in exact fractions: under log loss, NML or contextual NML.

        Where the value is an enclosure, the learner is optimal to as many digits.
        """
        return OptimalLearner(self.strategy, Position(0, 0, None))

    def adversary(self) -> Any:
        """An optimal adversary, as a networkx DiGraph in which equal states are merged.

        A node has its `round` and its `context`, which is None at the end; an edge has a `label` and a `probability`.
        """
        return self.strategy.adversary()

    @cached_property
    def witness(self) -> Any:
        return self.adversary()
