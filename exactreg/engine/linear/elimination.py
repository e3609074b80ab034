"""Sparse Gaussian elimination over the rationals, for the bases of linear programmes."""

import heapq
from collections.abc import Mapping

from flint import fmpq

from exactreg.resources import checkpoint, reserve

Vector = dict[int, fmpq]

# A dictionary slot and a rational of a few words.
BYTES_PER_ENTRY = 200


def subtract(vector: Vector, factor: fmpq, other: Mapping[int, fmpq]) -> None:
    """vector -= factor * other, keeping no zeros."""
    for key, entry in other.items():
        if difference := vector.get(key, 0) - factor * entry:
            vector[key] = difference
        else:
            vector.pop(key, None)


class Factors:
    """An LU factorisation of as many of the columns as are independent; `pivots` pairs each of those with a row."""

    def __init__(self, columns: Mapping[int, Mapping[int, fmpq]]) -> None:
        # (row, column, pivot, the rest of the column, the multiples of it that were taken from other columns)
        self._steps: list[tuple[int, int, fmpq, Vector, Vector]] = []
        active = {name: dict(column) for name, column in columns.items()}
        users: dict[int, set[int]] = {}
        for name, column in active.items():
            for row in column:
                users.setdefault(row, set()).add(name)
        # The shortest line goes first, which keeps the fill small. Stale lengths are skipped when they surface.
        queue = [(len(column), False, name) for name, column in active.items()]
        queue += [(len(names), True, row) for row, names in users.items()]
        heapq.heapify(queue)
        held = work = 0
        while queue:
            length, is_row, line = heapq.heappop(queue)
            if not length or length != len((users if is_row else active).get(line, ())):
                continue
            if is_row:
                row, name = line, min(users[line], key=lambda name: len(active[name]))
            else:
                row, name = min(active[line], key=lambda row: len(users[row])), line
            rest = active.pop(name)
            pivot = rest.pop(row)
            multiples = {other: active[other].pop(row) / pivot for other in users.pop(row) if other != name}
            for other, multiple in multiples.items():
                column = active[other]
                held -= len(column)
                subtract(column, multiple, rest)
                held += len(column)
                for place in rest:
                    (users[place].add if place in column else users[place].discard)(other)
                heapq.heappush(queue, (len(column), False, other))
            for place in rest:
                users[place].discard(name)
                heapq.heappush(queue, (len(users[place]), True, place))
            self._steps.append((row, name, pivot, rest, multiples))
            work += (1 + len(rest)) * (1 + len(multiples))
            if work > 5000:
                work = 0
                checkpoint("proving a linear programme optimal", len(self._steps), len(columns))
                reserve(held * (BYTES_PER_ENTRY + pivot.height_bits() // 4), "the exact basis of a linear programme")
        self.pivots = {name: row for row, name, *_ in self._steps}

    def solve(self, right: Mapping[int, fmpq]) -> Vector:
        """The weights, by column, with which the columns add up to `right`."""
        left = dict(right)
        weights: Vector = {}
        for row, name, pivot, rest, _ in self._steps:
            if entry := left.get(row):
                weights[name] = entry / pivot
                subtract(left, weights[name], rest)
        for _, name, _, _, multiples in reversed(self._steps):
            if multiples:
                weights[name] = weights.get(name, 0) - dot(multiples, weights)
        return {name: weight for name, weight in weights.items() if weight}

    def solve_transposed(self, products: Mapping[int, fmpq]) -> Vector:
        """The vector, by row, that has the given product with each column."""
        left = dict(products)
        for _, name, _, _, multiples in self._steps:
            if entry := left.get(name):
                subtract(left, entry, multiples)
        prices: Vector = {}
        for row, name, pivot, rest, _ in reversed(self._steps):
            if entry := left.get(name, 0) - dot(rest, prices):
                prices[row] = entry / pivot
        return prices


def dot(short: Mapping[int, fmpq], long: Mapping[int, fmpq]) -> fmpq:
    return sum((entry * long[key] for key, entry in short.items() if key in long), fmpq(0))
