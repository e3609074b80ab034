"""Share the time among the ways to an end, and keep the best ends."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from exactreg.errors import TooLarge
from exactreg.games.compiled.solving import compile_game
from exactreg.games.ends.binary import binary_ladders
from exactreg.games.ends.end import LOWER, UPPER, End, Ladder, Rung
from exactreg.games.ends.mixtures import mixture_ends
from exactreg.games.ends.parts import Parts
from exactreg.games.reductions.labels import Plain, plain_loss, with_plain_labels
from exactreg.games.reductions.switches import ALL
from exactreg.games.regret_game import RegretGame
from exactreg.games.solve import solve
from exactreg.numbers.precision import DEFAULT_DIGITS
from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import ABSOLUTE
from exactreg.resources import Budget, overtime, spending

if TYPE_CHECKING:
    from networkx import DiGraph

_FIRST_TURN, _GROWTH = 0.02, 4  # seconds, and the factor from each turn of a ladder to its next
_SOLVED = "the game was solved"


@dataclass(frozen=True, repr=False)
class RegretBounds:
    """Proved ends of a minimax regret.

    Attributes
    ----------
    lower, upper : Value
        Equal if the game was solved.
    lower_reason, upper_reason : str
        What proves each end.
    game : Game
        Its rules.

    Examples
    --------
    >>> ends = xr.regret_bounds(xr.classes.experts(2), 3, loss="absolute")
    >>> print(ends.lower, ends.upper)
    3/4 3/4
    """

    lower: Value
    upper: Value
    lower_reason: str
    upper_reason: str
    game: RegretGame = field(compare=False)
    _adversary: Callable[[], DiGraph] = field(compare=False)

    @property
    def is_solved(self) -> bool:
        """Whether the ends have met."""
        return self.lower is self.upper

    @property
    def value(self) -> Value:
        """The regret, as an enclosure unless the ends have met."""
        if self.is_solved:
            return self.lower
        return Value.between(self.lower.bounds(DEFAULT_DIGITS)[0], self.upper.bounds(DEFAULT_DIGITS)[1])

    @property
    def width(self) -> float:
        """(upper - lower) / upper, or 0 if the ends have met."""
        low, high = self.value.bounds(DEFAULT_DIGITS)
        return 0.0 if self.is_solved else float((high - low) / max(abs(low), abs(high)))

    def adversary(self) -> DiGraph:
        """An adversary that forces at least the lower end, in the form of `Solution.adversary`.

        Returns
        -------
        networkx.DiGraph

        Examples
        --------
        >>> xr.regret_bounds(xr.classes.experts(2), 2, loss="absolute").adversary().is_directed()
        True
        """
        return self._adversary()

    def __repr__(self) -> str:
        if self.is_solved:
            return f"RegretBounds(solved: {self.lower})"
        low, high = self.value.outwards(6)
        return f"RegretBounds({low:f} <= regret <= {high:f})"


class _Best:
    def __init__(self) -> None:
        self._ends: dict[int, End] = {}

    def take(self, ends: Iterable[End]) -> bool:
        """Whether one of them is better. An end that is only an enclosure counts by its outer side."""
        before = dict(self._ends)
        for end in ends:
            outer, sign = end.value.bounds(2 * DEFAULT_DIGITS)[end.side], 1 if end.side == LOWER else -1
            held = self._ends.get(end.side)
            if end.reason == _SOLVED:
                self._ends[end.side] = end
            elif held is None or sign * outer > sign * held.value.bounds(2 * DEFAULT_DIGITS)[end.side]:
                self._ends[end.side] = end if end.value.is_exact else end._replace(value=Value(outer))
        return any(before.get(side) is not end for side, end in self._ends.items())

    def bounds(self, game: RegretGame) -> RegretBounds:
        lower, upper = self._ends[LOWER], self._ends[UPPER]
        have_met = lower.value.text() is not None and lower.value.text() == upper.value.text()
        assert lower.adversary is not None
        high = lower.value if have_met else upper.value
        return RegretBounds(lower.value, high, lower.reason, upper.reason, game, lower.adversary)


@dataclass
class _Climber:
    ladder: Ladder
    share: float  # of a turn
    rung: Rung | None = None  # that is under way


def _exactly(game: RegretGame) -> Ladder:
    def rung() -> Iterator[End]:
        solution = solve(game, game.schedule.horizon, digits=DEFAULT_DIGITS if game.loss.is_quadratic else None)
        yield from (End(side, solution.value, _SOLVED, solution.adversary) for side in (LOWER, UPPER))

    yield rung


def _given_adversary(plain: Plain, adversary: Callable[[], DiGraph]) -> DiGraph:
    graph = adversary()
    for *_, edge in graph.edges(data=True) if plain.used else ():
        edge["label"] = plain.used[edge["label"]]
    return graph


def _given_ends(plain: Plain, rung: Rung) -> Iterator[End]:
    """The ends of the plain game, as those of the given one."""
    for end in rung():
        adversary = end.adversary and partial(_given_adversary, plain, end.adversary)
        yield end._replace(value=end.value * Value(plain.factor), adversary=adversary)


def _climbers(game: RegretGame, hypotheses: FiniteClass, parts: Parts, best: _Best) -> list[_Climber]:
    if plain_loss(game.loss)[0] == ABSOLUTE and hypotheses.is_deterministic:
        table = (plain := with_plain_labels(compile_game(game, ALL))).table
        if plain.used:
            best.take(_given_ends(plain, partial(mixture_ends, len(hypotheses), table.horizon, ABSOLUTE, table.labels)))
        if ladders := binary_ladders(table):
            given = [(partial(_given_ends, plain, rung) for rung in ladder) for ladder in ladders]
            return [_Climber(_exactly(game), 0.3), *map(_Climber, given, (1, 0.5))]
    ladders = [_exactly(game), parts.covers(), parts.designs(), parts.subclasses(), parts.restarts()]
    return list(map(_Climber, ladders, (1, 0.3, 1, 0.5, 0.3)))


def _within(clock: Budget, seconds: float) -> Budget:
    """A part of the time that is left."""
    return replace(clock, deadline=clock.deadline - max(0, clock.seconds_left() - seconds))


def closing_ends(game: RegretGame, seconds: float) -> Iterator[RegretBounds]:
    """Ever closer ends, until they meet or the time is up. The first come at once, even after a time limit."""
    hypotheses, horizon, loss, best = game.hypotheses, game.schedule.horizon, game.loss, _Best()
    assert isinstance(hypotheses, FiniteClass)
    clock, parts = overtime(seconds), Parts(hypotheses, horizon, loss)
    with spending(overtime(float("inf"))):
        best.take([parts.one_hypothesis(), *mixture_ends(len(hypotheses), horizon, loss, loss.labels(hypotheses))])
        try:
            climbers = _climbers(game, hypotheses, parts, best)
        except TooLarge:
            climbers = []
    yield (bounds := best.bounds(game))
    turn = _FIRST_TURN
    while climbers and clock.seconds_left() > 0:
        shares = sum(climber.share for climber in climbers)
        if turn * shares * _GROWTH > clock.seconds_left():  # one long turn gets further than two shorter ones
            turn = max(_FIRST_TURN, clock.seconds_left() / shares)
        for climber in list(climbers):
            own = _within(clock, turn * climber.share)
            while own.seconds_left() > 0 and not bounds.is_solved:
                climber.rung = climber.rung or next(climber.ladder, None)
                ends = climber.rung and _attempt(climber.rung, own)
                if ends is None:
                    if climber.rung is None or own.seconds_left() > 0:  # at its top, or beyond the memory
                        climbers.remove(climber)
                    break
                climber.rung = None
                if best.take(ends):
                    yield (bounds := best.bounds(game))
        if bounds.is_solved:
            return
        turn *= _GROWTH


def _attempt(rung: Rung, own: Budget) -> list[End] | None:
    try:
        with spending(own):
            return list(rung())
    except TooLarge:
        return None
