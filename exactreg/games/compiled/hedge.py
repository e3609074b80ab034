"""Hedge as a sweep: over the ranked gaps if the losses are all of {0, 1}^k, and otherwise over the lattice."""

from __future__ import annotations

from functools import partial

from exactreg.engine.arithmetic.matrix_games import MAX_GROWTH, ExactMatrixGames, MissingFactor, RoundedMatrixGames
from exactreg.engine.graphs.lattice import LatticeGraph, Shape
from exactreg.engine.graphs.layers import Graph
from exactreg.engine.graphs.ranked import HedgeGraph
from exactreg.engine.graphs.symmetry import interchangeable
from exactreg.engine.graphs.timed import Timed
from exactreg.engine.sweep import Arithmetic
from exactreg.errors import InvalidInput
from exactreg.games.compiled.additive import LossTable
from exactreg.games.compiled.strategy import PlannedStrategy
from exactreg.games.compiled.sweeps import swept
from exactreg.games.compiled.table import Plan
from exactreg.games.precision import Outcome, enclosed, with_enough_precision
from exactreg.games.reductions.switches import Reductions
from exactreg.games.regret_game import RegretGame
from exactreg.games.solution import Known, Solution, played_by
from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import LossFunction
from exactreg.problem.losses.hedge import HedgeLoss
from exactreg.problem.losses.scoring import SUMS
from exactreg.problem.sequential_class import Hypotheses


def experts_of(loss: HedgeLoss) -> FiniteClass:
    """Expert i puts all its weight on action i, at the one context."""
    size = len(loss.matrix)
    return FiniteClass.from_labels([[expert] for expert in range(size)], labels=size)


def is_hedge(hypotheses: Hypotheses, loss: LossFunction) -> bool:
    """Whether the hypotheses are the experts themselves, and not some other class under this loss."""
    return isinstance(loss, HedgeLoss) and hypotheses == experts_of(loss)


def hedge_plan(table: LossTable, method: str | None, growth: int = 1) -> Plan:
    """An exact value's denominator grows by `growth` a round, or else its sweep raises `MissingFactor`."""
    loss = table.loss
    assert isinstance(loss, HedgeLoss)
    if method not in (None, "sweep", "lattice", *["experts"] * loss.is_cube):
        raise InvalidInput(f'the method "{method}" does not apply to Hedge; leave it out, and one is chosen for you')
    graph: Graph
    if loss.is_cube and method != "lattice":
        name, graph = "experts", HedgeGraph(len(loss.matrix), table.horizon)
    else:
        groups = interchangeable(table.vectors, any_label_order=True) if table.reductions.symmetry else None
        shape = Shape(stationary=True, normalise=True, cap=table.lattice()[1].cap, groups=groups)
        name, graph = "lattice", LatticeGraph(table.vectors, table.machine([0]), table.horizon, shape)
    return Plan(name, Timed(graph), table.vectors, partial(hedge_arithmetic, table, growth))


def hedge_arithmetic(table: LossTable, growth: int, bits: int | None) -> Arithmetic:
    assert isinstance(table.loss, HedgeLoss)
    game = table.loss.matrix_game(table.scale) if table.is_narrow else None
    if game is None or (bits is None and growth > MAX_GROWTH):
        return table.fractions(bits)
    if bits is None:
        return ExactMatrixGames(game, table.scale, table.horizon, growth)
    return RoundedMatrixGames(game, table.units, table.horizon, bits)


class _Solver:
    def __init__(self, table: LossTable, digits: int | None, method: str | None) -> None:
        self._table, self._digits, self._method, self.growth = table, digits, method, 1
        self.outcome = with_enough_precision(self._attempt, SUMS, digits, is_rational=True)

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "outcome": self.outcome._replace(shorter=None)}

    def _attempt(self, bits: int | None) -> Outcome:
        """Few of the round's corners are ever optimal, and they show in the last rounds, whose layers are small."""
        plan = hedge_plan(self._table, self._method)
        while True:
            try:
                grown = plan._replace(arithmetic=partial(hedge_arithmetic, self._table, self.growth))
                return swept(self._table, grown, bits if self._table.horizon else None)
            except MissingFactor as missing:
                self.growth *= missing.args[0]

    def shorter(self, horizon: int) -> Value:
        table, known = self._table, self.outcome.shorter and self.outcome.shorter(horizon)
        if not (known and known[0] == known[1]):
            known = _Solver(table.on(table.posed.shortened(horizon)), self._digits, self._method).outcome.bounds
        return enclosed(known)


def solve_hedge(game: RegretGame, digits: int | None, method: str | None, reductions: Reductions) -> Solution:
    table = LossTable(game.hypotheses, game.loss, game.schedule, reductions)
    outcome = (solver := _Solver(table, digits, method)).outcome
    strategy = PlannedStrategy(table, outcome.bits, partial(hedge_plan, table, method, solver.growth))
    return Solution(
        value=enclosed(outcome.bounds),
        horizon=table.horizon,
        method=outcome.method,
        graph=outcome.graph,
        game=game,
        later=played_by(Known(strategy), solver.shorter),
    )
