"""The search tries only mistakes against the consistent learner. The explorer tries every round."""

import random

import pytest

import exactreg as xr
from exactreg.evaluation.against_learner import worst_case
from exactreg.evaluation.comparators import RealizableGame


@pytest.mark.parametrize("seed", range(30))
def test_rounds_without_a_mistake_never_help(seed):
    source, labels = random.Random(seed), 2 + seed % 3 // 2
    rows = [source.choices(range(labels), [source.randint(1, 4), 1, 1][:labels], k=6) for _ in range(4 + seed)]
    H = xr.FiniteClass.from_labels(rows, labels=labels)
    learner = xr.learners.consistent(H)
    searched = xr.learner_mistakes(learner, H, 6)
    explored = worst_case(RealizableGame(H, None, None), learner, 6, None)
    assert (searched.method, searched.value) == ("search", explored.value)
