"""What a user may say about how a table is laid out. Every reader takes the same options."""

import os
import re
from collections.abc import Iterable, Mapping
from shlex import quote
from typing import NamedTuple, TypedDict, cast

from exactreg.errors import InvalidInput, brief, unknown
from exactreg.problem.files.storage import in_command

Columns = str | int | Iterable[str | int] | None  # headings, or numbers from 1; in text, with commas between

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ","}


class LayoutOptions(TypedDict, total=False):
    header: bool | None
    names: bool | None
    totals: bool | None
    ignore: Columns
    delimiter: str | None
    decimal: str | None
    sheet: str | None


class Layout(NamedTuple):
    """None leaves a question to the file."""

    header: bool | None = None
    names: bool | None = None
    totals: bool | None = None
    ignore: tuple[str, ...] = ()
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None


def option(name: str, *settings: object) -> str:
    """An option as the caller writes it, with each of the settings: as flags in a command, or else as keywords."""
    if not in_command():
        return " or ".join(f"{name}={setting!r}" for setting in settings) or f"{name}="
    flag = name.replace("_", "-")
    written = (
        f"--{flag}" if setting is True else f"--no-{flag}" if setting is False else f"--{flag} {quote(str(setting))}"
        for setting in settings
    )
    return " or ".join(written) or f"--{flag}"


def say_which(name: str) -> str:
    return f"say which with {option(name, True, False)}"


def read_layout(options: Mapping[str, object]) -> Layout:
    for key in options.keys() - set(Layout._fields):
        raise unknown("option of a table", key, Layout._fields)

    def text(key: str) -> str | None:
        return None if options.get(key) in (None, "") else str(options[key])

    def flag(key: str) -> bool | None:
        if (given := text(key)) and given.lower() not in _TRUTH:
            raise InvalidInput(f"{key} must be true or false, not {brief(given)}")
        return None if given is None else _TRUTH[given.lower()]

    delimiter, decimal = _DELIMITERS.get(text("delimiter") or "", text("delimiter")), text("decimal")
    if delimiter and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise InvalidInput(f"the delimiter must be one character, tab or space, not {delimiter!r}")
    if decimal not in (None, "point", "comma"):
        raise InvalidInput(f"the decimal mark must be point or comma, not {brief(decimal)}")
    ignored = column_words(options.get("ignore"))
    return Layout(flag("header"), flag("names"), flag("totals"), ignored, delimiter, decimal, text("sheet"))


def column_words(columns: object) -> tuple[str, ...]:
    if isinstance(columns, str):
        columns = columns.split(",")
    words = columns if isinstance(columns, Iterable) else () if columns is None else [columns]
    return tuple(filter(None, (str(word).strip() for word in words)))


def split_options(text: str, general: Mapping[str, object] | None = None) -> tuple[str, LayoutOptions]:
    """The path and the options in text such as "loss.csv,header=no,ignore=a,b". They override the `general` ones."""
    path, *rest = [text] if os.path.exists(text) else re.split(rf",\s*({'|'.join(Layout._fields)})=", text)
    shared = {key: value for key, value in (general or {}).items() if key in Layout._fields}
    return path, cast(LayoutOptions, shared | dict(zip(rest[::2], rest[1::2])))
