"""The cells of a text file or a spreadsheet, as text."""

import csv
import io
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from exactreg.errors import InvalidInput, unknown
from exactreg.numbers.reading import FileText, looks_like_number
from exactreg.problem.cells import formula_in
from exactreg.problem.files.storage import FilePath, admit_size, read_bytes, read_text

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_UNCOMPUTED = re.compile(rb'<c (r="\w+")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_SAMPLE_LINES = 40


class Row(NamedTuple):
    number: int  # as an editor or a spreadsheet shows it
    cells: list[str]


class Grid(NamedTuple):
    rows: list[Row]  # without the blank ones
    comma_separated: bool


def with_decimal_point(cell: str) -> FileText:
    decimal_comma = "," in cell and re.fullmatch(r"\s*[+-]?\d*,\d+(?:[eE][+-]?\d+)?\s*%?\s*", cell)
    return FileText(cell.replace(",", ".") if decimal_comma else cell)


class Numeric(str):
    """A cell that is known to stand for a number."""

    def strip(self, chars: str | None = None) -> "Numeric":
        return Numeric(super().strip(chars))


def is_number(cell: str) -> bool:
    if isinstance(cell, Numeric) or (cell.isascii() and cell.replace(".", "", 1).isdecimal()):
        return True
    return looks_like_number(with_decimal_point(cell)) or formula_in(cell) is not None


def read_grid(path: FilePath, delimiter: str | None = None, sheet: str | None = None) -> Grid:
    if Path(path).suffix.lower() in WORKBOOK_SUFFIXES:
        rows = [Row(number, cells) for number, cells in enumerate(_workbook_cells(path, sheet), start=1)]
    elif Path(path).suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InvalidInput("this kind of workbook is not read; save it as .xlsx or .csv")
    else:
        lines = list(io.StringIO(read_text(path), newline=None))
        delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(delimiter or "", delimiter) or _likeliest_delimiter(
            lines
        )
        if len(delimiter) != 1:
            raise InvalidInput(f"the delimiter must be one character, tab or space, not {delimiter!r}")
        rows = _split(lines, delimiter)
    return Grid([row for row in rows if any(map(str.strip, row.cells))], delimiter == ",")


def _split(lines: list[str], delimiter: str) -> list[Row]:
    if delimiter == " ":
        lines = [re.sub(r"[^\S ]", " ", line.strip()) for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        return [Row(reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        raise InvalidInput(f"row {reader.line_num} cannot be split into cells: {error}") from None


def _likeliest_delimiter(lines: list[str]) -> str:
    """The one that turns the lines into numbers. A general sniffer splits 0,5;0,25 at the commas."""
    filled = [line for line in lines if line.strip()]
    if filled and re.match(r"#?\s*parameter", filled[0], re.IGNORECASE):  # formulas may have spaces and no number
        return max(",\t;", key=filled[-1].count)
    sample = [line[:2000] for line in filled[-_SAMPLE_LINES:]]

    def merit(delimiter: str) -> tuple[float, int]:
        rows = [[cell for cell in row.cells if cell.strip()] for row in _split(sample, delimiter)]
        # The first cell may be a name, and a line with no number in it a header or a title.
        numeric = [list(map(is_number, cells)) for cells in rows]
        return sum(sum(row[1:] or row) / len(row[1:] or row) for row in numeric if any(row)), sum(map(sum, numeric))

    # Spaces may stand inside names, so they separate cells only if nothing else does as well.
    best = max(",\t;|", key=merit)
    return " " if merit(" ")[0] > merit(best)[0] and not (best != "," and _splits_evenly(sample, best)) else best


def _splits_evenly(lines: list[str], delimiter: str) -> bool:
    """Whether the last lines have equally many cells, none of which but the first holds several numbers."""
    rows = [row.cells for row in _split(lines[-2:], delimiter)]
    crowded = (len(words := cell.split()) > 1 and all(map(is_number, words)) for cells in rows for cell in cells)
    return len({len(cells) for cells in rows}) == 1 and len(rows[0]) > 1 and not any(crowded)


def _with_errors_as_text(content: bytes) -> io.BytesIO:
    """calamine hands over an error or an uncomputed formula as an empty cell, which could pass for padding."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as book, zipfile.ZipFile(copy, "w") as target:
        admit_size(sum(part.file_size for part in book.infolist()))
        for name in book.namelist():
            part = book.read(name)
            if "worksheets/" in name:
                part = _UNCOMPUTED.sub(
                    rb'<c \1 t="str"><v>an uncomputed formula: type its value, or save in a spreadsheet</v></c>',
                    part.replace(b' t="e"', b' t="str"'),
                )
            target.writestr(name, part)
    copy.seek(0)
    return copy


def _workbook_cells(path: FilePath, sheet: str | None) -> list[list[str]]:
    from python_calamine import CalamineError, CalamineWorkbook

    content = read_bytes(path)
    try:
        book = CalamineWorkbook.from_filelike(_with_errors_as_text(content))
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown("sheet", sheet, book.sheet_names)
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False) for name in ([sheet] if sheet else book.sheet_names)
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InvalidInput(f"not a workbook that can be read: {error}") from None
    tables = {
        each.name: [list(map(_cell_text, row)) for row in each.to_python(skip_empty_area=False)] for each in sheets
    }
    filled = [name for name, rows in tables.items() if any(is_number(cell) for row in rows for cell in row if cell)]
    if len(filled) > 1:
        raise InvalidInput(f"several sheets hold numbers ({', '.join(filled)}); choose one with --sheet")
    return tables[filled[0]] if filled else next(iter(tables.values()), [])


def _cell_text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
