"""Games that differ only a little from a fast one."""

from contextlib import suppress
from functools import partial

from timing import row, seconds, timed, within

import exactreg as xr


def renamed_experts():
    experts = xr.classes.experts(3)
    usual = partial(xr.minimax_regret, experts, 600, loss="absolute")
    expected, (_, base) = usual().value, timed(usual)
    for name, hypotheses, loss in (
        ("the loss as a matrix", experts, xr.Loss([[0, 1], [1, 0]])),
        ("an unused third label", xr.FiniteClass.from_labels(experts.rows, labels=3), "absolute"),
    ):
        solution, taken = timed(partial(xr.minimax_regret, hypotheses, 600, loss=loss))
        assert solution.value == expected
        beside, ratio = f'"absolute", {seconds(base)}', taken / base
        row(f"experts(3), T = 600, {name}", seconds(taken), beside, f"{ratio:.1f}x", "1.5x", met=ratio <= 1.5)


def near_misses():
    """Each took several seconds, or did not end."""
    classes, regret, design = xr.classes, xr.minimax_regret, xr.fixed_design_regret
    experts, doubled, absolute = classes.experts(3), xr.Loss([[0, 2], [2, 0]]), {"loss": "absolute"}
    unused, coins = xr.FiniteClass.from_labels(experts.rows, labels=3), classes.random_real(4, 3, steps=10)
    smooth, four = classes.smoothing(classes.random_binary(30, 10), "1/10"), regret(classes.experts(4), 5, **absolute)
    for pair in (["1/3", "3/4"], ["2/5", "3/5"]):
        work = partial(regret, xr.FiniteClass([[cell] for cell in pair]), 10**5, loss="square")
        within(f"square loss, the constants {' and '.join(pair)}, T = 10^5", work, 5)
    for name, work, target in (
        ("experts(3), T = 600, twice the zero-one matrix", partial(regret, experts, 600, loss=doubled), 0.5),
        ("the same, geometric(1/10)", partial(regret, experts, xr.geometric("1/10"), loss=doubled), 1.5),
        ("the same, the worst design, T = 20", partial(xr.worst_design_regret, experts, 20, loss=doubled), 0.1),
        ("a learner with an unused label, T = 300", lambda: regret(unused, 300, **absolute).learner().predict(1), 0.3),
        ("a smoothed 30 x 10 binary class, T = 12", partial(regret, smooth, 12, **absolute), 0.5),
        ("thresholds(300) in order", partial(design, classes.thresholds(300), list(range(300)), **absolute), 1),
        ("summary, experts(5), T = 20", lambda: regret(classes.experts(5), 20, **absolute).summary(), 2),
        ("a position with half a loss, 100 rounds left", partial(four.at, losses=[0, "1/2", 1, 3], rounds_left=100), 1),
        (
            "bandit mistakes, 1000 x 20",
            partial(xr.mistake_bound, classes.random_binary(1000, 20), feedback="bandit"),
            1,
        ),
        ("refusing log loss, 4 x 3, T = 10^4", partial(refused, regret, coins, 10**4, loss="log"), 1),
    ):
        within(name, work, target)


def refused(function, *arguments, **options):
    with suppress(xr.TooLarge):
        function(*arguments, **options)
        raise AssertionError("the game was solved")


def in_a_minute(name, work):
    try:
        with xr.limits(seconds=60):
            within(name, work, 60, patience=0)
    except xr.TooLarge:
        row(name, "too large", "", "", seconds(60), met=False)


def run():
    renamed_experts()
    near_misses()
    plane = xr.Game((0, 0), lambda at: {0: [xr.Step((at[0] + 1, at[1])), xr.Step((at[0], at[1] + 1))]})
    within("refusing a game with ever more states, T = 10^6", partial(refused, xr.solve, plane, 10**6), 5, patience=0)
    ranks = partial(xr.forced_regret, xr.adversaries.by_rank([1, 3]), xr.classes.experts(4), 300)
    within("by_rank, absolute loss as a matrix, T = 300", partial(ranks, loss=xr.Loss([[0, 1], [1, 0]])), 0.5)
    wide, constants = xr.classes.random_real(3, 5000, steps=1000), xr.FiniteClass([["1/4"], ["3/4"]])
    with xr.limits(memory="300MB"):
        within("square loss, 3 x 5000, T = 2, in 300 MB", partial(xr.minimax_regret, wide, 2, loss="square"), 1)
    within("square loss, two constants, T = 10^5", partial(xr.minimax_regret, constants, 10**5, loss="square"), 5)
    cells = xr.FiniteClass([["1/2 - e"], ["1/2 + e"], ["e^2"]], parameter="e = 0..1/2")
    within("a symbolic Shtarkov sum of three cells, T = 300", partial(xr.shtarkov_sum, cells, {0: 300}), 5, patience=0)
    line, uniform = xr.classes.thresholds(3), {"loss": "absolute", "process": "uniform"}
    in_a_minute("(7.1), thresholds(3), T = 10", partial(xr.expected_worst_case_regret, line, 10, **uniform))
    in_a_minute("the Massart risk, thresholds(3), T = 12", partial(xr.minimax_risk, line, 12, "massart:1/5"))
    in_a_minute("the oblivious game, thresholds(3), T = 6", partial(xr.oblivious_regret, line, 6, **uniform))
