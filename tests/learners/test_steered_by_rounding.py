"""Short balls and floats steer votes and least losses, and close calls are still exact."""

import random
from fractions import Fraction

import pytest

import exactreg as xr


@pytest.mark.parametrize("penalty", [Fraction(1, 2), Fraction(1, 1000), Fraction(1, 10**30)])
def test_weighted_majority(penalty):
    source, hypotheses = random.Random(0), xr.classes.random_binary(6, 8, seed=2)
    rows, weights = hypotheses.codes.tolist(), [Fraction(1)] * len(hypotheses)
    learner = xr.learners.weighted_majority(hypotheses, penalty)
    for _ in range(150):
        x, y = source.randrange(8), source.randrange(2)
        assert learner.predict(x) == (sum(w if row[x] else -w for w, row in zip(weights, rows)) >= 0)
        weights = [w if row[x] == y else w * (1 - penalty) for w, row in zip(weights, rows)]
        learner = learner.after(x, y)


@pytest.mark.parametrize("step", [Fraction(1, 30), Fraction(1, 10**16), Fraction(1, 10**40)])
def test_least_loss(step):
    source = random.Random(0)
    rows = [[Fraction(1, 3) + step * source.randrange(20) for _ in range(5)] for _ in range(20)]
    for size in range(30):
        sample = [(source.randrange(5), source.randrange(2)) for _ in range(size)]
        least = min(sum(abs(row[x] - y) for x, y in sample) for row in rows)
        assert xr.learners.least_loss(xr.FiniteClass(rows), sample) == least
