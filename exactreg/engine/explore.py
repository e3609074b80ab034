"""The one explorer of states that are Python objects, and backward induction over what it has listed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count, islice
from typing import Generic, TypeVar

import psutil

from exactreg.resources import checkpoint, out_of_memory, room

State = TypeVar("State", bound=Hashable)
Node = TypeVar("Node")
Worth = TypeVar("Worth")

_STATES_PER_WEIGHING = 1024


class Explorer(Generic[State]):
    """Lists states breadth first, within the limits on time and memory.

    The caller visits each state, and calls `number` on those that follow it. States are numbered from 0 in the order
    in which they are visited, so a list that grows by one item for each visit is indexed by these numbers.

    >>> from exactreg.engine.explore import Explorer
    >>> walk = Explorer(0, "following a random walk")
    >>> [(state, walk.number(state - 1), walk.number(state + 1)) for _, state in walk.until(2)], walk.frontier
    ([(0, 1, 2), (-1, 3, 4), (1, 4, 5)], [-2, 0, 2])
    """

    def __init__(self, start: State, task: str, *, by_round: bool = True, state_bytes: int = 500) -> None:
        """Unless `by_round`, a state that was met in an earlier round keeps its number, and is not visited again."""
        self._numbers: dict[State, int] = defaultdict(count().__next__)
        self.number: Callable[[State], int] = self._numbers.__getitem__
        self.number(start)
        self.frontier = [start]  # the states that are still to be visited
        self.ends = [1]  # ends[t] states are reached within t rounds
        self.task, self._by_round, self.state_bytes = task, by_round, state_bytes
        self._resident: int | None = None

    def until(self, horizon: float) -> Iterator[tuple[int, State]]:
        """Each round and state that is still to be visited before a horizon. A later call goes on from there."""
        numbers, task = self._numbers, self.task
        while self.frontier and (t := len(self.ends) - 1) < horizon:
            if self._by_round:
                numbers.clear()
            before = weighed = len(numbers)
            for state in self.frontier:
                checkpoint(task)
                yield t, state
                if len(numbers) - weighed > _STATES_PER_WEIGHING:
                    self._weigh(self.ends[-1] + (weighed := len(numbers)) - before)
            self.frontier = list(islice(reversed(numbers), len(numbers) - before))[::-1]
            total = self.ends[-1] + len(self.frontier)
            if total // _STATES_PER_WEIGHING > self.ends[-1] // _STATES_PER_WEIGHING:
                self._weigh(total)
            self.ends.append(total)

    def _weigh(self, states: int) -> None:
        """A state may hold anything, so the growth of the process counts beside the caller's estimate."""
        resident = psutil.Process().memory_info().rss
        self._resident = self._resident or resident
        if max(states * self.state_bytes, resident - self._resident) > room():
            advice = f"that is after {states:,} states, and a horizon of about {len(self.ends) - 1} would fit"
            raise out_of_memory(self.task, None, advice)


def induct(nodes: Sequence[Node], rule: Callable[[Node, list[Worth]], Worth], task: str) -> list[Worth]:
    """rule(node, results) for each node, from the last to the first. It may read the results of later nodes."""
    results: list[Worth] = [None] * len(nodes)  # type: ignore[list-item]
    for place in range(len(nodes) - 1, -1, -1):
        if not place % 32:
            checkpoint(task, len(nodes) - place, len(nodes))
        results[place] = rule(nodes[place], results)
    return results
