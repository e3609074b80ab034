"""Seeded random classes, as rows of Fractions."""

from fractions import Fraction
from itertools import pairwise
from random import Random

# The denominator of the cells and the number of labels. Denominator 1 is a deterministic class.
KINDS = {
    "binary": (1, 2),
    "halves": (2, 2),
    "tenths": (10, 2),
    "billionths": (10**9, 2),
    "mersenne": (2**61 - 1, 2),
    "three-labels": (1, 3),
    "three-label-laws": (4, 3),
    "three-label-mersenne": (2**61 - 1, 3),
    "four-labels": (1, 4),
    "four-label-laws": (6, 4),
}


def random_cell(random, denominator, labels):
    """A law in which zeros and ones are common, whatever the denominator."""
    cuts = [random.randint(0, 1) * denominator if random.random() < 0.2 else None for _ in range(labels - 1)]
    cuts = sorted(random.randint(0, denominator) if cut is None else cut for cut in cuts)
    law = tuple(Fraction(high - low, denominator) for low, high in pairwise([0, *cuts, denominator]))
    return law[1] if labels == 2 else law


def random_rows(kind, seed, hypotheses, contexts):
    """Distinct rows: at most so many."""
    random = Random(f"{kind} {seed}")
    rows = [tuple(random_cell(random, *KINDS[kind]) for _ in range(contexts)) for _ in range(hypotheses)]
    return list(dict.fromkeys(rows))


def losses_for(kind):
    denominator, labels = KINDS[kind]
    return ["log", "absolute", "brier"] + ["square"] * (labels == 2) + ["deterministic-zero-one"] * (denominator == 1)


GAMES = [(kind, loss) for kind in KINDS for loss in losses_for(kind)]


def small_games(kind, count):
    """Classes, the first of one hypothesis, each with a horizon and a design that a brute force can walk."""
    for seed in range(count):
        random = Random(seed)
        contexts = (2, 2, 3, 1)[seed % 4]
        rows = random_rows(kind, seed, random.randint(2, 5) if seed else 1, contexts)
        branching = contexts * KINDS[kind][1]
        horizon = 4 if branching <= 4 else 3 if branching <= 6 else 2
        yield rows, horizon, [random.randrange(contexts) for _ in range(horizon)]
