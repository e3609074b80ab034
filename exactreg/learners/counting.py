"""Learners that add a constant to the count of each label."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from exactreg.errors import InvalidInput
from exactreg.numbers.reading import read_count
from exactreg.problem.cells import Cell
from exactreg.problem.infinite_class import InfiniteClass
from exactreg.problem.learner import Learner, ShownContext, read_label
from exactreg.problem.sequential_class import Hypotheses


@dataclass(frozen=True)
class AddConstant(Learner):
    constant: Fraction = field(hash=False)
    counts: tuple[tuple[int, ...], ...]  # by context, or one row for all
    hypotheses: Any = field(default=None, hash=False, repr=False)

    def row(self, context: ShownContext) -> int:
        return self.hypotheses.position(context) if len(self.counts) > 1 else 0

    def predict(self, context: ShownContext) -> Cell:
        counts = self.counts[self.row(context)]
        up, down = self.constant.as_integer_ratio()
        whole = sum(counts) * down + len(counts) * up
        shares = [Fraction(count * down + up, whole) for count in (counts[1:] if len(counts) == 2 else counts)]
        return shares[0] if len(counts) == 2 else tuple(shares)

    def after(self, context: ShownContext, label: int) -> AddConstant:
        row = self.row(context)
        counts = list(self.counts[row])
        counts[read_label(label, len(counts))] += 1
        return AddConstant(self.constant, (*self.counts[:row], tuple(counts), *self.counts[row + 1 :]), self.hypotheses)


def _start(constant: Fraction, labels: int | Hypotheses | InfiniteClass, per_context: bool) -> Learner:
    hypotheses: Any = labels if hasattr(labels, "labels") else None
    count = read_count(getattr(labels, "labels", labels), "the number of labels", least=2)
    if per_context and isinstance(labels, InfiniteClass) and not hasattr(labels, "contexts"):
        if labels.has_contexts or not labels.ignores_order:
            return labels.sequential_learner(constant)
        per_context = False
    if per_context and not getattr(hypotheses, "contexts", None):
        raise InvalidInput("per_context needs the contexts: give a class in place of the number of labels")
    return AddConstant(constant, ((0,) * count,) * (len(hypotheses.contexts) if per_context else 1), hypotheses)


def krichevsky_trofimov(labels: int | Hypotheses | InfiniteClass = 2, per_context: bool = False) -> Learner:
    """The Krichevsky-Trofimov learner, which predicts each label in proportion to its count plus 1/2.

    After n rounds with m labels, a label that came k times gets (k + 1/2) / (n + m/2). That is Bayes under Jeffreys'
    prior.

    Parameters
    ----------
    labels : int, class or Family
        The number m of labels, or a class or a family that has them.
    per_context : bool
        Whether each context has its own counts, and so each state of a Markov chain.

    Returns
    -------
    Learner
        Its predictions are fractions.

    Raises
    ------
    InvalidInput
        If there are fewer than two labels, or `per_context` comes with only their number.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Algorithm 5.1, for memoryless sources.

    Examples
    --------
    >>> xr.learners.krichevsky_trofimov().after(0, 1).predict(0)
    Fraction(3, 4)
    """
    return _start(Fraction(1, 2), labels, per_context)


def laplace(labels: int | Hypotheses | InfiniteClass = 2, per_context: bool = False) -> Learner:
    """Laplace's rule of succession, which predicts each label in proportion to its count plus 1.

    After n rounds with m labels, a label that came k times gets (k + 1) / (n + m). That is Bayes under the uniform
    prior.

    Parameters
    ----------
    labels : int, class or Family
        The number m of labels, or a class or a family that has them.
    per_context : bool
        Whether each context has its own counts, and so each state of a Markov chain.

    Returns
    -------
    Learner
        Its predictions are fractions.

    Raises
    ------
    InvalidInput
        If there are fewer than two labels, or `per_context` comes with only their number.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Algorithm 5.1, for memoryless sources.

    Examples
    --------
    >>> xr.learners.laplace(3).after(0, 2).predict(0)
    (Fraction(1, 4), Fraction(1, 4), Fraction(1, 2))
    """
    return _start(Fraction(1), labels, per_context)
