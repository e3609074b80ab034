"""Empirical risk minimisation."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from exactreg.learners.standings import Standing, level_standing, standing_after
from exactreg.problem.cells import Cell
from exactreg.problem.learner import Learner, read_label
from exactreg.problem.losses import LOG, LossFunction, read_loss
from exactreg.problem.sequential_class import Hypotheses, advice, remembered, require_playable


@dataclass(frozen=True, repr=False)
class Leader(Learner):
    hypotheses: Hypotheses = field(hash=False)
    loss: LossFunction
    standing: Standing
    shown: tuple[int, ...] = ()

    def predict(self, context: Any) -> Cell:
        cells = advice(self.hypotheses, self.shown, self.hypotheses.position(context))
        return cells[self.standing.index(1 if self.loss == LOG else 0)]

    def after(self, context: Any, label: int) -> Leader:
        hypotheses, loss, position = self.hypotheses, self.loss, self.hypotheses.position(context)
        label = read_label(label, loss.labels(hypotheses))
        standing, _ = standing_after(self.standing, advice(hypotheses, self.shown, position), label, loss)
        return Leader(hypotheses, loss, standing, remembered(hypotheses, self.shown, position))

    def __repr__(self) -> str:
        return f"<erm under {self.loss} loss>"


def erm(hypotheses: Hypotheses, *, loss: Any = "absolute") -> Leader:
    """Follows the first hypothesis with the least loss so far.

    >>> H = xr.classes.cube(1)
    >>> print(xr.learner_regret(xr.learners.erm(H), H, 10, loss="absolute").value)
    5

    Lemma 8.17.
    """
    rule = read_loss(loss, require_playable(hypotheses))
    return Leader(hypotheses, rule, level_standing(len(hypotheses), rule))
