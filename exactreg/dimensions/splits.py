"""A class as the searches see it: the ways in which one context can part the hypotheses in two."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactreg.engine.bitsets.words import binary_splits, pack, to_int, to_words
from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import NumberLike, read_number
from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass, first_occurrences, require_class
from exactreg.resources import checkpoint, reserve

FEW_CONTEXTS = 8  # up to so many, repeated columns cost less than looking for them
HALF = Fraction(1, 2)
_BLOCK_CELLS = 1 << 22

Subclass = int | Iterable[int] | None  # the bits of an integer, positions of rows or a mask; None for all


def require_deterministic(
    hypotheses: FiniteClass, quantity: str, instead: str, may_be_partial: bool = False
) -> FiniteClass:
    if not require_class(hypotheses, may_be_partial=may_be_partial).is_deterministic:
        advice = f"use {instead}" if hypotheses.labels == 2 else "no dimension here applies to laws on 3 labels or more"
        raise InvalidInput(f"{quantity} needs a deterministic class, and this one has probabilities; {advice}")
    return hypotheses


def require_two_labels(hypotheses: FiniteClass, quantity: str, may_be_partial: bool = False) -> FiniteClass:
    if require_class(hypotheses, may_be_partial=may_be_partial).labels != 2:
        advice = "use littlestone_dimension or growth_function"
        if not hypotheses.is_deterministic:
            advice = "no dimension here applies to laws on 3 labels or more"
        raise InvalidInput(f"{quantity} needs two labels, and this class has {hypotheses.labels}; {advice}")
    return hypotheses


def require_binary(hypotheses: FiniteClass, quantity: str, instead: str, may_be_partial: bool = False) -> FiniteClass:
    require_two_labels(hypotheses, quantity, may_be_partial)
    return require_deterministic(hypotheses, quantity, instead, may_be_partial)


def read_margin(alpha: NumberLike, hypotheses: FiniteClass | None = None) -> Fraction:
    """Given the class, alpha may be irrational: it rises to the next half of a difference that two cells could have."""
    irrational = (isinstance(alpha, Value) or hasattr(alpha, "free_symbols")) and Value(alpha).fmpq is None
    if irrational and hypotheses is not None and Value(alpha) > 0:
        require_two_labels(hypotheses, "fat-shattering dimension")
        halves = 2 * math.lcm(*(cell.denominator for cell in hypotheses.palette))
        return Fraction(math.ceil(Value(alpha) * halves), halves)
    margin = read_number(alpha, "alpha")
    if margin <= 0:
        raise InvalidInput(f"alpha must be positive, not {brief(alpha)}; for a margin of 0 use pseudo_dimension")
    return margin


def read_rows(rows: Subclass, count: int) -> int:
    """Some of `count` rows as the bits of an integer."""
    if rows is None:
        return (1 << count) - 1
    if type(rows) is int:
        if rows >> count == 0:
            return rows
    else:
        given = np.asarray(rows if isinstance(rows, np.ndarray) or not np.iterable(rows) else list(rows))
        if given.dtype == bool and given.shape == (count,):
            return to_int(pack(given))
        if given.shape == (0,):
            return 0
        if given.dtype.kind in "iu" and given.ndim == 1 and given.min() >= 0 and given.max() < count:
            return to_int(pack(np.bincount(given.astype(np.intp), minlength=count) > 0))
    raise InvalidInput(f"rows must be positions below {count}, a mask, or the bits of an integer, not {brief(rows)}")


@dataclass
class Splits:
    """`sides[s]` are the literals of split s, in the sense of `engine.bitsets.trees`, and `contexts[s]` its context.

    `codes[s]` are its two labels or, for real values, the codes of the largest value below and the least above.
    """

    rows: int
    columns: np.ndarray
    sides: np.ndarray
    contexts: Sequence[int]
    codes: np.ndarray | None = None  # None in a binary class, where they are always 0 and 1

    def codes_of(self, split: int) -> list[int]:
        return [0, 1] if self.codes is None else self.codes[split].tolist()

    def threshold(self, split: int, palette: Sequence[Fraction]) -> Fraction:
        low, high = self.codes_of(split)
        return (palette[low] + palette[high]) / 2

    def parts(self, split: int, members: int) -> list[int]:
        """The members on the low side and on the high side."""
        return [members & (to_int(self.columns[side >> 1]) ^ ((side & 1) - 1)) for side in self.sides[split].tolist()]

    def as_words(self, members: int) -> np.ndarray:
        return to_words(members, self.columns.shape[1])

    def ceiling(self, rows: int) -> int:
        """No shattered set or tree among so many rows is larger."""
        return min(rows.bit_length() - 1, len(self.sides))


def label_splits(hypotheses: FiniteClass) -> Splits:
    """The splits of a deterministic class: a context and two labels that occur there."""
    if hypotheses.is_binary:
        return _binary(hypotheses)
    builder = _Builder(hypotheses)
    for context, column in enumerate(builder.table):
        present = np.unique(column[column < hypotheses.labels])
        pairs = np.column_stack(np.triu_indices(len(present), 1))
        builder.add(context, np.equal, present, 2 * pairs + 1, present[pairs])
    return builder.splits()


def _binary(hypotheses: FiniteClass) -> Splits:
    rows, width = len(hypotheses), len(hypotheses.contexts)
    if width <= FEW_CONTEXTS:
        columns, sides = binary_splits(hypotheses.bits, width)
        return Splits(rows, columns, sides, range(width))
    reserve(3 * width * (rows // 8 + 40), "the columns of the class")
    columns, sides = binary_splits(hypotheses.bits, width)
    # Complement the columns that hold the first row, so that mirrored ones look alike.
    kept = first_occurrences((columns ^ -(columns[:, :1] & 1)) & pack(np.ones(rows, bool)))
    return Splits(rows, columns[kept], sides[: len(kept)], kept)


def partners(values: Sequence[Fraction], gap: Fraction, strictly: bool = False) -> np.ndarray:
    """For each of some rising values, the position of the first that exceeds it by the gap, or else their number."""
    found, high = [], 0
    for value in values:
        goal = value + gap
        while high < len(values) and (values[high] <= goal if strictly else values[high] < goal):
            high += 1
        found.append(high)
        if len(found) % 4096 == 0:
            checkpoint("comparing the values of the class", len(found), len(values))
    return np.array(found)


def margin_splits(hypotheses: FiniteClass, alpha: Fraction) -> Splits:
    """The splits of a real-valued class with a margin of alpha on each side; for 0, with any positive margin."""
    if hypotheses.is_binary and alpha <= HALF:
        return _binary(hypotheses)
    partner = partners(hypotheses.palette, 2 * alpha, strictly=not alpha)
    builder = _Builder(hypotheses)
    for context, column in enumerate(builder.table):
        present = np.unique(column)
        high = np.searchsorted(present, partner[present])
        # Of the splits that have one high side, the one with the largest low side serves for all.
        low = np.flatnonzero(high < np.append(high[1:], len(present)))
        cuts, places = np.unique(np.concatenate((low + 1, high[low])), return_inverse=True)
        sides = 2 * places.reshape(2, -1).T + (0, 1)
        builder.add(context, np.greater_equal, present[cuts], sides, present[np.column_stack((low, high[low]))])
    return builder.splits()


class _Builder:
    def __init__(self, hypotheses: FiniteClass) -> None:
        self.table, self.rows = hypotheses.partial_codes.T, len(hypotheses)
        self.columns = [np.zeros((0, (self.rows + 63) // 64), np.int64)]
        self.sides, self.codes = [np.zeros((0, 2), np.int64)], [np.zeros((0, 2), np.int64)]
        self.contexts: list[int] = []
        self.width = 0
        self.seen: set[bytes] = set()

    def add(self, context: int, relation: np.ufunc, cuts: np.ndarray, sides: np.ndarray, codes: np.ndarray) -> None:
        """Add a column for each cut, of the rows whose code is so related to it, and splits over these columns."""
        column = np.ascontiguousarray(self.table[context])
        if not len(sides) or column.tobytes() in self.seen:
            return
        self.seen.add(column.tobytes())
        size = (self.width + len(cuts)) * (self.rows // 4 + 16) + 80 * (len(self.contexts) + len(sides))
        reserve(size, "the table of the ways to split the class", "a class with fewer distinct values needs less")
        step = max(1, _BLOCK_CELLS // self.rows)
        for start in range(0, len(cuts), step):
            checkpoint("listing the ways to split the class", context, len(self.table))
            self.columns.append(pack(relation(column, cuts[start : start + step, None])))
        self.sides.append(sides + 2 * self.width)
        self.codes.append(codes)
        self.contexts += [context] * len(sides)
        self.width += len(cuts)

    def splits(self) -> Splits:
        columns, sides, codes = map(np.concatenate, (self.columns, self.sides, self.codes))
        return Splits(self.rows, columns, np.ascontiguousarray(sides), self.contexts, codes)
