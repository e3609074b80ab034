"""The class of the neighbourhoods of a graph."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.problem.classes.basic import reserve_bits
from exactreg.problem.files.edge_lists import read_graph
from exactreg.problem.files.options import LayoutOptions, read_layout
from exactreg.problem.files.storage import FilePath
from exactreg.problem.finite_class import FiniteClass

if TYPE_CHECKING:
    from networkx import Graph


def neighborhoods(graph: Graph | FilePath, **layout: Unpack[LayoutOptions]) -> FiniteClass:
    """The indicators of the closed neighbourhoods of a graph.

    The neighbourhood of a vertex holds that vertex and its neighbours or, in a directed graph, its successors.

    Parameters
    ----------
    graph : networkx graph or path
        A file holds an undirected graph, as an edge list or an adjacency matrix.
    **layout : optional
        How the file is laid out, as for `read_class`.

    Returns
    -------
    FiniteClass
        Its contexts are the vertices, under their names: in rising order if all are whole numbers, else as they come.

    Raises
    ------
    InvalidInput
        If the graph has no vertices, or the file cannot be read as a graph.
    TooLarge
        If the table does not fit the limits.

    Examples
    --------
    >>> import networkx
    >>> xr.classes.neighborhoods(networkx.path_graph(3)).codes.tolist()
    [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
    """
    if isinstance(graph, str | PathLike):
        vertices, edges = read_graph(graph, read_layout(layout))
        title, directed = f"neighborhoods({Path(graph).name})", False
    elif hasattr(graph, "is_directed") and hasattr(graph, "edges"):
        vertices = list(graph)
        place = {vertex: index for index, vertex in enumerate(vertices)}
        edges = np.fromiter((place[end] for edge in graph.edges() for end in edge), np.int64).reshape(-1, 2)
        title, directed = f"neighborhoods({graph.name or 'graph'})", graph.is_directed()
    else:
        raise InvalidInput(f"a networkx graph or the path of an edge list is needed, not {brief(graph)}")
    if not vertices:
        raise InvalidInput(f"{title} has no vertices")
    count = len(vertices)
    reserve_bits(title, count, count)
    if all(isinstance(vertex, int | np.integer) for vertex in vertices):
        order = sorted(range(len(vertices)), key=vertices.__getitem__)
        vertices, edges = [vertices[index] for index in order], np.argsort(order)[edges]
    bits = np.zeros((count, (count + 7) // 8), np.uint8)
    loops = np.tile(np.arange(count), (2, 1))
    for rows, columns in [loops, edges.T] if directed else [loops, edges.T, edges.T[::-1]]:
        np.bitwise_or.at(bits, (rows, columns >> 3), (1 << (columns & 7)).astype(np.uint8))
    return FiniteClass.from_bits(bits, count, vertices, title)
