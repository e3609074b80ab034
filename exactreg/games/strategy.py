"""Optimal play, read off the values of all states."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from exactreg.engine.arithmetic.floating import Floats
from exactreg.engine.graphs.layers import Place
from exactreg.engine.replay import Replay, replay_bytes
from exactreg.engine.sweep import Arithmetic
from exactreg.games.game import Game, Plan
from exactreg.games.logarithmic import LogGame
from exactreg.numbers.reading import as_fraction
from exactreg.problem.losses import LOG, Round
from exactreg.resources import checkpoint, reserve

_NODE_BYTES = 1500


class Position(NamedTuple):
    round: int
    phase: int
    place: Place | None  # None at the start


class Strategy:
    def __init__(self, game: Game, bits: int | None) -> None:
        self.game, self._bits = game.rounded_for(bits), bits
        self.play, self._round = lru_cache(4096)(self._play), lru_cache(4096)(self._solve_round)

    def __reduce__(self) -> tuple[Any, ...]:
        return Strategy, (self.game, self._bits)

    @cached_property
    def _solved(self) -> tuple[Plan, Arithmetic, Replay] | None:
        if (plan := self.game.strategy_plan()) is None:
            return None
        arithmetic = plan.arithmetic(self._bits)
        self.game.admit("a strategy for the game", plan.graph, arithmetic, replay_bytes)
        return plan, arithmetic, Replay(plan.graph, arithmetic)

    def _play(self, position: Position, context: int) -> tuple[Round, list[Position]]:
        """The solution of the round in which a context is shown, and the position after each label."""
        game, (t, phase, place) = self.game, position
        move = game.move_of[game.schedule.column(phase, context)]
        phases = [game.schedule.following(phase, context, label) for label in range(game.labels)]
        if self._solved is None:
            solution, places = self._by_types(t, place, move)
        else:
            graph, vectors, _ = self._solved[0]
            start = place or graph.origin()
            places, shifts = zip(*(graph.follow(t, start, *edge) for edge in zip(vectors[move], phases)))
            solution = self._round(t + 1, *((reached.state, *shift) for reached, shift in zip(places, shifts)))
        return solution, [Position(t + 1, *following) for following in zip(phases, places)]

    def _solve_round(self, t: int, *edges: tuple[int, ...]) -> Round:
        """From each label's state and shift. Many positions share them, where the graph has merged by symmetry."""
        assert self._solved
        game, (_, arithmetic, layers) = self.game, self._solved
        values = ((arithmetic.read(layers[t][state], game.horizon - t), shift) for state, *shift in edges)
        return game.loss.solve_round([game.continuation(*value) for value in values])

    @cached_property
    def _floats(self) -> Floats:
        assert isinstance(self.game, LogGame)
        return self.game.floats_for_types(self._bits)

    def _by_types(self, t: int, place: Place | None, move: int) -> tuple[Round, Sequence[Place]]:
        """A place is how often each move has had each label."""
        game = self.game
        assert isinstance(game, LogGame)
        before = place.key if place else (0,) * (len(game.move_of) * game.labels)
        cells = range(move * game.labels, (move + 1) * game.labels)
        counts = [(*before[:cell], before[cell] + 1, *before[cell + 1 :]) for cell in cells]
        return LOG.solve_round(game.sums_after(t + 1, counts, self._floats)), [Place(0, own) for own in counts]

    def best_rounds(self) -> Iterator[tuple[Position, int, Round, list[Position]]]:
        """Round by round, each position that the optimal adversary reaches, its context, and what `play` gives."""
        game, seen = self.game, 0
        level = [Position(0, 0, None)]
        contexts = game.schedule.columns
        free = (
            [contexts[move] for move in game.needed_moves(every_context=True)] if game.is_free and game.horizon else []
        )
        free.sort(key=lambda context: game.wasteful[game.move_of[context]])
        for t in range(game.horizon):
            below: dict[Position, None] = {}
            reserve(_NODE_BYTES * (seen := seen + len(level)), "the adversary's graph", f"it fits up to round {t}")
            for position in level:
                checkpoint("drawing the adversary", t, game.horizon)
                options = ((self._play(position, x), x) for x in free or game.schedule.offers(position.phase))
                (solution, children), context = max(options, key=lambda option: option[0][0].value)
                yield position, context, solution, children
                below.update((child, None) for child, p in zip(children, solution.law) if p or game.loss != LOG)
            level = list(below)

    def adversary(self) -> Any:
        import networkx as nx

        graph = nx.DiGraph(root=0)
        graph.add_node(0, context=None, round=0)
        nodes_of = {Position(0, 0, None): [0]}
        for position, context, solution, children in self.best_rounds():
            nodes = nodes_of.pop(position)
            for node in nodes:
                graph.nodes[node]["context"] = self.game.source.contexts[context]
            for label, (child, probability) in enumerate(zip(children, solution.law)):
                if not probability and self.game.loss == LOG:
                    continue
                # A DiGraph holds one edge for a pair of nodes, so a state that two labels lead to stands twice.
                copies, wanted = nodes_of.setdefault(child, []), children[:label].count(child)
                while len(copies) <= wanted:
                    copies.append(len(graph))
                    graph.add_node(copies[-1], context=None, round=child.round)
                for node in nodes:
                    graph.add_edge(node, copies[wanted], label=label, probability=as_fraction(probability))
        return graph
