"""Graphs that are never stored: their states are sorted vectors, and an edge is arithmetic on a rank."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from itertools import accumulate, count, product
from math import comb

import numpy as np

from exactreg.engine.graphs import ranked_kernels as kernels
from exactreg.engine.graphs.layers import Block, Graph, Place

_FEW_EDGES, _FEW_ROUNDS = 4096, 12
_LONGEST_COUNT = 500  # factors of a binomial. With more it is far too large in any case, and slow to compute


def _terms(length: int, highest: int) -> np.ndarray:
    """terms[i, v] = C(v + i, i + 1). The vectors with entries up to any bound come first in this order."""
    rows = [list(range(highest + 2))]
    for _ in range(1, length):
        rows.append(list(accumulate(rows[-1])))
    return np.array(rows, np.int64)


def _rank(vector: list[int]) -> int:
    return sum([comb(entry + i, i + 1) for i, entry in enumerate(vector)])


class GapGraph(Graph):
    """Two labels, and every move splits the hypotheses into those that lose `low` and those that lose `high`."""

    labels, stationary = 2, True

    def __init__(self, hypotheses: int, low: int, high: int, horizon: int) -> None:
        self.horizon, self._hypotheses, self._low, self._high = horizon, hypotheses, low, high

    def _cap(self, t: int) -> int:
        """No gap exceeds the rounds played, and one beyond the rounds left is as good as one equal to them."""
        return min(t, self.horizon - t)

    @abstractmethod
    def _state(self, t: int, gaps: tuple[int, ...]) -> int: ...

    def _edge_arrays(self, states: int) -> tuple[np.ndarray, np.ndarray]:
        edges = self.labels * states * self.most_moves
        return np.empty(edges, np.uint32), np.empty(edges, np.int8 if self._high < 128 else np.int64)

    def coordinates(self, t: int, start: int, stop: int) -> np.ndarray:
        assert t == self.horizon, "only in the last layer are all gaps capped at 0"
        return np.zeros((1, self._hypotheses, 1), np.int64)

    def origin(self) -> Place:
        return Place(0, (0,) * self._hypotheses)

    def follow(self, t: int, place: Place, vector: np.ndarray, phase: int) -> tuple[Place, list[int]]:
        totals = [gap + (loss == self._high) for gap, loss in zip(place.key, vector[:, 0].tolist())]
        least = min(totals)
        cap = self._cap(t + 1)
        gaps = tuple([total - least if total - least < cap else cap for total in totals])
        return Place(self._state(t + 1, gaps), gaps), [self._high if least else self._low]


class ExpertGraph(GapGraph):
    """A move for every split."""

    keeps_idle = False  # the move on which all agree

    def __init__(self, experts: int, low: int, high: int, horizon: int) -> None:
        super().__init__(experts, low, high, horizon)
        self.most_moves, self._length = 2 ** (experts - 1), experts - 1

    @cached_property
    def _terms(self) -> np.ndarray:
        return _terms(self._length, self.horizon // 2 + 1)

    def size(self, t: int) -> int:
        return comb(self._cap(t) + self._length, self._length)

    def shortened(self, horizon: int) -> "ExpertGraph":
        return ExpertGraph(self._hypotheses, self._low, self._high, horizon)

    def block(self, t: int, start: int, stop: int) -> Block:
        offsets, gaps = np.empty(stop - start + 1, np.int64), np.empty(self._length, np.int64)
        targets, shifts = self._edge_arrays(stop - start)
        kernels.expert_edges(
            self._terms, start, self._cap(t + 1), self._low, self._high, self.keeps_idle, offsets, targets, shifts, gaps
        )
        return Block(offsets, targets.reshape(-1, 2), shifts.reshape(-1, 2, 1))

    def _state(self, t: int, gaps: tuple[int, ...]) -> int:
        return _rank(sorted(gaps)[1:])


class HedgeGraph(ExpertGraph):
    """One move, whose labels are all the vectors of losses in {0, 1}, in lexicographic order."""

    keeps_idle = True

    def __init__(self, experts: int, horizon: int) -> None:
        super().__init__(experts, 0, 1, horizon)
        self.labels, self.most_moves = 2**experts, 1

    @cached_property
    def _edge_of(self) -> np.ndarray:
        """[pattern of ties, label]: which edge of the experts' game it is. The leader's loss is that game's label,
        and its move counts those with the other loss in each run of equal gaps, the first run in the lowest place."""
        vectors = np.array(list(product((0, 1), repeat=self._hypotheses)))
        places = np.empty((2**self._length, self._length), np.int64)
        for pattern in range(len(places)):
            place, run = 1, 0
            for i in range(self._length):
                place, run = (place * (run + 1), 1) if pattern >> i & 1 else (place, run + 1)
                places[pattern, i] = place
        return 2 * places @ (vectors[:, 1:] ^ vectors[:, :1]).T + vectors[:, 0]

    def block(self, t: int, start: int, stop: int) -> Block:
        offsets, targets, shifts = super().block(t, start, stop)
        patterns = np.empty(stop - start, np.int64)
        kernels.tie_patterns(self._terms, start, patterns, np.empty(self._length, np.int64))
        edges = self._edge_of.take(patterns, axis=0)
        edges += 2 * offsets[:-1, None]
        return Block(np.arange(len(offsets)), targets.take(edges), shifts.take(edges)[..., None])


class CountGraph(Graph):
    """The state is how often each distinct vector has been added."""

    stationary, targets_never_lower = False, True

    def __init__(self, vectors: np.ndarray, horizon: int) -> None:
        """vectors[move, label] are the things counted."""
        self.horizon = horizon
        self.most_moves, self.labels = vectors.shape[:2]
        rows = vectors.reshape(-1, *vectors.shape[2:])
        self._slot_of: dict[bytes, int] = {}
        slots = [self._slot_of.setdefault(rows[row].tobytes(), len(self._slot_of)) for row in range(len(rows))]
        self.counted = rows if len(self._slot_of) == len(rows) else rows[list(dict(zip(slots, count())).values())]
        self._slots = tuple(slots)
        self._is_small = horizon <= _FEW_ROUNDS and self.size(horizon) * len(slots) <= _FEW_EDGES

    def size(self, t: int) -> int:
        return comb(t + (bars := len(self._slot_of) - 1), min(t, bars, _LONGEST_COUNT))

    @cached_property
    def _layout(self) -> "_Counting":
        return (_small_counting if self._is_small else _Counting)(
            self._slots, self.labels, self.horizon, self._is_small
        )

    def block(self, t: int, start: int, stop: int) -> Block:
        return self._layout.block(start, stop)

    def coordinates(self, t: int, start: int, stop: int) -> np.ndarray:
        return self._layout.counts(t, start, stop)

    def origin(self) -> Place:
        return Place(0, (0,) * (len(self.counted) - 1))

    def follow(self, t: int, place: Place, vector: np.ndarray, phase: int) -> tuple[Place, list[int]]:
        slot = self._slot_of[vector.tobytes()]
        totals = [total + (i >= slot) for i, total in enumerate(place.key)]
        return Place(_rank(totals), tuple(totals)), []


class _Counting:
    """The edges and the counts of a `CountGraph`, which do not depend on what it counts."""

    def __init__(self, slots: tuple[int, ...], labels: int, horizon: int, remembers: bool) -> None:
        self._slots, self._labels, self._bars = np.array(slots, np.uint32), labels, max(slots)
        self._terms = _terms(max(1, self._bars), horizon)
        self.block: Callable[..., Block] = cache(self._block) if remembers else self._block
        self.counts: Callable[..., np.ndarray] = cache(self._counts) if remembers else self._counts

    def _block(self, start: int, stop: int) -> Block:
        targets = np.zeros((stop - start, len(self._slots)), np.uint32)
        if self._bars:
            kernels.count_edges(self._terms, start, self._slots, targets, np.empty((2, self._bars + 1), np.int64))
        targets = targets.reshape(-1, self._labels)
        offsets = np.arange(0, len(targets) + 1, len(self._slots) // self._labels)
        return Block(offsets, targets, np.empty((len(targets), self._labels, 0), np.int64))

    def _counts(self, t: int, start: int, stop: int) -> np.ndarray:
        """From the running totals of all but the last."""
        totals = np.empty((stop - start, len(self._terms)), np.int64)
        kernels.sorted_vectors(self._terms, start, totals, np.empty(len(self._terms), np.int64))
        parts = np.empty((len(totals), self._bars + 1), np.int64)
        parts[:, :-1], parts[:, -1] = totals[:, : self._bars], t
        parts[:, 1:] -= totals[:, : self._bars]
        return parts[:, None]


_small_counting = lru_cache(64)(_Counting)  # a search solves thousands of tiny games of the same shape
