"""The infinite families."""

import random

from timing import within

import exactreg as xr

families = xr.families


def regret(family, n, digits=None):
    return family.fixed_design_regret(n, digits=digits).value.decimal(digits or 12)


def printed_sum(family, n):
    """Its first digits, once the whole fraction has been written out."""
    value = family.shtarkov_sum(n).value
    return value.text() and value.log().decimal(12)


def played(family, n, digits=None):
    learner = family.nml(n, digits=digits)
    for t in range(n):
        learner.predict(0)
        learner = learner.after(0, t * t % family.labels)


def points(count):
    generator = random.Random(0)
    return [[round(generator.gauss(0, 1), 3) for _ in range(2)] for _ in range(count)]


def run():
    known = {(10**6, 10**4): "28356.426207006094020387195676", (10**12, 2): "14.0413024425319839339696"}
    for (n, m), expected in known.items():
        value = families.multinomial(m).fixed_design_regret(n, digits=30).value
        within(
            f"printing it, n = {n}", lambda v=value, e=expected: v.decimal(len(e) - 1), expected=expected, patience=0
        )
    for n in (50, 1000, 10**5, 10**8, 10**12):
        for m in (2, 1000, 10**6):
            name = f"multinomial regret, n = {n}, m = {m}, 30 digits"
            within(name, lambda n=n, m=m: regret(families.multinomial(m), n, 30), 0.01, patience=0.1)
    for m in (2, 1000):
        family, name = families.multinomial(m), f"multinomial sum, n = 10^5, m = {m}, exact"
        within(name, lambda f=family: f.shtarkov_sum(10**5).value, 1)
        within(f"{name} and printed", lambda f=family: printed_sum(f, 10**5), expected=regret(family, 10**5, 12))
    ten, lengths = families.multinomial(10), range(1, 10**5 + 1)
    name = "multinomial regrets, n = 1..10^5, m = 10, 12 digits"
    within(name, lambda: f"{ten.fixed_design_regrets(lengths).low[-1]:.10f}", 1, "46.1140659736")

    chain = families.markov(2)
    within("Markov, two symbols, n = 1500, exact", lambda: regret(chain, 1500), 10, regret(chain, 1500, 12))
    within("Markov, two symbols, n = 50,000, 12 digits", lambda: regret(chain, 50_000, 12), 10, "10.2859125782")

    name = "logistic, two features, 8 digits"
    many, few, hundreds = families.logistic(points(18)), families.logistic(points(3)), dict.fromkeys(range(3), 100)
    within(f"{name}, 18 points", lambda: regret(many, 18, 8), 30, "4.0494761")
    within(f"{name}, 3 points of 100 rounds", lambda: regret(few, hundreds, 8), 30, "5.8970523")

    coins = xr.FiniteClass([[f"{k}/10", f"{k * k % 11}/11"] for k in range(1, 10)])
    others = {
        "Markov, order 2, n = {}": ((10, 50), lambda n: regret(families.markov(2, 2), n)),
        "Markov, three symbols, n = {}": ((6, 20), lambda n: regret(families.markov(3), n)),
        "Bernoulli on an interval, n = {}": ((100, 10**5), lambda n: regret(families.bernoulli("1/4", "1/sqrt(2)"), n)),
        "norm ball, s = 2, n = {}": ((50, 10**8), lambda n: regret(families.norm_ball(2), n)),
        "bounded logistic, {} points": ((6, 14), lambda n: regret(families.logistic(points(n), radius=2), n, 8)),
        "mixtures of 9, 2 x {} rounds": ((5, 100), lambda n: regret(families.mixtures(coins), {0: n, 1: n}, 8)),
        "redundancy of 9, 2 x {} rounds": ((5, 200), lambda n: xr.minimax_redundancy(coins, {0: n, 1: n})),
        "redundancy of all coins, n = {}": ((5, 100), lambda n: xr.minimax_redundancy(families.bernoulli(), n)),
        "NML on three symbols, {} rounds": ((20, 300), lambda n: played(families.multinomial(3), n, 12)),
        "bounds on two coins, T = {}": ((3, 12), lambda n: families.conditional(2, 2).regret_bounds(n, "1/8")),
    }
    for name, (sizes, work) in others.items():
        for size in sizes:
            within(name.format(size), lambda work=work, size=size: work(size), patience=0.3)
