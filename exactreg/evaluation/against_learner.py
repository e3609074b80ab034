"""A game with the learner fixed: its losses join the payoffs, and the adversary plays alone."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from exactreg.games.explored.graph import GameGraph
from exactreg.games.explored.solving import FixedHorizon
from exactreg.games.learner_states import History, LearnerStates
from exactreg.games.protocol import Moves, Outcomes, Rules, State
from exactreg.numbers.value import INFINITY, Value
from exactreg.problem.cells import Cell
from exactreg.problem.learner import Learner
from exactreg.problem.losses import LossFunction, Round
from exactreg.problem.losses.scoring import Score
from exactreg.resources import checkpoint

_EXACT_BITS = 2**15  # a longer fraction is enclosed, since every state would carry one


class _Paid(LossFunction):
    """The loss of a learner that has nothing left to decide. A round is worth its best label."""

    name, divides = "paid", False

    def __init__(self, original: LossFunction) -> None:
        self.scoring = original.scoring

    def __call__(self, prediction: Cell, label: int) -> Score:
        return 0

    def forbidden(self, allowed: Score) -> Score:
        return fmpq() if self.scoring.multiplies else allowed - 1

    def round_values(self, following: np.ndarray) -> np.ndarray:
        return following.max(axis=1)

    def solve_round(self, following: Sequence[Score]) -> Round:
        worst = following.index(value := max(following))
        return Round(value, [], [fmpq(label == worst) for label in range(len(following))])


class _Unbounded(Exception):
    """The learner gave no chance to a label that counts. The arguments are the context, the label and the state."""


class AgainstLearner(Rules):
    """A state is the learner's and the game's."""

    def __init__(self, game: Rules, learner: Learner) -> None:
        self.game, self._learners = game, LearnerStates(learner, game.actions)
        self.start, self.loss, self.labels = (0, game.start), _Paid(game.loss), game.labels
        if draws := game.draws:
            self.draws = lambda state: draws(state[1])

    def contexts(self, state: State) -> Sequence[Any]:
        return self.game.contexts(state[1])

    def outcomes(self, state: State, context: Any, is_last: bool = False) -> Outcomes:
        (learner, inner), game, learners = state, self.game, self._learners
        checkpoint("following the learner")
        steps = list(game.outcomes(inner, context))
        combine, nothing = self.loss.scoring.combine, self.loss.scoring.nothing
        allowed = [(label, step) for label, step in enumerate(steps) if step]
        for (label, step), paid in zip(allowed, learners.scores(learner, context, dict(allowed), game.loss)):
            if paid is not INFINITY:
                later = None if is_last else learners.after(learner, context, game.label(label))
                score = game.score(step)
                steps[label] = self.step((later, step.next_state), paid if score is nothing else combine(paid, score))
            elif game.final_score(step.next_state):
                raise _Unbounded(context, label, step.next_state)
            else:
                steps[label] = None
        return steps

    def last_moves(self, state: State) -> Moves:
        return {context: self.outcomes(state, context, is_last=True) for context in self.contexts(state)}

    def final_score(self, state: State) -> Score:
        return self.game.final_score(state[1])


class WorstCase(NamedTuple):
    value: Value
    sequence: History
    method: str


def worst_case(
    game: Rules, learner: Learner, horizon: int, digits: int | None, most_edges: float = math.inf
) -> WorstCase:
    graph = GameGraph(AgainstLearner(game, learner), most_edges)
    try:
        solved = FixedHorizon(graph, horizon, digits, keep=True, longest=_EXACT_BITS)
    except _Unbounded as found:
        context, label, state = found.args
        rounds = [*graph.path_to(len(graph.states) - 1), (context, label)]
        return WorstCase(INFINITY, _completed(game, rounds, state, horizon), "explore")
    rounds, strategy = [], solved.strategy
    position = strategy.start
    while len(rounds) < horizon and strategy.contexts(position):
        checkpoint("reading the worst sequence", len(rounds), horizon)
        context, (played, children) = strategy.best_context(position)
        label = played.law.index(1)
        rounds.append((context, game.label(label)))
        position = children[label]  # type: ignore[assignment]
    return WorstCase(solved.value(solved.outcome.bounds), tuple(rounds), "explore")


def _completed(game: Rules, rounds: list[tuple[Any, int]], state: State, horizon: int) -> History:
    """The rounds, continued to the horizon in a way that some hypothesis allows."""
    while len(rounds) < horizon and (contexts := game.contexts(state)):
        checkpoint("completing the sequence", len(rounds), horizon)
        steps = enumerate(game.outcomes(state, contexts[0]))
        label, state = next((y, step.next_state) for y, step in steps if step and game.final_score(step.next_state))
        rounds.append((contexts[0], label))
    return tuple((context, game.label(label)) for context, label in rounds)
