"""What every cover is made of."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, product
from math import comb
from typing import Any

from exactreg.problem.cells import Cell
from exactreg.problem.contexts import Context
from exactreg.problem.sequential_class import Hypotheses, SequentialClass, require_rounds
from exactreg.resources import checkpoint, reserve

Step = Callable[[Any, Any, Any], tuple[Cell, Any]]
_FUNCTION_BYTES = 900
_REMEMBERED_STEPS = 1 << 16


class Cover(SequentialClass):
    """A class of experts with memory, one of which is meant to stay within `scale` of each hypothesis.

    The functions of `xr.covers` make one, and `check` tests it. It serves wherever a `SequentialClass` does. Experts
    may coincide; `len` counts them as the proofs do.

    Attributes
    ----------
    horizon : int or None
        The number of rounds for which it is made.
    scale : Fraction or None
        None if it does not cover in distance.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Definitions 5.1, 6.2 and 7.1.

    Examples
    --------
    >>> G = xr.covers.from_mistake_bound(xr.classes.singletons(3), 2)
    >>> len(G), G.horizon, G.scale
    (3, 2, Fraction(0, 1))
    """

    def __init__(
        self,
        functions: Iterable[Callable[..., Any]],
        size: int,
        covered: Hypotheses,
        horizon: int | None,
        scale: Fraction | None,
        title: str,
    ) -> None:
        reserve(size * _FUNCTION_BYTES, f"the {title}", "a shorter horizon or fewer corrections give fewer experts")
        require_rounds(covered, 1)
        listed: list[Callable[..., Any]] = []
        for function in functions:
            if not len(listed) % 4096:
                checkpoint("listing the experts of the cover", len(listed), size)
            listed.append(function)
        super().__init__(listed, covered.contexts, title)
        self.horizon, self.scale = horizon, scale

    def __repr__(self) -> str:
        return f"<{self.title}: {self.describe()}>"


def plans(rounds: Sequence[int], most: int, choices: Sequence[Any]) -> Iterator[dict[int, Any]]:
    """Every way to make one of the choices in each of at most so many rounds."""
    for count in range(min(most, len(rounds)) + 1):
        for chosen in combinations(rounds, count):
            yield from (dict(zip(chosen, made)) for made in product(choices, repeat=count))


def count_plans(rounds: int, most: int, choices: int) -> int:
    """How many `plans` gives, or some number that is already beyond any memory."""
    total = 0
    for count in range(min(most, rounds) + 1):
        if (total := total + comb(rounds, count) * choices**count) >> 80:
            break
    return total


class Expert:
    """An expert with a state. step(state, context, the plan's choice or None) is a prediction and the next state.

    Callers go forward along a sequence, or through the contexts of one round, so the last two states are kept.
    """

    def __init__(self, step: Step, start: Any, plan: dict[int, Any]) -> None:
        self._step, self._start, self._plan = step, start, plan
        self._last: tuple[tuple[Any, ...], Any, Any] = (), start, start

    def __call__(self, contexts: Sequence[Context]) -> Cell:
        shown, (seen, before, state) = tuple(contexts), self._last
        if (earlier := shown[:-1]) == seen[:-1] and seen:
            state = before
        elif earlier != seen:
            state = self._start
            for t, context in enumerate(earlier):
                _, state = self._step(state, context, self._plan.get(t))
        prediction, following = self._step(state, shown[-1], self._plan.get(len(earlier)))
        self._last = shown, state, following
        return prediction


def remembering(step: Step) -> Step:
    """Experts that have not parted yet ask the same."""
    return lru_cache(_REMEMBERED_STEPS)(step)
