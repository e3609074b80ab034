"""The rule for contexts that are drawn: a state's value is a mean over its moves, not their maximum."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from math import comb, lcm
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq, fmpq_poly

from exactreg.engine import drawn_kernels as kernels
from exactreg.engine.graph import Block, Layers
from exactreg.engine.lattice_graph import DEAD, LatticeGraph
from exactreg.engine.limbs import BITS, fixed_rows, join, limbs_for
from exactreg.engine.ranked_graphs import ExpertGraph
from exactreg.engine.ranked_kernels import tie_patterns
from exactreg.engine.subgraph import one_move_each
from exactreg.engine.sweep import Arithmetic
from exactreg.numbers.value import ends
from exactreg.resources import checkpoint, reserve

MAX_DENOMINATOR = 2**31  # of the probabilities, for the kernels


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


class Averaged(Arithmetic):
    """Another arithmetic gives the value of each move, and this one takes the best mean."""

    def __init__(self, inner: Any, chances: Chances, mean: Callable[..., Any] | None = None) -> None:
        """Rows of objects need `mean(laws, values)`."""
        self._inner, self._chances, self._mean = inner, chances, mean
        self.dtype, self.threads = inner.dtype, inner.threads

    def width(self, left: int) -> int:
        return self._inner.width(left)

    def row_bytes(self, left: int) -> int:
        return self._inner.row_bytes(left)

    def edge_cost(self, width: int) -> float:
        return self._inner.edge_cost(width) + self._chances.most_options * (2 + width)

    def finish_cost(self) -> float:
        return self._inner.finish_cost()

    def finish(self, graph: Layers, t: int, start: int, stop: int, out: np.ndarray) -> None:
        self._inner.finish(graph, t, start, stop, out)

    def back_up(self, after: np.ndarray, block: Any, out: np.ndarray) -> None:
        moves, offsets = slice(block.offsets[0], block.offsets[-1]), block.offsets - block.offsets[0]
        values = np.empty((offsets[-1], out.shape[1]), self.dtype)
        self._inner.back_up(after, one_move_each(block.targets[moves], block.shifts[moves]), values)
        if self._mean:
            for s, phase in enumerate(block.phases):
                out[s, 0] = self._mean(self._chances.laws[phase], values[offsets[s] : offsets[s + 1], 0].tolist())
        else:
            work, chances = np.empty((2, out.shape[1] + 1), np.int64), self._chances
            kernels.best_means(values, offsets, block.phases, *chances.tables, chances.denominator, work, out)

    def read(self, row: np.ndarray, left: int) -> tuple[Any, Any]:
        low, high = self._inner.read(row, left)
        return (low, high) if self._mean else (low, high + left * self._inner.rounding)


def best_mean(laws: Sequence[Sequence[fmpq]], values: Sequence[Any]) -> Any:
    return max(sum(mass * value for mass, value in zip(law, values)) for law in laws)


class MeanOfMeans(Arithmetic):
    """Absolute loss with two labels: the best mean of (1 + V0 + V1) / 2. Exact values grow by a factor each round."""

    def __init__(self, chances: Chances, scale: int, horizon: int, bits: int | None) -> None:
        """Losses count in 1 / scale. `bits` after the point are enough; None asks for all."""
        self._chances, self._scale, self._growth = chances, scale, 2 * chances.denominator
        self._whole = (scale * (horizon + 2)).bit_length() + 1
        self._round_bits = (self._growth - 1).bit_length()
        point = None if bits is None else bits + horizon.bit_length()
        self._point = point if point is not None and point < horizon * self._round_bits else None
        self._unit_row = lru_cache(maxsize=2)(lambda left: fixed_rows([self._unit(left)], self.width(left)))

    @staticmethod
    def applies(chances: Chances, scale: int) -> bool:
        return chances.denominator < MAX_DENOMINATOR and chances.denominator * scale < 2**58

    def _unit(self, left: int) -> int:
        return self._growth**left if self._point is None else 1 << self._point

    def width(self, left: int) -> int:
        return limbs_for(self._whole + (left * self._round_bits if self._point is None else self._point))

    def edge_cost(self, width: int) -> float:
        return self._chances.most_options * (3 + width)

    def finish(self, graph: Layers, t: int, start: int, stop: int, out: np.ndarray) -> None:
        out[:] = 0

    def back_up(self, after: np.ndarray, block: Any, out: np.ndarray) -> None:
        kernels.best_means_of_two(
            after, *block, block.phases, *self._chances.tables, self._scale, self._unit_row(block.left - 1),
            1 if self._point is None else self._growth, np.empty((2, out.shape[1] + 1), np.int64), out,
        )  # fmt: skip

    def read(self, row: np.ndarray, left: int) -> tuple[fmpq, fmpq]:
        unit = self._scale * self._unit(left)
        low = fmpq(join(row.tolist()[::-1]), unit)
        return low, low if self._point is None else low + fmpq(left, unit)


@lru_cache(maxsize=4)
def _series(bits: int, width: int) -> tuple[np.ndarray, int]:
    """Taylor coefficients of f(d) = log(1 + exp(-d)) at each piece's start, and how many each piece has.

    Within 2 of a real d >= 0, f is analytic and |f| < 6. So the terms fall by 2 * 2^PIECE_BITS, and those dropped add
    up to less than 2^-bits. Beyond the last piece, f itself is less than that.
    """
    terms, pieces = (bits + 3) // (kernels.PIECE_BITS + 1) + 1, (7 * bits // 10 + 1) << kernels.PIECE_BITS
    reserve(60 * terms * pieces * width, "the table of logarithms", "ask for fewer digits")
    # With s = 1 / (1 + exp(d)), f' = -s and s' = s^2 - s, so that each derivative is a polynomial in s.
    scaled = [fmpq_poly([0, -1]) / 2**kernels.PIECE_BITS]
    for k in range(2, terms):
        scaled.append(scaled[-1].derivative() * fmpq_poly([0, -1, 1]) / (k << kernels.PIECE_BITS))
    point, coefficients = BITS * (width - 1), []
    with ctx.workprec(point + 64):
        for piece in range(pieces):
            checkpoint("tabulating logarithms", piece, pieces)
            decay = arb(fmpq(-piece, 2**kernels.PIECE_BITS)).exp()
            # The polynomials' coefficients add up to less than 1, so rounding s costs little.
            s = fmpq(_fixed(decay / (1 + decay), point + 20), 2 ** (point + 20))
            coefficients += [_fixed(decay.log1p(), point), *(int((p(s) * 2**point).floor()) for p in scaled)]
    return fixed_rows(coefficients, width), terms


def _fixed(ball: arb, point: int) -> int:
    """In units of 2^-point, right to 2 of them."""
    low, high = (end * 2**point for end in ends(ball))
    assert high - low < 1
    return int(low.floor())


class LogSums(Arithmetic):
    """Log loss, on the logarithms of likelihoods whose coordinates are exponents of the bases."""

    def __init__(self, bases: Sequence[int], highest: int, labels: int, horizon: int, bits: int) -> None:
        """No exponent exceeds `highest`."""
        self._bits = bits + (labels * (horizon + 1)).bit_length() + 2
        self._width = 1 + limbs_for(self._bits + 2 * self._bits.bit_length() + (highest * len(bases)).bit_length() + 2)
        self._labels, point = labels, BITS * (self._width - 1)
        self.rounding = fmpq(1, 2**point)
        with ctx.workprec(point + 64):
            self._logs = fixed_rows([_fixed(arb(base).log(), point) for base in bases], self._width)
        self._series = _series(self._bits, self._width)

    def width(self, left: int) -> int:
        return self._width

    def edge_cost(self, width: int) -> float:
        return 2 * self._series[1] * width**2

    def finish_cost(self) -> float:
        return 100 * self._logs.size

    def _work(self) -> np.ndarray:
        return np.empty((4, self._width), np.int64)

    def finish(self, graph: Layers, t: int, start: int, stop: int, out: np.ndarray) -> None:
        kernels.best_logs(graph.coordinates(t, start, stop), DEAD, self._logs, self._work(), out)

    def back_up(self, after: np.ndarray, block: Block, out: np.ndarray) -> None:
        kernels.logs_of_sums(after, block.targets, *self._series, self._work(), out)

    def read(self, row: np.ndarray, left: int) -> tuple[fmpq, fmpq]:
        """Bounds on the exponential. `Averaged` adds its own rounding to them, which only widens them."""
        if row[0] < kernels.IMPOSSIBLE // 2:
            return fmpq(), fmpq()
        # A sum of two is off by 2^-bits for the series, and by less than that for all roundings together.
        middle, error = join(row.tolist()[::-1]) * self.rounding, fmpq(2 * self._labels * (left + 1), 2**self._bits)
        with ctx.workprec(BITS * (self._width + 1)):
            return ends(arb(middle - error).exp())[0], ends(arb(middle + error).exp())[1]
