"""Which moves are optimal in how many states."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

from exactreg.display import html_table
from exactreg.engine.explore import Explorer
from exactreg.errors import InvalidInput
from exactreg.games.cumulative_game import shown_state
from exactreg.games.positions.cursor import Cursor, Reading
from exactreg.games.positions.text import text_table
from exactreg.games.protocol import Geometric, State
from exactreg.games.ranks import Ranks, is_experts_game, up_to_order
from exactreg.games.solution import Solution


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

    walk = Explorer(
        key(start.state, start.left), "summarising the strategy", by_round=start.left is not None, state_bytes=3000
    )
    waiting, best, played = {0: start}, list[set[Any]](), list[bool]()
    following: dict[Any, dict[int, list[int]]] = defaultdict(dict)  # by move and state
    for number, _ in enumerate(walk.until(float("inf") if start.left is None else start.left)):
        cursor = waiting.pop(number)
        played.append(bool(cursor.contexts))
        optimal, own = set(cursor.best_moves if cursor.contexts else ()), contexts(cursor)
        best.append({move for move, x in own.items() if x in optimal})
        for move, x in own.items():
            following[move][number] = targets = []
            for label, step in enumerate(rules.outcomes(cursor.state, x) if cursor.left != 1 else ()):
                if step is not None:
                    targets.append(target := walk.number(key(step.next_state, cursor.left and cursor.left - 1)))
                    if target > number and target not in waiting:
                        waiting[target] = cursor.children(x)[label][1]
    counted, moves = Counter(move for own in best for move in own), {}
    for move, edges in following.items():
        own_walk, reached = Explorer(0, "following a move", by_round=False), []
        for _, state in own_walk.until(float("inf")):
            reached += [state] * played[state]
            for target in edges.get(state, ()):
                own_walk.number(target)
        moves[move] = Counts(counted[move], len(reached), sum(move in best[state] for state in reached))
    return Summary(sum(played), dict(sorted(moves.items(), key=lambda item: -item[1].optimal)), bool(ranks))
