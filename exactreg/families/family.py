"""What every infinite class has in common."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

from exactreg.numbers.value import Value
from exactreg.problem.contexts import HasContexts
from exactreg.problem.learner import read_label

History = Iterable[tuple[Any, int]]


class Family(HasContexts, ABC):
    """An infinite class under log loss. One without contexts has no `contexts`, and puts any context at position 0."""

    labels: int
    title: str
    has_contexts = False

    def position(self, context: Any) -> int:
        return super().position(context) if self.has_contexts else 0

    def statistic(self, history: History) -> Hashable:
        """All that the best likelihood of a history, and of each continuation of it, depends on."""
        return tuple(sorted(Counter((self.position(x), read_label(y, self.labels)) for x, y in history).items()))

    @abstractmethod
    def best_likelihood(self, history: History) -> Value:
        """The supremum, over the family, of the likelihood of some rounds (context, label)."""
