"""What a learner is compared with: the best of a class or of a family, or the truth among a class."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from exactreg.errors import InvalidInput
from exactreg.learners.randomized import total
from exactreg.learners.standings import level_standing, standing_after
from exactreg.learners.version_spaces import Columns
from exactreg.numbers.value import INFINITY, Value
from exactreg.problem.cells import Cell, law_of
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import LOG, LossFunction
from exactreg.problem.sequential_class import Hypotheses, advice, remembered

Law = Sequence[tuple[Cell, Any]]
Move = tuple[Any, Hashable, Any]  # a label, the next state, and what the best hypothesis has scored


class Rival(ABC):
    contexts: Sequence[Any]
    width: int  # of a prediction, as a law
    start: Hashable
    multiplies = False
    least_labels = 1  # that are possible in any round
    state_bytes = 0

    @abstractmethod
    def moves(self, state: Any, position: int) -> Iterator[Move]:
        """The labels that count at a context."""

    @abstractmethod
    def gain(self, law: Law, label: Any, lead: Any) -> Any:
        """What a round adds to the regret; under log loss, the factor on its exponential."""

    def final(self, state: Any) -> Any:
        """The gain at the end."""
        return int(self.multiplies)


def _inverse_likelihood(law: Law, label: int) -> Any:
    """The exponential of the expected log loss."""
    chances = [law_of(cell)[label] for cell, _ in law]
    if not all(chances):
        return INFINITY
    if len(law) == 1:
        return 1 / chances[0]
    return Value.sum(-share * Value(chance).log() for chance, (_, share) in zip(chances, law)).exp()


class BestOfClass(Rival):
    def __init__(self, hypotheses: Hypotheses, loss: LossFunction, factor: Fraction) -> None:
        self.hypotheses, self.loss, self.factor = hypotheses, loss, factor
        self.contexts, self.width, self.multiplies = hypotheses.contexts, hypotheses.labels, loss == LOG
        self.start, self.state_bytes = (level_standing(len(hypotheses), loss), ()), 260 * len(hypotheses)
        has_no_zero = isinstance(hypotheses, FiniteClass) and all(all(law_of(cell)) for cell in hypotheses.palette)
        self.least_labels = loss.labels(hypotheses) if has_no_zero or not self.multiplies else 1

    def moves(self, state: Any, position: int) -> Iterator[Move]:
        standing, shown = state
        cells, shown = advice(self.hypotheses, shown, position), remembered(self.hypotheses, shown, position)
        for label in range(self.loss.labels(self.hypotheses)):
            following, lead = standing_after(standing, cells, label, self.loss)
            if not self.multiplies or lead:
                yield label, (following, shown), lead

    def gain(self, law: Law, label: int, lead: Any) -> Any:
        if self.multiplies:
            inverse = _inverse_likelihood(law, label)
            return inverse if inverse is INFINITY else inverse * lead
        if len(law) > 1 and self.loss.name == "deterministic-zero-one":
            raise InvalidInput(f'under "{self.loss}" a learner may not randomise; use "absolute"')
        return total(share * self.loss(cell, label) for cell, share in law) - self.factor * lead


@dataclass(frozen=True)
class _Seen:
    statistic: Hashable
    history: tuple[tuple[Any, int], ...] = field(compare=False)


class BestOfFamily(Rival):
    multiplies, state_bytes = True, 500

    def __init__(self, family: Any, on_design: bool, digits: int | None) -> None:
        self.family, self.width, self.start = family, family.labels, _Seen(family.statistic(()), ())
        self.least_labels, self.digits = self.width, digits and digits + 3
        if on_design:  # where a family may have infinitely many contexts, which are their own positions
            self.contexts = getattr(family, "contexts", range(sys.maxsize))
        else:
            self.contexts = family.contexts if family.has_contexts else (0,)

    def moves(self, state: _Seen, position: int) -> Iterator[Move]:
        for label in range(self.width):
            history = (*state.history, (self.contexts[position], label))
            yield label, _Seen(self.family.statistic(history), history), 1

    def gain(self, law: Law, label: int, lead: Any) -> Any:
        return _inverse_likelihood(law, label)

    def final(self, state: _Seen) -> Value:
        return self.family.best_likelihood(state.history, digits=self.digits)


class Truth(Rival):
    """Labels that some hypothesis gives. With a tolerance they are its values, and a mistake is to miss by more."""

    def __init__(self, hypotheses: FiniteClass, tolerance: Fraction | None) -> None:
        self.columns, self.tolerance = Columns(hypotheses), tolerance
        self.contexts, self.width, self.start = hypotheses.contexts, hypotheses.labels, self.columns.everything
        self.state_bytes = len(hypotheses) // 3
        self.labels = range(self.width) if hypotheses.is_deterministic else hypotheses.palette

    def moves(self, state: int, position: int) -> Iterator[Move]:
        return ((self.labels[code], part, 0) for code, part in self.columns.parts(state, position).items())

    def gain(self, law: Law, label: Any, lead: Any) -> Any:
        if self.tolerance is not None:
            return total(share for cell, share in law if abs(cell - label) > self.tolerance)
        if len(law) > 1:
            return total(share * (1 - law_of(cell)[label]) for cell, share in law)
        cell = law[0][0]
        if type(cell) is Fraction and cell.denominator == 1:  # the usual case needs no arithmetic on fractions
            return int(cell.numerator != label)
        return 1 - law_of(cell)[label]
