"""Experts with memory."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import read_count
from exactreg.problem.cells import Cell, labels_of, read_real_cell
from exactreg.problem.contexts import Context, HasContexts, read_contexts
from exactreg.problem.finite_class import FiniteClass, require_class


class SequentialClass(HasContexts):
    """Experts whose prediction may depend on every context so far, but not on the labels (Section 5.1).

    Each function takes the tuple of the contexts up to and including the present one. `contexts` is their number,
    or their names; the functions get what `.contexts` holds.

    >>> first = lambda contexts: 1 if len(contexts) == 1 else 0
    >>> G = xr.SequentialClass([first, lambda contexts: 0], contexts=2)
    >>> print(xr.minimax_regret(G, 6, loss="absolute").value)
    1/2
    """

    def __init__(self, functions: Iterable[Callable[..., Any]], contexts: Any, title: str | None = None) -> None:
        self.functions = tuple(functions) if isinstance(functions, Iterable) else ()
        if not self.functions or not all(map(callable, self.functions)):
            raise InvalidInput(f"a SequentialClass needs a list of one function or more, not {brief(functions)}")
        if isinstance(contexts, str) or not isinstance(contexts, Iterable):
            contexts = range(read_count(contexts, "the number of contexts", least=1))
        given = tuple(contexts)
        if not given:
            raise InvalidInput("a SequentialClass needs at least one context")
        self.contexts, self.title = read_contexts(list(given), len(given)), title
        if self.contexts != given:
            raise InvalidInput(f"contexts are names (strings) or the positions 0, 1, ..., not {brief(given)}")
        self.labels = labels_of(self._predict(0, self.contexts[:1]))

    def __len__(self) -> int:
        return len(self.functions)

    def _predict(self, expert: int, shown: tuple[Context, ...]) -> Cell:
        prediction = self.functions[expert](shown)
        try:
            return read_real_cell(prediction, "it")
        except InvalidInput as error:
            raise InvalidInput(
                f"expert {expert} gave no prediction after the contexts {brief(shown)}: {error}"
            ) from None

    def column(self, positions: Sequence[int]) -> tuple[Cell, ...]:
        """Every expert's prediction at the last of some contexts, given by position."""
        shown = tuple(self.contexts[position] for position in positions)
        cells = tuple(self._predict(expert, shown) for expert in range(len(self)))
        for expert, cell in enumerate(cells):
            if labels_of(cell) != self.labels:
                raise InvalidInput(f"expert {expert} does not predict {self.labels} labels after {brief(shown)}")
        return cells

    def describe(self) -> str:
        return f"{len(self)} experts with memory, {len(self.contexts)} contexts, {self.labels} labels"

    def __repr__(self) -> str:
        return f"<SequentialClass: {self.describe()}>"


Hypotheses = FiniteClass | SequentialClass


def require_hypotheses(candidate: Any) -> Hypotheses:
    """Anything that a game can be played against."""
    return candidate if isinstance(candidate, SequentialClass) else require_class(candidate, any_cells=True)
