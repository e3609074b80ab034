"""The best shattered tree that need not be complete, by branch and bound over version spaces."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Generator
from functools import cache
from typing import Any

import numpy as np
from flint import fmpq

from exactreg.engine.bitsets.words import first_row, pack, positions, to_int
from exactreg.engine.recursion import unwind
from exactreg.resources import checkpoint, reserve, room

_SHAPE_CELLS = 1 << 18  # larger tables are not kept as keys
_GREEDY_EFFORT = 100_000  # columns to look at for the tree that an unfinished search leaves
Parts = list[tuple[int, int]]  # labels, each with its rows
Move = tuple[int, Parts]  # a context, and the children of its node
Question = tuple[int, int, Any, list[int]]  # rows, depth left, floor, the contexts that may still part them
Search = Generator[Question, Any, tuple[Any, Move | None]]


def _largest(parts: Parts) -> int:
    return max(part.bit_count() for _, part in parts)


class BestTree(ABC):
    """Branch and bound over version spaces, held as integers.

    A question has a floor: its answer is the value if that is above the floor, else an upper bound that is not.
    """

    leaf: Any
    counts_leaves: bool

    def __init__(self, codes: np.ndarray, labels: int) -> None:
        """codes[row, context] is a label."""
        self.codes, self.rows, self.labels = codes, len(codes), labels
        self.known: dict[Any, tuple[Any, bool]] = {}  # an upper bound, and whether it is attained
        self.held = 0
        self.columns: list[Parts] = []

    @abstractmethod
    def ceiling(self, size: int, depth: int) -> Any:
        """No tree on so many rows is better."""

    @abstractmethod
    def combine(self, values: list[Any]) -> tuple[Any, int]:
        """The value of a node whose children may have these falling values, and how many of them it takes."""

    @abstractmethod
    def floor(self, best: Any, others: list[Any]) -> Any:
        """A value that a child must exceed if, beside children of these values, its node is to beat `best`."""

    def value(self, depth: int, floor: Any = -1) -> Any:
        """Of the best tree of at most this depth, if that is above the floor; else an upper bound that is not."""
        self.prepare()
        return self._solve(((1 << self.rows) - 1, depth, floor, list(range(len(self.columns)))))[0]

    def prepare(self) -> None:
        if self.columns:
            return
        rows, width = self.codes.shape
        reserve(width * (2 * rows + min(rows, self.labels) * (rows // 7 + 100)), "the columns of the class")
        self.table, columns = np.ascontiguousarray(self.codes.T), []
        for context, column in enumerate(self.table):
            checkpoint("listing the ways to split the class", context, width)
            labels = np.bincount(column).nonzero()[0]
            columns.append(list(zip(labels.tolist(), map(to_int, pack(column == labels[:, None])))))
        self.columns = columns

    def _moves(self, members: int, contexts: list[int]) -> list[Move]:
        """The different ways in which the contexts part some rows."""
        moves: dict[Any, Move] = {}
        for context in contexts:
            parts = [(label, part) for label, rows in self.columns[context] if (part := members & rows)]
            if len(parts) > 1:
                moves.setdefault(frozenset([part for _, part in parts]), (context, parts))
        return list(moves.values())

    def _bound(self, members: int, depth: int) -> tuple[Any, bool]:
        size = members.bit_count()
        if size <= 2 or not depth:
            return self.ceiling(size, depth), True
        return self.known.get(self._key(members, depth, size)) or (self.ceiling(size, depth), False)

    def _key(self, rows: Any, depth: int, size: int) -> Any:
        return (rows, min(depth, size - 1)) if self.counts_leaves else rows

    def _solve(self, question: Question) -> tuple[Any, Move | None]:
        """The answer, and the move that attains it."""
        return unwind(self._search(*question, want_move=True), lambda later: self._search(*later))

    def _search(self, members: int, depth: int, floor: Any, contexts: list[int], want_move: bool = False) -> Search:
        checkpoint("comparing shattered trees")
        size, moves = members.bit_count(), self._moves(members, contexts)
        contexts, keys = [context for context, _ in moves], [self._key(members, depth, size)]
        if size * len(contexts) <= _SHAPE_CELLS:
            # Version spaces with one table have one value, which is what tames classes such as the singletons.
            keys.append(
                self._key(
                    (size, self.table[np.array(contexts, np.intp)[:, None], positions(members)].tobytes()), depth, size
                )
            )
            upper, exact = self.known.get(keys[1], (None, False))
            if not want_move and upper is not None and (exact or upper <= floor):
                self._remember(keys[:1], upper, exact, 0)
                return upper, None
        depth = min(depth, len(moves))
        best, chosen, upper = floor, None, self.leaf
        ranked = [(self._promise(parts, depth - 1), context, parts) for context, parts in moves]
        ranked.sort(key=lambda option: (-option[0], _largest(option[2])))
        for promise, context, parts in ranked:
            if promise > best:
                promise, taken = yield from self._try(parts, depth - 1, best, contexts)
                if promise > best:
                    best, chosen = promise, (context, taken)
            upper = max(upper, promise)
        self._remember(keys, upper, chosen is not None, size * len(contexts) * self.table.itemsize * (len(keys) - 1))
        return upper, chosen

    def _promise(self, parts: Parts, depth: int) -> Any:
        return self.combine(sorted([self._bound(part, depth)[0] for _, part in parts], reverse=True))[0]

    def _try(self, parts: Parts, depth: int, best: Any, contexts: list[int]) -> Generator[Question, Any, Any]:
        """The value of a move if it is above `best`, else a bound that is not; and the children that it takes."""
        parts = sorted(parts, key=lambda part: part[1].bit_count())
        bounds = [self._bound(part, depth) for _, part in parts]
        values = [value for value, _ in bounds]
        for place, (_, part) in enumerate(parts):
            if (promise := self.combine(sorted(values, reverse=True))[0]) <= best:
                return promise, []
            if not bounds[place][1]:
                floor = self.floor(best, values[:place] + values[place + 1 :])
                values[place] = min(values[place], (yield part, depth, floor, contexts)[0])
        order = sorted(range(len(parts)), key=values.__getitem__, reverse=True)
        value, taken = self.combine([values[place] for place in order])
        return value, sorted(parts[place] for place in order[:taken])

    def _remember(self, keys: list[Any], upper: Any, exact: bool, size: int) -> None:
        self.held += size + self.rows // 7 + 300 * len(keys)
        if self.held > room() // 2:
            self.known, self.held = {}, 0
        for key in keys:
            self.known[key] = upper, exact

    def nodes(self, depth: int, greedy: bool) -> tuple[Any, list[dict[str, Any]]]:
        """The best tree or, at a bounded cost, a greedy one; with its value."""
        self.prepare()
        queue = [((1 << self.rows) - 1, depth, list(range(len(self.columns))))]
        nodes: list[dict[str, Any]] = []
        effort = _GREEDY_EFFORT
        for members, left, contexts in queue:
            move = None
            if left and members & (members - 1) and effort > 0:
                moves = self._moves(members, contexts)
                effort -= (len(contexts) * (self.rows // 2000 + 1) + 4) * greedy
                contexts = [context for context, _ in moves]
                if greedy:
                    move = min(moves, key=lambda move: _largest(move[1]))
                else:
                    move = self._solve((members, left, -1, contexts))[1]
            if move is None:
                nodes.append({"hypothesis": first_row(members)})
                continue
            children = {str(label): len(queue) + place for place, (label, _) in enumerate(move[1])}
            nodes.append({"context": move[0], "children": children})
            queue += [(part, left - 1, contexts) for _, part in move[1]]
        values = [self.leaf] * len(nodes)
        for place in reversed(range(len(nodes))):
            if children := nodes[place].get("children", {}):
                below = [values[child] for child in children.values()]
                values[place] = sum(below) if self.counts_leaves else 1 + (sum(below) - 1) / len(below)
        return values[0], nodes


class MostLeaves(BestTree):
    """A tree is worth its number of leaves."""

    leaf, counts_leaves = 1, True

    def ceiling(self, size: int, depth: int) -> int:
        return size if depth >= size.bit_length() else min(size, self.labels**depth)

    def combine(self, values: list[int]) -> tuple[int, int]:
        return sum(values), len(values)

    def floor(self, best: int, others: list[int]) -> int:
        return best - sum(others)


@cache
def _balanced_mistakes(size: int) -> fmpq:
    """Half the mean depth of the most balanced binary tree with so many leaves; wider nodes do no better."""
    depth = size.bit_length() - 1
    return (depth - 1 + fmpq(size, 1 << depth)) / 2


class MostMistakes(BestTree):
    """A tree is worth the mistakes that uniform labels force along it."""

    leaf, counts_leaves = fmpq(0), False

    def ceiling(self, size: int, depth: int) -> fmpq:
        bound = _balanced_mistakes(size)
        if depth < 2 * size.bit_length():
            labels = self.labels
            return min(bound, fmpq(depth * (labels - 1), labels))
        return bound

    def combine(self, values: list[fmpq]) -> tuple[fmpq, int]:
        total, taken = values[0] + values[1] - 1, 2
        while taken < len(values) and values[taken] * taken > total:
            total, taken = total + values[taken], taken + 1
        return 1 + total / taken, taken

    def floor(self, best: fmpq, others: list[fmpq]) -> Any:
        return 2 * best - 1 - others[0] if len(others) == 1 else -1
