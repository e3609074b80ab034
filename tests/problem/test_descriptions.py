"""Kernels, processes and parts of classes, in the forms in which users give them."""

import pytest

import exactreg as xr

P, noise = xr.processes, xr.noise


@pytest.mark.parametrize("name", ["0", "name:0"])
def test_a_name_of_digits_does_not_print_as_a_position(name):
    for process in (P.iid({name: 1}), P.explicit({(name, 1): 1}), P.markov({name: 1}, [{name: 1}, {0: 1}])):
        assert P.read_process(repr(process)) == process


def test_a_gap_lies_at_the_first_context_that_has_it():
    kernel = noise.by_context(["massart:0", "massart:1/4", "massart:1/4"])
    assert kernel == noise.by_context([noise.massart(level) for level in (0, "1/4", "1/4")])
    assert noise.gap(kernel, "l2", xr.classes.cube(3)).context == 1


def test_rows_may_be_a_tuple():
    assert xr.classes.cube(2).subclass((1, 0)).rows == ((0, 1), (0, 0))


@pytest.mark.parametrize("part", [{"rows": [9]}, {"columns": [2]}, {"columns": ["wet"]}])
def test_a_part_that_is_not_there_is_bad_input(part):
    with pytest.raises(xr.InvalidInput, match="positions in the table"):
        xr.classes.cube(2).subclass(**part)
