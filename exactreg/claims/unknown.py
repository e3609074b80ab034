"""The values of one unknown for which a comparison holds on an instance, by undoing the formula from the outside in."""

from __future__ import annotations

import ast
from itertools import product
from typing import NamedTuple

from exactreg.errors import Undefined
from exactreg.formulas.syntax import RELATIONS, called, free_names
from exactreg.formulas.walks import NumericWalk, Scope
from exactreg.numbers.value import Value
from exactreg.quantities.quantity import Misuse


class Limit(NamedTuple):
    """A number is at most this value (direction 1), or at least it (-1)."""

    value: Value
    direction: int
    is_strict: bool = False

    def admits(self, number: Value) -> bool:
        return bool(RELATIONS[self.relation](number, self.value))

    def mapped(self, value: Value, slope: int = 1) -> Limit:
        """After a step that rises (slope 1) or falls (-1), and that takes its value to this one."""
        return Limit(value, self.direction * slope, self.is_strict)

    @property
    def relation(self) -> str:
        return "<>"[self.direction < 0] + "=" * (not self.is_strict)


class Impossible(Exception):
    """No value of the unknown will do."""


Terms = dict[int, Value]  # the factor of each power of the unknown
_ZERO = Value(0)
_POSITIVE, _NOT_NEGATIVE = Limit(_ZERO, -1, True), Limit(_ZERO, -1)
_BASES = {"log": None, "ln": None, "log2": Value(2), "log10": Value(10)}


class Solver:
    def __init__(self, unknown: str, scope: Scope) -> None:
        self.unknown, self._walk = unknown, NumericWalk(scope)

    def occurs(self, node: ast.expr) -> bool:
        return self.unknown in free_names(node)

    def known(self, node: ast.expr) -> Value:
        return finite(self._walk.visit(node))

    def solve(self, node: ast.expr, limits: list[Limit]) -> list[Limit]:
        """The limits on the unknown under which a formula is defined and within its own limits."""
        terms = self._terms(node) or {}
        if terms and set(terms) <= {0, 1}:
            return _on_line(terms.get(1, _ZERO), terms.get(0, _ZERO), limits)
        parts = node.args if isinstance(node, ast.Call) else list(ast.iter_child_nodes(node))
        inner = [part for part in parts if isinstance(part, ast.expr) and self.occurs(part)]
        if len(inner) > 1 and terms and min(terms) >= -1 and max(terms) - min(0, *terms) <= 2:
            return [own for limit in limits for own in self._on_parabola(terms, limit)]
        if len(inner) != 1 or (inner_limits := self._undo(node, inner[0], limits)) is None:
            raise Misuse(
                f"cannot solve {ast.unparse(node).replace('**', '^')} for {self.unknown}: it must occur once, or in "
                "one part of the form a*c^2 + b*c + d or a*c + b/c + d, within arithmetic, powers, sqrt, exp, log, "
                "min and max"
            )
        return self.solve(inner[0], inner_limits)

    def _terms(self, node: ast.expr) -> Terms | None:
        """Of a formula that is a sum of whole powers of the unknown."""
        if not self.occurs(node):
            return {0: self.known(node)}
        match node:
            case ast.Name():
                return {1: Value(1)}
            case ast.UnaryOp(op=op, operand=operand) if terms := self._terms(operand):
                return _times(terms, {0: Value(-1)}) if isinstance(op, ast.USub) else terms
            case ast.BinOp(left=left, op=op, right=right) if (a := self._terms(left)) and (b := self._terms(right)):
                if isinstance(op, ast.Add | ast.Sub):
                    sign = 1 if isinstance(op, ast.Add) else -1
                    return {power: a.get(power, _ZERO) + sign * b.get(power, _ZERO) for power in {*a, *b}}
                if isinstance(op, ast.Mult):
                    return _times(a, b)
                if isinstance(op, ast.Div) and len(b) == 1 and (set(b) == {0} or set(a) == {0}):
                    return _times(a, {-power: 1 / factor for power, factor in b.items()})
                if isinstance(op, ast.Pow) and set(b) == {0} and b[0].fmpq == 2:
                    return _times(a, a)
        return None

    def _on_parabola(self, terms: Terms, limit: Limit) -> list[Limit]:
        """A divisor is taken to be positive, so the comparison may be multiplied by it."""
        lowest, gap = min(0, *terms), {**terms, 0: terms.get(0, _ZERO) - limit.value}
        c, b, a = (limit.direction * gap.get(lowest + place, _ZERO) for place in range(3))
        domain = [_POSITIVE] if lowest else []
        if not (sign := a.sign()):
            return domain + _on_line(b, c, [Limit(_ZERO, 1, limit.is_strict)])
        if (discriminant := b * b - 4 * a * c) < 0:
            if sign > 0:
                raise Impossible
            return domain
        if sign < 0:
            raise self._no_interval()
        ends = (Limit((side * discriminant.sqrt() - b) / (2 * a), side, limit.is_strict) for side in (-1, 1))
        return [*domain, *ends]

    def _no_interval(self) -> Misuse:
        return Misuse(f"the values of {self.unknown} that this comparison allows need not form one interval")

    def _undo_whole_power(self, exponent: Value, limit: Limit) -> list[Limit]:
        """For a base of either sign."""
        root = abs(limit.value) ** (1 / exponent)
        if exponent % 2:
            return [limit.mapped(root if limit.value >= 0 else -root)]
        if limit.direction > 0:
            return [*_require(_ZERO, [limit]), limit.mapped(root), limit.mapped(-root, -1)]
        if not limit.admits(_ZERO):
            raise self._no_interval()
        return []

    def _undo(self, node: ast.expr, inner: ast.expr, limits: list[Limit]) -> list[Limit] | None:
        """The limits on the one operand that holds the unknown."""
        match node:
            case ast.UnaryOp(op=op):
                return _divided(limits, Value(-1 if isinstance(op, ast.USub) else 1))
            case ast.BinOp(left=left, op=op, right=right):
                other = self.known(right if (is_first := inner is left) else left)
                is_whole_power = isinstance(op, ast.Pow) and is_first and other > 0 and other % 1 == 0
                # In c^2 the unknown is taken not to be negative, which says nothing of the base of (c - 2)^2.
                if is_whole_power and (other % 2 or set(self._terms(left) or ()) != {1}):
                    return [own for limit in limits for own in self._undo_whole_power(other, limit)]
                return _undo_arithmetic(op, other, is_first, limits)
            case ast.Call(args=args) if (name := called(node)) in ("min", "max"):
                side = 1 if name == "min" else -1  # a limit on this side is met if any operand meets it
                others = [self.known(part) for part in args if part is not inner]
                for other in others:
                    _require(other, [limit for limit in limits if limit.direction != side])
                return [one for one in limits if one.direction != side or not any(map(one.admits, others))]
            case ast.Call(args=[first, *rest]) if first is inner and (name := called(node)) in _BASES:
                base = self.known(rest[0]) if rest else _BASES[name]
                limits = limits if base is None else _divided(limits, 1 / base.log())
                return [_POSITIVE, *(limit.mapped(limit.value.exp()) for limit in limits)]
            case ast.Call(func=ast.Name(id="sqrt")):
                return _undo_power(Value("1/2"), limits)
            case ast.Call(func=ast.Name(id="exp")):
                return [limit.mapped(limit.value.log()) for limit in _on_positive(limits)]
        return None


def _times(first: Terms, second: Terms) -> Terms:
    found: Terms = {}
    for (i, a), (j, b) in product(first.items(), second.items()):
        found[i + j] = found.get(i + j, _ZERO) + a * b
    return found


def _on_line(slope: Value, offset: Value, limits: list[Limit]) -> list[Limit]:
    if sign := slope.sign():
        return [limit.mapped((limit.value - offset) / slope, sign) for limit in limits]
    return _require(offset, limits)


def finite(value: Value) -> Value:
    if value.is_infinite:
        raise Undefined("an unknown cannot be solved for where a quantity is infinite")
    return value


def _require(number: Value, limits: list[Limit]) -> list[Limit]:
    """What does not depend on the unknown puts no limit on it."""
    if not all(limit.admits(number) for limit in limits):
        raise Impossible
    return []


def _divided(limits: list[Limit], factor: Value) -> list[Limit]:
    if sign := factor.sign():
        return [limit.mapped(limit.value / factor, sign) for limit in limits]
    return _require(_ZERO, limits)


def _on_positive(limits: list[Limit]) -> list[Limit]:
    """Those that restrict a positive number."""
    if any(limit.direction > 0 and limit.value <= 0 for limit in limits):
        raise Impossible
    return [limit for limit in limits if limit.value > 0]


def _undo_power(exponent: Value, limits: list[Limit]) -> list[Limit]:
    """The base is taken not to be negative."""
    if (sign := exponent.sign()) == 0:
        return _require(Value(1), limits)
    if sign < 0:
        return [_POSITIVE, *(limit.mapped(limit.value ** (1 / exponent), -1) for limit in _on_positive(limits))]
    _require(_ZERO, [limit for limit in limits if limit.value < 0])
    return [_NOT_NEGATIVE, *(limit.mapped(limit.value ** (1 / exponent)) for limit in limits if limit.value >= 0)]


def _undo_arithmetic(op: ast.operator, other: Value, is_first: bool, limits: list[Limit]) -> list[Limit] | None:
    match op, is_first:
        case ast.Add(), _:
            return [limit.mapped(limit.value - other) for limit in limits]
        case ast.Sub(), True:
            return [limit.mapped(limit.value + other) for limit in limits]
        case ast.Sub(), False:
            return [limit.mapped(other - limit.value, -1) for limit in limits]
        case ast.Mult(), _:
            return _divided(limits, other)
        case ast.Div(), True:
            return _divided(limits, 1 / other)
        case ast.Div(), False:
            return _undo_power(Value(-1), _divided(limits, other))
        case ast.Pow(), True:
            return _undo_power(other, limits)
        case ast.Pow(), False:
            return _divided([limit.mapped(limit.value.log()) for limit in _on_positive(limits)], other.log())
    return None


def tightest(limits: list[Limit]) -> list[Limit]:
    """One in each direction that has any. Raises Impossible if no number is within them all."""
    best: dict[int, Limit] = {}
    for limit in limits:
        known = best.get(limit.direction)
        if known is None or (limit.direction * known.value.compare(limit.value) or limit.is_strict) > 0:
            best[limit.direction] = limit
    if len(best) == 2 and not (best[1].admits(best[-1].value) and best[-1].admits(best[1].value)):
        raise Impossible
    return list(best.values())


def limits_of(relation: str, value: Value) -> list[Limit]:
    """On a number that stands in this relation to the value."""
    if relation == "!=":
        raise Misuse("a claim with != has no best value of an unknown")
    directions = {"<": [1], ">": [-1], "=": [1, -1]}[relation[0]]
    return [Limit(value, direction, "=" not in relation) for direction in directions]
