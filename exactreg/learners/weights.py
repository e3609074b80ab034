"""Exponential weights in all their forms: averaged, randomised, by majority, and Bayes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from exactreg.dimensions.splits import require_binary
from exactreg.errors import InvalidInput, brief
from exactreg.learners.randomized import generator, mean, plain, total
from exactreg.learners.standings import Standing, level_standing, standing_after
from exactreg.numbers.formula import Formula
from exactreg.numbers.reading import looks_like_number, read_count, read_number
from exactreg.numbers.value import Value
from exactreg.problem.cells import ONE, ZERO, Cell, cell_of, law_of, read_law, read_probability
from exactreg.problem.learner import Learner, read_label
from exactreg.problem.losses import ABSOLUTE, LOG, LossFunction, read_loss
from exactreg.problem.matrix_loss import Loss
from exactreg.problem.sequential_class import Hypotheses, advice, remembered, require_playable

# The largest rates at which exp(-rate * loss) is concave (Proposition 2.2).
EXP_CONCAVITY = {"log": ONE, "square": Fraction(1, 2), "brier": Fraction(1, 4)}


def loss_range(loss: LossFunction) -> Fraction:
    """The most by which the losses of two predictions differ in a round; not for log loss."""
    if isinstance(loss, Loss):
        return max(max(column) - min(column) for column in zip(*loss.matrix))
    return Fraction(2 if loss.name == "brier" else 1)


def tuned_rate(size: int, horizon: int, loss: LossFunction) -> Value:
    """The rate of Theorem 3.4. Where the rate cannot matter, 1."""
    if size == 1 or not horizon or not loss_range(loss):
        return Value(1)
    return (8 * Value(size).log() / horizon).sqrt() / loss_range(loss)


def read_rate(eta: Any) -> Value:
    try:
        rate = Formula(eta).evaluate({}) if isinstance(eta, str) and not looks_like_number(eta) else Value(eta)
    except InvalidInput as error:
        raise InvalidInput(f"cannot read eta: {error}") from None
    if rate.is_infinite or rate <= 0:
        raise InvalidInput(f"eta must be a positive number, not {brief(eta)}; for an infinite rate use erm")
    return rate


class Weighting(NamedTuple):
    """The settings of exponential weights, apart from the class."""

    loss: LossFunction
    rate: Value | None  # None until the horizon is known
    form: Literal["averaged", "randomized", "majority"] = "averaged"
    prior: tuple[Fraction, ...] | None = None
    smoothing: Fraction = ZERO
    seed: int = 0

    @staticmethod
    def read(size: int, loss: LossFunction, eta: Any, prior: Any, **others: Any) -> Weighting:
        if eta is None and loss.name in ("log", "brier"):  # Theorem 3.4 is for losses of at most 1
            eta = EXP_CONCAVITY[loss.name]
        if prior is not None and len(prior := read_law(prior, "the prior")) != size:
            raise InvalidInput(f"the prior has {len(prior)} entries for {size} hypotheses (equal rows count once)")
        return Weighting(loss, None if eta is None else read_rate(eta), prior=prior, **others)

    def tuned(self, size: int, horizon: int) -> Weighting:
        return self if self.rate is not None else self._replace(rate=tuned_rate(size, horizon, self.loss))


def weight_of(part: Any, rate: Value, loss: LossFunction) -> Any:
    """The weight of a hypothesis with this entry in the standing; the leader's is 1."""
    if loss == LOG:
        return part if rate.fmpq == 1 else plain(Value(part) ** rate)
    growth = rate.exp()
    return plain(growth ** -Value(part) if growth.fmpq is not None else (-rate * part).exp())


def weighted_law(
    cells: Sequence[Cell], standing: Standing, rate: Value, loss: LossFunction, prior: Sequence[Fraction] | None = None
) -> tuple[tuple[Cell, Any], ...]:
    """The distinct cells, each with the share of the weight behind it."""
    masses: dict[Cell, Counter[Any]] = defaultdict(Counter)
    for cell, part, mass in zip(cells, standing, prior or (ONE,) * len(cells)):
        if mass and (loss != LOG or part):
            masses[cell][part] += mass  # type: ignore[assignment]
    if len(masses) == 1:
        return ((next(iter(masses)), ONE),)
    weights = {part: weight_of(part, rate, loss) for part in set(standing)}
    behind = [total(mass * weights[part] for part, mass in parts.items()) for parts in masses.values()]
    whole = total(behind)
    return tuple((cell, plain(weight / whole)) for cell, weight in zip(masses, behind))


@dataclass(frozen=True, repr=False)
class ExponentialWeights(Learner):
    hypotheses: Hypotheses = field(hash=False)
    weighting: Weighting = field(hash=False)
    standing: Standing
    shown: tuple[int, ...] = ()
    played: int = field(default=0, compare=False)  # it changes what is drawn, but not the law

    def _cells(self, context: Any) -> Sequence[Cell]:
        cells = advice(self.hypotheses, self.shown, self.hypotheses.position(context))
        if not (alpha := self.weighting.smoothing):
            return cells
        whole = 1 + self.hypotheses.labels * alpha
        return [cell_of([(p + alpha) / whole for p in law_of(cell)]) for cell in cells]

    @property
    def _rate(self) -> Value:
        if self.weighting.rate is None:
            raise InvalidInput("the tuned rate depends on the number of rounds: give the learner horizon= or eta=")
        return self.weighting.rate

    def _weighted(self, context: Any) -> tuple[tuple[Cell, Any], ...]:
        return weighted_law(self._cells(context), self.standing, self._rate, self.weighting.loss, self.weighting.prior)

    def predict(self, context: Any) -> Cell:
        average = mean(self._weighted(context))
        return Fraction(2 * average >= 1) if self.weighting.form == "majority" else average

    def law(self, context: Any) -> tuple[tuple[Cell, Any], ...]:
        return self._weighted(context) if self.weighting.form == "randomized" else super().law(context)

    def draw(self, context: Any) -> Cell:
        loss, _, form, prior, _, seed = self.weighting
        if form != "randomized":
            return self.predict(context)
        cells = self._cells(context)
        law = weighted_law(range(len(cells)), self.standing, self._rate, loss, prior)
        return cells[generator(seed, self.played).choices([row for row, _ in law], [float(p) for _, p in law])[0]]

    def after(self, context: Any, label: int) -> ExponentialWeights:
        hypotheses, loss = self.hypotheses, self.weighting.loss
        label = read_label(label, loss.labels(hypotheses))
        standing, _ = standing_after(self.standing, self._cells(context), label, loss)
        shown = remembered(hypotheses, self.shown, hypotheses.position(context))
        return ExponentialWeights(hypotheses, self.weighting, standing, shown, self.played + 1)

    def for_horizon(self, horizon: int) -> ExponentialWeights:
        return replace(self, weighting=self.weighting.tuned(len(self.hypotheses), horizon))

    def __repr__(self) -> str:
        loss, rate, form, *_ = self.weighting
        return f"<{form} exponential weights, {loss} loss, rate {rate or 'tuned'}, after {self.played} rounds>"


def _start(hypotheses: Any, loss: Any, eta: Any, prior: Any, horizon: Any = None, **others: Any) -> ExponentialWeights:
    size, rule = len(require_playable(hypotheses)), read_loss(loss, hypotheses)
    weighting = Weighting.read(size, rule, eta, prior, **others)
    standing = level_standing(size, rule)
    if rule == LOG and weighting.prior:  # one without prior mass must never be the only one left
        standing = tuple(ONE if mass else ZERO for mass in weighting.prior)
    learner = ExponentialWeights(hypotheses, weighting, standing)
    return learner if horizon is None else learner.for_horizon(read_count(horizon, "the horizon"))


def ewa(
    hypotheses: Hypotheses, eta: Any = None, *, loss: Any, horizon: int | None = None, prior: Any = None
) -> ExponentialWeights:
    """Predicts the mean of the hypotheses under the weights exp(-eta * cumulative loss).

    Without `eta` the rate is sqrt(8 ln(size) / horizon), where `play` and `learner_regret` supply a missing horizon;
    under log and Brier loss it is 1 and 1/4.

    >>> xr.learners.ewa(xr.classes.cube(1), "log(2)", loss="absolute").after(0, 1).predict(0)
    Fraction(2, 3)

    Algorithm 3.3; Theorems 3.4 and 3.5.
    """
    return _start(hypotheses, loss, eta, prior, horizon)


def randomized_ewa(
    hypotheses: Hypotheses,
    eta: Any = None,
    *,
    loss: Any = "absolute",
    horizon: int | None = None,
    prior: Any = None,
    seed: int = 0,
) -> ExponentialWeights:
    """Follows one hypothesis, drawn by the weights of `ewa`. `law` lists its predictions, and `draw` makes one.

    >>> xr.learners.randomized_ewa(xr.classes.cube(1), "log(2)").after(0, 1).law(0)
    ((Fraction(0, 1), Fraction(1, 3)), (Fraction(1, 1), Fraction(2, 3)))

    Algorithm 3.2; Theorem 3.3.
    """
    return _start(hypotheses, loss, eta, prior, horizon, form="randomized", seed=read_count(seed, "the seed"))


def weighted_majority(hypotheses: Hypotheses, eta: Any = "1/2") -> ExponentialWeights:
    """Predicts 1 if at least half of the weight does; a mistake multiplies a hypothesis's weight by 1 - eta.

    >>> xr.learners.weighted_majority(xr.classes.cube(1)).after(0, 0).predict(0)
    Fraction(0, 1)

    Algorithm 3.1; Theorem 3.2, which needs eta <= 1/2.
    """
    if hasattr(require_playable(hypotheses), "is_deterministic"):
        require_binary(hypotheses, "the weighted majority", "ewa")
    if hypotheses.labels != 2:
        raise InvalidInput(f"the weighted majority needs two labels, not {hypotheses.labels}; use ewa")
    if not 0 < (penalty := read_number(eta, "eta")) < 1:
        raise InvalidInput(f"eta must lie strictly between 0 and 1, not {brief(eta)}; for 1 use halving")
    return _start(hypotheses, ABSOLUTE, Value(1 / (1 - penalty)).log(), None, form="majority")


def bayes(hypotheses: Hypotheses, prior: Any = None) -> ExponentialWeights:
    """Predicts the posterior mean; the prior is uniform by default. A label that it gave no chance is ignored.

    >>> xr.learners.bayes(xr.FiniteClass([["1/4"], ["3/4"]])).after(0, 1).predict(0)
    Fraction(5, 8)

    Algorithm 5.1; Lemmas 5.1 and 5.2.
    """
    return _start(hypotheses, LOG, 1, prior)


def smoothed_bayes(hypotheses: Hypotheses, alpha: Any, prior: Any = None) -> ExponentialWeights:
    """Bayes over the hypotheses (g + alpha) / (1 + 2 alpha); with m labels the denominator is 1 + m alpha.

    >>> xr.learners.smoothed_bayes(xr.FiniteClass([[0]]), "1/4").predict(0)
    Fraction(1, 6)

    Algorithm 5.2; Theorem 5.3.
    """
    return _start(hypotheses, LOG, 1, prior, smoothing=read_probability(alpha, "alpha"))
