"""The game with steady noise, by generating only the rows that matter.

A promise is a bound on the risk for each truth. The promises that a learner can keep for t rounds form a polyhedron
that does not depend on the history, so what is learnt of it in one history serves in all. It is closed in on from
both sides: by cuts, which an adversary with some prior forces, and by promises that are known to be kept. A promise
is kept if for each context some prediction, with a promise kept after each observation, stays within it.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq

from exactreg.engine.linear.lazy_rows import NEARLY, LazyRows, floats
from exactreg.engine.linear.programme import maximize
from exactreg.engine.recursion import unwind
from exactreg.errors import TooLarge
from exactreg.games.hidden.noisy.moves import Move, NoisyGame
from exactreg.numbers.mixed import inner
from exactreg.numbers.value import Value
from exactreg.resources import checkpoint, reserve

ZERO, ONE = fmpq(0), fmpq(1)
_CLEAR = 1e-6  # with so much room, a rounded solution in floats is tried before an exact one
# A promise with room to spare is soon shown to be kept, so most cuts are found before any proof that has to be tight.
_ROUGHLY = fmpq(1, 1024)

Vector = tuple[fmpq, ...]


@dataclass(frozen=True)
class _Reply:
    """How far a promise is exceeded at a move, by the best prediction and later promises that no cut forbids."""

    excess: Any
    prediction: Sequence[fmpq]
    later: list[Vector]
    prior: Vector = ()


def _rounded_down(numbers: Sequence[Any], room: Any) -> Vector:
    """Short fractions that are below floats or fractions by a small part of the room."""
    scale = 2 ** (int(1 / room).bit_length() + 4)
    return tuple(fmpq(max(0, int(number * scale)), scale) for number in numbers)


class _Level:
    """What is known of the promises for so many rounds."""

    def __init__(self, size: int) -> None:
        self.cuts: dict[tuple[Vector, fmpq], None] = {}  # prior . promise >= risk
        self.kept: list[Vector] = []
        self._cut_list: list[tuple[Vector, fmpq]] = []
        self._cut_floats, self._kept_floats = np.zeros((0, size + 1)), np.zeros((0, size))
        self._hull: LazyRows | None = None

    def add_cuts(self, cuts: list[tuple[Vector, fmpq]]) -> list[tuple[Vector, fmpq]]:
        cuts = [cut for cut in dict.fromkeys(cuts) if cut not in self.cuts]
        self.cuts |= dict.fromkeys(cuts)
        self._cut_list += cuts
        self._cut_floats = np.vstack([self._cut_floats, *(floats([*prior, -risk]) for prior, risk in cuts)])
        return cuts

    def add_kept(self, promises: list[Vector]) -> None:
        """The hull is held by its dual: the prior under which a promise is most below all that are kept."""
        promises, size = list(dict.fromkeys(promises)), len(promises[0])
        rows = [{i: -risk for i, risk in enumerate(promise) if risk} | {size: ONE} for promise in promises]
        if self._hull is None:
            self._hull = LazyRows(
                size + 1,
                [dict.fromkeys(range(size), sign) for sign in (ONE, -ONE)] + rows,
                [ONE, -ONE] + [ZERO] * len(rows),
                [size],
            )
        else:
            self._hull.add(rows, [ZERO] * len(rows))
        self.kept += promises
        self._kept_floats = np.vstack([self._kept_floats, *map(floats, promises)])

    def forbids(self, promise: Vector) -> bool:
        close = np.flatnonzero(self._cut_floats @ floats([*promise, ONE]) < NEARLY)
        return any(inner(prior, promise) < risk for prior, risk in map(self._cut_list.__getitem__, close))

    def kept_within(self, promise: Vector) -> Vector | None:
        """A mixture of kept promises that is nowhere above this one."""
        for place in np.flatnonzero((self._kept_floats < floats(promise) + NEARLY).all(axis=1)):
            if _within(self.kept[place], promise):
                return self.kept[place]
        if self._hull is None:
            return None
        objective = [*(-risk for risk in promise), ONE]
        if guess := self._hull.estimate(objective):
            if (excess := float(floats(objective) @ guess[0])) > NEARLY:
                return None
            if excess < -_CLEAR:
                places = np.flatnonzero(guess[1][2:]).tolist()
                weights = _rounded_down(np.abs(guess[1][2:][places]), -excess / (1 + float(max(promise))) / len(places))
                if _within(mixture := self._mixed(dict(zip(places, weights))), promise):
                    return mixture
        optimum = self._hull.solve()
        if optimum.value > 0:
            return None
        return self._mixed({place: weight for place, weight in enumerate(optimum.dual[2:]) if weight})

    def _mixed(self, weights: dict[int, fmpq]) -> Vector:
        total, shares = sum(weights.values()), list(weights.values())
        return tuple(inner(shares, column) / total for column in zip(*(self.kept[place] for place in weights)))


def _within(first: Sequence[fmpq], second: Sequence[fmpq]) -> bool:
    return all(a <= b for a, b in zip(first, second))


class FrontierSolution:
    """The minimax risk. The learner's state is the number of rounds left and its promise for them."""

    allowed, method = None, "frontier"

    def __init__(self, game: NoisyGame) -> None:
        self.game, size, horizon = game, game.size, game.horizon
        self._held = 0
        self._levels = [_Level(size)]
        self._levels[0].add_kept([(ZERO,) * size])
        self._programmes = [[self._programme(move, 0) for move in game.moves]]
        self._plans: dict[Any, tuple[Sequence[fmpq], list[Vector]]] = {}
        prior, self.value = (ZERO,) * size, ZERO
        # The shorter games leave cuts where the longer ones need them, which saves more than it costs.
        for rounds in range(1, horizon + 1):
            self._levels.append(_Level(size))
            self._programmes.append([self._programme(move, rounds) for move in game.moves])
            try:
                self._hold(100_000 * len(game.moves))
                for room in (_ROUGHLY, ZERO):
                    while self._kept_within(rounds, (self.value + room,) * size) is None:
                        prior, self.value = max(self._levels[rounds].cuts, key=lambda cut: cut[1])
            except TooLarge as error:
                stopped = TooLarge(f"{error}; horizon {rounds - 1} fits")
                stopped.lower = Value(self.value)
                raise stopped from None
        self.prior, self.start = game.prior(prior), (horizon, (self.value,) * size)
        self._kept = [level.kept for level in self._levels]
        del self._levels, self._programmes

    def _hold(self, size: int) -> None:
        self._held += size
        reserve(self._held, "the search for the minimax risk", "lower T")

    def _rows(self, move: Move) -> list[dict[int, fmpq]]:
        """Over the excess, the prediction and the later promises: each risk less 1, then the prediction's total."""
        first, size = 1 + move.labels, self.game.size
        return [
            {0: -ONE, 1 + block: -ONE} | {first + z * size + truth: p for z, p in enumerate(law) if p}
            for truth, block in enumerate(move.blocks)
            for law in move.laws[truth][0]
        ] + [dict.fromkeys(range(1, first), ONE)]

    @staticmethod
    def _bounds(move: Move, promise: Vector) -> list[fmpq]:
        return [risk - 1 for risk, laws in zip(promise, move.laws) for _ in laws[0]] + [ONE]

    def _programme(self, move: Move, rounds_later: int) -> LazyRows:
        rows, first = self._rows(move), 1 + move.labels
        later = range(first, first + self.game.observations * self.game.size)
        upper = [ZERO] * len(rows) + [fmpq(rounds_later)] * len(later)
        return LazyRows(later.stop, rows + [{j: ONE} for j in later], upper, [0])

    def _split(self, move: Move, solution: Any) -> tuple[Any, list[Any]]:
        first, size = 1 + move.labels, self.game.size
        starts = range(first, first + self.game.observations * size, size)
        return solution[1:first], [tuple(solution[start : start + size]) for start in starts]

    def _reply(self, rounds: int, number: int, promise: Vector, exactly: bool = False) -> _Reply:
        """Room that is left is handed on to the later promises, which are then easier to keep and shorter to write."""
        move, programme = self.game.moves[number], self._programmes[rounds - 1][number]
        objective = [-ONE] + [ZERO] * (move.labels + self.game.observations * self.game.size)
        guess = programme.estimate(objective, self._bounds(move, promise))
        if guess and not exactly and (room := -guess[0][0]) > _CLEAR:
            prediction, later = self._split(move, guess[0])
            prediction = _rounded_down(prediction, room)
            later = [_rounded_down(np.array(part) + 0.9 * room, room) for part in later]
            if sum(prediction) <= 1 and _within(self._risks(move, prediction, later), promise):
                return _Reply(-room, prediction, later)
        optimum = programme.solve()
        prediction, later = self._split(move, optimum.primal)
        prices = iter(optimum.dual)
        prior = tuple(sum((next(prices) for _ in laws[0]), ZERO) for laws in move.laws)
        if (room := optimum.value) > 0:
            later = [_rounded_down([risk + room for risk in part], room) for part in later]
        return _Reply(-room, prediction, later, prior)

    @staticmethod
    def _risks(move: Move, prediction: Sequence[fmpq], later: list[Vector]) -> list[fmpq]:
        return [
            1 - prediction[block] + max(inner(law, risks) for law in laws[0])
            for block, laws, risks in zip(move.blocks, move.laws, zip(*later))
        ]

    def _kept_within(self, rounds: int, promise: Vector) -> Vector | None:
        return unwind(self._search(rounds, promise), lambda question: self._search(*question))

    def _search(self, rounds: int, promise: Vector) -> Generator[tuple[int, Vector], Any, Vector | None]:
        """A kept promise within this one, or None once a cut forbids it. Yields the same question for later rounds."""
        checkpoint("searching for the minimax risk")
        level, moves = self._levels[rounds], self.game.moves
        promise = tuple(min(risk, fmpq(rounds)) for risk in promise)
        if level.forbids(promise):
            return None
        if (known := level.kept_within(promise)) is not None:
            return known
        below, risks = self._levels[rounds - 1], [ZERO] * self.game.size
        replies, cuts = [self._reply(rounds, number, promise) for number in range(len(moves))], len(below.cuts)
        for number in sorted(range(len(moves)), key=lambda number: -float(replies[number].excess)):
            reply, seen = replies[number], cuts
            while True:
                if reply.excess > 0:
                    self._cut(rounds, reply.prior, reply.excess + inner(reply.prior, promise))
                    return None
                later = []
                for part in reply.later:
                    if (kept := (yield rounds - 1, part)) is None:
                        break
                    later.append(kept)
                else:
                    break
                reply, seen = self._reply(rounds, number, promise, exactly=seen == len(below.cuts)), len(below.cuts)
            risks = list(map(max, risks, self._risks(moves[number], reply.prediction, later)))
        level.add_kept([tuple(risks[i] for i in order) for order in self.game.symmetries])
        self._hold(300 * self.game.size * len(self.game.symmetries))
        return tuple(risks)

    def _cut(self, rounds: int, prior: Vector, risk: fmpq) -> None:
        game = self.game
        cuts = self._levels[rounds].add_cuts([(tuple(prior[i] for i in order), risk) for order in game.symmetries])
        self._hold(300 * game.size * len(cuts) * len(game.moves) * game.observations)
        for move, programme in zip(game.moves, self._programmes[rounds]):
            starts = [1 + move.labels + z * game.size for z in range(game.observations)]
            rows = [{start + i: -p for i, p in enumerate(image) if p} for image, _ in cuts for start in starts]
            programme.add(rows, [-risk] * len(rows))

    def _plan(self, state: tuple[int, Vector], number: int) -> tuple[Sequence[fmpq], list[Vector]]:
        """A prediction, and a mixture of kept promises after each observation, that keep the promise."""
        if (state, number) not in self._plans:
            (rounds, promise), move, size = state, self.game.moves[number], self.game.size
            rows, upper, kept = self._rows(move), self._bounds(move, promise), self._kept[rounds - 1]
            count = 1 + move.labels + self.game.observations * size
            for z in range(self.game.observations):
                for truth in range(size):
                    mixture = {count + place: risks[truth] for place, risks in enumerate(kept) if risks[truth]}
                    rows.append(mixture | {1 + move.labels + z * size + truth: -ONE})
                rows.append(dict.fromkeys(range(count, count + len(kept)), -ONE))
                upper += [ZERO] * size + [-ONE]
                count += len(kept)
            optimum = maximize([-ONE] + [ZERO] * (count - 1), rows, upper, free=[0])
            if optimum.value < 0:
                raise AssertionError("the optimal learner cannot keep its promise; please report this")
            self._plans[state, number] = self._split(move, optimum.primal)
        return self._plans[state, number]

    def weights(self, state: tuple[int, Vector], number: int) -> dict[int, fmpq]:
        prediction = self._plan(state, number)[0]
        return dict(enumerate(prediction)) if any(prediction) else {0: ONE}

    def after(self, state: tuple[int, Vector], number: int, block: int | None, z: int) -> tuple[Any, None]:
        return (state[0] - 1, self._plan(state, number)[1][z]), None
