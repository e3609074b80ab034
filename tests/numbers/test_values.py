import math
import pickle
import random
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactreg as xr
from exactreg.formulas.formula import Formula
from exactreg.numbers.factors import coprime_base, exponents
from exactreg.numbers.reading import FileText, read_number

positive = st.fractions(min_value=Fraction(1, 1000), max_value=1000, max_denominator=1000)


@pytest.mark.parametrize(
    ("given_as", "meant"),
    [
        (0.1, "1/10"), (1 / 3, "1/3"), (FileText("0.333333333333333"), "1/3"),
        (0.1 + 0.2, "3/10"), ("0.33333", "33333/100000"),
        ("25%", "1/4"), (" 1 / 3 ", "1/3"), (True, "1"), ("FALSE", "0"), (Decimal("0.125"), "1/8"), ("1e-3", "1/1000"),
        (np.float32(0.1), "1/10"), (np.int8(1), "1"), (sympy.Rational(2, 7), "2/7"), (sympy.Float(0.25), "1/4"),
        (0.7071067811865476, "0.7071067811865476"), (996 / 997, "996/997"),
        (FileText("33.3333333333333%"), "1/3"),
        ("1.000000000000000001", "1.000000000000000001"), (Decimal("0.333333333333333"), "0.333333333333333"),
    ],
)  # fmt: skip
def test_numbers_mean_what_their_authors_meant(given_as, meant):
    assert read_number(given_as) == Fraction(meant)


@pytest.mark.parametrize("bad", ["", "abc", "1/0", "1e-999999999", "0." + "1" * 5000, float("nan"), None, 1j, "1,5"])
def test_what_is_no_number_is_refused(bad):
    with pytest.raises(xr.InvalidInput):
        read_number(bad)


@given(positive, positive)
def test_arithmetic_agrees_with_mpmath(a, b):
    value = (xr.Value(a).sqrt() + 2 * xr.Value(b + 1).log()) / (xr.Value(a) / 500).exp()
    with mpmath.workdps(80):
        x, y = (mpmath.mpf(number.numerator) / number.denominator for number in (a, b))
        truth = (mpmath.sqrt(x) + 2 * mpmath.log(y + 1)) / mpmath.exp(x / 500)
        assert mpmath.nstr(value.evalf(40), 40) == mpmath.nstr(truth, 40)
        low, high = value.enclosure(50)
        assert low <= Fraction(mpmath.nstr(truth, 78)) <= high
        assert high - low <= low / 10**50


@given(positive, positive)
def test_ties_are_proved(a, b):
    x, y = xr.Value(a), xr.Value(b)
    assert x.log() + y.log() == (x * y).log()
    assert x.sqrt() * y.sqrt() == (x * y).sqrt()
    assert x.log() + y.log() < (x * y + Fraction(1, 10**90)).log()


@pytest.mark.parametrize(
    "claim",
    [
        "sqrt(2) + sqrt(3) = sqrt(5 + 2*sqrt(6))",
        "2*log(1 + sqrt(2)) == log(3 + 2*sqrt(2))",
        "floor(log(8)/log(2)) = 3",
        "log(8)/log(4) >= 3/2 >= log(8)/log(4)",
        "exp(pi*sqrt(163)) < 262537412640768744",
        "sauer(10, 2) = sum(binomial(10, i), i, 0, 2) = 56",
        "2^3^2 = 512 and not 1 > 2",
        "0.1 + 0.2 = 0.3",
    ],
)
def test_true_conditions(claim):
    assert Formula(claim).holds({})


@pytest.mark.parametrize(
    "text",
    ["9**9**9", "exp(exp(exp(10)))", "factorial(10^9)", "(" * 300 + "1" + ")" * 300, "-" * 3000 + "1", "2x", "1 +",
     "__import__('os').system('true')", "(1).real", "[1][0]", "lambda: 1", "1 if 1 else 2", "1 # 2", "1 + (2 < 3)"],
)  # fmt: skip
def test_formulas_that_are_not_mathematics_are_refused(text):
    with pytest.raises(xr.InvalidInput):
        Formula(text)


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(xr.InvalidInput, match="did you mean regret"):
        Formula("regert + 1").evaluate({"regret": 1})


def test_an_enclosure_gives_only_what_it_knows():
    value = xr.Value.between(Fraction("0.123451"), Fraction("0.123452"))
    assert value.exact is None
    assert value.decimal() == "0.12345"
    assert float(value) == 0.1234515
    assert value < 0.2 and value >= Fraction("0.123451")
    for question in (lambda: value.evalf(10), lambda: value.enclosure(10), lambda: value == 0.1234515):
        with pytest.raises(xr.Undecided):
            question()


def test_rounding_is_directed_and_correct():
    value = xr.Value(Fraction(2, 3))
    assert [str(value.rounded(3, way)) for way in ("down", "nearest", "up")] == ["0.666", "0.667", "0.667"]
    assert xr.Value("0.99996").decimal(4) == "1.000"
    assert f"{xr.Value(2).sqrt():.20f}" == "1.41421356237309504880"


def test_long_numbers_print_and_pickle():
    value = xr.Value(Fraction(3**20000, 2**31700))
    assert len(value.text()) > 19000 and len(str(value)) < 120 and len(value.log().latex()) > 19000
    assert pickle.loads(pickle.dumps(value.log())) == value.log()
    assert float(xr.Value(10**400)) == math.inf


@pytest.mark.parametrize("undefined", [lambda: xr.Value(0).log(), lambda: 1 / xr.Value(0), lambda: xr.Value(-2).sqrt()])
def test_undefined_numbers(undefined):
    with pytest.raises(xr.Undefined):
        undefined()


@given(st.lists(st.integers(1, 10**6), max_size=8))
def test_a_coprime_base_rebuilds_its_numbers(numbers):
    base = coprime_base(numbers)
    assert all(math.gcd(a, b) == 1 for a in base for b in base if a < b) and len(set(base)) == len(base)
    assert [math.prod(map(pow, base, exponents(number, base))) for number in numbers] == numbers


@given(st.fractions(max_denominator=2000), st.integers(-2, 4))
def test_rounding_to_places_agrees_with_fractions(number, places):
    scale = Fraction(10) ** places
    for way, rule in {"down": math.floor, "up": math.ceil, "nearest": round}.items():
        assert xr.Value(number).rounded(rounding=way, places=places) == rule(number * scale) / scale


def test_a_long_product_and_numbers_of_other_libraries():
    assert math.prod(xr.Value(n).log() for n in range(3, 2000)) > mpmath.mpf(1)
    assert int(-xr.Value(5).sqrt()) == -2


@given(st.integers(1, 1000), st.integers(1, 5000), st.sampled_from([0, 1, -1, 3, 30, -30, 10**6]))
def test_a_long_decimal_snaps_exactly_when_it_is_close(denominator, numerator, offset):
    simple = Fraction(numerator, denominator)
    spelled = xr.Value(simple * (1 + Fraction(offset, 10**15))).rounded(19)
    assert read_number(FileText(spelled)) == (simple if abs(offset) < 10 else Fraction(spelled))


def test_a_narrow_enclosure_of_a_tie_still_has_digits():
    tie = xr.Value.between(Fraction(1, 8) - Fraction(1, 10**20), Fraction(1, 8) + Fraction(1, 10**20))
    assert tie.evalf(2) == 0.125


def test_a_sum_that_grows_term_by_term_stays_shallow_and_exact():
    terms = [xr.Value(k).sqrt() for k in range(30_000)]
    assert sum(terms).decimal(25) == xr.Value.sum(terms).decimal(25)
    assert sum(terms[:100]).exact == sum(term.exact for term in terms[:100])
    assert sum(terms[:100]) == sum(reversed(terms[:100]))


def test_the_float_of_a_fraction_is_the_nearest():
    source = random.Random(0)
    for bits in (10, 53, 54, 55, 200, 1030):
        for _ in range(200):
            number = Fraction(
                source.getrandbits(bits) - 2**bits // 2, source.choice([2**20, 1 + source.getrandbits(70) + 2**20])
            )
            assert float(xr.Value(number)) == float(number)


@pytest.mark.parametrize("nudge", [-1, 0, 1])
@pytest.mark.parametrize("middle", [1 + Fraction(1, 2**53), 1 + Fraction(3, 2**53), 1 - Fraction(1, 2**54)])
def test_a_fraction_close_to_halfway_becomes_the_nearest_float(middle, nudge):
    assert float(xr.Value(near := middle + Fraction(nudge, 2**200))) == float(near)


@pytest.mark.parametrize("power", [2, 3, 10])
def test_powers_of_an_enclosure_around_zero(power):
    low, high = (xr.Value.between("-1/100", "1/100") ** power + 1).bounds()
    assert 0.999 < low <= 1 + min(0, Fraction(-1, 100) ** power) and 1 + Fraction(1, 100) ** power <= high < 1.001


def test_a_loss_that_is_a_square_of_nearly_nothing():
    H = xr.FiniteClass([[1], [0]])
    learner = xr.learners.ewa(H, 20, loss="square")
    fine, rough = (xr.learner_regret(learner, H, 12, loss="square", digits=digits).value for digits in (25, 12))
    assert fine.decimal(12) == rough.decimal(12)
