"""Is a tree of a given depth shattered? The search behind the Littlestone and sequential fat-shattering dimensions.

Column c is a set of rows; literal 2c + 1 stands for it and 2c for its complement. A split is a pair of disjoint
literals. A version space is known by the literals that hold all of it, a key that is short and that stays the same
when the columns are squeezed down to the rows that are left. Finding that key takes a pass over the columns, so a
short key is tried first: the parent's with one literal more.
"""

import numpy as np

from exactreg.engine.bitsets.memo import CAPACITY, ENTRIES, UNBOUNDED, recall, remember
from exactreg.engine.bitsets.words import (
    at,
    atomic_add,
    atomic_min,
    atomic_swap,
    first_bits,
    peek,
    popcount,
    squeeze,
)
from exactreg.engine.bitsets.workers import FULL, LIMIT, NEXT, NODES, NONE, PAUSED, TOTAL, WORK
from exactreg.engine.compiled import kernel, step

_OPEN, _DEEP, _SHALLOW = 0, 1, 2  # what is known of a literal: whether its rows shatter the rest of the tree
# The fields of a level. BASE is where its columns start in the arena, or -1 while they are the caller's.
_SIZE, _WORDS, _BASE, _FREE, _COLUMNS, _SPLITS, _CANDIDATES, _CURRENT = range(8)
_WORTH_A_LOOKUP = 256  # words that counting the columns would read


def key_words(columns: int) -> int:
    return (columns + 31) >> 5


def tree_scratch(columns: int, words: int, splits: int, depth: int) -> int:
    return 16 * columns * words + (depth + 2) * (11 * columns + 12 * splits + 8 * words)


@step
def _count(
    matrix: np.ndarray, base: int, words: int, mask: np.ndarray, live: np.ndarray, many: int, counts: np.ndarray
) -> None:
    for place in range(many):
        start, ones = base + live[place] * words, 0
        for word in range(words):
            ones += popcount(matrix[at(start + word)] & mask[word])
        counts[at(live[place])] = ones


@step
def _size(literal: int, counts: np.ndarray, level: int, size: int) -> int:
    ones = counts[at(level), at(literal >> 1)]
    return ones if literal & 1 else size - ones


@kernel
def is_version_space(columns: np.ndarray, rows: np.ndarray, everything: np.ndarray) -> bool:
    """Whether some rows are an intersection of literals, as the keys of the memo assume."""
    closure = everything.copy()
    for column in range(len(columns)):
        inside, outside = 0, 0
        for word in range(len(rows)):
            inside |= rows[word] & columns[column, word]
            outside |= rows[word] & ~columns[column, word]
        if not inside or not outside:
            for word in range(len(rows)):
                closure[word] &= columns[column, word] if inside else ~columns[column, word]
    extra = 0
    for word in range(len(rows)):
        extra |= closure[word] ^ rows[word]
    return extra == 0


@kernel
def shattered_root(
    columns: np.ndarray,
    sides: np.ndarray,
    separable: bool,
    rows: np.ndarray,
    depth: int,
    memo: np.ndarray,
    control: np.ndarray,
    fuel: int,
) -> int:
    """A split at the root of a tree of this depth (at least 1) that the rows shatter, or NONE, PAUSED or FULL.

    `separable` promises that a split parts any two rows. The control array ends in a claim for each split.
    """
    width, words = columns.shape
    levels, key_length, claims = depth + 2, (width + 31) >> 5, len(control) - len(sides)
    given = columns.reshape(width * words)
    arena = np.empty(2 * width * words, np.int64)
    keys = np.zeros(2 * levels * key_length, np.int64)  # of the levels, then their short keys
    frame = np.zeros((levels, 8), np.int64)
    masks = np.empty((levels, words), np.int64)
    live = np.empty((levels, width), np.int32)
    counts = np.empty((levels, width), np.int32)
    splits = np.empty((levels, len(sides)), np.int32)
    candidates = np.empty((levels, len(sides)), np.int32)
    balance = np.empty((levels, len(sides)), np.int32)
    known = np.empty((levels, 2 * width), np.int8)

    # Level 0 stands for the whole table, level 1 for the rows asked about.
    frame[0, _WORDS], frame[0, _BASE], frame[0, _COLUMNS], frame[0, _SPLITS] = words, -1, width, len(sides)
    for column in range(width):
        live[0, column] = column
    for split in range(len(sides)):
        splits[0, split] = split
    for word in range(words):
        masks[1, word] = rows[word]
        frame[1, _SIZE] += popcount(rows[word])

    level, entering, work, nodes, outcome = 1, True, 0, 0, PAUSED
    while work < fuel and peek(control, LIMIT) > 0:
        left, size, verdict = depth + 1 - level, frame[level, _SIZE], _OPEN
        if entering:
            entering, up = False, level - 1
            words, base, many = frame[up, _WORDS], frame[up, _BASE], frame[up, _COLUMNS]
            nodes += 1
            work += many * (words + 4) + frame[up, _SPLITS]
            if base < 0:
                _count(given, 0, words, masks[level], live[up], many, counts[level])
            else:
                _count(arena, base, words, masks[level], live[up], many, counts[level])

            need, kept, chosen = 1 << (left - 1), 0, 0
            for place in range(frame[up, _SPLITS]):
                split = splits[at(up), place]
                low, high = sides[at(split), 0], sides[at(split), 1]
                smaller = min(_size(low, counts, level, size), _size(high, counts, level, size))
                splits[at(level), at(kept)] = candidates[at(level), at(chosen)] = split
                balance[at(level), at(chosen)] = smaller
                kept += smaller > 0
                chosen += smaller >= need
            frame[level, _SPLITS], frame[level, _CANDIDATES], frame[level, _CURRENT] = kept, chosen, -1
            easy = left == 1 or (left == 2 and separable)
            if level == 1:
                control[TOTAL] = chosen
            if not chosen:
                verdict = _SHALLOW
            elif easy and level > 1:
                verdict = _DEEP
            else:
                key, kept = level * key_length, 0
                for word in range(key_length):
                    keys[key + word] = keys[key - key_length + word]
                for place in range(many):
                    column = live[at(up), place]
                    ones = counts[at(level), at(column)]
                    if ones == 0 or ones == size:
                        keys[key + (column >> 5)] |= 1 << (2 * (column & 31) + (ones > 0))
                    else:
                        live[at(level), at(kept)] = column
                        kept += 1
                        known[at(level), at(2 * column)] = known[at(level), at(2 * column + 1)] = (
                            _DEEP if easy else _OPEN
                        )
                lower, upper = recall(memo, keys, key, key_length)
                if upper < left:
                    verdict = _SHALLOW
                elif lower >= left and level > 1:
                    verdict = _DEEP
                else:
                    free, fewer = frame[up, _FREE], (size + 63) >> 6
                    if 3 * fewer <= 2 * words and chosen > 1 and not easy:
                        source, mask = given if base < 0 else arena, masks[level]
                        for place in range(kept):
                            column = live[level, place]
                            squeeze(source, max(base, 0) + column * words, mask, words, arena, free + column * fewer)
                        work += 2 * kept * words
                        words, base, free = fewer, free, free + width * fewer
                        for word in range(words):
                            mask[word] = first_bits(size - 64 * word)
                    frame[level, _WORDS], frame[level, _BASE], frame[level, _FREE] = words, base, free
                    frame[level, _COLUMNS] = kept

        if verdict == _OPEN:
            split = frame[level, _CURRENT]
            if split < 0 or known[level, sides[split, 0]] == _SHALLOW or known[level, sides[split, 1]] == _SHALLOW:
                # Drop the splits that have failed, and take the most balanced of the others.
                kept, split, most = 0, -1, 0
                for place in range(frame[level, _CANDIDATES]):
                    other, smaller = candidates[at(level), place], balance[at(level), place]
                    low, high = sides[at(other), 0], sides[at(other), 1]
                    if (known[at(level), at(low)] | known[at(level), at(high)]) & _SHALLOW:
                        continue
                    if level == 1 and peek(control, claims + other):
                        continue
                    candidates[at(level), at(kept)], balance[at(level), at(kept)] = other, smaller
                    kept += 1
                    if smaller > most:
                        split, most = other, smaller
                work += frame[level, _CANDIDATES]
                frame[level, _CANDIDATES] = kept
                if level == 1 and split >= 0:
                    if atomic_swap(control, claims + split, 1):
                        continue
                    control[NEXT] = control[TOTAL] - kept + 1
                frame[level, _CURRENT] = split
            if split < 0:
                verdict = _SHALLOW
            else:
                literal, second = sides[split, 0], sides[split, 1]
                if known[level, literal] == _DEEP or (
                    known[level, second] == _OPEN
                    and _size(second, counts, level, size) < _size(literal, counts, level, size)
                ):
                    literal = second
                if known[level, literal] == _OPEN:
                    words, base, flip = frame[level, _WORDS], frame[level, _BASE], (literal & 1) - 1
                    if frame[level, _COLUMNS] * words >= _WORTH_A_LOOKUP:
                        key = (levels + level) * key_length
                        for word in range(key_length):
                            keys[key + word] = keys[level * key_length + word]
                        keys[key + (literal >> 6)] |= 1 << (literal & 63)
                        lower, upper = recall(memo, keys, key, key_length)
                        if upper < left - 1 or lower >= left - 1:
                            known[level, literal] = _DEEP if lower >= left - 1 else _SHALLOW
                            continue
                    start = max(base, 0) + (literal >> 1) * words
                    for word in range(words):
                        inside = given[start + word] if base < 0 else arena[start + word]
                        masks[level + 1, word] = masks[level, word] & (inside ^ flip)
                    frame[level + 1, _SIZE] = _size(literal, counts, level, size)
                    level, entering = level + 1, True
                    continue
                verdict = _DEEP
            if level > 1:
                lower, upper = (left, UNBOUNDED) if verdict == _DEEP else (0, left - 1)
                remember(memo, keys, level * key_length, key_length, lower, upper)

        if level == 1:
            outcome = frame[1, _CURRENT] if verdict == _DEEP else NONE
            break
        # Depth passes to every literal that holds these rows, and its lack to every literal within them.
        level -= 1
        outer = frame[level, _SIZE]
        if frame[level, _COLUMNS] * frame[level, _WORDS] >= _WORTH_A_LOOKUP:
            lower, upper = (left, UNBOUNDED) if verdict == _DEEP else (0, left - 1)
            remember(memo, keys, (levels + level) * key_length, key_length, lower, upper)
        if peek(memo, ENTRIES) > memo[CAPACITY]:
            outcome = FULL
            break
        for place in range(frame[level, _COLUMNS]):
            column = live[at(level), place]
            ones, all_ones = counts[at(level + 1), at(column)], counts[at(level), at(column)]
            if ones == (size if verdict == _DEEP else all_ones):
                known[level, 2 * column + 1] = verdict
            if size - ones == (size if verdict == _DEEP else outer - all_ones):
                known[level, 2 * column] = verdict

    if outcome >= 0 or outcome == FULL:
        atomic_min(control, LIMIT, 0)
    atomic_add(control, WORK, work)
    atomic_add(control, NODES, nodes)
    return outcome
