"""Ranks and the ends of a regret, where absolute loss on two labels goes by another name."""

from fractions import Fraction

import pytest

import exactreg as xr
from exactreg.games.ends import closing


@pytest.mark.parametrize("stake", [1, Fraction(2, 3)])
def test_ranks_under_a_multiple_of_absolute_loss(stake):
    H, ranks, loss = xr.classes.experts(4), xr.adversaries.by_rank([1, 3]), xr.Loss([[0, stake], [stake, 0]])
    swept = xr.forced_regret(ranks, H, 7, loss=loss)
    explored = xr.forced_regret(swept.adversary(), H, 7, loss=loss)
    assert (swept.method, explored.method) == ("sweep", "explore")
    assert (swept.value, swept.witness) == (explored.value, explored.witness)


@pytest.mark.parametrize(("stake", "labels"), [(1, (0, 1)), (3, (0, 1)), (1, (2, 0)), (Fraction(1, 2), (1, 2))])
def test_the_ladders_serve_renamed_games(stake, labels, monkeypatch):
    monkeypatch.setattr(closing, "_exactly", lambda game: iter(()))
    line, every = xr.classes.thresholds(5), range(max(labels) + 1)
    H = xr.FiniteClass.from_labels([[labels[int(cell)] for cell in row] for row in line.rows])
    loss = xr.Loss([[stake * (action != label) for label in every] for action in every])
    ends, plain = (xr.regret_bounds(own, 6, loss=rule, seconds=60) for own, rule in ((H, loss), (line, "absolute")))
    assert (ends.lower, ends.upper) == (stake * plain.lower, stake * plain.upper)
    assert ends.lower <= xr.solve(ends.game, 6, method="explore").value <= ends.upper
    assert xr.forced_regret(ends.adversary(), H, 6, loss=loss).value >= ends.lower
