"""Backward induction: the one loop that every game runs."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from exactreg.engine.graphs.layers import MAX_STATES, Block, Layers
from exactreg.engine.slices import batches, share
from exactreg.numbers.precision import require_time
from exactreg.resources import checkpoint, room

_BLOCK_EDGES = 2**16  # so that a block that is computed stays in the cache
_SAMPLES = 64


class Arithmetic(ABC):
    """A backup rule, together with the way in which it stores a state's value as a row of an array."""

    dtype: Any = np.int64
    threads = True

    @abstractmethod
    def width(self, left: int) -> int:
        """The length of a row when so many rounds are left."""

    def row_bytes(self, left: int) -> int:
        return 8 * self.width(left)

    def edge_cost(self, width: int) -> float:
        """Roughly, in nanoseconds."""
        return 2 + width

    def finish_cost(self) -> float:
        return 1

    @abstractmethod
    def finish(self, graph: Layers, t: int, start: int, stop: int, out: np.ndarray) -> None:
        """The values of states at which the game ends."""

    @abstractmethod
    def back_up(self, after: np.ndarray, block: Block, out: np.ndarray) -> None:
        """The values of a block's states, from those of the next layer."""

    @abstractmethod
    def read(self, row: np.ndarray, left: int) -> tuple[Any, Any]:
        """Proved bounds on the value in a row; they are equal if it is exact."""


def _some_layers(horizon: int) -> list[int]:
    """Layer sizes are smooth enough for a sample to measure a long game."""
    if horizon <= _SAMPLES:
        return list(range(horizon + 1))
    return [horizon * i // _SAMPLES for i in range(_SAMPLES + 1)]


def memory_needed(graph: Layers, arithmetic: Arithmetic, horizon: int, keep: bool) -> int:
    layers = _some_layers(horizon)
    sizes = [graph.size(t) for t in layers]
    needs = [size * arithmetic.row_bytes(horizon - t) for t, size in zip(layers, sizes)]
    held = sum(needs) * (horizon + 1) // len(layers) if keep else max(needs) * (1 if graph.targets_never_lower else 2)
    need = held + graph.nbytes + (300 + arithmetic.row_bytes(horizon)) * horizon
    return need if max(sizes) <= MAX_STATES else max(need, 2 * room())


def sweep(
    graph: Layers, arithmetic: Arithmetic, horizon: int, keep: bool = False, known: tuple[int, np.ndarray] | None = None
) -> Iterator[np.ndarray]:
    """The values of layers horizon, horizon - 1, ..., 0, or of those before one that is `known`.

    Unless they are kept, later layers overwrite earlier ones.
    """
    edges = graph.most_moves * graph.labels
    longest = max(1, _BLOCK_EDGES // edges)
    shapes = [(graph.size(horizon - left), arithmetic.width(left)) for left in range(horizon + 1)]
    costs = [edges * arithmetic.edge_cost(width) for _, width in shapes]
    costs[0] = arithmetic.finish_cost() + graph.end_cost
    total, done = float(sum([size * cost for (size, _), cost in zip(shapes, costs)])), 0.0
    # Fresh memory costs a page fault for every page, which for a large layer is more than the arithmetic.
    cells = max([size * width for size, width in shapes])
    reuse = not keep and cells > _BLOCK_EDGES
    in_place = reuse and graph.targets_never_lower
    buffers = [np.empty(cells, arithmetic.dtype) for _ in range(2 - in_place)] if reuse else []

    def fill(t: int, after: Any, out: np.ndarray, base: int, start: int, stop: int) -> None:
        if after is None:
            arithmetic.finish(graph, t, start, stop, out[start - base : stop - base])
        else:
            arithmetic.back_up(after, graph.block(t, start, stop), out[start - base : stop - base])

    first, after = (horizon - known[0] + 1, known[1]) if known else (0, None)
    for left in range(first, horizon + 1):
        (size, width), cost = shapes[left], costs[left]
        if reuse:
            layer = buffers[left % len(buffers)][: size * width].reshape(size, width)
        else:
            layer = np.empty((size, width), arithmetic.dtype)
        overwrites = in_place and left
        if size <= longest and size * cost < 100_000 and not overwrites:  # spares a tiny game the bookkeeping
            if left % 64 == 0:
                checkpoint("solving the game", done, total)
            fill(horizon - left, after, layer, 0, 0, size)
        else:
            if arithmetic.threads:  # a kernel cannot be stopped within a state, which with very many digits takes long
                require_time(cost / 1e9, "solving one state of the game")
            for start, stop in batches(size, cost):
                checkpoint("solving the game", done + start * cost, total)
                # A batch reads only states from its own first on, so it may replace its part once it is complete.
                out = np.empty_like(layer[start:stop]) if overwrites else layer[start:stop]
                share(partial(fill, horizon - left, after, out, start), start, stop, cost, longest, arithmetic.threads)
                if overwrites:
                    layer[start:stop] = out
        done += size * cost
        after = layer
        yield layer
