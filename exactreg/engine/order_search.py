"""The sequence of moves of the highest value where order matters, by branch and bound from the last round back.

A suffix has a value at each state of its first round. Suffixes multiply as the layers shrink, so a sequence costs only
a few backups, and many are done in one call. A suffix is bounded by the game in which the adversary, before playing it,
may choose its moves as it goes.
"""

from bisect import bisect_left
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from exactreg.engine.graphs.layers import Block, Layers
from exactreg.engine.sweep import Arithmetic
from exactreg.resources import checkpoint

_BATCH_EDGES = 2**16


class _Suffixes(NamedTuple):
    """Of one length, by rising bound."""

    moves: np.ndarray  # [suffix, round]
    values: np.ndarray  # [suffix, state, limb]
    bounds: np.ndarray  # [suffix, limb]

    def part(self, chosen: Any) -> "_Suffixes":
        return _Suffixes(self.moves[chosen], self.values[chosen], self.bounds[chosen])


class _Rounds:
    """Backups of many tables of values at once, on a dense graph."""

    def __init__(self, graph: Layers, arithmetic: Arithmetic) -> None:
        self._graph, self._arithmetic = graph, arithmetic
        self._edges = []
        for t in range(graph.horizon):
            block, shape = graph.block(t, 0, graph.size(t)), (graph.size(t), graph.most_moves)
            own = slice(block.offsets[0], block.offsets[-1])
            self._edges.append([part[own].reshape(*shape, *part.shape[1:]) for part in block[1:]])

    def back_up(self, t: int, after: np.ndarray, each_move: bool) -> np.ndarray:
        """The values in round t: for each table and each move, or for each table with the best moves."""
        targets, shifts = (part.swapaxes(0, 1) if each_move else part for part in self._edges[t])
        starts = np.arange(len(after), dtype=np.uint32) * np.uint32(after.shape[1])
        targets = (starts[:, None, None, None] + targets).reshape(-1, self._graph.labels)
        shifts = np.tile(shifts.reshape(-1, *shifts.shape[2:]), (len(after), 1, 1))
        offsets = np.arange(0, len(targets) + 1, 1 if each_move else self._graph.most_moves)
        out = np.empty((len(offsets) - 1, self._arithmetic.width(self._graph.horizon - t)), after.dtype)
        self._arithmetic.back_up(after.reshape(-1, after.shape[2]), Block(offsets, targets, shifts), out)
        return out.reshape(-1, self._graph.size(t), out.shape[1])

    def extended(self, suffixes: _Suffixes) -> _Suffixes:
        t, moves = self._graph.horizon - suffixes.moves.shape[1] - 1, self._graph.most_moves
        values = bounds = self.back_up(t, suffixes.values, each_move=True)
        for earlier in reversed(range(t)):
            checkpoint("searching the designs")
            bounds = self.back_up(earlier, bounds, each_move=False)
        longer = np.column_stack([np.tile(np.arange(moves), len(suffixes.moves)), suffixes.moves.repeat(moves, axis=0)])
        # Rows hold the highest limb first, and of equal bounds the lowest move is tried first.
        order = np.lexsort([-longer[:, 0], *bounds[:, 0].T[::-1]])
        return _Suffixes(longer, values, bounds[:, 0]).part(order)


def best_ordered_sequences(
    graph: Layers, arithmetic: Arithmetic, read: Callable[[np.ndarray], tuple[Any, Any]], prune: bool
) -> list[tuple[int, ...]]:
    """Sequences of moves of a dense graph, one of which is best: just one if `read` gives exact values."""
    horizon, rounds = graph.horizon, _Rounds(graph, arithmetic)
    last = np.empty((graph.size(horizon), arithmetic.width(0)), arithmetic.dtype)
    arithmetic.finish(graph, horizon, 0, len(last), last)
    found: list[tuple[Any, tuple[int, ...]]] = []
    assured = None  # a value that a sequence in `found` is proved to reach
    stack = [rounds.extended(_Suffixes(np.zeros((1, 0), int), last[None], last[:1]))]
    while stack:
        checkpoint("searching the designs")
        suffixes = stack.pop()
        t = horizon - suffixes.moves.shape[1]
        if assured is not None and (prune or not t):
            hopeless = bisect_left(suffixes.bounds, True, key=lambda row: read(row)[1] > assured)
            suffixes = suffixes.part(slice(hopeless, None))
        if not t:
            for moves, row in zip(suffixes.moves[::-1], suffixes.bounds[::-1]):
                low, high = read(row)
                if assured is not None and high <= assured:
                    break
                if assured is None or low > assured:
                    assured, found = low, [other for other in found if other[0] > low]
                found.append((high, tuple(moves.tolist())))
        elif len(suffixes.moves):
            # One suffix at a time until a whole sequence is known, which the bounds can be set against.
            batch = 1 if assured is None else max(1, _BATCH_EDGES // (graph.size(t) * graph.most_moves**2))
            stack += [suffixes.part(slice(-batch)), rounds.extended(suffixes.part(slice(-batch, None)))]
    return sorted(moves for _, moves in found)
