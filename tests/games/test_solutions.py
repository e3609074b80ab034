"""What a solution says of itself, and what it still gives when its value came from a smaller game."""

import pickle
from dataclasses import replace
from fractions import Fraction

import pytest
import sympy

import exactreg as xr
from exactreg.games.solution import Later

TWO, LINE = xr.classes.experts(2), xr.classes.thresholds(2)
COINS = xr.FiniteClass([["1/2 - e"], ["1/2 + e"]], parameter="e = 0..1/2")


@pytest.mark.parametrize(
    "solve",
    [
        lambda: xr.hybrid_regret(LINE, 2, loss="absolute", process="uniform"),
        lambda: xr.oblivious_regret(LINE, 2, loss="absolute", process="uniform"),
        lambda: xr.expected_worst_case_regret(LINE, 2, loss="absolute", process="uniform"),
        lambda: xr.minimax_risk(LINE, 2, "massart:1/5"),
        lambda: xr.mistake_tail(LINE, 2, "massart:1/5", 0),
        lambda: xr.high_probability_risk(LINE, 2, "massart:1/5", "1/4"),
        lambda: xr.bandit_regret(2, 2),
        lambda: xr.worst_design_regret(LINE, 2, loss="absolute"),
    ],
)
def test_a_certificate_does_not_depend_on_how_shorter_games_are_solved(solve, tmp_path):
    solution = solve()
    xr.write_certificate(solution, whole := tmp_path / "whole.json")
    xr.write_certificate(replace(solution, later=Later()), bare := tmp_path / "bare.json")
    assert whole.read_text() == bare.read_text()


@pytest.mark.parametrize("game", ["hybrid", "worst-case"])
def test_real_labels_do_not_get_the_certificate_of_two_labels(game, tmp_path):
    solution = xr.real_label_regret(LINE, 2, loss="absolute", process="uniform", game=game)
    with pytest.raises(xr.InvalidInput, match="real labels"):
        xr.write_certificate(solution, tmp_path / "proof.json")


def test_a_formula_prints_as_sympy_prints_it():
    solution = xr.fixed_design_regret(COINS, {0: 5}, loss="log")
    assert solution.value == sympy.log(xr.shtarkov_sum(COINS, {0: 5}).value)
    assert str(solution) == f"{solution}" == str(solution.value)
    assert repr(solution) == f"Solution(value={solution.value})"
    assert xr.minimax_regret(COINS, 1, loss="log").at_horizon(0) == 0


@pytest.mark.parametrize(
    ("H", "method"),
    [
        (xr.FiniteClass([["1/5"], ["1/2"]]), "experts"),
        (
            xr.FiniteClass([["1/2" if cell else 0 for cell in row] for row in xr.classes.thresholds(3).rows]),
            "thresholds",
        ),
        (xr.FiniteClass([[1]]), "counts"),
    ],
)
def test_a_forced_graph_that_fits_only_the_reduced_game_still_gives_strategies(H, method):
    solution = xr.minimax_regret(H, 3, loss="absolute", method=method)
    assert xr.learner_regret(solution.learner(), H, 3, loss="absolute").value == solution.value
    assert xr.forced_regret(solution.adversary(), H, 3, loss="absolute").value == solution.value


def test_a_geometric_position_under_a_large_stake():
    """Two experts have the value (2/3) / 2^lead when the game stops with the chance 1/5."""
    stake = 10**15
    solution = xr.minimax_regret(TWO, xr.geometric("1/5"), loss=xr.Loss([[0, stake], [stake, 0]]), digits=4)
    low, high = solution.at(losses=[0, stake]).value.enclosure(4)
    assert low <= Fraction(stake, 3) <= high


def test_an_explored_geometric_game_is_pickled():
    solution = xr.minimax_regret(TWO, xr.geometric("3/4"), loss="absolute", method="explore", digits=3)
    assert pickle.loads(pickle.dumps(solution)).learner().predict(1) == Fraction(1, 2)


def test_ranks_need_their_context_in_compiled_code_too():
    never_agreeing = xr.classes.experts(3).subclass(columns=[1, 2, 3])
    with pytest.raises(xr.InvalidInput, match="no context of the class"):
        xr.forced_regret(xr.adversaries.by_rank([1, 2, 3]), never_agreeing, 3, loss="absolute")


def test_random_signs_along_a_tree_need_a_class():
    with pytest.raises(xr.InvalidInput, match="class"):
        xr.adversaries.random_signs(3, 2, xr.adversaries.blocks(TWO, 2))
