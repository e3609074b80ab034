"""Equal values hash alike and others apart; formats and arguments mean what they mean for Python's numbers."""

import math
from fractions import Fraction

import pytest
from test_ties import TIES

import exactreg as xr
from exactreg.resources import budget, default_budget

V = xr.Value
CANCELLING = [
    ("sqrt(2) + sqrt(3)", "sqrt(5 + 2*sqrt(6))"),
    ("exp(20000) + sqrt(2) - exp(20000)", "sqrt(2)"),
    ("sqrt(2) + exp(-20000) - sqrt(2)", "exp(-20000)"),
    ("exp(10**5)", "exp(10**5/2)**2"),
]


@pytest.mark.parametrize(("left", "right"), TIES + CANCELLING)
def test_equal_values_are_one_key(left, right):
    assert {V(left): "found"}[V(right)] == "found"


def test_different_irrationals_have_different_hashes():
    values = [function(V(Fraction(k, 1009))) for k in range(1, 300) for function in (V.log, V.exp, V.sqrt)]
    assert len(set(map(hash, values))) == len(values)


@pytest.mark.parametrize(
    ("number", "specification", "text"),
    [(0, ".3e", "0.000e+0"), (0, ".3g", "0"), (1500, ".3e", "1.500e+3"), (math.inf, "6.3f", "   inf")],
)
def test_formats(number, specification, text):
    assert format(V(number), specification) == text


def test_methods_take_any_number():
    assert V.between(0.1, "1/3").bounds() == (Fraction(1, 10), Fraction(1, 3))
    assert (V(1).maximum("3/2"), V(1).minimum("1/2"), V(1).compare(2), V(1).at_most(0.5)) == (1.5, 0.5, -1, False)
    assert [V(number).sign() for number in ("-1/3", 0, 10**400)] == [-1, 0, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: V("2/3").rounded(3, "floor"), "rounding must be"),
        (lambda: V("2/3").rounded(places=1.5), "places must be"),
        (lambda: V("2/3").decimal(0), "digits must be"),
        (lambda: V.between(0, "sqrt(2)"), "must be rational"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises(xr.InvalidInput, match=message):
        call()


def test_a_new_time_limit_returns_the_other_limits_to_their_defaults():
    try:
        xr.set_limits(memory="1MB", jobs=97)
        xr.set_limits(seconds=10**6)
        assert (budget().memory, budget().jobs) == (default_budget().memory, default_budget().jobs)
    finally:
        xr.set_limits()
