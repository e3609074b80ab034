"""The part of a graph that optimal play can reach, so that long numbers are computed only there."""

import numpy as np

from exactreg.engine.graphs.layers import Block, Layers
from exactreg.engine.sweep import Arithmetic


def moves_out_of(block: Block, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The moves of some of a block's states, and for each move which of those states has it."""
    counts = block.offsets[states + 1] - block.offsets[states]
    owners = np.repeat(np.arange(len(states)), counts)
    return np.arange(len(owners)) + (block.offsets[states] - (counts.cumsum() - counts))[owners], owners


def one_move_each(targets: np.ndarray, shifts: np.ndarray) -> Block:
    return Block(np.arange(len(targets) + 1), targets, shifts)


def renumber(targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The states that some edges reach, and the edges as indices into those."""
    states, indices = np.unique(targets, return_inverse=True)
    return states.astype(np.int64), indices.reshape(targets.shape).astype(np.uint32)


class NearlyOptimal(Layers):
    """Keeps the moves whose value is not proved to be below the best of their state.

    `layers` are fixed-point values with the integer part in the top limb, right to a quarter of the second limb.
    """

    def __init__(self, graph: Layers, arithmetic: Arithmetic, layers: list[np.ndarray]) -> None:
        self.horizon, self.labels, self.most_moves = graph.horizon, graph.labels, graph.most_moves
        self.stationary, self._graph = False, graph
        self._states, self._blocks = [np.zeros(1, np.int64)], []
        for t in range(graph.horizon):
            states = self._states[-1]
            block = graph.block(t, 0, int(states[-1]) + 1)
            moves, owners = moves_out_of(block, states)
            best = layers[t][states[owners]]
            values = np.empty_like(best)
            arithmetic.back_up(layers[t + 1], one_move_each(block.targets[moves], block.shifts[moves]), values)
            behind = (np.minimum(best[:, 0] - values[:, 0], 2) << 60) + best[:, 1] - values[:, 1]
            moves, owners = moves[behind <= 2], owners[behind <= 2]
            reached, targets = renumber(block.targets[moves])
            self._blocks.append(
                Block(np.searchsorted(owners, np.arange(len(states) + 1)), targets, block.shifts[moves])
            )
            self._states.append(reached)

    def size(self, t: int) -> int:
        return len(self._states[t])

    def block(self, t: int, start: int, stop: int) -> Block:
        return self._blocks[t]._replace(offsets=self._blocks[t].offsets[start : stop + 1])

    def coordinates(self, t: int, start: int, stop: int) -> np.ndarray:
        states = self._states[t][start:stop]
        return self._graph.coordinates(t, int(states[0]), int(states[-1]) + 1)[states - states[0]]
