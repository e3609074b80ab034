"""Code lengths whose exact form would be a very long fraction."""

import math
import random

import pytest

import exactreg as xr


def test_sequential_nml_on_an_interval():
    source = random.Random(1)
    labels, counts, length = [int(source.random() < 0.7) for _ in range(300)], [0, 0], 0

    def best(zeros, ones):
        bias = min(0.75, max(0.25, ones / (zeros + ones)))
        return bias**ones * (1 - bias) ** zeros

    for label in labels:
        weights = best(counts[0] + 1, counts[1]), best(counts[0], counts[1] + 1)
        length -= math.log(weights[label] / sum(weights))
        counts[label] += 1
    found = xr.families.bernoulli("1/4", "3/4").code_length(labels, code="snml").value
    assert found.is_exact and float(found) == pytest.approx(length, rel=1e-12)


def test_the_best_coin_below_an_irrational_end():
    found = xr.families.bernoulli(0, "1/sqrt(2)").code_length(counts=[30_000, 10_000], code="laplace")
    assert float(found.witness[0]) == pytest.approx(-30_000 * math.log(0.75) - 10_000 * math.log(0.25), rel=1e-12)
