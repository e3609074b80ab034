"""Graphs whose moves are drawn, so that each state also tells from which laws."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from math import comb, lcm

import numpy as np
from flint import fmpq

from exactreg.engine.graphs.lattice import LatticeGraph
from exactreg.engine.graphs.layers import Block
from exactreg.engine.graphs.ranked import ExpertGraph
from exactreg.engine.graphs.ranked_kernels import tie_patterns


class Chances:
    """laws[phase][option][offer]: nature picks an option, and the move is drawn from it."""

    def __init__(self, laws: Sequence[Sequence[Sequence[fmpq]]]) -> None:
        self.laws = laws
        self.denominator = lcm(*{int(mass.q) for options in laws for law in options for mass in law})
        self.most_options = max(map(len, laws))

    @cached_property
    def tables(self) -> tuple[np.ndarray, np.ndarray]:
        """The first option of each phase, and weights[option, offer] over the denominator."""
        laws = [law for options in self.laws for law in options]
        weights = np.zeros((len(laws), max(map(len, laws))), np.int64)
        for row, law in zip(weights, laws):
            row[: len(law)] = [int(mass * self.denominator) for mass in law]
        return np.cumsum([0, *map(len, self.laws)]), weights


class DrawnBlock(Block):
    phases: np.ndarray
    left: int  # rounds, with this one


class DrawnGraph(LatticeGraph):
    """Its moves must not be merged: a state has one for each offer of its phase, in order."""

    def block(self, t: int, start: int, stop: int) -> DrawnBlock:
        block = DrawnBlock(*super().block(t, start, stop))
        block.phases, block.left = self.phases(t, start, stop), self.horizon - t
        return block


class DrawnExpertGraph(ExpertGraph):
    """A state's phase is the pattern of ties among its gaps, which decides how many splits each move stands for."""

    keeps_idle = True

    def block(self, t: int, start: int, stop: int) -> DrawnBlock:
        block = DrawnBlock(*super().block(t, start, stop))
        block.phases, block.left = np.empty(stop - start, np.int64), self.horizon - t
        tie_patterns(self._terms, start, block.phases, np.empty(self._length, np.int64))
        return block

    @staticmethod
    def chances(experts: int, each: fmpq) -> Chances:
        """Every split has the probability `each`, and with the rest all experts agree."""
        laws = []
        for pattern in range(2 ** (experts - 1)):
            ways = [1]
            for start, stop in pairwise([0, *(i for i in range(experts - 1) if pattern >> i & 1), experts - 1]):
                ways = [comb(stop - start, dissenting) * own for dissenting in range(stop - start + 1) for own in ways]
            laws.append([[1 - each * sum(ways[1:]), *(each * own for own in ways[1:])]])
        return Chances(laws)
