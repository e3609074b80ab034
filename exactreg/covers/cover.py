"""What every cover is made of."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from itertools import combinations, product
from math import comb
from typing import Any

from exactreg.problem.cells import Cell
from exactreg.problem.sequential_class import Hypotheses, SequentialClass, require_rounds
from exactreg.resources import checkpoint, reserve

_FUNCTION_BYTES = 700
_REMEMBERED_STEPS = 1 << 16


class Cover(SequentialClass):
    """A class of experts with memory, one of which is meant to stay within `scale` of each hypothesis for `horizon`
    rounds (Definitions 5.1, 6.2 and 7.1). Experts may coincide; `len` counts them as the proofs do."""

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


def simulations(
    start: Any, step: Callable[[Any, Any, Any], tuple[Cell, Any]], every_plan: Iterable[dict[int, Any]]
) -> Iterator[Callable[..., Cell]]:
    """An expert for each plan. step(state, context, the plan's choice or None) is a prediction and the next state."""
    remembered = lru_cache(_REMEMBERED_STEPS)(step)

    def simulate(plan: dict[int, Any], contexts: Sequence[Any]) -> Cell:
        state = start
        for t, context in enumerate(contexts):
            prediction, state = remembered(state, context, plan.get(t))
        return prediction

    return (partial(simulate, plan) for plan in every_plan)
