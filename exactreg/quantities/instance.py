"""One class at one point of a sweep, as the scope of formulas."""

from __future__ import annotations

import math
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, SupportsFloat

from exactreg import bounds
from exactreg.errors import InvalidInput, TooLarge, Undecided, Undefined, brief
from exactreg.formulas.formula import Formula
from exactreg.games.protocol import Rules
from exactreg.games.solution import Solution
from exactreg.numbers.algebraic import Root
from exactreg.numbers.piecewise import Piecewise
from exactreg.numbers.value import Value
from exactreg.problem.design import design_length, read_horizon
from exactreg.quantities.coincidences import Coincidence, coincidences
from exactreg.quantities.dependence import meaning_of, uses
from exactreg.quantities.quantity import Misuse, OwnQuantity, Point, Quantity
from exactreg.quantities.register import REGISTER, bound_names
from exactreg.quantities.validity import require_applies, require_setting

# Looks a result up by the things that determine it, or computes and keeps it.
Store = Callable[[tuple[Any, ...], Callable[[], Any]], Any]
Side = Formula | OwnQuantity


def _own_quantity(name: str, function: OwnQuantity) -> Quantity:
    """It is marked as cheap so that it is never kept on disk: the function may change and keep its name."""
    compute = partial(Instance.evaluate, side=function)
    return Quantity(name, name, "a function of yours", compute, follows=("T",), classes="playable", is_cheap=True)


class Workspace:
    """What the instances of one class share, so that each quantity is computed once."""

    def __init__(self, hypotheses: Any, points: Sequence[Point], store: Store | None = None) -> None:
        self.hypotheses, self.points, self.store = hypotheses, points, store
        self.known: dict[Any, Any] = {}
        self.functions: dict[Any, Piecewise] = {}  # of the class's parameter, by the symbol that stands for each
        self.excluded: list[Root] = []  # the values of that parameter which are looked at on their own
        self.own_results: dict[tuple[int, int | None], SupportsFloat] = {}  # by the user's function and horizon

    @cached_property
    def coincidences(self) -> list[Coincidence]:
        """Where the size of a class with a parameter is not its number of rows."""
        return coincidences(self.hypotheses)

    def at(self, coincidence: Coincidence) -> Workspace:
        """The same instances, at that one value of the class's parameter."""
        value, smaller = coincidence.fixed(self.hypotheses)
        given = {str(self.hypotheses.parameter.symbol): value}
        return Workspace(smaller, [replace(point, parameters={**point.parameters, **given}) for point in self.points])


class Instance(Mapping[str, Any]):
    outdated: Mapping[str, str] = {}  # the settings that were built from what is now a sum's index, with that index

    def __init__(self, workspace: Workspace, point: Point, digits: int | None = None) -> None:
        self.workspace, self.point, self.digits = workspace, point, digits
        self.hypotheses, self.horizon = workspace.hypotheses, point.horizon
        self.loss, self.process, self.kernel = point.loss, point.process, point.kernel

    @property
    def rounds(self) -> int:
        """The horizon, for a quantity that needs one. A study has checked that it is given."""
        assert self.horizon is not None
        return self.horizon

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
    def optional_design(self) -> Any:
        return None if self.point.design is None else self.design

    @property
    def parameter(self) -> Any:
        return getattr(self.hypotheses, "parameter", None)

    @property
    def _fixed(self) -> dict[str, Value]:
        """The class's parameter with its value, if `at` gave it one."""
        return dict(filter(None, [getattr(self.hypotheses, "fixed_parameter", None)]))

    def __iter__(self) -> Iterator[str]:
        return iter(("T", *self.point.parameters, *self.point.quantities, *REGISTER, *bound_names()))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        if name in self.point.parameters or name in REGISTER or name == "T" or name in bound_names():
            return True
        is_symbol = bool(self.parameter) and name == str(self.parameter.symbol)
        return is_symbol or name in self._fixed or name in self.point.quantities

    def __getitem__(self, name: str) -> Any:
        if name in self.point.parameters:
            return self.point.parameters[name]
        if self.parameter and name == str(self.parameter.symbol):
            return self.parameter.symbol
        if name == "T":
            return self.horizon
        if name in self.point.quantities:
            return partial(self.quantity, _own_quantity(name, self.point.quantities[name]))
        if name in REGISTER:
            return partial(self.quantity, REGISTER[name])
        if name in bound_names():
            return partial(self._bound, bounds.from_name(name))
        return self._fixed[name]

    def bind(self, index: str, number: int) -> Instance:
        """The scope of one term of a sum: quantities and bounds follow its index, as they do T and the parameters."""
        term = self._with(index, number)
        built = {setting: index for setting, names in self.point.built_from.items() if index in names}
        if self.parameter and index == str(self.parameter.symbol):
            built["class"] = index
        term.outdated = {**self.outdated, **built}
        return term

    def _with(self, name: str, number: int) -> Instance:
        if name == "T":
            point = replace(self.point, horizon=number)
        else:
            point = replace(self.point, parameters={**self.point.parameters, name: Value(number)})
        changed = Instance(self.workspace, point, self.digits)
        changed.outdated = self.outdated
        return changed

    def evaluate(self, side: Side) -> Any:
        """A Value, or a sympy expression in the class's parameter and in `workspace.functions`."""
        if not isinstance(side, Formula):
            result = side(self.hypotheses, self.horizon)
            number: Any = getattr(result, "value", result)
            try:
                number = number if self.parameter and getattr(number, "free_symbols", None) else Value(number)
            except InvalidInput:
                raise Misuse(
                    f"the function {getattr(side, '__name__', '')} gave {brief(result)}, not a number"
                ) from None
            self.workspace.own_results[id(side), self.horizon] = number
            return number
        if not self.parameter:
            return side.evaluate(self)
        expression = self.symbolic(side)
        return expression if expression.free_symbols else Value(expression)

    def symbolic(self, formula: Formula) -> Any:
        """For a class with a parameter. A sum whose ends depend on it is one sympy term, with no index to follow."""
        names = {*REGISTER, *self.point.quantities}
        open_names = {str(self.parameter.symbol), *names} - {name for name, q in REGISTER.items() if q.is_count}
        for use in uses(formula, self.point.parameters):
            if use.indices and (use.name in names or use.name in bound_names()) and use.ends & open_names:
                raise InvalidInput(
                    f"{use.name} is in a sum whose ends depend on the class's parameter {self.parameter.symbol}; "
                    "give it values"
                )
        return formula.symbolic(self)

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
        if self.outdated:
            self._require_current(quantity.name, ("class", *quantity.settings))
        require_applies(quantity, self.hypotheses, self.point)
        if quantity.is_count:
            key: Any = quantity.name
        else:
            arguments = tuple(map(Value, arguments))
            horizon, *others = self._settings(quantity)
            key = (quantity.name, self.digits, horizon, *map(id, others), *arguments)
        known = self.workspace.known
        if key not in known:
            try:
                known[key] = self._stored(quantity, arguments)
            except (InvalidInput, TooLarge, Undecided) as error:
                known[key] = error.with_traceback(None)
        if isinstance(known[key], Exception):
            raise known[key]
        return known[key]

    def _require_current(self, name: str, settings: Sequence[str]) -> None:
        for setting in settings:
            if index := self.outdated.get(setting):
                raise Misuse(
                    f"the {setting} varies with {index}, so in a sum over {index} it is unclear which {setting} {name} "
                    f"is of; build the {setting} from another parameter"
                )

    def _settings(self, quantity: Quantity) -> list[Any]:
        """The horizon, if that matters to the quantity, and the other settings that do."""
        is_timed = self.horizon is not None and ("T" in quantity.settings or "design" in quantity.settings)
        others = [getattr(self.point, setting) for setting in quantity.settings if setting != "T"]
        return [read_horizon(self.horizon) if is_timed else None, *others]

    def _stored(self, quantity: Quantity, arguments: tuple[Any, ...]) -> Any:
        def compute() -> Any:
            return self._number(quantity.compute(self, *arguments))

        if self.workspace.store is None or quantity.is_cheap or self.parameter:
            return compute()
        return self.workspace.store((quantity.name, self.digits, *self._settings(quantity), *arguments), compute)

    def _number(self, result: Any) -> Any:
        if isinstance(result, Solution) and result.piecewise is not None:
            import sympy

            symbol = sympy.Dummy(real=True)
            self.workspace.functions[symbol] = result.piecewise
            is_log = isinstance(result.game, Rules) and result.game.loss.scoring.multiplies
            return sympy.log(symbol) if is_log and not result.is_sum else symbol
        return getattr(result, "value", result)

    def from_one_pass(self, name: str, solve: Callable[[int], Any]) -> Any:
        """A sequential game's value, read off the solution for the longest horizon of the sweep that fits."""
        wanted = self.rounds
        if self.parameter:
            return solve(wanted)
        key, known = (name, "pass", self.digits, id(self.process)), self.workspace.known
        solution, too_long = known.get(key, (None, None))
        while solution is None or solution.horizon < wanted:
            sharing = (point.horizon or 0 for point in self.workspace.points if point.process is self.process)
            longer = sorted({T for T in sharing if wanted <= T < (too_long or math.inf)})
            horizon = wanted if not longer else longer[-1] if too_long is None else longer[len(longer) // 2]
            try:
                solution = solve(horizon)
            except TooLarge:
                known[key] = solution, (too_long := horizon)
                if horizon == wanted:
                    raise
        known[key] = solution, too_long
        return solution.at_horizon(wanted)

    def _bound(self, bound: bounds.Bound, *arguments: Any, **symbols: Any) -> Any:
        if arguments:
            raise Misuse(f"give the symbols of {bound.name} by name: they are {', '.join(bound.symbols)}")
        if strange := set(symbols) - set(bound.symbols):
            raise Misuse(f"{bound.name} has no symbol {min(strange)}; it has {', '.join(bound.symbols)}")
        self._require_current(bound.name, ["kernel"] * bool(bound.noise) + ["process"] * bool(bound.process))
        require_applies(bound, self.hypotheses, self.point)
        # The quantities in a bound are those of the horizon at which it is taken.
        horizon = symbols.get("T")
        rounds = None if horizon is None or getattr(horizon, "free_symbols", None) else Value(horizon).rational
        instance = self._with("T", int(rounds)) if rounds is not None and rounds.denominator == 1 else self
        scope = ChainMap(dict(symbols), instance)  # type: ignore[arg-type]
        for symbol in bound.symbols:
            if symbol not in symbols:
                meaning = meaning_of(bound, symbol, self.point.parameters, self.hypotheses is not None)
                symbols[symbol] = meaning.symbolic(scope) if self.parameter else meaning.evaluate(scope)
        if any(getattr(meaning, "free_symbols", None) for meaning in symbols.values()):
            raise Undecided(f"the conditions of {bound.name} depend on the class's parameter; give it values")
        value = bound.evaluate(**symbols)
        require_setting(bound, symbols, self.hypotheses, self.point)
        return value
