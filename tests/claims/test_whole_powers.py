"""An unknown under a whole power, whose base may be negative."""

import pytest

import exactreg as xr


def solved(claim):
    return xr.verify(claim, classes="cube:1", horizons=1, unknown="c")


@pytest.mark.parametrize(
    ("claim", "ends"),
    [
        ("(c - 2)^2 <= T", {">=": 1, "<=": 3}),
        ("c^2 - 4*c + 4 <= T", {">=": 1, "<=": 3}),
        ("(1 - c)^4 < 16*T", {">": -1, "<": 3}),
        ("c^3 <= -8*T", {"<=": -2}),
        ("(c + 1)^3 >= -T", {">=": -2}),
        ("(c - 2)^2 >= -T", {}),
        ("c^2 >= 4*T", {">=": 2}),
    ],
)
def test_the_whole_range(claim, ends):
    result = solved(claim)
    assert result.holds and {end.relation: end.value for end in result.constants} == ends


def test_no_value_and_no_interval():
    assert solved("(c - 2)^2 < 1 - T").holds is False
    with pytest.raises(xr.InvalidInput, match="one interval"):
        solved("(c - 2)^2 >= T")
