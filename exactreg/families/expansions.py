"""Expansions of regrets for large n, as sympy expressions. sympy is slow to load, so each function imports it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from exactreg.errors import TooLarge, brief
from exactreg.resources import checkpoint

if TYPE_CHECKING:
    from sympy import Expr

MAX_EXPANSION_ORDER = 200  # the work grows faster than the cube of the order
_EXPANDING = "expanding the regret"
_LONG_GAMMA = 200  # from here on, the gamma function of half the alphabet's size is left unevaluated


def length() -> Expr:
    import sympy

    return sympy.Symbol("n")


def leading_term(dimension: int) -> Expr:
    """For a smooth family whose constant term has no closed form."""
    import sympy

    n = length()
    return sympy.Rational(dimension, 2) * sympy.log(n) + sympy.Order(1, (n, sympy.oo))


def szpankowski(m: int, order: int) -> Expr:
    """The sum is the integral of e^-t t^(m - 2) (1 + t/n)^n / (m - 2)! over t > 0. Put t = u sqrt(n), and expand."""
    import sympy

    if m == 1:
        return sympy.Integer(0)
    if order > MAX_EXPANSION_ORDER:
        raise TooLarge(f"the order of the expansion is {brief(order)}, and the limit is {MAX_EXPANSION_ORDER}")
    ring, u = sympy.ring("u", sympy.QQ)
    # (1 + t/n)^n e^-t is exp(-u^2/2) times the exponential of a series in 1/sqrt(n).
    inner = [ring(0)] + [(-1) ** (k + 1) * u ** (k + 2) / (k + 2) for k in range(1, order + 1)]
    outer = [ring(1)]
    for k in range(1, order + 1):
        checkpoint(_EXPANDING)
        outer.append(sum(j * inner[j] * outer[k - j] for j in range(1, k + 1)) / k)
    # Moments of the weight u^(m - 2) exp(-u^2/2), as polynomials in its mean.
    moments = [ring(1), u]
    for power in range(3 * order):
        moments.append(moments[power] * (m - 1 + power))
    terms = [sum((moments[power] * factor for (power,), factor in part.terms()), ring(0)) for part in outer]
    logs = [ring(0)]
    for k in range(1, order + 1):
        checkpoint(_EXPANDING)
        logs.append(terms[k] - sum((j * logs[j] * terms[k - j] for j in range(1, k)), ring(0)) / k)
    n, (whole, less) = length(), (sympy.gamma(sympy.Rational(k, 2), evaluate=m < _LONG_GAMMA) for k in (m, m - 1))
    constant = sympy.log(sympy.pi) / 2 - sympy.log(whole)
    if m < _LONG_GAMMA:
        constant = sympy.expand_log(sympy.log(sympy.sqrt(sympy.pi) / whole))
    corrections = []
    for k, part in enumerate(logs):
        checkpoint(_EXPANDING)
        corrections.append(part.as_expr(sympy.sqrt(2) * whole / less) * n ** sympy.Rational(-k, 2))
    return sympy.Rational(m - 1, 2) * sympy.log(n / 2) + constant + sympy.Add(*corrections)


def large_alphabet(m: int) -> Expr:
    import sympy

    if m == 1:
        return sympy.Integer(0)
    n = length()
    ratio = m / n
    saddle = (1 + sympy.sqrt(1 + 4 / ratio)) / 2
    return n * (sympy.log(ratio) + (ratio + 2) * sympy.log(saddle) - 1 / saddle) - sympy.log(saddle + 2 / ratio) / 2
