"""Which cells of a table are the header, the names and the numbers. Doubt is an error."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.problem.files.framing import CORNERS, OVER_NAMES, Frame, counts_up, find_frame
from exactreg.problem.files.grids import Grid, Row, read_grid
from exactreg.problem.files.matrix_market import SparseMatrix
from exactreg.problem.files.options import Layout, option, say_which
from exactreg.problem.files.spelling import (
    Answer,
    Number,
    cell_reader,
    is_answer,
    is_date,
    is_error,
    is_number,
    is_word,
)
from exactreg.problem.files.storage import FilePath, from_spreadsheet_text
from exactreg.problem.table_reading import encode
from exactreg.problem.wording import counted

_WHOLE = re.compile(r"[+-]?[0-9]+")
_FLOAT = re.compile(r"-?[0-9]+(?:[.,][0-9]+(?:e[+-][0-9]+)?|e[+-][0-9]+)|True|False")


class Table(NamedTuple):
    header: list[str] | None  # over the numbers
    names: list[str] | None
    body: list[list[str]]
    row_numbers: list[int]
    columns: list[int]  # the number in the file of each column of the body
    left_out: list[str]  # the headings of the ignored columns
    delimiter: str | None
    decimal: str | None

    def where(self, row: int, column: int) -> str:
        heading = f" ({brief(self.header[column])})" if self.header else ""
        return f"the cell in row {self.row_numbers[row]}, column {self.columns[column]}{heading}"

    def reader(self, read: Callable[[str, str], Number], may_be_large: bool = False) -> Callable[[str, str], Number]:
        return cell_reader(read, self.body, self.delimiter, self.decimal, may_be_large)

    def encoded(
        self, read: Callable[[str, str], Number], may_be_large: bool = False, probabilities: bool = False
    ) -> tuple[list[Number], np.ndarray]:
        """The distinct numbers, and the body as indices into them."""
        try:
            return encode(self.body, self.reader(read, may_be_large), where=self.where, probabilities=probabilities)
        except InvalidInput as error:
            for number, cells in zip(self.columns, zip(*self.body)):
                if re.search(rf"column {number}\b", str(error)) and not any(map(is_number, cells)):
                    advice = f"to leave that column out, give {option('ignore', number)}"
                    raise InvalidInput(f"{error}; {advice}") from None
            raise


def read_cells(path: FilePath, layout: Layout) -> tuple[Grid, Layout]:
    """The grid of a table of numbers, and the layout with what the file's format settles."""
    grid = read_grid(path, layout)
    if not isinstance(grid, SparseMatrix):
        return grid, layout
    rows = [Row(number, cells) for number, cells in enumerate(grid.dense(), start=1) if cells]
    return Grid(rows, None), layout._replace(header=False, names=False)


def find_table(grid: Grid, layout: Layout) -> Table:
    """A table in which all but the header and the names is numbers."""
    frame = find_frame(_with_answers_marked(grid), layout, names_anywhere=layout.names is None)
    first = frame.rows[0]
    if frame.titles and layout.header is False and is_word(first.cells[0]) and len(frame.titles[-1].cells) == 1:
        raise InvalidInput(f"row {frame.titles[-1].number} has a name and no numbers; if it is a title, delete it")
    headed = _is_header(first, frame.rows[1:], frame.delimiter) if frame.headed is None else frame.headed
    return cut(frame, layout, headed, _has_names(frame, headed) if layout.names is None else layout.names)


def find_records(grid: Grid, layout: Layout, headings: Collection[str]) -> Table:
    """A table that may have columns of text, and gaps. A row with one of `headings` is its header."""
    frame = find_frame(_with_answers_marked(grid), layout, headings)
    first, below, headed = frame.rows[0], frame.rows[1:], frame.headed
    if headed is None:
        sample = [row.cells for row in below[:50] or [first]]
        numeric = [x for x in range(len(first.cells)) if any(is_number(row[x]) for row in sample if x < len(row))]
        top, *rest = (Row(n, [cells[x] for x in numeric if x < len(cells)]) for n, cells in frame.rows[:50])
        headed = not numeric or _is_header(top, [row for row in rest if row.cells], frame.delimiter)
    return cut(frame, layout, headed, bool(layout.names), may_end_early=True)


def cut(frame: Frame, layout: Layout, headed: bool, named: bool, may_end_early: bool = False) -> Table:
    """With `may_end_early`, a row that is shorter than the header, or than the longest, ends in empty cells."""
    first, body = frame.rows[0], frame.rows[headed:]
    if not body:
        raise InvalidInput(f"row {first.number} holds no numbers, or is a header with no row under it")
    expected = len(frame.columns if may_end_early and not headed else first.cells)
    for row in body:
        if may_end_early and len(row.cells) < expected:
            row.cells.extend([""] * (expected - len(row.cells)))
        if len(row.cells) != expected:
            fault = "is missing or empty" if len(row.cells) < expected else "is one too many"
            raise InvalidInput(
                f"row {row.number} has {counted(len(row.cells), 'cell')}, but row {first.number} has {expected}: "
                f"column {frame.columns[min(expected, len(row.cells))]} {fault}"
            )
    if expected == named:
        raise InvalidInput(
            f"there are names but no numbers; if the cells are not separated as expected, give {option('delimiter')}"
        )
    return Table(
        header=[from_spreadsheet_text(str(cell)) for cell in first.cells[named:]] if headed else None,
        names=[from_spreadsheet_text(str(row.cells[0])) for row in body] if named else None,
        body=[row.cells[1:] if named else row.cells for row in body],
        row_numbers=[row.number for row in body],
        columns=frame.columns[named:expected],
        left_out=frame.ignored,
        delimiter=frame.delimiter,
        decimal=layout.decimal,
    )


def _with_answers_marked(grid: Grid) -> Grid:
    """Yes and no are numbers if the table is made of them, and words if they are only headings or names."""
    filled = ([cell for cell in row.cells if cell.strip()] for row in grid.rows[1:][-2:] or grid.rows)
    spelled = {len(cell.strip()) > 1 for cells in filled for cell in cells[1:] or cells if is_answer(cell)}
    if not spelled:
        return grid

    def marked(cell: str) -> str:
        return Answer(cell) if is_answer(cell) and (len(cell.strip()) > 1) in spelled else cell

    return grid._replace(rows=[Row(number, list(map(marked, cells))) for number, cells in grid.rows])


def _is_header(first: Row, below: list[Row], delimiter: str | None) -> bool:
    cells = [cell.strip() for cell in first.cells]
    if cells[0].lower() in CORNERS and len(cells) > 1:
        if not cells[0] and _may_lack_a_number(cells, below):
            raise InvalidInput(f"row {first.number}, column 1 is empty, or is a header's corner; {say_which('header')}")
        return True
    if all(map(is_date, cells)):
        raise InvalidInput(
            f"row {first.number} holds dates: a header, or fractions that a spreadsheet made dates of; "
            + say_which("header")
        )
    if not any(map(is_number, cells)):
        return any(map(is_word, cells))
    for column, cell in enumerate(cells, start=1):
        if is_word(cell):
            raise InvalidInput(
                f"row {first.number} mixes numbers and words ({brief(cell)} in column {column}), so it may be a "
                f"header or data; {say_which('header')}, or leave a column out with {option('ignore')}"
            )
    rest = [row.cells for row in below]
    if counts_up(cells, [0]) and _stands_out(cells, rest, delimiter) and not _is_typed_range(rest):
        raise InvalidInput(
            f"row {first.number} may number the columns, as pandas does, or be data; {say_which('header')}"
        )
    return False


def _is_typed_range(rest: list[list[str]]) -> bool:
    """A single column that rises from its 0, as in 0, 0.25, 0.5."""
    column = [cell.strip() for cells in rest for cell in cells]
    return (
        len(column) == len(rest) and column == sorted(column) and all(re.fullmatch(r"0\.\d*[1-9]", c) for c in column)
    )


def _may_lack_a_number(cells: list[str], below: list[Row]) -> bool:
    """An empty corner beside probabilities and above probabilities, unless both are the numbers that pandas gives."""
    column = [row.cells[0].strip() for row in below]
    if counts_up(cells[1:], [0]) and counts_up(column, [0]):
        return False
    return all(is_number(cell) and not (cell.isdecimal() and int(cell[:9]) > 1) for cell in (*cells[1:], *column))


def _stands_out(count: Sequence[str], rest: list[list[str]], delimiter: str | None) -> bool:
    """Whether a row or a column 0, 1, ... is unlike the rest, as it is where pandas has numbered the table.

    pandas writes a column of floats with a point in every cell, though a workbook shows none in a whole number.
    """
    columns = [{cell.strip() for cell in column} for column in zip(*rest)]
    whole = [all(map(_WHOLE.fullmatch, column)) for column in columns]
    if all(whole):
        return bool(rest) and len(count) > 2 and not {count[-1]} <= set().union(*columns) <= set(count)
    floats = (all(map(_FLOAT.fullmatch, column)) for column in columns)
    as_pandas = len(count) > 2 or delimiter is None or all(map(max, whole, floats))
    return as_pandas and not any(is_error(cell) for column in columns for cell in column)


def _has_names(frame: Frame, headed: bool) -> bool:
    body = frame.rows[headed:]
    corner = frame.rows[0].cells[0].strip().lower() if headed else None
    if corner in OVER_NAMES:
        return True
    if not body or len(body[0].cells) < 2:
        return False
    column, where = [row.cells[0].strip() for row in body], f"column {frame.columns[0]}"
    if all(map(is_word, column)):
        if corner not in ("date", "day", "time") and (date := next(filter(is_date, column), None)):
            raise InvalidInput(
                f"{where} holds dates such as {brief(date)}: names, or fractions that a spreadsheet made dates of; "
                + say_which("names")
            )
        if all(cell.lower() in ("yes", "no") for cell in column):
            raise InvalidInput(f"{where} holds yes and no, as names or as numbers; {say_which('names')}")
        return True
    if len(column) > 1 and counts_up(column) and _may_be_index(column, body, headed, frame.delimiter):
        raise InvalidInput(f"{where} may number the rows or hold data; {say_which('names')}")
    return False


def _may_be_index(column: list[str], body: list[Row], headed: bool, delimiter: str | None) -> bool:
    """Two rows often count by chance, so then all other columns must be of another kind than whole numbers."""
    rest = [[cell.strip() for cell in row.cells[1:]] for row in body]
    if len(column) == 3 and all(cell in ("0", "1", "2") for cells in rest for cell in cells):
        return False  # three labels
    if len(column) > 2:
        return _stands_out(column, rest, delimiter)
    if headed:
        return all(any(is_number(cell) and not _WHOLE.fullmatch(cell) for cell in cells) for cells in zip(*rest))
    return all(_FLOAT.fullmatch(cell) for cells in rest for cell in cells)
