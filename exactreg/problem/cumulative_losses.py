"""The hypotheses' cumulative losses, relative to the least, as a game is followed round by round."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from operator import add, mul
from typing import Any

import numpy as np

from exactreg.numbers.mixed import plain, whole_if_it_is
from exactreg.problem.cells import ONE, Cell, is_rational
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import LOG, LossFunction
from exactreg.problem.sequential_class import Hypotheses, advice
from exactreg.resources import checkpoint

# Each cumulative loss less the least, in units of 1 / scale. Under log loss, the likelihoods up to a common factor.
RelativeLosses = tuple[Any, ...]
_REMEMBERED_CELLS = 10**6


@lru_cache(maxsize=32)
def scaled_scores(loss: LossFunction, palette: Sequence[Cell], labels: int) -> tuple[np.ndarray, int]:
    """[cell, label]: the losses or, under log loss, the probabilities, as integers over one denominator."""
    ratios: list[tuple[int, int]] = []
    for done, cell in enumerate(palette):
        if not done % 16:
            checkpoint("computing the losses", done, len(palette))
        ratios += loss.ratios(cell, labels)
    scale = math.lcm(*{whole for _, whole in ratios})
    scaled = [part * (scale // whole) for part, whole in ratios]
    return np.array(scaled, np.int64 if max(map(abs, scaled)) < 2**62 else object).reshape(len(palette), -1), scale


class CumulativeLosses:
    """For a table of fractions the relative losses are integers, which are far quicker to add and to hash.

    `shown` is what `remembered` has kept of the earlier contexts. `adjusted` may replace the hypotheses' cells.
    """

    def __init__(
        self, hypotheses: Hypotheses, loss: LossFunction, adjusted: Callable[[Sequence[Cell]], Sequence[Cell]] = tuple
    ) -> None:
        self.hypotheses, self.loss, self._adjusted = hypotheses, loss, adjusted
        self.labels, self.multiplies = loss.labels(hypotheses), loss.scoring.multiplies
        self.start: RelativeLosses = (int(self.multiplies),) * len(hypotheses)
        remembering = lru_cache(_REMEMBERED_CELLS // (len(hypotheses) + 20) + 2)
        self.cells, self.scores = remembering(self._cells), remembering(self._scores)

    def __reduce__(self) -> tuple[Any, ...]:
        return CumulativeLosses, (self.hypotheses, self.loss, self._adjusted)

    @cached_property
    def _table(self) -> tuple[Sequence[Cell], np.ndarray] | None:
        if not isinstance(self.hypotheses, FiniteClass):
            return None
        return tuple(self._adjusted(self.hypotheses.palette)), self.hypotheses.codes.T

    @cached_property
    def _scaled(self) -> tuple[np.ndarray, int] | None:
        is_table_of_fractions = self._table and all(map(is_rational, self._table[0]))
        return scaled_scores(self.loss, self._table[0], self.labels) if self._table and is_table_of_fractions else None

    @cached_property
    def scale(self) -> int:
        return self._scaled[1] if self._scaled else 1

    def _cells(self, shown: tuple[int, ...], position: int) -> Sequence[Cell]:
        if self._table is None:
            return self._adjusted(advice(self.hypotheses, shown, position))
        return tuple(map(self._table[0].__getitem__, self._table[1][position].tolist()))

    def _scores(self, shown: tuple[int, ...], position: int, label: int) -> Sequence[Any]:
        if self._table and self._scaled:
            return self._scaled[0][self._table[1][position], label].tolist()
        cells = self.cells(shown, position)
        distinct = {id(cell): cell for cell in cells}  # hashing a Fraction costs more than its loss
        scores = {key: whole_if_it_is(self.loss.score(cell, label)) for key, cell in distinct.items()}
        return [scores[id(cell)] for cell in cells]

    def after(self, relative: RelativeLosses, scores: Sequence[Any]) -> tuple[RelativeLosses, Any]:
        """The next ones, and what the least loss has risen by (under log loss, the factor on the best likelihood).

        A label that every remaining hypothesis rules out has the factor 0, and leaves them as they are.
        """
        totals = list(map(mul if self.multiplies else add, relative, scores))
        if not self._scaled:
            return self._after_any(relative, list(map(plain, totals)))
        if not self.multiplies:
            least = min(totals)
            following = tuple([total - least for total in totals] if least else totals)
            return following, least if self.scale == 1 else Fraction(least, self.scale)
        if not (common := math.gcd(*totals)):
            return relative, 0
        return tuple([total // common for total in totals]), Fraction(max(totals), max(relative) * self.scale)

    def _after_any(self, relative: RelativeLosses, totals: list[Any]) -> tuple[RelativeLosses, Any]:
        if not self.multiplies:
            lead = min(totals)
            return tuple(0 if part == lead else whole_if_it_is(part - lead) for part in totals), lead
        if not (lead := max(totals)):
            return relative, lead
        inverse = ONE / lead
        return tuple(1 if part == lead else whole_if_it_is(part * inverse) for part in totals), lead

    def leader(self, relative: RelativeLosses) -> int:
        """The first of the best hypotheses."""
        if not self.multiplies:
            return relative.index(0)
        return relative.index(max(relative) if self._scaled else 1)

    def behind(self, relative: RelativeLosses) -> list[Fraction]:
        """For a table of fractions: the score that the regret gains if each hypothesis replaces the best."""
        return [Fraction(part, max(relative)) if self.multiplies else Fraction(-part, self.scale) for part in relative]

    def gap(self, relative: RelativeLosses, part: Any) -> Any:
        """By how much the loss of a hypothesis with this entry exceeds the least."""
        if not self.multiplies:
            return part if self.scale == 1 else Fraction(part, self.scale)
        return LOG(Fraction(part, max(relative)) if self._scaled else part, 1)
