"""The points of a set that are not shown to be mixtures of others.

HiGHS finds a facet of the hull, and integers then prove which points lie between it and the origin.
"""

import numpy as np
from flint import fmpz_mat

from exactreg.engine.linear.highs import FloatProgramme
from exactreg.engine.linear.span import row_basis

_MOST_FACETS = 1500  # stopping early only keeps more points


def outer_points(points: np.ndarray) -> np.ndarray:
    """A mask of rows of integers, such that each other row is a mixture of them and the origin."""
    points = points[:, row_basis(points.T).pivots]
    count, dimension = points.shape
    kept, open_ones = np.zeros(count, bool), (points != 0).any(axis=1)
    if not dimension:
        return kept
    rough = (points / abs(points).max()).astype(float)
    lengths = (rough * rough).sum(axis=1)
    # The least total weight that gives a point. Long points are a little cheaper, so a flat facet gives its corners.
    programme = FloatProgramme(1e-5 * lengths - 1, 0, presolve=False)
    programme.add_rows(np.arange(dimension) * count, np.tile(np.arange(count), dimension), rough.T.ravel(), 0, 0)
    for _ in range(_MOST_FACETS):
        if not len(candidates := np.flatnonzero(open_ones)):
            break
        asked = candidates[lengths[candidates].argmax()]
        programme.bound_rows(rough[asked], rough[asked])
        corners = [place for place in programme.basis() or () if place < count] if programme.solve() else []
        if len(corners) == dimension and (basis := fmpz_mat(points[corners].tolist())).det():
            weights = rough[candidates] @ np.linalg.pinv(rough[corners])
            likely = candidates[(weights.min(axis=1) > -1e-9) & (weights.sum(axis=1) < 1 + 1e-9)]
            inverse, whole = basis.inv().numer_denom()
            exact = points[likely].astype(object) @ np.array([list(map(int, row)) for row in inverse.tolist()], object)
            open_ones[likely[(exact >= 0).all(axis=1) & (exact.sum(axis=1) <= int(whole))]] = False
            kept[corners] = True
        kept[asked] |= open_ones[asked]
        open_ones &= ~kept
    return kept | open_ones
