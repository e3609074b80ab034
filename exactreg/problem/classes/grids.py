"""Classes on a grid of points, or with values on a grid."""

from fractions import Fraction
from math import floor

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import NumberLike, read_count, read_number
from exactreg.problem.classes.basic import (
    binary_class,
    bounded_power,
    intervals,
    reserve_table,
    tensor_power,
    thresholds,
)
from exactreg.problem.classes.operations import product
from exactreg.problem.finite_class import FiniteClass
from exactreg.resources import checkpoint, reserve


def grid_values(steps: int, title: str) -> list[Fraction]:
    reserve(400 * steps, f"the grid of {title}")
    return [Fraction(step, steps) for step in range(steps + 1)]


def product_thresholds(n: int, d: int) -> FiniteClass:
    """A threshold 1{x >= a} on each of d separate lines of n points.

    Parameters
    ----------
    n : int
        The number of points on a line.
    d : int
        The number of lines.

    Returns
    -------
    FiniteClass
        It has (n + 1)^d rows. Point x of line b is the context `b * n + x`.

    Raises
    ------
    InvalidInput
        If a size is not a whole number of at least 1.
    TooLarge
        If the table does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), proof of Theorem 8.5.

    Examples
    --------
    >>> xr.classes.product_thresholds(3, 2)
    <FiniteClass product_thresholds(3, 2): 16 hypotheses, 6 contexts, 2 labels, deterministic>
    """
    n, d = read_count(n, "the number of points", least=1), read_count(d, "the number of lines", least=1)
    title = f"product_thresholds({n}, {d})"
    reserve_table(title, bounded_power(n + 1, d, title), n * d)
    return binary_class(product(*[thresholds(n)] * d).codes, title)


def rectangles(n: int, d: int = 2) -> FiniteClass:
    """The indicators of the axis-parallel boxes in a grid of side n in d dimensions.

    Parameters
    ----------
    n : int
        The number of points on a side.
    d : int, default 2
        The dimension.

    Returns
    -------
    FiniteClass
        The empty box is first. The contexts are the n^d points, in lexicographic order.

    Raises
    ------
    InvalidInput
        If a size is not a whole number of at least 1.
    TooLarge
        If the table does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Example 7.4.

    Examples
    --------
    >>> xr.classes.rectangles(3, 2)
    <FiniteClass rectangles(3, 2): 37 hypotheses, 9 contexts, 2 labels, deterministic>
    """
    n, d = read_count(n, "the number of points on a side", least=1), read_count(d, "the dimension", least=1)
    title = f"rectangles({n}, {d})"
    reserve_table(title, bounded_power(n * (n + 1) // 2, d, title), bounded_power(n, d, title))
    return binary_class(np.pad(tensor_power(intervals(n).codes[1:], d, title), ((1, 0), (0, 0))), title)


def bernoulli_grid(steps: int) -> FiniteClass:
    """The constants 0, 1/steps, ..., 1 on one context.

    Parameters
    ----------
    steps : int
        The values are the multiples of 1/steps in [0, 1].

    Returns
    -------
    FiniteClass

    Raises
    ------
    InvalidInput
        If a size is not a whole number of at least 1.
    TooLarge
        If the table does not fit the limits.

    Examples
    --------
    >>> xr.classes.bernoulli_grid(2).rows
    ((Fraction(0, 1),), (Fraction(1, 2),), (Fraction(1, 1),))
    """
    steps = read_count(steps, "the number of steps", least=1)
    return _walks(1, steps, 0, 0, f"bernoulli_grid({steps})")


def lipschitz_grid(n: int, steps: int, constant: NumberLike = 1) -> FiniteClass:
    """The functions with `|h(x) - h(z)| <= constant * |x - z|` and values in 0, 1/steps, ..., 1.

    Parameters
    ----------
    n : int
        The number of contexts. They are equally spaced points of [0, 1], both ends included.
    steps : int
        The values are the multiples of 1/steps in [0, 1].
    constant : number, default 1
        The Lipschitz constant.

    Returns
    -------
    FiniteClass

    Raises
    ------
    InvalidInput
        If n or `steps` is below 1, or the constant is negative.
    TooLarge
        If the table does not fit the limits.

    Examples
    --------
    >>> len(xr.classes.lipschitz_grid(3, 2))
    17
    """
    n, steps = read_count(n, "the number of points", least=1), read_count(steps, "the number of steps", least=1)
    slope = read_number(constant, "the Lipschitz constant")
    if slope < 0:
        raise InvalidInput(f"the Lipschitz constant must be at least 0, not {brief(constant)}")
    reach = min(steps, floor(slope * steps / max(1, n - 1)))
    return _walks(n, steps, reach, reach, f"lipschitz_grid({n}, {steps}{'' if slope == 1 else f', {slope}'})")


def monotone_grid(n: int, steps: int) -> FiniteClass:
    """The non-decreasing functions on n points with values in 0, 1/steps, ..., 1.

    Parameters
    ----------
    n : int
        The number of points, which are the contexts.
    steps : int
        The values are the multiples of 1/steps in [0, 1].

    Returns
    -------
    FiniteClass

    Raises
    ------
    InvalidInput
        If a size is not a whole number of at least 1.
    TooLarge
        If the table does not fit the limits.

    Examples
    --------
    >>> xr.classes.monotone_grid(3, 1) == xr.classes.thresholds(3)
    True
    """
    n, steps = read_count(n, "the number of points", least=1), read_count(steps, "the number of steps", least=1)
    return _walks(n, steps, 0, steps, f"monotone_grid({n}, {steps})")


def _walks(n: int, steps: int, fall: int, rise: int, title: str) -> FiniteClass:
    """The sequences of n grid values that go at most so many steps down or up at a time, in lexicographic order."""
    reserve_table(title, steps + 1, 8 * n)
    values = grid_values(steps, title)
    levels, parents = [np.arange(steps + 1)], []
    for point in range(1, n):
        checkpoint(f"listing {title}", point, n)
        lowest = np.maximum(levels[-1] - fall, 0)
        choices = np.minimum(levels[-1] + rise, steps) - lowest + 1
        reserve_table(f"{title}, or even its first {point + 1} points,", int(choices.sum()), 8 * n)
        parent = np.repeat(np.arange(len(choices)), choices)
        levels.append(np.arange(len(parent)) + (lowest - (np.cumsum(choices) - choices))[parent])
        parents.append(parent)
    codes = np.empty((len(levels[-1]), n), np.min_scalar_type(steps))
    prefix = np.arange(len(codes))
    for point in reversed(range(n)):
        codes[:, point] = levels[point][prefix]
        if point:
            prefix = parents[point - 1][prefix]
    return FiniteClass.from_codes(values, codes, title=title)
