"""The class behind the lower bound for Lipschitz classes."""

import math
import random
from itertools import permutations

import numpy as np

from exactreg.errors import InvalidInput
from exactreg.numbers.reading import NumberLike, read_count
from exactreg.numbers.value import Value
from exactreg.problem.cells import ZERO, read_real_probability
from exactreg.problem.classes.basic import reserve_table
from exactreg.problem.design import read_horizon
from exactreg.problem.finite_class import FiniteClass, require_class
from exactreg.resources import checkpoint

_TRIES = 20_000


def packing_class(horizon: int, size: int, alpha: NumberLike, seed: int = 0) -> FiniteClass:
    """Random hypotheses with the values 0 and alpha on T points, any two of which differ on at least T/4 of them.

    On the design of every point once, they give the lower bound on the regret of Lipschitz classes under log loss.

    Parameters
    ----------
    horizon : int
        The number T of points.
    size : int
        The number of hypotheses.
    alpha : probability
        It may be irrational.
    seed : int
        Fixes the random draws.

    Returns
    -------
    FiniteClass
        With the contexts 0 to T - 1.

    Raises
    ------
    InvalidInput
        If alpha is 0, or so many hypotheses are not found. At least floor(exp(T/8)) exist.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 5.6 and Lemma 5.8, which take alpha = 16 d log(RLT) / T.

    Examples
    --------
    >>> H = xr.adversaries.packing_class(12, 4, "9/10")
    >>> xr.shtarkov_sum(H, range(12)).value >= xr.adversaries.identification_bound(H) > 3
    True
    """
    rounds, count = read_count(read_horizon(horizon), "the horizon", 1), read_count(size, "the size", 1)
    height = read_real_probability(alpha, "alpha")
    if not height:
        raise InvalidInput("alpha must be positive")
    reserve_table("the packing", count, rounds)
    generator, words, failures = random.Random(read_count(seed, "the seed")), list[int](), 0
    while len(words) < count:
        checkpoint("choosing a packing", len(words), count)
        word = generator.getrandbits(rounds)
        if all(4 * (word ^ other).bit_count() >= rounds for other in words):
            words.append(word)
        elif (failures := failures + 1) > _TRIES + count:
            assured = math.floor(math.exp(min(rounds / 8, 700)))
            raise InvalidInput(
                f"only {len(words)} words of length {rounds} were found that differ from each other in a quarter of "
                f"their places, and only floor(exp({rounds}/8)) = {assured} are sure to exist; "
                "choose a smaller size or a longer horizon"
            )
    codes = np.array([[word >> t & 1 for t in range(rounds)] for word in words])
    return FiniteClass.from_codes([ZERO, height], codes, title=f"packing({rounds}, {count}, {height})")


def identification_bound(hypotheses: FiniteClass) -> Value:
    """A lower bound on the Shtarkov sum of a class with the values 0 and alpha, on the design of every point once.

    It is K (1 - e), or 0 if that is negative, for K hypotheses. Here e is the union bound on the worst probability of
    naming the wrong one from its labels. Two are told apart on the points where one is alpha and the other 0, taking
    the larger such set, by whether a 1 appears. On n points that test fails with probability (1 - alpha)^n, and only
    for the one that is alpha there.

    Parameters
    ----------
    hypotheses : FiniteClass
        Such as `packing_class` gives.

    Returns
    -------
    Value
        The bound.

    Raises
    ------
    InvalidInput
        If the class has more than two labels, a parameter, or two values other than 0.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Lemma 5.7, as the proof of Theorem 5.6 uses it.

    Examples
    --------
    >>> print(xr.adversaries.identification_bound(xr.FiniteClass([[0, 0], ["1/2", "1/2"]])))
    3/2
    """
    palette = require_class(hypotheses, any_cells=True).palette
    if hypotheses.parameter or hypotheses.labels != 2 or len(palette) > 2 or (len(palette) == 2 and palette[0] != 0):
        raise InvalidInput(
            "this bound is for a class whose cells are 0 and one other value, such as packing_class gives"
        )
    words = [int.from_bytes(np.packbits(row).tobytes()) for row in hypotheses.codes]
    misses: list[list[int]] = [[] for _ in words]
    for h, g in permutations(range(len(words)), 2):
        own, other = (words[h] & ~words[g]).bit_count(), (words[g] & ~words[h]).bit_count()
        if (own, h) > (other, g):
            misses[h].append(own)
    silent, worst = 1 - Value(palette[-1]), Value(0)
    for sizes in misses:
        worst = worst.maximum(Value.sum(silent**points for points in sizes))
    return (len(words) * (1 - worst)).maximum(0)
