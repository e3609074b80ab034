"""An explored game as the layers of a sweep, with the arithmetic that suits its payoffs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from flint import fmpq

from exactreg.engine.arithmetic.fixed_point import MeanOfTwo, Units
from exactreg.engine.arithmetic.stochastic import MAX_DENOMINATOR, Discounted
from exactreg.engine.graphs.layers import Block, Layers
from exactreg.engine.sweep import Arithmetic
from exactreg.errors import NotRational
from exactreg.games.compiled.additive import fixed_point
from exactreg.games.explored.graph import GameGraph, exact
from exactreg.numbers.precision import MAX_EXACT_BITS
from exactreg.numbers.value import Value
from exactreg.problem.losses import ABSOLUTE
from exactreg.problem.losses.scoring import Bounds, Rounding, Score
from exactreg.resources import reserve

_EDGES_FOR_A_KERNEL = 20_000  # with fewer in all rounds, Python is done before a kernel is loaded
_MOST_IN_A_WORD = 2**52


class _Block(Block):
    first: int  # the number of its first state
    round: int


class ExploredLayers(Layers):
    """States are numbered breadth first, so a range of numbers holds all that can stand after t rounds."""

    ends_level = False

    def __init__(
        self,
        graph: GameGraph,
        horizon: int,
        arrays: tuple[np.ndarray, np.ndarray, np.ndarray],
        final: Callable[[int], Score],
    ) -> None:
        self.graph, self.horizon, self._final = graph, horizon, final
        self.offsets, self.targets, self.scores = arrays
        self.labels, self.most_moves = self.targets.shape[1], int(np.diff(self.offsets).max(initial=1))
        self._lows = [0]
        if horizon and not graph.is_closed:  # a closed graph keeps all its states, so that its values can settle
            lowest = np.minimum.reduceat(self.targets.min(axis=1), self.offsets[:-1])
            onwards = np.minimum.accumulate(lowest[::-1])[::-1].tolist()
            while len(self._lows) <= horizon and (low := onwards[self._lows[-1]]) > self._lows[-1]:
                self._lows.append(low)
        self.stationary = self._lows == [0]
        self.may_settle = graph.is_closed

    def range(self, t: int) -> range:
        lows, highs = self._lows, self.graph.walk.ends
        return range(lows[min(t, len(lows) - 1)], highs[min(t, len(highs) - 1)])

    def size(self, t: int) -> int:
        return len(self.range(t))

    @cached_property
    def finals(self) -> np.ndarray:
        """Of the last layer."""
        return np.fromiter(map(self._final, self.range(self.horizon)), object)

    def block(self, t: int, start: int, stop: int) -> _Block:
        first = self.range(t).start + start
        offsets = self.offsets[first : first + stop - start + 1]
        moves, low = slice(offsets[0], offsets[-1]), self.range(t + 1).start
        targets = self.targets[moves]
        block = _Block(offsets - offsets[0], targets - np.uint32(low) if low else targets, self.scores[moves])
        block.first, block.round = first, t
        return block

    def coordinates(self, t: int, start: int, stop: int) -> np.ndarray:
        return self.finals[start:stop]


def arithmetic_for(
    layers: ExploredLayers, bits: int | None, playing: fmpq, longest: int = MAX_EXACT_BITS
) -> Arithmetic:
    """Exact, or right to so many bits. A round is played with the chance `playing`."""
    rules = layers.graph.rules
    is_large = len(layers.targets) * layers.labels * (layers.horizon if layers.stationary else 1) >= _EDGES_FOR_A_KERNEL
    if is_large and not (rules.draws or rules.loss.scoring.multiplies) and (kernel := _kernel(layers, bits, playing)):
        return kernel
    return Fractions(layers, bits, playing, longest)


def _kernel(layers: ExploredLayers, bits: int | None, playing: fmpq) -> Arithmetic | None:
    """If the payoffs are short fractions. A kernel subtracts them as shifts, which count in 1 / scale."""
    loss, horizon, labels = layers.graph.rules.loss, layers.horizon, layers.labels
    if playing.q >= MAX_DENOMINATOR or not (scaled := _as_integers(layers.scores, layers.finals, horizon)):
        return None
    scale, shifts, finals = scaled
    largest = max(int(abs(shifts).max()), int(abs(finals).max()))
    span = largest // scale + 2
    kernel: Arithmetic | None
    if loss == ABSOLUTE and labels == 2 and playing == 1:
        # The kernel takes the mean of two labels. Where one leads by more than 1, a move with that label alone wins.
        alone = np.array([[0, 1], [0, 0], [1, 1]])
        layers.offsets, layers.most_moves = 3 * layers.offsets, 3 * layers.most_moves
        layers.targets = np.ascontiguousarray(layers.targets[:, alone]).reshape(-1, 2)
        shifts = (shifts[:, alone] + np.array([[0, 0], [0, scale], [0, scale]])).reshape(-1, 2)
        kernel = MeanOfTwo(scale, horizon, bits, span)
    elif playing == 1:
        kernel = fixed_point(loss, Units(labels, [1], scale, largest, span), horizon, loss.growth(labels), bits)
    else:
        kernel = loss.kernel(Units(labels, [1], scale, largest, span), horizon, loss.growth(labels), bits)
        kernel = kernel and Discounted(kernel, playing)
    if kernel:
        layers.scores, layers.finals = np.ascontiguousarray(shifts[..., None]), finals[:, None, None]
    return kernel


def _as_integers(scores: np.ndarray, finals: np.ndarray, horizon: int) -> tuple[int, np.ndarray, np.ndarray] | None:
    """A common denominator, and minus the numerators; None if those are irrational or too long."""
    fractions = [number for part in (scores, finals) if part.dtype == object for number in part.flat]
    if Value in set(map(type, fractions)):
        return None
    scale = 1
    for denominator in {int(number.denominator) for number in fractions}:
        if (scale := math.lcm(scale, denominator)) > _MOST_IN_A_WORD:
            return None
    largest = max(int(abs(part).max()) for part in (scores, finals)) + 3
    if largest * scale * (horizon + 2) > _MOST_IN_A_WORD:
        return None
    return scale, (scores * -scale).astype(np.int64), (finals * -scale).astype(np.int64)


class Fractions(Arithmetic):
    """Any loss and any payoffs. A row is an exact score, or the two ends of one, which are shortened outwards."""

    dtype, threads = object, False

    def __init__(self, layers: ExploredLayers, bits: int | None, playing: fmpq, longest: int) -> None:
        self._graph, self._loss, self._playing = layers.graph, layers.graph.rules.loss, playing
        self._bits, self._longest = bits and bits + 2 * layers.horizon.bit_length() + 8, longest
        self._height = 0  # the most bits in a value so far
        self._layer_size = layers.size(layers.horizon)
        # Python's integers are far quicker than fractions, and a sum of them does not grow long.
        self._is_whole = not (self._loss.divides or self._loss.scoring.multiplies or self._graph.laws) and playing == 1
        self._is_whole &= layers.scores.dtype == np.int64 and set(map(type, layers.finals)) == {int}
        layers.scores, layers.finals = self._ends(layers.scores), self._ends(layers.finals)

    def _ends(self, scores: np.ndarray) -> np.ndarray:
        """With one more axis, for the ends."""
        columns, enclose = self.width(0), self._loss.scoring.enclose
        if self._is_whole:
            return scores.astype(object)[..., None].repeat(columns, axis=-1)
        if scores.dtype != object:
            distinct, codes = np.unique(scores, return_inverse=True)
            return self._ends(np.array(distinct.tolist(), object))[codes.reshape(scores.shape)]
        flat = list(map(exact, scores.flat))
        if Value not in set(map(type, flat)):
            return np.fromiter(flat, object, len(flat)).reshape(*scores.shape, 1).repeat(columns, axis=-1)
        if self._bits is None:
            raise NotRational
        pairs = (
            end for score in flat for end in (enclose(score, self._bits) if type(score) is Value else (score,) * 2)
        )
        return np.fromiter(pairs, object, 2 * len(flat)).reshape(*scores.shape, 2)

    def width(self, left: int) -> int:
        return 1 if self._bits is None else 2

    def row_bytes(self, left: int) -> int:
        return self.width(left) * (80 + max(self._height, self._bits or 0) // 4)

    def edge_cost(self, width: int) -> float:
        return 1e5 if self._loss.is_quadratic or (self._bits or 0) > 10**4 else 4000

    def finish(self, graph: Layers, t: int, start: int, stop: int, out: np.ndarray) -> None:
        out[:] = graph.coordinates(t, start, stop)

    def back_up(self, after: np.ndarray, block: _Block, out: np.ndarray) -> None:  # type: ignore[override]
        following = self._loss.scoring.combine(after[block.targets], block.shifts)
        for side in range(out.shape[1]):
            values = self._loss.round_values(following[..., side])
            if self._graph.laws:
                moves = zip(self._graph.laws[block.first :], block.offsets[:-1].tolist())
                best = [
                    max(self._mean(list(law.values()), [values[at + m] for m in law], side) for law in laws)
                    for laws, at in moves
                ]
            else:
                best = np.maximum.reduceat(values, block.offsets[:-1]).tolist()
            if self._playing != 1:
                best = [self._mean([self._playing], [value], side) for value in best]
            out[:, side] = best if self._is_whole else self._shortened(best, side, block.round)

    def _mean(self, weights: Sequence[fmpq], scores: Sequence[fmpq], side: int) -> fmpq:
        if len(weights) == 1 and weights[0] == 1:
            return scores[0]
        bounds = self._loss.scoring.mean(weights, scores, self._bits or 64)
        if self._bits is None and bounds[0] != bounds[1]:
            raise NotRational
        return bounds[side]

    def _shortened(self, values: list[fmpq], side: int, rounds_to_come: int) -> list[fmpq]:
        height = max(map(fmpq.height_bits, values))
        if self._bits is None:
            doubles = self._loss.is_quadratic and height > max(256, 1.9 * self._height)
            if height << (min(64, rounds_to_come) if doubles else 0) > self._longest:
                raise NotRational
            self._height = max(self._height, height)
            reserve(
                2 * self._layer_size * self.row_bytes(0),
                "the exact values of a round",
                "an enclosure needs less (digits)",
            )
        elif height > 2 * self._bits:
            return list(map(Rounding(self._bits // 2 + 1, side).shortened, values))
        return values

    def read(self, row: np.ndarray, left: int) -> Bounds:
        return row[0], row[-1]
