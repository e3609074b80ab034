"""Digits and bits: how many are asked for, how many a number may have, and how many flint works with."""

from __future__ import annotations

import math
import os
import threading

from flint import arb, ctx, fmpq

from exactreg.errors import InvalidInput, TooLarge
from exactreg.numbers.reading import read_count
from exactreg.resources import budget, checkpoint

DEFAULT_DIGITS = 15
MAX_DIGITS = 10**6
MAX_EXACT_BITS = 2**22  # of a numerator or a denominator: 1.26 million digits
_MAX_MAGNITUDE_BITS = 2**27
_POLL_SECONDS = 0.05


class OutOfRange(TooLarge):
    """A number is beyond a fixed limit, whatever the time and the memory."""


def bits_for(digits: int) -> int:
    """Enough bits for so many digits, with a guard that makes a doubtful rounding very rare."""
    return math.ceil(digits * math.log2(10)) + 24


class _Turn:
    """flint and mpmath have one precision for the whole process, so threads take turns with them.

    A generator must not yield inside a turn, and a turn must not wait for another thread that needs one.
    """

    __slots__ = ("_before", "_bits", "_held")
    lock = threading.RLock()

    def __init__(self, bits: int | None) -> None:
        self._bits = bits

    def __enter__(self) -> None:
        self._held = lock = _Turn.lock
        while not lock.acquire(timeout=_POLL_SECONDS):
            checkpoint("waiting for another thread's arithmetic")
        self._before = ctx.prec
        if self._bits not in (None, self._before):
            try:
                ctx.prec = self._bits
            except BaseException:
                lock.release()
                raise

    def __exit__(self, *_: object) -> None:
        if self._bits not in (None, self._before):
            ctx.prec = self._before
        self._held.release()


if hasattr(os, "register_at_fork"):  # the thread whose turn it was does not exist in the child
    os.register_at_fork(after_in_child=lambda: setattr(_Turn, "lock", threading.RLock()))


def working_precision(bits: int) -> _Turn:
    """A block in which flint's balls have so many bits. Other threads wait at theirs, within their time limits."""
    return _Turn(bits)


def exclusive() -> _Turn:
    """A block in which no other thread of ours changes a precision: for sympy, which changes mpmath's."""
    return _Turn(None)


def require_time(seconds: float, task: str) -> None:
    """Refuse a step that cannot be interrupted, if it would run past the time limit."""
    checkpoint(task)
    if seconds > (current := budget()).seconds_left():
        raise TooLarge(
            f"{task} takes about {math.ceil(seconds)} s in one step, more than is left of the time limit of "
            f"{current.seconds:g} s; ask for fewer digits"
        )


def read_digits(digits: object) -> int:
    count = read_count(digits, "digits", least=1)
    if count > MAX_DIGITS:
        raise InvalidInput(f"digits is {count}, and the limit is {MAX_DIGITS}")
    return count


def ends(ball: arb) -> tuple[fmpq, fmpq]:
    """The ends of a finite ball, exactly."""
    if any(abs(part.man_exp()[1]) > _MAX_MAGNITUDE_BITS for part in (ball.mid(), ball.rad())):
        raise OutOfRange(f"the number is beyond 2^(+-{_MAX_MAGNITUDE_BITS}), the limit on magnitudes")
    middle, radius = ball.mid().fmpq(), ball.rad().fmpq()
    return middle - radius, middle + radius


def optional_digits(digits: object) -> int | None:
    return None if digits is None else read_digits(digits)
