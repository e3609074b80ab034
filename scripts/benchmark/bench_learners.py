"""Learners, their worst cases and covers. EXACTREG_TENNIS may name Vovk and Zhdanov's tennis file."""

import math
import os
from functools import partial

import numpy as np
from timing import against, within

import exactreg as xr

ROUNDS, EXPERTS, ETA = 40_000, 1000, 0.5


def numpy_loop(table, labels):
    totals, paid = np.zeros(table.shape[1]), 0.0
    for forecasts, label in zip(table, labels):
        weights = np.exp(-ETA * (totals - totals.min()))
        paid += (weights @ forecasts / weights.sum() - label) ** 2
        totals += (forecasts - label) ** 2
    return paid


def tennis(rows):
    played = xr.play("ewa", rows[:, 3:].reshape(-1, 4, 2), rows[:, 2], loss="brier")
    return played.hypothesis_losses.round(2).tolist(), played.regret <= 4 * math.log(4)


def regret(build, hypotheses, horizon, loss):
    return xr.learner_regret(build(hypotheses), hypotheses, horizon, loss=loss).value.decimal(15)


def mistakes(build, hypotheses, horizon):
    return xr.learner_mistakes(build(hypotheses), hypotheses, horizon).value


def covers(build, hypotheses, horizon, **options):
    return xr.covers.check(build(hypotheses, horizon, **options), hypotheses).holds


def run():
    source, learners, classes = np.random.default_rng(0), xr.learners, xr.classes
    table, labels = source.random((ROUNDS, EXPERTS)), source.integers(0, 2, ROUNDS)
    name = f"play, {EXPERTS} experts, {ROUNDS} rounds"

    def play():
        return xr.play("ewa", table, labels, loss="square", eta=ETA).loss

    against(name, play, "a numpy loop", partial(numpy_loop, table, labels), 2, same=math.isclose)
    within(f"{name}: 120,000 rounds a second", play, ROUNDS / 120_000)
    if path := os.environ.get("EXACTREG_TENNIS"):
        within("play, tennis", partial(tennis, np.loadtxt(path)), expected=([3957.75, 3944.02, 3957.33, 3945.10], True))

    ewa, experts = partial(learners.ewa, loss="absolute"), classes.experts(3)
    within("worst case of ewa, 3 experts, T = 20", partial(regret, ewa, experts, 20, "absolute"))
    within(
        "worst case of ewa, 3 experts, T = 1000",
        partial(regret, ewa, experts, 1000, "absolute"),
        10,
        "22.9971631263043",
    )
    for points, target in [(5, None), (12, 10)]:
        work = partial(mistakes, learners.soa, classes.intervals(points), 100)
        within(f"worst case of soa, intervals({points}), T = 100", work, target, {5: 3, 12: 5}[points])
    coins, family = xr.FiniteClass([["1/4", "1/2"], ["3/4", "1/3"]]), xr.families.multinomial(2)
    for horizon in (5, 30):
        within(f"worst case of bayes, 2 x 2, T = {horizon}", partial(regret, learners.bayes, coins, horizon, "log"))
    for horizon in (10, 200):
        work = partial(regret, learners.laplace, family, horizon, "log")
        within(f"worst case of laplace, all coins, T = {horizon}", work, expected=xr.Value(horizon + 1).log().decimal())
    for horizon in (3, 7):
        work = partial(regret, lambda _: lambda history, x: 0.5, classes.cube(2), horizon, "absolute")
        within(f"worst case of a function, cube(2), T = {horizon}", work, expected=str(horizon / 2))
    for points, horizon in [(3, 3), (5, 5)]:
        for build in (xr.covers.from_mistake_bound, xr.covers.from_realization_tree):
            work = partial(covers, build, classes.thresholds(points), horizon)
            within(f"check of {build.__name__}, thresholds({points}), T = {horizon}", work, expected=True)
