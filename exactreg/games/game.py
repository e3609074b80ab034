"""What all games share: when each cut applies, and the search for enough precision."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np
from flint import fmpq

from exactreg.engine.factoring import independent_parts
from exactreg.engine.graphs.automorphisms import automorphisms
from exactreg.engine.graphs.layers import Graph, Layers
from exactreg.engine.graphs.symmetry import distinct_moves, interchangeable, move_key
from exactreg.engine.sweep import Arithmetic, memory_needed, sweep
from exactreg.errors import Undecided
from exactreg.games.cuts import Cuts
from exactreg.games.reductions import outer_contexts, outer_hypotheses
from exactreg.games.schedule import Design, Drawn, Free, Schedule
from exactreg.games.unrolling import unroll
from exactreg.numbers.precision import DEFAULT_DIGITS, bits_for
from exactreg.numbers.reading import as_fmpq
from exactreg.numbers.value import Value
from exactreg.problem.cells import is_irrational
from exactreg.problem.finite_class import FiniteClass, first_occurrences
from exactreg.problem.losses import LOG, LossFunction
from exactreg.problem.rounding import rounded_cells
from exactreg.problem.sequential_class import Hypotheses, require_rounds
from exactreg.resources import largest, out_of_memory, reserve, room

Bounds = tuple[Any, Any]
_FEW_ROUNDS = 6  # then looking for a product takes longer than the game
_FEW_HISTORIES = 1000  # then looking for symmetry takes longer than the game


class Plan(NamedTuple):
    graph: Graph
    vectors: np.ndarray  # [move, label]: what a round adds to a state of the graph
    arithmetic: Callable[[int | None], Arithmetic]  # for so many bits, or exact


class Outcome(NamedTuple):
    bounds: Bounds
    shorter: Callable[[int], Bounds] | None = None  # the same for a shorter horizon, if the pass gave it


class Game(ABC):
    """A class, a loss and a schedule. The engine's value is the regret or, under log loss, its exponential."""

    hypotheses: FiniteClass  # the class as a table, and `schedule` the columns that it shows when
    schedule: Schedule
    neutral: Any  # the engine's value where the regret is 0

    def __init__(self, source: Hypotheses, loss: LossFunction, posed: Schedule, cuts: Cuts, bits: int = 64) -> None:
        """Irrational cells are rounded for a value of so many bits."""
        require_rounds(source, posed.horizon)
        self.source, self.posed, self.loss, self.cuts, self._bits = source, posed, loss, cuts, bits
        self.horizon, self.labels = posed.horizon, loss.labels(source)
        if isinstance(source, FiniteClass):
            self.hypotheses, self.schedule = source, posed
        else:
            self.hypotheses, self.schedule = unroll(source, posed, self.labels)
            loss.check(self.hypotheses)
        self.is_free = isinstance(self.schedule, Free)

    def on(self, schedule: Schedule) -> Self:
        return type(self)(self.source, self.loss, schedule, self.cuts, self._bits)

    def rounded_for(self, bits: int | None) -> Self:
        same = bits is None or bits == self._bits or self.is_rational
        return self if same else type(self)(self.source, self.loss, self.posed, self.cuts, bits or 0)

    @cached_property
    def move_of(self) -> dict[int, int]:
        return {context: move for move, context in enumerate(self.schedule.columns)}

    @cached_property
    def _exact_table(self) -> tuple[Sequence[Any], np.ndarray]:
        """The cells that the schedule can show, and codes[move, hypothesis] for the hypotheses that differ there."""
        palette, codes = self.hypotheses.palette, self.hypotheses.codes
        reserve(40 * self.labels * len(codes) * len(self.move_of), "the table of losses")
        if len(self.move_of) < codes.shape[1]:
            codes = codes[:, list(self.move_of)]
            codes = codes[first_occurrences(codes)]
            if len(palette) > 2:
                used, renumbered = np.unique(codes, return_inverse=True)
                palette, codes = tuple(palette[code] for code in used), renumbered.reshape(codes.shape)
        return palette, codes.T

    @cached_property
    def is_rational(self) -> bool:
        return self.hypotheses.is_rational or not any(map(is_irrational, self._exact_table[0]))

    @cached_property
    def _rounded(self) -> tuple[Sequence[Any], Any]:
        """The cells that the engine gets, and the most by which that can change a round's loss."""
        if self.is_rational:
            return self._exact_table[0], 0
        cells, error = rounded_cells(self._exact_table[0], self.cell_bits, self.loss)
        return cells, as_fmpq(error) + fmpq(self.loss != LOG, 2 ** (self.cell_bits + 1))  # a loss may be rounded too

    @property
    def cell_bits(self) -> int:
        """Most of the guard bits are given up, so that twelve digits fit one machine word."""
        return self._bits - 18 + self.horizon.bit_length()

    @property
    def table(self) -> tuple[Sequence[Any], np.ndarray]:
        return self._rounded[0], self._exact_table[1]

    @property
    @abstractmethod
    def vectors(self) -> np.ndarray:
        """[move, label, hypothesis, coordinate]: integers that are equal where the losses are."""

    @abstractmethod
    def plan(self, every_context: bool, dense: bool = False) -> Plan:
        """With `every_context` a history may also show the contexts that only waste a round.

        In a `dense` graph every state has the moves of `needed_moves`, in order, and no hypotheses are sorted.
        """

    def strategy_plan(self) -> Plan | None:
        """None if the game works out each round of a strategy without a graph."""
        return self.plan(every_context=True)

    def continuation(self, bounds: Bounds, shift: list[int]) -> Any:
        """What follows a label, for `loss.solve_round`, from the value of the state reached and the edge's shift."""
        return bounds[0]

    @abstractmethod
    def exact_outcome(self) -> Outcome | None:
        """None if the exact form is too long."""

    def value(self, bounds: Bounds, is_sum: bool) -> Any:
        """The regret, or under log loss the Shtarkov sum if that is asked for."""
        return Value(bounds[0]) if bounds[0] is bounds[1] else Value.between(*bounds)

    def unscaled(self, bounds: Bounds, horizon: int) -> Bounds:
        """Bounds on the true value, from those on the engine's."""
        return (
            bounds
            if self.is_rational
            else (bounds[0] - horizon * self._rounded[1], bounds[1] + horizon * self._rounded[1])
        )

    # Cuts

    @cached_property
    def wasteful(self) -> list[bool]:
        """The moves on which all hypotheses agree. The learner can agree too, so such a round changes nothing, and
        no state is worth less for having a round more: the adversary gains nothing by it."""
        if not (self.cuts.drop_constant and self.loss.treats_labels_alike):
            return [False] * len(self.move_of)
        codes = self._exact_table[1]
        if codes.size < 200:
            return [len(set(column)) == 1 for column in codes.tolist()]
        return (codes == codes[:, :1]).all(axis=1).tolist()

    def needed_moves(self, every_context: bool) -> list[int]:
        """In a free game, one of each set of equal moves."""
        moves: Iterable[int] = range(len(self.move_of))
        if self.cuts.merge_columns:
            confirm = None if self.is_rational else self._are_exactly_alike
            moves = distinct_moves(self.vectors, self.loss.treats_labels_alike, confirm)
        return [move for move in moves if every_context or not self.wasteful[move]]

    def _are_exactly_alike(self, first: int, second: int) -> bool:
        """Rounding may make columns equal, and a game on just one of them would know nothing of that error."""
        palette, codes = self._exact_table
        pairs = set(zip(codes[first].tolist(), codes[second].tolist()))
        if all(a == b for a, b in pairs):
            return True
        may_mirror = self.hypotheses.labels == 2 and self.loss.treats_labels_alike
        try:
            return may_mirror and all(palette[a] + palette[b] == 1 for a, b in pairs)
        except Undecided:
            return False

    def rounds_by_move(self, contexts: Iterable[int]) -> Counter[int]:
        """For a sum over types. Renaming the labels of a round does not change it, so mirrored columns count as one."""
        first: dict[Any, int] = {}
        rounds: Counter[int] = Counter()
        for context, count in Counter(contexts).items():
            move = self.move_of[context]
            key = move_key(self.vectors[move], any_label_order=True) if self.cuts.merge_columns else move
            rounds[first.setdefault(key, move)] += count
        return rounds

    def symmetries(self, moves: np.ndarray) -> tuple[list[list[int]] | None, np.ndarray | None]:
        """The interchangeable hypotheses and the further renamings, if the game repays the search for them."""
        edges, alike = len(moves) * self.labels, self.loss.treats_labels_alike
        if (
            not (self.is_free and self.cuts.symmetry)
            or (states := math.comb(self.horizon + edges, edges)) < _FEW_HISTORIES
        ):
            return None, None
        groups = interchangeable(moves, alike)
        is_long = self.cuts.renamings and len(groups) > 1 and states >= 50 * _FEW_HISTORIES
        return groups, automorphisms(moves, alike, groups) if is_long else None

    def machine(self, moves: list[int]) -> Any:
        offered = {self.schedule.columns[move]: move for move in moves} if self.is_free else self.move_of
        assert not isinstance(self.schedule, Drawn), "a game with drawn contexts has its own machine"
        return self.schedule.machine(offered, self.labels)

    def simplified(self) -> Self | None:
        """A game of the same value that is no harder, or None if the regret is 0."""
        if not self.horizon or all(self.wasteful):
            return None
        if not isinstance(self.schedule, Design):
            return self.on_hull()
        sequence = [context for context in self.schedule.sequence if not self.wasteful[self.move_of[context]]]
        if self.loss.ignores_order(self.hypotheses):
            sequence.sort()
        return (self if tuple(sequence) == self.schedule.sequence else self.on(Design(tuple(sequence)))).on_hull()

    def is_long(self) -> bool:
        """Whether the game may be large enough to repay a search for something to leave out."""
        rounds, edges = min(self.horizon, 2000), len(self.move_of) * self.labels
        return math.comb(rounds + edges, rounds) * len(self.hypotheses) >= 2000 * _FEW_HISTORIES

    def on_hull(self) -> Self:
        """The game without the hypotheses, and then the contexts, that are mixtures of others."""
        hypotheses, posed = self.source, self.posed
        if not (self.cuts.hull and isinstance(hypotheses, FiniteClass) and hypotheses.is_rational):
            return self
        if len(hypotheses.palette) <= hypotheses.labels or not self.is_long():
            return self
        if (rows := outer_hypotheses(hypotheses, posed.columns, self.loss)) is not None:
            hypotheses = hypotheses.subclass(rows)
        if self.is_free and (columns := outer_contexts(hypotheses, posed.columns, self.loss)):
            posed = Free(self.horizon, tuple(columns))
        if hypotheses is self.source and posed.columns == self.posed.columns:
            return self
        return type(self)(hypotheses, self.loss, posed, self.cuts, self._bits)

    def factors(self) -> list[Self]:
        """Games on parts of a design, on which the hypotheses choose independently.

        The best loss is then the sum of the parts' best losses, and since every rule commutes with shifts, the regret
        is the sum of theirs. In a free game that is false: the adversary moves to the part that has stayed close.
        """
        if not (isinstance(self.schedule, Design) and self.cuts.products and self.loss.treats_labels_alike):
            return [self]
        if len(self.move_of) < 2 or self.horizon < _FEW_ROUNDS or not self.hypotheses.is_rational:
            return [self]
        if len(parts := independent_parts(self._exact_table[1].T)) == 1:
            return [self]
        sequence = self.schedule.sequence
        return [self.on(Design(tuple(x for x in sequence if self.move_of[x] in part))) for part in map(set, parts)]

    def by_trees(self) -> Outcome | None:
        """The outcome, if a search of a deterministic class's trees gives it with less work than listing the states."""
        return None

    def _solve_factors(self, factors: list[Self], digits: int | None) -> tuple[Outcome, int | None]:
        join, wanted = math.prod if self.loss == LOG else sum, digits
        while True:
            outcomes, bits = zip(*(factor.solve(wanted) for factor in factors))
            low, high = (join(outcome.bounds[end] for outcome in outcomes) for end in (0, 1))
            if low == high:
                return Outcome((low, low)), None
            if self.is_within((low, high), digits or DEFAULT_DIGITS):
                return Outcome((low, high)), max(filter(None, bits))
            wanted = 2 * (wanted or DEFAULT_DIGITS) + 2

    # Solving

    def layers(self, graph: Layers, arithmetic: Arithmetic, keep: bool = False) -> list[Any]:
        """By round: the values of every state if they are kept, else of state 0."""
        if self.horizon >= 10 or graph.size(self.horizon) + graph.size(self.horizon // 2) >= 500:
            self.admit("the game", graph, arithmetic, partial(memory_needed, keep=keep))
        return [layer if keep else layer[0].copy() for layer in sweep(graph, arithmetic, self.horizon, keep)][::-1]

    def admit(self, what: str, graph: Layers, arithmetic: Arithmetic, bytes_for: Callable[..., int]) -> None:
        """Refuse work that needs too many bytes_for(graph, arithmetic, horizon), and say which horizon would fit."""

        def fits(horizon: int) -> bool:
            # Where all rows are as wide as the last round needs, a shorter game has narrower ones.
            narrower = max(horizon / self.horizon, min(1, 4 / arithmetic.width(0)))
            return bytes_for(graph.shortened(horizon), arithmetic, horizon) <= room() / narrower

        if (need := bytes_for(graph, arithmetic, self.horizon)) > room():
            advice = f"a horizon of about {largest(fits, self.horizon)} would fit"
            advice += ", or more if an enclosure will do (digits)" * (arithmetic.width(self.horizon) > 5)
            raise out_of_memory(f"{what} of {self.horizon} rounds", need, advice)

    def outcome(self, bits: int | None) -> Outcome:
        graph, _, make_arithmetic = self.plan(every_context=False)
        return self.swept(graph, make_arithmetic(bits))

    def swept(self, graph: Layers, arithmetic: Arithmetic) -> Outcome:
        roots = self.layers(graph, arithmetic)

        def bounds_at(horizon: int) -> Bounds:
            return self.unscaled(arithmetic.read(roots[self.horizon - horizon], horizon), horizon)

        return Outcome(bounds_at(self.horizon), bounds_at if graph.stationary else None)

    def is_within(self, bounds: Bounds, digits: int) -> bool:
        """Whether the regret and the sum are known well enough to be rounded to so many digits."""
        low, high = bounds
        width, size = high - low, abs(low - self.neutral)
        if width * 2 ** (bits_for(digits) - 4) <= size:
            return True
        try:
            return width * 10 ** (digits + 1) <= size and all(
                self.value(bounds, s).rounded(digits) for s in (False, True)
            )
        except Undecided:
            return False

    def solve(self, digits: int | None, known: Bounds | None = None) -> tuple[Outcome, int | None]:
        """The outcome, and the bits that it took: None if it is exact. `known` is an enclosure that may be enough."""
        game = self.simplified()
        if game is None:
            return Outcome((self.neutral,) * 2, lambda _: (self.neutral,) * 2), None
        if len(factors := game.factors()) > 1:
            return game._solve_factors(factors, digits)
        if outcome := game.by_trees():
            return outcome, None
        if digits is None and game.is_rational and (outcome := game.exact_outcome()):
            return outcome, None
        bits = bits_for(digits or DEFAULT_DIGITS)
        outcome = Outcome(known) if known else game.rounded_for(bits).outcome(bits)
        # With irrational cells the value may be exactly 0, which no precision shows.
        most_bits = math.inf if game.is_rational else 16 * bits
        while not game.is_within(outcome.bounds, digits or DEFAULT_DIGITS) and bits < most_bits:
            bits *= 2
            outcome = game.rounded_for(bits).outcome(bits)
        return outcome, None if outcome.bounds[0] == outcome.bounds[1] else bits


class TooLong(Exception):
    """An exact value has outgrown the limit."""
