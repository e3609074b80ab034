"""The normalised maximum likelihood predictor of a family."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from exactreg.errors import InvalidInput, brief
from exactreg.problem.cells import Cell, in_proportion
from exactreg.problem.learner import Learner, ShownContext, read_label
from exactreg.problem.wording import counted

if TYPE_CHECKING:
    from exactreg.families.family import Family

Runs = tuple[tuple[int, int], ...]  # a design, as (position, positive length)
Rounds = Mapping[int, int]  # how often each context comes, by position
Tally = tuple[tuple[tuple[int, int], int], ...]  # ((row, label), positive count), sorted
FRESH = -1  # the position of all the contexts that come only once, in a family that treats them alike


def tally_of(counts: Mapping[tuple[int, int], int]) -> Tally:
    return tuple(sorted((cell, count) for cell, count in counts.items() if count))


def with_round(seen: Tally, row: int, label: int) -> Tally:
    counts = dict(seen)
    return tally_of(counts | {(row, label): counts.get((row, label), 0) + 1})


def rounds_of(runs: Runs) -> Counter[int]:
    counts: Counter[int] = Counter()
    for position, count in runs:
        counts[position] += count
    return counts


def visits_of(seen: Tally) -> Counter[int]:
    return rounds_of(tuple((row, count) for (row, _), count in seen))


@dataclass(frozen=True, repr=False)
class Nml(Learner):
    """Predicts each label in proportion to the sum of the best likelihoods of the sequences that go on with it."""

    family: Family
    runs: Runs  # the rounds still to come
    digits: int | None = None
    seen: Tally = ()

    @property
    def labels(self) -> int:
        return self.family.labels

    def _check(self, context: ShownContext) -> None:
        if not self.runs:
            raise InvalidInput("this predictor has played all its rounds; make one for a longer design")
        if hasattr(self.family, "contexts") and self.family.position(context) != self.runs[0][0]:
            expected = self.family.contexts[self.runs[0][0]]
            raise InvalidInput(f"the design has the context {expected!r} in this round, not {brief(context)}")

    @property
    def _later(self) -> Runs:
        position, count = self.runs[0]
        return ((position, count - 1),) * (count > 1) + self.runs[1:]

    @cached_property
    def _prediction(self) -> Cell:
        row = self.family.row(self.seen, self.runs[0][0])
        return in_proportion(self.family.next_weights(self.seen, row, rounds_of(self._later), self.digits))

    def predict(self, context: ShownContext = None) -> Cell:
        self._check(context)
        return self._prediction

    def after(self, context: ShownContext, label: int) -> Nml:
        self._check(context)
        row = self.family.row(self.seen, self.runs[0][0])
        return replace(self, runs=self._later, seen=with_round(self.seen, row, read_label(label, self.labels)))

    def __repr__(self) -> str:
        return f"<NML predictor of {self.family.title}, with {counted(rounds_of(self.runs).total(), 'round')} to go>"
