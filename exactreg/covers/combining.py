"""Covers that combine the predictions of other classes."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from itertools import product
from typing import Any

from exactreg.covers.cover import Cover
from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import NumberLike, read_count
from exactreg.problem.cells import ONE, ZERO, Cell, is_list, mean, read_probability
from exactreg.problem.contexts import Context
from exactreg.problem.sequential_class import Hypotheses, advice, require_playable
from exactreg.resources import checkpoint, reserve


def _advisers(hypotheses: Hypotheses) -> Callable[[tuple[Context, ...]], tuple[Cell, ...]]:
    @lru_cache(1)
    def column(contexts: tuple[Context, ...]) -> tuple[Cell, ...]:
        *shown, position = map(hypotheses.position, contexts)
        return advice(hypotheses, tuple(shown), position)

    return column


def composition(
    function: Callable[..., Any],
    covers: Sequence[Hypotheses],
    parameters: Iterable[object] | None = None,
    scale: NumberLike = 0,
) -> Cover:
    """A cover with an expert function(g_1, ..., g_m, theta) for each choice of members g_i of m covers and of theta.

    If the function is L-Lipschitz, and the covers and the parameters are at scale alpha / L, the result covers the
    composed class at scale alpha. The probabilities that the covers fail add up.

    Parameters
    ----------
    function : callable
        From the m predictions, and theta if there are `parameters`, to a prediction.
    covers : list of Cover or of classes
        On the same contexts.
    parameters : iterable, optional
        The values of theta.
    scale : number
        The alpha that the result is to have as its `scale`. It is not checked.

    Returns
    -------
    Cover
        Its horizon is the shortest of the covers'.

    Raises
    ------
    InvalidInput
        If there is no function or no cover, `parameters` is empty, or the contexts differ.
    TooLarge
        If the experts do not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Proposition 7.2.

    Examples
    --------
    >>> parts = [xr.covers.from_mistake_bound(xr.classes.singletons(3), 2)]
    >>> len(xr.covers.composition(lambda g, theta: g * theta, parts, parameters=[0.5, 1]))
    6
    """
    if not callable(function) or not is_list(covers) or not len(covers):
        raise InvalidInput(f"a composition needs a function and a list of covers, not {brief((function, covers))}")
    if len({require_playable(cover).contexts for cover in covers}) > 1:
        raise InvalidInput("the covers in a composition must have the same contexts")
    is_many = isinstance(parameters, Iterable) and not isinstance(parameters, str)
    thetas = [()] if parameters is None else [(theta,) for theta in parameters] if is_many else []
    if not thetas:
        raise InvalidInput(f"the parameters must be a list of at least one, not {brief(parameters)}")
    columns = list(map(_advisers, covers))

    def expert(members: tuple[int, ...], theta: tuple[Any, ...], contexts: Sequence[Context]) -> Any:
        return function(*(column(tuple(contexts))[member] for column, member in zip(columns, members)), *theta)

    choices = product(*(range(len(cover)) for cover in covers))
    experts = (partial(expert, members, theta) for members in choices for theta in thetas)
    horizon = min((cover.horizon for cover in covers if isinstance(cover, Cover) and cover.horizon), default=None)
    size = len(thetas) * math.prod(map(len, covers))
    return Cover(experts, size, covers[0], horizon, read_probability(scale, "the scale"), "composition")


def mixture_weights(horizon: int) -> list[Fraction]:
    """0, 1, and e and 1 - e for each e = ratio^n / horizon up to 1/2. The root is rounded up to keep them rational."""
    root = math.isqrt(horizon - 1) + 1
    count = root * horizon.bit_length()
    reserve(count * count * root.bit_length() // 2, "the grid of weights", "choose a shorter horizon")
    weights, weight = {ZERO, ONE}, Fraction(1, horizon)
    while 2 * weight <= 1:
        checkpoint("listing the grid of weights")
        weights |= {weight, 1 - weight}
        weight *= 1 + Fraction(1, root)
    return sorted(weights)


def mixture_grid(hypotheses: Hypotheses, horizon: int) -> Cover:
    """The mixtures w h_1 + (1 - w) h_2 of two hypotheses, for w on a grid that is finer towards 0 and 1.

    The grid has 0, 1, and e and 1 - e for each e up to 1/2 that begins at 1 / T and grows by the ratio 1 + 1 /
    ceil(sqrt(T)). It covers in likelihood, not in distance: under log loss its best expert is within a constant of the
    best mixture.

    Parameters
    ----------
    hypotheses : FiniteClass or SequentialClass
        The two hypotheses.
    horizon : int
        The number T of rounds.

    Returns
    -------
    Cover
        Its `scale` is None.

    Raises
    ------
    InvalidInput
        Unless there are two hypotheses and at least one round.
    TooLarge
        If the experts do not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Lemma 5.12.

    Examples
    --------
    >>> [str(cell) for cell in xr.covers.mixture_grid(xr.FiniteClass([[1], [0]]), 4).column([0])]
    ['0', '1/4', '3/8', '5/8', '3/4', '1']
    """
    if len(require_playable(hypotheses)) != 2:
        raise InvalidInput(f"the grid mixes two hypotheses, and this class has {len(hypotheses)}; see composition")
    rounds, column = read_count(horizon, "the horizon", 1), _advisers(hypotheses)

    def expert(weight: Fraction, contexts: Sequence[Context]) -> Cell:
        return mean(zip(column(tuple(contexts)), (weight, 1 - weight)))

    weights = mixture_weights(rounds)
    return Cover((partial(expert, w) for w in weights), len(weights), hypotheses, rounds, None, "grid of mixtures")
