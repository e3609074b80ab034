"""The worst case of exponential weights under the losses that add up.

The state is the vector of gaps to the leader. The horizon is swept in fixed point.
"""

from __future__ import annotations

from collections import deque
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from exactreg.engine.graphs.lattice import LatticeGraph, Shape
from exactreg.engine.graphs.layers import Block, Layers
from exactreg.engine.path_kernels import LOW_BITS, longest_step
from exactreg.engine.sweep import Arithmetic, sweep
from exactreg.evaluation.against_learner import WorstCase
from exactreg.evaluation.weighted_moves import BITS, Moves, rate_ball
from exactreg.games.schedule import Design, Free, any_context
from exactreg.learners.weights import ExponentialWeights
from exactreg.numbers.precision import DEFAULT_DIGITS
from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import LossFunction
from exactreg.problem.losses.grid import GridLoss
from exactreg.problem.rates import RateByRound
from exactreg.resources import checkpoint, reserve

_EXACT_ROUNDS = 40  # up to here, rational weights at a constant rate get an exact answer even in the plain game
_BLOCK = 1 << 18


def applies(
    learner: Any, hypotheses: Any, horizon: int, loss: LossFunction, digits: int | None, is_plain: bool
) -> bool:
    """A game is plain if it has no design and no factor."""
    if not (isinstance(learner, ExponentialWeights) and isinstance(hypotheses, FiniteClass) and hypotheses.is_rational):
        return False
    own_loss, rate, form, prior, *_ = learner.weighting
    if isinstance(loss, GridLoss):  # its labels are not those of the cells
        return False
    if not (loss.is_linear or loss.is_quadratic) or form == "majority" or (prior and not all(prior)):
        return False
    if own_loss != loss or any(learner.relative) or rate is None or (digits or 0) > 20:
        return False
    is_long = horizon > _EXACT_ROUNDS and is_plain and not isinstance(rate, RateByRound)
    if digits is None and not is_long:  # the weights of the first round are the prior, at any rate
        rates = (rate(learner.round + t) for t in range(1, horizon)) if isinstance(rate, RateByRound) else [rate]
        if all(own.exp().fmpq is not None for own in rates):
            return False
    return min(horizon, len(hypotheses)) > 1 and learner.hypotheses == hypotheses


def worst_case(
    learner: ExponentialWeights,
    horizon: int,
    digits: int | None,
    design: tuple[int, ...] | None = None,
    factor: Fraction = Fraction(1),
) -> WorstCase | None:
    """None if two words are too few, or the rate is too rough."""
    schedule: Free | Design = any_context(learner.hypotheses, horizon) if design is None else Design(design)
    if (moves := Moves.of(learner, schedule, factor)) is None:
        return None
    shape = Shape(stationary=design is None, normalise=True, groups=moves.groups)
    graph = LatticeGraph(np.ascontiguousarray(moves.features[:, None, :, :1]), moves.machine(), horizon, shape)
    if (rates := _rates(learner, horizon)) is None:
        return None
    paths = _Paths(graph, moves, rates)
    arithmetic = _LongestPath(threads=paths.gains is not None)  # the precision of flint is shared among threads
    best = arithmetic.read(deque(sweep(paths, arithmetic, horizon), 1)[0][0], horizon)[0]
    gained, error = (Fraction(number, moves.unit << BITS) for number in (best, moves.error * horizon))
    if error * 10 ** ((digits or DEFAULT_DIGITS) + 2) > abs(middle := gained + moves.constant):
        return None
    return WorstCase(Value.between(middle - error, middle + error), moves.rounds(paths.longest()), "sweep")


def _rates(learner: ExponentialWeights, horizon: int) -> list[arb] | None:
    """That of each round or, if it is constant, the only one."""
    rate, balls = learner.weighting.rate, list[arb]()
    for t in range(horizon if isinstance(rate, RateByRound) else 1):
        checkpoint("computing the rates", t, horizon)
        if (ball := rate_ball(rate(learner.round + t) if isinstance(rate, RateByRound) else Value(rate))) is None:
            return None
        balls.append(ball)
    return balls


class _Edges(Block):
    """Its targets are [state, move], and its shifts the gains."""

    chosen: np.ndarray  # takes the best move of each state


class _Paths(Layers):
    """The lattice with a gain on each edge. The gains are computed once if they are the same in every round."""

    def __init__(self, graph: LatticeGraph, moves: Moves, rates: list[arb]) -> None:
        self._graph, self._moves, self._rates = graph, moves, rates
        self.horizon, self.labels, self.most_moves, self.stationary = graph.horizon, 1, moves.count, graph.stationary
        sizes, is_steady = [graph.size(t) for t in range(self.horizon + 1)], graph.stationary and len(rates) == 1
        need = graph.nbytes + 16 * moves.count * sizes[-2] * is_steady + 32 * max(sizes)
        need += sum(sizes[:-1]) * (1 + (moves.count > 256))
        reserve(need, f"the worst case over {self.horizon} rounds", "choose a shorter horizon")
        self._chosen = [np.empty(size, np.uint8 if moves.count <= 256 else np.uint16) for size in sizes[:-1]]
        self.gains = self._gains(self.horizon - 1, 0, sizes[-2]) if is_steady else None

    def size(self, t: int) -> int:
        return self._graph.size(t)

    def coordinates(self, t: int, start: int, stop: int) -> np.ndarray:
        return self._graph.coordinates(t, start, stop)

    def _edges(self, t: int, start: int, stop: int) -> Block:
        offsets, targets, shifts = self._graph.block(t, start, stop)
        own, count = slice(offsets[0], offsets[-1]), self._moves.count
        return Block(offsets, targets[own].reshape(-1, count), shifts[own].reshape(-1, count))

    def _gains(self, t: int, start: int, stop: int) -> np.ndarray:
        moves, rate = self._moves, self._rates[t if len(self._rates) > 1 else 0]
        shifts, gains = self._edges(t, start, stop).shifts, np.empty((stop - start, moves.count, 2), np.int64)
        for first in range(0, len(gains), step := max(1, _BLOCK // (moves.count * moves.features.shape[1]))):
            if first:
                checkpoint("computing the weights", first, len(gains))
            gaps = self.coordinates(t, start + first, min(stop, start + first + step))[..., 0]
            gains[first : first + step] = moves.gains(t, rate, gaps, shifts[first : first + step])
        return gains

    def block(self, t: int, start: int, stop: int) -> _Edges:
        gains = self._gains(t, start, stop) if self.gains is None else self.gains[start:stop]
        block = _Edges(*self._edges(t, start, stop)[:2], gains)
        block.chosen = self._chosen[t][start:stop]
        return block

    def longest(self) -> list[int]:
        """The moves that the sweep chose."""
        state, path = 0, []
        for t, chosen in enumerate(self._chosen):
            path.append(int(chosen[state]))
            state = int(self._edges(t, state, state + 1).targets[0, path[-1]])
        return path


class _LongestPath(Arithmetic):
    """The greatest gain to come, in two words."""

    def __init__(self, threads: bool) -> None:
        self.threads = threads

    def width(self, left: int) -> int:
        return 2

    def edge_cost(self, width: int) -> float:
        return 4 if self.threads else 200

    def finish(self, graph: Layers, t: int, start: int, stop: int, out: np.ndarray) -> None:
        out[:] = 0

    def back_up(self, after: np.ndarray, block: Block, out: np.ndarray) -> None:
        assert isinstance(block, _Edges)
        longest_step(block.targets, block.shifts, after, out, block.chosen)

    def read(self, row: np.ndarray, left: int) -> tuple[int, int]:
        return ((int(row[0]) << LOW_BITS) + int(row[1]),) * 2
