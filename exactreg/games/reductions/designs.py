"""Designs that are shorter, sorted, or split into independent parts."""

import numpy as np

from exactreg.engine.factoring import independent_parts
from exactreg.games.compiled.table import Table
from exactreg.games.schedule import Design

_ROUNDS_FOR_PRODUCTS = _ROUNDS_FOR_TWINS = 6  # with fewer, the search takes longer than the game


def without_idle_rounds(table: Table) -> Table:
    """A design without the rounds on which all hypotheses agree, and sorted if the loss ignores order."""
    if not isinstance(table.schedule, Design):
        return table
    sequence = [context for context in table.schedule.sequence if not table.idle[table.move_of[context]]]
    if table.loss.ignores_order(table.hypotheses):
        sequence.sort()
    return table if tuple(sequence) == table.schedule.sequence else table.on(Design(tuple(sequence)))


def later_twins(table: Table) -> dict[int, np.ndarray] | None:
    """By the last round of a context, for each hypothesis the first that agrees with it on the rest of a design.

    Only the best of such twins can matter, so all may take its loss. Thresholds in order then have few states.
    """
    if not isinstance(table.schedule, Design) or (table.horizon < _ROUNDS_FOR_TWINS and not table.reductions.eager):
        return None
    last_rounds = {context: t for t, context in enumerate(table.schedule.sequence)}
    twins, found = np.zeros(table.codes.shape[1], np.int64), {}
    for context in sorted(last_rounds, key=last_rounds.__getitem__, reverse=True):
        found[last_rounds[context]] = twins
        keys = twins * len(table.exact_cells[0]) + table.codes[table.move_of[context]]
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        if len(firsts) == len(twins):
            break
        twins = firsts[places].astype(np.int64)
    return found


def factors(table: Table) -> list[Table]:
    """Games on parts of a design, on which the hypotheses choose independently.

    The best loss is then the sum of the parts' best losses, and since every rule commutes with shifts, the regret
    is the sum of theirs. In a free game that is false: the adversary moves to the part that has stayed close.
    """
    if not (isinstance(table.schedule, Design) and table.reductions.products and table.loss.treats_labels_alike):
        return [table]
    is_short = table.horizon < _ROUNDS_FOR_PRODUCTS and not table.reductions.eager
    if is_short or len(table.move_of) < 2 or not table.hypotheses.is_rational:
        return [table]
    if len(parts := independent_parts(table.codes.T)) == 1:
        return [table]
    sequence = table.schedule.sequence
    return [table.on(Design(tuple(x for x in sequence if table.move_of[x] in part))) for part in map(set, parts)]
