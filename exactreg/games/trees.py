"""Users' trees and adversaries, which are networkx graphs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from exactreg.errors import InvalidInput, brief
from exactreg.games.schedule import Branch, Branching
from exactreg.problem.learner import read_label
from exactreg.problem.sequential_class import Hypotheses
from exactreg.resources import checkpoint


def root_of(tree: Any) -> Any:
    import networkx as nx

    if not isinstance(tree, nx.DiGraph) or tree.is_multigraph() or tree.graph.get("root") not in tree:
        raise InvalidInput('a tree or an adversary is a networkx DiGraph whose graph["root"] is one of its nodes')
    return tree.graph["root"]


def branches_of(tree: Any, node: Any, hypotheses: Hypotheses, labels: int) -> tuple[int, dict[int, tuple[Any, Any]]]:
    """A node's context as a position and, for each label on an edge, the child and the edge's attributes."""
    if tree.nodes[node].get("context") is None:
        raise InvalidInput(f"node {brief(node)} of the tree has no context")
    edges: dict[int, tuple[Any, Any]] = {}
    for child, attributes in tree.succ[node].items():
        if "label" not in attributes:
            raise InvalidInput(f"the edge from node {brief(node)} to {brief(child)} has no label")
        if (label := read_label(attributes["label"], labels)) in edges:
            raise InvalidInput(f"node {brief(node)} has two edges with the label {label}")
        edges[label] = child, attributes
    return hypotheses.position(tree.nodes[node]["context"]), edges


def read_tree(tree: Any, hypotheses: Hypotheses, horizon: int | None, possible: Callable[[int, int], int]) -> Branching:
    """A tree of contexts. Its last level may be contexts without edges, or leaves without contexts.

    possible(context, label) is the set of hypotheses, in bits, that allow a label. A branch that none allows may be
    missing.
    """
    import networkx as nx

    root, labels = root_of(tree), hypotheses.labels
    if not nx.is_directed_acyclic_graph(tree):
        raise InvalidInput("the tree has a cycle")
    if horizon is None:
        depths = nx.single_source_shortest_path_length(tree, root)
        horizon = max(depth + (tree.nodes[node].get("context") is not None) for node, depth in depths.items())
    # Phase 1 stands after the end and after a missing branch, where the context no longer matters.
    branches: list[Branch] = [{}, {}]
    level = {root: (0, 2 ** len(hypotheses) - 1)}
    for t in range(horizon):
        checkpoint("reading the tree", t, horizon)
        below: dict[Any, tuple[int, int]] = {}
        for node, (phase, alive) in level.items():
            context, edges = branches_of(tree, node, hypotheses, labels)
            following = [1] * labels
            for label in range(labels) if t + 1 < horizon else ():
                if not (allowed := alive & possible(context, label)):
                    continue
                if label not in edges:
                    raise InvalidInput(
                        f"node {brief(node)} has no edge for label {label}, but the tree has depth {horizon}"
                    )
                child = edges[label][0]
                following[label], before = below.get(child, (len(branches), 0))
                branches += [{}] * (child not in below)
                below[child] = following[label], before | allowed
            branches[phase], branches[1] = {context: (context, tuple(following))}, {context: (context, (1,) * labels)}
        level = below
    return Branching(horizon, tuple(branches))
