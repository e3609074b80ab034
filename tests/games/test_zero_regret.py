"""No enclosure gives the digits of a regret that is exactly 0."""

import pytest

import exactreg as xr


@pytest.mark.parametrize("horizon", [1, 30])
def test_one_hypothesis_among_real_labels_has_no_regret(horizon):
    assert xr.minimax_regret(xr.FiniteClass([["1/3"]]), horizon, loss="square@0,1/3,1", digits=3).value == 0
