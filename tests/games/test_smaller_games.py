"""The reductions of labels and of the last round, and games that settle, against literal backward induction."""

import random
from fractions import Fraction
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest

import exactreg as xr
from exactreg.games.reductions.last_round import last_moves

FULL = xr.Reductions(plain_labels=False, prune=False)


def absolute_round(following):
    supports = (s for size in range(1, len(following) + 1) for s in combinations(following, size))
    return max(1 + Fraction(sum(s) - 1, len(s)) for s in supports)


def square_round(following):
    p = min(1, max(0, Fraction(1 + following[1] - following[0], 2)))
    return max(p * p + following[0], (1 - p) ** 2 + following[1])


def literal(rows, offers, loss, labels, solve_round):
    @cache
    def value(t, losses):
        if t == len(offers):
            return -min(losses)

        def after(x, y):
            return value(t + 1, tuple(own + loss(row[x], y) for own, row in zip(losses, rows)))

        return max(solve_round([after(x, y) for y in range(labels)]) for x in offers[t])

    return value(0, (0,) * len(rows))


def laws_without(unused, labels, seed):
    generator = random.Random(seed)

    def law():
        weights = [0 if y == unused else generator.randint(1, 4) ** 2 for y in range(labels)]
        return tuple(Fraction(weight, sum(weights)) for weight in weights)

    return [[law(), law()] for _ in range(3)]


@pytest.mark.parametrize(("unused", "labels"), [(0, 3), (1, 3), (2, 3), (1, 4)])
def test_an_unused_label(unused, labels):
    H = xr.FiniteClass(rows := laws_without(unused, labels, seed=unused))
    rules = (lambda law, y: 1 - law[y]), labels, absolute_round
    assert xr.minimax_regret(H, 3, loss="absolute").value == literal(rows, [[0, 1]] * 3, *rules)
    assert xr.fixed_design_regret(H, [1, 0, 1], loss="absolute").value == literal(rows, [[1], [0], [1]], *rules)
    paths = product(range(labels), repeat=2)
    assert xr.shtarkov_sum(H, [0, 1]).value == sum(max(row[0][a] * row[1][b] for row in rows) for a, b in paths)
    for loss in ("absolute", "log", "brier"):
        assert xr.minimax_regret(H, 3, loss=loss).value == xr.minimax_regret(H, 3, loss=loss, method="explore").value
    ours, full = (
        xr.hybrid_regret(H, 3, loss="absolute", process="uniform", reductions=r) for r in (xr.Reductions(), FULL)
    )
    assert ours.value == full.value


def test_experts_keep_their_graph_and_their_own_labels():
    experts = xr.classes.experts(3)
    three = xr.FiniteClass.from_labels([[2 * int(cell) for cell in row] for row in experts.rows], labels=3)
    for H, loss in (
        (experts, xr.Loss([[0, 1], [1, 0]])),
        (three, "absolute"),
        (three, xr.Loss(1 - np.eye(3, dtype=int))),
    ):
        solution = xr.minimax_regret(H, 12, loss=loss)
        assert (solution.graph, solution.value) == ("experts", Fraction(7509, 4096))
        assert solution.by_horizon == xr.minimax_regret(H, 12, loss=loss, reductions=FULL).by_horizon
        short = xr.minimax_regret(H, 3, loss=loss)
        assert xr.learner_regret(short.learner(), H, 3, loss=loss).value == short.value


@pytest.mark.parametrize("matrix", [[[0, 2], [1, 0]], [[0, 1, 1], [1, 0, 1]], [[0, 1, 3], [1, 0, 0]]])
def test_other_matrices_are_not_absolute_loss(matrix):
    assert xr.Loss(matrix).stake is None


@pytest.mark.parametrize("seed", range(5))
def test_the_last_moves_include_a_best_one_from_every_state(seed):
    cells = np.random.default_rng(seed).integers(0, 21, (60, 3))
    losses = np.stack([cells**2, (20 - cells) ** 2], axis=1)
    kept = last_moves(losses)
    assert len(kept) < 25
    for state in product((0, 50, 300), repeat=3):
        values = [square_round([Fraction(-int(n), 400) for n in move]) for move in (losses + state).min(axis=2)]
        assert max(values[move] for move in kept) == max(values)


@pytest.mark.parametrize("steps", [50, 10**12])
def test_a_short_game_on_many_contexts(steps):
    H = xr.classes.random_real(2, 70, steps=steps, seed=3)
    solution = xr.minimax_regret(H, 2, loss="square")
    for T, value in enumerate(solution.by_horizon):
        assert value == literal(H.rows, [range(70)] * T, lambda p, y: (p - y) ** 2, 2, square_round)


@pytest.mark.parametrize("loss", ["square", "absolute", xr.Loss([[0, 3], [1, 0]])])
def test_a_shorter_last_round_changes_no_value(loss):
    for size, contexts, T in ((2, 100, 3), (3, 300, 2)):
        H = xr.classes.random_real(size, contexts, steps=30, seed=size)
        assert xr.minimax_regret(H, T, loss=loss).value == xr.minimax_regret(H, T, loss=loss, method="lattice").value


@pytest.mark.parametrize(
    ("rows", "loss"),
    [
        ([["1/4"], ["3/4"]], "square"),
        ([[0, 1], ["2/3", "1/3"]], "square"),
        ([["9/20"], ["11/20"]], "square"),  # which has not settled
        ([[(1, 0, 0)], [(0, "1/2", "1/2")]], "brier"),
    ],
)
def test_a_game_that_settles_agrees_with_the_full_sweep(rows, loss):
    ours, full = (xr.minimax_regret(xr.FiniteClass(rows), 1500, loss=loss, method=m) for m in (None, "sweep"))
    for T in (1500, 700, 40):
        (low, high), (full_low, full_high) = (each.at_horizon(T).bounds() for each in (ours, full))
        assert max(low, full_low) <= min(high, full_high)
        assert ours.at_horizon(T).decimal(15) == full.at_horizon(T).decimal(15)


def test_two_constants_for_very_long():
    solution = xr.minimax_regret(xr.FiniteClass([["1/4"], ["3/4"]]), 10**5, loss="square")
    assert solution.value.decimal(15) == "0.327792757465539"
