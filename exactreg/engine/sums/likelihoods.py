"""Sums over all label sequences of a design, taken over types: how often each context got each label."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from flint import fmpq, fmpz

from exactreg.engine.arithmetic import floating_kernels as kernels
from exactreg.engine.arithmetic.floating import Floats
from exactreg.engine.slices import batches, share
from exactreg.resources import checkpoint, reserve

_ADVICE = "try digits=, or fewer distinct contexts"


def count_types(rounds: Sequence[int], labels: int) -> int:
    return math.prod(math.comb(n + labels - 1, n) for n in rounds)


def _types(
    floats: Floats, rounds: int, labels: int, ways: int = 1, exponent: int = 0
) -> Iterator[tuple[list[int], int, int]]:
    """The types of one context, each with its number of sequences as a mantissa and an exponent in limbs."""
    if labels == 1:
        yield [rounds], ways, exponent
        return
    # Only the rising half of the binomials is computed: after a trim, the small ones at the end would be far off.
    for count in range(rounds // 2 + 1):
        if count % 1024 == 1023:
            checkpoint("listing the types")
        for first in {count, rounds - count}:
            for counts, mantissa, power in _types(floats, rounds - first, labels - 1, ways, exponent):
                yield [first, *counts], mantissa, power
        ways, exponent = floats.trim(ways * (rounds - count) // (count + 1), exponent)


def _half_table(floats: Floats, base_of: np.ndarray, rounds: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """For each joint type of some contexts and each hypothesis: the probability of the type, and its log-likelihood."""
    hypotheses, _, labels = base_of.shape
    base_of = np.ascontiguousarray(base_of.reshape(hypotheses, -1), np.int64)
    joint = [list(zip(*parts)) or [(), (), ()] for parts in product(*(list(_types(floats, n, labels)) for n in rounds))]
    counts = np.array([parts[0] for parts in joint], np.int64).reshape(len(joint), base_of.shape[1])
    ways = floats.rows([(math.prod(parts[1]), sum(parts[2])) for parts in joint])
    table, powers = floats.empty(len(joint) * hypotheses), floats.powers
    for first, last in batches(len(joint), hypotheses * (10 * len(rounds) * labels + floats.limbs**2)):
        checkpoint("weighing the types", first, len(joint))
        kernels.weighted_products(
            ways[first:last], counts[first:last], base_of, powers, len(floats.bases), floats.scratch(),
            table[first * hypotheses :],
        )  # fmt: skip
    return table, np.einsum("sj,hj->sh", counts.astype(float), floats.logs[base_of])


def _halves(rounds: Sequence[int], labels: int) -> tuple[list[int], list[int]]:
    """Two sets of contexts with about equally many joint types, the larger first."""
    halves: tuple[list[int], list[int]] = [], []
    sizes = [1, 1]
    for context in sorted(range(len(rounds)), key=rounds.__getitem__, reverse=True):
        side = sizes[1] < sizes[0]
        halves[side].append(context)
        sizes[side] *= count_types([rounds[context]], labels)
    return halves if sizes[0] >= sizes[1] else (halves[1], halves[0])


def table_bytes(floats: Floats, hypotheses: int, rounds: Sequence[int], labels: int) -> int:
    types = sum(count_types([rounds[x] for x in half], labels) for half in _halves(rounds, labels))
    return types * (8 * (hypotheses + 2) * (floats.limbs + 4) + 16 * labels * len(rounds) + 600)


def sum_over_types(floats: Floats, base_of: np.ndarray, rounds: Sequence[int]) -> tuple[fmpq, fmpq]:
    """Bounds on the sum of the best likelihoods, where context x comes rounds[x] times.

    base_of[hypothesis, context, label] is the base that is that label's weight. The contexts are split in two, so that
    the tables hold about the square root of the number of types.
    """
    hypotheses, _, labels = base_of.shape
    reserve(table_bytes(floats, hypotheses, rounds, labels), "the sum over the types of this design", _ADVICE)
    (left, left_logs), (right, right_logs) = (
        _half_table(floats, base_of[:, half], [rounds[x] for x in half]) for half in _halves(rounds, labels)
    )
    right_logs, pairs = np.ascontiguousarray(right_logs.T), len(right_logs)
    parts: list[fmpz] = []

    def add_up(first: int, last: int) -> None:
        sums = floats.empty(hypotheses + 3)
        kernels.sum_of_best_pairs(
            left[first * hypotheses :], left_logs[first:last], right, right_logs,
            np.empty((2, pairs)), np.empty(pairs, np.int64), sums, floats.scratch(),
        )  # fmt: skip
        parts.append(floats.number(sums[-1]))

    cost = pairs * (hypotheses + 10 + 2 * floats.limbs) + min(pairs, hypotheses) * floats.limbs**2
    for first, last in batches(len(left_logs), cost):
        checkpoint("adding up the types", first, len(left_logs))
        share(add_up, first, last, cost, last - first, threads=True)
        parts[:] = [sum(parts, fmpz())]
    return floats.bounds(parts[0])
