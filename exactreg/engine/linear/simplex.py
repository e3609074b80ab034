"""The revised simplex method in exact arithmetic, started from any guess at a basis."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from flint import fmpq

from exactreg.engine.linear.elimination import Factors, Vector, dot, subtract
from exactreg.errors import InvalidInput
from exactreg.resources import checkpoint

_PIVOTS_PER_FACTORISATION = 40
# After so many pivots without progress Bland's rule takes over, and it cannot cycle.
_PATIENCE = 30


class Infeasible(InvalidInput):
    """No point meets the constraints."""


class Unbounded(InvalidInput):
    """The objective has no maximum."""


class Simplex:
    """Maximise costs . x subject to rows . x = right. Every row has its slack, numbered after the variables.

    A variable is free, fixed at 0 (the slack of an equality) or at least 0. `values` holds the basic variables that
    are not 0, and `gains` the reduced costs that are not.
    """

    def __init__(
        self,
        objective: Sequence[fmpq],
        rows: Sequence[Mapping[int, fmpq]],
        upper: Sequence[fmpq],
        equalities: Collection[int],
        free: Collection[int],
    ) -> None:
        self.count = count = len(objective)
        self.costs = {variable: fmpq(cost) for variable, cost in enumerate(objective) if cost}
        self.right = {row: fmpq(bound) for row, bound in enumerate(upper) if bound}
        self.rows = [
            {variable: fmpq(entry) for variable, entry in row.items() if entry} | {count + place: fmpq(1)}
            for place, row in enumerate(rows)
        ]
        self.columns: list[Vector] = [{} for _ in range(count + len(rows))]
        for place, row in enumerate(self.rows):
            for variable, entry in row.items():
                self.columns[variable][place] = entry
        self.free = frozenset(free)
        self.fixed = frozenset(count + row for row in equalities)
        self.pivots = 0

    def start_from(self, guess: Iterable[int]) -> None:
        """Take as a basis the independent columns of the guess, completed by slacks."""
        self._factorise(guess)
        self.values = self._solve(self.right)
        self.gains = self._reduced_costs()

    def _factorise(self, guess: Iterable[int]) -> None:
        self._factors = Factors({variable: self.columns[variable] for variable in guess})
        self.basic = set(self._factors.pivots)
        if missing := set(range(len(self.rows))) - set(self._factors.pivots.values()):
            self._factorise(self.basic | {self.count + row for row in missing})
        self._updates: list[tuple[int, int, fmpq, Vector]] = []

    def _solve(self, right: Vector) -> Vector:
        weights = self._factors.solve(right)
        for leaving, entering, pivot, rest in self._updates:
            if weight := weights.pop(leaving, None):
                weights[entering] = weight / pivot
                subtract(weights, weights[entering], rest)
        return weights

    def _solve_transposed(self, products: Vector) -> Vector:
        products = {variable: entry for variable, entry in products.items() if variable in self.basic}
        for leaving, entering, pivot, rest in reversed(self._updates):
            products[leaving] = (products.pop(entering, 0) - dot(rest, products)) / pivot
        return self._factors.solve_transposed(products)

    def _less_rows(self, start: Vector, prices: Vector) -> Vector:
        for row, price in prices.items():
            subtract(start, price, self.rows[row])
        return start

    def _reduced_costs(self) -> Vector:
        return self._less_rows(dict(self.costs), self._solve_transposed(self.costs))

    def _tableau_row(self, variable: int) -> Vector:
        return self._less_rows({}, self._solve_transposed({variable: fmpq(-1)}))

    def infeasible(self) -> Vector:
        """The basic variables that are out of bounds, and by how much."""
        return {
            variable: abs(value)
            for variable, value in self.values.items()
            if variable in self.fixed or (value < 0 and variable not in self.free)
        }

    def improving(self) -> Vector:
        """The variables that would raise the objective, and how fast."""
        return {
            variable: abs(gain)
            for variable, gain in self.gains.items()
            if variable in self.free or (gain > 0 and variable not in self.fixed)
        }

    def optimise(self) -> None:
        if self.infeasible():
            # With these costs lowered the basis is dual feasible, which the dual method needs.
            for variable in self.improving():
                del self.gains[variable]
            self._run(dual=True)
            self.gains = self._reduced_costs()
        self._run(dual=False)

    def _run(self, dual: bool) -> None:
        stalled = 0
        while wrong := self.infeasible() if dual else self.improving():
            checkpoint("repairing the basis of a linear programme", self.pivots)
            chosen = min(wrong) if stalled > _PATIENCE else max(wrong, key=wrong.__getitem__)
            step = self._dual_pivot(chosen) if dual else self._primal_pivot(chosen)
            stalled = 0 if step else stalled + 1

    def _primal_pivot(self, entering: int) -> fmpq:
        column = self._solve(self.columns[entering])
        rising = self.gains[entering] > 0
        blocking = [
            (self.values.get(variable, 0) / abs(entry), variable)
            for variable, entry in column.items()
            if variable in self.fixed or ((entry > 0) == rising and variable not in self.free)
        ]
        if not blocking:
            raise Unbounded("the linear programme is unbounded")
        step, leaving = min(blocking)
        self._exchange(leaving, entering, self._tableau_row(leaving), column)
        return step

    def _dual_pivot(self, leaving: int) -> fmpq:
        row = self._tableau_row(leaving)
        too_high = self.values[leaving] > 0
        blocking = [
            (abs(self.gains.get(variable, 0) / entry), variable)
            for variable, entry in row.items()
            if variable != leaving and variable not in self.fixed and ((entry > 0) == too_high or variable in self.free)
        ]
        if not blocking:
            raise Infeasible("the linear programme is infeasible")
        step, entering = min(blocking)
        self._exchange(leaving, entering, row, self._solve(self.columns[entering]))
        return step

    def _exchange(self, leaving: int, entering: int, row: Vector, column: Vector) -> None:
        pivot = column.pop(leaving)
        if step := self.values.pop(leaving, 0) / pivot:
            subtract(self.values, step, column)
            self.values[entering] = step
        if gain := self.gains.get(entering):
            subtract(self.gains, gain / pivot, row)
        self.basic ^= {leaving, entering}
        self._updates.append((leaving, entering, pivot, column))
        self.pivots += 1
        if len(self._updates) >= _PIVOTS_PER_FACTORISATION:
            self._factorise(self.basic)
