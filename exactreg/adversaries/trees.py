"""Adversaries that walk down a tree."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from exactreg.dimensions import littlestone_dimension
from exactreg.errors import InvalidInput, Undefined
from exactreg.games.rademacher import sequential_rademacher_complexity
from exactreg.games.trees import branches_of, root_of
from exactreg.problem.cells import ONE
from exactreg.problem.design import read_horizon
from exactreg.problem.finite_class import FiniteClass
from exactreg.resources import checkpoint, reserve

HALF = Fraction(1, 2)

# From the round and a state: a context, and for each label that may come its probability and the next state.
Rule = Callable[[int, Any], tuple[Any, dict[int, tuple[Fraction, Any]]]]


def adversary_graph(start: Any, horizon: int, rule: Rule) -> Any:
    """The graph of an adversary with a state; equal states of one round share a node."""
    import networkx as nx

    graph = nx.DiGraph(root=0)
    graph.add_node(0, context=None, round=0)
    level = {(start, 0): 0}
    for t in range(horizon):
        checkpoint("building the adversary", t, horizon)
        reserve(1500 * len(graph), "the adversary's graph", f"a horizon of about {t} would fit")
        below: dict[Any, int] = {}
        for (state, _), node in level.items():
            graph.nodes[node]["context"], edges = rule(t, state)
            reached: list[Any] = []
            for label, (probability, following) in edges.items():
                child = below.setdefault((following, reached.count(following)), len(graph))
                reached.append(following)
                graph.add_node(child, context=None, round=t + 1)
                graph.add_edge(node, child, label=label, probability=probability)
        level = below
    return graph


def _along_blocks(hypotheses: FiniteClass, horizon: int, length: Callable[[int], int]) -> Any:
    """Stays at each node of a deepest shattered tree for length(depth) fair labels, and leaves by the majority."""
    dimension = littlestone_dimension(hypotheses)
    if dimension.value < 0 or not hypotheses.contexts:
        raise Undefined("the class has no hypothesis or no context")
    tree, block, first = dimension.witness, length(max(1, dimension.value)), hypotheses.codes[:, 0].tolist()

    def rule(t: int, state: Any) -> Any:
        node, lead = state
        if tree.nodes[node]["context"] is None:  # the rest is a label that the leaf's hypothesis gets right
            return hypotheses.contexts[0], {first[tree.nodes[node]["hypothesis"]]: (ONE, state)}
        _, edges = branches_of(tree, node, hypotheses, hypotheses.labels)
        (low, (left, _)), (high, (right, _)) = sorted(edges.items())

        def after(score: int) -> Any:
            return (node, score) if (t + 1) % block else (right if score >= 0 else left, 0)

        return tree.nodes[node]["context"], {low: (HALF, after(lead - 1)), high: (HALF, after(lead + 1))}

    return adversary_graph((root_of(tree), 0), horizon, rule)


def shattered_tree(hypotheses: FiniteClass, horizon: int) -> Any:
    """Follows a deepest shattered tree with fair labels, and then repeats a label that is right.

    It forces min(Ldim, T)/2 under absolute loss.

    >>> H = xr.classes.thresholds(3)
    >>> print(xr.forced_regret(xr.adversaries.shattered_tree(H, 4), H, 4, loss="absolute").value)
    1

    Lemma 6.1.
    """
    return _along_blocks(hypotheses, read_horizon(horizon), lambda depth: 1)


def blocks(hypotheses: FiniteClass, horizon: int) -> Any:
    """Shows each node of a path of a shattered tree floor(T / Ldim) times with fair labels, and follows the majority.

    A tie goes to the higher label. Rounds that are left over cost nothing, and if T < Ldim a block has one round.

    >>> H = xr.classes.thresholds(3)
    >>> print(xr.forced_regret(xr.adversaries.blocks(H, 4), H, 4, loss="absolute").value)
    1

    Theorem 6.4.
    """
    rounds = read_horizon(horizon)
    return _along_blocks(hypotheses, rounds, lambda depth: max(1, rounds // depth))


def random_signs(hypotheses: FiniteClass, horizon: int, tree: Any = None) -> Any:
    """Follows a tree of contexts with fair labels. By default the tree is the one that forces the most.

    Under absolute loss it forces the Rademacher complexity of that tree.

    >>> H = xr.classes.thresholds(3)
    >>> print(xr.forced_regret(xr.adversaries.random_signs(H, 4), H, 4, loss="absolute").value)
    5/4

    Theorem 6.7.
    """
    rounds = read_horizon(horizon)
    tree = sequential_rademacher_complexity(hypotheses, rounds).witness if tree is None else tree

    def rule(t: int, node: Any) -> Any:
        context, edges = branches_of(tree, node, hypotheses, 2)
        if len(edges) < 2 and t + 1 < rounds:
            raise InvalidInput(f"node {node!r} of the tree needs an edge for each of the labels 0 and 1")
        return hypotheses.contexts[context], {y: (HALF, edges[y][0] if y in edges else None) for y in (0, 1)}

    return adversary_graph(root_of(tree), rounds, rule)
