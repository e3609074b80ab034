"""Games with noisy labels."""

from fractions import Fraction
from functools import partial

from timing import within

import exactreg as xr
from exactreg.problem.noise import gaps

MASSART = xr.noise.massart("1/5")
THREE_LABELS = xr.FiniteClass.from_labels([[0, 0], [0, 1], [1, 2], [2, 2]])


def risk(hypotheses, horizon, kernel=MASSART):
    return xr.minimax_risk(hypotheses, horizon, kernel).value


def likely(hypotheses, horizon):
    return xr.high_probability_risk(hypotheses, horizon, MASSART, "1/10").value


def of_learner(build, hypotheses, horizon):
    return xr.learner_risk(build(hypotheses, MASSART), hypotheses, horizon, MASSART).value


def pairwise(hypotheses, kernel):
    return xr.learners.pairwise_testing(hypotheses, kernel, errors=2)


def fresh_gap(kernel, divergence):
    gaps._between.cache_clear()
    gaps.affinity.cache_clear()
    return xr.noise.gap(kernel, divergence).value


def run():
    constants, thresholds = xr.classes.cube(1), xr.classes.thresholds
    target = partial(risk, thresholds(3), 6)
    within("risk of thresholds(3), Massart 1/5, T = 6", target, 45, Fraction(639569, 325000), patience=0)
    small = partial(risk, constants, 6, xr.noise.massart("1/4"))
    within("risk of two constants, Massart 1/4, T = 6", small, expected=Fraction(725, 512))
    within("risk of two constants, T = 20", partial(risk, constants, 20), patience=0)
    response = xr.noise.randomized_response("1/4", 3)
    within("risk under randomised response, 3 labels, T = 4", partial(risk, THREE_LABELS, 4, response))
    within("risk of two constants, Tsybakov, T = 4", partial(risk, constants, 4, xr.noise.tsybakov(2, "1/2")))
    for horizon in (3, 5):
        within(f"high-probability risk of thresholds(2), T = {horizon}", partial(likely, thresholds(2), horizon))
    for build in (xr.learners.l2_reduction, xr.learners.log_loss_reduction, pairwise):
        name = build.__name__
        within(f"worst risk of {name} on thresholds(3), T = 8", partial(of_learner, build, thresholds(3), 8))
        game = build(thresholds(15), MASSART), thresholds(15), 1000, MASSART
        within(f"5 runs of {name} on thresholds(15), T = 1000", partial(xr.simulate_risk, *game, runs=5))
    balls = xr.noise.total_variation_ball([[0.4, 0.3, 0.2, 0.1], [0.1, 0.15, 0.35, 0.4]], "1/20")
    for divergence in gaps.DIVERGENCES:
        within(f"{divergence} gap of two balls on 4 observations", partial(fresh_gap, balls, divergence))
    for rounds in (3, 10):
        within(f"best test in {rounds} rounds", partial(xr.best_test, *MASSART.channel, rounds))
