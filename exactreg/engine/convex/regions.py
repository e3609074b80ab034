"""The convex sets over which concave programmes are solved, each with its barrier and its support function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exactreg.engine.convex.float_balls import ARBS, DOUBLES, Doubles, exp, log
from exactreg.numbers.value import Value

Solve = Callable[[Any, Any], Any]


def _diagonals(entries: np.ndarray) -> np.ndarray:
    return entries[:, :, None] * np.eye(entries.shape[1], dtype=int)


def _largest_sizes(balls: Any, numbers: Doubles) -> Any:
    return numbers.exactly(np.maximum(numbers.upper(balls), numbers.upper(-balls)))


class Region:
    """All of space. Its barrier is a faint pull to the origin, which keeps the steps finite."""

    is_bounded = False

    def start(self, size: int) -> np.ndarray:
        return np.zeros(size)

    def barrier(self, points: np.ndarray) -> tuple[Any, Any, Any]:
        """Its value, which is not finite outside, its gradient and minus its Hessian."""
        return -(points * points).sum(1) / 2, -points, _diagonals(points * 0 + 1)

    def newton_step(self, solve: Solve, hessian: Any, gradient: Any, points: Any) -> Any:
        return solve(hessian, gradient)

    def inside(self, points: np.ndarray, numbers: Doubles) -> tuple[Any, Any]:
        """Balls around points near these, and whether each is proved to be in the region."""
        return numbers.exactly(points), True

    def support(self, directions: Any, numbers: Doubles) -> Any:
        """Balls that reach above the largest product of each direction with a point of the region."""
        return numbers.exactly(np.full(directions.shape[0], np.inf))


class Cube(Region):
    """Every coordinate in [-1, 1]."""

    is_bounded = True

    def barrier(self, points: np.ndarray) -> tuple[Any, Any, Any]:
        below, above = 1 + points, 1 - points
        return log(below * above).sum(1), 1 / below - 1 / above, _diagonals(1 / (below * below) + 1 / (above * above))

    def inside(self, points: np.ndarray, numbers: Doubles) -> tuple[Any, Any]:
        return numbers.exactly(points), (abs(points) <= 1).all(1)

    def support(self, directions: Any, numbers: Doubles) -> Any:
        return _largest_sizes(directions, numbers).sum(1)


class Ball(Region):
    """Euclidean norm at most 1."""

    is_bounded = True

    def barrier(self, points: np.ndarray) -> tuple[Any, Any, Any]:
        slack = 1 - (points * points).sum(1)
        push = -2 * points / slack[:, None]
        return log(slack), push, push[:, :, None] * push[:, None, :] + _diagonals(points * 0 + 2 / slack[:, None])

    def inside(self, points: np.ndarray, numbers: Doubles) -> tuple[Any, Any]:
        balls = numbers.exactly(points)
        return balls, numbers.upper((balls * balls).sum(1)) <= 1

    def support(self, directions: Any, numbers: Doubles) -> Any:
        sizes = _largest_sizes(directions, numbers)
        floor = numbers.points([1.0]) * numbers.noise**4  # keeps the logarithm finite
        return exp(log(numbers.exactly(numbers.upper((sizes * sizes).sum(1) + floor))) / 2)


class PositiveBall(Region):
    """Non-negative coordinates whose s-th powers add up to at most 1, for a finite s >= 1."""

    is_bounded = True

    def __init__(self, s: Value) -> None:
        self.s = s

    def start(self, size: int) -> np.ndarray:
        return np.full(size, 0.5 / size)

    def barrier(self, points: np.ndarray) -> tuple[Any, Any, Any]:
        numbers = DOUBLES if points.dtype == float else ARBS
        s = numbers.mid(numbers.balls([self.s]))
        powers = exp(log(points) * s)
        slack = 1 - powers.sum(1)
        pull = powers * s / (points * slack[:, None])
        stiffness = pull[:, :, None] * pull[:, None, :] + _diagonals((pull * (s - 1) + 1 / points) / points)
        return log(slack) + log(points).sum(1), 1 / points - pull, stiffness

    def inside(self, points: np.ndarray, numbers: Doubles) -> tuple[Any, Any]:
        balls = numbers.exactly(points)
        return balls, numbers.upper(exp(log(balls) * numbers.balls([self.s])).sum(1)) <= 1

    def support(self, directions: Any, numbers: Doubles) -> Any:
        """The dual norm of the positive parts, by Hoelder's inequality."""
        sizes = np.maximum(numbers.upper(directions), numbers.points([1.0]) * numbers.noise**4)
        top = numbers.exactly(sizes.max(1))
        if self.s == 1:
            return top
        dual = numbers.balls([self.s / (self.s - 1)])
        return top * exp(log(exp(log(numbers.exactly(sizes) / top[:, None]) * dual).sum(1)) / dual)


class Simplex(Region):
    """Weights that add up to 1."""

    is_bounded = True

    def start(self, size: int) -> np.ndarray:
        weights = np.full(size, (2**50 // size) / 2**50)
        weights[0] += 1 - weights.sum()  # exact, so that more precise searches start on the simplex too
        return weights

    def barrier(self, points: np.ndarray) -> tuple[Any, Any, Any]:
        return log(points).sum(1), 1 / points, _diagonals(1 / (points * points))

    def newton_step(self, solve: Solve, hessian: Any, gradient: Any, points: Any) -> Any:
        """The heaviest weight takes up what the others change, so that the system has no constraint."""
        batch, heaviest = np.arange(len(points)), np.argmax(points, axis=1)
        row = hessian[batch, heaviest]
        reduced = hessian - row[:, :, None] - row[:, None, :] + row[batch, heaviest][:, None, None]
        reduced[batch, heaviest, heaviest] += 1
        step = solve(reduced, gradient - gradient[batch, heaviest][:, None])
        step[batch, heaviest] -= step.sum(1)
        return step

    def inside(self, points: np.ndarray, numbers: Doubles) -> tuple[Any, Any]:
        balls = numbers.exactly(points)
        return balls / balls.sum(1)[:, None], (points > 0).all(1)

    def support(self, directions: Any, numbers: Doubles) -> Any:
        return numbers.exactly(numbers.upper(directions).max(1))
