"""The one-inclusion graph algorithm."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

from exactreg.dimensions.graphs import one_inclusion_graph
from exactreg.dimensions.splits import require_binary
from exactreg.engine.bitsets.words import first_row
from exactreg.errors import InvalidInput, brief
from exactreg.learners.version_spaces import Columns, label_columns
from exactreg.problem.contexts import Context
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner, read_label
from exactreg.resources import checkpoint

if TYPE_CHECKING:
    import networkx as nx


def optimal_orientation(graph: nx.Graph) -> nx.DiGraph:
    """Direct the edges of a graph so that the largest out-degree is the least possible.

    Each edge sends one unit of flow to the end that becomes its tail, and no node may take more than the bound.

    Parameters
    ----------
    graph : networkx.Graph
        Such as `one_inclusion_graph` gives.

    Returns
    -------
    networkx.DiGraph
        With the same nodes, and each edge in one direction.

    Raises
    ------
    InvalidInput
        If `graph` is no networkx graph.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 7.3.

    Examples
    --------
    >>> cube = xr.one_inclusion_graph(xr.classes.cube(3))
    >>> max(degree for _, degree in xr.learners.optimal_orientation(cube).out_degree)
    2
    """
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise InvalidInput(f"the graph must be a networkx Graph, such as one_inclusion_graph gives, not {brief(graph)}")
    # Whole numbers as nodes keep the flow that is found the same from run to run.
    edges, number = list(graph.edges), {node: place for place, node in enumerate(graph, start=graph.size())}
    oriented, network, source, sink = nx.create_empty_copy(graph).to_directed(), nx.DiGraph(), -1, -2
    for place, ends in enumerate(edges):
        network.add_edges_from([(source, place), *((place, number[end]) for end in ends)], capacity=1)
    for bound in range(-(-len(edges) // max(1, len(graph))), len(edges) + 1) if edges else ():
        checkpoint("orienting the one-inclusion graph")
        network.add_edges_from(((place, sink) for place in number.values()), capacity=bound)
        size, flow = nx.maximum_flow(network, source, sink)
        if size == len(edges):
            for place, (one, other) in enumerate(edges):
                oriented.add_edge(*((one, other) if flow[place][number[one]] else (other, one)), **graph[one][other])
            break
    return oriented


@lru_cache(maxsize=256)
def _oriented(columns: Columns, sample: tuple[int, ...]) -> nx.DiGraph:
    return optimal_orientation(one_inclusion_graph(columns.hypotheses, sample))


@dataclass(frozen=True, repr=False)
class OneInclusion(Learner):
    columns: Columns = field(hash=False)
    members: int
    sample: tuple[int, ...] = ()  # in order, and none more than twice, since a third copy changes no edge

    @property
    def hypotheses(self) -> FiniteClass:
        return self.columns.hypotheses

    def _with(self, position: int) -> tuple[int, ...]:
        return self.sample if self.sample.count(position) == 2 else tuple(sorted((*self.sample, position)))

    def predict(self, context: Context) -> Fraction:
        position = self.hypotheses.position(context)
        parts = self.columns.parts(self.members, position)
        if len(parts) < 2:
            return Fraction(next(iter(parts), 0))
        return Fraction(_oriented(self.columns, self._with(position)).has_edge(*map(first_row, parts.values())))

    def after(self, context: Context, label: int) -> OneInclusion:
        position = self.hypotheses.position(context)
        members = self.columns.parts(self.members, position).get(read_label(label, 2), 0)
        return OneInclusion(self.columns, members, self._with(position) if members & (members - 1) else ())

    def mistake_ceiling(self) -> int:
        """Each mistake removes a member."""
        return self.members.bit_count() - 1

    def __repr__(self) -> str:
        return f"<one_inclusion: {self.members.bit_count()} of {len(self.hypotheses)} hypotheses left>"


def one_inclusion(hypotheses: FiniteClass) -> OneInclusion:
    """The one-inclusion graph algorithm, for labels that some hypothesis gives.

    Where both labels are still possible, they are the ends of an edge in the `one_inclusion_graph` on the contexts so
    far and the new one. It predicts the end to which that edge points in an `optimal_orientation`. Of t labelled
    points, the number that are mistaken when they come last is at most the VC dimension.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of the labels 0 and 1.

    Returns
    -------
    Learner
        It predicts 0 or 1, and 0 once every hypothesis has erred.

    Raises
    ------
    InvalidInput
        If the class is empty, partial or not binary.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 7.3.

    Examples
    --------
    >>> xr.learners.one_inclusion(xr.classes.thresholds(3)).after(1, 1).predict(2)
    Fraction(1, 1)
    """
    columns = label_columns(require_binary(hypotheses, "one_inclusion", "erm"), "one_inclusion")
    return OneInclusion(columns, columns.everything)
