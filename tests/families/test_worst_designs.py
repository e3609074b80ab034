"""The worst designs of families in which all designs tie, or which have no list of contexts."""

import pytest

import exactreg as xr


@pytest.mark.parametrize("source", [1, xr.families.bernoulli("1/3", "1/3")])
def test_a_single_law_has_no_regret_on_any_design(source):
    found = xr.families.conditional(source, 10).worst_design_regret(200)
    assert found.value == 0 and sum(rounds for _, rounds in found.design) == 200


def test_endless_contexts_have_a_worst_design_too():
    band = xr.families.band("1/4")
    found = band.worst_design_regret(3)
    assert found.design == ((0, 1), (1, 1), (2, 1)) and found.value.exp() == xr.Value("27/8")
    assert band.fixed_design_regret([7, 7, 1]).design == ((7, 2), (1, 1))
    assert band.fixed_design_regret(3).design is None
