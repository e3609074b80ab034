"""A claim, and its verdict on one instance."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from exactreg.claims.constants import Demand
from exactreg.claims.from_ends import FromEnds, may_need_ends
from exactreg.claims.on_interval import failure_on_interval, require_defined
from exactreg.claims.unknown import Impossible, Limit, Solver, finite, limits_of, tightest
from exactreg.errors import InvalidInput, Undecided, brief
from exactreg.formulas.formula import Formula
from exactreg.formulas.syntax import RELATIONS
from exactreg.numbers.value import Value
from exactreg.quantities.dependence import uses
from exactreg.quantities.instance import Instance, Side
from exactreg.quantities.quantity import EVERY_RENAMING, Misuse, Point, Quantity, Renaming
from exactreg.quantities.register import REGISTER, rates_in

Invariance = bool | Renaming | Collection[Renaming] | None

_MORE_DIGITS = (60, 300)


class Verdict(NamedTuple):
    holds: bool
    left: Any
    right: Any
    demands: tuple[Demand, ...] = ()  # on the unknown or, if there is none, on a factor of a positive right side
    parameter: tuple[str, Any] | None = None  # the class's own, at a value where the claim fails


@dataclass(frozen=True)
class Comparison:
    left: Side
    relation: str
    right: Side
    unknown: str | None = None  # the claim's, which need not occur in this comparison
    exact: bool = False  # a regret is computed even where its ends would decide

    def __str__(self) -> str:
        left, right = (
            getattr(side, "text", None) or getattr(side, "__name__", "f") for side in (self.left, self.right)
        )
        return f"{left} {self.relation} {right}"

    def __reduce__(self) -> tuple[Any, ...]:  # without what is cached
        return Comparison, (self.left, self.relation, self.right, self.unknown, self.exact)

    @property
    def direction(self) -> int:
        """1 if the left side is claimed to be the larger, -1 if the smaller, else 0."""
        return {">": 1, "<": -1}.get(self.relation[0], 0)

    @cached_property
    def counts(self) -> list[Quantity] | None:
        """Its quantities, if they are all counts: then it has one verdict for all classes that agree in them."""
        if not (isinstance(self.left, Formula) and isinstance(self.right, Formula)):
            return None
        names = dict.fromkeys(name for name in (*self.left.names, *self.right.names) if name not in ("T", self.unknown))
        return (
            [REGISTER[name] for name in names] if all(n in REGISTER and REGISTER[n].is_count for n in names) else None
        )

    @cached_property
    def _ends_may_decide(self) -> bool:
        has_regret = any("regret" in getattr(side, "names", ()) for side in (self.left, self.right))
        return has_regret and bool(self.direction) and not (self.exact or self.unknown)

    def judge(self, instance: Instance) -> Verdict:
        """From the ends of a slow regret, as soon as they suffice."""
        if not (self._ends_may_decide and may_need_ends(instance)):
            return self._with_enough_digits(instance)
        rough = FromEnds(instance.workspace, instance.point)
        while True:
            try:
                return self._judge(rough)
            except Misuse:
                raise
            except (Undecided, InvalidInput):  # an end may also lie where the formula is undefined
                if not (rough.uses_ends and rough.close_in()):
                    break
        verdict = self._with_enough_digits(instance)
        rough.note_solved()
        return verdict

    def _with_enough_digits(self, instance: Instance) -> Verdict:
        """Where an enclosure is too wide to decide, the quantities are computed again with more digits."""
        for digits in _MORE_DIGITS:
            try:
                return self._judge(instance)
            except Undecided:
                instance = Instance(instance.workspace, instance.point, max(digits, 2 * (instance.digits or 0)))
        return self._judge(instance)

    def _solve(self, unknown: str, instance: Instance) -> Verdict:
        """It holds if it does for some value of the unknown. A side that holds the unknown is given as its text."""
        if instance.parameter:
            raise Misuse(f"to solve for {unknown}, give values to the class's parameter {instance.parameter.symbol}")
        left, right = (
            side if isinstance(side, Formula) and unknown in side.names else finite(instance.evaluate(side))
            for side in (self.left, self.right)
        )
        if isinstance(left, Value):
            assert isinstance(right, Formula)
            tree, limits = right.tree, [limit.mapped(left, -1) for limit in limits_of(self.relation, left)]
        elif isinstance(right, Value):
            tree, limits = left.tree, limits_of(self.relation, right)
        else:
            tree, limits = ast.BinOp(left.tree, ast.Sub(), right.tree), limits_of(self.relation, Value(0))
        shown = [side.text if isinstance(side, Formula) else side for side in (left, right)]
        try:
            limits = tightest(Solver(unknown, instance).solve(tree, limits))
        except Impossible:
            return Verdict(False, shown[0], shown[1])
        return Verdict(True, shown[0], shown[1], tuple(map(Demand.of, limits)))

    def _judge(self, instance: Instance) -> Verdict:
        if self.unknown and any(self.unknown in getattr(side, "names", ()) for side in (self.left, self.right)):
            return self._solve(self.unknown, instance)
        left, right = instance.evaluate(self.left), instance.evaluate(self.right)
        for side in (self.left, self.right) if instance.parameter else ():
            require_defined(side, instance)
        if not (isinstance(left, Value) and isinstance(right, Value)):
            failure = failure_on_interval(left, self.relation, right, instance)
            if failure is None:
                return Verdict(True, instance.spelled_out(left), instance.spelled_out(right))
            point, left, right = failure
            return Verdict(False, left, right, parameter=(str(instance.parameter.symbol), point))
        holds = bool(RELATIONS[self.relation](left, right))
        try:
            if self.unknown or not self.direction or right.is_infinite or not right > 0:
                return Verdict(holds, left, right)
            if (ratio := left / right).is_exact and float(ratio) == 1 and left == right:
                ratio = Value(1)
        except Undecided:
            if getattr(instance, "uses_ends", False):  # closer ones may show that it limits the constant
                raise
            return Verdict(holds, left, right)
        limit = Limit(ratio, self.direction, "=" not in self.relation)
        return Verdict(holds, left, right, (Demand.of(limit),))


def _function(side: Any) -> Side:
    """A function of the class and the horizon, which for a number or a result is a constant."""
    if callable(side) and not hasattr(side, "free_symbols"):
        return side
    number = getattr(side, "value", side)
    number = number if getattr(number, "free_symbols", None) else Value(number)

    def constant(hypotheses: Any, horizon: Any) -> Any:
        return number

    constant.__name__ = str(number)
    constant.is_constant = True  # type: ignore[attr-defined]
    return constant


def has_functions(sides: Iterable[Side], point: Point) -> bool:
    """Whether a function of the user's looks at the class, which may depend on anything in it."""
    return any(
        any(use.name in point.quantities for use in uses(side, point.parameters))
        if isinstance(side, Formula)
        else not hasattr(side, "is_constant")
        for side in sides
    )


def _seen_despite(invariant: Invariance) -> frozenset[Renaming]:
    if invariant is None or isinstance(invariant, bool):
        return frozenset(() if invariant else EVERY_RENAMING)
    names = list(invariant) if isinstance(invariant, list | tuple | set | frozenset) else [invariant]
    if not all(name in EVERY_RENAMING for name in names):
        raise InvalidInput(f"invariant is True, False or some of {', '.join(EVERY_RENAMING)}, not {brief(invariant)}")
    return frozenset(EVERY_RENAMING).difference(names)


@dataclass(frozen=True)
class Claim:
    comparisons: tuple[Comparison, ...]
    condition: Any  # a Formula, a function of the class and the horizon, or None
    functions_see: frozenset[Renaming]  # the renamings of a class that may change a function of the user's
    asks_functions: bool  # nobody has said which do, so a sample of the renamings is to show that

    @staticmethod
    def read(
        claim: Any, where: Any, unknown: str | None = None, exact: bool = False, invariant: Invariance = None
    ) -> Claim:
        """From text, or from a tuple (side, relation, side, ...) whose sides are formulas, numbers or functions."""
        if isinstance(claim, str):
            comparisons = [Comparison(*link) for link in Formula(claim).chain()]
        elif isinstance(claim, tuple | list) and len(claim) >= 3 and len(claim) % 2:
            sides = [Formula(side) if isinstance(side, str) else _function(side) for side in claim[::2]]
            relations = ["==" if relation == "=" else str(relation) for relation in claim[1::2]]
            if not set(relations) <= set(RELATIONS) or any(getattr(side, "is_condition", False) for side in sides):
                raise InvalidInput(f"between two sides stands one of {', '.join(RELATIONS)}, unlike in {brief(claim)}")
            comparisons = list(map(Comparison, sides, relations, sides[1:]))
        else:
            raise InvalidInput(f"a claim is text, or a tuple such as (function, '<=', 'regret'), not {brief(claim)}")
        condition = where if where is None or callable(where) else Formula(where)
        if isinstance(condition, Formula) and not condition.is_condition:
            raise InvalidInput(f"{brief(where)} is not a condition such as 'T >= ldim'")
        if unknown is not None:
            if not any(unknown in getattr(side, "names", ()) for one in comparisons for side in (one.left, one.right)):
                raise InvalidInput(f"the unknown {brief(unknown)} is not a name in the claim")
            if unknown in getattr(condition, "names", ()):
                raise InvalidInput(f"the condition cannot depend on the unknown {unknown}")
        links = tuple(replace(one, unknown=unknown, exact=exact) for one in comparisons)
        return Claim(links, condition, _seen_despite(invariant), invariant is None)

    @property
    def unknown(self) -> str | None:
        return self.comparisons[0].unknown

    def __str__(self) -> str:
        return " and ".join(map(str, self.comparisons))

    def sides(self) -> Iterator[Side]:
        for comparison in self.comparisons:
            yield from (comparison.left, comparison.right)
        if self.condition is not None:
            yield self.condition

    def rates(self) -> list[str]:
        return sorted({name for side in self.sides() if isinstance(side, Formula) for name in rates_in(side)})

    def applies(self, instance: Instance) -> bool:
        if self.condition is None:
            return True
        if not isinstance(self.condition, Formula):
            is_met = bool(self.condition(instance.hypotheses, instance.horizon))
            instance.workspace.own_results[id(self.condition), instance.horizon] = is_met
            return is_met
        if instance.parameter and instance.symbolic(self.condition).free_symbols:
            raise Misuse(
                f"a condition cannot depend on {instance.parameter.symbol}: narrow its interval, or give it values"
            )
        try:
            return self.condition.holds(instance)
        except Undecided:
            return self.condition.holds(Instance(instance.workspace, instance.point, _MORE_DIGITS[-1]))
