"""The losses, each with the exact solution of one round."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq

from exactreg.errors import InvalidInput, unknown
from exactreg.numbers.value import INFINITY, Value
from exactreg.problem.cells import Cell, law_of


class Round(NamedTuple):
    value: Any  # min over predictions of max over labels y of (loss + what follows y)
    prediction: list[Any]  # a law that attains it
    law: list[Any]  # of the label, which forces it on every prediction if the loss is convex


class LossFunction(ABC):
    name: str
    treats_labels_alike = True  # and costs nothing beyond the hypotheses' loss where they all agree

    @abstractmethod
    def __call__(self, prediction: Cell, label: int) -> Any:
        """A Fraction or, under log loss, a Value."""

    @abstractmethod
    def solve_round(self, following: Sequence[Any]) -> Round:
        """One round, given for each label the value of what follows it."""

    def round_value(self, following: Sequence[Any]) -> Any:
        """The same without the strategies, which cost more than the value."""
        return self.solve_round(following).value

    def least_risk(self, law: Sequence[Fraction]) -> Fraction:
        """The least expected loss of a prediction when the label has this law; not for log loss."""
        return 1 - max(law)

    def steepness(self, labels: int) -> Fraction:
        """The most by which the loss moves if no probability moves by more than 1; not for log loss."""
        return Fraction(1)

    def check(self, hypotheses: Any) -> None:  # noqa: B027
        """Refuse a class to which the loss does not apply."""

    def labels(self, hypotheses: Any) -> int:
        return hypotheses.labels

    def ignores_order(self, hypotheses: Any) -> bool:
        """Whether the regret on a design depends only on how often each context comes."""
        return False

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)

    def __hash__(self) -> int:
        return hash(self.name)


def _support(following: Sequence[Any], reach: int) -> tuple[list[int], Any]:
    """The most labels, from the highest down, whose leads over the last add up to at most `reach`; and their sum."""
    order = sorted(range(len(following)), key=following.__getitem__, reverse=True)
    size, total = 1, following[order[0]]
    while size < len(order) and total - size * following[order[size]] <= reach:
        size, total = size + 1, total + following[order[size]]
    return order[:size], total


def _point_mass(label: int, labels: int) -> list[Any]:
    return [fmpq(y == label) for y in range(labels)]


class LogLoss(LossFunction):
    """Its rounds are solved on the exponentials of the values, which are Shtarkov sums."""

    name = "log"

    def __call__(self, prediction: Cell, label: int) -> Value:
        probability = Value(law_of(prediction)[label])
        return (1 / probability).log() if probability else INFINITY

    def solve_round(self, following: Sequence[Any]) -> Round:
        total = self.round_value(following)
        law = [part / total if total else fmpq(1, len(following)) for part in following]
        return Round(total, law, law)

    def round_value(self, following: Sequence[Any]) -> Any:
        return sum(following)

    def ignores_order(self, hypotheses: Any) -> bool:
        return True


class AbsoluteLoss(LossFunction):
    """A law q forces 1 - max q + E[following], which is largest for a uniform law on the highest labels."""

    name = "absolute"

    def __call__(self, prediction: Cell, label: int) -> Any:
        return 1 - law_of(prediction)[label]

    def round_value(self, following: Sequence[Any]) -> Any:
        support, total = _support(following, 1)
        return 1 + (total - 1) / len(support)

    def solve_round(self, following: Sequence[Any]) -> Round:
        support, value = _support(following, 1)[0], self.round_value(following)
        prediction = [max(1 + part - value, fmpq()) for part in following]
        return Round(value, prediction, [fmpq(y in support, len(support)) for y in range(len(following))])

    def ignores_order(self, hypotheses: Any) -> bool:
        return hypotheses.labels == 2


class BrierLoss(LossFunction):
    """A law q forces 1 - |q|^2 + E[following], which is largest for the projection of following / 2 on the simplex."""

    name = "brier"

    def __call__(self, prediction: Cell, label: int) -> Any:
        law = law_of(prediction)
        return 1 - 2 * law[label] + sum(p * p for p in law)

    def solve_round(self, following: Sequence[Any]) -> Round:
        support, total = _support(following, 2)
        level = (total - 2) / len(support)
        law = [(part - level) / 2 if y in support else fmpq() for y, part in enumerate(following)]
        return Round(1 + level + sum(q**2 for q in law), law, law)

    def least_risk(self, law: Sequence[Fraction]) -> Fraction:
        return 1 - sum((q * q for q in law), Fraction())

    def steepness(self, labels: int) -> Fraction:
        return Fraction(4)


class SquareLoss(BrierLoss):
    """Half of Brier loss."""

    name = "square"

    def __call__(self, prediction: Cell, label: int) -> Any:
        return (prediction - label) ** 2

    def solve_round(self, following: Sequence[Any]) -> Round:
        doubled = super().solve_round([2 * part for part in following])
        return doubled._replace(value=doubled.value / 2)

    def least_risk(self, law: Sequence[Fraction]) -> Fraction:
        return law[0] * law[1]

    def steepness(self, labels: int) -> Fraction:
        return Fraction(2)

    def check(self, hypotheses: Any) -> None:
        if hypotheses.labels != 2:
            raise InvalidInput(f'"square" loss is for two labels and this class has {hypotheses.labels}; use "brier"')


class DeterministicZeroOneLoss(LossFunction):
    """The learner names the label with the highest value; the adversary grants it, or takes the next."""

    name = "deterministic-zero-one"

    def __call__(self, prediction: Cell, label: int) -> Any:
        if 1 not in law_of(prediction):
            raise InvalidInput(f'under "{self.name}" a prediction is one label, not {prediction}; use "absolute"')
        return 1 - law_of(prediction)[label]

    def solve_round(self, following: Sequence[Any]) -> Round:
        first, second = sorted(range(len(following)), key=following.__getitem__, reverse=True)[:2]
        label = second if following[second] + 1 >= following[first] else first
        labels = len(following)
        return Round(following[label] + int(label != first), _point_mass(first, labels), _point_mass(label, labels))

    def check(self, hypotheses: Any) -> None:
        if not getattr(hypotheses, "is_deterministic", True):  # experts with memory are checked once unrolled
            raise InvalidInput(f'"{self.name}" needs a class whose cells are labels, not probabilities; use "absolute"')


LOG, ABSOLUTE = LogLoss(), AbsoluteLoss()
LOSSES = {loss.name: loss for loss in (LOG, ABSOLUTE, SquareLoss(), BrierLoss(), DeterministicZeroOneLoss())}


def read_loss(loss: Any, hypotheses: Any = None) -> LossFunction:
    if not isinstance(loss, LossFunction):
        if loss is None:
            raise InvalidInput(f"say which loss is meant: {', '.join(LOSSES)}")
        if str(loss).lower().replace("_", "-") in ("zero-one", "0-1", "0/1"):
            raise InvalidInput(
                f'"{loss}" has two meanings: use "absolute" for the expected mistakes of a learner that may randomise, '
                'or "deterministic-zero-one" for the mistakes of one that may not'
            )
        if not isinstance(loss, str) or loss not in LOSSES:
            raise unknown("loss", loss, LOSSES)
        loss = LOSSES[loss]
    if hypotheses is not None:
        loss.check(hypotheses)
    return loss
