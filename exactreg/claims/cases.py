"""The instances that a verification reports, and their description in short."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass

# Tools then show the members of the usual kind, and still admit the rarer ones.
Subject: TypeAlias = FiniteClass | Any  # or a family, a game, or None
Evaluated: TypeAlias = Value | Any  # or a formula's text, a sympy expression, or None


@dataclass(frozen=True)
class Case:
    """One instance of a claim, with the two sides of one of its comparisons, or the reason why there are none.

    Attributes
    ----------
    hypothesis_class : class or None
        The class, family or game.
    horizon : int or None
        The value of T.
    parameters : mapping
        The value of each parameter.
    comparison : str or None
        The comparison that the sides belong to.
    left, right : Value
        Its sides. One that holds the unknown is given as text, and one in a class's parameter as a sympy expression.
    reason : str or None
        Why the instance was not settled, or why no value of the unknown serves.

    Examples
    --------
    >>> case = xr.verify("regret >= T/2", classes="cube:1", horizons="1..3", loss="absolute").counterexample
    >>> case.horizon, case.left, case.right
    (2, Value(1/2), Value(1))
    """

    hypothesis_class: Subject
    horizon: int | None
    parameters: Mapping[str, Any]
    comparison: str | None = None
    left: Evaluated = None
    right: Evaluated = None
    reason: str | None = None

    @property
    def size(self) -> tuple[float, float, int]:
        return size_of(self.hypothesis_class, self.horizon)

    def describe(self) -> str:
        """The class, the horizon and the parameters, in one line."""
        hypotheses = self.hypothesis_class
        names = [] if hypotheses is None else [hypotheses.title or hypotheses.describe()]
        settings = {"T": self.horizon, **self.parameters}
        return ", ".join([*names, *(f"{name} = {value}" for name, value in settings.items() if value is not None)])


def size_of(hypotheses: Any, horizon: int | None) -> tuple[float, float, int]:
    count = len(hypotheses) if hasattr(hypotheses, "__len__") else math.inf
    return len(getattr(hypotheses, "contexts", ())), count, horizon or 0


def in_short(cases: Iterable[Case]) -> list[str]:
    """A line for each class and choice of the parameters, such as "experts(4), T = 2, 9, 20..60 by 2"."""
    groups: dict[str, set[int]] = {}
    for case in cases:
        horizons = groups.setdefault(replace(case, horizon=None).describe(), set())
        horizons.update([] if case.horizon is None else [case.horizon])
    lines = ((name, horizons and f"T = {', '.join(_runs(sorted(horizons)))}") for name, horizons in groups.items())
    return [", ".join(part for part in line if part) for line in lines]


def _runs(horizons: list[int]) -> Iterator[str]:
    start = 0
    while start < len(horizons):
        end = min(start + 1, len(horizons) - 1)
        step = horizons[end] - horizons[start]
        while end + 1 < len(horizons) and horizons[end + 1] - horizons[end] == step:
            end += 1
        is_run = end - start >= (2 if step == 1 else 3)
        yield f"{horizons[start]}..{horizons[end]}" + f" by {step}" * (step > 1) if is_run else str(horizons[start])
        start = end + 1 if is_run else start + 1
