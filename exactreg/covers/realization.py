"""Stochastic covers whose experts split evenly wherever the realization tree branches."""

import math
from fractions import Fraction
from functools import cache, partial

from exactreg.covers.cover import Cover, Expert, count_plans, plans, remembering
from exactreg.dimensions.stars import StarSearch
from exactreg.errors import InvalidInput
from exactreg.learners.version_spaces import Columns, best_code, label_columns
from exactreg.numbers.reading import NumberLike, read_count
from exactreg.numbers.value import Value
from exactreg.problem.cells import ZERO, read_probability
from exactreg.problem.contexts import Context
from exactreg.problem.finite_class import BINARY, FiniteClass


def _depth(
    hypotheses: FiniteClass, horizon: int, star: int, depth: int | None, delta: NumberLike | None, tries: int = 1
) -> int:
    """How many branchings the experts can follow. No path has more than the default, so none need go beyond it."""
    enough = min(horizon, len(hypotheses) - 1, len(hypotheses.contexts))
    if delta is None:
        return enough if depth is None else read_count(depth, "the depth")
    if depth is not None:
        raise InvalidInput("give depth or delta, not both")
    if not (confidence := read_probability(delta, "delta")):
        raise InvalidInput("delta must be positive; without it the cover never fails")
    return min(enough, math.ceil(Value(horizon ** (5 * star) * tries / confidence).log()))


def _follow_branch(
    columns: Columns, state: tuple[int, int], context: Context, _: object
) -> tuple[Fraction, tuple[int, int]]:
    """One round of the path that takes, at its j-th branching, bit j of `turns`."""
    members, turns = state
    parts = columns.parts(members, columns.hypotheses.position(context))
    turns, label = divmod(turns, 2) if len(parts) == 2 else (turns, next(iter(parts), 0))
    return BINARY[label], (parts.get(label, 0), turns)


def from_realization_tree(
    hypotheses: FiniteClass, horizon: int, delta: NumberLike | None = None, depth: int | None = None
) -> Cover:
    """A stochastic cover at scale 0, with 2^depth experts that split evenly wherever the `realization_tree` branches.

    Where the hypotheses that agree with its past disagree for the j-th time, expert i predicts bit j of i. So they
    cover a sequence of contexts if no path of its realization tree branches more than `depth` times.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of the labels 0 and 1.
    horizon : int
        The number T of rounds.
    delta : probability, optional
        The chance of failing that is allowed on i.i.d. contexts. It sets the depth to ceil(5 s ln(T) + ln(1/delta)),
        for the star number s, or to the default if that is less.
    depth : int, optional
        In place of `delta`. With neither, it is a depth that no path can exceed.

    Returns
    -------
    Cover
        The experts.

    Raises
    ------
    InvalidInput
        If the class is not binary, delta is 0, or both delta and a depth are given.
    TooLarge
        If the experts do not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 7.11. The printed proof lacks the factor ln(T).

    Examples
    --------
    >>> H = xr.classes.thresholds(3)
    >>> print(xr.covers.check(xr.covers.from_realization_tree(H, 3, depth=2), H, law=["1/3"] * 3).value)
    4/27
    """
    search, rounds = StarSearch(hypotheses), read_count(horizon, "the horizon", 1)
    columns = label_columns(hypotheses, "this cover")
    size = 1 << min(100, _depth(hypotheses, rounds, 0 if delta is None else search.star().value, depth, delta))
    step = remembering(partial(_follow_branch, columns))
    experts = (Expert(step, (columns.everything, turns), {}) for turns in range(size))
    return Cover(experts, size, hypotheses, rounds, ZERO, "cover from the realization tree")


def from_star_littlestone(
    hypotheses: FiniteClass, horizon: int, scale: int, delta: NumberLike | None = None, depth: int | None = None
) -> Cover:
    """A stochastic cover at scale 0, for a class whose Star-Littlestone dimension d at `scale` is small.

    An expert predicts the label that leaves the greatest such dimension, but for at most d + 1 rounds of its own. Once
    the hypotheses left have a star number of at most `scale`, it goes on as in `from_realization_tree`.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of the labels 0 and 1.
    horizon : int
        The number T of rounds.
    scale : int
        The scale of `star_littlestone_dimension`, which is a star number.
    delta : probability, optional
        The chance of failing that is allowed on i.i.d. contexts. It sets the depth to ceil(5 scale ln(T) + ln(T^(d + 2)
        / delta)), or to the default if that is less.
    depth : int, optional
        How many branchings the experts can follow, in place of `delta`. With neither, as many as a path can have.

    Returns
    -------
    Cover
        The experts.

    Raises
    ------
    InvalidInput
        If the class is not binary, delta is 0, or both delta and a depth are given.
    TooLarge
        If the experts do not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 7.13.

    Examples
    --------
    >>> H = xr.classes.singletons(6)
    >>> G = xr.covers.from_star_littlestone(H, 4, scale=1, depth=1)
    >>> len(G), xr.covers.check(G, H).holds
    (10, True)
    """
    search, rounds = StarSearch(hypotheses), read_count(horizon, "the horizon", 1)
    columns, scale = label_columns(hypotheses, "this cover"), read_count(scale, "the scale")

    @cache
    def merit(members: int) -> tuple[int, int]:
        return search.star_littlestone(scale, members).value, search.star(members).value

    @remembering
    def step(state: tuple[int, int], context: Context, flip: int | None) -> tuple[Fraction, tuple[int, int]]:
        members, turns = state
        if merit(members)[1] <= scale:  # which then holds in all later rounds
            return _follow_branch(columns, state, context, flip)
        parts = columns.parts(members, hypotheses.position(context))
        label = best_code(parts, merit) ^ (flip or 0)
        return BINARY[label], (parts.get(label, 0), turns)

    most = merit(columns.everything)[0] + 1
    paths = 1 << min(100, _depth(hypotheses, rounds, scale, depth, delta, rounds ** (most + 1)))
    experts = (
        Expert(step, (columns.everything, turns), flips)
        for flips in plans(range(rounds), most, [1])
        for turns in range(paths)
    )
    return Cover(experts, count_plans(rounds, most, 1) * paths, hypotheses, rounds, ZERO, "Star-Littlestone cover")
