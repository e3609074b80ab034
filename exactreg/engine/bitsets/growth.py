"""The columns on which the rows show the most patterns, by branch and bound."""

import numpy as np

from exactreg.engine.bitsets.words import at, atomic_add, atomic_max, peek
from exactreg.engine.bitsets.workers import BEST, LIMIT, NEXT, NODES, NONE, PAUSED, TOTAL, WORK
from exactreg.engine.compiled import kernel, step


@step
def _refine(cells: np.ndarray, column: np.ndarray, labels: int, finer: np.ndarray, slots: np.ndarray) -> int:
    """Number the parts into which a column cuts the cells, and count them. `slots` is zero before and after."""
    parts = 0
    for row in range(len(cells)):
        slot = at(cells[row] * labels + column[row])
        if not slots[slot]:
            parts += 1
            slots[slot] = parts
        finer[row] = slots[slot] - 1
    for row in range(len(cells)):
        slots[at(cells[row] * labels + column[row])] = 0
    return parts


@step
def _promise(cells: np.ndarray, count: int, column: np.ndarray, labels: int, cap: int, slots: np.ndarray) -> int:
    """The most patterns there can be with this column, if the later ones cut each part into at most `cap`."""
    for row in range(len(cells)):
        slots[at(cells[row] * labels + column[row])] += 1
    total = 0
    for slot in range(count * labels):
        total += min(slots[slot], cap)
        slots[slot] = 0
    return total


@kernel
def most_patterns(
    table: np.ndarray, labels: int, points: int, ceiling: int, record: np.ndarray, control: np.ndarray, fuel: int
) -> int:
    """Look for up to `points` columns, rows of `table`, with more patterns than control[BEST]; NONE when done.

    The best that this worker finds is left in `record`: the patterns, the number of columns, then the columns.
    """
    width, rows = table.shape
    cells = np.zeros((points + 1, rows), np.int32)
    slots = np.zeros(rows * labels, np.int32)
    candidates = np.empty((points + 1, width), np.int64)
    promises = np.empty((points + 1, width), np.int64)
    frame = np.zeros((4, points + 1), np.int64)
    length, chosen, caps, count = frame[0], frame[1], frame[2], frame[3]
    caps[0] = 1
    for left in range(points):
        caps[left + 1] = min(rows, caps[left] * labels)
    control[TOTAL] = width

    level, work, nodes, outcome = 0, 0, 0, NONE
    while peek(control, BEST) < ceiling and peek(control, LIMIT) > 0:
        if work > fuel:
            outcome = PAUSED
            break
        best = peek(control, BEST)
        if level == 0:
            column = atomic_add(control, NEXT, 1)
            if column > width - points:
                break
            length[0] = width - column - 1
            for place in range(length[0]):
                candidates[0, place] = width - 1 - place
        else:
            top = 0
            for place in range(length[level]):
                if promises[level, place] >= promises[level, top]:
                    top = place
            # A set that is short of `points` columns can be filled up, so it is met elsewhere or beaten.
            if length[level] < points - level or promises[level, top] <= best:
                level -= 1
                continue
            length[level] -= 1
            column, end = candidates[level, top], length[level]
            candidates[level, top], promises[level, top] = candidates[level, end], promises[level, end]
        nodes += 1
        chosen[level] = column
        parts = _refine(cells[level], table[column], labels, cells[level + 1], slots)
        level += 1
        count[level] = parts
        if parts > best and atomic_max(control, BEST, parts) < parts:
            record[0], record[1] = parts, level
            for earlier in range(level):
                record[2 + earlier] = chosen[earlier]
        if level == points:
            level -= 1
            continue
        kept, cap = 0, caps[points - level - 1]
        for place in range(length[level - 1]):
            other = candidates[level - 1, place]
            promise = _promise(cells[level], parts, table[other], labels, cap, slots)
            candidates[level, kept], promises[level, kept] = other, promise
            kept += promise > best
        length[level] = kept
        work += (length[level - 1] + 2) * (rows + parts * labels)
    atomic_add(control, WORK, work)
    atomic_add(control, NODES, nodes)
    return outcome
