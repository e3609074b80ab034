"""Adversaries that walk down a tree."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import TYPE_CHECKING

from exactreg.dimensions import littlestone_dimension
from exactreg.errors import InvalidInput, Undefined
from exactreg.games.adversary_graphs import Shown, adversary_graph, branches_of, root_of
from exactreg.games.catalogue.rademacher import sequential_rademacher_complexity
from exactreg.problem.cells import ONE
from exactreg.problem.design import read_horizon
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.sequential_class import require_hypotheses

if TYPE_CHECKING:
    from networkx import DiGraph

HALF = Fraction(1, 2)


def _along_blocks(hypotheses: FiniteClass, horizon: int, length: Callable[[int], int]) -> DiGraph:
    """Stays at each node of a deepest shattered tree for length(depth) fair labels, and leaves by the majority."""
    dimension = littlestone_dimension(hypotheses)
    if dimension.value < 0 or not hypotheses.contexts:
        raise Undefined("the class has no hypothesis or no context")
    tree, block, first = dimension.witness, length(max(1, dimension.value)), hypotheses.codes[:, 0].tolist()

    def rule(t: int, state: tuple[Hashable, int]) -> Shown:
        node, lead = state
        if tree.nodes[node]["context"] is None:  # the rest is a label that the leaf's hypothesis gets right
            return Shown(hypotheses.contexts[0], {first[tree.nodes[node]["hypothesis"]]: (ONE, state)})
        context, edges = branches_of(tree, node, hypotheses.labels)
        (low, (left, _)), (high, (right, _)) = sorted(edges.items())

        def after(score: int) -> tuple[Hashable, int]:
            return (node, score) if (t + 1) % block else (right if score >= 0 else left, 0)

        return Shown(context, {low: (HALF, after(lead - 1)), high: (HALF, after(lead + 1))})

    return adversary_graph((root_of(tree), 0), horizon, rule).about(hypotheses)


def shattered_tree(hypotheses: FiniteClass, horizon: int) -> DiGraph:
    """The adversary that follows a deepest shattered tree with fair labels, and then repeats a label that is right.

    Under absolute loss it forces the regret min(d, T) / 2, for the Littlestone dimension d.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of labels.
    horizon : int
        The number T of rounds.

    Returns
    -------
    networkx.DiGraph
        An adversary for `forced_regret`.

    Raises
    ------
    InvalidInput
        If the class holds probabilities.
    Undefined
        If it has no hypothesis or no context.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Lemma 6.1.

    Examples
    --------
    >>> H = xr.classes.thresholds(3)
    >>> print(xr.forced_regret(xr.adversaries.shattered_tree(H, 4), H, 4, loss="absolute").value)
    1
    """
    return _along_blocks(hypotheses, read_horizon(horizon), lambda depth: 1)


def blocks(hypotheses: FiniteClass, horizon: int) -> DiGraph:
    """The adversary that stays at each node of a shattered tree for a block of fair labels, and follows their majority.

    A block has floor(T / d) rounds, for the Littlestone dimension d, but at least one. A tie goes to the higher label.
    Rounds that are left over repeat a label that the leaf's hypothesis gets right.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of labels.
    horizon : int
        The number T of rounds.

    Returns
    -------
    networkx.DiGraph
        An adversary for `forced_regret`.

    Raises
    ------
    InvalidInput
        If the class holds probabilities.
    Undefined
        If it has no hypothesis or no context.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 6.4.

    Examples
    --------
    >>> H = xr.classes.thresholds(3)
    >>> print(xr.forced_regret(xr.adversaries.blocks(H, 4), H, 4, loss="absolute").value)
    1
    """
    rounds = read_horizon(horizon)
    return _along_blocks(hypotheses, rounds, lambda depth: max(1, rounds // depth))


def random_signs(hypotheses: FiniteClass, horizon: int, tree: DiGraph | None = None) -> DiGraph:
    """The adversary that follows a tree of contexts with fair labels.

    Under absolute loss it forces the Rademacher complexity of that tree: the mean, over fair signs e_t, of the largest
    sum of e_t h(x_t) that a hypothesis h has along their path.

    Parameters
    ----------
    hypotheses : FiniteClass
        A class with two labels, whose cells are the values h(x) in [0, 1].
    horizon : int
        The number T of rounds.
    tree : networkx.DiGraph, optional
        With a `context` on each node, a `label` on each edge, and the root `graph["root"]`. By default the one that
        forces the most, which is the witness of `sequential_rademacher_complexity`.

    Returns
    -------
    networkx.DiGraph
        An adversary for `forced_regret`.

    Raises
    ------
    InvalidInput
        If a node before the last round lacks an edge for label 0 or 1.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 6.7.

    Examples
    --------
    >>> H = xr.classes.thresholds(3)
    >>> print(xr.forced_regret(xr.adversaries.random_signs(H, 4), H, 4, loss="absolute").value)
    5/4
    """
    require_hypotheses(hypotheses)
    rounds = read_horizon(horizon)
    tree = sequential_rademacher_complexity(hypotheses, rounds).witness if tree is None else tree

    def rule(t: int, node: Hashable) -> Shown:
        context, edges = branches_of(tree, node, 2)
        if len(edges) < 2 and t + 1 < rounds:
            raise InvalidInput(f"node {node!r} of the tree needs an edge for each of the labels 0 and 1")
        name = hypotheses.contexts[hypotheses.position(context)]
        return Shown(name, {y: (HALF, edges[y][0] if y in edges else None) for y in (0, 1)})

    return adversary_graph(root_of(tree), rounds, rule).about(hypotheses)
