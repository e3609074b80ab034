"""Optimal play in any game, read off the values of its positions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import fmpq

from exactreg.errors import InvalidInput
from exactreg.games.adversary_graphs import Play, Shown, adversary_graph
from exactreg.games.protocol import GameContext
from exactreg.numbers.reading import as_fraction
from exactreg.problem.cells import Cell, cell_of
from exactreg.problem.learner import Learner, read_label
from exactreg.problem.losses import LossFunction, Round
from exactreg.problem.losses.scoring import Bounds, Scoring
from exactreg.problem.sequential_class import Hypotheses

if TYPE_CHECKING:
    from networkx import DiGraph

Position = Any  # hashable; it holds the round, if the values depend on it
Played = tuple[Round, Sequence[Position | None]]  # a round's solution, and the position after each allowed label
_MEAN_BITS = 256


class Outlook(NamedTuple):
    """What a method knows of one label of a round."""

    bounds: Bounds  # proved, on the score of the label's payoff and of all that follows
    # If the method splits the payoffs among the rounds in its own way: the score that it books for this one.
    booked: fmpq | None = None


def combined(scoring: Scoring, first: Bounds, second: Bounds) -> Bounds:
    return scoring.combine(first[0], second[0]), scoring.combine(first[1], second[1])


def highest(options: Sequence[Bounds]) -> Bounds:
    lows, highs = zip(*options)
    return max(lows), max(highs)


def mean_of(chances: Sequence[fmpq], scores: Sequence[Bounds], scoring: Scoring, bits: int) -> Bounds:
    if len(chances) == 1:
        return scores[0]
    lows, highs = zip(*scores)
    return scoring.mean(chances, lows, bits)[0], scoring.mean(chances, highs, bits)[1]


def options_of(
    moves: Mapping[GameContext, Bounds], laws: Sequence[Mapping[GameContext, fmpq]] | None, scoring: Scoring, bits: int
) -> list[Bounds]:
    """The scores among which the adversary picks: of each context or, if the context is drawn, of each law."""
    if not laws:
        return list(moves.values())
    return [mean_of(list(law.values()), [moves[x] for x in law], scoring, bits) for law in laws]


class Strategy(ABC):
    """A method's values, as the solution of any round."""

    start: Position
    horizon: int | None
    loss: LossFunction
    labels: int
    hypotheses: Hypotheses | None = None  # if the game is against a class
    bits: int | None = None  # to which the values are right, unless they are exact
    # Whether `play` gives the exact score still to come. None means that it does if it gives the game's exact value.
    is_exact: bool | None = None
    knows_every_move = True  # or else the value of a move other than the best may cost a search of its own

    @abstractmethod
    def contexts(self, position: Position) -> Sequence[GameContext]:
        """Those that the adversary needs, in the order in which it prefers them if they tie. Empty at the end."""

    @abstractmethod
    def context(self, position: Position, given: GameContext) -> GameContext:
        """The context that a user means, or an error if it may not be shown."""

    @abstractmethod
    def play(self, position: Position, context: GameContext) -> Played: ...

    @cached_property
    def remembered_play(self) -> Callable[[Position, GameContext], Played]:
        """A learner asks for one round several times."""
        return lru_cache(4096)(self.play)

    def __getstate__(self) -> dict[str, object]:
        return {name: part for name, part in vars(self).items() if name != "remembered_play"}

    def laws(self, position: Position) -> Sequence[Mapping[GameContext, fmpq]] | None:
        """If the context is drawn: the laws among which the adversary picks."""
        return None

    def best_context(self, position: Position) -> tuple[GameContext, Played]:
        played = ((x, self.remembered_play(position, x)) for x in self.contexts(position))
        return max(played, key=lambda pair: pair[1][0].value)

    def outlook(self, position: Position, context: GameContext) -> Sequence[Outlook | None] | None:
        """By label, with None for a forbidden one. Without it, inexact values are found again from the rules."""
        return None

    def unscaled(self, value: fmpq) -> fmpq:
        """If the strategy `is_exact`: the score that a value from `play` stands for."""
        return value

    def representative(self, context: GameContext) -> GameContext:
        """A context that has the same value as this one in every position."""
        return context

    def learner(self) -> Learner:
        return OptimalLearner(self, self.start, 0)

    def adversary(self) -> DiGraph:
        return adversary_graph(self.start, self.horizon, self.best_play)

    def noted_adversary(
        self, noted: Callable[[Position, Play], Play], notes: Callable[[int, Position], Mapping[str, object]]
    ) -> DiGraph:
        """`noted` adds attributes to each move, and `notes` gives those of each position."""
        return adversary_graph(self.start, self.horizon, lambda t, own: noted(own, self.best_play(t, own)), notes)

    def best_play(self, t: int, position: Position) -> Play:
        """What the optimal adversary does in round t."""
        if not self.contexts(position):
            return None
        if not (laws := self.laws(position)):
            return self.shown(*self.best_context(position))
        played = {x: self.remembered_play(position, x) for x in {x for law in laws for x in law}}

        def mean(law: Mapping[GameContext, fmpq]) -> fmpq:
            return self.loss.scoring.mean(list(law.values()), [played[x][0].value for x in law], _MEAN_BITS)[0]

        best = max(laws, key=mean) if len(laws) > 1 else laws[0]
        return [(as_fraction(chance), self.shown(x, played[x])) for x, chance in best.items() if chance]

    def shown(self, context: GameContext, played: Played) -> Shown:
        # A label of probability 0 stays, as the reply to other learners, unless every hypothesis rules it out.
        solved, children = played
        edges = {
            label: (as_fraction(chance), child)
            for label, (chance, child) in enumerate(zip(solved.law, children))
            if child is not None and (chance or not self.loss.scoring.multiplies)
        }
        return Shown(context, edges)


@dataclass(frozen=True)
class OptimalLearner(Learner):
    """Plays the rest of the game optimally after every history. Equal positions give equal learners."""

    strategy: Strategy
    position: Hashable
    round: int  # stays 0 if the game has no horizon

    @property
    def hypotheses(self) -> Hypotheses | None:
        return self.strategy.hypotheses

    def _play(self, context: GameContext) -> Played:
        if self.round == self.strategy.horizon:
            raise InvalidInput(f"this learner is for {self.round} rounds, and all have been played")
        return self.strategy.remembered_play(self.position, self.strategy.context(self.position, context))

    def predict(self, context: GameContext) -> Cell:
        """For a context, by name or position: the probability of label 1, or with more labels the whole law."""
        return cell_of([as_fraction(p) for p in self._play(context)[0].prediction])

    def after(self, context: GameContext, label: int) -> OptimalLearner:
        """The learner that has also seen this round. This one does not change."""
        if (position := self._play(context)[1][read_label(label, self.strategy.labels)]) is None:
            raise InvalidInput(f"the rules forbid the label {label} at the context {context!r} here")
        return OptimalLearner(self.strategy, position, self.round + (self.strategy.horizon is not None))

    def __repr__(self) -> str:
        rounds = "" if self.strategy.horizon is None else f" after {self.round} of {self.strategy.horizon} rounds"
        return f"<optimal learner{rounds}>"
