"""What was asked, where a solution's rules do not say it. A certificate states its problem from this."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from exactreg.problem.finite_class import FiniteClass
    from exactreg.problem.losses import LossFunction
    from exactreg.problem.losses.scoring import Score
    from exactreg.problem.noise.kernel import Kernel
    from exactreg.problem.processes.kinds import Process


@dataclass(frozen=True)
class RandomContexts:
    game: str  # "hybrid", "worst-case", "average-case" or "oblivious"
    hypotheses: FiniteClass
    loss: LossFunction
    process: Process


@dataclass(frozen=True)
class NoisyLabels:
    """The mean of the mistakes, the chance of more than `mistakes`, or how many are exceeded with chance `delta`."""

    hypotheses: FiniteClass
    kernel: Kernel | str
    process: Process | str | None
    mistakes: int | None = None
    delta: Score | None = None


@dataclass(frozen=True)
class PartialFeedback:
    loss: Sequence[Sequence[Fraction]]
    feedback: Sequence[Sequence[Hashable]]


@dataclass(frozen=True)
class WorstDesign:
    """The rules are those of one design, and no other design has a larger regret."""


Posed = RandomContexts | NoisyLabels | PartialFeedback | WorstDesign
