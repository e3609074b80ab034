"""The families whose best likelihoods have closed forms."""

import math
import pickle
import random
from fractions import Fraction as F
from functools import partial

import numpy as np
import pytest
import sympy
from flint import ctx
from reference import families as literal

import exactreg as xr
from exactreg import families as fam
from exactreg.engine.sums import markov as markov_sums
from exactreg.engine.sums import multinomial as multinomial_sums
from exactreg.engine.sums.markov_types import sum_over_paths
from exactreg.problem.cells import law_of

DESIGN = [0, 1, 0, 2, 0]
RATIONAL = [
    (fam.bernoulli(), 7, literal.multinomial),
    (fam.multinomial(3), 5, literal.multinomial),
    (fam.multinomial(7), 3, literal.multinomial),
    (fam.multinomial(1), 3, literal.multinomial),
    (fam.bernoulli("1/5", "2/3"), 7, partial(literal.coin, F(1, 5), F(2, 3))),
    (fam.bernoulli("0.41", "0.42"), 5, partial(literal.coin, F(41, 100), F(42, 100))),
    (fam.bernoulli(0, "1/2"), 6, partial(literal.coin, F(0), F(1, 2))),
    (fam.bernoulli("1/3", "1/3"), 4, partial(literal.coin, F(1, 3), F(1, 3))),
    (fam.markov(2), 8, partial(literal.markov, 1)),
    (fam.markov(2, 2), 7, partial(literal.markov, 2)),
    (fam.markov(2, 9), 4, partial(literal.markov, 9)),
    (fam.markov(3), 5, partial(literal.markov, 1)),
    (fam.markov(3, 0), 3, partial(literal.markov, 0)),
    (fam.conditional(3, 3), DESIGN, partial(literal.frequencies, DESIGN)),
    (fam.norm_ball(1), 5, lambda ys: F(1, sum(ys) ** sum(ys))),
    (fam.norm_ball(1, contexts=6), 4, lambda ys: F(1, sum(ys) ** sum(ys))),
    (fam.band("1/5"), DESIGN, lambda ys: literal.coin(F(3, 10), F(7, 10), ys[::2]) * F(49, 100)),
    (fam.band("1/5"), 4, lambda ys: F(7, 10) ** len(ys)),
]
CASES = pytest.mark.parametrize(("family", "n", "best"), RATIONAL, ids=[case[0].title for case in RATIONAL])


def close(enclosure, exact, digits):
    (low, high), (least, most) = enclosure.bounds(digits + 40), exact.bounds(digits + 60)
    return low <= most and least <= high and (high - low) * 10 ** (digits + 1) <= abs(low)


@CASES
def test_sums_agree_with_brute_force(family, n, best):
    for design in range(n + 1) if isinstance(n, int) else [n]:
        total = literal.shtarkov(best, family.labels, design if isinstance(n, int) else len(n))
        assert family.shtarkov_sum(design).value.rational == total
        assert family.fixed_design_regret(design).value == xr.Value(total).log()
    assert family.shtarkov_sum(0).value.rational == 1


@CASES
def test_nml_and_code_lengths_are_the_normalised_best_likelihood(family, n, best):
    contexts = list(range(n)) if isinstance(n, int) else n
    total, generator = literal.shtarkov(best, family.labels, len(contexts)), random.Random(0)
    for _ in range(6):
        ys = [generator.randrange(family.labels) for _ in contexts]
        learner, chance = family.nml(n), 1
        for x, y in zip(contexts, ys):
            chance, learner = chance * law_of(learner.predict(x))[y], learner.after(x, y)
        assert chance == best(ys) / total
        assert family.best_likelihood(zip(contexts, ys)) == best(ys)
        assert family.code_length(ys, n).value == xr.Value(1 / chance).log()
    with pytest.raises(xr.InvalidInput, match="all its rounds"):
        learner.predict(0)


@CASES
def test_families_and_their_results_pickle(family, n, best):
    result = family.shtarkov_sum(n)
    twin, again = pickle.loads(pickle.dumps((family, result)))
    assert twin == family and hash(twin) == hash(family) and twin.title == family.title
    assert again.value == result.value and again.witness == family.nml(n)


def test_known_values():
    assert fam.bernoulli().shtarkov_sum(18).value == F(549689343118061, 91507169819844)  # OEIS A063170
    regret = fam.multinomial(10**4).fixed_design_regret(10**6, digits=30).value
    assert regret.decimal(29) == "28356.426207006094020387195676"
    assert fam.bernoulli().fixed_design_regret(10**12).value.decimal(24) == "14.0413024425319839339696"
    assert fam.multinomial(1).fixed_design_regret(10**12).value == 0


@pytest.mark.parametrize("n", [65, 300, 4001])
@pytest.mark.parametrize("m", [2, 3, 50, 1000, 10**6, 10**15])
def test_multinomial_enclosures_hold_the_fraction(n, m):
    family = fam.multinomial(m)
    exact = family.shtarkov_sum(n).value
    assert exact.is_exact
    for digits in (3, 30, 500):
        assert close(family.fixed_design_regret(n, digits=digits).value, exact.log(), digits)
    assert close(family.shtarkov_sum(n, digits=30).value, exact, 30)


def test_large_multinomials_obey_the_recurrence_in_the_alphabet():
    generator = random.Random(1)
    for _ in range(60):
        n, m = (int(10 ** generator.uniform(low, high)) for low, high in ((2, 12), (0.4, 6)))
        with ctx.workprec(200):
            a, b, c = (multinomial_sums.log_sum(n, m + k) for k in range(3))
            rest = (b - c).exp() + (a - c).exp() * n / m - 1
            assert rest.contains(0) and rest.rad() < 1e-40


@pytest.mark.parametrize("m", [1, 2, 10, 700])
def test_arrays_of_regrets(m):
    lengths = [*range(130), 1000, 2**15 - 1, 2**15, 2**15 + 1, 10**5, 10**9, 10**15, 10**17]
    regrets = fam.multinomial(m).fixed_design_regrets(lengths)
    for n, low, high in zip(lengths, regrets.low, regrets.high):
        assert F(low) <= fam.multinomial(m).fixed_design_regret(n, digits=25).value <= F(high)
        assert high - low <= 1e-13 * low
    assert np.asarray(regrets).shape == (len(lengths),) and regrets[1:][0] == xr.Value(m).log()


def test_two_symbol_chains_agree_on_every_path():
    assert markov_sums.binary_sum(61) == sum_over_paths(2, 2, {}, 0, 61, exact=True)
    for n in (41, 200):
        assert close(fam.markov(2).shtarkov_sum(n, digits=40).value, fam.markov(2).shtarkov_sum(n).value, 40)
    for n in (401, 1300):
        with ctx.workprec(200):
            quick, precise = (markov_sums.enclosed_binary_sum(n, digits) for digits in (12, 40))
        assert quick.contains(precise) and quick.rel_accuracy_bits() > 56


@pytest.mark.parametrize(
    ("family", "n"),
    [
        (fam.bernoulli("1/5", "2/3"), 400),
        (fam.bernoulli(0, "1/1000"), 300),
        (fam.bernoulli("1/2", "0.500000000000000000000000000000000000001234"), 101),
        (fam.bernoulli("1/2 - 1/sqrt(8)", "1/2 + 1/sqrt(8)"), 90),
        (fam.multinomial(2), 300),
        (fam.multinomial(1001), 100),
        (fam.norm_ball(1), 300),
        (fam.norm_ball("3/2"), 90),
        (fam.conditional(fam.bernoulli("1/4", "1/sqrt(2)"), 3), {0: 70, 1: 70, 2: 9}),
        (fam.conditional(4, 3), {0: 700, 1: 700, 2: 9}),
    ],
    ids=lambda part: getattr(part, "title", ""),
)
def test_enclosures_hold_the_exact_values(family, n):
    for method in (family.shtarkov_sum, family.fixed_design_regret):
        assert method(n).value.is_exact and close(method(n, digits=20).value, method(n).value, 20)
    quick, exact = (xr.Value(law_of(family.nml(n, digits=d).after(0, 1).predict(0))[1]) for d in (20, None))
    assert close(quick, exact, 19)


def test_irrational_families_against_brute_force():
    low, high = 0.5 - 8**-0.5, 0.5 + 8**-0.5
    value = fam.bernoulli("1/2 - 1/sqrt(8)", sympy.S.Half + 1 / sympy.sqrt(8)).shtarkov_sum(8).value
    assert float(value) == pytest.approx(literal.shtarkov(partial(literal.coin, low, high), 2, 8))
    for s in (1.5, 2, 5):
        expected = literal.shtarkov(partial(literal.norm_ball, s, [0, 1]), 2, 2)
        assert float(fam.norm_ball(s).shtarkov_sum(2).value) == pytest.approx(expected)
    assert fam.norm_ball(math.inf).shtarkov_sum(5).value == 32
    assert fam.band().shtarkov_sum(2).value == 4
    corners = fam.band().discretize(1, 5)
    assert len(corners) == 32
    assert float(xr.shtarkov_sum(corners, range(5)).value) == pytest.approx(float(fam.band().shtarkov_sum(5).value))


def test_code_lengths_of_counts():
    assert fam.markov(2).code_length(counts=[[1, 1], [0, 1]]).value == fam.markov(2).code_length([0, 1, 1]).value
    blocks = fam.conditional(2, ["a", "b"])
    assert blocks.code_length(counts={"b": [1, 1]}).value == blocks.code_length([1, 0], ["b", "b"]).value
    coins = fam.bernoulli().code_length(counts=[10**11, 10**11])
    assert float(coins.witness[0]) == pytest.approx(2e11 * math.log(2), rel=1e-14)
    assert fam.multinomial(10**9).code_length(counts={7: 1}).value == xr.Value(10**9).log()


def error_of(family, n, *arguments, **options):
    design = options.pop("at", n)
    expansion = family.asymptotic(*arguments, **options).subs("n", n).evalf(60)
    return abs(float(expansion - family.fixed_design_regret(design, digits=15).value.evalf(14)))


@pytest.mark.parametrize("m", [2, 3, 10, 250])
def test_each_order_of_szpankowskis_expansion_gains_a_root_of_n(m):
    family = fam.multinomial(m)
    for order in range(7):
        errors = []
        for n in (10**12, 10**14):
            exact = sympy.Float(family.fixed_design_regret(n, digits=90).value.decimal(90), 90)
            errors.append(abs(family.asymptotic(order).subs("n", n).evalf(90) - exact))
        assert 0 < errors[1] < 1.1 * errors[0] / 10 ** (order + 1)


def test_the_other_expansions_approach_the_exact_values():
    assert error_of(fam.multinomial(10**5), 10**5, large_alphabet=True) < 1e-5
    assert error_of(fam.multinomial(10**6), 10**4, large_alphabet=True) < 1e-5
    assert error_of(fam.bernoulli("1/5", "2/3"), 10**4) < 1e-4 and error_of(fam.bernoulli(0, "1/2"), 10**4) < 1e-4
    assert error_of(fam.conditional(3, 2), 3 * 10**5, [0, 1, 1], at={0: 10**5, 1: 2 * 10**5}) < 1e-6
    assert error_of(fam.band(), 50) < 1e-12
    assert error_of(fam.markov(2), 8000) < 0.6 * error_of(fam.markov(2), 2000) < 0.1
    assert error_of(fam.norm_ball(2), 10**6) < 0.01 * float(fam.norm_ball(2).fixed_design_regret(10**6).value)
    assert fam.markov(3, 2).asymptotic().removeO() == 9 * sympy.log(sympy.Symbol("n"))


@pytest.mark.parametrize(
    ("family", "contexts", "member"),
    [
        (fam.multinomial(3), None, lambda r: [np.diff([0, *sorted([r(), r()]), 1])]),
        (fam.bernoulli("1/5", "1/sqrt(2)"), None, lambda r: [0.2 + 0.507 * r()]),
        (fam.conditional(2, 2), None, lambda r: [r(), r()]),
        (fam.norm_ball(2), 2, lambda r: [math.cos(angle := 1.57 * r()), math.sin(angle)]),
        (fam.band("1/4"), 2, lambda r: [0.25 + r() / 2, 0.25 + r() / 2]),
        (fam.logistic([1, -2], radius=2), None, lambda r: 1 / (1 + np.exp(np.array([-1, 2]) * (4 * r() - 2)))),
        (fam.mixtures(xr.FiniteClass([[0, 1], [1, "1/2"]])), None, lambda r: [w := r(), 1 - w / 2]),
    ],
    ids=lambda part: getattr(part, "title", ""),
)
def test_a_discretization_is_a_cover_and_a_subclass(family, contexts, member):
    cover, generator = family.discretize("1/7", contexts), random.Random(2)
    table = np.array(cover.rows, float)
    for _ in range(200):
        assert abs(table - np.array(member(generator.random))).reshape(len(table), -1).max(1).min() <= 1 / 7
    design = [0, 1] if family.has_contexts else [0, 0]
    exact = family.fixed_design_regret(design if family.has_contexts else 2).value
    assert float(xr.fixed_design_regret(cover, design, loss="log").value) <= float(exact) + 1e-9
    bounds = family.regret_bounds(2, "1/7", digits=10)
    assert bounds.lower < bounds.upper and exact < bounds.upper and bounds.witness == cover


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fam.bernoulli("2/3", "1/3"), "interval is empty"),
        (lambda: fam.bernoulli(-1), "low is -1"),
        (lambda: fam.multinomial(0), "alphabet size m"),
        (lambda: fam.markov(2, -1), "order"),
        (lambda: fam.norm_ball("1/2"), "s must"),
        (lambda: fam.norm_ball("wide"), "s is 'wide'"),
        (lambda: fam.multinomial(2).shtarkov_sum(-1), "length n"),
        (lambda: fam.multinomial(2).code_length(counts=[3, -1]), "count of label 1"),
        (lambda: fam.multinomial(2).code_length(counts=[3]), "1 count for 2"),
        (lambda: fam.multinomial(2).code_length([2]), "no label"),
        (lambda: fam.bernoulli(0, 0).code_length([1]), "probability 0"),
        (lambda: fam.markov(2).code_length(counts=[[1, 0], [0, 1]]), "no sequence"),
        (lambda: fam.conditional(2, 2).shtarkov_sum({0: -1}), "count of context 0"),
        (lambda: fam.conditional(2, 2).shtarkov_sum(4), "needs a design"),
        (lambda: fam.conditional(2, 2).regret(4), "fixed_design_regret.*regret_bounds"),
        (lambda: fam.conditional(2, 2).nml([0, 1]).predict(1), "the design has the context 0"),
        (lambda: fam.conditional(fam.markov(2), 2), "Bernoulli or multinomial"),
        (lambda: fam.norm_ball(2).contexts, "contexts="),
        (lambda: fam.logistic([[1, 2], [3]]), "unequal lengths"),
        (lambda: fam.logistic([[1]], radius=-1), "radius"),
        (lambda: fam.logistic([[1]], radius=1, norm=3), "norm"),
        (lambda: fam.logistic([[float("nan")]]), "feature 0 of row 0"),
        (lambda: fam.bernoulli().discretize(0), "alpha"),
        (lambda: fam.mixtures([[0]]), "finite class"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(xr.InvalidInput, match=message):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: fam.markov(3, 2).shtarkov_sum(500),
        lambda: fam.markov(2).shtarkov_sum(10**9),
        lambda: fam.bernoulli().shtarkov_sum(10**30),
        lambda: fam.bernoulli("1/4", "3/4").shtarkov_sum(10**12),
        lambda: fam.multinomial(30).discretize("1/100"),
        lambda: fam.logistic([[math.sin(k), math.cos(k)] for k in range(60)]).shtarkov_sum(60),
    ],
)
def test_too_large_comes_before_the_time_limit(call):
    with pytest.raises(xr.TooLarge) as caught, xr.limits(seconds=20, memory="1GB"):
        call()
    assert "time limit" not in str(caught.value)
