"""Files in and out, for every format."""

import errno
import gzip
import io
import json
import os
import re
import stat
import sys
import uuid
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from exactreg.errors import InvalidInput, TooLarge, brief
from exactreg.numbers.reading import FileText
from exactreg.resources import checkpoint, reserve, show_bytes

MAX_FILE_BYTES = 10**9
_FORMULA_START = re.compile(r"'*[\s=+\-@#]")
# Another path would do. Any other error, such as a full disk, is the machine's.
_BAD_PATH = {
    *(errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.ELOOP, errno.EINVAL, errno.ENXIO),
    *(errno.EACCES, errno.EPERM, errno.EROFS),
}

FilePath = str | PathLike[str]


class _CommandFiles(NamedTuple):
    """By device and inode, which all links to a file and all spellings of its path share."""

    inputs: set[tuple[int, int]]
    outputs: dict[tuple[int, int], FilePath]


_command_files: ContextVar[_CommandFiles | None] = ContextVar("command_files", default=None)


@contextmanager
def keeping_inputs() -> Iterator[None]:
    """No file that is read in the block may be written in it. A command runs so; a Python program does not."""
    token = _command_files.set(_CommandFiles(set(), {}))
    try:
        yield
    finally:
        _command_files.reset(token)


def in_command() -> bool:
    """Whether the files are read for a command, and not for a Python program."""
    return _command_files.get() is not None


def announce_outputs(paths: Iterable[FilePath]) -> None:
    """Refuse before the work what could not be written after it. An input that is read later is refused then."""
    for path in paths:
        with about_file(path):
            status = _writable_status(path)
        if status and (files := _command_files.get()):
            files.outputs[status.st_dev, status.st_ino] = path


def require_path(path: FilePath) -> None:
    """`open` would take a number for a descriptor, and then close it."""
    if not isinstance(path, str | PathLike):
        raise InvalidInput(f"the path must be text or a pathlib.Path, not {brief(path)}")


@contextmanager
def about_file(path: FilePath) -> Iterator[None]:
    """Errors in the block name the file."""
    require_path(path)
    try:
        yield
    except OSError as error:
        if error.errno in _BAD_PATH:
            raise InvalidInput(f"{path}: {error.strerror}") from None
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from None


def format_of(path: FilePath) -> str:
    """The suffix in lower case, apart from .gz."""
    require_path(path)
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def admit_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TooLarge(f"the file holds {show_bytes(size)}, and the limit is {show_bytes(MAX_FILE_BYTES)}")
    reserve(16 * size, "reading the file")


def read_bytes(path: FilePath) -> bytes:
    """Unpacked, if the file is gzipped."""
    require_path(path)
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        if (files := _command_files.get()) and stat.S_ISREG(status.st_mode):
            if output := files.outputs.get((status.st_dev, status.st_ino)):
                raise InvalidInput(f"the output {output} would overwrite this input; choose another file")
            files.inputs.add((status.st_dev, status.st_ino))
        admit_size(status.st_size)
        content = _drain(file)
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        return _drain(gzip.GzipFile(fileobj=io.BytesIO(content)))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InvalidInput(f"cannot read this damaged gzip file: {error}") from None


def _drain(stream: io.BufferedIOBase) -> bytes:
    """In pieces, since neither a pipe nor a packed file tells its size."""
    content = io.BytesIO()
    while content.write(stream.read(2**20)):
        admit_size(content.tell())
        checkpoint("reading the file")
    return content.getvalue()


def read_text(path: FilePath) -> str:
    from bs4.dammit import UnicodeDammit

    content = read_bytes(path) or b"\n"  # it would complain of an empty one
    return UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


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


def _writable_status(path: FilePath) -> os.stat_result | None:
    """Of what is there now, if anything is."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        if not Path(path).resolve().parent.is_dir():
            raise InvalidInput(f"there is no folder {Path(path).parent}") from None
        return None
    if stat.S_ISDIR(status.st_mode):
        raise InvalidInput("this is a folder; name a file")
    if (files := _command_files.get()) and (status.st_dev, status.st_ino) in files.inputs:
        raise InvalidInput("this output would overwrite an input; choose another file")
    # The system lets root write anything, and lets anyone replace a file in a folder of their own.
    if stat.S_ISREG(status.st_mode) and not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise InvalidInput("the file is write-protected; choose another")
    return status


def _descriptor_of(path: FilePath, status: os.stat_result) -> int | None:
    """The open descriptor that a path such as /dev/stdout stands for. It may well lead to an ordinary file."""
    named = re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]+)", os.path.abspath(path))
    for descriptor in [int(named[1])] if named else [1, 2]:
        with suppress(OSError):  # it is closed
            if status.st_ino and os.path.samestat(status, os.fstat(descriptor)):
                return descriptor
    return None


def is_stream(path: FilePath) -> bool:
    """Whether a path is a pipe, a device or an open descriptor, whose name tells no format."""
    return os.path.exists(path) and (not os.path.isfile(path) or _descriptor_of(path, os.stat(path)) is not None)


def replace_file(path: FilePath, content: str | bytes) -> None:
    """Write a file whole or not at all. A stream is written to, and stays what it is."""
    data = content.encode() if isinstance(content, str) else content
    with about_file(path):
        status = _writable_status(path)
        if status and is_stream(path):
            sys.stdout.flush()
            descriptor = _descriptor_of(path, status)
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
                stream.write(data)
            return
        target = Path(path).resolve()
        draft = target.with_name(f".exactreg-{uuid.uuid4().hex}")
        try:
            draft.write_bytes(data)
            if status:
                draft.chmod(status.st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def as_spreadsheet_text(text: str) -> str:
    """With an apostrophe before whatever a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA_START.match(text) else text


def from_spreadsheet_text(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA_START.match(text) else text.strip()
