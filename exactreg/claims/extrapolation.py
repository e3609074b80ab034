"""Richardson extrapolation, judged on values that are held out. Its errors are estimates, never proofs."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import pairwise
from operator import add, attrgetter
from typing import NamedTuple

from flint import arb, arb_mat

from exactreg.numbers.reading import as_fmpq
from exactreg.resources import checkpoint

BITS = 256
FITTED_SHARE = Fraction(3, 4)  # of the longest horizon; the values beyond are held out
_SHARES = (FITTED_SHARE, Fraction(5, 6), Fraction(11, 12), Fraction(1))
_SPANS = (Fraction(1, 4), Fraction(1, 2))  # where the nodes begin: wide apart they damp noise, and late ones transients
_WIDTHS = (4, 10)  # of the averages over neighbouring horizons
_MOST_TERMS = 14
_SAFETY = 10  # an error that falls as T^(-1/2) changes by only a seventh of itself over the last quarter
_LEAST_ERROR = 1e-15  # relative, as estimates are floats


class Estimate(NamedTuple):
    value: float
    error: float

    def agrees(self, other: "Estimate") -> bool:
        return abs(self.value - other.value) <= self.error + other.error

    @property
    def digits(self) -> int:
        """How many significant digits the error leaves to within half a unit."""
        if not abs(self.value) > self.error > 0:
            return 0
        return max(0, math.floor(math.log10(abs(self.value))) - math.ceil(math.log10(2 * self.error)) + 1)


Powers = tuple[Fraction | None, ...]  # of T; None stands for log T
Equation = Callable[[int], arb_mat]  # at a horizon, a row: each power of T, and then the value


class Series(NamedTuple):
    """A sum of multiples of falling powers of T, for each residue of T modulo the period."""

    period: int
    powers: Powers
    coefficients: dict[int, list[Estimate]]
    averaged: list[list[Estimate]]  # from averages over neighbouring horizons, one list for each width

    def common(self, place: int) -> Estimate:
        """One coefficient for all residues, whose error takes in their disagreement."""
        estimates = [own[place] for own in self.coefficients.values()]
        best = min(estimates, key=_error)
        return Estimate(best.value, max(own.error + abs(own.value - best.value) for own in estimates))

    def sharpest(self, place: int, others: Sequence["Series"] = ()) -> Estimate:
        """An average would hide a difference between the residues, so it must agree with each, in these series too."""
        family = (self, *others)
        estimates = [own[place] for series in family for own in series.coefficients.values()]
        averages = (own[place] for series in family for own in series.averaged if place < len(own))
        return min([self.common(place), *(one for one in averages if all(map(one.agrees, estimates)))], key=_error)


_error = attrgetter("error")


def extrapolate(values: Mapping[int, arb], exponent: Fraction | None) -> tuple[Estimate, Series] | None:
    """The first coefficient, and the series in which it is steadiest.

    The series begins with T^exponent or, given None, with log T and 1. Its powers fall by 1 or by 1/2.
    """
    horizons = sorted(values)
    step, found = math.gcd(*(T - horizons[0] for T in horizons)), []
    for spacing in (Fraction(1), Fraction(1, 2)) if step else ():
        falling = tuple((exponent or 0) - j * spacing for j in range(_MOST_TERMS))
        powers = (None, *falling) if exponent is None else falling
        equation = cache(partial(_equation, values, powers))
        averaged = []
        for width in _WIDTHS:
            ends = [T for T in horizons if all(T - i * step in values for i in range(width + 1))]
            averaged.append(_steadiest(cache(partial(_averaged, equation, width, step)), ends, horizons[-1]))
        for period in range(step, 5 * step, step):
            residues = {r: [T for T in horizons if T % period == r] for r in sorted({T % period for T in horizons})}
            coefficients = {r: _steadiest(equation, own, horizons[-1]) for r, own in residues.items()}
            if count := min(map(len, coefficients.values())):
                found.append(Series(period, powers[:count], coefficients, averaged))
    if not found:
        return None
    series = min(found, key=lambda series: series.common(0).error)
    return series.sharpest(0, found), series


def _equation(values: Mapping[int, arb], powers: Powers, horizon: int) -> arb_mat:
    T = arb(horizon)
    return arb_mat([[*(T.log() if power is None else T ** as_fmpq(power) for power in powers), values[horizon]]])


def _averaged(equation: Equation, width: int, step: int, horizon: int) -> arb_mat:
    """Binomial weights cancel what nearly alternates in sign, as a part of the regret of four experts does."""
    return reduce(add, (equation(horizon - i * step) * math.comb(width, i) for i in range(width + 1)))


def _steadiest(equation: Equation, horizons: list[int], longest: int) -> list[Estimate]:
    """Each coefficient from the fit in which it moves least, as a term is added and as held-out values come in."""
    best: list[Estimate] = []
    row_at = cache(lambda horizon: equation(horizon).entries())
    prefixes = [horizons[: bisect_right(horizons, share * longest)] for share in _SHARES]
    for span in _SPANS if 0 < len(prefixes[0]) < len(horizons) else ():
        fits = zip(*(_fits(row_at, own[bisect_left(own, span * own[-1]) :]) for own in prefixes))
        for shorter, longer in pairwise(fits):
            for place in range(len(shorter[0])):
                value = longer[-1][place]
                moved = max(float(abs(fit[place] - value).upper()) for fit in (*shorter, *longer))
                estimate = Estimate(float(value), _SAFETY * moved + _LEAST_ERROR * abs(float(value)))
                if place == len(best):
                    best.append(estimate)
                elif estimate.error < best[place].error:
                    best[place] = estimate
    return best


def _fits(row_at: Callable[[int], list[arb]], horizons: list[int]) -> Iterator[list[arb]]:
    """The coefficients of the first 1, 2, ... powers, with which their sum meets the values at as many horizons."""
    for count in range(1, min(_MOST_TERMS, len(horizons)) + 1):
        checkpoint("extrapolating")
        rows = [row_at(horizons[-1 - i * (len(horizons) - 1) // max(1, count - 1)]) for i in range(count)]
        try:
            solved = arb_mat([row[:count] for row in rows]).solve(arb_mat([row[-1:] for row in rows]))
        except ZeroDivisionError:  # log T vanishes at 1, and close nodes can be beyond the precision
            return
        yield solved.entries()
