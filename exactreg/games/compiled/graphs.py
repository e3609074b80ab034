"""The graphs of states on which a table can be swept. Each function gives None where its graph does not apply."""

import math
from functools import partial

import numpy as np

from exactreg.engine.graphs.lattice import LatticeGraph, Shape
from exactreg.engine.graphs.ranked import CountGraph, ExpertGraph
from exactreg.engine.graphs.spanned import SpannedGraph
from exactreg.engine.graphs.thresholds import MAX_HORIZON, ThresholdGraph, order_along_a_line
from exactreg.games.compiled.additive import LossTable
from exactreg.games.compiled.logarithmic import LikelihoodTable
from exactreg.games.compiled.table import Plan, Table
from exactreg.games.reductions.designs import later_twins
from exactreg.games.reductions.moves import symmetries


def lattice(
    table: Table, moves: list[int], dense: bool, most_edges: float = math.inf, start: np.ndarray | None = None
) -> Plan:
    """Any game, with its states in a hash table. In a `dense` graph no hypotheses are sorted, and no moves merged."""
    vectors, shape, arithmetic = table.lattice()
    groups, renamings = (None, None) if dense else symmetries(table, moves)
    shape = _for(table, shape, dense, groups, renamings)
    shape = shape if start is None else shape._replace(start=start)
    graph = LatticeGraph(vectors, table.machine(moves), table.horizon, shape, most_edges)
    return Plan("lattice", graph, vectors, arithmetic)


def _for(
    table: Table, shape: Shape, dense: bool, groups: list[list[int]] | None = None, renamings: np.ndarray | None = None
) -> Shape:
    merges = table.reductions.merge_moves and table.loss.treats_labels_alike and not dense
    twins = later_twins(table) if shape.cap else None
    return Shape(shape.stationary and table.is_free, shape.normalise, shape.cap, merges, groups, renamings, None, twins)


def spanned(table: Table, moves: list[int], dense: bool, most_edges: float = math.inf) -> Plan | None:
    """A state is a few sums from which all the losses follow, and does not list the hypotheses."""
    if not (isinstance(table, LossTable) and (relations := SpannedGraph.relations(table.vectors, table.horizon))):
        return None
    basis, shape = table.coordinates[1], _for(table, Shape(stationary=True, normalise=True), dense)
    worth = [weight / basis[-1] for weight in basis]
    graph = SpannedGraph(table.vectors, relations, worth, table.machine(moves), table.horizon, shape, most_edges)
    return Plan("spanned", graph, graph.vectors, table.arithmetic)


def splits(table: Table) -> list[np.ndarray]:
    """If every column splits the hypotheses between the same two losses: the distinct splits."""
    if not (isinstance(table, LossTable) and table.loss.treats_labels_alike and table.is_narrow):
        return []
    palette, columns = table.rounded[0], table.codes
    if (table.labels, len(palette)) != (2, 2) or not (table.hypotheses.is_binary or sum(palette) == 1):
        return []
    found = {split.tobytes(): split for split in columns ^ columns[:, :1]}
    found.pop(bytes(columns[0].nbytes), None)
    return list(found.values())


def _two_losses(table: Table) -> tuple[int, int]:
    """The lower and the higher, where the table has `splits`."""
    losses = table.vectors[0, :, 0, 0].tolist()
    return min(losses), max(losses)


def experts(table: Table, kind: type[ExpertGraph] = ExpertGraph) -> Plan | None:
    """If the columns split the hypotheses in every way, however the class was given."""
    columns, size = table.codes.shape
    if not 1 < size <= columns.bit_length() + 1 or len(splits(table)) < 2 ** (size - 1) - 1:
        return None
    assert isinstance(table, LossTable)
    graph = kind(size, *_two_losses(table), table.horizon)
    return Plan("experts", graph, table.vectors, table.arithmetic)


def thresholds(table: Table) -> Plan | None:
    """If the hypotheses are thresholds, in any order."""
    size = table.codes.shape[1]
    if not (size >= 4 and table.horizon <= MAX_HORIZON and len(found := splits(table)) == size - 1):
        return None
    if not (order := order_along_a_line(np.array(found))):
        return None
    assert isinstance(table, LossTable)
    graph = ThresholdGraph(order, *_two_losses(table), table.horizon)
    return Plan("thresholds", graph, table.vectors, table.arithmetic)


def counts(table: Table, moves: list[int]) -> Plan | None:
    """Under log loss, a state is how often each context has had each label."""
    if not isinstance(table, LikelihoodTable):
        return None
    graph = CountGraph(table.vectors[moves], table.horizon)
    arithmetic = partial(table.arithmetic, table.weights, table.horizon, graph.counted[..., 0].T)
    return Plan("counts", graph, table.vectors, arithmetic)
