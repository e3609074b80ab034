"""The table of log loss. A state holds each hypothesis's likelihood, and its value is a Shtarkov sum."""

import math
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
from flint import fmpz

from exactreg.engine.arithmetic.floating import Floats, Likelihoods
from exactreg.engine.graphs.lattice import DEAD, Shape
from exactreg.games.compiled.table import MakeArithmetic, Table
from exactreg.numbers.factors import coprime_base, exponents
from exactreg.problem.cumulative_losses import scaled_scores
from exactreg.problem.losses import LOG
from exactreg.problem.losses.scoring import Bounds
from exactreg.resources import reserve

_MANY_WEIGHTS = 200  # then products seldom coincide, and finding a coprime base is slow


class LikelihoodTable(Table):
    """A coordinate of `vectors` is an index into `weights`."""

    @cached_property
    def _scaled(self) -> tuple[list[int], np.ndarray, int]:
        """The distinct probabilities as integers over one denominator, and [cell, label] as indices into them."""
        scores, scale = scaled_scores(LOG, self.rounded[0], self.labels)
        index: dict[int, int] = {}
        table = [index.setdefault(weight, len(index)) for weight in scores.ravel().tolist()]
        return list(index), np.array(table).reshape(scores.shape), scale

    @property
    def weights(self) -> list[int]:
        return self._scaled[0]

    @property
    def scale(self) -> int:
        return self._scaled[2]

    @cached_property
    def vectors(self) -> np.ndarray:
        return np.ascontiguousarray(self._scaled[1].take(self.codes, axis=0).transpose(0, 2, 1)[..., None])

    @cached_property
    def over_coprime_base(self) -> tuple[list[int], np.ndarray]:
        """A likelihood is its vector of exponents over a coprime base, so that equal ones look the same."""
        base = coprime_base(filter(None, self.weights)) or [1]
        reserve(24 * self.vectors.size * len(base), "the table of likelihoods")
        powers = [exponents(w, base) if w > 1 else [0 if w else DEAD] * len(base) for w in self.weights]
        return base, np.array(powers)

    @property
    def highest_exponent(self) -> int:
        powers = self.over_coprime_base[1]
        return int(powers[powers != DEAD].max()) * self.horizon

    def lattice(self) -> tuple[np.ndarray, Shape, MakeArithmetic]:
        base, powers = self.over_coprime_base
        vectors = powers[self.vectors[..., 0]]
        base_of = np.broadcast_to(np.arange(len(base)), vectors.shape[2:])
        shape = Shape(stationary=self.scale == 1, normalise=False)
        return vectors, shape, partial(self.arithmetic, base, self.highest_exponent, base_of)

    def lattice_width(self) -> float:
        if len(self.weights) > _MANY_WEIGHTS:
            return math.inf
        return self.vectors.shape[2] * len(self.over_coprime_base[0])

    def arithmetic(self, bases: Sequence[int], highest: int, base_of: np.ndarray, bits: int | None) -> Likelihoods:
        return Likelihoods(Floats(bases, highest, self.exact_bits(), bits), base_of, self.labels)

    def exact_bits(self, least_scale: int = 1) -> int:
        """Of any sum of likelihoods, since those of one hypothesis add up to 1."""
        length = self.horizon * math.log2(max(self.scale, least_scale))
        return int(length * (1 + 1e-12)) + self.vectors.shape[2].bit_length() + 1

    def unscaled(self, bounds: Bounds, horizon: int) -> Bounds:
        denominator, drift = fmpz(self.scale) ** horizon, horizon * self.rounded[1]
        low = bounds[0] / denominator
        high = low if bounds[0] == bounds[1] else bounds[1] / denominator
        return (low * (1 - drift), high / (1 - drift)) if drift else (low, high)
