"""The worst design of a conditional family, against every way to share out the rounds."""

from itertools import combinations_with_replacement

import numpy as np
import pytest

import exactreg as xr
from exactreg.families.blocks import _best_partitions


@pytest.mark.parametrize("seed", range(60))
def test_every_best_partition_is_found(seed):
    source = np.random.default_rng(seed)
    contexts = int(source.integers(2, 6))
    horizon = int(source.integers(contexts, 15))
    steps = source.integers(0, 6, horizon) + (np.arange(horizon) == 0)
    regrets = np.append(0, np.cumsum(np.sort(steps)[::-1] if seed % 2 else steps)).astype(float)
    every = [own for own in combinations_with_replacement(range(horizon + 1), contexts) if sum(own) == horizon]
    most = max(regrets[list(own)].sum() for own in every)
    best = [[size for size in own[::-1] if size] for own in every if regrets[list(own)].sum() == most]
    assert sorted(list(design.values()) for design in _best_partitions(regrets, contexts)) == sorted(best)


def test_many_contexts_share_the_rounds_evenly():
    design = xr.families.conditional(2, 1000).worst_design_regret(20_500, digits=10).design
    assert sorted(rounds for _, rounds in design) == [20] * 500 + [21] * 500
