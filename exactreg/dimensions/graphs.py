"""Two graphs of a deterministic class: its realization tree on a design, and its one-inclusion graph."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from exactreg.dimensions.splits import require_deterministic
from exactreg.problem.contexts import Context
from exactreg.problem.design import read_design
from exactreg.problem.finite_class import FiniteClass, first_occurrences
from exactreg.resources import checkpoint, reserve

if TYPE_CHECKING:
    import networkx as nx

_INSTEAD = "a class of labels, such as FiniteClass.from_labels makes"
_NODE_BYTES, _EDGE_BYTES = 900, 400


def realization_tree(hypotheses: FiniteClass, design: Iterable[Context]) -> nx.DiGraph:
    """The tree whose paths are the label sequences that the hypotheses give to a sequence of contexts.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of labels.
    design : sequence of contexts
        The context of each round.

    Returns
    -------
    networkx.DiGraph
        Its root is 0. A node has the `context` of the next round and the rows of the consistent `hypotheses`; an edge
        has a `label`. A leaf has the context None and the first of its hypotheses as `hypothesis`. The empty class
        gives a root alone.

    Raises
    ------
    InvalidInput
        If the class is partial or holds probabilities, or the design has a context that the class has not.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 7.3.2.

    Examples
    --------
    >>> tree = xr.realization_tree(xr.classes.thresholds(3), [1, 0])
    >>> [node["hypotheses"] for node in tree.nodes.values() if node["context"] is None]
    [(0, 1), (2,), (3,)]
    """
    import networkx as nx

    require_deterministic(hypotheses, "the realization tree", _INSTEAD)
    rounds, codes = read_design(hypotheses, design), hypotheses.codes
    tree = nx.DiGraph(root=0)
    tree.add_node(0, context=None, hypotheses=tuple(range(len(hypotheses))))
    level = [0] if len(hypotheses) else []
    for done, context in enumerate(rounds):
        left = len(rounds) - done
        reserve((len(tree) + left * len(level)) * _NODE_BYTES + 8 * len(hypotheses) * done, "the realization tree")
        labels, below = codes[:, context].tolist(), []
        for node in level:
            checkpoint("building the realization tree", done, len(rounds))
            tree.nodes[node]["context"] = hypotheses.contexts[context]
            parts: dict[int, list[int]] = {}
            for row in tree.nodes[node]["hypotheses"]:
                parts.setdefault(labels[row], []).append(row)
            for label in sorted(parts):
                below.append(len(tree))
                tree.add_node(below[-1], context=None, hypotheses=tuple(parts[label]))
                tree.add_edge(node, below[-1], label=label)
        level = below
    for node in level:
        tree.nodes[node]["hypothesis"] = tree.nodes[node]["hypotheses"][0]
    return tree


def one_inclusion_graph(hypotheses: FiniteClass, contexts: Iterable[Context] | None = None) -> nx.Graph:
    """The graph of the labelings that a class gives to some contexts, with an edge where two differ at exactly one.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of labels.
    contexts : sequence of contexts, optional
        By default all. A context that is listed twice is on no edge.

    Returns
    -------
    networkx.Graph
        A node is the row of the first hypothesis with its labeling, and has these `labels`; an edge has the `context`
        at which its ends differ.

    Raises
    ------
    InvalidInput
        If the class is partial or holds probabilities, or a context is not one of its own.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 7.3.1.

    Examples
    --------
    >>> list(xr.one_inclusion_graph(xr.classes.thresholds(2)).edges(data="context"))
    [(0, 1, 1), (1, 2, 0)]
    """
    import networkx as nx

    require_deterministic(hypotheses, "the one-inclusion graph", _INSTEAD)
    columns = range(len(hypotheses.contexts)) if contexts is None else read_design(hypotheses, contexts)
    size = len(hypotheses) * (_NODE_BYTES + 12 * len(columns))
    reserve(size, "the one-inclusion graph")
    table = hypotheses.codes[:, list(columns)]
    rows = first_occurrences(table)
    table, graph = table[rows], nx.Graph()
    # Hashes only propose pairs: those that agree in all but one term of a random sum. Each is then compared in full.
    weights = np.random.default_rng(0).integers(1 << 63, size=len(columns), dtype=np.uint64)
    hashes = np.zeros(len(rows), np.uint64)
    for place, (row, labels) in enumerate(zip(rows, table)):
        checkpoint("building the one-inclusion graph")
        graph.add_node(row, labels=tuple(labels.tolist()))
        hashes[place] = weights @ labels.astype(np.uint64)
    for place, column in enumerate(columns):
        checkpoint("building the one-inclusion graph", place, len(columns))
        rest = hashes - table[:, place].astype(np.uint64) * weights[place]
        _, groups, counts = np.unique(rest, return_inverse=True, return_counts=True)
        size += _EDGE_BYTES * int(counts @ (counts - 1)) // 2
        reserve(size, "the one-inclusion graph")
        alike: dict[int, list[int]] = {}
        for member in np.flatnonzero(counts[groups] > 1).tolist():
            alike.setdefault(groups[member], []).append(member)
        for members in alike.values():
            for one, other in combinations(members, 2):
                if (table[one] != table[other]).nonzero()[0].tolist() == [place]:
                    graph.add_edge(rows[one], rows[other], context=hypotheses.contexts[column])
    return graph
