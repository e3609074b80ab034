"""check_potential: a bound on the minimax regret, proved by induction over the rounds."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache, reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpq

from exactreg.errors import InvalidInput, Undecided, unknown
from exactreg.evaluation.posing import rules_against
from exactreg.evaluation.potential_values import BITS, Potential, PotentialLike
from exactreg.games.cumulative_game import CumulativeGame, shown_state
from exactreg.games.explored.graph import GameGraph
from exactreg.games.explored.strategy import ExploredStrategy
from exactreg.games.positions.text import place_text, plain_text
from exactreg.games.protocol import Game, GameContext
from exactreg.games.regret_game import RegretGame
from exactreg.numbers.value import Value
from exactreg.problem.design import read_horizon
from exactreg.problem.learner import Learner
from exactreg.problem.losses import LossLike
from exactreg.problem.losses.scoring import Score
from exactreg.problem.sequential_class import Hypotheses
from exactreg.resources import checkpoint, reserve

if TYPE_CHECKING:
    from networkx import DiGraph

SIDES = ("upper", "lower")
_BATCH = 2048  # states between two looks at the limits


@dataclass(frozen=True, repr=False)
class Counterexample:
    """A state at which the potential is `potential`, and on the wrong side of `required`.

    `required` is minus the least loss at the end, and before it the value of the adversary's best `context`.
    """

    losses: tuple[Score, ...] | None
    state: Hashable
    rounds_left: int
    context: GameContext
    potential: Value
    required: Value

    def __repr__(self) -> str:
        other = "the end" if self.context is None else f"a round on it at context {plain_text(self.context)}"
        digits = next((n for n in (6, 12, 24, 48) if self.potential.decimal(n) != self.required.decimal(n)), 200)
        own, required = self.potential.decimal(digits), self.required.decimal(digits)
        sides = f"the potential is {own}, but {other} is worth {required}"
        return f"At {place_text(self.losses, self.state, self.rounds_left)}, {sides}."


@dataclass(frozen=True, repr=False)
class PotentialCheck:
    """The result of `check_potential`. It is true if the potential holds.

    Attributes
    ----------
    holds : bool
        Whether it holds in every state.
    bound : Value or None
        The potential at the start, if it holds.
    counterexample : Counterexample or None
        Otherwise, a failing state with the fewest rounds left.
    states : int
        How many pairs of a state and a round the game reaches.
    side : {"upper", "lower"}
        Which bound on the minimax regret was to be proved.

    Examples
    --------
    >>> check = xr.check_potential("-ranked(1)", xr.classes.cube(1), 1, loss="absolute")
    >>> check.holds, check.counterexample.required
    (False, Value(1/2))
    """

    bound: Value | None
    counterexample: Counterexample | None
    states: int
    side: str
    _strategy: ExploredStrategy = field(compare=False)

    @property
    def holds(self) -> bool:
        return self.counterexample is None

    def __bool__(self) -> bool:
        return self.holds

    def _proved(self, side: str, player: str) -> ExploredStrategy:
        if not self.holds or self.side != side:
            raise InvalidInput(f'only a potential that holds with side="{side}" gives {player}')
        return self._strategy

    def learner(self) -> Learner:
        """The learner that plays each round optimally against the potential, rounded to 128 bits if that is no
        fraction.

        Returns
        -------
        Learner

        Raises
        ------
        InvalidInput
            Unless the potential holds with `side="upper"`.

        Examples
        --------
        >>> xr.check_potential("rounds_left/2 - ranked(1)", xr.classes.cube(1), 2, loss="absolute").learner().predict(0)
        Fraction(1, 2)
        """
        return self._proved("upper", "a learner").learner()

    def adversary(self) -> DiGraph:
        """The adversary that plays each round optimally against the potential, rounded to 128 bits if that is no
        fraction.

        Returns
        -------
        networkx.DiGraph
            For `forced_regret`.

        Raises
        ------
        InvalidInput
            Unless the potential holds with `side="lower"`.

        Examples
        --------
        >>> H = xr.classes.cube(1)
        >>> proof = xr.check_potential("-ranked(1)", H, 1, loss="absolute", side="lower")
        >>> print(xr.forced_regret(proof.adversary(), H, 1, loss="absolute").value)
        1/2
        """
        return self._proved("lower", "an adversary").adversary().about(self._strategy.hypotheses)

    def __repr__(self) -> str:
        if self.bound is None:
            return f"The potential fails. {self.counterexample}"
        most = "most" if self.side == "upper" else "least"
        bound = self.bound if self.bound.fmpq is not None else self.bound.rounded(6, "up" if most == "most" else "down")
        return f"The potential holds in all {self.states} states, so the minimax value is at {most} {bound}."


def check_potential(
    potential: PotentialLike,
    hypotheses: Hypotheses | Game,
    horizon: int,
    *,
    loss: LossLike | None = None,
    side: str = "upper",
) -> PotentialCheck:
    """Prove that a potential, or relaxation, bounds the minimax regret, or find a state at which it fails.

    With L the hypotheses' cumulative losses and r the rounds left, an upper potential has, in every reachable state,

        phi(L, 0) >= -min L,   and   phi(L, r) >= max_x min_p max_y [loss(p, y) + phi(L + losses(x, y), r - 1)].

    Then the regret is at most phi(0, T). A lower potential has both inequalities reversed.

    Parameters
    ----------
    potential : str or callable
        A function (losses, rounds_left), whose result is read exactly, or a formula. A formula may use `L(i)`, the
        loss of hypothesis i, from 1; `ranked(i)`, the i-th least loss; under log loss `likelihood(i)`; and `size`,
        `rounds_left`, `t` and `T`.
    hypotheses : class or Game
        For a game of your own the function takes (state, rounds_left), and the payoffs count as in `solve`.
    horizon : int
        The number T of rounds.
    loss : str or Loss
        Left out for a `Game`, which has its own.
    side : {"upper", "lower"}
        Which bound on the minimax regret is to be proved.

    Returns
    -------
    PotentialCheck
        With `holds`, `bound`, `counterexample`, and `learner()` or `adversary()`.

    Raises
    ------
    InvalidInput
        If the potential is not a finite number in some reachable state.
    Undecided
        If two sides can be proved neither equal nor different.

    Examples
    --------
    Exponential weights at the rate 1/2.

    >>> weights = "2*log(sum(exp(-L(i)/2), i, 1, size)) + rounds_left/16"
    >>> xr.check_potential(weights, xr.classes.experts(2), 10, loss="absolute")
    The potential holds in all 506 states, so the minimax value is at most 2.01130.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Chapter 9.
    """
    if side not in SIDES:
        raise unknown("side", side, SIDES)
    game = rules_against(hypotheses, loss, rounds := read_horizon(horizon))
    if isinstance(game, RegretGame) and not isinstance(hypotheses, Game):
        game = CumulativeGame(game.hypotheses, game.loss)
    phi = Potential(potential, game, rounds)
    start = phi.value(game.start, rounds)
    induction = _Induction(GameGraph(game).explore(rounds), phi, rounds, is_upper=side == "upper")
    failure = induction.first_failure()
    strategy = ExploredStrategy(induction.graph, rounds, induction.continuation, BITS)
    return PotentialCheck(start if failure is None else None, failure, sum(map(len, induction.layers)), side, strategy)


class _Induction:
    """Rounds are first played on the ends of enclosures, as arrays. Only what those leave open is done exactly."""

    def __init__(self, graph: GameGraph, phi: Potential, horizon: int, is_upper: bool) -> None:
        self.graph, self._phi, self._horizon, self._is_upper = graph, phi, horizon, is_upper
        self._loss, self._scoring = graph.rules.loss, graph.rules.loss.scoring
        self.layers = [np.zeros(1, np.int64)]  # the states that can stand after each round
        self._counts, held = np.diff(graph.offsets), 0
        for t in range(horizon):
            checkpoint("listing the states", t, horizon)
            playing = self.layers[-1][self._counts[self.layers[-1]] > 0]
            self.layers.append(np.unique(graph.arrays[1][self._moves(playing)[0]]))
            reserve(held := held + self.layers[-1].nbytes + 200, "the states of the potential")

    def _moves(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows of `graph.arrays` of some states, and where each state's begin among them."""
        counts = self._counts[states]
        starts = np.cumsum(counts) - counts
        return np.arange(counts.sum()) + np.repeat(self.graph.arrays[0][states] - starts, counts), starts

    def _end(self, score: Score) -> Score:
        """The end of an enclosure that is worse for the claim."""
        return self._scoring.enclose(score, BITS)[self._is_upper] if type(score) is Value else score

    def continuation(self, t: int, state: int) -> fmpq:
        return self._end(self._phi.score(self.graph.state(state), self._horizon - t))

    def first_failure(self) -> Counterexample | None:
        graph, is_upper, done, total = self.graph, self._is_upper, 0, sum(map(len, self.layers))
        after, now = np.empty((2, graph.walk.ends[-1]), object)
        for left, layer in enumerate(reversed(self.layers)):
            exact = cache(lambda state, left: self._phi.score(graph.state(state), left))
            for first in range(0, len(layer), _BATCH):
                checkpoint("checking the potential", done + first, total)
                states = layer[first : first + _BATCH]
                own = np.array(self._phi.enclosures(list(map(graph.state, states.tolist())), left), object)
                now[states], required = own[:, int(is_upper)], self._required(states, left, after)
                is_proved = own[:, 0] >= required if is_upper else own[:, 1] <= required
                is_open = ~is_proved | bool(left and graph.laws)  # the arrays take no means over random contexts
                for state in states[is_open].tolist():
                    if failure := self._exactly(state, left, exact):
                        return failure
            after, now, done = now, after, done + len(layer)
        return None

    def _required(self, states: np.ndarray, left: int, after: np.ndarray) -> np.ndarray:
        plays = self._counts[states] > 0 if left else np.zeros(len(states), bool)
        required = np.empty(len(states), object)
        required[~plays] = [self._end(self.graph.final(state)) for state in states[~plays].tolist()]
        if plays.any():
            (moves, starts), (_, targets, scores) = self._moves(states[plays]), self.graph.arrays
            payoffs = np.frompyfunc(self._end, 1, 1)(scores[moves]) if scores.dtype == object else scores[moves]
            following = after[targets[moves]]
            if (payoffs != self._scoring.nothing).any():
                following = self._scoring.combine(following, payoffs.astype(object))
            required[plays] = np.maximum.reduceat(self._loss.round_values(following), starts)
        return required

    def _exactly(self, state: int, left: int, exact: Callable[[int, int], Value]) -> Counterexample | None:
        graph, scoring, rules = self.graph, self._scoring, self.graph.rules
        try:
            options = self._options(state, left, exact) or [(None, Value(graph.final(state)))]
            own = exact(state, left)
            scores = [score for _, score in options]
            if all(score <= own for score in scores) if self._is_upper else any(own <= score for score in scores):
                return None
        except Undecided as error:
            raise Undecided(f"at {self._phi.place(graph.state(state), left)}: {error}") from None
        context = max(options, key=lambda option: option[1].bounds(60))[0]
        required, seen = reduce(Value.maximum, scores), shown_state(rules, graph.state(state))
        losses = seen if isinstance(rules, CumulativeGame) else None
        return Counterexample(losses, seen, left, context, scoring.loss(own), scoring.loss(required))

    def _options(self, state: int, left: int, exact: Callable[[int, int], Value]) -> list[tuple[Any, Value]]:
        """Each context, or each law of it, with the score of a round."""
        graph, scoring, loss, options = self.graph, self._scoring, self._loss, []
        for move in graph.moves(state) if left else ():
            edges = graph.edges(move).items()
            following = {y: scoring.combine(exact(target, left - 1), Value(score)) for y, (target, score) in edges}
            options.append((graph.contexts[move], Value(loss.round_value(loss.padded(following, graph.rules.labels)))))
        if not (options and graph.laws):
            return options
        return [
            (
                {options[place][0]: chance for place, chance in law.items()},
                scoring.of(scoring.weighted_loss((options[place][1], chance) for place, chance in law.items())),
            )
            for law in graph.laws[state]
        ]
