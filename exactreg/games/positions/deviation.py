"""Where a given learner or adversary first fails to play optimally."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from exactreg.engine.explore import Explorer
from exactreg.errors import InvalidInput
from exactreg.games.given_adversaries import AdversaryLike, ByRank, Move, chances_of, forbidden_label, player_of
from exactreg.games.learner_states import History, LearnerStates, Origin, history_to
from exactreg.games.positions.cursor import Cursor, Reading
from exactreg.games.positions.position import Position
from exactreg.games.positions.text import plain_text
from exactreg.games.protocol import GameContext
from exactreg.games.ranks import is_experts_game, up_to_order
from exactreg.games.solution import Solution
from exactreg.games.strategy import combined, highest, mean_of
from exactreg.numbers.reading import as_fmpq, as_fraction, read_count
from exactreg.numbers.value import INFINITY, Value
from exactreg.problem.cells import cell_of
from exactreg.problem.learner import Learner, LearnerLike, as_learner
from exactreg.problem.losses.scoring import Bounds

Choice = Any  # a prediction, a law of the label or a tuple of moves, as `Deviation` says


@dataclass(frozen=True, repr=False)
class Deviation:
    """A round that a player does not play optimally. It prints as a sentence.

    Attributes
    ----------
    player : str
        "learner" or "adversary".
    history : tuple of (context, label)
        The rounds before it; `round` is their number.
    position : Position
        Where that history leads. `losses`, `state` and `rounds_left` are the position's.
    context
        The context shown, or the law from which the adversary draws it.
    played, best
        A learner's prediction, and the optimal one; or an adversary's law of the label, and the best moves.
    value, best_value : Value
        Of the rest of the game after each, with optimal play from then on.

    Examples
    --------
    >>> solution = xr.minimax_regret(xr.classes.cube(1), 1, loss="absolute")
    >>> found = solution.first_deviation(lambda history, x: "1/4")
    >>> print(found.round, found.best, found.value, found.best_value)
    0 1/2 3/4 1/2
    """

    player: str
    history: History
    position: Position
    context: GameContext
    played: Choice
    value: Value
    best: Choice
    best_value: Value

    round = property(lambda self: len(self.history))
    losses = property(lambda self: self.position.losses)
    state = property(lambda self: self.position.state)
    rounds_left = property(lambda self: self.position.rounds_left)

    def __repr__(self) -> str:
        position, context, played = self.position, plain_text(self.context), plain_text(self.played)
        if self.player == "learner":
            did = f"at context {context} the learner predicts {played}, which allows {self.value}"
            return f"At {position.describe()}, {did}; {plain_text(self.best)} allows only {self.best_value}."
        if isinstance(self.context, dict):
            did = f"draws the context from {context}"
        else:
            did = f"shows {position.move_text(self.context)} with the law {played} for the label"
        best = f"{position.move_text(self.best[0])} forces {self.best_value}"
        return f"At {position.describe()}, the adversary {did}, which forces {self.value}; {best}."


class _Fault(NamedTuple):
    context: GameContext
    played: Choice
    value: Value


# From a player's node and a position: a fault, or else each next context and label, with the node that follows.
Visit = Callable[[Any, Cursor, bool], Iterator[_Fault | tuple[Any, int, Hashable, Cursor]]]


def first_deviation(solution: Solution, player: LearnerLike | AdversaryLike, rounds: int | None) -> Deviation | None:
    reading = Reading.of(solution)
    rules, most = reading.rules, reading.strategy.horizon
    if rounds is None and not isinstance(reading.horizon, int):
        raise InvalidInput("this game has no fixed horizon, so say for how many rounds to follow the player")
    last = read_count(most if rounds is None else rounds, "rounds")
    if most is not None and last > most:
        raise InvalidInput(f"the game was solved for {most} rounds, not {last}")
    is_learner = isinstance(player, Learner) or (callable(player) and not _takes_one_argument(player))
    first, visit = (_learner if is_learner else _adversary)(reading, player)  # type: ignore[arg-type]
    is_symmetric = isinstance(player, ByRank) and is_experts_game(rules)

    def key(node: Hashable, cursor: Cursor) -> Hashable:
        return up_to_order(rules, cursor.state, cursor.left) if is_symmetric else (node, cursor.state)

    walk = Explorer(key(first, start := reading.start()), "following the player", state_bytes=1000)
    waiting: dict[int, tuple[Hashable, Cursor]] = {0: (first, start)}
    origins: list[Origin] = [(0, None, 0)]
    for number, (t, _) in enumerate(walk.until(last)):
        node, cursor = waiting.pop(number)
        for found in visit(node, cursor, t + 1 == last) if cursor.contexts else ():
            if isinstance(found, _Fault):
                return _deviation(cursor, history_to(number, origins), found, is_learner)
            context, label, later, child = found
            if walk.number(key(later, child)) == len(origins):
                waiting[len(origins)] = later, child
                origins.append((number, context, label))
    return None


def _takes_one_argument(function: Callable[..., object]) -> bool:
    try:
        inspect.signature(function).bind(())
    except TypeError:
        return False
    return True


def _deviation(cursor: Cursor, history: History, fault: _Fault, is_learner: bool) -> Deviation:
    position = Position.after(cursor.reading, cursor, history)
    if is_learner:
        return Deviation(
            "learner", history, position, *fault, position.predict(fault.context), position.moves[fault.context]
        )
    return Deviation("adversary", history, position, *fault, position.best_moves, cursor.reading.value(cursor.best))


def _learner(reading: Reading, given: LearnerLike) -> tuple[Hashable, Visit]:
    rules = reading.rules
    horizon = reading.horizon if isinstance(reading.horizon, int) else None
    learners = LearnerStates(as_learner(given, rules.actions, horizon), rules.actions)

    def visit(node: int, cursor: Cursor, is_last: bool) -> Iterator[_Fault | tuple[Any, int, Hashable, Cursor]]:
        for context in cursor.contexts:
            following = cursor.following(context)
            paid = learners.scores(node, context, following, rules.loss)
            worst = None
            if not any(score is INFINITY for score in paid):
                ends = zip(map(reading.enclose, paid), following.values())
                worst = highest([combined(reading.scoring, *pair) for pair in ends])
            if worst is None or worst[0] > cursor.moves[context][1]:
                predicted = learners.learners[node].predict(context)
                yield _Fault(context, predicted, INFINITY if worst is None else reading.value(worst))
            for label, (_, child) in () if is_last else cursor.children(context).items():
                yield context, label, learners.after(node, context, rules.label(label)), child

    return 0, visit


def _adversary(reading: Reading, given: AdversaryLike) -> tuple[Hashable, Visit]:
    player = player_of(given, reading.rules)

    def visit(node: Hashable, cursor: Cursor, is_last: bool) -> Iterator[_Fault | tuple[Any, int, Hashable, Cursor]]:
        moves = [
            own._replace(context=cursor.context(own.context)) for own in player.moves(node, cursor.state, cursor.left)
        ]
        drawn = {move.context: move.chance for move in moves}
        if cursor.laws and drawn not in cursor.laws:
            raise InvalidInput(f"the context is drawn here, and {plain_text(drawn)} is none of its laws")
        scores = [_forced(cursor, move, node) for move in moves]
        forced = mean_of([move.chance for move in moves], scores, reading.scoring, reading.bits)
        if forced[1] < cursor.best[0]:
            laws = {move.context: cell_of([Fraction(*ratio) for ratio in move.law]) for move in moves}
            if cursor.laws or len(moves) > 1:
                yield _Fault({x: as_fraction(p) for x, p in drawn.items()}, laws, reading.value(forced))
            yield _Fault(moves[0].context, laws[moves[0].context], reading.value(forced))
        for move in () if is_last else moves:
            children = cursor.children(move.context)
            for label, _ in chances_of(move.law):
                yield move.context, label, move.children[label], children[label][1]

    return player.start, visit


def _forced(cursor: Cursor, move: Move, node: Hashable) -> Bounds:
    """The score of the best reply to a context and a law of its label, with optimal play from then on."""
    reading, following, chances = cursor.reading, cursor.following(move.context), chances_of(move.law)
    loss = reading.rules.loss
    for label, _ in chances:
        if label not in following:
            raise forbidden_label(node, label)
    if not loss.randomises:  # the adversary then answers the prediction, so only its context can be wrong
        return cursor.moves[move.context]
    scoring, terms = reading.scoring, loss.risk_terms([Fraction(*p) for p in move.law])
    risk = mean_of([as_fmpq(p) for _, p in terms], [reading.enclose(own) for own, _ in terms], scoring, reading.bits)
    later = mean_of([p for _, p in chances], [following[label] for label, _ in chances], scoring, reading.bits)
    return combined(scoring, risk, later)
