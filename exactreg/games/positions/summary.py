"""Which moves are optimal in how many states."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

from flint import fmpq

from exactreg.display import html_table
from exactreg.engine.explore import Explorer, induct
from exactreg.errors import InvalidInput
from exactreg.games.cumulative_game import shown_state
from exactreg.games.positions.cursor import Cursor, Reading
from exactreg.games.positions.text import text_table
from exactreg.games.protocol import Geometric, State
from exactreg.games.ranks import Ranks, is_experts_game, up_to_order
from exactreg.games.regret_game import RegretGame
from exactreg.games.solution import Solution
from exactreg.numbers.reading import as_fmpq
from exactreg.problem.losses import LossFunction
from exactreg.problem.losses.scoring import Score

_Edges = dict[Any, list[tuple[Score, int | None]]]  # by move and label: the payoff, and the next state unless it ends


class Counts(NamedTuple):
    optimal: int  # the states in which the move is optimal
    reached: int  # the states that it reaches if it is always played
    optimal_in_reached: int


@dataclass(frozen=True, repr=False)
class Summary:
    """How often each move is optimal. It prints as a table.

    Attributes
    ----------
    states : int
        Those that some history reaches, and in which a round is played; one with other rounds left counts again. For
        binary experts, a state is the sorted gaps to the leader, gaps that can no longer be closed count as equal, and
        the round on which all agree is left out.
    moves : dict
        For each move, most often optimal first: the counts `optimal`, `reached` and `optimal_in_reached`.
    by_ranks : bool
        Whether a move is the tuple of the ranks that advise as the leader does, or else a context.

    Examples
    --------
    >>> summary = xr.minimax_regret(xr.classes.experts(3), 2, loss="absolute").summary()
    >>> summary.states, summary.always_optimal
    (3, ((1,), (1, 3)))
    """

    states: int
    moves: dict[Any, Counts]
    by_ranks: bool

    @property
    def always_optimal(self) -> tuple[Any, ...]:
        """The moves that are optimal in all states that they reach."""
        return tuple(move for move, own in self.moves.items() if 0 < own.reached == own.optimal_in_reached)

    def table(self) -> tuple[list[str], list[list[str]]]:
        """The counts, as the text of a table.

        Returns
        -------
        headings : list of str
        rows : list of lists of str
            One for each move.
        """
        head = ["ranks" if self.by_ranks else "context", "optimal in", "of those it reaches", "always"]
        always = self.always_optimal
        return head, [
            [
                ",".join(map(str, move)) if self.by_ranks else str(move),
                f"{own.optimal} of {self.states}",
                f"{own.optimal_in_reached} of {own.reached}",
                "yes" if move in always else "",
            ]
            for move, own in self.moves.items()
        ]

    def __repr__(self) -> str:
        return text_table(*self.table())

    def _repr_html_(self) -> str:
        return html_table(*self.table())


def _best_moves(loss: LossFunction, edges: _Edges, later: list[tuple[fmpq, set[Any]]]) -> tuple[fmpq, set[Any]]:
    """With the state's value."""
    values = {
        move: loss.round_value([as_fmpq(score) + (0 if to is None else later[to][0]) for score, to in labels])
        for move, labels in edges.items()
    }
    most = max(values.values(), default=fmpq())
    return most, {move for move, value in values.items() if value == most}


def summary_of(solution: Solution) -> Summary:
    reading = Reading.of(solution)
    rules, start = reading.rules, reading.start()
    if rules.draws:
        raise InvalidInput("a summary counts the adversary's contexts, and in this game they are drawn")
    if isinstance(reading.horizon, Geometric):
        raise InvalidInput("a summary needs a fixed horizon or an unlimited game; read a geometric game with at()")
    ranks = Ranks(rules) if is_experts_game(rules) else None
    others = range(2, len(rules.start[2]) + 1) if ranks else range(0)
    splits = [(1, *rest) for size in range(len(others)) for rest in combinations(others, size)]

    def key(state: State, left: int | None) -> Hashable:
        return up_to_order(rules, state, left) if ranks else state

    def contexts(cursor: Cursor) -> dict[Any, Any]:
        if not ranks:
            return {x: x for x in cursor.contexts}
        return {split: ranks.context(shown_state(rules, cursor.state), split) for split in splits}

    # Every edge is listed here anyway, and adding up exact losses along them is quicker than asking the strategy.
    adds_up = reading.is_exact and start.left and isinstance(rules, RegretGame) and not reading.scoring.multiplies
    walk = Explorer(
        key(start.state, start.left), "summarising the strategy", by_round=start.left is not None, state_bytes=5000
    )
    waiting, best, played, rounds = {0: start}, list[set[Any]](), list[bool](), list[_Edges]()
    for number, _ in enumerate(walk.until(float("inf") if start.left is None else start.left)):
        cursor, edges = waiting.pop(number), _Edges()
        own, left = contexts(cursor), cursor.left and cursor.left - 1
        for move, x in own.items():
            edges[move] = labels = []
            for label, step in enumerate(rules.outcomes(cursor.state, x)):
                if step is not None:
                    target = None if left == 0 else walk.number(key(step.next_state, left))
                    labels.append((rules.score(step), target))
                    if target and target > number and target not in waiting:
                        unplayed = adds_up and Cursor(reading, step.next_state, left, None, None)
                        waiting[target] = unplayed or cursor.children(x)[label][1]
        played.append(bool(cursor.contexts))
        rounds.append(edges)
        if not adds_up:
            optimal = set(cursor.best_moves if cursor.contexts else ())
            best.append({move for move, x in own.items() if x in optimal})
    if adds_up:
        best = [own for _, own in induct(rounds, partial(_best_moves, rules.loss), "summarising the strategy")]
    counted, moves = Counter(move for own in best for move in own), {}
    for move in dict.fromkeys(move for edges in rounds for move in edges):
        own_walk, reached = Explorer(0, "following a move", by_round=False), []
        for _, state in own_walk.until(float("inf")):
            reached += [state] * played[state]
            for _, target in rounds[state].get(move, ()):
                if target is not None:
                    own_walk.number(target)
        moves[move] = Counts(counted[move], len(reached), sum(move in best[state] for state in reached))
    return Summary(sum(played), dict(sorted(moves.items(), key=lambda item: -item[1].optimal)), bool(ranks))
