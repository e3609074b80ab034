"""The games with random contexts, against their definitions."""

import math
import pickle
import random
from dataclasses import fields
from fractions import Fraction
from itertools import pairwise

import pytest
from reference import processes as literal

import exactreg as xr
from exactreg.games.catalogue.random_contexts import solve_random as solve
from exactreg.games.hidden.contexts.steps import GAMES
from exactreg.problem.cells import law_of

F, P = Fraction, xr.processes
THRESHOLDS = xr.classes.thresholds(2)
REAL = xr.FiniteClass([["1/4", 1], ["2/3", "1/2"], [0, "1/2"]])
THREE_LABELS = xr.FiniteClass.from_labels([[0, 1], [1, 1], [2, 0]])
WITH_A_CONSTANT = xr.FiniteClass([["1/3", 0], ["1/3", 1]])
A, B = [F(1, 4), F(3, 4)], [F(2, 3), F(1, 3)]


def changing_once(state, past):
    present, left = state or (None, 2)
    return [(law, (law, left - (law is not present))) for law in (A, B) if left or law is present]


def processes(horizon):
    """Each process beside all the laws that it stands for."""
    rounds = [A, [1, 0], B][:horizon]
    table = {(0, 1, 1)[:horizon]: F(1, 2), (0, 0, 1)[:horizon]: F(1, 3), (1, 0, 0)[:horizon]: F(1, 6)}
    corners = [([F(3, 8), F(5, 8)], None), ([0, 1], None)]
    return {
        "iid": (P.iid(A), [literal.independent([A] * horizon)]),
        "product": (P.product(rounds), [literal.independent(rounds)]),
        "explicit": (P.explicit(table), [table]),
        "markov": (
            P.markov(B, [A, [1, 0]]),
            literal.laws_of(lambda state, past: [([A, [1, 0]][past[-1]] if past else B, None)], horizon),
        ),
        "smooth": (P.smooth(A, "2/3"), literal.laws_of(lambda state, past: corners, horizon)),
        "changing": (P.changing([A, B], 1), literal.laws_of(changing_once, horizon)),
        "one_of": (P.one_of([P.iid(A), P.iid(B)]), [literal.independent([law] * horizon) for law in (A, B)]),
    }


def table_of(hypotheses):
    return [list(map(law_of, row)) for row in hypotheses.rows]


def literal_regret(learner, game, hypotheses, laws, loss):
    def predict(xs, ys):
        present = learner
        for x, y in zip(xs, ys):
            present = present.after(x, y)
        return law_of(present.predict(xs[-1]))

    return literal.worst(game, table_of(hypotheses), laws, loss, hypotheses.labels, predict, max)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("name", processes(2))
def test_absolute_loss_against_the_literal_programme(game, name):
    for hypotheses, horizon in [(THRESHOLDS, 3), (REAL, 2), (THREE_LABELS, 2), (WITH_A_CONSTANT, 2)]:
        horizon = 2 if name in ("smooth", "changing") else horizon
        process, laws = processes(horizon)[name]
        solution = solve(game, hypotheses, horizon, "absolute", process, None)
        expected = literal.minimax(game, table_of(hypotheses), laws, "absolute", hypotheses.labels)
        assert float(solution.value) == pytest.approx(expected, abs=1e-9)
        assert solution.value == literal_regret(solution.learner(), game, hypotheses, laws, "absolute")


@pytest.mark.parametrize("game", GAMES)
def test_a_loss_matrix_against_the_literal_programme(game):
    matrix = [[0, 1], [2, 0], [0.25, 0.5]]
    for process, laws in map(processes(2).get, ("iid", "one_of")):
        value = solve(game, THREE_LABELS, 2, xr.Loss(matrix), process, None).value
        assert float(value) == pytest.approx(literal.minimax(game, table_of(THREE_LABELS), laws, matrix, 2), abs=1e-9)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize(
    ("hypotheses", "loss"), [(REAL, "log"), (REAL, "square"), (THREE_LABELS, "log"), (THREE_LABELS, "brier")]
)
def test_under_curved_losses_the_learner_attains_the_enclosure(game, hypotheses, loss):
    for process, laws in map(processes(2).get, ("markov", "one_of")):
        solution = solve(game, hypotheses, 2, loss, process, None)
        middle = float(solution.value.enclosure(8)[0])
        attained = literal_regret(solution.learner(), game, hypotheses, laws, loss)
        assert float(attained) == pytest.approx(middle, rel=1e-8)
        evaluated = xr.learner_expected_regret(solution.learner(), hypotheses, 2, loss=loss, process=process, game=game)
        assert float(evaluated.value) == pytest.approx(float(attained), rel=1e-13)


def overlap(first, second):
    (a, b), (c, d) = first.bounds(40), second.bounds(40)
    return max(a, c) <= min(b, d)


@pytest.mark.parametrize("loss", ["absolute", "log", "square"])
def test_point_masses_give_the_fixed_design_and_sequential_values(loss):
    design = P.explicit({(1, 0, 1): 1})
    for hypotheses in (THRESHOLDS, REAL):
        for game in ("hybrid", "worst-case", "oblivious"):
            fixed = solve(game, hypotheses, 3, loss, design, None).value
            assert overlap(fixed, xr.fixed_design_regret(hypotheses, [1, 0, 1], loss=loss).value)
        for game in GAMES[:3]:
            free = solve(game, hypotheses, 3, loss, P.adversarial(), None).value
            assert overlap(free, xr.minimax_regret(hypotheses, 3, loss=loss).value)


@pytest.mark.parametrize("loss", ["absolute", "log", "brier"])
def test_the_engine_agrees_with_the_programme(loss):
    """One law written in two ways hides nothing, but looks as if it did."""
    for hypotheses in (REAL, THREE_LABELS):
        disguised = P.one_of([P.iid(A), P.markov(A, [A, A])])
        values = (
            xr.hybrid_regret(hypotheses, 3, loss=loss, process=process).value for process in (P.iid(A), disguised)
        )
        assert overlap(*values)


def test_the_games_are_in_order_on_random_classes():
    chance = random.Random(3)
    for _ in range(12):
        hypotheses = xr.FiniteClass([[F(chance.randint(0, 2), 2) for _ in range(3)] for _ in range(3)])
        process = P.iid(chance.sample(["1/2", "1/3", "1/6"], 3))
        values = {game: solve(game, hypotheses, 3, "absolute", process, None).value for game in GAMES}
        chain = [*map(values.get, ("oblivious", "hybrid", "worst-case"))]
        assert all(a <= b for a, b in pairwise([*chain, xr.minimax_regret(hypotheses, 3, loss="absolute").value]))
        assert values["average-case"] <= values["worst-case"]


@pytest.mark.parametrize("cut", [field.name for field in fields(xr.Reductions)])
def test_no_cut_changes_a_hybrid_value(cut):
    twins = xr.FiniteClass([[0, 1, 0, 1], [1, 0, 1, 1], [1, 0, 0, 1]])
    for hypotheses, process in [
        (xr.classes.singletons(3), "iid:1/2,1/4,1/4"),
        (xr.classes.singletons(3), "smooth:1/2:uniform"),
        (xr.classes.singletons(3), "markov:uniform:1,0,0;0,1,0;0,0,1"),
        (xr.classes.experts(3), "uniform"),
        (xr.classes.experts(4), "uniform"),
        (xr.classes.experts(2), "iid:1/2,1/3,1/6,0"),
        (twins, "iid:0.1,0.2,0.3,0.4"),
    ]:
        for loss in ("absolute", "log"):
            cuts = xr.Reductions(), xr.Reductions(**{cut: False})
            assert overlap(*(solve("hybrid", hypotheses, 5, loss, process, None, own).value for own in cuts))


@pytest.mark.parametrize("loss", ["absolute", "square"])
def test_the_computed_graph_of_experts_agrees_with_the_stored_one(loss):
    soft = xr.FiniteClass([["1/4", "1/4"], ["3/4", "1/4"]])
    for hypotheses, horizon in [(soft, 9), *((xr.classes.experts(k), 28 // k * 2 - 5) for k in (2, 3, 4, 5))]:
        computed, stored = (
            solve("hybrid", hypotheses, horizon, loss, "uniform", 30, method=graph) for graph in ("experts", "lattice")
        )
        assert all(map(overlap, computed.by_horizon, stored.by_horizon))
    hypotheses = xr.classes.experts(3)
    solution, laws = solve("hybrid", hypotheses, 2, loss, "uniform", None), [literal.independent([[F(1, 8)] * 8] * 2)]
    assert solution.value == literal_regret(solution.learner(), "hybrid", hypotheses, laws, loss)


@pytest.mark.parametrize("law", [A, ["0.123456789012", "0.876543210988"]])
@pytest.mark.parametrize("loss", ["absolute", "square", "deterministic-zero-one"])
def test_long_exact_values_lie_in_their_enclosures(law, loss):
    for hypotheses in (THRESHOLDS, THREE_LABELS)[: 1 if loss == "square" else 2]:
        horizon = 5 if loss == "square" else 30
        exact, rough = (
            xr.hybrid_regret(hypotheses, horizon, loss=loss, process=P.iid(law), digits=d) for d in (None, 9)
        )
        low, high = rough.value.enclosure(9)
        assert exact.value.is_exact and low <= exact.value <= high
        assert exact.by_horizon[3] == xr.hybrid_regret(hypotheses, 3, loss=loss, process=P.iid(law)).value


def test_the_kernel_for_log_loss_agrees_with_balls():
    extreme = xr.FiniteClass([["1e-9", "1/2"], ["0.999", 0], ["1/2", 1]])
    for hypotheses in (THRESHOLDS, REAL, THREE_LABELS, extreme):
        *kernels, balls = (
            xr.hybrid_regret(hypotheses, 7, loss="log", process=P.iid(B), digits=d) for d in (5, 15, 60, 150)
        )
        for solution in kernels:
            low, high = solution.value.bounds(200)
            assert low <= balls.value <= high


def test_known_values():
    def value(game, loss, process, digits=None):
        return solve(game, THRESHOLDS, 2, loss, process, digits).value

    assert [value(game, "absolute", "uniform") for game in GAMES[:2]] == [F(5, 8), F(3, 4)]
    assert [value(game, "absolute", "smooth:2/3:uniform") for game in GAMES[:2]] == [F(11, 16), F(3, 4)]
    assert value("hybrid", "log", "uniform").text() == "log(1 + sqrt(2))"
    assert value("worst-case", "log", "uniform", 18).decimal(18) == (xr.Value(8).log() / 2).decimal(18)
    assert value("worst-case", "absolute", "unknown-iid") == F(3, 4)
    low, high = value("hybrid", "absolute", "unknown-iid").enclosure(8)
    assert low <= 1 - xr.Value(2) ** F(1, 2) / 4 <= high


def test_the_target_instance():
    solution = xr.expected_worst_case_regret(xr.classes.thresholds(3), 6, loss="absolute", process="iid:1/2,1/3,1/6")
    assert solution.value == F(527369, 373248)


def test_row_generation_and_folding_change_nothing():
    """With fair labels the game would be swept, and no programme solved."""
    generated, whole = (
        xr.oblivious_regret(THRESHOLDS, 4, loss="absolute", process="uniform", reductions=reductions)
        for reductions in (xr.Reductions(mean_of_two=False, prune=on, symmetry=on) for on in (True, False))
    )
    assert generated.method == "programme" and generated.value == whole.value


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("loss", ["absolute", "log"])
def test_a_learners_worst_law_is_enclosed(game, loss):
    def learner(history, x):
        return F(1 + x + sum(y for _, y in history), 4 + len(history))

    def at(p):
        laws = [literal.independent([[p, 1 - p]] * 3)]
        return literal.worst(game, table_of(THRESHOLDS), laws, loss, 2, predict, max)

    def predict(xs, ys):
        return law_of(learner(list(zip(xs, ys)), xs[-1]))

    found = xr.learner_expected_regret(learner, THRESHOLDS, 3, loss=loss, process="unknown-iid", game=game)
    low, high = found.value.enclosure(8)
    assert at(found.witness[0]) >= low - 1e-12
    assert max(at(F(k, 16)) for k in range(17)) <= high + 1e-12


def test_an_unknown_law_that_is_cut_short_still_gives_true_bounds():
    value = xr.hybrid_regret(THRESHOLDS, 2, loss="absolute", process=P.unknown_iid(), digits=1).value
    assert not value.is_exact and value.bounds()[0] < 1 - math.sqrt(2) / 4 < value.bounds()[1]
    with pytest.raises(xr.Undecided):
        value.evalf(8)


def test_given_learners():
    def regret(learner, loss, horizon=2, game="worst-case"):
        return xr.learner_expected_regret(learner, THRESHOLDS, horizon, loss=loss, process="uniform", game=game).value

    assert regret(lambda history, x: 0, "log").is_infinite
    assert regret(lambda history, x: "1/2", "log").text() == "log(4)"
    assert regret(lambda history, x: 0, "deterministic-zero-one") == 2
    assert regret(lambda history, x: "1/sqrt(2)", "absolute", 1).decimal(12) == "0.707106781187"
    long = xr.hybrid_regret(THRESHOLDS, 14, loss="absolute", process="uniform")
    assert regret(long.learner(), "absolute", 14, "hybrid") == long.value


@pytest.mark.parametrize("game", GAMES)
def test_results_pickle_and_trivial_games_are_zero(game):
    for loss in ("absolute", "log"):
        solution = solve(game, THRESHOLDS, 2, loss, "uniform", None)
        assert pickle.loads(pickle.dumps(solution)).learner().predict(0) == solution.learner().predict(0)
        assert solution.by_horizon[0] == 0
        for process in ("uniform", "unknown-iid"):
            assert solve(game, xr.FiniteClass([["1/3", 1]]), 2, loss, process, None).value == 0
        late = solve(game, WITH_A_CONSTANT, 2, loss, "markov:1,0:0,1;0,1", 8)
        assert late.at_horizon(1) == 0 < late.value


@pytest.mark.parametrize(("laws", "dimension", "horizon"), [(1, 1, 5), (2, 1, 5), (1, 3, 4), (2, 2, 4), (3, 1, 2)])
def test_theorem_8_5_forces_what_it_says(laws, dimension, horizon):
    hard = xr.adversaries.changing_thresholds(laws, dimension, horizon)
    assert hard.value == literal.forced_by_changes(laws, dimension, horizon)
    assert xr.vc_dimension(hard.hypotheses).value == dimension
    value = xr.expected_worst_case_regret(hard.hypotheses, horizon, loss="absolute", process=hard.process).value
    assert hard.value <= value
