"""Exponential weights in adaptive epochs, for contexts whose law changes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

from exactreg.dimensions.sets import vc_dimension
from exactreg.dimensions.splits import require_binary
from exactreg.errors import InvalidInput, brief
from exactreg.learners.weighting import Weights, tuned_rate
from exactreg.numbers.reading import NumberLike, read_count
from exactreg.numbers.value import Value
from exactreg.problem.cells import Cell, mean
from exactreg.problem.contexts import Context
from exactreg.problem.cumulative_losses import CumulativeLosses, RelativeLosses
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner, read_label
from exactreg.problem.losses import LossFunction, LossLike, read_loss
from exactreg.problem.sequential_class import require_playable


class Epoch(NamedTuple):
    stand_ins: tuple[int, ...]  # for each hypothesis, the first that agreed with it before this epoch
    relative: RelativeLosses  # of the distinct stand-ins
    mismatches: tuple[int, ...]  # of each hypothesis with its stand-in
    round: int = 1


def _epoch_after(hypotheses: FiniteClass, seen: frozenset[int]) -> Epoch:
    firsts: dict[bytes, int] = {}
    patterns = hypotheses.codes[:, sorted(seen)]
    stand_ins = tuple(firsts.setdefault(pattern.tobytes(), row) for row, pattern in enumerate(patterns))
    return Epoch(stand_ins, (0,) * len(firsts), (0,) * len(hypotheses))


@lru_cache(4096)
def _prediction(cumulative: CumulativeLosses, experts: tuple[Cell, ...], relative: RelativeLosses, played: int) -> Cell:
    """Many states of the learner share these."""
    return mean(Weights(cumulative, tuned_rate(len(experts), played, cumulative.loss)).law(experts, relative))


@dataclass(frozen=True, repr=False)
class AdaptiveEpochs(Learner):
    hypotheses: FiniteClass = field(hash=False)
    loss: LossFunction
    cumulative: CumulativeLosses = field(compare=False)
    threshold: int
    epoch: Epoch
    seen: frozenset[int] = frozenset()
    updates: int = field(default=0, compare=False)  # how many epochs have ended

    def _of_experts(self, by_hypothesis: Sequence[Any]) -> list[Any]:
        return [by_hypothesis[row] for row in dict.fromkeys(self.epoch.stand_ins)]

    def advice(self, context: Context) -> tuple[Cell, ...]:
        """Of the distinct stand-ins."""
        return tuple(self._of_experts(self.cumulative.cells((), self.hypotheses.position(context))))

    def predict(self, context: Context) -> Cell:
        return _prediction(self.cumulative, self.advice(context), self.epoch.relative, self.epoch.round)

    def after(self, context: Context, label: int) -> AdaptiveEpochs:
        position, label = self.hypotheses.position(context), read_label(label, self.cumulative.labels)
        cells, seen = self.cumulative.cells((), position), self.seen | {position}
        stand_ins, relative, mismatches, played = self.epoch
        # Equal cells of a class are one object.
        mismatches = tuple([count + (cell is not cells[row]) for count, cell, row in zip(mismatches, cells, stand_ins)])
        if max(mismatches) > self.threshold:
            return replace(self, epoch=_epoch_after(self.hypotheses, seen), seen=seen, updates=self.updates + 1)
        relative, _ = self.cumulative.after(relative, self._of_experts(self.cumulative.scores((), position, label)))
        return replace(self, epoch=Epoch(stand_ins, relative, mismatches, played + 1), seen=seen)

    def __repr__(self) -> str:
        return f"<epoch_ewa with threshold {self.threshold}, in round {self.epoch.round} of an epoch>"


def _threshold(hypotheses: FiniteClass, horizon: int, laws: int) -> int:
    """Mismatches are whole, so the floor of the threshold of Theorem 8.5 ends the same epochs."""
    return math.floor((horizon * vc_dimension(hypotheses).value * Value(horizon).log() / laws).sqrt())


def epoch_ewa(
    hypotheses: FiniteClass,
    threshold: NumberLike | None = None,
    *,
    loss: LossLike,
    horizon: int | None = None,
    laws: int = 1,
) -> AdaptiveEpochs:
    """Exponential weights in adaptive epochs, for contexts whose law changes.

    The experts of an epoch are one hypothesis for each labeling of the earlier contexts. The epoch ends as soon as some
    hypothesis has differed from the expert that stands for it more than `threshold` times. In round r of an epoch with
    m experts, a weight is exp(-sqrt(8 ln(m) / r) * loss in the epoch), for losses in [0, 1].

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of the labels 0 and 1.
    threshold : number, optional
        By default sqrt(horizon * VC * ln(horizon) / laws), where VC is the class's VC dimension.
    loss : str or Loss
        A bounded loss.
    horizon : int, optional
        The number of rounds, for the default threshold.
    laws : int
        The most laws from which the contexts come, for the default threshold.

    Returns
    -------
    Learner
        Its `updates` counts the epochs that have ended.

    Raises
    ------
    InvalidInput
        For a class that is not binary, log loss, a negative threshold, or neither a threshold nor a horizon.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Algorithm 8.1 and Theorem 8.5. The printed step 9, which keeps each old loss at
    its old rate, has linear regret.

    Examples
    --------
    >>> a = xr.learners.epoch_ewa(xr.classes.cube(1), 1, loss="absolute")
    >>> a.after(0, 1).predict(0), a.after(0, 1).after(0, 1).predict(0)
    (Fraction(0, 1), Fraction(1, 2))
    """
    rule = read_loss(loss, require_playable(require_binary(hypotheses, "epoch_ewa", "ewa")))
    if rule.scoring.multiplies:
        raise InvalidInput("epoch_ewa needs a bounded loss; under log loss use smoothed_bayes")
    if threshold is None:
        if horizon is None:
            raise InvalidInput("give epoch_ewa a threshold, or the horizon from which to compute it")
        threshold = _threshold(hypotheses, read_count(horizon, "the horizon", 1), read_count(laws, "laws", 1))
    if (limit := Value(threshold)).is_infinite or limit < 0:
        raise InvalidInput(f"the threshold must be a number of at least 0, not {brief(threshold)}")
    return AdaptiveEpochs(
        hypotheses, rule, CumulativeLosses(hypotheses, rule), math.floor(limit), _epoch_after(hypotheses, frozenset())
    )


@dataclass(frozen=True)
class DoublingEpochs(Learner):
    current: AdaptiveEpochs
    horizon: int
    epochs_per_law: int
    laws: int = 1
    updates: int = 0

    @property
    def hypotheses(self) -> FiniteClass:
        return self.current.hypotheses

    def predict(self, context: Context) -> Cell:
        return self.current.predict(context)

    def after(self, context: Context, label: int) -> DoublingEpochs:
        following = self.current.after(context, label)
        if following.updates <= self.epochs_per_law * self.laws:
            return replace(self, current=following, updates=following.updates)
        fresh = epoch_ewa(self.hypotheses, loss=following.loss, horizon=self.horizon, laws=2 * self.laws)
        return replace(self, current=fresh, laws=2 * self.laws, updates=0)


def doubling_epoch_ewa(
    hypotheses: FiniteClass, horizon: int, *, loss: LossLike, epochs_per_law: int | None = None
) -> DoublingEpochs:
    """`epoch_ewa` for contexts from an unknown number K of laws.

    From K = 1, it doubles K and starts again whenever more than K * epochs_per_law epochs have ended.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of the labels 0 and 1.
    horizon : int
        The number T of rounds.
    loss : str or Loss
        A bounded loss.
    epochs_per_law : int, optional
        By default 1 + ceil(ln(horizon)).

    Returns
    -------
    Learner
        Its `laws` is the present K.

    Raises
    ------
    InvalidInput
        For a class that is not binary, log loss, or a count below 1.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Remark 8.5. The default bounds the n in the proof of Theorem 8.5 if its
    denominator is 1 or more.

    Examples
    --------
    >>> xr.learners.doubling_epoch_ewa(xr.classes.thresholds(4), 100, loss="absolute").laws
    1
    """
    rounds = read_count(horizon, "the horizon", 1)
    allowed = 1 + math.ceil(Value(rounds).log()) if epochs_per_law is None else epochs_per_law
    first = epoch_ewa(hypotheses, loss=loss, horizon=rounds)
    return DoublingEpochs(first, rounds, read_count(allowed, "epochs_per_law", 1))
