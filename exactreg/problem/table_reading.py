"""Tables as they come from Python: lists, arrays and frames."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.decimals import plain_probabilities
from exactreg.numbers.value import Value
from exactreg.problem.cells import is_list, labels_of
from exactreg.problem.labelled import is_frame
from exactreg.problem.wording import counted
from exactreg.resources import checkpoint

RowsLike = Iterable[object]  # a class's cells or a matrix's numbers: a list of rows, a numpy array or a pandas frame
Locator = Callable[[int, int], str]


def encode(
    rows: Any,
    read: Callable[[Any, str], Any],
    what: str = "a class",
    where: Locator | None = None,
    probabilities: bool = False,
) -> tuple[list[Any], np.ndarray]:
    """Read each distinct cell of a table once. Returns what was read, and the table as indices into that.

    With `probabilities`, `read` would take a plain decimal for its fraction, so those are read in bulk.
    """
    where = where or "the cell in row {}, column {} (counting from 0)".format
    codes: np.ndarray
    rows = without_mask(unframe(rows, None, None)[0], what)
    if isinstance(rows, np.ndarray) and rows.ndim == 2 and rows.dtype.kind in "biuf" and rows.size:
        if rows.dtype.kind != "f" and rows.min() >= 0 and rows.max() <= 1:
            raw, codes = [0, 1], rows.astype(np.uint8)
        else:
            distinct, inverse = np.unique(rows, return_inverse=True)
            raw, codes = list(distinct), inverse.reshape(rows.shape)
    else:
        raw, codes = _distinct_cells(rows, what, where)
    cells: list[Any] = plain_probabilities(raw) if probabilities else [None] * len(raw)
    for code, cell in enumerate(raw):
        if cells[code] is not None and type(cells[0]) is Fraction:
            continue
        if code % 4096 == 4095:
            checkpoint("reading the cells", code, len(raw))
        try:
            cells[code] = read(cell, "a cell")
            if labels_of(cells[code]) != labels_of(cells[0]):
                raise InvalidInput
        except InvalidInput:
            place = where(*np.argwhere(codes == code)[0])
            found, expected = labels_of(read(cell, place)), labels_of(cells[0])
            raise InvalidInput(f"{place} has {found} labels, but earlier cells have {expected}") from None
    return cells, codes


def without_mask(table: Any, what: str) -> Any:
    """numpy hands over what lies under a mask as if it were data."""
    if not hasattr(table, "mask") or not isinstance(table, np.ma.MaskedArray):
        return table
    for place in np.argwhere(np.ma.getmaskarray(table))[:1]:
        raise InvalidInput(f"entry {place.tolist()} of {what} is masked; fill it in, or leave out its row")
    return table.data


def as_list(items: Any, what: str) -> list[Any]:
    if isinstance(items, str | bytes | Mapping | set | frozenset) or not np.iterable(items):
        raise InvalidInput(f"{what} must be a list, not {brief(items)}")
    return list(items)


def cell_key(cell: Any) -> Any:
    # The type is part of the key: the float 0.1 equals a Fraction that is not 1/10.
    if type(cell) is Fraction:  # whose own hash is slow
        return cell.as_integer_ratio()
    if isinstance(cell, Value) and cell.fmpq is None:
        return cell.exact if cell.is_exact else id(cell)
    return tuple(map(cell_key, cell)) if is_list(cell) else (type(cell), cell)


def _distinct_cells(rows: Any, what: str, where: Locator) -> tuple[list[Any], np.ndarray]:
    table = [as_list(row, f"row {place}") for place, row in enumerate(as_list(rows, f"the rows of {what}"))]
    width = len(table[0]) if table else np.shape(rows)[1] if np.ndim(rows) == 2 else 0
    code_of: dict[Any, int] = {}
    raw: list[Any] = []
    codes = np.empty((len(table), width), np.uint32)
    for place, row in enumerate(table):
        if len(row) != width:
            raise InvalidInput(f"row {place} (counting from 0) has {counted(len(row), 'cell')}, but row 0 has {width}")
        if place % 256 == 255:
            checkpoint("reading the rows", place, len(table))
        keys = row if set(map(type, row)) <= {int, str} else list(map(cell_key, row))
        try:
            for key, cell in dict(zip(keys, row)).items():
                if code_of.setdefault(key, len(raw)) == len(raw):
                    raw.append(cell)
        except TypeError:
            column = next(x for x, cell in enumerate(row) if cell.__hash__ is None or is_list(cell))
            raise InvalidInput(f"{where(place, column)} is {brief(row[column])}, which is not a number") from None
        codes[place] = list(map(code_of.__getitem__, keys))
    return raw, codes


def unframe(rows: Any, contexts: Any, names: Any) -> tuple[Any, Any, Any]:
    if not is_frame(rows):
        return rows, contexts, names
    if names is None and list(rows.index) != list(range(len(rows))):
        names = rows.index
    # Mixed columns must not be widened: a float32 0.1 would stop printing as 0.1.
    columns = [rows.iloc[:, place].to_numpy() for place in range(rows.shape[1])]
    table = rows.to_numpy() if len({column.dtype for column in columns}) <= 1 else list(zip(*columns))
    return table, rows.columns if contexts is None else contexts, names
