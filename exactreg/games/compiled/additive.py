"""The table of a loss that adds up. A state holds each hypothesis's loss, less the least."""

from functools import cached_property

import numpy as np
from flint import fmpq

from exactreg.engine.arithmetic.fixed_point import FixedPoint, MeanOfTwo, Units
from exactreg.engine.arithmetic.objects import Objects
from exactreg.engine.graphs.lattice import Shape
from exactreg.engine.sweep import Arithmetic
from exactreg.games.compiled.table import MakeArithmetic, Table
from exactreg.problem.cumulative_losses import scaled_scores
from exactreg.problem.losses import ABSOLUTE, LossFunction
from exactreg.problem.losses.scoring import Bounds
from exactreg.resources import reserve

_DIGIT_BITS = 32
_MAX_KERNEL_ROW_BITS = 2**16  # beyond this, flint's fractions are quicker than rows as wide as the last round needs


def exact_bits(scale: int, horizon: int, growth: int) -> int:
    return scale.bit_length() + horizon * (growth - 1).bit_length()


def fixed_point(loss: LossFunction, units: Units, horizon: int, growth: int, bits: int | None) -> FixedPoint | None:
    """The loss's kernel, exact if that is no longer than what is asked for; None where fractions are better."""
    length = exact_bits(units.scale, horizon, growth)
    if bits is not None and not loss.is_quadratic and bits > length:
        bits = None
    return None if bits is None and length > _MAX_KERNEL_ROW_BITS else loss.kernel(units, horizon, growth, bits)


class LossTable(Table):
    @cached_property
    def coordinates(self) -> tuple[np.ndarray, list[int], int]:
        """The vectors, and the loss that one of each coordinate stands for, as numerators and a denominator."""
        losses, scale = scaled_scores(self.loss, self.rounded[0], self.labels)
        if not self.is_rational and scale > (grid := 2**self.cell_bits):  # squares would double their length
            losses, scale = (2 * losses.astype(object) * grid + scale) // (2 * scale), grid
            losses = losses.astype(np.int64) if abs(losses).max() < 2**62 else losses
        vectors = losses.take(self.codes, axis=0).transpose(0, 2, 1)
        if losses.dtype != object and max(scale, *map(abs, losses.ravel().tolist())) * (self.horizon + 2) < 2**60:
            return np.ascontiguousarray(vectors[..., None]), [1], scale
        # Too long for a word, so each loss is split into digits that are added up without carries. Taken about
        # the middle, with a sign, mirrored losses have opposite digits, and so still cancel.
        vectors = vectors.astype(object)
        middle = vectors.min(axis=2, keepdims=True) + vectors.max(axis=2, keepdims=True)
        places = range(0, max(_DIGIT_BITS + 1, (2 * int(abs(vectors).max())).bit_length()), _DIGIT_BITS)
        reserve(50 * vectors.size * len(places), "the table of losses")

        def digits(numbers: np.ndarray) -> np.ndarray:
            sizes = abs(numbers).astype(object)
            parts = [(sizes >> place & (2**_DIGIT_BITS - 1)).astype(np.int64) for place in places]
            return np.stack(parts, axis=-1) * np.where(numbers < 0, -1, 1)[..., None]

        return digits(2 * vectors - middle) + digits(middle), [1 << place for place in places], 2 * scale

    def refine(self, parts: int) -> bool:
        """Count the losses in a unit that is so many times finer, if they then still fit a word."""
        vectors, basis, scale = self.coordinates
        if fits := self.is_narrow and parts * max(scale, int(abs(vectors).max())) * (self.horizon + 2) < 2**60:
            self.coordinates = vectors * parts, basis, scale * parts
        return fits

    @property
    def vectors(self) -> np.ndarray:
        return self.coordinates[0]

    @property
    def scale(self) -> int:
        return self.coordinates[2]

    @property
    def units(self) -> Units:
        vectors, basis, scale = self.coordinates
        return Units(self.labels, basis, scale, int(abs(vectors).max()))

    @property
    def is_narrow(self) -> bool:
        """A loss is one machine word."""
        return len(self.coordinates[1]) == 1

    @property
    def has_fair_labels(self) -> bool:
        """Under absolute loss with two labels, the adversary may as well draw every label from a fair coin."""
        return self.loss == ABSOLUTE and self.labels == 2 and self.is_narrow

    def lattice(self) -> tuple[np.ndarray, Shape, MakeArithmetic]:
        shape = Shape(stationary=True, normalise=True, cap=self.reductions.cap and self.is_narrow)
        return self.vectors, shape, self.arithmetic

    def exact_bits(self) -> int:
        return exact_bits(self.scale, self.horizon, self.loss.growth(self.labels))

    def arithmetic(self, bits: int | None) -> Arithmetic:
        if self.has_fair_labels and self.reductions.mean_of_two and MeanOfTwo.spare_bits(self.scale, self.horizon) >= 0:
            return MeanOfTwo(self.scale, self.horizon, bits)
        return self.kernel(self.loss.growth(self.labels), bits) or self.fractions(
            bits if self.loss.is_quadratic else None
        )

    def kernel(self, growth: int, bits: int | None) -> FixedPoint | None:
        return fixed_point(self.loss, self.units, self.horizon, growth, bits)

    def fractions(self, bits: int | None) -> Objects:
        """Exact, or rounded down in each round."""
        return Objects(self._final_value, self._move_value, point=bits and bits + self.horizon.bit_length())

    def _loss_of(self, coordinates: list[int]) -> fmpq:
        return fmpq(sum(map(int.__mul__, coordinates, self.coordinates[1])), self.scale)

    def _final_value(self, coordinates: list[list[int]]) -> fmpq:
        return -min(map(self._loss_of, coordinates))

    def _move_value(self, values: list[fmpq], shifts: list[list[int]]) -> fmpq:
        return self.loss.round_value([value - self._loss_of(shift) for value, shift in zip(values, shifts)])

    def continuation(self, bounds: Bounds, shift: list[int]) -> fmpq:
        low, high = bounds
        return (low if low == high else (low + high) / 2) - self._loss_of(shift)

    def booked(self, shift: list[int]) -> fmpq:
        return -self._loss_of(shift)

    def unscaled(self, bounds: Bounds, horizon: int) -> Bounds:
        if self.is_rational:
            return bounds
        drift = horizon * (self.rounded[1] + fmpq(1, 2 ** (self.cell_bits + 1)))  # a loss may be rounded too
        return bounds[0] - drift, bounds[1] + drift
