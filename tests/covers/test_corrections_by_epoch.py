"""The corrections of a cover by epochs: one number for all epochs, or one for each."""

import numpy as np

import exactreg as xr


def size(corrections):
    return len(xr.covers.by_epochs(xr.classes.thresholds(2), 3, 0, corrections))


def test_text_is_one_number_and_not_its_digits():
    assert size("10") == size(10) != size([1, 0])


def test_an_array_has_a_number_for_each_epoch():
    assert size(np.array([1, 0])) == size([1, 0])
