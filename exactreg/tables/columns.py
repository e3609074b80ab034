"""A column: its formula, its heading, and the way in which it is rounded."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any

from exactreg import bounds
from exactreg.errors import InvalidInput, brief
from exactreg.formulas.formula import Formula
from exactreg.numbers.printing import Rounding
from exactreg.quantities.instance import Side
from exactreg.quantities.quantity import OwnQuantity
from exactreg.tables.direction import names_a_bound
from exactreg.tables.escaping import Latex
from exactreg.tables.notation import formula_latex
from exactreg.tables.presentation import FORMS, read_option

_ROUNDING: dict[str | None, Rounding] = {"lower": "down", "upper": "up", "equal": "nearest", "none": "nearest"}
_OPTION = rf"(?:upper|lower|none|latex|{'|'.join(FORMS)}|(?:places|digits)\s*=\s*\d+)"
_WRITTEN = re.compile(rf"\s*(?:({_OPTION}(?:\s*,\s*{_OPTION})*)\s*:(?!=))?(?:(.*):=)?(.*)", re.DOTALL)


@dataclass(frozen=True)
class Column:
    """A column of a table, with options of its own. As text: "upper, places=3: Heading := formula".

    Parameters
    ----------
    formula : str or callable
        A formula, or a function of the class and the horizon.
    header : str or Latex, optional
        The heading. By default it is the formula.
    bound : {"lower", "upper", "none"}, optional
        Round down, up or to nearest. Without it, the bounds that the formula names decide.
    latex : str, optional
        Mathematics, without dollar signs, for the heading in LaTeX and in figures.
    places, digits : int, optional
        Decimal places, or significant digits, in place of the table's.
    form : {"decimal", "exact", "both"}, optional
        How the numbers are written, in place of the table's form.
    given : frozenset of str, optional
        Left to the table, which puts here the names that are your parameters and not properties of a class.

    Examples
    --------
    >>> xr.Column("sqrt(T)", header="root", places=2).name
    'root'
    """

    formula: str | OwnQuantity
    header: str | None = None
    bound: str | None = None
    latex: str | None = None
    _: KW_ONLY
    places: int | None = None
    digits: int | None = None
    form: str | None = None
    given: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if self.bound not in (None, *_ROUNDING):
            raise InvalidInput(f'a column\'s bound is "lower", "upper" or "none", not {brief(self.bound)}')
        if isinstance(self.side, Formula) and self.side.is_condition:
            raise InvalidInput(f"the column {brief(self.formula)} is a condition; to check one, use verify")
        for name in ("places", "digits", "form"):
            if (option := getattr(self, name)) is not None:
                object.__setattr__(self, name, read_option(name, option))

    @cached_property
    def side(self) -> Side:
        return self.formula if callable(self.formula) else Formula(self.formula)

    @property
    def name(self) -> str:
        """The heading as plain text: `header`, or else the formula."""
        return str(self.header or (getattr(self.formula, "__name__", "f") if callable(self.formula) else self.formula))

    @property
    def rounding(self) -> Rounding | None:
        """As it is marked; None if each cell is rounded as the bounds in the formula ask."""
        if self.bound is None and isinstance(self.side, Formula) and names_a_bound(self.side):
            return None
        return _ROUNDING[self.bound or "none"]

    def mathematics(self, stacked: bool = False) -> str | None:
        """The heading in LaTeX's mathematics, unless it is a user's text."""
        if self.latex or self.header or not isinstance(self.side, Formula):
            return self.latex
        return formula_latex(self.side, self.given, stacked)


def _from_text(options: str | None, header: str | None, formula: str) -> Column:
    chosen: dict[str, Any] = {"header": (header or "").strip() or None}
    for option in filter(None, re.sub(r"\s", "", options or "").split(",")):
        name, _, number = option.partition("=")
        if name == "latex":
            chosen["header"] = chosen["header"] and Latex(chosen["header"])
        else:
            chosen[name if number else "form" if name in FORMS else "bound"] = number or name
    return Column(formula.strip(), **chosen)


ColumnLike = str | OwnQuantity | Column | bounds.Bound
ColumnsLike = ColumnLike | Iterable[ColumnLike] | Mapping[str, ColumnLike]  # a mapping gives the headings


def read_columns(given: Any) -> tuple[Column, ...]:
    """From a list of texts, functions and Columns, or from a mapping of headings to those."""
    if isinstance(given, Mapping):
        entries = [(str(header), entry) for header, entry in given.items()]
    else:
        is_many = isinstance(given, Iterable) and not isinstance(given, str)
        entries = [("", entry) for entry in (given if is_many else [given])]
    columns = []
    for header, entry in entries:
        if isinstance(entry, bounds.Bound):
            entry = entry.name
        if isinstance(entry, str) and (parts := _WRITTEN.fullmatch(entry)):
            entry = _from_text(*parts.groups())
        column = entry if isinstance(entry, Column) else Column(entry)
        columns.append(replace(column, header=header) if header else column)
    if not columns:
        raise InvalidInput("a table needs at least one column")
    return tuple(columns)
