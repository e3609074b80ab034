"""The largest star, by branch and bound on the centre's labels, so that centres which agree so far share the work.

A row is the set of its literals: 2c if it has the commoner label of column c, else 2c + 1. The literals chosen so
far leave a core, the rows that have them all, and for each one the rows that lack it alone. The centre and all the
neighbours still to come are in the core.
"""

import numpy as np

from exactreg.engine.bitsets.words import (
    at,
    atomic_add,
    atomic_max,
    atomic_min,
    first_bits,
    lowest_bit,
    peek,
    popcount,
)
from exactreg.engine.bitsets.workers import BEST, LIMIT, NEXT, NODES, NONE, PAUSED, TOTAL, WORK
from exactreg.engine.compiled import kernel, step

_EVEN = 0x5555555555555555


@kernel
def literal_rows(columns: np.ndarray, rows: int) -> np.ndarray:
    """Entry (w, h) is word w of the literals of row h."""
    literals = np.zeros(((len(columns) + 31) >> 5, rows), np.int64)
    for column in range(len(columns)):
        ones = 0
        for word in range(columns.shape[1]):
            ones += popcount(columns[column, word])
        for row in range(rows):
            rare = (columns[column, row >> 6] >> (row & 63) & 1) ^ (2 * ones > rows)
            literals[column >> 5, row] |= 1 << (2 * (column & 31) + rare)
    return literals


@step
def _partition(literals: np.ndarray, literal: int, order: np.ndarray, begin: int, end: int) -> int:
    """Move the rows that have a literal to the front of a run, and say where they end."""
    middle = begin
    for place in range(begin, end):
        row = order[at(place)]
        order[at(place)] = order[at(middle)]
        order[at(middle)] = row
        middle += literals[at(literal >> 6), at(row)] >> (literal & 63) & 1
    return middle


@step
def _columns_in(literals: int) -> int:
    return popcount((literals | literals >> 1) & _EVEN)


@step
def _extending(literals: np.ndarray, word: int, order: np.ndarray, core: int, need: int, planes: np.ndarray) -> int:
    """The literals of a word that `need` rows of the core have and one lacks: 64 counters, a plane for each bit."""
    height = 0
    while 1 << height < need:
        height += 1
    for plane in range(height):
        planes[plane] = -(((1 << height) - need) >> plane & 1)
    enough, common = 0, -1
    for place in range(core):
        carry = literals[at(word), at(order[place])]
        common &= carry
        for plane in range(height):
            planes[plane], carry = planes[plane] ^ carry, planes[plane] & carry
        enough |= carry
    return enough & ~common


@kernel
def largest_star(
    literals: np.ndarray, rows: np.ndarray, known: int, ceiling: int, star: np.ndarray, control: np.ndarray, fuel: int
) -> int:
    """Look among some rows for stars larger than `known`, up to `ceiling`; returns NONE when done, or PAUSED.

    The best that this worker finds is left in `star`: its size, its centre, then pairs (column, neighbour).
    """
    words = len(literals)
    order = rows.copy()
    candidates = np.empty((ceiling + 1, words), np.int64)
    frame = np.empty((5, ceiling + 1), np.int64)
    # The core of level l is order[:core[l]]; the neighbours for its literal are order[core[l + 1]:ends[l]].
    core, ends, chosen, marks, remaining = frame[0], frame[1], frame[2], frame[3], frame[4]
    trail = np.empty((len(rows), 2), np.int64)  # the runs that have shrunk on this path, with their earlier ends
    planes = np.empty(64, np.int64)
    atomic_max(control, BEST, known)
    core[0], marks[0], remaining[0] = len(rows), 0, 0
    for word in range(words):
        candidates[0, word] = _extending(literals, word, order, len(rows), known + 1, planes)
        remaining[0] += popcount(candidates[0, word])
    control[TOTAL] = remaining[0]

    level, changes, passed, work, nodes, outcome = 0, 0, 0, 0, 0, NONE
    while True:
        best = peek(control, BEST)
        if best >= ceiling or peek(control, LIMIT) <= 0:
            break
        if work > fuel:
            outcome = PAUSED
            break
        while changes > marks[level]:
            changes -= 1
            ends[trail[changes, 0]] = trail[changes, 1]
        skip = 0
        if level == 0:
            task = atomic_add(control, NEXT, 1)
            if task >= remaining[0]:
                break
            skip, passed = task - passed, task + 1
        elif level + remaining[level] <= best or not remaining[level]:
            level -= 1
            continue

        word, literal = 0, 0
        for _ in range(skip + 1):
            while not candidates[level, word]:
                word += 1
            literal = 64 * word + lowest_bit(candidates[level, word])
            candidates[level, word] &= candidates[level, word] - 1
        if level and (literal & 1 or not candidates[level, word] >> (literal & 63) & 2):
            remaining[level] -= 1
        nodes += 1
        size = _partition(literals, literal, order, 0, core[level])
        chosen[level], ends[level], core[level + 1] = literal, core[level], size
        need, left = max(1, best - level), 0
        work += core[level] + 4 * size * (words - word)
        if level < best and size <= need:
            continue
        for other in range(words):
            later = candidates[level, other] if other >= word else 0
            if other == word:
                later &= ~first_bits((literal & 62) + 2)
            if later:
                later &= _extending(literals, other, order, size, need, planes)
            candidates[level + 1, other] = later
            left += _columns_in(later)

        # Every chosen literal must keep a neighbour; only the runs that have changed can rule out anything new.
        for earlier in range(level, -1, -1):
            if level + left < best:
                break
            begin, end = core[earlier + 1], ends[earlier]
            work += end - begin
            if earlier < level:
                middle = _partition(literals, literal, order, begin, end)
                if middle == end:
                    continue
                trail[changes, 0], trail[changes, 1] = earlier, end
                changes += 1
                ends[earlier] = end = middle
            left = 0
            for other in range(word, words):
                later, present = candidates[level + 1, other], 0
                if later:
                    for place in range(begin, end):
                        present |= literals[at(other), at(order[at(place)])]
                    candidates[level + 1, other] = later & present
                    left += _columns_in(later & present)
            work += (end - begin) * (words - word)
        if level + left < best:
            continue
        level += 1
        marks[level], remaining[level] = changes, left
        if level > best and atomic_max(control, BEST, level) < level:
            star[0], star[1] = level, order[0]
            for earlier in range(level):
                star[2 + 2 * earlier], star[3 + 2 * earlier] = chosen[earlier] >> 1, order[core[earlier + 1]]

    if peek(control, BEST) >= ceiling:
        atomic_min(control, LIMIT, 0)
    atomic_add(control, WORK, work)
    atomic_add(control, NODES, nodes)
    return outcome
