"""The graph of a class with far more hypotheses than edges. A state holds a few sums that determine all the losses."""

from collections.abc import Sequence

import numpy as np

from exactreg.engine.graphs.lattice import LatticeGraph, Machine, Shape
from exactreg.engine.graphs.layers import Place
from exactreg.engine.linear.span import RowBasis, row_basis

_BLOCK_CELLS = 2**17
_TOLERANCE = 1e-11  # relative to the largest sum, whose rounding errors are far smaller
_UNDERFLOW = 1e-280  # more than the lowest digits of very long denominators lose


class SpannedGraph(LatticeGraph):
    """The first hypothesis's loss goes on the edges. The others' leads over it are only worked out at the end."""

    ends_level = False

    def __init__(
        self, vectors: np.ndarray, relations: RowBasis, worth: Sequence[float], machine: Machine, horizon: int,
        shape: Shape, most_edges: float,
    ) -> None:  # fmt: skip
        """worth[p] is roughly the loss that one of coordinate p stands for, and the last is 1."""
        moves, labels, hypotheses, self._digits = vectors.shape
        self._leads = _leads(vectors)[relations.pivots].reshape(-1, hypotheses, self._digits)
        self._denominator, self._rough = relations.denominator, self._leads @ np.array(worth)
        self._largest = (abs(self._leads) @ np.array(worth)).max(axis=1, keepdims=True)
        self.end_cost = hypotheses * (1 if self._digits == 1 else 3)
        # Two rows that agree in the loss, so that the lattice takes all of it off. Their difference holds the sums.
        self.vectors = np.zeros((moves, labels, 2, self._digits + len(self._leads)), np.int64)
        self.vectors[..., : self._digits] = vectors[:, :, :1]
        self.vectors[:, :, 0, self._digits :] = relations.weights.T.reshape(moves, labels, -1)
        super().__init__(self.vectors, machine, horizon, shape, most_edges)
        self._shifts = np.ascontiguousarray(self._shifts[..., : self._digits])

    @staticmethod
    def relations(vectors: np.ndarray, horizon: int) -> RowBasis | None:
        """None if the sums would be too long for doubles to hold them exactly."""
        found = row_basis(leads := _leads(vectors))
        longest = abs(found.weights).sum(axis=0).max(initial=0) * horizon * int(abs(leads).max())
        return found if found.pivots and longest < 2**53 else None

    def coordinates(self, t: int, start: int, stop: int) -> np.ndarray:
        """Of some hypotheses, among which the best is."""
        rows = super().coordinates(t, start, stop)[..., self._digits :]
        sums, step = rows[:, 0] - rows[:, 1], max(8, _BLOCK_CELLS // self._leads.shape[1])
        parts = [self._best(sums[first : first + step]) for first in range(0, len(sums), step)]
        most = max(part.shape[1] for part in parts)
        widened = (part[:, np.minimum(np.arange(most), part.shape[1] - 1)] for part in parts)
        return np.concatenate(list(widened)) // self._denominator

    def _best(self, sums: np.ndarray) -> np.ndarray:
        rough = sums.astype(float) @ self._rough
        least = rough.min(axis=1, keepdims=True)
        if self._digits == 1:
            return least.astype(np.int64)[..., None]
        doubt = _TOLERANCE * (abs(sums) @ self._largest) + _UNDERFLOW
        close = int((rough <= least + doubt).sum(axis=1).max())
        chosen = rough.argmin(axis=1)[:, None] if close == 1 else rough.argpartition(close - 1, axis=1)[:, :close]
        return np.einsum("se,eskp->skp", sums, self._leads[:, chosen])

    def follow(self, t: int, place: Place, vector: np.ndarray, phase: int) -> tuple[Place, list[int]]:
        reached, shift = super().follow(t, place, vector, phase)
        return reached, shift[: self._digits]


def _leads(vectors: np.ndarray) -> np.ndarray:
    return (vectors - vectors[:, :, :1]).reshape(vectors.shape[0] * vectors.shape[1], -1)
