"""Checks witnesses from their JSON form. It uses the standard library alone and nothing else of exactreg.

A class is a list of rows of cells. A cell is text such as "1/3", the probability of label 1, or with more than two
labels a list with the probability of each. Contexts and hypotheses are positions, counted from 0.
"""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cache
from math import prod
from typing import Any

Table = list[list[Any]]  # of Fractions, or of labels
_NUMBER = re.compile(r"(-?[0-9]+(?:\.[0-9]+)?)(?:/(0*[1-9][0-9]*))?")


class Rejected(Exception):
    """The witness does not prove what it claims, or is malformed. The message says why."""


def _require(holds: Any, reason: str) -> None:
    if not holds:
        raise Rejected(reason)


# Reading


def _field(record: Any, name: str, kind: type = object) -> Any:
    _require(isinstance(record, dict) and name in record, f"an object with the field {name!r} is needed")
    _require(isinstance(record[name], kind), f"the field {name!r} must be a {kind.__name__}")
    return record[name]


def _number(text: Any) -> Fraction:
    if type(text) is int:
        return Fraction(text)
    if not isinstance(text, str) or not (match := _NUMBER.fullmatch(text)):
        raise Rejected(f'{str(text)[:40]!r} is not a number written as text, such as "1/3"')
    # Decimal reads numbers beyond the 4300 digits that int accepts.
    return Fraction(Decimal(match[1])) / Fraction(Decimal(match[2] or 1))


def _count(record: Any, name: str) -> int:
    number = _number(_field(record, name))
    _require(number.denominator == 1 and 0 <= number < 2**64, f"{name!r} must be a whole number, from 0 to 2^64 - 1")
    return int(number)


def _position(place: Any, items: list[Any], what: str) -> int:
    _require(type(place) is int and 0 <= place < len(items), f"a {what} is not one of the {len(items)} positions")
    return int(place)


def _contexts(table: Table, record: Any, size: int) -> list[int]:
    contexts = [_position(x, table[0], "context") for x in _field(record, "contexts", list)]
    _require(len(contexts) == len(set(contexts)) == size, f"{size} distinct contexts are needed")
    return contexts


def _table(rows: Any, needs: str) -> Table:
    """The cells as probabilities of label 1 if the kind needs "real" values, and otherwise as labels."""

    @cache
    def read(cell: str | int | tuple[str, ...]) -> Any:
        law = list(map(_number, cell)) if isinstance(cell, tuple) else [1 - _number(cell), _number(cell)]
        _require(len(law) >= 2 and min(law) >= 0 and sum(law) == 1, "a cell is not a probability law")
        label_counts.add(len(law))
        _require(len(label_counts) == 1, "the cells differ in their number of labels")
        _require(needs == "deterministic" or len(law) == 2, "this kind of witness is for classes with two labels")
        _require(needs == "real" or 1 in law, "this kind of witness is for deterministic classes")
        return law[1] if needs == "real" else law.index(Fraction(1))

    label_counts: set[int] = set()
    _require(isinstance(rows, list) and all(isinstance(row, list) for row in rows), "the class must be a list of lists")
    _require(len(set(map(len, rows))) <= 1, "the rows differ in length")
    try:
        return [[read(tuple(cell) if isinstance(cell, list) else cell) for cell in row] for row in rows]
    except TypeError:  # the cell cannot be hashed
        raise Rejected("a cell must be text, or a list of texts") from None


# Sets


def _margin(witness: Any) -> Fraction:
    alpha = _number(_field(witness, "alpha"))
    _require(alpha > 0, "alpha must be positive")
    return alpha


def _side(value: Fraction, threshold: Fraction, alpha: Fraction) -> int | None:
    """1 above, 0 below, None within the margin. With no margin, a value at the threshold is above."""
    return 1 if value >= threshold + alpha else 0 if value <= threshold - alpha else None


def _shattered_set(table: Table, witness: Any) -> None:
    contexts = _contexts(table, witness, _count(witness, "value"))
    if witness["kind"] == "vc":
        patterns = {tuple(row[x] for x in contexts) for row in table}
    else:
        alpha = _margin(witness) if witness["kind"] == "fat" else Fraction(0)
        thresholds = list(map(_number, _field(witness, "thresholds", list)))
        _require(len(thresholds) == len(contexts), "each context needs one threshold")
        patterns = {tuple(_side(row[x], s, alpha) for x, s in zip(contexts, thresholds)) for row in table}
    found = sum(None not in pattern for pattern in patterns)
    _require(found == 2 ** len(contexts), f"only {found} of the 2^{len(contexts)} patterns occur")


def _star(table: Table, star: Any, size: int, allowed: list[int]) -> None:
    contexts = _contexts(table, star, size)
    members = [_position(h, table, "hypothesis") for h in [_field(star, "centre"), *_field(star, "neighbours", list)]]
    _require(len(members) == size + 1, "each context needs one neighbour")
    _require(set(members) <= set(allowed), "a hypothesis of a star disagrees with the path to it")
    for x, h in zip(contexts, members[1:]):
        differences = [z for z in contexts if table[h][z] != table[members[0]][z]]
        _require(differences == [x], f"hypothesis {h} does not differ from the centre at context {x} alone")


def _star_set(table: Table, witness: Any) -> None:
    _star(table, witness, _count(witness, "value"), list(range(len(table))))


def _growth(table: Table, witness: Any) -> None:
    contexts = [_position(x, table[0], "context") for x in _field(witness, "contexts", list)]
    _require(len(contexts) <= _count(witness, "points"), "there are more contexts than points")
    found = len({tuple(row[x] for x in contexts) for row in table})
    _require(found == _count(witness, "value"), f"{found} patterns occur, which is not the value")


# Trees


def _paths(table: Table, witness: Any, nested: bool) -> Iterator[tuple[Any, list[int], list[int]]]:
    """For each path: its leaf, the number of children at each step, and the hypotheses that agree with it."""
    alpha = _margin(witness) if witness["kind"] == "sequential-fat" else None
    nodes = None if nested else _field(witness, "nodes", list)
    longest = _count(witness, "value") if nodes is None else len(nodes)
    pending: list[Any] = [(_field(witness, "tree") if nested else 0, [], list(range(len(table))))]
    while pending:
        node, degrees, agreeing = pending.pop()
        node = node if nodes is None else nodes[_position(node, nodes, "node")]
        _require(agreeing, "no hypothesis agrees with one of the paths")
        _require(isinstance(node, dict), "a node must be an object")
        if "children" not in node:
            yield node, degrees, agreeing
            continue
        _require(len(degrees) < longest, "a path is longer than the value" if nested else "the nodes form a cycle")
        x, children = _position(_field(node, "context"), table[0], "context"), _field(node, "children", dict)
        _require(len(children) == 2 if nested else children, "a node has the wrong number of children")
        threshold = Fraction(0) if alpha is None else _number(_field(node, "threshold"))
        by_label: dict[str, list[int]] = {}
        for h in agreeing:
            if (label := table[h][x] if alpha is None else _side(table[h][x], threshold, alpha)) is not None:
                by_label.setdefault(str(label), []).append(h)
        pending += [(child, [*degrees, len(children)], by_label.get(label)) for label, child in children.items()]


def _realized(table: Table, leaf: Any, agreeing: list[int]) -> None:
    h = _position(_field(leaf, "hypothesis"), table, "hypothesis")
    _require(h in agreeing, f"hypothesis {h} disagrees with the path to it")


def _shattered_tree(table: Table, witness: Any) -> None:
    for leaf, degrees, agreeing in _paths(table, witness, nested=True):
        _require(len(degrees) == _count(witness, "value"), "a path is shorter than the value")
        if witness["kind"] == "star-littlestone":
            _star(table, leaf, _count(witness, "scale") + 1, agreeing)
        else:
            _realized(table, leaf, agreeing)


def _cover_tree(table: Table, witness: Any) -> None:
    # A function of the contexts so far follows just one path of the tree, so each realized path needs its own.
    found = 0
    for leaf, degrees, agreeing in _paths(table, witness, nested=False):
        _require(len(degrees) <= _count(witness, "horizon"), "a path is longer than the horizon")
        _realized(table, leaf, agreeing)
        found += 1
    _require(found == _count(witness, "value"), f"the tree has {found} paths, which is not the value")


def _random_tree(table: Table, witness: Any) -> None:
    # Whatever the learner predicts, a label drawn uniformly from k is a mistake with probability 1 - 1/k or more.
    expected = Fraction(0)
    for leaf, degrees, agreeing in _paths(table, witness, nested=False):
        _realized(table, leaf, agreeing)
        expected += sum((1 - Fraction(1, k) for k in degrees), Fraction(0)) / prod(degrees)
    _require(expected == _number(_field(witness, "value")), "the mistakes that the tree forces are not the value")


# For each kind: the quantity, the class that it needs, its parameter, and its check.
_KINDS: dict[str, tuple[str, str, str | None, Callable[[Table, Any], None]]] = {
    "vc": ("VC dimension", "binary", None, _shattered_set),
    "fat": ("fat-shattering dimension", "real", "alpha", _shattered_set),
    "pseudo": ("pseudo-dimension", "real", None, _shattered_set),
    "star": ("star number", "binary", None, _star_set),
    "growth": ("growth function", "deterministic", "points", _growth),
    "littlestone": ("Littlestone dimension", "deterministic", None, _shattered_tree),
    "sequential-fat": ("sequential fat-shattering dimension", "real", "alpha", _shattered_tree),
    "star-littlestone": ("Star-Littlestone dimension", "binary", "scale", _shattered_tree),
    "sequential-cover": ("sequential covering number", "deterministic", "horizon", _cover_tree),
    "randomized-littlestone": ("randomized Littlestone dimension", "deterministic", None, _random_tree),
}


def check_witness(rows: Any, witness: Any) -> str:
    """What a witness proves about a class, or `Rejected`. A witness shows that a value is reached: a lower bound.

    >>> from exactreg.certificates.checker import check_witness
    >>> check_witness([["0", "0"], ["0", "1"], ["1", "1"]], {"kind": "vc", "value": 1, "contexts": [0]})
    'proved: the VC dimension is at least 1; the witness does not show that it is no larger'
    """
    kind = _field(witness, "kind", str)
    _require(kind in _KINDS, f"the kind of witness must be one of {', '.join(_KINDS)}")
    quantity, needs, parameter, check = _KINDS[kind]
    table, value = _table(rows, needs), _number(_field(witness, "value"))
    if not table:
        least = 0 if check in (_growth, _cover_tree) else -1
        _require(value == least, f"the class is empty, so the {quantity} is {least}")
        return f"proved: the class is empty, so the {quantity} is exactly {least}"
    if value == -1 and kind == "star-littlestone":
        return f"nothing to prove: the {quantity} is always at least -1; the witness does not show that it is no larger"
    _require(value >= 0, "the class is not empty, so the value is at least 0")
    check(table, witness)
    where = f" at {parameter} = {witness[parameter]}" if parameter else ""
    return (
        f"proved: the {quantity}{where} is at least {witness['value']}; the witness does not show that it is no larger"
    )
