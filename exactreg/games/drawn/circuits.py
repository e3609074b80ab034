"""The games with drawn contexts, written as circuits. They differ in what the adversary knows when it picks a label."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from exactreg.engine.linear.circuit import ONE, Circuit, Row
from exactreg.games.drawn.steps import AVERAGE_CASE, OBLIVIOUS, WORST_CASE, Steps
from exactreg.games.schedule import Drawn
from exactreg.problem.standings import Standing
from exactreg.resources import checkpoint, largest, out_of_memory, reserve, room

_BYTES_PER_PLACE = 1500


class Edge(NamedTuple):
    label: int | None  # None if every label comes to the same
    constant: Any
    loss: tuple[int, int] | None
    after: Any


class Player(ABC):
    """The learner's side of a circuit. A position is a pair: what the learner remembers, and the standing."""

    steps: Steps
    start: tuple[Hashable, Standing]

    @abstractmethod
    def edges(self, position: Any, context: int, left: int) -> list[Edge]:
        """A round, when so many are left with it."""

    def ignores_label(self, context: int) -> bool:
        return False


def circuit_of(game: str, player: Player, schedule: Drawn) -> Circuit:
    """The regret of a player in one of `GAMES`, at its worst over the labels and over nature's options."""
    circuit, steps = Circuit(advice="try a shorter horizon"), player.steps
    each = game == AVERAGE_CASE
    labelings: list[dict[int, int]] = [{}]
    if game == OBLIVIOUS:
        chosen = [x for x in schedule.columns if not player.ignores_label(x)]
        count = steps.labels ** len(chosen)
        _require(lambda t: _BYTES_PER_PLACE * count ** min(t, 64), schedule.horizon, "listing the label functions")
        labelings = [dict(zip(chosen, labels)) for labels in product(range(steps.labels), repeat=len(chosen))]

    def looking_ahead(place: Any, context: int, left: int) -> list[Edge]:
        """The labels are picked last, so a place holds, for each position, the most that labels gain up to it."""
        rows: dict[Any, list[Row]] = {}
        for position, node in place:
            for _, constant, loss, after in player.edges(position, context, left):
                rows.setdefault(after, []).append(Row(constant, ((node, ONE),), loss))
        return [Edge(None, None, None, tuple((after, _maximum(circuit, own)) for after, own in rows.items()))]

    def ending(place: Any) -> list[int | None]:
        reached = [(steps.finals(position[1], each), terms) for position, terms in _positions(place, foresees)]
        views = range(len(reached[0][0]))
        return [_maximum(circuit, [Row(own[v], terms) for own, terms in reached if own[v] is not None]) for v in views]

    if foresees := game in (WORST_CASE, AVERAGE_CASE):
        counts = count_sequences(schedule)
        _require(lambda t: _BYTES_PER_PLACE * counts[min(t, len(counts) - 1)], schedule.horizon, "listing the contexts")
    start = ((player.start, circuit.add([Row()])),) if foresees else player.start
    levels, last = _unfolded(schedule, start, looking_ahead if foresees else player.edges)
    # For each place of a level and each phase, a node for each view: a comparator, or the label functions to come.
    below = [dict.fromkeys(phases, ending(place)) for place, phases in last]
    while levels:
        below = [_backed_up(circuit, schedule, phases, shown, below, labelings) for phases, shown in levels.pop()]
    return circuit.below([Row(None, ((node, ONE),)) for node in dict.fromkeys(below[0][0]) if node is not None])


def _positions(place: Any, foresees: bool) -> list[tuple[Any, tuple[Any, ...]]]:
    return [(position, ((node, ONE),)) for position, node in place] if foresees else [(place, ())]


def _require(size: Any, horizon: int, what: str) -> None:
    if size(horizon) > room():
        fitting = largest(lambda t: size(t) <= room(), horizon)
        raise out_of_memory(f"{what} for {horizon} rounds", None, f"at most {fitting} rounds could fit")


def count_sequences(schedule: Drawn) -> list[int]:
    """How many sequences of contexts can come, by length, until they are beyond all memory."""
    level, counts = Counter([frozenset([0])]), [1]
    while len(counts) <= schedule.horizon and counts[-1] < room() // _BYTES_PER_PLACE + 1:
        following: Counter[frozenset[int]] = Counter()
        for phases, count in level.items():
            checkpoint("counting the sequences of contexts")
            for after in schedule.ahead(phases).values():
                following[after] += count
        level = following
        counts.append(level.total())
    return counts


def _maximum(circuit: Circuit, rows: list[Row]) -> int | None:
    if len(rows) == 1 and rows[0].constant is None and not rows[0].loss and len(rows[0].terms) == 1:
        node, weight = rows[0].terms[0]
        if weight is ONE:
            return node
    return circuit.add(rows)


def _unfolded(schedule: Drawn, start: Any, edges: Any) -> tuple[list[Any], list[Any]]:
    """By round, each place's phases and, by context, the phases and edges that follow; and the places at the end."""
    ahead = cache(schedule.ahead)
    level, levels, places = {(start, frozenset([0])): 0}, [], 0
    for t in range(schedule.horizon):
        below: dict[Any, int] = {}
        rounds = []
        for place, phases in level:
            checkpoint("unfolding the game", t, schedule.horizon)
            size = _BYTES_PER_PLACE * (places + len(below))
            reserve(size, f"the tree of {schedule.horizon} rounds", f"at most {t} rounds could fit")
            shown = {}
            for x, following in ahead(phases).items():
                own = edges(place, x, schedule.horizon - t)
                shown[x] = (
                    following,
                    [e._replace(after=below.setdefault((e.after, following), len(below))) for e in own],
                )
            rounds.append((phases, shown))
        levels.append(rounds)
        level, places = below, places + len(below)
    return levels, list(level)


def _backed_up(
    circuit: Circuit, schedule: Drawn, phases: Any, shown: Any, below: list[Any], labelings: list[dict[int, int]]
) -> dict[int, list[int | None]]:
    views = range(len(next(iter(below[0].values()))))

    @cache
    def after_context(context: int, phase: int, label: int | None) -> list[Any]:
        edges = [(e, below[e.after][phase]) for e in shown[context][1] if label is None or e.label == label]
        return [
            _maximum(
                circuit, [Row(e.constant, ((nodes[v], ONE),), e.loss) for e, nodes in edges if nodes[v] is not None]
            )
            for v in views
        ]

    def before_context(phase: int, labeling: dict[int, int]) -> list[int | None]:
        options = [
            [(after_context(x, after, labeling.get(x)), mass) for x, (mass, after) in option.items()]
            for option in schedule.options[phase]
        ]
        means = ([tuple((nodes[v], mass) for nodes, mass in option) for option in options] for v in views)
        return [
            circuit.add([Row(None, terms) for terms in own if all(n is not None for n, _ in terms)]) for own in means
        ]

    return {phase: [node for labeling in labelings for node in before_context(phase, labeling)] for phase in phases}
