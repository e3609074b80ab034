"""Limits on time, memory and cores, and the reports of progress, for everything inside a `with` block."""

import math
import re
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ContextDecorator, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache
from numbers import Integral, Real
from typing import Any

import psutil

from exactreg import cgroups
from exactreg.errors import InvalidInput, TooLarge, brief

# The rest of a memory limit is left for the interpreter and for temporary arrays.
_PLANNED_SHARE = 0.75

Reporter = Callable[[str, float, float | None], None]


class _Stopwatch:
    """Runs while any thread is inside `counting`."""

    def __init__(self) -> None:
        self._lock, self._inside = threading.Lock(), 0
        self._state: tuple[float, float | None] = 0.0, None  # the seconds so far, and since when it runs
        self._last_used = -math.inf

    def seconds(self) -> float:
        total, since = self._state
        return total if since is None else total + time.monotonic() - since

    def seconds_idle(self) -> float:
        return 0.0 if self._inside else time.monotonic() - self._last_used

    def add(self, seconds: float = 0, inside: int = 0) -> None:
        with self._lock:
            self._last_used = time.monotonic()
            self._inside += inside
            self._state = self.seconds() + seconds, time.monotonic() if self._inside else None

    @contextmanager
    def counting(self) -> Iterator[None]:
        self.add(inside=1)
        try:
            yield
        finally:
            self.add(inside=-1)


compile_time = _Stopwatch()


@dataclass(frozen=True)
class Budget:
    memory: int
    jobs: int
    seconds: float = math.inf
    deadline: float = math.inf
    reporter: Reporter | None = None
    compiled_before: float = field(default_factory=compile_time.seconds)
    may_compile: bool = True  # if not, work that would have to wait for the compiler is too large

    def seconds_left(self) -> float:
        """Compiling puts the deadline off, so that a limit means the same on the first run as on later ones."""
        return self.deadline + compile_time.seconds() - self.compiled_before - time.monotonic()


@cache
def default_budget() -> Budget:
    """What this machine allows this process."""
    process = psutil.Process()
    ceilings = [psutil.virtual_memory().total, *cgroups.memory_limits()]
    if hasattr(process, "rlimit") and (address_space := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        ceilings.append(address_space - process.memory_info().vms)
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    return Budget(memory=min(ceilings) // 2, jobs=min([cores or 1, *cgroups.core_limits()]))


_budget: ContextVar[Budget | None] = ContextVar("budget", default=None)
_lasting: Budget | None = None  # from set_limits


def budget() -> Budget:
    return _budget.get() or _lasting or default_budget()


@contextmanager
def spending(chosen: Budget) -> Iterator[None]:
    token = _budget.set(chosen)
    try:
        yield
    finally:
        _budget.reset(token)


class _Block(ContextDecorator):
    """Limits for a `with` block. One that is never entered says so."""

    _UNUSED = "xr.limits acts only in a `with` block; for limits that last, call xr.set_limits"

    def __init__(self, *settings: Any) -> None:
        self._settings, self._is_used = settings, False

    def __enter__(self) -> None:
        self._is_used = True
        self._token = _budget.set(_limited(budget(), *self._settings))

    def __exit__(self, *_: object) -> None:
        _budget.reset(self._token)

    def __call__(self, function: Any) -> Any:
        self._is_used = True
        return super().__call__(function)

    def _recreate_cm(self) -> "_Block":
        return _Block(*self._settings)

    def __repr__(self) -> str:
        return f"<{self._UNUSED}>"

    def __del__(self) -> None:
        if not self._is_used:
            warnings.warn(self._UNUSED, RuntimeWarning, stacklevel=2)


def limits(seconds: float | None = None, memory: int | str | None = None, jobs: int | None = None) -> _Block:
    """Limit the computations in a block; one that does not fit raises `TooLarge`.

    Parameters
    ----------
    seconds : float, optional
        The time for the whole block; by default there is no limit. Compiling kernels, on a first run, does not count.
    memory : int or str, optional
        Bytes, or text such as "4GB". By default, half of the memory that the process may use.
    jobs : int, optional
        The number of cores; by default all.

    Returns
    -------
    context manager
        For a `with` statement.

    Raises
    ------
    InvalidInput
        If a limit is not positive.

    Examples
    --------
    >>> with xr.limits(seconds=60, memory="1GB"):
    ...     print(xr.minimax_regret(xr.classes.experts(2), 3, loss="absolute").value)
    3/4
    """
    return _Block(seconds, memory, jobs)


def set_limits(seconds: float | None = None, memory: int | str | None = None, jobs: int | None = None) -> None:
    """Set limits that last until the next call. What is left out returns to its default.

    Parameters
    ----------
    seconds : float, optional
        In a notebook or IPython, the time that each cell has. Elsewhere, the time that the rest of the program has.
    memory : int or str, optional
        Bytes, or text such as "4GB".
    jobs : int, optional
        The number of cores.

    Returns
    -------
    None

    Raises
    ------
    InvalidInput
        If a limit is not positive.

    Examples
    --------
    >>> xr.set_limits(memory="2GB", jobs=1)
    >>> xr.set_limits()
    """
    global _lasting
    _lasting = _limited(default_budget(), seconds, memory, jobs)
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        shell.events.register("pre_run_cell", _restart_clock)


def _restart_clock(_cell: object) -> None:
    if _lasting and _lasting.seconds < math.inf:
        set_limits(_lasting.seconds, _lasting.memory, _lasting.jobs)


def _limited(chosen: Budget, seconds: float | None, memory: int | str | None, jobs: int | None) -> Budget:
    if seconds is not None and (allowed := read_seconds(seconds)) < chosen.seconds_left():
        chosen = overtime(allowed, chosen)
    if memory is not None:
        chosen = replace(chosen, memory=_read_memory(memory))
    if jobs is not None:
        if not isinstance(jobs, Integral) or int(jobs) < 1:
            raise InvalidInput(f"jobs must be a positive whole number, not {brief(jobs)}")
        chosen = replace(chosen, jobs=int(jobs))
    return chosen


def read_seconds(seconds: float) -> float:
    if not isinstance(seconds, Real) or not float(seconds) > 0:
        raise InvalidInput(f"seconds must be a positive number, not {brief(seconds)}")
    return float(seconds)


def overtime(seconds: float, given: Budget | None = None) -> Budget:
    """The given or the present limits with so many seconds from now, whatever time they leave."""
    return replace(
        given or budget(), seconds=seconds, deadline=time.monotonic() + seconds, compiled_before=compile_time.seconds()
    )


def _read_memory(memory: int | str) -> int:
    if isinstance(memory, Real) and 1 <= float(memory) < math.inf:
        return int(memory)
    match = re.fullmatch(r"\s*(\d{1,18}(?:\.\d+)?)\s*(?:([KMGT])(I?)B?|B)\s*", str(memory).upper())
    if not match or not float(match[1]):
        raise InvalidInput(f"memory must be a positive size with its unit, such as 500MB or 4GB, not {brief(memory)}")
    return int(float(match[1]) * (1024 if match[3] else 1000) ** " KMGT".index(match[2] or " "))


def show_bytes(size: float) -> str:
    for power, unit in enumerate(("bytes", "kB", "MB", "GB", "TB"), start=1):
        if size < 999.5 * 1000 ** (power - 1):
            return f"{size / 1000 ** (power - 1):.3g} {unit}"
    return f"10^{math.log10(size):.0f} bytes"


def room() -> int:
    """The bytes that one computation may plan to hold."""
    return int(budget().memory * _PLANNED_SHARE)


def out_of_memory(what: str, size: float | None = None, advice: str = "") -> TooLarge:
    limit = show_bytes(budget().memory)
    need = (
        f"needs about {show_bytes(size * 4 // 3)}, and the memory limit is" if size else "outgrows the memory limit of"
    )
    return TooLarge(f"{what} {need} {limit}" + (f"; {advice}" if advice else ""))


def reserve(size: float, what: str, advice: str = "") -> None:
    """Refuse work that would hold `size` bytes beyond the limit."""
    if size > room():
        raise out_of_memory(what, size, advice)


def checkpoint(task: str, done: float = 0, total: float | None = None) -> None:
    """Called between slices of long work: stops it at the deadline, and reports how far it is."""
    current = budget()
    if time.monotonic() > current.deadline and current.seconds_left() < 0:
        share = f", about {100 * done / total:.0f}% through" if total else ""
        raise TooLarge(f"the time limit of {current.seconds:g} s ran out while {task}{share}")
    if current.reporter:
        current.reporter(task, done, total)


def largest(fits: Callable[[int], bool], below: int) -> int:
    """The largest n < below for which a monotone test passes, or 0."""
    low, high = 0, below
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low
