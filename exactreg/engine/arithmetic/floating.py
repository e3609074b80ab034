"""The arithmetic of likelihoods, which multiply. A state's value is the Shtarkov sum still to come."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from flint import fmpq, fmpz

from exactreg.engine.arithmetic import fixed_kernels
from exactreg.engine.arithmetic import floating_kernels as kernels
from exactreg.engine.arithmetic.limbs import BITS, join, limbs_for, split
from exactreg.engine.graphs.layers import Block, Layers
from exactreg.engine.slices import batches
from exactreg.engine.sweep import Arithmetic
from exactreg.resources import checkpoint, reserve

# No result passes through more roundings than this, each of which loses under a relative 4 / 2^(60 (limbs - 1)).
_ROUNDINGS_BITS = 58


class Floats:
    """Floating rows of one width, and the powers of some integers in them."""

    def __init__(self, bases: Sequence[int], highest: int, exact_bits: int, bits: int | None) -> None:
        """No result has more than `exact_bits` bits. A relative error of 2^-bits is good enough, or none if None."""
        self.limbs = limbs_for(exact_bits)
        self.exact = bits is None or limbs_for(bits + _ROUNDINGS_BITS + 2) + 1 >= self.limbs
        if bits is not None and not self.exact:
            self.limbs = limbs_for(bits + _ROUNDINGS_BITS + 2) + 1
        self.bases, self._highest = bases, max(1, highest)
        self.logs = np.array([math.log(base) if base else kernels.LOG_OF_ZERO for base in bases])

    def empty(self, rows: int) -> np.ndarray:
        return np.zeros((rows, self.limbs + 2), np.int64)

    def scratch(self) -> np.ndarray:
        return np.empty(2 * self.limbs + 2, np.int64)

    def trim(self, mantissa: int, exponent: int) -> tuple[int, int]:
        dropped = max(0, limbs_for(mantissa.bit_length()) - self.limbs)
        return mantissa >> BITS * dropped, exponent + dropped

    def rows(self, numbers: Sequence[tuple[int, int]]) -> np.ndarray:
        """Rows for numbers given as (mantissa, exponent in limbs)."""
        if self.limbs == 1 and max(numbers)[0] >> BITS == 0:  # spares a tiny game the splitting
            return np.array([(exponent, mantissa > 0, mantissa) for mantissa, exponent in numbers], np.int64)
        trimmed, rows = [self.trim(*number) for number in numbers], self.empty(len(numbers))
        rows[:, :2] = [(exponent, -(-mantissa.bit_length() // BITS)) for mantissa, exponent in trimmed]
        rows[:, 2:] = split([mantissa for mantissa, _ in trimmed], self.limbs)
        return rows

    @cached_property
    def powers(self) -> np.ndarray:
        reserve(8 * (self._highest + 1) * len(self.bases) * (self.limbs + 2), "the table of powers", "try digits=")
        powers, bases = self.empty((self._highest + 1) * len(self.bases)), self.rows([(b, 0) for b in self.bases])
        for first, last in batches(
            self._highest + 1, 2 * self.limbs * len(self.bases) * limbs_for(max(self.bases).bit_length())
        ):
            checkpoint("computing powers", first, self._highest)
            kernels.fill_powers(powers, bases, first, last, self.scratch())
        return powers

    def number(self, row: np.ndarray) -> fmpz:
        exponent, length, *limbs = row.tolist()
        return fmpz(join(limbs[:length])) << BITS * exponent

    def bounds(self, low: fmpz) -> tuple[fmpq, fmpq]:
        lost = 0 if self.exact or not low else (low >> BITS * (self.limbs - 1) - _ROUNDINGS_BITS - 2) + 1
        return fmpq(low), fmpq(low + lost)


class Likelihoods(Arithmetic):
    """The largest sum over the labels. At the end, a hypothesis's likelihood is a product of powers of the bases."""

    def __init__(self, floats: Floats, base_of: np.ndarray, labels: int) -> None:
        """base_of[hypothesis, coordinate] is the base whose exponent that coordinate is."""
        self._floats, self._base_of = floats, np.ascontiguousarray(base_of, np.int64)
        self._logs = np.ascontiguousarray(floats.logs[base_of].T)
        self._floating = not (floats.exact and labels == 2)

    def width(self, left: int) -> int:
        return self._floats.limbs + 2 * self._floating

    def edge_cost(self, width: int) -> float:
        return (2 + self._floats.limbs) * (3 if self._floating else 1)

    def finish_cost(self) -> float:
        return self._base_of.size + 10 * self._base_of.shape[1] + 3 * self._floats.limbs**2

    def finish(self, graph: Layers, t: int, start: int, stop: int, out: np.ndarray) -> None:
        floats, coordinates = self._floats, graph.coordinates(t, start, stop)
        kernels.best_products(
            coordinates.reshape(-1, coordinates.shape[2]), self._base_of, self._logs, floats.powers, len(floats.bases),
            self._floating, np.empty(len(self._base_of)), floats.empty(2), floats.scratch(), out,
        )  # fmt: skip

    def back_up(self, after: np.ndarray, block: Block, out: np.ndarray) -> None:
        if self._floating:
            kernels.max_of_sums(after, block.offsets, block.targets, self._floats.empty(1), self._floats.scratch(), out)
        else:
            fixed_kernels.max_of_sums(after, *block, 0, 0, out)

    def read(self, row: np.ndarray, left: int) -> tuple[fmpq, fmpq]:
        return self._floats.bounds(self._floats.number(row) if self._floating else fmpz(join(row.tolist()[::-1])))
