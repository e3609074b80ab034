"""The families' best likelihoods and sums, literally: sequence by sequence, with generic searches."""

import math
from collections import Counter
from fractions import Fraction
from itertools import product


def sequences(labels, n):
    return product(range(labels), repeat=n)


def shtarkov(best, labels, n):
    return sum(best(ys) for ys in sequences(labels, n))


def frequencies(contexts, ys):
    pairs, visits = Counter(zip(contexts, ys)), Counter(contexts)
    return math.prod((Fraction(pairs[x, y], visits[x]) for x, y in zip(contexts, ys)), start=Fraction(1))


def multinomial(ys):
    return frequencies([0] * len(ys), ys)


def markov(order, ys):
    padded = (0,) * order + tuple(ys)
    return frequencies([padded[t : t + order] for t in range(len(ys))], ys)


def coin(low, high, ys):
    candidates = [low, high, *(p for k in range(len(ys)) if low <= (p := Fraction(k, len(ys))) <= high)]
    return max(math.prod(p if y else 1 - p for y in ys) for p in candidates)


def golden(function, low, high, steps=45):
    """The maximum of a unimodal function."""
    ratio = (math.sqrt(5) - 1) / 2
    a, b = high - ratio * (high - low), low + ratio * (high - low)
    at_a, at_b, ends = function(a), function(b), max(function(low), function(high))
    for _ in range(steps):
        if at_a < at_b:
            low, a, at_a = a, b, at_b
            at_b = function(b := low + ratio * (high - low))
        else:
            high, b, at_b = b, a, at_a
            at_a = function(a := high - ratio * (high - low))
    return max(at_a, at_b, ends)


def logistic(rows, radius, norm, ys):
    """For two features."""

    def log_likelihood(u, v):
        margins = ((u * a + v * b) * (2 * y - 1) for (a, b), y in zip(rows, ys))
        return sum(min(z, 0) - math.log1p(math.exp(-abs(z))) for z in margins)

    def across(u):
        reach = radius if norm == math.inf else max(0, radius**norm - abs(u) ** norm) ** (1 / norm)
        return golden(lambda v: log_likelihood(u, v), -reach, reach)

    return math.exp(golden(across, -radius, radius))


def mixture(rows, design, ys):
    """For three experts with two labels."""

    def likelihood(u, v):
        means = (u * rows[0][x] + v * rows[1][x] + (1 - u - v) * rows[2][x] for x in design)
        return math.prod(max(0, p if y else 1 - p) for p, y in zip(means, ys))

    return golden(lambda u: golden(lambda v: likelihood(u, v), 0, 1 - u), 0, 1)


def norm_ball(s, design, ys):
    """For two contexts."""

    def likelihood(*ps):
        return math.prod(ps[x] if y else 1 - ps[x] for x, y in zip(design, ys))

    return golden(lambda p: golden(lambda q: likelihood(p, q), 0, (1 - p**s) ** (1 / s)), 0, 1)


def excess_lengths(laws, design, prior, against_best):
    """Each hypothesis's mean excess length under the prior's mixture; laws[h][x] is a tuple."""
    totals = [0.0] * len(laws)
    for ys in sequences(len(laws[0][0]), len(design)):
        chances = [float(math.prod(law[x][y] for x, y in zip(design, ys))) for law in laws]
        code = sum(weight * chance for weight, chance in zip(prior, chances))
        for h, chance in enumerate(chances):
            if chance:
                totals[h] += chance * math.log((max(chances) if against_best else chance) / code)
    return totals
