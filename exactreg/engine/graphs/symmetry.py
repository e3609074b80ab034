"""What makes moves, and hypotheses, alike."""

from collections.abc import Callable

import numpy as np

from exactreg.resources import checkpoint

# Giving up only loses speed, and a class with many hypotheses may have millions of pairs to try.
_MOST_FAILURES, _MOST_WASTED_CELLS = 2000, 2 * 10**7


def move_key(move: np.ndarray, any_label_order: bool) -> tuple[bytes, ...]:
    edges = [move[label].tobytes() for label in range(len(move))]  # iterating over an array ends in a slow exception
    return tuple(sorted(edges) if any_label_order else edges)


def distinct_moves(
    vectors: np.ndarray, any_label_order: bool, confirm: Callable[[int, int], bool] | None = None
) -> list[int]:
    """The first of each set of equal moves, and of mirrored ones if the order of the labels does not matter."""
    first: dict[tuple[bytes, ...], int] = {}
    kept = []
    for place in range(len(vectors)):
        twin = first.setdefault(move_key(vectors[place], any_label_order), place)
        if twin == place or (confirm and not confirm(twin, place)):
            kept.append(place)
    return kept


def interchangeable(vectors: np.ndarray, any_label_order: bool) -> list[list[int]]:
    """Group the hypotheses so that swapping two of a group maps the set of moves onto itself.

    Such a swap renames the adversary's choices and keeps the best loss, so it keeps the value of every state. The
    swaps generate every permutation of a group, which can therefore be sorted.
    """
    moves = {move_key(move, any_label_order) for move in vectors}
    failures, most_failures = 0, min(_MOST_FAILURES, _MOST_WASTED_CELLS // max(1, vectors[:1].size))

    def swappable(a: int, b: int) -> bool:
        checkpoint("looking for symmetries")
        for place in np.flatnonzero((vectors[:, :, a] != vectors[:, :, b]).any(axis=(1, 2))):
            move = vectors[place].copy()
            move[:, a], move[:, b] = vectors[place, :, b], vectors[place, :, a]
            if move_key(move, any_label_order) not in moves:
                return False
        return True

    groups: list[list[int]] = []
    by_profile: dict[bytes, list[list[int]]] = {}
    for h, profile in enumerate(_profiles(vectors)):
        candidates = by_profile.setdefault(profile.tobytes(), [])
        for group in candidates if failures < most_failures else ():
            if swappable(group[0], h):
                group.append(h)
                break
            failures += 1
        else:
            groups.append([h])
            candidates.append(groups[-1])
    return groups


def _profiles(vectors: np.ndarray) -> np.ndarray:
    """A number for each hypothesis that renaming moves, labels or hypotheses does not change. Overflow is harmless."""
    totals = vectors.sum(axis=2, keepdims=True)
    return (vectors * (vectors + 977) * (totals * totals + 1)).sum(axis=(0, 1, 3))
