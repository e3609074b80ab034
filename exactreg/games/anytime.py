"""The least c for which a learner can keep its regret within c * rate(t) after every round t.

Let the adversary stop after any round t, and be paid the regret less c * rate(t). That game's value is convex in c,
and falls with a slope between the first rate and the last. So the secant method finds its root, and the value at any c
encloses that root. As the rate does not fall, a wasted round still gains nothing, and the reductions hold.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from flint import fmpq

from exactreg.engine.arithmetic.floored import Floored
from exactreg.engine.graphs.layers import Layers
from exactreg.engine.graphs.timed import Timed
from exactreg.engine.sweep import Arithmetic
from exactreg.errors import InvalidInput
from exactreg.games.adversary_graphs import Play, adversary_graph
from exactreg.games.compiled.geometric import NotCompiled, loss_table, regret_to_come
from exactreg.games.compiled.renamed import through_plain_labels
from exactreg.games.compiled.strategy import PlannedStrategy
from exactreg.games.compiled.table import Table
from exactreg.games.explored.graph import GameGraph
from exactreg.games.explored.layers import ExploredLayers, Fractions
from exactreg.games.explored.strategy import ExploredStrategy
from exactreg.games.precision import Outcome, with_enough_precision
from exactreg.games.reductions.labels import with_plain_labels
from exactreg.games.reductions.switches import ALL
from exactreg.games.regret_game import RegretGame
from exactreg.games.stopping import regret_payoff_bound
from exactreg.games.strategy import Position, Strategy
from exactreg.games.sweeping import values_by_rounds_left
from exactreg.numbers.precision import MAX_EXACT_BITS
from exactreg.numbers.reading import as_fmpq
from exactreg.numbers.value import Value
from exactreg.problem.learner import Learner
from exactreg.problem.losses.scoring import SUMS, Bounds, Rounding
from exactreg.resources import checkpoint

if TYPE_CHECKING:
    from networkx import DiGraph

_GUARD_BITS = 12  # of those that are asked for. They would cost sweeps, so they are given up


class _Stoppable:
    """The game that may be stopped, for any c, right to so many bits: compiled if it can be, and otherwise explored."""

    def __init__(self, game: RegretGame, rates: Sequence[Value], bits: int) -> None:
        self._game, self._bits, self._horizon, self._table = game, bits, len(rates), None
        self.rates, self.rate_error = _rounded(rates, bits)
        # No regret of a learner that plays safe is larger in size.
        self.reach = len(rates) * (regret_payoff_bound(game.loss) + as_fmpq(game.loss.worst(game.labels).bounds(3)[1]))
        self._layers: Layers
        self._arithmetic: Arithmetic
        with suppress(NotCompiled):
            self._plain = with_plain_labels(table := loss_table(game, len(rates), bits, ALL), for_play=True)
            plan, self._arithmetic = regret_to_come(self._plain.table, bits, None)
            self._table, self._layers, self.graph = table, Timed(plan.graph), plan.name
        if self._table is None:
            graph, self.graph = GameGraph(game).explore(len(rates)), None  # type: ignore[assignment]
            self._layers = layers = ExploredLayers(graph, len(rates), graph.arrays, graph.final)
            self._arithmetic, layers.may_settle = Fractions(layers, bits, fmpq(1), MAX_EXACT_BITS), False

    def floors(self, c: fmpq) -> list[Bounds]:
        """The scores of stopping. One that is out of reach of the first is raised, which keeps it short."""
        lowest, scoring = -c * self.rates[0] - self.reach, self._game.loss.scoring
        return [scoring.enclose(scoring.of(Value(max(-c * rate, lowest))), 2 * self._bits) for rate in self.rates]

    def _floored(self, c: fmpq) -> Floored:
        factor = self._plain.factor if self._table else 1
        return Floored(self._arithmetic, [(low / factor, high / factor) for low, high in self.floors(c)])

    def value(self, c: fmpq) -> Bounds:
        if not c and self._table and all(self._plain.table.idle):
            return fmpq(), fmpq()
        arithmetic, scoring = self._floored(c), self._game.loss.scoring
        low, high = arithmetic.read(values_by_rounds_left(self._layers, arithmetic)[-1], self._horizon)
        if self._table:
            return self._plain.scaled(self._plain.table.unscaled((low, high), self._horizon))
        lower, upper = (SUMS.enclose(scoring.loss(Value(end)), 2 * self._bits) for end in (low, high))
        return lower[0], upper[1]

    def strategy(self, c: fmpq) -> Strategy:
        arithmetic, layers = self._floored(c), self._layers

        def planned(table: Table) -> Strategy:
            plan = regret_to_come(table, self._bits, None, keep_idle=True)[0]
            plan = plan._replace(graph=Timed(plan.graph), arithmetic=lambda _: arithmetic)
            return PlannedStrategy(table, self._bits, lambda: plan)

        if self._table:
            return through_plain_labels(self._table, planned)
        assert isinstance(layers, ExploredLayers)
        rows = values_by_rounds_left(layers, arithmetic, keep=True)[::-1]
        return ExploredStrategy(
            layers.graph, self._horizon, lambda t, state: rows[t][state - layers.range(t).start, 0], self._bits
        )


def _rounded(rates: Sequence[Value], bits: int) -> tuple[list[fmpq], fmpq]:
    """Fractions that do not fall, and the largest share by which one is off."""
    rounded, error = list[fmpq](), fmpq()
    for t, rate in enumerate(rates, 1):
        checkpoint("rounding the rates")
        low, high = map(as_fmpq, rate.bounds(bits * 3 // 10 + 1))
        if rounded and high < rounded[-1]:
            raise InvalidInput(f"the rate must not fall, but it does from t = {t - 1} to t = {t}")
        rounded.append(max([low, *rounded[-1:]]))
        error = max(error, (high - low) / low)
    return rounded, error


class Anytime:
    def __init__(self, game: RegretGame, rates: Sequence[Value], digits: int | None) -> None:
        self._stoppable: Callable[[int], _Stoppable] = partial(_Stoppable, game, rates)
        self._c, self._bits = fmpq(), 0  # the latest guess, and its precision
        self.outcome = with_enough_precision(self._attempt, SUMS, digits, is_rational=False)

    def __getstate__(self) -> dict[str, object]:
        return {name: part for name, part in vars(self).items() if name != "_played"}

    def _attempt(self, bits: int | None) -> Outcome:
        assert bits is not None
        game, self._bits = self._stoppable(bits), bits
        first, last = game.rates[0], game.rates[-1]
        c, slope, before = self._c, last, None
        while True:
            low, high = game.value(c)
            if abs(value := (low + high) / 2) <= 2 * (high - low) + fmpq(1, 2 ** (bits - _GUARD_BITS)):
                break
            if before and before[0] != c:
                slope = min(max((before[1] - value) / (c - before[0]), first), last)
            before, c = (c, value), Rounding(2 * bits, 0).shortened(max(c + value / slope, -game.reach / last))
        self._c, ends = c, [c + end / rate for end in (low, high) for rate in (first, last)]
        drift = 2 * game.rate_error * max(map(abs, ends))
        return Outcome((min(ends) - drift, max(ends) + drift), None, "sweep" if game.graph else "explore", game.graph)

    @cached_property
    def _played(self) -> tuple[Strategy, list[Bounds]]:
        game = self._stoppable(self._bits)
        return game.strategy(self._c), game.floors(self._c)

    def learner(self) -> Learner:
        return self._played[0].learner()

    def adversary(self) -> DiGraph:
        """It stops where playing on would gain nothing."""
        strategy, floors = self._played

        def play(t: int, position: Position) -> Play:
            stops = t and strategy.best_context(position)[1][0].value <= floors[t - 1][0]
            return None if stops else strategy.best_play(t, position)

        return adversary_graph(strategy.start, strategy.horizon, play)
