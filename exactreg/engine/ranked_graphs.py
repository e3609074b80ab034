"""Graphs that are never stored: their states are sorted vectors, and an edge is arithmetic on a rank."""

from functools import cached_property
from itertools import accumulate
from math import comb

import numpy as np

from exactreg.engine import ranked_kernels as kernels
from exactreg.engine.graph import Block, Graph, Place


class _RankedGraph(Graph):
    _length: int  # of a vector
    _highest: int  # entry

    @cached_property
    def _terms(self) -> np.ndarray:
        """terms[i, v] = C(v + i, i + 1). The vectors with entries up to any bound come first in this order."""
        rows = [list(range(self._highest + 2))]
        for _ in range(1, self._length):
            rows.append(list(accumulate(rows[-1])))
        return np.array(rows, np.int64)

    def _rank(self, vector: list[int]) -> int:
        return sum(comb(entry + i, i + 1) for i, entry in enumerate(vector))

    def _vectors(self, start: int, stop: int) -> np.ndarray:
        vectors = np.empty((stop - start, self._length), np.int64)
        kernels.sorted_vectors(self._terms, start, vectors, np.empty(self._length, np.int64))
        return vectors


class ExpertGraph(_RankedGraph):
    """Two labels, and a move for every way to split the hypotheses into those that lose `low` and `high`."""

    labels, stationary = 2, True
    keeps_idle = False  # the move on which all agree

    def __init__(self, experts: int, low: int, high: int, horizon: int) -> None:
        self.horizon, self.most_moves = horizon, 2 ** (experts - 1)
        self._length, self._highest, self._low, self._high = experts - 1, horizon // 2 + 1, low, high

    def _cap(self, t: int) -> int:
        """No gap exceeds the rounds played, and one beyond the rounds left is as good as one equal to them."""
        return min(t, self.horizon - t)

    def size(self, t: int) -> int:
        return comb(self._cap(t) + self._length, self._length)

    def shortened(self, horizon: int) -> "ExpertGraph":
        return ExpertGraph(self._length + 1, self._low, self._high, horizon)

    def block(self, t: int, start: int, stop: int) -> Block:
        moves = (stop - start) * self.most_moves
        offsets, gaps = np.empty(stop - start + 1, np.int64), np.empty(self._length, np.int64)
        targets, shifts = np.empty(2 * moves, np.uint32), np.empty(2 * moves, np.int8 if self._high < 128 else np.int64)
        kernels.expert_edges(
            self._terms, start, self._cap(t + 1), self._low, self._high, self.keeps_idle, offsets, targets, shifts, gaps
        )
        return Block(offsets, targets.reshape(-1, 2), shifts.reshape(-1, 2, 1))

    def coordinates(self, t: int, start: int, stop: int) -> np.ndarray:
        return np.pad(self._vectors(start, stop), ((0, 0), (1, 0)))[..., None] * (self._high - self._low)

    def origin(self) -> Place:
        return Place(0, (0,) * (self._length + 1))

    def follow(self, t: int, place: Place, vector: np.ndarray, phase: int) -> tuple[Place, list[int]]:
        totals = [gap + (loss == self._high) for gap, loss in zip(place.key, vector[:, 0].tolist())]
        least = min(totals)
        gaps = tuple(min(total - least, self._cap(t + 1)) for total in totals)
        return Place(self._rank(sorted(gaps)[1:]), gaps), [self._high if least else self._low]


class CountGraph(_RankedGraph):
    """The state is how often each distinct vector has been added."""

    stationary, targets_never_lower = False, True

    def __init__(self, vectors: np.ndarray, horizon: int) -> None:
        """vectors[move, label] are the things counted."""
        self.horizon = self._highest = horizon
        self.most_moves, self.labels = vectors.shape[:2]
        rows = vectors.reshape(-1, *vectors.shape[2:])
        self._slot_of: dict[bytes, int] = {}
        slots = [self._slot_of.setdefault(row.tobytes(), len(self._slot_of)) for row in rows]
        self._slots = np.array(slots, np.uint32)
        self.counted = rows[list(dict(zip(slots, range(len(slots)))).values())]
        self._length = max(1, len(self.counted) - 1)

    def size(self, t: int) -> int:
        return comb(t + len(self.counted) - 1, t)

    def block(self, t: int, start: int, stop: int) -> Block:
        targets = np.zeros((stop - start, len(self._slots)), np.uint32)
        if len(self.counted) > 1:
            kernels.count_edges(self._terms, start, self._slots, targets, np.empty((2, self._length + 1), np.int64))
        targets = targets.reshape(-1, self.labels)
        offsets = np.arange(0, len(targets) + 1, self.most_moves)
        return Block(offsets, targets, np.empty((len(targets), self.labels, 0), np.int64))

    def coordinates(self, t: int, start: int, stop: int) -> np.ndarray:
        return compositions(self._vectors(start, stop)[:, : len(self.counted) - 1], t)[:, None]

    def origin(self) -> Place:
        return Place(0, (0,) * (len(self.counted) - 1))

    def follow(self, t: int, place: Place, vector: np.ndarray, phase: int) -> tuple[Place, list[int]]:
        slot = self._slot_of[vector.tobytes()]
        totals = [total + (i >= slot) for i, total in enumerate(place.key)]
        return Place(self._rank(totals), tuple(totals)), []


def compositions(totals: np.ndarray, whole: int) -> np.ndarray:
    """The parts of a whole, from the running totals of all but the last."""
    parts = np.empty((len(totals), totals.shape[1] + 1), np.int64)
    parts[:, :-1], parts[:, -1] = totals, whole
    parts[:, 1:] -= totals
    return parts
