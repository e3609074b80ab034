"""Ties that are proved without sympy, and numbers that only look like ties."""

import random
import subprocess
import sys
from itertools import pairwise

import pytest

from exactreg import Undefined, Value
from exactreg.numbers.cancelling import cancels

TIES = [
    ("log(4)", "2*log(2)"),
    ("sqrt(8)", "2*sqrt(2)"),
    ("log(8)/log(4)", "3/2"),
    ("sqrt(3*log(4)/2)", "sqrt(6)*sqrt(log(2)/2)"),
    ("1/sqrt(2*log(9))", "1/(2*sqrt(log(3)))"),
    ("(1 + sqrt(2))**2", "3 + sqrt(8)"),
    ("log(sqrt(12))", "log(2) + log(3)/2"),
    ("log(6)/(log(1/2) + log(1/3))", "-log(36)/(2*log(6))*log(6)/log(6)"),
    ("(log(1/3) - 1)**3*sqrt(pi)", "sqrt(4*pi)*(-1 - log(3))**3/2"),
    ("exp(2*log(10) + 1)", "100*exp(1/2)**2"),
    ("2**(log(15)/log(2))", "15"),
    ("4**sqrt(2)", "exp(sqrt(8)*log(2))"),
    ("log(1/2)**3", "-log(2)**3"),
]


@pytest.mark.parametrize(("left", "right"), TIES)
def test_a_tie_and_its_neighbour(left, right):
    assert Value(left) == Value(right)
    assert not cancels(Value(left) - Value(right) * (1 + Value(2) ** -900))
    assert not cancels(Value(left) + Value(right))


def test_the_usual_ties_load_no_sympy():
    usual = [tie for tie in TIES if "log(6)" not in tie[0]]
    check = f"import sys; from exactreg import Value as V; assert all(V(a) == V(b) for a, b in {usual})"
    subprocess.run([sys.executable, "-c", f"{check}; assert 'sympy' not in sys.modules"], check=True)


def test_what_cancels_is_zero():
    draw = random.Random(0)
    steps = [
        *(
            lambda a, b: a + b,
            lambda a, b: a - b,
            lambda a, b: a * b,
            lambda a, b: a / b,
            lambda a, b: Value(6) ** a.minimum(9),
            lambda a, _: a.minimum(9).exp(),
        ),
        *(lambda a, _: a.log(), lambda a, _: a.sqrt(), lambda a, _: a**2, lambda a, _: a**-3, lambda a, _: -a),
    ]

    def number(depth):
        if not depth:
            return Value(draw.choice([-2, 1, 2, 4, 6, "1/2", "2/3"]))
        try:
            return draw.choice(steps)(number(depth - 1), number(draw.randrange(depth)))
        except Undefined:
            return number(depth)

    values = sorted(
        (value for value in (number(3) for _ in range(1500)) if value.fmpq is None), key=lambda v: abs(float(v))
    )
    ties = [gap for a, b in pairwise(values) for gap in (a - b, a + b) if cancels(gap)]
    assert len(ties) > 100 and all(0 in gap.ball(500) for gap in ties)


def test_large_factors_count():
    large, other = 2**127 - 1, 2**89 - 1
    assert cancels(Value(12 * large).log() - Value(large).log() - Value(12).log())
    assert not cancels(Value(12 * large).log() - Value(12 * other).log())
    assert not cancels(Value(12 * large * other).log() - Value(12).log())
    assert Value(large * other).log() == Value(large).log() + Value(other).log()
