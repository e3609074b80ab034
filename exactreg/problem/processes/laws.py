"""The law of one context: a probability for each in order, a mapping to probabilities, or "uniform"."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactreg.errors import InvalidInput, brief
from exactreg.problem.cells import is_list, read_probability, rescaled
from exactreg.problem.contexts import HasContexts
from exactreg.problem.labelled import is_series
from exactreg.problem.wording import counted


@dataclass(frozen=True)
class Law:
    masses: tuple[Fraction, ...] | None = None  # None for the uniform law
    contexts: tuple[Any, ...] | None = None  # None if the masses are in the class's order

    def on(self, hypotheses: HasContexts) -> dict[int, Fraction]:
        """The contexts that have mass, by position."""
        count = len(hypotheses.contexts)
        if self.masses is None:
            return dict.fromkeys(range(count), Fraction(1, count))
        if self.contexts is None and len(self.masses) != count:
            raise InvalidInput(
                f"the law {self} has {counted(len(self.masses), 'entry', 'entries')}, "
                f"but the class has {counted(count, 'context')}"
            )
        positions = range(count) if self.contexts is None else list(map(hypotheses.position, self.contexts))
        if len(set(positions)) < len(positions):
            raise InvalidInput(f"the law {self} names one context twice")
        return {x: mass for x, mass in sorted(zip(positions, self.masses)) if mass}

    def __str__(self) -> str:
        if self.masses is None:
            return "uniform"
        names = [f"{context_text(x)}=" for x in self.contexts] if self.contexts else [""] * len(self.masses)
        return ",".join(f"{name}{mass}" for name, mass in zip(names, self.masses))


def context_text(context: object) -> str:
    """As the text of a process has it: digits are a position, so a name that looks like one is marked."""
    is_doubtful = isinstance(context, str) and (context.isdecimal() or context.startswith("name:"))
    return f"name:{context}" if is_doubtful else str(context)


def read_context_law(given: Any, what: str = "the law") -> Law:
    if isinstance(given, str) and given == "uniform":
        return Law()
    named = hasattr(given, "items")
    if not (named or is_list(given)):
        raise InvalidInput(f'{what} must be probabilities, as a list or by context, or "uniform", not {brief(given)}')
    contexts, numbers = None, given
    if named:  # a Series gives its floats unwidened only as an array
        contexts, numbers = tuple(given.keys()), given.to_numpy() if is_series(given) else [p for _, p in given.items()]
    masses = rescaled(numbers, [read_probability(number, f"a probability in {what}") for number in numbers])
    if sum(masses) != 1:
        raise InvalidInput(
            f'the probabilities of {what} sum to {sum(masses)}, not 1; fractions such as "1/3" are exact'
        )
    return Law(masses, contexts)


def is_several_laws(given: Any) -> bool:
    """Whether this is a list of laws, and not one law."""
    first = next(iter(given), None) if is_list(given) else None
    return is_list(first) or hasattr(first, "items") or (isinstance(first, str) and first == "uniform")


def read_context_laws(given: Any, what: str) -> tuple[Law, ...]:
    if not is_list(given) or not len(given):
        raise InvalidInput(f"{what} must be a list of at least one law, not {brief(given)}")
    return tuple(read_context_law(law, f"law {place} of {what}") for place, law in enumerate(given))
