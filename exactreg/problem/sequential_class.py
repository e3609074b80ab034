"""Experts with memory."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import read_count
from exactreg.problem.cells import Cell, CellLike, labels_of, read_real_cell
from exactreg.problem.contexts import Context, HasContexts, read_contexts
from exactreg.problem.finite_class import FiniteClass, require_class
from exactreg.problem.wording import counted


class SequentialClass(HasContexts):
    """Experts with memory: the prediction h(x_1, ..., x_t) may depend on every context so far, but not on labels.

    Parameters
    ----------
    functions : list of callables
        One for each expert. It takes the tuple of the contexts up to and including the present one, by name if they
        have names, and returns a cell as in `FiniteClass`.
    contexts : int or list of str
        The number of contexts, or their names.
    title : str, optional
        How tables refer to the class.

    Raises
    ------
    InvalidInput
        If there is no function or no context, or a function returns something that is no prediction.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 5.1.

    Examples
    --------
    >>> first = lambda contexts: 1 if len(contexts) == 1 else 0
    >>> G = xr.SequentialClass([first, lambda contexts: 0], contexts=2)
    >>> print(xr.minimax_regret(G, 6, loss="absolute").value)
    1/2
    """

    _last: tuple[Any, tuple[Cell, ...]] = None, ()  # a learner asks for one column several times in a round

    def __init__(
        self, functions: Iterable[Callable[..., CellLike]], contexts: int | Iterable[Context], title: str | None = None
    ) -> None:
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
        if type(prediction) is Fraction and 0 <= prediction.numerator <= prediction.denominator:
            return prediction
        try:
            return read_real_cell(prediction, "it")
        except InvalidInput as error:
            raise InvalidInput(
                f"expert {expert} gave no prediction after the contexts {brief(shown)}: {error}"
            ) from None

    def column(self, positions: Sequence[int]) -> tuple[Cell, ...]:
        """Every expert's prediction at the last of some contexts.

        Parameters
        ----------
        positions : sequence of int
            The contexts so far, by position.

        Returns
        -------
        tuple
            A cell for each expert.

        Raises
        ------
        InvalidInput
            If a function returns something that is no prediction.

        Examples
        --------
        >>> xr.SequentialClass([lambda shown: shown[0]], contexts=2).column([1, 0])
        (Fraction(1, 1),)
        """
        if (last := self._last)[0] == (key := tuple(positions)):
            return last[1]
        shown = tuple(self.contexts[position] for position in key)
        cells = tuple(self._predict(expert, shown) for expert in range(len(self)))
        for expert, cell in enumerate(cells):
            if labels_of(cell) != self.labels:
                raise InvalidInput(f"expert {expert} does not predict {self.labels} labels after {brief(shown)}")
        self._last = key, cells
        return cells

    def __getstate__(self) -> dict[str, Any]:
        return {name: part for name, part in vars(self).items() if name != "_last"}

    def describe(self) -> str:
        """The size of the class, in words.

        Returns
        -------
        str

        Examples
        --------
        >>> xr.SequentialClass([min, max], contexts=2).describe()
        '2 experts with memory, 2 contexts, 2 labels'
        """
        return (
            f"{counted(len(self), 'expert')} with memory, {counted(len(self.contexts), 'context')}, "
            f"{self.labels} labels"
        )

    def __repr__(self) -> str:
        return f"<SequentialClass: {self.describe()}>"


Hypotheses = FiniteClass | SequentialClass


def require_hypotheses(candidate: Any) -> Hypotheses:
    """Anything that a game can be played against."""
    return candidate if isinstance(candidate, SequentialClass) else require_class(candidate, any_cells=True)


def advice(hypotheses: Hypotheses, shown: tuple[int, ...], position: int) -> tuple[Cell, ...]:
    """Every hypothesis's prediction at a context, after the contexts that `remembered` has kept."""
    if isinstance(hypotheses, SequentialClass):
        return hypotheses.column((*shown, position))
    return tuple(row[position] for row in hypotheses.rows)


def remembered(hypotheses: Hypotheses, shown: tuple[int, ...], position: int) -> tuple[int, ...]:
    """The past contexts on which later predictions depend: all of them, or for a table none."""
    return (*shown, position) if isinstance(hypotheses, SequentialClass) else ()


def require_playable(candidate: Any) -> Hypotheses:
    """A class with at least one hypothesis, whose cells are numbers."""
    if getattr(require_hypotheses(candidate), "parameter", None):
        raise InvalidInput("this needs a number for the class's parameter; fix it with H.at(value)")
    require_rounds(candidate, 0)
    return candidate


def require_rounds(hypotheses: Hypotheses, horizon: int) -> None:
    """Refuse a class against which so many rounds cannot be played."""
    if not len(hypotheses):
        raise InvalidInput("the class has no hypothesis; give it at least one row")
    if horizon and not hypotheses.contexts:
        raise InvalidInput("the class has no context, so no round can be played")
