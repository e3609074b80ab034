"""Minimax regret when the contexts are random."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import fmpq

from exactreg.errors import InvalidInput, TooLarge
from exactreg.games.cuts import ALL_CUTS, Cuts
from exactreg.games.drawn.circuits import AVERAGE_CASE, OBLIVIOUS, WORST_CASE, circuit_of
from exactreg.games.drawn.players import Chooser, Policy, ProgrammeLearner
from exactreg.games.drawn.programmes import MOST_DIGITS, is_narrow, minimise, reachable_digits
from exactreg.games.drawn.steps import HYBRID, Steps
from exactreg.games.drawn.unknown_law import worst_law
from exactreg.games.drawn.visible import DrawnAdditiveGame, DrawnLogGame
from exactreg.games.game import Game
from exactreg.games.schedule import Drawn, drawn_from
from exactreg.games.solution import Solution
from exactreg.numbers.precision import bits_for, optional_digits
from exactreg.numbers.reading import as_fraction
from exactreg.numbers.result import Result
from exactreg.numbers.value import Value
from exactreg.problem.design import read_horizon
from exactreg.problem.finite_class import FiniteClass, require_class
from exactreg.problem.learner import Learner
from exactreg.problem.losses import LOG, DeterministicZeroOneLoss, LossFunction, read_loss
from exactreg.problem.processes.catalogue import adversarial, iid, one_of, read_process
from exactreg.problem.processes.kinds import Process, UnknownIID
from exactreg.resources import budget

# Without a time limit, the search over an unknown law stops after so many laws, and so many simplices for each.
MOST_LAWS, MOST_SIMPLICES = 40, 1000


@dataclass(frozen=True, eq=False, repr=False)
class Expected(Result):
    """The value of a game with random contexts. The witness is a learner that guarantees its upper end."""

    value: Value
    hypotheses: FiniteClass
    horizon: int
    loss: LossFunction
    process: Process
    game: str
    _digits: int | None
    _solved: Solution | Learner
    laws: tuple[tuple[Fraction, ...], ...] = ()  # under an unknown law: those that force the lower end

    def learner(self) -> Learner:
        """An optimal learner, in exact fractions. Where the value is an enclosure, it is optimal to as many digits."""
        return self._solved.learner() if isinstance(self._solved, Solution) else self._solved

    @property
    def witness(self) -> Learner:
        return self.learner()

    def at_horizon(self, horizon: int) -> Value:
        """The value of the same game with fewer rounds."""
        if not 0 <= horizon <= self.horizon:
            raise InvalidInput(f"this game has the horizons 0 to {self.horizon}, not {horizon}")
        if horizon == self.horizon:
            return self.value
        if isinstance(self._solved, Solution):
            game = self._solved.game
            exact = _closed_form(game.on(game.posed.shortened(horizon)), self._digits) if self.loss == LOG else None
            return self._solved.at_horizon(horizon) if exact is None else exact
        return solve(self.game, self.hypotheses, horizon, self.loss, self.process, self._digits).value

    @cached_property
    def by_horizon(self) -> tuple[Value, ...]:
        """The values for the horizons 0 .. horizon."""
        return tuple(map(self.at_horizon, range(self.horizon + 1)))


def hybrid_regret(hypotheses: Any, horizon: int, *, loss: Any, process: Any, digits: int | None = None) -> Expected:
    """The least expected regret when the adversary picks each label after its context, and before the next is drawn.

    >>> print(xr.hybrid_regret(xr.classes.thresholds(2), 2, loss="absolute", process=xr.processes.iid()).value)
    5/8

    Equation (9.1).
    """
    return solve(HYBRID, hypotheses, horizon, loss, process, digits)


def expected_worst_case_regret(
    hypotheses: Any, horizon: int, *, loss: Any, process: Any, digits: int | None = None
) -> Expected:
    """The least expected regret when the adversary picks the labels after all contexts are drawn.

    >>> print(xr.expected_worst_case_regret(xr.classes.thresholds(2), 2, loss="absolute", process="uniform").value)
    3/4

    Equation (7.1).
    """
    return solve(WORST_CASE, hypotheses, horizon, loss, process, digits)


def expected_average_case_regret(
    hypotheses: Any, horizon: int, *, loss: Any, process: Any, digits: int | None = None
) -> Expected:
    """As (7.1), but against a hypothesis that is fixed before the contexts are drawn. The labels are still the worst.

    >>> print(xr.expected_average_case_regret(xr.classes.cube(1), 3, loss="absolute", process="uniform").value)
    3/4

    Equation (7.2).
    """
    return solve(AVERAGE_CASE, hypotheses, horizon, loss, process, digits)


def oblivious_regret(hypotheses: Any, horizon: int, *, loss: Any, process: Any, digits: int | None = None) -> Expected:
    """The least expected regret when the adversary fixes beforehand, for each round, a label for every context.

    >>> print(xr.oblivious_regret(xr.classes.thresholds(2), 2, loss="absolute", process="uniform").value)
    5/8

    Section 9.3.
    """
    return solve(OBLIVIOUS, hypotheses, horizon, loss, process, digits)


def solve(
    game: str, hypotheses: Any, horizon: int, loss: Any, process: Any, digits: int | None, cuts: Cuts = ALL_CUTS
) -> Expected:
    rule = read_loss(loss, require_class(hypotheses, any_cells=not getattr(hypotheses, "parameter", None)))
    rounds, nature = read_horizon(horizon), read_process(process)
    digits = optional_digits(digits)
    posed = hypotheses, rounds, rule, nature, game, digits
    schedule = drawn_from(adversarial() if isinstance(nature, UnknownIID) else nature, hypotheses, rounds)
    unknown = isinstance(nature, UnknownIID) and len(hypotheses.contexts) > 1  # one context has one law
    if game == HYBRID and schedule.is_visible and not unknown:
        drawn = (DrawnLogGame if rule == LOG else DrawnAdditiveGame)(hypotheses, rule, schedule, cuts)
        solution, exact = Solution.of(drawn, digits), _closed_form(drawn, digits)
        return Expected(solution.value if exact is None else exact, *posed, solution)
    if isinstance(rule, DeterministicZeroOneLoss):
        raise InvalidInput(
            f'this game hides something from the learner, so it is not solved under "{rule.name}"; use "absolute", '
            "the expected mistakes of a learner that may randomise"
        )
    steps = Steps(require_class(hypotheses), rule, game)
    if unknown and rounds:
        low, high, learner, laws = _close_in(game, steps, rounds, reachable_digits(digits))
        return Expected(Value.between(low, high), *posed, learner, laws)
    low, high, learner = _by_programme(game, steps, schedule, digits)
    return Expected(Value.between(low, high), *posed, learner)


def _closed_form(game: Game, digits: int | None) -> Value | None:
    return game.closed_form() if isinstance(game, DrawnLogGame) and digits is None else None


def _by_programme(game: str, steps: Steps, schedule: Drawn, digits: int | None) -> tuple[fmpq, fmpq, Learner]:
    chooser = Chooser(steps, game)
    if not schedule.horizon or all(map(chooser.ignores_label, schedule.columns)):
        low, high, predictions = fmpq(), fmpq(), {}  # type: ignore[var-annotated]
    else:
        circuit = circuit_of(game, chooser, schedule)
        low, high, predictions = minimise(circuit, steps.loss, steps.hypotheses, digits)
    return low, high, ProgrammeLearner(Policy(chooser, predictions), chooser.start, schedule.horizon)


def _close_in(game: str, steps: Steps, horizon: int, digits: int) -> tuple[fmpq, fmpq, Learner, Any]:
    """The best learner against some laws gives the lower end, and its worst law the upper end and the next law."""
    count, timed = len(steps.hypotheses.contexts), math.isfinite(budget().deadline)
    laws = [(Fraction(1, count),) * count, *(tuple(Fraction(x == y) for y in range(count)) for x in range(count))]
    lows: list[tuple[fmpq, Any]] = []
    best: tuple[fmpq, Learner] | None = None
    try:
        while timed or len(lows) < MOST_LAWS:
            schedule = drawn_from(one_of(map(iid, laws)), steps.hypotheses, horizon)
            low, _, learner = _by_programme(game, steps, schedule, min(digits + 1, MOST_DIGITS))
            lows.append((low, tuple(dict.fromkeys(laws))))
            low = max(lows)[0]
            for cells, found in enumerate(worst_law(game, steps, learner, horizon, bits_for(digits) + 20)):
                assert found, "the learner was solved for a law that shows every sequence"
                if best is None or found.high < best[0]:
                    best = found.high, learner
                # The search goes on a little after the digits are there, since the ends may yet meet.
                close = is_narrow(low, found.high, digits + 4) or found.high - low <= 9 * (found.low - low) / 8
                if close or cells >= MOST_SIMPLICES * (len(lows) if timed else 1):
                    break
            assert best and found
            law = tuple(map(as_fraction, found.law))
            if is_narrow(low, best[0], digits) or (law in laws and (not timed or found.high <= found.low)):
                break
            laws.append(law)
    except TooLarge:
        if best is None:
            raise
    assert best
    return max(lows)[0], *best, max(lows)[1]
