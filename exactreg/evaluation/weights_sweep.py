"""The worst case of exponential weights where the learner's loss is the weighted mean of the hypotheses' losses.

The state is the vector of gaps to the leader. Its weights are computed once, and the horizon is swept in fixed point.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from exactreg.engine.slices import batches, share
from exactreg.learners.weights import ExponentialWeights
from exactreg.numbers.value import DEFAULT_DIGITS, Value
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import LossFunction
from exactreg.resources import checkpoint, reserve

_BITS, _WEIGHT_BITS = 80, 110
_EXACT_ROUNDS = 40  # up to here, rational weights are worth an exact answer
_BLOCK = 1 << 18

Vector = tuple[int, ...]


def applies(learner: Any, hypotheses: Any, horizon: int, loss: LossFunction, digits: int | None) -> bool:
    if not (isinstance(learner, ExponentialWeights) and isinstance(hypotheses, FiniteClass) and hypotheses.is_rational):
        return False
    own_loss, rate, form, prior, *_ = learner.weighting
    is_linear = form != "majority" and loss.name in ("absolute", "matrix")
    is_linear |= form == "randomized" and loss.name in ("square", "brier")
    if not is_linear or own_loss != loss or prior or any(learner.standing) or rate is None:
        return False
    wants_exact = rate.exp().fmpq is not None and digits is None and horizon <= _EXACT_ROUNDS
    return min(horizon, len(hypotheses)) > 1 and not wants_exact and learner.hypotheses == hypotheses


def worst_case(
    learner: ExponentialWeights, horizon: int, digits: int | None
) -> tuple[Value, tuple[tuple[Any, int], ...]] | None:
    """The regret and its sequence, or None if two words are too few."""
    hypotheses, (loss, rate, *_) = learner.hypotheses, learner.weighting
    assert isinstance(hypotheses, FiniteClass) and rate is not None
    unit, round_of = _loss_vectors(hypotheses, loss)
    spread = max(map(sum, round_of))
    error = Fraction(2 * spread * horizon, 1 << _BITS) * unit
    if spread >= 1 << 16 or spread * horizon >= 1 << 24 or len(round_of) >= 1 << 16 or (digits or 0) > 20:
        return None
    if not rate.ball(2 * _WEIGHT_BITS).rel_accuracy_bits() > _WEIGHT_BITS + 32:
        return None
    vectors = np.array(list(round_of), np.int32)
    # A swap and a rotation generate every permutation.
    is_symmetric = all({(*v[1::-1], *v[2:]), (*v[1:], v[0])} <= round_of.keys() for v in round_of)
    gaps, children, shifts, counts = _explore(vectors, horizon, is_symmetric)
    gains = _gains(gaps[: len(children)], vectors, shifts, rate * unit)
    best, choices = _sweep(children, gains, counts)
    middle = Fraction(best, 1 << _BITS) * unit
    if error * 10 ** ((digits or DEFAULT_DIGITS) + 2) > abs(middle):
        return None
    state, actual, rounds = 0, np.zeros(len(hypotheses), np.int32), []
    for chosen in choices:
        vector = np.empty_like(actual)
        vector[np.argsort(actual) if is_symmetric else slice(None)] = vectors[chosen[state]]
        rounds.append(round_of[tuple(vector.tolist())])
        state, actual = children[state, chosen[state]], actual + vector
    return Value.between(middle - error, middle + error), tuple(rounds)


def _loss_vectors(hypotheses: FiniteClass, loss: LossFunction) -> tuple[Fraction, dict[Vector, tuple[Any, int]]]:
    """A unit of loss, and each distinct vector of losses beyond the least, with a round that gives it."""
    table = [[loss(cell, label) for cell in hypotheses.palette] for label in range(loss.labels(hypotheses))]
    unit = Fraction(1, math.lcm(*(entry.denominator for row in table for entry in row)))
    whole = [[int(entry / unit) for entry in row] for row in table]
    round_of: dict[Vector, tuple[Any, int]] = {}
    for context, column in zip(hypotheses.contexts, hypotheses.codes.T):
        checkpoint("listing the rounds")
        for label, row in enumerate(whole):
            least = min(losses := [row[code] for code in column.tolist()])
            round_of.setdefault(tuple(entry - least for entry in losses), (context, label))
    return unit, round_of


def _explore(vectors: np.ndarray, horizon: int, is_symmetric: bool) -> tuple[Any, Any, Any, list[int]]:
    """Breadth first: the gaps, each edge's end and rise of the best loss, and how many states t rounds can reach."""
    moves, size = vectors.shape
    key = np.dtype((np.void, 4 * size))
    frontier = np.zeros((1, size), np.int32)
    numbers = {frontier.tobytes(): 0}
    gaps, children, shifts, counts, choices = [frontier], [], [], [1], 0
    for t in range(horizon):
        fresh, step = [frontier[:0]], max(1, _BLOCK // (moves * size))
        for start in range(0, len(frontier), step):
            checkpoint("listing the states of the weights", t, horizon)
            need = len(numbers) * (130 + 12 * size) + counts[-1] * 36 * moves + choices + (horizon - t) * counts[-1]
            reserve(need * (1 + (moves > 256)), f"the worst case over {horizon} rounds", "choose a shorter horizon")
            reached = (frontier[start : start + step, None] + vectors).reshape(-1, size)
            shift = reached.min(axis=1)
            reached -= shift[:, None]
            if is_symmetric:
                reached.sort(axis=1)
            known = len(numbers)
            ends = np.array(
                [numbers.setdefault(k, len(numbers)) for k in reached.view(key).ravel().tolist()], np.uint32
            )
            fresh.append(np.empty((len(numbers) - known, size), np.int32))
            fresh[-1][ends[ends >= known] - known] = reached[ends >= known]
            children.append(ends.reshape(-1, moves))
            shifts.append(shift.reshape(-1, moves))
        gaps.append(frontier := np.concatenate(fresh))
        choices += counts[-1]
        counts.append(len(numbers))
    return np.concatenate(gaps), np.concatenate(children), np.concatenate(shifts), counts


def _gains(gaps: np.ndarray, vectors: np.ndarray, shifts: np.ndarray, rate: Value) -> np.ndarray:
    """Each edge's regret in two words. Every share of the weight is off by less than 2 in the last place."""
    from exactreg.engine.path_kernels import LOW_BITS, LOW_MASK

    weights = np.zeros(int(gaps.max()) + 1, object)
    for gap in np.unique(gaps).tolist():
        checkpoint("computing the weights")
        ball = ((-rate * gap).exp() * (1 << _WEIGHT_BITS)).ball(2 * _WEIGHT_BITS)
        assert ball.rad() < 1
        weights[gap] = 0 if ball < 1 else int(ball.mid().fmpq().floor())
    gains, across = np.empty((*shifts.shape, 2), np.int64), vectors.T.astype(np.int64)
    for start in range(0, len(gaps), step := max(1, _BLOCK // max(vectors.shape))):
        checkpoint("computing the weights", start, len(gaps))
        block, part = weights[gaps[start : start + step]], slice(start, start + step)
        shares = (block << _BITS) // block.sum(axis=1, keepdims=True)
        gains[part, :, 1] = (shares & LOW_MASK).astype(np.int64) @ across
        gains[part, :, 0] = (shares >> LOW_BITS).astype(np.int64) @ across
        gains[part, :, 0] -= shifts[part].astype(np.int64) << (_BITS - LOW_BITS)
    return gains


def _sweep(children: np.ndarray, gains: np.ndarray, counts: list[int]) -> tuple[int, list[np.ndarray]]:
    """The greatest gain from the start, and for each round the best edge out of each state."""
    from exactreg.engine.path_kernels import LOW_BITS, longest_step

    later, now = np.zeros((2, counts[-1], 2), np.int64)
    choices, cost = [], 3 * children.shape[1]
    for count in counts[-2::-1]:
        choices.append(np.empty(count, np.uint8 if children.shape[1] <= 256 else np.uint16))
        for start, stop in batches(count, cost):
            checkpoint("sweeping the rounds", len(choices), len(counts))
            share(partial(longest_step, children, gains, later, now, choices[-1]), start, stop, cost, count, True)
        later, now = now, later
    return (int(later[0, 0]) << LOW_BITS) + int(later[0, 1]), choices[::-1]
