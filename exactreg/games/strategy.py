"""Optimal play, read off the values of all states."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from exactreg.engine.graphs.layers import Place
from exactreg.engine.replay import Replay, replay_bytes
from exactreg.engine.sweep import Arithmetic
from exactreg.errors import InvalidInput, brief
from exactreg.games.game import Game, Plan
from exactreg.numbers.reading import as_fraction
from exactreg.problem.cells import Cell, cell_of
from exactreg.problem.learner import Learner, read_label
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
        self.play = lru_cache(maxsize=4096)(self._play)

    def __reduce__(self) -> tuple[Any, ...]:
        return Strategy, (self.game, self._bits)

    @cached_property
    def solved(self) -> tuple[Plan, Arithmetic, Replay]:
        plan = self.game.plan(every_context=True)
        arithmetic = plan.arithmetic(self._bits)
        self.game.admit("a strategy for the game", plan.graph, arithmetic, replay_bytes)
        return plan, arithmetic, Replay(plan.graph, arithmetic)

    def _play(self, position: Position, context: int) -> tuple[Round, list[Position]]:
        """The solution of the round in which a context is shown, and the position after each label."""
        (graph, vectors, _), arithmetic, layers = self.solved
        game, (t, phase, place) = self.game, position
        following, positions = [], []
        for label, vector in enumerate(vectors[game.move_of[game.schedule.column(phase, context)]]):
            next_phase = game.schedule.following(phase, context, label)
            reached, shift = graph.follow(t, place or graph.origin(), vector, next_phase)
            following.append(
                game.continuation(arithmetic.read(layers[t + 1][reached.state], game.horizon - t - 1), shift)
            )
            positions.append(Position(t + 1, next_phase, reached))
        return game.loss.solve_round(following), positions

    def learner(self) -> OptimalLearner:
        return OptimalLearner(self, Position(0, 0, None))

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


@dataclass(frozen=True)
class OptimalLearner(Learner):
    """Plays the rest of the game optimally after every history. Equal states give equal learners."""

    strategy: Strategy
    position: Position

    def _round(self, context: Any) -> tuple[Round, list[Position]]:
        game = self.strategy.game
        column = game.source.position(context)
        if self.position.round == game.horizon:
            raise InvalidInput(f"this learner is for {game.horizon} rounds, and all have been played")
        if not game.is_free and column not in (offers := game.schedule.offers(self.position.phase)):
            expected = " or ".join(brief(game.source.contexts[x]) for x in offers)
            raise InvalidInput(f"round {self.position.round + 1} has the context {expected}, not {brief(context)}")
        return self.strategy.play(self.position, column)

    def predict(self, context: Any) -> Cell:
        """For a context, by name or position: the probability of label 1, or with more labels the whole law."""
        return cell_of([as_fraction(p) for p in self._round(context)[0].prediction])

    def after(self, context: Any, label: int) -> OptimalLearner:
        """The learner that has also seen this round. This one does not change."""
        return OptimalLearner(self.strategy, self._round(context)[1][read_label(label, self.strategy.game.labels)])

    def __repr__(self) -> str:
        return f"<optimal learner after {self.position.round} of {self.strategy.game.horizon} rounds>"
