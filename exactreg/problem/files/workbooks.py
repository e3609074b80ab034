"""The cells of a spreadsheet, as text."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook

from exactreg.errors import InvalidInput, unknown
from exactreg.problem.files.options import option
from exactreg.problem.files.spelling import UNCOMPUTED
from exactreg.problem.files.storage import admit_size
from exactreg.resources import checkpoint, reserve

_FORMULA = rb'<c (r="\w+")[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v>%b</v>)?</c>'
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^>]*(?<!/)>')
_MAX_EMPTY_CELLS = 10**6  # unless a hundredth of the sheet is filled
# zipfile has no one error for a damaged archive.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError, ElementTree.ParseError)

Cells = list[list[str]]


def workbook_cells(content: bytes, sheet: str | None, may_be_table: Callable[[Cells], bool]) -> Cells:
    """Of the sheet of that name, or else of the only one that may be the table."""
    try:
        book = CalamineWorkbook.from_filelike(_prepared(content, sheet))
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown("sheet", sheet, book.sheet_names)
        tables = {name: _cells(book, name) for name in ([sheet] if sheet else book.sheet_names)}
    except InvalidInput:
        raise
    except (CalamineError, *_DAMAGE) as error:
        raise InvalidInput(f"the workbook is damaged, has a password, or is no .xlsx file: {error}") from None
    filled = [name for name, rows in tables.items() if may_be_table(rows)]
    if len(filled) > 1:
        raise InvalidInput(f"several sheets hold a table ({', '.join(filled)}); choose one with {option('sheet')}")
    return tables[filled[0]] if filled else next(iter(tables.values()), [])


def _cells(book: CalamineWorkbook, name: str) -> Cells:
    checkpoint("reading the workbook")
    rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    return [[str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in row] for row in rows]


def _prepared(content: bytes, sheet: str | None) -> io.BytesIO:
    """calamine hands over an error or an uncomputed formula as an empty cell or 0, so they are made text."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as book, zipfile.ZipFile(copy, "w") as target:
        admit_size(sum(part.file_size for part in book.infolist()))
        index = ElementTree.fromstring(book.read("xl/workbook.xml"))
        # A program that cannot compute stores 0 for each result, and asks the spreadsheet to compute them all.
        stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in index.iterfind("{*}calcPr"))
        sheets = _sheets_by_part(book, index)
        for name in book.namelist():
            part = book.read(name)
            if (title := sheets.get(name.rpartition("/")[2])) and sheet in (None, title):
                _admit_extent(part, title)
                text = rb'<c \1 t="str"><v>%b</v></c>' % UNCOMPUTED.encode()
                part = re.sub(_FORMULA % (b"0?" if stale else b""), text, part.replace(b' t="e"', b' t="str"'))
            target.writestr(name, part)
    copy.seek(0)
    return copy


def _sheets_by_part(book: zipfile.ZipFile, index: ElementTree.Element) -> dict[str, str]:
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    parts = {link.attrib["Id"]: link.attrib["Target"].rpartition("/")[2] for link in links}
    return {
        parts[link]: sheet.attrib["name"]
        for sheet in index.iterfind("{*}sheets/{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id")
    }


def _admit_extent(part: bytes, title: str) -> None:
    """calamine fills in the whole rectangle, however few of its cells the file holds."""
    if not (cells := _FILLED_CELL.findall(part)):
        return
    column = max({letters for letters, _ in cells}, key=lambda letters: (len(letters), letters))
    height = max(map(int, {digits for _, digits in cells}))
    area = height * sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(column)))
    if area > max(_MAX_EMPTY_CELLS, 100 * len(cells)):
        raise InvalidInput(
            f"the sheet {title} has only {len(cells)} cells, but reaches to row {height} and column {column.decode()}; "
            f"delete what lies far from the table, or choose another sheet with {option('sheet')}"
        )
    reserve(120 * area, f"reading the sheet {title}")
