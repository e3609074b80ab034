"""Exponential weights in all their forms: averaged, randomised, by majority, and Bayes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any

from exactreg.dimensions.splits import require_binary
from exactreg.errors import InvalidInput, brief
from exactreg.learners.randomized import generator
from exactreg.learners.weighting import Weighting, Weights, WeightsByRound
from exactreg.numbers.reading import NumberLike, read_count, read_number
from exactreg.numbers.value import Value
from exactreg.problem.cells import Cell, LawLike, mean, read_probability, smoothed
from exactreg.problem.contexts import Context
from exactreg.problem.cumulative_losses import CumulativeLosses, RelativeLosses
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner, read_label
from exactreg.problem.losses import ABSOLUTE, LOG, LossLike, read_loss
from exactreg.problem.rates import RateByRound, RateLike
from exactreg.problem.sequential_class import Hypotheses, remembered, require_playable
from exactreg.problem.wording import counted


@dataclass(frozen=True, repr=False)
class ExponentialWeights(Learner):
    hypotheses: Hypotheses = field(hash=False)
    weighting: Weighting = field(hash=False)
    cumulative: CumulativeLosses = field(compare=False)
    by_round: WeightsByRound | None = field(compare=False)  # None until the rate is known
    relative: RelativeLosses
    shown: tuple[int, ...] = ()
    played: int = field(default=0, compare=False)  # it changes what is drawn, but not the law
    round: int = 1  # that the rate is for. It stays 1 if the rate is constant, so that more learners are equal

    @property
    def weights(self) -> Weights | None:
        return None if self.by_round is None else self.by_round.at(self.round)

    def _cells(self, context: Context) -> Sequence[Cell]:
        return self.cumulative.cells(self.shown, self.hypotheses.position(context))

    def _weighted(self, cells: Sequence[Cell]) -> tuple[tuple[Cell, Any], ...]:
        if self.weights is None:
            raise InvalidInput("the tuned rate depends on the number of rounds: give the learner horizon= or eta=")
        return self.weights.law(cells, self.relative, self.weighting.prior)

    def predict(self, context: Context) -> Cell:
        cells = self._cells(context)
        if self.weighting.form == "majority" and self.weights and isinstance(self.hypotheses, FiniteClass):
            return Fraction(self.weights.vote(map(bool, cells), self.relative) >= 0)
        average = mean(self._weighted(cells))
        return Fraction(2 * average >= 1) if self.weighting.form == "majority" else average

    def law(self, context: Context) -> tuple[tuple[Cell, Any], ...]:
        return self._weighted(self._cells(context)) if self.weighting.form == "randomized" else super().law(context)

    def draw(self, context: Context) -> Cell:
        if self.weighting.form != "randomized":
            return self.predict(context)
        cells = self._cells(context)
        rows, shares = zip(*self._weighted(list(range(len(cells)))))
        return cells[generator(self.weighting.seed, self.played).choices(rows, list(map(float, shares)))[0]]

    def after(self, context: Context, label: int) -> ExponentialWeights:
        hypotheses, cumulative, position = self.hypotheses, self.cumulative, self.hypotheses.position(context)
        scores = cumulative.scores(self.shown, position, read_label(label, cumulative.labels))
        relative, shown = cumulative.after(self.relative, scores)[0], remembered(hypotheses, self.shown, position)
        later = self.round + isinstance(self.weighting.rate, RateByRound)
        return ExponentialWeights(
            hypotheses, self.weighting, cumulative, self.by_round, relative, shown, self.played + 1, later
        )

    def for_horizon(self, horizon: int) -> ExponentialWeights:
        weighting = self.weighting.tuned(len(self.hypotheses), horizon)
        assert weighting.rate is not None
        return replace(
            self, weighting=weighting, by_round=self.by_round or WeightsByRound(self.cumulative, weighting.rate)
        )

    def __repr__(self) -> str:
        loss, rate, form, *_ = self.weighting
        played = counted(self.played, "round")
        return f"<{form} exponential weights, {loss} loss, rate {rate or 'tuned'}, after {played}>"


def _all_smoothed(alpha: Fraction, cells: Sequence[Cell]) -> list[Cell]:
    return [smoothed(cell, alpha) for cell in cells]


def _start(
    hypotheses: Hypotheses,
    loss: LossLike,
    eta: RateLike | None,
    prior: LawLike | None,
    horizon: int | None = None,
    **others: Any,
) -> ExponentialWeights:
    size, rule = len(require_playable(hypotheses)), read_loss(loss, hypotheses)
    weighting = Weighting.read(size, rule, eta, prior, **others)
    adjusted: Any = partial(_all_smoothed, weighting.smoothing) if weighting.smoothing else tuple
    cumulative = CumulativeLosses(hypotheses, rule, adjusted)
    relative, weights = cumulative.start, None if weighting.rate is None else WeightsByRound(cumulative, weighting.rate)
    if rule.scoring.multiplies and weighting.prior:  # one without prior mass must never be the only one left
        relative = tuple(int(mass > 0) for mass in weighting.prior)
    learner = ExponentialWeights(hypotheses, weighting, cumulative, weights, relative)
    return learner if horizon is None else learner.for_horizon(read_count(horizon, "the horizon"))


def ewa(
    hypotheses: Hypotheses,
    eta: RateLike | None = None,
    *,
    loss: LossLike,
    horizon: int | None = None,
    prior: LawLike | None = None,
) -> ExponentialWeights:
    """The exponentially weighted average: predicts the mean of the hypotheses under weights exp(-eta * loss so far).

    Parameters
    ----------
    hypotheses : FiniteClass or SequentialClass
        The hypotheses, or experts.
    eta : number, str or callable, optional
        The rate. For K hypotheses the default is sqrt(8 ln(K) / horizon), divided by the range of the loss, as in
        Theorem 3.4; under log and Brier loss it is 1 and 1/4, as in Theorem 3.5, whose rate for square loss is 1/2.
        A rate that depends on the round is a formula in t, such as "sqrt(8*log(2)/t)", or a function of t. Rounds
        count from 1, and round t applies its rate to all earlier losses.
    loss : str or Loss
        Such as "absolute", "square" or "log".
    horizon : int, optional
        The number of rounds, for the default rate. `play` and `learner_regret` supply a missing one.
    prior : list of probabilities, optional
        The first weight of each hypothesis. By default they are equal.

    Returns
    -------
    Learner
        Its predictions are fractions where the weights are, and otherwise of the type `Value`.

    Raises
    ------
    InvalidInput
        If the rate is not positive, the prior is no law on the hypotheses, or the loss does not fit the class.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Algorithm 3.3; Theorems 3.4 and 3.5.

    Examples
    --------
    >>> xr.learners.ewa(xr.classes.cube(1), "log(2)", loss="absolute").after(0, 1).predict(0)
    Fraction(2, 3)
    """
    return _start(hypotheses, loss, eta, prior, horizon)


def randomized_ewa(
    hypotheses: Hypotheses,
    eta: RateLike | None = None,
    *,
    loss: LossLike = "absolute",
    horizon: int | None = None,
    prior: LawLike | None = None,
    seed: int = 0,
) -> ExponentialWeights:
    """Follows one hypothesis, drawn anew in each round with probability in proportion to exp(-eta * loss so far).

    Parameters
    ----------
    hypotheses : FiniteClass or SequentialClass
        The hypotheses, or experts.
    eta : number, str or callable, optional
        The rate, as for `ewa`. A drawn hypothesis gains nothing from the curvature of the loss, so the default is
        sqrt(8 ln(K) / horizon), divided by the range of the loss, under Brier loss too. Under log loss it is 1.
    loss : str or Loss
        Such as "absolute", "square" or "log".
    horizon : int, optional
        The number of rounds, for the default rate.
    prior : list of probabilities, optional
        The first weight of each hypothesis. By default they are equal.
    seed : int
        Fixes the random draws.

    Returns
    -------
    Learner
        Its `law` lists the predictions with their chances, `draw` makes one, and `predict` is their mean.

    Raises
    ------
    InvalidInput
        If the rate is not positive, the prior is no law on the hypotheses, or the loss does not fit the class.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Algorithm 3.2 and Theorem 3.3.

    Examples
    --------
    >>> xr.learners.randomized_ewa(xr.classes.cube(1), "log(2)").after(0, 1).law(0)
    ((Fraction(0, 1), Fraction(1, 3)), (Fraction(1, 1), Fraction(2, 3)))
    """
    return _start(hypotheses, loss, eta, prior, horizon, form="randomized", seed=read_count(seed, "the seed"))


def weighted_majority(hypotheses: Hypotheses, penalty: NumberLike = "1/2") -> ExponentialWeights:
    """Predicts 1 if at least half of the weight does, where a hypothesis with k mistakes weighs (1 - penalty)^k.

    Parameters
    ----------
    hypotheses : FiniteClass or SequentialClass
        With the labels 0 and 1.
    penalty : number
        The share of its weight that a mistake costs a hypothesis. The weights are those of `ewa` at the rate -ln(1 -
        penalty).

    Returns
    -------
    Learner
        It predicts 0 or 1.

    Raises
    ------
    InvalidInput
        If the class is not binary, or the penalty is not strictly between 0 and 1.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Algorithm 3.1, and Theorem 3.2, which calls the penalty eta and needs it to be at
    most 1/2.

    Examples
    --------
    >>> xr.learners.weighted_majority(xr.classes.cube(1)).after(0, 0).predict(0)
    Fraction(0, 1)
    """
    if isinstance(hypotheses := require_playable(hypotheses), FiniteClass):
        require_binary(hypotheses, "the weighted majority", "ewa")
    if hypotheses.labels != 2:
        raise InvalidInput(f"the weighted majority needs two labels, not {hypotheses.labels}; use ewa")
    if not 0 < (share := read_number(penalty, "the penalty")) < 1:
        raise InvalidInput(f"the penalty must lie strictly between 0 and 1, not {brief(penalty)}; for 1 use halving")
    return _start(hypotheses, ABSOLUTE, Value(1 / (1 - share)).log(), None, form="majority")


def bayes(hypotheses: Hypotheses, prior: LawLike | None = None) -> ExponentialWeights:
    """The Bayesian mixture: predicts the mean of the hypotheses, each weighted by its prior times its likelihood.

    That is `ewa` under log loss at the rate 1. A label that it gave no chance is ignored.

    Parameters
    ----------
    hypotheses : FiniteClass or SequentialClass
        The hypotheses, or experts.
    prior : list of probabilities, optional
        The first weight of each hypothesis. By default they are equal.

    Returns
    -------
    Learner
        Its predictions are fractions if the cells of the class are.

    Raises
    ------
    InvalidInput
        If the class is empty, partial or has a parameter, or the prior is no law on the hypotheses.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Algorithm 5.1; Lemmas 5.1 and 5.2.

    Examples
    --------
    >>> xr.learners.bayes(xr.FiniteClass([["1/4"], ["3/4"]])).after(0, 1).predict(0)
    Fraction(5, 8)
    """
    return _start(hypotheses, LOG, 1, prior)


def smoothed_bayes(hypotheses: Hypotheses, alpha: NumberLike, prior: LawLike | None = None) -> ExponentialWeights:
    """`bayes` after each probability p of a hypothesis is moved to (p + alpha) / (1 + m alpha), for m labels.

    Parameters
    ----------
    hypotheses : FiniteClass or SequentialClass
        The hypotheses, or experts.
    alpha : number
        From 0 to 1. If the class is a cover, its scale.
    prior : list of probabilities, optional
        The first weight of each hypothesis. By default they are equal.

    Returns
    -------
    Learner
        For alpha > 0 it gives every label a chance.

    Raises
    ------
    InvalidInput
        If alpha is not in [0, 1], or `bayes` refuses the class or the prior.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Algorithm 5.2 and Theorem 5.3.

    Examples
    --------
    >>> xr.learners.smoothed_bayes(xr.FiniteClass([[0]]), "1/4").predict(0)
    Fraction(1, 6)
    """
    return _start(hypotheses, LOG, 1, prior, smoothing=read_probability(alpha, "alpha"))
