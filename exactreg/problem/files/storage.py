"""Files in and out, for every format."""

import json
import os
import re
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from exactreg.errors import InvalidInput, TooLarge, brief
from exactreg.numbers.reading import FileText
from exactreg.resources import reserve, show_bytes

MAX_FILE_BYTES = 10**9
_FORMULA_START = re.compile(r"'*[\s=+\-@#]")

FilePath = str | PathLike[str]


@contextmanager
def about_file(path: FilePath) -> Iterator[None]:
    """Errors in the block name the file."""
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror or error}") from None
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from None


def admit_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TooLarge(f"the file holds {show_bytes(size)}, and the limit is {show_bytes(MAX_FILE_BYTES)}")
    reserve(16 * size, "reading the file")


def read_bytes(path: FilePath) -> bytes:
    with open(path, "rb") as file:
        admit_size(os.fstat(file.fileno()).st_size)
        content = file.read(MAX_FILE_BYTES + 1)  # a pipe does not tell its size
    admit_size(len(content))
    return content


def read_text(path: FilePath) -> str:
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(read_bytes(path), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def read_json(path: FilePath) -> Any:
    """Decimals stay text, so that none is rounded."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(content := dict(pairs)) < len(pairs):
            raise InvalidInput(f"the key {brief(Counter(key for key, _ in pairs).most_common(1)[0][0])} stands twice")
        return content

    text = read_text(path)
    try:
        return json.loads(text, parse_float=FileText, parse_constant=str, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"not valid JSON: {error}") from None


def replace_file(path: FilePath, content: str | bytes) -> None:
    """Write a file whole or not at all."""
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}")
    with about_file(path):
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def as_spreadsheet_text(text: str) -> str:
    """With an apostrophe before whatever a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA_START.match(text) else text


def from_spreadsheet_text(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA_START.match(text) else text.strip()
