"""A finite hypothesis class: a row for each hypothesis, a column for each context."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import starmap
from operator import truediv
from typing import TYPE_CHECKING, Any

import numpy as np

from exactreg.display import html_table
from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import NumberLike, read_count
from exactreg.numbers.value import Value
from exactreg.problem.arrays import as_array, as_frame
from exactreg.problem.cells import (
    ONE,
    UNDEFINED,
    ZERO,
    Cell,
    is_irrational,
    is_rational,
    labels_of,
    law_of,
    or_undefined,
    read_real_cell,
    vertex,
)
from exactreg.problem.contexts import HasContexts, read_contexts
from exactreg.problem.files.class_writing import write_class
from exactreg.problem.files.storage import FilePath
from exactreg.problem.parameter import Parameter, ParameterLike
from exactreg.problem.table_reading import RowsLike, as_list, encode, unframe
from exactreg.problem.wording import counted
from exactreg.resources import reserve

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_LABELS = 1000
BINARY = (ZERO, ONE)
_NOT_FOR_PARTIAL = (
    "this class is partial (it has a cell *), and only mistake_bound, littlestone_dimension and vc_dimension take "
    "such a class; give every cell a label"
)


class FiniteClass(HasContexts):
    """A finite hypothesis class: a table with a row per hypothesis h and a column per context x.

    The cell h(x) is the hypothesis's prediction. With two labels it is the probability of label 1; with more it is a
    tuple of probabilities. Equal rows count once, and rows keep their order.

    Parameters
    ----------
    rows : list of lists, numpy array or pandas frame
        The cells. An irrational one is a Value, a sympy number or a formula such as "1/sqrt(2)". In a table of labels,
        the cell `"*"` is undefined, and makes the class partial; see `mistake_bound`.
    contexts : list, optional
        The names of the columns. By default a context is its position, from 0.
    names : list, optional
        The names of the rows.
    parameter : tuple, optional
        With (symbol, low, high), the cells are polynomials in that symbol, which ranges from low to high.

    Attributes
    ----------
    contexts : tuple
        The names of the columns or, if they have none, their positions.
    names : tuple or None
        The names of the rows.
    title : str or None
        How tables refer to the class, such as "experts(3)".
    parameter : tuple or None
        The symbol and the ends of its interval.
    fixed_parameter : tuple or None
        In a class that `at` has made, the name of the parameter and its value, which formulas may use.
    labels : int
        The number of labels.
    is_deterministic : bool
        Whether every cell gives one label probability 1.
    palette : tuple
        The distinct cells in rising order, which `codes` indexes. For a deterministic class it holds every label, so
        that a code is a label.

    Raises
    ------
    InvalidInput
        If the rows differ in length, a cell is no probability or law, or the names do not fit the table.

    Examples
    --------
    >>> H = xr.FiniteClass([[0.25, "1/3"], ["75%", 1]], contexts=["dry", "wet"])
    >>> len(H), H.contexts, H.rows[0]
    (2, ('dry', 'wet'), (Fraction(1, 4), Fraction(1, 3)))
    """

    palette: tuple[Cell, ...]
    names: tuple[str, ...] | None
    labels: int
    is_deterministic: bool
    title: str | None
    parameter: Parameter | None = None
    fixed_parameter: tuple[str, Value] | None = None
    is_rational = True
    is_partial = False  # if so, `codes` refuses, so that no algorithm takes an undefined cell for a label
    _stored: np.ndarray

    def __init__(
        self,
        rows: RowsLike,
        contexts: Iterable[object] | None = None,
        names: Iterable[object] | None = None,
        parameter: ParameterLike | None = None,
    ) -> None:
        rows, contexts, names = unframe(rows, contexts, names)
        self.parameter = None if parameter is None else Parameter.read(parameter)
        read = or_undefined(self.parameter.read_cell if self.parameter else read_real_cell)
        self._fill(*encode(rows, read, probabilities=not self.parameter), contexts, names, None)

    @classmethod
    def from_labels(
        cls,
        rows: RowsLike,
        contexts: Iterable[object] | None = None,
        names: Iterable[object] | None = None,
        labels: int | None = None,
    ) -> FiniteClass:
        """The deterministic class whose cells are the labels 0, 1, 2, ...

        Parameters
        ----------
        rows : list of lists, numpy array or pandas frame
            The label that each hypothesis gives each context, or `"*"` where it is undefined.
        contexts : list, optional
            The names of the columns. By default a context is its position, from 0.
        names : list, optional
            The names of the rows.
        labels : int, optional
            The number of labels. By default it is one more than the largest that is used, and at least 2.

        Returns
        -------
        FiniteClass

        Raises
        ------
        InvalidInput
            If a cell is no label, or there are more than 1000 labels.

        Examples
        --------
        >>> xr.FiniteClass.from_labels([[0, 2], [1, 1]]).labels
        3
        """
        rows, contexts, names = unframe(rows, contexts, names)
        used, codes = encode(rows, or_undefined(read_count))
        least = max([2, *(label + 1 for label in used if label is not UNDEFINED)])
        count = least if labels is None else read_count(labels, "labels", least)
        if count > MAX_LABELS:
            raise InvalidInput(
                f"the class has {brief(count)} labels, and the limit is {MAX_LABELS}; number them from 0"
            )
        cells = [label if label is UNDEFINED else vertex(label, count) for label in used]
        return cls.from_codes([*cells, vertex(0, count)], codes, contexts, names)

    @classmethod
    def from_codes(
        cls,
        cells: Sequence[Cell],
        codes: np.ndarray,
        contexts: Iterable[object] | None = None,
        names: Iterable[object] | None = None,
        title: str | None = None,
        parameter: Parameter | None = None,
    ) -> FiniteClass:
        """The class whose cell (h, x) is `cells[codes[h, x]]`, for cells that have already been read.

        Parameters
        ----------
        cells : sequence
            The cells, as in a `palette`. They are not checked.
        codes : numpy array of int
            A row for each hypothesis, and a column for each context.
        contexts : list, optional
            The names of the columns. By default a context is its position, from 0.
        names : list, optional
            The names of the rows.
        title : str, optional
            How tables refer to the class.
        parameter : optional
            The `parameter` of the class from which the cells come.

        Returns
        -------
        FiniteClass

        Examples
        --------
        >>> H = xr.classes.thresholds(2)
        >>> xr.FiniteClass.from_codes(H.palette, H.codes) == H
        True
        """
        self = object.__new__(cls)
        self.parameter = parameter
        self._fill(cells, codes, contexts, names, title)
        return self

    @classmethod
    def from_bits(
        cls, bits: np.ndarray, width: int, contexts: Iterable[object] | None = None, title: str | None = None
    ) -> FiniteClass:
        """The binary class whose rows are packed as in `bits`.

        Parameters
        ----------
        bits : numpy array of uint8
            The packed rows.
        width : int
            The number of contexts.
        contexts : list, optional
            The names of the columns. By default a context is its position, from 0.
        title : str, optional
            How tables refer to the class.

        Returns
        -------
        FiniteClass

        Examples
        --------
        >>> H = xr.classes.thresholds(2)
        >>> xr.FiniteClass.from_bits(H.bits, 2) == H
        True
        """
        self = object.__new__(cls)
        self.palette, self.labels, self.is_deterministic = BINARY, 2, True
        self._keep_distinct(bits, width, contexts, None, title)
        return self

    def _fill(self, cells: Sequence[Cell], codes: np.ndarray, contexts: Any, names: Any, title: str | None) -> None:
        if any(cell is UNDEFINED for cell in cells):
            self.palette, codes = _in_order_with_gaps(cells, codes, self.parameter)
            self.is_deterministic, self.is_partial = True, bool((codes == len(self.palette)).any())
        else:
            self.palette, self.is_deterministic, codes = _in_order(cells, codes)
        self.labels = labels_of(self.palette[0])
        self.is_rational = all(map(is_rational, self.palette)) and not self.parameter
        stored = np.packbits(codes, axis=1, bitorder="little") if self.is_binary else codes
        self._keep_distinct(stored, codes.shape[1], contexts, names, title)

    def _keep_distinct(self, stored: np.ndarray, width: int, contexts: Any, names: Any, title: str | None) -> None:
        contexts = None if contexts is None else as_list(contexts, "contexts")
        if contexts is not None and not len(stored):
            width, stored = len(contexts), np.zeros((0, (len(contexts) + 7) // 8), np.uint8)
        self.contexts = read_contexts(contexts, width)
        kept = first_occurrences(stored)
        self.names = None
        if names is not None:
            names = as_list(names, "names")
            if len(names) != len(stored):
                raise InvalidInput(f"the table has {counted(len(names), 'name')} for {counted(len(stored), 'row')}")
            self.names = tuple(str(names[row]) for row in kept)
        self._stored = np.ascontiguousarray(stored if len(kept) == len(stored) else stored[kept])
        self._stored.flags.writeable = False
        self.title = title

    def __len__(self) -> int:
        return len(self._stored)

    @property
    def is_binary(self) -> bool:
        """Deterministic, with two labels, and defined everywhere."""
        return self.is_deterministic and self.labels == 2 and not self.is_partial

    @property
    def bits(self) -> np.ndarray:
        """The rows of a binary class, eight contexts to a byte, the first context in the lowest bit."""
        if not self.is_binary:
            require_class(self, any_cells=True)
            raise InvalidInput("only a class of zeros and ones is stored in bits")
        return self._stored

    @property
    def codes(self) -> np.ndarray:
        """The table as an array of positions in `palette`. A partial class has only `partial_codes`."""
        if self.is_partial:
            raise InvalidInput(_NOT_FOR_PARTIAL)
        return self.partial_codes

    @property
    def partial_codes(self) -> np.ndarray:
        """The codes of any class. An undefined cell has the one after the last label's."""
        if not self.is_binary:
            return self._stored
        return np.unpackbits(self._stored, axis=1, count=len(self.contexts), bitorder="little")

    @cached_property
    def rows(self) -> tuple[tuple[Cell, ...], ...]:
        """The table, as a tuple of cells for each hypothesis."""
        reserve(8 * len(self) * len(self.contexts), "the table as Python objects")
        return tuple(tuple(map(self.palette.__getitem__, row.tolist())) for row in self.codes)

    def subclass(
        self, rows: slice | Sequence[int] | np.ndarray = slice(None), columns: Sequence[int] | None = None
    ) -> FiniteClass:
        """The class of some of the rows on some of the columns.

        Parameters
        ----------
        rows : slice, list of int or mask, optional
            The hypotheses to keep; by default all.
        columns : list of int, optional
            The distinct positions of the contexts to keep; by default all.

        Returns
        -------
        FiniteClass

        Examples
        --------
        >>> xr.classes.thresholds(3).subclass([0, 2], [0, 1]).codes.tolist()
        [[0, 0], [0, 1]]
        """
        rows = rows if isinstance(rows, slice | np.ndarray) else list(rows)  # numpy takes a tuple for row and column
        try:
            codes, contexts = self.partial_codes[rows], self.contexts
            if columns is not None:
                codes, contexts = codes[:, list(columns)], tuple(contexts[column] for column in columns)
        except IndexError as error:
            raise InvalidInput(f"rows and columns must be positions in the table, from 0: {error}") from None
        named = bool(contexts) and isinstance(contexts[0], str)
        names = None if self.names is None else np.array(self.names, dtype=object)[rows]
        cells = (*self.palette, UNDEFINED) if self.is_partial else self.palette
        part = FiniteClass.from_codes(cells, codes, contexts if named else None, names, parameter=self.parameter)
        if self.fixed_parameter:
            part.fixed_parameter = self.fixed_parameter
        return part

    def at(self, point: NumberLike) -> FiniteClass:
        """The class in which the parameter has a given value.

        Parameters
        ----------
        point : number
            The value of the parameter.

        Returns
        -------
        FiniteClass

        Raises
        ------
        InvalidInput
            If the class has no parameter, or the value is outside its interval.

        Examples
        --------
        >>> xr.FiniteClass([["1 - e"]], parameter=("e", 0, 1)).at("1/4").rows
        ((Fraction(3, 4),),)
        """
        if not self.parameter:
            raise InvalidInput("this class has no parameter")
        if not self.parameter.low <= (value := Value(point)) <= self.parameter.high:
            raise InvalidInput(f"{value} is outside the parameter's interval, {self.parameter}")
        cells = [read_real_cell(self.parameter.substituted(cell, value), "a cell") for cell in self.palette]
        member = FiniteClass.from_codes(cells, self.codes, self.contexts, self.names, self.title)
        member.fixed_parameter = str(self.parameter.symbol), value
        return member

    def write(self, path: FilePath) -> None:
        """Save the class in the format that the suffix names, so that `read_class` gives it back.

        Parameters
        ----------
        path : path
            The file to write.

        Examples
        --------
        >>> xr.classes.thresholds(2).write("steps.csv")
        >>> xr.read_class("steps.csv") == xr.classes.thresholds(2)
        True
        """
        write_class(self, path)

    def to_numpy(self, exact: bool = False) -> np.ndarray:
        """The table as floats, or as exact objects. Probabilities of more than two labels lie along a third axis.

        A deterministic class gives its labels, and an undefined cell is NaN or, if `exact`, "*".

        Parameters
        ----------
        exact : bool, default False
            Whether to give exact objects in place of floats.

        Returns
        -------
        numpy.ndarray

        Examples
        --------
        >>> xr.FiniteClass([["1/4", 1]]).to_numpy().tolist()
        [[0.25, 1.0]]
        """
        return as_array(self, exact)

    def to_pandas(self, exact: bool = False) -> DataFrame:
        """The table as a frame, with the names of the hypotheses and contexts. A law over many labels is a tuple.

        Parameters
        ----------
        exact : bool, default False
            Whether to give exact objects in place of floats.

        Returns
        -------
        pandas.DataFrame

        Examples
        --------
        >>> xr.classes.thresholds(2).to_pandas().shape
        (3, 2)
        """
        return as_frame(self, exact)

    def __getstate__(self) -> dict[str, Any]:
        return {name: part for name, part in sorted(vars(self).items()) if name not in ("rows", "_positions")}

    def _identity(self) -> tuple[Any, ...]:
        return self.palette, self.parameter, self.contexts, len(self), self._stored.tobytes()

    def __eq__(self, other: object) -> bool:
        """Equal cells in equal places, under equal names of contexts."""
        return isinstance(other, FiniteClass) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def describe(self) -> str:
        """The size and the kind of the class, in words.

        Returns
        -------
        str

        Examples
        --------
        >>> xr.classes.thresholds(2).describe()
        '3 hypotheses, 2 contexts, 2 labels, deterministic'
        """
        kind = "partial" if self.is_partial else "deterministic" if self.is_deterministic else "probabilistic"
        rows, columns = counted(len(self), "hypothesis", "hypotheses"), counted(len(self.contexts), "context")
        return f"{rows}, {columns}, {self.labels} labels, {kind}" + (f", {self.parameter}" if self.parameter else "")

    def _repr_html_(self) -> str:
        rows, columns, palette = self.partial_codes[:30, :20].tolist(), self.contexts[:20], (*self.palette, UNDEFINED)
        cells = [
            [", ".join(map(str, c)) if isinstance(c := palette[code], tuple) else c for code in row] for row in rows
        ]
        body = [[name, *row] for name, row in zip(self.names or range(len(self)), cells)]
        part = "; the first rows and columns" * (len(rows) < len(self) or len(columns) < len(self.contexts))
        return html_table(["", *columns], body, self.describe() + part)

    def __repr__(self) -> str:
        return f"<FiniteClass {self.title + ': ' if self.title else ''}{self.describe()}>"


def require_class(candidate: Any, any_cells: bool = False, may_be_partial: bool = False) -> FiniteClass:
    """A finite class whose cells are rational, unless any numbers will do."""
    if not isinstance(candidate, FiniteClass):
        if hasattr(candidate, "best_likelihood"):
            raise InvalidInput(
                f"{candidate.title} is an infinite family: use its methods regret, fixed_design_regret and "
                "shtarkov_sum, or discretize(alpha) for a finite class"
            )
        raise InvalidInput(f"a finite class is needed, not {brief(candidate)}; see FiniteClass(rows) and read_class")
    if candidate.is_partial and not may_be_partial:
        raise InvalidInput(_NOT_FOR_PARTIAL)
    if not (any_cells or candidate.is_rational):
        advice = "fix the parameter with H.at(value)" if candidate.parameter else "round them to fractions"
        raise InvalidInput(f"this needs a class whose cells are rational numbers; {advice}")
    return candidate


def first_occurrences(table: np.ndarray) -> list[int]:
    """The positions of the rows that repeat no earlier row."""
    seen: dict[bytes, int] = {}
    for place, row in enumerate(table):
        seen.setdefault(row.tobytes(), place)
    return list(seen.values())


def _in_order_with_gaps(
    cells: Sequence[Cell], codes: np.ndarray, parameter: Parameter | None
) -> tuple[tuple[Cell, ...], np.ndarray]:
    """The labels, and the codes into them, where some cells are undefined."""
    stand_in = next((cell for cell in cells if cell is not UNDEFINED), ZERO)
    gaps = np.array([cell is UNDEFINED for cell in cells])[codes]
    palette, deterministic, codes = _in_order([stand_in if cell is UNDEFINED else cell for cell in cells], codes)
    if parameter or not deterministic:
        raise InvalidInput("a class with an undefined cell * must hold labels, not probabilities or a parameter")
    return palette, np.where(gaps, len(palette), codes.astype(np.uint16)).astype(np.min_scalar_type(len(palette)))


def _ranked(cells: list[Cell]) -> tuple[list[Cell], Any]:
    """The distinct cells in rising order, and the place of each cell among them."""
    keys: list[Any] = cells
    if set(map(type, cells)) == {Fraction}:  # a float orders two fractions rightly or ties, and is far quicker
        rough = list(starmap(truediv, map(Fraction.as_integer_ratio, cells)))
        _, firsts, places = np.unique(rough, return_index=True, return_inverse=True)
        if all(cells[code] == cells[firsts[places[code]]] for code in np.delete(np.arange(len(cells)), firsts)):
            return [cells[code] for code in firsts.tolist()], places
        keys = list(zip(rough, cells))
    elif not (all(map(is_rational, cells)) or any(map(is_irrational, cells))):
        keys = list(map(str, cells))
    order, palette, ranks = sorted(range(len(cells)), key=keys.__getitem__), [], [0] * len(cells)
    for place, code in enumerate(order):
        if not place or keys[code] != keys[order[place - 1]]:
            palette.append(cells[code])
        ranks[code] = len(palette) - 1
    return palette, ranks


def _in_order(cells: Sequence[Cell], codes: np.ndarray) -> tuple[tuple[Cell, ...], bool, np.ndarray]:
    """The canonical palette, whether it is deterministic, and the codes into it."""
    if len(cells) == 2 and tuple(cells) == BINARY:
        return BINARY, True, codes.astype(np.uint8, copy=False)
    present = np.zeros(max(1, len(cells)), bool)
    present[codes] = True
    used = np.flatnonzero(present).tolist()
    labels = labels_of(cells[0]) if len(cells) else 2
    deterministic = all(is_rational(cells[code]) and 1 in law_of(cells[code]) for code in used)
    if deterministic:
        palette = [vertex(label, labels) for label in range(labels)]
        ranks = [law_of(cells[code]).index(1) for code in used]
    else:
        palette, ranks = _ranked([cells[code] for code in used])
    recode = np.zeros(len(present), np.min_scalar_type(len(palette) - 1))
    recode[used] = ranks
    return tuple(palette), deterministic, recode[codes]
