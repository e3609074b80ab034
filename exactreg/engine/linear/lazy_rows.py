"""A small linear programme with many rows, of which few matter, that is solved again and again."""

from collections.abc import Mapping, Sequence

import numpy as np
from flint import fmpq, fmpq_mat

from exactreg.engine.linear.elimination import dot
from exactreg.engine.linear.highs import FloatProgramme
from exactreg.engine.linear.programme import Optimum, maximize, proved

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
        self._solved = False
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
        self._bounds[: len(upper)] = floats(upper)
        self._floats.bound_rows([-np.inf] * len(upper), self._bounds)
        self._solved = self._floats.solve()
        return (self._floats.primal(), self._floats.dual()) if self._solved else None

    def solve(self) -> Optimum:
        """The exact optimum of the problem that was posed last."""
        chosen, optimum = self._at_basis()
        while not optimum or (broken := self._broken(optimum, chosen)):
            chosen = sorted({*range(self._always), *chosen, *(broken if optimum else ())})
            optimum = maximize(self._objective, *self._part(chosen), free=self._free)
        dual = [fmpq()] * len(self._rows)
        for place, price in zip(chosen, optimum.dual):
            dual[place] = price
        return Optimum(optimum.value, optimum.primal, dual)

    def _part(self, chosen: Sequence[int]) -> tuple[list[Row], list[fmpq]]:
        return [self._rows[i] for i in chosen], [self._upper[i] for i in chosen]

    def _at_basis(self) -> tuple[list[int], Optimum | None]:
        """The rows that are tight at HiGHS's vertex, and that vertex if it is proved optimal for them."""
        basic, count = np.zeros(sum(self._matrix.shape), bool), self._matrix.shape[1]
        if not (basis := self._solved and self._floats.basis()):
            return [], None
        basic[basis] = True
        columns, tight = np.flatnonzero(basic[:count]).tolist(), np.flatnonzero(~basic[count:]).tolist()
        (rows, upper), size = self._part(tight), len(tight)
        square = fmpq_mat(size, size, [row.get(j, 0) for row in rows for j in columns])
        try:
            amounts = square.solve(fmpq_mat(size, 1, upper)).entries()
            prices = square.transpose().solve(fmpq_mat(size, 1, [self._objective[j] for j in columns])).entries()
        except ZeroDivisionError:
            return tight, None
        primal = [fmpq()] * count
        for j, amount in zip(columns, amounts):
            primal[j] = amount
        return tight, proved(self._objective, rows, upper, (), self._free, primal, prices)

    def _broken(self, optimum: Optimum, chosen: Sequence[int]) -> list[int]:
        close = np.flatnonzero(self._matrix @ floats(optimum.primal) > self._bounds - NEARLY).tolist()
        point = dict(enumerate(optimum.primal))
        return [i for i in set(close) - set(chosen) if dot(self._rows[i], point) > self._upper[i]]
