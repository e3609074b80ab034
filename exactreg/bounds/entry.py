"""One bound: what it says, when it holds, and its value."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Literal

from exactreg.bounds.symbols import DOMAINS, LATEX, REGISTERED
from exactreg.bounds.tuning import Optimum, least_rational
from exactreg.errors import InvalidInput, Undefined, brief, unknown
from exactreg.formulas.formula import Formula, parsed
from exactreg.formulas.walks import CONSTANTS
from exactreg.numbers.reading import NumberLike, looks_like_number
from exactreg.numbers.value import Value

if TYPE_CHECKING:
    from sympy import Expr

Side = Literal["upper", "lower", "equal"]
RELATION = {"upper": "<=", "lower": ">=", "equal": "=="}


@dataclass(frozen=True)
class Misprint:
    """How the printed statement differs from the true one, and an instance on which it fails."""

    fails: str
    _: KW_ONLY
    text: str | None = None
    needs: tuple[str, ...] | None = None
    side: Side | None = None
    description: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Bound:
    """A formula that bounds something from one side, with its conditions and its place in the monograph.

    Attributes
    ----------
    name : str
        Its name in `xr.bounds` and in formulas.
    source : str
        The statement of the monograph, such as "Lemma 6.1".
    side : {"upper", "lower", "equal"}
        The side from which it bounds.
    text : str
        The formula.
    description, assumptions, note : str
        What it says, what it assumes beyond its `conditions`, and any remark.
    quantity : str or None
        The name in formulas of what it bounds.
    losses : tuple of str
        Those under which it holds. It is empty if it holds under every loss, or none is involved.
    is_rate : bool
        Whether it is true only up to constants or lower-order terms.
    is_false : bool
        Whether it is a printed form that is false.
    tunable : str or None
        The symbol over which `optimize` may optimise it.
    best : str or None
        That symbol's best value, if it has a closed form.
    needs : tuple of str
        Its conditions, beyond the domains that its symbols always have.
    also : tuple of str
        Other places in the monograph that state it.
    misprint : object or None
        How the printed statement differs, if that is false. `printed` is that form.
    classes : {"binary", "deterministic", "two-label", "any"}
        The kind of class for which it holds.
    only_for : str or None
        The one class that it is about, such as "thresholds".
    unit_matrices : bool
        Whether it also holds under a loss matrix with entries in [0, 1].
    noise : str or None
        The noise on the labels that it assumes: "any", "fixed", "massart(eta)" or "randomized_response(eta, labels)".
    process : {"iid", "smooth"} or None
        The process that must draw the contexts. Its law is known, and its smoothness is the symbol sigma.
    bindings : mapping
        The symbols that are properties of the class, each with its formula.

    Examples
    --------
    >>> b = xr.bounds.from_source("Lemma 6.1")
    >>> b.side, b.formula, b.claim
    ('lower', Min(T, ldim)/2, 'regret >= min(ldim, T)/2')
    >>> b.evaluate(ldim=3, T=10)
    Value(3/2)
    """

    name: str
    source: str
    side: Side
    text: str
    description: str
    _: KW_ONLY
    needs: tuple[str, ...] = ()
    assumptions: str = ""
    note: str = ""
    also: tuple[str, ...] = ()
    is_rate: bool = False
    is_false: bool = False
    misprint: Misprint | None = None
    tunable: str | None = None
    best: str | None = None

    # What it bounds, and where. Claims and tables enforce this.
    quantity: str | None = None
    losses: tuple[str, ...] = ()
    unit_matrices: bool = False
    classes: Literal["binary", "deterministic", "two-label", "any"] = "any"
    only_for: str | None = None  # the one class that it is about: a key of `particular_classes.PARTICULAR`
    bindings: Mapping[str, str] = field(default_factory=dict)
    noise: str | None = None
    process: Literal["iid", "smooth"] | None = None

    def __repr__(self) -> str:
        kind = ", false as printed" if self.is_false else ", rate only" if self.is_rate else ""
        return f"<{self.name} ({self.source}, {self.side}{kind}): {self.text}>"

    @cached_property
    def formula(self) -> Expr:
        """The sympy expression."""
        return parsed(self.text).symbolic()

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        """The symbols of the formula, then those that only a condition names."""
        return _symbols_of(self.text, *self.needs)

    @cached_property
    def conditions(self) -> tuple[str, ...]:
        """Everything that the symbols must satisfy, as formula text."""
        domains = (condition for symbol in self.symbols for condition in DOMAINS.get(symbol, ()))
        return tuple(dict.fromkeys((*domains, *self.needs)))

    @cached_property
    def printed(self) -> Bound | None:
        """The form in the monograph, if that is false. Its `note` says where it fails."""
        if (misprint := self.misprint) is None:
            return None
        changes = {key: value for key, value in vars(misprint).items() if value is not None and key != "fails"}
        marks = {"is_false": True, "note": misprint.fails, "misprint": None, "tunable": None, "best": None}
        return replace(self, name=f"{self.name}_as_printed", **marks, **changes)  # type: ignore[arg-type]

    @property
    def claim(self) -> str | None:
        """The bound as a claim over the registered quantities; None for a rate, or if it bounds none of them."""
        if self.quantity is None or self.is_rate:
            return None
        return self._bound_to_class(f"{self.quantity} {RELATION[self.side]} {self.text}")

    @property
    def where(self) -> str | None:
        """The conditions of `claim`, as one formula."""
        return self._bound_to_class(" and ".join(self.conditions)) or None

    @property
    def parameters(self) -> tuple[str, ...]:
        """The symbols that a class and a horizon leave open."""
        return tuple(symbol for symbol in self.symbols if symbol not in REGISTERED and symbol not in self.bindings)

    def _bound_to_class(self, text: str) -> str:
        return re.sub(r"\w+", lambda word: f"({self.bindings[word[0]]})" if word[0] in self.bindings else word[0], text)

    def latex(self, expression: Expr | None = None) -> str:
        """LaTeX for the formula, in the monograph's notation.

        Parameters
        ----------
        expression : sympy expression, optional
            One that `evaluate` returned, to typeset instead.

        Returns
        -------
        str

        Examples
        --------
        >>> "Ldim" in xr.bounds.soa_mistakes.latex()
        True
        """
        from exactreg.numbers.typesetting import latex

        expression = self.formula if expression is None else expression
        notation = {symbol: LATEX[symbol.name] for symbol in expression.free_symbols if symbol.name in LATEX}
        return latex(expression, symbol_names=notation)

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"

    def evaluate(self, /, **symbols: NumberLike) -> Value | Any:
        """The bound at given values of its symbols.

        Parameters
        ----------
        **symbols : number, sympy expression or str
            The value of each symbol. Formula text may use the other symbols.

        Returns
        -------
        Value or sympy expression
            An expression if symbols of the formula are left free.

        Raises
        ------
        Undefined
            If a condition whose symbols are all numbers fails. The message names it.

        Examples
        --------
        >>> b = xr.bounds.from_source("Theorem 5.5")
        >>> b.evaluate(d=2, R=1, L=1, T=100).decimal(10)
        '13.23024103'
        >>> b.evaluate(d=2, R=1, L=1)
        Min(T, 2*log(T + 1) + 4)
        """
        return self._at(self._read(symbols))

    def optimize(self, /, **symbols: NumberLike) -> Optimum:
        """The best value of the symbol `tunable` given all the others, and the bound there.

        Without a closed form the parameter is a rational found by search. The bound at it is proved either way.

        Parameters
        ----------
        **symbols : number or str
            The value of each other symbol.

        Returns
        -------
        Optimum

        Raises
        ------
        InvalidInput
            If the bound has no free parameter, that parameter is given, or another symbol is not.
        Undefined
            If a condition fails, or no admissible value is best.

        Examples
        --------
        >>> best = xr.bounds.ewa_regret.optimize(T=8, size=2)
        >>> best.parameter, best.at.exact, best.value.exact
        ('eta', sqrt(log(2)), 2*sqrt(log(2)))
        """
        if (free := self.tunable) is None:
            raise InvalidInput(f"{self.name} has no free parameter to optimise; evaluate it instead")
        if free in symbols:
            raise InvalidInput(f"{free} is what is optimised; leave it out")
        given = self._read(symbols)
        numbers = self._numbers(given)
        known = {free, *numbers, *(name for name, meaning in given.items() if isinstance(meaning, Formula))}
        if missing := [symbol for symbol in _symbols_of(self.text) if symbol not in known]:
            raise InvalidInput(f"to optimise {self.name} over {free}, give a number for {', '.join(missing)}")
        self._check(numbers)

        def at(parameter: Value) -> Value:
            return self._at({**given, free: parameter})

        closed_form = self.best if len(numbers) == len(given) else None
        try:
            if closed_form:
                parameter = parsed(closed_form).evaluate(numbers)
            else:
                parameter = least_rational(lambda x: -at(x) if self.side == "lower" else at(x))
            return Optimum(free, parameter, at(parameter), is_closed_form=bool(closed_form))
        except Undefined as error:
            raise Undefined(f"no admissible {free} is best here ({error}); evaluate at a chosen {free}") from None

    def _read(self, symbols: Mapping[str, Any]) -> dict[str, Any]:
        """Each symbol as a Value, a sympy expression, or a Formula in the other symbols."""
        given: dict[str, Any] = {}
        for name, meaning in symbols.items():
            if name not in self.symbols:
                raise InvalidInput(
                    f"{self.name} has no symbol {brief(name)}; it has {', '.join(self.symbols) or 'none'}"
                )
            try:
                if isinstance(meaning, str) and not looks_like_number(meaning):
                    given[name] = Formula(meaning)
                    if given[name].is_condition:
                        raise InvalidInput(f"{brief(meaning)} is a condition, where a number is needed")
                else:
                    given[name] = meaning if getattr(meaning, "free_symbols", None) else Value(meaning)
            except InvalidInput as error:
                raise InvalidInput(f"cannot read {name}: {error}") from None
        formulas = {name: meaning for name, meaning in given.items() if isinstance(meaning, Formula)}
        for name, formula in formulas.items():
            for used in formula.names:
                if used not in self.symbols and used not in CONSTANTS:
                    raise InvalidInput(f"cannot read {name}: {unknown('name', used, [*self.symbols, *CONSTANTS])}")
                if used in formulas and set(formulas[used].names) - set(CONSTANTS):
                    raise InvalidInput(f"{name} uses {used}, which itself depends on a symbol; write it out")
        return given

    @staticmethod
    def _numbers(given: Mapping[str, Any]) -> dict[str, Value]:
        numbers = {name: meaning for name, meaning in given.items() if isinstance(meaning, Value)}
        formulas = [(name, meaning) for name, meaning in given.items() if isinstance(meaning, Formula)]
        # Constant formulas come first, since the others may use them.
        for name, formula in sorted(formulas, key=lambda pair: len(set(pair[1].names) - set(CONSTANTS))):
            if set(formula.names) <= {*numbers, *CONSTANTS}:
                numbers[name] = formula.evaluate(numbers)
        return numbers

    def _check(self, numbers: Mapping[str, Value]) -> None:
        for condition in self.conditions:
            used = _symbols_of(condition)
            if not all(symbol in numbers for symbol in used):
                continue
            try:
                holds = parsed(condition).holds(numbers)
            except Undefined:
                holds = False
            if not holds:
                values = ", ".join(f"{symbol} = {numbers[symbol]}" for symbol in used)
                raise Undefined(f"{self.name} ({self.source}) needs {condition}, which fails at {values}")

    def _at(self, given: Mapping[str, Any]) -> Any:
        numbers = self._numbers(given)
        self._check(numbers)
        if all(symbol in numbers for symbol in _symbols_of(self.text)):
            return parsed(self.text).evaluate(numbers)
        scope = {name: meaning for name, meaning in given.items() if not isinstance(meaning, Formula)} | numbers
        scope |= {name: meaning.symbolic(scope) for name, meaning in given.items() if name not in scope}
        return parsed(self.text).symbolic(scope)


@cache
def _symbols_of(*texts: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for text in texts for name in parsed(text).names if name not in CONSTANTS))
