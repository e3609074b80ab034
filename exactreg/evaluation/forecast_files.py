"""A user's table of forecasts and outcomes: a row for each round."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from exactreg.errors import InvalidInput, brief, unknown
from exactreg.numbers.reading import read_count
from exactreg.problem.cells import read_probability
from exactreg.problem.files.class_files import cell_reader
from exactreg.problem.files.grids import Grid, Numeric, Row, is_number, read_grid
from exactreg.problem.files.layout import Table, find_table
from exactreg.problem.files.storage import FilePath, about_file
from exactreg.resources import checkpoint

_OUTCOMES = ("outcome", "label", "y", "result", "truth", "observed")
_NO_FORECASTS = ("", "unnamed: 0", "date", "day", "time", "round", "t", "id", "index", "row")
_ANSWERS = {"no": "0", "yes": "1"}
_PLAIN_PROBABILITY = re.compile(r"[01]|0?\.[0-9]+")


class ForecastTable(NamedTuple):
    experts: list[str]
    forecasts: np.ndarray
    outcomes: np.ndarray
    outcome_name: str
    unused: list[str]


def read_forecasts(
    path: FilePath,
    *,
    outcome: str | None = None,
    experts: Sequence[str] = (),
    ignore: Sequence[str] = (),
    labels: int = 2,
    header: bool | None = None,
    delimiter: str | None = None,
    sheet: str | None = None,
) -> ForecastTable:
    """Columns are chosen by heading, or by number from 1. With more than two labels an expert has a column for each."""
    with about_file(path):
        grid = read_grid(path, delimiter, sheet)
        rows = [Row(n, [_ANSWERS.get(c.strip().lower(), c) for c in r]) for n, r in grid.rows]
        wordy = _pass_remarks(rows)
        table = find_table(rows, header, None)
        remarks = {place + 1 - table.first_column for place in wordy}
        titles = table.header or [f"column {table.first_column + place}" for place in range(len(table.body[0]))]
        target = _column(table, outcome) if outcome else _outcome_column(titles)
        skipped = {target, *remarks, *(_column(table, word) for word in ignore if word.strip())}
        chosen = [_column(table, word) for word in experts] or [
            place for place, title in enumerate(titles) if place not in skipped and title.lower() not in _NO_FORECASTS
        ]
        for place in {target, *chosen} & remarks:
            raise InvalidInput(f"there is no number in {brief(titles[place])}; write 0 and 1, or probabilities")
        if not chosen or target in chosen:
            raise InvalidInput("there must be a column of forecasts besides the outcome; choose it with --experts")
        width = 1 if labels == 2 else labels
        if len(chosen) % width:
            raise InvalidInput(f"with {labels} labels each expert has {labels} columns, but there are {len(chosen)}")
        forecasts, outcomes = _numbers(grid, table, chosen, target, labels)
    return ForecastTable(
        [titles[place] for place in chosen[::width]],
        forecasts if labels == 2 else forecasts.reshape(len(forecasts), -1, labels),
        outcomes,
        titles[target],
        _title_of_names(rows, table) + [title for place, title in enumerate(titles) if place not in {target, *chosen}],
    )


def _title_of_names(rows: list[Row], table: Table) -> list[str]:
    if not table.names:
        return []
    above = [row.cells for row in rows if row.number < table.row_numbers[0]]
    headed = table.header and len(above[-1]) == table.first_column - 1 + len(table.header)
    return [(headed and above[-1][table.first_column - 2].strip()) or f"column {table.first_column - 1}"]


def _pass_remarks(rows: list[Row]) -> list[int]:
    """The columns after the first with no number in them. They are marked, so that their rows still count as data."""
    data = [row.cells for row in rows if any(map(is_number, reversed(row.cells)))]
    width = max(map(len, data), default=0)

    def cells(place: int) -> Iterator[str]:
        return (row[place] for row in data if place < len(row))

    first = next((place for place in range(width) if any(map(str.strip, cells(place)))), width)
    remarks = [place for place in range(first + 1, width) if not any(map(is_number, cells(place)))]
    last = max((place for row in rows for place, cell in enumerate(row.cells) if cell.strip()), default=0)
    for row, place in product(data, remarks):
        if place <= min(last, len(row)):
            row[place : place + 1] = [Numeric("0")]
    return remarks


def _column(table: Table, word: str) -> int:
    word, headings = word.strip(), table.header or []
    places = {place for place, heading in enumerate(headings) if heading.lower() == word.lower()}
    if word.isdecimal() and 0 <= (place := int(word[:9]) - table.first_column) < len(table.body[0]):
        places.add(place)
    if len(places) > 1:
        raise InvalidInput(f"{brief(word)} could mean several columns; rename them, or give a number that heads none")
    if not places:
        numbers = range(table.first_column, table.first_column + len(table.body[0]))
        raise unknown("column of numbers", word, [*headings, *map(str, numbers)])
    return places.pop()


def _outcome_column(titles: list[str]) -> int:
    places = [place for place, title in enumerate(titles) if title.lower() in _OUTCOMES]
    if len(places) != 1:
        raise InvalidInput(f"say with --outcome which column holds the outcomes: {', '.join(titles[:24])}")
    return places[0]


def _numbers(grid: Grid, table: Table, chosen: list[int], target: int, labels: int) -> tuple[np.ndarray, np.ndarray]:
    probability, count = (cell_reader(read, grid.comma_separated) for read in (read_probability, read_count))
    forecasts, outcomes = np.empty((len(table.body), len(chosen))), np.empty(len(table.body), int)
    for t, row in enumerate(table.body):
        checkpoint("reading the table", t, len(table.body))
        try:
            forecasts[t] = [
                float(row[c] if _PLAIN_PROBABILITY.fullmatch(row[c]) else probability(row[c], table.where(t, c)))
                for c in chosen
            ]
        except InvalidInput as error:
            raise InvalidInput(f"{error}; if that column holds no forecasts, give --ignore or --experts") from None
        label = int(row[target]) if row[target] in ("0", "1") else count(row[target], table.where(t, target))
        if label >= labels:
            raise InvalidInput(
                f"{table.where(t, target)} is {label}, but the labels are 0 to {labels - 1}; see --labels"
            )
        outcomes[t] = label
    return forecasts, outcomes
