"""A game is its rules: a first state, and the moves out of each state."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import NumberLike, read_number
from exactreg.problem.losses import LossFunction, LossLike
from exactreg.problem.losses.scoring import Score

State = Any  # anything hashable, which only the game's own functions look into
GameContext = Any  # a context of a class or, in a user's game, anything hashable


@dataclass(slots=True)
class Step:
    """What a label leads to: the next state, and a payoff that is added to the learner's loss.

    Parameters
    ----------
    next_state : hashable
        The state after the round.
    payoff : number, default 0
        In a game of regret, it is minus the rise of the best hypothesis's loss.
    likelihood : number, default 1
        Under log loss, `likelihood=p` adds log(p) to the payoff, and 0 forbids the label.

    Examples
    --------
    >>> game = xr.Game(0, lambda state: {"x": [xr.Step(0, payoff=1), xr.Step(0)]})
    >>> print(xr.solve(game, 2).value)
    2
    """

    next_state: State
    payoff: Score = 0
    likelihood: Score = 1


Outcomes = Sequence[Step | None]
Moves = Mapping[GameContext, Outcomes]
Laws = Sequence[Mapping[GameContext, Score]]
_UNSET: Any = object()


class Game:
    """A game of your own, for `solve`.

    In each round the adversary shows a context, the learner predicts, and the adversary gives a label. The value is
    the learner's total loss, plus the payoffs, plus `final` of the last state.

    Parameters
    ----------
    start : hashable
        The first state. States that compare equal are merged.
    moves : callable
        moves(state) maps each context that may be shown to a list with an outcome for each label: a `Step`, or None
        if the label is forbidden. A state with no moves ends the game.
    loss : str or Loss
        The learner's loss.
    final : callable, optional
        final(state) is added when the game ends. By default it is 0.
    draws : callable, optional
        For random contexts: draws(state) is a list of laws, each a mapping from contexts to probabilities. The
        adversary picks a law, and the context is drawn from it.
    payoff_bound : number, optional
        For a geometric horizon on endless states: the most by which one step's payoff, with the change in `final`,
        differs from 0.
    title : str, optional
        Its name in claims and tables.

    A subclass may define these as attributes and methods instead.

    Examples
    --------
    Two experts who always disagree. The state is the lead of the better one, and the label says whether he errs.

    >>> def moves(lead):
    ...     return {"disagree": [xr.Step(lead + 1), xr.Step(abs(lead - 1), payoff=-min(lead, 1))]}
    >>> print(xr.solve(xr.Game(0, moves), 5).value)
    15/16
    """

    start: State
    loss: LossLike = "absolute"
    payoff_bound: Score | None = None
    title: str | None = None
    draws: Callable[[State], Laws] | None = None

    def __init__(
        self,
        start: Hashable = _UNSET,
        moves: Callable[[State], Moves] | None = None,
        loss: LossLike | None = None,
        final: Callable[[State], Score] | None = None,
        *,
        draws: Callable[[State], Laws] | None = None,
        payoff_bound: Score | None = None,
        title: str | None = None,
    ) -> None:
        functions = {"moves": moves, "final": final, "draws": draws}
        for name, function in functions.items():
            if function is not None and not callable(function):
                raise InvalidInput(f"{name} must be a function of the state, not {brief(function)}")
        given = {**functions, "loss": loss, "payoff_bound": payoff_bound, "title": title}
        vars(self).update({name: member for name, member in given.items() if member is not None})
        if start is not _UNSET:
            self.start = start

    def moves(self, state: State) -> Moves:
        raise InvalidInput("a game needs its moves: Game(start, moves), or a subclass with a method moves(state)")

    def final(self, state: State) -> Score:
        return 0

    def describe(self) -> str:
        return f"a game from the state {brief(getattr(self, 'start', None))}, under {self.loss} loss"

    def __repr__(self) -> str:
        return f"<Game{f' {self.title}' if self.title else ''}: {self.describe()}>"


class Rules(Game, ABC):
    """A game that is known to be well formed, and that can give the outcomes of one context without the others'."""

    loss: LossFunction
    labels: int
    actions: int  # the length of a prediction, as a law

    @abstractmethod
    def contexts(self, state: State) -> Sequence[GameContext]:
        """Those that the adversary may show."""

    @abstractmethod
    def outcomes(self, state: State, context: GameContext) -> Outcomes: ...

    def moves(self, state: State) -> Moves:
        return {context: self.outcomes(state, context) for context in self.contexts(state)}

    def last_moves(self, state: State) -> Moves:
        """The same where the game ends after this round, so that a next state need only serve `final_score`."""
        return self.moves(state)

    def context(self, state: State, given: GameContext) -> GameContext:
        """The context that a user means, or an error if it may not be shown."""
        if given not in (offered := self.contexts(state)):
            raise InvalidInput(f"the state {brief(state)} has the contexts {brief(list(offered))}, not {brief(given)}")
        return given

    def label(self, number: int) -> Any:
        """As a learner is told it."""
        return number

    def final_score(self, state: State) -> Score:
        return self.loss.scoring.nothing

    def step(self, state: State, score: Score) -> Step | None:
        """The step that adds a score, as this game's loss counts them."""
        if self.loss.scoring.multiplies:
            return Step(state, 0, score) if score else None
        return Step(state, score)

    def score(self, step: Step) -> Score:
        return step.likelihood if self.loss.scoring.multiplies else step.payoff


@dataclass(frozen=True)
class Geometric:
    """A random horizon: before each round, the game stops with this chance."""

    chance: Fraction

    def __repr__(self) -> str:
        return f"geometric({self.chance})"


def geometric(chance: NumberLike) -> Geometric:
    """The random horizon that stops the game before each round with a given chance.

    Parameters
    ----------
    chance : number
        The probability p of stopping. The game lasts t rounds with probability p (1 - p)^t, so 1/p - 1 are expected.

    Returns
    -------
    Geometric
        To give as the `horizon` of `minimax_regret`, `hedge_regret` or `solve`.

    Raises
    ------
    InvalidInput
        If the chance is not in (0, 1].

    Examples
    --------
    >>> xr.geometric(0.2)
    geometric(1/5)
    """
    if not 0 < (stop := read_number(chance, "the chance of stopping")) <= 1:
        raise InvalidInput(f"the chance of stopping must be above 0 and at most 1, not {brief(chance)}")
    return Geometric(stop)


Horizon = int | Geometric | None
