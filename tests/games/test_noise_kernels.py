import json
import math
import random
from fractions import Fraction as F
from itertools import product

import pytest
from test_noise_games import CONSTANTS, random_law

import exactreg as xr

noise = xr.noise


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: noise.fixed([[0.5, 0.4], [0, 1]]), "row of label 0 add up to '9/10', not 1"),
        (lambda: noise.polytope([[[1, 0]], [[0, 0, 1]]]), "same observations"),
        (lambda: noise.fixed([[1], [1]]), "two observations or more"),
        (lambda: noise.massart(2), "outside"),
        (lambda: noise.tsybakov(1, "1/2"), "raise A"),
        (lambda: noise.kernel_named("masart:1/5"), "did you mean massart"),
        (lambda: noise.kernel_named("massart"), "massart:ETA"),
        (lambda: noise.kernel_named("fixed:1"), "json"),
        (lambda: xr.minimax_risk(CONSTANTS, 2, noise.randomized_response(0, 3)), "does not fit the class"),
        (lambda: xr.minimax_risk(xr.classes.cube(2), 2, noise.by_context([noise.massart(0)])), "no noise for"),
        (lambda: xr.minimax_risk(CONSTANTS, 2, noise.by_context({"wet": noise.massart(0)})), "does not fit"),
        (lambda: xr.minimax_risk(xr.FiniteClass([[0.5]]), 2, noise.massart(0)), "deterministic class"),
        (lambda: xr.minimax_risk(CONSTANTS, 2, 0.2), "noise kernel is needed"),
        (lambda: noise.gap(noise.tsybakov(2, "1/2"), "l2", CONSTANTS), "has no gap"),
        (lambda: noise.gap(noise.massart(0), "kl"), "the divergence is one of"),
    ],
)
def test_bad_input(work, message):
    with pytest.raises(xr.InvalidInput, match=message):
        work()


def test_a_kernel_from_a_file(tmp_path):
    parts = {"dry": "massart:0.1", "wet": {"kernel": "fixed", "matrix": [[0.75, "1/4"], [0, 1]]}}
    (path := tmp_path / "k.json").write_text(json.dumps({"kernel": "by_context", "kernels": parts}))
    expected = noise.by_context({"dry": noise.massart("1/10"), "wet": noise.fixed([["3/4", "1/4"], [0, 1]])})
    assert noise.kernel_named(str(path)) == expected
    found = noise.gap(expected, "total_variation", xr.FiniteClass([[0, 1]], contexts=["dry", "wet"]))
    assert (found.value, found.context) == (F(3, 4), "wet")


@pytest.mark.parametrize("seed", range(4))
def test_divergences_match_their_formulas(seed):
    generator = random.Random(seed)
    p, q = random_law(generator, 4), [(1 + 4 * share) / 8 for share in random_law(generator, 4)]
    pairs = list(zip(map(float, p), map(float, q)))
    assert float(noise.kl(p, q)) == pytest.approx(sum(a * math.log(a / b) for a, b in pairs if a))
    assert float(noise.hellinger(p, q)) == pytest.approx(sum((a**0.5 - b**0.5) ** 2 for a, b in pairs))
    for alpha in (0, 0.5, 3):
        expected = math.log(sum(a**alpha * b ** (1 - alpha) for a, b in pairs if a)) / (alpha - 1)
        assert float(noise.renyi(p, q, alpha)) == pytest.approx(expected)
    assert noise.l2(p, q) <= 2 * noise.total_variation(p, q) ** 2 <= 2 * noise.hellinger(p, q)
    assert noise.renyi(p, q, 3) <= noise.renyi(p, q, math.inf)


def test_infinite_divergences():
    assert (
        noise.kl("1/2", 0).is_infinite and noise.renyi("1/2", 0, 2).is_infinite and noise.renyi(0, 1, 0.5).is_infinite
    )
    assert noise.renyi("1/2", 0, "1/2") == xr.Value(2).log()


def mixtures(laws, steps=8):
    for weights in product(range(steps + 1), repeat=len(laws)):
        if sum(weights) == steps:
            yield [sum(w * p for w, p in zip(weights, column)) / steps for column in zip(*laws)]


FORMULAS = {
    "l2": lambda p, q: sum((a - b) ** 2 for a, b in zip(p, q)),
    "total_variation": lambda p, q: sum(abs(a - b) for a, b in zip(p, q)) / 2,
    "hellinger": lambda p, q: sum((a**0.5 - b**0.5) ** 2 for a, b in zip(p, q)),
}


@pytest.mark.parametrize("seed", range(14))
def test_no_mixtures_are_nearer_than_the_witness(seed):
    generator = random.Random(seed)
    first, second = ([random_law(generator, 3 + seed % 2) for _ in range(count)] for count in (2, 2 + seed % 3 // 2))
    grids = [[list(map(float, law)) for law in mixtures(laws)] for laws in (first, second)]
    for name, formula in FORMULAS.items():
        found = noise.distance(first, second, name)
        assert found.value.enclosure(15)
        assert float(found.value) == pytest.approx(float(formula(*found.witness)), abs=1e-12)
        assert float(found.value) <= min(formula(p, q) for p, q in product(*grids)) + 1e-12
        for law, laws in zip(found.witness, (first, second)):
            assert xr.best_test(law, laws).value == 1  # it lies in its set
    test = xr.best_test(first, second)
    assert test.value == 1 - noise.distance(first, second, "total_variation").value
    decide = [test.witness[z,] for z in range(len(first[0]))]
    means = [[sum(p * d for p, d in zip(law, decide)) for law in laws] for laws in (first, second)]
    assert max(means[0]) + 1 - min(means[1]) == test.value
    test = xr.best_test(first, second, 3)
    assert test.le_cam <= test.value <= test.le_cam_birge


def test_a_hellinger_distance_inside_a_face_is_enclosed_to_any_digits():
    # The nearest law is the midpoint's image under q -> q restricted to the face, so the affinity is sqrt(1/2).
    found = noise.distance([[1, 0, 0], [0, 1, 0]], ["1/10", "2/5", "1/2"], "hellinger", digits=40).value
    assert found.decimal(40) == (2 - xr.Value(2).sqrt()).decimal(40)


def test_many_laws_give_the_hellinger_distance_of_their_corners():
    generator, corners = random.Random(0), ([[1, 0, 0], [0, 1, 0]], [[F(1, 10), F(2, 5), F(1, 2)], [0, 0, 1]])
    shares = [F(generator.randint(1, 99), 100) for _ in range(40)]
    first, second = ([[s * a + (1 - s) * b for a, b in zip(*ends)] for s in shares] + ends for ends in corners)
    found = noise.distance(first, second, "hellinger", digits=30).value
    assert found.decimal(30) == (2 - xr.Value(2).sqrt()).decimal(30)


def test_gaps_in_closed_form():
    assert noise.gap(noise.massart("1/5"), "l2").value == F(18, 25)
    assert noise.gap(noise.massart("3/5"), "hellinger").value == 0
    exact = noise.gap(noise.randomized_response("1/2", 3), "hellinger").value
    assert exact == 2 * (xr.Value("2/3").sqrt() - xr.Value("1/6").sqrt()) ** 2
    centres = [["3/5", "3/10", "1/10"], ["1/10", "1/5", "7/10"]]
    assert noise.gap(noise.total_variation_ball(centres, "1/8"), "total_variation").value == F(3, 5) - F(1, 4)


def test_a_ball_holds_exactly_the_laws_within_its_radius():
    centre = [F(1, 2), F(3, 8), F(1, 8), F(0)]
    ball = noise.total_variation_ball([centre, centre], "1/4").channel[0]
    for law in mixtures([[F(i == j) for j in range(4)] for i in range(4)], 4):
        excess = max(0, FORMULAS["total_variation"](law, centre) - F(1, 4))
        assert noise.distance(law, ball, "total_variation").value == excess


def test_fano_is_below_the_best_guess():
    laws = [[F(1 + 2 * (y == z), 10) for z in range(8)] for y in range(8)]
    guess = xr.best_guess(laws)
    assert guess.value == F(7, 10) and guess.witness == tuple(range(8))
    assert guess.information == noise.kl(laws[0], [F(1, 8)] * 8)
    assert F(1, 2) < guess.fano < guess.value
