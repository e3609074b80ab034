"""Classes as files that read back exactly."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exactreg.errors import InvalidInput
from exactreg.numbers.value import Value
from exactreg.problem.cells import UNDEFINED, formula_in
from exactreg.problem.files.storage import (
    FilePath,
    as_spreadsheet_text,
    is_stream,
    replace_file,
    require_path,
)

if TYPE_CHECKING:
    from exactreg.problem.finite_class import FiniteClass

FORMAT, VERSION = "exactreg-class", 1
_DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}


def cell_text(cell: Any) -> Any:
    """Text that reads back exactly: a short decimal if there is one, since spreadsheets turn 1/4 into a date."""
    if isinstance(cell, tuple):
        return [cell_text(part) for part in cell]
    if hasattr(cell, "free_symbols"):
        return str(cell)
    if isinstance(cell, Value) and not (cell.is_exact and formula_in(text := str(cell.text()).replace("E", "exp(1)"))):
        raise InvalidInput(f"the cell {cell} has no formula that a file can hold")
    if isinstance(cell, Value):
        return text
    decimal = isinstance(cell, Fraction) and cell.denominator > 1 and 10**6 % cell.denominator == 0
    return Value(cell).decimal() if decimal else Value(cell).text()


def text_rows(hypotheses: FiniteClass) -> list[list[Any]]:
    return _spelled(hypotheses, [cell_text(cell) for cell in hypotheses.palette])


def _spelled(hypotheses: FiniteClass, palette: Iterable[object]) -> list[list[Any]]:
    texts = [*palette, UNDEFINED]
    return [[texts[code] for code in row.tolist()] for row in hypotheses.partial_codes]


def class_to_json(hypotheses: FiniteClass) -> dict[str, Any]:
    content: dict[str, Any] = {"format": FORMAT, "version": VERSION, "contexts": list(hypotheses.contexts)}
    if hypotheses.names:
        content["names"] = list(hypotheses.names)
    if hypotheses.parameter:
        content["parameter"] = list(map(str, hypotheses.parameter))
    elif hypotheses.is_deterministic:
        return {**content, "labels": hypotheses.labels, "rows": _spelled(hypotheses, range(hypotheses.labels))}
    return {**content, "rows": text_rows(hypotheses)}


def write_class(hypotheses: FiniteClass, path: FilePath) -> None:
    require_path(path)
    suffix = Path(path).suffix.lower()
    fits_table = hypotheses.labels == 2 and len(hypotheses) and hypotheses.contexts
    if not suffix and is_stream(path):
        suffix = ".csv" if fits_table else ".json"
    if suffix == ".json":
        *fields, (_, rows) = class_to_json(hypotheses).items()
        lines = "".join(f"  {json.dumps(key)}: {json.dumps(field)},\n" for key, field in fields)
        body = ",\n".join(f"    {json.dumps(row)}" for row in rows)
        replace_file(path, f'{{\n{lines}  "rows": [\n{body}\n  ]\n}}\n')
        return
    if suffix not in (*_DELIMITERS, ".xlsx"):
        raise InvalidInput(f"{path}: a class is written as .csv, .tsv, .txt, .xlsx or .json")
    if not fits_table:
        raise InvalidInput(f"{path}: only .json holds a class with more than two labels, or an empty one")
    names = hypotheses.names or range(len(hypotheses))
    grid = [[f"parameter {hypotheses.parameter}"]] if hypotheses.parameter else []
    grid.append(["name", *(as_spreadsheet_text(str(context)) for context in hypotheses.contexts)])
    for name, row in zip(names, text_rows(hypotheses)):
        grid.append([as_spreadsheet_text(str(name)), *(f"({cell})" if cell[0] == "-" else cell for cell in row)])
    if suffix == ".xlsx":
        replace_file(path, _workbook(grid))
    else:
        text = io.StringIO()
        csv.writer(text, delimiter=_DELIMITERS[suffix]).writerows(grid)
        replace_file(path, text.getvalue())


def _workbook(grid: list[list[str]]) -> bytes:
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for i, row in enumerate(grid):
            for j, text in enumerate(row):
                numeric = j and row[0] != "name" and re.fullmatch(r"[\d.]+", text)
                if sheet.write_number(i, j, float(text)) if numeric else sheet.write_string(i, j, text):
                    raise InvalidInput("the class does not fit in a worksheet; write it as .csv")
    return content.getvalue()
