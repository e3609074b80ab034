import pickle
import random
from fractions import Fraction as F

import pytest
from reference import noise as reference

import exactreg as xr
from exactreg.games.hidden.noisy.frontier import FrontierSolution
from exactreg.games.hidden.noisy.moves import NoisyGame
from exactreg.games.hidden.noisy.tree import TreeSolution

noise, classes = xr.noise, xr.classes
CONSTANTS = classes.cube(1)


def random_law(generator, size):
    weights = [generator.choice([0, 1, 1, 2, 5]) for _ in range(size)]
    weights[generator.randrange(size)] += 1
    return [F(weight, sum(weights)) for weight in weights]


def random_instance(seed):
    """Kernels with and without symmetry, with impossible observations, and with more observations than labels."""
    generator = random.Random(seed)
    labels, width = generator.choice([(2, 2), (2, 3), (3, 2)])
    size = generator.choice([2, 3]) if width == 2 else 2
    rows = [[generator.randrange(labels) for _ in range(width)] for _ in range(generator.randint(2, 4))]

    def part():
        laws = [[random_law(generator, size) for _ in range(generator.randint(1, 3))] for _ in range(labels)]
        return noise.polytope(laws)

    levels = [noise.randomized_response(generator.choice([0, "1/2"]), labels) for _ in range(width)]
    kernels = [part(), noise.by_context([part() for _ in range(width)]), noise.by_context(levels)]
    kernel = [*kernels, noise.randomized_response("2/5", labels)][seed % 4]
    return xr.FiniteClass.from_labels(rows, labels=labels), kernel


SYMMETRIC = [
    (classes.singletons(3), noise.massart("1/5")),
    (classes.cube(2), noise.fixed([["3/4", "1/4"], [0, 1]])),
    (classes.cube(2), noise.by_context([noise.massart("1/3"), noise.massart("1/10")])),
    (classes.experts(2), noise.massart("1/4")),
    (xr.FiniteClass.from_labels([[0], [1], [2]]), noise.randomized_response("1/2", 3)),
    (xr.FiniteClass.from_labels([[0], [1], [2]]), noise.fixed([[0.7, 0.3, 0], [0, 0.7, 0.3], [0.3, 0, 0.7]])),
    (classes.thresholds(2), noise.tsybakov(3, "1/2")),
    (xr.FiniteClass([[0, 0], [1, 0]]), noise.tsybakov(2, "1/2")),
]
INSTANCES = [*SYMMETRIC, *map(random_instance, range(16))]


def literal(hypotheses, horizon, kernel):
    return hypotheses.codes.tolist(), hypotheses.labels, kernel.schedules(hypotheses, horizon), horizon


@pytest.fixture(params=["programme", "frontier"])
def method(request):
    return request.param


def test_two_constants(method):
    values = [xr.minimax_risk(CONSTANTS, T, noise.massart("1/4"), method=method).value for T in range(7)]
    assert values == [0, F(1, 2), F(3, 4), 1, F(37, 32), F(21, 16), F(725, 512)]


@pytest.mark.parametrize(("hypotheses", "kernel"), INSTANCES)
def test_the_risk_its_learner_and_its_prior_match_the_definition(hypotheses, kernel, method):
    game = NoisyGame(hypotheses, 3, kernel.schedules(hypotheses, 3))
    risk = xr.minimax_risk(hypotheses, 3, kernel, method=method if game.is_steady and game.moves else None)
    assert float(risk.value) == pytest.approx(reference.risk(*literal(hypotheses, 3, kernel)), abs=1e-7)
    assert xr.learner_risk(risk.learner(), hypotheses, 3, kernel).value == risk.value
    assert sum(risk.prior) == 1 and min(risk.prior) >= 0
    assert float(risk.value) == pytest.approx(reference.risk(*literal(hypotheses, 3, kernel), risk.prior), abs=1e-7)


@pytest.mark.parametrize(("hypotheses", "kernel"), INSTANCES[:14])
@pytest.mark.parametrize("mistakes", [0, 1])
def test_the_tail_its_learner_and_its_prior_match_the_definition(hypotheses, kernel, mistakes):
    tail = xr.mistake_tail(hypotheses, 3, kernel, mistakes)
    game = *literal(hypotheses, 3, kernel), mistakes
    assert float(tail.value) == pytest.approx(reference.tail(*game), abs=1e-7)
    assert xr.learner_mistake_tail(tail.learner(), hypotheses, 3, kernel, mistakes).value == tail.value
    if mistakes:
        assert float(tail.value) == pytest.approx(reference.tail(*game, tail.prior), abs=1e-7)


@pytest.mark.parametrize(("hypotheses", "horizon"), [(CONSTANTS, 9), (classes.thresholds(2), 5), (classes.cube(2), 4)])
def test_the_two_methods_agree_exactly_on_longer_games(hypotheses, horizon):
    game = NoisyGame(hypotheses, horizon, noise.massart("1/5").schedules(hypotheses, horizon))
    assert FrontierSolution(game).value == TreeSolution(game).value


def test_symmetries_are_found_and_respect_the_kernel():
    def count(hypotheses, kernel):
        return len(NoisyGame(hypotheses, 2, kernel.schedules(hypotheses, 2)).symmetries)

    assert count(classes.cube(3), noise.massart("1/5")) == 48
    assert count(classes.cube(3), noise.fixed([[1, 0], [0.5, 0.5]])) == 6
    assert count(classes.singletons(7), noise.massart("1/5")) == 120  # a subgroup


@pytest.mark.parametrize("hypotheses", [*classes.all_binary(2), classes.thresholds(3), classes.singletons(3)])
def test_without_noise_it_is_the_randomized_littlestone_dimension(hypotheses):
    for horizon in (len(hypotheses), 2 * len(hypotheses) + 1):
        risk = xr.minimax_risk(hypotheses, horizon, noise.massart(0))
        assert risk.value == xr.randomized_littlestone_dimension(hypotheses).value


def test_pure_noise_leaves_a_coin():
    assert xr.minimax_risk(classes.thresholds(2), 4, noise.massart("1/2")).value == 2


def test_the_high_probability_risk_is_the_first_tail_within_delta():
    kernel = noise.massart("1/4")
    assert [xr.high_probability_risk(CONSTANTS, 3, kernel, d).value for d in ("1/2", "0.49", "1/4", "0.24")] == [
        0,
        1,
        1,
        2,
    ]
    assert xr.high_probability_risk(CONSTANTS, 0, kernel, 0).value == 0
    # Alternating makes exactly two mistakes in four rounds, whatever the truth.
    assert xr.high_probability_risk(CONSTANTS, 4, kernel, 0).value == 2


def test_hidden_margins_lie_between_their_extremes():
    kernel = noise.tsybakov(2, "1/2")
    value = xr.minimax_risk(CONSTANTS, 4, kernel).value
    assert F(1, 2) < value < xr.minimax_risk(CONSTANTS, 4, noise.massart("3/8")).value
    rounded = xr.minimax_risk(CONSTANTS, 3, noise.tsybakov(4, "2/3")).value
    assert not rounded.is_exact and rounded.enclosure(15)
    assert float(rounded) == pytest.approx(reference.risk(*literal(CONSTANTS, 3, noise.tsybakov(4, "2/3"))))


def test_learners_refuse_what_they_were_not_made_for():
    learner = xr.minimax_risk(CONSTANTS, 1, noise.massart("1/4")).learner()
    with pytest.raises(xr.InvalidInput, match="made for 1 round"):
        learner.after(0, 1).predict(0)
    with pytest.raises(xr.InvalidInput, match="having_predicted"):
        xr.mistake_tail(CONSTANTS, 2, noise.massart("1/4"), 0).learner().after(0, 1)


def test_limits():
    kernel = noise.massart("1/5")
    with xr.limits(memory="50MB"), pytest.raises(xr.TooLarge, match="rounds could fit"):
        xr.minimax_risk(classes.thresholds(12), 7, kernel)
    with pytest.raises(xr.TooLarge, match="orders of the margins"):
        xr.minimax_risk(CONSTANTS, 40, noise.tsybakov(2, "1/2"))
    with xr.limits(seconds=0.3), pytest.raises(xr.TooLarge, match=r"horizon \d+ fits") as stopped:
        xr.minimax_risk(CONSTANTS, 10_000, kernel)
    assert stopped.value.lower < xr.bounds.massart_risk.evaluate(size=2, eta="1/5")


def test_kernels_pickle():
    for _, kernel in INSTANCES:
        assert pickle.loads(pickle.dumps(kernel)) == kernel


def test_a_kernel_may_be_given_as_text():
    H, kernel = xr.classes.cube(1), xr.noise.massart("1/4")
    assert xr.minimax_risk(H, 3, "massart:1/4").value == xr.minimax_risk(H, 3, kernel).value
    assert xr.noise.gap("massart:1/4", "l2").value == 0.5
    learner = xr.learners.pairwise_testing(H, "massart:1/4", "1/10")
    assert xr.learner_risk(learner, H, 2, "massart:1/4").value == xr.learner_risk(learner, H, 2, kernel).value


@pytest.mark.parametrize(
    "matrix",
    [[["4/5", "1/5"], ["1/3", "2/3"]], [["1/2", "1/2", 0], [0, "1/2", "1/2"]], [["3/4", "1/4"], ["1/4", "3/4"]]],
)
def test_a_known_channel_on_one_context_needs_only_the_counts(matrix):
    H, kernel = xr.classes.cube(1), xr.noise.fixed(matrix)
    risk = xr.minimax_risk(H, 6, kernel)
    assert (
        NoisyGame(H, 6, kernel.schedules(H, 6)).counts_suffice
        and xr.learner_risk(risk.learner(), H, 6, kernel).value == risk.value
    )
    assert xr.minimax_risk(H, 6, kernel, reductions=xr.Reductions(symmetry=False)).value == risk.value


def test_irrational_margins_give_the_digits_asked_for():
    """The first guess is blind, and the second follows one label with the least margin, 2 sqrt(1/10)."""
    risk = xr.minimax_risk(xr.classes.cube(1), 2, "tsybakov:5,2/3", digits=60).value
    assert risk.decimal(60) == (1 - xr.Value("1/10").sqrt()).decimal(60)
