"""A table as text, Markdown, HTML, CSV, JSON or a pandas frame."""

from __future__ import annotations

import csv
import io
import json
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from exactreg.display import html_table
from exactreg.errors import InvalidInput
from exactreg.numbers.precision import DEFAULT_DIGITS
from exactreg.numbers.printing import decimal_text
from exactreg.numbers.reading import looks_like_number
from exactreg.numbers.value import Value
from exactreg.problem.files.storage import as_spreadsheet_text
from exactreg.tables.cells import Cell, watched
from exactreg.tables.escaping import markdown_text, one_line
from exactreg.tables.grid import TEXT_KEYS, Grid, Key, key_text
from exactreg.tables.notation import bounds_in
from exactreg.tables.notes import Facts, loss_name, sentences
from exactreg.tables.styles import Entry

if TYPE_CHECKING:
    from pandas import DataFrame


def _headings(grid: Grid) -> list[str]:
    return [*grid.keys, *map(grid.heading, range(len(grid.columns)))]


def _texts(grid: Grid, escaped: Callable[[str], str], best: str) -> list[list[str]]:
    """The headings, and then the rows. `best` is the pattern for an entry that is the best."""
    lines = [list(map(escaped, _headings(grid)))]
    for keys, entries in watched(grid.rows):
        shown = [(best if entry.is_best else "{}").format(escaped(entry.text())) for entry in entries]
        lines.append([*(escaped(key_text(key)) for key in keys), *shown])
    return lines


def _notes(grid: Grid, is_wanted: bool) -> str:
    return " ".join(sentences(grid.losses, grid.facts)) if is_wanted else ""


def _flush_left(grid: Grid) -> list[bool]:
    return [key in (*TEXT_KEYS, "quantity") for key in grid.keys] + [False] * len(grid.columns)


def _padded(grid: Grid, lines: list[list[str]]) -> list[list[str]]:
    widths = [max(3, *map(len, column)) for column in zip(*lines)]
    pads = [str.ljust if is_left else str.rjust for is_left in _flush_left(grid)]
    return [[pad(text, width) for pad, text, width in zip(pads, line, widths)] for line in watched(lines)]


def to_text(grid: Grid, notes: bool) -> str:
    head, *body = _padded(grid, _texts(grid, one_line, "*{}"))
    table = "\n".join("  ".join(line) for line in [head, ["-" * len(text) for text in head], *body])
    return table + (f"\n\n{one_line(said)}" if (said := _notes(grid, notes)) else "")


def to_markdown(grid: Grid, notes: bool) -> str:
    head, *body = _padded(grid, _texts(grid, markdown_text, "**{}**"))
    rule = ["-" * (len(text) - 1) + ("-" if is_left else ":") for text, is_left in zip(head, _flush_left(grid))]
    table = "".join(f"| {' | '.join(line)} |\n" for line in [head, rule, *body])
    return table + (f"\n{markdown_text(said)}\n" if (said := _notes(grid, notes)) else "")


def to_html(grid: Grid, notes: bool) -> str:
    head, *body = _texts(grid, str, "*{}")
    return html_table(head, body, _notes(grid, notes))


def _decimal(entry: Entry) -> str:
    """For programs, each cell has its own significant digits, unless places were asked for."""
    in_places = entry.style.places is not None and entry.decimal()
    return in_places or entry.cell.text(entry.style.digits, fractions=False)


def to_csv(grid: Grid, digits: int | None) -> str:
    """With decimals only, since a spreadsheet would turn 3/4 into a date."""
    text, lines = io.StringIO(), [_headings(grid)]
    for keys, entries in watched(grid.rows):
        named = [key.text(digits or DEFAULT_DIGITS, False) if isinstance(key, Cell) else key_text(key) for key in keys]
        lines.append([*named, *map(_decimal, entries)])
    csv.writer(text).writerows(
        [c if looks_like_number(c) and "/" not in c else as_spreadsheet_text(c) for c in line]
        for line in watched(lines)
    )
    return text.getvalue()


def to_json(grid: Grid) -> str:
    def described(entry: Entry) -> dict[str, Any]:
        cell, fields = entry.cell, dict[str, Any](exact=None, decimal=None)
        if cell.mark:
            fields |= {"mark": cell.mark, "reason": cell.reason}
        elif isinstance(cell.value, Value):
            fields = {"exact": cell.value.text(), "decimal": None if (text := _decimal(entry))[0] == "[" else text}
        else:
            fields["exact"] = _decimal(entry)
        if cell.number is not None and not cell.number.is_infinite and (cell.mark or not cell.number.is_exact):
            fields["lower"], fields["upper"] = map(decimal_text, cell.number.outwards(entry.style.digits))
        return fields | ({"best": True} if entry.is_best else {})

    def about(fact: Facts) -> dict[str, Any]:
        units = {loss_name(loss): unit for loss, unit in zip(grid.losses, fact.units) if loss is not None}
        return {
            "name": fact.column.name,
            "formula": None if callable(fact.column.formula) else fact.column.formula,
            "unit": units if len(units) > 1 else fact.units[0],
            "rounding": fact.rounding,
            "sources": list(dict.fromkeys(bound.source for bound, *_ in bounds_in(fact.column.side, ()))),
        }

    names = _distinct(_headings(grid))
    rows = [
        dict(zip(names, [*map(_whole_or_text, keys), *map(described, entries)])) for keys, entries in watched(grid.rows)
    ]
    losses = [loss.to_json() for loss in grid.losses if loss is not None]
    head = {"format": "exactreg-table/1", "losses": losses, "quantities": list(map(about, grid.facts))}
    return json.dumps({**head, "columns": names, "rows": rows}, indent=1) + "\n"


def _distinct(names: list[str]) -> list[str]:
    return [name if name not in names[:place] else f"{name} ({place + 1})" for place, name in enumerate(names)]


def _whole_or_text(key: Key) -> int | str:
    text = key_text(key)
    return int(text) if isinstance(key, Cell) and text.lstrip("-").isdecimal() else text


def to_pandas(grid: Grid, exact: bool) -> DataFrame:
    try:
        import pandas
    except ImportError:
        raise InvalidInput('a frame needs pandas: install it, or exactreg with the extra "pandas"') from None

    def plain(cell: Cell) -> Any:
        if exact or (number := cell.number) is None:
            return cell.enclosure if cell.enclosure is not None else cell.value if exact or not cell.mark else math.nan
        if cell.is_wide:
            low, high = map(float, number.outwards(DEFAULT_DIGITS))
            return pandas.Interval(math.nextafter(low, -math.inf), math.nextafter(high, math.inf), closed="both")
        rational = number.fmpq
        return int(rational) if rational is not None and rational.q == 1 and abs(rational) < 2**53 else float(number)

    rows = [
        [*(plain(key) if isinstance(key, Cell) else key_text(key) for key in keys), *(plain(e.cell) for e in entries)]
        for keys, entries in grid.rows
    ]
    return pandas.DataFrame(rows, columns=_distinct(_headings(grid)))
