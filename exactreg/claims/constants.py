"""The best constants of a claim: the limits that its instances put on a factor, or on its unknown."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from exactreg.claims.cases import Case
from exactreg.claims.unknown import Limit
from exactreg.errors import Undecided
from exactreg.numbers.printing import Rounding, decimal_text
from exactreg.numbers.settling import is_wide
from exactreg.numbers.value import Value

if TYPE_CHECKING:
    from sympy import Expr

_CLOSE = 1e-12  # floats this far apart order the numbers that they round
_DIGITS = 20
_KNOWN_DIGITS = 9  # of a constant that counts as computed
_LONGEST_PERIOD = 4


class Demand(NamedTuple):
    """A limit that one instance puts on a constant."""

    limit: Limit
    rough: float
    radius: float = 0  # of an enclosure

    @staticmethod
    def of(limit: Limit) -> Demand:
        low, high = (0, 0) if limit.value.is_exact or limit.value.is_infinite else limit.value.bounds(_DIGITS)
        return Demand(limit, float(limit.value), float(high - low) / 2)

    def lead(self, other: Demand) -> int:
        """1 or -1 if floats show that it is the tighter or the looser, else 0."""
        reach = 1.001 * (self.radius + other.radius)
        if self.rough == other.rough or math.isclose(self.rough, other.rough, rel_tol=_CLOSE, abs_tol=reach):
            return 0
        return self.limit.direction * (1 if self.rough < other.rough else -1)


@dataclass
class Extreme:
    """The tightest of the limits in one direction."""

    demand: Demand
    case: Case
    limit: Limit  # holds the tightest, where enclosures could not be ordered
    by_horizon: dict[int, Demand] = field(default_factory=dict)  # the tightest, as far as floats tell

    def note(self, demand: Demand, horizon: int | None, size: tuple[float, ...], case: Callable[[], Case]) -> None:
        if horizon is not None:
            self._note_at(horizon, demand)
        if not (demand is self.demand and size >= self.case.size) and demand.lead(self.demand) >= 0:
            self.absorb(Extreme(demand, case(), demand.limit))

    def _note_at(self, horizon: int, demand: Demand) -> None:
        if (known := self.by_horizon.get(horizon)) is None or (known is not demand and demand.lead(known) > 0):
            self.by_horizon[horizon] = demand

    def absorb(self, rival: Extreme) -> None:
        for horizon, demand in rival.by_horizon.items():
            self._note_at(horizon, demand)
        (own, direction, is_strict), other = self.limit, rival.limit
        if not (lead := rival.demand.lead(self.demand)):
            try:
                lead = direction * own.compare(other.value) or other.is_strict - is_strict
                lead = lead or (1 if rival.case.size < self.case.size else -1)
            except Undecided:
                both = own.minimum(other.value) if direction > 0 else own.maximum(other.value)
                self.limit = Limit(Value.between(*both.bounds(30)), direction, is_strict or other.is_strict)
                self.demand = Demand.of(self.limit)
                self.case = rival.case if direction * (float(own) - float(other.value)) > 0 else self.case
        if lead > 0:
            self.demand, self.case, self.limit = rival.demand, rival.case, rival.limit

    def constant(self) -> Constant:
        values = {horizon: demand.limit.value for horizon, demand in sorted(self.by_horizon.items())}
        return Constant(self.limit.value, self.case, self.limit.relation, self._is_moving(), values)

    def _is_moving(self) -> bool:
        """Whether, at the pace at which it last tightened, it would next do so beyond the longest horizon."""
        demands = [demand for _, demand in sorted(self.by_horizon.items())]
        before = last = 0
        for place, demand in enumerate(demands):
            if demand.lead(demands[last]) > 0:
                before, last = last, place
        return 0 <= len(demands) - 1 - last < min(last - before, _LONGEST_PERIOD)


@dataclass(frozen=True)
class Constant:
    """The best value of a claim's unknown or, without one, the best factor for its right side where that is positive.

    It is the best on the instances tried; others may need another.

    Attributes
    ----------
    value : Value
        The constant.
    instance : Case
        Where it is attained.
    relation : str
        Such as "<=": how a constant must compare with `value` for the claim to hold.
    is_moving : bool
        Whether it is attained at one of the longest horizons, so that longer ones may need another.
    by_horizon : mapping
        The best value for each horizon alone.

    Examples
    --------
    >>> best = xr.verify("regret <= T", classes="cube:1", horizons="1..6", loss="absolute").best_constant
    >>> best.condition("c"), best.instance.horizon, best.is_moving
    ('c >= 1/2', 1, False)
    """

    value: Value
    instance: Case
    relation: str
    is_moving: bool
    by_horizon: Mapping[int, Value] = field(repr=False)

    @property
    def is_from_ends(self) -> bool:
        """Whether it is only a wide enclosure, since the ends of a regret stood in for its value."""
        return is_wide(self.value, _KNOWN_DIGITS)

    @property
    def rounding(self) -> Rounding:
        """The way in which a decimal of it keeps the claim true."""
        return "down" if "<" in self.relation else "up"

    def condition(self, name: str) -> str:
        """Such as "c >= 1/2", with a decimal that is rounded the safe way."""
        low, high = self.value.bounds(12)
        if low == high and abs(low.numerator) * low.denominator < 10**10:
            return f"{name} {self.relation} {low}"
        safe = Value(low if self.rounding == "down" else high).rounded(10, self.rounding)
        return f"{name} {self.relation} {decimal_text(safe)}"

    @cached_property
    def limit(self) -> Expr | None:
        """Of a constant that is still moving, as T grows. It is a conjecture, and None if nothing fits."""
        from exactreg.claims.asymptotics import LEAST_VALUES, guess_asymptotics

        values = {horizon: value for horizon, value in self.by_horizon.items() if horizon and not value.is_infinite}
        values = {horizon: value for horizon, value in values.items() if not is_wide(value, _KNOWN_DIGITS)}
        return guess_asymptotics(values).limit if self.is_moving and len(values) >= LEAST_VALUES else None
