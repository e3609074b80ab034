"""How the hypotheses stand against the best of them: the state of every learner that follows losses."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from exactreg.learners.randomized import plain
from exactreg.problem.cells import ONE, ZERO, Cell, law_of
from exactreg.problem.losses import LOG, LossFunction

# Each cumulative loss less the least. Under log loss, each likelihood over the greatest.
Standing = tuple[Any, ...]


def level_standing(size: int, loss: LossFunction) -> Standing:
    return (ONE if loss == LOG else ZERO,) * size


def standing_after(standing: Standing, cells: Sequence[Cell], label: int, loss: LossFunction) -> tuple[Standing, Any]:
    """The next standing, and what the best loss has risen by (under log loss, the factor on the best likelihood).

    A label that every remaining hypothesis rules out has the factor 0, and leaves the standing as it is.
    """
    if loss == LOG:
        likelihoods = [plain(part * law_of(cell)[label]) for part, cell in zip(standing, cells)]
        lead = max(likelihoods)
        return (
            tuple(_unless_rational(part / lead, part, lead, ONE) for part in likelihoods) if lead else standing
        ), lead
    losses = [plain(part + loss(cell, label)) for part, cell in zip(standing, cells)]
    lead = min(losses)
    return tuple(_unless_rational(part - lead, part, lead, ZERO) for part in losses), lead


def _unless_rational(relative: Any, part: Any, lead: Any, level: Fraction) -> Any:
    """An irrational number does not cancel against itself unaided."""
    return relative if type(relative) is Fraction else level if part == lead else plain(relative)
