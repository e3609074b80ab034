"""Which contexts may be shown when: any, those of a design, those of a tree, or those that nature draws."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from flint import fmpq

from exactreg.engine.explore import Explorer
from exactreg.engine.graphs.lattice import Machine
from exactreg.numbers.reading import as_fmpq
from exactreg.problem.design import read_horizon
from exactreg.problem.processes.kinds import Process
from exactreg.problem.sequential_class import Hypotheses, require_hypotheses, require_rounds

Branch = dict[int, tuple[int, tuple[int, ...]]]


@dataclass(frozen=True)
class Free:
    """The adversary picks each context as it goes."""

    horizon: int
    columns: tuple[int, ...]

    def offers(self, phase: int) -> Sequence[int]:
        return self.columns

    def column(self, phase: int, context: int) -> int:
        return context

    def following(self, phase: int, context: int, label: int) -> int:
        return 0

    def machine(self, move_of: dict[int, int], labels: int) -> Machine:
        return Machine(
            np.array([0, len(move_of)]), np.array(list(move_of.values())), np.zeros((len(move_of), labels), int)
        )

    def shortened(self, horizon: int) -> Free:
        return Free(horizon, self.columns)


@dataclass(frozen=True)
class Design:
    """The phase is the round."""

    sequence: tuple[int, ...]

    @property
    def horizon(self) -> int:
        return len(self.sequence)

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(sorted(set(self.sequence)))

    def offers(self, phase: int) -> Sequence[int]:
        return self.sequence[phase : phase + 1]

    def column(self, phase: int, context: int) -> int:
        return context

    def following(self, phase: int, context: int, label: int) -> int:
        return phase + 1

    def machine(self, move_of: dict[int, int], labels: int) -> Machine:
        phases = np.arange(self.horizon + 1)
        return Machine(
            phases, np.array([move_of[x] for x in self.sequence]), phases[1:].repeat(labels).reshape(-1, labels)
        )

    def shortened(self, horizon: int) -> Design:
        return Design(self.sequence[:horizon])


@dataclass(frozen=True)
class Branching:
    """The offers depend on the history: branches[phase][context] is its column, and the next phase by label."""

    horizon: int
    branches: tuple[Branch, ...]

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(sorted({column for branch in self.branches for column, _ in branch.values()}))

    def offers(self, phase: int) -> Sequence[int]:
        return list(self.branches[phase])

    def column(self, phase: int, context: int) -> int:
        return self.branches[phase][context][0]

    def following(self, phase: int, context: int, label: int) -> int:
        return self.branches[phase][context][1][label]

    def machine(self, move_of: dict[int, int], labels: int) -> Machine:
        offered = [move_of[column] for branch in self.branches for column, _ in branch.values()]
        following = [phases for branch in self.branches for _, phases in branch.values()]
        return Machine(np.cumsum([0, *map(len, self.branches)]), np.array(offered), np.array(following))

    def shortened(self, horizon: int) -> Branching:
        return Branching(horizon, self.branches)


@dataclass(frozen=True)
class Stochastic:
    """Nature picks one of options[phase], and draws from it: by context, its probability and the next phase."""

    horizon: int
    options: tuple[list[dict[int, tuple[fmpq, int]]], ...]
    endless: bool  # the phases do not count the rounds
    first_met: tuple[int, ...] = (1,)  # how many phases come within 0, 1, ... rounds

    @cached_property
    def columns(self) -> tuple[int, ...]:
        return tuple(sorted({x for options in self.options for option in options for x in option}))

    def ahead(self, phases: Iterable[int]) -> dict[int, frozenset[int]]:
        """The contexts that can come in any of these phases, each with the phases that can follow it."""
        following: dict[int, set[int]] = {}
        for option in (option for phase in phases for option in self.options[phase]):
            for context, (_, after) in option.items():
                following.setdefault(context, set()).add(after)
        return {context: frozenset(following[context]) for context in sorted(following)}

    @cached_property
    def _ahead(self) -> list[dict[int, frozenset[int]]]:
        return [self.ahead([phase]) for phase in range(len(self.options))]

    @property
    def is_visible(self) -> bool:
        """Whether the contexts tell nature's phase, so that backward induction is right in the hybrid game."""
        return all(len(phases) == 1 for ahead in self._ahead for phases in ahead.values())

    @property
    def is_iid(self) -> bool:
        return [len(options) for options in self.options] == [1]

    @cached_property
    def round_of(self) -> list[int] | None:
        """The round of each phase, if none comes in two."""
        if self.endless:
            return None
        rounds = [bisect_right(self.first_met, phase) for phase in range(len(self.options))]
        steps = ((phase, after) for phase, ahead in enumerate(self._ahead) for own in ahead.values() for after in own)
        return rounds if all(rounds[after] == rounds[phase] + 1 for phase, after in steps) else None

    def offers(self, phase: int) -> Sequence[int]:
        return list(self._ahead[phase])

    def column(self, phase: int, context: int) -> int:
        return context

    def following(self, phase: int, context: int, label: int) -> int:
        return min(self._ahead[phase][context])

    def shortened(self, horizon: int) -> Stochastic:
        """Phases are numbered in the order in which they are first met."""
        played = self.first_met[min(horizon, len(self.first_met)) - 1] if horizon else 0
        return replace(self, horizon=horizon, options=(*self.options[:played], *[[]] * (len(self.options) - played)))


def stochastic_schedule(process: Process, hypotheses: Hypotheses, horizon: int) -> Stochastic:
    """The states that a process can reach, numbered. Those first met after the last round have no options."""
    require_rounds(hypotheses, 1)
    process.require_rounds(horizon)
    options_in, size = process.options(hypotheses), 600 * len(hypotheses.contexts)
    walk: Explorer[Hashable] = Explorer(None, "listing the states of the process", by_round=False, state_bytes=size)
    table = [
        [{x: (as_fmpq(p), walk.number(after)) for x, (p, after) in option.items()} for option in options_in(state)]
        for _, state in walk.until(horizon)
    ]
    return Stochastic(horizon, (*table, *[[]] * len(walk.frontier)), process.rounds is None, tuple(walk.ends))


def any_context(hypotheses: Hypotheses, horizon: int) -> Free:
    return Free(read_horizon(horizon), tuple(range(len(require_hypotheses(hypotheses).contexts))))


Schedule = Free | Design | Branching | Stochastic
