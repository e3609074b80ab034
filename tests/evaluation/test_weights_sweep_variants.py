"""The sweep of exponential weights with a rate that varies, a factor or a design, against every sequence."""

import random
from fractions import Fraction
from itertools import product

import mpmath
import pytest

import exactreg as xr
from exactreg import learners

RATES = {"7/10": lambda t: mpmath.mpf(7) / 10, "sqrt(3/t)": lambda t: mpmath.sqrt(mpmath.mpf(3) / t)}
LOSSES = {
    "absolute": lambda p, y: abs(p - y),
    "square": lambda p, y: (p - y) ** 2,
    "brier": lambda p, y: 2 * (p - y) ** 2,
    xr.Loss([[-1, 2], [3, 1]]): lambda p, y: (1 - p) * (-1, 2)[y] + p * (3, 1)[y],
}


def real(number):
    ratio = Fraction(str(number))
    return mpmath.mpf(ratio.numerator) / ratio.denominator


def regret(rows, prior, rate, loss, draws, factor, sequence):
    totals, paid = [0] * len(rows), 0
    for t, (x, y) in enumerate(sequence, start=1):
        cells = [real(row[x]) for row in rows]
        weights = [real(mass) * mpmath.exp(-rate(t) * total) for mass, total in zip(prior, totals)]
        own = [loss(cell, y) for cell in cells]
        mean = mpmath.fdot(weights, own if draws else cells) / sum(weights)
        paid += mean if draws else loss(mean, y)
        totals = [total + more for total, more in zip(totals, own)]
    return paid - real(factor) * min(totals)


@pytest.mark.parametrize("seed", range(60))
def test_against_every_sequence(seed):
    source = random.Random(seed)
    steps, loss, rate = source.choice([1, 4, 10**6]), source.choice(list(LOSSES)), source.choice(list(RATES))
    rows = [[Fraction(cell, steps), Fraction(source.randint(0, steps), steps)] for cell in (0, steps, steps // 2)]
    H = xr.FiniteClass([[1, 0], [0, 1], [0, 0]] if steps == 1 else rows)
    factor = Fraction(source.choice(["1", "0", "3/2", "1/3", "1000001/1000000"]))
    design = source.choice([None, [source.randrange(2) for _ in range(5)], [1] * 4])
    prior, draws, horizon = source.choice([None, ["1/7", "3/7", "3/7"]]), source.random() < 0.5, len(design or "123")
    learner = (learners.randomized_ewa if draws else learners.ewa)(H, rate, loss=loss, prior=prior)
    found = xr.learner_regret(learner, H, horizon, loss=loss, design=design, factor=factor)
    assert found.method == "sweep"
    assert design in (None, [x for x, _ in found.witness])
    rounds = [list(product([design[t]] if design else range(2), range(2))) for t in range(horizon)]
    with mpmath.workdps(60):
        setting = H.rows, prior or [1] * 3, RATES[rate], LOSSES[loss], draws, factor
        low, high = map(real, found.value.bounds(40))
        assert low <= regret(*setting, found.witness) <= max(regret(*setting, own) for own in product(*rounds)) <= high


@pytest.mark.parametrize("options", [{}, {"factor": "5/4"}, {"design": [1, 2, 3, 1] * 2}])
def test_interchangeable_experts_with_a_rate_that_starts_late(options):
    H = xr.classes.experts(3)
    learner = learners.ewa(H, "sqrt(8*log(3)/t)", loss="absolute").after(1, 0).after(1, 1)
    swept = xr.learner_regret(learner, H, 8, loss="absolute", **options)
    explored = xr.learner_regret(learner, H, 8, loss="absolute", digits=40, method="explore", **options)
    low, high = swept.value.bounds(40)
    assert swept.method == "sweep"
    assert low <= explored.value.bounds(35)[0] <= high


def test_a_long_game_is_attained_by_its_witness():
    H = xr.classes.experts(4)
    learner = learners.ewa(H, "sqrt(8*log(4)/t)", loss="absolute")
    found = xr.learner_regret(learner, H, 36, loss="absolute")
    replayed = xr.play(learner, *zip(*found.witness), loss="absolute")
    assert replayed.regret == pytest.approx(float(found.value), rel=1e-12)


def test_rational_weights_of_a_short_game_stay_exact():
    H = xr.classes.cube(1)
    assert xr.learner_regret(learners.ewa(H, "log(t + 1)", loss="absolute"), H, 2, loss="absolute").value == 0.75


def test_rational_weights_on_a_long_design_stay_exact():
    two = xr.classes.experts(2)
    game = {"learner": xr.learners.ewa(two, "log(2)", loss="absolute"), "hypotheses": two, "design": [1] * 50}
    exact, swept = (xr.learner_regret(**game, loss="absolute", digits=digits) for digits in (None, 12))
    assert exact.value.rational is not None and swept.method == "sweep"
    assert exact.value.decimal(12) == swept.value.decimal(12)
