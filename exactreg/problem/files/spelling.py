"""What the text of a cell is: a number in one of its spellings, a date, a gap or a word."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import TypeVar

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import FileText, looks_like_number
from exactreg.problem.cells import formula_in
from exactreg.problem.files.options import option

UNCOMPUTED = "an uncomputed formula"
ANSWERS = {"no": "0", "yes": "1", "n": "0", "y": "1"}
_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!"}
_MISSING = {"", "na", "n/a", "<na>", "nan", "null", "none", "?", "-", "inf", *_ERRORS}
_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+(?:[eE][+-]?\d+)?\s*%?")
# By the decimal mark: the numbers whose thousands are set off by the other mark.
_GROUPED = {
    "point": re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"),
    "comma": re.compile(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"),
}
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}(?:[ t]\d\d?:.*)?|\d\d?\.?[- ]{_MONTH}(?:[- ]\d+)?|{_MONTH}-\d+"
    r"|\d\d?:\d\d(?::[\d.]+)?",
    re.IGNORECASE,
)

Number = TypeVar("Number")


class Numeric(str):
    """A cell that would pass for a word, but is known to stand for a number."""

    def strip(self, chars: str | None = None) -> "Numeric":
        return type(self)(super().strip(chars))


class Answer(Numeric):
    """A yes or a no."""


def is_number(cell: str) -> bool:
    """A formula without its result counts, so that it is refused and is not taken for a name."""
    if isinstance(cell, Numeric) or (cell.isascii() and cell.replace(".", "", 1).isdecimal()) or cell == UNCOMPUTED:
        return True
    return looks_like_number(_with_point(cell.strip(), _mark_of(cell.strip()))) or formula_in(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


def is_error(cell: str) -> bool:
    return cell == UNCOMPUTED or cell.strip().lower() in _ERRORS


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)


def is_date(cell: str) -> bool:
    return _DATE.fullmatch(cell.strip()) is not None


def is_answer(cell: str) -> bool:
    return cell.strip().lower() in ANSWERS and not isinstance(cell, Numeric)


def _mark_of(text: str) -> str | None:
    """The decimal mark of a number. Nothing tells it in 1,000 or 1.000."""
    if "," not in text and text.count(".") < 2:
        return None if "." not in text or _GROUPED["comma"].fullmatch(text) else "point"
    if _GROUPED["point"].fullmatch(text):
        return None if _DECIMAL_COMMA.fullmatch(text) else "point"
    return "comma" if _DECIMAL_COMMA.fullmatch(text) or _GROUPED["comma"].fullmatch(text) else None


def _with_point(text: str, mark: str | None) -> str:
    if mark and _GROUPED[mark].fullmatch(text):
        text = text.replace("," if mark == "point" else ".", "")
    return text.replace(",", ".") if mark != "point" and _DECIMAL_COMMA.fullmatch(text) else text


def cell_reader(
    read: Callable[[str, str], Number],
    body: Iterable[list[str]],
    delimiter: str | None,
    decimal: str | None,
    may_be_large: bool,
) -> Callable[[str, str], Number]:
    """`read` for the cells of a file. Where no number `may_be_large`, as among probabilities, 1,000 is one."""

    @cache
    def marks() -> set[str | None]:
        return {_mark_of(cell.strip()) for row in body for cell in row}

    def read_spelled(cell: str, what: str) -> Number:
        text = cell.strip()
        if text == UNCOMPUTED:
            raise InvalidInput(f"{what} is {UNCOMPUTED}: type its value, or recalculate the workbook and save it")
        if is_date(text):
            raise InvalidInput(
                f"{what} is the date {brief(text)}; a spreadsheet makes dates of fractions such as 1/2, "
                "so type decimals or format the cells as text"
            )
        if isinstance(cell, Answer) or text.lower() in ("yes", "no"):
            text = ANSWERS[text.lower()]
        if delimiter == "," and decimal != "point" and re.fullmatch(r"0\d+", text):
            raise InvalidInput(
                f"{what} is {brief(cell)}; if the commas are decimal commas or set off thousands, "
                f"give {option('delimiter', ';')}"
            )
        mark = decimal or _mark_of(text)
        if not mark and may_be_large:
            # Only the habit of the other cells can say that 1,000 is one, and only they cast doubt on 1.000.
            with_comma = _GROUPED["point"].fullmatch(text) and marks() - {None} != {"comma"}
            if with_comma or (_GROUPED["comma"].fullmatch(text) and "comma" in marks()):
                raise InvalidInput(
                    f"{what} is {brief(text)}, which may have thousands or decimals; "
                    f"name the decimal mark with {option('decimal', 'point', 'comma')}"
                )
        return read(FileText(_with_point(text, mark)), what)

    return read_spelled
