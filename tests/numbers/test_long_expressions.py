"""Long sums, products and polynomials, against their literal forms."""

import math
import random
from fractions import Fraction

import pytest
import sympy

import exactreg as xr
from exactreg.certificates.checker import _integer
from exactreg.formulas.formula import Formula
from exactreg.numbers.typesetting import plain


def test_a_sum_goes_on_from_an_earlier_one_only_in_the_same_setting():
    formula, draw = Formula("sum(a*e/t + sum(t*k, k, 1, t), t, low, T)"), random.Random(0)
    scope = {"a": 1, "e": 2, "low": 1, "T": 0}
    for _ in range(300):
        name = draw.choice(["T", "T", "T", "a", "e", "low"])
        scope[name] = max(1, scope[name] + draw.randint(-2, 3) if name == "T" else draw.randint(1, 9))
        a, e, low, T = scope.values()
        assert formula.evaluate(scope) == sum(Fraction(a * e, t) + t * t * (t + 1) // 2 for t in range(low, T + 1))


def test_a_sum_of_a_function_or_an_irrational_is_not_kept():
    formula = Formula("sum(a, t, 1, 3)")
    meanings = [lambda: 1, lambda: 2, xr.Value(2).sqrt(), xr.Value(3).sqrt()]
    assert [formula.evaluate({"a": a}) ** 2 for a in meanings] == [9, 36, 18, 27]


def test_a_table_of_long_sums():
    table = xr.table(columns=["sum(1/sqrt(t), t, 1, T)"], horizons="1..120", cache=False)
    expected = [math.fsum(t**-0.5 for t in range(1, T + 1)) for T in range(1, 121)]
    assert [float(row.cells[0].value) for row in table.rows] == pytest.approx(expected, rel=1e-14)


def test_a_long_product():
    product = math.prod(xr.Value(k).sqrt() * Fraction(-1, 3) for k in range(2, 300))
    assert product == xr.Value(math.factorial(299)).sqrt() / 3**298
    assert product.exact == sympy.sqrt(sympy.Integer(math.factorial(299))) / 3**298


@pytest.mark.parametrize("seed", range(20))
def test_a_polynomial_is_printed_as_sympy_prints_it(seed):
    draw, (e, x) = random.Random(seed), sympy.symbols("e x")
    numbers = [sympy.Rational(draw.randint(-3, 3), draw.randint(1, 3)) for _ in range(draw.randint(1, 7))]
    polynomial = sum(number * e**power for power, number in enumerate(numbers))
    root = sympy.CRootOf(x**5 - draw.randint(2, 9) * x**2 - x + 11, 0)
    others = [polynomial * e + 1, polynomial + 1 / e, polynomial + x, polynomial + sympy.sqrt(2), polynomial + 2**e]
    for expression in (polynomial, sympy.log(polynomial + 9), e * root, *others):
        assert plain(expression) == str(expression)


def test_the_checker_reads_long_integers():
    for length in (1, 599, 600, 601, 5001):
        assert _integer("-7" + "0" * length + "3") == -(7 * 10 ** (length + 1) + 3)
        assert _integer("9" * length) == 10**length - 1
