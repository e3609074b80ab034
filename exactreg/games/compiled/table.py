"""A game against a class as a table of integers: what each round adds to each hypothesis's score."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from flint import fmpq

from exactreg.engine.graphs.lattice import Machine, Shape
from exactreg.engine.graphs.layers import Graph
from exactreg.engine.sweep import Arithmetic
from exactreg.games.compiled.unrolling import unroll
from exactreg.games.reductions.switches import Reductions
from exactreg.games.schedule import Free, Schedule, Stochastic
from exactreg.numbers.reading import as_fmpq
from exactreg.problem.cells import Cell, is_irrational
from exactreg.problem.finite_class import FiniteClass, first_occurrences
from exactreg.problem.losses import LossFunction
from exactreg.problem.losses.scoring import Bounds, Score
from exactreg.problem.rounding import rounded_cells
from exactreg.problem.sequential_class import Hypotheses
from exactreg.resources import reserve

MakeArithmetic = Callable[[int | None], Arithmetic]  # for so many bits, or exact


class Plan(NamedTuple):
    name: str
    graph: Graph
    vectors: np.ndarray  # [move, label]: what a round adds to a state of the graph
    arithmetic: MakeArithmetic


class Table(ABC):
    """A subclass for each way in which scores combine says how integers stand for them."""

    hypotheses: FiniteClass  # the class as a table, and `schedule` the columns that it shows when
    schedule: Schedule

    def __init__(
        self, source: Hypotheses, loss: LossFunction, posed: Schedule, reductions: Reductions, bits: int = 64
    ) -> None:
        """Irrational cells are rounded for a value of so many bits."""
        self.source, self.posed, self.loss, self.reductions, self._bits = source, posed, loss, reductions, bits
        self.horizon, self.labels = posed.horizon, loss.labels(source)
        if isinstance(source, FiniteClass):
            self.hypotheses, self.schedule = source, posed
        else:
            self.hypotheses, self.schedule = unroll(source, posed, self.labels)
            loss.check(self.hypotheses)
        self.is_free = isinstance(self.schedule, Free)
        self.move_of = {context: move for move, context in enumerate(self.schedule.columns)}
        self.exact_cells = self._shown_cells()
        self.codes = self.exact_cells[1]
        self.is_rational = self.hypotheses.is_rational or not any(map(is_irrational, self.exact_cells[0]))
        self.idle = self._idle_moves()

    def on(self, schedule: Schedule, hypotheses: Hypotheses | None = None, loss: LossFunction | None = None) -> Self:
        source = self.source if hypotheses is None else hypotheses
        return type(self)(source, loss or self.loss, schedule, self.reductions, self._bits)

    def rounded_for(self, bits: int | None) -> Self:
        if bits is None or bits == self._bits or self.is_rational:
            return self
        return type(self)(self.source, self.loss, self.posed, self.reductions, bits)

    # The cells

    def _shown_cells(self) -> tuple[Sequence[Cell], np.ndarray]:
        """The cells that the schedule can show, and codes[move, hypothesis] for the hypotheses that differ there."""
        palette, codes = self.hypotheses.palette, self.hypotheses.codes
        reserve(40 * self.labels * len(codes) * len(self.move_of), "the table of losses")
        if not self.move_of:
            codes = codes[:1, :0]
        elif len(self.move_of) < codes.shape[1]:
            codes = codes[:, list(self.move_of)]
            codes = codes[first_occurrences(codes)]
            if len(palette) > 2:
                used, renumbered = np.unique(codes, return_inverse=True)
                palette, codes = tuple(palette[code] for code in used), renumbered.reshape(codes.shape)
        return palette, codes.T

    @cached_property
    def rounded(self) -> tuple[Sequence[Cell], fmpq]:
        """The cells that the engine gets, and the most by which that can change a round's loss."""
        if self.is_rational:
            return self.exact_cells[0], fmpq()
        cells, error = rounded_cells(self.exact_cells[0], self.cell_bits, self.loss)
        return cells, as_fmpq(error)

    @property
    def cell_bits(self) -> int:
        """Most of the guard bits are given up, so that twelve digits fit one machine word."""
        return self._bits - 18 + self.horizon.bit_length()

    def _idle_moves(self) -> list[bool]:
        """The moves on which all hypotheses agree. The learner can agree too, so such a round changes nothing, and
        no state is worth less for having a round more: the adversary gains nothing by it."""
        if not (self.reductions.drop_constant and self.loss.treats_labels_alike):
            return [False] * len(self.move_of)
        if self.codes.size < 200:
            return [len(set(column)) == 1 for column in self.codes.tolist()]
        return (self.codes == self.codes[:, :1]).all(axis=1).tolist()

    def types(self) -> int:
        """How many histories there are if order is ignored: a bound on the states of a round."""
        rounds = min(self.horizon, 2000)
        return math.comb(rounds + len(self.move_of) * self.labels, rounds)

    def machine(self, moves: list[int]) -> Machine:
        offered = {self.schedule.columns[move]: move for move in moves} if self.is_free else self.move_of
        assert not isinstance(self.schedule, Stochastic), "a game with random contexts has its own machine"
        return self.schedule.machine(offered, self.labels)

    # The integers

    @property
    @abstractmethod
    def vectors(self) -> np.ndarray:
        """[move, label, hypothesis, coordinate]: integers that are equal where the scores are."""

    @abstractmethod
    def lattice(self) -> tuple[np.ndarray, Shape, MakeArithmetic]:
        """Vectors whose sum over a history is its state, how such states may be identified, and their arithmetic."""

    def lattice_width(self) -> float:
        """The coordinates of a state, if they are so many that they slow its listing."""
        return 0

    def exact_bits(self) -> float:
        """Of an exact value, unless the loss is quadratic."""
        return 0

    def continuation(self, bounds: Bounds, shift: list[int]) -> Score:
        """What follows a label, for `loss.solve_round`, from the value of the state reached and the edge's shift."""
        return bounds[0]

    def booked(self, shift: list[int]) -> fmpq:
        """The score of the payoff that an edge's shift stands for."""
        return fmpq(self.loss.scoring.nothing)

    def unscaled(self, bounds: Bounds, horizon: int) -> Bounds:
        """Bounds on the true score, from those on the engine's."""
        return bounds
