"""Finished work on disk, under a key that holds everything it depends on, the package's own source included."""

import hashlib
import io
import os
import pickle
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import flint

_TRUSTED = ("exactreg", "builtins", "copyreg", "fractions", "functools", "flint", "numpy", "sympy", "ast", "_codecs")
_MISSING = object()


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("EXACTREG_CACHE") or user_cache_path("exactreg"))


@cache
def _source_digest() -> bytes:
    digest = hashlib.sha256(flint.__version__.encode())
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


def key_of(*things: Any) -> bytes | None:
    content = io.BytesIO()
    pickler = _KeyPickler(content)
    pickler.fast = True  # equal things give equal bytes, whether or not their parts are shared
    try:
        pickler.dump(things)
    except (pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError):
        return None
    return hashlib.sha256(_source_digest() + content.getvalue()).digest()


@cache
def _open(folder: Path, _process: int) -> Any:
    from diskcache import Cache

    store = folder / "results"
    try:
        return Cache(store)
    except sqlite3.OperationalError:  # locked or read-only, which is no damage
        raise
    except sqlite3.DatabaseError:
        shutil.rmtree(store, ignore_errors=True)
        return Cache(store)


def _seal(key: bytes, payload: bytes) -> bytes:
    return hashlib.sha256(key + payload).digest()


def fetch(folder: Path, key: bytes | None, default: Any = None) -> Any:
    with suppress(Exception):  # however the cache is damaged, the work is just done again
        sealed = _open(folder, os.getpid())[key] if key else b""
        if key and sealed[:32] == _seal(key, sealed[32:]):
            return pickle.loads(sealed[32:])
    return default


def keep(folder: Path, key: bytes | None, result: Any) -> None:
    with suppress(Exception):  # a cache that cannot be written only costs time
        if key:
            payload = pickle.dumps(result)
            _open(folder, os.getpid())[key] = _seal(key, payload) + payload


def store_for(folder: Path | None, hypotheses: Any) -> Callable[[tuple[Any, ...], Callable[[], Any]], Any] | None:
    """The store of one class's quantities, or None if there is to be none."""
    if folder is None or (owner := key_of(hypotheses)) is None:
        return None

    def remembered(inputs: tuple[Any, ...], compute: Callable[[], Any]) -> Any:
        key = key_of(owner, inputs)
        if (result := fetch(folder, key, _MISSING)) is _MISSING:
            keep(folder, key, result := compute())
        return result

    return remembered
