"""A game against a class with a geometric horizon, on the compiled graphs.

Where a state holds the losses less the least, its value is the regret still to come, and a round that may not be
played multiplies that by a chance. The reductions keep their proofs: the value is still convex, symmetric and rising
in the rounds left, and at least 0 where idle moves are dropped.
"""

from __future__ import annotations

import math
from functools import partial

from flint import fmpq

from exactreg.engine.arithmetic.fixed_point import FixedPoint
from exactreg.engine.arithmetic.stochastic import MAX_DENOMINATOR, Discounted
from exactreg.games.compiled.additive import LossTable
from exactreg.games.compiled.hedge import hedge_arithmetic, hedge_plan, is_hedge
from exactreg.games.compiled.renamed import through_plain_labels
from exactreg.games.compiled.strategy import PlannedStrategy
from exactreg.games.compiled.table import Plan, Table
from exactreg.games.methods import GRAPHS, plan_of
from exactreg.games.precision import Outcome, enclosed, with_enough_precision
from exactreg.games.protocol import Geometric
from exactreg.games.reductions.hull import on_hull
from exactreg.games.reductions.labels import with_plain_labels
from exactreg.games.reductions.switches import Reductions
from exactreg.games.regret_game import RegretGame
from exactreg.games.solution import Known, Solution, played_by
from exactreg.games.stopping import regret_payoff_bound, rounds_needed, with_tail
from exactreg.games.strategy import Strategy
from exactreg.games.sweeping import values_by_rounds_left
from exactreg.numbers.reading import as_fmpq
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses.scoring import SUMS


class NotCompiled(Exception):
    """No graph and kernel give the regret still to come in this game, so it must be explored."""


def loss_table(game: RegretGame, rounds: int, bits: int, reductions: Reductions) -> LossTable:
    hypotheses = game.hypotheses
    if game.loss.scoring.multiplies or not isinstance(hypotheses, FiniteClass) or hypotheses.parameter:
        raise NotCompiled
    return LossTable(hypotheses, game.loss, game.schedule.shortened(rounds), reductions, bits)


def regret_to_come(table: Table, bits: int, method: str | None, keep_idle: bool = False) -> tuple[Plan, FixedPoint]:
    """A graph in which the least loss is 0 in every state, and a kernel for it that rounds."""
    if not (isinstance(table, LossTable) and table.is_narrow):  # so that a shift is the rise of the least loss
        raise NotCompiled
    if is_hedge(table.source, table.loss):
        kernel = hedge_arithmetic(table, 1, bits)
    else:
        kernel = table.loss.kernel(table.units, table.horizon, table.loss.growth(table.labels), bits)  # type: ignore[assignment]
    if not isinstance(kernel, FixedPoint) or method not in (None, "sweep", *GRAPHS):
        raise NotCompiled
    if is_hedge(table.source, table.loss):
        return hedge_plan(table, method), kernel
    keep_idle |= all(table.idle)
    plan = plan_of(table, method, keep_idle=keep_idle)
    return plan if plan.graph.ends_level else plan_of(table, "lattice", keep_idle=keep_idle), kernel


def _discounted(table: Table, playing: fmpq, bits: int, method: str | None, keep_idle: bool = False) -> Plan:
    plan, kernel = regret_to_come(table, bits, method, keep_idle)
    return plan._replace(arithmetic=lambda _: Discounted(kernel, playing))


def solve_geometric(
    game: RegretGame, horizon: Geometric, digits: int | None, method: str | None, reductions: Reductions
) -> Solution | None:
    """None if the game has no compiled form."""
    if not (playing := 1 - as_fmpq(horizon.chance)) > 0 or playing.q >= MAX_DENOMINATOR:
        return None

    def attempt(bits: int | None) -> Outcome:
        assert bits is not None
        plain = with_plain_labels(loss_table(game, rounds := rounds_needed(horizon, bits), bits, reductions))
        table = on_hull(plain.table)
        if all(table.idle):
            return Outcome((fmpq(),) * 2, None, "reductions")
        arithmetic = (plan := _discounted(table, playing, bits, method)).arithmetic(bits)
        bounds = arithmetic.read(values_by_rounds_left(plan.graph, arithmetic)[-1], rounds)
        bounds = table.unscaled(bounds, math.ceil(1 / horizon.chance - 1))  # rounded cells count in the rounds played
        bounds = with_tail(
            plain.scaled(bounds), horizon, rounds, regret_payoff_bound(game.loss), game.loss, game.labels
        )
        return Outcome(bounds, None, "sweep", plan.name)

    def strategy_for(table: Table) -> Strategy:
        return PlannedStrategy(table, bits, partial(_discounted, table, playing, bits, method, keep_idle=True))

    try:
        outcome = with_enough_precision(attempt, SUMS, digits, is_rational=False)
        bits = outcome.bits or 64
        table = loss_table(game, rounds_needed(horizon, bits), bits, reductions)
    except NotCompiled:
        return None
    value, later = enclosed(outcome.bounds), played_by(Known(through_plain_labels(table, strategy_for)))
    return Solution(value=value, horizon=horizon, method=outcome.method, graph=outcome.graph, game=game, later=later)
