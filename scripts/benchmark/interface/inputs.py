"""What the cases are built from."""

from fractions import Fraction
from functools import partial

import numpy as np
from timing import tenths

import exactreg as xr
from exactreg import classes, noise

binary, real, thresholds, experts = classes.random_binary, classes.random_real, classes.thresholds, classes.experts

SECONDS = 20
MASSART = noise.massart("1/5")


def of(function, *builders, **options):
    """The case that calls a function. An argument that is itself a function is first applied to the size."""
    return lambda n: partial(function, *(b(n) if callable(b) else b for b in builders), **options)


def size(n):
    return n


def draws(count, below, seed=0):
    return np.random.default_rng(seed).integers(0, below, count).tolist()


def floats(*shape):
    return np.random.default_rng(0).random(shape)


def law(outcomes, seed=0):
    weights = [1 + weight for weight in draws(outcomes, 20, seed)]
    total = sum(weights)
    return [Fraction(weight, total) for weight in weights]


def laws(count, outcomes, seed=0):
    return [law(outcomes, seed + place) for place in range(count)]


def coins(hypotheses, contexts):
    return xr.FiniteClass(tenths(hypotheses, contexts))


def solved(hypotheses, horizon, loss="absolute"):
    return xr.minimax_regret(hypotheses, horizon, loss=loss)
