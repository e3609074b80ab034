"""A table whose rows are all the combinations of the rows of narrower ones."""

import numpy as np

from exactreg.resources import checkpoint


def independent_parts(table: np.ndarray) -> list[list[int]]:
    """Sets of columns on which the distinct rows of a table of codes are a product. It need not be the finest."""
    # Over the rows of a product, columns of different parts have no covariance. That suggests the parts; counts decide.
    scores = np.cos(table * 1.7 + 0.3)
    scores -= scores.mean(axis=0)
    left, size, parts = np.ones(table.shape[1], bool), len(table), []
    untried = left.copy()
    while untried.any():
        part = fresh = np.arange(len(left)) == untried.argmax()
        while fresh.any() and (untried & ~part).any():
            fresh = (abs(scores[:, fresh].T @ scores) > 1e-10 * len(table)).any(axis=0) & untried & ~part
            part = part | fresh
        untried &= ~part
        if not (rest := left & ~part).any():
            break
        checkpoint("looking for independent contexts")
        if not size % (own := _count_rows(table[:, part])) and own * _count_rows(table[:, rest]) == size:
            parts.append(np.flatnonzero(part).tolist())
            left, size = rest, size // own
    return [*parts, np.flatnonzero(left).tolist()]


def _count_rows(table: np.ndarray) -> int:
    return len(set(np.ascontiguousarray(table).view(f"V{table.shape[1] * table.itemsize}").ravel().tolist()))
