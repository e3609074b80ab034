"""Each kind of process, as the options that nature has in each of its states."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, permutations
from math import comb, factorial
from typing import Any

from exactreg.errors import InvalidInput, TooLarge
from exactreg.problem.cells import ZERO
from exactreg.problem.contexts import HasContexts
from exactreg.problem.processes.laws import Law, context_text
from exactreg.problem.wording import counted
from exactreg.resources import checkpoint, reserve

MAX_CORNERS = 20_000
# One thing that nature may do in a round: for each context that can come, its probability and nature's next state.
Option = dict[int, tuple[Fraction, Hashable]]
Options = Callable[[Any], list[Option]]


def leading_to(law: Mapping[int, Fraction], state: Hashable) -> Option:
    return {x: (mass, state) for x, mass in law.items()}


def _joined(laws: Iterable[Law]) -> str:
    return ";".join(map(str, laws))


class Process(ABC):
    """A set of laws of the sequence of contexts. The learner knows the set, and not which member nature uses.

    The functions of `xr.processes` make processes, and games such as `hybrid_regret` take them. The methods serve the
    solvers.

    Attributes
    ----------
    rounds : int or None
        The most rounds that the process describes; None if it has no end.

    Examples
    --------
    >>> isinstance(xr.processes.iid(), xr.processes.Process)
    True
    """

    rounds: int | None = None

    def require_rounds(self, horizon: int) -> None:
        if self.rounds is not None and self.rounds < horizon:
            raise InvalidInput(f"the process describes {counted(self.rounds, 'round')}, but the horizon is {horizon}")

    @abstractmethod
    def options(self, hypotheses: HasContexts) -> Options:
        """What nature may do in each of its states. It starts in the state None."""

    def enclosing(self, hypotheses: HasContexts) -> list[Process]:
        """This process or, if it has endlessly many options, a superset and then a subset that have not."""
        return [self]


ProcessLike = Process | str  # text is as for `read_process`


@dataclass(frozen=True)
class Smooth(Process):
    law: Law
    sigma: Fraction

    def options(self, hypotheses: HasContexts) -> Options:
        law = self.law.on(hypotheses)
        corners = [law] if self.sigma == 1 else corners_below({x: mass / self.sigma for x, mass in law.items()})
        return lambda state: [leading_to(corner, None) for corner in corners]

    def __repr__(self) -> str:
        return f"iid:{self.law}" if self.sigma == 1 else f"smooth:{self.sigma}:{self.law}"


@dataclass(frozen=True)
class SmoothForSeveral(Process):
    members: tuple[Smooth, ...]

    def options(self, hypotheses: HasContexts) -> Options:
        options = [option for member in self.members for option in member.options(hypotheses)(None)]
        return lambda state: options

    def __repr__(self) -> str:
        return f"smooth:{self.members[0].sigma}:{_joined(member.law for member in self.members)}"


@dataclass(frozen=True)
class Selection(Process):
    """A mean of values is largest if the draw of the highest value is kept, so nature needs only the rankings."""

    law: Law
    draws: int

    def options(self, hypotheses: HasContexts) -> Options:
        law, options = self.law.on(hypotheses), list[Option]()
        if (rankings := factorial(min(len(law), 20))) > MAX_CORNERS:
            raise TooLarge(f"a selection among {len(law)} contexts has too many rankings; the limit is {MAX_CORNERS}")
        bits = self.draws * sum(mass.denominator.bit_length() for mass in law.values())
        reserve(rankings * len(law) * bits, "the laws of the selection", "lower K")
        for ranking in permutations(law):
            checkpoint("listing the selections")
            none_higher = [total**self.draws for total in accumulate(map(law.__getitem__, ranking), initial=ZERO)]
            masses = {x: high - low for x, low, high in zip(ranking, none_higher, none_higher[1:])}
            options.append(leading_to(dict(sorted(masses.items())), None))
        return lambda state: options

    def __repr__(self) -> str:
        return f"selection:{self.draws}:{self.law}"


def corners_below(caps: dict[int, Fraction]) -> list[dict[int, Fraction]]:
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
        return lambda t: [leading_to(laws[t or 0], (t or 0) + 1)]

    def __repr__(self) -> str:
        return f"product:{_joined(self.laws)}"


@dataclass(frozen=True)
class Markov(Process):
    initial: Law
    transitions: tuple[Law, ...]

    def options(self, hypotheses: HasContexts) -> Options:
        if len(self.transitions) != (count := len(hypotheses.contexts)):
            raise InvalidInput(
                f"the chain has {counted(len(self.transitions), 'row')}, but the class has {counted(count, 'context')}"
            )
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
        return "explicit:" + ";".join(f"{','.join(map(context_text, sequence))}={mass}" for sequence, mass in pairs)


@dataclass(frozen=True)
class Changing(Process):
    laws: tuple[Law, ...]
    changes: int

    def options(self, hypotheses: HasContexts) -> Options:
        laws = [law.on(hypotheses) for law in self.laws]

        def allowed(state: Any) -> list[Option]:
            present, left = state or (None, self.changes + 1)
            return [leading_to(law, (k, left - (k != present))) for k, law in enumerate(laws) if left or k == present]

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

    def enclosing(self, hypotheses: HasContexts) -> list[Process]:
        from exactreg.problem.processes.unknown import UnknownLaws  # which builds on this module

        return UnknownLaws(1, Fraction(1)).enclosing(hypotheses)

    def __repr__(self) -> str:
        return "unknown-iid"
