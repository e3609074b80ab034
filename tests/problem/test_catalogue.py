"""Each class of the catalogue against its definition."""

import gzip
import pickle
from collections import Counter
from fractions import Fraction as F
from itertools import combinations, pairwise, permutations, product
from math import comb
from random import Random

import networkx as nx
import numpy as np
import pytest

import exactreg as xr
from exactreg.problem.classes.entries import CATALOGUE, classes_named, is_entry, usage

C = xr.classes


def cube_points(d):
    return list(product((0, 1), repeat=d))


def table(holds, parameters, points):
    return {tuple(int(holds(parameter, x)) for x in points) for parameter in parameters}


@pytest.mark.parametrize("d", [1, 2, 3])
def test_classes_on_the_cube(d):
    points = cube_points(d)

    def dot(w, x):
        return sum(a * b for a, b in zip(w, x))

    weights = product(range(-7, 8), repeat=d + 1)
    assert set(C.halfspaces(d).rows) == table(lambda w, x: dot(w, x) >= w[-1], weights, points)
    assert set(C.parities(d).rows) == table(lambda w, x: dot(w, x) % 2, points, points)
    allowed = product([(), (0,), (1,), (0, 1)], repeat=d)
    assert set(C.conjunctions(d).rows) == table(lambda w, x: all(b in a for a, b in zip(w, x)), allowed, points)
    assert set(C.monotone_conjunctions(d).rows) == table(lambda w, x: dot(w, x) == sum(w), points, points)
    below = [(i, j) for i, j in combinations(range(2**d), 2) if dot(points[i], points[j]) == sum(points[i])]
    assert set(C.monotone_functions(d).rows) == {f for f in cube_points(2**d) if all(f[i] <= f[j] for i, j in below)}


def test_known_counts():
    assert [len(C.halfspaces(d)) for d in range(1, 6)] == [4, 14, 104, 1882, 94572]
    assert [len(C.monotone_functions(d)) for d in range(1, 6)] == [3, 6, 20, 168, 7581]
    assert [len(C.all_binary(n)) for n in range(1, 6)] == [2, 5, 21, 401, 1228157]


@pytest.mark.parametrize(("n", "d"), [(1, 1), (1, 3), (4, 1), (3, 2), (2, 3)])
def test_rectangles_and_product_thresholds(n, d):
    boxes, grid = product(product(range(-1, n), repeat=2), repeat=d), list(product(range(n), repeat=d))
    assert set(C.rectangles(n, d).rows) == table(lambda w, x: all(a <= c <= b for (a, b), c in zip(w, x)), boxes, grid)
    cuts, lines = product(range(n + 1), repeat=d), list(product(range(d), range(n)))
    assert set(C.product_thresholds(n, d).rows) == table(lambda a, x: x[1] >= a[x[0]], cuts, lines)


@pytest.mark.parametrize(("n", "steps"), [(1, 3), (2, 1), (3, 4), (4, 3), (4, 5)])
def test_grids(n, steps):
    functions = list(product([F(k, steps) for k in range(steps + 1)], repeat=n))
    for constant in (0, F(1, 2), 1, 2, 100):
        pairs = [(i, j, constant * F(j - i, n - 1)) for i, j in combinations(range(n), 2)]
        expected = [f for f in functions if all(abs(f[i] - f[j]) <= bound for i, j, bound in pairs)]
        assert list(C.lipschitz_grid(n, steps, constant).rows) == expected
    assert list(C.monotone_grid(n, steps).rows) == [f for f in functions if all(a <= b for a, b in pairwise(f))]
    assert C.bernoulli_grid(steps).rows == tuple((F(k, steps),) for k in range(steps + 1))


def test_random_classes_follow_their_seed_and_their_law():
    for make in (C.random_binary, C.random_real, C.random_labels):
        assert make(30, 20, seed=4) == make(30, 20, seed=4) != make(30, 20, seed=5)
    assert C.random_binary(400, 250, "1/10").codes.mean() == pytest.approx(0.1, abs=0.005)
    assert C.random_binary(5, 3, 0).rows == ((0, 0, 0),)
    assert C.random_binary(5, 3, 1).rows == ((1, 1, 1),)
    assert C.random_real(40, 40, steps=4).palette == tuple(F(k, 4) for k in range(5))
    assert set(C.random_labels(40, 40, labels=5).codes.flat) == set(range(5))


def test_a_seed_names_the_same_class_for_ever():
    assert C.random_binary(2, 5, seed=0).rows == ((1, 0, 0, 1, 0), (0, 0, 0, 0, 0))


def orbit(rows, n):
    return {
        frozenset(tuple(row[x] ^ flip for x, flip in zip(order, flips)) for row in rows)
        for order in permutations(range(n))
        for flips in cube_points(n)
    }


@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_the_orbits_of_all_binary_partition_the_classes(n):
    orbits = [orbit(H.codes.tolist(), n) for H in C.all_binary(n)]
    assert sum(map(len, orbits)) == len(set().union(*orbits)) == 2**2**n - 1
    sizes = [len(H) for H in C.all_binary(n)]
    assert sizes == sorted(sizes)


def test_all_binary_on_five_points():
    listed = C.all_binary(5)
    small = [H.codes.tolist() for H in listed[:100] if len(H) <= 4]
    covered = Counter(len(rows) for rows in set().union(*(orbit(rows, 5) for rows in small)))
    assert covered == {size: comb(32, size) for size in range(1, 5)}
    assert len(listed[-1]) == 32
    part = listed[600_000:600_100]
    assert len(pickle.dumps(part)) < 2000
    assert list(pickle.loads(pickle.dumps(part))) == [listed[place] for place in range(600_000, 600_100)]
    assert part[3].title == "all_binary(5)[600003]"


@pytest.mark.parametrize("directed", [False, True])
def test_neighborhoods(directed):
    graph = nx.gnp_random_graph(19, 0.2, seed=1, directed=directed)
    rows = [[int(u == v or graph.has_edge(u, v)) for v in range(19)] for u in range(19)]
    assert C.neighborhoods(graph) == xr.FiniteClass(rows)
    shuffled = type(graph)()
    shuffled.add_nodes_from(Random(1).sample(range(19), 19))
    shuffled.add_edges_from(graph.edges)
    assert C.neighborhoods(shuffled) == xr.FiniteClass(rows)


@pytest.mark.parametrize(
    "text",
    [
        "10 2\n2 7\n7 30\n",
        "# a path\r\n% of four\r\n\r\n10\t2\r\n2\t10\r\n7\t2 # twice\r\n30\t7\r\n7\t7",
        "\ufeff10, 2, 0.5\n2,7,1\n7,30,2\n",
        "10 2 {}\n2 7 {'weight': 3, 'a': 1}\n7 30 {}\n",
    ],
)
def test_edge_lists(tmp_path, text):
    (tmp_path / "a,b.txt").write_bytes(text.encode())
    (tmp_path / "edges.txt.gz").write_bytes(gzip.compress(text.encode()))
    expected = xr.FiniteClass([[1, 1, 1, 0], [1, 1, 0, 1], [1, 0, 1, 0], [0, 1, 0, 1]], contexts=[2, 7, 10, 30])
    assert C.neighborhoods(tmp_path / "edges.txt.gz") == expected
    assert classes_named(f"neighborhoods:{tmp_path / 'a,b.txt'}") == [expected]


def test_an_edge_list_of_names(tmp_path):
    (tmp_path / "edges.csv").write_text("New York,Oslo\nOslo,Lima\n")
    assert C.neighborhoods(tmp_path / "edges.csv") == C.neighborhoods(nx.path_graph(["New York", "Oslo", "Lima"]))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"# nothing\n", "no vertices"),
        ("a.txt", b"0 1\n2\n", "row 2 has 1 cell,"),
        ("a.txt", b"0 1 2 3\n1 2\n", "row 2 has 2 cells"),
        ("a.txt", b"0 1\n\0\xfe", "UTF-8"),
        ("a.gz", gzip.compress(b"0 1\n")[:-9], "cannot read"),
    ],
    ids=range(5),
)
def test_bad_edge_lists(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(xr.InvalidInput, match=message):
        C.neighborhoods(tmp_path / name)


def test_a_large_graph_is_built_in_bits():
    with xr.limits(memory="100MB"):
        assert len(C.neighborhoods(nx.cycle_graph(12_000))) == 12_000


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (C.random_real(5, 3, 4, seed=1), C.random_real(4, 3, 3, seed=2)),
        (C.thresholds(3), C.random_real(4, 3, 2)),
        (C.random_labels(5, 3), C.smoothing(C.random_labels(4, 3, seed=1), "1/2")),
        (C.singletons(3), C.singletons(3).subclass([])),
    ],
)
def test_operations(first, second):
    assert list(C.product(first, second).rows) == [f + g for f in first.rows for g in second.rows]
    assert list(C.union(first, second).rows) == list(dict.fromkeys(first.rows + second.rows))
    assert list(C.dual(first).rows) == list(dict.fromkeys(zip(*first.rows)))
    assert set(C.restriction(first, [2, 0]).rows) == {(f[2], f[0]) for f in first.rows}
    larger = {tuple(map(max, f, g)) for f in first.rows for g in second.rows}
    assert set(C.composition(max, [first, second]).rows) == larger


def test_composition_with_parameters():
    first, second, thetas = C.thresholds(3), C.singletons(3), [F(0), F(1, 3), F(1, 2)]
    mixed = C.composition(lambda a, b, theta: theta * a + (1 - theta) * b, [first, second], thetas)
    assert set(mixed.rows) == {
        tuple(t * a + (1 - t) * b for a, b in zip(f, g)) for t in thetas for f in first.rows for g in second.rows
    }


def test_smoothing():
    assert C.smoothing(xr.FiniteClass.from_labels([[2]]), "1/2").rows == (((F(1, 5), F(1, 5), F(3, 5)),),)
    assert C.smoothing(C.thresholds(3), 0) == C.thresholds(3)


def test_operations_keep_names():
    H = xr.FiniteClass([[0, 1], [1, 1]], contexts=["a", "b"], names=["f", "g"])
    assert (C.dual(H).contexts, C.dual(H).names) == (("f", "g"), ("a", "b"))
    assert C.product(H, C.cube(1)).contexts == ("0:a", "0:b", "1:0")
    assert C.restriction(H, ["b"]).contexts == ("b",)
    assert C.union(H, H).names == C.smoothing(H, 1).names == ("f", "g")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: C.union(C.cube(2), C.cube(3)), "same contexts"),
        (lambda: C.product(C.cube(2), C.random_labels(2, 2)), "number of labels"),
        (lambda: C.product(), "one class or more"),
        (lambda: C.dual([[0, 1]]), "a finite class is needed"),
        (lambda: C.restriction(C.cube(2), [1, 1]), "repeated"),
        (lambda: C.restriction(C.cube(2), [2]), "no context"),
        (lambda: C.smoothing(C.cube(2), -1), "at least 0"),
        (lambda: C.composition(lambda a, b: a + b, [C.cube(1)] * 2), "outside"),
        (lambda: C.composition(max, [C.cube(1)], []), "empty"),
        (lambda: C.neighborhoods(3), "networkx graph"),
        (lambda: C.neighborhoods("no such file"), "No such file"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(xr.InvalidInput, match=message):
        call()


def test_entries():
    assert classes_named("experts:3") == [C.experts(3)]
    assert classes_named("experts:2..5") == [C.experts(k) for k in (2, 3, 4, 5)]
    assert classes_named("rectangles:3, 2") == [C.rectangles(3, 2)]
    assert classes_named("random_binary:20,8,1/4,seed=1..2") == [C.random_binary(20, 8, 0.25, seed) for seed in (1, 2)]
    assert list(classes_named("all_binary:2..3")) == [*C.all_binary(2), *C.all_binary(3)]


@pytest.mark.parametrize("name", sorted(set(CATALOGUE) - {"neighborhoods"}))
def test_every_entry_is_titled_and_refuses_a_huge_size(name):
    required = [argument for argument in usage(name).split(",") if "=" not in argument]
    assert classes_named(f"{name}:{','.join('2' * len(required))}")[0].title.startswith(f"{name}(2")
    for size in (10**12, 10**30):
        with pytest.raises(xr.TooLarge):
            classes_named(f"{name}:{','.join([str(size)] * len(required))}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("expert:3", "did you mean experts"),
        ("experts", "the form is experts:k"),
        ("experts:3,4", "the form is experts:k"),
        ("experts:three", "whole number"),
        ("experts:5..2", "empty"),
        ("random_binary:3,3,sed=1", "seed=0"),
        ("random_binary:3,3,seed=1,seed=2", "twice"),
        ("random_binary:3,seed=1,3", "needs a name"),
        ("random_binary:3,3,2", "outside"),
        ("lipschitz_grid:3,3,-1", "at least 0"),
    ],
)
def test_bad_entries(text, message):
    assert is_entry(text)
    with pytest.raises(xr.InvalidInput, match=message):
        classes_named(text)


def test_a_range_is_limited():
    with pytest.raises(xr.TooLarge, match="limit"):
        classes_named("thresholds:1..999999999")
    with xr.limits(memory="1MB"), pytest.raises(xr.TooLarge, match="shorter range"):
        classes_named("thresholds:1..400")


def test_files_are_no_entries(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "experts").touch()
    assert not any(map(is_entry, ["experts", "class.csv", r"C:\class.csv", "runs/a:3.csv"]))


@pytest.mark.parametrize("steps", [5, 7, 10**18])
def test_a_random_real_class_is_the_same_draw_on_a_grid_of_any_size(steps):
    drawn = np.random.RandomState(4).randint(steps + 1, size=(2, 3), dtype=np.int64).tolist()
    assert [[p * steps for p in row] for row in xr.classes.random_real(2, 3, steps, seed=4).rows] == drawn
