"""The class of the neighbourhoods of a graph."""

import gzip
import re
import zlib
from array import array
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.problem.classes.basic import reserve_bits
from exactreg.problem.finite_class import FiniteClass
from exactreg.resources import checkpoint, reserve

MAX_LINE = 10**5
_WHOLE = re.compile(r"[+-]?[0-9]{1,100}")
_HEADERS = (["source", "target"], ["from", "to"], ["src", "dst"])


def neighborhoods(graph: Any) -> FiniteClass:
    """The closed neighbourhoods of a networkx graph, or of the undirected graph in an edge-list file.

    The contexts are the vertices, under their names: in rising order if all are whole numbers, else as they come.
    The neighbourhood of a vertex holds it and, in a directed graph, its successors.

    >>> import networkx
    >>> xr.classes.neighborhoods(networkx.path_graph(3)).codes.tolist()
    [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
    """
    if isinstance(graph, str | PathLike):
        vertices, edges = _read_edge_list(Path(graph))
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
    if all(isinstance(vertex, int | np.integer) for vertex in vertices):
        order = sorted(range(len(vertices)), key=vertices.__getitem__)
        vertices, edges = [vertices[index] for index in order], np.argsort(order)[edges]
    count = len(vertices)
    reserve_bits(title, count, count)
    bits = np.zeros((count, (count + 7) // 8), np.uint8)
    loops = np.tile(np.arange(count), (2, 1))
    for rows, columns in [loops, edges.T] if directed else [loops, edges.T, edges.T[::-1]]:
        np.bitwise_or.at(bits, (rows, columns >> 3), (1 << (columns & 7)).astype(np.uint8))
    return FiniteClass.from_bits(bits, count, vertices, title)


def _lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The number and the fields of each line, without comments and the attributes that networkx writes."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), start=1):
                if len(line) == MAX_LINE:
                    raise InvalidInput(f"line {number} of {path} reaches the limit of {MAX_LINE} characters")
                if number % 2**12 == 0:
                    checkpoint(f"reading {path.name}", number)
                text = line.partition(" #")[0].partition("{")[0].strip()
                if text and text[0] not in "#%":
                    yield number, [field.strip() for field in text.split("," if "," in text else None)]
    except (OSError, EOFError, UnicodeDecodeError, zlib.error) as error:
        raise InvalidInput(f"cannot read {path} as an edge list in UTF-8: {error}") from None


def _read_edge_list(path: Path) -> tuple[list[Any], np.ndarray]:
    """The vertices, and the edges as pairs of positions among them."""
    place: dict[Any, int] = {}
    ends, width, numbered = array("q"), 0, False
    for number, fields in _lines(path):
        pair = fields[:2]
        if not width:
            width, numbered = len(fields), bool(_WHOLE.fullmatch(pair[0]))
            if [name.strip('"').lower() for name in pair] in _HEADERS:
                raise InvalidInput(f"line {number} of {path} is a header, not an edge; put # before it")
        if len(fields) != width or not 2 <= width <= 4 or "" in pair:
            raise InvalidInput(
                f"line {number} of {path} is no edge: {brief(fields)}; every line needs two vertices, "
                "and the same number of further fields, at most two"
            )
        for name in pair:
            if bool(_WHOLE.fullmatch(name)) != numbered:
                raise InvalidInput(
                    f"{brief(name)} in line {number} of {path} mixes numbered and named vertices; "
                    "put # before a header, or read the graph with networkx"
                )
            ends.append(place.setdefault(int(name) if numbered else name, len(place)))
        if len(ends) % 2**12 == 0:
            reserve(40 * len(ends), f"the edge list {path.name}")
            reserve_bits(f"the first {len(place)} vertices of {path.name}", len(place), len(place))
    return list(place), np.array(ends, np.int64).reshape(-1, 2)
