"""Kernels that grow a graph whose states are vectors of integers, kept in a hash table."""

import numpy as np
from numpy import ndarray

from exactreg.engine.compiled import lean_kernel, step

_LOW = (1 << 32) - 1


@step
def _advance(
    source: ndarray,
    s: int,
    vectors: ndarray,
    v: int,
    dead: int,
    cap: int,
    normalise: bool,
    row: ndarray,
    shift: ndarray,
) -> None:
    coordinates = len(shift)
    for p in range(coordinates):
        least = dead
        for i in range(p, len(row), coordinates):
            at = np.uint32(i)
            total = dead if source[s, at] == dead or vectors[v, at] == dead else source[s, at] + vectors[v, at]
            row[at] = total
            least = min(least, total)
        shift[p] = least if normalise else 0
        if normalise:
            for i in range(p, len(row), coordinates):
                at = np.uint32(i)
                gap = row[at] - least
                # With no round left every state has the same value, so all become one.
                row[at] = 0 if cap == 0 else dead if row[at] == dead or gap >= cap else gap


@step
def _level_twins(row: ndarray, twins: ndarray) -> None:
    for h in range(len(twins)):
        row[twins[h]] = min(row[twins[h]], row[h])
    for h in range(len(twins)):
        row[h] = row[twins[h]]


@step
def _sort_groups(row: ndarray, leaders: ndarray, coordinates: int) -> None:
    for h in range(1, len(leaders)):
        at = h * coordinates
        while at > leaders[h] * coordinates:
            p = 0
            while p < coordinates - 1 and row[at + p] == row[at + p - coordinates]:
                p += 1
            if row[at + p] >= row[at + p - coordinates]:
                break
            for i in range(at, at + coordinates):
                row[i], row[i - coordinates] = row[i - coordinates], row[i]
            at -= coordinates


@step
def _least_image(row: ndarray, renamings: ndarray, spare: ndarray) -> None:
    best = 0
    for other in range(1, len(renamings)):
        for i in range(len(row)):
            own, least = row[renamings[np.uint32(other), i]], row[renamings[np.uint32(best), i]]
            if own != least:
                best = other if own < least else best
                break
    for place in range(len(row)):
        spare[place] = row[renamings[best, place]]
    for place in range(len(row)):
        row[place] = spare[place]


@step
def _tag(row: ndarray, salt: int) -> int:
    """Only the low 64 bits of a product are ever read, so it is the same whether or not that overflows."""
    mixed = np.int64(salt)
    for i in range(len(row)):
        mixed = np.int64((mixed + row[i]) * 0x2545F4914F6CDD1D)
        mixed ^= mixed >> 29 & 0x7FFFFFFFF
    return mixed * 0x5851F42D4C957F2D >> 32 & _LOW  # type: ignore[return-value]


@step
def _slot(
    table: ndarray, states: ndarray, phases: ndarray, row: ndarray, phase: int, tag: int, low: int, high: int
) -> int:
    """The slot of the state equal to `row` among low .. high - 1, or the empty slot where it belongs.

    A slot holds 32 bits of the hash above the state's number plus one.
    """
    slot = tag & (len(table) - 1)
    while table[slot]:
        state = (table[slot] & _LOW) - 1
        if (table[slot] >> 32) & _LOW == tag and low <= state < high and phases[state] == phase:
            differences = 0
            for i in range(len(row)):
                differences |= states[state, i] ^ row[i]
            if not differences:
                break
        slot = (slot + 1) & (len(table) - 1)
    return slot


@lean_kernel
def rehash(old: ndarray, table: ndarray) -> None:
    for entry in old:
        if entry:
            slot = (entry >> 32) & (len(table) - 1)
            while table[slot]:
                slot = (slot + 1) & (len(table) - 1)
            table[slot] = entry


@lean_kernel
def expand(
    first: int, last: int, count: int, low: int, cap: int, dead: int, normalise: bool, merge: bool,
    vectors: ndarray, leaders: ndarray, renamings: ndarray, twins: ndarray, first_offer: ndarray, offered: ndarray,
    following: ndarray, swaps: ndarray, states: ndarray, phases: ndarray, table: ndarray, offsets: ndarray,
    targets: ndarray, shifts: ndarray, row: ndarray, spare: ndarray, recent: ndarray,
) -> int:  # fmt: skip
    """List the moves of the states first .. last - 1, and return the new number of states.

    Only states from `low` on are looked up. The caller has made room for every edge to find a new state.
    """
    labels, coordinates = shifts.shape[1:]
    move = offsets[first]
    for s in range(first, last):
        for offer in range(first_offer[phases[s]], first_offer[phases[s] + 1]):
            if len(swaps) and swaps[offer] and _ties_with_the_last(states, s, swaps[offer], coordinates):
                continue
            signature = 0
            for y in range(labels):
                _advance(states, s, vectors, offered[offer] * labels + y, dead, cap, normalise, row, shifts[move, y])
                if len(twins):
                    _level_twins(row, twins)
                if len(leaders):
                    _sort_groups(row, leaders, coordinates)
                if len(renamings) > 1:
                    _least_image(row, renamings, spare)
                phase = following[offer, y]
                tag = _tag(row, phase + (low << 32))
                slot = _slot(table, states, phases, row, phase, tag, low, count)
                if not table[slot]:
                    for i in range(len(row)):
                        states[count, i] = row[i]
                    phases[count] = phase
                    count += 1
                    table[slot] = np.int64(tag << 32) | count
                targets[move, y] = (table[slot] & _LOW) - 1
                signature += tag
            signature &= len(recent) - 1
            twin = recent[signature]
            if not (merge and offsets[s] <= twin < move and _same_move(targets, shifts, twin, move)):
                recent[signature] = move
                move += 1
        offsets[s + 1] = move
    return count


@step
def _ties_with_the_last(states: ndarray, s: int, hypothesis: int, coordinates: int) -> bool:
    differences = 0
    for i in range(hypothesis * coordinates, (hypothesis + 1) * coordinates):
        differences |= states[s, i] ^ states[s, i - coordinates]
    return not differences


@step
def _same_move(targets: ndarray, shifts: ndarray, a: int, b: int) -> bool:
    """Equal edge for edge, with the labels in order or reversed."""
    labels, coordinates = shifts.shape[1:]
    forwards = backwards = True
    for y in range(labels):
        forwards &= targets[a, y] == targets[b, y]
        backwards &= targets[a, y] == targets[b, labels - 1 - y]
        for p in range(coordinates):
            forwards &= shifts[a, y, p] == shifts[b, y, p]
            backwards &= shifts[a, y, p] == shifts[b, labels - 1 - y, p]
    return forwards or backwards


@lean_kernel
def follow(
    source: ndarray, vector: ndarray, phase: int, low: int, high: int, cap: int, dead: int, normalise: bool,
    leaders: ndarray, renamings: ndarray, states: ndarray, phases: ndarray, table: ndarray,
    twins: ndarray, rows: ndarray, shift: ndarray,
) -> int:  # fmt: skip
    """Put the vector after one round in rows[0], and return the number of its state."""
    _advance(source, 0, vector, 0, dead, cap, normalise, rows[0], shift)
    _level_twins(rows[0], twins)
    for i in range(rows.shape[1]):
        rows[1, i] = rows[0, i]
    _sort_groups(rows[1], leaders, len(shift))
    if len(renamings) > 1:
        _least_image(rows[1], renamings, rows[2])
    tag = _tag(rows[1], phase + (low << 32))
    return (table[_slot(table, states, phases, rows[1], phase, tag, low, high)] & _LOW) - 1
