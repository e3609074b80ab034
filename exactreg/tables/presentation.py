"""The options of a table and of its figure. Python, the command line and TOML all use these names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from exactreg.errors import InvalidInput, brief, unknown
from exactreg.formulas.formula import read_value
from exactreg.numbers.precision import read_digits
from exactreg.numbers.reading import read_count
from exactreg.problem.cells import is_list
from exactreg.tables.citation import MONOGRAPH_KEY
from exactreg.tables.escaping import Latex

FORMS = ("decimal", "exact", "both")
FONT_POINTS = {"normalsize": 12, "small": 11, "footnotesize": 10, "scriptsize": 8}  # at most: in a 12 pt document
# In inches: the narrowest common column of two, one-column text, and page of two columns.
WIDTHS = {"column": 3.15, "text": 4.75, "page": 6.7}
CHOICES = {
    "form": FORMS,
    "best": ("min", "max"),
    "font_size": tuple(FONT_POINTS),
    "latex": ("caption", "headings", "names", "axes"),
}
_MOST_PLACES = 4000
_KEY = r"[A-Za-z0-9:._+/-]+", "letters, digits and : . _ + / -"
_PATTERNS = {"label": _KEY, "cite": _KEY, "placement": (r"[htbpH!]+", "the letters h t b p H and !")}


@dataclass(frozen=True)
class Presentation:
    """docs/tables.md describes each option. None leaves the choice to the table."""

    digits: int | None = None
    across: str | None = None
    caption: str | None = None
    label: str | None = None
    x: str | None = None
    ratio: bool = False
    decimals: bool = False
    places: int | None = None
    form: str | None = None
    bits: bool = False
    best: str | None = None
    best_of: tuple[str, ...] = ()
    transpose: bool = False
    notes: bool = True
    latex: tuple[str, ...] = ()
    cite: str = MONOGRAPH_KEY
    wide: bool | None = None
    placement: str = "tbp"
    font_size: str | None = None
    size: str | tuple[float, ...] | None = None
    logx: bool | None = None
    logy: bool | None = None
    xlabel: str | None = None
    ylabel: str | None = None
    xlim: tuple[float, ...] | None = None
    ylim: tuple[float, ...] | None = None

    def changed(self, options: Mapping[str, Any]) -> Self:
        """With the options that are not None, after a check of each."""
        for name in options.keys() - set(OPTIONS):
            raise unknown("option", name, OPTIONS)
        return replace(self, **{name: read_option(name, given) for name, given in options.items() if given is not None})

    def marked(self, part: str, text: str) -> str:
        """The text as `Latex`, if the option `latex` names its part of the table."""
        return Latex(text) if part in self.latex else text


OPTIONS = tuple(field.name for field in fields(Presentation))
_FLAGS = {field.name for field in fields(Presentation) if field.type in (bool, bool | None)}


def read_option(name: str, given: Any) -> Any:
    if name == "digits":
        return read_digits(given)
    if name == "places":
        if (places := read_count(given, name)) > _MOST_PLACES:
            raise InvalidInput(f"places must be at most {_MOST_PLACES}, not {brief(given)}")
        return places
    if name in _FLAGS:
        if given not in (True, False):
            raise InvalidInput(f"{name} must be true or false, not {brief(given)}")
        return bool(given)
    if name in ("size", "xlim", "ylim"):
        return _read_size(given) if name == "size" else _read_limits(name, given)
    if name in ("best_of", "latex"):
        return tuple(_read_word(name, word) for word in (given if is_list(given) else [given]))
    return _read_word(name, given)


def _read_word(name: str, given: object) -> str:
    if not isinstance(given, str):
        raise InvalidInput(f"{name} must be text, not {brief(given)}")
    if name in CHOICES and given not in CHOICES[name]:
        raise unknown(f"choice of {name}:", given, CHOICES[name])
    if name in _PATTERNS and (given or name != "label") and not re.fullmatch(_PATTERNS[name][0], given):
        raise InvalidInput(f"the {name} may hold {_PATTERNS[name][1]} only, unlike {brief(given)}")
    return given


def _numbers(given: Any) -> tuple[float, ...]:
    """From a number, a list, or text such as "0,2"; none if one of them is unreadable."""
    parts = given.split(",") if isinstance(given, str) else given if is_list(given) else [given]
    try:
        numbers = tuple(float(read_value(part)) for part in parts)
    except InvalidInput:
        return ()
    return numbers if all(abs(number) < 1e300 for number in numbers) else ()


def _read_limits(name: str, given: object) -> tuple[float, ...]:
    if len(ends := _numbers(given)) != 2 or ends[0] >= ends[1]:
        raise InvalidInput(f"{name} must be two numbers, the lower first, not {brief(given)}")
    return ends


def _read_size(given: object) -> str | tuple[float, ...]:
    if isinstance(given, str) and given in WIDTHS:
        return given
    if len(inches := _numbers(given)) not in (1, 2) or not all(1 <= length <= 50 for length in inches):
        raise InvalidInput(
            f"size must be {', '.join(WIDTHS)}, or a width and perhaps a height of 1 to 50 inches, not {brief(given)}"
        )
    return inches
