"""Contexts, which are given by position or by name."""

from collections import Counter
from functools import cached_property
from numbers import Integral
from typing import Any

from exactreg.errors import InvalidInput, brief, unknown
from exactreg.problem.wording import counted

Context = int | str


class HasContexts:
    contexts: tuple[Context, ...]  # the names or, if there are none, the positions

    @cached_property
    def _positions(self) -> dict[Context, int]:
        return {name: place for place, name in enumerate(self.contexts)}

    def position(self, context: Any) -> int:
        """The column of a context that is given by position or by name."""
        if type(context) is int and 0 <= context < len(self.contexts):
            return context
        if isinstance(context, str):
            if context in self._positions:
                return self._positions[context]
            if self.contexts and isinstance(self.contexts[0], str):
                raise unknown("context", context, map(str, self.contexts))
        elif isinstance(context, Integral) and not isinstance(context, bool) and 0 <= int(context) < len(self.contexts):
            return int(context)
        raise InvalidInput(f"{brief(context)} is no context: the class has {len(self.contexts)}, at positions from 0")


def read_contexts(contexts: list[Any] | None, width: int) -> tuple[Context, ...]:
    if contexts is None or contexts == list(range(width)):
        return tuple(range(width))
    if len(contexts) != width:
        raise InvalidInput(f"contexts has {counted(len(contexts), 'name')} for {counted(width, 'column')}")
    names = tuple(map(str, contexts))
    if len(set(names)) < width:
        raise InvalidInput(f"two contexts are both named {brief(Counter(names).most_common(1)[0][0])}")
    return names
