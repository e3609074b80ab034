"""Shtarkov sums of a design, over its types."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpz

from exactreg.engine.arithmetic import floating_kernels as kernels
from exactreg.engine.arithmetic.floating import Floats
from exactreg.engine.slices import batches, share
from exactreg.engine.sums.types import count_types, halves, types_of
from exactreg.resources import checkpoint, reserve

_ADVICE = "try digits=, or fewer distinct contexts"


class Seen(NamedTuple):
    """Rounds that have been played: base_of[hypothesis, j] has come counts[j] times."""

    base_of: np.ndarray
    counts: Sequence[int]


def _half_table(
    floats: Floats, base_of: np.ndarray, rounds: Sequence[int], seen: Seen | None
) -> tuple[np.ndarray, np.ndarray]:
    """For each joint type of some contexts and each hypothesis: the probability of the type, and its log-likelihood."""
    hypotheses, _, labels = base_of.shape
    base_of = np.hstack([*([seen.base_of] if seen else []), base_of.reshape(hypotheses, len(rounds) * labels)]).astype(
        np.int64, "C"
    )
    counts, ways = np.array([seen.counts if seen else ()], np.int64), floats.rows([(1, 0)])
    for n in rounds:
        own, mantissas, exponents = zip(*types_of(n, labels, floats.trim))
        counts = np.hstack([counts.repeat(len(own), axis=0), np.tile(own, (len(counts), 1))])
        before, factors, ways = ways, floats.rows(list(zip(mantissas, exponents))), floats.empty(len(counts))
        for first, last in batches(len(before), len(own) * (20 + floats.limbs**2)):
            checkpoint("listing the types", first, len(before))
            kernels.outer_products(before[first:last], factors, floats.scratch(), ways[first * len(own) :])
    table, powers = floats.empty(len(counts) * hypotheses), floats.powers
    for first, last in batches(len(counts), hypotheses * (10 * base_of.shape[1] + 10 + floats.limbs**2)):
        checkpoint("weighing the types", first, len(counts))
        kernels.weighted_products(
            ways[first:last], counts[first:last], base_of, powers, len(floats.bases), floats.scratch(),
            table[first * hypotheses :],
        )  # fmt: skip
    return table, np.einsum("sj,hj->sh", counts.astype(float), floats.logs[base_of])


def sum_over_types(
    floats: Floats, base_of: np.ndarray, rounds: Sequence[int], seen: Seen | None = None
) -> tuple[fmpq, fmpq]:
    """Bounds on the sum of the best likelihoods, where context x comes rounds[x] times after the rounds seen.

    base_of[hypothesis, context, label] is the base that is that label's weight. The contexts are split in two, so that
    the tables hold about the square root of the number of types.
    """
    hypotheses, _, labels = base_of.shape
    sides = halves([count_types([n], labels) for n in rounds])
    types = sum(count_types([rounds[x] for x in side], labels) for side in sides)
    size = 8 * (hypotheses + 2) * (floats.limbs + 4) + 32 * labels * len(rounds)
    reserve(
        types * size + 600 * count_types([max(rounds, default=0)], labels),
        "the sum over the types of this design",
        _ADVICE,
    )
    (left, left_logs), (right, right_logs) = (
        _half_table(floats, base_of[:, side], [rounds[x] for x in side], past)
        for side, past in zip(sides, (None, seen))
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
