"""Checks a certificate written by exactreg, with the standard library alone:  python checker.py FILE

It prints what the file proves, or why it is rejected, and exits with 0 or 1.

A class is a list of rows of cells. A cell is text such as "1/3", the probability of label 1, or with more than two
labels a list with the probability of each. Contexts and hypotheses are positions, counted from 0.
"""

import ast
import json
import re
import sys
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from copy import copy
from decimal import Context, Decimal
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import accumulate, combinations, groupby, product
from math import ceil, comb, floor, gcd, isqrt, lcm, prod
from operator import add, mul, or_, sub, truediv
from typing import Any

FORMAT = "exactreg-certificate/1"
_ZERO_ONE = "deterministic-zero-one"
WITH_PREDICTIONS = ("square", "brier", "matrix")  # under other losses it is plain whether a good prediction exists
Table = list[list[Any]]  # of Fractions, or of labels
_NUMBER = re.compile(r"(-?[0-9]+(?:\.[0-9]+)?)(?:/(0*[1-9][0-9]*))?")


class Rejected(Exception):
    """The certificate does not prove what it claims, or is malformed. The message says why."""


class TooLong(Rejected):
    """The check would take more steps than the checker allows itself."""


def _require(holds: Any, reason: str) -> None:
    if not holds:
        raise Rejected(reason)


class _Steps:
    def __init__(self, most: int) -> None:
        self._left = most

    def take(self, count: int) -> None:
        self._left -= count
        if self._left < 0:
            raise TooLong("the game is too large to be rebuilt from its definition")


# Reading


def _field(record: Any, name: str, kind: type = object) -> Any:
    if not (isinstance(record, dict) and name in record):
        raise Rejected(f"an object with the field {name!r} is needed")
    if not isinstance(record[name], kind):
        raise Rejected(f"the field {name!r} must be a {kind.__name__}")
    return record[name]


def _number(text: Any) -> Fraction:
    if type(text) is int:
        return Fraction(text)
    if not isinstance(text, str) or not (match := _NUMBER.fullmatch(text)):
        raise Rejected(f'{str(text)[:40]!r} is not a number written as text, such as "1/3"')
    # Decimal reads numbers beyond the 4300 digits that int accepts.
    return Fraction(Decimal(match[1])) / Fraction(Decimal(match[2] or 1))


def _integer(text: Any) -> int:
    if type(text) is int:
        return text
    _require(isinstance(text, str) and re.fullmatch("-?[0-9]+", text), "an integer is needed")
    return -_natural(text[1:]) if text[0] == "-" else _natural(text)


def _natural(digits: str) -> int:
    """By halves, since int refuses long text, and takes quadratic time."""
    half = len(digits) // 2
    return int(digits) if half < 300 else _natural(digits[:-half]) * 10**half + _natural(digits[-half:])


def _lists(record: Any, name: str) -> list[list[Any]]:
    lists = _field(record, name, list)
    _require(all(isinstance(part, list) for part in lists), f"the field {name!r} must be a list of lists")
    return lists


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
    """The cells as "laws", as probabilities of label 1 if the kind needs "real" values, and otherwise as labels."""

    @cache
    def read(cell: str | int | tuple[str, ...]) -> Any:
        law = list(map(_number, cell)) if isinstance(cell, tuple) else [1 - _number(cell), _number(cell)]
        _require(len(law) >= 2 and min(law) >= 0 and sum(law) == 1, "a cell is not a probability law")
        label_counts.add(len(law))
        _require(len(label_counts) == 1, "the cells differ in their number of labels")
        if needs == "laws":
            return law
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


def _class_name(problem: Any) -> str:
    """The name is the author's, and only the rows count, so it is quoted."""
    rows, name = problem["rows"], f" named {json.dumps(problem['name'])}" if "name" in problem else ""
    return f"the class{name} ({len(rows)} hypotheses, {len(rows[0]) if rows else 0} contexts)"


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


def splits(rows: Any, witness: Any) -> list[tuple[int, int]]:
    """The sets of hypotheses, as bits, on the two edges out of any node of a tree; or sets that contain those."""
    is_fat, found = witness["kind"] == "sequential-fat", list[tuple[int, int]]()
    for column in zip(*_table(rows, "real" if is_fat else "deterministic")):
        sets: dict[Any, int] = {}
        for h, cell in enumerate(column):
            sets[cell] = sets.get(cell, 0) | 1 << h
        if is_fat:  # the lower edge has the values up to some v, and the upper one none below v + 2 alpha
            values, gap = sorted(sets), 2 * _margin(witness)
            below = [0, *accumulate(map(sets.__getitem__, values), or_)]
            found += [(low, below[-1] ^ below[bisect_left(values, v + gap)]) for v, low in zip(values, below[1:])]
        else:
            found += combinations(sets.values(), 2)
    return list(dict.fromkeys(found))


def _no_deeper_tree(rows: Any, witness: Any) -> None:
    """excluded[d] lists sets that shatter no tree of depth d + 1. Nor does a set of fewer than 2^(d + 1)."""
    excluded, pairs, shallow = _lists(witness, "excluded"), splits(rows, witness), set[int]()
    _require(len(excluded) == _count(witness, "value") + 1, "each depth up to the value plus 1 needs its excluded sets")
    for depth, listed in enumerate(excluded):
        sets = set(map(_integer, listed))
        for members in sets:
            for pair in pairs:
                if not any((part := members & side).bit_count() < 2**depth or part in shallow for side in pair):
                    raise Rejected(f"a set is not shown to shatter no tree of depth {depth + 1}")
        shallow = sets
    _require(len(rows) < 2 ** len(excluded) or 2 ** len(rows) - 1 in shallow, "the whole class is not excluded")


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


def check_witness(rows: Any, witness: Any, name: str = "") -> str:
    """What a witness proves about a class, or `Rejected`. Without excluded sets, that is only a lower bound.

    >>> from exactreg.certificates.checker import check_witness
    >>> check_witness([["0", "0"], ["0", "1"], ["1", "1"]], {"kind": "vc", "value": 1, "contexts": [0]})
    'proved: the VC dimension is at least 1; the witness does not show that it is no larger'
    """
    kind = _field(witness, "kind", str)
    _require(kind in _KINDS, f"the kind of witness must be one of {', '.join(_KINDS)}")
    quantity, needs, parameter, check = _KINDS[kind]
    table, value = _table(rows, needs), _number(_field(witness, "value"))
    quantity += name and f" of {name}"
    if not table:
        least = 0 if check in (_growth, _cover_tree) else -1
        _require(value == least, f"the class is empty, so the {quantity} is {least}")
        return f"proved: the class is empty, so the {quantity} is exactly {least}"
    if value == -1 and kind == "star-littlestone":
        return f"nothing to prove: the {quantity} is always at least -1; the witness does not show that it is no larger"
    _require(value >= 0, "the class is not empty, so the value is at least 0")
    check(table, witness)
    where = f" at {parameter} = {witness[parameter]}" if parameter else ""
    if "excluded" in witness and kind in ("littlestone", "sequential-fat"):
        _no_deeper_tree(rows, witness)
        return f"proved: the {quantity}{where} is exactly {value}: a tree of that depth is shattered, and no deeper one"
    return (
        f"proved: the {quantity}{where} is at least {witness['value']}; the witness does not show that it is no larger"
    )


# Games


def _weights(given: Any, length: int) -> list[int]:
    """A law, as integers that are proportional to it."""
    _require(isinstance(given, list) and len(given) == length, f"a law needs {length} weights")
    weights = list(map(_integer, given))
    _require(min(weights) >= 0 and any(weights), "the weights of a law must not be negative, nor all 0")
    return weights


State = tuple[int, ...]
Amount = int | Fraction
Following = dict[int, Any]  # by allowed label: the amount that the round's payoff and the later rounds are worth
Edges = dict[int, tuple[State, int]]  # by allowed label: the next state, and the loss or the factor that is taken out


class Rules:
    """What the two kinds of game share. Losses count in 1 / scale, and under log loss so do factors."""

    start: State
    scale: int

    def __init__(self, problem: Any, labels: int, horizon: int) -> None:
        self.loss, self.horizon = _field(problem, "loss"), horizon
        self.actions = self.labels = labels
        self.matrix = [[Fraction(a != y) for y in range(self.labels)] for a in range(self.labels)]
        if isinstance(self.loss, list):
            _require(all(isinstance(row, list) for row in self.loss), "a loss is a name or a list of rows")
            self.matrix, self.loss = [list(map(_number, row)) for row in self.loss], "matrix"
            _require(len(self.matrix) == self.actions, "the loss needs a row for each action")
            self.labels = len(self.matrix[0])
            _require(self.labels and {len(row) for row in self.matrix} == {self.labels}, "the loss is ragged")
        else:
            _require(self.loss in ("log", "absolute", "square", "brier", _ZERO_ONE), "the loss is unknown")
        _require(self.loss != "square" or self.labels == 2, "square loss is for two labels")

    def cost(self, law: list[Any], y: int) -> Fraction:
        """The loss of a prediction or, under log loss, the probability that it gives."""
        if self.loss == "log":
            return law[y]
        if self.loss in ("square", "brier"):
            return Fraction(sum((p - (z == y)) ** 2 for z, p in enumerate(law)), 2 if self.loss == "square" else 1)
        return sum((p * row[y] for p, row in zip(law, self.matrix)), Fraction())

    def offered(self, t: int, state: State) -> list[int]:
        """The contexts that the adversary may show."""
        raise NotImplementedError

    def edges(self, state: State, x: int) -> Edges:
        raise NotImplementedError

    def distinct_moves(self, state: State, offered: Sequence[int]) -> dict[int, Edges]:
        """By context. Unless each needs its own prediction, only the first of those with the same edges."""
        moves = {x: self.edges(state, x) for x in offered}
        if self.loss in WITH_PREDICTIONS:
            return moves
        return {x: moves[x] for x in sorted({tuple(sorted(moves[x].values())): x for x in reversed(offered)}.values())}

    def capped(self, state: State, left: int) -> State:
        """A state of the same value when so many rounds are left."""
        return state

    def ended(self, state: State, left: int, unit: int) -> int | None:
        """If the game is over, its value there: in 1 / unit or, under log loss, times `divisor(left)`."""
        raise NotImplementedError

    def unlisted(self, state: State, left: int, unit: int) -> tuple[int, int]:
        """Bounds on the value of a state that the proof leaves out."""
        _require((ended := self.ended(state, left, unit)) is not None, "a state that can be reached is missing")
        return (ended or 0,) * 2

    def divisor(self, left: int) -> int:
        return self.scale**left


class ListedGame(Rules):
    """A user's game, as the list of its states. A move has, for each label, null or [next state, payoff].

    Under log loss the payoffs and the final amounts are given by their exponentials.
    """

    def __init__(self, problem: Any) -> None:
        _require(2 <= (actions := _count(problem, "actions")) <= 1000, "a prediction is a law over 2 to 1000 actions")
        super().__init__(problem, actions, 0 if _field(problem, "horizon") is None else _count(problem, "horizon"))
        self._states, self.start = _field(problem, "states", list), (0,)
        self.finals = [_number(_field(state, "final")) for state in self._states]
        moves = [_field(state, "moves") for state in self._states]
        _require(moves and all(own is None or isinstance(own, list) for own in moves), "moves are a list, or null")
        self._moves = [own and list(map(self._read_move, own)) for own in moves]
        numbers = [*self.finals, *(payoff for own in self._moves for move in own or () for _, payoff in move.values())]
        _require(self.loss != "log" or min(numbers) > 0, "an exponential is positive")
        self.scale = lcm(*{number.denominator for number in numbers})

    def _read_move(self, move: Any) -> dict[int, tuple[int, Fraction]]:
        steps = _field(move, "steps", list)
        _require(len(steps) == self.labels and any(steps), "a move needs an entry for each label, and allows one")
        _require(all(step is None or (isinstance(step, list) and len(step) == 2) for step in steps), "a step is a pair")
        return {y: (_position(s[0], self._states, "state"), _number(s[1])) for y, s in enumerate(steps) if s}

    def moves(self, state: State) -> list[dict[int, tuple[int, Fraction]]]:
        moves = self._moves[_position(state[0], self._states, "state")]
        _require(moves is not None, "a state whose moves are not listed can be played from")
        return moves

    def offered(self, t: int, state: State) -> list[int]:
        return list(range(len(self.moves(state))))

    def edges(self, state: State, x: int) -> Edges:
        factor = self.scale if self.loss == "log" else -self.scale
        return {y: ((to,), int(payoff * factor)) for y, (to, payoff) in self.moves(state)[x].items()}

    def ended(self, state: State, left: int, unit: int) -> int | None:
        if left and self.moves(state):
            return None
        return int(self.finals[state[0]] * (self.divisor(left) if self.loss == "log" else unit))

    def divisor(self, left: int) -> int:
        return self.scale ** (left + 1)


@cache
def _balls(rounds: int) -> list[int]:
    return list(accumulate(comb(rounds, errors) for errors in range(rounds)))


def uncovered(gaps: State, rounds: int) -> int:
    """On any tree of contexts, at most the least loss of binary hypotheses, summed over all sequences of labels.

    The sequences match the patterns of a hypothesis's errors one to one, so one that is g behind ends with a loss of at
    most k on `_balls(rounds)[k - g]` of them. The least loss exceeds k on the sequences that none of them covers so.
    """
    balls, counts = _balls(rounds), Counter(gaps).items()
    return sum(max(0, 2**rounds - sum(n * balls[k - g] for g, n in counts if g <= k)) for k in range(rounds))


class ClassGame(Rules):
    """Regret. A state lists the hypotheses' losses less the least, or their likelihoods less a common factor."""

    def __init__(self, problem: Any, groups: Any) -> None:
        table, self.design = _table(_field(problem, "rows"), "laws"), _field(problem, "design")
        _require(table and table[0], "a game needs a hypothesis and a context")
        super().__init__(problem, len(table[0][0]), _count(problem, "horizon"))
        _require(
            self.loss != _ZERO_ONE or all(1 in law for row in table for law in row), "the class must be deterministic"
        )
        costs = [[[self.cost(law, y) for law in column] for y in range(self.labels)] for column in zip(*table)]
        self.scale = lcm(*(cost.denominator for move in costs for edge in move for cost in edge))
        self.moves = [[tuple(int(cost * self.scale) for cost in edge) for edge in move] for move in costs]
        self.reach = max(max(edge) - min(edge) for move in self.moves for edge in move)
        self.start = (int(self.loss == "log"),) * len(table)
        if self.design is not None:
            _require(isinstance(self.design, list) and len(self.design) == self.horizon, "the design's length is wrong")
            self.design = [_position(x, self.moves, "context") for x in self.design]
        # Contexts that differ only in the names of their labels are the same move, unless the loss tells labels apart.
        self._key: Any = tuple if self.loss == "matrix" else lambda move: tuple(sorted(move))
        self._distinct = {self._key(move): x for x, move in reversed(list(enumerate(self.moves)))}
        self._free = sorted(self._distinct.values())
        _require(isinstance(groups, list) and all(isinstance(group, list) for group in groups), "groups must be lists")
        self.groups = [[_position(h, table, "hypothesis") for h in group] for group in groups]
        for group in self.groups:
            _require(self.design is None and len(set(group)) == len(group), "a group repeats, or is used with a design")
            _require(all(self._swaps(group[0], h) for h in group), "the hypotheses of a group are not interchangeable")

    def _swaps(self, a: int, b: int) -> bool:
        """Whether swapping two hypotheses only renames the moves. Then it keeps the value of every state."""
        order = [b if h == a else a if h == b else h for h in range(len(self.start))]
        swapped = ([tuple(edge[h] for h in order) for edge in self.moves[x]] for x in self._free)
        return all(self._key(move) in self._distinct for move in swapped)

    def offered(self, t: int, state: State) -> list[int]:
        return [self.design[t]] if self.design and t < len(self.design) else self._free

    def beginning(self, design: list[int]) -> "ClassGame":
        """The game in which the adversary shows these contexts first. It is worth as much as any design that does."""
        game = copy(self)
        game.design = design
        if design and (self.loss == "log" or (self.loss == "absolute" and self.labels == 2)):
            game._free = [x for x in self._free if x >= design[-1]]  # a design's order does not matter, so sort it
        return game

    def edges(self, state: State, x: int) -> Edges:
        return {y: self._after(state, edge) for y, edge in enumerate(self.moves[x])}

    def capped(self, state: State, left: int) -> State:
        cap = left * self.reach  # a hypothesis that far behind cannot get ahead, so it does not matter how far it is
        return state if self.loss == "log" or max(state) <= cap else tuple([min(total, cap) for total in state])

    def ended(self, state: State, left: int, unit: int) -> int | None:
        if self.loss == "log":
            return max(state) if not left or not any(state) else None
        return None if left else 0

    def unlisted(self, state: State, left: int, unit: int) -> tuple[int, int]:
        if (self.loss, self.labels, self.scale, self.design) != ("absolute", 2, 1, None):
            return super().unlisted(state, left, unit)
        # The leader's labels force 0. A label changes the value of what follows by at most 1, so a round is worth 1/2
        # plus the mean over both labels: the value is left / 2 less the mean of the least loss on the best tree.
        return 0, ceil(unit * (Fraction(left, 2) - Fraction(uncovered(state, left), 2**left)))

    def _after(self, state: State, edge: tuple[int, ...]) -> tuple[State, int]:
        if self.loss == "log":
            totals = list(map(mul, state, edge))
            taken = gcd(*totals)
            totals = [total // (taken or 1) for total in totals]
        else:
            totals = list(map(add, state, edge))
            taken = min(totals)
            totals = [total - taken for total in totals]
        for group in self.groups:
            if len(group) == len(totals):
                totals.sort()
            else:
                for h, total in zip(group, sorted(totals[h] for h in group)):
                    totals[h] = total
        return tuple(totals), taken


def _guarantees(game: Rules, bound: Amount, following: Following, unit: int, given: Any) -> bool:
    """Whether a prediction keeps the round's loss plus what follows at most `bound`, for every allowed label."""
    if game.loss == "log":  # label y needs the probability following[y] / bound
        return sum(following.values()) <= bound
    if game.loss == "absolute":  # label y needs the probability 1 + following[y] - bound
        needed, free = 0, bound - unit
        for part in following.values():
            if part > free:
                needed += part - free
        return needed <= unit
    if game.loss == _ZERO_ONE:
        return any(all(unit * (a != y) + part <= bound for y, part in following.items()) for a in range(game.labels))
    weights = _weights(given, game.actions)
    total, squares = sum(weights), sum(map(mul, weights, weights))
    if game.loss == "matrix":
        return all(game.cost(weights, y) * unit <= (bound - part) * total for y, part in following.items())
    divisor = total * total * (2 if game.loss == "square" else 1)
    return all(
        (total * (total - 2 * weights[y]) + squares) * unit <= (bound - part) * divisor for y, part in following.items()
    )


def _forces(game: Rules, bound: Amount, following: Following, unit: int, given: Any) -> bool:
    """Whether every prediction has a label for which the round's loss plus what follows is at least `bound`."""
    if game.loss == "log":  # some label gets at most its share following[y] / sum
        return sum(following.values()) >= bound
    if game.loss == _ZERO_ONE:
        return all(any(unit * (a != y) + part >= bound for y, part in following.items()) for a in range(game.labels))
    weights = _weights(given, game.labels)  # the worst label is no better than the mean under this law
    total = sum(weights)
    _require(total == sum(weights[y] for y in following), "the adversary gives a label that is forbidden")
    if game.loss == "absolute":
        risk: Any = total - max(weights)
    elif game.loss == "matrix":
        risk = min(sum(map(mul, weights, row)) for row in game.matrix)
    else:
        risk = Fraction(total * total - sum(map(mul, weights, weights)), total * (2 if game.loss == "square" else 1))
    return bool(risk * unit + sum(weights[y] * part for y, part in following.items()) >= bound * total)


def _shown(entry: Any, offered: Sequence[int]) -> int:
    _require((x := _field(entry, "context", int)) in offered, "the adversary shows a context that is not on offer")
    return int(x)


def _check_low(game: Rules, entry: Any, low: Amount, following: Following, unit: int) -> None:
    _require(_forces(game, low, following, unit, entry.get("law")), "the adversary does not force what is claimed")


def _check_high(game: Rules, entry: Any, high: Amount, moves: list[Following], unit: int) -> None:
    predictions = _field(entry, "predictions", list) if game.loss in WITH_PREDICTIONS else [None] * len(moves)
    _require(len(predictions) == len(moves), "each context needs one prediction")
    for following, prediction in zip(moves, predictions):
        if not _guarantees(game, high, following, unit, prediction):
            raise Rejected("the learner does not guarantee what is claimed")


def _regret_bounds(game: Rules, proof: Any) -> tuple[Fraction, Fraction]:
    """By backward induction: from each listed state the adversary forces `low`, and the learner holds `high`.

    They count in 1 / unit or, under log loss, are exponentials times `divisor(rounds left)`.
    """
    unit, rounds, logarithmic = _integer(_field(proof, "unit")), _lists(proof, "rounds"), game.loss == "log"
    _require(
        unit > 0 and unit % game.scale == 0 and len(rounds) == game.horizon, "the unit or the number of rounds is wrong"
    )
    each, width = unit // game.scale, len(game.start) * (len(game.offered(0, game.start)) if rounds else 0)
    moves_of = lru_cache(2**23 // (width + 16))(game.distinct_moves)  # most states stand in many rounds

    def bounds(proved: dict[State, tuple[int, int]], left: int, state: State) -> tuple[int, int]:
        return proved.get(state := game.capped(state, left)) or game.unlisted(state, left, unit)

    def following(edges: Edges, side: int) -> Following:
        amounts = {}
        for y, (to, taken) in edges.items():
            amounts[y] = later(to)[side] * taken if logarithmic else later(to)[side] - taken * each
        return amounts

    later = cache(partial(bounds, {}, 0))
    for t in reversed(range(game.horizon)):
        proved = {}
        for entry in rounds[t]:
            state = tuple(map(_integer, _field(entry, "state", list)))
            _require(len(state) == len(game.start) and min(state) >= 0, "a state has the wrong form")
            low, high = proved[state] = _integer(_field(entry, "low")), _integer(_field(entry, "high"))
            moves, x = moves_of(state, offered := tuple(game.offered(t, state))), _shown(entry, offered)
            _check_low(game, entry, low, following(moves.get(x) or game.edges(state, x), 0), unit)
            _check_high(game, entry, high, [following(edges, 1) for edges in moves.values()], unit)
        later = cache(partial(bounds, proved, game.horizon - t))
    divisor = game.divisor(game.horizon) if logarithmic else unit
    return Fraction(later(game.start)[0], divisor), Fraction(later(game.start)[1], divisor)


def _highest_design(game: ClassGame, proof: Any) -> Fraction:
    """Every design begins as one of the listed `beginnings` does, and the learner holds that game."""
    listed = {tuple(map(_integer, _field(part, "design", list))): part for part in _field(proof, "beginnings", list)}
    pending, highs = [list[int]()], []
    while pending:
        begun = game.beginning(design := pending.pop())
        if tuple(design) in listed:
            highs.append(_regret_bounds(begun, listed[tuple(design)])[1])
        else:
            _require(len(design) < game.horizon, "a design is not covered")
            pending += [[*design, x] for x in begun.offered(len(design), game.start)]
    return max(highs)


def _limit_bounds(game: ListedGame, proof: Any) -> tuple[Fraction, Fraction]:
    """Bounds on all limit points of the values V_n over n rounds. A round is a monotone map F, and V_(n+1) = F(V_n)."""
    combine = mul if game.loss == "log" else add
    Side = dict[int, Fraction]  # by state; the adversary must avoid a state that has no lower bound

    def following(values: Side, state: int) -> list[Following]:
        moves = game.moves((state,))
        return [{y: combine(values[to], payoff) for y, (to, payoff) in move.items() if to in values} for move in moves]

    def read(entry: Any, side: str) -> tuple[int, Fraction]:
        return _position(_field(entry, "state"), game.finals, "state"), _number(_field(entry, side))

    def one_round(entries: list[Any], after: tuple[Side, Side] | None) -> tuple[Side, Side]:
        """The entries bound F(after) or, without that, F of themselves."""
        highs = ended | dict(read(entry, "high") for entry in entries)
        lows = ended | dict(read(entry, "low") for entry in entries if "low" in entry)
        _require(len(highs) == len(game.finals) == len(ended) + len(entries), "each state with moves needs one entry")
        for entry in entries:
            state, later = entry["state"], after or (lows, highs)
            _check_high(game, entry, highs[state], following(later[1], state), 1)
            if state in lows:
                x = _shown(entry, game.offered(0, (state,)))
                _check_low(game, entry, lows[state], following(later[0], state)[x], 1)
        return lows, highs

    def leaving(entry: Any, state: int) -> Following:
        """A label that stays put may count the new bound itself, provided that staying does not keep the value."""
        x = _shown(entry, game.offered(0, (state,)))
        staying = {y: payoff for y, (to, payoff) in game.moves((state,))[x].items() if to == state}
        if game.loss == _ZERO_ONE:  # it then counts only where the learner loses by it
            return {y: part - Fraction(y in staying, game.scale) for y, part in following(lows, state)[x].items()}
        weights = [] if game.loss == "log" else _weights(entry.get("law"), game.labels)
        leaves = any(weight for y, weight in enumerate(weights) if y not in staying)
        _require(sum(staying.values()) < 1 if game.loss == "log" else leaves, "the adversary stays put for ever")
        return following(lows, state)[x]

    ended = {state: final for state, final in enumerate(game.finals) if not game.moves((state,))}
    known = (dict(enumerate(game.finals)),) * 2
    for entries in _lists(proof, "rounds"):
        known = one_round(entries, known)
    lows, highs = one_round(_field(proof, "invariant", list), None)  # once V_n is between these, it stays there
    is_above = 0 in lows and all(state in known[0] and lows[state] <= known[0][state] for state in lows)
    _require(is_above and all(known[1][state] <= highs[state] for state in highs), "the invariant is not reached")
    for entry in _field(proof, "raised", list):  # F(liminf) <= liminf
        state, low = read(entry, "low")
        _require(state in lows, "only a finite bound can be raised")
        lows[state] = low
        _check_low(game, entry, low, leaving(entry, state), 1)
    for entry in _field(proof, "lowered", list):  # limsup <= F(limsup)
        state, high = read(entry, "high")
        _require(state not in ended, "a state without moves keeps its final amount")
        _check_high(game, entry, high, following(highs, state), 1)
        highs[state] = high
    return lows[0], highs[0]


def _game_bounds(problem: Any, proof: Any) -> tuple[Rules, str, tuple[Fraction, Fraction]]:
    """The game, the name of its value, and what the adversary forces and the learner guarantees."""
    if problem["quantity"] == "game":
        listed = ListedGame(problem)
        what = f"the value of the game on the {len(listed.finals)} states that the file lists"
        return listed, what, (_limit_bounds if problem["horizon"] is None else _regret_bounds)(listed, proof)
    if problem["quantity"] == "hedge":  # expert i always takes action i, and label y is the vector in column y
        experts = range(len(_lists(problem, "loss")))
        rows = [[[int(a == i) for a in experts]] for i in experts]
        game = ClassGame(problem | {"rows": rows, "design": None}, _field(proof, "groups"))
        what = f"the minimax regret of Hedge with {game.actions} experts and the {game.labels} listed loss vectors"
        return game, what, _regret_bounds(game, proof)
    game = ClassGame(problem, _field(proof, "groups"))
    bounds, what = _regret_bounds(game, proof), f"minimax regret of {_class_name(problem)}"
    if game.design is None:
        _require(problem["quantity"] == "regret", "the worst design is missing")
        return game, f"the sequential {what}", bounds
    runs = ((x, len(list(run))) for x, run in groupby(game.design))
    design = f"[{', '.join(f'{x} ({n} times)' if n > 3 else ', '.join([str(x)] * n) for x, n in runs)}]"
    if problem["quantity"] == "regret":
        return game, f"the fixed-design {what} on the design {design}", bounds
    return game, f"the {what} on the worst of all designs, such as {design},", (bounds[0], _highest_design(game, proof))


def ends_of(value: str, loss: Any = None) -> tuple[Fraction, Fraction]:
    """The value is a fraction or an interval "[low, high]". Under log loss it is "0", or "log(...)" of one."""
    number = value
    if loss == "log":
        _require((match := re.fullmatch(r"log\((.*)\)", value)) or value == "0", 'the value must be "0" or "log(...)"')
        number = match[1] if match else "1"
    low, high = map(_number, match.groups() if (match := re.fullmatch(r"\[(.*), (.*)\]", number)) else [number] * 2)
    return low, high


def _both_sides(what: str, value: str, loss: Any, forced: Fraction, guaranteed: Fraction) -> str:
    low, high = ends_of(value, loss)
    _require(low <= forced, "the adversary forces less than the value")
    _require(guaranteed <= high, "the learner does not guarantee as little as the value")
    return (
        f"proved: {what} {'is exactly' if low == high else 'lies in'} "
        f"{value if len(value) < 200 else 'the stated value'}: the adversary forces it, and the learner guarantees it"
    )


def check_game(problem: Any, value: str, proof: Any) -> str:
    game, what, bounds = _game_bounds(problem, proof)
    what += f" over {'unlimited' if problem['horizon'] is None else game.horizon} rounds"
    what += f" under {game.loss} loss" * (problem["quantity"] != "hedge")
    caveat = "; nothing shows that the list follows the rules that made it" * isinstance(game, ListedGame)
    return _both_sides(what, value, game.loss, *bounds) + caveat


def check_dimension(problem: Any, value: str, proof: Any) -> str:
    _require(problem["quantity"] == _field(proof, "kind"), "the proof is for another quantity")
    _require(_number(value) == _number(_field(proof, "value")), "the proof is for another value")
    for name in ("alpha", "scale", "points", "horizon"):
        _require(problem.get(name) == proof.get(name), f"the proof is for another {name}")
    return check_witness(_lists(problem, "rows"), proof, _class_name(problem))


# Games that hide something from the learner


class Side:
    """A player's sequences of choices, numbered as they are met. Sequence 0 is the empty one."""

    def __init__(self, steps: _Steps) -> None:
        self.size, self.choices, self._steps = 1, dict[tuple[int, Hashable], range](), steps

    def choose(self, sequence: int, seen: Hashable, count: int) -> range:
        """The sequences that go on from one by each of so many actions. The player knows it and `seen`, and no more."""
        self._steps.take(count)
        if (sequence, seen) not in self.choices:
            self.choices[sequence, seen] = range(self.size, self.size + count)
            self.size += count
        return self.choices[sequence, seen]

    def plan(self, given: list[Any]) -> list[Fraction]:
        """A strategy, as the chance that the player makes all the choices of each sequence."""
        plan = list(map(_number, given))
        _require(len(plan) == self.size and plan[0] == 1 and min(plan) >= 0, "each sequence needs its chance")
        splits_up = (sum(plan[s] for s in own) == plan[sequence] for (sequence, _), own in self.choices.items())
        _require(all(splits_up), "the chances of a choice do not add up")
        return plan

    def best_reply(self, gains: list[Fraction], best: Callable[..., Fraction]) -> Fraction:
        for (sequence, _), own in reversed(self.choices.items()):
            gains[sequence] += best(gains[s] for s in own)
        return gains[0]


class HiddenGame:
    """The sequence form, with every history apart. The adversary never sees the learner's draws."""

    def __init__(self, problem: Any) -> None:
        self.problem, self.horizon, self._steps = problem, _count(problem, "horizon"), _Steps(400_000)
        self._steps.take(self.horizon**3)  # which keeps the recursion shallow
        self.learner, self.adversary = Side(self._steps), Side(self._steps)
        # By the learner's sequence and the adversary's: what the learner pays, times the chance of nature's draws.
        self.payoffs: dict[tuple[int, int], Fraction] = defaultdict(Fraction)
        rules = {"random-contexts": self._random, "noisy-labels": self._noisy, "partial-monitoring": self._monitoring}
        self.name = f"{rules[problem['quantity']]()} over {self.horizon} rounds"

    def bounds(self, proof: Any) -> tuple[Fraction, Fraction]:
        """What the adversary's strategy forces from the best reply, and what the learner's guarantees."""
        learner, adversary = (getattr(self, side).plan(_field(proof, side, list)) for side in ("learner", "adversary"))
        losses, gains = [Fraction()] * len(learner), [Fraction()] * len(adversary)
        for (mine, theirs), payoff in self.payoffs.items():
            losses[mine] += payoff * adversary[theirs]
            gains[theirs] += payoff * learner[mine]
        return self.learner.best_reply(losses, min), self.adversary.best_reply(gains, max)

    def _pay(self, mine: int, theirs: int, amount: Fraction) -> None:
        self._steps.take(1)
        if amount:
            self.payoffs[mine, theirs] += amount

    def _class(self, needs: str) -> Table:
        table = _table(_field(self.problem, "rows"), needs)
        _require(table and table[0], "a game needs a hypothesis and a context")
        return table

    def _draws(self, table: Table, theirs: int, seen: Hashable, phase: Any) -> Iterator[tuple[int, int, Fraction, Any]]:
        """The adversary picks an option of the process. Then come a context, its chance, and the next phase."""
        phases = _lists(self.problem, "process")
        _require(options := phases[_position(phase, phases, "phase")], "the process ends too soon")
        for after, option in zip(self.adversary.choose(theirs, ("option", seen), len(options)), options):
            contexts, following = _field(option, "contexts", list), _field(option, "phases", list)
            _require(len(following) == len(_contexts(table, option, len(contexts))), "each context needs a phase")
            for x, chance, to in zip(contexts, _law(_field(option, "law"), len(contexts)), following):
                yield after, x, chance, to

    def _random(self) -> str:
        table, game, horizon = self._class("laws"), _field(self.problem, "game"), self.horizon
        rules, everyone, width = Rules(self.problem, len(table[0][0]), horizon), range(len(table)), len(table[0])
        _require(rules.loss in ("absolute", "matrix"), "the loss must be linear")
        _require(game in ("hybrid", "oblivious", "worst-case", "average-case"), "the game is unknown")
        costs = [[[rules.cost(law, y) for y in range(rules.labels)] for law in row] for row in table]

        def settle(theirs: int, chance: Fraction, rivals: Sequence[int], xs: State, ys: State) -> None:
            self._steps.take(len(rivals) * horizon // 8)
            self._pay(0, theirs, -chance * min(sum(costs[h][x][y] for x, y in zip(xs, ys)) for h in rivals))
            for t, y in enumerate(ys):
                for mine, row in zip(self.learner.choose(0, (xs[: t + 1], ys[:t]), rules.actions), rules.matrix):
                    self._pay(mine, theirs, chance * row[y])

        def labelings(theirs: int, seen: Hashable, count: int) -> Iterator[tuple[int, State]]:
            choices = self.adversary.choose(theirs, ("labels", seen), rules.labels**count)
            return zip(choices, product(range(rules.labels), repeat=count))

        def play(theirs: int, chance: Fraction, rivals: Sequence[int], phase: Any, xs: State, ys: State) -> None:
            if len(xs) < horizon:
                for picked, x, p, to in self._draws(table, theirs, xs, phase):
                    for after, y in labelings(picked, x, 1) if game == "hybrid" else [(picked, ())]:
                        play(after, chance * p, rivals, to, (*xs, x), ys + y)
            elif game == "oblivious":
                settle(theirs, chance, rivals, xs, tuple(ys[t * width + x] for t, x in enumerate(xs)))
            else:
                for after, labels in [(theirs, ys)] if game == "hybrid" else labelings(theirs, xs, horizon):
                    settle(after, chance, rivals, xs, labels)

        if game == "average-case":  # the comparator comes first
            for h, theirs in enumerate(self.adversary.choose(0, None, len(table))):
                play(theirs, Fraction(1), [h], 0, (), ())
        else:  # an oblivious adversary starts with a label for each round and context
            for theirs, functions in labelings(0, None, horizon * width) if game == "oblivious" else [(0, ())]:
                play(theirs, Fraction(1), everyone, 0, (), functions)
        return (
            f"the expected {game} regret of {_class_name(self.problem)} under {rules.loss} loss and the listed process"
        )

    def _noisy(self) -> str:
        table, labels = self._class("deterministic"), len(self._class("laws")[0][0])
        allowed = None if _field(self.problem, "mistakes") is None else _count(self.problem, "mistakes")

        def play(
            truth: list[int], noise: Any, theirs: int, chance: Fraction, phase: Any, seen: State, own: Any
        ) -> None:
            """`own` lists the learner's sequences with their mistakes. For a mean it need not recall its draws."""
            for picked, x, p, to in self._draws(table, theirs, seen, phase) if len(seen) < 2 * self.horizon else ():
                going_on = []
                for before, mistakes in own:
                    for guess, mine in enumerate(self.learner.choose(before, (*seen, x), labels)):
                        if guess != truth[x] and allowed in (None, mistakes):
                            self._pay(mine, picked, chance * p)
                        else:
                            going_on.append((mine, mistakes + (guess != truth[x])))
                laws = noise
                for place in (len(seen) // 2, x, truth[x]):
                    laws = laws[_position(place, laws, "place in the noise")]
                    _require(isinstance(laws, list) and laws, "the noise needs laws for each round, context and label")
                for after, law in zip(self.adversary.choose(picked, x, len(laws)), laws):
                    for z, q in enumerate(_law(law)):
                        if q:
                            recalled = own if allowed is None else going_on
                            play(truth, noise, after, chance * p * q, to, (*seen, x, z), recalled)

        _require(noises := _lists(self.problem, "noise"), "the noise is missing")
        for theirs, start in zip(self.adversary.choose(0, None, len(table) * len(noises)), product(table, noises)):
            play(*start, theirs, Fraction(1), 0, (), [(0, 0)])
        measure = "mean number of" if allowed is None else f"chance of more than {allowed}"
        return f"the minimax {measure} mistakes for {_class_name(self.problem)} under the listed noise and process"

    def _monitoring(self) -> str:
        _require(losses := _lists(self.problem, "loss"), "the learner needs an action")
        rules, signals = Rules(self.problem, len(losses), self.horizon), _lists(self.problem, "feedback")
        _require(list(map(len, signals)) == list(map(len, losses)), "the feedback needs the shape of the loss")

        def play(theirs: int, outcomes: State, own: list[tuple[int, int]]) -> None:
            """`own` lists the learner's sequences, each with the signal that its last action brought."""
            if len(outcomes) == self.horizon:
                return self._pay(0, theirs, -min(sum((row[y] for y in outcomes), Fraction()) for row in rules.matrix))
            for y, after in enumerate(self.adversary.choose(theirs, None, rules.labels)):
                taken = [pair for last in own for pair in enumerate(self.learner.choose(*last, rules.actions))]
                for action, mine in taken:
                    self._pay(mine, after, rules.matrix[action][y])
                play(after, (*outcomes, y), [(mine, _integer(signals[action][y])) for action, mine in taken])
            return None

        play(0, (), [(0, 0)])
        return f"the minimax regret of partial monitoring with {rules.actions} actions and {rules.labels} outcomes"


def _law(given: Any, length: int | None = None) -> list[Fraction]:
    _require(isinstance(given, list) and length in (None, len(given)), "a law has the wrong length")
    law = list(map(_number, given))
    _require(sum(law) == 1 and min(law) >= 0, "a law must not be negative, and must add up to 1")
    return law


def check_hidden(problem: Any, value: str, proof: Any) -> str:
    game = HiddenGame(problem)
    return _both_sides(game.name, value, None, *game.bounds(proof))


def check_quantile(problem: Any, value: str, proof: Any) -> str:
    def tail(mistakes: int, part: str) -> tuple[Fraction, Fraction]:
        return HiddenGame(problem | {"quantity": "noisy-labels", "mistakes": mistakes}).bounds(_field(proof, part))

    least, delta = _integer(value), _number(_field(problem, "delta"))
    _require(tail(least, "enough")[1] <= delta, "the learner exceeds the value too often")
    _require(least == 0 or tail(least - 1, "too few")[0] > delta, "the adversary does not rule out one mistake less")
    return (
        f"proved: for {_class_name(problem)} under the listed noise and process over {problem['horizon']} rounds, the "
        f"least b such that a learner makes more than b mistakes with a chance of at most {delta} is exactly {least}"
    )


# Mistake bounds in which the learner has more to choose than a label. The checker solves these games itself.


def _bandit_mistakes(columns: Table, labels: int, budget: int, steps: _Steps) -> int:
    @cache
    def value(errors: State) -> int:
        steps.take(len(columns) * labels * (1 + len(errors) // 8))
        return max((min(guess(errors, column, a) for a in range(labels)) for column in columns), default=0)

    def guess(errors: State, column: list[int | None], a: int) -> Any:
        right = tuple(min(budget + 1, count + (own != a)) for count, own in zip(errors, column))
        wrong = tuple(min(budget + 1, count + (own in (a, None))) for count, own in zip(errors, column))
        if wrong == errors:  # the adversary could say so for ever. A "right" that changes nothing gains it nothing.
            return float("inf")
        replies = ((right, 0), (wrong, 1))
        return max((cost + value(to) for to, cost in replies if min(to) <= budget and to != errors), default=0)

    return value((0,) * len(columns[0])) if columns else 0


def _ordered_mistakes(columns: Table, size: int, problem: Any, proof: Any, steps: _Steps) -> Fraction:
    """Each point comes once. After a beginning, picking each next point does no worse than any order that begins so."""
    order, randomized, everyone = problem["order"], _field(problem, "randomized", bool), frozenset(range(size))
    sides = [{y: frozenset(h for h in everyone if column[h] == y) for y in set(column)} for column in columns]
    pick, points = max if order == "worst" else min, range(len(columns))

    @cache
    def value(space: frozenset[int], announced: State) -> Fraction:
        steps.take((1 if announced else len(points)) * (1 + len(space) // 8))
        if announced:
            return at_point(space, announced[0], announced[1:])
        open_points = (x for x in points if len({columns[x][h] for h in space}) > 1)  # the others cost nothing
        return pick((at_point(space, x, ()) for x in open_points), default=Fraction())

    def at_point(space: frozenset[int], x: int, rest: State) -> Fraction:
        following = {y: value(space & side, rest) for y, side in sides[x].items() if space & side}
        undefined, best = following.pop(None, Fraction()), sorted(following.values(), reverse=True)
        if randomized:  # the adversary draws uniformly from the k best labels
            return max([undefined, *((k - 1 + total) / k for k, total in enumerate(accumulate(best), 1))])
        return max([undefined, *best[:1], *(second + 1 for second in best[1:2])])

    if order == "self-directed":
        return value(everyone, ())
    shown = _field(proof, "order", list)
    _require(sorted(map(_integer, shown)) == list(points), "the order must list each point once")
    found, pending = value(everyone, tuple(map(_integer, shown))), [State()]
    while pending:
        if pick(found, value(everyone, begun := pending.pop())) != found:
            _require(len(begun) < len(points), f"that is not the {order} order")
            pending += [(*begun, x) for x in points if x not in begun]
    return found


def check_mistakes(problem: Any, value: str, proof: Any) -> str:
    """A cell is a label, or null where the hypothesis is undefined."""
    rows, labels, steps = _lists(problem, "rows"), _count(problem, "labels"), _Steps(1_000_000)
    is_table = len(set(map(len, rows))) == 1 and labels >= 2
    cells = (cell for row in rows for cell in row if cell is not None)
    _require(is_table and all(type(y) is int and 0 <= y < labels for y in cells), "the class must be a table of labels")
    columns = list(map(list, zip(*rows)))
    try:
        if problem["quantity"] == "bandit-mistakes":
            found: Amount = _bandit_mistakes(columns, labels, _count(problem, "budget"), steps)
            learner, setting = "deterministic", f"under bandit feedback with a budget of {problem['budget']}"
        else:
            _require(_field(problem, "order") in ("best", "worst", "self-directed"), "the order is unknown")
            found = _ordered_mistakes(columns, len(rows), problem, proof, steps)
            learner = "randomized" if problem["randomized"] else "deterministic"
            setting = f"in the {problem['order']} order"
    except RecursionError:
        raise TooLong("the game is too deep to be rebuilt from its definition") from None
    what = f"the {learner} mistake bound of {_class_name(problem)} {setting}"
    return _both_sides(what, value, None, Fraction(found), Fraction(found))


# Counterexamples

Interval = tuple[Fraction, Fraction]
_DECIMALS = Context(prec=60, Emax=10**4, Emin=-(10**4))


def _root(x: Fraction) -> Interval:
    if x < 0:
        raise ArithmeticError
    square, below = x.numerator * x.denominator * 10**120, x.denominator * 10**60
    return Fraction(root := isqrt(square), below), Fraction(root + (root * root != square), below)


def _rising(function: Callable[[Decimal], Decimal], x: Fraction) -> Interval:
    """The module decimal rounds a quotient, a logarithm and an exponential correctly."""
    near, down, up = _DECIMALS.divide(x.numerator, x.denominator), _DECIMALS.next_minus, _DECIMALS.next_plus
    return Fraction(down(function(down(near)))), Fraction(up(function(up(near))))


def _log(x: Fraction) -> Interval:
    return (Fraction(), Fraction()) if x == 1 else _rising(_DECIMALS.ln, x)


def _log2(x: Fraction) -> Interval:
    power = Fraction(x.numerator.bit_length() - x.denominator.bit_length())
    return (power, power) if x == 2**power else _corners(truediv, _log(x), _log(Fraction(2)))


def _corners(operation: Callable[..., Fraction], *operands: Interval) -> Interval:
    if operation is truediv and operands[1][0] <= 0 <= operands[1][1]:
        raise ZeroDivisionError
    return min(values := [operation(*corner) for corner in product(*operands)]), max(values)


_OPERATIONS: dict[type, Any] = {ast.Add: add, ast.Sub: sub, ast.Mult: mul, ast.Div: truediv}
_RISING: dict[str, Callable[[Fraction], Interval]] = {
    **{"sqrt": _root, "log": _log, "log2": _log2, "exp": partial(_rising, _DECIMALS.exp)},
    **{"floor": lambda x: (Fraction(floor(x)),) * 2, "ceil": lambda x: (Fraction(ceil(x)),) * 2},
}
_SIGNS = {ast.Lt: {-1}, ast.LtE: {-1, 0}, ast.Gt: {1}, ast.GtE: {0, 1}, ast.Eq: {0}, ast.NotEq: {-1, 1}}


def enclosure(text: str, node: ast.expr, known: Callable[[str], Interval]) -> Interval:
    """Of a part of a formula. `known` is asked for names, and for whatever else the checker has no rule for."""
    of = partial(enclosure, text, known=known)
    match node:
        case ast.Constant() if _NUMBER.fullmatch(digits := str(ast.get_source_segment(text, node))):
            return (_number(digits),) * 2
        case ast.UnaryOp(ast.USub(), inner):
            return _corners(Fraction.__neg__, of(inner))
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATIONS:
            return _corners(_OPERATIONS[type(operator)], of(left), of(right))
        case ast.BinOp(left, ast.Pow(), right):
            (low, high), (power, other) = of(left), of(right)
            if power == other and power.denominator == 1 and abs(power) <= 1000 and (low > 0 or low == high):
                return _corners(pow, (low, high), (power, power))
        case ast.Call(ast.Name(name), [inner], []) if name in _RISING:
            low, high = of(inner)
            return _RISING[name](low)[0], _RISING[name](high)[1]
        case ast.Call(ast.Name("min" | "max" as name), [_, _, *_] as parts, []):
            low, high = map(min if name == "min" else max, zip(*map(of, parts)))
            return low, high
    return known(str(ast.get_source_segment(text, node)))


def truth(text: str, known: Callable[[str], Interval]) -> bool | None:
    """Whether a condition holds, or None if the enclosures do not decide that."""

    def ends(node: ast.expr) -> tuple[bool, bool]:
        """Whether it surely holds, and whether it may."""
        match node:
            case ast.BoolOp(operator, parts):
                surely, possibly = map(all if isinstance(operator, ast.And) else any, zip(*map(ends, parts)))
                return surely, possibly
            case ast.Compare(first, relations, others) if all(type(relation) in _SIGNS for relation in relations):
                sides, surely, possibly = [enclosure(text, side, known) for side in (first, *others)], True, True
                for relation, left, right in zip(relations, sides, sides[1:]):
                    low, high = ((end > 0) - (end < 0) for end in _corners(sub, left, right))
                    fits = [sign in _SIGNS[type(relation)] for sign in range(low, high + 1)]
                    surely, possibly = surely and all(fits), possibly and any(fits)
                return surely, possibly
        return False, True

    try:
        surely, possibly = ends(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise Rejected("a formula cannot be read") from None
    except ArithmeticError:  # an enclosure reaches outside the domain of a function
        return None
    return surely if surely == possibly else None


def proved_quantity(problem: Any, name: str, part: Any) -> tuple[Interval, str]:
    """A quantity of a counterexample's class, from both sides, and the line that says so."""
    value, proof = _field(part, "value", str), _field(part, "proof")
    if name == "regret":
        line = check_game(problem | {"quantity": "regret", "design": None}, value, proof)
        low, high = ends_of(value, problem["loss"])
        _require(problem["loss"] != "log" or low > 0, "a Shtarkov sum is positive")
        return (_log(low)[0], _log(high)[1]) if problem["loss"] == "log" else (low, high), line
    _require(name in ("ldim", "vc"), "a proof is for regret, ldim or vc")
    line = check_dimension(
        problem | {"quantity": "vc" if name == "vc" else "littlestone", "horizon": None}, value, proof
    )
    rows, size = _table(problem["rows"], "deterministic"), _integer(value) + 1
    if name == "ldim":
        _require("excluded" in proof, "the Littlestone dimension needs its upper side")
    elif 2**size <= len(rows):
        _Steps(10**7).take(comb(len(rows[0]), size) * len(rows))
        larger = combinations(zip(*rows), size)
        _require(all(len(set(zip(*columns))) < 2**size for columns in larger), "a larger set is shattered")
    return (_number(value),) * 2, line if name == "ldim" else f"proved: the VC dimension is exactly {value}"


def given_numbers(problem: Any) -> dict[str, Interval]:
    given = {"size": len({repr(row) for row in _table(_field(problem, "rows"), "laws")})}
    given |= {} if _field(problem, "horizon") is None else {"T": _count(problem, "horizon")}
    parameters = {name: ends_of(str(value)) for name, value in _field(problem, "parameters", dict).items()}
    _require(not {*parameters} & {*given, "regret", "ldim", "vc"}, "a parameter has the name of a quantity")
    return {name: (Fraction(number),) * 2 for name, number in given.items()} | parameters


def check_counterexample(problem: Any, value: str, proof: Any) -> str:
    """The claim must fail where its condition holds. What has no proof is `assumed`, and the verdict lists it."""
    _require(value == "false", 'the value of a counterexample is "false"')
    numbers, assumed, lines = given_numbers(problem), _field(proof, "assumed", dict), []
    for name, part in _field(proof, "quantities", dict).items():
        numbers[name], line = proved_quantity(problem, name, part)
        lines.append(line)

    def known(text: str) -> Interval:
        low, high = numbers.get(text) or ends_of(_field(assumed, text, str))
        _require(low <= high, "an enclosure is empty")
        return low, high

    claim, where = _field(problem, "claim", str), _field(problem, "where")
    holds, applies = truth(claim, known), where is None or truth(_field(problem, "where", str), known)
    _require(holds is not True, "the claim holds there")
    _require(applies is not False, "the condition does not hold there")
    setting = ({} if problem["horizon"] is None else {"T": problem["horizon"]}) | problem["parameters"]
    verdict = f"{json.dumps(claim)} is false for {_class_name(problem)}" + f" at {json.dumps(setting)}" * bool(setting)
    verdict += f", where {json.dumps(where)} holds" * (where is not None)
    if holds is None or not applies:
        _require(lines, "the checker cannot decide the claim, and no quantity is proved")
        return "\n".join([*lines, f"NOT proved, since the checker's arithmetic cannot decide it: {verdict}"])
    if assumed:
        return "\n".join([*lines, f"proved only IF these values are right, {json.dumps(assumed)}: {verdict}"])
    return "\n".join([*lines, f"proved: {verdict}"])


# For each quantity, its check: from the problem, the value and the proof to what they prove.
_CHECKS: dict[str, Callable[[Any, str, Any], str]] = {
    **dict.fromkeys(["regret", "worst-design", "hedge", "game"], check_game),
    **dict.fromkeys(["random-contexts", "noisy-labels", "partial-monitoring"], check_hidden),
    "high-probability-risk": check_quantile,
    **dict.fromkeys(["ordered-mistakes", "bandit-mistakes"], check_mistakes),
    **dict.fromkeys(_KINDS, check_dimension),
    "counterexample": check_counterexample,
}


def check(certificate: Any) -> str:
    """What a certificate proves, or `Rejected`."""
    _require(_field(certificate, "format") == FORMAT, f"the format must be {FORMAT!r}")
    level = [certificate]
    for _ in range(200):
        insides = (outer.values() if type(outer) is dict else outer for outer in level)
        level = [part for inside in insides for part in inside if type(part) in (dict, list)]
    _require(not level, "the file is nested more than 200 deep")
    problem = _field(certificate, "problem")
    _require(_field(problem, "quantity", str) in _CHECKS, f"the quantity must be one of {', '.join(_CHECKS)}")
    return _CHECKS[problem["quantity"]](problem, _field(certificate, "value", str), _field(certificate, "proof"))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _require(len(record := dict(pairs)) == len(pairs), "a key stands twice in one object")
    return record


if __name__ == "__main__":
    try:
        with open(sys.argv[1], encoding="utf-8-sig") as file:
            print(check(json.load(file, parse_float=str, parse_constant=str, object_pairs_hook=_without_repeats)))
    except (IndexError, OSError, RecursionError, ValueError, Rejected) as error:
        sys.exit(f"rejected: {error}" if len(sys.argv) > 1 else __doc__)
