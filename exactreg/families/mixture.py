"""The mixtures of a finite class."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from exactreg.engine.concave import independent_columns, logarithm
from exactreg.engine.concave_sums import Block, Likelihood, block_of
from exactreg.engine.regions import Simplex
from exactreg.errors import InvalidInput
from exactreg.families.blocks import shares_of
from exactreg.families.expansions import leading_term
from exactreg.families.family import Family, Rounds
from exactreg.families.memoryless import grid_on_simplex
from exactreg.families.nml import Tally
from exactreg.families.precision import CONVEX_DEFAULT
from exactreg.numbers.value import Value
from exactreg.problem.cells import law_of
from exactreg.problem.finite_class import FiniteClass, require_class


def require_numeric(candidate: Any) -> FiniteClass:
    hypotheses = require_class(candidate, any_cells=not getattr(candidate, "parameter", None))
    if not len(hypotheses):
        raise InvalidInput("the class is empty")
    return hypotheses


class Channel:
    """Some columns of a class as a matrix: a row for each possible (context, label), a column for each hypothesis.

    Equal contexts count once, and so do hypotheses that agree on these contexts.
    """

    def __init__(self, hypotheses: FiniteClass, positions: Iterable[int]) -> None:
        codes, positions = hypotheses.codes, sorted(positions)
        firsts: dict[bytes, int] = {}
        self.first_like = {x: firsts.setdefault(codes[:, x].tobytes(), x) for x in positions}
        self.members = sorted(np.unique(codes[:, list(firsts.values())], axis=0, return_index=True)[1].tolist())
        laws = [law_of(cell) for cell in hypotheses.palette]
        rows = {
            (x, y): [laws[code][y] for code in codes[self.members, x]]
            for x in firsts.values()
            for y in range(hypotheses.labels)
        }
        possible = [cell for cell, row in rows.items() if any(row)]
        self.row_of = {cell: place for place, cell in enumerate(possible)}
        self.matrix = np.array([rows[cell] for cell in possible], object).reshape(len(possible), len(self.members))

    def blocks(self, rounds: Rounds) -> list[Block]:
        together: dict[int, int] = {}
        for position, count in rounds.items():
            together[self.first_like[position]] = together.get(self.first_like[position], 0) + count
        return [block_of([row for (at, _), row in self.row_of.items() if at == x], n) for x, n in together.items()]


class Mixtures(Family):
    has_contexts, default_digits = True, CONVEX_DEFAULT

    def __init__(self, experts: FiniteClass) -> None:
        self.experts, self.contexts, self.labels = experts, experts.contexts, experts.labels
        self.title = f"mixtures({experts.title or f'{len(experts)} hypotheses'})"

    def _identity(self) -> tuple[Any, ...]:
        return (self.experts,)

    def _completions(self, seen: Tally, rounds: Rounds, digits: int | None) -> Value:
        if not (positions := {*rounds, *(row for (row, _), _ in seen)}):
            return Value(1)
        channel = Channel(self.experts, positions)
        counts = np.zeros(len(channel.matrix), np.int64)
        for (position, label), count in seen:
            if (row := channel.row_of.get((channel.first_like[position], label))) is None:
                return Value(0)
            counts[row] += count
        if len(channel.members) == 1:
            return math.prod((Value(p) ** int(k) for p, k in zip(channel.matrix[:, 0], counts)), start=Value(1))
        likelihood = Likelihood(logarithm, Simplex(), channel.matrix)
        return Value.within(likelihood.total(channel.blocks(rounds), counts, digits or CONVEX_DEFAULT))

    def _cover(self, alpha: Fraction, n: Any) -> FiniteClass:
        # Rounding s weights by largest remainders moves at most s/4 steps of mass.
        size = len(self.experts)
        grid = grid_on_simplex(size, math.ceil(size / (4 * alpha)), len(self.contexts) * self.labels)
        laws = np.array([[law_of(cell) for cell in row] for row in self.experts.rows], object)
        return FiniteClass([np.tensordot(np.array(weights), laws, 1).tolist() for weights in grid], self.contexts)

    def asymptotic(self, design: Any = None) -> Any:
        """The leading term: half the dimension that the mixtures have on a design's contexts, times log n."""
        matrix = Channel(require_class(self.experts), shares_of(self, design)).matrix
        return leading_term(len(independent_columns(matrix)) - 1)


def mixtures(hypotheses: FiniteClass) -> Mixtures:
    """The convex hull of a finite class: each round's prediction is the same weighted mean of the hypotheses'.

    >>> f = xr.families.mixtures(xr.FiniteClass([["1/4"], ["3/4"]]))
    >>> f.shtarkov_sum(2).value.decimal(8)
    '1.6250000'

    Lemma 5.12 and Theorem 5.13.
    """
    return Mixtures(require_numeric(hypotheses))
