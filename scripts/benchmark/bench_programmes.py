"""The longest horizon at which each game with random features or noisy labels ends in a minute.

EXACTREG_PROGRAMMES may choose some by their places, as in "0 2".
"""

import os
from functools import partial

from bench_noise import likely, risk
from bench_processes import AVERAGE, HYBRID, OBLIVIOUS, SKEWED, TWO_LAWS, WORST, title, value
from timing import row, seconds, timed

import exactreg as xr


def with_features(*case):
    return title(*case), lambda horizon: value(*case, horizon).enclosure(8)


GAMES = [
    (*with_features(HYBRID, 3, "absolute", SKEWED), range(200, 1000, 60)),
    (*with_features(HYBRID, 3, "absolute", TWO_LAWS), range(7, 99)),
    (*with_features(WORST, 3, "absolute", SKEWED), range(8, 99)),
    (*with_features(WORST, 3, "log", SKEWED), range(6, 99)),
    (*with_features(AVERAGE, 3, "absolute", SKEWED), range(5, 99)),
    (*with_features(OBLIVIOUS, 3, "log", SKEWED), range(3, 99)),
    (*with_features(HYBRID, 2, "absolute", "unknown-iid"), range(3, 99)),
    ("`minimax_risk`, thresholds(3), Massart 1/5", partial(risk, xr.classes.thresholds(3)), range(8, 99)),
    ("`minimax_risk`, two constants, Massart 1/5", partial(risk, xr.classes.cube(1)), range(30, 999, 10)),
    ("`high_probability_risk`, thresholds(2), Massart 1/5", partial(likely, xr.classes.thresholds(2)), range(6, 99)),
]


def run():
    for place in map(int, os.environ.get("EXACTREG_PROGRAMMES", "").split() or range(len(GAMES))):
        name, solve, horizons = GAMES[place]
        reached = "", f"below T = {horizons[0]}"
        for horizon in horizons:
            try:
                with xr.limits(seconds=60):
                    reached = seconds(timed(partial(solve, horizon), 0)[1]), f"T = {horizon}"
            except (xr.TooLarge, xr.Undecided):
                break
        row(name, reached[0], "", f"{reached[1]}, in steps of {horizons.step}", "", met=None)
