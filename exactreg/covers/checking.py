"""Whether a class of experts covers another, on every sequence of contexts."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from exactreg.engine.explore import Explorer, induct
from exactreg.errors import InvalidInput, TooLarge, brief
from exactreg.numbers.reading import NumberLike, read_number
from exactreg.numbers.result import Result
from exactreg.numbers.value import Value
from exactreg.problem.cells import ONE, ZERO, Cell, LawLike, law_of
from exactreg.problem.contexts import Context
from exactreg.problem.design import read_horizon
from exactreg.problem.processes.catalogue import iid, product
from exactreg.problem.processes.kinds import Options, Process, ProcessLike, Smooth
from exactreg.problem.processes.laws import is_several_laws
from exactreg.problem.processes.text import read_process
from exactreg.problem.sequential_class import Hypotheses, advice, require_playable
from exactreg.resources import checkpoint

MAX_PREDICTIONS = 10**10

Shown = tuple[int, ...]


class Miss(NamedTuple):
    contexts: tuple[Context, ...]
    hypothesis: int  # which no expert follows on them


@dataclass(frozen=True, repr=False)
class Coverage(Result):
    """The result of `check`. It is true if the cover holds.

    Attributes
    ----------
    value : int or Value
        The number of sequences of contexts that are missed or, under a law, their probability.
    witness : Miss or None
        The `contexts` of a shortest sequence that is missed however it goes on, and the row of a `hypothesis` that no
        expert follows on them.

    Examples
    --------
    >>> found = xr.covers.check(xr.FiniteClass([[0]]), xr.classes.cube(1), 1)
    >>> found.holds, found.value, found.witness
    (False, 1, Miss(contexts=(0,), hypothesis=1))
    """

    value: int | Value
    witness: Miss | None

    @property
    def holds(self) -> bool:
        return self.witness is None

    def __bool__(self) -> bool:
        """Whether it holds, and not whether something is missed."""
        return self.holds


def check(
    cover: Hypotheses,
    hypotheses: Hypotheses,
    horizon: int | None = None,
    *,
    scale: NumberLike | None = None,
    law: LawLike | ProcessLike | None = None,
) -> Coverage:
    """Whether on every sequence of contexts each hypothesis has an expert that stays within `scale` of it throughout.

    The expert may depend on the sequence. A sequence on which some hypothesis has none is missed.

    Parameters
    ----------
    cover : Cover, SequentialClass or FiniteClass
        The experts.
    hypotheses : FiniteClass or SequentialClass
        The class to be covered.
    horizon : int, optional
        The length of the sequences. By default the cover's own.
    scale : number, optional
        The most by which the probabilities of a label may differ. By default the cover's own, or 0 for a plain class.
    law : list, Process or str, optional
        Each context's probability; a list of such laws, one for each round; or one of `xr.processes`. If that is a set
        of processes, the worst counts.

    Returns
    -------
    Coverage
        Its value is the number of missed sequences or, with a law, their probability. Under unknown laws that is an
        enclosure.

    Raises
    ------
    InvalidInput
        If the two classes differ in contexts or labels, there is no horizon or no scale, or the scale is negative.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Definitions 5.1, 6.2 and 7.1.

    Examples
    --------
    >>> found = xr.covers.check(xr.FiniteClass([[0, 0]]), xr.FiniteClass([[0, 0], [0, 1]]), 2, law=["3/4", "1/4"])
    >>> print(found.value, found.witness)
    7/16 Miss(contexts=(1,), hypothesis=1)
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
    if (sides := process.enclosing(hypotheses)) != [process]:
        ends = [check(cover, hypotheses, rounds, scale=reach, law=side) for side in sides]
        return Coverage(Value.between(ends[-1].value, ends[0].value), ends[0].witness)
    process.require_rounds(rounds)
    options = process.options(hypotheses)
    width = len({x for option in options(None) for x in option}) if rounds else 0
    if isinstance(process, Smooth) and len(cover) * width ** min(rounds, 100) > MAX_PREDICTIONS:
        raise TooLarge(f"the check needs over {MAX_PREDICTIONS:,} predictions; choose a shorter horizon")
    places = _explored(cover, hypotheses, rounds, reach, options)
    missed = {place.shown: place.lost for place in places if place.lost is not None}
    witness = next((Miss(tuple(contexts[x] for x in shown), lost) for shown, lost in missed.items()), None)
    if law is None:
        return Coverage(sum(len(contexts) ** (rounds - len(shown)) for shown in missed), witness)

    def failing(place: _Prefix, later: list[dict[Hashable, Fraction]]) -> dict[Hashable, Fraction]:
        """The chance, for each of nature's states."""
        if place.lost is not None:
            return dict.fromkeys(place.states, ONE)
        children = place.children
        return {
            state: max(
                sum((p * later[children[x]][after] for x, (p, after) in option.items() if x in children), ZERO)
                for option in options(state)
            )
            for state in place.states
        }

    return Coverage(
        Value(induct(places, failing, "adding up the chances of failing")[0][None] if places else 0), witness
    )


class _Prefix(NamedTuple):
    shown: Shown
    states: set[Hashable]  # in which nature may be
    lost: int | None  # a hypothesis that no expert has followed, if there is one
    children: dict[int, int]  # by context, the number of the longer prefix, unless that is covered to the end


def _explored(
    cover: Hypotheses, hypotheses: Hypotheses, rounds: int, reach: Fraction, options: Options
) -> list[_Prefix]:
    """The covered prefixes, and those at which a hypothesis is first lost; shorter ones first."""

    @cache
    def is_close(one: Cell, other: Cell) -> bool:
        return all(-reach <= p - q <= reach for p, q in zip(law_of(one), law_of(other)))

    walk = Explorer[Shown](
        (), "checking the cover", state_bytes=700 + 16 * rounds + len(hypotheses) * (40 + len(cover) // 7)
    )
    places = [_Prefix((), {None}, None, {})] if rounds else []
    # With each prefix that is still to be visited go, for each hypothesis, the experts that have followed it, as bits.
    followers = {0: [(1 << len(cover)) - 1] * len(hypotheses)}
    for number, (t, shown) in enumerate(walk.until(rounds)):
        if (before := followers.pop(number, None)) is None:
            continue
        reachable: dict[int, set[Hashable]] = defaultdict(set)
        for option in chain.from_iterable(map(options, places[number].states)):
            for position, (_, after) in option.items():
                reachable[position].add(after)
        for position, later in reachable.items():
            checkpoint("checking the cover")
            saying, truths = _by_cell(advice(cover, shown, position)), advice(hypotheses, shown, position)
            near = {truth: sum(bits for cell, bits in saying.items() if is_close(cell, truth)) for truth in set(truths)}
            left = [bits & near[truth] for bits, truth in zip(before, truths)]
            if all(left) and t + 1 == rounds:
                continue
            child = places[number].children[position] = walk.number(longer := (*shown, position))
            places.append(_Prefix(longer, later, None if all(left) else left.index(0), {}))
            if all(left):
                followers[child] = left
    return places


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
    return product(law) if is_several_laws(law) else iid(law)
