"""Work on a range of items, cut into slices so that it uses every core and can be stopped."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from exactreg.resources import budget

# Costs are rough nanoseconds.
_WORTH_A_THREAD = 120_000
_BATCH = 40_000_000


@cache
def _pool(threads: int, _process: int) -> ThreadPoolExecutor:
    """Threads do not survive a fork, so each process has its own."""
    return ThreadPoolExecutor(threads, thread_name_prefix="exactreg")


def batches(size: int, cost: float) -> Iterator[tuple[int, int]]:
    """Consecutive ranges, each of which takes a small part of a second."""
    length = max(budget().jobs, int(_BATCH / cost))
    return ((start, min(size, start + length)) for start in range(0, size, length))


def share(work: Callable[[int, int], None], start: int, stop: int, cost: float, longest: int, threads: bool) -> None:
    """Call work(first, last) on slices of at most `longest` items that cover a range."""
    jobs = min(budget().jobs, int((stop - start) * cost / _WORTH_A_THREAD) + 1) if threads else 1
    length = max(1, min(longest, (stop - start) // jobs + 1)) if jobs > 1 else longest
    firsts = iter(range(start, stop, length))

    def take_slices() -> None:
        for first in firsts:
            work(first, min(stop, first + length))

    helpers = [_pool(budget().jobs - 1, os.getpid()).submit(take_slices) for _ in range(jobs - 1)]
    take_slices()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
