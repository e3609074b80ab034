"""What `play` returns."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactreg.problem.wording import counted
from exactreg.simulation import guarantees


@dataclass(frozen=True, repr=False, eq=False)
class Run:
    """Floats, with no proved error bound. Without a class to compare with, what concerns it is None."""

    predictions: np.ndarray
    losses: np.ndarray  # the learner's, by round
    hypothesis_losses: np.ndarray | None  # totals
    best_losses: np.ndarray | None  # the least total after each round
    guarantee: guarantees.Guarantee | None
    eta: float | None = None

    @property
    def loss(self) -> float:
        return float(self.losses.sum())

    @property
    def regrets(self) -> np.ndarray | None:
        """After each round. Where the best loss is infinite there is no regret, and the entry is nan."""
        if self.best_losses is None:
            return None
        return self.losses.cumsum() - np.where(np.isinf(self.best_losses), np.nan, self.best_losses)

    @property
    def regret(self) -> float | None:
        if self.hypothesis_losses is None:
            return None
        return self.loss - best if math.isfinite(best := float(self.hypothesis_losses.min())) else math.nan

    def draw_on(self, axes: Any) -> None:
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
        curve, name = (self.losses.cumsum(), "loss") if self.best_losses is None else (self.regrets, "regret")
        axes.plot(np.arange(1, len(self.losses) + 1), curve, label=name)
        if self.guarantee:
            axes.axhline(self.guarantee.bound, color="gray", linestyle="--", label=str(self.guarantee))
        axes.set(xlabel="round", ylabel=f"cumulative {name}")
        axes.legend()

    def __repr__(self) -> str:
        return (
            f"<Run of {counted(len(self.losses), 'round')}, in floating point: loss {self.loss}, regret {self.regret}>"
        )
