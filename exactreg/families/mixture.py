"""The mixtures of a finite class."""

from __future__ import annotations

import math
from collections.abc import Hashable
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from exactreg.engine.convex.concave import independent_columns, logarithm
from exactreg.engine.convex.concave_sums import Likelihood
from exactreg.engine.convex.regions import Simplex
from exactreg.families.blocks import shares_of
from exactreg.families.channel import Channel
from exactreg.families.expansions import leading_term
from exactreg.families.family import Family
from exactreg.families.memoryless import grid_on_simplex
from exactreg.families.nml import Rounds, Tally
from exactreg.families.precision import CONVEX_DEFAULT
from exactreg.numbers.value import Value
from exactreg.problem.cells import law_of
from exactreg.problem.design import DesignLike
from exactreg.problem.finite_class import FiniteClass, require_class
from exactreg.problem.sequential_class import require_playable

if TYPE_CHECKING:
    from sympy import Expr


class Mixtures(Family):
    has_contexts, default_digits = True, CONVEX_DEFAULT

    def __init__(self, experts: FiniteClass) -> None:
        self.experts, self.contexts, self.labels = experts, experts.contexts, experts.labels
        self.title = f"mixtures({experts.title or f'{len(experts)} hypotheses'})"

    def _identity(self) -> tuple[Hashable, ...]:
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

    def _cover(self, alpha: Fraction, contexts: int | None) -> FiniteClass:
        # Rounding s weights by largest remainders moves at most s/4 steps of mass.
        size = len(self.experts)
        grid = grid_on_simplex(size, math.ceil(size / (4 * alpha)), len(self.contexts) * self.labels)
        laws = np.array([[law_of(cell) for cell in row] for row in self.experts.rows], object)
        return FiniteClass([np.tensordot(np.array(weights), laws, 1).tolist() for weights in grid], self.contexts)

    def asymptotic(self, design: DesignLike | None = None) -> Expr:
        """The leading term (k/2) log n of the regret, for the dimension k that the mixtures have on some contexts.

        Parameters
        ----------
        design : design, optional
            The contexts that count. By default all.

        Returns
        -------
        sympy.Expr
            In the symbol n, with O(1) for the rest.

        Examples
        --------
        >>> xr.families.mixtures(xr.classes.cube(1)).asymptotic()
        log(n)/2 + O(1, (n, oo))
        """
        matrix = Channel(require_class(self.experts), shares_of(self, design)).matrix
        return leading_term(len(independent_columns(matrix)) - 1)


def mixtures(hypotheses: FiniteClass) -> Mixtures:
    """The convex hull of a finite class: the predictions w_1 h_1(x) + ... + w_K h_K(x).

    The weights w are any law on the K hypotheses, and are the same in each round.

    Parameters
    ----------
    hypotheses : FiniteClass
        The class.

    Returns
    -------
    Family
        With the contexts and the labels of the class. Its sums are enclosures, of 8 digits by default.

    Raises
    ------
    InvalidInput
        If the class is empty, partial or has a parameter.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Lemma 5.12 and Theorem 5.13.

    Examples
    --------
    >>> f = xr.families.mixtures(xr.FiniteClass([["1/4"], ["3/4"]]))
    >>> f.shtarkov_sum(2).value.decimal(8)
    '1.6250000'
    """
    require_playable(hypotheses)
    return Mixtures(require_class(hypotheses, any_cells=True))
