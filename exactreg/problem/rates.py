"""Positive numbers that depend on the round, such as a learning rate or the shape of a bound."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from exactreg.errors import InvalidInput, brief
from exactreg.formulas.formula import Formula, read_value
from exactreg.numbers.reading import NumberLike, looks_like_number
from exactreg.numbers.value import Value

RateLike = NumberLike | Callable[[int], NumberLike]  # text may also be a formula in the round t


@dataclass(frozen=True)
class RateByRound:
    """A formula in the round t, which counts from 1; a function of it; or a number."""

    given: RateLike
    what: str
    _formula: Formula | None = field(init=False, compare=False)

    def __post_init__(self) -> None:
        is_formula = isinstance(self.given, str) and not looks_like_number(self.given)
        object.__setattr__(self, "_formula", Formula(self.given) if is_formula else None)  # type: ignore[arg-type]

    @property
    def varies(self) -> bool:
        return "t" in self._formula.names if self._formula else callable(self.given)

    def __call__(self, t: int) -> Value:
        given = self.given
        try:
            if self._formula:
                rate = self._formula.evaluate({"t": Value(t)})
            else:
                rate = read_value(given(t) if callable(given) else given)
        except InvalidInput as error:
            raise InvalidInput(f"cannot read {self.what} at t = {t}: {error}") from None
        if rate.is_infinite or rate <= 0:
            raise InvalidInput(f"{self.what} must be a positive number, but {brief(given)} is {rate} at t = {t}")
        return rate

    def __str__(self) -> str:
        return getattr(self.given, "__name__", str(self.given))
