"""The theorem that bounds a learner's regret on a run."""

import math
from typing import NamedTuple

import numpy as np

from exactreg.bounds import from_name
from exactreg.learners.version_spaces import VersionSpace
from exactreg.learners.weighting import Weighting
from exactreg.learners.weights import ExponentialWeights
from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner
from exactreg.problem.losses import LossFunction
from exactreg.problem.sequential_class import Hypotheses


class Guarantee(NamedTuple):
    source: str
    bound: float  # on the regret
    in_expectation: bool = False

    def __str__(self) -> str:
        return f"{'expected ' * self.in_expectation}regret <= {self.bound:.6g} ({self.source})"


def of_weights(weighting: Weighting, lags: np.ndarray, rounds: int, width: int, loss: LossFunction) -> Guarantee | None:
    """The least bound that applies. ln(size) becomes minus the logarithm of the least first weight."""
    own_loss, rate, form, _, smoothing, _ = weighting
    if own_loss != loss or not isinstance(rate, Value):
        return None
    if not math.isfinite(surprise := lags.max() + np.logaddexp.reduce(-lags)):
        return None
    eta, surprise, found = float(rate), float(surprise), []
    if smoothing:
        return Guarantee("Theorem 5.3", surprise + rounds * math.log1p(width * smoothing))
    if not loss.scoring.multiplies:
        spread = float(loss.spread)
        bound = surprise / eta + eta * spread * spread * rounds / 8
        found.append(Guarantee("Theorem 3.3", bound, True) if form == "randomized" else Guarantee("Theorem 3.4", bound))
    if form == "averaged" and rate <= (loss.exp_concavity or 0):
        found.append(Guarantee("Theorem 3.5", surprise / eta))
    return min(found, key=lambda guarantee: guarantee.bound, default=None)


def of_mistakes(learner: Learner, hypotheses: Hypotheses | None, loss: LossFunction, best: float) -> Guarantee | None:
    """For the learners that predict a label, against their own class, whose best member has lost `best`."""
    if loss.name not in ("absolute", "square", "deterministic-zero-one"):
        return None
    if not (isinstance(hypotheses, FiniteClass) and hypotheses.is_deterministic):
        return None
    if getattr(learner, "hypotheses", None) != hypotheses:
        return None
    if isinstance(learner, VersionSpace) and not best and learner.members == learner.columns.everything:
        bound = from_name(f"{learner.name}_mistakes")
        symbols = {"ldim": learner.columns.search.dimension()} if learner.name == "soa" else {"size": len(hypotheses)}
        return Guarantee(bound.source, float(bound.evaluate(**symbols)))
    if isinstance(learner, ExponentialWeights) and learner.weighting.form == "majority" and not any(learner.relative):
        assert isinstance(learner.weighting.rate, Value)
        bound, eta = from_name("weighted_majority_mistakes"), 1 - 1 / learner.weighting.rate.exp()
        if 2 * eta <= 1:
            return Guarantee(bound.source, float(bound.evaluate(eta=eta, m=round(best), size=len(hypotheses))) - best)
    return None
