"""Games under log loss. A state holds each hypothesis's likelihood, and its value is a Shtarkov sum."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from flint import fmpq, fmpz

from exactreg.engine.arithmetic.floating import Floats, Likelihoods
from exactreg.engine.bitsets.best_trees import MostLeaves
from exactreg.engine.graphs.lattice import DEAD, LatticeGraph, Shape
from exactreg.engine.graphs.ranked import CountGraph
from exactreg.engine.sums.likelihoods import Seen, sum_over_types
from exactreg.engine.sums.series import best_binomial_sum
from exactreg.engine.sums.types import count_types
from exactreg.errors import OverBudget, TooLarge
from exactreg.games.game import Bounds, Game, Outcome, Plan
from exactreg.games.schedule import Design
from exactreg.numbers.factors import coprime_base, exponents
from exactreg.numbers.precision import MAX_EXACT_BITS
from exactreg.numbers.value import Value
from exactreg.problem.cells import labels_of
from exactreg.problem.losses import LOG
from exactreg.problem.standings import scaled_scores
from exactreg.resources import reserve

# An edge of a narrow state that is looked up costs about this many that are computed. The ratio is set higher, so that
# little is lost when the lattice turns out to merge too few states.
_LOOKUP_COST = 400
# A strategy on a design reads the lattice, unless a sum over the types for each prediction is far quicker.
_TYPES_PER_EDGE, _EDGES_PER_SUM, _FEW_EDGES = 300, 1000, 400_000
_FEW_CELLS = 3 * 10**7  # of a lattice that is quicker than a search in Python may be
_MANY_WEIGHTS = 200  # then products seldom coincide, and finding a coprime base is slow


@lru_cache(maxsize=32)
def _scaled_weights(palette: Sequence[Any]) -> tuple[list[int], np.ndarray, int]:
    """The distinct probabilities as integers over one denominator, and [cell, label] as indices into them."""
    scores, scale = scaled_scores(LOG, palette, labels_of(palette[0]))
    index: dict[int, int] = {}
    table = [[index.setdefault(weight, len(index)) for weight in law] for law in scores.tolist()]
    return list(index), np.array(table), scale


class LogGame(Game):
    neutral = 1

    @cached_property
    def _weights(self) -> tuple[list[int], np.ndarray, int]:
        return _scaled_weights(self.table[0])

    @cached_property
    def vectors(self) -> np.ndarray:
        return np.ascontiguousarray(self._weights[1][self.table[1]].transpose(0, 2, 1)[..., None])

    def value(self, bounds: Bounds, is_sum: bool) -> Value:
        total = super().value(bounds, is_sum)
        return total if is_sum else total.log()

    def unscaled(self, bounds: Bounds, horizon: int) -> Bounds:
        denominator, drift = fmpz(self._weights[2]) ** horizon, horizon * self._rounded[1]
        low = bounds[0] / denominator
        high = low if bounds[0] == bounds[1] else bounds[1] / denominator
        return (low * (1 - drift), high / (1 - drift)) if drift else (low, high)

    def _exact_bits(self, scale: int) -> int:
        """Of any sum of likelihoods, since those of one hypothesis add up to 1."""
        return int(self.horizon * math.log2(scale) * (1 + 1e-12)) + self.vectors.shape[2].bit_length() + 1

    def _floats(self, bases: Sequence[int], highest: int, bits: int | None) -> Floats:
        return Floats(bases, highest, self._exact_bits(self._weights[2]), bits)

    def simplified(self) -> Self | None:
        game = super().simplified()
        if game and game.is_free and self.cuts.types and game._weights[2] > 1:
            moves = game.needed_moves(every_context=False)
            if len(moves) == 1:
                return game.on(Design((game.schedule.columns[moves[0]],) * self.horizon))
        return game

    def plan(self, every_context: bool, dense: bool = False) -> Plan:
        moves = self.needed_moves(every_context) if self.is_free else []
        if not (self.is_free and self.cuts.ranked):
            return self._lattice_plan(moves, dense)
        counts = CountGraph(self.vectors[moves], self.horizon)
        edges = math.comb(self.horizon + len(counts.counted), self.horizon) * len(moves) * self.labels
        plan = self._lattice_plan_within(edges, counts.size(self.horizon), moves, dense)
        weights, base_of = self._weights[0], counts.counted[..., 0].T
        return plan or Plan(
            counts,
            self.vectors,
            lambda bits: Likelihoods(self._floats(weights, self.horizon, bits), base_of, self.labels),
        )

    def _lattice_plan_within(self, edges: int, ends: int, moves: list[int], dense: bool = False) -> Plan | None:
        """The lattice, if it merges so many states that it beats a method with that many edges and last states."""
        if self.cuts.lattice and len(self._weights[0]) <= _MANY_WEIGHTS and edges > 200 * _LOOKUP_COST:
            size = self.vectors.shape[2]
            width = size * self._over_coprime_base[1].shape[1]
            with suppress(OverBudget):
                return self._lattice_plan(
                    moves, dense, (edges + ends * size // 4) * 100 // int(_LOOKUP_COST * (100 + width) + 1)
                )
        return None

    @cached_property
    def _over_coprime_base(self) -> tuple[list[int], np.ndarray]:
        """A likelihood is its vector of exponents over a coprime base, so that equal ones look the same."""
        weights = self._weights[0]
        base = coprime_base(filter(None, weights)) or [1]
        reserve(24 * self.vectors.size * len(base), "the table of likelihoods")
        return base, np.array([exponents(w, base) if w > 1 else [0 if w else DEAD] * len(base) for w in weights])

    def _lattice_plan(self, moves: list[int], dense: bool, most_edges: float = math.inf) -> Plan:
        (base, table), scale = self._over_coprime_base, self._weights[2]
        vectors = table[self.vectors[..., 0]]
        groups, renamings = (None, None) if dense else self.symmetries(self.vectors[moves])
        shape = Shape(
            stationary=self.is_free and scale == 1,
            normalise=False,
            merge_moves=self.cuts.merge_moves and not dense,
            groups=groups,
            renamings=renamings,
        )
        graph = LatticeGraph(vectors, self.machine(moves), self.horizon, shape, most_edges)
        highest = int(table[table != DEAD].max()) * self.horizon
        base_of = np.broadcast_to(np.arange(len(base)), vectors.shape[2:])
        return Plan(graph, vectors, lambda bits: Likelihoods(self._floats(base, highest, bits), base_of, self.labels))

    def by_trees(self) -> Outcome | None:
        """A deterministic class's sum counts realizable paths, and sizes cut short the search for the most."""
        if not (self.cuts.trees and self.is_free and self.hypotheses.is_deterministic and self.is_long()):
            return None
        with suppress(OverBudget, TooLarge):
            graph, _, arithmetic = self._lattice_plan(
                self.needed_moves(False), False, _FEW_CELLS // (len(self.hypotheses) + 50)
            )
            return self.swept(graph, arithmetic(None))
        search = MostLeaves(self._exact_table[1].T, self.labels)

        def at(horizon: int) -> Bounds:
            return (fmpq(search.value(min(horizon, search.rows - 1)) if horizon else 1),) * 2

        return Outcome(at(self.horizon), at)

    def exact_outcome(self) -> Outcome | None:
        return self.outcome(None) if self._exact_bits(self._weights[2]) <= MAX_EXACT_BITS else None

    def outcome(self, bits: int | None) -> Outcome:
        if not (isinstance(self.schedule, Design) and self.cuts.types):
            return super().outcome(bits)
        weights, rounds = self._weights[0], self.rounds_by_move(self.schedule.sequence)
        base_of = self.vectors[list(rounds), ..., 0].transpose(2, 0, 1)
        if bits is None and len(rounds) == 1 and self.labels == 2 and self.horizon > 500:
            total = best_binomial_sum([(weights[a], weights[b]) for a, b in base_of[:, 0]], self.horizon)
            return Outcome(self.unscaled((total, total), self.horizon))
        if plan := self._lattice_plan_within(types := count_types(list(rounds.values()), self.labels), types, []):
            return self.swept(plan.graph, plan.arithmetic(bits))
        floats = self.floats_for_types(bits)
        return Outcome(self.unscaled(sum_over_types(floats, base_of, list(rounds.values())), self.horizon))

    def strategy_plan(self) -> Plan | None:
        if not (isinstance(self.schedule, Design) and self.cuts.types and self.horizon):
            return super().strategy_plan()
        types = count_types(list(self.rounds_by_move(self.schedule.sequence).values()), self.labels)
        with suppress(OverBudget, TooLarge):
            edges = self.horizon * (types // _TYPES_PER_EDGE + _EDGES_PER_SUM)
            return self._lattice_plan([], dense=False, most_edges=max(_FEW_EDGES, edges))
        return None

    def floats_for_types(self, bits: int | None) -> Floats:
        assert isinstance(self.schedule, Design)
        highest = max(self.rounds_by_move(self.schedule.sequence).values())
        return Floats(self._weights[0], highest, self._exact_bits(max(self._weights[2], self.labels)), bits)

    def sums_after(self, t: int, counts: Sequence[Sequence[int]], floats: Floats) -> list[fmpq]:
        """The design's sums after t rounds, up to a factor, for each of some counts[move * labels + label]."""
        assert isinstance(self.schedule, Design)
        rounds = self.rounds_by_move(x for x in self.schedule.sequence[t:] if not self.wasteful[self.move_of[x]])
        by_hypothesis = self.vectors[..., 0].transpose(2, 0, 1)
        played = by_hypothesis.reshape(len(by_hypothesis), -1)
        later = floats, by_hypothesis[:, list(rounds)], list(rounds.values())
        return [sum_over_types(*later, Seen(played, own))[0] for own in counts]
