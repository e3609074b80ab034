"""Questions that differ a little from the tuned ones: learners, families, dimensions and files."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import rivals
from bench_dimensions import beside_python
from timing import row, seconds, timed, within

import exactreg as xr

FIRST_CALL = """
import time, exactreg as xr
family = xr.families.multinomial(999_999)
before = time.perf_counter()
family.regret(10**12, digits=30)
print(time.perf_counter() - before)
"""


def mistakes(name, hypotheses):
    return xr.learner_mistakes(getattr(xr.learners, name)(hypotheses), hypotheses, len(hypotheses.contexts)).value


def run():
    intervals, nine, generator = xr.classes.intervals(16), xr.classes.thresholds(9), np.random.default_rng(0)
    wide = xr.classes.random_binary(300, 16, seed=1)
    for name, hypotheses in [
        *((name, intervals) for name in ("consistent", "halving", "soa")),
        ("one_inclusion", nine),
    ]:
        within(f"mistakes of {name}, {hypotheses.title}", partial(mistakes, name, hypotheses), 2)

    within("mistakes of consistent, random 300 x 16", partial(mistakes, "consistent", wide), 3)
    three = xr.classes.experts(3)
    for name, rate, options in [
        ("a rate that varies", "sqrt(8*log(3)/t)", {}),
        ("a factor", None, {"factor": "3/2"}),
        ("a design", None, {"design": [1, 2, 3] * 33}),
    ]:
        weights = xr.learners.ewa(three, rate, loss="absolute")
        work = partial(xr.learner_regret, weights, three, 99, loss="absolute", **options)
        within(f"worst case of ewa, 3 experts, T = 99, {name}", work, 0.5)

    def play(learner, rounds):
        contexts, labels = generator.integers(9, size=rounds).tolist(), generator.integers(2, size=rounds)
        return partial(xr.play, learner, contexts, labels, loss="absolute", hypotheses=nine)

    for rounds in (50_000, 500_000):
        last_label = play(lambda history, x: history[-1][1] if history else 0.5, rounds)
        within(f"play of a function, {rounds:,} rounds", last_label, rounds / 100_000)
    epochs = xr.learners.epoch_ewa(nine, loss="absolute", horizon=10_000)
    within("play of epoch_ewa, 10,000 rounds", play(epochs, 10_000), 1)

    fewer, more = (timed(partial(xr.families.markov(2).regret, 3000, digits=digits))[1] for digits in (15, 16))
    cells = seconds(more), f"15 digits, {seconds(fewer)}", f"{more / fewer:.1f} times as long", "3 times"
    row("markov(2), n = 3000, 16 digits", *cells, met=more <= 3 * fewer)

    families, labels = xr.families, generator.integers(2, size=10**6)
    coins, side = xr.classes.random_real(100, 30), generator.integers(30, size=600).tolist()
    vote = xr.learners.weighted_majority(nine, "1/1000")
    relaxed, words = xr.learners.relaxation(coins, 300, side), xr.learners.snml(families.multinomial(1000))
    for name, work, target in [
        ("markov(2, 2), n = 100", partial(families.markov(2, 2).regret, 100), 2),
        ("worst design, 1000 contexts, T = 10^4", partial(families.conditional(2, 1000).worst_design_regret, 10**4), 1),
        ("markov(3), n = 60", partial(families.markov(3).regret, 60), 3),
        ("NML prediction, markov(2), n = 500", lambda: families.markov(2).nml(500).predict(None), 1),
        ("star number, thresholds(1000)", partial(xr.star_number, xr.classes.thresholds(1000)), 0.1),
        ("play of weighted majority, penalty 1/1000, 10,000 rounds", play(vote, 10_000), 1),
        (
            "play of relaxation, real cells, 300 rounds",
            partial(xr.play, relaxed, side[:300], labels[:300], loss="absolute"),
            1,
        ),
        ("play of snml, 1000 symbols, 300 rounds", partial(xr.play, words, side[:300], labels[:300], loss="log"), 2),
        (
            "snml code, coins on an interval, n = 1000",
            partial(families.bernoulli("1/4", "3/4").code_length, labels[:1000], code="snml"),
            1,
        ),
        (
            "Laplace code, an irrational end, n = 10^6",
            partial(families.bernoulli(0, "1/sqrt(2)").code_length, labels, code="laplace"),
            0.5,
        ),
    ]:
        within(name, work, target)

    first = float(subprocess.run([sys.executable, "-c", FIRST_CALL], capture_output=True, check=True).stdout)
    row("multinomial, n = 10^12, m = 999,999, first call", seconds(first), "", "", "5 ms", met=first < 0.005)

    fresh = xr.classes.random_binary(18_000, 64, "6/25", seed=1)
    beside_python("Littlestone", xr.littlestone_dimension, rivals.python_littlestone_dimension, fresh, 200)

    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(path := Path(folder, "decimals.csv"), generator.random((5000, 100)), "%.9f", ",")
        within("reading 500,000 distinct decimals", partial(xr.read_class, path), 1.5)
