"""What every game returns."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from exactreg.errors import InvalidInput, brief
from exactreg.games.protocol import Game, GameContext, Horizon
from exactreg.numbers.result import Result
from exactreg.numbers.value import Value

if TYPE_CHECKING:
    from networkx import DiGraph

    from exactreg.games.given_adversaries import AdversaryLike
    from exactreg.games.posed import Posed
    from exactreg.games.positions.deviation import Deviation
    from exactreg.games.positions.position import Position
    from exactreg.games.positions.summary import Summary
    from exactreg.games.strategy import Strategy
    from exactreg.numbers.piecewise import Piecewise
    from exactreg.numbers.reading import NumberLike
    from exactreg.problem.learner import Learner, LearnerLike
    from exactreg.problem.processes.kinds import Process

Witness = Any  # a graph, a learner, a sequence or a law: the function that solved the game says which


class Later(NamedTuple):
    """What a solution works out only when it is asked for."""

    shorter: Callable[[int], Any] | None = None  # the value, or the solution, at a shorter horizon
    learner: Callable[[], Learner] | None = None
    adversary: Callable[[], DiGraph] | None = None
    strategy: Callable[[], Strategy] | None = None  # if the game has rules
    witness: Callable[[], object] | None = None  # by default the adversary


@dataclass(frozen=True)
class Known:
    """A part of `Later` that is known already. Unlike a lambda, it can be pickled."""

    thing: Any

    def __call__(self) -> Any:
        return self.thing


def played_by(strategy: Callable[[], Strategy], shorter: Callable[[int], Any] | None = None) -> Later:
    """Both players come from a strategy, which is made when it is first asked for."""
    return Later(shorter, partial(_learner_of, strategy), partial(_adversary_of, strategy), strategy)


def _learner_of(strategy: Callable[[], Strategy]) -> Learner:
    return strategy().learner()


def _adversary_of(strategy: Callable[[], Strategy]) -> DiGraph:
    return strategy().adversary()


@dataclass(frozen=True, repr=False, kw_only=True)
class Solution(Result):
    """A game's value and, on demand, its values at shorter horizons and its optimal strategies.

    Attributes
    ----------
    value : Value
        An int where it counts mistakes, and a sympy expression for a class with a parameter.
    horizon : int, geometric or None
    method : str
        How it was solved, such as "sweep", "search", "types", "explore" or "programme".
    graph : str or None
        For a sweep, the graph of states that it ran over.
    game : Game or None
        Its rules, unless the game hides something from the learner.
    design : tuple or None
        The contexts, if they were fixed in advance.
    process, laws
        With random contexts: their process and, under an unknown law, the laws that force the lower end.
    prior, tails, by_hypothesis
        With noisy labels: a least favourable law of the true hypothesis; for a high-probability risk, the chance of
        more than 0, 1, ... mistakes; and for a given learner, its worst case under each true hypothesis.
    is_sum : bool
        Whether the value is a Shtarkov sum, and not a regret, which is its logarithm.
    piecewise : Piecewise or None
        For a class with a parameter: the regret, or under log loss the Shtarkov sum, as polynomials on intervals.
    posed, later
        For the package's own use: which problem was solved, if `game` does not say it, and how to work out the
        strategies and the shorter games.

    Examples
    --------
    >>> solution = xr.minimax_regret(xr.classes.experts(2), 3, loss="absolute")
    >>> solution.value, solution.horizon
    (Value(3/4), 3)
    """

    value: Value | Any  # tools then show the members of a Value, and still admit the rarer kinds
    horizon: Horizon
    method: str
    later: Later = Later()  # noqa: RUF009
    graph: str | None = None
    game: Game | None = None
    design: tuple[GameContext, ...] | None = None
    process: Process | None = None
    laws: tuple[tuple[Fraction, ...], ...] = ()
    prior: tuple[Fraction, ...] | None = None
    tails: tuple[Value, ...] = ()
    by_hypothesis: tuple[Value | int, ...] = ()
    is_sum: bool = False
    piecewise: Piecewise | None = None
    posed: Posed | None = None

    def at_horizon(self, horizon: int) -> Value:
        """The value of the same game with fewer rounds.

        Parameters
        ----------
        horizon : int
            From 0 to this game's horizon.

        Returns
        -------
        Value

        Raises
        ------
        InvalidInput
            If the horizon is out of that range, or the game is not sequential with a fixed number of rounds.

        Examples
        --------
        >>> xr.minimax_regret(xr.classes.experts(2), 5, loss="absolute").at_horizon(3)
        Value(3/4)
        """
        if self.later.shorter is None or not isinstance(self.horizon, int):
            raise InvalidInput("only a sequential game with a fixed number of rounds has values by horizon")
        if horizon not in range(self.horizon + 1):
            raise InvalidInput(f"this game has the horizons 0 to {self.horizon}, not {brief(horizon)}")
        found = self if horizon == self.horizon else self.later.shorter(int(horizon))
        return found.value if isinstance(found, Result) else found

    @cached_property
    def by_horizon(self) -> tuple[Value, ...]:
        """The values for the horizons 0 .. horizon."""
        return tuple(map(self.at_horizon, range(self.horizon + 1 if isinstance(self.horizon, int) else 1)))

    def learner(self) -> Learner:
        """An optimal learner, in exact fractions. Under log loss it is normalised maximum likelihood (NML).

        Where the value is an enclosure, the learner is optimal to as many digits. If the learner was given, it is that.

        Returns
        -------
        Learner

        Raises
        ------
        InvalidInput
            If this kind of solution has no learner.

        Examples
        --------
        >>> xr.minimax_regret(xr.classes.cube(1), 2, loss="absolute").learner().predict(0)
        Fraction(1, 2)
        """
        if self.later.learner is None:
            raise InvalidInput("this solution has no learner")
        return self.later.learner()

    def adversary(self) -> DiGraph:
        """An optimal adversary, as a networkx DiGraph in which equal states are merged.

        A node has its `round` and its `context`, which is None at the end; an edge has a `label` and a `probability`.
        Where the context is random, a node with `draws` set comes first, whose edges have only a `probability`.

        If the game has rules, a node also has its `state`, `value` and `best_moves`, as `at` gives them, the
        optimal `prediction` at its context, and the `payoffs` of its labels. Against a class, the state is each
        cumulative loss less the least, and `varies` lists the hypotheses, too far behind to matter, whose entries
        differ among the histories that share the node. The nodes of a game solved by branch and bound have no
        `best_moves`, since each other move would cost a search; `at` gives them.

        Returns
        -------
        networkx.DiGraph

        Raises
        ------
        InvalidInput
            If this kind of solution has no adversary as a graph.

        Examples
        --------
        >>> graph = xr.minimax_regret(xr.classes.cube(1), 1, loss="absolute").adversary()
        >>> sorted(label for _, _, label in graph.edges(data="label"))
        [0, 1]
        """
        if self.later.strategy and self.game is not None:
            from exactreg.games.positions.annotated import annotated_adversary

            return annotated_adversary(self)
        if self.later.adversary is None:
            raise InvalidInput("this solution has no adversary as a graph")
        return self.later.adversary()

    def at(
        self,
        *,
        losses: Iterable[NumberLike] | None = None,
        history: Iterable[tuple[GameContext, int]] | None = None,
        state: Hashable | None = None,
        rounds_left: int | None = None,
    ) -> Position:
        """The value of a position, reachable or not, and of each move from it.

        The value is the learner's loss still to come, less the rise of the least cumulative loss. In a game of your
        own it is the loss and the payoffs still to come, with the final amount.

        Parameters
        ----------
        losses : sequence of numbers, optional
            The hypotheses' cumulative losses, in the class's order.
        history : sequence of (context, label), optional
            The rounds played. By default there are none.
        state : hashable, optional
            A state of the game's rules, or that of a node of `adversary()`.
        rounds_left : int, optional
            With `losses` or `state`, if the game has a fixed horizon. It may exceed that, if contexts are free.

        Returns
        -------
        Position
            With `value`, `moves`, `best_moves`, `predict(context)` and `by_rank(ranks)`.

        Raises
        ------
        InvalidInput
            If the game hides something from the learner, or the arguments do not determine a position.

        Examples
        --------
        >>> s = xr.minimax_regret(xr.classes.experts(5), 5, loss="absolute")
        >>> p = s.at(losses=[0, 0, 0, 1, 1], rounds_left=4)
        >>> print(p.value, p.by_rank([1, 3, 5]), p.by_rank([1, 3]))
        19/16 9/8 19/16
        """
        from exactreg.games.positions.position import position_of

        return position_of(self, losses, history, state, rounds_left)

    def first_deviation(self, player: LearnerLike | AdversaryLike, rounds: int | None = None) -> Deviation | None:
        """The earliest position at which a learner or an adversary is proved not to play optimally, or None.

        A learner is followed against every context and label, and an adversary along the labels that it may draw.

        Parameters
        ----------
        player : learner or adversary
            As for `learner_regret` or `forced_regret`. A function of two arguments is a learner.
        rounds : int, optional
            Look only at so many rounds. A game without a fixed horizon needs it.

        Returns
        -------
        Deviation or None
            The position, what was played there and what is best, each with its value.

        Raises
        ------
        InvalidInput
            If the game hides something from the learner, or the player breaks its rules.

        Examples
        --------
        >>> s = xr.minimax_regret(xr.classes.experts(5), 5, loss="absolute")
        >>> comb = s.first_deviation(xr.adversaries.by_rank([1, 3, 5]))
        >>> print(comb.round, comb.value, comb.best_value, s.first_deviation(xr.adversaries.by_rank([1, 3])))
        1 9/8 19/16 None
        """
        from exactreg.games.positions.deviation import first_deviation

        return first_deviation(self, player, rounds)

    def summary(self) -> Summary:
        """For each move, in how many of the reachable states it is optimal, and whether in all that it reaches.

        For binary experts a move is a set of ranks that advise together, and otherwise it is a context.

        Returns
        -------
        Summary
            With `states`, `moves` and `always_optimal`. It prints as a table.

        Raises
        ------
        InvalidInput
            If the game hides something from the learner, or draws its contexts.

        Examples
        --------
        >>> xr.minimax_regret(xr.classes.experts(4), 6, loss="absolute").summary().always_optimal
        ((1, 3), (1, 4))
        """
        from exactreg.games.positions.summary import summary_of

        return summary_of(self)

    @cached_property
    def witness(self) -> Witness:
        """What shows the value: the adversary, unless the function that solved the game says otherwise."""
        return (self.later.witness or self.adversary)()

    def __str__(self) -> str:
        if not getattr(self.value, "free_symbols", None):
            return str(self.value)
        from exactreg.numbers.typesetting import plain  # sympy's own printer is slow on long polynomials

        return plain(self.value)

    def __format__(self, specification: str) -> str:
        return format(self.value, specification) if specification else str(self)

    def __repr__(self) -> str:
        return f"Solution(value={self})"
