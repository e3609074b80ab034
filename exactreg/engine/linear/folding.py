"""Symmetry in a linear programme, found by colour refinement, so that each set of alike variables is one."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from flint import fmpq

from exactreg.engine.hashing import mixed
from exactreg.engine.linear.programme import Optimum, maximize, proved
from exactreg.resources import checkpoint


def _colours(keys: Any) -> np.ndarray:
    numbers: dict[Any, int] = {}
    return mixed(mixed(np.array([numbers.setdefault(key, len(numbers) + 1) for key in keys], np.uint64)))


def maximize_folded(
    objective: Sequence[fmpq],
    rows: Sequence[Mapping[int, fmpq]],
    upper: Sequence[fmpq],
    equalities: Collection[int] = (),
    free: Collection[int] = (),
) -> Optimum:
    """Like `maximize`, on the quotient by the coarsest equitable partition, which no symmetry can split.

    Hashes only suggest the partition: the solution is unfolded, and proved optimal for the whole programme.
    """
    equalities, free = set(equalities), set(free)
    row_of = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    column_of = np.array([column for row in rows for column in row], np.int64)
    entries = _colours((entry.p, entry.q) for row in rows for entry in row.values())
    columns = _colours((cost.p, cost.q, j in free) for j, cost in enumerate(objective))
    lines = _colours((bound.p, bound.q, i in equalities) for i, bound in enumerate(upper))
    before = -1
    while before < (count := len(np.unique(columns)) + len(np.unique(lines))):
        checkpoint("looking for symmetry")
        before, lines, columns = count, mixed(lines), mixed(columns)
        np.add.at(lines, row_of, mixed(mixed(columns[column_of]) + entries))
        np.add.at(columns, column_of, mixed(mixed(lines[row_of]) + entries))
    if 10 * count > 9 * (len(objective) + len(rows)):
        return maximize(objective, rows, upper, equalities, free)
    (variables, variable_of, widths), (kept, line_of, heights) = (
        [part.tolist() for part in np.unique(colours, True, True, True)[1:]] for colours in (columns, lines)
    )
    folded: list[dict[int, fmpq]] = [{} for _ in kept]
    for line, i in zip(folded, kept):
        for j, entry in rows[i].items():
            line[variable_of[j]] = line.get(variable_of[j], 0) + entry
    optimum = maximize(
        [objective[j] * width for j, width in zip(variables, widths)],
        folded,
        [upper[i] for i in kept],
        {line_of[i] for i in equalities},
        {variable_of[j] for j in free},
    )
    primal, dual = [optimum.primal[j] for j in variable_of], [optimum.dual[i] / heights[i] for i in line_of]
    return proved(objective, rows, upper, equalities, free, primal, dual) or maximize(
        objective, rows, upper, equalities, free
    )
