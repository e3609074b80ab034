"""The learner's side of a sequence form: decisions that are still open, or a given learner."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from flint import fmpq

from exactreg.errors import InvalidInput
from exactreg.games.adversary_graphs import Play, Shown, adversary_graph
from exactreg.games.hidden.contexts.builder import Edge, Player
from exactreg.games.hidden.contexts.steps import HYBRID, OBLIVIOUS, WORST_CASE, Steps
from exactreg.games.hidden.sequence_form import SequenceForm
from exactreg.games.learner_states import LearnerStates
from exactreg.numbers.reading import as_fraction
from exactreg.numbers.value import Value
from exactreg.problem.cells import Cell, cell_of
from exactreg.problem.cumulative_losses import RelativeLosses
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner, read_label

if TYPE_CHECKING:
    from networkx import DiGraph

Position = tuple[Any, RelativeLosses]  # what the learner remembers, and the cumulative losses
_LAST = ("last round",)  # in place of the history, which no longer matters


class Chooser(Player):
    """Numbers the decisions that a learner has to make.

    Where the labels are picked last, histories with the same contexts and losses share a decision: the learner may
    go on as after the one that has cost it most. Elsewhere a label can betray what nature hides, so all are kept.
    """

    def __init__(self, steps: Steps, game: str, reduced: bool = True) -> None:
        """Unless it is `reduced`, every round has a decision, so that the adversary can be read off all of them."""
        self.steps, self.start, self.form = steps, ((), steps.start), SequenceForm("try a shorter horizon")
        self.decisions: dict[tuple[Position, int], int] = {}
        self._keeps_labels = game in (HYBRID, OBLIVIOUS)
        # With the last context known, these two games hide nothing more, and that round is solved outright.
        self._solves_last = reduced and game in (HYBRID, WORST_CASE)
        self._constant = [reduced and steps.is_constant(x) for x in range(len(steps.hypotheses.contexts))]

    def ignores_label(self, context: int) -> bool:
        return self._constant[context]

    def following(self, position: Position, context: int, label: int, left: int) -> Position | None:
        """None after a label that every hypothesis rules out."""
        memory, relative = position
        if not self._constant[context]:
            if label not in (possible := self.steps.out_of(relative, context, left)):
                return None
            relative = possible[label][1]
            memory = (*memory, label) if self._keeps_labels else memory
        return _LAST if self._solves_last and left <= 2 else (*memory, ~context), relative

    def edges(self, position: Position, context: int, left: int) -> list[Edge]:
        relative = position[1]
        if self._constant[context]:
            return [Edge(None, None, (), self.following(position, context, 0, left))]
        if left == 1 and self._solves_last:
            return [Edge(None, self.steps.last_round(relative, context).value, (), self.start)]
        if (decision := self.decisions.get((position, context))) is None:
            decision = self.decisions[position, context] = self.form.decide(range(len(self.steps.pure)))
        return [
            Edge(label, constant, ((decision, label),), self.following(position, context, label, left))
            for label, (constant, _) in self.steps.out_of(relative, context, left).items()
        ]


@dataclass(frozen=True, eq=False)
class Policy:
    chooser: Chooser
    predictions: dict[int, list[fmpq]]


def column_in_time(hypotheses: FiniteClass, context: Any, rounds_left: int) -> int:
    if not rounds_left:
        raise InvalidInput("all the rounds that this learner is for have been played")
    return hypotheses.position(context)


@dataclass(frozen=True)
class ProgrammeLearner(Learner):
    """Plays the solution of a programme. Where that leaves it free, it plays as if the round were the last."""

    policy: Policy
    position: Position | None
    left: int

    def predict(self, context: Any) -> Cell:
        chooser = self.policy.chooser
        column = column_in_time(chooser.steps.hypotheses, context, self.left)
        if self.position is None or chooser.ignores_label(column):
            return chooser.steps.hypotheses.rows[0][column]
        law = self.policy.predictions.get(chooser.decisions.get((self.position, column), -1))
        return cell_of(list(map(as_fraction, law or chooser.steps.last_round(self.position[1], column).prediction)))

    def after(self, context: Any, label: int) -> ProgrammeLearner:
        chooser = self.policy.chooser
        column = column_in_time(chooser.steps.hypotheses, context, self.left)
        label = read_label(label, chooser.steps.labels)
        position = self.position and chooser.following(self.position, column, label, self.left)
        return ProgrammeLearner(self.policy, position, self.left - 1)

    def __repr__(self) -> str:
        return f"<optimal learner with {self.left} rounds left>"


def mixed_adversary(chooser: Chooser, weights: dict[int, dict[int, fmpq]], horizon: int) -> DiGraph:
    """The law of the contexts and labels, as the learner meets it, from the weight of each decision and label."""
    names = chooser.steps.hypotheses.contexts

    def play(t: int, position: Position) -> Play:
        shown = {x: own for x in range(len(names)) if (own := weights.get(chooser.decisions.get((position, x), -1)))}
        totals = {x: sum(own.values()) for x, own in shown.items()}

        def labels(x: int) -> dict[int, tuple[Fraction, Hashable]]:
            own = sorted(shown[x].items())
            return {y: (as_fraction(w / totals[x]), chooser.following(position, x, y, horizon - t)) for y, w in own}

        return [(as_fraction(total / sum(totals.values())), Shown(names[x], labels(x))) for x, total in totals.items()]

    return adversary_graph(chooser.start, horizon, play)


class Given(Player):
    """A learner's losses are constants. Equal learners merge, but no reduction is made that they might break."""

    def __init__(self, steps: Steps, learner: Learner) -> None:
        self.steps, self.start, self.form = steps, (0, steps.start), SequenceForm("try a shorter horizon")
        self._learners = LearnerStates(learner, steps.hypotheses.labels)

    def edges(self, position: Position, context: int, left: int) -> list[Edge]:
        (learner, relative), loss, name, edges = position, self.steps.loss, self.steps.hypotheses.contexts[context], []
        for label, (constant, after) in self.steps.out_of(relative, context, left).items():
            gain = loss.scoring.combine(Value(*self._learners.scores(learner, name, [label], loss)), constant)
            later = self._learners.after(learner, name, label) if left > 1 else None
            edges.append(Edge(label, gain if gain.fmpq is None else gain.fmpq, (), (later, after)))
        return edges
