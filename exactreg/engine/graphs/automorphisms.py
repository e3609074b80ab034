"""The renamings of the hypotheses that map the set of moves onto itself.

Such a renaming only renames the adversary's choices and keeps the best loss, so it keeps the value of every state. They
are found by individualising hypotheses and refining colours, and each is then checked move by move.
"""

from collections.abc import Iterator

import numpy as np

from exactreg.engine.graphs.symmetry import move_key
from exactreg.engine.hashing import mixed
from exactreg.resources import checkpoint

# A subgroup is as right as the whole, and only saves less.
_MOST_RENAMINGS, _MOST_ENTRIES, _MOST_CELLS, _CELLS_PER_STEP = 4000, 2 * 10**6, 10**8, 20_000


class _Search:
    def __init__(self, moves: np.ndarray, any_label_order: bool, groups: list[list[int]]) -> None:
        self._moves, self._any_order = moves, any_label_order
        self._keys = {move_key(move, any_label_order) for move in moves}
        self._entries = np.zeros(moves.shape[:3], np.uint64)
        for coordinate in np.moveaxis(moves, 3, 0):
            self._entries = mixed(self._entries + coordinate.astype(np.uint64))
        if not any_label_order:
            self._entries = mixed(self._entries + np.arange(moves.shape[1], dtype=np.uint64)[:, None])
        self._first, self.ranks = np.zeros((2, moves.shape[2]), np.intp)
        for group in groups:
            self._first[group], self.ranks[group] = group[0], range(len(group))
        self.cells = 0

    def refined(self, colours: np.ndarray, chosen: int | None = None) -> np.ndarray:
        colours = mixed(colours + (np.arange(len(colours)) == chosen))
        before = 0
        while before < (count := len(np.unique(colours))) < len(colours):
            checkpoint("looking for symmetry")
            self.cells += self._entries.size + _CELLS_PER_STEP
            edges = mixed(self._entries + colours).sum(axis=2, keepdims=True)
            edges += mixed(edges).sum(axis=1, keepdims=True)
            before, colours = count, mixed(colours) + mixed(self._entries + mixed(edges)).sum(axis=(0, 1))
        return colours

    def renamings(self, path: list[tuple[np.ndarray, int]], colours: np.ndarray) -> Iterator[np.ndarray]:
        """Those that take the colours at the head of the path to these. The path ends where all colours differ."""
        (wanted, chosen), *rest = path
        if self.cells > _MOST_CELLS or not np.array_equal(np.sort(wanted), np.sort(colours)):
            return
        if rest:
            for image in np.flatnonzero(colours == wanted[chosen]).tolist():
                yield from self.renamings(rest, self.refined(colours, image))
            return
        renaming = np.empty(len(colours), np.intp)
        renaming[wanted.argsort()] = colours.argsort()
        keeps_groups = np.array_equal(self._first[renaming], renaming[self._first])
        keeps_groups &= np.array_equal(self.ranks[renaming], self.ranks)
        if keeps_groups and all(move_key(move, self._any_order) in self._keys for move in self._moves[:, :, renaming]):
            yield renaming


def automorphisms(moves: np.ndarray, any_label_order: bool, groups: list[list[int]]) -> np.ndarray:
    """A group of them, a row each. They keep the order within the groups, so a sorted state stays sorted."""
    search, size = _Search(moves, any_label_order, groups), moves.shape[2]
    path, colours = [], search.refined(search.ranks.astype(np.uint64))
    while (shared := np.unique(colours, return_index=True, return_counts=True))[2].max() > 1:
        if search.cells > _MOST_CELLS // 10:
            return np.arange(size)[None]
        path.append((colours, int(shared[1][shared[2].argmax()])))
        colours = search.refined(*path[-1])
    path.append((colours, 0))
    # From the renamings that fix the most hypotheses upwards: one more for each image of the next, times those before.
    found = np.arange(size)[None]
    for level in reversed(range(len(path) - 1)):
        (colours, chosen), cosets = path[level], [found]
        for image in np.flatnonzero(colours == colours[chosen]).tolist():
            if image != chosen:
                renaming = next(search.renamings(path[level + 1 :], search.refined(colours, image)), None)
                cosets += [] if renaming is None else [renaming[found]]
            if search.cells > _MOST_CELLS or len(cosets) * len(found) > min(_MOST_RENAMINGS, _MOST_ENTRIES // size):
                return found
        found = np.concatenate(cosets)
    return found
