"""A finite class as a channel from its hypotheses to the labels of some contexts."""

from collections.abc import Iterable

import numpy as np

from exactreg.engine.convex.concave_sums import Block, block_of
from exactreg.families.nml import Rounds, rounds_of
from exactreg.problem.cells import law_of
from exactreg.problem.finite_class import FiniteClass


class Channel:
    """Some columns of a class as a matrix: a row for each possible (context, label), a column for each hypothesis.

    Equal contexts count once, and so do hypotheses that agree on these contexts.
    """

    def __init__(self, hypotheses: FiniteClass, positions: Iterable[int]) -> None:
        codes, positions = hypotheses.codes, sorted(positions)
        firsts: dict[bytes, int] = {}
        self.first_like = {x: firsts.setdefault(codes[:, x].tobytes(), x) for x in positions}
        self.members = sorted(np.unique(codes[:, list(firsts.values())], axis=0, return_index=True)[1].tolist())
        laws = [law_of(cell) for cell in hypotheses.palette]
        rows = {
            (x, y): [laws[code][y] for code in codes[self.members, x]]
            for x in firsts.values()
            for y in range(hypotheses.labels)
        }
        possible = [cell for cell, row in rows.items() if any(row)]
        self.row_of = {cell: place for place, cell in enumerate(possible)}
        self.matrix = np.array([rows[cell] for cell in possible], object).reshape(len(possible), len(self.members))

    def blocks(self, rounds: Rounds) -> list[Block]:
        together = rounds_of(tuple((self.first_like[position], count) for position, count in rounds.items()))
        return [block_of([row for (at, _), row in self.row_of.items() if at == x], n) for x, n in together.items()]
