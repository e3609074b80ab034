"""Classes made from classes."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import Any

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import NumberLike, read_number
from exactreg.problem.cells import Cell, CellLike, law_of, read_cell, smoothed
from exactreg.problem.classes.basic import reserve_table
from exactreg.problem.contexts import Context
from exactreg.problem.finite_class import BINARY, FiniteClass, first_occurrences, require_class
from exactreg.resources import checkpoint


def _read_classes(classes: Iterable[object], operation: str) -> list[FiniteClass]:
    if not np.iterable(classes) or not (found := [require_class(candidate) for candidate in classes]):
        raise InvalidInput(f"a {operation} needs a list of one class or more")
    return found


def _shared_contexts(classes: Sequence[FiniteClass], operation: str) -> tuple[Context, ...]:
    if any(other.contexts != classes[0].contexts for other in classes):
        raise InvalidInput(f"the classes of a {operation} need the same contexts in the same order; use restriction")
    return classes[0].contexts


def _on_one_palette(classes: Sequence[FiniteClass], operation: str) -> tuple[list[Cell], list[np.ndarray]]:
    if len(counts := {part.labels for part in classes}) > 1:
        raise InvalidInput(f"the classes of a {operation} need the same number of labels, not {sorted(counts)}")
    cells = list(dict.fromkeys(cell for part in classes for cell in part.palette))
    code_of, code_type = {cell: code for code, cell in enumerate(cells)}, np.min_scalar_type(len(cells) - 1)
    return cells, [np.array([code_of[cell] for cell in part.palette], code_type)[part.codes] for part in classes]


def restriction(hypotheses: FiniteClass, contexts: Iterable[Context]) -> FiniteClass:
    """The class on some of its contexts.

    Parameters
    ----------
    hypotheses : FiniteClass
        The class.
    contexts : list
        The contexts to keep, by position or by name, in the order wanted.

    Returns
    -------
    FiniteClass
        Hypotheses that agree on those contexts count once.

    Raises
    ------
    InvalidInput
        If a context is unknown or repeated.

    Examples
    --------
    >>> xr.classes.restriction(xr.classes.thresholds(9), [2, 5]) == xr.classes.thresholds(2)
    True
    """
    require_class(hypotheses)
    if isinstance(contexts, str | bytes) or not np.iterable(contexts):
        raise InvalidInput(f"the contexts to keep must be a list, not {brief(contexts)}")
    columns = [hypotheses.position(context) for context in contexts]
    if len(set(columns)) < len(columns):
        raise InvalidInput(f"context {brief(hypotheses.contexts[Counter(columns).most_common(1)[0][0]])} is repeated")
    return hypotheses.subclass(columns=sorted(columns) if isinstance(contexts, set | frozenset) else columns)


def product(*classes: FiniteClass) -> FiniteClass:
    """One hypothesis from each class, each on its own contexts, which are put side by side.

    If any class names its contexts, context x of class i is named "i:x".

    Parameters
    ----------
    *classes : FiniteClass
        The factors.

    Returns
    -------
    FiniteClass

    Raises
    ------
    InvalidInput
        If there is no class, or their numbers of labels differ.
    TooLarge
        If the table does not fit the limits.

    Examples
    --------
    >>> xr.classes.product(xr.classes.cube(1), xr.classes.cube(2)) == xr.classes.cube(3)
    True
    """
    parts = _read_classes(classes, "product")
    rows, contexts = prod(map(len, parts)), [(i, x) for i, part in enumerate(parts) for x in part.contexts]
    cells, tables = _on_one_palette(parts, "product")
    reserve_table("the product", rows, len(contexts) * tables[0].itemsize)
    codes = tables[0]
    for table in tables[1:] if rows else ():
        codes = np.hstack([np.repeat(codes, len(table), axis=0), np.tile(table, (len(codes), 1))])
    named = any(isinstance(x, str) for _, x in contexts)
    codes = codes if rows else np.zeros((0, len(contexts)), np.uint8)
    return FiniteClass.from_codes(cells, codes, [f"{i}:{x}" for i, x in contexts] if named else None)


def union(*classes: FiniteClass) -> FiniteClass:
    """The hypotheses of any of the classes, which have the same contexts.

    Parameters
    ----------
    *classes : FiniteClass
        The classes to join.

    Returns
    -------
    FiniteClass
        Equal hypotheses count once.

    Raises
    ------
    InvalidInput
        If there is no class, or their contexts or numbers of labels differ.
    TooLarge
        If the table does not fit the limits.

    Examples
    --------
    >>> len(xr.classes.union(xr.classes.thresholds(3), xr.classes.singletons(3)))
    6
    """
    parts = _read_classes(classes, "union")
    contexts = _shared_contexts(parts, "union")
    reserve_table("the union", sum(map(len, parts)), len(contexts))
    cells, tables = _on_one_palette(parts, "union")
    names = [name for part in parts for name in part.names or ()]
    codes = np.concatenate(tables)
    return FiniteClass.from_codes(cells, codes, contexts, names if len(names) == len(codes) else None)


def dual(hypotheses: FiniteClass) -> FiniteClass:
    """The transposed table: each context becomes a hypothesis, and each hypothesis a context.

    Parameters
    ----------
    hypotheses : FiniteClass
        The class.

    Returns
    -------
    FiniteClass
        Equal columns of the class give one hypothesis.

    Raises
    ------
    TooLarge
        If the table does not fit the limits.

    Examples
    --------
    >>> xr.classes.dual(xr.classes.cube(3)) == xr.classes.experts(3)
    True
    """
    require_class(hypotheses)
    reserve_table("the dual", len(hypotheses.contexts), len(hypotheses))
    names = hypotheses.contexts if any(isinstance(x, str) for x in hypotheses.contexts) else None
    distinct = hypotheses.names is not None and len(set(hypotheses.names)) == len(hypotheses)
    codes = np.ascontiguousarray(hypotheses.codes.T)
    return FiniteClass.from_codes(hypotheses.palette, codes, hypotheses.names if distinct else None, names)


def smoothing(hypotheses: FiniteClass, alpha: NumberLike) -> FiniteClass:
    """The class in which each probability p becomes (p + alpha) / (1 + m alpha), for m labels.

    This smooth truncation keeps predictions away from 0, so that their log loss is bounded.

    Parameters
    ----------
    hypotheses : FiniteClass
        The class.
    alpha : number
        What is added to each probability.

    Returns
    -------
    FiniteClass

    Raises
    ------
    InvalidInput
        If alpha is negative.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Algorithm 5.2.

    Examples
    --------
    >>> xr.classes.smoothing(xr.classes.cube(1), "1/8").rows
    ((Fraction(1, 10),), (Fraction(9, 10),))
    """
    require_class(hypotheses)
    added = read_number(alpha, "alpha")
    if added < 0:
        raise InvalidInput(f"alpha must be at least 0, not {brief(alpha)}")
    cells = [smoothed(cell, added) for cell in hypotheses.palette]
    return FiniteClass.from_codes(cells, hypotheses.codes, hypotheses.contexts, hypotheses.names)


def composition(
    function: Callable[..., CellLike], classes: Iterable[FiniteClass], parameters: Iterable[object] | None = None
) -> FiniteClass:
    """The functions F(h_1(x), ..., h_m(x), theta), for every h_i in class i and every parameter theta.

    Parameters
    ----------
    function : callable
        F. It gets the m cells as Fractions, and then theta if there are `parameters`, and returns a cell.
    classes : list of FiniteClass
        The m classes, which have the same contexts.
    parameters : list, optional
        The values of theta.

    Returns
    -------
    FiniteClass

    Raises
    ------
    InvalidInput
        If the classes' contexts differ, `parameters` is empty, or the function returns something that is no cell.
    TooLarge
        If the table does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Proposition 7.2.

    Examples
    --------
    >>> def mixed(y, theta):
    ...     return theta[y == 1]
    >>> H = xr.classes.composition(mixed, [xr.classes.thresholds(2)], [("1/4", "3/4"), ("1/2", "1/2")])
    >>> [[str(cell) for cell in row] for row in H.rows]
    [['1/4', '1/4'], ['1/4', '3/4'], ['3/4', '3/4'], ['1/2', '1/2']]
    """
    if not callable(function):
        raise InvalidInput(f"a composition needs a function first, not {brief(function)}")
    parts = _read_classes(classes, "composition")
    contexts = _shared_contexts(parts, "composition")
    if parameters is not None and (isinstance(parameters, str) or not np.iterable(parameters)):
        raise InvalidInput(f"the parameters must be a list, not {brief(parameters)}")
    thetas: list[tuple[Any, ...]] = [()] if parameters is None else [(theta,) for theta in parameters]
    if not thetas:
        raise InvalidInput("the list of parameters is empty; leave it out if the function takes none")
    reserve_table("the composition", prod(map(len, parts)) * len(thetas), 16 * len(contexts))
    arguments, codes = _joint_cells(parts)
    code_of: dict[Cell, int] = {}
    tables: list[np.ndarray] = []
    for theta in thetas:
        recode = np.empty(len(arguments), np.uint32)
        for code, cells in enumerate(arguments):
            checkpoint("composing the classes", len(tables), len(thetas))
            cell = read_cell(function(*cells, *theta), f"the function's value at {brief((*cells, *theta))}")
            recode[code] = code_of.setdefault(cell, len(code_of))
        table = recode[codes]
        tables.append(table[first_occurrences(table)])
    if len(counts := {len(law_of(cell)) for cell in code_of}) > 1:
        raise InvalidInput(f"the function's values must all have the same number of labels, not {sorted(counts)}")
    return FiniteClass.from_codes(list(code_of) or BINARY, np.concatenate(tables), contexts)


def _joint_cells(parts: Sequence[FiniteClass]) -> tuple[list[tuple[Cell, ...]], np.ndarray]:
    """The tuples of cells that occur, and a row of indices into them for each choice of hypotheses."""
    width = len(parts[0].contexts)
    arguments: list[tuple[Cell, ...]] = [()]
    codes = np.zeros((1, width), np.int64)
    for part in parts:
        size = len(part.palette)
        used, inverse = np.unique(codes[:, None] * size + part.codes, return_inverse=True)
        arguments = [(*arguments[pair // size], part.palette[pair % size]) for pair in used.tolist()]
        codes = inverse.reshape(len(codes) * len(part), width)
    return arguments, codes
