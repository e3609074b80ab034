"""A table as a LaTeX fragment that needs amsmath, booktabs and longtable."""

import re
from itertools import groupby
from typing import Any

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.value import Value
from exactreg.tables.cells import TOO_LARGE, UNDECIDED, UNDEFINED, Cell
from exactreg.tables.columns import Column
from exactreg.tables.escaping import latex_text
from exactreg.tables.grid import Grid
from exactreg.tables.notation import name_latex

MOST_ROWS_ON_A_PAGE = 36
_MARKS = {TOO_LARGE: r"\emph{too large}", UNDEFINED: "---", UNDECIDED: r"\emph{undecided}"}


def read_label(label: str | None) -> None:
    if label is not None and not re.fullmatch(r"[A-Za-z0-9:._+/-]+", label):
        raise InvalidInput(f"a label may hold letters, digits and : . _ + / - only, unlike {brief(label)}")


def to_latex(grid: Grid, digits: int, caption: str | None, label: str | None) -> str:
    read_label(label)
    texts = [
        [_number(cell, digits, column) for cell, (column, _) in zip(cells, grid.columns)] for _, cells in grid.rows
    ]
    # A column with decimals is two columns that meet at the point.
    split = [any(len(row[place]) == 2 and row[place][1] for row in texts) for place in range(len(grid.columns))]
    shape = "".join("l" if key == "class" else "r" for key in grid.keys) + "".join("r@{}l" if s else "c" for s in split)
    head = [r"\toprule", *_headings(grid, split), r"\midrule"]
    body, before = [], None
    for (keys, _), row in zip(grid.rows, texts):
        grouped = grid.keys[:1] == ["class"] and len(keys) > 1
        repeated = grouped and keys[0] == before and len(grid.rows) <= MOST_ROWS_ON_A_PAGE
        if grouped and before not in (None, keys[0]):
            body.append(r"\addlinespace")
        before = keys[0] if keys else None
        shown = ["" if repeated and not place else _key(key) for place, key in enumerate(keys)]
        body.append(" & ".join([*shown, *map(_placed, row, split)]) + r" \\")
    title = rf"\caption{{{latex_text(caption or '')}}}" + (rf"\label{{{label}}}" if label else "")
    if len(grid.rows) > MOST_ROWS_ON_A_PAGE:
        first = [title + r" \\", *head] if caption or label else head
        lines = [rf"\begin{{longtable}}{{{shape}}}", *first, r"\endfirsthead", *head, r"\endhead"]
        lines += [r"\bottomrule", r"\endfoot", *body, r"\end{longtable}"]
    else:
        lines = [rf"\begin{{tabular}}{{{shape}}}", *head, *body, r"\bottomrule", r"\end{tabular}"]
        if caption or label:
            lines = [r"\begin{table}", r"\centering", title, r"\smallskip", *lines, r"\end{table}"]
    return "\n".join(lines) + "\n"


def _number(cell: Cell, digits: int, column: Column) -> tuple[str, ...]:
    """One piece to centre, or the two pieces around the decimal point."""
    if cell.mark:
        return (_MARKS[cell.mark],)
    if not isinstance(cell.value, Value):
        from exactreg.numbers.typesetting import latex

        return (f"${latex(cell.value)}$",)
    text = cell.text(digits, column.rounding)
    if not (parts := re.fullmatch(r"(-?\d+)(\.\d+)?(?:e([-+]?\d+))?", text)):
        return (_MARKS.get(text) or (r"$\infty$" if text == "inf" else f"${text}$"),)
    tail = (parts[2] or "") + (rf"{{\times}}10^{{{int(parts[3])}}}" if parts[3] else "")
    return f"${parts[1]}$", tail and f"${tail}$"


def _placed(pieces: tuple[str, ...], split: bool) -> str:
    if len(pieces) == 2:
        return " & ".join(pieces) if split else pieces[0]
    return _centred(pieces[0], 2) if split else pieces[0]


def _centred(text: str, span: int) -> str:
    return rf"\multicolumn{{{span}}}{{c}}{{{text}}}"


def _key(key: Any) -> str:
    if not isinstance(key, Cell):
        return latex_text(key)
    return f"${key.value.latex() if key.value.fmpq is None else key.value.text()}$"


def _heading(column: Column) -> str:
    mathematics = column.mathematics()
    return f"${mathematics}$" if mathematics else latex_text(column.name)


def _headings(grid: Grid, split: list[bool]) -> list[str]:
    keys = ["Class" if key == "class" else f"${name_latex(key)}$" for key in grid.keys]
    spans = [1 + each for each in split]
    if grid.across is None:
        return [
            " & ".join([*keys, *(_centred(_heading(c), span) for (c, _), span in zip(grid.columns, spans))]) + r" \\"
        ]
    above, rules, start = [""] * len(keys), "", len(keys) + 1
    for _, places in groupby(range(len(spans)), key=lambda place: id(grid.columns[place][0])):
        width = sum(spans[place] for place in (members := list(places)))
        above.append(_centred(_heading(grid.columns[members[0]][0]), width))
        rules, start = rules + rf"\cmidrule(lr){{{start}-{start + width - 1}}}", start + width
    prefix = "" if grid.across == "class" else f"${name_latex(grid.across)}={{}}$"
    tops = [_centred(prefix + _key(top), span) for (_, top), span in zip(grid.columns, spans)]
    return [" & ".join(above) + r" \\", rules, " & ".join([*keys, *tops]) + r" \\"]
