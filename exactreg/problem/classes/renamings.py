"""The classes for which one member of `all_binary` stands."""

import random
from collections.abc import Collection, Iterator
from itertools import permutations
from math import factorial

import numpy as np

from exactreg.errors import TooLarge
from exactreg.problem.finite_class import FiniteClass
from exactreg.resources import checkpoint

_MAX_TABLES = factorial(8)  # that are looked at, before those which are alike are dropped

Table = tuple[tuple[int, ...], ...]


def renamings(hypotheses: FiniteClass, seen: Collection[str], limit: int) -> list[FiniteClass]:
    """The other forms of a binary class: one of each that can be told apart by someone who sees `seen`.

    That holds "rows" and "contexts" for their orders, and "labels" for which label of a context is 0.
    """
    rows, width = hypotheses.codes.tolist(), len(hypotheses.contexts)
    orders = list(permutations(range(width))) if "contexts" in seen else [tuple(range(width))]
    flips = range(2**width if "labels" in seen else 1)
    moved = (
        tuple(tuple(row[x] ^ (flip >> x & 1) for x in order) for row in rows) for order in orders for flip in flips
    )
    shapes: dict[frozenset[tuple[int, ...]], Table] = {}
    for table in moved:
        shapes.setdefault(frozenset(table), table)
    tables = list(shapes.values())
    too_many = TooLarge(f"the claim can tell apart more renamings of this class than the limit of {limit}")
    if "rows" in seen:
        if len(tables) * factorial(len(rows)) > (limit if len(seen) == 3 else _MAX_TABLES):
            raise too_many
        distinct: dict[Table, Table] = {}
        for table in (order for shape in tables for order in permutations(shape)):
            checkpoint("listing the renamings of a class")
            distinct.setdefault(_as_seen(table, seen), table)
            if len(distinct) > limit:
                raise too_many
        tables = list(distinct.values())
    if len(tables) > limit:
        raise too_many
    return [_renamed(hypotheses, np.array(table)) for table in tables[1:]]


def sample_of_renamings(hypotheses: FiniteClass, count: int) -> Iterator[FiniteClass]:
    """Random ones, which are the same for equal classes. They come in pairs whose labels and orders are opposite."""
    codes, generator = hypotheses.codes, random.Random(hypotheses.codes.tobytes())
    for _ in range(count // 2):
        rows, columns = (generator.sample(range(size), size) for size in codes.shape)
        table = codes[np.ix_(rows, columns)] ^ np.array([generator.getrandbits(1) for _ in columns], codes.dtype)
        yield from (_renamed(hypotheses, table), _renamed(hypotheses, 1 - table[::-1, ::-1]))


def _renamed(hypotheses: FiniteClass, codes: np.ndarray) -> FiniteClass:
    return FiniteClass.from_codes(hypotheses.palette, codes, title=f"{hypotheses.title}, renamed")


def _as_seen(table: Table, seen: Collection[str]) -> Table:
    """Equal for tables that differ only in what is not seen, when the order of the rows is."""
    columns = list(zip(*table))
    if "labels" not in seen:
        columns = [tuple(cell ^ column[0] for cell in column) for column in columns]
    return tuple(columns if "contexts" in seen else sorted(columns))
