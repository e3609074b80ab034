"""The learner's side of a circuit: decisions that are still open, or a given learner."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from flint import fmpq

from exactreg.errors import InvalidInput
from exactreg.games.drawn.circuits import OBLIVIOUS, WORST_CASE, Edge, Player
from exactreg.games.drawn.steps import HYBRID, Steps
from exactreg.numbers.reading import as_fraction
from exactreg.numbers.value import Value
from exactreg.problem.cells import Cell, cell_of
from exactreg.problem.learner import Learner, checked_law, expected_loss, hashable, read_label
from exactreg.problem.losses import LOG
from exactreg.problem.standings import Standing

_LAST = ("last round",)  # in place of the history, which no longer matters


class Chooser(Player):
    """Numbers the decisions that a learner has to make.

    Where the labels are picked last, histories with the same contexts and standing share a decision: the learner may
    go on as after the one that has cost it most. Elsewhere a label can betray what nature hides, so all are kept.
    """

    def __init__(self, steps: Steps, game: str) -> None:
        self.steps, self.start = steps, ((), steps.start)
        self.decisions: dict[Any, int] = {}
        self._keeps_labels = game in (HYBRID, OBLIVIOUS)
        # With the last context known, these two games hide nothing more, and that round is solved outright.
        self._solves_last = game in (HYBRID, WORST_CASE)
        self._constant = [steps.is_constant(x) for x in range(len(steps.hypotheses.contexts))]

    def ignores_label(self, context: int) -> bool:
        return self._constant[context]

    def following(self, position: Any, context: int, label: int, left: int) -> Any:
        """None after a label that every hypothesis rules out."""
        memory, standing = position
        if not self._constant[context]:
            if label not in (possible := self.steps.out_of(standing, context, left)):
                return None
            standing = possible[label][1]
            memory = (*memory, label) if self._keeps_labels else memory
        return _LAST if self._solves_last and left <= 2 else (*memory, ~context), standing

    def edges(self, position: Any, context: int, left: int) -> list[Edge]:
        standing = position[1]
        if self._constant[context]:
            return [Edge(None, None, None, self.following(position, context, 0, left))]
        if left == 1 and self._solves_last:
            return [Edge(None, self.steps.last_round(standing, context).value, None, self.start)]
        decision = self.decisions.setdefault((position, context), len(self.decisions))
        return [
            Edge(label, constant, (decision, label), self.following(position, context, label, left))
            for label, (constant, _) in self.steps.out_of(standing, context, left).items()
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
        return self.policy.chooser.steps.hypotheses.position(context)

    def predict(self, context: Any) -> Cell:
        column, chooser = self._column(context), self.policy.chooser
        if self.position is None or chooser.ignores_label(column):
            return chooser.steps.hypotheses.rows[0][column]
        law = self.policy.predictions.get(chooser.decisions.get((self.position, column), -1))
        return cell_of(list(map(as_fraction, law or chooser.steps.last_round(self.position[1], column).prediction)))

    def after(self, context: Any, label: int) -> ProgrammeLearner:
        column, chooser = self._column(context), self.policy.chooser
        label = read_label(label, chooser.steps.labels)
        position = self.position and chooser.following(self.position, column, label, self.left)
        return ProgrammeLearner(self.policy, position, self.left - 1)

    def __repr__(self) -> str:
        return f"<optimal learner with {self.left} rounds left>"


class Given(Player):
    """A learner's losses are constants. Equal learners are merged, and no cut is made that they might not respect."""

    def __init__(self, steps: Steps, learner: Learner) -> None:
        self.steps, self.start = steps, (hashable(learner), steps.start)
        self._histories: dict[Any, Any] = {self.start[0]: ()}  # one that leads to each learner, for messages

    def edges(self, position: Any, context: int, left: int) -> list[Edge]:
        (learner, standing), hypotheses, loss = position, self.steps.hypotheses, self.steps.loss
        name, history, edges = hypotheses.contexts[context], self._histories[learner], []
        law = checked_law(learner, name, hypotheses.labels, lambda: history)
        for label, (constant, after) in self.steps.out_of(standing, context, left).items():
            paid = Value(expected_loss(law, label, loss))
            gain = paid * constant if loss == LOG else paid + constant
            later = learner.after(name, label) if left > 1 else None
            self._histories.setdefault(later, (*history, (name, label)))
            edges.append(Edge(label, gain if gain.fmpq is None else gain.fmpq, None, (later, after)))
        return edges
