"""The four games with drawn contexts, and the rounds that they are made of."""

from __future__ import annotations

from functools import cache
from typing import Any

from flint import fmpq

from exactreg.engine.linear.circuit import ONE
from exactreg.errors import unknown
from exactreg.numbers.reading import as_fmpq
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import LOG, LossFunction, Round
from exactreg.problem.standings import Standing, Standings

HYBRID, WORST_CASE, AVERAGE_CASE, OBLIVIOUS = GAMES = ("hybrid", "worst-case", "average-case", "oblivious")


def read_game(game: Any) -> str:
    if game not in GAMES:
        raise unknown("game", game, GAMES)
    return game


class Steps:
    """The rounds of a circuit, as flint's fractions. A hypothesis that cannot catch up is left at a cap."""

    def __init__(self, hypotheses: FiniteClass, loss: LossFunction, game: str) -> None:
        self.hypotheses, self.loss, self._game = hypotheses, loss, game
        self._standings = standings = Standings(hypotheses, loss)
        self.labels, self.start = standings.labels, standings.start
        self._columns = [
            [standings.scores((), x, y) for y in range(self.labels)] for x in range(len(hypotheses.contexts))
        ]
        # In (7.2) the comparator is fixed beforehand, so one that cannot catch up still counts.
        spreads = (max(scores) - min(scores) for column in self._columns for scores in column)
        self._reach = None if loss == LOG or game == AVERAGE_CASE else max(spreads)
        self.out_of, self.last_round = cache(self._out_of), cache(self._last_round)

    def __reduce__(self) -> tuple[Any, ...]:
        return Steps, (self.hypotheses, self.loss, self._game)

    def is_constant(self, context: int) -> bool:
        return self.loss.treats_labels_alike and all(len(set(scores)) == 1 for scores in self._columns[context])

    def _out_of(self, standing: Standing, context: int, left: int) -> dict[int, tuple[fmpq, Standing]]:
        """By label, what the round adds to the regret besides the learner's loss, and the next standing."""
        steps = {}
        for label, scores in enumerate(self._columns[context]):
            following, lead = self._standings.after(standing, scores)
            if self._reach is not None:
                following = tuple(min(gap, (left - 1) * self._reach) for gap in following)
            if self.loss != LOG or lead:
                steps[label] = as_fmpq(lead if self.loss == LOG else -lead), following
        return steps

    def finals(self, standing: Standing, each: bool) -> list[fmpq | None]:
        """What the end adds, against each hypothesis or against the best; None where a likelihood is 0."""
        if self.loss == LOG:
            return [fmpq(weight, max(standing)) if weight else None for weight in standing] if each else [ONE]
        return [fmpq(-gap, self._standings.scale) for gap in (standing if each else [0])]

    def _last_round(self, standing: Standing, context: int) -> Round:
        steps = self.out_of(standing, context, 1)
        return self.loss.solve_round([steps[y][0] if y in steps else fmpq() for y in range(self.labels)])
