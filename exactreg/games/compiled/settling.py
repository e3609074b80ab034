"""Long games of two hypotheses under a quadratic loss, whose values stop changing long before the horizon.

Let V_t be the value with t rounds left, as a function of the gap between the two cumulative losses. It falls as the gap
widens, and does so exponentially. So two games on a band of gaps enclose it closely: in one the hypothesis that is
behind never falls beyond the edge of the band, and in the other it is dropped there.

In either game a round is monotone and commutes with adding a constant. So if V_t - V_(t-1) lies in [a, b] at every gap,
so does each later difference, and V_T lies in V_t + (T - t) [a, b].
"""

import math
from collections.abc import Callable

import numpy as np

from exactreg.engine.graphs.layers import Block, Layers
from exactreg.engine.sweep import Arithmetic, sweep
from exactreg.games.compiled.additive import LossTable
from exactreg.games.compiled.table import Table
from exactreg.games.precision import Outcome
from exactreg.games.reductions.moves import needed_moves
from exactreg.problem.losses.scoring import Bounds
from exactreg.resources import checkpoint, room

_ROUNDS_PER_LOOK = 64
_LEAST_SAVING = 8  # against the full sweep, so that the attempt wastes little if the values never settle
_GUARD_BITS = 20


class _Band(Layers):
    """Each layer has the gaps 0, 1, -1, 2, ..., up to the edge, in units of the steps' common divisor."""

    stationary = True

    def __init__(self, losses: np.ndarray, unit: int, edge: int, drops: bool) -> None:
        """losses[move, label, hypothesis]."""
        self.most_moves, self.labels, _ = losses.shape
        states = np.arange(2 * edge + 1)
        gaps = np.where(states % 2, (states + 1) // 2, -states // 2)[:, None, None]
        later = (gaps + (losses[..., 1] - losses[..., 0]) // unit).clip(-edge, edge)
        shifts = np.minimum((-unit * gaps).clip(0) + losses[..., 0], (unit * gaps).clip(0) + losses[..., 1])
        if drops:
            later[-2:], shifts[-2:] = gaps[-2:], losses.transpose(2, 0, 1)
        targets = np.where(later > 0, 2 * later - 1, -2 * later).astype(np.uint32).reshape(-1, self.labels)
        self._edges = Block(np.arange(len(states) + 1) * self.most_moves, targets, shifts.reshape(-1, self.labels, 1))

    def size(self, t: int) -> int:
        return len(self._edges.offsets) - 1

    def coordinates(self, t: int, start: int, stop: int) -> np.ndarray:
        return np.zeros((1, 2, 1), np.int64)  # only the least of them is read

    def block(self, t: int, start: int, stop: int) -> Block:
        return self._edges._replace(offsets=self._edges.offsets[start : stop + 1])


def once_settled(table: Table, bits: int | None) -> Outcome | None:
    """None if this is no such game, or its values settle too late."""
    rate, horizon = table.loss.mixability, table.horizon
    if bits is None or not (rate and table.is_free and table.loss.is_quadratic and table.codes.shape[1] == 2):
        return None
    if not (isinstance(table, LossTable) and table.is_narrow and (moves := needed_moves(table))):
        return None
    losses = table.vectors[moves, ..., 0]
    steps = losses[..., 1] - losses[..., 0]
    unit = max(1, int(np.gcd.reduce(steps.ravel())))
    # The aggregating algorithm holds the value at a gap g to exp(-rate g) / rate.
    edge = math.ceil((bits + horizon.bit_length() + 4) * math.log(2) / rate * table.scale / unit)
    # For how many rounds the two bands cost what the full sweep does. Its gaps are sums of few distinct steps.
    gaps = min(horizon * int(abs(steps).max()) // unit, math.comb(horizon + steps.size, steps.size) // steps.size)
    if (rounds := horizon * gaps // (8 * edge)) < horizon:
        rounds //= _LEAST_SAVING
    if rounds < 2 * _ROUNDS_PER_LOOK or 2 * edge * (100 * steps.size + bits) > room():
        return None
    arithmetic = table.arithmetic(bits + _GUARD_BITS)
    ends = []
    for side in (0, 1):
        if not (end := _extrapolated(_Band(losses, unit, edge, drops=not side), arithmetic, horizon, rounds, bits + 2)):
            return None
        ends.append(end)

    def bounds_at(t: int) -> Bounds:
        return table.unscaled((ends[0](t)[0], ends[1](t)[1]), t)

    return Outcome(bounds_at(horizon), bounds_at)


def _extrapolated(
    band: _Band, arithmetic: Arithmetic, horizon: int, most_rounds: int, bits: int
) -> Callable[[int], Bounds] | None:
    """The value of the start by the rounds left; None if so many rounds do not give it to so many bits."""
    (layer,) = sweep(band, arithmetic, 0)
    roots, least, most = [layer[0]], 0, 0
    while (done := len(roots) - 1) < horizon:
        if done >= most_rounds:
            return None
        more = min(horizon - done, _ROUNDS_PER_LOOK + done // 8)
        for following in sweep(band, arithmetic, more, keep=True, known=(more, layer)):
            checkpoint("solving the game")
            before, layer = layer, following
            roots.append(layer[0].copy())
        done += more
        for states in (1, len(layer)):  # the start alone soon shows that they have not settled
            rows = zip(layer[:states], before)
            ends = [(*arithmetic.read(new, done), *arithmetic.read(old, done - 1)) for new, old in rows]
            least, most = min(low - high for low, _, _, high in ends), max(high - low for _, high, low, _ in ends)
            if (horizon - done) * max(most, -least) * 2**bits > 1:
                break
        else:
            break

    def bounds_at(t: int) -> Bounds:
        (low, high), later = arithmetic.read(roots[min(t, done)], min(t, done)), max(0, t - done)
        return low + later * least, high + later * most

    return bounds_at
