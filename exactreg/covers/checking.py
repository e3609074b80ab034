"""Whether a class of experts covers another, on every sequence of contexts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from exactreg.errors import InvalidInput, TooLarge, brief
from exactreg.numbers.reading import read_number
from exactreg.numbers.result import Result
from exactreg.numbers.value import Value
from exactreg.problem.cells import ONE, Cell, is_list, law_of, read_law
from exactreg.problem.design import read_horizon
from exactreg.problem.sequential_class import Hypotheses, advice, require_playable
from exactreg.resources import checkpoint

MAX_PREDICTIONS = 10**10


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

    The horizon and the scale default to the cover's own. `law` gives each context's probability, as a list or a
    mapping; or it is a list of such laws, one for each round, or a function from the contexts so far to one.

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
    law_after = _reader(law, hypotheses, rounds)
    laws = [] if callable(law) else [law_after((0,) * t) for t in range(min(rounds, 100))]
    if len(cover) * math.prod(sum(map(bool, each)) for each in laws) > MAX_PREDICTIONS:
        raise TooLarge(f"the check needs over {MAX_PREDICTIONS:,} predictions; choose a shorter horizon")

    @cache
    def is_close(one: Cell, other: Cell) -> bool:
        return all(-reach <= p - q <= reach for p, q in zip(law_of(one), law_of(other)))

    missed, witness = Fraction(), None
    # With each prefix goes, for each hypothesis, the experts that have followed it, as bits.
    stack: list[tuple[tuple[int, ...], Fraction, list[int]]] = [((), ONE, [(1 << len(cover)) - 1] * len(hypotheses))]
    while stack and rounds:
        shown, mass, followers = stack.pop()
        for position, chance in enumerate(law_after(shown)):
            if not chance:
                continue
            checkpoint("checking the cover")
            saying, truths = _by_cell(advice(cover, shown, position)), advice(hypotheses, shown, position)
            near = {truth: sum(bits for cell, bits in saying.items() if is_close(cell, truth)) for truth in set(truths)}
            left, longer = [bits & near[truth] for bits, truth in zip(followers, truths)], (*shown, position)
            if not all(left):
                missed += len(contexts) ** (rounds - len(longer)) if law is None else mass * chance
                if witness is None or len(longer) < len(witness.contexts):
                    witness = Miss(tuple(contexts[x] for x in longer), left.index(0))
            elif len(longer) < rounds:
                stack.append((longer, mass * chance, left))
    return Coverage(int(missed) if law is None else Value(missed), witness)


def _by_cell(cells: Sequence[Cell]) -> dict[Cell, int]:
    found: dict[Cell, bytearray] = {}
    for expert, cell in enumerate(cells):
        if (bits := found.get(cell)) is None:
            bits = found[cell] = bytearray(len(cells) // 8 + 1)
        bits[expert >> 3] |= 1 << (expert & 7)
    return {cell: int.from_bytes(bits, "little") for cell, bits in found.items()}


def _reader(law: Any, hypotheses: Hypotheses, rounds: int) -> Any:
    """The law of the next context, as a function of the positions so far."""
    contexts = hypotheses.contexts

    def read(given: Any) -> tuple[Fraction, ...]:
        if isinstance(given, Mapping):
            by_position = {hypotheses.position(context): chance for context, chance in given.items()}
            given = [by_position.get(position, 0) for position in range(len(contexts))]
        if len(chances := read_law(given, "the law")) != len(contexts):
            raise InvalidInput(f"the law has {len(chances)} entries for {len(contexts)} contexts")
        return chances

    if callable(law):
        return lambda shown: read(law(tuple(contexts[x] for x in shown)))
    if is_list(law) and len(law) and (is_list(law[0]) or isinstance(law[0], Mapping)):
        if len(laws := list(map(read, law))) != rounds:
            raise InvalidInput(f"there are {len(laws)} laws for {rounds} rounds")
        return lambda shown: laws[len(shown)]
    fixed = (ONE,) * len(contexts) if law is None else read(law)
    return lambda shown: fixed
