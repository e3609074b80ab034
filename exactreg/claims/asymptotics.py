"""Guessing how a sequence grows from its first values. The result is only ever a conjecture."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, islice
from typing import TYPE_CHECKING

from flint import arb

from exactreg.claims.closed_forms import closed_form
from exactreg.claims.extrapolation import BITS, FITTED_SHARE, Estimate, Series, extrapolate
from exactreg.claims.recurrences import continued
from exactreg.claims.sequences import read_sequence
from exactreg.errors import InvalidInput
from exactreg.games.solution import Solution
from exactreg.numbers.precision import working_precision
from exactreg.numbers.value import Value

if TYPE_CHECKING:
    from sympy import Expr

LEAST_VALUES = 8
_CONTINUED_VALUES = 120
_LEADING_DIGITS, _LATER_DIGITS = 3, 2  # the fewest stable ones with which a coefficient is given
_TERMS_SHOWN = 3
_SIMPLE_EXPONENT = 6, 0.01  # its largest denominator, and the largest error with which it is believed
_OTHER_EXPONENT = 1e-8  # the largest error of one that is no such fraction


@dataclass(frozen=True)
class Term:
    """One term of a conjectured expansion: coefficient * T^exponent, or coefficient * log(T).

    Attributes
    ----------
    exponent : Fraction, float or None
        None stands for the logarithm.
    coefficient : float
        As it was extrapolated.
    digits : int
        How many of its digits are stable.
    closed_form : sympy.Expr or None
        A conjectured exact form of the coefficient.

    Examples
    --------
    >>> term = xr.guess_asymptotics([3 * T * T + T for T in range(1, 31)]).leading
    >>> term.exponent, term.expression
    (Fraction(2, 1), 3*T**2)
    """

    exponent: Fraction | float | None
    coefficient: float
    digits: int
    closed_form: Expr | None

    @property
    def decimal(self) -> str:
        """The stable digits of the coefficient."""
        return f"{self.coefficient:#.{self.digits}g}".replace(".e", "e").rstrip(".")

    @property
    def expression(self) -> Expr:
        """The term, in the symbol T."""
        import sympy

        T = sympy.Symbol("T", positive=True)
        coefficient = sympy.Float(self.decimal, self.digits) if self.closed_form is None else self.closed_form
        if isinstance(self.exponent, float):
            return coefficient * T ** sympy.Float(self.exponent, 7)
        return coefficient * (sympy.log(T) if self.exponent is None else T ** sympy.Rational(self.exponent))


@dataclass(frozen=True, repr=False)
class Asymptotics:
    """An expansion that `guess_asymptotics` conjectures. It is false if none fits.

    Attributes
    ----------
    terms : mapping
        For each remainder of T modulo `period`, a tuple of `Term`. All begin with the same one.
    period : int
        It is 1 unless the later terms depend on such a remainder.
    horizons : tuple of int
        Those of the given values.
    longest : int
        The longest horizon used, which is beyond those if a guessed recurrence gave more values.

    Examples
    --------
    >>> guess = xr.guess_asymptotics(xr.minimax_regret(xr.classes.experts(2), 40, loss="absolute"))
    >>> guess.exponent, guess.closed_form**2, guess.period
    (Fraction(1, 2), 1/(2*pi), 2)
    """

    terms: Mapping[int, tuple[Term, ...]]
    period: int
    horizons: tuple[int, ...]
    longest: int

    def __bool__(self) -> bool:
        return bool(self.terms)

    @property
    def leading(self) -> Term | None:
        """The term that grows fastest, or None if no expansion fits."""
        return next((own[0] for own in self.terms.values()), None)

    @property
    def is_logarithmic(self) -> bool:
        """Whether the leading term is a multiple of log T."""
        return self.leading is not None and self.leading.exponent is None

    @property
    def exponent(self) -> Fraction | float | None:
        """The power of T in the leading term, which is 0 for a logarithm."""
        return None if self.leading is None else self.leading.exponent or Fraction(0)

    @property
    def constant(self) -> float | None:
        """The coefficient of the leading term."""
        return None if self.leading is None else self.leading.coefficient

    @property
    def digits(self) -> int:
        """How many digits of `constant` are stable."""
        return 0 if self.leading is None else self.leading.digits

    @property
    def closed_form(self) -> Expr | None:
        """A conjectured exact form of `constant`, or None."""
        return None if self.leading is None else self.leading.closed_form

    @property
    def limit(self) -> Expr | None:
        """As T grows: a closed form, a decimal of the stable digits, 0 or an infinity."""
        import sympy

        if (leading := self.leading) is None:
            return None
        if leading.exponent is None or leading.exponent > 0:
            return sympy.oo if leading.coefficient > 0 else -sympy.oo
        return sympy.S.Zero if leading.exponent else leading.expression

    @property
    def expansion(self) -> Expr | None:
        """The sum of the terms, with a case for each residue if they differ."""
        import sympy

        T = sympy.Symbol("T", positive=True)
        sums = {residue: sympy.Add(*(term.expression for term in own)) for residue, own in self.terms.items()}
        cases = [(total, sympy.Eq(sympy.Mod(T, self.period), residue)) for residue, total in sums.items()]
        total = sympy.Piecewise(*cases[:-1], (cases[-1][0], True)) if cases else None
        return None if total is None else total.xreplace({T: sympy.Symbol("T")})

    def __repr__(self) -> str:
        if self.leading is None:
            return f"no power or logarithm of T fits the values at T = {self.horizons[0]}..{self.horizons[-1]}"
        lines = []
        for residue, own in self.terms.items():
            where = f"   if T % {self.period} = {residue}" if len(self.terms) > 1 else ""
            lines.append(f"conjecture: a(T) ~ {_text(own)}{where}")
        if self.longest > self.horizons[-1]:
            lines.append(f"a guessed recurrence gave the values beyond T = {self.horizons[-1]}, up to {self.longest}")
        stable = (
            f"is stable when values beyond T = {int(FITTED_SHARE * self.longest)} are held out; this is not a proof"
        )
        return "\n".join([*lines, f"the constant {self.leading.decimal} {stable}"])


def guess_asymptotics(
    values: Iterable[object] | Mapping[int, object] | Solution, start: int = 1, step: int = 1
) -> Asymptotics:
    """Conjecture an expansion a(T) ~ C T^p + C1 T^(p - 1/2) + C2 T^(p - 1) + ..., or C log T + C0 + ..., from values.

    The coefficients are extrapolated, separately for each residue of T where that is steadier. A digit is given only
    if it stays when the horizons beyond three quarters of the longest are held out, and when a term is added.
    A short list of fractions is first continued by its recurrence, if `guess_recurrence` would find one.

    Parameters
    ----------
    values : iterable of numbers, mapping from horizons to numbers, or Solution
        At least 8 values. They may be irrational, or enclosures. A solution stands for its `by_horizon`.
    start, step : int
        The values are those at T = start, start + step, ... A mapping has its own horizons.

    Returns
    -------
    Asymptotics
        `exponent` is p (0 if `is_logarithmic`), `constant` is C as a float, of which `digits` are stable, and
        `closed_form` is C in sympy if a simple form fits. `terms`, `expansion` and `limit` say more. If nothing fits,
        the result is false and these are None.

    Raises
    ------
    InvalidInput
        If there are too few values, or one is not a finite number.

    Examples
    --------
    >>> guess = xr.guess_asymptotics(xr.minimax_regret(xr.classes.experts(2), 60, loss="absolute"))
    >>> print(guess.exponent, round(guess.constant, 8), guess.closed_form)
    1/2 0.39894228 sqrt(2)/(2*sqrt(pi))
    """
    sequence = {T: value for T, value in read_sequence(values, start, step).items() if T > 0}
    if len(sequence) < LEAST_VALUES:
        raise InvalidInput(f"a guess needs at least {LEAST_VALUES} values, not {len(sequence)}")
    longer = continued(sequence, _CONTINUED_VALUES)
    with working_precision(BITS):
        period, terms = _expansion(longer)
    return Asymptotics(terms, period, tuple(sequence), max(longer))


def _expansion(sequence: Mapping[int, Value]) -> tuple[int, dict[int, tuple[Term, ...]]]:
    # No fit reaches back to the first values, which may be 0 or of the other sign.
    longest = max(sequence)
    balls = {T: value.ball(BITS) for T, value in sequence.items() if longest < 8 * T}
    sign = 1 if balls[longest] > 0 else -1
    logarithms = {T: (sign * ball).log() for T, ball in balls.items() if sign * ball > 0}
    growth = extrapolate(logarithms, None) if len(logarithms) == len(balls) else None
    exponents: list[Fraction | None] = [None, Fraction(0)]
    if growth:
        (exponent, series), (denominator, tolerance) = growth, _SIMPLE_EXPONENT
        simple = Fraction(exponent.value).limit_denominator(denominator)
        if abs(simple - exponent.value) <= exponent.error + _OTHER_EXPONENT < tolerance:
            exponents += [simple] if simple else []
        elif exponent.error < _OTHER_EXPONENT and len(series.powers) > 1:
            size = float(arb(series.common(1).value).exp())
            if (constant := Estimate(sign * size, size * series.common(1).error)).digits >= _LEADING_DIGITS:
                return 1, {0: (_term(exponent.value, constant),)}
    fits = [fit for power in exponents if (fit := extrapolate(balls, power)) and fit[0].digits >= _LEADING_DIGITS]
    if not fits:
        return 1, {}
    constant, series = max(fits, key=lambda fit: fit[0].digits)
    leading = _term(series.powers[0], constant)
    terms = {own: (leading, *islice(_later_terms(series, own), _TERMS_SHOWN - 1)) for own in series.coefficients}
    periods = (p for p in range(1, series.period + 1) if series.period % p == 0)
    period = next(p for p in periods if all(terms[r] == terms[s] for r in terms for s in terms if (r - s) % p == 0))
    return period, {residue % period: own for residue, own in terms.items()}


def _later_terms(series: Series, residue: int) -> Iterator[Term]:
    """Up to the first that is neither stable nor, to as many digits, zero."""
    for place in range(1, len(series.powers)):
        estimate = series.coefficients[residue][place]
        if all(one[place].agrees(other[place]) for one, other in combinations(series.coefficients.values(), 2)):
            estimate = series.sharpest(place) if series.common(place).digits else series.common(place)
        if estimate.digits >= _LATER_DIGITS:
            yield _term(series.powers[place], estimate)
        elif not abs(estimate.value) <= estimate.error < 10**-_LATER_DIGITS * abs(series.common(0).value):
            return


def _term(exponent: Fraction | float | None, estimate: Estimate) -> Term:
    return Term(exponent, estimate.value, estimate.digits, closed_form(estimate))


def _text(terms: tuple[Term, ...]) -> str:
    """As a paper would have it: sqrt(T/(2*pi)) * (1 - 1/(4*T)), or sqrt(pi*T/2) + 2/3."""

    def written(term: Term) -> str:
        form, square = term.expression, term.expression**2
        is_root = term.closed_form is not None and "sqrt" in str(form) and "sqrt" not in str(square)
        return f"{'-' * (term.coefficient < 0)}sqrt({square})" if is_root else str(form)

    def relative(term: Term) -> Term:
        assert term.exponent is not None and first.exponent
        form = None if term.closed_form is None or first.closed_form is None else term.closed_form / first.closed_form
        digits = min(term.digits, first.digits) - 1
        return Term(term.exponent - first.exponent, term.coefficient / first.coefficient, digits, form)

    first, *later = terms
    if first.exponent and later and all(term.exponent and (first.exponent - term.exponent) % 1 == 0 for term in later):
        text = f"{written(first)} * (1 + {' + '.join(written(relative(term)) for term in later)})"
    else:
        text = " + ".join(map(written, terms))
    return text.replace("+ -", "- ").replace("**", "^")
