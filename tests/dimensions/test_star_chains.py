"""Star numbers of classes whose columns are nested, where the number of chains ends the search."""

from itertools import combinations

import numpy as np
import pytest

import exactreg as xr


def literal_star_number(rows):
    def is_star(points):
        patterns = {tuple(row[x] for x in points) for row in rows}
        return any(all((*p[:i], 1 - p[i], *p[i + 1 :]) in patterns for i in range(len(p))) for p in patterns)

    width = len(rows[0])
    return max(size for size in range(width + 1) if any(map(is_star, combinations(range(width), size))))


@pytest.mark.parametrize("seed", range(12))
def test_thresholds_of_a_few_orders(seed):
    source = np.random.default_rng(seed)
    orders = [source.permutation(14) for _ in range(1 + seed % 3)]
    columns = [
        (orders[x % len(orders)] > cut) ^ (source.random() < 0.5) for x, cut in enumerate(source.permutation(11))
    ]
    hypotheses = xr.FiniteClass(np.array(columns, int).T)
    star = literal_star_number(hypotheses.codes.tolist())
    assert xr.star_number(hypotheses).value == star
    assert xr.star_littlestone_dimension(hypotheses, star).value == -1
    assert xr.star_littlestone_dimension(hypotheses, star - 1).value >= 0


def test_long_lines():
    assert xr.star_number(xr.classes.thresholds(3000)).value == 2
    assert xr.star_number(xr.classes.product_thresholds(12, 3)).value == 6
