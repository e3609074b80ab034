"""Both fat-shattering dimensions as whole step functions of the margin."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from exactreg.dimensions.results import CutShort, Dimension, Json, Witness, as_text
from exactreg.dimensions.sets import largest_set
from exactreg.dimensions.splits import HALF, partners, read_margin, require_two_labels
from exactreg.dimensions.trees import TreeSearch
from exactreg.errors import TooLarge
from exactreg.numbers.reading import NumberLike
from exactreg.problem.finite_class import FiniteClass

Step = tuple[Fraction, Dimension[int]]


@dataclass(frozen=True)
class Profile:
    """A fat-shattering dimension as a step function of the margin alpha > 0.

    Attributes
    ----------
    kind : str
        "fat-profile" or "sequential-fat-profile".
    value : tuple of (Fraction, int)
        Pairs (alpha, d), with alpha rising and d falling: the dimension is d above the previous alpha, up to and
        including this one. Above the last it is 0, or -1 for the empty class.

    Examples
    --------
    >>> xr.fat_shattering_profile(xr.classes.cube(2)).value
    ((Fraction(1, 2), 2),)
    """

    kind: str
    value: tuple[tuple[Fraction, int], ...]
    _steps: tuple[Dimension[int], ...] = field(repr=False, compare=False)
    _beyond: int = field(repr=False)

    def at(self, alpha: NumberLike) -> int:
        """The dimension at one margin.

        Parameters
        ----------
        alpha : number
            The margin.

        Returns
        -------
        int

        Raises
        ------
        InvalidInput
            If alpha is not positive.

        Examples
        --------
        >>> xr.fat_shattering_profile(xr.classes.cube(2)).at("1/4")
        2
        """
        margin = read_margin(alpha)
        return next((dimension for end, dimension in self.value if margin <= end), self._beyond)

    @property
    def witness(self) -> tuple[Witness, ...]:
        """For each pair of `value`, the set or tree that is shattered at its margin."""
        return tuple(step.witness for step in self._steps)

    def to_json(self) -> Json:
        """The profile as plain data.

        Returns
        -------
        dict
            Its `kind`, and as `steps` what `Dimension.to_json` gives at each alpha of `value`.

        Examples
        --------
        >>> xr.fat_shattering_profile(xr.classes.cube(1)).to_json()["steps"]
        [{'kind': 'fat', 'value': 1, 'alpha': '1/2', 'contexts': [0], 'thresholds': ['1/2']}]
        """
        return {"kind": self.kind, "steps": [step.to_json() for step in self._steps]}


def show_steps(steps: tuple[tuple[Fraction, int], ...]) -> str:
    return ", ".join(f"{dimension} up to alpha = {as_text(alpha)}" for alpha, dimension in steps) or "0 for every alpha"


def fat_shattering_profile(hypotheses: FiniteClass) -> Profile:
    """`fat_shattering_dimension` for every margin alpha, with the exact margins at which it drops.

    Parameters
    ----------
    hypotheses : FiniteClass
        A class with two labels, whose cells are the values h(x) in [0, 1].

    Returns
    -------
    Profile
        The step function, with a shattered set for each step.

    Raises
    ------
    InvalidInput
        If the class is partial or has more than two labels.
    TooLarge
        If a limit ends the search. Its `lower`, `upper` and `witness` hold what was proved by then.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 7.4.

    Examples
    --------
    >>> profile = xr.fat_shattering_profile(xr.FiniteClass([[0, 0], [0, 0.2], [1, 0], [1, 0.2]]))
    >>> profile.value, profile.at(0.3)
    (((Fraction(1, 10), 2), (Fraction(1, 2), 1)), 1)
    """
    require_two_labels(hypotheses, "the fat-shattering dimension")
    return _profile("fat-profile", hypotheses, lambda alpha, _, most: largest_set("fat", hypotheses, alpha, most))


def sequential_fat_shattering_profile(hypotheses: FiniteClass) -> Profile:
    """`sequential_fat_shattering_dimension` for every margin alpha, with the exact margins at which it drops.

    Parameters
    ----------
    hypotheses : FiniteClass
        A class with two labels, whose cells are the values h(x) in [0, 1].

    Returns
    -------
    Profile
        The step function, with a shattered tree for each step.

    Raises
    ------
    InvalidInput
        If the class is partial or has more than two labels.
    TooLarge
        If a limit ends the search. Its `lower`, `upper` and `witness` hold what was proved by then.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Definition 5.3.

    Examples
    --------
    >>> xr.sequential_fat_shattering_profile(xr.FiniteClass([[0], ["1/3"], ["2/3"], [1]])).value
    ((Fraction(1, 6), 2), (Fraction(1, 2), 1))
    """
    require_two_labels(hypotheses, "the sequential fat-shattering dimension")
    return _profile(
        "sequential-fat-profile",
        hypotheses,
        lambda alpha, least, most: TreeSearch(hypotheses, alpha).result(least, most),
    )


def _profile(kind: str, hypotheses: FiniteClass, solve: Callable[[Fraction, int, int], Dimension[int]]) -> Profile:
    """Bisect among the half-differences of two values of the class, since every breakpoint is one of them."""
    beyond = 0 if len(hypotheses) else -1
    # The margins up to `low` are settled; `ahead` has those above it that were tried, the nearest last.
    low, most = Fraction(0), len(hypotheses).bit_length() - 1
    ahead = [(Fraction(1), 0)]
    widest: dict[int, Step] = {}  # for each dimension, the widest margin at which it was found

    def proved() -> Profile:
        steps = [widest[dimension] for dimension in sorted(widest, reverse=True) if dimension]
        pairs = tuple((alpha, found.value) for alpha, found in steps)
        return Profile(kind, pairs, tuple(found for _, found in steps), beyond)

    try:
        while ahead and most > 0:
            high, least = ahead[-1]
            if least == most or (middle := _margin_between(hypotheses.palette, low, high)) is None:
                low, most = ahead.pop()
                continue
            found = solve(middle, least, most)
            ahead.append((middle, found.value))
            if found.value not in widest or middle > widest[found.value][0]:
                widest[found.value] = middle, found
    except TooLarge as error:
        lower = proved()
        bounds = [(alpha, dimension) for alpha, dimension in lower.value if alpha <= low and dimension > most]
        # Between two margins that were tried, the dimension is at most that at the smaller.
        for high, least in reversed(ahead):
            if least < most:
                bounds.append((min(high, HALF), most))
                most = least
        raise CutShort(error, lower, tuple(bounds), f"it is at least {show_steps(lower.value)}") from None
    return proved()


def _margin_between(values: Sequence[Fraction], low: Fraction, high: Fraction) -> Fraction | None:
    """Half the difference of two values, strictly between two margins and near the middle of all such; or None."""
    first, last = partners(values, 2 * low, strictly=True), partners(values, 2 * high)
    weights = np.maximum(last - first, 0)
    rows = np.flatnonzero(weights)
    if not len(rows):
        return None
    # The weighted median of the rows' medians has a quarter of the differences on each side. Floats only steer.
    middles, rounded = (first[rows] + last[rows] - 1) // 2, np.array(values, float)
    order = np.argsort(rounded[middles] - rounded[rows])
    totals = np.cumsum(weights[rows][order])
    chosen = order[np.searchsorted(totals, totals[-1] / 2)]
    return (values[middles[chosen]] - values[rows[chosen]]) / 2
