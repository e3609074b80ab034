"""The cells of a file, as text, whatever its format."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from exactreg.errors import InvalidInput
from exactreg.problem.files.matrix_market import BANNER, SparseMatrix, read_matrix_market
from exactreg.problem.files.options import Layout, option
from exactreg.problem.files.spelling import is_answer, is_number
from exactreg.problem.files.storage import FilePath, format_of, read_bytes, read_text
from exactreg.resources import checkpoint, reserve

_UNREAD = {
    suffix: kind
    for kind, suffixes in {
        "this kind of workbook": ".xls .xlsb .ods .numbers",
        "MATLAB's format": ".mat",
        "NumPy's format": ".npy .npz",
        "a pickle": ".pkl .pickle .gpickle",
        "R's format": ".rds .rda .rdata",
        "this format for data": ".parquet .feather .arrow .h5 .hdf5 .dta .sav .sas7bdat .arff .sqlite .db",
        "this format for graphs": ".graphml .gml .gexf .dot .gv .net .g6 .s6 .sif .adjlist",
        "a document": ".pdf .doc .docx .html .xml",
        "a table in JSON": ".json .jsonl",
        "an archive other than .gz": ".zip .tar .tgz .bz2 .xz .7z .zst",
    }.items()
    for suffix in suffixes.split()
}
_WRAPPING = ("```", "sep=")  # Markdown's fence, and the line that tells Excel the delimiter
_SAMPLE_LINES = 40
_QUOTED = re.compile(r'"[^"]*"')
# networkx ends an edge with its attributes in braces.
_AFTER_AN_EDGE = re.compile(r"""[\s,;]\{(?:['"].*)?\}\s*$|\s#(?:\s[^"]*|[^",;\t]*)$""")


class Row(NamedTuple):
    number: int  # as an editor or a spreadsheet shows it
    cells: list[str]


class Grid(NamedTuple):
    rows: list[Row]  # without the blank ones
    delimiter: str | None  # of a text file


def read_grid(path: FilePath, layout: Layout, of_vertices: bool = False) -> Grid | SparseMatrix:
    """A table of numbers is told by its numbers, and one `of_vertices`, which may have none, by its shape."""
    suffix, delimiter = format_of(path), None
    if suffix in _UNREAD:
        raise InvalidInput(f"{_UNREAD[suffix]} ({suffix}) is not read; save the table as .csv or .xlsx")
    if suffix in (".xlsx", ".xlsm"):
        from exactreg.problem.files.workbooks import workbook_cells

        cells = workbook_cells(read_bytes(path), layout.sheet, _has_pairs if of_vertices else _has_numbers)
        rows = [Row(number, row) for number, row in enumerate(cells, start=1)]
    else:
        if "\0" in (text := read_text(path)):
            raise InvalidInput("this is not text in UTF-8, UTF-16 or Windows-1252; save the table as .csv or .xlsx")
        reserve(16 * len(text) + 250 * text.count("\n"), "reading the file")
        lines = ["\n" if line.startswith(_WRAPPING) else line for line in io.StringIO(text, newline=None)]
        if text[: len(BANNER)].lower() == BANNER:
            return read_matrix_market(lines)
        if of_vertices:
            lines = [_bare_edge(line) if "#" in line or "%" in line or "{" in line else line for line in lines]
        delimiter = layout.delimiter or (_vertex_delimiter if of_vertices else _likeliest_delimiter)(lines)
        rows = _split(lines, delimiter)
    return Grid([row for row in rows if any(map(str.strip, row.cells))], delimiter)


def _has_numbers(rows: list[list[str]]) -> bool:
    return any(is_number(cell) or is_answer(cell) for row in rows for cell in row if cell)


def _has_pairs(rows: list[list[str]]) -> bool:
    return any(sum(map(bool, row)) > 1 for row in rows)


def _bare_edge(line: str) -> str:
    """Without comments and attributes. What may be a hashtag is left to be judged among the other vertices."""
    if re.match(r"\s*(?:%|#(?!\w))", line):
        return "\n"
    return line[: tail.start()] + "\n" if (tail := _AFTER_AN_EDGE.search(line)) else line


def _split(lines: list[str], delimiter: str) -> list[Row]:
    if delimiter == " ":
        lines = [line.replace("\t", " ").replace("\xa0", " ").strip() + "\n" for line in lines]
    rows: list[Row] = []

    def fed() -> Iterator[str]:
        for done, line in enumerate(lines):
            if done % 2**14 == 2**14 - 1:
                checkpoint("reading the rows", done, len(lines))
            # A quote in a comment must not swallow the rows below.
            comment = '"' in line and line.lstrip().startswith("#") and done == (rows[-1].number if rows else 0)
            yield line.replace('"', "'") if comment and not _is_well_quoted([line], delimiter) else line

    reader, start = csv.reader(fed(), delimiter=delimiter, skipinitialspace=True), 0
    try:
        for cells in reader:
            if reader.line_num > start + 1 and not _is_well_quoted(lines[start : reader.line_num], delimiter):
                raise InvalidInput(f"row {start + 1} opens a quote and does not close it")
            rows.append(Row(start := reader.line_num, cells))
    except csv.Error as error:
        raise InvalidInput(f"row {start + 1} cannot be split into cells: {error}") from None
    return rows


def _is_well_quoted(lines: list[str], delimiter: str) -> bool:
    try:
        return bool(list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)))
    except csv.Error:
        return False


def _sample(lines: list[str]) -> list[str]:
    """The last lines, which are the least likely to be titles."""
    filled = [line for line in lines if line.strip()]
    return [line[:2000] for line in ([line for line in filled if line.lstrip()[0] != "#"] or filled)[-_SAMPLE_LINES:]]


def _cells(line: str, delimiter: str) -> list[str]:
    return _split([line], delimiter)[0].cells


def _likeliest_delimiter(lines: list[str]) -> str:
    """The one that turns the lines into numbers. A general sniffer splits 0,5;0,25 at the commas."""
    sample = _sample(lines)
    if re.match(r"#?\s*parameter", next(filter(str.strip, lines), ""), re.IGNORECASE):
        return max(",\t;", key=sample[-1].count)  # formulas may have spaces and no number

    def merit(delimiter: str) -> tuple[float, int]:
        rows = [filter(str.strip, _cells(line, delimiter)) for line in sample]
        # The first cell may be a name, and a line with no number in it a header or a title.
        numeric = [[is_number(cell) or is_answer(cell) for cell in cells] for cells in rows]
        return sum(sum(row[1:] or row) / len(row[1:] or row) for row in numeric if any(row)), sum(map(sum, numeric))

    # Spaces may stand inside names, so they separate cells only if nothing else does as well.
    best = max(",\t;|", key=merit)
    return " " if merit(" ")[0] > merit(best)[0] and not (best != "," and _splits_evenly(sample, best)) else best


def _is_crowded(cell: str) -> bool:
    return len(words := cell.split()) > 1 and all(map(is_number, words))


def _splits_evenly(lines: list[str], delimiter: str) -> bool:
    """Whether the last lines have equally many cells, none of which holds several numbers."""
    rows = [_cells(line, delimiter) for line in lines[-2:]]
    crowded = any(_is_crowded(cell) for cells in rows for cell in cells)
    return len({len(cells) for cells in rows}) == 1 and len(rows[0]) > 1 and not crowded


def _vertex_delimiter(lines: list[str]) -> str:
    """The one that most lines have outside quotes. The likelier a mark is to stand in a name, the later it is tried."""
    sample = [_QUOTED.sub("q", line).strip() for line in _sample(lines)]
    for delimiter in "\t;,|":
        marked = [line.split(delimiter) for line in sample if delimiter in line]
        if 2 * len(marked) < len(sample) or all(_is_crowded(cells[0]) for cells in marked):
            continue
        if delimiter == "|" and any(len(cells) > 2 and " " in cells[1].strip() for cells in marked):
            raise InvalidInput(f"bars or spaces may separate the vertices; say which with {option('delimiter')}")
        if delimiter == "\t" and not any(re.search(r"\t\t|^\t| .*\t|\t.* ", line) for line in lines):
            break  # tabs are only white space here, and other lines may have spaces in their place
        return delimiter
    return " "
