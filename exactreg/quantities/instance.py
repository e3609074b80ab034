"""One class at one point of a sweep, as the scope of formulas."""

from __future__ import annotations

import math
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from exactreg import bounds
from exactreg.errors import InvalidInput, TooLarge, Undecided, Undefined, brief
from exactreg.games.parametric import ParametricGame
from exactreg.games.solution import Solution
from exactreg.numbers.formula import Formula, parsed
from exactreg.numbers.piecewise import Piecewise
from exactreg.numbers.value import Value
from exactreg.problem.design import design_length
from exactreg.problem.losses import LOG
from exactreg.quantities.quantity import Misuse, Point, Quantity
from exactreg.quantities.register import REGISTER, bound_names

# Looks a result up by the things that determine it, or computes and keeps it.
Store = Callable[[tuple[Any, ...], Callable[[], Any]], Any]
Side = Formula | Callable[[Any, Any], Any]  # a formula, or a user's function of the class and the horizon


class Workspace:
    """What the instances of one class share, so that each quantity is computed once."""

    def __init__(self, hypotheses: Any, points: Sequence[Point], store: Store | None = None) -> None:
        self.hypotheses, self.points, self.store = hypotheses, points, store
        self.known: dict[Any, Any] = {}
        self.functions: dict[Any, Piecewise] = {}  # of the class's parameter, by the symbol that stands for each


class Instance(Mapping[str, Any]):
    def __init__(self, workspace: Workspace, point: Point, digits: int | None = None) -> None:
        self.workspace, self.point, self.digits = workspace, point, digits
        self.hypotheses, self.horizon = workspace.hypotheses, point.horizon
        self.loss, self.process, self.kernel = point.loss, point.process, point.kernel

    @property
    def design(self) -> Any:
        design = self.point.design
        if design is None:
            raise Misuse("a design is needed")
        rounds = design_length(design)
        if self.horizon not in (None, rounds):
            raise Undefined(f"the design has {rounds} rounds, but the horizon is {self.horizon}")
        return design

    @property
    def parameter(self) -> Any:
        return getattr(self.hypotheses, "parameter", None)

    def __iter__(self) -> Iterator[str]:
        return iter(("T", *self.point.parameters, *REGISTER, *bound_names()))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        if name in self.point.parameters or name in REGISTER or name == "T" or name in bound_names():
            return True
        return bool(self.parameter) and name == str(self.parameter.symbol)

    def __getitem__(self, name: str) -> Any:
        if name in self.point.parameters:
            return self.point.parameters[name]
        if self.parameter and name == str(self.parameter.symbol):
            return self.parameter.symbol
        if name == "T":
            return self.horizon
        if name in REGISTER:
            return partial(self.quantity, REGISTER[name])
        if name in bound_names():
            return partial(self._bound, bounds.from_name(name))
        raise KeyError(name)

    def evaluate(self, side: Side) -> Any:
        """A Value, or a sympy expression in the class's parameter and in `workspace.functions`."""
        if not isinstance(side, Formula):
            result = side(self.hypotheses, self.horizon)
            number = getattr(result, "value", result)
            try:
                return number if self.parameter and getattr(number, "free_symbols", None) else Value(number)
            except InvalidInput:
                raise Misuse(
                    f"the function {getattr(side, '__name__', '')} gave {brief(result)}, not a number"
                ) from None
        if not self.parameter:
            return side.evaluate(self)
        expression = side.symbolic(self)
        return expression if expression.free_symbols else Value(expression)

    def spelled_out(self, number: Any) -> Any:
        """What `evaluate` gave, in terms of the parameter alone."""
        if isinstance(number, Value):
            return number
        functions = self.workspace.functions
        return number.xreplace(
            {s: functions[s].exact(self.parameter.symbol) for s in number.free_symbols & set(functions)}
        )

    def quantity(self, quantity: Quantity, *arguments: Any, **named: Any) -> Any:
        """Its value, computed once for the things that it depends on. So is its failure."""
        if named or not 0 <= len(quantity.arguments) - len(arguments) <= quantity.optional:
            form = quantity.name + (f"({', '.join(quantity.arguments)})" if quantity.arguments else "")
            raise Misuse(f"{quantity.name} is written {form}")
        if quantity.is_count:
            key: Any = quantity.name
        else:
            arguments = tuple(map(Value, arguments))
            settings = [self.horizon if need == "T" else id(getattr(self.point, need)) for need in quantity.needs]
            key = (quantity.name, self.digits, "design" in quantity.needs and self.horizon, *settings, *arguments)
        known = self.workspace.known
        if key not in known:
            try:
                known[key] = self._stored(quantity, arguments)
            except (InvalidInput, TooLarge, Undecided) as error:
                known[key] = error.with_traceback(None)
        if isinstance(known[key], Exception):
            raise known[key]
        return known[key]

    def _stored(self, quantity: Quantity, arguments: tuple[Any, ...]) -> Any:
        def compute() -> Any:
            return self._number(quantity.compute(self, *arguments))

        if self.workspace.store is None or quantity.is_cheap or self.parameter:
            return compute()
        settings = [self.horizon if need == "T" else getattr(self.point, need) for need in quantity.needs]
        horizon = "design" in quantity.needs and self.horizon
        return self.workspace.store((quantity.name, self.digits, horizon, *settings, *arguments), compute)

    def _number(self, result: Any) -> Any:
        if isinstance(result, Solution) and isinstance(result.game, ParametricGame):
            import sympy

            symbol = sympy.Dummy(real=True)
            self.workspace.functions[symbol] = result.piecewise
            return sympy.log(symbol) if result.game.loss == LOG and not result.is_sum else symbol
        return getattr(result, "value", result)

    def from_one_pass(self, name: str, solve: Callable[[int], Any]) -> Any:
        """A sequential game's value, read off the solution for the longest horizon of the sweep that fits."""
        assert self.horizon is not None
        if self.parameter:
            return solve(self.horizon)
        key, known = (name, "pass", self.digits, id(self.process)), self.workspace.known
        solution, too_long = known.get(key, (None, None))
        while solution is None or solution.horizon < self.horizon:
            sharing = (point.horizon or 0 for point in self.workspace.points if point.process is self.process)
            longer = sorted({T for T in sharing if self.horizon <= T < (too_long or math.inf)})
            horizon = self.horizon if not longer else longer[-1] if too_long is None else longer[len(longer) // 2]
            try:
                solution = solve(horizon)
            except TooLarge:
                known[key] = solution, (too_long := horizon)
                if horizon == self.horizon:
                    raise
        known[key] = solution, too_long
        return solution.at_horizon(self.horizon)

    def _bound(self, bound: bounds.Bound, *arguments: Any, **symbols: Any) -> Any:
        if arguments:
            raise Misuse(f"give the symbols of {bound.name} by name: they are {', '.join(bound.symbols)}")
        if strange := set(symbols) - set(bound.symbols):
            raise Misuse(f"{bound.name} has no symbol {min(strange)}; it has {', '.join(bound.symbols)}")
        scope = ChainMap(symbols, self)  # type: ignore[arg-type]
        for symbol in bound.symbols:
            if symbol not in symbols:
                text = symbol if symbol in self.point.parameters else bound.bindings.get(symbol, symbol)
                symbols[symbol] = parsed(text).symbolic(scope) if self.parameter else parsed(text).evaluate(scope)
        if any(getattr(meaning, "free_symbols", None) for meaning in symbols.values()):
            raise Undecided(f"the conditions of {bound.name} depend on the class's parameter; give it values")
        return bound.evaluate(**symbols)
