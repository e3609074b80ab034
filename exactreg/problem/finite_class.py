"""A finite hypothesis class: a row for each hypothesis, a column for each context."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np

from exactreg.errors import InvalidInput, brief, unknown
from exactreg.numbers.reading import read_count
from exactreg.problem.cells import ONE, ZERO, Cell, is_list, law_of, read_cell, vertex
from exactreg.resources import checkpoint, reserve

MAX_LABELS = 1000
BINARY = (ZERO, ONE)

Context = int | str
Locator = Callable[[int, int], str]


class FiniteClass:
    """A table with a row per hypothesis and a column per context. Equal rows count once; rows keep their order.

    With two labels a cell is the probability of label 1; with more it is a tuple of probabilities.
    `rows` may be lists, a numpy array or a pandas frame.

    >>> H = xr.FiniteClass([[0.25, "1/3"], ["75%", 1]], contexts=["dry", "wet"])
    >>> len(H), H.contexts, H.rows[0]
    (2, ('dry', 'wet'), (Fraction(1, 4), Fraction(1, 3)))

    Algorithms read `palette`, the distinct cells, and `codes`, whose entries index it. The palette is in rising
    order, except that for a deterministic class it holds every label, so that a code is a label.
    """

    palette: tuple[Cell, ...]
    contexts: tuple[Context, ...]
    names: tuple[str, ...] | None
    labels: int
    is_deterministic: bool
    title: str | None  # how tables refer to the class, such as "experts(3)"
    _stored: np.ndarray

    def __init__(self, rows: Any, contexts: Iterable[Any] | None = None, names: Iterable[Any] | None = None) -> None:
        rows, contexts, names = _unframe(rows, contexts, names)
        self._fill(*encode(rows, read_cell), contexts, names, None)

    @classmethod
    def from_labels(
        cls,
        rows: Any,
        contexts: Iterable[Any] | None = None,
        names: Iterable[Any] | None = None,
        labels: int | None = None,
    ) -> FiniteClass:
        """The deterministic class whose cells are the labels 0, 1, 2, ...; `labels` counts them if some are unused."""
        rows, contexts, names = _unframe(rows, contexts, names)
        used, codes = encode(rows, read_count)
        least = max(2, max(used, default=0) + 1)
        count = least if labels is None else read_count(labels, "labels", least)
        if count > MAX_LABELS:
            raise InvalidInput(
                f"the class has {brief(count)} labels, and the limit is {MAX_LABELS}; number them from 0"
            )
        return cls.from_codes([vertex(label, count) for label in used] or [vertex(0, count)], codes, contexts, names)

    @classmethod
    def from_codes(
        cls,
        cells: Sequence[Cell],
        codes: np.ndarray,
        contexts: Iterable[Any] | None = None,
        names: Iterable[Any] | None = None,
        title: str | None = None,
    ) -> FiniteClass:
        """The class whose cell (h, x) is cells[codes[h, x]], for cells that have already been read."""
        self = object.__new__(cls)
        self._fill(cells, codes, contexts, names, title)
        return self

    @classmethod
    def from_bits(
        cls, bits: np.ndarray, width: int, contexts: Iterable[Any] | None = None, title: str | None = None
    ) -> FiniteClass:
        """The binary class whose rows are packed as in `bits`."""
        self = object.__new__(cls)
        self.palette, self.labels, self.is_deterministic = BINARY, 2, True
        self._keep_distinct(bits, width, contexts, None, title)
        return self

    def _fill(self, cells: Sequence[Cell], codes: np.ndarray, contexts: Any, names: Any, title: str | None) -> None:
        self.palette, self.is_deterministic, codes = _in_order(cells, codes)
        self.labels = len(law_of(self.palette[0]))
        stored = np.packbits(codes, axis=1, bitorder="little") if self.is_binary else codes
        self._keep_distinct(stored, codes.shape[1], contexts, names, title)

    def _keep_distinct(self, stored: np.ndarray, width: int, contexts: Any, names: Any, title: str | None) -> None:
        contexts = None if contexts is None else _as_list(contexts, "contexts")
        if contexts is not None and not len(stored):
            width, stored = len(contexts), np.zeros((0, (len(contexts) + 7) // 8), np.uint8)
        self.contexts = _read_contexts(contexts, width)
        kept = first_occurrences(stored)
        self.names = None
        if names is not None:
            names = _as_list(names, "names")
            if len(names) != len(stored):
                raise InvalidInput(f"there are {len(names)} names for {len(stored)} rows")
            self.names = tuple(str(names[row]) for row in kept)
        self._stored = np.ascontiguousarray(stored if len(kept) == len(stored) else stored[kept])
        self._stored.flags.writeable = False
        self.title = title

    def __len__(self) -> int:
        return len(self._stored)

    @property
    def is_binary(self) -> bool:
        """Deterministic, with two labels."""
        return self.is_deterministic and self.labels == 2

    @property
    def bits(self) -> np.ndarray:
        """The rows of a binary class, eight contexts to a byte, the first context in the lowest bit."""
        if not self.is_binary:
            raise InvalidInput("only a class of zeros and ones is stored in bits")
        return self._stored

    @property
    def codes(self) -> np.ndarray:
        if not self.is_binary:
            return self._stored
        return np.unpackbits(self._stored, axis=1, count=len(self.contexts), bitorder="little")

    @cached_property
    def rows(self) -> tuple[tuple[Cell, ...], ...]:
        reserve(8 * len(self) * len(self.contexts), "the table as Python objects")
        return tuple(tuple(map(self.palette.__getitem__, row.tolist())) for row in self.codes)

    @cached_property
    def _positions(self) -> dict[Context, int]:
        return {name: place for place, name in enumerate(self.contexts)}

    def position(self, context: Any) -> int:
        """The column of a context that is given by position or by name."""
        if isinstance(context, str):
            if context in self._positions:
                return self._positions[context]
            if self.contexts and isinstance(self.contexts[0], str):
                raise unknown("context", context, map(str, self.contexts))
        elif isinstance(context, Integral) and not isinstance(context, bool) and 0 <= int(context) < len(self.contexts):
            return int(context)
        raise InvalidInput(f"{brief(context)} is no context: the class has {len(self.contexts)}, at positions from 0")

    def subclass(self, rows: Any = slice(None), columns: Sequence[int] | None = None) -> FiniteClass:
        """The class of some rows (positions or a mask) on some distinct columns."""
        codes, contexts = self.codes[rows], self.contexts
        if columns is not None:
            codes, contexts = codes[:, list(columns)], tuple(contexts[column] for column in columns)
        named = bool(contexts) and isinstance(contexts[0], str)
        names = None if self.names is None else np.array(self.names, dtype=object)[rows]
        return FiniteClass.from_codes(self.palette, codes, contexts if named else None, names)

    def write(self, path: str | PathLike[str]) -> None:
        """Save the class in the format that the suffix names, so that `read_class` gives it back."""
        from exactreg.problem.files import write_class

        write_class(self, path)

    def _identity(self) -> tuple[Any, ...]:
        return self.palette, self.contexts, len(self), self._stored.tobytes()

    def __eq__(self, other: object) -> bool:
        """Equal cells in equal places, under equal names of contexts."""
        return isinstance(other, FiniteClass) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def describe(self) -> str:
        kind = "deterministic" if self.is_deterministic else "probabilistic"
        rows = "1 hypothesis" if len(self) == 1 else f"{len(self)} hypotheses"
        columns = "1 context" if len(self.contexts) == 1 else f"{len(self.contexts)} contexts"
        return f"{rows}, {columns}, {self.labels} labels, {kind}"

    def __repr__(self) -> str:
        return f"<FiniteClass {self.title + ': ' if self.title else ''}{self.describe()}>"


def require_class(candidate: Any) -> FiniteClass:
    if not isinstance(candidate, FiniteClass):
        raise InvalidInput(f"a class is needed, not {brief(candidate)}; make one with FiniteClass(rows) or read_class")
    return candidate


def first_occurrences(table: np.ndarray) -> list[int]:
    """The positions of the rows that repeat no earlier row."""
    seen: dict[bytes, int] = {}
    for place, row in enumerate(table):
        seen.setdefault(row.tobytes(), place)
    return list(seen.values())


def _by_position(row: int, column: int) -> str:
    return f"the cell in row {row}, column {column} (counting from 0)"


def encode(rows: Any, read: Callable[[Any, str], Any], where: Locator = _by_position) -> tuple[list[Any], np.ndarray]:
    """Read each distinct cell of a table once. Returns what was read, and the table as indices into that."""
    if isinstance(rows, np.ndarray) and rows.ndim == 2 and rows.dtype.kind in "biuf" and rows.size:
        if rows.dtype.kind != "f" and rows.min() >= 0 and rows.max() <= 1:
            raw, codes = [0, 1], rows.astype(np.uint8)
        else:
            distinct, codes = np.unique(rows, return_inverse=True)
            raw, codes = list(distinct), codes.reshape(rows.shape)
    else:
        raw, codes = _distinct_cells(rows, where)
    cells: list[Any] = []
    for code, cell in enumerate(raw):
        if code % 4096 == 4095:
            checkpoint("reading the cells", code, len(raw))
        try:
            cells.append(read(cell, "a cell"))
            if len(_shape(cells[-1])) != len(_shape(cells[0])):
                raise InvalidInput
        except InvalidInput:
            place = where(*np.argwhere(codes == code)[0])
            found, expected = len(law_of(read(cell, place))), len(law_of(cells[0]))
            raise InvalidInput(f"{place} has {found} labels, but earlier cells have {expected}") from None
    return cells, codes


def _shape(cell: Any) -> tuple[Any, ...]:
    return cell if isinstance(cell, tuple) else ()


def _as_list(items: Any, what: str) -> list[Any]:
    if isinstance(items, str | bytes | Mapping | set | frozenset) or not np.iterable(items):
        raise InvalidInput(f"{what} must be a list, not {brief(items)}")
    return list(items)


def _key(cell: Any) -> Any:
    # The type is part of the key: the float 0.1 equals a Fraction that is not 1/10.
    return tuple(map(_key, cell)) if is_list(cell) else (type(cell), cell)


def _distinct_cells(rows: Any, where: Locator) -> tuple[list[Any], np.ndarray]:
    table = [_as_list(row, f"row {place}") for place, row in enumerate(_as_list(rows, "the rows of a class"))]
    width = len(table[0]) if table else np.shape(rows)[1] if np.ndim(rows) == 2 else 0
    code_of: dict[Any, int] = {}
    raw: list[Any] = []
    codes = np.empty((len(table), width), np.uint32)
    for place, row in enumerate(table):
        if len(row) != width:
            raise InvalidInput(f"row {place} (counting from 0) has {len(row)} cells, but row 0 has {width}")
        if place % 256 == 255:
            checkpoint("reading the rows", place, len(table))
        keys = row if set(map(type, row)) <= {int, str} else list(map(_key, row))
        try:
            for key, cell in dict(zip(keys, row)).items():
                if code_of.setdefault(key, len(raw)) == len(raw):
                    raw.append(cell)
        except TypeError:
            column = next(x for x, cell in enumerate(row) if cell.__hash__ is None or is_list(cell))
            raise InvalidInput(f"{where(place, column)} is {brief(row[column])}, which is not a number") from None
        codes[place] = list(map(code_of.__getitem__, keys))
    return raw, codes


def _in_order(cells: Sequence[Cell], codes: np.ndarray) -> tuple[tuple[Cell, ...], bool, np.ndarray]:
    """The canonical palette, whether it is deterministic, and the codes into it."""
    if len(cells) == 2 and tuple(cells) == BINARY:
        return BINARY, True, codes.astype(np.uint8, copy=False)
    present = np.zeros(max(1, len(cells)), bool)
    present[codes] = True
    used = np.flatnonzero(present).tolist()
    labels = len(law_of(cells[0])) if len(cells) else 2
    deterministic = all(1 in law_of(cells[code]) for code in used)
    if deterministic:
        palette = [vertex(label, labels) for label in range(labels)]
        ranks = [law_of(cells[code]).index(1) for code in used]
    else:
        # A float orders two fractions rightly or ties, and is far quicker to compare.
        used.sort(key=(lambda code: (float(cells[code]), cells[code])) if labels == 2 else cells.__getitem__)
        palette, ranks = [], []
        for code in used:
            if not palette or cells[code] != palette[-1]:
                palette.append(cells[code])
            ranks.append(len(palette) - 1)
    recode = np.zeros(len(present), np.min_scalar_type(len(palette) - 1))
    recode[used] = ranks
    return tuple(palette), deterministic, recode[codes]


def _unframe(rows: Any, contexts: Any, names: Any) -> tuple[Any, Any, Any]:
    if not (hasattr(rows, "columns") and hasattr(rows, "itertuples")):
        return rows, contexts, names
    if names is None and list(rows.index) != list(range(len(rows))):
        names = rows.index
    # Mixed columns must not be widened: a float32 0.1 would stop printing as 0.1.
    columns = [rows.iloc[:, place].to_numpy() for place in range(rows.shape[1])]
    table = rows.to_numpy() if len({column.dtype for column in columns}) <= 1 else list(zip(*columns))
    return table, rows.columns if contexts is None else contexts, names


def _read_contexts(contexts: list[Any] | None, width: int) -> tuple[Context, ...]:
    if contexts is None or contexts == list(range(width)):
        return tuple(range(width))
    if len(contexts) != width:
        raise InvalidInput(f"there are {len(contexts)} names of contexts for {width} columns")
    names = tuple(map(str, contexts))
    if len(set(names)) < width:
        raise InvalidInput(f"two contexts are both named {brief(Counter(names).most_common(1)[0][0])}")
    return names
