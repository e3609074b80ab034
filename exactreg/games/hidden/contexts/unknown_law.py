"""A learner's worst case over all i.i.d. laws, bounded by Bernstein coefficients on ever smaller simplices."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from functools import cache, partial, reduce
from itertools import combinations, combinations_with_replacement, count
from math import comb
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from exactreg.games.hidden.contexts.builder import sequence_form_of
from exactreg.games.hidden.contexts.players import Given
from exactreg.games.hidden.contexts.steps import OBLIVIOUS, Steps
from exactreg.games.hidden.sequence_form import Terms
from exactreg.games.schedule import Stochastic
from exactreg.numbers.value import Value
from exactreg.problem.cells import law_of
from exactreg.problem.learner import Learner
from exactreg.problem.losses.scoring import SUMS, Score, Scoring
from exactreg.resources import checkpoint, reserve

Point = tuple[fmpq, ...]


class Progress(NamedTuple):
    low: fmpq  # the regret at `law` is at least this
    high: fmpq  # and under no law is it above this
    law: Point  # a mass for every context


@cache
def _raising(corners: int, degree: int) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """For each Bernstein index of this degree and each corner: the index without that corner once, and its share.

    Last, the indices that sit at the corners.
    """
    lower = {index: place for place, index in enumerate(combinations_with_replacement(range(corners), degree - 1))}
    indices = list(combinations_with_replacement(range(corners), degree))
    places, shares = np.zeros((corners, len(indices)), int), np.full((corners, len(indices)), fmpq(), object)
    for place, index in enumerate(indices):
        for corner in set(index):
            at = index.index(corner)
            places[corner, place] = lower[index[:at] + index[at + 1 :]]
            shares[corner, place] = fmpq(index.count(corner), degree)
    return places, shares, [indices.index((corner,) * degree) for corner in range(corners)]


class _Face:
    """The laws on some of the contexts. In its sequence form the weight of a context's term is the context itself."""

    def __init__(self, game: str, player: Given, horizon: int, contexts: tuple[int, ...], bits: int) -> None:
        self.contexts, self.horizon = contexts, horizon
        form = sequence_form_of(game, player, Stochastic(horizon, ([{x: (x, 0) for x in contexts}],), True))
        constants = [row.constant for rows in form.nodes for row in rows]
        self.is_infinite = any(isinstance(constant, Value) and constant.is_infinite for constant in constants)
        self.doubt, upper = fmpq(), []
        for rows in form.nodes if not self.is_infinite else ():
            bounds = [_bounds(row.constant, player.steps.loss.scoring, bits) for row in rows]
            self.doubt = max(self.doubt, *((horizon + 1) * (high - low) for low, high in bounds))
            upper.append([row._replace(constant=high or None) for row, (_, high) in zip(rows, bounds)])
        self.form = form.with_nodes(upper)

    def coefficients(self, corners: tuple[Point, ...]) -> np.ndarray:
        """Those of a polynomial that is above the regret on a simplex, and equal to it at the corners.

        The larger of two polynomials is below the one with the larger of each pair of coefficients.
        """
        masses = np.array(corners, object)
        degree_of = {comb(degree + len(corners) - 1, degree): degree for degree in range(self.horizon)}

        def mean(terms: Terms, values: list[np.ndarray]) -> np.ndarray:
            mixed = masses[:, [x for _, x in terms]] @ np.array([values[node] for node, _ in terms]).reshape(
                len(terms), -1
            )
            places, shares, _ = _raising(len(corners), degree_of[mixed.shape[1]] + 1)
            return (np.take_along_axis(mixed, places, 1) * shares).sum(axis=0)

        largest = partial(reduce, np.maximum)
        return largest(
            self.form.evaluate(lambda constant: np.array([constant or fmpq()], object), best=largest, mean=mean)
        )


def _bounds(score: Score | None, scoring: Scoring, bits: int) -> tuple[fmpq, fmpq]:
    """On the loss."""
    return (fmpq(),) * 2 if score is None else SUMS.enclose(scoring.loss(Value(score)), bits)


def worst_law(game: str, steps: Steps, learner: Learner, horizon: int, bits: int) -> Iterator[Progress | None]:
    """Ever closer bounds on a learner's worst case, until they meet; None if it is infinite."""
    hypotheses, player = steps.hypotheses, Given(steps, learner)
    every = tuple(range(len(hypotheses.contexts)))
    supports = [every]
    if game == OBLIVIOUS and steps.loss.scoring.multiplies and any(0 in law_of(cell) for cell in hypotheses.palette):
        # Label functions that every hypothesis may rule out do not count, and a smaller support admits more of them.
        supports = [own for size in range(len(every), 0, -1) for own in combinations(every, size)]
    heap: list[Any] = []
    order, best = count(), None

    def visit(face: _Face, corners: tuple[Point, ...]) -> None:
        nonlocal best
        checkpoint("bounding the regret over all laws")
        coefficients = face.coefficients(corners)
        reserve(len(heap) * 200 * len(corners) ** 2, "the partition of the laws")
        for corner, place in zip(corners, _raising(len(corners), horizon)[2]):
            best = max(best or (), (coefficients[place] - face.doubt, corner))
        heapq.heappush(heap, (-coefficients.max(), next(order), face, corners))

    for support in supports:
        if (face := _Face(game, player, horizon, support, bits)).is_infinite:
            yield None
            return
        visit(face, tuple(tuple(fmpq(x == own) for x in every) for own in support))
    while True:
        high, _, face, corners = heapq.heappop(heap)
        assert best
        yield Progress(best[0], -high, best[1])
        if -high <= best[0] + face.doubt:
            return
        i, j = max(
            combinations(range(len(corners)), 2),
            key=lambda pair: sum((p - q) ** 2 for p, q in zip(corners[pair[0]], corners[pair[1]])),
        )
        middle = tuple((p + q) / 2 for p, q in zip(corners[i], corners[j]))
        for replaced in (i, j):
            visit(face, (*corners[:replaced], middle, *corners[replaced + 1 :]))
