"""What a search returns, or raises: a value, and a witness that is built only when someone asks for it."""

from __future__ import annotations

import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from flint import fmpq

from exactreg.errors import TooLarge
from exactreg.numbers.reading import as_fmpq, as_fraction
from exactreg.numbers.result import Result
from exactreg.problem.contexts import Context
from exactreg.resources import budget, spending

if TYPE_CHECKING:
    import networkx as nx

Json = dict[str, Any]
Witness = Any  # a tuple of contexts, a Star, a ShatteredSet, a networkx tree or None, by the kind of dimension
Number = TypeVar("Number")


class Star(NamedTuple):
    """Of the contexts, neighbours[i] differs from the centre at contexts[i] alone. Hypotheses are row positions."""

    contexts: tuple[Context, ...]
    centre: int
    neighbours: tuple[int, ...]


class ShatteredSet(NamedTuple):
    contexts: tuple[Context, ...]
    thresholds: tuple[Fraction, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Dimension(Result, Generic[Number]):
    """The answer of a search for a dimension.

    Attributes
    ----------
    kind : str
        Which dimension it is.
    value : int or Value
        The empty class has every dimension -1.
    witness : object
        Shows that the value is reached, as the function that returns it describes. It is built when first asked for,
        and is None for a value of -1.

    Examples
    --------
    >>> found = xr.vc_dimension(xr.classes.cube(2))
    >>> found.kind, found.value, found.witness
    ('vc', 2, (0, 1))
    """

    kind: str
    value: Number
    _contexts: tuple[Context, ...]
    _evidence: Callable[[], Json]

    @cached_property
    def _json(self) -> Json:
        if self.value == -1:
            return {"kind": self.kind, "value": -1}
        value = self.value if isinstance(self.value, int) else str(self.value.fmpq)  # type: ignore[attr-defined]
        return {"kind": self.kind, "value": value, **self._evidence()}

    def to_json(self) -> Json:
        """The value and the witness as plain data.

        Returns
        -------
        dict
            Contexts and hypotheses are given by position.

        Examples
        --------
        >>> xr.vc_dimension(xr.classes.cube(2)).to_json()
        {'kind': 'vc', 'value': 2, 'contexts': [0, 1]}
        """
        return deepcopy(self._json)

    @cached_property
    def witness(self) -> Witness:
        data = self._json
        if "tree" in data or data.get("nodes"):
            return _graph(data, self._contexts)
        if "centre" in data:
            return _star(data, self._contexts)
        if "contexts" not in data:
            return None
        contexts = tuple(self._contexts[x] for x in data["contexts"])
        return ShatteredSet(contexts, tuple(map(_number, data["thresholds"]))) if "thresholds" in data else contexts

    def __reduce__(self) -> tuple[Any, ...]:
        return Dimension, (self.kind, self.value, self._contexts, partial(dict, self._json))


def of_empty_class(kind: str) -> Dimension[Any]:
    return Dimension(kind, -1, (), dict)


def as_text(number: Fraction) -> str:
    return str(as_fmpq(number))


def _number(text: str) -> Fraction:
    return as_fraction(fmpq(text))


def _star(data: Json, contexts: tuple[Context, ...]) -> Star:
    return Star(tuple(contexts[x] for x in data["contexts"]), data["centre"], tuple(data["neighbours"]))


def _graph(data: Json, contexts: tuple[Context, ...]) -> nx.DiGraph:
    import networkx as nx

    tree, listed = nx.DiGraph(root=0), data.get("nodes")
    queue = [listed[0] if listed else data["tree"]]
    for number, node in enumerate(queue):
        if "centre" in node:
            tree.add_node(number, context=None, hypothesis=node["centre"], star=_star(node, contexts))
        elif "hypothesis" in node:
            tree.add_node(number, context=None, hypothesis=node["hypothesis"])
        else:
            tree.add_node(number, context=contexts[node["context"]])
            if "threshold" in node:
                tree.nodes[number]["threshold"] = _number(node["threshold"])
            for label, child in node["children"].items():
                tree.add_edge(number, len(queue), label=int(label))
                if data["kind"] == "randomized-littlestone":
                    tree.edges[number, len(queue)]["probability"] = Fraction(1, len(node["children"]))
                queue.append(listed[child] if listed else child)
    return tree


class CutShort(TooLarge):
    """A limit ended a search. The answer is between `lower` and `upper`, and `witness` proves the lower bound."""

    def __init__(self, cause: TooLarge, best: Any, upper: Any, summary: str = "") -> None:
        self.reason: str = cause.reason if isinstance(cause, CutShort) else str(cause)
        super().__init__(f"{self.reason}; {summary or f'the value is at least {best.value} and at most {upper}'}")
        self.best, self.lower, self.upper = best, best.value, upper

    def to_json(self) -> Json:
        # The limit that ended the search would end this too, which only retraces the part that had succeeded.
        with spending(replace(budget(), deadline=math.inf)):
            return self.best.to_json()

    @property
    def witness(self) -> Witness:
        self.to_json()
        return self.best.witness

    def __reduce__(self) -> tuple[Any, ...]:
        return TooLarge, self.args, {"lower": self.lower, "upper": self.upper, "witness": self.witness}
