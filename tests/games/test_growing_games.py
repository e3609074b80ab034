"""A user's game with ever more states is refused early, and one whose growth stops is not."""

import pytest

import exactreg as xr
from exactreg.games.checked import rules_of
from exactreg.games.explored import growth
from exactreg.games.explored.graph import GameGraph


@pytest.fixture(autouse=True)
def early_estimates(monkeypatch):
    monkeypatch.setattr(growth, "_FEWEST_STATES", 500)
    monkeypatch.setattr(growth, "_FIRST_SHARE", 1000)


def counting(moves):
    return xr.Game((0, 0), lambda state: moves(*state), final=lambda state: -min(state))


def test_ever_more_states_are_refused_after_few():
    asked = []

    def moves(a, b):
        asked.append((a, b))
        return {0: [xr.Step((a + 1, b)), xr.Step((a, b + 1))]}

    with xr.limits(memory="200MB"), pytest.raises(xr.TooLarge, match=r"go on growing.* about [789]\d\d would fit"):
        xr.solve(counting(moves), 10**6)
    assert len(asked) < 2000


def test_a_game_that_ends_by_its_rules_is_solved():
    game = counting(lambda a, b: {0: [xr.Step((a + 1, b)), xr.Step((a, b + 1))]} if a + b < 60 else {})
    with xr.limits(memory="200MB"):
        assert float(xr.solve(game, 10**5, digits=10).value) == pytest.approx(float(xr.solve(game, 60).value))


def test_a_game_on_a_bounded_board_is_explored():
    def moves(a, b):
        return {
            "across": [xr.Step((min(a + 1, 50), b)), xr.Step((max(a - 1, 0), b))],
            "up": [xr.Step((a, (b + 1) % 80)), xr.Step((a, (b - 1) % 80))],
        }

    with xr.limits(memory="200MB"):
        assert len(GameGraph(rules_of(counting(moves))).explore(10**6).states) == 51 * 80
