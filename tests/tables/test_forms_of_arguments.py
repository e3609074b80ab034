"""A table takes its columns, limits and designs in each of their forms."""

from fractions import Fraction

import numpy as np
import pytest

import exactreg as xr


@pytest.mark.parametrize("form", [np.array, iter, lambda texts: dict.fromkeys(texts).keys()])
def test_columns_from_any_iterable(form):
    table = xr.table(horizons=[3], columns=form(["T", "2*T"]))
    assert [cell.value for cell in table.rows[0].cells] == [3, 6]


def test_limits_from_an_array():
    assert "xmin=0, xmax=3" in xr.table(horizons=[1, 2], columns=["T"]).to_pgfplots(xlim=np.array([0, 3]))


@pytest.mark.parametrize("design", ["", []])
def test_an_empty_design_has_no_rounds(design):
    (row,) = xr.table(classes="cube:1", design=design, loss="absolute", columns=["fixed_design_regret"]).rows
    assert (row.horizon, row.cells[0].value) == (0, 0)


def test_real_labels_on_a_class_with_a_parameter():
    H = xr.FiniteClass([[0], ["p"]], parameter="p = 0..1")
    (cell,) = xr.table(classes=H, horizons=1, loss="absolute", columns=["real_label_regret"]).rows[0].cells
    assert cell.value.subs({H.parameter.symbol: Fraction(1, 4)}) == Fraction(1, 8)  # half the gap between the two
