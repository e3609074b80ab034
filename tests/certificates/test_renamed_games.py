"""A game that is solved under another name is proved under its own."""

import pytest

import exactreg as xr

LINE = xr.classes.thresholds(7)


@pytest.mark.parametrize(
    ("hypotheses", "loss"),
    [
        (LINE, xr.Loss([[0, 1], [1, 0]])),
        (LINE, xr.Loss([[0, 2], [2, 0]])),
        (xr.classes.smoothing(LINE, "1/8"), "absolute"),
        (xr.FiniteClass.from_labels(LINE.rows, labels=3), "absolute"),
    ],
)
def test_a_searched_game(hypotheses, loss, tmp_path):
    solution = xr.minimax_regret(hypotheses, 4, loss=loss, method="search")
    xr.write_certificate(solution, tmp_path / "proof.json")
    assert f"exactly {solution.value}:" in xr.check_certificate(tmp_path / "proof.json")
