"""Optimal play in the games of mistakes, from the values of their states, however those were found."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from flint import fmpq

from exactreg.errors import InvalidInput, brief
from exactreg.games.adversary_graphs import Play, Shown
from exactreg.games.protocol import Outcomes, State
from exactreg.games.strategy import Played, Strategy
from exactreg.mistakes.choosing import Choosing
from exactreg.mistakes.rules import BanditFeedback, EachPointOnce, Errors, MistakeGame, SelfDirected
from exactreg.numbers.reading import as_fraction
from exactreg.problem.cells import UNDEFINED, Cell, cell_of, vertex
from exactreg.problem.contexts import Context
from exactreg.problem.learner import Learner, read_label

Values = Callable[[State], fmpq]


class MistakeStrategy(Strategy):
    """A position is a state of the rules."""

    horizon = None

    def __init__(self, rules: MistakeGame, values: Values) -> None:
        self.rules, self.values, self.hypotheses = rules, values, rules.hypotheses
        self.start, self.loss, self.labels = rules.start, rules.loss, rules.labels

    def contexts(self, position: State) -> Sequence[Context]:
        return self.rules.contexts(position) if self.values(position) else ()

    def context(self, position: State, given: Context) -> Context:
        return self.rules.context(position, given)

    def following(self, steps: Outcomes) -> list[fmpq]:
        allowed = {reply: self.values(step.next_state) + step.payoff for reply, step in enumerate(steps) if step}
        return self.loss.padded(allowed, len(steps))

    def play(self, position: State, context: Context) -> Played:
        steps = self.rules.outcomes(position, context)
        return self.loss.solve_round(self.following(steps)), [step and step.next_state for step in steps]

    def best_context(self, position: State) -> tuple[Context, Played]:
        """A move that stays put ties with the best, but gains nothing."""
        moves, goal = ((x, self.play(position, x)) for x in self.contexts(position)), self.values(position)
        return next(
            (x, (solved, children))
            for x, (solved, children) in moves
            if solved.value == goal and any(chance and child != position for chance, child in zip(solved.law, children))
        )

    def best_play(self, t: int, position: State) -> Play:
        if not self.contexts(position):
            return None
        context, edges, _ = self.shown(*self.best_context(position))
        # Where the learner chooses, a reply that stays put answers a pointless choice.
        useful = (item for item in edges.items() if item[1][1] != position or not isinstance(self.loss, Choosing))
        return Shown(context, {self.rules.label(reply): edge for reply, edge in useful})

    def learner(self) -> Learner:
        if isinstance(self.rules, BanditFeedback):
            return BanditLearner(self, self.rules, self.start)
        if isinstance(self.rules, EachPointOnce):
            points = getattr(self.rules, "design", self.rules.hypotheses.contexts)
            return OrderedLearner(self, self.rules, self.start, points)
        return super().learner()


@dataclass(frozen=True)
class BanditLearner(Learner):
    """It uses a label only to tell whether its prediction was right, so after a mistake any other label will do."""

    strategy: MistakeStrategy
    rules: BanditFeedback
    errors: Errors

    def _play(self, context: Context) -> tuple[int, Outcomes]:
        steps = self.rules.outcomes(self.errors, self.rules.context(self.errors, context))
        return self.rules.loss.choice(self.strategy.following(steps)), steps

    def predict(self, context: Context) -> Cell:
        return vertex(self._play(context)[0], self.rules.actions)

    def after(self, context: Context, label: int) -> BanditLearner:
        (predicted, steps), labels = self._play(context), self.rules.actions
        reply = predicted if read_label(label, labels) == predicted else labels
        if (step := steps[predicted * self.rules.loss.width + reply]) is None:
            raise InvalidInput(f"after the label {label} at the context {context!r}, no hypothesis is within budget")
        return replace(self, errors=step.next_state)

    def __repr__(self) -> str:
        return "<optimal learner under bandit feedback>"


@dataclass(frozen=True)
class OrderedLearner(Learner):
    """It predicts at `next_context`, which is None once every point has come."""

    strategy: MistakeStrategy
    rules: EachPointOnce
    space: int
    left: tuple[Context, ...]

    @cached_property
    def next_context(self) -> Context | None:
        if isinstance(rules := self.rules, SelfDirected) and rules.contexts(self.space):
            choice = rules.loss.choice(self.strategy.following(rules.outcomes(self.space, rules.TURN)))
            return rules.hypotheses.contexts[choice]
        return self.left[0] if self.left else None

    def _steps(self, context: Context) -> Outcomes:
        hypotheses, point = self.rules.hypotheses, self.next_context
        if point is None or hypotheses.position(context) != hypotheses.position(point):
            raise InvalidInput(f"this learner's next_context is {brief(point)}, not {brief(context)}")
        return EachPointOnce.outcomes(self.rules, self.space, point)

    def predict(self, context: Context) -> Cell:
        solved = self.rules.loss.solve_block(self.strategy.following(self._steps(context)))
        return cell_of(list(map(as_fraction, solved.prediction)))

    def after(self, context: Context, label: int | str) -> OrderedLearner:
        labels = self.rules.actions
        if (step := self._steps(context)[labels if label == UNDEFINED else read_label(label, labels)]) is None:
            raise InvalidInput(f"no hypothesis that agrees with the labels so far has {label} at {context!r}")
        return replace(self, space=step.next_state, left=tuple(x for x in self.left if x != self.next_context))

    def __repr__(self) -> str:
        return f"<optimal learner with {len(self.left)} points to come>"
