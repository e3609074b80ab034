"""Games that cannot fit are refused before they are listed, with advice that can be followed."""

import pytest

import exactreg as xr


@pytest.mark.parametrize("process", ["uniform", "smooth:1/2:uniform"])
def test_a_long_noisy_game_with_a_process(process):
    with pytest.raises(xr.TooLarge, match=r"listing the histories for 40 rounds.*at most \d+ rounds could fit"):
        xr.minimax_risk(xr.classes.thresholds(3), 40, "massart:1/5", process=process)


def test_a_long_tail_of_mistakes():
    with pytest.raises(xr.TooLarge, match="listing the histories for 40 rounds"):
        xr.mistake_tail(xr.classes.thresholds(3), 40, "massart:1/5", 2)


def test_a_long_hybrid_game_whose_law_is_hidden():
    with pytest.raises(xr.TooLarge, match="listing the contexts for 30 rounds"):
        xr.hybrid_regret(xr.classes.thresholds(3), 30, loss="absolute", process="uniform or iid:1/2,1/4,1/4")


def test_unknown_laws_on_many_contexts():
    with xr.limits(seconds=20), pytest.raises(xr.TooLarge, match="choices of laws"):
        xr.hybrid_regret(xr.classes.thresholds(200), 5, loss="absolute", process="unknown-laws:2")


@pytest.mark.parametrize("method", [None, "lattice", "explore"])
def test_a_geometric_game_advises_on_its_chance(method):
    with xr.limits(memory="3MB"), pytest.raises(xr.TooLarge, match=r"memory limit[^;]*;[^;]*larger chance of stopping"):
        xr.minimax_regret(xr.classes.experts(5), xr.geometric("1/50"), loss="absolute", method=method)
