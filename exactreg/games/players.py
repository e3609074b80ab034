"""The learner's side of a circuit: decisions that are still open, or a given learner."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from flint import fmpq

from exactreg.errors import InvalidInput
from exactreg.games.circuits import HYBRID, OBLIVIOUS, WORST_CASE, Edge, Player, Standing, Standings
from exactreg.numbers.reading import as_fraction
from exactreg.numbers.value import INFINITY, Value
from exactreg.problem.cells import Cell, cell_of, law_of
from exactreg.problem.learner import Learner, read_label
from exactreg.problem.losses import LOG

_LAST = ("last round",)  # in place of the history, which no longer matters


class Chooser(Player):
    """Numbers the decisions that a learner has to make.

    Where the labels are picked last, histories with the same contexts and standing share a decision: the learner may
    go on as after the one that has cost it most. Elsewhere a label can betray what nature hides, so all are kept.
    """

    def __init__(self, standings: Standings, game: str) -> None:
        self.standings, self.start = standings, ((), standings.start)
        self.decisions: dict[Any, int] = {}
        self._keeps_labels = game in (HYBRID, OBLIVIOUS)
        # With the last context known, these two games hide nothing more, and that round is solved outright.
        self._solves_last = game in (HYBRID, WORST_CASE)
        self._constant = [standings.is_constant(x) for x in range(len(standings.hypotheses.contexts))]

    def ignores_label(self, context: int) -> bool:
        return self._constant[context]

    def following(self, position: Any, context: int, label: int, left: int) -> Any:
        """None after a label that every hypothesis rules out."""
        memory, standing = position
        if not self._constant[context]:
            if label not in (steps := self.standings.steps(standing, context, left)):
                return None
            standing = steps[label][1]
            memory = (*memory, label) if self._keeps_labels else memory
        return _LAST if self._solves_last and left <= 2 else (*memory, ~context), standing

    def edges(self, position: Any, context: int, left: int) -> list[Edge]:
        standing = position[1]
        if self._constant[context]:
            return [Edge(None, None, None, self.following(position, context, 0, left))]
        if left == 1 and self._solves_last:
            return [Edge(None, self.standings.last_round(standing, context).value, None, self.start)]
        decision = self.decisions.setdefault((position, context), len(self.decisions))
        return [
            Edge(label, constant, (decision, label), self.following(position, context, label, left))
            for label, (constant, _) in self.standings.steps(standing, context, left).items()
        ]


@dataclass(frozen=True, eq=False)
class Policy:
    chooser: Chooser
    predictions: dict[int, list[fmpq]]


@dataclass(frozen=True)
class ProgrammeLearner(Learner):
    """Plays the solution of a programme. Where that leaves it free, it plays as if the round were the last."""

    policy: Policy
    position: tuple[Any, Standing] | None
    left: int

    def _column(self, context: Any) -> int:
        if not self.left:
            raise InvalidInput("all the rounds that this learner is for have been played")
        return self.policy.chooser.standings.hypotheses.position(context)

    def predict(self, context: Any) -> Cell:
        column, chooser = self._column(context), self.policy.chooser
        if self.position is None or chooser.ignores_label(column):
            return chooser.standings.hypotheses.rows[0][column]
        law = self.policy.predictions.get(chooser.decisions.get((self.position, column), -1))
        return cell_of(list(map(as_fraction, law or chooser.standings.last_round(self.position[1], column).prediction)))

    def after(self, context: Any, label: int) -> ProgrammeLearner:
        column, chooser = self._column(context), self.policy.chooser
        label = read_label(label, chooser.standings.labels)
        position = self.position and chooser.following(self.position, column, label, self.left)
        return ProgrammeLearner(self.policy, position, self.left - 1)

    def __repr__(self) -> str:
        return f"<optimal learner with {self.left} rounds left>"


class Given(Player):
    """A learner's losses are constants. Equal learners are merged, and no cut is made that they might not respect."""

    def __init__(self, standings: Standings, learner: Learner) -> None:
        self.standings, self.start = standings, (learner, standings.start)

    def edges(self, position: Any, context: int, left: int) -> list[Edge]:
        learner, standing = position
        name = self.standings.hypotheses.contexts[context]
        prediction = learner.predict(name)
        return [
            Edge(
                label,
                self._with_loss(constant, prediction, label),
                None,
                (learner.after(name, label) if left > 1 else None, after),
            )
            for label, (constant, after) in self.standings.steps(standing, context, left).items()
        ]

    def _with_loss(self, constant: fmpq, prediction: Cell, label: int) -> Any:
        """A fraction if it is one, else a Value."""
        if self.standings.loss == LOG:
            probability = Value(law_of(prediction)[label])
            total = Value(constant) / probability if probability else INFINITY
        else:
            total = Value(constant) + Value(self.standings.loss(prediction, label))
        return total if total.fmpq is None else total.fmpq
