"""A worst case as a circuit of maxima and weighted sums over the losses of a learner's decisions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

from flint import arb, fmpq

from exactreg.resources import checkpoint, reserve

ONE = fmpq(1)
_BYTES_PER_ROW = 400


class Row(NamedTuple):
    """constant + the sum of weight * node + the loss of a decision on a label. No weight is negative."""

    constant: Any = None  # None adds nothing; under log loss a number stands for its logarithm
    terms: tuple[tuple[int, Any], ...] = ()
    loss: tuple[int, int] | None = None


class Circuit:
    """A node is the largest of its rows, and comes after the nodes that they name. The last node is the root."""

    def __init__(self, nodes: Iterable[Sequence[Row]] = (), advice: str = "") -> None:
        self.nodes, self._advice = list(nodes), advice
        self._rows = 0

    def add(self, rows: Sequence[Row]) -> int | None:
        """The new node; None, which stands for minus infinity, if there is no row."""
        if not rows:
            return None
        self.nodes.append(rows)
        self._rows += len(rows)
        if not len(self.nodes) % 1024:
            checkpoint("writing down the game")
            reserve(_BYTES_PER_ROW * self._rows, "the tree of this game", self._advice)
        return len(self.nodes) - 1

    def below(self, root: Sequence[Row]) -> Circuit:
        """The circuit with a new root, and only the nodes that it needs."""
        needed = {node for row in root for node, _ in row.terms}
        for node in range(max(needed, default=-1), -1, -1):
            if node in needed:
                needed.update(child for row in self.nodes[node] for child, _ in row.terms)
        number = {node: place for place, node in enumerate(sorted(needed))}
        kept = [*(self.nodes[node] for node in number), root]
        return Circuit([Row(c, tuple((number[n], w) for n, w in terms), d) for c, terms, d in rows] for rows in kept)

    def losses(self) -> dict[int, list[int]]:
        """For each decision, the labels on which its loss counts."""
        labels: dict[int, list[int]] = {}
        for decision, label in sorted({row.loss for rows in self.nodes for row in rows if row.loss}):
            labels.setdefault(decision, []).append(label)
        return labels

    def row_values(
        self, number: Callable[[Any], Any], loss: Callable[[int, int], Any] | None = None
    ) -> list[list[Any]]:
        """The value of every row of every node, in exact numbers or in balls: whichever `number(constant)` gives."""
        values: list[Any] = []
        found, zero = [], number(None)
        for rows in self.nodes:
            if not len(values) % 2048:
                checkpoint("evaluating a learner", len(values), len(self.nodes))
            own = []
            for constant, terms, decided in rows:
                total = zero if constant is None else number(constant)
                for node, weight in terms:
                    total = total + (values[node] if weight is ONE else weight * values[node])
                own.append(total + loss(*decided) if decided and loss else total)
            values.append(maximum_of(own))
            found.append(own)
        return found

    def flow(self, shares: Callable[[int], Iterable[tuple[int, fmpq]]]) -> list[tuple[Row, fmpq]]:
        """Each row's weight in the root when every node, in place of a maximum, takes a mean of some of its rows."""
        mass, weighted = {len(self.nodes) - 1: ONE}, []
        for node in range(len(self.nodes) - 1, -1, -1):
            for place, share in shares(node) if node in mass else ():
                weighted.append((self.nodes[node][place], weight := mass[node] * share))
                for child, factor in self.nodes[node][place].terms:
                    mass[child] = mass.get(child, 0) + weight * factor
        return weighted


def maximum_of(numbers: Sequence[Any]) -> Any:
    return reduce(arb.max, numbers) if isinstance(numbers[0], arb) else max(numbers)
