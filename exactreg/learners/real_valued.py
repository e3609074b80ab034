"""M-SOA, the standard optimal algorithm for real values."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from exactreg.dimensions.splits import read_margin, require_two_labels
from exactreg.dimensions.trees import TreeSearch
from exactreg.learners.version_spaces import Columns, best_code
from exactreg.numbers.reading import NumberLike
from exactreg.problem.cells import ONE, read_probability
from exactreg.problem.contexts import Context
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner
from exactreg.problem.sequential_class import require_playable


def nearest_step(value: Fraction, alpha: Fraction) -> int:
    """The multiple of 2 alpha nearest to a value; in a tie, the lower."""
    return math.ceil(value / (2 * alpha) - Fraction(1, 2))


def grid_point(step: int, alpha: Fraction) -> Fraction:
    return min(ONE, 2 * alpha * step)


@dataclass(frozen=True, repr=False)
class MultiValued(Learner):
    hypotheses: FiniteClass = field(hash=False)
    alpha: Fraction
    members: int
    rounded: FiniteClass = field(compare=False)
    columns: Columns = field(compare=False)
    search: TreeSearch = field(compare=False)

    @property
    def dimension(self) -> int:
        """The 1-shattering dimension of the rounded hypotheses that are left."""
        return self.search.dimension(self.members)

    def _parts(self, context: Context) -> dict[Fraction, int]:
        parts = self.columns.parts(self.members, self.hypotheses.position(context))
        return {self.rounded.palette[code]: part for code, part in parts.items()}

    def predict(self, context: Context) -> Fraction:
        return Fraction(best_code(self._parts(context), self.search.dimension))

    def after(self, context: Context, label: NumberLike) -> MultiValued:
        value = grid_point(nearest_step(read_probability(label, "the label"), self.alpha), self.alpha)
        return self if abs(value - self.predict(context)) <= 2 * self.alpha else self.told(context, value)

    def told(self, context: Context, value: Fraction) -> MultiValued:
        """The learner that keeps only the rounded hypotheses with this value here."""
        return replace(self, members=self._parts(context).get(value, 0))

    def __repr__(self) -> str:
        return f"<m_soa at scale {self.alpha}: {self.members.bit_count()} rounded hypotheses left>"


def m_soa(hypotheses: FiniteClass, alpha: NumberLike) -> MultiValued:
    """M-SOA, the standard optimal algorithm for labels anywhere in [0, 1].

    The class and the labels are rounded to multiples of 2 alpha. It predicts the value whose hypotheses have the
    greatest 1-shattering dimension: the depth of the deepest shattered tree in which the two sides of each node are at
    least two steps apart. Only when it is off by more than 2 alpha does it change, and keep the hypotheses that have
    the label.

    Parameters
    ----------
    hypotheses : FiniteClass
        A class with two labels, whose cells are the values h(x) in [0, 1].
    alpha : number
        Half a step of the rounding.

    Returns
    -------
    Learner
        Its `rounded` is the rounded class, with values above 1 cut to 1. Its `dimension` bounds the number of such
        errors on the labels of a hypothesis.

    Raises
    ------
    InvalidInput
        If alpha is not positive, or the class is empty or has more than two labels.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Algorithm 6.2, and Claim 1 in the proof of Lemma 6.8.

    Examples
    --------
    >>> a = xr.learners.m_soa(xr.FiniteClass([[0], ["1/2"], [1]]), "1/8")
    >>> a.dimension, xr.learner_mistakes(a, a.rounded, 5, tolerance="1/4").value
    (1, 1)
    """
    require_playable(require_two_labels(hypotheses, "m_soa"))
    margin = read_margin(alpha)
    steps = [nearest_step(cell, margin) for cell in hypotheses.palette]
    used, top = sorted(set(steps)), max(1, *steps)
    codes = np.array(list(map({step: code for code, step in enumerate(used)}.get, steps)))[hypotheses.codes]
    rounded = FiniteClass.from_codes([grid_point(step, margin) for step in used], codes, hypotheses.contexts)
    # Cutting at 1 would shorten the last step, so the dimension is that of the steps themselves.
    evenly = FiniteClass.from_codes([Fraction(step, top) for step in used], codes)
    columns = Columns(rounded)
    return MultiValued(hypotheses, margin, columns.everything, rounded, columns, TreeSearch(evenly, Fraction(1, top)))
