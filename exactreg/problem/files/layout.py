"""Which cells of a grid are the title, the header, the names and the numbers. Doubt is an error."""

from collections import Counter
from typing import NamedTuple

from exactreg.errors import InvalidInput, brief
from exactreg.problem.files.grids import Row, is_number
from exactreg.problem.files.storage import from_spreadsheet_text

_CORNERS = {"", "name", "names", "hypothesis", "hypotheses", "expert", "experts"}
_CORNERS_AMONG_WORDS = {"id", "index", "row", "unnamed: 0"}
_MISSING = {
    "na",
    "n/a",
    "nan",
    "null",
    "none",
    "?",
    "-",
    "inf",
    "#n/a",
    "#div/0!",
    "#value!",
    "#ref!",
    "#name?",
    "#num!",
}
_HEADER_OPTIONS = "say which with --header or --no-header (from Python, header=True or False)"


class Table(NamedTuple):
    header: list[str] | None  # over the numbers
    names: list[str] | None
    body: list[list[str]]
    row_numbers: list[int]
    first_column: int

    def where(self, row: int, column: int) -> str:
        heading = f" ({brief(self.header[column])})" if self.header else ""
        return f"the cell in row {self.row_numbers[row]}, column {self.first_column + column}{heading}"


def find_table(rows: list[Row], header: bool | None, names: bool | None) -> Table:
    """`header` and `names` say whether there is a header row and a name column; None leaves that to the file."""
    rows = [row for row in rows if not _is_comment(row, names)]
    if not rows:
        raise InvalidInput("there is no table in the file")
    margin, rows = _without_margins(rows)
    width = Counter(len(row.cells) for row in reversed(rows) if _is_data(row)).most_common(1)
    start = _skip_titles(rows, width[0][0] if width else len(rows[-1].cells))
    first = rows[start]
    if start and header is False and _is_word(first.cells[0]) and len(rows[start - 1].cells) == 1:
        raise InvalidInput(f"row {rows[start - 1].number} has a name and no numbers; if it is a title, delete it")
    has_header = _is_header(first, rows[start + 1 :]) if header is None else header
    body = rows[start + has_header :]
    if not body:
        raise InvalidInput(f"row {first.number} holds no numbers, or is a header with no row under it")
    heading = first.cells if has_header else None
    if heading and _lacks_corner(first, body) and names is not False:
        heading = ["", *heading]
    if names is None:
        corner = heading is not None and heading[0].strip().lower() in _CORNERS | _CORNERS_AMONG_WORDS
        names = corner or (len(body[0].cells) > 1 and all(_is_word(row.cells[0]) for row in body))
    expected = len(heading or body[0].cells)
    for row in body:
        if len(row.cells) != expected:
            fault = "is missing or empty" if len(row.cells) < expected else "is one too many"
            raise InvalidInput(
                f"row {row.number} has {len(row.cells)} cells, but row {first.number} has {expected}: "
                f"column {margin + min(expected, len(row.cells)) + 1} {fault}"
            )
    if expected == names:
        raise InvalidInput("there are names but no numbers; are the cells separated as expected? See --delimiter")
    return Table(
        header=[from_spreadsheet_text(cell) for cell in heading[names:]] if heading else None,
        names=[from_spreadsheet_text(row.cells[0]) for row in body] if names else None,
        body=[row.cells[1:] if names else row.cells for row in body],
        row_numbers=[row.number for row in body],
        first_column=margin + names + 1,
    )


def _without_margins(rows: list[Row]) -> tuple[int, list[Row]]:
    """How many empty columns stand left of the table, and the rows without them. A title may stand in them."""
    for row in rows:
        while not row.cells[-1].strip():
            row.cells.pop()
    indents = [next(place for place, cell in enumerate(row.cells) if cell.strip()) for row in rows]
    titles = 0
    while (
        titles < len(rows) - 1 and len(rows[titles].cells) == indents[titles] + 1 and _is_word(rows[titles].cells[-1])
    ):
        titles += 1
    margin = min(indents[titles:])
    return margin, [Row(row.number, row.cells[margin:]) for row, indent in zip(rows, indents) if indent >= margin]


def _is_word(cell: str) -> bool:
    return bool(cell.strip()) and not is_number(cell) and cell.strip().lower() not in _MISSING


def _is_data(row: Row) -> bool:
    """Judged by its first cells, of which the very first may be a name."""
    return all(map(is_number, row.cells[1:9] or row.cells))


def _is_comment(row: Row, names: bool | None) -> bool:
    first = row.cells[0].strip()
    if not first.startswith("#") or first.lower() in _MISSING:
        return False
    filled = [cell for cell in row.cells if cell.strip()]
    if not is_number(filled[-1]) or len(filled) == 1 or first == "#":
        return True
    if not names:
        raise InvalidInput(
            f"row {row.number} starts with #: delete it if it is a comment, or give --names if it is a name"
        )
    return False


def _lacks_corner(header: Row, body: list[Row]) -> bool:
    """R writes no cell above the names, which by default count from 1."""
    if not body or len(header.cells) != len(body[0].cells) - 1 or header.cells[0].strip().lower() in _CORNERS:
        return False
    column = [row.cells[0].strip() for row in body]
    return all(map(_is_word, column)) or column == [str(number + 1) for number in range(len(body))]


def _skip_titles(rows: list[Row], width: int) -> int:
    """A title starts with a word, is no row of numbers, and is not as wide as the table or as R's header."""
    for place, row in enumerate(rows[:-1]):
        numbers = sum(map(is_number, row.cells[1:]))
        if len(row.cells) > 1 and row.cells[0].strip().lower() in _CORNERS and _is_data(rows[place + 1]):
            return place
        if not _is_word(row.cells[0]) or len(row.cells) == width or 2 * numbers >= len(row.cells):
            return place
        below = rows[place + 1]
        if _is_data(below) and below.cells[0].strip().lower() not in _CORNERS and _lacks_corner(row, rows[place + 1 :]):
            return place
    return len(rows) - 1


def _is_header(first: Row, below: list[Row]) -> bool:
    cells = [cell.strip() for cell in first.cells]
    if cells[0].lower() in _CORNERS and len(cells) > 1:
        if not cells[0] and _may_lack_a_number(cells, below):
            raise InvalidInput(f"row {first.number}, column 1 is empty, or is a header's corner; {_HEADER_OPTIONS}")
        return True
    if not any(map(is_number, cells)):
        return any(map(_is_word, cells))
    for column, cell in enumerate(cells, start=1):
        if _is_word(cell):
            raise InvalidInput(
                f"row {first.number} mixes numbers and words ({brief(cell)} in column {column}), "
                f"so it may be a header or a hypothesis; {_HEADER_OPTIONS}"
            )
    if _may_number_the_columns(cells, below):
        raise InvalidInput(f"row {first.number} may number the columns or be a hypothesis; {_HEADER_OPTIONS}")
    return False


def _may_lack_a_number(cells: list[str], below: list[Row]) -> bool:
    """An empty corner beside probabilities and above probabilities, unless both are the numbers that pandas gives."""
    column = [row.cells[0].strip() for row in below]
    if all(line == [str(number) for number in range(len(line))] for line in (cells[1:], column)):
        return False
    return all(is_number(cell) and not (cell.isdecimal() and int(cell[:9]) > 1) for cell in (*cells[1:], *column))


def _may_number_the_columns(cells: list[str], below: list[Row]) -> bool:
    """pandas heads unnamed columns 0, 1, ..., and writes the floats 0 and 1 with a point."""
    if cells != ["0", "1"][: len(cells)]:
        return False
    spelled = {cell.strip() for row in below for cell in row.cells}
    return all("." in cell for cell in spelled) and bool(spelled & {"0.0", "1.0"})
