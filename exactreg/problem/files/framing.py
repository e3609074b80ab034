"""Where in a grid the table lies: without comments, margins, titles, totals and the columns to be ignored."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from exactreg.errors import InvalidInput, brief, unknown
from exactreg.problem.files.grids import Grid, Row
from exactreg.problem.files.options import Layout, option
from exactreg.problem.files.spelling import is_date, is_missing, is_number, is_word
from exactreg.problem.files.storage import from_spreadsheet_text

CORNERS = {"", "name", "names", "hypothesis", "hypotheses", "expert", "experts"}
OVER_NAMES = {*CORNERS, "id", "index", "row", "unnamed: 0"}
_TOTALS = {"total", "totals", "total:", "grand total", "subtotal", "sum"}
_SAMPLE_ROWS = 200


class Frame(NamedTuple):
    rows: list[Row]  # from the table's first, which may be its header
    columns: list[int]  # the number in the file of each column, from 1
    headed: bool | None  # None if that is still open
    delimiter: str | None
    titles: list[Row]
    ignored: list[str]  # the headings of the columns left out


def find_frame(
    grid: Grid, layout: Layout, headings: Collection[str] = (), of_vertices: bool = False, names_anywhere: bool = False
) -> Frame:
    """A row that holds one of `headings`, which are in lower case, is the header.

    With `names_anywhere`, a later column of names is moved to the front.
    """
    rows = [row for row in grid.rows if "#" not in row.cells[0] or not _is_comment(row, layout.names or of_vertices)]
    if not rows:
        raise InvalidInput("there is no table in the file")
    margin, rows = _without_margins(rows)
    anchors = {word for word in (*headings, *map(str.lower, layout.ignore)) if not word.isdecimal()}
    start, anchored = _find_start(rows, anchors if layout.header is not False else set(), of_vertices)
    titles, rows, headed = rows[:start], rows[start:], anchored or layout.header
    may_be_header = headed or (headed is None and not any(map(is_number, rows[0].cells)))
    if may_be_header and layout.names is not False and _lacks_corner(rows[0], rows[1:], layout.names, of_vertices):
        rows[0], headed = Row(rows[0].number, ["", *rows[0].cells]), True
    columns = list(range(margin + 1, margin + 1 + max(len(row.cells) for row in rows)))
    if names_anywhere and may_be_header and (place := _later_names(rows)):
        rows = [Row(number, [cells[place], *cells[:place], *cells[place + 1 :]]) for number, cells in rows]
        columns.insert(0, columns.pop(place))
    above = rows[0].cells if headed or may_be_header else []
    dropped = {find_column(word, above, columns) for word in layout.ignore}
    if layout.totals is not False:
        rows = _without_total_rows(rows, layout.totals, of_vertices)
        if above and len(above) - 1 not in dropped and _ends_in_totals(rows, layout.totals):
            dropped.add(len(above) - 1)
    ignored = [above[place].strip() if place < len(above) else f"column {columns[place]}" for place in sorted(dropped)]
    if dropped:
        columns = [column for place, column in enumerate(columns) if place not in dropped]
        kept = (Row(n, [cell for place, cell in enumerate(cells) if place not in dropped]) for n, cells in rows)
        if not (rows := [row for row in map(_trimmed, kept) if row.cells]):
            raise InvalidInput(f"{option('ignore')} leaves no column")
    return Frame(rows, columns, headed, grid.delimiter, titles, ignored)


def find_column(word: str, headings: Sequence[str], columns: Sequence[int]) -> int:
    """The place of a column that is given by its heading, or by its number in the file."""
    titles = [from_spreadsheet_text(heading) for heading in headings]
    places = {place for place, title in enumerate(titles) if title == word}
    places = places or {place for place, title in enumerate(titles) if title.lower() == word.lower()}
    if word.isdecimal() and int(word[:9]) in columns:
        places.add(columns.index(int(word[:9])))
    if len(places) > 1:
        raise InvalidInput(f"{brief(word)} could mean several columns; rename them, or give a number that heads none")
    if not places:
        raise unknown("column", word, [*filter(None, titles), *map(str, columns)])
    return places.pop()


def counts_up(cells: Sequence[str], starts: Sequence[int] = (0, 1)) -> bool:
    """As pandas numbers rows and columns from 0, and R from 1."""
    return any(all(cell.strip() == str(number) for number, cell in enumerate(cells, start)) for start in starts)


def _is_comment(row: Row, may_be_name: bool) -> bool:
    first = row.cells[0].strip()
    if not first.startswith("#") or is_missing(first):
        return False
    filled = [cell for cell in row.cells if cell.strip()]
    if first == "#" or len(filled) == 1 or not (may_be_name or is_number(filled[-1])):
        return True
    if not may_be_name:
        raise InvalidInput(
            f"row {row.number} starts with #: delete it if it is a comment, "
            f"or give {option('names', True)} if it is a name"
        )
    return False


def _about_totals() -> str:
    return f"give {option('totals', True)} to leave it out, or {option('totals', False)} to keep it"


def _trimmed(row: Row) -> Row:
    while row.cells and not row.cells[-1].strip():
        row.cells.pop()
    return row


def _without_margins(rows: list[Row]) -> tuple[int, list[Row]]:
    """How many empty columns stand left of the table, and the rows without them. A title may stand in them."""
    rows = list(map(_trimmed, rows))
    if rows[-1].cells[0].strip():
        return 0, rows
    indents = [next(place for place, cell in enumerate(row.cells) if cell.strip()) for row in rows]
    titles = 0
    while titles < len(rows) - 1 and len(rows[titles].cells) == indents[titles] + 1 and is_word(rows[titles].cells[-1]):
        titles += 1
    margin = min(indents[titles:])
    return margin, [Row(row.number, row.cells[margin:]) for row, indent in zip(rows, indents) if indent >= margin]


def _is_data(row: Row) -> bool:
    """Judged by its first cells, of which the very first may be a name."""
    return all(map(is_number, row.cells[1:9] or row.cells))


def _lacks_corner(header: Row, body: list[Row], names: bool | None = None, of_vertices: bool = False) -> bool:
    """R writes no cell above the names, which by default count from 1."""
    if not body or header.cells[0].strip().lower() in CORNERS:
        return False
    if any(len(row.cells) != len(header.cells) + 1 for row in body[:_SAMPLE_ROWS]):
        return False
    column = [row.cells[0] for row in body[:_SAMPLE_ROWS]]
    return bool(names) or counts_up(column, [1]) or (not of_vertices and all(map(is_word, column)))


def _later_names(rows: list[Row]) -> int | None:
    """The place of a column that is headed as names are and has a different word in each row, if the first is data."""
    header, *body = (row.cells for row in rows)
    places = [place for place, cell in enumerate(header) if cell.strip().lower() in CORNERS - {""}]
    if len(places) != 1 or header[0].strip().lower() in OVER_NAMES or any(len(row) != len(header) for row in body):
        return None
    first, names = [row[0] for row in body], {row[places[0]].strip() for row in body}
    if all(map(is_word, first)) or counts_up(first) or len(names) < len(body):
        return None
    return places[0] if all(is_word(name) and not is_date(name) for name in names) else None


def _find_start(rows: list[Row], anchors: set[str], of_vertices: bool) -> tuple[int, bool]:
    """The place of the first row that is no title, and whether it holds an anchor.

    A title starts with a word, is no row of numbers, and is not as wide as the table or as R's header.
    """
    sample = rows[: -_SAMPLE_ROWS - 1 : -1]
    typical = sample if of_vertices else [row for row in sample if _is_data(row)]
    typical = typical or [row for row in sample if any(map(is_number, row.cells))] or sample[:1]
    width = max(Counter(len(row.cells) for row in typical).items(), key=lambda pair: (pair[1], pair[0] > 1))[0]
    for place, row in enumerate(rows):
        cells, below = row.cells, rows[place + 1 : place + 1 + _SAMPLE_ROWS]
        if len(cells) >= max(2, width - 1) and any(cell.strip().lower() in anchors for cell in cells):
            return place, True
        over_groups = not all(map(str.strip, cells)) and not any(map(is_number, cells))
        if over_groups and below and any(cell.strip().lower() in anchors for cell in below[0].cells):
            continue
        if not below or not is_word(cells[0]) or len(cells) == width:
            break
        numbers = sum(map(is_number, cells[1:]))
        if 2 * numbers >= len(cells) or (numbers and not _is_data(sample[0]) and abs(len(cells) - width) == 1):
            break
        if len(cells) > 1 and cells[0].strip().lower() in CORNERS and _is_data(below[0]):
            break
        above_data = (of_vertices or _is_data(below[0])) and below[0].cells[0].strip().lower() not in CORNERS
        if above_data and _lacks_corner(row, below, of_vertices=of_vertices):
            break
    return place, False


def _are_sums(totals: Sequence[str], parts: Sequence[Sequence[str]]) -> bool:
    """Up to rounding. Cells other than plain decimals are passed over, but at least one total must be such."""

    def value(cell: str) -> float:
        return float(cell.replace(",", ".")) if re.fullmatch(r"\s*-?\d*[.,]?\d+\s*", cell) else float("nan")

    gaps = [abs(value(total) - sum(map(value, cells))) for total, cells in zip(totals, parts)]
    return any(gap < 0.02 for gap in gaps) and not any(gap >= 0.02 for gap in gaps)


def _without_total_rows(rows: list[Row], totals: bool | None, of_vertices: bool) -> list[Row]:
    found = [row for row in rows[1:][-1 if of_vertices else 0 :] if row.cells[0].strip().lower() in _TOTALS]
    if not found:
        return rows
    numbers = {row.number for row in found}
    others = [row for row in rows if row.number not in numbers]
    if totals:
        return others
    # A class that we wrote may have a hypothesis of that name.
    columns = list(zip(*(row.cells[1:] for row in others[1:])))
    if rows[0].cells[0] == "name" and not _are_sums(found[-1].cells[1:], columns):
        return rows
    raise InvalidInput(f"row {found[0].number} ({brief(found[0].cells[0])}) may hold totals; {_about_totals()}")


def _ends_in_totals(rows: list[Row], totals: bool | None) -> bool:
    heading, body = rows[0].cells[-1], [row.cells for row in rows[1 : 1 + _SAMPLE_ROWS]]
    if heading.strip().lower() not in _TOTALS:
        return False
    if not totals and any(_are_sums([c[-1] for c in body], [c[first:-1] for c in body]) for first in (0, 1)):
        raise InvalidInput(f"the column {brief(heading)} may hold totals; {_about_totals()}")
    return bool(totals)
