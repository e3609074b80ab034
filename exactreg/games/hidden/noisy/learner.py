"""The optimal learner of a solved game with noisy labels."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from exactreg.errors import InvalidInput
from exactreg.games.hidden.noisy.moves import Order
from exactreg.numbers.reading import as_fraction
from exactreg.problem.cells import ZERO, Cell, cell_of, vertex
from exactreg.problem.learner import Learner, read_label
from exactreg.problem.wording import counted


@dataclass(frozen=True, repr=False)
class MinimaxRiskLearner(Learner):
    """`predict` gives a law of the true label, and `after` takes the noisy one."""

    solution: Any
    rounds_left: int
    state: Any
    order: Order
    block: int | None = None  # of the label that it has just drawn

    def __repr__(self) -> str:
        return f"<minimax learner under noise, {self.rounds_left} rounds left>"

    def _translated(self, context: Any) -> tuple[list[int], tuple[int, Order] | None]:
        """The label of each of the solution's truths, and the move."""
        game = self.solution.game
        if not self.rounds_left:
            raise InvalidInput(f"this learner was made for {counted(game.horizon, 'round')}; solve a longer game")
        x = game.hypotheses.position(context)
        return [game.labels_at[x][truth] for truth in self.order], game.translated(x, self.order)

    def predict(self, context: Any) -> Cell:
        game, (labels, move) = self.solution.game, self._translated(context)
        if move is None:
            return vertex(labels[0], game.hypotheses.labels)
        weights, law = self.solution.weights(self.state, move[0]), [ZERO] * game.hypotheses.labels
        for block, weight in weights.items():
            law[labels[game.moves[move[0]].blocks.index(block)]] = as_fraction(weight / sum(weights.values()))
        return cell_of(law)

    def after(self, context: Any, label: int) -> MinimaxRiskLearner:
        seen, move = read_label(label, self.solution.game.observations), self._translated(context)[1]
        state, renaming = (
            self.solution.after(self.state, move[0], self.block, move[1][seen]) if move else (self.state, None)
        )
        order = tuple(self.order[place] for place in renaming) if renaming else self.order
        return type(self)(self.solution, self.rounds_left - 1, state, order)


class RecallingLearner(MinimaxRiskLearner):
    """It also depends on the labels that it drew: tell it each with `having_predicted`, before `after`."""

    def having_predicted(self, context: Any, label: int) -> RecallingLearner:
        game, (labels, move) = self.solution.game, self._translated(context)
        drawn = read_label(label, game.hypotheses.labels)
        return replace(self, block=game.moves[move[0]].blocks[labels.index(drawn)] if move and drawn in labels else 0)

    def after(self, context: Any, label: int) -> MinimaxRiskLearner:
        if self.block is None:
            raise InvalidInput("this learner recalls its own predictions: call having_predicted(context, label) first")
        return super().after(context, label)
