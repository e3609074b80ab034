"""Proofs that an exact expression is zero, for the ties that no precision can settle."""

from typing import Any

import sympy
from sympy.polys.polyerrors import BasePolynomialError

from exactreg.numbers.factors import coprime_base, exponents

_MAX_ALGEBRAIC_DEGREE = 64


def is_zero(expression: Any) -> bool:
    """True only with a proof. False means that none was found."""
    if expression == 0:
        return True
    numerator = sympy.expand(sympy.numer(sympy.together(split_logarithms(expression))), log=False)
    if numerator == 0:
        return True
    # The sum vanishes if the algebraic coefficient of each transcendental product does.
    coefficients: dict[Any, Any] = {}
    for term in sympy.Add.make_args(numerator):
        algebraic, rest = sympy.sift(sympy.Mul.make_args(term), _is_radical, binary=True)
        key = sympy.Mul(*rest)
        coefficients[key] = coefficients.get(key, 0) + sympy.Mul(*algebraic)
    if all(map(_is_algebraic_zero, coefficients.values())):
        return True
    # A rational combination of logarithms of radicals vanishes if the product of the powers is 1.
    logarithmic = all(isinstance(key, sympy.log) and _is_radical(key.args[0]) for key in coefficients)
    if logarithmic and all(c.is_Rational and max(abs(c.p), c.q) < 10**4 for c in coefficients.values()):
        return _is_algebraic_zero(sympy.Mul(*(key.args[0] ** c for key, c in coefficients.items())) - 1)
    return False


def split_logarithms(expression: Any) -> Any:
    """Write each logarithm of a rational over one coprime base, so that equal sums look the same."""
    expression = expression.replace(sympy.log, _log_of_product)
    rationals = [atom.args[0] for atom in expression.atoms(sympy.log) if atom.args[0].is_Rational]
    base = coprime_base(part for number in rationals for part in (number.p, number.q))
    logarithms = [sympy.log(member) for member in base]

    def split(number: Any) -> Any:
        powers = zip(exponents(number.p, base), exponents(number.q, base), logarithms)
        return sympy.Add(*((up - down) * logarithm for up, down, logarithm in powers if up != down))

    return expression.xreplace({sympy.log(number): split(number) for number in rationals})


def _log_of_product(argument: Any) -> Any:
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(argument)]
    if argument.is_Rational or not all(base.is_positive for base, _ in powers):
        return sympy.log(argument)
    return sympy.Add(*(exponent * sympy.log(base) for base, exponent in powers))


def _is_radical(expression: Any) -> bool:
    if expression.is_Pow:
        return bool(expression.exp.is_Rational) and _is_radical(expression.base)
    return bool(
        expression.is_Rational or ((expression.is_Add or expression.is_Mul) and all(map(_is_radical, expression.args)))
    )


def _is_algebraic_zero(expression: Any) -> bool:
    if expression.is_Rational:
        return bool(expression == 0)
    if sympy.prod(power.exp.q for power in expression.atoms(sympy.Pow)) > _MAX_ALGEBRAIC_DEGREE:
        return False
    try:
        return bool(sympy.minimal_polynomial(expression).is_Symbol)
    except (BasePolynomialError, NotImplementedError):
        return False
