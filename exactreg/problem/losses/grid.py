"""Absolute and square loss when the labels are numbers in [0, 1], from a grid."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from math import lcm
from operator import mul
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpq

from exactreg.errors import InvalidInput, TooLarge, brief
from exactreg.numbers.reading import as_fmpq
from exactreg.problem.cells import Cell, is_list, read_probability
from exactreg.problem.learner import Learner, LearnerLike, as_learner, checked_law, read_label
from exactreg.problem.losses.base import Labelled, LossFunction, Predictions, Round
from exactreg.problem.losses.scoring import Score

if TYPE_CHECKING:
    from exactreg.engine.arithmetic.fixed_point import FixedPoint, Units

MAX_GRID = 257


class GridLoss(LossFunction):
    """The label number j stands for grid[j]. Cells and predictions are numbers in [0, 1]."""

    kind: str
    treats_labels_alike = False

    def __init__(self, grid: tuple[Fraction, ...]) -> None:
        self.grid, self.label_count, self._points = grid, len(grid), list(map(as_fmpq, grid))
        self.name = f"{self.kind}@{','.join(map(str, grid))}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GridLoss) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.grid,)

    def check(self, hypotheses: Labelled) -> None:
        if hypotheses.labels != 2:
            raise InvalidInput(
                f"labels in [0, 1] need cells that are numbers, not laws over {hypotheses.labels} labels"
            )

    def actions(self, labels: int) -> int:
        return 2

    def told_values(self, learner: LearnerLike) -> Learner:
        """The learner, or a function (history, context) -> prediction, that is told grid[j] in place of j."""
        return _ToldValues(as_learner(learner, 2), self.grid)

    @abstractmethod
    def _hardest_pair(self, following: Sequence[Score]) -> tuple[Score, fmpq, int, int, fmpq]:
        """A round's value and prediction, two labels that force it, and the probability of the second."""

    def solve_round(self, following: Sequence[Score]) -> Round:
        value, prediction, first, second, chance = self._hardest_pair(following)
        law = [(1 - chance) * int(j == first) + chance * int(j == second) for j in range(len(self.grid))]
        return Round(value, [1 - prediction, prediction], law)

    def _risk(self, law: Sequence[Fraction], prediction: Cell) -> Fraction:
        return sum((q * self(prediction, j) for j, q in enumerate(law) if q), Fraction())

    def _errors(self, cells: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return cells - np.array(self.grid, float)[labels][:, None]


class AbsoluteOnGrid(GridLoss):
    kind = "absolute"

    def __call__(self, prediction: Cell, label: int) -> Score:
        return abs(prediction - self.grid[label])

    def in_floats(self, cells: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return np.abs(self._errors(cells, labels))

    def _hardest_pair(self, following: Sequence[Score]) -> tuple[Score, fmpq, int, int, fmpq]:
        """The worst case of p is the larger of p + max(following - y) and max(following + y) - p."""
        below, first = max((part - y, j) for j, (part, y) in enumerate(zip(following, self._points)))
        above, second = max((part + y, j) for j, (part, y) in enumerate(zip(following, self._points)))
        return (below + above) / 2, (above - below) / 2, first, second, fmpq(1, 2)

    def least_risk(self, law: Sequence[Fraction]) -> Fraction:
        return min(self._risk(law, median) for median in self.grid)

    def growth(self, labels: int) -> int:
        return 2 * lcm(*(y.denominator for y in self.grid))


class SquareOnGrid(GridLoss):
    kind, is_quadratic, exp_concavity = "square", True, Fraction(1, 2)

    def __call__(self, prediction: Cell, label: int) -> Score:
        return (prediction - self.grid[label]) ** 2

    def in_floats(self, cells: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return np.square(self._errors(cells, labels))

    def steepness(self, labels: int) -> Fraction:
        return Fraction(2)

    def _hardest_pair(self, following: Sequence[Score]) -> tuple[Score, fmpq, int, int, fmpq]:
        """A law forces its variance plus E[following]. That is linear once the mean is fixed, so two labels do."""

        def forced(first: int, second: int) -> tuple[Score, fmpq, int, int, fmpq]:
            step, rise = self._points[second] - self._points[first], following[second] - following[first]
            chance = max(fmpq(), min(fmpq(1), (1 + rise / step**2) / 2))
            value = following[first] + chance * rise + chance * (1 - chance) * step**2
            return value, self._points[first] + chance * step, first, second, chance

        return max(forced(*pair) for pair in combinations(range(len(self.grid)), 2))

    def least_risk(self, law: Sequence[Fraction]) -> Fraction:
        return self._risk(law, sum(map(mul, law, self.grid)))

    def kernel(self, units: Units, horizon: int, growth: int, bits: int | None) -> FixedPoint | None:
        from exactreg.engine.arithmetic.uncompiled import Uncompiled  # numba is slow to load

        return None if bits is None else Uncompiled(self.round_value, units, horizon, bits)


@dataclass(frozen=True)
class _ToldValues(Learner):
    learner: Learner
    grid: tuple[Fraction, ...]

    def predict(self, context: Any) -> Cell:
        return self.learner.predict(context)

    def law(self, context: Any) -> Predictions:  # type: ignore[override]
        return checked_law(self.learner, context, 2, tuple)

    def after(self, context: Any, label: int) -> Learner:
        value: Any = self.grid[read_label(label, len(self.grid))]
        return _ToldValues(self.learner.after(context, value), self.grid)

    def for_horizon(self, horizon: int) -> Learner:
        return _ToldValues(self.learner.for_horizon(horizon), self.grid)


def on_grid(loss: str, grid: Collection[object]) -> GridLoss:
    """The loss `|p - y|` or (p - y)^2 of a prediction p in [0, 1], when the label y is any number of a grid in [0, 1].

    Labels are numbered by their place in the grid, so learners and adversaries name grid[j] as j. For a learner that
    wants the number itself, use `loss.told_values(learner)`. As text it is "absolute@0,1/2,1".

    Parameters
    ----------
    loss : {"absolute", "square"}
    grid : list of numbers
        At least two, in rising order.

    Returns
    -------
    loss
        For the argument `loss` of any game whose class has numbers for its cells.

    Raises
    ------
    InvalidInput
        If the loss is another, or the grid is not as described.

    See Also
    --------
    real_label_regret : the minimax regret against all of [0, 1].

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorems 3.4 and 6.7, and equation (9.1).

    Examples
    --------
    >>> loss = xr.on_grid("absolute", ["1/4", "1/2", 1])
    >>> print(xr.minimax_regret(xr.classes.experts(2), 3, loss=loss).value)
    5/16
    """
    kinds = {"absolute": AbsoluteOnGrid, "square": SquareOnGrid}
    if str(loss) not in kinds:
        raise InvalidInput(f'labels in [0, 1] are for "absolute" or "square" loss, not {brief(loss)}')
    if not is_list(grid) or len(grid) < 2:
        raise InvalidInput(f"the grid must be a list of at least two labels in [0, 1], not {brief(grid)}")
    if len(grid) > MAX_GRID:
        raise TooLarge(f"the grid has {len(grid)} labels, and the limit is {MAX_GRID}")
    labels = tuple(read_probability(label, "a label of the grid") for label in grid)
    if list(labels) != sorted(set(labels)):
        raise InvalidInput(f"the labels of the grid must rise, unlike {brief(grid)}")
    return kinds[str(loss)](labels)
