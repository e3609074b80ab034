"""What every loss can do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
from flint import fmpq

from exactreg.errors import NotRational
from exactreg.numbers.mixed import total
from exactreg.numbers.reading import as_fmpq, as_fraction
from exactreg.numbers.value import Value
from exactreg.problem.cells import Cell, cell_of
from exactreg.problem.losses.scoring import SUMS, Rounding, Score, Scoring

if TYPE_CHECKING:
    from exactreg.engine.arithmetic.fixed_point import FixedPoint, Units

Predictions = Sequence[tuple[Cell, Score]]  # each with its probability


class Labelled(Protocol):
    @property
    def labels(self) -> int: ...


class Round(NamedTuple):
    value: Score  # min over predictions of max over labels y of (loss + what follows y)
    prediction: list[fmpq]  # a law that attains it
    law: list[fmpq]  # of the label, which forces it on every prediction if the loss is convex


class LossFunction(ABC):
    name: str
    scoring: Scoring = SUMS
    label_count: int | None = None  # if the loss is only for so many
    least, most = Fraction(0), Fraction(1)  # that a prediction can lose, if the loss is bounded
    treats_labels_alike = True  # and costs nothing beyond the hypotheses' loss where they all agree
    is_linear = False  # in the prediction
    is_quadratic = False  # so that the length of an exact value doubles in each round
    exp_concavity: Fraction | None = None  # the largest rate at which exp(-rate * loss) is concave (Proposition 2.2)
    mixability: Fraction | None = None  # the largest rate at which the aggregating algorithm has regret log(N) / rate
    divides = True  # a round of whole numbers may have a fraction for its value
    randomises = True  # a prediction may be any law

    # One prediction

    @abstractmethod
    def __call__(self, prediction: Cell, label: int) -> Score:
        """A Fraction or, under log loss, a Value."""

    def score(self, cell: Cell, label: int) -> Score:
        """How a hypothesis does in a round: its loss or, under log loss, its likelihood."""
        return self(cell, label)

    def scores(self, cell: Cell, labels: int) -> list[Score]:
        return [self.score(cell, label) for label in range(labels)]

    def ratios(self, cell: Cell, labels: int) -> list[tuple[int, int]]:
        """The scores of a rational cell, as numerators and denominators."""
        return [(part.numerator, part.denominator) for part in self.scores(cell, labels)]

    def expected_score(self, predictions: Predictions, label: int) -> Score:
        """The score of the expected loss of a learner that may draw its prediction."""
        if len(predictions) == 1:
            return self(predictions[0][0], label)
        return total(share * self(cell, label) for cell, share in predictions)

    def in_floats(self, cells: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """[round, expert]: the losses of cells[round, expert] or cells[round, expert, label]."""
        raise NotImplementedError

    def slopes(self, losses: np.ndarray, labels: int) -> np.ndarray | float:
        """By round, a bound on how fast losses[round, expert] change with the cells that have them."""
        return 2.0 * labels * float(self.steepness(labels))

    @cached_property
    def spread(self) -> Fraction:
        """The most by which the losses of two predictions differ in a round, if the loss is bounded."""
        return self.most - self.least

    def worst(self, labels: int) -> Value:
        """A loss, at least 0, that some prediction never exceeds."""
        return Value(max(0, self.most))

    def steepness(self, labels: int) -> Fraction:
        """The most by which a bounded loss moves if no probability moves by more than 1."""
        return Fraction(1)

    # One round

    def solve_round(self, following: Sequence[Score]) -> Round:
        """One round, given for each label the score of what follows it."""
        raise NotImplementedError

    def round_value(self, following: Sequence[Score]) -> Score:
        """The same without the strategies, which cost more than the value."""
        return self.solve_round(following).value

    def round_values(self, following: np.ndarray) -> np.ndarray:
        """The same for each row of an array of objects."""
        return np.fromiter(map(self.round_value, following.tolist()), object, len(following))

    def least_risk(self, law: Sequence[Fraction]) -> Fraction:
        """The least expected loss of a prediction when the label has this law, if the loss is bounded."""
        return 1 - max(law)

    def risk_terms(self, law: Sequence[Fraction]) -> list[tuple[Score, Fraction]]:
        """The least expected loss as scores with weights, for `Scoring.weighted_loss`."""
        return [(self.least_risk(law), Fraction(1))]

    def forbidden(self, allowed: Score) -> Score:
        """A score so far below that of an allowed label that a label with it plays no part in the round."""
        return allowed - as_fmpq(self.most - self.least + 1)

    def padded(self, following: Mapping[int, Score], labels: int) -> list[Score]:
        """What follows each label, from what follows the allowed ones."""
        absent = self.forbidden(next(iter(following.values()))) if len(following) < labels else None
        return [following.get(label, absent) for label in range(labels)]

    def staying_value(
        self,
        staying: Mapping[int, Score],
        leaving: Mapping[int, Score],
        labels: int,
        strictly: bool,
        rounding: Rounding | None,
    ) -> Score | None:
        """The least value v that the learner can hold, if some labels lead back to v with a payoff.

        With `strictly`, those labels must leave the adversary worse off. None if no prediction achieves that.
        A round's value is convex in v and rises no faster than v, so Newton's method climbs to the answer. Under a
        quadratic loss that may be irrational, and needs a `rounding`.
        """
        gain = self.round_value(self.padded(staying, labels))
        if gain > 0 or (strictly and gain == 0):
            return None
        if self.is_quadratic and gain == 0:  # just one prediction breaks even, and Newton's method would never arrive
            prediction = cell_of(list(map(as_fraction, self.solve_round(self.padded(staying, labels)).prediction)))
            return max(as_fmpq(self(prediction, label)) + later for label, later in leaving.items())

        def played(value: fmpq) -> Round:
            return self.solve_round(self.padded({**leaving, **{y: value + p for y, p in staying.items()}}, labels))

        value = self.round_value(self.padded(leaving, labels))
        for _ in range(3 if self.is_quadratic and not rounding else 10**4):
            if (solved := played(value)).value <= value:
                return value
            if rounding and played(above := value + fmpq(1, 4**rounding.bits)).value <= above:
                return (value, above)[rounding.side]
            value += (solved.value - value) / (1 - sum(solved.law[y] for y in staying))
            value = Rounding(2 * rounding.bits, 0).shortened(value) if rounding else value
        raise NotRational

    # Many rounds

    def growth(self, labels: int) -> int:
        """The factor by which a round can lengthen a denominator, unless the loss is quadratic."""
        return 1

    def kernel(self, units: Units, horizon: int, growth: int, bits: int | None) -> FixedPoint | None:
        """The compiled rule of a round, right to so many bits or exact; None if there is none for these sizes."""
        return None

    # The classes that it applies to

    def check(self, hypotheses: Labelled) -> None:  # noqa: B027
        """Refuse a class to which the loss does not apply."""

    def labels(self, hypotheses: Labelled) -> int:
        return self.label_count or hypotheses.labels

    def actions(self, labels: int) -> int:
        """The length of a prediction, as a law."""
        return labels

    def ignores_order(self, hypotheses: Labelled) -> bool:
        """Whether the regret on a design depends only on how often each context comes."""
        return False

    def to_json(self) -> str | list[list[str]]:
        return self.name

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)

    def __hash__(self) -> int:
        return hash(self.name)


def support_of(following: Sequence[Score], reach: int) -> tuple[list[int], Score]:
    """The most labels, from the highest down, whose leads over the last add up to at most `reach`; and their sum."""
    order = sorted(range(len(following)), key=following.__getitem__, reverse=True)
    size, whole = 1, following[order[0]]
    while size < len(order) and whole - size * following[order[size]] <= reach:
        size, whole = size + 1, whole + following[order[size]]
    return order[:size], whole


def chances(cells: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """In floats, the probability that each cell gives to its round's label."""
    if cells.ndim == 3:
        return cells[np.arange(len(cells)), :, labels]
    return np.abs(cells - (1.0 - labels)[:, None])
