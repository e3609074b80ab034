"""Learners that keep the hypotheses which have made no mistake. Once there is none, they predict label 0."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from exactreg.dimensions.splits import require_deterministic
from exactreg.dimensions.trees import TreeSearch
from exactreg.engine.bitsets.words import first_row
from exactreg.problem.cells import Cell
from exactreg.problem.contexts import Context
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner, read_label
from exactreg.problem.sequential_class import require_playable

Code = TypeVar("Code")


class Columns:
    """A finite class by columns. A set of hypotheses is an integer whose bit h stands for row h."""

    def __init__(self, hypotheses: FiniteClass) -> None:
        self.hypotheses, self.everything = hypotheses, (1 << len(hypotheses)) - 1
        self._known: dict[int, dict[int, int]] = {}

    @cached_property
    def _codes(self) -> np.ndarray:
        return self.hypotheses.codes

    @cached_property
    def search(self) -> TreeSearch:
        return TreeSearch(self.hypotheses)

    def parts(self, members: int, position: int) -> dict[int, int]:
        """The members by the code of their cell at a context, in rising order; no part is empty."""
        return {code: part for code, rows in self.rows_by_code(position).items() if (part := members & rows)}

    def rows_by_code(self, position: int) -> dict[int, int]:
        if position not in self._known:
            column = self._codes[:, position]
            self._known[position] = {
                code: int.from_bytes(np.packbits(column == code, bitorder="little").tobytes(), "little")
                for code in np.unique(column).tolist()
            }
        return self._known[position]

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Columns) and self.hypotheses == other.hypotheses)

    def __hash__(self) -> int:
        return self.everything

    def __reduce__(self) -> tuple[Any, ...]:
        return Columns, (self.hypotheses,)


def label_columns(hypotheses: FiniteClass, name: str) -> Columns:
    require_playable(require_deterministic(hypotheses, name, "ewa, erm or m_soa"))
    return Columns(hypotheses)


def best_code(parts: dict[Code, int], merit: Callable[[int], int | tuple[int, int]]) -> Code | int:
    """The lowest code among those whose part has the greatest merit."""
    return max(parts, key=lambda code: merit(parts[code])) if len(parts) > 1 else next(iter(parts), 0)


_MERITS: dict[str, Callable[[Columns, int], int]] = {
    "consistent": lambda columns, part: -first_row(part),
    "halving": lambda columns, part: part.bit_count(),
    "soa": lambda columns, part: columns.search.dimension(part),
}


@dataclass(frozen=True, repr=False)
class VersionSpace(Learner):
    name: str
    columns: Columns = field(hash=False)
    members: int

    @property
    def hypotheses(self) -> FiniteClass:
        return self.columns.hypotheses

    def predict(self, context: Context) -> Cell:
        parts = self.columns.parts(self.members, self.hypotheses.position(context))
        return self.hypotheses.palette[best_code(parts, partial(_MERITS[self.name], self.columns))]

    def after(self, context: Context, label: int) -> VersionSpace:
        columns, hypotheses = self.columns, self.columns.hypotheses
        agreeing = columns.rows_by_code(hypotheses.position(context)).get(read_label(label, hypotheses.labels), 0)
        return VersionSpace(self.name, columns, self.members & agreeing)

    def mistake_ceiling(self) -> int:
        """A mistake of SOA lowers the members' dimension, and one of halving removes half of them.

        The consistent learner's next mistake leaves a part without its leader, and each later one removes a member.
        """
        if self.name == "soa":
            return self.columns.search.dimension(self.members)
        members, leader = self.members, self.members & -self.members
        if self.name == "halving":
            return members.bit_count().bit_length() - 1
        parts = (rows for x in range(len(self.hypotheses.contexts)) for rows in self.columns.rows_by_code(x).values())
        return max([(members & rows).bit_count() for rows in parts if not rows & leader], default=0)

    def __repr__(self) -> str:
        return f"<{self.name}: {self.members.bit_count()} of {len(self.hypotheses)} hypotheses left>"


def _start(name: str, hypotheses: FiniteClass) -> VersionSpace:
    columns = label_columns(hypotheses, name)
    return VersionSpace(name, columns, columns.everything)


def consistent(hypotheses: FiniteClass) -> VersionSpace:
    """Follows the first hypothesis that has made no mistake.

    If one of K hypotheses is always right, it makes at most K - 1 mistakes.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of labels.

    Returns
    -------
    Learner
        Once every hypothesis has erred, it predicts label 0.

    Raises
    ------
    InvalidInput
        If the class is empty, partial or holds probabilities.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 3.2.

    Examples
    --------
    >>> H = xr.classes.singletons(5)
    >>> xr.learner_mistakes(xr.learners.consistent(H), H, 9).value
    4
    """
    return _start("consistent", hypotheses)


def halving(hypotheses: FiniteClass) -> VersionSpace:
    """Predicts the commonest label among the hypotheses that have made no mistake; in a tie, the lowest.

    If one of K hypotheses is always right, it makes at most log2(K) mistakes.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of labels.

    Returns
    -------
    Learner
        Once every hypothesis has erred, it predicts label 0.

    Raises
    ------
    InvalidInput
        If the class is empty, partial or holds probabilities.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 3.2.

    Examples
    --------
    >>> H = xr.classes.thresholds(7)
    >>> xr.learner_mistakes(xr.learners.halving(H), H, 9).value
    3
    """
    return _start("halving", hypotheses)


def soa(hypotheses: FiniteClass) -> VersionSpace:
    """The standard optimal algorithm (SOA), which predicts the label that leaves the greatest Littlestone dimension.

    That is the dimension of the hypotheses which have made no mistake and give this label. Ties go to the lowest label.
    If some hypothesis is always right, its mistakes are at most the Littlestone dimension of the class.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of labels.

    Returns
    -------
    Learner
        Once every hypothesis has erred, it predicts label 0.

    Raises
    ------
    InvalidInput
        If the class is empty, partial or holds probabilities.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Algorithm 6.1 and Lemma 6.2.

    Examples
    --------
    >>> H = xr.classes.intervals(5)
    >>> xr.learner_mistakes(xr.learners.soa(H), H, 9).value == xr.littlestone_dimension(H).value
    True
    """
    return _start("soa", hypotheses)
