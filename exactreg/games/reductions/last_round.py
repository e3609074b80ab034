"""The few contexts that the last round needs. In a short game on many contexts, that round has nearly all the edges."""

from itertools import permutations

import numpy as np

from exactreg.engine.graphs.lattice import LatticeGraph, Machine
from exactreg.games.compiled.additive import LossTable
from exactreg.games.compiled.table import Plan, Table
from exactreg.games.reductions.moves import needed_moves

_MOST_ROUNDS = 3  # in more, it saves more to share the states between the rounds
_MOVES_PER_PAIR, _LEAST_SAVING = 16, 4


def last_moves(losses: np.ndarray) -> list[int]:
    """Of losses[move, label, hypothesis] with two labels, moves that include a best last one from every state.

    Let i be the best hypothesis after the label 0, and j after 1. If i = j the learner can follow it, and the move adds
    no regret, while under a loss that treats labels alike no move adds less. Otherwise the round's value falls with the
    loss of i on 0 and that of j on 1, and a move with no more of either is worth at least as much. So it is enough to
    keep the Pareto front of those two losses for each pair.
    """
    kept: set[int] = set()
    for i, j in permutations(range(losses.shape[2]), 2):
        first, second = losses[:, 0, i], losses[:, 1, j]
        order = np.lexsort((second, first))
        records = np.minimum.accumulate(second[order])
        kept.update(order[np.r_[True, records[1:] < records[:-1]]].tolist())
    return sorted(kept)


def with_short_last_round(table: Table) -> Plan | None:
    """A lattice that gives the value but no strategy; None if it would save little."""
    (columns, size), switches = table.codes.shape, table.reductions
    if not (switches.prune and columns >= _MOVES_PER_PAIR * size**2 and 1 < table.horizon <= _MOST_ROUNDS):
        return None
    if not (isinstance(table, LossTable) and table.is_free and table.labels == 2 and len(table.rounded[0]) > 2):
        return None
    if not (table.loss.treats_labels_alike and table.is_rational):
        return None
    vectors, shape, arithmetic = table.lattice()
    if not len(moves := np.array(needed_moves(table))):
        return None
    losses = vectors[moves].astype(object) @ np.array(table.coordinates[1], object)
    last = moves[last_moves(np.unique(losses, return_inverse=True)[1].reshape(losses.shape))]
    if _LEAST_SAVING * len(last) > len(moves):
        return None
    offers = [moves] * (table.horizon - 1) + [last]  # a phase for each round
    counts = list(map(len, offers))
    following = np.repeat([*range(1, table.horizon), 0], counts)[:, None].repeat(2, axis=1)
    machine = Machine(np.cumsum([0, *counts]), np.concatenate(offers), following)
    graph = LatticeGraph(vectors, machine, table.horizon, shape._replace(stationary=False))
    return Plan("lattice", graph, vectors, arithmetic)
