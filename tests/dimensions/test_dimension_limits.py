"""Limits, errors, and the machinery that only large searches reach."""

import pickle
import signal
import subprocess
import sys
import threading
from dataclasses import FrozenInstanceError, replace
from fractions import Fraction

import numpy as np
import pytest

import exactreg as xr
from exactreg import dimensions as dim
from exactreg.certificates.checker import check_witness
from exactreg.engine.bitsets import words as bitsets
from exactreg.engine.bitsets import workers as bitset_workers
from exactreg.resources import budget, spending


def binary(rows, columns, density=0.5):
    return xr.FiniteClass(np.random.default_rng(0).random((rows, columns)) < density)


def tenths(rows, columns):
    return xr.FiniteClass(np.random.default_rng(0).integers(11, size=(rows, columns)) / 10)


def check(hypotheses, witness):
    return check_witness([list(map(str, row)) for row in hypotheses.rows], witness)


def stop_at(count):
    """A budget that runs out at a given checkpoint, whatever the speed of the machine."""
    calls = iter(range(count))

    def report(*_):
        if next(calls, None) is None:
            raise xr.TooLarge("the test's limit ran out")

    return spending(replace(budget(), reporter=report))


SEARCHES = {
    "vc": (dim.vc_dimension, binary(120, 20)),
    "littlestone": (dim.littlestone_dimension, binary(600, 24, 0.25)),
    "star": (dim.star_number, binary(60, 14)),
    "star-littlestone": (lambda H: dim.star_littlestone_dimension(H, 2), binary(60, 9)),
    "fat": (lambda H: dim.fat_shattering_dimension(H, 0.1), tenths(80, 5)),
    "pseudo": (dim.pseudo_dimension, tenths(50, 5)),
    "sequential-fat": (lambda H: dim.sequential_fat_shattering_dimension(H, 0.15), tenths(200, 6)),
    "growth": (lambda H: dim.growth_function(H, 6), binary(90, 14, 0.3)),
    "cover": (lambda H: dim.sequential_covering_number(H, 4), binary(40, 10, 0.2)),
    "randomized": (dim.randomized_littlestone_dimension, binary(40, 10, 0.2)),
}


@pytest.mark.parametrize("name", SEARCHES)
def test_wherever_a_search_is_stopped_its_bounds_and_witness_hold(name, monkeypatch):
    search, H = SEARCHES[name]
    truth, stopped = search(H).value, 0
    monkeypatch.setattr(bitset_workers, "_BRIEF_WORK", 100)
    for count in (0, 1, 2, 4, 7, 9, 12, 30):
        try:
            with stop_at(count):
                assert search(H).value == truth
        except xr.TooLarge as error:
            if error.lower is not None:  # else it stopped while reading the class
                stopped += 1
                assert error.lower <= truth <= error.upper
                assert str(error.to_json()["value"]) == str(error.lower)
                check(H, error.to_json())
    assert stopped


@pytest.mark.parametrize("name", SEARCHES)
@pytest.mark.parametrize("jobs", [1, 4])
def test_threads_agree_with_the_search_in_place(name, jobs, monkeypatch):
    search, H = SEARCHES[name]
    alone = search(H).to_json()
    monkeypatch.setattr(bitset_workers, "_BRIEF_WORK", 0)
    with xr.limits(jobs=jobs):
        shared = search(H).to_json()
    check(H, shared)
    assert shared["value"] == alone["value"]
    if name not in ("star", "star-littlestone", "growth"):
        assert shared == alone


@pytest.mark.parametrize("profile", [dim.fat_shattering_profile, dim.sequential_fat_shattering_profile])
def test_a_stopped_profile_is_enclosed(profile):
    H = tenths(60, 4)
    truth = profile(H)
    for count in (0, 10, 20, 30):
        with pytest.raises(xr.TooLarge) as caught, stop_at(count):
            profile(H)
        for alpha in (Fraction(k, 40) for k in range(1, 23)):
            lower, upper = (
                next((d for end, d in steps if alpha <= end), 0) for steps in (caught.value.lower, caught.value.upper)
            )
            assert lower <= truth.at(alpha) <= upper
        for step in caught.value.to_json()["steps"]:
            check(H, step)


@pytest.mark.parametrize(
    ("name", "shape"),
    [("vc", (900, 400)), ("littlestone", (30000, 300, 0.3)), ("star", (400, 150)), ("growth", (900, 300, 0.1)),
     ("randomized", (300, 60, 0.2))],
)  # fmt: skip
def test_a_time_limit_ends_a_hopeless_search(name, shape):
    search, small = SEARCHES[name]
    search(small)
    H, threads = binary(*shape), threading.active_count()
    with xr.limits(seconds=0.4):
        with pytest.raises(xr.TooLarge, match=r"time limit.*at least.*at most") as caught:
            search(H)
        assert caught.value.witness is not None
    assert 0 < caught.value.lower < caught.value.upper
    assert threading.active_count() == threads


@pytest.mark.skipif(sys.platform == "win32", reason="needs interval timers")
def test_ctrl_c_stops_the_workers():
    dim.star_number(binary(5, 5))
    H, threads = binary(400, 150), threading.active_count()
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), xr.limits(seconds=20):
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            dim.star_number(H)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert threading.active_count() == threads


@pytest.mark.parametrize(("name", "memory"), [("littlestone", "30kB"), ("randomized", "8kB"), ("cover", "8kB")])
def test_forgetting_changes_no_answer(name, memory):
    search, H = SEARCHES[name]
    with xr.limits(memory=memory):
        cramped = search(H).to_json()
    check(H, cramped)
    assert cramped["value"] == search(H).to_json()["value"]


def test_a_table_of_splits_beyond_the_memory_is_refused():
    H = xr.FiniteClass(np.random.default_rng(0).integers(10**4, size=(2000, 4)) / 10**4)
    with xr.limits(memory="1MB"), pytest.raises(xr.TooLarge, match="fewer distinct values"):
        dim.pseudo_dimension(H)


def test_subclasses_through_one_search():
    H, rng = binary(700, 30, 0.3), np.random.default_rng(1)
    search, stars = dim.TreeSearch(H), dim.StarSearch(H)
    for x in range(0, 24, 3):
        for mask in (H.codes[:, x] == 0, H.codes[:, x : x + 2].all(axis=1), rng.random(len(H)) < 0.1):
            rows = np.flatnonzero(mask).tolist()
            expected = dim.littlestone_dimension(H.subclass(mask)).value
            assert search.dimension(mask) == search.dimension(rows) == expected
            assert search.dimension(sum(1 << row for row in rows)) == expected
    assert stars.star(rows[:20]).value == dim.star_number(H.subclass(rows[:20])).value
    for bad in ([700], [-1], -1, 1 << 700, [0.5], "01", [True]):
        with pytest.raises(xr.InvalidInput, match="rows must be"):
            search.dimension(bad)


def test_trees_deeper_than_the_stack_of_python():
    limit = sys.getrecursionlimit()
    H = xr.classes.singletons(70)
    dim.randomized_littlestone_dimension(xr.classes.singletons(9)).to_json()
    frame, depth = sys._getframe(), 0
    while frame:
        frame, depth = frame.f_back, depth + 1
    sys.setrecursionlimit(depth + 50)
    try:
        found = dim.randomized_littlestone_dimension(H)
        nodes = found.to_json()["nodes"]
    finally:
        sys.setrecursionlimit(limit)
    assert found.value == 1 - Fraction(1, 2**69)
    assert len(nodes) == 139


def test_bits_are_extracted_alike_without_the_instruction():
    from numba import njit

    by_loop, native = njit(bitsets.extract.function), njit(lambda word, mask: bitsets.extract(word, mask))
    pairs = np.random.default_rng(0).integers(-(2**63), 2**63, size=(200, 2)).tolist()
    for word, mask in [*pairs, (-1, -1), (-1, 0), (-(2**63), -(2**63))]:
        chosen = [word >> place & 1 for place in range(64) if mask >> place & 1]
        expected = sum(bit << place for place, bit in enumerate(chosen))
        assert by_loop(word, mask) % 2**64 == native(word, mask) % 2**64 == expected


REAL, LABELS = xr.FiniteClass([[0.5]]), xr.FiniteClass.from_labels([[0], [2]])


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (dim.vc_dimension, [REAL], "pseudo_dimension"),
        (dim.vc_dimension, [LABELS], "littlestone_dimension"),
        (dim.vc_dimension, [[[0, 1]]], "FiniteClass"),
        (dim.star_number, [REAL], "pseudo_dimension"),
        (dim.littlestone_dimension, [REAL], "sequential_fat_shattering_dimension"),
        (dim.littlestone_dimension, [xr.FiniteClass([[(0.5, 0.5, 0)]])], "no dimension"),
        (dim.randomized_littlestone_dimension, [REAL], "sequential_fat_shattering_dimension"),
        (dim.pseudo_dimension, [LABELS], "littlestone_dimension"),
        (dim.fat_shattering_dimension, [REAL, 0], "pseudo_dimension"),
        (dim.sequential_fat_shattering_dimension, [REAL, -1], "positive"),
        (dim.sequential_fat_shattering_dimension, [REAL, None], "alpha"),
        (dim.star_littlestone_dimension, [binary(3, 3), -1], "scale"),
        (dim.growth_function, [LABELS, 1.5], "points"),
        (dim.sequential_covering_number, [LABELS, -1], "horizon"),
        (dim.realization_tree, [REAL, [0]], "deterministic"),
        (dim.one_inclusion_graph, [LABELS, [4]], "no context"),
    ],
)
def test_what_does_not_apply_names_the_remedy(function, arguments, message):
    with pytest.raises(xr.InvalidInput, match=message):
        function(*arguments)


@pytest.mark.parametrize("name", SEARCHES)
@pytest.mark.parametrize("width", [0, 3, 12])
def test_the_empty_class(name, width):
    found = SEARCHES[name][0](xr.FiniteClass(np.zeros((0, width))))
    assert found.value == (0 if name in ("growth", "cover") else -1)
    assert not found.witness
    assert "empty" in check_witness([], found.to_json())


def test_results_are_frozen_and_travel_between_processes():
    found = dim.littlestone_dimension(xr.classes.thresholds(3))
    with pytest.raises(FrozenInstanceError):
        found.value = 5
    found.to_json()["tree"].clear()
    assert pickle.loads(pickle.dumps(found)).to_json() == found.to_json() != {}
    with pytest.raises(xr.TooLarge) as caught, stop_at(1):
        dim.vc_dimension(xr.classes.cube(3))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.lower, error.upper, len(error.witness)) == (1, 3, 1)


def test_values_need_neither_networkx_nor_sympy():
    code = (
        "import sys, exactreg as xr, exactreg.dimensions as d; H = xr.classes.intervals(4)\n"
        "for f in d.vc_dimension, d.littlestone_dimension, d.star_number, d.randomized_littlestone_dimension: f(H)\n"
        "print({'networkx', 'sympy'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
