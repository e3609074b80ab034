"""Games under another name: a multiple of absolute loss, and labels that no hypothesis uses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactreg.games.compiled.table import Table
from exactreg.games.schedule import Branching, any_context
from exactreg.numbers.reading import as_fmpq
from exactreg.problem.cells import ONE, ZERO, cell_of, law_of
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import ABSOLUTE, LOG, LOSSES, LossFunction
from exactreg.problem.losses.matrix import Loss
from exactreg.problem.losses.scoring import Bounds

_IGNORE_UNUSED_LABELS = ABSOLUTE, LOG, LOSSES["deterministic-zero-one"]


class Plain(NamedTuple):
    """A game whose values, times a factor, are those of the given one."""

    table: Table
    factor: fmpq | int = 1
    used: Sequence[int] = ()  # if labels were dropped, the given labels that it has

    def scaled(self, bounds: Bounds) -> Bounds:
        return bounds if self.factor == 1 else (self.factor * bounds[0], self.factor * bounds[1])


def plain_loss(loss: LossFunction) -> tuple[LossFunction, fmpq | int]:
    """A loss, and the factor that makes it the given one."""
    return (ABSOLUTE, as_fmpq(stake)) if isinstance(loss, Loss) and (stake := loss.stake) else (loss, 1)


def with_plain_labels(table: Table, for_play: bool = False) -> Plain:
    """A game `for_play` that has lost labels gets a last context on which all say 0, to stand for a round with one."""
    if not table.reductions.plain_labels:
        return Plain(table)
    loss, factor = plain_loss(table.loss)
    if loss is not table.loss:
        table = table.on(table.posed, loss=loss)
    if table.labels == 2 or (for_play and (table.loss == LOG or not table.is_free)):
        return Plain(table, factor)
    return _without_unused_labels(table, for_play)._replace(factor=factor)


def _is_fixed_table(table: Table) -> bool:
    """Of fractions, and with later rounds that do not depend on the labels."""
    return isinstance(table.source, FiniteClass) and table.source.is_rational and not isinstance(table.posed, Branching)


def _without_unused_labels(table: Table, for_play: bool) -> Plain:
    """Under log loss such a label has likelihood 0, and adds nothing to a Shtarkov sum.

    Under absolute loss let V(L) be the value of the later rounds at the cumulative losses L. It is convex, since it is
    built from -min L by maxima and means. The learner can ignore an unused label: it then loses 1, as every hypothesis
    does, so that label is worth V(L). A uniform label among the m others costs each hypothesis 1 - 1/m in the
    mean and the learner at least that, so by Jensen's inequality it is worth at least V(L) too. A learner that must
    name a label loses 1 to another used one, which costs no hypothesis more, and so is worth at least V(L) again.

    It is false under Brier loss, where an unused label costs a confident hypothesis more than a cautious one, and the
    learner can be made to hedge against it.
    """
    if table.loss not in _IGNORE_UNUSED_LABELS or not _is_fixed_table(table):
        return Plain(table)
    hypotheses = table.hypotheses
    present, codes = np.unique(hypotheses.codes, return_inverse=True)  # a palette of labels lists the unused ones too
    laws, codes = [law_of(hypotheses.palette[code]) for code in present], codes.reshape(len(hypotheses), -1)
    used = [label for label in range(table.labels) if any(law[label] for law in laws)]
    if not 1 < len(used) < table.labels:
        return Plain(table)
    cells = [cell_of([law[label] for label in used]) for law in laws]
    if not for_play:
        return Plain(table.on(table.posed, FiniteClass.from_codes(cells, codes, hypotheses.contexts)), used=used)
    cells = list(dict.fromkeys([*cells, zero := cell_of([ONE] + [ZERO] * (len(used) - 1))]))
    wider = FiniteClass.from_codes(cells, np.pad(codes, ((0, 0), (0, 1)), constant_values=cells.index(zero)))
    return Plain(table.on(any_context(wider, table.horizon), wider), used=used)


def with_binary_cells(plain: Plain) -> Plain:
    """A class with just two cells a < b has b - a times the regret of its binary pattern, under absolute loss.

    The labels may as well be fair signs s, and the regret is then the mean of the largest sum of s (h(x) - 1/2). A
    constant that is added to all cells adds nothing to that mean. The learner's predictions differ, though.
    """
    table, palette = plain.table, plain.table.hypotheses.palette
    if len(palette) != 2 or table.hypotheses.is_deterministic or table.loss != ABSOLUTE or table.labels != 2:
        return plain
    if not (table.reductions.plain_labels and _is_fixed_table(table)):
        return plain
    first, second = (as_fmpq(law_of(cell)[1]) for cell in palette)
    pattern = FiniteClass.from_codes((ZERO, ONE), table.hypotheses.codes, table.hypotheses.contexts)
    return Plain(table.on(table.posed, pattern), plain.factor * abs(second - first))
