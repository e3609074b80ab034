"""Every way of saving work, switched off, against the brute force and against the engine with all of them on."""

import random
from dataclasses import fields, replace
from fractions import Fraction
from math import comb

import pytest

import exactreg as xr
from exactreg.engine import replay, slices
from exactreg.engine.graphs import lattice as lattice_graph
from exactreg.engine.graphs import lattice_kernels
from exactreg.engine.graphs.thresholds import ThresholdGraph
from exactreg.games import game as games
from exactreg.games import logarithmic
from exactreg.games.cuts import ALL_CUTS, Cuts
from exactreg.games.regret import any_context
from exactreg.games.schedule import Design
from exactreg.games.solution import Solution, game_of
from exactreg.games.worst_design import worst_design
from exactreg.problem.losses import LOSSES

NONE = Cuts(*[False] * len(fields(Cuts)))
SWITCHED = {field.name: replace(ALL_CUTS, **{field.name: False}) for field in fields(Cuts)}
SWITCHED["experts-in-the-lattice"] = replace(NONE, cap=True, symmetry=True, merge_moves=True)


def smoothed(hypotheses, low):
    return xr.FiniteClass([[1 - low if cell else low for cell in row] for row in hypotheses.rows])


def random_class(seed, size, contexts, scale):
    generator = random.Random(seed)
    rows = [[Fraction(generator.randint(0, scale), scale) for _ in range(contexts)] for _ in range(size)]
    # With a constant, an equal and a mirrored column.
    return xr.FiniteClass([[*row, Fraction(1, 2), row[0], 1 - row[1]] for row in rows])


CLASSES = [
    xr.classes.experts(3),
    xr.classes.experts(4),
    xr.classes.singletons(4),
    xr.classes.thresholds(3),
    xr.classes.cube(2),
    xr.classes.intervals(3),
    smoothed(xr.classes.experts(3), Fraction(1, 4)),
    xr.FiniteClass.from_labels([[0, 1, 2], [1, 2, 2], [2, 0, 2], [0, 0, 2]]),
    random_class(1, 3, 2, 4),
    random_class(2, 3, 2, 2**61 - 1),
]


def values(cuts):
    for hypotheses in CLASSES:
        design = Design(tuple(random.Random(3).choices(range(len(hypotheses.contexts)), k=5)))
        for name, loss in LOSSES.items():
            if (name == "square" and hypotheses.labels > 2) or ("zero" in name and not hypotheses.is_deterministic):
                continue
            game = game_of(hypotheses, loss, any_context(hypotheses, 4), cuts)
            yield Solution.of(game, None).by_horizon
            yield Solution.of(game.on(design), None).value
            yield worst_design(game.on(any_context(hypotheses, 3)), None).value


@pytest.fixture(autouse=True)
def symmetry_in_small_games_too(monkeypatch):
    monkeypatch.setattr(games, "_FEW_HISTORIES", 0)
    monkeypatch.setattr(games, "_FEW_ROUNDS", 0)


@pytest.fixture(scope="module")
def uncut():
    return list(values(NONE))


@pytest.mark.parametrize("cuts", [ALL_CUTS, *SWITCHED.values()], ids=["none", *SWITCHED])
def test_switching_a_cut_off_changes_no_value(cuts, uncut):
    assert list(values(cuts)) == uncut


def test_the_lattice_of_likelihoods_agrees_where_it_is_chosen(monkeypatch, uncut):
    monkeypatch.setattr(logarithmic, "_LOOKUP_COST", 1e-9)
    assert list(values(ALL_CUTS)) == uncut


@pytest.mark.parametrize(("experts", "horizon"), [(2, 301), (3, 130), (4, 65), (5, 24), (6, 13), (7, 8)])
def test_ranked_experts_agree_with_the_stored_graph_in_the_general_kernel(experts, horizon):
    hypotheses = xr.classes.experts(experts)
    cuts = replace(ALL_CUTS, ranked=False, mean_of_two=False)
    stored = Solution.of(game_of(hypotheses, LOSSES["absolute"], any_context(hypotheses, horizon), cuts), None)
    assert xr.minimax_regret(hypotheses, horizon, loss="absolute").by_horizon == stored.by_horizon


def test_small_batches_on_two_threads_give_the_same_values(monkeypatch):
    hypotheses = xr.FiniteClass([["0.1", "0.7"], ["0.6", "0.2"], ["0.9", "0.4"]])

    def solve():
        return [
            xr.contextual_shtarkov_sum(hypotheses, 40).value,
            xr.shtarkov_sum(hypotheses, {0: 90, 1: 70}).value,
            xr.minimax_regret(xr.classes.experts(4), 70, loss="absolute").value,
        ]

    with xr.limits(jobs=1):
        whole = solve()
    monkeypatch.setattr(slices, "_BATCH", 20_000)
    monkeypatch.setattr(slices, "_WORTH_A_THREAD", 1000)
    with xr.limits(jobs=2):
        assert solve() == whole


@pytest.mark.parametrize("biases", [["1/4", "3/4"], [0, "0.3", "0.31", "0.5", 1], [0, 1], ["0.9", 1]])
def test_one_long_context_by_binary_splitting(biases):
    rounds, hypotheses = 600, xr.FiniteClass([[bias] for bias in biases])
    best = [max(p**k * (1 - p) ** (rounds - k) for (p,) in hypotheses.rows) for k in range(rounds + 1)]
    truth = sum(comb(rounds, k) * likelihood for k, likelihood in enumerate(best))
    assert xr.shtarkov_sum(hypotheses, {0: rounds}).value == truth
    low, high = xr.shtarkov_sum(hypotheses, {0: rounds}, digits=25).value.enclosure(25)
    assert low <= truth <= high


def test_square_loss_is_exact_while_short_and_enclosed_beyond():
    constants = xr.classes.cube(1)
    exact = xr.minimax_regret(constants, 16, loss="square").value.rational
    assert exact.denominator.bit_length() > 30_000
    long = xr.minimax_regret(constants, 60, loss="square")
    assert long.value.exact is None
    assert long.at_horizon(16) == exact
    low, high = xr.minimax_regret(constants, 60, loss="square", digits=40).at_horizon(16).enclosure(40)
    assert low <= exact <= high


def test_square_loss_stays_exact_where_it_does_not_grow():
    hypotheses = xr.classes.cube(8)
    assert xr.fixed_design_regret(hypotheses, range(8), loss="square").value == 2


@pytest.mark.parametrize("horizon", [4101, 4103])
def test_a_graph_whose_arrays_fill_up_at_different_times(horizon):
    """The stored graph grows by one state a round here, so that it meets every capacity exactly."""
    ranked = xr.minimax_regret(xr.classes.cube(1), horizon, loss="absolute", digits=10).value
    stored = xr.minimax_regret(xr.FiniteClass([[0.2], [0.7]]), horizon, loss="absolute", digits=10).value
    assert (2 * stored).decimal(10) == ranked.decimal(10)


def shuffled_thresholds(points):
    """With the rows in another order, a mirrored column, a repeated one and a constant one."""
    rows = [[1 - row[0], *row[1:], row[1], 1] for row in xr.classes.thresholds(points).rows]
    return xr.FiniteClass(random.Random(points).sample(rows, len(rows)))


@pytest.mark.parametrize("loss", ["absolute", "square", "deterministic-zero-one"])
@pytest.mark.parametrize(("points", "horizon"), [(3, 9), (4, 11), (6, 8)])
def test_ranked_thresholds_agree_with_the_stored_graph(points, horizon, loss):
    hypotheses = shuffled_thresholds(points)
    ranked = xr.minimax_regret(hypotheses, horizon, loss=loss)
    assert isinstance(ranked.game.plan(every_context=False).graph, ThresholdGraph)
    stored = game_of(hypotheses, LOSSES[loss], any_context(hypotheses, horizon), replace(ALL_CUTS, ranked=False))
    assert ranked.by_horizon == Solution.of(stored, None).by_horizon
    if points == 3 and "zero" not in loss:
        assert xr.forced_regret(ranked.adversary(), hypotheses, horizon, loss=loss).value == ranked.value


def test_a_class_with_as_many_splits_as_thresholds_is_not_taken_for_them():
    star = xr.FiniteClass([*xr.classes.singletons(4).rows, [0] * 4])
    assert not isinstance(xr.minimax_regret(star, 9, loss="absolute").game.plan(False).graph, ThresholdGraph)


@pytest.mark.parametrize("loss", ["absolute", "log"])
def test_a_strategy_that_keeps_few_layers_plays_the_same(monkeypatch, loss):
    def predictions():
        learner, generator = xr.minimax_regret(random_class(4, 3, 2, 5), 31, loss=loss).learner(), random.Random(0)
        for _ in range(31):
            yield learner.predict(context := generator.randrange(5))
            learner = learner.after(context, generator.randrange(2))

    whole = list(predictions())
    monkeypatch.setattr(replay, "_SMALL_BYTES", 0)
    assert list(predictions()) == whole


@pytest.mark.parametrize("large", [2**11, 2**13, 2**15, 2**17])
def test_every_array_has_room_before_the_kernel_writes(monkeypatch, large):
    expand = lattice_kernels.expand

    def checked(first, last, count, *arguments):
        states, phases, table, offsets, targets, shifts = arguments[-9:-3]
        moves = (last - first) * len(arguments[-12])
        assert min(len(states), len(phases), len(offsets) - 1, len(table) // 2) >= count + 2 * moves
        assert min(len(targets), len(shifts)) >= offsets[first] + moves
        return expand(first, last, count, *arguments)

    monkeypatch.setattr(lattice_graph, "_LARGE_BYTES", large)
    monkeypatch.setattr(lattice_graph, "_SLICE_CELLS", 2000)
    monkeypatch.setattr(lattice_kernels, "expand", checked)
    for denominator in (7, 2**61 - 1):
        assert xr.minimax_regret(random_class(5, 5, 3, denominator), 20, loss="absolute").value > 0
