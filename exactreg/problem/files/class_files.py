"""Reading class files."""

import re
from pathlib import Path
from typing import Any, Unpack

from exactreg.errors import InvalidInput, brief, unknown
from exactreg.numbers.reading import read_count
from exactreg.problem.cells import UNDEFINED, formula_in, or_undefined, read_real_cell
from exactreg.problem.files.class_writing import FORMAT, VERSION
from exactreg.problem.files.grids import Grid, Row
from exactreg.problem.files.layout import find_table, read_cells
from exactreg.problem.files.options import Layout, LayoutOptions, option, read_layout
from exactreg.problem.files.spelling import Numeric
from exactreg.problem.files.storage import (
    FilePath,
    about_file,
    format_of,
    read_json,
)
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.parameter import Parameter, ParameterLike

_KEYS = ("format", "version", "contexts", "names", "labels", "parameter", "rows")


def read_class(
    path: FilePath, *, labels: bool = False, parameter: ParameterLike | None = None, **layout: Unpack[LayoutOptions]
) -> FiniteClass:
    """Read a class from CSV, TSV, whitespace-separated text, Matrix Market, a workbook or JSON, gzipped or not.

    Parameters
    ----------
    path : path
        The file, with a row for each hypothesis and a column for each context. A cell `*` is undefined.
    labels : bool, default False
        Whether the cells are labels 0, 1, 2, ..., and not probabilities.
    parameter : tuple, optional
        As for `FiniteClass`. A table may also declare it in a first line such as "parameter e = 0..1/2".
    **layout : optional
        `header`, `names` and `totals` say whether there is a header row, a name column and a row of totals, where the
        file leaves that in doubt. `ignore` lists columns to leave out, by heading or by number from 1. `delimiter`
        separates the cells, `decimal` is "point" or "comma", and `sheet` names a sheet of a workbook.

    Returns
    -------
    FiniteClass
        Its title is the file's name, without the suffix.

    Raises
    ------
    InvalidInput
        If the file cannot be read, its layout is in doubt, or a cell is not valid.

    Examples
    --------
    >>> xr.classes.thresholds(2).write("steps.csv")
    >>> xr.read_class("steps.csv")
    <FiniteClass steps: 3 hypotheses, 2 contexts, 2 labels, deterministic>
    """
    options = read_layout(layout)
    with about_file(path):
        if format_of(path) != ".json":
            hypotheses = _class_of(*read_cells(path, options), labels, parameter)
        elif options.ignore:
            raise InvalidInput(f"{option('ignore')} leaves out columns of a table, and this is JSON")
        else:
            hypotheses = class_from_json(read_json(path), labels, parameter)
    hypotheses.title = Path(Path(path).name.removesuffix(".gz")).stem
    return hypotheses


def _unless_positions(names: Any) -> Any:
    return None if isinstance(names, list) and names == [str(place) for place in range(len(names))] else names


def _class_of(grid: Grid, layout: Layout, labels: bool, declared: ParameterLike | None) -> FiniteClass:
    rows = grid.rows
    if rows and (line := re.fullmatch(r"#?\s*parameter:? (.*\.\..*)", " ".join(rows[0].cells).strip(), re.IGNORECASE)):
        rows, declared = rows[1:], declared or line[1]
    parameter = None if declared is None else Parameter.read(declared)
    read = read_count if labels else parameter.read_cell if parameter else read_real_cell
    table = find_table(grid._replace(rows=_marked(rows, parameter)), layout)
    contexts, row_names = _unless_positions(table.header), _unless_positions(table.names)
    try:
        cells, codes = table.encoded(or_undefined(read), probabilities=read is read_real_cell)
    except InvalidInput as error:
        remedies = f"{option('header', True)}, {option('names', True)} or {option('labels', True)}"
        hint = f"; if it belongs to a header or to the names, or is a label, give {remedies}"
        doubtful = "outside" in str(error) or (not table.names and f"column {table.columns[0]} " in str(error))
        raise InvalidInput(str(error) + hint * doubtful) from None
    if labels:
        return FiniteClass.from_labels([[cells[code] for code in row] for row in codes.tolist()], contexts, row_names)
    return FiniteClass.from_codes(cells, codes, contexts, row_names, parameter=parameter)


def _marked(rows: list[Row], parameter: Parameter | None) -> list[Row]:
    """Undefined cells and formulas in the parameter would pass for words, so they are marked as numbers."""

    def marked(cell: str) -> str:
        is_number = cell.strip() == UNDEFINED or (parameter and formula_in(cell, [str(parameter.symbol)]))
        return Numeric(cell) if is_number else cell

    return [
        Row(row.number, list(map(marked, row.cells))) if parameter or UNDEFINED in "".join(row.cells) else row
        for row in rows
    ]


def class_from_json(content: Any, labels: bool = False, parameter: ParameterLike | None = None) -> FiniteClass:
    """From a list of rows, or from an object as `class_to_json` gives it."""
    content = content if isinstance(content, dict) else {"rows": content}
    if content.get("format", FORMAT) != FORMAT:
        raise InvalidInput(f"the format is {brief(content['format'])}, not {FORMAT!r}")
    if read_count(content.get("version", VERSION), "the version", least=1) > VERSION:
        raise InvalidInput(f"this class has version {content['version']}; upgrade exactreg to read it")
    for key in content.keys() - set(_KEYS):
        raise unknown("key", key, _KEYS)
    if "rows" not in content:
        raise InvalidInput('there is no key "rows"')
    if "format" not in content and content["rows"] in ([], [[]]):
        raise InvalidInput("the list of rows is empty; a class needs a row of cells for each hypothesis")
    arguments = content["rows"], _unless_positions(content.get("contexts")), content.get("names")
    if labels or content.get("labels") is not None:
        return FiniteClass.from_labels(*arguments, labels=content.get("labels"))
    return FiniteClass(*arguments, parameter=parameter or content.get("parameter"))
