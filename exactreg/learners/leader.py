"""Empirical risk minimisation."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from exactreg.problem.cells import Cell
from exactreg.problem.learner import Learner, read_label
from exactreg.problem.losses import LossFunction, read_loss
from exactreg.problem.sequential_class import Hypotheses, remembered, require_playable
from exactreg.problem.standings import Standing, Standings


@dataclass(frozen=True, repr=False)
class Leader(Learner):
    hypotheses: Hypotheses = field(hash=False)
    loss: LossFunction
    standings: Standings = field(compare=False)
    standing: Standing
    shown: tuple[int, ...] = ()

    def predict(self, context: Any) -> Cell:
        return self.standings.cells(self.shown, self.hypotheses.position(context))[self.standings.leader(self.standing)]

    def after(self, context: Any, label: int) -> Leader:
        hypotheses, standings, position = self.hypotheses, self.standings, self.hypotheses.position(context)
        scores = standings.scores(self.shown, position, read_label(label, standings.labels))
        standing, _ = standings.after(self.standing, scores)
        return Leader(hypotheses, self.loss, standings, standing, remembered(hypotheses, self.shown, position))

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
    return Leader(hypotheses, rule, standings := Standings(hypotheses, rule), standings.start)
