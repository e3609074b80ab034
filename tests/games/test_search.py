"""The branch and bound, against the definition and against the sweep."""

import itertools
import pickle
import random
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import exactreg as xr
from exactreg.engine.bounded.search import Search, Switches

C = xr.classes


def literal(rows, horizon):
    @cache
    def value(losses, left):
        if not left:
            return Fraction(-min(losses))
        after = lambda x, y: value(tuple(own + (row[x] != y) for own, row in zip(losses, rows)), left - 1)  # noqa: E731
        return max((1 + after(x, 0) + after(x, 1)) / 2 for x in range(len(rows[0])))

    return value((0,) * len(rows), horizon)


def drawn(seed, most_rows, most_columns):
    draw = random.Random(seed)
    width, density = draw.randint(2, most_columns), draw.choice([0.2, 0.5])
    rows = [[int(draw.random() < density) for _ in range(width)] for _ in range(draw.randint(2, most_rows))]
    return xr.FiniteClass([*rows, [1 - cell for cell in rows[0]]])


def search(hypotheses, horizon, **options):
    return xr.minimax_regret(hypotheses, horizon, loss="absolute", method="search", **options)


@pytest.mark.parametrize("seed", range(25))
def test_it_equals_the_definition(seed):
    hypotheses = drawn(seed, 9, 4)
    assert search(hypotheses, 7).by_horizon == tuple(literal(hypotheses.rows, T) for T in range(8))


@pytest.mark.parametrize("seed", range(20))
def test_it_equals_the_sweep_with_each_part_switched_off(seed):
    hypotheses, horizon = drawn(seed, 14, 5), 6 + seed % 3
    swept = xr.minimax_regret(hypotheses, horizon, loss="absolute", method="sweep").value
    for switches in itertools.product([False, True], repeat=4):
        cost = Search(hypotheses.codes.T, horizon, Switches(*switches)).solve(np.zeros(len(hypotheses), int), horizon)[
            0
        ]
        assert Fraction(horizon, 2) - Fraction(cost, 2**horizon) == swept, switches
    for name in ("prune", "cap", "merge_moves", "merge_columns", "drop_constant"):
        assert search(hypotheses, horizon, reductions=xr.Reductions(**{name: False})).value == swept


@pytest.mark.parametrize("size", [63, 64, 65, 128, 129, 200])
def test_sets_of_several_words(size):
    rows = random.Random(size).sample([row for row in itertools.product([0, 1], repeat=9) if sum(row) <= 4], size)
    hypotheses = xr.FiniteClass(rows)
    assert search(hypotheses, 8).value == xr.minimax_regret(hypotheses, 8, loss="absolute", method="sweep").value


@pytest.mark.parametrize(("hypotheses", "horizon"), [(C.thresholds(3), 54), (C.experts(2), 54), (C.intervals(4), 22)])
def test_long_horizons(hypotheses, horizon):
    swept = xr.minimax_regret(hypotheses, horizon, loss="absolute", method="sweep")
    assert search(hypotheses, horizon).by_horizon == swept.by_horizon


@pytest.mark.parametrize("jobs", [1, 2, 16])
@pytest.mark.parametrize(
    ("hypotheses", "horizon", "value"),
    [
        (C.thresholds(15), 16, "125201/32768"),
        (C.thresholds(63), 13, "17759/4096"),
        (C.intervals(12), 10, "3885/1024"),
        (C.random_binary(100, 30, "1/2", seed=1), 15, "20157/4096"),
    ],
)
def test_it_is_chosen_for_the_classes_of_the_literature(hypotheses, horizon, value, jobs):
    with xr.limits(jobs=jobs):
        solution = xr.minimax_regret(hypotheses, horizon, loss="absolute")
    assert (solution.method, solution.value) == ("search", Fraction(value))


@pytest.mark.parametrize(("hypotheses", "horizon"), [(C.experts(6), 20), (C.singletons(20), 14), (C.thresholds(3), 60)])
def test_symmetric_and_long_games_stay_with_the_sweep(hypotheses, horizon):
    assert xr.minimax_regret(hypotheses, horizon, loss="absolute").method == "sweep"


@pytest.mark.parametrize("seed", range(8))
def test_both_strategies_attain_the_value(seed):
    hypotheses = drawn(seed, 10, 4)
    solution = pickle.loads(pickle.dumps(search(hypotheses, 6)))
    assert xr.forced_regret(solution.adversary(), hypotheses, 6, loss="absolute").value == solution.value
    assert xr.learner_regret(solution.learner(), hypotheses, 6, loss="absolute").value == solution.value


@pytest.mark.parametrize("seed", range(4))
def test_its_positions_are_the_sweep_s(seed):
    hypotheses, history = drawn(seed, 10, 4), [(0, 1), (1, 0), (0, 0)]
    swept = xr.minimax_regret(hypotheses, 7, loss="absolute", method="sweep").at(history=history)
    found = search(hypotheses, 7).at(history=history)
    assert (found.value, found.best_moves) == (swept.value, swept.best_moves)


def test_the_adversary_of_a_game_too_large_to_sweep():
    solution = xr.minimax_regret(hypotheses := C.thresholds(63), 11, loss="absolute")
    assert xr.forced_regret(solution.adversary(), hypotheses, 11, loss="absolute").value == solution.value


@pytest.mark.parametrize("limit", [{"seconds": 0.3}, {"memory": "20MB"}])
def test_it_keeps_to_the_limits(limit):
    with xr.limits(**limit), pytest.raises(xr.TooLarge, match="searching the trees") as caught:
        xr.minimax_regret(C.intervals(12), 20, loss="absolute")
    assert 3 < caught.value.lower < caught.value.upper < 6


@pytest.mark.parametrize(("hypotheses", "horizon"), [(C.thresholds(3), 55), (xr.FiniteClass([[0], ["1/2"], [1]]), 3)])
def test_where_it_does_not_apply(hypotheses, horizon):
    with pytest.raises(xr.InvalidInput, match="does not apply"):
        search(hypotheses, horizon)
