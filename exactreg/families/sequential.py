"""Predictors for a family that need no horizon."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING

from exactreg.families.nml import Tally, with_round
from exactreg.problem.cells import Cell, in_proportion
from exactreg.problem.contexts import Context
from exactreg.problem.learner import Learner, read_label

if TYPE_CHECKING:
    from exactreg.families.family import Family


@dataclass(frozen=True, repr=False)
class SequentialLearner(Learner):
    """Adds a constant to the counts of the present context or state or, if there is no constant, is sequential NML."""

    family: Family
    constant: Fraction | None
    digits: int | None = None
    seen: Tally = ()

    def _row(self, context: Context | None) -> int:
        return self.family.row(self.seen, self.family.position(context))

    def predict(self, context: Context | None = None) -> Cell:
        row, counts = self._row(context), dict(self.seen)
        if self.constant is None:
            return in_proportion(self.family.next_weights(self.seen, row, {}, self.digits))
        return in_proportion([counts.get((row, label), 0) + self.constant for label in range(self.family.labels)])

    def after(self, context: Context | None, label: int) -> SequentialLearner:
        return replace(self, seen=with_round(self.seen, self._row(context), read_label(label, self.family.labels)))

    def enclosed_to(self, digits: int) -> SequentialLearner:
        """The learner with enclosures in place of fractions that would grow with each round."""
        return replace(self, digits=digits) if self.family.has_free_rows else self

    def __repr__(self) -> str:
        rule = "sequential NML" if self.constant is None else f"adding {self.constant} to the counts"
        return f"<{rule} for {self.family.title}>"
