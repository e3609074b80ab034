"""Random contexts as a user meets them: bad input, limits, claims, tables, the command line and the errata."""

import json
import runpy
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

import exactreg as xr
from exactreg.cli import cli
from exactreg.games.catalogue.random_contexts import solve_random as solve
from exactreg.games.hidden.contexts.steps import GAMES

P, THRESHOLDS = xr.processes, xr.classes.thresholds(2)


@pytest.mark.parametrize(
    ("process", "message"),
    [
        ("iid:1/2,1/3", "sum to 5/6, not 1"),
        ("iid:3/2,-1/2", "3/2"),
        ("iid:1/2,1/4,1/4", "3 entries, but the class has 2 contexts"),
        ("iid:5=1", "no context"),
        ("iid:0=1/2,1/2", "a name of its own"),
        ("iid", "written iid:LAW"),
        ("unifrom", "did you mean uniform"),
        ("product:1,0", "describes 1 round, but the horizon is 2"),
        ("explicit:0,1=1/2;1=1/2", "one length"),
        ("markov:uniform:1,0", "1 row, but the class has 2"),
        ("smooth:0:uniform", "sigma"),
        ("changing:-1:uniform", "number of changes"),
        ("unknown-iid or uniform", "give it alone"),
        ([0.5, 0.5], "is no process"),
    ],
)
def test_a_bad_process_is_explained(process, message):
    with pytest.raises(xr.InvalidInput, match=message):
        xr.hybrid_regret(THRESHOLDS, 2, loss="absolute", process=process)


def test_a_process_prints_as_the_text_that_gives_it_back():
    for process in (
        P.iid({"dry": 0.25, "wet": "75%"}),
        P.smooth([1 / 3, 2 / 3], 0.5),
        P.markov("uniform", [[0, 1], {0: 1}]),
        P.explicit({(0, 1): 0.5, (1, 1): 0.5}),
        P.one_of([P.product([[1, 0]]), P.changing([[1, 0], "uniform"], 2), P.adversarial()]),
    ):
        assert P.read_process(repr(process)) == process


@pytest.mark.parametrize("game", GAMES)
def test_hidden_games_refuse_deterministic_learners_and_what_is_too_large(game):
    process = "iid:1/4,3/4 or uniform"
    with pytest.raises(xr.InvalidInput, match='use "absolute"'):
        solve(game, THRESHOLDS, 2, "deterministic-zero-one", process, None)
    with xr.limits(memory="10MB"), pytest.raises(xr.TooLarge, match=r"rounds could fit|about . would fit"):
        solve(game, THRESHOLDS, 60, "absolute", process, None)
    with xr.limits(seconds=0.05), pytest.raises(xr.TooLarge, match="time limit"):
        solve(game, THRESHOLDS, 9, "log", process, None)


def run(command):
    return CliRunner().invoke(cli, command.split())


def test_the_command():
    common = "expected thresholds:2 -T 2 --process uniform"
    assert "5/8" in run(f"{common} --loss absolute --game hybrid").output
    answer = json.loads(run(f"{common} --loss log --json").output)
    assert answer["exact"] is None and Fraction(answer["lower"]) <= xr.Value(8).log() / 2 <= Fraction(answer["upper"])
    assert run("expected thresholds:2 -T 2 --loss log").exit_code == run(common).exit_code == 2


def test_claims_take_a_process_as_text():
    common = "--classes thresholds:2..3 --horizons 1..3 --loss absolute --process uniform --no-cache"
    assert run(f"verify hybrid_regret<=expected_worst_case_regret {common}").exit_code == 0
    assert run(f"verify hybrid_regret==expected_worst_case_regret {common}").exit_code == 1
    result = xr.verify(
        "hybrid_regret < 5/8", classes=THRESHOLDS, horizons=2, loss="absolute", process="iid:{p},{1 - p}",
        parameters={"p": [0, "1/2"]}, cache=False,
    )  # fmt: skip
    assert result.counterexample.left == Fraction(5, 8)


def test_the_example_script(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "hybrid_against_expected.py"))
    printed = capsys.readouterr().out
    assert all(line in printed for line in ("(9.1) = 5/8", "prediction 3/8", "(7.1) = 3/4", "law = 0.64644661"))


def test_proposition_8_6_fails_as_printed():
    """{00} covers {00, 01} except with probability 7/16 <= 1/T."""
    hypotheses, process = xr.FiniteClass([[0, 0], [0, 1]]), P.iid(["3/4", "1/4"])
    regret = xr.expected_worst_case_regret(hypotheses, 2, loss="log", process=process).value
    assert regret.decimal(8) == (xr.Value(2).log() * 7 / 16).decimal(8)
    bound = xr.bounds.exact_cover_log_regret
    assert bound.printed.evaluate(G=1, T=2) < regret < bound.evaluate(G=1, T=2)
    assert xr.expected_worst_case_regret(hypotheses, 2, loss="absolute", process=process).value == Fraction(7, 32)


def test_theorem_8_5_holds_for_its_construction():
    bound = xr.bounds.changing_process_regret_lower
    result = xr.verify(
        bound.claim, where=bound.where, classes=THRESHOLDS, horizons=range(6, 130, 7),
        parameters={"K": [1, 2], "d": [1, 2]}, cache=False,
    )  # fmt: skip
    assert result.holds and result.checked > 40 and result.best_constant.value > 3


def test_theorem_7_20_at_its_first_horizon():
    """A design of 3 rounds bounds the game of ceil(3 log 3 + 3 log log 3) = 4 rounds, drawn uniformly from it."""
    worst = xr.worst_design_regret(THRESHOLDS, 3, loss="log")
    process = P.iid([Fraction(worst.design.count(x), 3) for x in THRESHOLDS.contexts])
    bound = xr.bounds.expected_above_fixed_design.evaluate(T=3, worst_design_regret=worst.value)
    assert xr.expected_worst_case_regret(THRESHOLDS, 4, loss="log", process=process).value >= bound


def test_too_many_smooth_laws_are_refused_at_once():
    with pytest.raises(xr.TooLarge, match="too many corners"):
        xr.hybrid_regret(xr.classes.thresholds(40), 3, loss="absolute", process="smooth:1/2:uniform")


@pytest.mark.parametrize("loss", ["absolute", "log", "square"])
def test_irrational_cells_are_enclosed_or_refused(loss):
    true, near = (xr.FiniteClass([[cell, 0], ["1/3", "1/2"]]) for cell in ("1/sqrt(2)", "0.70710678118655"))
    assert len({xr.hybrid_regret(H, 4, loss=loss, process="uniform").value.decimal(10) for H in (true, near)}) == 1
    with pytest.raises(xr.InvalidInput, match="rational"):
        xr.expected_worst_case_regret(true, 2, loss=loss, process="uniform")


def test_a_kernel_may_be_text():
    common = "--classes cube:1 --horizons 1..2 --no-cache --kernel"
    assert run(f"verify T>=1 {common} massart:1/5").exit_code == 0
    assert run(f"verify T>=1 {common} masart:1/5").exit_code == 2


@pytest.mark.parametrize("loss", ["absolute", "square", "log", "deterministic-zero-one"])
@pytest.mark.parametrize("digits", [None, 12])
def test_each_round_of_a_product_keeps_its_own_denominator(loss, digits):
    primes = [1009, 7, 10007, 101, 65537]
    process = P.product([[Fraction(p // 3, p), Fraction(p - p // 3, p)] for p in primes])
    found = xr.hybrid_regret(xr.classes.thresholds(2), 5, loss=loss, process=process, digits=digits).value
    common = xr.hybrid_regret(
        xr.classes.thresholds(2), 5, loss=loss, process=process, digits=digits, method="explore"
    ).value
    assert found == common if found.is_exact and common.is_exact else found.rounded(12) == common.rounded(12)


def test_an_empty_product_describes_no_rounds():
    assert xr.hybrid_regret(xr.classes.cube(1), 0, loss="absolute", process=P.product([])).value == 0
