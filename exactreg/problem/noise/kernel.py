"""What a noise kernel is: for each context and true label, a polytope of laws of the observation."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from math import factorial
from typing import Any, TypeVar

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.value import Value
from exactreg.problem.cells import ONE, is_list, read_law
from exactreg.problem.contexts import Context
from exactreg.problem.finite_class import FiniteClass, require_class
from exactreg.problem.sequential_class import require_rounds
from exactreg.resources import checkpoint, reserve

Law = tuple[Fraction, ...]
Polytope = tuple[Law, ...]  # laws whose mixtures are the set, in rising order
Channel = tuple[Polytope, ...]  # one for each true label
Round = tuple[Channel, ...]  # one for each context
Schedule = tuple[Round, ...]  # one for each round
Offers = tuple[tuple[int, ...], ...]  # for each round, the contexts that may be shown
_Part = TypeVar("_Part")

_MARGIN_PLACES = 18
_SPARE_PLACES = 5  # the rounding of the margins moves a risk by up to T^2 times as much


class Kernel(ABC):
    """A noise kernel: for each context and true label, the set of laws that the noisy observation may have.

    The adversary picks a law from the set in each round. The functions of `xr.noise` make kernels, and `minimax_risk`
    takes them. The methods serve the solvers.

    Attributes
    ----------
    title : str
        How the kernel prints, such as "massart(1/5)".

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 10.1.

    Examples
    --------
    >>> isinstance(xr.noise.massart("1/5"), xr.noise.Kernel)
    True
    """

    title: str

    def __repr__(self) -> str:
        return self.title

    @abstractmethod
    def channels(self, hypotheses: FiniteClass) -> Round:
        """The polytopes of each context of the class. It is an error if the kernel does not fit the class."""

    def schedules(self, hypotheses: FiniteClass, horizon: int, noisier: bool = True) -> list[Schedule]:
        """The polytopes of every round, in each of the ways among which the adversary chooses before the game."""
        return [self.rising(hypotheses, horizon, noisier)]

    def enclosing(self, hypotheses: FiniteClass, horizon: int) -> list[list[Schedule]]:
        """The schedules or, if they have to be rounded, noisier ones and then less noisy ones."""
        sides = [True] if self.is_rational(horizon) else [True, False]
        return [self.schedules(hypotheses, horizon, noisier) for noisier in sides]

    def rising(self, hypotheses: FiniteClass, horizon: int, noisier: bool = True) -> Schedule:
        """The schedule in which the noisiest rounds come first."""
        return (self.channels(hypotheses),) * horizon

    def offers(self, hypotheses: FiniteClass, horizon: int) -> Offers | None:
        """If the kernel limits the contexts: those of each round, the most first. The rounds may come in any order."""
        return None

    def is_rational(self, horizon: int) -> bool:
        """If not, `schedules` rounds towards more noise or towards less."""
        return True

    def for_digits(self, digits: int | None) -> Kernel:
        """The same kernel, whose `schedules` round finely enough for so many digits of a risk."""
        return self

    def require_labels(self, labels: int, hypotheses: FiniteClass) -> None:
        if labels != hypotheses.labels:
            remedy = f"give a kernel with {hypotheses.labels}"
            if labels > hypotheses.labels:
                remedy += f", or declare the unused ones with FiniteClass.from_labels(rows, labels={labels})"
            raise InvalidInput(
                f"the kernel {self} does not fit the class: it has {labels} true labels, and the class has "
                f"{hypotheses.labels}; {remedy}"
            )


KernelLike = Kernel | str  # text is as for `kernel_named`


@dataclass(frozen=True, repr=False)
class Homogeneous(Kernel):
    """The same polytopes at every context."""

    channel: Channel
    title: str

    def channels(self, hypotheses: FiniteClass) -> Round:
        self.require_labels(len(self.channel), hypotheses)
        return (self.channel,) * len(hypotheses.contexts)


@dataclass(frozen=True, repr=False)
class ByContext(Kernel):
    parts: tuple[tuple[Context, Homogeneous], ...]
    title: str

    def channels(self, hypotheses: FiniteClass) -> Round:
        misfit = "the kernel does not fit the class"
        try:
            placed = {hypotheses.position(context): part for context, part in self.parts}
        except InvalidInput as error:
            raise InvalidInput(f"{misfit}: {error}") from None
        if len(placed) < len(self.parts):
            raise InvalidInput(f"{misfit}: it gives one context twice, by name and by position")
        for position, context in enumerate(hypotheses.contexts):
            if position not in placed:
                raise InvalidInput(f"{misfit}: it gives no noise for the context {brief(context)}; give one for each")
            placed[position].require_labels(len(placed[position].channel), hypotheses)
        return tuple(placed[position].channel for position in range(len(placed)))


@dataclass(frozen=True, repr=False)
class Tsybakov(Kernel):
    """The margins (10.20), which belong to rounds, not to contexts."""

    scale: Fraction
    alpha: Fraction
    title: str
    places: int = _MARGIN_PLACES  # to which irrational margins are rounded

    def for_digits(self, digits: int | None) -> Kernel:
        return replace(self, places=max(digits + _SPARE_PLACES, self.places)) if digits else self

    def margins(self, horizon: int) -> list[Value]:
        """The least margins that (10.20) allows, in rising order."""
        if not self.alpha:
            return [Value(0)] * horizon
        reserve(2000 * horizon, "the list of margins", "lower T")
        power = (1 - self.alpha) / self.alpha
        return [2 * Value(rank / (self.scale * horizon)) ** power for rank in range(1, horizon + 1)]

    def is_rational(self, horizon: int) -> bool:
        return all(margin.rational is not None for margin in self.margins(horizon))

    def channels(self, hypotheses: FiniteClass) -> Round:
        raise InvalidInput(
            f"the noise of {self} changes from round to round and is hidden, so it has no gap and no fixed laws; "
            "for margins that are known, give by_context a massart kernel for each context"
        )

    def rising(self, hypotheses: FiniteClass, horizon: int, noisier: bool = True) -> Schedule:
        self.require_labels(2, hypotheses)
        rounds = []
        for margin in self.margins(horizon):
            checkpoint("rounding the margins")
            if (rational := margin.rational) is None:
                rational = Fraction(margin.rounded(rounding="down" if noisier else "up", places=self.places))
            rounds.append((replaced(1 - min(rational, ONE), 2),) * len(hypotheses.contexts))
        return tuple(rounds)

    def schedules(self, hypotheses: FiniteClass, horizon: int, noisier: bool = True) -> list[Schedule]:
        if self.alpha:  # each order has its own variables at each history
            rounds = min(horizon, 30)
            size = 1000 * factorial(rounds) * 2**rounds * len(hypotheses)
            reserve(size, f"a game with {horizon}! orders of the margins", "lower T")
        return list(orders_of(self.rising(hypotheses, horizon, noisier)))


def orders_of(rounds: tuple[_Part, ...]) -> Iterator[tuple[_Part, ...]]:
    if len(set(rounds)) <= 1:
        yield rounds
        return
    for first in dict.fromkeys(rounds):
        place = rounds.index(first)
        yield from ((first, *rest) for rest in orders_of(rounds[:place] + rounds[place + 1 :]))


def polytope_of(laws: Iterable[Law]) -> Polytope:
    distinct = [law for law, _ in groupby(sorted(laws))]
    return tuple(distinct if len(distinct[0]) > 2 or len(distinct) < 3 else (distinct[0], distinct[-1]))


def replaced(eta: Fraction, labels: int) -> Channel:
    """The label is replaced by a uniform one with probability at most eta."""
    reserve(200 * labels**2, "the kernel")
    ends = [(level / labels, 1 - level + level / labels) for level in (0 * eta, eta)]
    return tuple(polytope_of((*[off] * y, on, *[off] * (labels - 1 - y)) for off, on in ends) for y in range(labels))


def read_polytope(laws: Any, what: str) -> Polytope:
    """From a list of laws, or from one law."""
    if not is_list(laws) or not len(laws):
        raise InvalidInput(f"{what} must be a law or a list of laws, not {brief(laws)}")
    if not is_list(laws[0]):
        return (read_law(laws, what),)
    read = [read_law(law, f"vertex {place} of {what}") for place, law in enumerate(laws)]
    require_one_length(read, f"the vertices of {what}")
    return polytope_of(read)


def require_one_length(laws: Iterable[Law], what: str) -> None:
    if len(lengths := sorted(set(map(len, laws)))) > 1:
        raise InvalidInput(
            f"{what} must be laws of the same observations, but have {lengths[0]} and {lengths[-1]} entries"
        )
    if lengths[0] < 2:
        raise InvalidInput(f"{what} must be laws of two observations or more, such as ['4/5', '1/5']")


def require_true_labels(hypotheses: Any) -> FiniteClass:
    """A class that can be the truth behind noisy labels."""
    require_rounds(require_class(hypotheses), 1)
    if not hypotheses.is_deterministic:
        raise InvalidInput(
            "noisy labels need a deterministic class: put labels in its cells, and the noise in the kernel"
        )
    return hypotheses
