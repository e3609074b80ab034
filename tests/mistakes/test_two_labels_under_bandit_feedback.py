"""With two labels, bandit feedback takes the solvers of full feedback, and keeps the interface of its own game."""

import pytest

import exactreg as xr

CASES = [
    (xr.classes.thresholds(5), 0),
    (xr.classes.experts(3), 1),
    (xr.classes.singletons(3), 1),
    (xr.classes.random_binary(7, 4, seed=2), 0),
    (xr.FiniteClass([[0, 0, "*"], [0, 1, "*"], [1, "*", 0], [1, "*", 1]]), 0),
]


@pytest.mark.parametrize(("H", "budget"), CASES)
def test_it_is_the_solution_of_the_explored_game(H, budget, tmp_path):
    quick, slow = (xr.mistake_bound(H, budget, feedback="bandit", method=method) for method in (None, "explore"))
    assert quick.value == slow.value == xr.mistake_bound(H, budget).value
    graph = quick.adversary()
    assert list(graph.edges(data=True)) == list(slow.adversary().edges(data=True))
    assert {label for *_, label in graph.edges(data="label")} <= {(y, r) for y in (0, 1) for r in ("right", "wrong")}
    assert quick.at(state=quick.game.start).moves == slow.at(state=slow.game.start).moves
    xr.write_certificate(quick, path := tmp_path / "bandit.json")
    assert "bandit" in str(xr.check_certificate(path))


@pytest.mark.parametrize(("H", "budget"), CASES[::3])
def test_its_learner_attains_the_bound(H, budget):
    found = xr.mistake_bound(H, budget, feedback="bandit")
    assert xr.learner_mistakes(found.learner(), H, 5).value == found.value
