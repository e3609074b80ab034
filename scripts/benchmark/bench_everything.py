"""The remaining paths, each on an input and on one about ten times as large. These have no targets."""

import random
import tempfile
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
from timing import command, row, seconds, tenths, timed

import exactreg as xr

classes = xr.classes


def regret(hypotheses, horizon, loss, **options):
    return partial(xr.minimax_regret, hypotheses, horizon, loss=loss, **options)


def floats(*shape):
    return xr.FiniteClass(np.random.default_rng(0).random(shape))


def laws(size, contexts):
    generator = np.random.default_rng(0)
    return xr.FiniteClass(
        [
            [[Fraction(int(n), 10) for n in generator.multinomial(7, [1 / 3] * 3) + 1] for _ in range(contexts)]
            for _ in range(size)
        ]
    )


def playing(hypotheses, horizon, loss):
    def play():
        generator, learner = random.Random(0), xr.minimax_regret(hypotheses, horizon, loss=loss).learner()
        for _ in range(horizon):
            learner.predict(context := generator.randrange(len(hypotheses.contexts)))
            learner = learner.after(context, generator.randrange(2))

    return play


def playing_nml(each):
    def play():
        learner = xr.learners.nml(xr.FiniteClass(tenths(8, 3)), design := [0, 1, 2] * each)
        for t, context in enumerate(design):
            learner.predict(context)
            learner = learner.after(context, t % 2)

    return play


def reading(folder, hypotheses, suffix):
    hypotheses.write(path := Path(folder, f"{len(hypotheses)}{suffix}"))
    return partial(xr.read_class, path)


def reading_floats(folder, rows):
    np.savetxt(path := Path(folder, f"{rows}.txt"), np.random.default_rng(0).random((rows, 50)), fmt="%.17g")
    return partial(xr.read_class, path)


def forcing(horizon):
    solution = xr.minimax_regret(classes.experts(3), horizon, loss="absolute")
    return partial(xr.forced_regret, solution.adversary(), classes.experts(3), horizon, loss="absolute")


def cases(folder):
    """A description, two sizes, and the work at a size."""
    real, abstaining = xr.FiniteClass(tenths(5, 3)), xr.Loss([[0, 1], [1, 0], ["1/3", "1/3"]])
    yield "absolute loss, 5 x 3 floats of 16 digits, T", (25, 50), lambda T: regret(floats(5, 3), T, "absolute")
    yield "log loss, 5 x 3 floats, T", (16, 24), lambda T: regret(floats(5, 3), T, "log")
    yield "the same to 15 digits, T", (24, 36), lambda T: regret(floats(5, 3), T, "log", digits=15)
    yield "absolute loss, three labels, 4 x 2, T", (20, 36), lambda T: regret(laws(4, 2), T, "absolute")
    yield "log loss, three labels, 4 x 2, T", (24, 36), lambda T: regret(laws(4, 2), T, "log")
    yield "Brier loss, three labels, 4 x 2, 15 digits, T", (16, 28), lambda T: regret(laws(4, 2), T, "brier", digits=15)
    yield "square loss, tenths 5 x 3, exact, T", (11, 14), lambda T: regret(real, T, "square")
    yield "square loss, 3 experts, enclosed, T", (150, 320), lambda T: regret(classes.experts(3), T, "square")
    yield "zero-one loss, 4 experts, T", (60, 110), lambda T: regret(classes.experts(4), T, "deterministic-zero-one")
    yield "log loss, intervals(n), T = 8, n", (10, 15), lambda n: regret(classes.intervals(n), 8, "log")
    yield "a loss with abstention, 4 x 2, T", (25, 50), lambda T: regret(laws(4, 2), T, abstaining)
    yield (
        "absolute loss, n x 3 tenths, T = 12, n",
        (100, 1000),
        lambda n: regret(classes.random_real(n, 3, 20), 12, "absolute"),
    )
    yield (
        "absolute loss, 3 x n tenths, T = 6, n",
        (100, 1000),
        lambda n: regret(classes.random_real(3, n), 6, "absolute"),
    )
    yield (
        "fixed design, absolute loss, 8 x 3, rounds each",
        (20, 40),
        lambda n: partial(
            xr.fixed_design_regret, xr.FiniteClass(tenths(8, 3)), dict.fromkeys(range(3), n), loss="absolute"
        ),
    )
    yield (
        "Shtarkov sum, 3 x 1, exact, T",
        (10**4, 10**5),
        lambda T: partial(xr.shtarkov_sum, xr.FiniteClass(tenths(3, 1)), {0: T}),
    )
    yield (
        "Shtarkov sum, 6 x 2, 15 digits, rounds each",
        (1000, 3200),
        lambda n: partial(xr.shtarkov_sum, xr.FiniteClass(tenths(6, 2)), {0: n, 1: n}, digits=15),
    )
    for loss, sizes in [("absolute", (14, 24)), ("log", (14, 24)), ("square", (7, 10))]:
        yield (
            f"worst design, {loss} loss, tenths 5 x 3, T",
            sizes,
            lambda T, loss=loss: partial(xr.worst_design_regret, real, T, loss=loss),
        )
    yield (
        "Rademacher complexity, thresholds(5), T",
        (7, 11),
        lambda T: partial(xr.rademacher_complexity, classes.thresholds(5), T),
    )
    yield "playing the optimal learner, 3 experts, T", (400, 900), lambda T: playing(classes.experts(3), T, "absolute")
    yield "playing NML, tenths 8 x 3, rounds each", (15, 30), playing_nml
    yield (
        "the optimal adversary, 3 experts, T",
        (30, 70),
        lambda T: xr.minimax_regret(classes.experts(3), T, loss="absolute").adversary,
    )
    yield "what it forces, T", (30, 70), forcing
    for suffix, sizes in [(".csv", (1000, 10_000)), (".json", (1000, 10_000)), (".xlsx", (100, 1000))]:
        yield (
            f"reading n x 1000 bits from {suffix}, n",
            sizes,
            lambda n, s=suffix: reading(folder, classes.random_binary(n, 1000), s),
        )
    yield "reading n x 50 distinct floats, n", (1000, 10_000), partial(reading_floats, folder)
    yield "exactreg dimensions intervals:n, n", (8, 16), lambda n: partial(command, "dimensions", f"intervals:{n}")


def run():
    with tempfile.TemporaryDirectory() as folder:
        for name, (small, large), work in cases(folder):
            work(small)()
            first, second = (timed(work(size), 0.3)[1] for size in (small, large))
            row(f"{name} = {large:,}", seconds(second), f"at {small:,}, {seconds(first)}", "", "", met=None)
