"""Random processes of contexts, and sets of them.

A law is a probability for each context in order, a mapping from contexts to probabilities, or "uniform". A process
is checked against a class when a game is posed, so one process can serve many classes.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from math import comb
from typing import Any

from exactreg.errors import InvalidInput, TooLarge, brief
from exactreg.numbers.reading import read_count, read_number
from exactreg.problem.cells import is_list, read_probability
from exactreg.problem.contexts import HasContexts
from exactreg.resources import checkpoint

__all__ = [
    "Process", "adversarial", "changing", "explicit", "iid", "markov", "one_of", "product", "smooth",
    "unknown_iid",
]  # fmt: skip

MAX_CORNERS = 20_000

# One thing that nature may do in a round: for each context that can come, its probability and nature's next state.
Option = dict[int, tuple[Fraction, Hashable]]
Options = Callable[[Any], list[Option]]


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
            raise InvalidInput(f"the law {self} has {len(self.masses)} entries, but the class has {count} contexts")
        positions = range(count) if self.contexts is None else list(map(hypotheses.position, self.contexts))
        if len(set(positions)) < len(positions):
            raise InvalidInput(f"the law {self} names one context twice")
        return {x: mass for x, mass in sorted(zip(positions, self.masses)) if mass}

    def __str__(self) -> str:
        if self.masses is None:
            return "uniform"
        names = [f"{x}=" for x in self.contexts] if self.contexts else [""] * len(self.masses)
        return ",".join(f"{name}{mass}" for name, mass in zip(names, self.masses))


def _law(given: Any, what: str = "the law") -> Law:
    if isinstance(given, str) and given == "uniform":
        return Law()
    named = hasattr(given, "items")
    if not (named or is_list(given)):
        raise InvalidInput(f'{what} must be probabilities, as a list or by context, or "uniform", not {brief(given)}')
    contexts, numbers = (tuple(given.keys()), [p for _, p in given.items()]) if named else (None, given)
    masses = tuple(read_probability(number, f"a probability in {what}") for number in numbers)
    if sum(masses) != 1:
        raise InvalidInput(
            f'the probabilities of {what} sum to {sum(masses)}, not 1; fractions such as "1/3" are exact'
        )
    return Law(masses, contexts)


def _laws(given: Any, what: str) -> tuple[Law, ...]:
    if not is_list(given) or not len(given):
        raise InvalidInput(f"{what} must be a list of at least one law, not {brief(given)}")
    return tuple(_law(law, f"law {place} of {what}") for place, law in enumerate(given))


def _leading_to(law: Mapping[int, Fraction], state: Hashable) -> Option:
    return {x: (mass, state) for x, mass in law.items()}


def _joined(laws: Iterable[Law]) -> str:
    return ";".join(map(str, laws))


class Process(ABC):
    """A set of laws of the sequence of contexts. The learner knows the set, and not which member nature uses."""

    rounds: int | None = None  # the most that it describes

    @abstractmethod
    def options(self, hypotheses: HasContexts) -> Options:
        """What nature may do in each of its states. It starts in the state None."""


@dataclass(frozen=True)
class Smooth(Process):
    law: Law
    sigma: Fraction

    def options(self, hypotheses: HasContexts) -> Options:
        law = self.law.on(hypotheses)
        corners = [law] if self.sigma == 1 else _corners({x: mass / self.sigma for x, mass in law.items()})
        return lambda state: [_leading_to(corner, None) for corner in corners]

    def __repr__(self) -> str:
        return f"iid:{self.law}" if self.sigma == 1 else f"smooth:{self.sigma}:{self.law}"


def _corners(caps: dict[int, Fraction]) -> list[dict[int, Fraction]]:
    """The vertices of the laws below some caps: every context but one is at 0 or at its cap."""
    found: dict[Any, None] = {}
    contexts = list(caps)
    pending: list[tuple[tuple[int, ...], Fraction]] = [((), Fraction(1))]
    # Every set of this many contexts will be visited.
    fitting = sum(total < 1 for total in accumulate(sorted(caps.values(), reverse=True)))
    for visited in range(10 * MAX_CORNERS if comb(len(caps), fitting) < 10 * MAX_CORNERS else 0):
        if not pending:
            return list(map(dict, found))
        checkpoint("listing the smooth laws", visited)
        full, rest = pending.pop()
        for place, x in enumerate(contexts):
            if place not in full and caps[x] >= rest:
                found[tuple(sorted([*((contexts[i], caps[contexts[i]]) for i in full), (x, rest)]))] = None
            elif place > (full[-1] if full else -1):
                pending.append(((*full, place), rest - caps[x]))
        if len(found) > MAX_CORNERS:
            break
    raise TooLarge(f"the smooth laws on {len(caps)} contexts have too many corners; the limit is {MAX_CORNERS}")


@dataclass(frozen=True)
class Adversarial(Process):
    def options(self, hypotheses: HasContexts) -> Options:
        return lambda state: [{x: (Fraction(1), None)} for x in range(len(hypotheses.contexts))]

    def __repr__(self) -> str:
        return "adversarial"


@dataclass(frozen=True)
class Product(Process):
    laws: tuple[Law, ...]

    @property
    def rounds(self) -> int:  # type: ignore[override]
        return len(self.laws)

    def options(self, hypotheses: HasContexts) -> Options:
        laws = [law.on(hypotheses) for law in self.laws]
        return lambda t: [_leading_to(laws[t or 0], (t or 0) + 1)]

    def __repr__(self) -> str:
        return f"product:{_joined(self.laws)}"


@dataclass(frozen=True)
class Markov(Process):
    initial: Law
    transitions: tuple[Law, ...]

    def options(self, hypotheses: HasContexts) -> Options:
        if len(self.transitions) != (count := len(hypotheses.contexts)):
            raise InvalidInput(f"the chain has {len(self.transitions)} rows, but the class has {count} contexts")
        laws = {None: self.initial.on(hypotheses)} | {x: row.on(hypotheses) for x, row in enumerate(self.transitions)}
        # Contexts with equal rows are one state.
        first: dict[Any, Any] = {}
        state_of = {x: first.setdefault(tuple(law.items()), x) for x, law in laws.items()}
        return lambda state: [{x: (mass, state_of[x]) for x, mass in laws[state].items()}]

    def __repr__(self) -> str:
        return f"markov:{self.initial}:{_joined(self.transitions)}"


@dataclass(frozen=True)
class Explicit(Process):
    law: Law  # of whole sequences
    rounds: int

    def options(self, hypotheses: HasContexts) -> Options:
        after: dict[Any, dict[int, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
        for sequence, mass in zip(self.law.contexts or (), self.law.masses or ()):
            positions = tuple(map(hypotheses.position, sequence))
            for t, x in enumerate(positions if mass else ()):
                after[positions[:t]][x] += mass

        def conditional(past: Any) -> list[Option]:
            masses = after[past := past or ()]
            return [{x: (mass / sum(masses.values()), (*past, x)) for x, mass in masses.items()}]

        return conditional

    def __repr__(self) -> str:
        pairs = zip(self.law.contexts or (), self.law.masses or ())
        return "explicit:" + ";".join(f"{','.join(map(str, sequence))}={mass}" for sequence, mass in pairs)


@dataclass(frozen=True)
class Changing(Process):
    laws: tuple[Law, ...]
    changes: int

    def options(self, hypotheses: HasContexts) -> Options:
        laws = [law.on(hypotheses) for law in self.laws]

        def allowed(state: Any) -> list[Option]:
            present, left = state or (None, self.changes + 1)
            return [_leading_to(law, (k, left - (k != present))) for k, law in enumerate(laws) if left or k == present]

        return allowed

    def __repr__(self) -> str:
        return f"changing:{self.changes}:{_joined(self.laws)}"


@dataclass(frozen=True)
class OneOf(Process):
    members: tuple[Process, ...]

    @property
    def rounds(self) -> int | None:  # type: ignore[override]
        return min((member.rounds for member in self.members if member.rounds is not None), default=None)

    def options(self, hypotheses: HasContexts) -> Options:
        members = [member.options(hypotheses) for member in self.members]

        def tagged(k: int, state: Any) -> list[Option]:
            return [{x: (mass, (k, after)) for x, (mass, after) in option.items()} for option in members[k](state)]

        return lambda state: tagged(*state) if state else [o for k in range(len(members)) for o in tagged(k, None)]

    def __repr__(self) -> str:
        return " or ".join(map(repr, self.members))


@dataclass(frozen=True)
class UnknownIID(Process):
    def options(self, hypotheses: HasContexts) -> Options:
        raise InvalidInput("an unknown i.i.d. law cannot be a member of one_of; give it alone")

    def __repr__(self) -> str:
        return "unknown-iid"


def iid(mu: Any = "uniform") -> Process:
    """Each context is drawn afresh from the known law mu.

    >>> xr.processes.iid([0.5, "1/3", "1/6"])
    iid:1/2,1/3,1/6

    Section 7.1.
    """
    return Smooth(_law(mu), Fraction(1))


def unknown_iid() -> Process:
    """All i.i.d. processes. A value under it is a proved enclosure, unless its ends meet.

    >>> print(xr.expected_worst_case_regret(xr.classes.cube(1), 3, loss="absolute", process="unknown-iid").value)
    3/4

    Equation (9.1).
    """
    return UnknownIID()


def product(laws: Any) -> Process:
    """The context of round t is drawn from laws[t], independently of the others.

    >>> xr.processes.product([[1, 0], "uniform"])
    product:1,0;uniform

    Section 8.3.2.
    """
    return Product(_laws(laws, "the product"))


def markov(initial: Any, transitions: Any) -> Process:
    """The first context is drawn from `initial`, and the one after context x from transitions[x].

    >>> xr.processes.markov("uniform", [[0, 1], [1, 0]])
    markov:uniform:0,1;1,0
    """
    return Markov(_law(initial, "the initial law"), _laws(transitions, "the transitions"))


def explicit(law: Mapping[Any, Any]) -> Process:
    """Any law, as a mapping from sequences of contexts, all of one length, to their probabilities.

    >>> xr.processes.explicit({(0, 1): "1/3", (1, 1): "2/3"})
    explicit:0,1=1/3;1,1=2/3

    Section 7.1.
    """
    if not isinstance(law, Mapping) or not all(isinstance(sequence, tuple) for sequence in law):
        raise InvalidInput(f"an explicit law maps tuples of contexts to probabilities, unlike {brief(law)}")
    if len(lengths := set(map(len, law))) > 1:
        raise InvalidInput(f"the sequences of an explicit law must have one length, not {sorted(lengths)}")
    return Explicit(_law(law), min(lengths))


def smooth(mu: Any, sigma: Any) -> Process:
    """In each round nature picks, in view of the past contexts, any law that is nowhere above mu / sigma.

    >>> xr.processes.smooth("uniform", "2/3")
    smooth:2/3:uniform

    Example 8.2.
    """
    if not 0 < (level := read_number(sigma, "sigma")) <= 1:
        raise InvalidInput(f"sigma must be above 0 and at most 1, not {level}; adversarial() has no constraint")
    return Smooth(_law(mu), level)


def adversarial() -> Process:
    """All point masses, under which (7.1) and (9.1) are the sequential game.

    >>> xr.processes.adversarial()
    adversarial

    Proposition 7.1.
    """
    return Adversarial()


def changing(laws: Any, changes: int) -> Process:
    """Each context is drawn from one of the laws. Nature may change it so many times, in view of the past contexts.

    >>> xr.processes.changing([[1, 0], [0, 1]], 1)
    changing:1:1,0;0,1

    Section 8.3.
    """
    return Changing(_laws(laws, "the changing laws"), read_count(changes, "the number of changes"))


def one_of(processes: Iterable[Any]) -> Process:
    """Nature picks one of the processes before the game, and the learner is not told which.

    >>> xr.processes.one_of([xr.processes.iid([1, 0]), "uniform"])
    iid:1,0 or iid:uniform

    Equation (7.1).
    """
    listed = isinstance(processes, Iterable) and not isinstance(processes, str)
    if not (members := tuple(dict.fromkeys(map(read_process, processes))) if listed else ()):
        raise InvalidInput(f"one_of needs a list of at least one process, not {brief(processes)}")
    return members[0] if len(members) == 1 else OneOf(members)


def read_process(process: Any) -> Process:
    if isinstance(process, str):
        from exactreg.problem.process_text import process_named

        return process_named(process)
    if not isinstance(process, Process):
        raise InvalidInput(f"{brief(process)} is no process; build one with xr.processes, as in iid([0.5, 0.5])")
    return process
