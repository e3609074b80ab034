"""The Shtarkov sum of the Markov chains of order 1 on two symbols that start in state 0."""

import math
from collections.abc import Callable
from functools import partial
from operator import mul

import numpy as np
from flint import arb, fmpq, fmpz

from exactreg.engine.slices import batches, share
from exactreg.engine.sums.series import log_factorial, sum_of_fractions
from exactreg.numbers.operations import steps_between_checkpoints
from exactreg.numbers.precision import bits_for
from exactreg.resources import checkpoint, reserve

KERNEL_DIGITS, _RESIDUE_DIGITS = 15, 300

# Let state 0 be left i times and state 1 j times, b of the former for state 1. Write
# B(i, b) for C(i, b) (b/i)^b (1 - b/i)^(i - b). The paths that end in 0 add up to B(i, b) B(j, b) b/j, and those that
# end in 1 to B(i, b) B(j, b - 1) b/i. The constant path adds 1.


def binary_sum(n: int) -> fmpq:
    """Exactly, with the types grouped by the denominator of their likelihood, for n >= 1."""
    powers = [fmpz(k) ** k for k in range(n + 1)]

    def row(size: int, length: int) -> list[fmpz]:
        """size^size B(size, k), for k < length."""
        found: list[fmpz] = []
        ways = fmpz(1)
        for k in range(min(length, size + 1)):
            found.append(found[size - k] if size - k < k else ways * powers[k] * powers[size - k])
            ways = ways * (size - k) // (k + 1)
        return found + [fmpz()] * (length - len(found))

    terms: list[tuple[fmpz, list[tuple[int, int]]]] = [
        (fmpz(1), []),
        (powers[n - 1], [(n, n)]),
    ]  # state 1 is never left
    for i in range(1, n // 2 + 1):
        checkpoint("adding up the types", i * i, n * n // 4)
        j, short, long = n - i, row(i, i + 1), row(n - i, i + 2)
        # Both orders of i and j at once, over the denominator i j.
        factors = (long[b] * (b * n) + long[b - 1] * (b * j) + long[b + 1] * ((b + 1) * i) for b in range(i + 1))
        terms.append((sum(map(mul, short, factors), fmpz()), [(i, i + 1), (j, j + 1), (2, int(i == j))]))
    return sum_of_fractions(terms)


def enclosed_binary_sum(n: int, digits: int) -> arb:
    """The same sum as a ball. With g(k) = k^k / (e^k k!), B(i, b) is g(b) g(i - b) / g(i)."""
    reserve(1000 * n, "the tables of the chain", "take fewer rounds")
    g, stride = [arb(1)], steps_between_checkpoints()
    for k in range(1, n + 2):
        if k % stride == 0:
            checkpoint("filling a table", k, n)
        g.append((k * arb(k).log() - k - log_factorial(k)).exp())
    crossed: Callable[[list[arb], list[arb], int], list[arb]] = _crossed
    if n > 400 and digits <= KERNEL_DIGITS:
        crossed = _crossed_in_doubles
    elif n > 400 and digits <= _RESIDUE_DIGITS:
        crossed = partial(_crossed_in_residues, bits=bits_for(digits) + n.bit_length())
    in_0 = crossed([b * g[b] * g[b] for b in range(n // 2 + 1)], g, n)
    in_1 = crossed([(b + 1) * g[b + 1] * g[b] for b in range(n // 2 + 1)], g, n - 1)
    return 1 + sum(
        (in_0[min(i, n - i)] / max(1, n - i) + in_1[min(i - 1, n - i)] / i) / (g[i] * g[n - i]) for i in range(1, n + 1)
    )


def _crossed(weights: list[arb], g: list[arb], length: int) -> list[arb]:
    """For each i up to length/2, the sum over b <= i of weights[b] g[i - b] g[length - i - b]."""
    sums = []
    for i in range(length // 2 + 1):
        checkpoint("adding up the types", i * i, length * length // 4)
        sums.append(sum(map(mul, weights, map(mul, g[i::-1], g[length - i :: -1])), arb(0)))
    return sums


def _crossed_in_residues(weights: list[arb], g: list[arb], length: int, bits: int) -> list[arb]:
    """The numbers, which lie in [0, 1], are cut to so many bits and summed exactly, modulo small coprime numbers."""
    count, unit = length // 2 + 1, arb(2) ** -bits
    moduli, whole, candidate = [], 1, int((2**62 / count) ** (1 / 3))  # so that no sum overflows
    while whole <= count << 3 * bits:
        if math.gcd(candidate, whole) == 1 and candidate % 2:
            moduli.append(candidate)
            whole *= candidate
        candidate -= 1
    reserve(24 * length * len(moduli), "the tables of the chain", "take fewer rounds or digits")

    def residues(numbers: list[arb]) -> np.ndarray:
        cut = np.array([int((number.mid() / unit).floor().unique_fmpz()) for number in numbers], object)
        rows = []
        for modulus in moduli:
            checkpoint("filling a table")
            rows.append((cut % modulus).astype(np.int64))
        return np.array(rows)

    factors, backwards = residues(weights), residues(g[length::-1])
    basis = [whole // modulus * pow(whole // modulus, -1, modulus) for modulus in moduli]
    # Each factor is off by at most a unit and its radius, and so a product of three by less than four times that.
    error, cube, sums = arb(0, 4 * (unit + max(number.rad() for number in weights + g))), unit**3, []
    for i in range(count):
        checkpoint("adding up the types", i * i, count * count)
        own = np.einsum("pb,pb,pb->p", factors[:, : i + 1], backwards[:, length - i :], backwards[:, i : 2 * i + 1])
        sums.append(sum(map(mul, own.tolist(), basis)) % whole * cube + (i + 1) * error)
    return sums


def _crossed_in_doubles(weights: list[arb], g: list[arb], length: int) -> list[arb]:
    from exactreg.engine.sums.markov_kernels import RELATIVE_ERROR, crossed_sums

    def split(numbers: list[arb]) -> np.ndarray:
        mantissas, exponents = np.frexp(np.array(numbers, float))
        heads = np.ldexp(np.rint(mantissas * 2**17), exponents - 17)
        return np.array([heads, [float(number - head) for number, head in zip(numbers, heads.tolist())]])

    count, factors, table = length // 2 + 1, split(weights), split(g[: length + 1])
    backwards, sums = np.ascontiguousarray(table[:, ::-1]), np.zeros((2, count))
    for first, last in batches(count, count / 4):
        checkpoint("adding up the types", first * first, count * count)
        share(lambda a, b: crossed_sums(factors, table, backwards, sums, a, b), first, last, count, 512, threads=True)
    return [(arb(head) + tail) * arb(1, RELATIVE_ERROR) for head, tail in sums.T.tolist()]
