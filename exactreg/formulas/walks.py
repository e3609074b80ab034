"""The meaning of a formula's tree: a Value, or a proved truth."""

from __future__ import annotations

import ast
from collections import ChainMap
from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any, Self

from exactreg.errors import InvalidInput, Undecided, Undefined, unknown
from exactreg.formulas.functions import FUNCTIONS, whole
from exactreg.formulas.syntax import ARITHMETIC, RELATION_OF, RELATIONS, called, free_names
from exactreg.numbers.precision import MAX_EXACT_BITS, OutOfRange
from exactreg.numbers.value import PI, Value
from exactreg.resources import checkpoint

MAX_TERMS = 10**6
_KEPT_TERMS = 10**5
CONSTANTS = {"pi": PI, "e": Value(1).exp(), "E": Value(1).exp()}
_FAST_GROWING = ("exp", "gamma", "factorial", "binomial", "sauer")
# What a name stands for: a number, a sympy expression, or a function of those.
Scope = Mapping[str, Any]


class Walk(ast.NodeVisitor):
    """What numeric and symbolic evaluation share."""

    def __init__(self, scope: Scope, indices: Mapping[str, Any] | None = None) -> None:
        self.scope, self.indices = scope, dict(indices or {})

    def number(self, meaning: Any) -> Any:
        raise NotImplementedError

    def missing(self, name: str, arguments: list[Any] | None) -> Any:
        raise NotImplementedError

    def apply(self, name: str, arguments: list[Any]) -> Any:
        raise NotImplementedError

    def add_up(self, term: ast.expr, index: str, first: Any, last: Any) -> Any:
        raise NotImplementedError

    def handed_out(self, term: Any) -> Any:
        """An argument, as a function of the scope receives it."""
        return term

    def within(self, scope: Scope, index: str, meaning: Any) -> Self:
        """The walk of a sum's term."""
        inner = copy(self)
        inner.scope, inner.indices = scope, {**self.indices, index: meaning}
        return inner

    def terms(self, term: ast.expr, index: str, first: Value, last: Value) -> Iterator[Any]:
        indices = range(whole(first, "the start of a sum"), whole(last, "the end of a sum") + 1)
        if indices.stop - indices.start > MAX_TERMS:
            raise OutOfRange(f"a sum has more than the limit of {MAX_TERMS} terms")
        inner = self.within(self.scope, index, None)
        for i in indices:
            checkpoint("adding up a sum", i - indices.start, len(indices))
            # A scope with `bind` has names that depend on others, as the regret does on T.
            inner.scope = self.scope.bind(index, i) if hasattr(self.scope, "bind") else self.scope
            inner.indices[index] = i
            yield inner.visit(term)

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
        name = called(node)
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
        named = {key: self.handed_out(argument) for key, argument in named.items()}
        return self.number(meaning(*map(self.handed_out, arguments), **named))


def _is_function(meaning: Any) -> bool:
    return callable(meaning) and not hasattr(meaning, "free_symbols")


class NumericWalk(Walk):
    def number(self, meaning: Any) -> Value:
        return Value(meaning)

    def missing(self, name: str, arguments: list[Any] | None) -> Any:
        raise unknown("name", name, [*self.scope, *FUNCTIONS, *CONSTANTS])

    def apply(self, name: str, arguments: list[Any]) -> Value:
        result = FUNCTIONS[name].numeric(*arguments)
        return _manageable(result) if name in _FAST_GROWING else result

    def add_up(self, term: ast.expr, index: str, first: Any, last: Any) -> Value:
        """A sum is often asked for at one horizon after another, so it goes on from where it last ended."""
        others = self._rationals(set(free_names(term)) - {index})
        if others is None or first.fmpq is None or last.fmpq is None:
            return Value.sum(self.terms(term, index, first, last))
        setting, reached, total = getattr(term, "latest_sum", (None, 0, Value(0)))
        if setting == (first.fmpq, others) and reached <= last.fmpq < first.fmpq + _KEPT_TERMS:
            total += Value.sum(self.terms(term, index, Value(reached + 1), last))
        else:
            total = Value.sum(self.terms(term, index, first, last))
        if 0 <= last.fmpq - first.fmpq < _KEPT_TERMS:
            term.latest_sum = (first.fmpq, others), last.fmpq, total  # type: ignore[attr-defined]
        return total

    def _rationals(self, names: set[str]) -> dict[str, Any] | None:
        """What the names stand for, if each is a plain rational or keeps its meaning as a constant."""
        meanings = ChainMap(self.indices, self.scope)  # type: ignore[arg-type]
        given = {name: meanings[name] for name in names if name in meanings}
        numbers = {name: Value(one).fmpq if isinstance(one, int | Value) else None for name, one in given.items()}
        return None if any(number is None for number in numbers.values()) else numbers

    def visit_BinOp(self, node: ast.BinOp) -> Value:
        return arithmetic(node.op, self.visit(node.left), self.visit(node.right))

    def visit_Compare(self, node: ast.Compare) -> bool:
        left = self.visit(node.left)
        for op, comparator in zip(node.ops, node.comparators):
            right = self.visit(comparator)
            if not RELATIONS[RELATION_OF[type(op)]](left, right):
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


def arithmetic(operation: ast.operator, left: Value, right: Value) -> Value:
    result = ARITHMETIC[type(operation)](left, right)
    return _manageable(result) if isinstance(operation, ast.Pow) else result


def _manageable(value: Value) -> Value:
    if value.fmpq is None and not value.is_infinite:
        ball = value.ball(64)
        if ball.is_finite() and abs(ball.mid().man_exp()[1]) <= 4 * MAX_EXACT_BITS:
            return value
        if ball.is_finite() or not value.ball(4096).is_finite():
            raise OutOfRange(f"a number is beyond 2^(+-{4 * MAX_EXACT_BITS}), the limit in formulas")
    return value
