"""What `play` returns."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from exactreg.problem.wording import counted
from exactreg.simulation import guarantees

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class Run:
    """The record of `play`. Its numbers are floats, with no proved error bound.

    Without a class to compare with, what concerns the hypotheses is None.

    Attributes
    ----------
    predictions : numpy.ndarray
        By round: the probability of label 1 or, with more labels, a row with the probability of each.
    losses : numpy.ndarray
        The learner's loss in each round.
    hypothesis_losses : numpy.ndarray or None
        The total loss of each hypothesis.
    best_losses : numpy.ndarray or None
        The least total loss of a hypothesis after each round.
    guarantee : Guarantee or None
        The least `bound` on the regret that a theorem gives for this run, with its `source`, and whether it holds only
        `in_expectation`.
    eta : float or None
        The rate of exponential weights, if it is the same in each round.

    Examples
    --------
    >>> run = xr.play("erm", [[0, 1], [0, 1]], [1, 1], loss="absolute")
    >>> run.losses.tolist(), run.hypothesis_losses.tolist(), run.regret
    ([1.0, 0.0], [2.0, 0.0], 1.0)
    """

    predictions: np.ndarray
    losses: np.ndarray
    hypothesis_losses: np.ndarray | None
    best_losses: np.ndarray | None
    guarantee: guarantees.Guarantee | None
    eta: float | None = None

    @property
    def loss(self) -> float:
        """The learner's total loss."""
        return float(self.losses.sum())

    @property
    def regrets(self) -> np.ndarray | None:
        """The regret after each round. Where the best loss is infinite there is no regret, and the entry is nan."""
        if self.best_losses is None:
            return None
        return self.losses.cumsum() - np.where(np.isinf(self.best_losses), np.nan, self.best_losses)

    @property
    def regret(self) -> float | None:
        """The total loss less that of the best hypothesis; nan if that is infinite."""
        if self.hypothesis_losses is None:
            return None
        return self.loss - best if math.isfinite(best := float(self.hypothesis_losses.min())) else math.nan

    def draw_on(self, axes: Axes) -> None:
        """Plot the regret by round, and the guarantee for the whole run. Without a class, plot the cumulative loss.

        Parameters
        ----------
        axes : matplotlib.axes.Axes
            Where to draw.

        Examples
        --------
        >>> from matplotlib.figure import Figure
        >>> xr.play("bayes", [[0.5, 0.25]], [1], loss="log").draw_on(axes := Figure().subplots())
        >>> axes.get_ylabel()
        'cumulative regret'
        """
        curve, name = (self.losses.cumsum(), "loss") if (regrets := self.regrets) is None else (regrets, "regret")
        axes.plot(np.arange(1, len(self.losses) + 1), curve, label=name)
        if self.guarantee:
            axes.axhline(self.guarantee.bound, color="gray", linestyle="--", label=str(self.guarantee))
        axes.set(xlabel="round", ylabel=f"cumulative {name}")
        axes.legend()

    def __repr__(self) -> str:
        return (
            f"<Run of {counted(len(self.losses), 'round')}, in floating point: loss {self.loss}, regret {self.regret}>"
        )
