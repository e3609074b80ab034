"""The sums of Markov chains from any history, against a list of all sequences."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod

import pytest

import exactreg as xr


def best_likelihood(sequence, order):
    padded = (0,) * order + tuple(sequence)
    counts = Counter(padded[t : t + order + 1] for t in range(len(sequence)))
    visits = Counter(padded[t : t + order] for t in range(len(sequence)))
    return prod(Fraction(count, visits[word[:-1]]) ** count for word, count in counts.items())


def total(m, order, history, rounds):
    return sum(best_likelihood((*history, *rest), order) for rest in product(range(m), repeat=rounds))


@pytest.mark.parametrize(("m", "order", "most"), [(2, 1, 9), (2, 2, 9), (2, 3, 9), (3, 1, 6), (3, 2, 5), (5, 1, 4)])
def test_sums_and_predictions(m, order, most):
    family, source = xr.families.markov(m, order), random.Random(10 * m + order)
    for rounds in range(1, most + 1):
        assert family.shtarkov_sum(rounds).value == total(m, order, (), rounds)
        history = [source.randrange(m) for _ in range(source.choice([0, 1, 4, 15]))]
        learner = family.nml(len(history) + rounds)
        for label in history:
            learner = learner.after(None, label)
        weights = [total(m, order, (*history, label), rounds - 1) for label in range(m)]
        law = tuple(weight / sum(weights) for weight in weights)
        assert learner.predict(None) == (law[1] if m == 2 else law)


@pytest.mark.parametrize(("order", "n"), [(1, 200), (2, 45)])
def test_enclosed_predictions_hold_the_exact_ones(order, n):
    family = xr.families.markov(2, order)
    exact, enclosed = (family.nml(n, digits=digits).after(None, 1).predict(None) for digits in (None, 25))
    low, high = enclosed.bounds(30)
    assert low <= exact <= high and high - low < Fraction(1, 10**25)


@pytest.mark.parametrize(("m", "order", "n"), [(2, 1, 10**5), (2, 2, 2000), (3, 1, 1000), (2, 3, 300)])
def test_hopeless_predictions_are_refused(m, order, n):
    with xr.limits(memory="4GB"), pytest.raises(xr.TooLarge, match="factorized_nml"):
        xr.families.markov(m, order).nml(n).predict(None)
