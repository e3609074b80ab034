"""Empirical risk minimisation."""

from __future__ import annotations

from dataclasses import dataclass, field

from exactreg.problem.cells import Cell
from exactreg.problem.contexts import Context
from exactreg.problem.cumulative_losses import CumulativeLosses, RelativeLosses
from exactreg.problem.learner import Learner, read_label
from exactreg.problem.losses import LossFunction, LossLike, read_loss
from exactreg.problem.sequential_class import Hypotheses, remembered, require_playable


@dataclass(frozen=True, repr=False)
class Leader(Learner):
    hypotheses: Hypotheses = field(hash=False)
    loss: LossFunction
    cumulative: CumulativeLosses = field(compare=False)
    relative: RelativeLosses
    shown: tuple[int, ...] = ()

    def predict(self, context: Context) -> Cell:
        return self.cumulative.cells(self.shown, self.hypotheses.position(context))[
            self.cumulative.leader(self.relative)
        ]

    def after(self, context: Context, label: int) -> Leader:
        hypotheses, cumulative, position = self.hypotheses, self.cumulative, self.hypotheses.position(context)
        scores = cumulative.scores(self.shown, position, read_label(label, cumulative.labels))
        relative, _ = cumulative.after(self.relative, scores)
        return Leader(hypotheses, self.loss, cumulative, relative, remembered(hypotheses, self.shown, position))

    def __repr__(self) -> str:
        return f"<erm under {self.loss} loss>"


def erm(hypotheses: Hypotheses, *, loss: LossLike = "absolute") -> Leader:
    """Empirical risk minimisation, or follow the leader: predicts as the first hypothesis with the least loss so far.

    Parameters
    ----------
    hypotheses : FiniteClass or SequentialClass
        The hypotheses, or experts.
    loss : str or Loss
        By which the hypotheses are ranked.

    Returns
    -------
    Learner
        Each prediction is that of a hypothesis.

    Raises
    ------
    InvalidInput
        If the class is empty, partial or has a parameter, or the loss does not fit it.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Lemma 8.17.

    Examples
    --------
    >>> H = xr.classes.cube(1)
    >>> print(xr.learner_regret(xr.learners.erm(H), H, 10, loss="absolute").value)
    5
    """
    rule = read_loss(loss, require_playable(hypotheses))
    return Leader(hypotheses, rule, cumulative := CumulativeLosses(hypotheses, rule), cumulative.start)
