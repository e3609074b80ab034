"""What a learner is compared with: the best of a class or of a family, or the truth among a class."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from exactreg.learners.version_spaces import Columns
from exactreg.numbers.mixed import total, whole_if_it_is
from exactreg.numbers.value import INFINITY, Value
from exactreg.problem.cells import law_of
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Predictions, expected_loss
from exactreg.problem.losses import LOG, LossFunction
from exactreg.problem.sequential_class import Hypotheses, remembered
from exactreg.problem.standings import Standings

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
    def gain(self, law: Predictions, label: Any, lead: Any) -> Any:
        """What a round adds to the regret; under log loss, the factor on its exponential."""

    def final(self, state: Any) -> Any:
        """The gain at the end."""
        return int(self.multiplies)


class BestOfClass(Rival):
    def __init__(self, hypotheses: Hypotheses, loss: LossFunction, factor: Fraction) -> None:
        self.hypotheses, self.loss, self.factor = hypotheses, loss, int(factor) if factor == int(factor) else factor
        self.contexts, self.width, self.multiplies = hypotheses.contexts, hypotheses.labels, loss == LOG
        self.standings = Standings(hypotheses, loss)
        self.start, self.state_bytes = (self.standings.start, ()), 260 * len(hypotheses)
        has_no_zero = isinstance(hypotheses, FiniteClass) and all(all(law_of(cell)) for cell in hypotheses.palette)
        self.least_labels = loss.labels(hypotheses) if has_no_zero or not self.multiplies else 1

    def moves(self, state: Any, position: int) -> Iterator[Move]:
        standing, shown = state
        standings, later = self.standings, remembered(self.hypotheses, shown, position)
        for label in range(standings.labels):
            following, lead = standings.after(standing, standings.scores(shown, position, label))
            if not self.multiplies or lead:
                yield label, (following, later), lead

    def gain(self, law: Predictions, label: int, lead: Any) -> Any:
        paid = expected_loss(law, label, self.loss)
        if self.multiplies:
            return paid if paid is INFINITY else paid * lead
        return whole_if_it_is(paid) - self.factor * lead if lead else paid


class BestOfFamily(Rival):
    """The state is the family's statistic."""

    multiplies, state_bytes, start = True, 500, ()

    def __init__(self, family: Any, on_design: bool, digits: int | None) -> None:
        self.family, self.width = family, family.labels
        self.least_labels, self.digits = self.width, digits and digits + 3
        if on_design:  # where a family may have infinitely many contexts, which are their own positions
            self.contexts = getattr(family, "contexts", range(sys.maxsize))
        else:
            self.contexts = family.contexts if family.has_contexts else (0,)

    def moves(self, state: Any, position: int) -> Iterator[Move]:
        for label in range(self.width):
            yield label, self.family.statistic([(self.contexts[position], label)], state), 1

    def gain(self, law: Predictions, label: int, lead: Any) -> Any:
        return expected_loss(law, label, LOG)

    def final(self, state: Any) -> Value:
        return self.family.best_likelihood_of(state, self.digits)


class Truth(Rival):
    """Labels that some hypothesis gives. With a tolerance they are its values, and a mistake is to miss by more."""

    def __init__(self, hypotheses: FiniteClass, tolerance: Fraction | None) -> None:
        self.columns, self.tolerance = Columns(hypotheses), tolerance
        self.contexts, self.width, self.start = hypotheses.contexts, hypotheses.labels, self.columns.everything
        self.state_bytes = len(hypotheses) // 3
        self.labels = range(self.width) if hypotheses.is_deterministic else hypotheses.palette

    def moves(self, state: int, position: int) -> Iterator[Move]:
        return ((self.labels[code], part, 0) for code, part in self.columns.parts(state, position).items())

    def gain(self, law: Predictions, label: Any, lead: Any) -> Any:
        if self.tolerance is not None:
            return total(share for cell, share in law if abs(cell - label) > self.tolerance)
        if len(law) > 1:
            return total(share * (1 - law_of(cell)[label]) for cell, share in law)
        cell = law[0][0]
        if type(cell) is Fraction and cell.denominator == 1:  # the usual case needs no arithmetic on fractions
            return int(cell.numerator != label)
        return 1 - law_of(cell)[label]
