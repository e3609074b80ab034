"""Whether a class of experts covers another, on every sequence of contexts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from exactreg.errors import InvalidInput, TooLarge, brief
from exactreg.numbers.reading import read_number
from exactreg.numbers.result import Result
from exactreg.numbers.value import Value
from exactreg.problem.cells import ONE, ZERO, Cell, is_list, law_of
from exactreg.problem.design import read_horizon
from exactreg.problem.processes.catalogue import iid, product, read_process
from exactreg.problem.processes.kinds import Options, Process, Smooth, UnknownIID
from exactreg.problem.sequential_class import Hypotheses, advice, require_playable
from exactreg.resources import checkpoint, reserve

MAX_PREDICTIONS = 10**10

Shown = tuple[int, ...]


class Miss(NamedTuple):
    contexts: tuple[Any, ...]
    hypothesis: int  # which no expert follows on them


@dataclass(frozen=True, repr=False)
class Coverage(Result):
    """The value is the number of sequences that are missed or, under a law, their probability.

    The witness is a shortest sequence that is missed however it goes on, with a hypothesis that is lost; or None.
    """

    value: Any
    witness: Miss | None

    @property
    def holds(self) -> bool:
        return self.witness is None


def check(
    cover: Hypotheses, hypotheses: Hypotheses, horizon: int | None = None, *, scale: Any = None, law: Any = None
) -> Coverage:
    """Whether on every sequence of contexts each hypothesis has an expert that stays within `scale` of it.

    The horizon and the scale default to the cover's own. `law` gives each context's probability, or is a list of laws,
    one for each round, or one of `xr.processes`; if that is a set of processes, the worst counts.

    >>> found = xr.covers.check(xr.FiniteClass([[0, 0]]), xr.FiniteClass([[0, 0], [0, 1]]), 2, law=["3/4", "1/4"])
    >>> print(found.value, found.witness)
    7/16 Miss(contexts=(1,), hypothesis=1)

    Definitions 5.1, 6.2 and 7.1.
    """
    contexts = require_playable(hypotheses).contexts
    if (require_playable(cover).contexts, cover.labels) != (contexts, hypotheses.labels):
        raise InvalidInput("the cover and the class must have the same contexts and labels")
    horizon = getattr(cover, "horizon", None) if horizon is None else horizon
    scale = getattr(cover, "scale", 0) if scale is None else scale
    if horizon is None or scale is None:
        raise InvalidInput(f"this cover has no {'horizon' if horizon is None else 'scale'} of its own, so give one")
    rounds, reach = read_horizon(horizon), read_number(scale, "the scale")
    if reach < 0:
        raise InvalidInput(f"the scale must be at least 0, not {brief(scale)}")
    process = iid() if law is None else _as_process(law)
    if isinstance(process, UnknownIID):
        raise InvalidInput("the chance of failing needs known laws; give one, or several with processes.one_of")
    process.require_rounds(rounds)
    options = process.options(hypotheses)
    width = len({x for option in options(None) for x in option}) if rounds else 0
    if isinstance(process, Smooth) and len(cover) * width ** min(rounds, 100) > MAX_PREDICTIONS:
        raise TooLarge(f"the check needs over {MAX_PREDICTIONS:,} predictions; choose a shorter horizon")
    covered, missed = _walk(cover, hypotheses, rounds, reach, options)
    shortest = min(missed, key=len, default=None)
    witness = None if shortest is None else Miss(tuple(contexts[x] for x in shortest), missed[shortest])
    if law is None:
        return Coverage(sum(len(contexts) ** (rounds - len(shown)) for shown in missed), witness)
    failing: dict[tuple[Shown, Any], Fraction] = {}

    def chance(shown: Shown, state: Any) -> Fraction:
        return ONE if shown in missed else failing.get((shown, state), ZERO)

    for shown, states in reversed(covered):
        checkpoint("adding up the chances of failing")
        for state in states:
            failing[shown, state] = max(
                sum((p * chance((*shown, x), after) for x, (p, after) in option.items()), ZERO)
                for option in options(state)
            )
    return Coverage(Value(chance((), None)), witness)


def _walk(
    cover: Hypotheses, hypotheses: Hypotheses, rounds: int, reach: Fraction, options: Options
) -> tuple[list[tuple[Shown, set[Any]]], dict[Shown, int]]:
    """The covered prefixes, parents first, each with nature's possible states; and where a hypothesis is first lost."""

    @cache
    def is_close(one: Cell, other: Cell) -> bool:
        return all(-reach <= p - q <= reach for p, q in zip(law_of(one), law_of(other)))

    covered: list[tuple[Shown, set[Any]]] = []
    missed: dict[Shown, int] = {}
    # With each prefix goes, for each hypothesis, the experts that have followed it, as bits.
    stack: list[tuple[Shown, set[Any], list[int]]] = [((), {None}, [(1 << len(cover)) - 1] * len(hypotheses))]
    while stack and rounds:
        shown, states, followers = stack.pop()
        covered.append((shown, states))
        reserve((len(covered) + len(missed)) * (700 + 16 * rounds), "checking the cover", "choose a shorter horizon")
        reachable: dict[int, set[Any]] = defaultdict(set)
        for option in chain.from_iterable(map(options, states)):
            for position, (_, after) in option.items():
                reachable[position].add(after)
        for position, later in reachable.items():
            checkpoint("checking the cover")
            saying, truths = _by_cell(advice(cover, shown, position)), advice(hypotheses, shown, position)
            near = {truth: sum(bits for cell, bits in saying.items() if is_close(cell, truth)) for truth in set(truths)}
            left = [bits & near[truth] for bits, truth in zip(followers, truths)]
            if not all(left):
                missed[(*shown, position)] = left.index(0)
            elif len(shown) + 1 < rounds:
                stack.append(((*shown, position), later, left))
    return covered, missed


def _by_cell(cells: Sequence[Cell]) -> dict[Cell, int]:
    found: dict[Cell, bytearray] = {}
    for expert, cell in enumerate(cells):
        if (bits := found.get(cell)) is None:
            bits = found[cell] = bytearray(len(cells) // 8 + 1)
        bits[expert >> 3] |= 1 << (expert & 7)
    return {cell: int.from_bytes(bits, "little") for cell, bits in found.items()}


def _as_process(law: Any) -> Process:
    if isinstance(law, Process | str):
        return read_process(law)
    by_round = is_list(law) and len(law) and (is_list(law[0]) or isinstance(law[0], Mapping) or law[0] == "uniform")
    return product(law) if by_round else iid(law)
