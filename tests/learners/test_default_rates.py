"""The default rate of exponential weights follows the curvature of the loss only where that helps."""

import math

import numpy as np
import pytest

import exactreg as xr


def played(name, loss, rounds):
    source = np.random.default_rng(rounds)
    return xr.play(name, source.random((rounds, 4)), source.integers(2, size=rounds), loss=loss)


@pytest.mark.parametrize("rounds", [1, 10, 44, 45, 5000])
def test_square_loss_has_a_guarantee_that_does_not_grow(rounds):
    run = played("ewa", "square", rounds)
    assert run.eta == pytest.approx(max(0.5, math.sqrt(8 * math.log(4) / rounds)))
    assert run.regret <= run.guarantee.bound <= min(4 * math.log(4), math.sqrt(rounds * math.log(4) / 2)) + 1e-9


@pytest.mark.parametrize(("loss", "spread"), [("absolute", 1), ("square", 1), ("brier", 2)])
def test_a_drawn_expert_has_the_tuned_rate(loss, spread):
    assert played("randomized_ewa", loss, 5000).guarantee.bound == pytest.approx(spread * math.sqrt(2500 * math.log(4)))


def test_the_worst_case_is_lower_than_at_the_tuned_rate():
    experts = xr.classes.experts(2)
    default, half, tuned = (
        float(xr.learner_regret(xr.learners.ewa(experts, eta, loss="square"), experts, 200, loss="square").value)
        for eta in (None, "1/2", "sqrt(8*log(2)/200)")
    )
    assert default == half < min(2 * math.log(2), tuned)
