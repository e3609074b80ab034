"""The mean score of the best hypothesis when every label of a design is a fair coin, over the design's types."""

import math
from collections.abc import Sequence

import numpy as np
from flint import fmpq, fmpz

from exactreg.engine.arithmetic.fixed_kernels import weighted_best_sums
from exactreg.engine.arithmetic.limbs import fixed_rows, join, limbs_for
from exactreg.engine.slices import batches, share
from exactreg.engine.sums.types import halves
from exactreg.resources import checkpoint, reserve


def _spread(n: int, bits: int) -> int:
    """Further from n / 2 than this, a number of ones has a probability below 2^-bits, by Hoeffding's inequality."""
    return n if bits >= n else math.isqrt(n * bits * 7 // 20) + 2


def _chances(n: int, bits: int) -> tuple[np.ndarray, list[int]]:
    """Numbers of ones, and their probabilities rounded down to units of 2^-min(n, bits)."""
    middle = (n + 1) // 2
    upper = [int(fmpz.bin_uiui(n, middle) >> max(0, n - bits))]
    for ones in range(middle, min(n, middle + _spread(n, bits))):
        upper.append(upper[-1] * (n - ones) // (ones + 1))
    lower = upper[::-1] if n % 2 else upper[:0:-1]
    return np.arange(middle - len(lower), middle + len(upper)), lower + upper


def count_likely_types(rounds: Sequence[int], bits: int) -> list[int]:
    return [min(n + 1, 2 * _spread(n, bits) + 2) for n in rounds]


def _joint(scores: np.ndarray, rounds: Sequence[int], bits: int) -> tuple[np.ndarray, np.ndarray]:
    """For each joint type of some contexts, the hypotheses' total scores and its probability."""
    totals, chances = np.zeros((1, len(scores)), np.int64), np.ones(1, object)
    for n, (zero, one) in zip(rounds, scores.transpose(1, 2, 0)):
        checkpoint("listing the types")
        ones, own = _chances(n, bits)
        totals = (totals[:, None] + np.outer(n - ones, zero) + np.outer(ones, one)).reshape(-1, len(scores))
        # The first context's long integers are shared between its two halves, and a product would copy them.
        chances = np.array(own, object) if chances.tolist() == [1] else np.outer(chances, np.array(own, object)).ravel()
    return totals, chances


def mean_best_score(scores: np.ndarray, rounds: Sequence[int], bits: int) -> tuple[fmpq, fmpq]:
    """Bounds on the mean of the largest total of scores[hypothesis, context, label], which are not negative.

    Context x comes rounds[x] times, and no total reaches 2^60. The probabilities of its types are cut to so many bits,
    and the mass that this loses is the error; none is lost if no context comes more often.
    """
    sizes = count_likely_types(rounds, bits)
    sides = halves(sizes)
    points = [sum(min(rounds[x], bits) for x in side) for side in sides]
    width = limbs_for(points[1] + 1) + 1
    reserve(
        sum(
            math.prod(sizes[x] for x in side) * (16 * len(scores) + 100 + point // 3)
            for side, point in zip(sides, points)
        ),
        "the sum over the types of this design",
        "try digits=, or fewer distinct contexts",
    )
    (left, left_chances), (right, right_chances) = (_joint(scores[:, s], [rounds[x] for x in s], bits) for s in sides)
    right, weights, pairs = np.ascontiguousarray(right.T), fixed_rows(right_chances.tolist(), width), len(right)
    parts: list[int] = []

    def add_up(first: int, last: int) -> None:
        sums = np.empty((last - first, width), np.int64)
        weighted_best_sums(left[first:last], right, weights, np.empty(pairs, np.int64), sums)
        parts.append(sum(chance * join(row) for chance, row in zip(left_chances[first:last], sums[:, ::-1].tolist())))

    cost = pairs * (len(scores) / 2 + width) + 1000 + sum(points)
    for first, last in batches(len(left), cost):
        checkpoint("adding up the types", first, len(left))
        share(add_up, first, last, cost, last - first, threads=pairs > 100)
        parts[:] = [sum(parts)]
    whole = fmpz(2) ** sum(points)
    lost = whole - sum(left_chances) * sum(right_chances)
    return fmpq(parts[0], whole), fmpq(parts[0] + lost * int(scores.max()) * sum(rounds), whole)
