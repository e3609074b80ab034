"""The construction that makes a changing process hard."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product

from flint import fmpq, fmpz

from exactreg.numbers.reading import read_count
from exactreg.numbers.result import Result
from exactreg.numbers.value import Value
from exactreg.problem import classes, processes
from exactreg.problem.design import read_horizon
from exactreg.problem.finite_class import FiniteClass
from exactreg.resources import checkpoint, reserve


@dataclass(frozen=True, repr=False)
class ChangingThresholds(Result):
    """What the construction of `changing_thresholds` forces under absolute loss.

    Attributes
    ----------
    value : Value
        The regret that it forces.
    laws, dimension, horizon : int
        Its numbers K of laws, d of thresholds and T of rounds.

    Examples
    --------
    >>> hard = xr.adversaries.changing_thresholds(2, 1, 4)
    >>> hard.value, hard.laws
    (Value(1), 2)
    """

    value: Value
    laws: int
    dimension: int
    horizon: int

    @property
    def _points(self) -> int:
        reserve(2 ** min(self.laws * self.dimension, 200) * (500 + 8 * self.horizon), "the class of the construction")
        return 2**self.laws - 1

    @cached_property
    def hypotheses(self) -> FiniteClass:
        """Products of d thresholds on 2^K - 1 points each."""
        return classes.product(*[classes.thresholds(self._points)] * self.dimension)

    @cached_property
    def process(self) -> processes.Process:
        """One product process for each choice of a path in each of the d binary searches."""
        points = self._points
        members: list[processes.Process] = []
        if not self.horizon:
            return processes.iid()
        for leaves in product(range(points + 1), repeat=self.dimension):
            checkpoint("listing the processes", len(members), (points + 1) ** self.dimension)
            rounds = []
            for epoch, length in enumerate(_lengths(self.horizon, self.laws)):
                span = 2 ** (self.laws - epoch)
                middles = [b * points + leaf // span * span + span // 2 - 1 for b, leaf in enumerate(leaves)]
                rounds += [dict.fromkeys(middles, Fraction(1, self.dimension))] * length
            members.append(processes.product(rounds))
        return processes.one_of(members)

    @property
    def witness(self) -> tuple[FiniteClass, processes.Process]:
        """The class and the process."""
        return self.hypotheses, self.process


def _lengths(horizon: int, epochs: int) -> list[int]:
    return [horizon // epochs + (epoch < horizon % epochs) for epoch in range(min(epochs, horizon))]


def _lead(rounds: int, dimension: int) -> fmpq:
    """The mean of |S| / 2, where S adds up the fair signs of the rounds that show one of d equally likely points."""
    total, ways, central = fmpz(), fmpz(dimension - 1) ** rounds, fmpz(1)
    for shown in range(1, rounds + 1):
        checkpoint("summing over an epoch", shown, rounds)
        # ways = C(rounds, shown) (d - 1)^(rounds - shown), central = C(shown - 1, (shown - 1) // 2),
        # and E|S| = shown * central / 2^(shown - 1).
        ways = ways * (rounds - shown + 1) // (shown * (dimension - 1)) if dimension > 1 else fmpz(shown == rounds)
        total = 2 * total + ways * shown * central
        central = central * shown // ((shown + 1) // 2)
    return fmpq(total, fmpz(2 * dimension) ** rounds)


def changing_thresholds(laws: int, dimension: int, horizon: int) -> ChangingThresholds:
    """The exact regret, under absolute loss, that contexts from K changing laws force on d independent thresholds.

    The rounds form K epochs, which differ in length by at most 1, and all labels are fair coins. Each epoch draws
    uniformly from the next node of a binary search in each threshold, and each search then follows the majority of its
    labels, with ties broken at random. So the paths are uniform, and could have been drawn first: the value is a lower
    bound on `expected_worst_case_regret`.

    Parameters
    ----------
    laws : int
        The number K of epochs, each with its own law of the contexts.
    dimension : int
        The number d of thresholds, each on 2^K - 1 points.
    horizon : int
        The number T of rounds.

    Returns
    -------
    ChangingThresholds
        With the `value`, and the `hypotheses` and the `process` for which it is a bound. Those two are built when asked
        for.

    Raises
    ------
    InvalidInput
        If K or d is below 1.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 8.5.

    Examples
    --------
    >>> hard = xr.adversaries.changing_thresholds(2, 1, 6)
    >>> print(hard.value, len(hard.hypotheses))
    3/2 4
    """
    epochs, width = read_count(laws, "the number of laws", least=1), read_count(dimension, "the dimension", least=1)
    lengths = _lengths(rounds := read_horizon(horizon), epochs)
    total = sum((width * lengths.count(length) * _lead(length, width) for length in set(lengths)), fmpq())
    return ChangingThresholds(Value(total), epochs, width, rounds)
