"""Many probabilities at once, where they are plain decimals."""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction

import numpy as np

from exactreg.numbers.reading import SIMPLE_DENOMINATOR
from exactreg.resources import checkpoint

_PLAIN = re.compile(r" ?(?:0\.[0-9]{1,40}|[1-9](?:\.[0-9]{1,40})?[eE]-(?:0?[1-9]|[1-9][0-9]))")
_WORTH_IT, _BLOCK = 10_000, 2**16
_POWERS_OF_TEN = [10**places for places in range(41)]


def _fraction(text: str) -> Fraction:
    if text[0] == "0":
        return Fraction(int(text[2:]), _POWERS_OF_TEN[len(text) - 2])
    return Fraction(*Decimal(text).as_integer_ratio())


@contextmanager
def _without_collections() -> Iterator[None]:
    """Fractions form no cycles, but as they are made Python would search all objects for some, again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collections()
def plain_probabilities(cells: Sequence[object]) -> list[Fraction | None]:
    """What `read_number` gives for the decimals in (0, 1) that are near no simple fraction; None for other cells."""
    if len(cells) < _WORTH_IT:
        return [None] * len(cells)
    # Each denominator up to the greatest divides one in the upper half.
    denominators = range(SIMPLE_DENOMINATOR // 2, SIMPLE_DENOMINATOR + 1)
    simple = np.sort(np.concatenate([np.arange(q + 1) / q for q in denominators]))
    found: list[Fraction | None] = []
    for start in range(0, len(cells), _BLOCK):
        checkpoint("reading the cells", start, len(cells))
        block = (str(cell) if type(cell) in (str, float, np.float64) else "" for cell in cells[start : start + _BLOCK])
        texts = [text if _PLAIN.fullmatch(text) else "0" for text in block]
        rough = np.fromiter(map(float, texts), float)
        is_far = simple[simple.searchsorted(rough - 1e-12)] > rough + 1e-12
        found += [_fraction(text) if far else None for text, far in zip(texts, is_far.tolist())]
    return found
