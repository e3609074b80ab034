"""The linear relations among a few long rows of integers."""

import math
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat


class RowBasis(NamedTuple):
    """Row j is the sum over i of weights[i, j] * row pivots[i] / denominator."""

    pivots: list[int]
    weights: np.ndarray
    denominator: int


def row_basis(rows: np.ndarray) -> RowBasis:
    """The rows have the same relations as their Gram matrix, which is small."""
    exact = rows if int(abs(rows).max(initial=0)) ** 2 * rows.shape[1] < 2**63 else rows.astype(object)
    echelon, denominator, rank = fmpz_mat((exact @ exact.T).tolist()).rref()
    weights = np.array([list(map(int, row)) for row in echelon.tolist()[:rank]], object).reshape(rank, len(rows))
    common = math.gcd(int(denominator), *weights.flat) * (1 if denominator > 0 else -1)
    return RowBasis([int(np.flatnonzero(row)[0]) for row in weights], weights // common, int(denominator) // common)
