"""Guessing a recurrence, and a closed form, from exact values. The result is only ever a conjecture."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any

from flint import fmpq, fmpz_mat, fmpz_poly, nmod, nmod_mat

from exactreg.claims.sequences import read_sequence
from exactreg.errors import InvalidInput, brief
from exactreg.games.solution import Solution
from exactreg.numbers.value import Value
from exactreg.resources import checkpoint

if TYPE_CHECKING:
    from sympy import Eq, Expr

_LEAST_HELD_BACK = 4
_PRIME = 2**61 - 1
_MOST_UNKNOWNS = 120


@dataclass(frozen=True, repr=False)
class Conjecture:
    """A recurrence that `guess_recurrence` found. It is false if there is none.

    Attributes
    ----------
    recurrence : sympy.Eq or None
        An equation in a(T).
    closed_form : sympy.Expr or None
        An expression in T that gives every value.
    initial_values : mapping
        By horizon, the values from which the recurrence gives all the others.
    fitted : range
        The horizons whose values the guess used.
    confirmed : range
        Those that it did not use, and then predicted exactly.

    Examples
    --------
    >>> found = xr.guess_recurrence([3 * 2**T for T in range(1, 13)])
    >>> found.recurrence.lhs, found.confirmed
    (-2*a(T) + a(T + 1), range(9, 13))
    """

    recurrence: Eq | None
    closed_form: Expr | None
    fitted: range
    confirmed: range
    initial_values: Mapping[int, Value]

    def __bool__(self) -> bool:
        return self.recurrence is not None

    def __repr__(self) -> str:
        if self.recurrence is None:
            return f"no linear recurrence was found for T = {self.fitted.start}..{self.confirmed[-1]}"
        closed = "" if self.closed_form is None else f"\nconjectured closed form: a(T) = {self.closed_form}"
        initial = ", ".join(f"a({horizon}) = {value}" for horizon, value in self.initial_values.items())
        return (
            f"conjecture: {self.recurrence.lhs} = 0{closed}\ninitial values: {initial}\n"
            f"guessed from T = {self.fitted.start}..{self.fitted[-1]}, "
            f"and confirmed on T = {self.confirmed.start}..{self.confirmed[-1]}; this is not a proof"
        )


def guess_recurrence(
    values: Iterable[object] | Mapping[int, object] | Solution, first: int = 1, step: int = 1
) -> Conjecture:
    r"""The simplest linear recurrence with polynomial coefficients that rational values seem to obey.

    .. math:: p_0(T)\,a(T) + p_1(T)\,a(T + s) + \dots + p_r(T)\,a(T + rs) = 0

    Here s is the step between horizons. The last quarter of the values is held back to confirm the guess, which remains
    a conjecture.

    Parameters
    ----------
    values : list, mapping or Solution
        The fractions a(first), a(first + step), ...; a mapping from horizons to them; or a sequential game's solution.
    first : int, default 1
        The horizon of the first value of a list.
    step : int, default 1
        The step between the horizons of a list.

    Returns
    -------
    Conjecture
        With the `recurrence`, a sympy equation, and a `closed_form`, each None if none was found; the `initial_values`;
        and the horizons that were `fitted` and `confirmed`.

    Raises
    ------
    InvalidInput
        If a value is no fraction, there are fewer than 8, or the horizons are not evenly spaced.

    Examples
    --------
    >>> solution = xr.minimax_regret(xr.classes.experts(2), 30, loss="absolute")
    >>> xr.guess_recurrence(solution).recurrence.lhs
    (-T - 1)*a(T) + (T + 1)*a(T + 2) - a(T + 1)
    """
    terms = read_sequence(values, first, step)
    for horizon, term in terms.items():
        if term.fmpq is None:
            raise InvalidInput(
                f"the value at T = {horizon} is {brief(str(term))}, not a fraction; under log loss use the Shtarkov sum"
            )
    if len(terms) < 2 * _LEAST_HELD_BACK:
        raise InvalidInput(f"a guess needs at least {2 * _LEAST_HELD_BACK} values, not {len(terms)}")
    if (horizons := rational_horizons(terms)) is None:
        raise InvalidInput("a recurrence needs evenly spaced horizons")
    numbers = [term.fmpq for term in terms.values()]
    used = _used(len(numbers))
    coefficients = _simplest(numbers, horizons, used, most_order=used)
    if coefficients is None:
        return Conjecture(None, None, horizons[:used], horizons[used:], {})
    import sympy

    T, a = sympy.Symbol("T"), sympy.Function("a")
    left = sympy.Add(*(sympy.factor(_expression(p, T)) * a(T + i * horizons.step) for i, p in enumerate(coefficients)))
    initial = {horizon: terms[horizon] for horizon in horizons[: len(coefficients) - bool(coefficients[-1](first))]}
    closed_form = _closed_form(numbers, horizons, used, left, T, a)
    return Conjecture(sympy.Eq(left, 0, evaluate=False), closed_form, horizons[:used], horizons[used:], initial)


def rational_horizons(terms: Mapping[int, Value]) -> range | None:
    """The horizons, if they are evenly spaced and the values are fractions, as a recurrence needs."""
    first, second, *_ = terms
    horizons = range(first, first + len(terms) * (second - first), second - first)
    return horizons if list(horizons) == list(terms) and all(v.fmpq is not None for v in terms.values()) else None


def continued(terms: Mapping[int, Value], count: int) -> dict[int, Value]:
    """The values and, up to so many in all, those that follow by a guessed recurrence, if there is one."""
    if len(terms) >= count or (known := rational_horizons(terms)) is None:
        return dict(terms)
    numbers, used = [term.fmpq for term in terms.values()], _used(len(terms))
    horizons = range(known.start, known.start + count * known.step, known.step)
    *earlier, last = _simplest(numbers, known, used, most_order=used) or [fmpz_poly()]
    while len(numbers) < count and last(horizon := horizons[len(numbers) - len(earlier)]):
        checkpoint("following a recurrence")
        numbers.append(-sum(p(horizon) * a for p, a in zip(earlier, numbers[-len(earlier) :])) / last(horizon))
    return dict(zip(horizons, map(Value, numbers)))


def _used(count: int) -> int:
    return count - max(_LEAST_HELD_BACK, count // 4)


def _expression(polynomial: fmpz_poly, symbol: Any) -> Any:
    return sum((int(c) * symbol**power for power, c in enumerate(polynomial.coeffs())), 0 * symbol)


def _simplest(numbers: Sequence[fmpq], horizons: range, used: int, most_order: int) -> list[fmpz_poly] | None:
    """Polynomials p with sum of p[i](T) a(T + i*step) = 0: found from the first `used` values, and true of all."""
    shapes = [(order, degree) for order in range(1, min(most_order, 30) + 1) for degree in range(min(used, 30))]
    is_reducible = all(number.q % _PRIME for number in numbers)
    residues = [fmpq(int(nmod(number, _PRIME))) for number in numbers] if is_reducible else numbers
    for order, degree in sorted(shapes, key=lambda shape: ((shape[0] + 1) * (shape[1] + 1), shape)):
        if (order + 1) * (degree + 1) > min(used - order, _MOST_UNKNOWNS):
            continue
        checkpoint("looking for a recurrence")
        # Full rank modulo a prime is full rank, and the last few equations mostly show it.
        unknowns, fitted = (order + 1) * (degree + 1), range(used - order)
        if nmod_mat(_equations(residues, horizons, fitted[-unknowns - 2 :], order, degree), _PRIME).rank() == unknowns:
            continue
        if nmod_mat(rows := _equations(numbers, horizons, fitted, order, degree), _PRIME).rank() == unknowns:
            continue
        basis, count = fmpz_mat(rows).nullspace()
        for vector in basis.transpose().tolist()[:count]:
            found = [fmpz_poly(vector[shift * (degree + 1) : (shift + 1) * (degree + 1)]) for shift in range(order + 1)]
            starts = range(len(numbers) - order)
            residuals = (sum(p(horizons[s]) * numbers[s + i] for i, p in enumerate(found)) for s in starts)
            if _determines_values(found, horizons[: len(starts)]) and not any(residuals):
                content = math.gcd(*map(int, vector)) * (1 if found[-1].leading_coefficient() > 0 else -1)
                return [p // content for p in found]
    return None


def _equations(numbers: Sequence[fmpq], horizons: range, starts: range, order: int, degree: int) -> list[list[int]]:
    """In integers, for the coefficients of a recurrence: one for the values from each start on."""
    rows = []
    for start in starts:
        window = numbers[start : start + order + 1]
        scale, powers = math.lcm(*(int(n.q) for n in window)), [horizons[start] ** k for k in range(degree + 1)]
        rows.append([whole * power for whole in (int((n * scale).p) for n in window) for power in powers])
    return rows


def _determines_values(coefficients: list[fmpz_poly], horizons: range) -> bool:
    """Whether a recurrence gives each next value. Where its last coefficient vanishes, any value would satisfy it.

    A zero at the first horizon only asks for one more initial value, unless the whole equation vanishes there.
    """
    if reduce(fmpz_poly.gcd, coefficients)(horizons[0]) == 0:
        return False
    return all(coefficients[-1](horizon) for horizon in horizons[1:])


def _closed_form(numbers: Sequence[fmpq], horizons: range, used: int, left: Any, horizon: Any, a: Any) -> Any:
    """One formula, or one for each residue of the horizon, that gives every value."""
    import sympy

    exact = [Value(number).exact for number in numbers]

    def fits(formula: Any, start: int, step: int) -> bool:
        places = range(start, len(exact), step)
        return formula is not None and all(
            sympy.simplify(formula.subs(horizon, horizons[i]) - exact[i]) == 0 for i in places
        )

    for period in (1, 2, 3, 4):
        cases, stride = [], period * horizons.step
        for start in range(period):
            ratio = _simplest(
                numbers[start::period], range(len(numbers)), len(range(start, used, period)), most_order=1
            )
            formula = ratio and _product(ratio, exact[start], (horizon - horizons[start]) / sympy.Integer(stride))
            if not fits(formula, start, period):
                break
            cases.append((formula, sympy.Eq(sympy.Mod(horizon, stride), horizons[start] % stride)))
        else:
            return sympy.Piecewise(*cases[:-1], (cases[-1][0], True))
    # rsolve takes steps of 1, so it is given the recurrence in the values' places.
    place = (horizon - horizons[0]) / horizons.step
    shifts = {call: int(call.args[0] - horizon) // horizons.step for call in left.atoms(a)}
    order = max(shifts.values())
    by_place = {horizon: horizons[0] + horizons.step * horizon} | {call: a(horizon + i) for call, i in shifts.items()}
    if order > 3 or sympy.degree(left.xreplace(dict.fromkeys(left.atoms(a), sympy.Dummy())), horizon) > 1:
        return None  # sympy may take very long on these
    try:
        formula = sympy.rsolve(left.xreplace(by_place), a(horizon), {a(i): exact[i] for i in range(order)})
        formula = sympy.powsimp(sympy.expand(formula.subs(horizon, place)))
    except (ValueError, NotImplementedError, AttributeError, TypeError):
        return None
    return formula if fits(formula, 0, 1) else None


def _product(ratio: list[fmpz_poly], start: Any, count: Any) -> Any:
    """start times the product over k < count of -ratio[0](k) / ratio[1](k), if those split into linear factors."""
    import sympy

    formula, base = start, sympy.Integer(-1)
    for polynomial, sign in zip(ratio, (1, -1)):
        content, factors = polynomial.factor()
        if not content or any(factor.degree() > 1 for factor, _ in factors):
            return None
        base *= sympy.Integer(int(polynomial.leading_coefficient())) ** sign
        for factor, times in factors:
            shift = sympy.Rational(int(factor[0]), int(factor[1]))
            formula *= (sympy.gamma(sympy.expand(count + shift)) / sympy.gamma(shift)) ** (sign * times)
    return formula * base**count
