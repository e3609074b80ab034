"""The settings of exponential weights, and the weights that they give."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import repeat
from typing import Any, Literal, NamedTuple

from flint import arb

from exactreg.errors import InvalidInput, brief
from exactreg.formulas.formula import read_value
from exactreg.numbers.mixed import plain, total
from exactreg.numbers.value import Value
from exactreg.problem.cells import ONE, ZERO, Cell, LawLike, read_law
from exactreg.problem.cumulative_losses import CumulativeLosses, RelativeLosses
from exactreg.problem.losses import LossFunction
from exactreg.problem.losses.scoring import Score
from exactreg.problem.rates import RateByRound, RateLike
from exactreg.problem.wording import counted

_REMEMBERED_WEIGHTS = 4096


def tuned_rate(size: int, horizon: int, loss: LossFunction) -> Value:
    """sqrt(8 ln(size) / horizon) over the range of the loss, as in Theorem 3.4. Where the rate cannot matter, 1."""
    if size == 1 or not horizon or not loss.spread:
        return Value(1)
    return (8 * Value(size).log() / horizon).sqrt() / loss.spread


def read_rate(eta: RateLike) -> Value | RateByRound:
    try:
        if (by_round := RateByRound(eta, "eta")).varies:
            return by_round
        rate = read_value(eta)
    except InvalidInput as error:
        raise InvalidInput(f"cannot read eta: {error}") from None
    if rate.is_infinite or rate <= 0:
        raise InvalidInput(f"eta must be a positive number, not {brief(eta)}; for an infinite rate use erm")
    return rate


class Weighting(NamedTuple):
    """The settings of exponential weights, apart from the class."""

    loss: LossFunction
    rate: Value | RateByRound | None  # None until the horizon is known
    form: Literal["averaged", "randomized", "majority"] = "averaged"
    prior: tuple[Fraction, ...] | None = None
    smoothing: Fraction = ZERO
    seed: int = 0

    @staticmethod
    def read(size: int, loss: LossFunction, eta: RateLike | None, prior: LawLike | None, **others: Any) -> Weighting:
        if eta is None and (loss.name == "log" or (loss.name == "brier" and others.get("form") != "randomized")):
            eta = loss.exp_concavity
        law = None if prior is None else read_law(prior, "the prior")
        if law is not None and len(law) != size:
            raise InvalidInput(
                f"the prior has {counted(len(law), 'entry', 'entries')} "
                f"for {counted(size, 'hypothesis', 'hypotheses')} (equal rows count once)"
            )
        return Weighting(loss, None if eta is None else read_rate(eta), prior=law, **others)

    def tuned(self, size: int, horizon: int) -> Weighting:
        return self if self.rate is not None else self._replace(rate=tuned_rate(size, horizon, self.loss))


class WeightsByRound:
    """The weights of each round, which counts from 1: `at(t)`."""

    def __init__(self, cumulative: CumulativeLosses, rate: Value | RateByRound) -> None:
        self._cumulative, self._rate = cumulative, rate
        self.at = lru_cache(64)(lambda t: Weights(cumulative, rate(t) if isinstance(rate, RateByRound) else rate))
        self.at(1)  # so that a bad rate shows at once

    def __reduce__(self) -> tuple[Any, ...]:
        return WeightsByRound, (self._cumulative, self._rate)


class Weights:
    """The weight of a hypothesis, by its relative loss. Equal ones share one Value, and so its enclosure."""

    def __init__(self, cumulative: CumulativeLosses, rate: Value) -> None:
        self.cumulative, self.rate, self._decay, self._growth = cumulative, rate, -rate, rate.exp()
        self._remembered = lru_cache(_REMEMBERED_WEIGHTS)(self._of)
        self._ball = lru_cache(_REMEMBERED_WEIGHTS)(self._ball_of)

    def __reduce__(self) -> tuple[Any, ...]:
        return Weights, (self.cumulative, self.rate)

    def of(self, part: Score) -> Score:
        return self._of(part) if isinstance(part, Value) else self._remembered(part)  # irrationals all hash alike

    def _of(self, part: Score) -> Score:
        if self.cumulative.multiplies:
            return part if self.rate.fmpq == 1 else plain(Value(part) ** self.rate)
        gap = Value(self.cumulative.gap((), part))
        return plain(self._growth**-gap if self._growth.fmpq is not None else (self._decay * gap).exp())

    def _ball_of(self, part: Score) -> arb:
        return (self._decay.ball(64) * Value(self.cumulative.gap((), part)).ball(64)).exp()

    def vote(self, for_it: Iterable[bool], relative: RelativeLosses) -> int:
        """The sign of the weight for something less the weight against it. Equal weights cancel exactly."""
        lead: dict[Any, int] = {}
        for agrees, part in zip(for_it, relative):
            lead[part] = lead.get(part, 0) + (1 if agrees else -1)
        votes = [(part, count) for part, count in lead.items() if count]
        # Short balls settle nearly every vote, and the exact weights grow long with the gaps.
        if not self.cumulative.multiplies and 0 not in (margin := sum((n * self._ball(x) for x, n in votes), arb(0))):
            return 1 if margin > 0 else -1
        return Value.sum(count * self.of(part) for part, count in votes).sign()

    def law(
        self, cells: Sequence[Cell], relative: RelativeLosses, prior: Sequence[Fraction] | None = None
    ) -> tuple[tuple[Cell, Any], ...]:
        """The distinct cells, each with the share of the weight behind it."""
        masses: dict[Cell, dict[Any, Any]] = {}
        seen: dict[int, dict[Any, Any]] = {}  # the same by identity, since a Fraction is slow to hash
        for cell, part, mass in zip(cells, relative, prior or repeat(1)):
            if mass and (not self.cumulative.multiplies or part):
                if (parts := seen.get(id(cell))) is None:
                    parts = seen[id(cell)] = masses.setdefault(cell, {})
                parts[part] = parts.get(part, 0) + mass
        if len(masses) == 1:
            return ((next(iter(masses)), ONE),)
        behind = [
            total(self.of(part) if mass == 1 else mass * self.of(part) for part, mass in parts.items())
            for parts in masses.values()
        ]
        if type(whole := total(behind)) is int:
            return tuple((cell, Fraction(weight, whole)) for cell, weight in zip(masses, behind))
        inverse = ONE / whole
        return tuple((cell, plain(weight * inverse)) for cell, weight in zip(masses, behind))
