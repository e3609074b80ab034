"""The types of a design: how often each context got each label."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise

from exactreg.resources import checkpoint

Trim = Callable[[int, int], tuple[int, int]]


def count_types(rounds: Sequence[int], labels: int) -> int:
    return math.prod(math.comb(n + labels - 1, n) for n in rounds)


def compositions(total: int, parts: int) -> Iterator[tuple[int, ...]]:
    for bars in combinations(range(total + parts - 1), parts - 1):
        yield tuple(right - left - 1 for left, right in pairwise((-1, *bars, total + parts - 1)))


def types_of(
    rounds: int, labels: int, trim: Trim | None = None, ways: int = 1, exponent: int = 0
) -> Iterator[tuple[list[int], int, int]]:
    """The types of one context, each with its number of sequences: a mantissa and an exponent, if `trim` cuts it."""
    if labels == 1:
        yield [rounds], ways, exponent
        return
    # Only the rising half of the binomials is computed: after a trim, the small ones at the end would be far off.
    for count in range(rounds // 2 + 1):
        if count % 1024 == 1023:
            checkpoint("listing the types")
        for first in {count, rounds - count}:
            for counts, mantissa, power in types_of(rounds - first, labels - 1, trim, ways, exponent):
                yield [first, *counts], mantissa, power
        ways = ways * (rounds - count) // (count + 1)
        ways, exponent = trim(ways, exponent) if trim else (ways, 0)


def halves(sizes: Sequence[int]) -> tuple[list[int], list[int]]:
    """Two sets of contexts, of so many types each, with about equally many joint types; the larger comes first."""
    sides: tuple[list[int], list[int]] = [], []
    joint = [1, 1]
    for context in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
        side = joint[1] < joint[0]
        sides[side].append(context)
        joint[side] *= sizes[context]
    return sides if joint[0] >= joint[1] else (sides[1], sides[0])
