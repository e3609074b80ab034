"""Graphs in files: edge lists and adjacency matrices."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import read_number
from exactreg.problem.files.framing import OVER_NAMES, Frame, counts_up, find_frame
from exactreg.problem.files.grids import Grid, Row, read_grid
from exactreg.problem.files.layout import Table, cut
from exactreg.problem.files.matrix_market import SparseMatrix
from exactreg.problem.files.options import Layout, option, say_which
from exactreg.problem.files.spelling import is_error, is_missing, is_number, is_word
from exactreg.problem.files.storage import FilePath, about_file
from exactreg.problem.wording import counted

_ENDS = ({"source", "target"}, {"from", "to"}, {"src", "dst"})
_WEIGHTS = {"weight", "w", "value", "count", "cost", "length", "distance", "time", "timestamp", "sign", "rating"}
_WHOLE = re.compile(r"[+-]?[0-9]{1,100}")
# Not 1.000, which may be a thousand.
_FLOAT = re.compile(r"[+-]?[0-9]{1,30}(?![.,][0-9]{3}$)(?=[.,eE])(?:[.,][0-9]{1,30})?(?:[eE]\+?[0-9]{1,2})?")
_MAX_UNNAMED_COLUMNS = 4


class Graph(NamedTuple):
    vertices: Sequence[int | str]
    edges: np.ndarray  # pairs of positions among the vertices


def read_graph(path: FilePath, layout: Layout) -> Graph:
    with about_file(path):
        grid = read_grid(path, layout, of_vertices=True)
        if isinstance(grid, SparseMatrix):
            return _of_sparse_matrix(grid)
        if not (grid := _without_comments(grid)).rows:
            return Graph([], np.empty((0, 2), np.int64))
        frame = find_frame(grid, layout, _headings_of_ends(grid), of_vertices=True)
        matrix = _adjacency_matrix(frame, layout)
        return _of_matrix(matrix) if matrix else _of_edges(frame, layout)


def _without_comments(grid: Grid) -> Grid:
    """A line such as #a,b is an edge only where such names also stand second."""
    marked = [row.cells[0].lstrip().startswith("#") and not is_error(row.cells[0]) for row in grid.rows]
    if not any(marked) or any(re.fullmatch(r"#\w+", cell) for row in grid.rows for cell in row.cells[1:2]):
        return grid
    return grid._replace(rows=[row for row, comment in zip(grid.rows, marked) if not comment])


def _headings_of_ends(grid: Grid) -> set[str]:
    tops = [{cell.strip().lower() for cell in row.cells} for row in grid.rows[:20]]
    return next((ends for top in tops for ends in _ENDS if ends <= top), set())


def _of_sparse_matrix(matrix: SparseMatrix) -> Graph:
    if matrix.height != matrix.width:
        raise InvalidInput(f"the matrix is {matrix.height} x {matrix.width}, but that of a graph is square")
    zeros = {text for text in set(matrix.entries.values()) if not read_number(text, "an entry")}
    edges = [place for place, text in matrix.entries.items() if text not in zeros]
    return Graph(range(1, matrix.height + 1), np.array(edges, np.int64).reshape(-1, 2))


def _adjacency_matrix(frame: Frame, layout: Layout) -> Table | None:
    """A square of zeros and ones, or of weights that are no plausible list of edges, with or without names."""
    rows, width = [row.cells for row in frame.rows], len(frame.columns)
    for headed, named in product((False, True), repeat=2):
        size = width - named
        if len(rows) - headed != size or frame.headed not in (None, headed) or layout.names not in (None, named):
            continue
        top, side = rows[0][named:], [cells[0] for cells in rows[headed:]]
        body = [[cell.strip() for cell in cells[named:]] for cells in rows[headed:]]
        spelled, cornered = set(chain.from_iterable(body)), headed and named and not is_number(rows[0][0])
        same_names = cornered and size > 1 and sorted(top) == sorted(side)
        if (size < 3 and not same_names) or {len(cells) for cells in rows} != {width}:
            continue
        if any(ends <= {cell.strip().lower() for cell in top} for ends in _ENDS) or not all(map(is_number, spelled)):
            continue
        borders = [top] * (headed and not layout.header) + [side] * (named and not layout.names)
        if not same_names and not all(counts_up(cells) or all(map(is_word, cells)) for cells in borders):
            continue
        table = cut(frame, layout, headed, named)
        value = {cell: table.reader(read_number)(cell, "a cell") for cell in spelled}
        hollow = not any(value[body[i][i]] for i in range(size))
        if (
            same_names
            or set(value.values()) <= {0, 1}
            or (hollow and (size > 4 or body == list(map(list, zip(*body)))))
        ):
            return table
    return None


def _of_matrix(table: Table) -> Graph:
    numbers, codes = table.encoded(read_number)
    adjacent = np.array(list(map(bool, numbers)))[codes]
    names = table.names or table.header or list(map(str, range(len(codes))))
    if len(set(names)) < len(names):
        raise InvalidInput("two vertices of the matrix have the same name")
    if table.header and set(table.header) == set(names):
        column_of = {name: place for place, name in enumerate(table.header)}
        adjacent = adjacent[:, [column_of[name] for name in names]]
    numbered = all(map(_WHOLE.fullmatch, names))
    return Graph(list(map(int, names)) if numbered else names, np.argwhere(adjacent))


def _number_of(name: str) -> int | None:
    """numpy and pandas may write a vertex as 1.0."""
    if _WHOLE.fullmatch(name):
        return int(name)
    if _FLOAT.fullmatch(name) and (value := read_number(name.replace(",", "."))).denominator == 1:
        return int(value)
    return None


def _as_seen(name: str) -> str:
    """Names that look the same are one vertex, however their accents and spaces are encoded."""
    return unicodedata.normalize("NFC", name).replace("\xa0", " ")


def _of_edges(frame: Frame, layout: Layout) -> Graph:
    headed = _is_header(frame) if frame.headed is None else frame.headed
    if headed:  # files that were joined repeat their header
        first = frame.rows[0]
        frame = frame._replace(rows=[first, *(row for row in frame.rows[1:] if row.cells != first.cells)])
    headings = [cell.strip().lower() for cell in frame.rows[0].cells] if headed else []
    ends = next((pair for pair in _ENDS if pair <= set(headings)), None)
    named = not ends and (_has_index(frame, headings) if layout.names is None else layout.names)
    table = cut(frame, layout, headed, named, may_end_early=headed)
    if len(table.columns) < 2:
        raise InvalidInput(f"row {table.row_numbers[0]} is no edge: it needs two vertices; see {option('delimiter')}")
    one, other = sorted(map(headings.index, ends)) if ends else (0, 1)
    names = [cell.strip() for cells in table.body for cell in (cells[one], cells[other])]
    numbers = {name: _number_of(name) for name in dict.fromkeys(names)}
    words = [name for name, number in numbers.items() if number is None]

    def where(name: str) -> str:
        row, second = divmod(names.index(name), 2)
        return table.where(row, other if second else one)

    for name in words:
        if not name or is_error(name) or (is_missing(name) and all(map(is_missing, words))):
            raise InvalidInput(f"{where(name)} is {brief(name) if name else 'empty'}, where a vertex belongs")
    if "NA" in numbers and layout.header is None:
        raise InvalidInput(
            f"{where('NA')} is 'NA', which R writes for a gap; if it is a name, give {option('header', True, False)}"
        )
    two_sided = headed and all(len({numbers[name] is None for name in names[end::2]}) == 1 for end in (0, 1))
    if 0 < len(words) < len(numbers) and layout.header is None and not two_sided:
        raise InvalidInput(
            f"{where(words[0])} is {brief(words[0])}, but other vertices are whole numbers; "
            f"if they are all meant as names, give {option('header', True, False)}"
        )
    if not headed:
        _check_unnamed_columns(table, frame.titles, bool(words), layout)
    place: dict[int | str, int] = {}
    position = {
        name: place.setdefault(_as_seen(name) if words or number is None else number, len(place))
        for name, number in numbers.items()
    }
    return Graph(list(place), np.fromiter(map(position.__getitem__, names), np.int64).reshape(-1, 2))


def _check_unnamed_columns(table: Table, titles: list[Row], has_words: bool, layout: Layout) -> None:
    """Without a header, only the look of the cells says that the first two are the vertices."""
    further = {cell.strip() for cells in table.body for cell in cells[2:]}
    binary = len(table.body) > 2 and further and all(cell in ("0", "1") for cells in table.body for cell in cells)
    if len(table.columns) > _MAX_UNNAMED_COLUMNS or binary:
        raise InvalidInput(
            f"{len(table.body)} rows of {len(table.columns)} cells are neither an adjacency matrix nor plainly edges; "
            f"leave out all columns but the two of vertices with {option('ignore')}"
        )
    if has_words and any(map(is_word, further)):
        raise InvalidInput(
            f"the rows have {len(table.columns)} cells of text; put names with spaces in quotes, "
            f"or leave out all columns but the two of vertices with {option('ignore')}"
        )
    if has_words and titles and titles[-1].number == table.row_numbers[0] - 1 and layout.header is None:
        raise InvalidInput(
            f"row {titles[-1].number} is no edge: it has {counted(len(titles[-1].cells), 'cell')}, and the next has "
            f"{len(table.columns)}; if it is a title, give {option('header', False)}"
        )


def _is_header(frame: Frame) -> bool:
    first, below = [cell.strip() for cell in frame.rows[0].cells], [row.cells for row in frame.rows[1:]]
    if not below:
        return False
    sample = [list(filter(None, map(str.strip, column))) for column in zip(*below[:50])]
    over_numbers = [cell for cell, column in zip(first, sample) if column and all(map(is_number, column))]
    if len(first) > 2 and first[0].lower() in OVER_NAMES and not any(map(is_number, first[:3])):
        return True
    if len(first) > 2 and not first[0]:
        return counts_up(first[1:], [0])
    if not any(map(is_number, first)) and any(map(is_word, over_numbers)):
        return True
    if all(map(is_word, first)):
        vertices = set(map(_as_seen, {cell.strip() for cells in below for cell in cells[:2]}))
        stems = {name.rstrip("0123456789") for name in (*first[:2], *vertices)}
        doubt = "a header" if vertices.isdisjoint(map(_as_seen, first[:2])) and len(stems) > 1 else None
    else:
        doubt = _numeric_header(first, below, frame.delimiter)
    if doubt:
        raise InvalidInput(f"row {frame.rows[0].number} may be {doubt} or an edge; {say_which('header')}")
    return False


def _numeric_header(first: list[str], below: list[list[str]], delimiter: str | None) -> str | None:
    """What a first row of numbers may be other than an edge."""
    if len(first) > 1 and counts_up(first, [0]) and delimiter != " ":
        alone = not any(cell.strip() in ("0", "1") for cells in below for cell in cells[:2])
        if alone or (len(first) > 2 and all(_FLOAT.fullmatch(cells[-1]) for cells in below)):
            return "the numbers that pandas gives to columns"
    if len(first) > 1 and first[-1] == str(len(below)) and len(set(first[:-1])) == 1 and len(below) > 2:
        vertices = {cell.strip() for cells in below for cell in cells[:2]}
        if (size := _number_of(first[0])) and size - max(_number_of(name) or 0 for name in vertices) in (0, 1):
            return "the counts of vertices and edges"
    return None


def _has_index(frame: Frame, headings: list[str]) -> bool:
    """Whether the first column numbers the edges."""
    body = [row.cells for row in frame.rows[bool(headings) :]]
    if not body or min(map(len, body)) < 3:
        return False
    if headings and headings[0] in OVER_NAMES - {"row"} and headings[2:3] and headings[2] not in _WEIGHTS:
        return True
    if len(body) > 1 and counts_up([cells[0] for cells in body]) and not _WEIGHTS.intersection(headings[2:3]):
        second, third = ({cells[place].strip() for cells in body} for place in (1, 2))
        alike = {_WHOLE.fullmatch(cell) is None for cell in second | third}
        if len(alike) == 1 and len(third) > 1 and second & third and (headings or frame.delimiter != " "):
            raise InvalidInput(f"column {frame.columns[0]} may number the edges or hold vertices; {say_which('names')}")
    return False
