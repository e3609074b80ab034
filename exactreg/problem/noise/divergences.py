"""Divergences between two laws. A law is a list of probabilities, or one number: the probability of 1."""

from fractions import Fraction

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.logarithms import sum_of_logarithms
from exactreg.numbers.reading import NumberLike
from exactreg.numbers.value import INFINITY, Value
from exactreg.problem.cells import CellLike, law_of, read_cell
from exactreg.problem.noise.kernel import require_one_length


def _paired(p: CellLike, q: CellLike) -> list[tuple[Fraction, Fraction]]:
    laws = law_of(read_cell(p, "the first law")), law_of(read_cell(q, "the second law"))
    require_one_length(laws, "the two")
    return list(zip(*laws))


def total_variation(p: CellLike, q: CellLike) -> Value:
    """The total variation distance between two laws: half the sum of `|p - q|` over the outcomes.

    Parameters
    ----------
    p : list or number
        A law, as a list of probabilities or, with two outcomes, the probability of outcome 1.
    q : list or number
        Another law over the same outcomes.

    Returns
    -------
    Value

    Raises
    ------
    InvalidInput
        If p or q is no law, or their lengths differ.

    Examples
    --------
    >>> xr.noise.total_variation("1/5", "4/5")
    Value(3/5)
    """
    return Value(sum(abs(a - b) for a, b in _paired(p, q)) / 2)


def l2(p: CellLike, q: CellLike) -> Value:
    """The squared Euclidean distance between two laws: the sum of (p - q)^2 over the outcomes.

    Parameters
    ----------
    p : list or number
        A law, as a list of probabilities or, with two outcomes, the probability of outcome 1.
    q : list or number
        Another law over the same outcomes.

    Returns
    -------
    Value

    Raises
    ------
    InvalidInput
        If p or q is no law, or their lengths differ.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 10.1.

    Examples
    --------
    >>> xr.noise.l2("1/5", "4/5")
    Value(18/25)
    """
    return Value(sum((a - b) ** 2 for a, b in _paired(p, q)))


def hellinger(p: CellLike, q: CellLike) -> Value:
    """The squared Hellinger distance, the sum of (sqrt(p) - sqrt(q))^2, which is at most 2.

    Parameters
    ----------
    p : list or number
        A law, as a list of probabilities or, with two outcomes, the probability of outcome 1.
    q : list or number
        Another law over the same outcomes.

    Returns
    -------
    Value

    Raises
    ------
    InvalidInput
        If p or q is no law, or their lengths differ.

    Examples
    --------
    >>> xr.noise.hellinger("1/5", "4/5")
    Value(2/5)
    """
    return 2 - 2 * Value.sum(Value(a * b).sqrt() for a, b in _paired(p, q))


def kl(p: CellLike, q: CellLike) -> Value:
    """The Kullback-Leibler divergence, the sum of p log(p/q); infinite if q rules out what p allows.

    Parameters
    ----------
    p : list or number
        A law, as a list of probabilities or, with two outcomes, the probability of outcome 1.
    q : list or number
        Another law over the same outcomes.

    Returns
    -------
    Value
        In nats.

    Raises
    ------
    InvalidInput
        If p or q is no law, or their lengths differ.

    Examples
    --------
    >>> xr.noise.kl("1/5", "4/5").exact
    3*log(4)/5
    """
    pairs = [(a, b) for a, b in _paired(p, q) if a]
    return sum_of_logarithms((a / b, a) for a, b in pairs) if all(b for _, b in pairs) else INFINITY


def renyi(p: CellLike, q: CellLike, alpha: NumberLike) -> Value:
    """The Rényi divergence log(sum of p^alpha q^(1 - alpha))/(alpha - 1), with its limits at 0, 1 and infinity.

    Parameters
    ----------
    p : list or number
        A law, as a list of probabilities or, with two outcomes, the probability of outcome 1.
    q : list or number
        Another law over the same outcomes.
    alpha : number
        The order, from 0 to infinity. Order 1 is `kl`.

    Returns
    -------
    Value
        In nats. It may be infinite.

    Raises
    ------
    InvalidInput
        If p or q is no law, their lengths differ, or alpha is negative.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 10.4.

    Examples
    --------
    >>> xr.noise.renyi("1/5", "4/5", 2).exact
    log(13/4)
    """
    if (order := Value(alpha)) < 0:
        raise InvalidInput(f"alpha must be at least 0, not {brief(alpha)}")
    if order == 1:
        return kl(p, q)
    pairs = [(a, b) for a, b in _paired(p, q) if a]
    shared = [(a, b) for a, b in pairs if b]
    if not shared or (order > 1 and len(shared) < len(pairs)):
        return INFINITY
    if order.is_infinite:
        return Value(max(a / b for a, b in shared)).log()
    return Value.sum(b * Value(a / b) ** order for a, b in shared).log() / (order - 1)
