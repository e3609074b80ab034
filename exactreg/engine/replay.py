"""The values of all rounds, for a strategy to read as the game goes on."""

import math
from itertools import islice

import numpy as np

from exactreg.engine.graphs.layers import Layers
from exactreg.engine.sweep import Arithmetic, memory_needed, sweep
from exactreg.resources import room

_SMALL_BYTES = 2 * 10**8


class Replay:
    """Where all layers would be large, evenly spaced ones are kept, and the stretch in play is swept again."""

    def __init__(self, graph: Layers, arithmetic: Arithmetic) -> None:
        self._graph, self._arithmetic, horizon = graph, arithmetic, graph.horizon
        self._every = spacing(graph, arithmetic)
        layers = zip(range(horizon, -1, -1), sweep(graph, arithmetic, horizon, keep=True))
        self._kept = {t: layer for t, layer in layers if t % self._every == 0 or t == horizon}
        self._stretch: dict[int, np.ndarray] = {}

    def __getitem__(self, t: int) -> np.ndarray:
        if t not in self._kept and t not in self._stretch:
            start, self._stretch = t - t % self._every, {}
            end = min(self._graph.horizon, start + self._every)
            again = sweep(self._graph, self._arithmetic, self._graph.horizon, keep=True, known=(end, self._kept[end]))
            self._stretch = dict(zip(range(end - 1, start, -1), islice(again, end - 1 - start)))
        return self._kept[t] if t in self._kept else self._stretch[t]


def spacing(graph: Layers, arithmetic: Arithmetic) -> int:
    whole = memory_needed(graph, arithmetic, graph.horizon, keep=True)
    return 1 if whole <= min(_SMALL_BYTES + graph.nbytes, room()) else max(1, math.isqrt(graph.horizon // 3))


def replay_bytes(graph: Layers, arithmetic: Arithmetic, horizon: int) -> int:
    """The layers that are kept, and a stretch of the largest."""
    every = spacing(graph, arithmetic)
    whole = memory_needed(graph, arithmetic, horizon, keep=True)
    one_pass = memory_needed(graph, arithmetic, horizon, keep=False)
    return min(whole, one_pass + (whole - graph.nbytes) // every + (one_pass - graph.nbytes) * every)
