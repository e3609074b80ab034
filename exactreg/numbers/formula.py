"""Formulas as people type them, checked against a whitelist and evaluated without being run as code."""

from __future__ import annotations

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

from exactreg.errors import InvalidInput, TooLarge, Undecided, Undefined, brief, unknown
from exactreg.numbers.functions import FUNCTIONS, whole
from exactreg.numbers.reading import read_number
from exactreg.numbers.value import MAX_EXACT_BITS, PI, Value
from exactreg.resources import checkpoint

MAX_LENGTH = 4000
MAX_DEPTH = 100
MAX_TERMS = 10**6

CONSTANTS = {"pi": PI, "e": Value(1).exp(), "E": Value(1).exp()}
RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_RELATION_OF = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.Mod: operator.mod,
    ast.FloorDiv: operator.floordiv,
}
_FAST_GROWING = ("exp", "gamma", "factorial", "binomial", "sauer")
_SPELLINGS = {"^": "**", "≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "×": "*", "·": "*"}

# What a name stands for: a number, a sympy expression, or a function of those.
Scope = Mapping[str, Any]


class Formula:
    """An expression or a condition. Besides `FUNCTIONS` it may use sum(term, i, first, last).

    `scope` gives each name its meaning; a name that it leaves out may be one of `CONSTANTS`.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._source, self.tree = _parse(text)

    def __reduce__(self) -> tuple[Any, ...]:
        return Formula, (self.text,)

    def __repr__(self) -> str:
        return f"Formula({self.text!r})"

    @property
    def is_condition(self) -> bool:
        return _is_condition(self.tree)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names, called or not, that a scope may define, in order of appearance."""
        return tuple(dict.fromkeys(_free_names(self.tree)))

    def keywords(self, name: str) -> set[str]:
        """The arguments that every use of a name gives by keyword."""
        calls = [node for node in ast.walk(self.tree) if isinstance(node, ast.Call) and _called(node) == name]
        uses = sum(isinstance(node, ast.Name) and node.id == name for node in ast.walk(self.tree))
        given = [{str(keyword.arg) for keyword in call.keywords} for call in calls]
        return set.intersection(*given) if given and len(calls) == uses else set()

    @property
    def head(self) -> str | None:
        """The name, if the whole formula is one name or one call of a name that is no mathematical function."""
        name = getattr(self.tree.func if isinstance(self.tree, ast.Call) else self.tree, "id", None)
        return None if name in FUNCTIONS else name

    @property
    def skeleton(self) -> str:
        """Equal for formulas that differ only in spaces, brackets and spelling."""
        return ast.unparse(self.tree)

    def text_of(self, node: ast.expr) -> str:
        return str(ast.get_source_segment(self._source, node)).replace("**", "^")

    def chain(self) -> list[tuple[Formula, str, Formula]]:
        """The comparisons (left, relation, right) of a chain such as a <= b <= c, or of chains joined by `and`."""
        joined = isinstance(self.tree, ast.BoolOp) and isinstance(self.tree.op, ast.And)
        links = []
        for part in self.tree.values if joined else [self.tree]:  # type: ignore[attr-defined]
            if not isinstance(part, ast.Compare):
                raise InvalidInput(f"{brief(self.text)} is not a comparison such as 'a <= b' or 'a <= b <= c'")
            sides = [Formula(self.text_of(side)) for side in (part.left, *part.comparators)]
            links += [(a, _RELATION_OF[type(op)], b) for a, op, b in zip(sides, part.ops, sides[1:])]
        return links

    def evaluate(self, scope: Scope) -> Value:
        if self.is_condition:
            raise InvalidInput(f"{brief(self.text)} is a condition, where a number is needed")
        return _Numeric(scope).visit(self.tree)

    def holds(self, scope: Scope) -> bool:
        """Whether the condition is true, with proof; otherwise `Undecided` or `Undefined`."""
        if not self.is_condition:
            raise InvalidInput(f"{brief(self.text)} is not a condition such as 'T >= 2'")
        return _Numeric(scope).visit(self.tree)

    def domain(self, scope: Scope) -> Iterator[tuple[Any, str]]:
        """Each sympy expression that must stand in a relation to 0 for the formula to be defined."""
        walk = _Symbolic(scope)
        walk.visit(self.tree)
        return iter(walk.required)

    def symbolic(self, scope: Scope | None = None) -> Any:
        """The sympy expression, in which each name that the scope leaves out is a symbol."""
        return _Symbolic(scope or {}).visit(self.tree)


def _parse(text: Any) -> tuple[str, ast.expr]:
    if not isinstance(text, str):
        raise InvalidInput(f"a formula is text, not {brief(text)}")
    if len(text) > MAX_LENGTH:
        raise InvalidInput(f"the formula has {len(text)} characters, and the limit is {MAX_LENGTH}")
    source = " ".join(text.translate(str.maketrans(_SPELLINGS)).split())
    source = _compare_with_single_equals(source)
    try:
        if "#" in source:
            raise SyntaxError("'#' has no meaning here")
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        hint = "; write * for multiplication" if re.search(r"[\d)]\s*[a-zA-Z(]", source) else ""
        reason = getattr(error, "msg", "it is nested too deeply")
        raise InvalidInput(f"cannot read the formula {brief(text)}: {reason}{hint}") from None
    _check(tree, source, 0)
    return source, tree


def _compare_with_single_equals(source: str) -> str:
    """Outside brackets, = is a comparison; inside them it names an argument."""
    depth, pieces = 0, []
    for piece in re.split(r"([<>=!]?=|[()])", source):
        depth += (piece == "(") - (piece == ")")
        pieces.append("==" if piece == "=" and depth == 0 else piece)
    return "".join(pieces)


def _is_condition(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare | ast.BoolOp) or isinstance(getattr(node, "op", None), ast.Not)


def _parts(node: ast.AST) -> list[ast.expr] | None:
    """The operands of a node that is on the whitelist."""
    match node:
        case ast.Name():
            return []
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return []
        case ast.BinOp() if type(node.op) in _ARITHMETIC:
            return [node.left, node.right]
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() | ast.Not()):
            return [node.operand]
        case ast.BoolOp():
            return node.values
        case ast.Compare() if all(type(op) in _RELATION_OF for op in node.ops):
            return [node.left, *node.comparators]
        case ast.Call(func=ast.Name()) if all(keyword.arg for keyword in node.keywords):
            return [*node.args, *(keyword.value for keyword in node.keywords)]
    return None


def _check(node: ast.expr, source: str, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InvalidInput(f"the formula is nested more deeply than the limit of {MAX_DEPTH}")
    parts = _parts(node)
    if parts is None:
        raise InvalidInput(f"{brief(ast.get_source_segment(source, node))} is not mathematics that a formula may use")
    wants_conditions = _is_condition(node) and not isinstance(node, ast.Compare)
    for part in parts:
        _check(part, source, depth + 1)
        if _is_condition(part) != wants_conditions:
            needed = "a comparison" if wants_conditions else "a number"
            raise InvalidInput(f"{brief(ast.unparse(part))} stands where {needed} is needed")
    if isinstance(node, ast.Constant):  # Python has already rounded a decimal, so read its text
        node.exact = Value(read_number(str(ast.get_source_segment(source, node)), "a number"))  # type: ignore[attr-defined]
    elif isinstance(node, ast.Call):
        _check_call(node)
    if isinstance(getattr(node, "op", node), ast.Pow | ast.Call) and not set(_free_names(node)) - set(CONSTANTS):
        try:
            _Numeric({}).visit(node)
        except TooLarge as error:
            raise InvalidInput(f"{brief(ast.unparse(node))} is refused: {error}") from None
        except (Undefined, Undecided):
            pass


def _called(node: ast.Call) -> str:
    return node.func.id  # type: ignore[attr-defined]


def _check_call(node: ast.Call) -> None:
    name, count = _called(node), len(node.args)
    if name == "sum" and (count != 4 or node.keywords or not isinstance(node.args[1], ast.Name)):
        raise InvalidInput("a sum is written sum(term, i, first, last)")
    function = FUNCTIONS.get(name)
    if function and (node.keywords or not function.least_arguments <= count <= function.most_arguments):
        raise InvalidInput(f"{name} takes {function.least_arguments} argument(s), not as in {brief(ast.unparse(node))}")


def _free_names(node: ast.AST) -> Iterator[str]:
    parts, index = _parts(node) or [], None
    if isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, ast.Call) and _called(node) == "sum":
        index = ast.unparse(node.args[1])
        yield from (name for name in _free_names(parts[0]) if name != index)
        parts = parts[2:]
    elif isinstance(node, ast.Call) and _called(node) not in FUNCTIONS:
        yield _called(node)
    for part in parts:
        yield from _free_names(part)


class _Walk(ast.NodeVisitor):
    """What numeric and symbolic evaluation share."""

    def __init__(self, scope: Scope, indices: Mapping[str, Any] | None = None) -> None:
        self.scope, self.indices = scope, indices or {}

    def number(self, meaning: Any) -> Any:
        raise NotImplementedError

    def missing(self, name: str, arguments: list[Any] | None) -> Any:
        raise NotImplementedError

    def apply(self, name: str, arguments: list[Any]) -> Any:
        raise NotImplementedError

    def add_up(self, term: ast.expr, index: str, first: Any, last: Any) -> Any:
        raise NotImplementedError

    def visit_Constant(self, node: Any) -> Any:
        return self.number(node.exact)

    def visit_Name(self, node: ast.Name) -> Any:
        for meanings in (self.indices, self.scope, CONSTANTS):
            if node.id in meanings:
                meaning: Any = meanings[node.id]
                return self.number(meaning() if _is_function(meaning) else meaning)
        return self.missing(node.id, None)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        operand = self.visit(node.operand)
        if isinstance(node.op, ast.Not):
            return not operand if isinstance(operand, bool) else ~operand
        return -operand if isinstance(node.op, ast.USub) else operand

    def visit_Call(self, node: ast.Call) -> Any:
        name = _called(node)
        if name == "sum":
            return self.add_up(node.args[0], ast.unparse(node.args[1]), *map(self.visit, node.args[2:]))
        arguments = [self.visit(argument) for argument in node.args]
        if name in FUNCTIONS:
            return self.apply(name, arguments)
        named = {str(keyword.arg): self.visit(keyword.value) for keyword in node.keywords}
        if name not in self.scope:
            return self.missing(name, [*arguments, *named.values()])
        if not _is_function(meaning := self.scope[name]):
            raise InvalidInput(f"{name} is not a function; write * for multiplication")
        return self.number(meaning(*arguments, **named))


def _is_function(meaning: Any) -> bool:
    return callable(meaning) and not hasattr(meaning, "free_symbols")


class _Numeric(_Walk):
    def number(self, meaning: Any) -> Value:
        return Value(meaning)

    def missing(self, name: str, arguments: list[Any] | None) -> Any:
        raise unknown("name", name, [*self.scope, *FUNCTIONS, *CONSTANTS])

    def apply(self, name: str, arguments: list[Any]) -> Value:
        result = FUNCTIONS[name].numeric(*arguments)
        return _manageable(result) if name in _FAST_GROWING else result

    def add_up(self, term: ast.expr, index: str, first: Any, last: Any) -> Value:
        indices = range(whole(first, "the start of a sum"), whole(last, "the end of a sum") + 1)
        if indices.stop - indices.start > MAX_TERMS:
            raise TooLarge(f"a sum has more than the limit of {MAX_TERMS} terms")

        def at(i: int) -> Value:
            checkpoint("adding up a sum", i - indices.start, len(indices))
            return _Numeric(self.scope, {**self.indices, index: i}).visit(term)

        return Value.sum(map(at, indices))

    def visit_BinOp(self, node: ast.BinOp) -> Value:
        left, right = self.visit(node.left), self.visit(node.right)
        if isinstance(node.op, ast.Mod | ast.FloorDiv):
            quotient = Value(math.floor(left / right))
            return left - quotient * right if isinstance(node.op, ast.Mod) else quotient
        result = _ARITHMETIC[type(node.op)](left, right)
        return _manageable(result) if isinstance(node.op, ast.Pow) else result

    def visit_Compare(self, node: ast.Compare) -> bool:
        left = self.visit(node.left)
        for op, comparator in zip(node.ops, node.comparators):
            right = self.visit(comparator)
            if not RELATIONS[_RELATION_OF[type(op)]](left, right):
                return False
            left = right
        return True

    def visit_BoolOp(self, node: ast.BoolOp) -> bool:
        decisive, doubt = isinstance(node.op, ast.Or), None
        for part in node.values:
            try:
                if self.visit(part) == decisive:
                    return decisive
            except (Undecided, Undefined) as error:
                doubt = error
        if doubt:
            raise doubt
        return not decisive


def _manageable(value: Value) -> Value:
    if value.fmpq is None and not value.is_infinite:
        ball = value.ball(64)
        if ball.is_finite() and abs(ball.mid().man_exp()[1]) <= 4 * MAX_EXACT_BITS:
            return value
        if ball.is_finite() or not value.ball(4096).is_finite():
            raise TooLarge(f"a number is beyond 2^(+-{4 * MAX_EXACT_BITS}), the limit in formulas")
    return value


class _Symbolic(_Walk):
    def __init__(self, scope: Scope, indices: Mapping[str, Any] | None = None) -> None:
        super().__init__(scope, indices)
        self.required: list[tuple[Any, str]] = []  # sympy cancels roots and logarithms without asking

    @cached_property
    def sympy(self) -> Any:
        import sympy

        return sympy

    def number(self, meaning: Any) -> Any:
        return meaning if hasattr(meaning, "free_symbols") else Value(meaning)._sympy_()

    def missing(self, name: str, arguments: list[Any] | None) -> Any:
        return self.sympy.Symbol(name) if arguments is None else self.sympy.Function(name)(*arguments)

    def apply(self, name: str, arguments: list[Any]) -> Any:
        if all(argument.is_Rational for argument in arguments) and name in _FAST_GROWING:
            return _Numeric({}).apply(name, list(map(Value, arguments)))._sympy_()
        if name == "sqrt" or name.startswith(("log", "ln")):
            self.required += [(argument, ">=" if name == "sqrt" else ">") for argument in arguments]
        return FUNCTIONS[name].symbolic(self.sympy, *arguments)

    def add_up(self, term: ast.expr, index: str, first: Any, last: Any) -> Any:
        symbol = self.sympy.Symbol(index, integer=True)
        return self.sympy.Sum(_Symbolic(self.scope, {**self.indices, index: symbol}).visit(term), (symbol, first, last))

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        left, right = self.visit(node.left), self.visit(node.right)
        if isinstance(node.op, ast.Pow) and right.is_Rational and abs(right) > MAX_TERMS:
            raise TooLarge(f"an exponent is above the limit of {MAX_TERMS} for symbolic work")
        if isinstance(node.op, ast.Div | ast.Mod | ast.FloorDiv):
            self.required.append((right, "!="))
        elif isinstance(node.op, ast.Pow) and not (right.is_Integer and right >= 0):
            self.required.append((left, "!=" if right.is_Integer else ">=" if right.is_positive else ">"))
        return _ARITHMETIC[type(node.op)](left, right)

    def visit_Compare(self, node: ast.Compare) -> Any:
        sides = [self.visit(side) for side in (node.left, *node.comparators)]
        links = zip(sides, node.ops, sides[1:])
        return self.sympy.And(*(self.sympy.Rel(a, b, _RELATION_OF[type(op)]) for a, op, b in links))

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        join = self.sympy.Or if isinstance(node.op, ast.Or) else self.sympy.And
        return join(*map(self.visit, node.values))
