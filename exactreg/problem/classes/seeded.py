"""Random classes with independent cells. Equal rows count once, so a class may have fewer rows than were drawn."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import NumberLike, read_count
from exactreg.problem.cells import read_probability, vertex
from exactreg.problem.classes.basic import reserve_bits, reserve_table
from exactreg.problem.classes.grids import grid_values
from exactreg.problem.finite_class import MAX_LABELS, FiniteClass
from exactreg.resources import checkpoint, reserve

_BLOCK_CELLS = 2**20


def _read_shape(hypotheses: int, contexts: int, seed: int) -> tuple[int, int, int]:
    seed = read_count(seed, "the seed")
    if seed >= 2**32:
        raise InvalidInput(f"the seed must be below 2^32, not {brief(seed)}")
    rows = read_count(hypotheses, "the number of hypotheses", least=1)
    return rows, read_count(contexts, "the number of contexts", least=1), seed


def _draws(rows: int, columns: int, below: int, seed: int) -> Iterator[np.ndarray]:
    """A table of uniform integers, in blocks of rows."""
    reserve(8 * columns, "one random row")
    # numpy has frozen this generator's stream, so a seed names the same class in every version.
    generator, block = np.random.RandomState(seed), max(1, _BLOCK_CELLS // columns)
    for start in range(0, rows, block):
        checkpoint("drawing the class", start, rows)
        yield generator.randint(below, size=(min(block, rows - start), columns), dtype=np.int64)


def _uniform_class(cells: list[Any], rows: int, columns: int, seed: int, title: str) -> FiniteClass:
    code_type = np.min_scalar_type(len(cells) - 1)
    reserve_table(title, rows, columns * code_type.itemsize)
    codes = np.concatenate([block.astype(code_type) for block in _draws(rows, columns, len(cells), seed)])
    return FiniteClass.from_codes(cells, codes, title=title)


def random_binary(hypotheses: int, contexts: int, density: NumberLike = "1/2", seed: int = 0) -> FiniteClass:
    """A binary class in which each cell is independently 1 with probability `density`.

    Parameters
    ----------
    hypotheses : int
        The number of rows drawn. Equal rows count once, so the class may have fewer.
    contexts : int
        The number of columns.
    density : number, default 1/2
        The probability of a 1.
    seed : int, default 0
        From 0 to 2^32 - 1. The same seed gives the same class.

    Returns
    -------
    FiniteClass

    Raises
    ------
    InvalidInput
        If a size is below 1, or the density or the seed is out of range.
    TooLarge
        If the table does not fit the limits.

    Examples
    --------
    >>> xr.classes.random_binary(200, 80, "1/4", seed=1)
    <FiniteClass random_binary(200, 80, 1/4, seed=1): 200 hypotheses, 80 contexts, 2 labels, deterministic>
    """
    rows, columns, seed = _read_shape(hypotheses, contexts, seed)
    share = read_probability(density, "the density")
    if share.denominator >= 2**63:
        raise InvalidInput(f"the density {brief(density)} has a denominator of 2^63 or more; round it")
    title = f"random_binary({rows}, {columns}, {share}, seed={seed})"
    reserve_bits(title, rows, columns)
    draws = _draws(rows, columns, share.denominator, seed)
    bits = np.concatenate([np.packbits(block < share.numerator, axis=1, bitorder="little") for block in draws])
    return FiniteClass.from_bits(bits, columns, title=title)


def random_real(hypotheses: int, contexts: int, steps: int = 10, seed: int = 0) -> FiniteClass:
    """A class whose cells are independent and uniform on 0, 1/steps, ..., 1.

    Parameters
    ----------
    hypotheses : int
        The number of rows drawn. Equal rows count once, so the class may have fewer.
    contexts : int
        The number of columns.
    steps : int, default 10
        The number of steps from 0 to 1.
    seed : int, default 0
        From 0 to 2^32 - 1. The same seed gives the same class.

    Returns
    -------
    FiniteClass

    Raises
    ------
    InvalidInput
        If a size is below 1, or the seed is out of range.
    TooLarge
        If the table does not fit the limits.

    Examples
    --------
    >>> len(xr.classes.random_real(50, 30, steps=10, seed=1).palette)
    11
    """
    rows, columns, seed = _read_shape(hypotheses, contexts, seed)
    steps = read_count(steps, "the number of steps", least=1)
    title = f"random_real({rows}, {columns}, {steps}, seed={seed})"
    if steps <= rows * columns:
        return _uniform_class(grid_values(steps, title), rows, columns, seed, title)
    if steps >= 2**63:
        raise InvalidInput(f"the number of steps must be below 2^63, not {brief(steps)}")
    reserve(400 * rows * columns, f"the cells of {title}")
    drawn, codes = np.unique(np.concatenate(list(_draws(rows, columns, steps + 1, seed))), return_inverse=True)
    cells = [Fraction(step, steps) for step in drawn.tolist()]
    return FiniteClass.from_codes(cells, codes.reshape(rows, columns), title=title)


def random_labels(hypotheses: int, contexts: int, labels: int = 3, seed: int = 0) -> FiniteClass:
    """A deterministic class whose cells are independent and uniform on the labels.

    Parameters
    ----------
    hypotheses : int
        The number of rows drawn. Equal rows count once, so the class may have fewer.
    contexts : int
        The number of columns.
    labels : int, default 3
        The number of labels, from 2 to 1000.
    seed : int, default 0
        From 0 to 2^32 - 1. The same seed gives the same class.

    Returns
    -------
    FiniteClass

    Raises
    ------
    InvalidInput
        If a size is below 1, or `labels` or the seed is out of range.
    TooLarge
        If the table does not fit the limits.

    Examples
    --------
    >>> xr.classes.random_labels(5, 20, labels=4).describe()
    '5 hypotheses, 20 contexts, 4 labels, deterministic'
    """
    rows, columns, seed = _read_shape(hypotheses, contexts, seed)
    labels = read_count(labels, "the number of labels", least=2)
    if labels > MAX_LABELS:
        raise InvalidInput(f"the number of labels is {brief(labels)}, and the limit is {MAX_LABELS}")
    title = f"random_labels({rows}, {columns}, {labels}, seed={seed})"
    return _uniform_class([vertex(label, labels) for label in range(labels)], rows, columns, seed, title)
