"""Finished work on disk, under a key that holds everything it depends on, the package's own source included.

An entry is a file, which is written whole and then renamed. Nothing is locked, so nothing waits, and a network disk
serves as well as any.
"""

from __future__ import annotations

import hashlib
import io
import os
import pickle
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import flint

from exactreg.studies.records import from_record, to_record

if TYPE_CHECKING:
    from exactreg.quantities.instance import Store

_TRUSTED = ("exactreg", "builtins", "copyreg", "fractions", "functools", "flint", "numpy", "sympy", "ast", "_codecs")
_MISSING = object()
_SHELVES = 64  # folders, each of which is kept to its share of 1 GB
_SHELF_BYTES = 14 * 10**6
_BLOCK_BYTES = 4096  # the least that a file takes


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("EXACTREG_CACHE") or user_cache_path("exactreg"))


@cache
def source_digest() -> bytes:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.digest()


class _KeyPickler(pickle.Pickler):
    """A user's function can change without its name changing, so nothing that holds one has a key."""

    def reducer_override(self, thing: Any) -> Any:
        named = callable(thing) and not isinstance(thing, partial)
        if named and str(getattr(thing, "__module__", "")).partition(".")[0] not in _TRUSTED:
            raise pickle.PicklingError
        return NotImplemented


def key_of(*things: object) -> bytes | None:
    """A hash of the things' pickle, which is itself never stored or loaded."""
    content = io.BytesIO()
    pickler = _KeyPickler(content)
    pickler.fast = True  # equal things give equal bytes, whether or not their parts are shared
    try:
        pickler.dump(things)
    except (pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError):
        return None
    return hashlib.sha256(source_digest() + flint.__version__.encode() + content.getvalue()).digest()


def _entry(folder: Path, key: bytes) -> Path:
    """Each user has a private part of the folder: a checksum shows damage, but anyone can compute one."""
    user = os.geteuid() if hasattr(os, "geteuid") else 0  # Windows gives 0 as the owner of every file
    own = folder / f"results-{user}"
    if not own.exists():
        own.mkdir(0o700, parents=True, exist_ok=True)
    if own.lstat().st_uid != user:
        raise PermissionError(own)
    return own / f"{key[0] % _SHELVES:02}" / key.hex()


def _checksum(key: bytes, record: bytes) -> bytes:
    return hashlib.sha256(key + record).hexdigest().encode()


def fetch(folder: Path, key: bytes | None, default: Any = None, given: Sequence[object] = ()) -> Any:
    """`given` are the inputs that the result may hold, as they were passed to `keep`."""
    with suppress(Exception):  # however the cache is damaged, the work is just done again
        if key:
            checksum, _, record = _entry(folder, key).read_bytes().partition(b"\n")
            if checksum == _checksum(key, record):
                return from_record(record, given)
    return default


def keep(folder: Path, key: bytes | None, result: object, given: Sequence[object] = ()) -> None:
    with suppress(OSError, TypeError, RecursionError):  # a result that cannot be kept only costs time
        if not key or len(record := to_record(result, given)) > _SHELF_BYTES:
            return
        entry = _entry(folder, key)
        entry.parent.mkdir(exist_ok=True)
        draft = entry.with_name(uuid.uuid4().hex)
        try:
            draft.write_bytes(_checksum(key, record) + b"\n" + record)
            draft.replace(entry)
        finally:
            draft.unlink(missing_ok=True)
        # Keys are as good as random, so a shelf is looked through about once for each sixteenth of it that is written.
        if int.from_bytes(key[-8:]) % _SHELF_BYTES < 16 * (len(record) + _BLOCK_BYTES):
            _drop_oldest(entry.parent)


def _drop_oldest(shelf: Path) -> None:
    size = 0
    for entry in sorted(os.scandir(shelf), key=lambda entry: -entry.stat().st_mtime_ns):
        size += entry.stat().st_size + _BLOCK_BYTES
        if size > _SHELF_BYTES:
            os.unlink(entry)


def store_for(folder: Path | None, hypotheses: object) -> Store | None:
    """The store of one class's quantities, or None if there is to be none."""
    if folder is None or (owner := key_of(hypotheses)) is None:
        return None

    def remembered(inputs: tuple[Any, ...], compute: Callable[[], Any]) -> Any:
        key = key_of(owner, inputs)
        if (result := fetch(folder, key, _MISSING)) is _MISSING:
            keep(folder, key, result := compute())
        return result

    return remembered
