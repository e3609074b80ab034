import pickle
import random
from collections import Counter
from fractions import Fraction
from itertools import permutations, product

import networkx as nx
import pytest
from reference import learners as slow

import exactreg as xr
from exactreg import learners

COINS = xr.classes.cube(1)


def binary_class(seed, size=6, contexts=3):
    source = random.Random(seed)
    return xr.FiniteClass([[source.randint(0, 1) for _ in range(contexts)] for _ in range(size)])


def after(learner, rounds):
    for x, y in rounds:
        learner = learner.after(x, y)
    return learner


BUILDERS = [
    lambda H: learners.ewa(H, 1, loss="square"),
    lambda H: learners.randomized_ewa(H, horizon=5),
    lambda H: learners.smoothed_bayes(H, "1/9"),
    lambda H: learners.epoch_ewa(H, 1, loss="absolute"),
    lambda H: learners.doubling_epoch_ewa(H, 9, loss="absolute"),
    lambda H: learners.relaxation(H, 4, [0, 1, 2, 2]),
    *(getattr(learners, name) for name in ["bayes", "weighted_majority", "consistent", "halving", "soa", "erm"]),
    *(getattr(learners, name) for name in ["one_inclusion", "laplace", "krichevsky_trofimov", "epoch_relaxation"]),
]


@pytest.mark.parametrize("build", BUILDERS)
def test_learners_are_immutable_values(build):
    first, rounds = build(xr.classes.thresholds(3)), [(1, 1), (0, 0)]
    before, later = float(first.predict(1)), after(first, rounds)
    twin = after(build(xr.classes.thresholds(3)), rounds)
    assert float(first.predict(1)) == before
    assert later != first and later == twin and hash(later) == hash(twin)
    assert float(pickle.loads(pickle.dumps(later)).predict(2)) == float(later.predict(2))
    with pytest.raises(xr.InvalidInput, match="no label"):
        first.after(0, 2)


def test_bayes_pays_the_prior_mean_of_the_likelihood():
    H, rounds = xr.FiniteClass([["1/5", 1], ["1/2", "1/3"], [0, 0]]), [(0, 1), (1, 0), (0, 0)]
    learner, chance = learners.bayes(H, prior=["1/2", "1/3", "1/6"]), 1
    for x, y in rounds:
        chance *= abs(1 - y - learner.predict(x))
        learner = learner.after(x, y)
    assert chance == Fraction(1, 3) * Fraction(1, 2) * Fraction(2, 3) * Fraction(1, 2)
    assert learners.bayes(COINS, prior=[1, 0]).after(0, 1).predict(0) == 0


def test_counts_by_context():
    learner = after(learners.laplace(xr.classes.cube(2), per_context=True), [(0, 1), (0, 1), (1, 0)])
    assert (learner.predict(0), learner.predict(1)) == (Fraction(3, 4), Fraction(1, 3))


@pytest.mark.parametrize("seed", range(6))
def test_orientation_is_optimal(seed):
    graph = nx.gnm_random_graph(5, 4 + seed, seed=seed)
    oriented = learners.optimal_orientation(graph)
    assert sorted(map(sorted, oriented.edges)) == sorted(map(sorted, graph.edges))
    assert max(dict(oriented.out_degree).values()) == min(max(Counter(t).values()) for t in product(*graph.edges))


@pytest.mark.parametrize("H", [xr.classes.intervals(5), xr.classes.singletons(5), binary_class(1, 14, 5)])
def test_one_inclusion_leaves_out_at_most_vc(H):
    start, vc = learners.one_inclusion(H), xr.vc_dimension(H).value
    for sample, row in product([(0, 1, 2, 3, 4), (4, 1, 1, 3, 0)], H.rows):
        others = ([(x, int(row[x])) for x in sample[:t] + sample[t + 1 :]] for t in range(5))
        assert sum(after(start, rest).predict(x) != row[x] for x, rest in zip(sample, others)) <= vc


@pytest.mark.parametrize("seed", range(5))
def test_epochs_follow_the_algorithm(seed):
    H, source = binary_class(seed, 8, 4), random.Random(seed)
    rounds = [(source.randrange(1 + t // 5), source.randint(0, 1)) for t in range(20)]
    run = xr.play(learners.epoch_ewa(H, "3/2", loss="absolute"), *zip(*rounds), loss="absolute")
    assert run.predictions == pytest.approx(list(map(float, slow.epoch_predictions(H.rows, 1.5, rounds))))


def test_epochs_recover_from_the_sequence_that_defeats_the_printed_update():
    labels = [0] * 130 + [1] * 270
    run = xr.play(learners.epoch_ewa(COINS, loss="absolute", horizon=400), [0] * 400, labels, loss="absolute")
    assert run.regret < 25


def test_doubling_starts_again_with_a_lower_threshold():
    first = learners.doubling_epoch_ewa(xr.classes.singletons(4), 9, loss="absolute", epochs_per_law=1)
    rounds = [(0, 0)] * 5 + [(1, 0)] * 5
    assert (first.current.threshold, after(first, rounds[:-1]).laws) == (4, 1)
    doubled = after(first, rounds)
    assert (doubled.laws, doubled.current.threshold, doubled.current.seen) == (2, 3, frozenset())


@pytest.mark.parametrize("rows", [binary_class(3).rows, xr.FiniteClass([[0, 0.25, 1], [0.5, 1, 0], [1, 0, 0.75]]).rows])
def test_relaxation_has_the_law_of_its_definition(rows):
    side, history = [0, 1, 1, 2, 2], ((1, 1),)
    learner = after(learners.relaxation(xr.FiniteClass(rows), 4, side), history)
    for x in range(3):
        futures = list(product(permutations(side, 2), product((-1, 1), repeat=2)))
        counts = Counter(slow.relaxed_prediction(rows, history, x, *future) for future in futures)
        assert dict(learner.law(x)) == {p: Fraction(count, len(futures)) for p, count in counts.items()}


def test_relaxation_calls_a_users_oracle_twice_a_round():
    H, calls = xr.classes.thresholds(3), []

    def oracle(sample):
        calls.append(sample)
        return min(sum(row[x] != y for x, y in sample) for row in H.rows)

    data = [t % 3 for t in range(30)], [t % 2 for t in range(30)]
    own = xr.play(learners.epoch_relaxation(H, oracle=oracle, seed=5), *data, loss="absolute")
    assert len(calls) == 60
    assert (own.predictions == xr.play(learners.epoch_relaxation(H, seed=5), *data, loss="absolute").predictions).all()
    with pytest.raises(xr.InvalidInput, match="least loss"):
        learners.epoch_relaxation(H, oracle=lambda sample: 5 * sample[-1][1]).predict(0)


def test_epochs_of_the_relaxation_grow_with_the_side_sample():
    learner, lengths = learners.epoch_relaxation(COINS), {}
    for _ in range(40):
        lengths[learner.epoch] = learner.current.horizon
        learner = learner.after(0, 1)
    assert list(lengths.values()) == [1, 1, 1, 1, 2, 3, 4, 6, 9, 10, 11]


def test_draws_follow_the_law():
    draws = [learners.randomized_ewa(COINS, "log(3)", seed=seed).after(0, 1).draw(0) for seed in range(400)]
    assert 270 < sum(draws) < 330


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: learners.ewa(COINS, 0, loss="log"), "positive"),
        (lambda: learners.ewa(COINS, loss="absolute").predict(0), "horizon="),
        (lambda: learners.bayes(COINS, prior=[1]), "1 entry for 2"),
        (lambda: learners.weighted_majority(COINS, 1), "halving"),
        (lambda: learners.soa(xr.FiniteClass([[0.5]])), "deterministic"),
        (lambda: learners.halving(COINS.subclass([])), "no hypothesis"),
        (lambda: learners.epoch_ewa(COINS, loss="absolute"), "threshold"),
        (lambda: learners.relaxation(COINS, 5, [0]), "side contexts"),
        (lambda: learners.m_soa(COINS, 0), "positive"),
    ],
)
def test_bad_settings(build, message):
    with pytest.raises(xr.InvalidInput, match=message):
        build()
