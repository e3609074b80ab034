"""The protocol that every learner follows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import is_rounded, read_unsnapped
from exactreg.problem.cells import ONE, Cell, CellLike, labels_of, read_cell, read_real_probability
from exactreg.problem.losses.base import Predictions

ShownContext = Any  # a position or a name, as the class has them, or a context of a user's game
History = tuple[tuple[ShownContext, int], ...]  # the context and the label of each round so far


class Learner(ABC):
    """An immutable prediction rule: `predict` does not change it, and `after` returns the next learner.

    To write your own, define those two methods. Learners that compare equal must behave alike from then on, since
    evaluations merge them.

    Examples
    --------
    >>> class Repeat(xr.Learner):
    ...     def __init__(self, last=0):
    ...         self.last = last
    ...     def predict(self, context):
    ...         return self.last
    ...     def after(self, context, label):
    ...         return Repeat(label)
    >>> Repeat().after(0, 1).predict(0)
    1
    """

    @abstractmethod
    def predict(self, context: ShownContext) -> Cell:
        """The prediction for this round.

        Parameters
        ----------
        context : int or str
            The context of the present round.

        Returns
        -------
        number or tuple
            The probability of label 1 or, with more than two labels, a tuple with the probability of each.
        """

    @abstractmethod
    def after(self, context: ShownContext, label: int) -> Learner:
        """The learner that has also seen this round.

        Parameters
        ----------
        context : int or str
            The context of the present round.
        label : int
            The label that followed.

        Returns
        -------
        Learner
        """

    def law(self, context: ShownContext) -> tuple[tuple[Cell, Any], ...]:
        """Each prediction that the learner may make, with its probability. `predict` is their mean.

        Parameters
        ----------
        context : int or str
            The context of the present round.

        Returns
        -------
        tuple of (prediction, probability)

        Examples
        --------
        >>> xr.learners.ewa(xr.classes.cube(1), loss="log").law(0)
        ((Fraction(1, 2), Fraction(1, 1)),)
        """
        return ((self.predict(context), ONE),)

    def draw(self, context: ShownContext) -> Cell:
        """The prediction that it makes, which for a randomised learner depends on its seed.

        Parameters
        ----------
        context : int or str
            The context of the present round.

        Returns
        -------
        number or tuple
            One of the predictions of `law`.

        Examples
        --------
        >>> xr.learners.ewa(xr.classes.cube(1), loss="log").draw(0)
        Fraction(1, 2)
        """
        return self.predict(context)

    def for_horizon(self, horizon: int) -> Learner:
        """The learner with whatever was left to depend on the number of rounds filled in.

        Parameters
        ----------
        horizon : int
            The number of rounds.

        Returns
        -------
        Learner

        Examples
        --------
        >>> tuned = xr.learners.ewa(xr.classes.cube(1), loss="absolute").for_horizon(100)
        >>> f"{tuned.after(0, 1).predict(0):.3f}"
        '0.559'
        """
        return self


LearnerLike = Learner | Callable[[History, ShownContext], CellLike]


def read_label(label: object, labels: int) -> int:
    if type(label) is int and 0 <= label < labels:
        return label
    if not isinstance(label, Integral | np.bool_) or not 0 <= int(label) < labels:
        raise InvalidInput(f"{brief(label)} is no label: the labels are the whole numbers from 0 to {labels - 1}")
    return int(label)


@dataclass(frozen=True)
class FunctionLearner(Learner):
    """A user's function of the history, a tuple of (context, label), and of the present context."""

    function: Callable[[Any, ShownContext], CellLike]  # `play` gives it a lazy view of the history
    labels: int
    history: History = ()

    def predict(self, context: ShownContext) -> Cell:
        return read_prediction(self.function(self.history, context), self.labels, self.history, context)

    def after(self, context: ShownContext, label: int) -> FunctionLearner:
        return FunctionLearner(self.function, self.labels, (*self.history, (context, label)))


def _read_predicted(number: Any, what: str) -> Any:
    """A float just below 1 stays below it: under log loss, that is all that clipping is for."""
    probability = read_real_probability(number, what)
    return min(ONE, read_unsnapped(number, what)) if is_rounded(number) and probability == 1 else probability


def read_prediction(prediction: Any, labels: int, history: Any, context: ShownContext) -> Cell:
    """A learner's answer as a cell, or an error that shows where it went wrong."""
    try:
        cell = read_cell(prediction, "it", _read_predicted)
        if labels_of(cell) != labels:
            raise InvalidInput(f"it is {brief(prediction)}, a law over {labels_of(cell)} labels, not {labels}")
    except InvalidInput as error:
        raise no_prediction(error, history, context) from None
    return cell


@dataclass(frozen=True, eq=False)
class _Unmerged(Learner):
    inner: Learner

    def predict(self, context: ShownContext) -> Any:
        return self.inner.predict(context)

    def law(self, context: ShownContext) -> Any:
        return self.inner.law(context)

    def after(self, context: ShownContext, label: int) -> Learner:
        return _Unmerged(self.inner.after(context, label))


def hashable(learner: Learner) -> Learner:
    """The learner or, if a user's cannot be hashed, a stand-in that is equal to no other."""
    try:
        hash(learner)
    except TypeError:
        return _Unmerged(learner)
    return learner


def needs_checking(learner: Learner, prediction: Any, labels: int) -> bool:
    """The package's own learners give cells, which would be slow to read again, but perhaps for other labels."""
    is_own = type(learner).__module__.startswith("exactreg.") and type(learner) is not _Unmerged
    return not is_own or labels_of(prediction) != labels


def no_prediction(cause: Exception, history: Any, context: ShownContext) -> InvalidInput:
    shown = repr(history) if len(history) <= 40 else f"of {len(history)} rounds that ends {history[-40:]!r}"
    return InvalidInput(f"the learner gave no prediction at context {context!r} after the history {shown}: {cause}")


def as_learner(learner: LearnerLike, labels: int, horizon: int | None = None) -> Learner:
    """A learner as it is, or a function (history, context) -> prediction as one whose predictions are checked."""
    if isinstance(learner, Learner):
        return learner if horizon is None else learner.for_horizon(horizon)
    if not callable(learner):
        raise InvalidInput(
            f"a learner is one of xr.learners, or a function (history, context) -> prediction, not {brief(learner)}"
        )
    return FunctionLearner(learner, labels)


def checked_law(learner: Learner, context: ShownContext, labels: int, history: Callable[[], Any]) -> Predictions:
    """What a learner may predict, or an error that shows after which history it went wrong."""
    law = learner.law(context)
    if not needs_checking(learner, law[0][0], labels):
        return law
    return [(read_prediction(cell, labels, history(), context), share) for cell, share in law]
