"""Is a set of a given size shattered? The search behind the VC, pseudo- and fat-shattering dimensions.

Columns, literals and splits are as in `trees`. The splits chosen so far cut the rows into cells; with r
splits still to choose, another is a candidate only if it leaves 2^(r - 1) rows on each side in every cell. A task
fixes the first split, and then keeps one row of those that the candidates cannot tell apart.
"""

import numpy as np

from exactreg.engine.bitsets.words import (
    at,
    atomic_add,
    atomic_min,
    first_bits,
    lowest_bit,
    peek,
    popcount,
    squeeze,
)
from exactreg.engine.bitsets.workers import LIMIT, NEXT, NODES, NONE, PAUSED, TOTAL, WORK
from exactreg.engine.compiled import kernel, step

_FEW_CELLS = 64  # up to so many cells it pays to start with the smallest, which rule out the most candidates


def set_scratch(rows: int, splits: int, size: int, paired: bool) -> int:
    return 8 * splits * ((1 if paired else 2) * (rows // 64 + 2) + size + 4) + (16 * size + 100) * rows


@step
def _overlap(columns: np.ndarray, literal: int, mask: np.ndarray) -> int:
    flip, count = (literal & 1) - 1, 0
    for word in range(len(mask)):
        count += popcount((columns[at(literal >> 1), word] ^ flip) & mask[word])
    return count


@step
def _sort(splits: np.ndarray, scores: np.ndarray, many: int) -> None:
    """Shell's sort by rising score; numba's own takes seconds to compile."""
    gap = many
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for end in range(gap, many):
            split, score, place = splits[end], scores[end], end
            while place >= gap and scores[place - gap] > score:
                splits[place], scores[place] = splits[place - gap], scores[place - gap]
                place -= gap
            splits[place], scores[place] = split, score


@step
def _within(table: np.ndarray, start: int, places: np.ndarray, bits: np.ndarray, begin: int, end: int) -> int:
    """How many rows of a cell, which is never empty, are in the set at table[start:]."""
    count = popcount(table[at(start + places[at(begin)])] & bits[at(begin)])
    for piece in range(begin + 1, end):
        count += popcount(table[at(start + places[at(piece)])] & bits[at(piece)])
    return count


@step
def _rank(members: np.ndarray, count: int, ranked: np.ndarray) -> None:
    """List the cells of one level by rising size. Counting ranks has no branch to mispredict, unlike sorting."""
    for cell in range(count, 2 * count):
        rank = cell
        if count <= _FEW_CELLS:
            rank, own = count, members[cell] * 2 * count + cell
            for other in range(count, 2 * count):
                rank += members[at(other)] * 2 * count + other < own
        ranked[at(rank)] = cell


@step
def _keep_balanced(
    columns: np.ndarray,
    sides: np.ndarray,
    paired: bool,
    masks: np.ndarray,
    need: int,
    splits: np.ndarray,
    scores: np.ndarray,
    many: int,
) -> int:
    """Keep the splits with `need` rows on each side within every mask; a score is the least such count."""
    for cell in range(len(masks)):
        mask, size, kept = masks[cell], 0, 0
        for word in range(len(mask)):
            size += popcount(mask[word])
        for place in range(many):
            split = splits[place]
            high = _overlap(columns, sides[split, 1], mask)
            score = min(high, size - high if paired else _overlap(columns, sides[split, 0], mask))
            if score >= need:
                splits[kept], scores[kept] = split, min(score, scores[place]) if cell else score
                kept += 1
        many = kept
    return many


@step
def _drop_twins(
    columns: np.ndarray, sides: np.ndarray, paired: bool, splits: np.ndarray, mask: np.ndarray, spare: np.ndarray
) -> int:
    """Leave in the mask one row of each group that the splits treat alike, and count the rows dropped."""
    group, members, hits, moved, touched = spare[0], spare[1], spare[2], spare[3], spare[4]
    size, groups = 0, 1
    for word in range(len(mask)):
        size += popcount(mask[word])
    for row in range(len(group)):
        group[row] = hits[row] = 0
    members[0] = size
    for split in splits:
        for side in range(1 if paired else 0, 2):
            if groups >= size:
                return 0
            column, flip, many = sides[split, side] >> 1, (sides[split, side] & 1) - 1, 0
            for word in range(len(mask)):
                bits = (columns[column, word] ^ flip) & mask[word]
                while bits:
                    touched[many] = 64 * word + lowest_bit(bits)
                    hits[group[touched[many]]] += 1
                    many += 1
                    bits &= bits - 1
            for place in range(many):
                old = group[touched[place]]
                if hits[old]:
                    moved[old] = old
                    if hits[old] < members[old]:
                        moved[old], members[groups] = groups, hits[old]
                        members[old] -= hits[old]
                        groups += 1
                    hits[old] = 0
                group[touched[place]] = moved[old]
    for word in range(len(mask)):
        bits = mask[word]
        while bits:
            found = group[64 * word + lowest_bit(bits)]
            if hits[found]:
                mask[word] ^= bits & -bits
            hits[found] = 1
            bits &= bits - 1
    return size - groups


@kernel
def shattered_set(
    columns: np.ndarray,
    sides: np.ndarray,
    paired: bool,
    rows: int,
    size: int,
    found: np.ndarray,
    control: np.ndarray,
    fuel: int,
) -> int:
    """The first task that finds a shattered set of this size (at least 1), or NONE or PAUSED.

    Its splits are left in found[task]. `paired` promises that the two sides of every split are complements.
    """
    words, count = columns.shape[1], len(sides)
    halves = np.empty((2, words), np.int64)
    lists = np.empty((size + 4, count), np.int64)  # the candidates of each level, and three lists of the task
    order, local, scores = lists[size + 1], lists[size + 2], lists[size + 3]
    for word in range(words):
        halves[0, word] = first_bits(rows - 64 * word)
    for split in range(count):
        order[split] = split
    count = _keep_balanced(columns, sides, paired, halves[:1], 1 << (size - 1), order, scores, count)
    _sort(order, scores, count)
    control[TOTAL] = count - size + 1

    # A candidate's row of `table` has its high side on the two halves, then its low side unless that is implied.
    table = np.empty(count * (words + 1) * (1 if paired else 2), np.int64)
    spare = np.empty((5, 64 * words), np.int64)
    # A cell is a run of pieces, each a word's place and its bits. Cell i of level l is number 2^l + i.
    pieces = np.empty((2, size * rows + 2), np.int64)
    cells = np.empty((4, 1 << size), np.int64)
    places, bits, first, last, members, ranked = pieces[0], pieces[1], cells[0], cells[1], cells[2], cells[3]
    frame = np.empty((3, size + 1), np.int64)
    length, cursor, used = frame[0], frame[1], frame[2]

    work, nodes, outcome = count * words, 0, NONE
    while outcome == NONE:
        task = atomic_add(control, NEXT, 1)
        head = count - size - task  # the most balanced splits come first, as they are the likeliest to succeed
        if head < 0 or task >= peek(control, LIMIT):
            break
        if work > fuel:
            outcome = PAUSED
            break
        found[task, 0] = order[head]
        if size == 1:
            outcome = task
            break
        for half in range(2):
            literal = sides[order[head], 1 - half]
            for word in range(words):
                halves[half, word] = (columns[literal >> 1, word] ^ ((literal & 1) - 1)) & first_bits(rows - 64 * word)
        many, dropped = count - head - 1, 1
        for place in range(many):
            local[place] = order[head + 1 + place]
        while dropped and many >= size - 1 and peek(control, LIMIT) > task:
            work += 2 * many * words
            many = _keep_balanced(columns, sides, paired, halves, 1 << (size - 2), local, scores, many)
            dropped = 0
            if many >= size - 1 and size > 3:
                work += many * rows
                for half in range(2):
                    dropped += _drop_twins(columns, sides, paired, local[:many], halves[half], spare)
        if many < size - 1 or dropped:
            continue
        _sort(local, scores, many)

        span = 0
        for half in range(2):
            first[2 + half], members[2 + half] = span, 0
            for word in range(words):
                members[2 + half] += popcount(halves[half, word])
            for start in range(0, members[2 + half], 64):
                places[span], bits[span] = span, first_bits(members[2 + half] - start)
                span += 1
            last[2 + half] = span
        stride = span if paired else 2 * span
        for place in range(many):
            lists[1, place] = place * stride
            for side in range(1 if paired else 2):
                literal, start = sides[local[place], 1 - side], place * stride + side * span
                for half in range(2):
                    squeeze(columns[literal >> 1], 0, halves[half], words, table, start + first[2 + half])
                if not literal & 1:
                    for word in range(start, start + span):
                        table[word] = ~table[word]

        level, length[1], cursor[1], used[1] = 1, many, many - size + 2, span
        _rank(members, 2, ranked)
        while level:
            cursor[level] -= 1
            if cursor[level] < 0:
                level -= 1
                continue
            if level == size - 1:
                for earlier in range(1, size):
                    found[task, earlier] = local[lists[earlier, cursor[earlier]] // stride]
                outcome = task
                break
            if work > fuel or task >= peek(control, LIMIT):
                outcome = PAUSED
                break
            nodes += 1
            chosen, wanted, end = lists[level, cursor[level]], size - level - 1, used[level]
            need, source, offset, many = 1 << (wanted - 1), level, cursor[level] + 1, length[level] - cursor[level] - 1
            # Each new cell thins the candidates as soon as it is made, so that a hopeless choice makes only a few.
            for turn in range(2 << level, 4 << level):
                parent = ranked[at(turn >> 1)]
                cell, begin, total, kept = 2 * parent + (turn & 1), end, 0, 0
                flip = -(turn & 1) if paired else 0
                start = chosen if paired else chosen + (turn & 1) * span
                for piece in range(first[at(parent)], last[at(parent)]):
                    word = places[at(piece)]
                    part = bits[at(piece)] & (table[at(start + word)] ^ flip)
                    places[at(end)], bits[at(end)] = word, part
                    end += part != 0
                    total += popcount(part)
                first[at(cell)], last[at(cell)], members[at(cell)] = begin, end, total
                work += (many + 2) * (end - begin)
                for place in range(offset, offset + many):
                    start = lists[at(source), at(place)]
                    ones = _within(table, start, places, bits, begin, end)
                    zeros = total - ones if paired else _within(table, start + span, places, bits, begin, end)
                    lists[at(level + 1), at(kept)] = start
                    kept += min(ones, zeros) >= need
                source, offset, many = level + 1, 0, kept
                if many < wanted:
                    break
            if many >= wanted:
                level += 1
                length[level], cursor[level], used[level] = many, many - wanted + 1, end
                if wanted > 1:
                    _rank(members, 1 << level, ranked)
                    work += 2 << level

    if outcome >= 0:
        atomic_min(control, LIMIT, outcome)
    atomic_add(control, WORK, work)
    atomic_add(control, NODES, nodes)
    return outcome
