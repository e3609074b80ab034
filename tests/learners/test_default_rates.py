"""The default rate of exponential weights for each loss."""

import math

import numpy as np
import pytest

import exactreg as xr


def played(name, loss, rounds):
    source = np.random.default_rng(rounds)
    return xr.play(name, source.random((rounds, 4)), source.integers(2, size=rounds), loss=loss)


@pytest.mark.parametrize(("loss", "rate"), [("square", math.sqrt(8 * math.log(4) / 5000)), ("brier", 1 / 4)])
def test_the_mean_has_the_documented_rate(loss, rate):
    assert played("ewa", loss, 5000).eta == pytest.approx(rate)


@pytest.mark.parametrize(("loss", "spread"), [("absolute", 1), ("square", 1), ("brier", 2)])
def test_a_drawn_expert_has_the_tuned_rate(loss, spread):
    assert played("randomized_ewa", loss, 5000).guarantee.bound == pytest.approx(spread * math.sqrt(2500 * math.log(4)))
