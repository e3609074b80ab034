"""A claim on all_binary must get the verdict that it has on every table, or none."""

from contextlib import suppress
from itertools import product

import pytest

import exactreg as xr
from exactreg.problem.losses import read_loss
from exactreg.quantities.dependence import renamings_seen
from exactreg.quantities.instance import Instance, Workspace
from exactreg.quantities.quantity import Point
from exactreg.quantities.register import REGISTER


def last_cell(H, T):
    return int(H.codes[-1, -1])


def test_a_function_sees_the_renamings_of_four_contexts():
    def marked(H, T):
        return int(H.rows == ((1, 0, 1, 1), (0, 1, 1, 0)))

    assert xr.verify((marked, "==", 0), classes="all_binary:4", where="size == 2", invariant=False).holds is False
    assert xr.verify((last_cell, "<=", 1), classes="all_binary:4", where="size == 2").holds is True


def test_too_many_renamings_are_not_settled_and_the_summary_says_what_to_do():
    cube = xr.classes.all_binary(4)[-1:]
    result = xr.verify((last_cell, "<=", 1), classes=cube)
    assert result.holds is None and "invariant=True" in result.summary()
    assert xr.verify((last_cell, "<=", 1), classes=cube, invariant=True).holds is True
    assert xr.verify("size < 16", classes="all_binary:4", where=lambda H, T: len(H) == 1, invariant=False).holds is None


def test_a_function_that_no_renaming_changes_is_called_on_a_sample():
    calls = []
    with xr.limits(jobs=1):
        result = xr.verify((lambda H, T: calls.append(H) or len(H), ">=", "2^vc"), classes="all_binary:4")
    assert (result.holds, result.checked, result.sampled, len(calls)) == (True, 401, 401, 5 * 401)
    assert "invariant=False" in result.summary()


@pytest.mark.parametrize(
    "look", [last_cell, lambda H, T: int(H.codes.sum()), lambda H, T: int(H.codes[:, 0].std() > 0)]
)
def test_a_function_that_a_renaming_changes_is_found_out(look):
    tables = set()
    with xr.limits(jobs=1):
        mine = {"mine": lambda H, T: tables.add(H.rows) or look(H, T)}
        xr.verify("mine >= 0", classes="all_binary:4", where="size == 2", quantities=mine)
    assert len(tables) > 100


@pytest.mark.parametrize(
    ("invariant", "count"), [(None, 64), (False, 64), ("rows", 15), (["rows", "contexts", "labels"], 5), (True, 5)]
)
def test_only_the_kinds_that_are_not_declared_are_tried(invariant, count):
    tables = set()
    with xr.limits(jobs=1):
        xr.verify((lambda H, T: tables.add(H.rows) or 0, "==", 0), classes="all_binary:2", invariant=invariant)
    assert len(tables) == count


@pytest.mark.parametrize("invariant", ["columns", ["rows", 3], 1])
def test_a_wrong_declaration(invariant):
    with pytest.raises(xr.InvalidInput, match="invariant is True, False or some of rows"):
        xr.verify("vc >= 0", classes="cube:1", invariant=invariant)


ROWS = [(0, 0, 0), (0, 1, 1), (1, 1, 0), (1, 1, 1)]
RENAMED = {
    "rows": [ROWS[2:] + ROWS[:2], ROWS[::-1]],
    "contexts": [[row[1:] + row[:1] for row in ROWS]],
    "labels": [[(1 - a, b, c) for a, b, c in ROWS], [(a, 1 - b, 1 - c) for a, b, c in ROWS]],
}
SETTINGS = {
    "design": [[0, 0]],
    "process": [xr.processes.iid("uniform"), xr.processes.iid(["1/2", "1/2", 0])],
    "kernel": [xr.noise.massart("1/5"), xr.noise.fixed([["9/10", "1/10"], ["1/3", "2/3"]])],
}
LOSSES = [read_loss("absolute"), xr.Loss([[0, 1], [3, 0], [1, "1/4"]])]


def points_of(quantity):
    settings = {name: given + [None] * (name in quantity.follows) for name, given in SETTINGS.items()}
    settings = {name: given for name, given in settings.items() if name in quantity.settings}
    settings["loss"] = (
        [read_loss(quantity.losses[0])] if quantity.losses else LOSSES[: 1 + ("loss" in quantity.settings)]
    )
    return [Point(2, **dict(zip(settings, row))) for row in product(*settings.values())]


@pytest.mark.parametrize(
    "name", [name for name, q in REGISTER.items() if q.classes not in ("family", "game") and set(q.settings) - {"T"}]
)
def test_a_setting_sees_only_the_renamings_that_are_tried(name):
    quantity, compared = REGISTER[name], 0
    arguments = [{"alpha": "1/4", "eta": "1/2", "delta": "1/4"}.get(argument, 1) for argument in quantity.arguments]
    for point in points_of(quantity):
        unseen = [rows for kind in RENAMED.keys() - renamings_seen([quantity], [point]) for rows in RENAMED[kind]]
        values = []
        for rows in (ROWS, *unseen):
            with suppress(xr.InvalidInput, xr.TooLarge):
                instance = Instance(Workspace(xr.FiniteClass(rows), [point]), point)
                values.append(float(instance.quantity(quantity, *arguments)))
        assert values == pytest.approx(values[:1] * (1 + len(unseen)), abs=1e-9), point
        compared += len(values)
    assert compared
