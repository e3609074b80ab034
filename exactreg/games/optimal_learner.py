"""The learner that plays a game's optimal strategy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from exactreg.errors import InvalidInput, brief
from exactreg.games.strategy import Position, Strategy
from exactreg.numbers.reading import as_fraction
from exactreg.problem.cells import Cell, cell_of
from exactreg.problem.learner import Learner, read_label
from exactreg.problem.losses import Round


@dataclass(frozen=True)
class OptimalLearner(Learner):
    """Plays the rest of the game optimally after every history. Equal states give equal learners."""

    strategy: Strategy
    position: Position

    def _round(self, context: Any) -> tuple[Round, list[Position]]:
        game = self.strategy.game
        column = game.source.position(context)
        if self.position.round == game.horizon:
            raise InvalidInput(f"this learner is for {game.horizon} rounds, and all have been played")
        if not game.is_free and column not in (offers := game.schedule.offers(self.position.phase)):
            expected = " or ".join(brief(game.source.contexts[x]) for x in offers)
            raise InvalidInput(f"round {self.position.round + 1} has the context {expected}, not {brief(context)}")
        return self.strategy.play(self.position, column)

    def predict(self, context: Any) -> Cell:
        """For a context, by name or position: the probability of label 1, or with more labels the whole law."""
        return cell_of([as_fraction(p) for p in self._round(context)[0].prediction])

    def after(self, context: Any, label: int) -> OptimalLearner:
        """The learner that has also seen this round. This one does not change."""
        return OptimalLearner(self.strategy, self._round(context)[1][read_label(label, self.strategy.game.labels)])

    def __repr__(self) -> str:
        return f"<optimal learner after {self.position.round} of {self.strategy.game.horizon} rounds>"
