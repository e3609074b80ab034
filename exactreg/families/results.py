"""What the methods of a family return."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Generic, TypeVar, overload

import numpy as np

from exactreg.numbers.result import Result
from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from exactreg.families.family import Family

Witness = TypeVar("Witness")
Prior = tuple[Fraction, ...] | dict[Value, Fraction]


@dataclass(frozen=True, repr=False, eq=False)
class Witnessed(Result, Generic[Witness]):
    """A code length or a covering bound of a family, with what it is made of.

    Attributes
    ----------
    value : Value
        In nats.
    witness : tuple of Value, or FiniteClass
        From `Family.code_length`, the best member's code length and the regret, which add up to the value. From
        `Family.covering_bound`, the cover.

    Examples
    --------
    >>> length = xr.families.bernoulli().code_length([0, 1])
    >>> print(length.value, *length.witness)
    log(10) log(4) log(5/2)
    """

    value: Value
    witness: Witness


@dataclass(frozen=True, repr=False, eq=False)
class Redundancy(Result):
    """The value of an average-case game of coding, from `minimax_redundancy` or `average_regret`.

    Attributes
    ----------
    value : Value
        In nats.
    witness : tuple of Fraction, or dict
        The least favourable prior: a weight for each hypothesis or, for a family of coins, for each of some biases.

    Examples
    --------
    >>> found = xr.minimax_redundancy(xr.classes.cube(1), [0])
    >>> print(found.value, *found.prior)
    log(2) 1/2 1/2
    """

    value: Value
    witness: Prior

    @property
    def prior(self) -> Prior:
        """The witness, by its own name."""
        return self.witness


@dataclass(frozen=True, eq=False)
class FamilyBounds(Result):
    """Proved bounds on the sequential regret of a family, from `Family.regret_bounds`.

    Attributes
    ----------
    lower : Value
        The minimax regret of a finite subclass.
    upper : Value
        The covering bound.
    witness : FiniteClass
        That subclass.

    Examples
    --------
    >>> bounds = xr.families.bernoulli().regret_bounds(1, "1/2")
    >>> print(bounds.lower, bounds.upper.decimal(3), len(bounds.witness))
    log(2) 1.39 2
    """

    lower: Value
    upper: Value
    witness: FiniteClass

    @property
    def value(self) -> Value:
        """The enclosure between the two bounds."""
        return Value.between(self.lower.bounds()[0], self.upper.bounds()[1])


@dataclass(frozen=True, repr=False, eq=False)
class Regrets(Sequence[Value]):
    """The fixed-design regrets of a family at many lengths, from `Family.fixed_design_regrets`.

    An index gives one regret as a `Value`, and `numpy.asarray` gives all of them as floats.

    Attributes
    ----------
    family : Family
        Whose regrets they are.
    lengths : numpy.ndarray
        The numbers of rounds.
    low, high : numpy.ndarray
        Proved bounds on the regret at each length.
    digits : int
        The significant digits to which those agree.

    Examples
    --------
    >>> regrets = xr.families.bernoulli().fixed_design_regrets([1, 2])
    >>> print(regrets[1], regrets.low.round(4))
    log(5/2) [0.6931 0.9163]
    """

    family: Family
    lengths: np.ndarray
    low: np.ndarray
    high: np.ndarray
    digits: int

    def __len__(self) -> int:
        return len(self.lengths)

    @overload
    def __getitem__(self, index: int) -> Value: ...

    @overload
    def __getitem__(self, index: slice) -> Regrets: ...

    def __getitem__(self, index: int | slice) -> Value | Regrets:
        if isinstance(index, slice):
            return Regrets(self.family, self.lengths[index], self.low[index], self.high[index], self.digits)
        # The doubles are close enough, but can straddle the point at which the last digit rounds the other way.
        return self.family.fixed_design_regret(int(self.lengths[index]), digits=self.digits).value

    @property
    def value(self) -> Regrets:
        return self

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray((self.low + self.high) / 2, dtype)

    def __repr__(self) -> str:
        return f"<Regrets of {self.family.title} at {len(self)} lengths, to {self.digits} digits>"
