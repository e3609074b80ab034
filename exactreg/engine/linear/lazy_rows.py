"""A small linear programme with many rows, of which few matter, that is solved again and again."""

from collections.abc import Mapping, Sequence

import numpy as np
from flint import fmpq

from exactreg.engine.linear.highs import FloatProgramme
from exactreg.engine.linear.programme import Optimum, maximize

# Far above the rounding error of a row whose numbers are of moderate size.
NEARLY = 1e-7

Row = Mapping[int, fmpq]


def floats(numbers: Sequence[fmpq]) -> np.ndarray:
    return np.array([float(number) for number in numbers])


class LazyRows:
    """Maximise over the given rows, which must bound every objective, and over those added later.

    Floats choose the added rows that enter the exact programme. Leaving one out relaxes it, so the dual is always
    feasible for the whole.
    """

    def __init__(self, variables: int, rows: Sequence[Row], upper: Sequence[fmpq], free: Sequence[int]) -> None:
        self._free, self._always = free, len(rows)
        self._floats = FloatProgramme(np.zeros(variables), [-np.inf if j in free else 0 for j in range(variables)])
        self._rows: list[Row] = []
        self._upper: list[fmpq] = []
        self._matrix, self._bounds = np.zeros((0, variables)), np.zeros(0)
        self._objective: Sequence[fmpq] = ()
        self._binding: list[int] = []
        self.add(rows, upper)

    def add(self, rows: Sequence[Row], upper: Sequence[fmpq]) -> None:
        if not rows:
            return
        dense, bounds = np.zeros((len(rows), self._matrix.shape[1])), floats(upper)
        for place, row in enumerate(rows):
            dense[place, list(row)] = floats(list(row.values()))
        places, columns = dense.nonzero()
        starts = np.searchsorted(places, np.arange(len(rows)))
        self._floats.add_rows(starts, columns, dense[places, columns], -np.inf, bounds)
        self._matrix, self._bounds = np.vstack([self._matrix, dense]), np.concatenate([self._bounds, bounds])
        self._rows += rows
        self._upper += upper

    def estimate(self, objective: Sequence[fmpq], upper: Sequence[fmpq] = ()) -> tuple[np.ndarray, np.ndarray] | None:
        """Pose the problem, with new bounds for the first rows. A primal and a dual in floats, if HiGHS finds them."""
        self._objective, self._upper[: len(upper)] = objective, upper
        self._floats.set_objective(floats(objective))
        self._floats.bound_rows([-np.inf] * len(upper), floats(upper))
        if not self._floats.solve():
            self._binding = []
            return None
        dual = self._floats.dual()
        self._binding = np.flatnonzero(dual).tolist()
        return self._floats.primal(), dual

    def solve(self) -> Optimum:
        """The exact optimum of the problem that was posed last."""
        chosen = sorted({*range(self._always), *self._binding})
        while True:
            rows, upper = [self._rows[i] for i in chosen], [self._upper[i] for i in chosen]
            optimum = maximize(self._objective, rows, upper, free=self._free)
            close = np.flatnonzero(self._matrix @ floats(optimum.primal) > self._bounds - NEARLY).tolist()
            broken = [
                i
                for i in sorted(set(close) - set(chosen))
                if sum(entry * optimum.primal[j] for j, entry in self._rows[i].items()) > self._upper[i]
            ]
            if not broken:
                dual = [fmpq()] * len(self._rows)
                for place, price in zip(chosen, optimum.dual):
                    dual[place] = price
                return Optimum(optimum.value, optimum.primal, dual)
            chosen += broken
