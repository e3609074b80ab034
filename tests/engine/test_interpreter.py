"""Python's run of a kernel leaves the same arrays as its machine code, cell by cell."""

import math
import random
from fractions import Fraction
from importlib import import_module

import numpy as np
import pytest

import exactreg as xr
from exactreg.engine.arithmetic.fixed_kernels import max_of_sums
from exactreg.engine.compiled import Kernel
from exactreg.engine.graphs.lattice_kernels import rehash
from exactreg.engine.graphs.ranked import _small_counting
from exactreg.engine.graphs.ranked_kernels import tie_patterns
from exactreg.engine.interpreter import MODULES, Interpreter, NeedsMachineCode, Source

C = xr.classes


def random_class(rows, columns, denominator, seed=0):
    draw = random.Random(seed).randint
    return xr.FiniteClass([[Fraction(draw(0, denominator), denominator) for _ in range(columns)] for _ in range(rows)])


def play_games():
    three_labels = xr.FiniteClass.from_labels([[0, 1], [1, 2], [2, 0], [2, 2]])
    classes = [C.intervals(4), three_labels, *(random_class(3, 2, d) for d in (10, 2**55 + 1, 10**30))]
    for hypotheses in classes:
        for loss in ("absolute", "log", "brier"):
            for digits in (None, 5):
                solution = xr.minimax_regret(hypotheses, 3, loss=loss, digits=digits, method="lattice")
                solution.learner().after(0, 1).predict(1)
    for hypotheses in (C.singletons(6), C.intervals(4), random_class(30, 5, 1)):
        xr.minimax_regret(hypotheses, 4, loss="absolute", method="lattice", reductions=xr.Reductions(eager=True))
    xr.minimax_regret(random_class(3, 2, 10), 8, loss="absolute")
    xr.minimax_regret(three_labels, 4, loss="deterministic-zero-one")
    xr.minimax_regret(C.thresholds(3), 4, loss=xr.Loss([[0, 3], [1, "1/3"]]))
    xr.minimax_regret(C.experts(2), 130, loss="absolute")
    xr.minimax_regret(C.experts(4), 9, loss="absolute").learner().after(3, 1).predict(2)
    xr.minimax_regret(C.thresholds(4), 9, loss="absolute").learner().after(3, 1).predict(2)
    for digits in (None, 5):
        fine = random_class(3, 2, 10**9)
        xr.minimax_regret(fine, 9, loss="log", method="counts", digits=digits)
        xr.fixed_design_regret(fine, {0: 9, 1: 8}, loss="log", method="types", digits=digits)
        xr.fixed_design_regret(fine, {0: 9, 1: 8}, loss="absolute", method="types", digits=digits)


def find_dimensions():
    for seed, (rows, columns) in enumerate([(12, 5), (63, 20), (200, 12), (400, 25), (150, 70)]):
        xr.littlestone_dimension(random_class(rows, columns, 1, seed)).witness  # noqa: B018
    for hypotheses in (C.thresholds(140), C.intervals(20)):
        search = xr.dimensions.TreeSearch(hypotheses)
        search.dimension(), search.dimension([0, 2, 5, 9]), search._grow("growing")
    xr.sequential_fat_shattering_dimension(random_class(40, 4, 10), "1/10")


def test_every_kernel_that_python_may_run_agrees_with_its_machine_code(monkeypatch):
    compared = set()

    def both(kernel, *arguments):
        copies = [given.copy() if isinstance(given, np.ndarray) else given for given in arguments]
        result = kernel.dispatcher(*arguments)
        if kernel.__module__ in MODULES:
            try:
                interpreted = Interpreter().run(kernel, copies, 300_000)
            except NeedsMachineCode:
                return result
            np.testing.assert_equal(interpreted, result, kernel.__name__)
            np.testing.assert_equal(copies, list(arguments), kernel.__name__)
            compared.add(kernel)
        return result

    monkeypatch.setattr(Kernel, "__call__", both)
    _small_counting.cache_clear()  # edges kept from an earlier test would spare their kernels a run
    with xr.limits(jobs=1):
        play_games()
        find_dimensions()
    tie_patterns(np.array([[math.comb(v + i, i + 1) for v in range(6)] for i in range(3)]), 4, *np.zeros((2, 9), int))
    kernels = {k for name in MODULES for k in vars(import_module(name)).values() if isinstance(k, Kernel)}
    assert [kernel.__name__ for kernel in kernels - compared] == []


def test_a_call_that_is_given_up_has_changed_nothing():
    after, targets, out = np.ones((1, 1), np.int64), np.zeros((900, 2), np.uint32), np.zeros((900, 1), np.int64)
    arguments = after, np.arange(901), targets, np.zeros((900, 2, 1), np.int64), 0, 0, out
    with pytest.raises(NeedsMachineCode):
        Interpreter().run(max_of_sums, arguments, 1600)
    assert not out.any()
    Interpreter().run(max_of_sums, arguments, 10_000)
    assert (out == 2).all()


def test_an_overflow_and_an_array_given_twice_are_left_to_the_machine():
    def double(row):
        row[0] *= 2

    with pytest.raises(NeedsMachineCode):
        Interpreter().run(Source(double), [np.array([2**62])], 1000)
    table = np.array([1, 0, 0, 0])
    with pytest.raises(NeedsMachineCode):
        Interpreter().run(rehash, [table[:1], table], 1000)
