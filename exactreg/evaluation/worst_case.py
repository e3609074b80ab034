"""The worst case of a given learner."""

import math
from dataclasses import dataclass
from typing import Any

from exactreg.dimensions.splits import require_two_labels
from exactreg.errors import InvalidInput, OverBudget, brief
from exactreg.evaluation import weights_sweep
from exactreg.evaluation.exchangeable import TypeSearch
from exactreg.evaluation.longest_path import PathSearch, Rounds
from exactreg.evaluation.rivals import BestOfClass, BestOfFamily, Rival, Truth
from exactreg.numbers.precision import optional_digits
from exactreg.numbers.reading import read_number
from exactreg.numbers.result import Result
from exactreg.problem.design import read_design, read_horizon
from exactreg.problem.finite_class import require_class
from exactreg.problem.learner import as_learner
from exactreg.problem.losses import LOG, read_loss
from exactreg.problem.sequential_class import require_playable

# Following the learner is the better method only if many types share one state, so it is given up early.
_TYPES_PER_EDGE = 60


@dataclass(frozen=True, repr=False)
class WorstCase(Result):
    """The witness is a tuple of (context, label). If the value is an enclosure, what it gives lies in it too."""

    value: Any
    witness: Rounds


def _schedule(hypotheses: Any, rival: Rival, horizon: Any, design: Any) -> tuple[int, tuple[int, ...] | None]:
    if design is not None:
        positions = read_design(hypotheses, design)
        if horizon is not None and read_horizon(horizon) != len(positions):
            raise InvalidInput(f"the design has {len(positions)} rounds, but the horizon is {horizon}")
        return len(positions), positions
    if horizon is None:
        raise InvalidInput("give the number of rounds as the horizon, or the contexts as design=")
    if isinstance(horizon, list | tuple):
        raise InvalidInput(f"the horizon is a number of rounds; give the contexts {brief(horizon)} as design=")
    if read_horizon(horizon) and not rival.contexts:
        raise InvalidInput("the class has no context, so no round can be played")
    return read_horizon(horizon), None


def learner_regret(
    learner: Any,
    hypotheses: Any,
    horizon: int | None = None,
    *,
    loss: Any,
    design: Any = None,
    digits: int | None = None,
    factor: Any = 1,
) -> WorstCase:
    """The most, over all sequences, by which a learner's loss exceeds `factor` times that of the best hypothesis.

    The learner may be a function (history, context) -> prediction; a randomised one pays its expected loss.
    `hypotheses` is a class or, under log loss, a family. The contexts are any, or those of `design`. The value is exact
    if the predictions are fractions, and infinite if the learner gives no chance to a label that a hypothesis allows.

    >>> found = xr.learner_regret(lambda history, x: "1/3", xr.classes.cube(1), 3, loss="absolute")
    >>> print(found.value, found.witness)
    2 ((0, 1), (0, 1), (0, 1))

    Equation 3.4.
    """
    is_family, multiple = hasattr(hypotheses, "best_likelihood"), read_number(factor, "the factor")
    rule = read_loss(loss, None if is_family else require_playable(hypotheses))
    if is_family and rule != LOG:
        raise InvalidInput(f'a family is a class under loss="log", not "{rule}"')
    if multiple < 0 or (multiple != 1 and rule == LOG):
        raise InvalidInput(f"the factor must be at least 0, and under log loss 1, not {brief(factor)}")
    digits = optional_digits(digits)
    rival = (
        BestOfFamily(hypotheses, design is not None, digits) if is_family else BestOfClass(hypotheses, rule, multiple)
    )
    rounds, positions = _schedule(hypotheses, rival, horizon, design)
    player = as_learner(learner, hypotheses, rounds)
    is_swept = positions is None and multiple == 1 and weights_sweep.applies(player, hypotheses, rounds, rule, digits)
    if is_swept and (found := weights_sweep.worst_case(player, rounds, digits)):  # type: ignore[arg-type]
        return WorstCase(*found)
    by_types = TypeSearch.of(player, hypotheses, rival.contexts, rounds, positions, digits) if rule == LOG else None
    most_edges = by_types.types // _TYPES_PER_EDGE if by_types else math.inf
    try:
        return WorstCase(*PathSearch(rival, rounds, positions, digits, most_edges).run(player))
    except OverBudget:
        assert by_types
        return WorstCase(*by_types.run())


def learner_mistakes(
    learner: Any,
    hypotheses: Any,
    horizon: int | None = None,
    *,
    design: Any = None,
    digits: int | None = None,
    tolerance: Any = None,
) -> WorstCase:
    """The most mistakes of a learner on a sequence that some hypothesis labels: an int, or a Value if it is not whole.

    A prediction that is a law pays the chance of a mistake. With a `tolerance`, the labels are the values of a
    real-valued hypothesis, and a mistake is to be further from one than that.

    >>> H = xr.classes.thresholds(3)
    >>> xr.learner_mistakes(xr.learners.soa(H), H, 3).witness
    ((1, 1), (0, 1), (0, 1))

    Section 3.2; Lemma 6.2.
    """
    require_playable(require_class(hypotheses))
    if tolerance is not None:
        require_two_labels(hypotheses, "a tolerance")
        if (tolerance := read_number(tolerance, "the tolerance")) < 0:
            raise InvalidInput(f"the tolerance must be at least 0, not {tolerance}")
    elif not hypotheses.is_deterministic:
        raise InvalidInput("mistakes need a class of labels; for real values give tolerance=, or use learner_regret")
    rival = Truth(hypotheses, tolerance)
    rounds, positions = _schedule(hypotheses, rival, horizon, design)
    search = PathSearch(rival, rounds, positions, optional_digits(digits))
    value, witness = search.run(as_learner(learner, hypotheses, rounds))
    return WorstCase(int(value.fmpq.p) if value.fmpq is not None and value.fmpq.q == 1 else value, witness)
