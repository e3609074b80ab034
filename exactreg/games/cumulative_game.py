"""The game against a class with the cumulative losses themselves as its state, which policies and potentials read."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from operator import add

from flint import fmpq

from exactreg.games.protocol import Outcomes, Rules, State, Step
from exactreg.games.regret_game import RegretGame
from exactreg.numbers.mixed import plain, whole_if_it_is
from exactreg.numbers.value import Value
from exactreg.problem.contexts import Context
from exactreg.problem.cumulative_losses import CumulativeLosses
from exactreg.problem.losses import LOG, LossFunction
from exactreg.problem.losses.scoring import Score
from exactreg.problem.sequential_class import Hypotheses, remembered

# The contexts that experts with memory recall, and the losses in units of 1 / scale, or else the likelihoods.
Totals = tuple[tuple[int, ...], tuple[Score, ...]]


class CumulativeGame(Rules):
    """No step has a payoff, and the end pays minus the least loss."""

    def __init__(self, hypotheses: Hypotheses, loss: LossFunction) -> None:
        self.hypotheses, self.loss, self._rounds = hypotheses, loss, CumulativeLosses(hypotheses, loss)
        self.labels, self.actions = loss.labels(hypotheses), hypotheses.labels
        self.start: Totals = (), self._rounds.start

    def contexts(self, state: Totals) -> Sequence[Context]:
        return self.hypotheses.contexts

    def context(self, state: Totals, given: Context) -> Context:
        return self.hypotheses.contexts[self.hypotheses.position(given)]

    def after(self, state: Totals, context: Context, label: int) -> Totals:
        (shown, totals), x, rounds = state, self.hypotheses.position(context), self._rounds
        scores, recalled = rounds.scores(shown, x, label), remembered(self.hypotheses, shown, x)
        if not rounds.multiplies:
            return recalled, tuple(map(add, totals, scores))
        unit = Fraction(1, rounds.scale)
        return recalled, tuple(plain(total * score * unit) for total, score in zip(totals, scores))

    def outcomes(self, state: Totals, context: Context) -> Outcomes:
        following = [self.after(state, context, label) for label in range(self.labels)]
        return [None if self._rounds.multiplies and not any(own[1]) else Step(own) for own in following]

    def final_score(self, state: Totals) -> Score:
        return max(state[1]) if self._rounds.multiplies else -min(self.losses(state))

    def losses(self, state: Totals) -> tuple[Score, ...]:
        if self._rounds.multiplies:
            return tuple(map(_log_loss, state[1]))
        scale = self._rounds.scale
        return state[1] if scale == 1 else tuple([_in_units(total, scale) for total in state[1]])


@lru_cache(4096)
def _in_units(total: int, scale: int) -> Score:
    """Few numbers come up, and a Fraction is slow to make."""
    return whole_if_it_is(Fraction(total, scale))


def _log_loss(likelihood: Score) -> Score:
    if type(likelihood) is Value or not likelihood:
        return LOG(likelihood, 1)
    return 0 if likelihood == 1 else Value(fmpq(likelihood.denominator, likelihood.numerator)).log()


def shown_state(game: Rules, state: State) -> State:
    """A state as users see it. Against a class, that is each cumulative loss less the least."""
    if isinstance(game, CumulativeGame):
        return game.losses(state)
    if not isinstance(game, RegretGame):
        return state
    relative, losses = state[2], game.losses
    if losses.multiplies:
        unit = Fraction(1) / relative[losses.leader(relative)]
        return tuple(_log_loss(plain(part * unit)) for part in relative)
    return relative if losses.scale == 1 else tuple([_in_units(part, losses.scale) for part in relative])
