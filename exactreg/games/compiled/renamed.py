"""Optimal play in a game, read off that in its plain form."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from flint import fmpq

from exactreg.games.compiled.table import Table
from exactreg.games.reductions.labels import Plain, with_plain_labels
from exactreg.games.strategy import Outlook, Played, Position, Strategy
from exactreg.problem.contexts import Context
from exactreg.problem.losses import Round

Part = TypeVar("Part")


def through_plain_labels(table: Table, strategy_for: Callable[[Table], Strategy]) -> Strategy:
    plain = with_plain_labels(table, for_play=True)
    return strategy_for(table) if plain.table is table else _Renamed(table, plain, strategy_for(plain.table))


class _Renamed(Strategy):
    """Neither side plays an unused label. After one, the game goes on as if all hypotheses had agreed and erred."""

    def __init__(self, table: Table, plain: Plain, inner: Strategy) -> None:
        self._plain, self._inner = plain, inner
        self.horizon, self.loss, self.labels, self.hypotheses = table.horizon, table.loss, table.labels, table.source
        self.start, self.bits, self.is_exact = inner.start, inner.bits, inner.is_exact
        self.knows_every_move = inner.knows_every_move
        given, own = table.source.contexts, plain.table.source.contexts
        self._own, self._given, self._agreed = dict(zip(given, own)), dict(zip(own, given)), own[-1]
        self._source = table.source

    def contexts(self, position: Position) -> Sequence[Context]:
        return [self._given[x] for x in self._inner.contexts(position) if x in self._given]

    def context(self, position: Position, given: Context) -> Context:
        name = self._source.contexts[self._source.position(given)]
        return self._given[self._inner.context(position, self._own[name])]

    def laws(self, position: Position) -> Sequence[Mapping[Context, fmpq]] | None:
        return self._inner.laws(position)

    def representative(self, context: Context) -> Context:
        return self._given[self._inner.representative(self._own[context])]

    def _by_label(self, parts: Sequence[Part], unused: Callable[[], Part]) -> list[Part]:
        if not self._plain.used:
            return list(parts)
        known, other = dict(zip(self._plain.used, parts)), unused()
        return [known.get(label, other) for label in range(self.labels)]

    def play(self, position: Position, context: Context) -> Played:
        play = self._inner.remembered_play
        (value, prediction, law), children = play(position, self._own[context])
        solved = Round(self._plain.factor * value, self._by_label(prediction, fmpq), self._by_label(law, fmpq))
        return solved, self._by_label(children, lambda: play(position, self._agreed)[1][1])

    def best_context(self, position: Position) -> tuple[Context, Played]:
        if self.knows_every_move:
            return super().best_context(position)
        context = self._given[self._inner.best_context(position)[0]]
        return context, self.remembered_play(position, context)

    def outlook(self, position: Position, context: Context) -> Sequence[Outlook | None] | None:
        if not (known := self._inner.outlook(position, self._own[context])):
            return None
        plain, labels = self._plain, self._by_label(known, lambda: self._inner.outlook(position, self._agreed)[1])  # type: ignore[index]
        return [own and Outlook(plain.scaled(own.bounds), own.booked and plain.factor * own.booked) for own in labels]
