"""Exact sums of terms whose ratios are small fractions, by binary splitting."""

import math
from collections.abc import Callable
from itertools import pairwise

from flint import fmpq, fmpz

from exactreg.numbers.value import Value
from exactreg.resources import checkpoint

Ratio = Callable[[int], tuple[int, int]]


def _split(ratio: Ratio, first: int, last: int) -> tuple[fmpz, fmpz, fmpz]:
    """(P, Q, S): the product of the ratios is P / Q, and the sum of the terms S / Q."""
    if last - first <= 16:
        above, below, total = 1, 1, 0
        for k in range(first, last):
            up, down = ratio(k)
            above, below, total = above * up, below * down, (total + above) * down
        return fmpz(above), fmpz(below), fmpz(total)
    middle = (first + last) // 2
    (p, q, s), (later_p, later_q, later_s) = _split(ratio, first, middle), _split(ratio, middle, last)
    if last - first > 2048:
        checkpoint("adding up a series")
    return p * later_p, q * later_q, s * later_q + p * later_s


def series_sum(first_term: fmpz, ratio: Ratio, first: int, last: int) -> fmpz:
    """The sum of the integer terms first .. last - 1, where term k + 1 is term k times the fraction ratio(k)."""
    _, below, total = _split(ratio, first, last)
    return first_term * total // below


def best_binomial_sum(weights: list[tuple[int, int]], rounds: int) -> fmpq:
    """The sum over k of C(rounds, k) * max of a^(rounds - k) * b^k over pairs (a, b) that have one sum.

    In order of b each pair is the best on a run of k, since its ratio to the pair before rises with k.
    """
    pairs = sorted(set(weights), reverse=True)

    def likelihood(pair: tuple[int, int], k: int) -> fmpz:
        return fmpz(pair[0]) ** (rounds - k) * fmpz(pair[1]) ** k

    def overtaken_at(pair: tuple[int, int], later: tuple[int, int]) -> int:
        """The least k at which the later pair is better, or at which the earlier is zero."""
        if not pair[1] or not later[0]:
            return 1 if not pair[1] else rounds
        falls, rises = Value(fmpq(pair[0], later[0])).log(), Value(fmpq(later[1], pair[1])).log()
        return math.floor(rounds * falls / (falls + rises)) + 1

    # The pairs are Bernoulli laws, and the likelihood is unimodal in the bias: only neighbours compete.
    starts = [0, *(overtaken_at(pair, later) for pair, later in pairwise(pairs)), rounds + 1]
    total = fmpz()
    for (a, b), first, last in zip(pairs, starts, starts[1:]):
        first = first if a else rounds  # a law that is sure of label 1 has one term
        if first < last:
            term = fmpz.bin_uiui(rounds, first) * likelihood((a, b), first)
            total += term if last - first == 1 else series_sum(term, _binomial_ratio(a, b, rounds), first, last)
    return fmpq(total)


def _binomial_ratio(a: int, b: int, rounds: int) -> Ratio:
    return lambda k: ((rounds - k) * b, (k + 1) * a)
