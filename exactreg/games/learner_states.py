"""The states that a given learner passes through, numbered, so that equal ones merge."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from exactreg.errors import InvalidInput
from exactreg.problem.learner import Learner, checked_law, hashable, no_prediction
from exactreg.problem.losses import LossFunction
from exactreg.problem.losses.base import Predictions
from exactreg.problem.losses.scoring import Score

History = tuple[tuple[Any, Any], ...]  # of (context, label)
Origin = tuple[int, Any, Any]  # the number of the state before, and the context and the label that led on from it


def history_to(state: int, origins: Sequence[Origin]) -> History:
    """The rounds from state 0."""
    rounds = []
    while state:
        state, context, label = origins[state]
        rounds.append((context, label))
    return tuple(reversed(rounds))


class LearnerStates:
    """The learner as it was given is state 0."""

    def __init__(self, learner: Learner, actions: int) -> None:
        self.learners, self._actions = [hashable(learner)], actions
        self._numbers = {self.learners[0]: 0}
        self._origins: list[Origin] = [(0, None, None)]
        self._laws: dict[tuple[int, Any], Predictions] = {}

    def history(self, state: int) -> History:
        """One that leads to a state, for messages."""
        return history_to(state, self._origins)

    def law(self, state: int, context: Any) -> Predictions:
        if (law := self._laws.get(key := (state, context))) is None:
            law = self._laws[key] = checked_law(
                self.learners[state], context, self._actions, lambda: self.history(state)
            )
        return law

    def scores(self, state: int, context: Any, labels: Iterable[int], loss: LossFunction) -> list[Score]:
        law = self.law(state, context)
        try:
            return [loss.expected_score(law, label) for label in labels]
        except InvalidInput as error:
            raise no_prediction(error, self.history(state), context) from None

    def after(self, state: int, context: Any, label: Any, predicted: int | None = None) -> int:
        """`predicted` is for a learner that recalls the label which it drew."""
        learner = self.learners[state]
        if predicted is not None:
            learner = learner.having_predicted(context, predicted)  # type: ignore[attr-defined]
        number = self._numbers.setdefault(learner := learner.after(context, label), len(self.learners))
        if number == len(self.learners):
            self.learners.append(learner)
            self._origins.append((state, context, label))
        return number
