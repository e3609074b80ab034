"""The game against a class from given cumulative losses, which no history need reach."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce

import numpy as np

from exactreg.engine.arithmetic.stochastic import Discounted
from exactreg.engine.graphs.timed import Timed
from exactreg.errors import InvalidInput, brief
from exactreg.formulas.formula import read_value
from exactreg.games.compiled.additive import LossTable
from exactreg.games.compiled.geometric import NotCompiled, regret_to_come
from exactreg.games.compiled.graphs import lattice
from exactreg.games.compiled.strategy import PlannedStrategy
from exactreg.games.positions.cursor import Cursor, Reading
from exactreg.games.positions.views import Restarted
from exactreg.games.protocol import Geometric, State
from exactreg.games.reductions.moves import needed_moves
from exactreg.games.reductions.switches import ALL
from exactreg.games.regret_game import RegretGame
from exactreg.games.schedule import Free
from exactreg.numbers.mixed import whole_if_it_is
from exactreg.numbers.precision import DEFAULT_DIGITS, bits_for
from exactreg.numbers.reading import as_fmpq
from exactreg.numbers.value import INFINITY, Value
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses.scoring import Score


def read_losses(game: RegretGame, given: object) -> list[Value]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InvalidInput(f"the losses are a list with a number for each hypothesis, not {brief(given)}")
    losses = [INFINITY if isinstance(loss, str) and loss == "inf" else read_value(loss) for loss in given]
    if len(losses) != len(game.hypotheses):
        raise InvalidInput(f"there are {len(losses)} losses for {len(game.hypotheses)} hypotheses")
    if all(loss.is_infinite for loss in losses):
        raise InvalidInput("every loss is infinite, so there is no regret")
    return losses


def at_losses(
    reading: Reading, game: RegretGame, losses: list[Value], left: int | None
) -> tuple[Cursor, tuple[Score, ...], tuple[Score, ...]]:
    """The position, its losses, and each of them less the least."""
    least = reduce(Value.minimum, losses)
    gaps = [_gap(loss, least) for loss in losses]
    cursor = _compiled(reading, game, gaps, left)
    cursor = cursor or reading.restarted(_Handicapped(game, _phase(game, left), gaps), left)
    return cursor, tuple(map(whole_if_it_is, losses)), tuple(map(whole_if_it_is, gaps))


def _gap(loss: Value, least: Value) -> Value:
    """A difference of two logarithms stays the logarithm of a fraction, so that the game stays exact."""
    if loss is not least and loss.parts[0] == "log" and least.parts[0] == "log":
        return (loss.exp() / least.exp()).log()
    return loss - least


def _compiled(reading: Reading, game: RegretGame, gaps: list[Value], left: int | None) -> Cursor | None:
    """If the gaps are short fractions, the lattice of the class's losses can start from them."""
    hypotheses, own, horizon = game.hypotheses, reading.strategy, reading.horizon
    if not (rounds := reading.cut_off or left) or game.loss.scoring.multiplies:
        return None
    if not (isinstance(game.schedule, Free) and isinstance(hypotheses, FiniteClass) and hypotheses.is_rational):
        return None
    table = LossTable(hypotheses, game.loss, game.schedule.shortened(rounds), ALL)
    beyond = Value(math.ceil(game.loss.spread * rounds))  # a hypothesis that is so far behind cannot overtake
    near = [gap for gap in ((gap.minimum(beyond) * table.scale).rational for gap in gaps) if gap is not None]
    parts = math.lcm(*(gap.denominator for gap in near))
    if len(near) < len(gaps) or max(scaled := [int(gap * parts) for gap in near]) >= 2**60 or not table.refine(parts):
        return None
    is_longer = game.loss.is_quadratic and rounds > game.schedule.horizon  # so that exact values may be too long
    bits = own.bits or (bits_for(DEFAULT_DIGITS) if is_longer else None)
    plan = lattice(table, needed_moves(table, keep_idle=True), dense=False, start=np.array(scaled, np.int64)[:, None])
    if isinstance(horizon, Geometric):
        try:
            kernel = regret_to_come(table, bits or 64, None, keep_idle=True)[1]
        except NotCompiled:  # only the game's plain form has a kernel
            return None
        plan = plan._replace(
            graph=Timed(plan.graph), arithmetic=lambda _: Discounted(kernel, 1 - as_fmpq(horizon.chance))
        )
    return Reading(game, PlannedStrategy(table, bits, lambda: plan), left or horizon, None, reading.is_sum).start()


def _phase(game: RegretGame, left: int | None) -> int:
    """The schedule's phase, if the round alone decides it."""
    schedule = game.schedule
    if isinstance(game.hypotheses, FiniteClass) and isinstance(schedule, Free):
        return 0
    if left is not None and left > schedule.horizon:
        raise InvalidInput(f"this game has contexts for {schedule.horizon} rounds, so {left} cannot be left")
    phases, labels = {0}, range(game.labels)
    for _ in range(0 if left is None else schedule.horizon - left):
        phases = {schedule.following(p, x, y) for p in phases for x in schedule.offers(p) for y in labels}
    if left != 0 and (len(phases) > 1 or not (isinstance(game.hypotheses, FiniteClass) or left == schedule.horizon)):
        raise InvalidInput("what comes next in this game depends on more than the losses, so give the history")
    return min(phases)


class _Handicapped(Restarted):
    """The hypotheses start level, and their gaps are charged at the end."""

    def __init__(self, game: RegretGame, phase: int, gaps: list[Value]) -> None:
        super().__init__(game, (phase, *game.start[1:]))
        self._losses, scoring = game.losses, game.loss.scoring
        self._charges = {
            h: whole_if_it_is(scoring.inverse(scoring.of(gap))) for h, gap in enumerate(gaps) if not gap.is_infinite
        }

    def final_score(self, state: State) -> Score:
        relative, losses = state[2], self._losses
        if losses.multiplies:
            unit = Fraction(1) / relative[losses.leader(relative)]
            scores = [relative[h] * unit * charge for h, charge in self._charges.items()]
        else:
            scores = [charge - losses.gap(relative, relative[h]) for h, charge in self._charges.items()]
        return whole_if_it_is(reduce(Value.maximum, map(Value, scores)))
