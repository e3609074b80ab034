"""Experts with memory, as a finite class with a column for each history of contexts."""

from collections.abc import Sequence
from typing import Any

from exactreg.games.schedule import Branch, Branching, Schedule
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.sequential_class import SequentialClass
from exactreg.problem.table_reading import cell_key
from exactreg.resources import checkpoint, reserve


def unroll(experts: SequentialClass, schedule: Schedule, labels: int) -> tuple[FiniteClass, Branching]:
    """The distinct columns, and a schedule whose phase is the history, as far as the future depends on it."""
    column_of: dict[Any, tuple[int, Sequence[Any]]] = {}
    levels: list[list[dict[int, tuple[int, list[int]]]]] = []
    level: dict[tuple[int, tuple[int, ...]], int] = {(0, ()): 0}
    # A free game's size is known before any function is called.
    offers = len(schedule.offers(0)) if schedule.horizon else 1
    reserve(
        _bytes(offers ** min(schedule.horizon, 64), experts),
        f"calling the experts on {offers}^{schedule.horizon} histories",
    )
    for t in range(schedule.horizon):
        below: dict[tuple[int, tuple[int, ...]], int] = {}
        levels.append([])
        for phase, shown in level:
            checkpoint("asking the experts", len(levels[-1]), len(level))
            reserve(_bytes(len(below), experts), "calling the experts on every history")
            branch = {}
            for context in schedule.offers(phase):
                column = experts.column(longer := (*shown, context))
                number = column_of.setdefault(cell_key(column), (len(column_of), column))[0]
                phases = [schedule.following(phase, context, label) for label in range(labels)]
                last = t + 1 == schedule.horizon
                branch[context] = number, [0 if last else below.setdefault((p, longer), len(below)) for p in phases]
            levels[-1].append(branch)
        level = below
    columns = [column for _, column in column_of.values()] or [experts.column([0])]
    return FiniteClass(list(zip(*columns))), _merged(levels)


def _bytes(histories: int, experts: SequentialClass) -> int:
    return histories * (500 + 16 * len(experts))


def _merged(levels: list[list[dict[int, tuple[int, list[int]]]]]) -> Branching:
    """From the last round back, histories with the same future become one phase. Phase 0 is the first round's."""
    branches: list[Branch] = [{}]
    later = [0]
    for level in reversed(levels):
        phase_of: dict[Any, int] = {}
        numbers = []
        for branch in level:
            key = tuple((x, (column, tuple(later[i] for i in after))) for x, (column, after) in branch.items())
            if key not in phase_of:
                phase_of[key] = len(branches)
                branches.append(dict(key))
            numbers.append(phase_of[key])
        later = numbers
    branches[0] = branches[-1]
    return Branching(len(levels), tuple(branches))
