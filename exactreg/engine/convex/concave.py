"""Batches of concave programmes: Newton's method finds a point, and duality then proves an enclosure of the maximum.

A programme maximises, over points t of a region, the sum of a link's terms at z = matrix @ t, plus linear @ t. The
programmes of a batch differ in the link's weights. Arrays hold the batch on their first axis.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import ctx, fmpq_mat

from exactreg.engine.convex.float_balls import Doubles, exp, log
from exactreg.engine.convex.regions import Region
from exactreg.numbers.reading import as_fmpq
from exactreg.resources import checkpoint

Link = Callable[[Any, Any, Doubles], tuple[Any, Any, Any]]  # the terms, their slopes and minus their curvatures


def logit(z: Any, counts: Any, numbers: Doubles) -> tuple[Any, Any, Any]:
    """Log-likelihoods of log-odds z; the counts are those of label 0 and label 1 at each z in turn."""
    zeros, ones = counts[:, 0::2], counts[:, 1::2]
    positive = numbers.mid(z) > 0
    sign, unlikely, rounds = np.where(positive, 1, -1), np.where(positive, zeros, ones), zeros + ones
    margin = z * sign
    odds = exp(-margin)
    total = odds + 1
    expected = odds / total * rounds
    return -(log(total) * rounds + margin * unlikely), (expected - unlikely) * sign, expected / total


def logarithm(z: Any, counts: Any, _: Doubles) -> tuple[Any, Any, Any]:
    slopes = (z * 0 + counts) / z
    return log(z) * counts, slopes, slopes / z


def coin(z: Any, counts: Any, _: Doubles) -> tuple[Any, Any, Any]:
    """Log-likelihoods of probabilities z of label 1, with counts as for `logit`."""
    zeros, ones = logarithm(1 - z, counts[:, 0::2], _), logarithm(z, counts[:, 1::2], _)
    return ones[0] + zeros[0], ones[1] - zeros[1], ones[2] + zeros[2]


def entropy(z: Any, masses: Any, _: Doubles) -> tuple[Any, Any, Any]:
    logs = log(z)
    return -(z * logs * masses), -((logs + 1) * masses), (z * 0 + masses) / z


def independent_columns(rows: Any) -> list[int]:
    """Columns of a rational matrix that are a basis of all its columns."""
    if not len(rows) or not len(rows[0]):
        return []
    echelon, rank = fmpq_mat([list(map(as_fmpq, row)) for row in rows]).rref()
    return [next(place for place, entry in enumerate(row) if entry) for row in echelon.tolist()[:rank]]


def _eliminate(matrix: list[list[Any]], right: list[Any]) -> list[Any]:
    """Solve positive definite systems, given by their upper triangles, in any arithmetic."""
    size = len(right)
    for pivot in range(size):
        for row in range(pivot + 1, size):
            factor = matrix[pivot][row] / matrix[pivot][pivot]
            right[row] = right[row] - factor * right[pivot]
            for column in range(row, size):
                matrix[row][column] = matrix[row][column] - factor * matrix[pivot][column]
    for row in reversed(range(size)):
        for column in range(row + 1, size):
            right[row] = right[row] - matrix[row][column] * right[column]
        right[row] = right[row] / matrix[row][row]
    return right


def _solve(matrices: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Approximately, by the same elimination, a row at a time."""
    system = np.concatenate([matrices, right[:, :, None]], axis=2)
    for pivot in range(right.shape[1]):
        if pivot % 16 == 15:
            checkpoint("solving a concave programme")
        row = system[:, pivot, pivot:] / system[:, pivot, pivot, None]
        system[:, :, pivot:] -= system[:, :, pivot, None] * row[:, None, :]
        system[:, pivot, pivot:] = row
    return system[:, :, -1]


@dataclass(frozen=True)
class Programme:
    link: Link
    region: Region
    numbers: Doubles
    matrix: Any  # balls
    linear: Any = None  # balls

    def search(self, weights: Any, tolerance: Any) -> np.ndarray:
        """Points near the maxima, along the central path of the region's barrier. Nothing here needs to be right."""
        numbers, region, mid = self.numbers, self.region, self.numbers.mid
        matrix, size = mid(self.matrix), self.matrix.shape[1]
        linear = numbers.points(np.zeros(size)) if self.linear is None else mid(self.linear)
        found = np.tile(numbers.points(region.start(size)), (weights.shape[0], 1))
        last = mid(np.array([tolerance / size if region.is_bounded else tolerance * tolerance]))[0]
        mu = np.full(len(found), numbers.points([1.0])[0] if region.is_bounded else last)
        active, centred, diagonal = np.arange(len(found)), np.zeros(len(found), bool), np.arange(size)

        def evaluate(points: Any, rows: Any) -> list[Any]:
            terms, slopes, bends = self.link(points @ matrix.T, weights[rows], numbers)
            return [mid(terms.sum(1) + points @ linear), mid(slopes @ matrix + linear), bends]

        state = evaluate(found, active)
        for _ in range(120 if found.dtype == float else 120 + 2 * ctx.prec):
            checkpoint("solving a concave programme")
            points, (value, slope, bends) = found[active], state
            wall, push, stiffness = region.barrier(points)
            # The old weight in the Hessian makes this step follow the path's tangent.
            hessian = (matrix.T * bends[:, None, :]) @ matrix + stiffness * mu[:, None, None]
            hessian[:, diagonal, diagonal] *= 1 + numbers.noise
            finishing = centred & (mu <= last)
            mu = mid(np.where(centred, np.maximum(mid(mu / 16), last), mu))
            gradient = mid(slope + push * mu[:, None])
            step = mid(region.newton_step(lambda a, b: mid(_solve(mid(a), mid(b))), hessian, gradient, points))
            gain = mid((step * gradient).sum(1))
            floor = mid(value + wall * mu - (abs(value) + 1) * numbers.noise * 8)
            pending = np.flatnonzero(gain > 0)
            for _ in range(40):
                if not len(pending):
                    break
                trial = mid(points[pending] + step[pending])
                reached = evaluate(trial, active[pending])
                better = mid(reached[0] + region.barrier(trial)[0] * mu[pending]) >= floor[pending]
                found[active[pending[better]]] = trial[better]
                for part, new in zip(state, reached):
                    part[pending[better]] = new[better]
                pending = pending[~better]
                step[pending] /= 2
            going = (gain > 0) & ~finishing
            going[pending] = False
            going |= mu > last
            centred = ~(gain > (mu if region.is_bounded else tolerance / 64))
            active, mu, centred, state = active[going], mu[going], centred[going], [part[going] for part in state]
            if not len(active):
                break
        return found

    def _at(self, points: Any, weights: Any) -> tuple[Any, Any, Any]:
        return self.link((points[:, None, :] * self.matrix[None]).sum(2), weights, self.numbers)

    def enclose(self, points: np.ndarray, weights: Any) -> tuple[Any, Any]:
        """Bounds on the maxima over a bounded region: a concave function lies below its tangent plane."""
        numbers = self.numbers
        inside, feasible = self.region.inside(points, numbers)
        terms, slopes, _ = self._at(inside, weights)
        value, gradient = terms.sum(1), (slopes[:, :, None] * self.matrix[None]).sum(1)
        if self.linear is not None:
            value, gradient = value + (inside * self.linear[None]).sum(1), gradient + self.linear[None]
        upper = value + self.region.support(gradient, numbers) - (gradient * inside).sum(1)
        return np.where(feasible, numbers.lower(value), numbers.points([-np.inf])), numbers.upper(upper)

    def enclose_logistic(self, points: np.ndarray, counts: Any, rational: Any, tolerance: Any) -> tuple[Any, Any]:
        """Bounds on the suprema of the logit link over all of space; `rational` is the matrix, exactly.

        Rows that are fitted almost perfectly, as separable ones are, count as perfect in the upper bound. On the
        others, with gradient g and Newton step v, the probabilities p + p (1 - p) x.v have the labels' sufficient
        statistic. They are feasible for the dual if every |x.v| <= 1, and its gap, a relative entropy, is at most g.v.
        """
        numbers = self.numbers
        terms, slopes, bends = self._at(numbers.exactly(points), counts)
        kept = numbers.mid(terms) < -tolerance
        high = np.full(len(points), numbers.points([0.0])[0])
        _, firsts, groups = np.unique(
            np.packbits(kept, axis=1).view(f"V{(kept.shape[1] + 7) // 8}").ravel(), True, True
        )
        for group, first in enumerate(firsts):
            rows, members = np.flatnonzero(kept[first]), np.flatnonzero(groups == group)
            if not len(rows):
                continue
            block = np.ix_(members, rows)
            basis = [self.matrix[rows, column][None] for column in independent_columns(rational[rows])]
            upper, valid = terms[block].sum(1), True
            if basis:
                gradient, bend = [(slopes[block] * x).sum(1) for x in basis], bends[block]
                hessian = [
                    [(bend * (x * y)).sum(1) if i <= j else None for j, y in enumerate(basis)]
                    for i, x in enumerate(basis)
                ]
                step = _eliminate(hessian, list(gradient))
                moves = sum(v[:, None] * x for v, x in zip(step, basis))
                valid = ((numbers.upper(moves) <= 1) & (numbers.lower(moves) >= -1)).all(1)
                upper = upper + sum(g * v for g, v in zip(gradient, step))
            high[members] = np.where(valid, numbers.upper(upper), high[members])
        return numbers.lower(terms.sum(1)), high
