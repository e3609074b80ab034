"""How the hypotheses stand against the best of them: the state of every learner that follows losses."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from exactreg.learners.randomized import plain
from exactreg.problem.cells import ONE, Cell, law_of
from exactreg.problem.losses import LOG, LossFunction

# Each cumulative loss less the least. Under log loss, each likelihood over the greatest.
Standing = tuple[Any, ...]


def level_standing(size: int, loss: LossFunction) -> Standing:
    return (int(loss == LOG),) * size


def standing_after(standing: Standing, cells: Sequence[Cell], label: int, loss: LossFunction) -> tuple[Standing, Any]:
    """The next standing, and what the best loss has risen by (under log loss, the factor on the best likelihood).

    A label that every remaining hypothesis rules out has the factor 0, and leaves the standing as it is.
    """
    is_log = loss == LOG
    distinct = {id(cell): cell for cell in cells}  # hashing a Fraction costs more than its loss
    scores = {key: _short(law_of(cell)[label] if is_log else loss(cell, label)) for key, cell in distinct.items()}
    if not is_log:
        losses = [plain(part + scores[id(cell)]) for part, cell in zip(standing, cells)]
        lead = min(losses)
        return tuple(0 if part == lead else _short(part - lead) for part in losses), lead
    likelihoods = [plain(part * scores[id(cell)]) for part, cell in zip(standing, cells)]
    if not (lead := max(likelihoods)):
        return standing, lead
    inverse = ONE / lead
    return tuple(1 if part == lead else _short(part * inverse) for part in likelihoods), lead


def _short(number: Any) -> Any:
    """An int where that will do, since those are far quicker to add and to hash."""
    number = plain(number)
    return number.numerator if type(number) is Fraction and number.denominator == 1 else number
