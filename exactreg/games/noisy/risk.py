"""The minimax risk when the learner sees only noisy labels (section 10.1)."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from math import log
from typing import Any

from exactreg.errors import InvalidInput
from exactreg.games.noisy.frontier import FrontierSolution
from exactreg.games.noisy.learner import MinimaxRiskLearner, RecallingLearner
from exactreg.games.noisy.moves import NoisyGame
from exactreg.games.noisy.tree import TreeSolution
from exactreg.numbers.precision import optional_digits
from exactreg.numbers.reading import as_fraction, read_count
from exactreg.numbers.result import Result
from exactreg.numbers.value import Value
from exactreg.problem.cells import read_real_probability
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner
from exactreg.problem.noise.catalogue import read_kernel
from exactreg.problem.noise.kernel import Kernel, require_true_labels
from exactreg.resources import reserve

_SMALL_TREE = 5000  # leaves times truths, up to symmetry


@dataclass(frozen=True, repr=False)
class Risk(Result):
    """`prior`, which is also the witness, is a least favourable law of the true hypothesis, by row."""

    value: Any
    horizon: int
    prior: tuple[Fraction, ...]
    solution: Any

    @property
    def witness(self) -> tuple[Fraction, ...]:
        return self.prior

    def learner(self) -> Learner:
        """An optimal learner. It predicts the true label, and `after` takes the noisy one."""
        if self.solution is None:
            raise InvalidInput("a game of 0 rounds has no learner")
        kind = MinimaxRiskLearner if self.solution.allowed is None else RecallingLearner
        return kind(self.solution, self.horizon, self.solution.start, tuple(range(self.solution.game.size)))


@dataclass(frozen=True, repr=False)
class HighProbabilityRisk(Risk):
    """`tails[b]` is the least worst-case probability of more than b mistakes, for b up to `value`."""

    tails: tuple[Value, ...]


def minimax_risk(hypotheses: FiniteClass, horizon: int, kernel: Kernel, *, digits: int | None = None) -> Risk:
    """The least worst-case expected number of mistakes on the true labels, when only noisy ones are seen.

    The adversary fixes a hypothesis, then picks each context and each law of the noise knowing it and the past
    observations. The value is exact whatever `digits` is, except for irrational margins of `tsybakov`.

    >>> risk = xr.minimax_risk(xr.classes.cube(1), 4, xr.noise.massart("1/4"))
    >>> risk.value, risk.prior
    (Value(37/32), (Fraction(1, 2), Fraction(1, 2)))

    Definition 10.1, equation (10.2).
    """
    optional_digits(digits)
    return _risk(_games(hypotheses, horizon, kernel), hypotheses, None)


def mistake_tail(hypotheses: FiniteClass, horizon: int, kernel: Kernel, mistakes: int) -> Risk:
    """The least worst-case probability of more than so many mistakes on the true labels.

    The learner may recall its own random predictions; the adversary does not see them.

    >>> xr.mistake_tail(xr.classes.cube(1), 3, xr.noise.massart("1/4"), 1).value
    Value(1/4)

    Equation (10.3).
    """
    return _risk(_games(hypotheses, horizon, kernel), hypotheses, read_count(mistakes, "mistakes"))


def high_probability_risk(hypotheses: FiniteClass, horizon: int, kernel: Kernel, delta: Any) -> HighProbabilityRisk:
    """The least b for which some learner makes more than b mistakes with probability at most delta.

    The learner and the prior are those of `mistake_tail` at that b.

    >>> risk = xr.high_probability_risk(xr.classes.cube(1), 4, xr.noise.massart("1/4"), "1/5")
    >>> risk.value, risk.tails
    (2, (Value(1/2), Value(1/4), Value(0)))

    Definition 10.2, with "more than" for its "at least", under which no least b exists.
    """
    confidence, games = read_real_probability(delta, "delta"), _games(hypotheses, horizon, kernel)
    tails: list[Value] = []
    while not tails or tails[-1] > confidence:
        risk = _risk(games, hypotheses, len(tails))
        tails.append(risk.value)
    return HighProbabilityRisk(len(tails) - 1, risk.horizon, risk.prior, risk.solution, tuple(tails))


def _games(hypotheses: FiniteClass, horizon: int, kernel: Kernel) -> list[NoisyGame]:
    """The game or, if the kernel has to be rounded, a harder and an easier one. None has 0 rounds."""
    require_true_labels(hypotheses)
    rounds = read_count(horizon, "the horizon")
    reserve(100 * rounds, "a game of so many rounds", "lower T")
    schedules = read_kernel(kernel).enclosing(hypotheses, rounds)
    return [NoisyGame(hypotheses, rounds, each) for each in schedules if rounds]


def _risk(games: list[NoisyGame], hypotheses: FiniteClass, allowed: int | None) -> Risk:
    if not games:
        return Risk(Value(0), 0, (Fraction(1, len(hypotheses)),) * len(hypotheses), None)
    solutions: list[Any] = [
        FrontierSolution(game) if allowed is None and _is_deep(game) else TreeSolution(game, allowed) for game in games
    ]
    value = Value.between(solutions[-1].value, solutions[0].value)
    return Risk(value, games[0].horizon, tuple(map(as_fraction, solutions[0].prior)), solutions[0])


def _is_deep(game: NoisyGame) -> bool:
    """The tree grows fastest with the rounds, and the frontier with the number of truths."""
    if not (game.is_steady and game.moves) or game.counts_suffice or game.horizon < min(game.size, 8):
        return False
    if all(max(law) == 1 for move in game.moves for laws in move.laws for law in laws[0]):
        return game.horizon > 2 * game.size  # without noise the tree ends where one truth is left
    leaves = (game.horizon - 1) * log(len(game.moves) * game.observations)
    return leaves + log(game.size / len(game.symmetries)) > log(_SMALL_TREE if game.size > 2 else _SMALL_TREE / 4)
