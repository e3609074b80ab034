"""Logistic regression on given features."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from fractions import Fraction
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from exactreg.engine.convex import regions
from exactreg.engine.convex.concave import independent_columns, logit
from exactreg.engine.convex.concave_sums import Block, Likelihood, block_of, merged
from exactreg.errors import InvalidInput, brief
from exactreg.families.arguments import read_real
from exactreg.families.blocks import shares_of
from exactreg.families.expansions import length
from exactreg.families.family import Family, reserve_cover
from exactreg.families.nml import Rounds, Runs, Tally
from exactreg.families.precision import CONVEX_DEFAULT
from exactreg.numbers.reading import NumberLike, read_number
from exactreg.numbers.value import Value
from exactreg.problem.contexts import Context, read_contexts
from exactreg.problem.design import DesignLike
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.table_reading import RowsLike
from exactreg.resources import checkpoint, reserve

if TYPE_CHECKING:
    from sympy import Expr

Features = tuple[tuple[Fraction, ...], ...]


class Logistic(Family):
    labels, has_contexts, default_digits = 2, True, CONVEX_DEFAULT

    def __init__(self, features: Features, radius: Value | None, norm: float, contexts: tuple[Context, ...]) -> None:
        self.features, self.radius, self.norm, self.contexts = features, radius, norm, contexts
        bound = "" if radius is None else f", radius={radius}" + f", norm={norm}" * (norm != 2)
        self.title = f"logistic({len(features)} x {len(features[0])}{bound})"

    def _identity(self) -> tuple[Hashable, ...]:
        return self.features, self.radius, self.norm, self.contexts

    def runs(self, n: Any) -> Runs:
        """The length that is the number of rows stands for each row once."""
        return super().runs(range(n) if isinstance(n, int | np.integer) and n == len(self.features) else n)

    def _likelihood(self, points: list[tuple[Fraction, ...]]) -> Likelihood | None:
        """On some distinct feature vectors, with the weights scaled to a unit region; None if they cannot matter."""
        matrix = np.array(points, object)
        if self.radius == 0 or not matrix.any():
            return None
        if self.radius is None:
            return Likelihood(logit, regions.Region(), _orthogonal_columns(matrix))
        matrix = np.frompyfunc(self.radius.__mul__, 1, 1)(matrix)
        if self.norm == 1:  # the mixtures of the ball's corners
            return Likelihood(logit, regions.Simplex(), np.hstack([matrix, -matrix]))
        return Likelihood(logit, regions.Ball() if self.norm == 2 else regions.Cube(), matrix)

    def _completions(self, seen: Tally, rounds: Rounds, digits: int | None) -> Value:
        to_come: Counter[tuple[Fraction, ...]] = Counter()
        for position, count in rounds.items():
            to_come[self.features[position]] += count
        points = sorted({*+to_come, *(self.features[row] for (row, _), _ in seen)})
        if (likelihood := self._likelihood(points)) is None:
            return Value(Fraction(1, 2)) ** sum(count for _, count in seen)
        place = {point: row for row, point in enumerate(points)}
        counts = np.zeros(2 * len(points), np.int64)
        for (position, label), count in seen:
            counts[2 * place[self.features[position]] + label] += count
        blocks = [block_of([2 * place[point], 2 * place[point] + 1], n) for point, n in (+to_come).items()]
        total = likelihood.total(_by_statistic(blocks, points), counts, digits or CONVEX_DEFAULT)
        return Value.within(total)

    def _cover(self, alpha: Fraction, contexts: int | None) -> FiniteClass:
        if self.radius is None:
            raise InvalidInput("a grid covers only bounded weights; give the family a radius=")
        # Rounding each weight towards 0 stays in the ball, and the link's slope is at most 1/4.
        step, size = 4 * alpha / (max(sum(map(abs, row)) for row in self.features) or 1), len(self.features[0])
        reach = math.floor(self.radius / step)
        reserve_cover((2 * reach + 1) ** min(size, 200), len(self.features))
        limit = math.inf if self.norm == math.inf else math.floor((self.radius / step) ** int(self.norm))
        codes, code_of = [], dict[Fraction, int]()
        for weights in product(range(-reach, reach + 1), repeat=size):
            checkpoint("listing the cover")
            if limit == math.inf or sum(abs(weight) ** self.norm for weight in weights) <= limit:
                odds = (step * sum(w * x for w, x in zip(weights, row)) for row in self.features)
                codes.append([code_of.setdefault(z, len(code_of)) for z in odds])
        cells = [1 / (1 + Value(-z).exp()) if z else Fraction(1, 2) for z in code_of]
        return FiniteClass.from_codes(cells, np.array(codes), self.contexts)

    def asymptotic(self, design: DesignLike | None = None) -> Expr:
        """Jacquet, Shamir and Szpankowski's expansion (d/2) log(n / (2 pi)) + log J of the regret, for d features.

        J is the integral, over the weights, of the root of the determinant of one round's Fisher information.

        Parameters
        ----------
        design : design, optional
            Gives the contexts their shares of the rounds. By default those are equal.

        Returns
        -------
        sympy.Expr
            In the symbol n. The integral is left unevaluated.

        Raises
        ------
        InvalidInput
            If the features are not linearly independent on the design.

        Examples
        --------
        >>> xr.families.logistic([[1]], radius=1).asymptotic().free_symbols
        {n}
        """
        import sympy

        shares, size = shares_of(self, design), len(self.features[0])
        if self.radius == 0:
            return sympy.Integer(0)
        if len(independent_columns([self.features[row] for row in shares])) < size:
            raise InvalidInput("the expansion needs features that are linearly independent on the design")
        weights, information = sympy.symbols(f"w:{size}", real=True), sympy.zeros(size)
        bends = {row: sympy.Dummy() for row in shares}
        for row, share in shares.items():
            x = sympy.Matrix(self.features[row])
            information += share * bends[row] * x * x.T
        determinant = sympy.expand(information.det(method="berkowitz")).xreplace(
            {
                bend: (2 * sympy.cosh(sympy.Matrix(self.features[row]).dot(weights) / 2)) ** -2
                for row, bend in bends.items()
            }
        )
        limits = []
        for place, weight in enumerate(weights):
            reach = sympy.oo if self.radius is None else self.radius.exact
            if self.radius is not None and self.norm != math.inf:
                left = reach**self.norm - sum(abs(outer) ** self.norm for outer in weights[place + 1 :])
                reach = left ** sympy.Rational(1, self.norm)
            limits.append((weight, -reach, reach))
        volume = sympy.Integral(sympy.sqrt(determinant), *limits)
        return sympy.Rational(size, 2) * sympy.log(length() / (2 * sympy.pi)) + sympy.log(volume, evaluate=False)


def _orthogonal_columns(matrix: np.ndarray) -> np.ndarray:
    """Free weights reach the same predictions from any basis of the columns, and this one is well conditioned."""
    basis: list[np.ndarray] = []
    for column in matrix.T:
        checkpoint("choosing a basis of the features")
        for earlier in basis:
            column = column - earlier * (column @ earlier / (earlier @ earlier))
        if column.any():
            basis.append(column / abs(column).max())
    return np.array(basis).T


def _by_statistic(blocks: list[Block], points: list[tuple[Fraction, ...]]) -> list[Block]:
    """The likelihood depends only on the sum of the features with label 1. On a coarse lattice many types share it."""
    statistic, values = [0] * (2 * len(points)), 1
    for column in zip(*points):
        scale = math.lcm(*(entry.denominator for entry in column))
        whole = [int(entry * scale) for entry in column]
        unit = math.gcd(*whole) or 1
        for row, entry in enumerate(whole):
            statistic[2 * row + 1] += entry // unit * values
        values *= 1 + sum(abs(whole[block.cells[0] // 2]) // unit * (len(block.ways) - 1) for block in blocks)
    if 4 * values > math.prod(len(block.ways) for block in blocks):
        return blocks
    reserve(values * (600 + 48 * len(points)), "listing the sums of the features", "round the features")
    return [merged(blocks, statistic)]


def _read_features(features: Any, intercept: bool) -> Features:
    table = features.to_numpy() if hasattr(features, "to_numpy") else features
    if isinstance(table, str | dict | set) or not np.iterable(table) or not (given := list(table)):
        raise InvalidInput(f"features must be a table with a row for each context, not {brief(features)}")
    rows = [[row] if isinstance(row, str) or not np.iterable(row) else list(row) for row in given]
    for place, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InvalidInput(
                f"the features have unequal lengths: row 0 has {len(rows[0])}, row {place} has {len(row)}"
            )
    if not (rows[0] or intercept):
        raise InvalidInput("the rows of the features are empty")
    return tuple(
        (*(read_number(x, f"feature {j} of row {i}") for j, x in enumerate(row)), *[Fraction(1)] * bool(intercept))
        for i, row in enumerate(rows)
    )


def logistic(
    features: RowsLike,
    radius: NumberLike | None = None,
    norm: NumberLike = 2,
    intercept: bool = False,
    contexts: Iterable[Context] | None = None,
) -> Logistic:
    """Logistic regression: label 1 has the probability 1 / (1 + exp(-<w, x>)), for weights w and features x.

    Parameters
    ----------
    features : table of numbers
        A row x for each context.
    radius : number, optional
        The largest norm of w. By default w is free, and separable labels have the supremum of their likelihoods.
    norm : {1, 2, "inf"}
        Which norm of w the radius bounds.
    intercept : bool
        Whether to append the feature 1 to each row.
    contexts : list, optional
        A name for each row.

    Returns
    -------
    Family
        With two labels. Its sums are enclosures, of 8 digits by default.

    Raises
    ------
    InvalidInput
        If the rows are empty or differ in length, the radius is negative, or the norm is another.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Examples 5.1 and 5.2.

    Examples
    --------
    >>> f = xr.families.logistic([[1, 0], [0, 1], [1, 1]])
    >>> f.shtarkov_sum([0, 1, 2]).value.decimal(8), f.shtarkov_sum({0: 5}).value.decimal(8)
    ('6.2500000', '3.5104000')
    """
    rows, order = _read_features(features, intercept), read_real(norm, "the norm")
    if not (order.is_infinite or order in (1, 2)):
        raise InvalidInput(f"the norm must be 1, 2 or 'inf', not {order}")
    bound = None if radius is None else read_real(radius, "the radius")
    if bound is not None and bound < 0:
        raise InvalidInput(f"the radius must be at least 0, not {bound}")
    if isinstance(contexts, str) or not (contexts is None or np.iterable(contexts)):
        raise InvalidInput(f"contexts is a list with a name for each row of the features, not {brief(contexts)}")
    names = read_contexts(None if contexts is None else list(contexts), len(rows))
    power = math.inf if order.is_infinite else math.floor(order)
    return Logistic(rows, None if bound is None or bound.is_infinite else bound, power, names)
