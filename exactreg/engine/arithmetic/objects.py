"""The arithmetic of numbers that have no fixed size."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exactreg.engine.graphs.layers import Block, Layers
from exactreg.engine.sweep import Arithmetic


class Objects(Arithmetic):
    """Python objects for numbers, and functions for the rule: for numbers of no fixed size."""

    dtype, threads = object, False

    def __init__(
        self,
        final: Callable[[list[list[int]]], Any],
        move_value: Callable[[list[Any], list[list[int]]], Any],
        best: Callable[[list[Any]], Any] = max,
    ) -> None:
        """final(coordinates) is a last state's value, and move_value(values, shifts) a move's, from its edges'."""
        self._final, self._move_value, self._best = final, move_value, best

    def width(self, left: int) -> int:
        return 1

    def row_bytes(self, left: int) -> int:
        return 200

    def edge_cost(self, width: int) -> float:
        return 1e6  # a number may be so long that one operation takes milliseconds

    def finish_cost(self) -> float:
        return 1e5

    def finish(self, graph: Layers, t: int, start: int, stop: int, out: np.ndarray) -> None:
        for s, coordinates in enumerate(graph.coordinates(t, start, stop).tolist()):
            out[s, 0] = self._final(coordinates)

    def back_up(self, after: np.ndarray, block: Block, out: np.ndarray) -> None:
        for s in range(len(out)):
            moves = slice(block.offsets[s], block.offsets[s + 1])
            edges = zip(after[block.targets[moves], 0].tolist(), block.shifts[moves].tolist())
            out[s, 0] = self._best([self._move_value(values, shifts) for values, shifts in edges])

    def read(self, row: np.ndarray, left: int) -> tuple[Any, Any]:
        return row[0], row[0]
