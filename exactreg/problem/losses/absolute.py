"""Absolute loss: the chance that a label drawn from the prediction is wrong."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from exactreg.problem.cells import Cell
from exactreg.problem.losses.base import Labelled, LossFunction, Predictions, Round, chances, support_of
from exactreg.problem.losses.scoring import Score

if TYPE_CHECKING:
    from exactreg.engine.arithmetic.fixed_point import FixedPoint, Units


class AbsoluteLoss(LossFunction):
    """A law q forces 1 - max q + E[following], which is largest for a uniform law on the highest labels."""

    name, is_linear = "absolute", True

    def __call__(self, prediction: Cell, label: int) -> Score:
        if isinstance(prediction, tuple):
            return 1 - prediction[label]
        return 1 - prediction if label else prediction

    def ratios(self, cell: Cell, labels: int) -> list[tuple[int, int]]:
        if type(cell) is not Fraction:
            return super().ratios(cell, labels)
        part, whole = cell.as_integer_ratio()  # arithmetic on fractions is slow
        return [(part, whole), (whole - part, whole)]

    def expected_score(self, predictions: Predictions, label: int) -> Score:
        if len(predictions) == 1 and type(cell := predictions[0][0]) is Fraction and cell.denominator == 1:
            return int(cell.numerator != label)  # the usual case needs no arithmetic on fractions
        return super().expected_score(predictions, label)

    def in_floats(self, cells: np.ndarray, labels: np.ndarray) -> np.ndarray:
        if cells.ndim == 3:
            return 1 - chances(cells, labels)
        errors = cells - labels.astype(float)[:, None]
        return np.abs(errors, out=errors)

    def round_value(self, following: Sequence[Score]) -> Score:
        if len(following) == 2:
            first, second = following
            return max(first, second, (1 + first + second) / 2)
        support, total = support_of(following, 1)
        return 1 + (total - 1) / len(support)

    def solve_round(self, following: Sequence[Score]) -> Round:
        support, value = support_of(following, 1)[0], self.round_value(following)
        prediction = [max(1 + part - value, fmpq()) for part in following]
        return Round(value, prediction, [fmpq(y in support, len(support)) for y in range(len(following))])

    def growth(self, labels: int) -> int:
        return math.lcm(*range(1, labels + 1))

    def kernel(self, units: Units, horizon: int, growth: int, bits: int | None) -> FixedPoint:
        from exactreg.engine.arithmetic.fixed_point import ClosedForm  # numba is slow to load

        return ClosedForm("absolute", units, horizon, growth, bits)

    def ignores_order(self, hypotheses: Labelled) -> bool:
        return hypotheses.labels == 2
