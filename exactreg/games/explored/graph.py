"""The states that a game's rules reach, and its moves as arrays."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from exactreg.engine.explore import Explorer
from exactreg.errors import InvalidInput, OverBudget, brief
from exactreg.games.checked import CheckedRules
from exactreg.games.explored.growth import first_estimate, refuse_if_hopeless
from exactreg.games.protocol import Moves, Rules, State, Step
from exactreg.numbers.reading import as_fmpq
from exactreg.numbers.value import Value
from exactreg.problem.losses.scoring import Score

FORBIDDEN = -1
Law = dict[int, fmpq]  # by the place of a move among those of its state


def exact(score: Score) -> Score:
    """A fraction of flint's, or a Value if it is irrational."""
    if isinstance(score, Value):
        return score if score.fmpq is None else score.fmpq
    return as_fmpq(score)


class GameGraph:
    """A state is visited once, whatever the rounds in which it stands. Move m has the edges m * labels + label."""

    def __init__(self, rules: Rules, most_edges: float = math.inf) -> None:
        self.rules, self._most_edges = rules, most_edges
        self.walk: Explorer[State] = Explorer(rules.start, "exploring the game", by_round=False)
        self.states: list[State] = []  # those that have been visited
        self.offsets = [0]  # state s has the moves offsets[s] .. offsets[s + 1] - 1
        self.contexts: list[Any] = []  # by move
        self.targets: list[int] = []  # by edge
        self.scores: list[Score] = []
        self.laws: list[list[Law]] = []  # by state, if contexts are drawn
        self._finals: dict[int, Score] = {}

    @property
    def is_closed(self) -> bool:
        return not self.walk.frontier

    def explore(self, horizon: float) -> GameGraph:
        """Visit the states that can be played from before a horizon."""
        rules, last_round = self.rules, horizon - 1
        vars(self).pop("arrays", None)
        ends, estimate_at = self.walk.ends, first_estimate(self.walk)
        for t, state in self.walk.until(horizon):
            if ends[-1] > estimate_at:
                estimate_at = 2 * ends[-1]
                if isinstance(rules, CheckedRules) and horizon < math.inf:
                    refuse_if_hopeless(self.walk, rules, int(horizon))
            self.states.append(state)
            if not isinstance(rules, CheckedRules):
                self._add(moves := rules.last_moves(state) if t == last_round else rules.moves(state))
            elif not self._add_if_plain(moves := rules.unchecked_moves(state)):
                self._add(moves := rules.checked(state, moves))
            self.contexts += moves
            self.offsets.append(len(self.contexts))
            if rules.draws:
                self.laws.append(
                    [_by_place(law, moves, state) for law in rules.draws(state)] if moves else [{0: fmpq(1)}]
                )
            if len(self.targets) > self._most_edges:
                raise OverBudget
        return self

    def _add(self, moves: Moves) -> None:
        number, score = self.walk.number, self.rules.score
        steps = [step for outcomes in moves.values() for step in outcomes]
        self.targets += [FORBIDDEN if step is None else number(step.next_state) for step in steps]
        self.scores += [0 if step is None else score(step) for step in steps]

    def _add_if_plain(self, moves: Moves) -> bool:
        """The usual moves, with whole or fractional payoffs, need no more checking than this. It is the hot loop."""
        if type(moves) is not dict or self.rules.loss.scoring.multiplies or None in moves:
            return False
        number, labels, targets, scores = self.walk.number, self.rules.labels, [], []
        try:
            for outcomes in moves.values():
                if len(outcomes) != labels or type(outcomes) not in (list, tuple) or not any(outcomes):
                    return False
                for step in outcomes:
                    if type(step) is Step and type(payoff := step.payoff) in (int, Fraction) and step.likelihood == 1:
                        targets.append(number(step.next_state))
                        scores.append(payoff)
                    elif step is None:
                        targets.append(FORBIDDEN)
                        scores.append(0)
                    else:
                        return False
        except TypeError:
            return False
        self.targets += targets
        self.scores += scores
        return True

    def state(self, number: int) -> State:
        return self.states[number] if number < len(self.states) else self.walk.frontier[number - len(self.states)]

    def final(self, number: int) -> Score:
        if number not in self._finals:
            score = self.rules.final_score(self.state(number))
            self._finals[number] = score if type(score) is int else exact(score)
        return self._finals[number]

    def moves(self, state: int) -> range:
        return range(self.offsets[state], self.offsets[state + 1]) if state < len(self.states) else range(0)

    def edges(self, move: int) -> dict[int, tuple[int, Score]]:
        """For each label that is allowed, the state that it leads to and its score."""
        first = move * self.rules.labels
        edges = enumerate(self.targets[first : first + self.rules.labels])
        return {y: (target, exact(self.scores[first + y])) for y, target in edges if target != FORBIDDEN}

    def path_to(self, state: int) -> list[tuple[Any, int]]:
        """The contexts and labels of a shortest history that leads to a state."""
        entering, path = {target: edge for edge, target in reversed(list(enumerate(self.targets)))}, []
        while state:
            move, label = divmod(entering[state], self.rules.labels)
            path.append((self.contexts[move], label))
            state = bisect_right(self.offsets, move) - 1
        return path[::-1]

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Offsets, targets[move, label] and scores[move, label] in the form that a sweep takes.

        A forbidden label becomes a copy of an allowed one that no adversary would pick. A state without moves gets one
        that leads back to it and changes nothing. The scores are int64 if they can be, and otherwise objects.
        """
        loss, labels, offsets = self.rules.loss, self.rules.labels, np.array(self.offsets)
        targets, scores = (
            np.array(self.targets, np.int64).reshape(-1, labels),
            _numbers(self.scores).reshape(-1, labels),
        )
        if len(ended := np.flatnonzero(np.diff(offsets) == 0)):
            alone = loss.padded({0: fmpq(loss.scoring.nothing)}, labels)
            level = loss.scoring.inverse(loss.round_value(alone))
            idle = _numbers([loss.scoring.combine(score, level) for score in alone])
            targets = np.insert(targets, offsets[ended], ended[:, None], axis=0)
            scores = np.insert(scores if idle.dtype == np.int64 else _objects(scores), offsets[ended], idle, axis=0)
            offsets = offsets + np.searchsorted(ended, np.arange(len(offsets)))
        moves, forbidden = np.nonzero(targets == FORBIDDEN)
        if len(moves):
            allowed, penalty = targets[moves].argmax(axis=1), loss.forbidden(fmpq(loss.scoring.nothing))
            targets[moves, forbidden] = targets[moves, allowed]
            scores = scores if penalty.q == 1 else _objects(scores)
            scores[moves, forbidden] = loss.scoring.combine(
                scores[moves, allowed], penalty if penalty.q > 1 else int(penalty)
            )
        return offsets, targets.astype(np.uint32), scores


def _numbers(scores: Sequence[Score]) -> np.ndarray:
    if set(map(type, scores)) - {int}:
        scores = list(map(exact, scores))
        if not all(type(score) is fmpq and score.q == 1 for score in scores):
            return np.fromiter(scores, object, len(scores))
        scores = [int(score.p) for score in scores]
    is_short = not scores or max(max(scores), -min(scores)) < 2**60
    return np.array(scores, np.int64) if is_short else _objects(np.array(scores, object))


def _objects(scores: np.ndarray) -> np.ndarray:
    return np.frompyfunc(exact, 1, 1)(scores.astype(object))


def _by_place(law: Mapping[Any, Score], moves: Moves, state: State) -> Law:
    places = {context: place for place, context in enumerate(moves)}
    if strange := [context for context in law if context not in places]:
        raise InvalidInput(f"in the state {brief(state)}, the context {brief(strange[0])} is drawn, but has no move")
    return {places[context]: as_fmpq(chance) for context, chance in law.items() if chance}
