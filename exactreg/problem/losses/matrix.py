"""A user's own loss."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from math import comb, lcm
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpq, fmpq_mat

from exactreg.errors import InvalidInput, TooLarge, brief
from exactreg.numbers.mixed import inner
from exactreg.numbers.reading import as_fmpq, read_number
from exactreg.problem.cells import Cell, law_of
from exactreg.problem.losses.base import Labelled, LossFunction, Round
from exactreg.problem.losses.scoring import Score
from exactreg.problem.table_reading import RowsLike, encode
from exactreg.resources import checkpoint

if TYPE_CHECKING:
    from exactreg.engine.arithmetic.fixed_point import FixedPoint, Units

MAX_SUBMATRICES = 200_000


class Loss(LossFunction):
    """The loss `matrix[action][label]`. Hypotheses and learners give a law over the actions, and pay its mean.

    Parameters
    ----------
    matrix : list of lists or numpy array
        Rational numbers, with a row for each action and a column for each label.

    Raises
    ------
    InvalidInput
        If there are fewer than two actions or two labels, or an entry is no number.
    TooLarge
        If the matrix has more than 200,000 square submatrices.

    Examples
    --------
    >>> abstaining = xr.Loss([[0, 1], [1, 0], ["1/3", "1/3"]])
    >>> print(xr.minimax_regret(xr.FiniteClass.from_labels([[0], [1]], labels=3), 1, loss=abstaining).value)
    1/3
    """

    name, treats_labels_alike, is_linear = "matrix", False, True

    def __init__(self, matrix: RowsLike) -> None:
        entries, codes = encode(matrix, read_number, "the loss")
        if min(codes.shape) < 2:
            raise InvalidInput(
                f"a loss needs at least two actions (rows) and two labels (columns), not {brief(matrix)}"
            )
        if comb(sum(codes.shape), len(codes)) > MAX_SUBMATRICES:
            size = "{} x {}".format(*codes.shape)
            raise TooLarge(f"a loss of size {size} has more than the limit of {MAX_SUBMATRICES} square submatrices")
        self.matrix: tuple[tuple[Fraction, ...], ...] = tuple(tuple(entries[code] for code in row) for row in codes)
        self.label_count, self.least, self.most = codes.shape[1], min(entries), max(entries)

    def __call__(self, prediction: Cell, label: int) -> Score:
        return sum(p * row[label] for p, row in zip(law_of(prediction), self.matrix))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Loss) and self.matrix == other.matrix

    def __hash__(self) -> int:
        return hash(self.matrix)

    def __reduce__(self) -> tuple[Any, ...]:
        return Loss, (self.matrix,)

    def __repr__(self) -> str:
        return f"Loss({self.to_json()})"

    def check(self, hypotheses: Labelled) -> None:
        if hypotheses.labels != len(self.matrix):
            raise InvalidInput(
                f"the loss has {len(self.matrix)} actions (rows), but the class's cells are laws over "
                f"{hypotheses.labels}; from_labels(rows, labels={len(self.matrix)}) makes a class of actions"
            )

    def actions(self, labels: int) -> int:
        return len(self.matrix)

    def to_json(self) -> list[list[str]]:
        return [list(map(str, row)) for row in self.matrix]

    def in_floats(self, cells: np.ndarray, labels: np.ndarray) -> np.ndarray:
        laws = cells if cells.ndim == 3 else np.stack((1 - cells, cells), axis=2)
        return np.einsum("tia,at->ti", laws, np.array(self.matrix, float)[:, labels])

    @cached_property
    def stake(self) -> Fraction | None:
        """What every wrong guess of the label costs, if this is a multiple of absolute loss."""
        labels = range(len(self.matrix[0]))
        guessing = tuple(tuple(self.most * (action != label) for label in labels) for action in labels)
        return self.most if self.most > 0 and self.matrix == guessing else None

    @cached_property
    def spread(self) -> Fraction:
        return max(max(column) - min(column) for column in zip(*self.matrix))

    def growth(self, labels: int) -> int:
        return lcm(*(int(p.q) for law in self.corners for p in law))

    def kernel(self, units: Units, horizon: int, growth: int, bits: int | None) -> FixedPoint | None:
        from exactreg.engine.arithmetic.fixed_point import Corners  # numba is slow to load

        if growth >= 2**32 or growth * (self.steepness(2) + units.span) * (horizon + 2) >= 2**55:
            return None
        return Corners({law: risk for law, (risk, _) in self.corners.items()}, units, horizon, growth, bits)

    def steepness(self, labels: int) -> Fraction:
        return labels * max(abs(entry) for row in self.matrix for entry in row)

    def least_risk(self, law: Sequence[Fraction]) -> Fraction:
        return min(sum(map(Fraction.__mul__, row, law), Fraction()) for row in self.matrix)

    @cached_property
    def _entries(self) -> list[list[fmpq]]:
        return [list(map(as_fmpq, row)) for row in self.matrix]

    @cached_property
    def corners(self) -> dict[tuple[fmpq, ...], tuple[fmpq, list[Any]]]:
        """The laws at which the least risk has a corner, each with that risk and the square systems that give it.

        A round's value is the largest least risk plus E[following], which is linear between the corners. By the
        theorem of Shapley and Snow, one of the systems of an optimal corner also gives an optimal prediction.
        """
        entries, labels = self._entries, len(self.matrix[0])
        found: dict[tuple[fmpq, ...], tuple[fmpq, list[Any]]] = {}
        for size in range(1, min(len(entries), labels) + 1):
            for actions in combinations(range(len(entries)), size):
                checkpoint("analysing the loss")
                for support in combinations(range(labels), size):
                    system = fmpq_mat([*([*(entries[a][y] for y in support), -1] for a in actions), [1] * size + [0]])
                    if not system.det():
                        continue
                    inverse = system.inv()
                    law = tuple(inverse[support.index(y), size] if y in support else fmpq() for y in range(labels))
                    risk = inverse[size, size]
                    if min(law) >= 0 and all(inner(law, row) >= risk for row in entries):
                        found.setdefault(law, (risk, []))[1].append((actions, support, inverse))
        return found

    def solve_round(self, following: Sequence[Score]) -> Round:
        forced = {law: risk + inner(law, following) for law, (risk, _) in self.corners.items()}
        value, columns = max(forced.values()), list(zip(*self._entries))
        for law in (law for law in forced if forced[law] == value):
            for actions, support, inverse in self.corners[law][1]:
                weights = (fmpq_mat([[*(-following[y] for y in support), -1]]) * inverse).entries()
                prediction = [weights[actions.index(a)] if a in actions else fmpq() for a in range(len(self.matrix))]
                worst = max(inner(prediction, column) + part for column, part in zip(columns, following))
                if min(prediction) >= 0 and worst == value:
                    return Round(value, prediction, list(law))
        raise AssertionError("every matrix game has a basic optimal pair")
