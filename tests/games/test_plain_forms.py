"""Games that are solved, and played, through a smaller form: against literal backward induction and the full game."""

import pickle
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from reference import games as literal
from reference import mistakes as literal_mistakes

import exactreg as xr
from exactreg.engine.graphs import lattice as lattice_graph
from exactreg.engine.graphs import lattice_kernels
from exactreg.games.compiled import settling

FULL = xr.Reductions(plain_labels=False)
ZERO_ONE = "deterministic-zero-one"


def guessing(stake, labels):
    return xr.Loss([[stake * (action != label) for label in range(labels)] for action in range(labels)])


def renamed(seed):
    """A class of labels, which may leave one unused, and a loss that is a multiple of absolute loss."""
    generator = random.Random(seed)
    labels, used = [(2, (0, 1)), (3, (0, 2)), (3, (1, 2)), (4, (0, 1, 3))][seed % 4]
    rows = [[generator.choice(used) for _ in range(3)] for _ in range(4)]
    hypotheses = xr.FiniteClass.from_labels(rows, labels=labels, contexts=["u", "v", "w"])
    stake = [Fraction(2), Fraction(1, 3), None][seed % 3]
    return hypotheses, guessing(stake, labels) if stake else "absolute", stake or 1


def overlap(first, second):
    (low, high), (other_low, other_high) = first.bounds(), second.bounds()
    return max(low, other_low) <= min(high, other_high) and high - low < 1e-6


@pytest.mark.parametrize("seed", range(12))
def test_a_renamed_game_has_optimal_strategies(seed):
    H, loss, stake = renamed(seed)
    ours, full = (xr.minimax_regret(H, 3, loss=loss, reductions=on) for on in (xr.Reductions(), FULL))
    assert ours.value == stake * literal.minimax_regret(H.rows, 3, "absolute", literal.remembered_game_value)
    assert ours.by_horizon == full.by_horizon
    assert xr.learner_regret(pickle.loads(pickle.dumps(ours)).learner(), H, 3, loss=loss).value == ours.value
    assert xr.forced_regret(ours.adversary(), H, 3, loss=loss).value == ours.value
    for history in product(product("uw", range(H.labels)), repeat=2):
        for played in (history[:1], history):
            assert ours.at(history=played).moves == full.at(history=played).moves
    assert ours.summary() == full.summary()
    worst = [xr.worst_design_regret(H, 4, loss=loss, reductions=on) for on in (xr.Reductions(), FULL)]
    assert worst[0].value == worst[1].value
    assert xr.learner_regret(worst[0].learner(), H, design=worst[0].design, loss=loss).value == worst[1].value


@pytest.mark.parametrize("seed", range(6))
def test_a_renamed_game_with_an_unknown_horizon(seed):
    H, loss, stake = renamed(seed)
    horizon = xr.geometric("4/5")
    ours, full = (xr.minimax_regret(H, horizon, loss=loss, digits=7, reductions=on) for on in (xr.Reductions(), FULL))
    assert overlap(ours.value, full.value)
    for label in range(H.labels):
        assert overlap(ours.at(history=[("v", label)]).value, full.at(history=[("v", label)]).value)
    assert overlap(*(each.at(losses=[0, "1/2", 1, 0][: len(H)]).value for each in (ours, full)))
    remembering = xr.SequentialClass([lambda seen, row=row: row[seen[-1]] for row in H.rows], [0, 1, 2])
    anytime = xr.anytime_constant(H, 3, loss=loss, rate="t")
    assert overlap(anytime.value, stake * xr.anytime_constant(remembering, 3, loss="absolute", rate="t").value)
    assert xr.learner_regret(anytime.learner(), H, 3, loss=loss).value < 3 * anytime.value + Fraction(1, 10**9)


@pytest.mark.parametrize(("labels", "loss"), [(2, guessing(3, 2)), (3, "absolute"), (3, guessing(Fraction(1, 2), 3))])
def test_a_renamed_game_keeps_its_quick_methods(labels, loss):
    experts = xr.FiniteClass.from_labels(xr.classes.experts(3).rows, labels=labels)
    assert xr.minimax_regret(experts, xr.geometric("1/2"), loss=loss).graph == "experts"
    assert xr.anytime_constant(experts, 5, loss=loss).graph == "experts"
    H = xr.FiniteClass.from_labels(xr.classes.random_binary(6, 4).rows, labels=labels)
    searched = xr.minimax_regret(H, 3, loss=loss, method="search")
    assert searched.value == xr.minimax_regret(H, 3, loss=loss, reductions=FULL).value
    assert xr.learner_regret(searched.learner(), H, 3, loss=loss).value == searched.value
    assert xr.forced_regret(searched.adversary(), H, 3, loss=loss).value == searched.value


@pytest.mark.parametrize("seed", range(1, 4))
def test_an_unused_label_against_a_learner_that_names_one(seed):
    H = renamed(seed)[0]
    solution = xr.minimax_regret(H, 3, loss=ZERO_ONE)
    assert solution.value == literal.minimax_regret(H.rows, 3, ZERO_ONE, literal.remembered_game_value)
    assert xr.learner_regret(solution.learner(), H, 3, loss=ZERO_ONE).value == solution.value


@pytest.mark.parametrize("cells", [("1/10", "9/10"), ("1/3", "3/4"), (0, "2/7")])
def test_a_class_with_two_cells(cells):
    H = xr.FiniteClass([[cells[int(bit)] for bit in row] for row in xr.classes.random_binary(5, 3, seed=1).rows])
    solution = xr.minimax_regret(H, 3, loss="absolute")
    assert solution.value == literal.minimax_regret(H.rows, 3, "absolute", literal.remembered_game_value)
    assert xr.learner_regret(solution.learner(), H, 3, loss="absolute").value == solution.value
    design = [0, 1, 2, 1]
    assert xr.fixed_design_regret(H, design, loss="absolute").value == literal.fixed_design_regret(
        H.rows, design, "absolute"
    )
    ours, full = (
        xr.hybrid_regret(H, 3, loss="absolute", process="uniform", reductions=r) for r in (xr.Reductions(), FULL)
    )
    assert ours.value == full.value


@pytest.mark.parametrize("loss", ["absolute", "square", ZERO_ONE])
@pytest.mark.parametrize("seed", range(4))
def test_hypotheses_that_agree_on_the_rest_of_a_design(seed, loss):
    generator = random.Random(seed)
    cells = [0, 1] if loss == ZERO_ONE else [0, Fraction(1, 3), 1]
    H = xr.FiniteClass([[generator.choice(cells) for _ in range(4)] for _ in range(9)])
    design = [generator.randrange(4) for _ in range(7)]
    solution = xr.fixed_design_regret(H, design, loss=loss, method="lattice")
    assert solution.value == literal.fixed_design_regret(H.rows, design, loss, literal.remembered_game_value)
    assert xr.learner_regret(solution.learner(), H, design=design, loss=loss).value == solution.value
    if loss != ZERO_ONE:  # there the adversary must see the prediction
        assert xr.forced_regret(solution.adversary(), H, 7, loss=loss).value == solution.value


def test_thresholds_in_order():
    """The best threshold is where a fair walk of the labels is lowest, so the regret is the mean of its depth."""
    points, depths = 60, {0: Fraction(1)}
    for _ in range(points):
        before, depths = depths, dict.fromkeys(range(points + 1), Fraction(0))
        for depth, step in product(before, (-1, 1)):
            if before[depth]:
                depths[max(0, depth + step)] += before[depth] / 2
    found = xr.fixed_design_regret(xr.classes.thresholds(points), list(range(points)), loss="absolute")
    assert found.value == sum(depth * chance for depth, chance in depths.items())


@pytest.mark.parametrize("rows", [[["1/3"], ["3/4"]], [["1/10", 1], ["4/5", "1/2"]]])
def test_a_band_of_gaps_encloses_the_value_however_narrow(rows):
    """With few bits the band is narrow, and its edges decide the enclosure."""
    H = xr.FiniteClass(rows)
    full = xr.minimax_regret(H, 400, loss="square", method="sweep", digits=20)
    for bits in (1, 20):
        low, high = settling.once_settled(full.later.strategy().table, bits).bounds
        assert float(high - low) < 2**-bits
        assert xr.Value(low) <= full.value <= xr.Value(high)


@pytest.mark.parametrize("loss", ["absolute", "square"])
def test_a_position_between_the_losses_of_the_class(loss):
    H, losses = xr.classes.experts(2), [Fraction(1, 3), Fraction(6, 7)]

    def value(own, left):
        if not left:
            return -min(own)
        later = ([value([own[h] + (H.rows[h][x] != y) for h in (0, 1)], left - 1) for y in (0, 1)] for x in range(4))
        return max(literal.round_value(loss, following) for following in later)

    assert xr.minimax_regret(H, 3, loss=loss).at(losses=losses, rounds_left=3).value == value(losses, 3) + min(losses)


@pytest.mark.parametrize(("seed", "budget"), [(0, 0), (1, 0), (2, 1)])
def test_bandit_feedback_with_two_labels(seed, budget):
    H = xr.classes.experts(3) if budget else xr.classes.random_binary(7, 4, seed=seed)
    rows = [tuple(map(int, row)) for row in H.rows]
    assert xr.mistake_bound(H, budget, feedback="bandit").value == literal_mistakes.bandit(rows, 2, budget)


def test_wide_states_have_room_before_the_kernel_writes(monkeypatch):
    """Their arrays start short, and that of the offsets then falls behind the others."""
    expand = lattice_kernels.expand

    def checked(first, last, count, *arguments):
        states, phases, _, offsets = arguments[-9:-5]
        assert min(len(states), len(phases), len(offsets) - 1) >= count + 2 * (last - first)
        return expand(first, last, count, *arguments)

    monkeypatch.setattr(lattice_kernels, "expand", checked)
    machine = lattice_graph.Machine(np.array([0, 1]), np.array([0]), np.zeros((1, 2), int))
    for width in (1300, 2600, 9000):
        vectors = np.zeros((1, 2, width, 1), np.int64)
        vectors[0, 1, 0] = 1
        graph = lattice_graph.LatticeGraph(vectors, machine, 400, lattice_graph.Shape(True, True))
        assert set(graph.coordinates(400, 0, graph.size(400))[:, 0, 0]) == set(range(401))


@pytest.mark.parametrize("loss", ["absolute", "square", xr.Loss([[0, 2], [1, 0]])])
@pytest.mark.parametrize("H", [xr.classes.experts(3), xr.classes.random_real(3, 3, steps=4)])
def test_a_summary_counts_what_the_positions_show(H, loss):
    """Each state is met by every history that leads to it, and counted once."""
    solution, optimal = xr.minimax_regret(H, 3, loss=loss), {}
    summary = solution.summary()
    shown = [x for x in H.contexts if not summary.by_ranks or len({row[x] for row in H.rows}) > 1]
    for t in range(3):
        for history in product(product(shown, (0, 1)), repeat=t):
            at = solution.at(history=history)
            if summary.by_ranks:
                state = tuple(sorted(min(gap, 3 - t) for gap in at.state))
                optimal[t, state] = {at.ranks(x) for x in at.best_moves}
            else:
                optimal[t, at.state] = set(at.best_moves)
    assert summary.states == len(optimal)
    for move, counts in summary.moves.items():
        assert counts.optimal == sum(move in best for best in optimal.values())


def test_a_refusal_says_whose_reach_it_gives():
    with xr.limits(memory="300MB"):
        with pytest.raises(xr.TooLarge, match=r"would fit.*; that is for a sweep, and branch and bound"):
            xr.minimax_regret(xr.classes.thresholds(12), 100, loss="absolute")
        with pytest.raises(xr.TooLarge, match=r"would fit(?!.*branch)"):
            xr.minimax_regret(xr.classes.thresholds(12), 100, loss="square")
        with pytest.raises(xr.TooLarge, match=r"would fit(?!.*branch)"):
            xr.minimax_regret(xr.classes.thresholds(2), 10**5, loss="absolute")
