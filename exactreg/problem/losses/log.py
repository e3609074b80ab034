"""Log loss. Its rounds are solved on the exponentials of the values, which are Shtarkov sums."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

import numpy as np
from flint import fmpq

from exactreg.numbers.value import INFINITY, Value
from exactreg.problem.cells import Cell, law_of
from exactreg.problem.losses.base import Labelled, LossFunction, Predictions, Round, chances
from exactreg.problem.losses.scoring import PRODUCTS, Rounding, Score


def split_ties(pay: Callable[[np.ndarray], np.ndarray], labels: np.ndarray) -> np.ndarray:
    """A tie in a user's data is half of each label. Labels are floats only if there is one."""
    return (pay(np.floor(labels)) + pay(np.ceil(labels))) / 2 if labels.dtype.kind == "f" else pay(labels)


class LogLoss(LossFunction):
    name, scoring, exp_concavity, mixability = "log", PRODUCTS, Fraction(1), Fraction(1)

    def __call__(self, prediction: Cell, label: int) -> Value:
        probability = Value(law_of(prediction)[label])
        return (1 / probability).log() if probability else INFINITY

    def score(self, cell: Cell, label: int) -> Score:
        return law_of(cell)[label]

    def ratios(self, cell: Cell, labels: int) -> list[tuple[int, int]]:
        if type(cell) is not Fraction:
            return super().ratios(cell, labels)
        part, whole = cell.as_integer_ratio()  # arithmetic on fractions is slow
        return [(whole - part, whole), (part, whole)]

    def expected_score(self, predictions: Predictions, label: int) -> Score:
        given = [law_of(cell)[label] for cell, _ in predictions]
        if not all(given):
            return INFINITY
        if len(given) == 1:
            return 1 / given[0]
        return Value.sum(-share * Value(chance).log() for chance, (_, share) in zip(given, predictions)).exp()

    def in_floats(self, cells: np.ndarray, labels: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return 0.0 - split_ties(lambda whole: np.log(chances(cells, whole)), labels)

    def slopes(self, losses: np.ndarray, labels: int) -> np.ndarray | float:
        return np.exp(np.minimum(np.nan_to_num(losses, posinf=0), 40)).max(axis=1)

    def worst(self, labels: int) -> Value:
        return Value(labels).log()

    def solve_round(self, following: Sequence[Score]) -> Round:
        total = self.round_value(following)
        law = [part / total if total else fmpq(1, len(following)) for part in following]
        return Round(total, law, law)

    def round_value(self, following: Sequence[Score]) -> Score:
        return sum(following)

    def round_values(self, following: np.ndarray) -> np.ndarray:
        return following.sum(axis=1)

    def risk_terms(self, law: Sequence[Fraction]) -> list[tuple[Score, Fraction]]:
        return [(1 / p, p) for p in law if p]

    def forbidden(self, allowed: Score) -> Score:
        return fmpq()

    def staying_value(
        self,
        staying: Mapping[int, Score],
        leaving: Mapping[int, Score],
        labels: int,
        strictly: bool,
        rounding: Rounding | None,
    ) -> Score | None:
        kept = sum(staying.values())
        return sum(leaving.values()) / (1 - kept) if kept < 1 else None

    def ignores_order(self, hypotheses: Labelled) -> bool:
        return True
