"""Where products of high powers cross, against flint's own factoring and its certified complex roots."""

import random
from fractions import Fraction
from math import comb, prod

import pytest
from flint import arb, ctx, fmpq, fmpq_poly

import exactreg as xr
from exactreg.numbers.algebraic import Root, between
from exactreg.numbers.crossings import _is_plainly_irreducible, crossings

X = fmpq_poly([0, 1])
BASES = [
    X,
    1 - X,
    1 + X,
    1 - 2 * X,
    1 + 2 * X,
    X * X,
    1 - X * X,
    X * X - 2,
    X * X + X + 1,
    (3 * X - 1) / 4,
    X**3 - X + 1,
]


def check(p, q, low, high, suspects=()):
    found = crossings(p, q, Root.rational(fmpq(low)), Root.rational(fmpq(high)), suspects)
    expected = []
    with ctx.workprec(400):
        for factor, _ in (p - q).factor()[1]:
            real = sorted(root.real for root, _ in factor.numer().complex_roots() if root.imag == 0)
            monic = factor / factor.leading_coefficient()
            expected += [(x, monic, index) for index, x in enumerate(real) if low < x < high]
        expected.sort(key=lambda root: root[0])
        assert [(root.polynomial, root._index) for root in found] == [root[1:] for root in expected]
        for root, (x, *_) in zip(found, expected):
            for _ in range(8):
                assert arb(root.low).union(arb(root.high)).overlaps(x)
                root.refine()


@pytest.mark.parametrize("seed", range(40))
def test_random_products(seed):
    draw = random.Random(seed)
    times = draw.choice([1, 1, 2, 3])
    p, q = (prod(base ** (draw.randint(8, 24) // times) for base in draw.sample(BASES, 2)) ** times for _ in "pq")
    check(p * draw.choice([1, 1, -1, 7]), q, *draw.choice([(0, 1), (-3, 3), (-1, 0)]), draw.sample(BASES, 2))


@pytest.mark.parametrize(
    ("p", "q"),
    [
        ((X * X * (4 - X * X)) ** 21, fmpq_poly(4**21)),  # they touch at an irrational turn
        ((4 * X * (1 - X)) ** 31, fmpq_poly(1)),  # and at a rational one
        (2 * X**50, X**50),
        ((X * X - 2) ** 20 * X**30, (X * X - 2) ** 25),
        (X**50, fmpq_poly()),
    ],
)
def test_touching_and_shared_roots(p, q):
    check(p, q, -3, 3)


def test_a_product_is_never_taken_for_irreducible():
    draw = random.Random(0)
    parts = [fmpq_poly([draw.randint(-9, 9) for _ in range(draw.randint(1, 9))] + [35]) for _ in range(40)]
    assert not any(_is_plainly_irreducible(p * q) for p in parts for q in parts[:5])
    assert _is_plainly_irreducible(X**20 - X - 1)


def test_a_root_that_is_very_near_an_end():
    tiny = fmpq(1, 2**2001)
    point = between(Root.rational(fmpq(0)), Root(X * X - tiny, 1, fmpq(0), fmpq(1)))
    assert point > 0 and point**2 < tiny


def test_a_long_shtarkov_sum():
    H, T = xr.FiniteClass([["1/2 - e"], ["1/2 + e"], ["e^2"]], parameter="e = 0..1/2"), 45
    for left, right, polynomial in xr.shtarkov_sum(H, {0: T}).piecewise.pieces:
        point = between(left, right)
        e, value = Fraction(str(point)), Fraction(str(polynomial(point)))
        cells = Fraction(1, 2) - e, Fraction(1, 2) + e, e * e
        assert value == sum(comb(T, k) * max(p**k * (1 - p) ** (T - k) for p in cells) for k in range(T + 1))
