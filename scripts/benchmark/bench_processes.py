"""The games with random contexts."""

from fractions import Fraction
from functools import partial

from timing import against, within

import exactreg as xr

SKEWED = "iid:1/2,1/3,1/6"
TWO_LAWS = "iid:1/2,1/3,1/6 or iid:1/6,1/3,1/2"
HYBRID, WORST, AVERAGE, OBLIVIOUS = (
    xr.hybrid_regret,
    xr.expected_worst_case_regret,
    xr.expected_average_case_regret,
    xr.oblivious_regret,
)

# The game, the number of points of the thresholds, the loss, the process, and a small and a large horizon.
CASES = [
    (HYBRID, 3, "absolute", SKEWED, 4, 80),
    (HYBRID, 3, "absolute", "smooth:1/2:uniform", 4, 60),
    (HYBRID, 3, "square", SKEWED, 4, 50),
    (HYBRID, 3, "log", SKEWED, 3, 1000),
    (HYBRID, 3, "absolute", TWO_LAWS, 2, 5),
    (WORST, 3, "absolute", SKEWED, 2, 5),
    (WORST, 3, "absolute", "uniform", 2, 6),
    (WORST, 3, "log", SKEWED, 2, 5),
    (AVERAGE, 3, "absolute", SKEWED, 2, 4),
    (OBLIVIOUS, 3, "absolute", SKEWED, 2, 4),
    (HYBRID, 2, "absolute", "unknown-iid", 2, 3),
    (WORST, 2, "absolute", "unknown-iid", 2, 3),
]


def value(game, points, loss, process, horizon):
    return game(xr.classes.thresholds(points), horizon, loss=loss, process=process).value


def title(game, points, loss, process):
    return f"`{game.__name__}`, thresholds({points}), {loss}, {process}"


def run():
    target = WORST, 3, "absolute", SKEWED
    within(f"{title(*target)}, T = 6", partial(value, *target, 6), 20, Fraction(527369, 373248))
    for hypotheses, horizon in ((xr.classes.thresholds(3), 80), (xr.classes.experts(3), 300)):
        against(
            f"`hybrid_regret`, {hypotheses.title}, absolute, uniform, T = {horizon}",
            partial(HYBRID, hypotheses, horizon, loss="absolute", process="uniform"),
            "the sequential game",
            partial(xr.minimax_regret, hypotheses, horizon, loss="absolute"),
            1,
            same=lambda drawn, sequential: drawn.value <= sequential.value,
        )
    for *case, small, large in CASES:
        value(*case, small)
        for horizon in (small, large):
            within(f"{title(*case)}, T = {horizon}", partial(value, *case, horizon), patience=0.3)
    for horizon in (100, 10_000):
        within(f"Theorem 8.5, K = d = 4, T = {horizon}", partial(xr.adversaries.changing_thresholds, 4, 4, horizon))
    learner = xr.learners.soa(thresholds := xr.classes.thresholds(3))
    for game, horizon in (("worst-case", 6), ("hybrid", 15)):
        work = partial(xr.learner_expected_regret, learner, thresholds, horizon, loss="absolute", process=SKEWED)
        within(f"a learner's {game} regret, T = {horizon}", partial(work, game=game))
