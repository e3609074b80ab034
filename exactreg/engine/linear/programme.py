"""Linear programmes over the rationals. HiGHS guesses a basis; exact arithmetic repairs it and proves it optimal."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from exactreg.engine.linear.elimination import BYTES_PER_ENTRY, Vector, dot, subtract
from exactreg.engine.linear.highs import FloatProgramme
from exactreg.engine.linear.simplex import Infeasible, Simplex, Unbounded
from exactreg.errors import InvalidInput
from exactreg.resources import checkpoint, reserve

__all__ = ["Infeasible", "Optimum", "Unbounded", "maximize", "proved", "reserve_programme"]

_REFINEMENTS = 6
# A few exact pivots cost less than another round of HiGHS and a new factorisation.
_FEW_FAULTS = 8
_HUGE = 10**9
# The interior-point method wins on large programmes of games, which are very degenerate.
_INTERIOR_FROM = 3000


@dataclass(frozen=True)
class Optimum:
    """`dual` has a price per row, at least 0 except for equalities; value = objective . primal = upper . dual."""

    value: fmpq
    primal: list[fmpq]
    dual: list[fmpq]


def reserve_programme(entries: float, advice: str = "") -> None:
    """Refuse a programme with so many rows, columns and coefficients in all, before it is written down."""
    reserve(4 * BYTES_PER_ENTRY * entries, "the linear programme", advice)


def maximize(
    objective: Sequence[fmpq],
    rows: Sequence[Mapping[int, fmpq]],
    upper: Sequence[fmpq],
    equalities: Collection[int] = (),
    free: Collection[int] = (),
) -> Optimum:
    """The maximum of objective . x where rows[i] . x <= upper[i] (== for i in `equalities`) and x >= 0 outside `free`.

    Raises `Infeasible` or `Unbounded`, on exact grounds too.

    >>> from flint import fmpq
    >>> from exactreg.engine.linear.programme import maximize
    >>> maximize([fmpq(1), fmpq(1)], [{0: fmpq(3), 1: fmpq(1)}, {0: fmpq(1), 1: fmpq(2)}], [fmpq(1), fmpq(1)])
    Optimum(value=3/5, primal=[1/5, 2/5], dual=[1/5, 2/5])
    """
    count = len(objective)
    if len(rows) != len(upper) or any(row and not 0 <= min(row) <= max(row) < count for row in rows):
        raise InvalidInput("a linear programme needs a bound for each row and a cost for each variable")
    reserve_programme(count + len(rows) + sum(map(len, rows)))
    simplex = Simplex(objective, rows, upper, equalities, free)
    simplex.start_from(_guess(simplex))
    for _ in range(_REFINEMENTS):
        if len(simplex.infeasible()) + len(simplex.improving()) <= _FEW_FAULTS or not (basis := _refined(simplex)):
            break
        simplex.start_from(basis)
    simplex.optimise()
    zero = fmpq(0)
    primal = [simplex.values.get(variable, zero) for variable in range(count)]
    dual = [-simplex.gains.get(count + row, zero) for row in range(len(rows))]
    if not (optimum := proved(objective, rows, upper, equalities, free, primal, dual)):
        raise AssertionError("the solution of a linear programme failed its check; please report this")
    return optimum


def proved(
    objective: Sequence[fmpq],
    rows: Sequence[Mapping[int, fmpq]],
    upper: Sequence[fmpq],
    equalities: Collection[int],
    free: Collection[int],
    primal: list[fmpq],
    dual: list[fmpq],
) -> Optimum | None:
    """The optimum, if both solutions are feasible and have one value. Nothing that found them is trusted."""
    equalities, free = set(equalities), set(free)
    gains, point = dict(enumerate(objective)), {j: amount for j, amount in enumerate(primal) if amount}
    value = dot(point, gains)
    for i, (row, bound, price) in enumerate(zip(rows, upper, dual)):
        if not i % 4096:
            checkpoint("checking the solution of a linear programme", i, len(rows))
        slack = bound - dot(row, point)
        if slack if i in equalities else slack < 0 or price < 0:
            return None
        if price:
            subtract(gains, price, row)
    if any(amount < 0 and j not in free for j, amount in point.items()):
        return None
    if any(gain if j in free else gain > 0 for j, gain in gains.items()):
        return None
    return Optimum(value, primal, dual) if value == sum(p * bound for p, bound in zip(dual, upper) if p) else None


def _float(number: fmpq) -> float:
    return float(number) if abs(number) < _HUGE else float(_HUGE if number > 0 else -_HUGE)


def _largest(numbers: Iterable[fmpq]) -> fmpq:
    return max(map(abs, numbers), default=fmpq(1))


def _load(programme: FloatProgramme, rows: Sequence[Vector], right: Vector, equal: Sequence[bool]) -> None:
    """Each row is scaled exactly first, since its numbers need not fit a double."""
    scales = [_largest(row.values()) for row in rows]
    upper = np.array([_float(right.get(place, 0) / scale) for place, scale in enumerate(scales)])
    programme.add_rows(
        np.cumsum([0, *map(len, rows)])[:-1],
        [variable for row in rows for variable in row],
        [float(entry / scale) for row, scale in zip(rows, scales) for entry in row.values()],
        np.where(equal, upper, -np.inf),
        upper,
    )


def _guess(simplex: Simplex) -> Iterable[int]:
    count, slacks = simplex.count, range(simplex.count, len(simplex.columns))
    if not count or not slacks:
        return slacks
    scale = _largest(simplex.costs.values())
    programme = FloatProgramme(
        [float(simplex.costs.get(variable, 0) / scale) for variable in range(count)],
        [-np.inf if variable in simplex.free else 0 for variable in range(count)],
    )
    rows = [{variable: entry for variable, entry in row.items() if variable < count} for row in simplex.rows]
    _load(programme, rows, simplex.right, [slack in simplex.fixed for slack in slacks])
    if len(rows) < _INTERIOR_FROM or not programme.solve(interior=True):
        programme.solve()
    return programme.basis() or slacks


def _refined(simplex: Simplex) -> list[int]:
    """A better basis, from the same programme seen from the current vertex with its faults magnified to size 1."""
    total = len(simplex.columns)
    primal_fault, dual_fault = _largest(simplex.infeasible().values()), _largest(simplex.improving().values())
    least = np.array([_float(-simplex.values.get(variable, 0) / primal_fault) for variable in range(total)])
    most = np.where([variable in simplex.fixed for variable in range(total)], least, np.inf)
    least[list(simplex.free)] = -np.inf
    gains = [_float(simplex.gains.get(variable, 0) / dual_fault) for variable in range(total)]
    programme = FloatProgramme(gains, least, most)
    _load(programme, simplex.rows, {}, [True] * len(simplex.rows))
    programme.start_from(simplex.basic, simplex.free)
    if not programme.solve():
        return []
    # HiGHS's own slack of a row stands for ours.
    return [variable if variable < total else variable - len(simplex.rows) for variable in programme.basis() or ()]
