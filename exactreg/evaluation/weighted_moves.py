"""The rounds that exponential weights can meet, and the regret of each, in fixed point with a proved error."""

from __future__ import annotations

import math
from fractions import Fraction
from itertools import accumulate
from typing import Any

import numpy as np
from flint import arb

from exactreg.engine.graphs.lattice import Machine
from exactreg.engine.graphs.symmetry import interchangeable
from exactreg.engine.path_kernels import LOW_BITS, LOW_MASK
from exactreg.games.learner_states import History
from exactreg.games.schedule import Design, Free
from exactreg.learners.weights import ExponentialWeights
from exactreg.numbers.precision import working_precision
from exactreg.numbers.value import Value
from exactreg.problem.cumulative_losses import scaled_scores
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import LOG
from exactreg.resources import reserve

BITS, _WEIGHT_BITS, _GUARD_BITS = 80, 110, 28
_MOST_IN_A_SUM, _MOST_IN_A_GAME = 1 << 16, 1 << 24  # units that the low word can take, and the high one


def rate_ball(rate: Value) -> arb | None:
    """None if it is not known well enough for the weights."""
    ball = rate.ball(2 * _WEIGHT_BITS)
    return ball if ball.rel_accuracy_bits() > _WEIGHT_BITS + _GUARD_BITS + 4 else None


class Moves:
    """The rounds, by all that the learner's loss depends on.

    features[move, hypothesis] starts with its loss and its prior mass. If the learner pays the square of a mean, and
    not the mean of the losses, the distances of its probabilities from the label follow. Without a design, equal rounds
    count once, and interchangeable hypotheses stand side by side.
    """

    def __init__(
        self,
        learner: ExponentialWeights,
        schedule: Free | Design,
        factor: Fraction,
        features: np.ndarray,
        cell_scale: int,
        taken_off: int,
    ) -> None:
        """Every loss in the features is less by `taken_off`, which the gains therefore lack."""
        self._weighting, self._scale, self._cell_scale = learner.weighting, learner.cumulative.scale, cell_scale
        self._factor, self._horizon, labels = factor, schedule.horizon, learner.cumulative.labels
        self.constant = (1 - factor) * Fraction(taken_off * schedule.horizon, self._scale)
        self._rounds = [(learner.hypotheses.contexts[x], y) for x in schedule.columns for y in range(labels)]
        self._offers: np.ndarray | None = None  # [round, label]: the move, in a design
        if isinstance(schedule, Design):
            self._offers = np.searchsorted(schedule.columns, schedule.sequence)[:, None] * labels + np.arange(labels)
            self.features, groups = features, [[h] for h in range(features.shape[1])]
        else:
            firsts = sorted({move.tobytes(): place for place, move in reversed(list(enumerate(features)))}.values())
            groups = interchangeable(features[firsts, None], any_label_order=False)
            self.features = features[firsts][:, [h for group in groups for h in group]]
            self._rounds = [self._rounds[place] for place in firsts]
        self.count = len(self.features) if self._offers is None else labels  # out of each state
        self._group_of = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        self.groups = [np.flatnonzero(self._group_of == group).tolist() for group in range(len(groups))]
        self._is_curved, spread = features.shape[2] > 2, int(self.features[..., 0].sum(axis=1, dtype=object).max())
        widest = max(1, spread) * max(factor.as_integer_ratio())
        self._in_words = not self._is_curved and widest < _MOST_IN_A_SUM and widest * self._horizon < _MOST_IN_A_GAME
        # A gain counts in 2^-BITS / unit. Each share of the weight is off by less than 2 in the last place.
        self.unit = self._scale * factor.denominator if self._in_words else 1
        self.error = 10 * features.shape[1] + 2 if self._is_curved else 2 * spread * self.unit // self._scale + 3

    @staticmethod
    def of(learner: ExponentialWeights, schedule: Free | Design, factor: Fraction) -> Moves | None:
        """None if two words are too few."""
        hypotheses, (loss, _, form, prior, *_), horizon = learner.hypotheses, learner.weighting, schedule.horizon
        assert isinstance(hypotheses, FiniteClass)
        size, labels, codes = len(hypotheses), learner.cumulative.labels, hypotheses.codes.T[list(schedule.columns)]
        common = math.lcm(*(mass.denominator for mass in prior or ()))
        masses = [int(mass * common) for mass in prior] if prior else [1] * size
        (scores, scale), (laws, cell_scale) = (
            scaled_scores(each, hypotheses.palette, n) for each, n in ((loss, labels), (LOG, hypotheses.labels))
        )
        is_curved = loss.is_quadratic and form == "averaged"
        least = 0 if is_curved else int(scores.min())
        largest = int(scores.max()) - least
        if (
            max(largest, scale) * (horizon + 2) >= 2**60
            or largest * horizon * max(Fraction(1), factor) >= _MOST_IN_A_GAME * scale
            or scores.dtype == object
        ):
            return None
        if sum(masses) >= _MOST_IN_A_GAME or len(codes) * labels >= 1 << 16:
            return None
        reserve(8 * codes.size * labels * (labels + 2) * 3, "the table of losses")
        losses = scores[codes].transpose(0, 2, 1).reshape(-1, size) - least
        parts = [losses, np.broadcast_to(masses, losses.shape)]
        if is_curved:
            rolled = np.stack([np.roll(laws.astype(np.int64), -y, axis=1) for y in range(labels)])[:, codes]
            rolled[..., 0] = cell_scale - rolled[..., 0]
            parts += list(rolled.transpose(3, 1, 0, 2).reshape(labels, -1, size))
        elif factor == 1:  # then a loss that all share adds no regret, and more rounds are equal
            parts[0] = losses - losses.min(axis=1, keepdims=True)
        return Moves(learner, schedule, factor, np.stack(parts, axis=2), cell_scale, least)

    def machine(self) -> Machine:
        """The adversary picks the label too, so a move has one edge."""
        if self._offers is None:
            return Free(self._horizon, ()).machine(dict(enumerate(range(self.count))), labels=1)
        phases = np.arange(self._horizon + 1)
        return Machine(phases * self.count, self._offers.ravel(), phases[1:].repeat(self.count)[:, None])

    def _weights(self, gaps: np.ndarray, rate: arb) -> np.ndarray:
        """Each is off by less than 2, where the leader has 2^_WEIGHT_BITS.

        A weight is the one before it times a factor of at most 1. That adds under 3 to the error in the guard bits.
        """
        distinct, places = np.unique(gaps, return_inverse=True)
        steps, bits, factors = np.diff(distinct).tolist(), _WEIGHT_BITS + _GUARD_BITS, {}
        with working_precision(2 * _WEIGHT_BITS):
            for step in set(steps):
                ball = (-rate * step / self._scale).exp() * (1 << bits)
                assert ball.rad() < 1
                factors[step] = 0 if ball < 1 else int(ball.mid().fmpq().floor())
        weights = accumulate(steps, lambda weight, step: weight * factors[step] >> bits, initial=1 << bits)
        return (np.fromiter(weights, object) >> _GUARD_BITS)[places.reshape(gaps.shape)]

    def gains(self, t: int, rate: arb, gaps: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        """[state, move]: the regret of the round after t others, in two words. The least loss rises by the shift."""
        features = self.features if self._offers is None else self.features[self._offers[t]]
        weights, (times, over) = self._weights(gaps, rate), self._factor.as_integer_ratio()
        weights = weights * features[0, :, 1].astype(object) if self._weighting.prior else weights
        shares, gains = (weights << BITS) // weights.sum(axis=1, keepdims=True), np.empty((*shifts.shape, 2), np.int64)
        if self._in_words:
            high, low = _means_in_words(shares, over * features[..., 0].T)
            gains[..., 0], gains[..., 1] = high - shifts * (times << BITS - LOW_BITS), low
        else:
            gain = self._paid(shares, features) - shifts.astype(object) * (times << BITS) // (over * self._scale)
            gains[..., 0], gains[..., 1] = gain >> LOW_BITS, gain & LOW_MASK
        return gains

    def _paid(self, shares: np.ndarray, features: np.ndarray) -> np.ndarray:
        if not self._is_curved:
            return _means(shares, features[..., 0].T) // self._scale
        squares: Any = sum(_means(shares, distances) ** 2 for distances in features[..., 2:].T)
        return squares // (self._cell_scale**2 << BITS + (self._weighting.loss.name == "square"))

    def rounds(self, path: list[int]) -> History:
        """The rounds that make these moves, which name the hypotheses of a group in the order of their losses."""
        if self._offers is not None:
            return tuple(self._rounds[offers[label]] for offers, label in zip(self._offers, path))
        round_of = {move.tobytes(): own for move, own in zip(self.features, self._rounds)}
        totals, rounds = np.zeros(len(self._group_of), np.int64), []
        for move in path:
            features = np.empty_like(self.features[move])
            features[np.lexsort((totals, self._group_of))] = self.features[move]
            rounds.append(round_of[features.tobytes()])
            totals += features[:, 0]
        return tuple(rounds)


def _means_in_words(shares: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (shares >> LOW_BITS).astype(np.int64) @ numbers, (shares & LOW_MASK).astype(np.int64) @ numbers


def _means(shares: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    if int(numbers.max()) * len(numbers) >= _MOST_IN_A_SUM:
        return shares @ numbers.astype(object)
    high, low = _means_in_words(shares, numbers)
    return (high.astype(object) << LOW_BITS) + low
