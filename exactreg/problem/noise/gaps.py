"""How far apart two sets of laws are, and how far a kernel keeps the labels apart (Definition 10.3)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import combinations

import numpy as np

from exactreg.engine.linear.nearest import Affinity, Point, greatest_affinity, nearest_in_l1, nearest_in_l2
from exactreg.errors import InvalidInput, Undecided, unknown
from exactreg.numbers.precision import DEFAULT_DIGITS, bits_for, read_digits
from exactreg.numbers.reading import as_fmpq, as_fraction
from exactreg.numbers.result import Result
from exactreg.numbers.value import Value
from exactreg.problem.contexts import Context
from exactreg.problem.finite_class import FiniteClass, require_class
from exactreg.problem.noise.catalogue import read_kernel
from exactreg.problem.noise.divergences import hellinger, l2, total_variation
from exactreg.problem.noise.kernel import (
    Channel,
    Homogeneous,
    KernelLike,
    Law,
    Polytope,
    read_polytope,
    require_one_length,
)

DIVERGENCES = ("hellinger", "l2", "total_variation")

Place = tuple[Context | None, tuple[int, int]]  # a context, and two labels


@dataclass(frozen=True, repr=False)
class Distance(Result):
    """The least divergence between two sets of laws, as `noise.distance` finds it.

    Attributes
    ----------
    value : Value
        The divergence.
    witness : pair of tuples of Fraction
        A nearest pair of laws, one from each set. If the value is an enclosure, their divergence is within it.

    Examples
    --------
    >>> found = xr.noise.distance([[1, 0], ["3/4", "1/4"]], [0, 1], "total_variation")
    >>> found.value, found.witness[0]
    (Value(3/4), (Fraction(3, 4), Fraction(1, 4)))
    """

    value: Value
    witness: tuple[Law, Law]


@dataclass(frozen=True, repr=False)
class Gap(Distance):
    """The least divergence between the laws that a kernel allows for two true labels, as `noise.gap` finds it.

    Attributes
    ----------
    value : Value
        The divergence.
    witness : pair of tuples of Fraction
        A nearest pair of laws, as in a `Distance`.
    context : int, str or None
        The context at which the two laws are allowed; None if no class was given.
    labels : pair of int
        The true labels for which they are allowed.

    Examples
    --------
    >>> kernel = xr.noise.by_context([xr.noise.massart(0), xr.noise.massart("1/4")])
    >>> found = xr.noise.gap(kernel, "total_variation", xr.classes.cube(2))
    >>> found.value, found.context, found.labels
    (Value(1/2), 1, (0, 1))
    """

    context: Context | None
    labels: tuple[int, int]


def distance(
    first: Iterable[object], second: Iterable[object], divergence: str, *, digits: int | None = None
) -> Distance:
    """The least divergence between a mixture of the first laws and a mixture of the second.

    Under "l2" and "total_variation" it is exact. Under "hellinger" it is exact where the sets meet or two of the given
    laws are nearest, and otherwise a proved enclosure.

    Parameters
    ----------
    first : law or list of laws
        Each is a list of probabilities.
    second : law or list of laws
        Over the same outcomes.
    divergence : {"hellinger", "l2", "total_variation"}
        The function of `xr.noise` that compares two laws.
    digits : int, optional
        The digits wanted, where the value is an enclosure.

    Returns
    -------
    Distance
        With the `value`, and a nearest pair of laws as its `witness`.

    Raises
    ------
    InvalidInput
        If an entry is no law, the laws differ in length, or the divergence is unknown.

    Examples
    --------
    >>> xr.noise.distance([[1, 0, 0], [0, 1, 0]], [0, 0, 1], "l2").value
    Value(3/2)
    """
    return between(*read_sets(first, second), divergence, digits)


def gap(
    kernel: KernelLike, divergence: str, hypotheses: FiniteClass | None = None, *, digits: int | None = None
) -> Gap:
    """The least `distance` between the laws that a kernel allows for two different true labels at one context.

    Parameters
    ----------
    kernel : Kernel or str
        The noise.
    divergence : {"hellinger", "l2", "total_variation"}
        The function of `xr.noise` that compares two laws.
    hypotheses : FiniteClass, optional
        The class, which is needed only for a kernel that depends on the context.
    digits : int, optional
        The digits wanted, where the value is an enclosure.

    Returns
    -------
    Gap
        With the `value`, a nearest pair of laws as its `witness`, and the `context` and `labels` at which they lie.

    Raises
    ------
    InvalidInput
        If the divergence is unknown, or the class is needed and is missing or does not fit.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Definition 10.3.

    Examples
    --------
    >>> xr.noise.gap(xr.noise.massart("1/4"), "hellinger").value.exact
    2 - sqrt(3)
    """
    places = label_pairs(kernel, hypotheses)
    found = [(between(*sets, divergence, digits), place) for sets, place in places.items()]
    nearest, (context, labels) = found[0]
    for other, place in found[1:]:
        if _is_below(other.value, nearest.value):
            nearest, (context, labels) = other, place
    return Gap(reduce(Value.minimum, (each.value for each, _ in found)), nearest.witness, context, labels)


def read_sets(first: Iterable[object], second: Iterable[object]) -> tuple[Polytope, Polytope]:
    sets = read_polytope(first, "the first set"), read_polytope(second, "the second set")
    require_one_length((laws[0] for laws in sets), "the laws of both sets")
    return sets


def label_pairs(kernel: KernelLike, hypotheses: FiniteClass | None) -> dict[tuple[Polytope, Polytope], Place]:
    """The distinct pairs of sets that two labels have at one context, each with the first such context and labels."""
    kernel = read_kernel(kernel)
    if hypotheses is not None:
        channels: list[tuple[Context | None, Channel]] = list(
            zip(require_class(hypotheses, any_cells=True).contexts, kernel.channels(hypotheses))
        )
        if not channels:
            raise InvalidInput("the class has no contexts, so the kernel has no gap on it")
    elif isinstance(kernel, Homogeneous):
        channels = [(None, kernel.channel)]
    else:
        raise InvalidInput(f"{kernel} is not the same everywhere; give the class as well")
    pairs: dict[tuple[Polytope, Polytope], Place] = {}
    firsts: dict[int, tuple[Context | None, Channel]] = {}  # by identity, since a channel is slow to hash
    for context, channel in channels:
        firsts.setdefault(id(channel), (context, channel))
    for context, channel in firsts.values():
        for a, b in combinations(range(len(channel)), 2):
            pairs.setdefault((channel[a], channel[b]), (context, (a, b)))
    return pairs


def _is_below(first: Value, second: Value) -> bool:
    try:
        return first < second
    except Undecided:
        return False


def _points(laws: Polytope) -> list[Point]:
    return [tuple(map(as_fmpq, law)) for law in laws]


def _laws(points: Sequence[Point]) -> tuple[Law, Law]:
    return tuple(map(as_fraction, points[0])), tuple(map(as_fraction, points[1]))


def between(first: Polytope, second: Polytope, divergence: str, digits: int | None = None) -> Distance:
    if isinstance(divergence, str) and divergence.lower() in ("kl", "renyi"):
        raise InvalidInput(
            f"between sets of laws the divergence is one of {', '.join(DIVERGENCES)}; "
            f"noise.{divergence.lower()} compares two single laws"
        )
    if divergence not in DIVERGENCES:
        raise unknown("divergence", divergence, DIVERGENCES)
    return _between(first, second, divergence, DEFAULT_DIGITS + 5 if digits is None else read_digits(digits))


@lru_cache(maxsize=1024)
def _between(first: Polytope, second: Polytope, divergence: str, digits: int) -> Distance:
    if divergence == "total_variation":
        pair = _laws(nearest_in_l1(_points(first), _points(second)))
        return Distance(total_variation(*pair), pair)
    pair = _laws(nearest_in_l2(_points(first), _points(second)))
    if divergence == "l2" or pair[0] == pair[1]:
        return Distance(l2(*pair), pair)
    for candidate in (_nearest_corners(first, second), pair):
        if _is_nearest(*candidate, first, second):
            return Distance(hellinger(*candidate), candidate)
    proof = affinity(first, second, digits)
    pair = _laws(proof[:2])
    low = (2 - 2 * Value(proof.first_mean * proof.second_mean).sqrt()).bounds(digits + 10)[0]
    return Distance(Value.between(max(low, Fraction()), hellinger(*pair).bounds(digits + 10)[1]), pair)


@lru_cache(maxsize=1024)
def affinity(first: Polytope, second: Polytope, digits: int) -> Affinity:
    """Good to so many digits of the Hellinger distance, which is at least half the one in L2 (Remark 10.3)."""
    least = _between(first, second, "l2", digits).value.fmpq
    leading_zeros = (2 / least).ceil().bit_length() if least else 0
    return greatest_affinity(_points(first), _points(second), bits_for(digits) + leading_zeros)


def _nearest_corners(first: Polytope, second: Polytope) -> tuple[Law, Law]:
    """A guess, in floats."""
    ours, theirs = (np.sqrt(np.array(laws, float)) for laws in (first, second))
    own = max(range(len(first)), key=lambda place: (theirs @ ours[place]).max())
    return first[own], second[int((theirs @ ours[own]).argmax())]


def _is_nearest(p: Law, q: Law, first: Polytope, second: Polytope) -> bool:
    """Whether the concave sum of sqrt(p q) rises towards no vertex."""
    shared = [z for z in range(len(p)) if any(law[z] for law in first) and any(law[z] for law in second)]
    if not all(p[z] and q[z] for z in shared):
        return False

    def slopes(own: Law, laws: Polytope) -> Iterator[Value]:
        for law in laws:
            shares: dict[Fraction, Fraction] = {}
            for z in shared:
                shares[p[z] * q[z]] = shares.get(p[z] * q[z], Fraction()) + law[z] / own[z] - 1
            yield Value.sum(share * Value(square).sqrt() for square, share in shares.items() if share)

    try:
        return all(slope <= 0 for own, laws in ((p, first), (q, second)) for slope in slopes(own, laws))
    except Undecided:
        return False
