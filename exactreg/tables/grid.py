"""A table's rows and columns, in long form or with one parameter across the top."""

from typing import Any, NamedTuple

from exactreg.errors import InvalidInput, unknown
from exactreg.numbers.value import Value
from exactreg.tables.cells import UNDEFINED, Cell, Row
from exactreg.tables.columns import Column


class Grid(NamedTuple):
    keys: list[str]  # the headings of the columns that tell the rows apart
    across: str | None
    columns: list[tuple[Column, Any]]  # each with its value of the key across the top
    rows: list[tuple[list[Any], list[Cell]]]  # a key is a class's name, or a Cell
    fractions: bool = True  # short ones are shown as such

    def heading(self, place: int) -> str:
        column, value = self.columns[place]
        if self.across is None:
            return column.name
        shown = value if self.across == "class" else f"{self.across} = {key_text(value)}"
        return str(shown) if len({id(column) for column, _ in self.columns}) == 1 else f"{column.name}, {shown}"


def key_text(key: Any) -> str:
    """A parameter was given exactly, so it is shown exactly."""
    return str(key.value) if isinstance(key, Cell) else key


def keyed(rows: list[Row]) -> tuple[list[str], list[dict[str, Any]]]:
    """The names of the keys, and each row's. Classes without a name, or with the same one, are numbered."""
    seen: dict[Any, list[Any]] = {}
    keys = []
    for row in rows:
        numbers = {"T": row.horizon, **row.parameters}
        key: dict[str, Any] = {name: Cell(Value(number)) for name, number in numbers.items() if number is not None}
        if row.hypotheses is not None:
            title = row.hypotheses.title
            twins = seen.setdefault((title, *map(key_text, key.values())), [])
            twins.append(row)
            key = {
                "class": f"class {len(twins)}"
                if not title
                else title
                if len(twins) == 1
                else f"{title} ({len(twins)})",
                **key,
            }
        keys.append(key)
    return list(keys[0]), keys


def lay_out(rows: list[Row], columns: tuple[Column, ...], across: str | None) -> Grid:
    names, keys = keyed(rows)
    if across is None:
        return Grid(
            names, None, [(c, None) for c in columns], [(list(k.values()), list(r.cells)) for k, r in zip(keys, rows)]
        )
    if across not in names:
        raise unknown("parameter to put across the top:", across, names) if names else InvalidInput("nothing varies")
    names.remove(across)
    tops = {key_text(key[across]): key[across] for key in keys}
    lines: dict[tuple[str, ...], tuple[list[Any], dict[str, Row]]] = {}
    for key, row in zip(keys, rows):
        rest = [key[name] for name in names]
        lines.setdefault(tuple(map(key_text, rest)), (rest, {}))[1][key_text(key[across])] = row
    missing = Cell(None, UNDEFINED, "there is no such instance")
    body = [
        (rest, [found[top].cells[place] if top in found else missing for place in range(len(columns)) for top in tops])
        for rest, found in lines.values()
    ]
    return Grid(names, across, [(column, top) for column in columns for top in tops.values()], body)
