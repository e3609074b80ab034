"""Any position of a solved game."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property

from exactreg.display import html_table
from exactreg.errors import InvalidInput, brief
from exactreg.games.cumulative_game import CumulativeGame, shown_state
from exactreg.games.learner_states import History
from exactreg.games.positions.cursor import Cursor, Reading
from exactreg.games.positions.from_losses import at_losses, read_losses
from exactreg.games.positions.text import place_text, plain_text, text_table
from exactreg.games.positions.views import Restarted
from exactreg.games.protocol import GameContext, Geometric
from exactreg.games.ranks import Ranks, has_ranks, read_ranks
from exactreg.games.regret_game import RegretGame
from exactreg.games.solution import Solution
from exactreg.numbers.reading import NumberLike, as_fraction, read_count
from exactreg.numbers.value import Value
from exactreg.problem.cells import Cell, cell_of
from exactreg.problem.learner import read_label
from exactreg.problem.losses.scoring import Score


def best_moves(cursor: Cursor) -> tuple[GameContext, ...]:
    if not cursor.contexts:
        return ()
    return tuple({x: as_fraction(p) for x, p in move.items()} if cursor.laws else move for move in cursor.best_moves)


def prediction(cursor: Cursor, context: GameContext) -> Cell:
    played = cursor.reading.strategy.remembered_play(cursor.position, context)[0]
    return cell_of([as_fraction(p) for p in played.prediction])


class Position:
    """A position between two rounds. It prints as a table of its moves.

    Attributes
    ----------
    value : Value
        Of the rest of the game.
    moves : dict
        For each context, the value if it is shown now.
    best_moves : tuple
        The contexts that attain the value or, if the context is drawn, the laws. Where values are enclosures, they are
        those that are not proved worse.
    losses : tuple or None
        The cumulative losses, in a game against a class.
    state : hashable
        Against a class, each loss less the least.
    rounds_left : int or None
        None if the game has no fixed horizon.

    Examples
    --------
    >>> position = xr.minimax_regret(xr.classes.experts(2), 3, loss="absolute").at(history=[(1, 0)])
    >>> position.losses, position.value, position.best_moves
    ((0, 1), Value(1/4), (1, 2))
    """

    def __init__(self, reading: Reading, cursor: Cursor, losses: tuple[Score, ...] | None, state: Hashable) -> None:
        self._rules, self._cursor, self.losses, self.state = reading.rules, cursor, losses, state
        self.rounds_left, self.best_moves = cursor.left, best_moves(cursor)
        self.value = cursor.reading.value(cursor.bounds)
        self.moves = {x: cursor.reading.value(bounds) for x, bounds in cursor.moves.items()}

    @classmethod
    def after(cls, reading: Reading, cursor: Cursor, history: History) -> Position:
        rules, losses = reading.rules, None
        if isinstance(rules, RegretGame):
            totals = (game := CumulativeGame(rules.hypotheses, rules.loss)).start
            for context, label in history:
                totals = game.after(totals, context, label)
            losses = game.losses(totals)
        return cls(reading, cursor, losses, shown_state(rules, cursor.state))

    def predict(self, context: GameContext) -> Cell:
        """The optimal prediction at a context.

        Parameters
        ----------
        context : int or str
            A context that may be shown now.

        Returns
        -------
        Fraction or tuple
            The probability of label 1, or with more labels the whole law.

        Examples
        --------
        >>> xr.minimax_regret(xr.classes.cube(1), 2, loss="absolute").at().predict(0)
        Fraction(1, 2)
        """
        return prediction(self._cursor, self._cursor.context(context))

    @cached_property
    def _ranks(self) -> Ranks:
        return Ranks(self._rules)

    def by_rank(self, ranks: Iterable[int]) -> Value:
        """The value if, in a binary class, these ranks advise together now. Rank 1 has the least loss.

        Parameters
        ----------
        ranks : list of int
            The places of some hypotheses, in order of cumulative loss.

        Returns
        -------
        Value

        Examples
        --------
        >>> xr.minimax_regret(xr.classes.experts(2), 1, loss="absolute").at().by_rank([1])
        Value(1/2)
        """
        return self.moves[self._cursor.context(self._ranks.context(self.losses or (), read_ranks(ranks)))]

    def ranks(self, context: GameContext) -> tuple[int, ...]:
        """The ranks that advise as the leader does at a context of a binary class.

        Parameters
        ----------
        context : int or str
            A context that may be shown now.

        Returns
        -------
        tuple of int
            Rank 1 has the least loss.

        Examples
        --------
        >>> xr.minimax_regret(xr.classes.experts(2), 1, loss="absolute").at().ranks(0)
        (1, 2)
        """
        return self._ranks.with_the_leader(self.losses or (), context)

    def describe(self) -> str:
        """Where the game stands, in words.

        Returns
        -------
        str
        """
        return place_text(self.losses, self.state, self.rounds_left)

    def move_text(self, move: GameContext) -> str:
        """One of `moves` or `best_moves`, in words.

        Parameters
        ----------
        move : context or dict
            A context, or a law of the context.

        Returns
        -------
        str

        Examples
        --------
        >>> xr.minimax_regret(xr.classes.experts(2), 1, loss="absolute").at().move_text(1)
        'context 1 (ranks 1)'
        """
        if isinstance(move, dict):
            return f"the law {plain_text(move)}"
        ranks = f" (ranks {','.join(map(str, self.ranks(move)))})" if has_ranks(self._rules) else ""
        return f"context {move}{ranks}"

    def table(self) -> tuple[list[str], list[list[str]]]:
        """The moves, as the text of a table.

        Returns
        -------
        headings : list of str
        rows : list of lists of str
            One for each move.
        """
        ranked, is_picked = has_ranks(self._rules), not self._cursor.laws
        head = ["context", *["advice", "ranks with the leader"] * ranked, "value", "prediction", *["best"] * is_picked]
        rows = []
        for x, value in self.moves.items():
            advice = [self._ranks.advice(x), ",".join(map(str, self.ranks(x)))] if ranked else []
            mark = ["yes" if x in self.best_moves else ""] * is_picked
            rows.append([str(x), *advice, str(value), plain_text(self.predict(x)), *mark])
        return head, rows

    def __repr__(self) -> str:
        return f"<Position: the value at {self.describe()} is {self.value}>"

    def _caption(self) -> str:
        return f"At {self.describe()}, the value is {self.value}."

    def __str__(self) -> str:
        return self._caption() + (f"\n{text_table(*self.table())}" if self.moves else "")

    def _repr_html_(self) -> str:
        return html_table(*self.table(), self._caption())


def position_of(
    solution: Solution,
    losses: Iterable[NumberLike] | None,
    history: Iterable[tuple[GameContext, int]] | None,
    state: Hashable | None,
    rounds_left: int | None,
) -> Position:
    if sum(given is not None for given in (losses, history, state)) > 1:
        raise InvalidInput("give just one of losses, history and state")
    reading = Reading.of(solution)
    rules = reading.rules
    if losses is None and state is None and (history is not None or rounds_left is None):
        if rounds_left is not None:
            raise InvalidInput("a history says how many rounds are left, so leave rounds_left out")
        return _after(reading, () if history is None else history)
    if isinstance(reading.horizon, int) != (rounds_left is not None):
        advice = "give rounds_left too" if rounds_left is None else "it has no fixed horizon, so leave rounds_left out"
        raise InvalidInput(f"for a position of this game, {advice}")
    left = None if rounds_left is None else read_count(rounds_left, "rounds_left")
    if isinstance(rules, RegretGame):
        given = losses if state is None else state
        read = read_losses(rules, [0] * len(rules.hypotheses) if given is None else given)
        return Position(reading, *at_losses(reading, rules, read, left))
    if losses is not None:
        raise InvalidInput("this game is not against a class, so give its position as state= or history=")
    if not isinstance(state, Hashable):
        raise InvalidInput(f"the state {brief(state)} cannot be hashed; use tuples in place of lists")
    state = rules.start if state is None else state
    return Position(reading, reading.restarted(Restarted(rules, state), left), None, state)


def _after(reading: Reading, history: Iterable[tuple[GameContext, int]]) -> Position:
    if isinstance(history, str) or not isinstance(history, Iterable):
        raise InvalidInput(f"a history is a list of (context, label), not {brief(history)}")
    rules, cursor, played = reading.rules, reading.start(), list[tuple[GameContext, int]]()
    # Towards the cut-off of a geometric game the enclosures widen, so after a long history it is solved again.
    state, history = cursor.state, list(history)
    restarts = isinstance(reading.horizon, Geometric) and 8 * len(history) > (reading.strategy.horizon or 0)
    for pair in history:
        try:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise InvalidInput(f"{brief(pair)} is not (context, label)")
            context = rules.context(state, pair[0]) if restarts else cursor.context(pair[0])
            if (step := rules.outcomes(state, context)[label := read_label(pair[1], rules.labels)]) is None:
                raise InvalidInput(f"the rules forbid the label {label}, or every hypothesis rules it out")
        except InvalidInput as error:
            raise InvalidInput(f"in round {len(played) + 1} of the history: {error}") from None
        state = step.next_state
        cursor = cursor if restarts else cursor.children(context)[label][1]
        played.append((context, label))
    if restarts:
        cursor = reading.restarted(Restarted(rules, state), None)
    return Position.after(reading, cursor, tuple(played))
