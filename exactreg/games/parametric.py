"""Games on a class with a parameter. The value of a state is a piecewise polynomial in it."""

import math
from functools import cached_property, reduce
from itertools import combinations
from typing import Any

import numpy as np
from flint import fmpq, fmpq_poly

from exactreg.engine.arithmetic.objects import Objects
from exactreg.engine.graphs.lattice import DEAD, LatticeGraph, Shape
from exactreg.errors import InvalidInput, TooLarge
from exactreg.games.game import Bounds, Game, Outcome, Plan
from exactreg.numbers.piecewise import Piecewise
from exactreg.problem.cells import law_of
from exactreg.problem.losses import ABSOLUTE, LOG
from exactreg.problem.parameter import Parameter

_ADVICE = "fix it with H.at(value), or with --at"


def _highest(functions: list[Piecewise]) -> Piecewise:
    return reduce(Piecewise.maximum, functions)


class ParametricGame(Game):
    """Under absolute loss a coordinate is a coefficient of the loss; under log loss, the exponent of a probability."""

    @property
    def parameter(self) -> Parameter:
        assert self.hypotheses.parameter
        return self.hypotheses.parameter

    @cached_property
    def neutral(self) -> Piecewise:
        return self.parameter.identity.constant([int(self.loss == LOG)])

    @cached_property
    def _coordinates(self) -> tuple[np.ndarray, list[fmpq_poly]]:
        """[cell, label, coordinate], and the polynomial that each coordinate counts."""
        laws = [[self.parameter.polynomial(p) for p in law_of(cell)] for cell in self.table[0]]
        if self.loss == LOG:
            basis = list({str(p): p for law in laws for p in law if p}.values())
            return np.array([[[int(p == q) if p else DEAD for q in basis] for p in law] for law in laws]), basis
        scale = math.lcm(*(int(p.denom()) for law in laws for p in law))
        powers = range(max(p.degree() for law in laws for p in law) + 1)
        table = np.array([[[int((1 - p)[i] * scale) for i in powers] for p in law] for law in laws], object)
        if abs(table).max() * (self.horizon + 1) >= 2**61:
            raise TooLarge("the cells' coefficients, over one denominator and times the horizon, exceed 2^61")
        return table.astype(np.int64), [fmpq_poly([0] * i + [1]) / scale for i in powers]

    @cached_property
    def vectors(self) -> np.ndarray:
        return np.ascontiguousarray(self._coordinates[0][self.table[1]].transpose(0, 2, 1, 3))

    def plan(self, every_context: bool, dense: bool = False) -> Plan:
        if every_context or dense:
            raise InvalidInput(f"the best strategies and designs depend on the parameter; {_ADVICE}")
        moves, additive = self.needed_moves(every_context) if self.is_free else [], self.loss != LOG
        shape = Shape(
            self.is_free and additive, additive, False, self.cuts.merge_moves, *self.symmetries(self.vectors[moves])
        )
        graph = LatticeGraph(self.vectors, self.machine(moves), self.horizon, shape)
        return Plan(graph, self.vectors, lambda _: Objects(self._final_value, self._move_value, _highest))

    def _gain(self, coordinates: list[int]) -> fmpq_poly:
        """The likelihood, or minus the loss."""
        basis = self._coordinates[1]
        if self.loss != LOG:
            return -sum(map(fmpq_poly.__mul__, basis, coordinates), fmpq_poly())
        return fmpq_poly() if coordinates[0] == DEAD else math.prod(map(pow, basis, coordinates))

    def _final_value(self, coordinates: list[list[int]]) -> Piecewise:
        return _highest([self.neutral.constant(self._gain(row)) for row in coordinates])

    def _move_value(self, values: list[Piecewise], shifts: list[list[int]]) -> Piecewise:
        if self.loss == LOG:
            return reduce(Piecewise.__add__, values)
        following = [value + self._gain(shift) for value, shift in zip(values, shifts)]
        # The best law is uniform on some labels, and since no label leads by more than 1, on at least two.
        supports = (support for size in range(2, self.labels + 1) for support in combinations(following, size))
        return _highest([(reduce(Piecewise.__add__, s) - 1) * fmpq(1, len(s)) + 1 for s in supports])

    def exact_outcome(self) -> Outcome:
        return self.outcome(None)

    def solve(self, digits: int | None, known: Bounds | None = None) -> tuple[Outcome, int | None]:
        if self.loss not in (LOG, ABSOLUTE):
            raise InvalidInput(f"a class with a parameter has a formula under log and absolute loss only; {_ADVICE}")
        return super().solve(None)

    def value(self, bounds: Bounds, is_sum: bool) -> Any:
        import sympy

        expression = bounds[0].exact(self.parameter.symbol)
        piecewise = isinstance(expression, sympy.Piecewise)
        return expression if is_sum or self.loss != LOG else sympy.log(expression, evaluate=not piecewise)
