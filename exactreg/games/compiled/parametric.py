"""The tables of a class with a parameter. The value of a state is a piecewise polynomial in it."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import chain, combinations
from operator import sub

import numpy as np
from flint import fmpq, fmpq_poly

from exactreg.engine.arithmetic.objects import Objects
from exactreg.engine.graphs.lattice import DEAD, Shape
from exactreg.errors import TooLarge
from exactreg.games.compiled.table import MakeArithmetic, Table
from exactreg.numbers.piecewise import Piecewise
from exactreg.problem.cells import law_of
from exactreg.problem.losses import ABSOLUTE, LOG
from exactreg.problem.parameter import Parameter

FIX_THE_PARAMETER = "fix it with H.at(value), or with --at"
_MOST_COMPARED = 16


def _highest(functions: list[Piecewise], suspects: Sequence[fmpq_poly] = ()) -> Piecewise:
    return reduce(lambda best, other: best.maximum(other, suspects), functions)


class PolynomialTable(Table):
    shape: Shape

    @property
    def parameter(self) -> Parameter:
        assert self.hypotheses.parameter
        return self.hypotheses.parameter

    @property
    def _laws(self) -> list[list[fmpq_poly]]:
        return [[self.parameter.polynomial(p) for p in law_of(cell)] for cell in self.rounded[0]]

    @property
    @abstractmethod
    def coordinates(self) -> tuple[np.ndarray, list[fmpq_poly]]:
        """[cell, label, coordinate], and the polynomial that each coordinate counts."""

    @abstractmethod
    def _score(self, coordinates: list[int]) -> fmpq_poly:
        """What a hypothesis with these coordinates adds to the regret, if it is the best."""

    @abstractmethod
    def _move_value(self, values: list[Piecewise], shifts: list[list[int]]) -> Piecewise: ...

    @cached_property
    def vectors(self) -> np.ndarray:
        return np.ascontiguousarray(self.coordinates[0][self.codes].transpose(0, 2, 1, 3))

    def lattice(self) -> tuple[np.ndarray, Shape, MakeArithmetic]:
        return self.vectors, self.shape, lambda _: Objects(self._final_value, self._move_value, _highest)

    def _final_value(self, coordinates: list[list[int]]) -> Piecewise:
        return _highest([self.parameter.identity.constant(self._score(row)) for row in coordinates])


class PolynomialLikelihoods(PolynomialTable):
    """A coordinate is the exponent of a probability."""

    shape = Shape(stationary=False, normalise=False)

    @cached_property
    def coordinates(self) -> tuple[np.ndarray, list[fmpq_poly]]:
        laws = self._laws
        basis = list({str(p): p for law in laws for p in law if p}.values())
        return np.array([[[int(p == q) if p else DEAD for q in basis] for p in law] for law in laws]), basis

    def _score(self, coordinates: list[int]) -> fmpq_poly:
        return fmpq_poly() if coordinates[0] == DEAD else math.prod(map(pow, self.coordinates[1], coordinates))

    def _move_value(self, values: list[Piecewise], shifts: list[list[int]]) -> Piecewise:
        return reduce(Piecewise.__add__, values)

    def best_likelihood(self, exponents: list[tuple[int, ...]]) -> Piecewise:
        """Likelihoods are not negative, so they keep their order when a common factor is dropped or a root taken."""
        constant = self.parameter.identity.constant
        if not exponents:
            return constant([])
        common = list(map(min, zip(*exponents)))
        own = [list(map(sub, row, common)) for row in exponents]
        root = math.gcd(*chain(*own)) or 1
        best = _highest([constant(self._score([n // root for n in row])) for row in own], self._differences) ** root
        return math.prod((constant(p) ** n for p, n in zip(self.coordinates[1], common) if n), start=best)

    @cached_property
    def _differences(self) -> list[fmpq_poly]:
        """Where two probabilities are equal, the likelihoods of many types are."""
        return [p - q for p, q in combinations(self.coordinates[1][:_MOST_COMPARED], 2)]


class PolynomialLosses(PolynomialTable):
    """Absolute loss. A coordinate is a coefficient of the loss."""

    shape = Shape(stationary=True, normalise=True)

    @cached_property
    def coordinates(self) -> tuple[np.ndarray, list[fmpq_poly]]:
        laws = self._laws
        scale = math.lcm(*(int(p.denom()) for law in laws for p in law))
        powers = range(max(p.degree() for law in laws for p in law) + 1)
        table = np.array([[[int((1 - p)[i] * scale) for i in powers] for p in law] for law in laws], object)
        if abs(table).max() * (self.horizon + 1) >= 2**61:
            raise TooLarge("the cells' coefficients, over one denominator and times the horizon, exceed 2^61")
        return table.astype(np.int64), [fmpq_poly([0] * i + [1]) / scale for i in powers]

    def _score(self, coordinates: list[int]) -> fmpq_poly:
        return -sum(map(fmpq_poly.__mul__, self.coordinates[1], coordinates), fmpq_poly())

    def _move_value(self, values: list[Piecewise], shifts: list[list[int]]) -> Piecewise:
        following = [value + self._score(shift) for value, shift in zip(values, shifts)]
        # The best law is uniform on some labels, and since no label leads by more than 1, on at least two.
        supports = (support for size in range(2, self.labels + 1) for support in combinations(following, size))
        return _highest([(reduce(Piecewise.__add__, s) - 1) * fmpq(1, len(s)) + 1 for s in supports])


POLYNOMIAL_TABLES = {LOG: PolynomialLikelihoods, ABSOLUTE: PolynomialLosses}
