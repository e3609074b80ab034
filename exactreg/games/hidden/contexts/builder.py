"""The sequence forms of the games with random contexts, which differ in what the adversary knows as it picks."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from exactreg.engine.explore import Explorer, induct
from exactreg.games.hidden.contexts.steps import AVERAGE_CASE, OBLIVIOUS, WORST_CASE, Steps
from exactreg.games.hidden.sequence_form import ONE, Row, SequenceForm, require_rounds_fit
from exactreg.games.schedule import Stochastic
from exactreg.problem.cumulative_losses import RelativeLosses
from exactreg.problem.losses.scoring import Score
from exactreg.resources import room

_BYTES_PER_PLACE = 1500


class Edge(NamedTuple):
    label: int | None  # None if every label comes to the same
    constant: Score | None
    losses: tuple[tuple[int, int], ...]
    after: Any


class _Place(NamedTuple):
    position: Any  # at the end of the game
    phases: frozenset[int]  # in which nature may be
    shown: dict[int, list[Edge]] | None  # by context, before the end; an edge leads to the number of a place


# For each phase of a place, a node for each view: a comparator, or the label functions to come.
Nodes = dict[int, list[int | None]]


class Player(ABC):
    """The learner's side of a sequence form. A position is what the learner remembers, and the relative losses."""

    steps: Steps
    form: SequenceForm
    start: tuple[Hashable, RelativeLosses]

    @abstractmethod
    def edges(self, position: Any, context: int, left: int) -> list[Edge]:
        """A round, when so many are left with it."""

    def ignores_label(self, context: int) -> bool:
        return False


def sequence_form_of(game: str, player: Player, schedule: Stochastic) -> SequenceForm:
    """The regret of a player in one of `GAMES`, at its worst over the labels and over nature's options."""
    form, steps = player.form.with_nodes(()), player.steps
    each = game == AVERAGE_CASE
    labelings: list[dict[int, int]] = [{}]
    if game == OBLIVIOUS:
        chosen = [x for x in schedule.columns if not player.ignores_label(x)]
        count = steps.labels ** len(chosen)
        require_rounds_fit(
            lambda t: _BYTES_PER_PLACE * count ** min(t, 64), schedule.horizon, "listing the label functions"
        )
        labelings = [dict(zip(chosen, labels)) for labels in product(range(steps.labels), repeat=len(chosen))]

    def looking_ahead(place: Any, context: int, left: int) -> list[Edge]:
        """The labels are picked last, so a place holds, for each position, the most that labels gain up to it."""
        rows: dict[Any, list[Row]] = {}
        for position, node in place:
            for _, constant, loss, after in player.edges(position, context, left):
                rows.setdefault(after, []).append(Row(constant, ((node, ONE),), loss))
        return [Edge(None, None, (), tuple((after, _maximum(form, own)) for after, own in rows.items()))]

    def ending(place: Any) -> list[int | None]:
        reached = [(steps.finals(position[1], each), terms) for position, terms in _positions(place, foresees)]
        views = range(len(reached[0][0]))
        return [_maximum(form, [Row(own[v], terms) for own, terms in reached if own[v] is not None]) for v in views]

    if foresees := game in (WORST_CASE, AVERAGE_CASE):
        require_sequences_fit(schedule)
    start = ((player.start, form.add([Row()])),) if foresees else player.start
    places = _explored(schedule, start, looking_ahead if foresees else player.edges)

    def nodes_of(place: _Place, later: list[Nodes]) -> Nodes:
        if place.shown is None:
            return dict.fromkeys(place.phases, ending(place.position))
        return _backed_up(form, schedule, place, later, labelings)

    roots = induct(places, nodes_of, "writing down the game")[0][0]
    return form.below([Row(None, ((node, ONE),)) for node in dict.fromkeys(roots) if node is not None])


def _positions(place: Any, foresees: bool) -> list[tuple[Any, tuple[Any, ...]]]:
    return [(position, ((node, ONE),)) for position, node in place] if foresees else [(place, ())]


def require_sequences_fit(schedule: Stochastic, forgotten: int = 0) -> None:
    """Refuse a game that has a place for each sequence of contexts, except in the last `forgotten` rounds."""
    counts = count_sequences(schedule)

    def size(rounds: int) -> int:
        return _BYTES_PER_PLACE * counts[min(max(rounds - forgotten, 0), len(counts) - 1)]

    require_rounds_fit(size, schedule.horizon, "listing the contexts")


def count_sequences(schedule: Stochastic) -> list[int]:
    """How many sequences of contexts can come, by length, until they are beyond all memory."""
    walk = Explorer(frozenset([0]), "counting the sequences of contexts")
    ways, counts = Counter([0]), [1]
    while len(counts) <= schedule.horizon and counts[-1] < room() // _BYTES_PER_PLACE + 1:
        for number, (_, phases) in enumerate(walk.until(len(counts)), start=min(ways)):
            count = ways.pop(number)
            for after in schedule.ahead(phases).values():
                ways[walk.number(after)] += count
        counts.append(ways.total())
    return counts


def _maximum(form: SequenceForm, rows: list[Row]) -> int | None:
    if len(rows) == 1 and rows[0].constant is None and not rows[0].losses and len(rows[0].terms) == 1:
        node, weight = rows[0].terms[0]
        if weight is ONE:
            return node
    return form.add(rows)


def _explored(schedule: Stochastic, start: Hashable, edges: Callable[[Any, int, int], list[Edge]]) -> list[_Place]:
    ahead, horizon = cache(schedule.ahead), schedule.horizon
    walk = Explorer((start, frozenset([0])), f"the tree of {horizon} rounds", state_bytes=_BYTES_PER_PLACE)
    places = []
    for t, (position, phases) in walk.until(horizon):
        shown = {
            x: [edge._replace(after=walk.number((edge.after, following))) for edge in edges(position, x, horizon - t)]
            for x, following in ahead(phases).items()
        }
        places.append(_Place(None, phases, shown))
    return places + [_Place(position, phases, None) for position, phases in walk.frontier]


def _backed_up(
    form: SequenceForm, schedule: Stochastic, place: _Place, below: list[Nodes], labelings: list[dict[int, int]]
) -> Nodes:
    (_, phases, shown) = place
    assert shown
    views = range(len(next(iter(below[next(edge for edges in shown.values() for edge in edges).after].values()))))

    @cache
    def after_context(context: int, phase: int, label: int | None) -> list[Any]:
        edges = [(e, below[e.after][phase]) for e in shown[context] if label is None or e.label == label]
        return [
            _maximum(
                form, [Row(e.constant, ((nodes[v], ONE),), e.losses) for e, nodes in edges if nodes[v] is not None]
            )
            for v in views
        ]

    def before_context(phase: int, labeling: dict[int, int]) -> list[int | None]:
        options = [
            [(after_context(x, after, labeling.get(x)), mass) for x, (mass, after) in option.items()]
            for option in schedule.options[phase]
        ]
        means = ([tuple((nodes[v], mass) for nodes, mass in option) for option in options] for v in views)
        return [form.add([Row(None, terms) for terms in own if all(n is not None for n, _ in terms)]) for own in means]

    return {phase: [node for labeling in labelings for node in before_context(phase, labeling)] for phase in phases}
