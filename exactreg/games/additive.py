"""Games under the losses that add up. A state holds each hypothesis's loss, less the least."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from flint import fmpq

from exactreg.engine.arithmetic.fixed_point import Corners, Losses, MeanOfTwo, Rounds
from exactreg.engine.arithmetic.objects import Objects
from exactreg.engine.graphs.lattice import LatticeGraph, Shape
from exactreg.engine.graphs.layers import Graph, Layers
from exactreg.engine.graphs.ranked import ExpertGraph
from exactreg.engine.graphs.spanned import SpannedGraph
from exactreg.engine.graphs.subgraph import NearlyOptimal
from exactreg.engine.graphs.thresholds import MAX_HORIZON, ThresholdGraph, order_along_a_line
from exactreg.engine.linear.span import RowBasis
from exactreg.engine.sums.fair_labels import count_likely_types, mean_best_score
from exactreg.engine.sweep import Arithmetic
from exactreg.errors import OverBudget
from exactreg.games.game import Bounds, Game, Outcome, Plan, TooLong
from exactreg.games.reductions import is_shattered
from exactreg.games.schedule import Design
from exactreg.numbers.precision import MAX_EXACT_BITS
from exactreg.problem.losses import ABSOLUTE, BrierLoss
from exactreg.problem.matrix_loss import Loss
from exactreg.problem.standings import scaled_scores
from exactreg.resources import reserve

_DIGIT_BITS = 32
_FEW_ROUNDS, _MANY_ROUNDS, _HYPOTHESES_PER_EDGE = 7, 3000, 8
# Well above the ratio of their costs, so that little is lost if the lattice merges too few states.
_TYPES_PER_EDGE = 200
_RULES = {"absolute": "absolute", "square": "brier", "brier": "brier", "deterministic-zero-one": "zero-one"}
_MAX_KERNEL_ROW_BITS = 2**16  # beyond this, flint's fractions are quicker than rows as wide as the last round needs


class AdditiveGame(Game):
    neutral = 0

    @cached_property
    def _coordinates(self) -> tuple[np.ndarray, list[int], int]:
        """The vectors, and the loss that one of each coordinate stands for, as numerators and a denominator."""
        palette, codes = self.table
        losses, scale = scaled_scores(self.loss, palette, self.labels)
        if not self.is_rational and scale > (grid := 2**self.cell_bits):  # squares would double their length
            losses, scale = (2 * losses.astype(object) * grid + scale) // (2 * scale), grid
            losses = losses.astype(np.int64) if abs(losses).max() < 2**62 else losses
        vectors = losses[codes].transpose(0, 2, 1)
        if losses.dtype != object and max(scale, int(abs(losses).max())) * (self.horizon + 2) < 2**60:
            return np.ascontiguousarray(vectors[..., None]), [1], scale
        # Too long for a word, so each loss is split into digits that are added up without carries. Taken about
        # the middle, with a sign, mirrored losses have opposite digits, and so still cancel.
        vectors = vectors.astype(object)
        middle = vectors.min(axis=2, keepdims=True) + vectors.max(axis=2, keepdims=True)
        places = range(0, max(_DIGIT_BITS + 1, (2 * int(abs(vectors).max())).bit_length()), _DIGIT_BITS)
        reserve(50 * vectors.size * len(places), "the table of losses")

        def digits(numbers: Any) -> np.ndarray:
            parts = [(abs(numbers) >> place & (2**_DIGIT_BITS - 1)).astype(np.int64) for place in places]
            return np.stack(parts, axis=-1) * np.where(numbers < 0, -1, 1)[..., None]

        return digits(2 * vectors - middle) + digits(middle), [1 << place for place in places], 2 * scale

    @property
    def vectors(self) -> np.ndarray:
        return self._coordinates[0]

    def plan(self, every_context: bool, dense: bool = False, most_edges: float = math.inf) -> Plan:
        graph = (self._expert_graph(ExpertGraph) or self._threshold_graph()) if self.is_free and not dense else None
        if graph is None:
            moves = self.needed_moves(every_context) if self.is_free else []
            merges = self.cuts.merge_moves and self.loss.treats_labels_alike and not dense
            shape = Shape(stationary=self.is_free, normalise=True, merge_moves=merges)
            if relations := self._relations():
                worth = [weight / self._coordinates[1][-1] for weight in self._coordinates[1]]
                graph = SpannedGraph(
                    self.vectors, relations, worth, self.machine(moves), self.horizon, shape, most_edges
                )
                return Plan(graph, graph.vectors, self._arithmetic)
            groups, renamings = (None, None) if dense else self.symmetries(self.vectors[moves])
            shape = replace(shape, cap=self.cuts.cap and self.vectors.shape[3] == 1, groups=groups, renamings=renamings)
            graph = LatticeGraph(self.vectors, self.machine(moves), self.horizon, shape, most_edges)
        return Plan(graph, self.vectors, self._arithmetic)

    def _relations(self) -> RowBasis | None:
        """For a class with so many hypotheses that a state should not list them. With two values, caps gain more."""
        moves, labels, hypotheses, _ = self.vectors.shape
        is_tall = hypotheses >= _HYPOTHESES_PER_EDGE * (moves * labels + 2) and len(self.table[0]) > labels
        return SpannedGraph.relations(self.vectors, self.horizon) if self.cuts.spanned and is_tall and moves else None

    @cached_property
    def _splits(self) -> list[np.ndarray]:
        """If every column splits the hypotheses between the same two losses: the distinct splits."""
        _, labels, _, coordinates = self.vectors.shape
        palette, columns = self.table
        if not (
            self.cuts.ranked and self.loss.treats_labels_alike and (labels, coordinates, len(palette)) == (2, 1, 2)
        ):
            return []
        splits = {split.tobytes(): split for split in columns ^ columns[:, :1]}
        splits.pop(bytes(columns[0].nbytes), None)
        return list(splits.values()) if self.hypotheses.is_binary or sum(palette) == 1 else []

    def _expert_graph(self, kind: type[ExpertGraph]) -> Graph | None:
        """If the columns split the hypotheses in every way, however the class was given."""
        columns, _, experts, _ = self.vectors.shape
        if not 1 < experts <= columns.bit_length() + 1 or len(self._splits) < 2 ** (experts - 1) - 1:
            return None
        return kind(experts, int(self.vectors.min()), int(self.vectors.max()), self.horizon)

    def _threshold_graph(self) -> Graph | None:
        """If the hypotheses are thresholds, in any order. A few rounds are quicker in the stored graph."""
        hypotheses = self.vectors.shape[2]
        if not (hypotheses >= 4 and _FEW_ROUNDS < self.horizon <= MAX_HORIZON and len(self._splits) == hypotheses - 1):
            return None
        order = order_along_a_line(np.array(self._splits))
        return ThresholdGraph(order, int(self.vectors.min()), int(self.vectors.max()), self.horizon) if order else None

    def _arithmetic(self, bits: int | None) -> Arithmetic:
        _, basis, scale = self._coordinates
        narrow = len(basis) == 1 and MeanOfTwo.spare_bits(scale, self.horizon) >= 0
        if self.loss == ABSOLUTE and self.labels == 2 and narrow and self.cuts.mean_of_two:
            return MeanOfTwo(scale, self.horizon, bits)
        return self._general_arithmetic(bits)

    def _general_arithmetic(self, bits: int | None) -> Arithmetic:
        vectors, basis, scale = self._coordinates
        curved = isinstance(self.loss, BrierLoss)
        if bits is not None and not curved and bits > self._exact_bits():
            bits = None
        losses = Losses(self.labels, basis, scale, int(abs(vectors).max()))
        if bits is not None or not (curved or self._exact_bits() > _MAX_KERNEL_ROW_BITS):
            if not isinstance(self.loss, Loss):
                return Rounds(
                    _RULES[self.loss.name], losses, self.horizon, self._growth, bits, self.loss.name == "square"
                )
            if self._growth < 2**32 and self._growth * (self.loss.steepness(2) + 1) * (self.horizon + 2) < 2**55:
                return Corners(
                    {law: risk for law, (risk, _) in self.loss.corners.items()},
                    losses,
                    self.horizon,
                    self._growth,
                    bits,
                )
        return Objects(self._final_value, self._move_value)

    @cached_property
    def _growth(self) -> int:
        """The factor by which a round can lengthen the denominators, under the losses whose rule is linear."""
        if isinstance(self.loss, Loss):
            return math.lcm(*(int(p.q) for law in self.loss.corners for p in law))
        return math.lcm(*range(1, self.labels + 1)) if self.loss == ABSOLUTE else 1

    def _exact_bits(self) -> int:
        return self._coordinates[2].bit_length() + self.horizon * (self._growth - 1).bit_length()

    def _loss_of(self, coordinates: list[int]) -> Any:
        _, basis, scale = self._coordinates
        return fmpq(sum(map(int.__mul__, coordinates, basis)), scale)

    def _final_value(self, coordinates: list[list[int]]) -> Any:
        return -min(map(self._loss_of, coordinates))

    def _move_value(self, values: list[Any], shifts: list[list[int]]) -> Any:
        value = self.loss.round_value([value - self._loss_of(shift) for value, shift in zip(values, shifts)])
        if value.height_bits() > MAX_EXACT_BITS:
            raise TooLong
        return value

    def continuation(self, bounds: Bounds, shift: list[int]) -> Any:
        low, high = bounds
        return (low if low == high else (low + high) / 2) - self._loss_of(shift)

    def outcome(self, bits: int | None) -> Outcome:
        is_plain = self.loss == ABSOLUTE and self.labels == 2 and self.vectors.shape[3] == 1 and self.cuts.types
        if is_plain and isinstance(self.schedule, Design) and self.horizon > _FEW_ROUNDS:
            return self._by_types(self.schedule, bits)
        if is_plain and self.is_free and self.horizon > _MANY_ROUNDS and len(moves := self.needed_moves(False)) == 1:
            design = Design((self.schedule.columns[moves[0]],) * self.horizon)
            swept = cache(partial(super().outcome, bits))
            return Outcome(self.on(design).outcome(bits).bounds, lambda horizon: swept().shorter(horizon))  # type: ignore[misc]
        return super().outcome(bits)

    def _by_types(self, design: Design, bits: int | None) -> Outcome:
        """Under absolute loss with two labels, the regret on a design is what fair labels force."""
        rounds, scale = self.rounds_by_move(design.sequence), self._coordinates[2]
        counts, kept = list(rounds.values()), self.horizon if bits is None else bits + 3 * self.horizon.bit_length()
        types = math.prod(count_likely_types(counts, kept))
        with suppress(OverBudget):
            if types > 100 * _TYPES_PER_EDGE:
                graph, _, arithmetic = self.plan(every_context=False, most_edges=types // _TYPES_PER_EDGE)
                return self.swept(graph, arithmetic(bits))
        scores = scale - self.vectors[list(rounds), ..., 0].transpose(2, 0, 1)
        low, high = (end / scale - fmpq(self.horizon, 2) for end in mean_best_score(scores, counts, kept))
        return Outcome(self.unscaled((low, low if low == high else high), self.horizon))

    def by_trees(self) -> Outcome | None:
        """While the adversary has a shattered tree, the best hypothesis loses nothing, and no learner can do better
        than to treat both labels alike."""
        if not (self.cuts.trees and self.is_free and self.loss.treats_labels_alike and self.hypotheses.is_binary):
            return None
        if not (self.horizon < len(self.hypotheses).bit_length() and self.is_long()):
            return None
        if not is_shattered(self.hypotheses, self.schedule.columns, self.horizon):
            return None
        each = fmpq(self.loss.round_value([fmpq(), fmpq()]))
        return Outcome((each * self.horizon,) * 2, lambda horizon: (each * horizon,) * 2)

    def exact_outcome(self) -> Outcome | None:
        if not isinstance(self.loss, BrierLoss):
            return self.outcome(None) if self._exact_bits() <= MAX_EXACT_BITS else None
        return None if self._will_be_too_long() else self._exact_under_brier()

    def _exact_under_brier(self) -> Outcome | None:
        graph: Layers = self.plan(every_context=False).graph
        if self.cuts.prune and graph.most_moves > 1:
            rough = self._arithmetic(70)
            graph = NearlyOptimal(graph, rough, self.layers(graph, rough, keep=True))
        try:
            return self.swept(graph, self._arithmetic(None))
        except TooLong:
            return None

    def _will_be_too_long(self) -> bool:
        """Under Brier loss the length of a value doubles with every round, once it has begun to."""
        horizon, before = 6, MAX_EXACT_BITS
        while horizon < self.horizon - 6:
            outcome = self.on(self.posed.shortened(horizon))._exact_under_brier()
            if outcome is None:
                return True
            length = outcome.bounds[0].height_bits()
            if length > max(48, 2.5 * before):
                return length << min(64, self.horizon - horizon) > 1.5 * MAX_EXACT_BITS
            horizon, before = horizon + max(2, min(8, horizon // 8)), length
        return False
