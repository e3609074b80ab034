"""All the failures of a claim, the best value of an unknown, and constants that are still moving."""

import json
from fractions import Fraction

import pytest
import sympy
from click.testing import CliRunner

import exactreg as xr
from exactreg.cli import cli

TWO = {"classes": "experts:2", "horizons": "1..12", "loss": "absolute"}


def test_every_failure():
    result = xr.verify("regret <= sqrt(pi*T/8)", classes="experts:4", horizons="1..60", loss="absolute")
    assert [case.horizon for case in result.failures] == [2, 9] and result.failed == 2
    assert result.failures_in_short() == ["experts(4), T = 2, 9"]
    runs = xr.verify("0 > T >= 99", horizons="1..4, 7, 10..20 by 2, 31", parameters={"s": [1, 2]})
    assert runs.failures_in_short() == [f"s = {s}, T = 1..4, 7, 10..20 by 2, 31" for s in (1, 2)]


def test_failures_count_a_class_once_and_come_back_from_the_cache():
    expected = sum(len(hypotheses) > 2 for hypotheses in xr.classes.all_binary(4))
    for _ in range(2):
        assert len(xr.verify("size <= 2", classes="all_binary:4").failures) == expected
    assert xr.verify("consistent < 0", classes="all_binary:2", horizons=2).failed == len(xr.classes.all_binary(2))


def test_an_additive_unknown():
    result = xr.verify("regret <= sqrt(T/(2*pi)) + c", unknown="c", **TWO)
    best = result.best_constant
    assert (result.holds, best.relation, best.instance.horizon, best.is_moving) == (True, ">=", 1, False)
    assert best.value == xr.Value(sympy.Rational(1, 2) - 1 / sympy.sqrt(2 * sympy.pi))


@pytest.mark.parametrize(
    "claim",
    [
        "regret <= sqrt(c*T)",
        "regret < (T + 1)^c/3",
        "regret >= sqrt(T + c)/3",
        "sqrt(T)/c <= regret",
        "c*regret + c <= T - c",
        "regret <= -log2(1/(c + T))/4",
        "regret <= min(T/2, c*sqrt(T))",
        "regret >= max(1/2, 1 - exp(-c*T), 0)",
        "regret >= 2 - c^2/T",
        "regret >= log(c*T, 1/2) + 1",
        "sqrt(T)/2 - c <= regret <= sqrt(T)/3 + c",
    ],
)
def test_the_best_value_is_where_the_claim_turns(claim):
    best = xr.verify(claim, unknown="c", **TWO).best_constant
    inward = Fraction(1 if ">" in best.relation else -1, 10**9)
    verdicts = [xr.verify(claim, parameters={"c": best.value + shift}, **TWO).holds for shift in (inward, -inward)]
    assert verdicts[0] is True and verdicts[1] is not True


def test_ranges_ties_and_conflicts():
    def solved(claim):
        return xr.verify(claim, unknown="c", horizons="1..3")

    assert solved("T - 1 < c <= T + 2").summary() == "holds on all 3 instances if c > 2 and c <= 3"
    assert solved("c*T == 2*T").summary() == "holds on all 3 instances if c >= 2 and c <= 2"
    assert solved("T - 1 < c <= T + 1").counterexample.reason == "T = 3 needs c > 2, but T = 1 needs c <= 2"
    assert solved("T <= c*(T - 2)^2").failures_in_short() == ["T = 2"]
    assert solved("T <= min(2, c)").failures_in_short() == ["T = 3"]
    assert solved("c >= T >= 2").holds is False


def test_an_unknown_among_many_classes_and_in_a_search():
    for classes in ("all_binary:4", "all_binary:4", xr.RandomSearch(tries=200, hypotheses=6, contexts=4)):
        assert xr.verify("ldim <= vc + c", unknown="c", classes=classes).best_constant.value == 1


@pytest.mark.parametrize(
    ("claim", "options", "message"),
    [
        ("regret <= exp(c) + c*T", {"unknown": "c"}, "cannot solve"),
        ("fat(c) <= 1", {"unknown": "c"}, "cannot solve"),
        ("regret != c", {"unknown": "c"}, "no best value"),
        ("regret <= T", {"unknown": "c"}, "not a name in the claim"),
        ("regret <= T", {"unknown": "T"}, "cannot name the unknown"),
        ("regret <= c", {"unknown": "c", "parameters": {"c": 1}}, "cannot name the unknown"),
        ("regret <= c", {"unknown": "c", "where": "c > 0"}, "condition cannot depend"),
        ("regret <= c", {}, "unknown='c'"),
    ],
)
def test_faults(claim, options, message):
    with pytest.raises(xr.InvalidInput, match=message):
        xr.verify(claim, **TWO, **options)


@pytest.mark.parametrize("longest", [199, 200])
def test_a_constant_at_the_edge_is_still_moving(longest):
    three = {"classes": "experts:3", "loss": "absolute"}
    best = xr.verify("regret <= sqrt(8*T/(9*pi))", horizons=range(1, longest + 1), **three).best_constant
    assert best.is_moving and best.limit == 1
    later = xr.verify("regret <= c*sqrt(8*T/(9*pi))", horizons=202, parameters={"c": best.value}, **three)
    assert later.holds is False


def test_other_limits():
    assert xr.verify("regret <= c", unknown="c", **TWO | {"horizons": "1..40"}).best_constant.limit == sympy.oo
    short = xr.verify("T <= 1", horizons="1..3").best_constant
    assert short.is_moving and short.limit is None
    for claim in ("T <= 2*T", "T*(10 - T) <= 30"):
        assert not xr.verify(claim, horizons="1..9").best_constant.is_moving


def test_the_command():
    result = CliRunner().invoke(cli, ["verify", "2 - 1/T <= c", "--unknown", "c", "--horizons", "1..20", "--json"])
    (constant,) = json.loads(result.stdout)["constants"]
    assert (constant["value"]["exact"], constant["still_moving"], constant["conjectured_limit"]) == ("39/20", True, "2")
    result = CliRunner().invoke(cli, ["verify", "c == T", "--unknown", "c", "--horizons", "1..2"])
    assert result.exit_code == 1 and "false for every c" in result.stdout and "but T = 1 needs" in result.stdout


def test_a_constant_without_horizons_does_not_move():
    assert not xr.verify("ldim <= vc", classes="thresholds:3").best_constant.is_moving


@pytest.mark.parametrize("claim", ["T/c + c <= 5", "c^2 - 5*c <= -T", "log(T/c + c) <= log(5)", "-T >= c*(c - 5)"])
def test_an_unknown_on_a_parabola(claim):
    result = xr.verify(claim, horizons=[4, 6], unknown="c")
    assert result.holds and {end.relation: end.value for end in result.constants} == {">=": 2, "<=": 3}
    assert xr.verify(claim, horizons=[4, 7], unknown="c").holds is False


def test_an_unknown_whose_values_may_fall_apart():
    with pytest.raises(xr.InvalidInput, match="one interval"):
        xr.verify("T/c + c >= 5", horizons=[4], unknown="c")
