"""The rising sequence of moves of the highest value, by branch and bound, for games in which order does not matter.

A prefix is bounded by the game in which the adversary, after playing it, may choose its moves as it goes.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from exactreg.engine.graphs.layers import Block, Layers
from exactreg.engine.graphs.subgraph import one_move_each, renumber
from exactreg.engine.sweep import Arithmetic, sweep
from exactreg.resources import checkpoint


class _FromMove(Layers):
    """A dense graph, without the moves before a given one."""

    def __init__(self, graph: Layers, first: int) -> None:
        self.horizon, self.labels, self.stationary = graph.horizon, graph.labels, graph.stationary
        self.ends_level, self.end_cost = graph.ends_level, graph.end_cost
        self.most_moves, self._graph, self._first = graph.most_moves - first, graph, first

    def size(self, t: int) -> int:
        return self._graph.size(t)

    def coordinates(self, t: int, start: int, stop: int) -> np.ndarray:
        return self._graph.coordinates(t, start, stop)

    def block(self, t: int, start: int, stop: int) -> Block:
        block = self._graph.block(t, start, stop)
        moves = (block.offsets[:-1, None] + np.arange(self._first, self._graph.most_moves)).ravel()
        return Block(np.arange(0, len(moves) + 1, self.most_moves), block.targets[moves], block.shifts[moves])


class _Prefix(NamedTuple):
    moves: tuple[int, ...]
    blocks: tuple[Block, ...]  # the last round first; that one still leads into the whole graph
    bounds: tuple[Any, Any]


def first_moves_bounded(moves: int) -> list[int]:
    """After a move, the bound need not allow earlier ones. It is computed for a few such moves."""
    return sorted({0, *(max(0, moves - last) for last in (1, 2, 3, 4, 6, 8))})


def best_rising_sequences(
    graph: Layers, arithmetic: Arithmetic, read: Callable[[np.ndarray], tuple[Any, Any]], prune: bool
) -> list[tuple[int, ...]]:
    """Sequences of moves of a dense graph, one of which is best: just one if `read` gives exact values."""
    horizon, moves = graph.horizon, graph.most_moves
    firsts = first_moves_bounded(moves)
    layers = {first: list(sweep(_FromMove(graph, first), arithmetic, horizon, keep=True)) for first in firsts}
    bounding = [layers[max(first for first in firsts if first <= move)] for move in range(moves)]
    whole = [graph.block(t, 0, graph.size(t)) for t in range(horizon)]
    widths = [arithmetic.width(left) for left in range(horizon + 1)]

    def extensions(prefix: _Prefix) -> Iterator[_Prefix]:
        t, states, earlier = len(prefix.moves), np.zeros(1, np.int64), prefix.blocks
        if t:
            states, targets = renumber(earlier[0].targets)
            earlier = (earlier[0]._replace(targets=targets), *earlier[1:])
        for move in range(prefix.moves[-1] if t else 0, moves):
            chosen = whole[t].offsets[states] + move
            blocks = (one_move_each(whole[t].targets[chosen], whole[t].shifts[chosen]), *earlier)
            values = bounding[move][horizon - t - 1]
            for width, block in zip(widths[horizon - t :], blocks):
                after, values = values, np.empty((len(block.targets), width), arithmetic.dtype)
                arithmetic.back_up(after, block, values)
            yield _Prefix((*prefix.moves, move), blocks, read(values[0]))

    found: list[_Prefix] = []
    assured = None  # a value that a sequence in `found` is proved to reach
    stack = [_Prefix((), (), read(layers[0][horizon][0]))]
    while stack:
        checkpoint("searching the designs")
        prefix = stack.pop()
        if len(prefix.moves) == horizon:
            if assured is None or prefix.bounds[1] > assured:
                assured = prefix.bounds[0] if assured is None else max(assured, prefix.bounds[0])
                found = [*(other for other in found if other.bounds[1] > assured), prefix._replace(blocks=())]
        elif assured is None or prefix.bounds[1] > assured or not prune:
            stack += sorted(extensions(prefix), key=lambda longer: (longer.bounds[1], -longer.moves[-1]))
    return [prefix.moves for prefix in found]
