"""Classes with a parameter, and with irrational cells."""

import random
from functools import partial

from timing import row, seconds, timed, within

import exactreg as xr


def linear_class(seed):
    """3 x 2, with each cell going from one tenth to another as e goes from 0 to 1."""
    generator = random.Random(seed)
    ends = [[(generator.randint(1, 9), generator.randint(1, 9)) for _ in range(2)] for _ in range(3)]
    return xr.FiniteClass([[f"({a} + ({b - a})*e)/10" for a, b in cells] for cells in ends], parameter="e = 0..1")


def run():
    constants = xr.FiniteClass([["1/2 - e"], ["1/2 + e"]], parameter="e = 0..1/2")
    for loss in ("log", "absolute"):
        xr.minimax_regret(constants, 2, loss=loss)
        within(
            f"two constants 1/2 +- e, {loss} loss, T = 200", partial(xr.minimax_regret, constants, 200, loss=loss), 10
        )
    for seed in range(3):
        work = partial(xr.contextual_shtarkov_sum, linear_class(seed), 12)
        within(f"contextual Shtarkov sum, linear 3 x 2 (seed {seed}), T = 12", work, 10, patience=0)
    irrational = xr.FiniteClass(
        [[f"1/2 + {(-1) ** (h * x + h)}/sqrt({5 + 7 * h + 24 * x})" for x in range(3)] for h in range(4)]
    )
    rational = xr.FiniteClass([[round(cell, 4) for cell in cells] for cells in irrational.rows])
    for loss, horizon in [("absolute", 50), ("log", 30), ("square", 14)]:
        solves = [partial(xr.minimax_regret, H, horizon, loss=loss, digits=12) for H in (irrational, rational)]
        for solve in solves:
            solve()
        ours, theirs = (timed(solve)[1] for solve in solves)
        name = f"irrational 4 x 3, {loss} loss, T = {horizon}, 12 digits"
        row(
            name,
            seconds(ours),
            f"its cells to 4 places, {seconds(theirs)}",
            f"{ours / theirs:.1f}x the time",
            "3x",
            met=ours < 3 * theirs,
        )
