"""The graph of any game whose state is a sum of integer vectors, built breadth first."""

import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from exactreg.engine.graphs import lattice_kernels as kernels
from exactreg.engine.graphs.layers import MAX_STATES, Block, Graph, Place
from exactreg.engine.graphs.symmetry import move_key
from exactreg.errors import OverBudget, TooLarge
from exactreg.resources import checkpoint, largest, out_of_memory, room

DEAD = np.iinfo(np.int64).max  # the coordinates of a hypothesis that can no longer be the best
_LARGE_BYTES = 2**26  # from here on an array grows by a quarter, and does not double
_SLICE_CELLS = 2**21
_FEW_HYPOTHESES, _FIRST_CAPACITY = 4, 512
_NO_GROUPS, _NO_RENAMINGS = np.zeros(0, np.int64), np.zeros((0, 0), np.uint32)


class Machine(NamedTuple):
    """Which moves are on offer when. The game starts in phase 0."""

    first_offer: np.ndarray  # phase p has the offers first_offer[p] .. first_offer[p + 1] - 1
    offered: np.ndarray  # [offer]: its move
    following: np.ndarray  # [offer, label]: the next phase


class Shape(NamedTuple):
    """How states are identified."""

    stationary: bool  # a state met in an earlier round is the same state
    normalise: bool  # take each coordinate's minimum off, and put it on the edge
    cap: bool = False  # drop a hypothesis that cannot catch up; needs one normalised coordinate
    merge_moves: bool = False  # needs a rule that takes a maximum over moves and treats labels alike
    groups: list[list[int]] | None = None  # a partition of the hypotheses into interchangeable ones
    renamings: np.ndarray | None = None  # a group of further symmetries, which keep the order within those
    start: np.ndarray | None = None  # [hypothesis, coordinate]: the first state, if it is not 0
    # By round: for each hypothesis, the first that loses as it does in all later rounds. Needs what `cap` does.
    twins: dict[int, np.ndarray] | None = None


def _widest_spread(vectors: np.ndarray) -> int:
    if vectors.size <= 64:  # numpy takes longer to start
        return max([max(row) - min(row) for row in vectors.reshape(-1, vectors.shape[2]).tolist()])
    return int(np.ptp(vectors, axis=2).max())


class LatticeGraph(Graph):
    def __init__(
        self, vectors: np.ndarray, machine: Machine, horizon: int, shape: Shape, most_edges: float = math.inf
    ) -> None:
        """vectors[move, label, hypothesis, coordinate] is what a round adds to the state."""
        _, self.labels, self._hypotheses, self._coordinates = vectors.shape
        self.horizon, self.stationary, self._shape, self._machine = horizon, shape.stationary, shape, machine
        single = len(machine.first_offer) == 2
        self.most_moves = len(machine.offered) if single else int(np.diff(machine.first_offer).max())
        self._order, self._leaders = None, _NO_GROUPS
        if shape.groups and len(shape.groups) < self._hypotheses:
            self._order = [h for group in shape.groups for h in group]
            sizes = [len(group) for group in shape.groups]
            self._leaders = np.repeat(np.cumsum(sizes) - sizes, sizes)
        self._renamings = _NO_RENAMINGS
        if shape.renamings is not None and len(shape.renamings) > 1:
            order = np.array(self._order or range(self._hypotheses))
            places = order.argsort()[shape.renamings[:, order], None] * self._coordinates + np.arange(self._coordinates)
            self._renamings = np.ascontiguousarray(places.reshape(len(places), -1), np.uint32)
        if narrow := vectors.size > 256:
            live = vectors if shape.normalise else np.where(vectors == DEAD, 0, vectors)
            behind = 0 if shape.start is None else int(shape.start.max())
            narrow = 2 * int(np.abs(live).max()) * (horizon + 1) + behind < 2**15 - 1
        self._dtype: type = np.int16 if narrow else np.int64
        self._dead = 2**15 - 1 if narrow else DEAD
        # A round closes a gap by at most the widest spread of losses in one vector.
        self._reach = _widest_spread(vectors) if shape.cap else 0
        self._vectors = self._as_rows(vectors)
        self._ends = [1]  # of the states first met after 0, 1, 2, ... rounds
        self._build(most_edges)

    def _as_rows(self, vectors: np.ndarray) -> np.ndarray:
        ordered = vectors if self._order is None else vectors[..., self._order, :]
        narrowed = ordered if self._dead == DEAD else np.minimum(ordered, self._dead)
        return np.ascontiguousarray(narrowed, self._dtype).reshape(-1, self._hypotheses * self._coordinates)

    def _cap(self, depth: int) -> int:
        """For the children of a state first met at this depth. It is never played with more rounds left."""
        return (self.horizon - depth - 1) * self._reach if self._shape.cap else self._dead

    def _twins(self, depth: int) -> np.ndarray:
        return self._shape.twins.get(depth, _NO_GROUPS) if self._shape.twins else _NO_GROUPS

    def _swaps(self) -> np.ndarray:
        """For each offer an h such that exchanging the interchangeable h - 1 and h gives an earlier offer, or 0.

        In a state where those two tie, both offers lead to the same sorted states, and the later is not tried.
        """
        if not (
            self._shape.merge_moves and len(self._leaders) > _FEW_HYPOTHESES and len(self._machine.first_offer) == 2
        ):
            return _NO_GROUPS
        moves = self._vectors.reshape(-1, self.labels, self._hypotheses, self._coordinates)[self._machine.offered]
        inner = self._leaders[1:] == self._leaders[:-1]
        swaps, earlier = np.zeros(len(moves), np.int64), set()
        for offer, move in enumerate(moves):
            for h in np.flatnonzero(inner & (move[:, 1:] != move[:, :-1]).any(axis=(0, 2)))[:4] + 1:
                exchanged = move.copy()
                exchanged[:, [h - 1, h]] = move[:, [h, h - 1]]
                if move_key(exchanged, any_label_order=True) in earlier:
                    swaps[offer] = h
            earlier.add(move_key(move, any_label_order=True))
        return swaps

    def _build(self, most_edges: float) -> None:
        width, edges = self._vectors.shape[1], self.most_moves * self.labels
        self._first_capacity = capacity = max(2, min(_FIRST_CAPACITY, 2**16 // width))
        self._states, self._phases = np.empty((capacity, width), self._dtype), np.empty(capacity, np.int64)
        self._offsets, self._table = np.empty(capacity + 1, np.int64), np.zeros(2 * _FIRST_CAPACITY, np.int64)
        self._targets = np.empty((_FIRST_CAPACITY, self.labels), np.uint32)
        self._shifts = np.empty((_FIRST_CAPACITY, self.labels, self._coordinates), np.int64)
        self._states[0] = 0 if self._shape.start is None else self._as_rows(self._shape.start)[0]
        self._phases[0] = self._offsets[0] = 0
        rows: np.ndarray = np.empty((2, width), self._dtype)
        recent = np.zeros(1 << (4 * self.most_moves).bit_length(), np.int64)
        swaps, shape = self._swaps(), self._shape
        count, done, longest = 1, 0, max(1, _SLICE_CELLS // (edges * (width + 16 + len(self._renamings))))
        for depth in range(self.horizon):
            end, cap = count, self._cap(depth)
            if done == end:
                break
            while done < end:
                last = min(end, done + longest)
                if last * edges > most_edges:
                    raise OverBudget
                checkpoint("listing the states")
                self._make_room(
                    count + (last - done) * edges, int(self._offsets[done]) + (last - done) * self.most_moves
                )
                count = kernels.expand(
                    done, last, count, 0 if self.stationary else end, cap, self._dead,
                    shape.normalise, shape.merge_moves, self._vectors, self._leaders, self._renamings,
                    self._twins(depth), *self._machine, swaps,
                    self._states, self._phases, self._table, self._offsets, self._targets, self._shifts,
                    rows[0], rows[1], recent,
                )  # fmt: skip
                done = last
            self._ends.append(count)
            if count > 200_000:
                self._refuse_if_hopeless()

    @property
    def nbytes(self) -> int:  # type: ignore[override]
        arrays = self._states, self._phases, self._offsets, self._table, self._targets, self._shifts
        return sum(array.nbytes for array in arrays)

    def _make_room(self, states: int, moves: int) -> None:
        """Each array grows at its own pace, so each is looked at."""
        if states < self._first_capacity and moves < _FIRST_CAPACITY:
            return
        wanted = {"_states": states, "_phases": states, "_offsets": states + 1, "_targets": moves, "_shifts": moves}
        for name, length in wanted.items():
            old = getattr(self, name)
            if length > len(old):
                longer = max(length, len(old) * 2 if old.nbytes < _LARGE_BYTES else len(old) * 5 // 4)
                self._require(old.nbytes // len(old) * longer, states)
                setattr(self, name, np.empty((longer, *old.shape[1:]), old.dtype))
                getattr(self, name)[: len(old)] = old
        if 2 * states > len(self._table):
            length = 1 << (2 * states).bit_length()
            self._require(8 * length, states)
            old, self._table = self._table, np.zeros(length, np.int64)
            for start in range(0, len(old), 2**23):
                checkpoint("listing the states")
                kernels.rehash(old[start : start + 2**23], self._table)

    def _require(self, more: int, states: int) -> None:
        if self.nbytes + more > room() or 2 * states > MAX_STATES:
            raise self._too_large(len(self._ends) - 1)

    def _too_large(self, fitting: int, size: float | None = None) -> TooLarge:
        return out_of_memory(f"the graph of {self.horizon} rounds", size, f"a horizon of about {fitting} would fit")

    def _refuse_if_hopeless(self) -> None:
        """Gaps are not capped before half time, and until then their number grows like a power of the depth.

        Likelihoods may grow in number for a while and then stop, so their later layers count only as much as this one.
        """
        depth, count = len(self._ends) - 1, self._ends[-1]
        if depth < 4:
            return
        power = min(math.log(count / self._ends[-2]) / math.log(depth / (depth - 1)), self._states.shape[1] - 1)
        each = self._states[0].nbytes + 32 + self.most_moves * (self._targets[0].nbytes + self._shifts[0].nbytes)

        def need(rounds: float, exponent: float) -> float:
            return each * count * math.exp(min(600, exponent * math.log(rounds / depth)))

        if self.stationary and self._shape.normalise:
            least, share = need(self.horizon / 2, 0.75 * power), 0.8
        elif not (self.stationary or self._shape.normalise):
            least, share = each * self.size(depth) * (self.horizon - depth), 1
        else:
            return
        if least > 4 * room():  # with a wide margin, since it is an estimate
            fitting = largest(lambda rounds: need(share * rounds, power) < room(), self.horizon)
            raise self._too_large(fitting, max(least, need(self.horizon / 2, power)))

    def _range(self, t: int) -> tuple[int, int]:
        if self.stationary:
            return 0, self._ends[min(t, len(self._ends) - 1)]
        return self._ends[t - 1] if t else 0, self._ends[t]

    def size(self, t: int) -> int:
        low, high = self._range(t)
        return high - low

    def block(self, t: int, start: int, stop: int) -> Block:
        if self.stationary:
            return Block(self._offsets[start : stop + 1], self._targets, self._shifts)
        low, high = self._range(t)
        offsets = self._offsets[low + start : low + stop + 1]
        moves = slice(offsets[0], offsets[-1])
        return Block(offsets - offsets[0], self._targets[moves] - np.uint32(high), self._shifts[moves])

    def coordinates(self, t: int, start: int, stop: int) -> np.ndarray:
        low, _ = self._range(t)
        rows = self._states[low + start : low + stop].reshape(-1, self._hypotheses, self._coordinates)
        return rows if self._dead == DEAD else np.where(rows == self._dead, DEAD, rows.astype(np.int64))

    def phases(self, t: int, start: int, stop: int) -> np.ndarray:
        low, _ = self._range(t)
        return self._phases[low + start : low + stop]

    def origin(self) -> Place:
        return Place(0, self._states[0].tobytes())

    def follow(self, t: int, place: Place, vector: np.ndarray, phase: int) -> tuple[Place, list[int]]:
        depth = bisect_right(self._ends, place.state) if self.stationary else t
        low, high = self._range(t + 1)
        rows, shift = np.empty((3, self._states.shape[1]), self._dtype), np.empty(self._coordinates, np.int64)
        state = kernels.follow(
            np.frombuffer(place.key, self._dtype)[None], self._as_rows(vector), phase, low, high, self._cap(depth),
            self._dead, self._shape.normalise, self._leaders, self._renamings, self._states, self._phases, self._table,
            self._twins(depth), rows, shift,
        )  # fmt: skip
        assert state >= 0, "every legal round leads to a state of the graph"
        return Place(state - low, rows[0].tobytes()), shift.tolist()
