"""The four games with drawn contexts, and the rounds that they are made of."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from flint import fmpq

from exactreg.errors import unknown
from exactreg.games.regret_game import RegretGame
from exactreg.games.schedule import any_context
from exactreg.numbers.reading import as_fmpq
from exactreg.problem.cells import Cell, vertex
from exactreg.problem.cumulative_losses import RelativeLosses
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import LossFunction, Round
from exactreg.problem.losses.grid import AbsoluteOnGrid

HYBRID, WORST_CASE, AVERAGE_CASE, OBLIVIOUS = GAMES = ("hybrid", "worst-case", "average-case", "oblivious")


def read_game(game: str) -> str:
    if game not in GAMES:
        raise unknown("game", game, GAMES)
    return game


class Steps:
    """The rounds of a sequence form, as flint's fractions. A hypothesis that cannot catch up is left at a cap."""

    def __init__(self, hypotheses: FiniteClass, loss: LossFunction, game: str) -> None:
        self.hypotheses, self.loss, self._game = hypotheses, loss, game
        self._rules = RegretGame(hypotheses, loss, any_context(hypotheses, 0))
        self._cumulative = cumulative = self._rules.losses
        self.labels, self.start = cumulative.labels, cumulative.start
        # Predictions whose mixtures are as good as any, if the loss is linear between them.
        self.pure: Sequence[Cell] = [vertex(action, hypotheses.labels) for action in range(hypotheses.labels)]
        self.is_linear = loss.is_linear
        if isinstance(loss, AbsoluteOnGrid):
            self.pure, self.is_linear = loss.grid, True
        self._columns = [
            [cumulative.scores((), x, y) for y in range(self.labels)] for x in range(len(hypotheses.contexts))
        ]
        # In the average case the comparator is fixed beforehand, so one that cannot catch up still counts.
        spreads = (max(scores) - min(scores) for column in self._columns for scores in column)
        self._reach = None if loss.scoring.multiplies or game == AVERAGE_CASE else max(spreads)
        self.out_of, self.last_round = cache(self._out_of), cache(self._last_round)

    def __reduce__(self) -> tuple[object, ...]:
        return Steps, (self.hypotheses, self.loss, self._game)

    def is_constant(self, context: int) -> bool:
        return self.loss.treats_labels_alike and all(len(set(scores)) == 1 for scores in self._columns[context])

    def _out_of(self, relative: RelativeLosses, context: int, left: int) -> dict[int, tuple[fmpq, RelativeLosses]]:
        """By label, what the round adds to the regret besides the learner's loss, and the next relative losses."""
        steps = {}
        for label, step in enumerate(self._rules.outcomes((0, (), relative), context)):
            if step is not None:
                gaps = step.next_state[2]
                gaps = gaps if self._reach is None else tuple(min(gap, (left - 1) * self._reach) for gap in gaps)
                steps[label] = as_fmpq(self._rules.score(step)), gaps
        return steps

    def finals(self, relative: RelativeLosses, each: bool) -> list[fmpq | None]:
        """What the end adds, against each hypothesis or against the best; None where a likelihood is 0."""
        if not each:
            return [fmpq(self.loss.scoring.nothing)]
        return [
            as_fmpq(score) if score or not self.loss.scoring.multiplies else None
            for score in self._cumulative.behind(relative)
        ]

    def _last_round(self, relative: RelativeLosses, context: int) -> Round:
        steps = self.out_of(relative, context, 1)
        return self.loss.solve_round([steps[y][0] if y in steps else fmpq() for y in range(self.labels)])
