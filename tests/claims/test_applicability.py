"""Quantities and bounds follow what they depend on, and are undefined where they do not apply."""

from fractions import Fraction as F
from itertools import permutations, product

import pytest

import exactreg as xr
from exactreg.problem.classes.renamings import renamings
from exactreg.problem.losses import LOSSES
from exactreg.quantities.register import REGISTER

THRESHOLDS = xr.classes.thresholds(3)
COINS = xr.FiniteClass([["1/2 - p"], ["1/2 + p"]], parameter="p = 0..1/2")


def cell(formula, classes=THRESHOLDS, **options):
    return xr.table(columns=[formula], classes=classes, cache=False, **options).rows[0].cells[0]


def test_a_bound_outside_its_loss_refutes_nothing():
    result = xr.verify("regret >= littlestone_regret_lower", classes="experts:3", horizons="1..5", loss="square")
    assert (result.holds, len(result.undefined)) == (None, 5)
    assert "not log" in cell("finite_class_regret", horizons=1, loss="log").reason


@pytest.mark.parametrize("bound", [b for b in xr.bounds.all_bounds() if b.quantity], ids=lambda b: b.name)
def test_every_bound_is_refused_outside_its_losses_and_classes(bound):
    call = f"{bound.name}({', '.join(f'{symbol}=1' for symbol in bound.symbols)})"
    for loss in set(LOSSES) - set(bound.losses or LOSSES):
        assert f"not {loss}" in cell(call, loss=loss).reason
    outside = {
        "binary": xr.FiniteClass.from_labels([[0], [2]]),
        "deterministic": xr.FiniteClass([[0.5]]),
        "two-label": xr.FiniteClass.from_labels([[0], [2]]),
    }
    if bound.classes != "any":
        assert "this class is not one" in cell(call, outside[bound.classes]).reason


def test_loss_matrices():
    options = {"classes": "cube:1", "horizons": 2}
    assert cell("finite_class_regret", loss=xr.Loss([[0, 1], ["1/2", 0]]), **options).value == xr.Value(2).log().sqrt()
    assert cell("finite_class_regret", loss=xr.Loss([[0, 9], [9, 0]]), **options).mark == "n/a"


@pytest.mark.parametrize(
    ("formula", "setting", "applies"),
    [
        ("massart_risk(eta=1/5)", {"kernel": "massart:1/5"}, True),
        ("massart_risk(eta=1/5)", {"kernel": "randomized_response:1/5"}, True),
        ("massart_risk(eta=1/10)", {"kernel": "massart:1/5"}, False),
        ("massart_risk(eta=1/5)", {"kernel": xr.noise.fixed([[0.5, 0.5, 0], [0, 0.5, 0.5]])}, False),
        ("randomized_response_risk(eta=1/5)", {"kernel": "massart:1/5"}, False),
        ("randomized_response_risk(eta=2/5)", {"kernel": "massart:1/5"}, True),
        ("known_noise_errors(delta=1/2, gamma=1)", {"kernel": "massart:1/5"}, False),
        ("known_noise_errors(delta=1/2, gamma=1)", {"kernel": "massart:0"}, True),
        ("hellinger_gap_risk_lower(gamma=1)", {"kernel": xr.noise.fixed([[1, 0], [0.5, 0.5]])}, False),
        ("oblivious_epoch_regret(rad=1)", {"process": "uniform"}, True),
        ("oblivious_epoch_regret(rad=1)", {"process": "adversarial"}, False),
        ("smooth_regret_rate(sigma=1/2)", {"process": "smooth:1/4:uniform"}, False),
        ("smooth_regret_rate(sigma=1/4)", {"process": "smooth:1/2:uniform"}, True),
    ],
)
def test_kernels_and_processes(formula, setting, applies):
    assert cell(formula, horizons=2, **setting).mark == (None if applies else "n/a")


def test_quantities_of_one_loss():
    assert cell("bayes", horizons=2, loss="absolute").mark == "n/a"
    assert cell("covering_bound(1/4)", "bernoulli", horizons=2, loss="square").mark == "n/a"
    assert xr.verify("bayes <= finite_class_regret", classes=THRESHOLDS, horizons=2).holds is None
    assert xr.verify("bayes <= bayes_regret", classes=THRESHOLDS, horizons=2).holds is True


def test_an_expansion_follows_the_design():
    assert cell("asymptotic_regret", "conditional:2,contexts=2", design="0=9990,1=10").text(6) == "6.37526"
    assert cell("asymptotic_regret", "norm_ball:2", design=[0, 0, 1]).mark == "n/a"
    assert cell("asymptotic_regret", "norm_ball:2,contexts=2", horizons=3).mark == "n/a"
    distinct = cell("asymptotic_regret", "norm_ball:2", design=[0, 2, 1])
    assert distinct.text(9) == cell("asymptotic_regret", "norm_ball:2", horizons=3).text(9) != "n/a"


def test_a_learner_follows_the_design():
    for design in ("0,0,0", "0=3"):
        assert cell("ewa", design=design, loss="absolute").text(6) == "1.19510"
    assert cell("ewa", horizons=3, loss="absolute").text(6) == "1.22889"


@pytest.mark.parametrize("name", [name for name, q in REGISTER.items() if q.follows and q.classes != "family"])
def test_every_learner_does_better_on_a_context_where_all_agree(name):
    hypotheses = xr.FiniteClass([[0, 0, 1], [0, 1, 0], [0, 1, 1], [0, 0, 0]])
    formula = name + "(1/8)" * (len(REGISTER[name].arguments) > REGISTER[name].optional)
    options = {"horizons": 3, "loss": next(iter(REGISTER[name].losses), "absolute")}
    assert cell(formula, hypotheses, design=[0, 0, 0], **options).value < cell(formula, hypotheses, **options).value


def test_quantities_and_bounds_follow_the_index_of_a_sum():
    assert cell("sum(regret, T, 1, 3)", "experts:2", horizons=3, loss="absolute").value == F(7, 4)
    assert cell("sum(regret, T, 0, 3)", "experts:2", loss="absolute").value == F(7, 4)
    assert cell("sum(regret, T, -1, 1)", "experts:2", horizons=3, loss="absolute").mark == "n/a"
    assert cell("sum(ewa_regret, eta, 1, 2)", xr.FiniteClass([[0]]), horizons=8).value == 3
    assert cell("sum(T, T, 1, 3) + size", "thresholds:{T}", horizons=3).value == 10


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("sum(regret, T, 1, 3)", {"classes": "thresholds:{T}"}),
        ("sum(size, k, 1, 3)", {"classes": lambda k: xr.classes.cube(k), "parameters": {"k": 1}}),
        ("sum(regret, p, 0, 0)", {"classes": COINS, "parameters": {"p": "1/4"}}),
        ("sum(regret, p, 0, 0)", {"classes": COINS}),
        ("sum(shtarkov, T, 1, 3)", {"design": "0={T}"}),
    ],
)
def test_a_sum_over_what_the_instance_is_built_from_is_refused(formula, options):
    with pytest.raises(xr.InvalidInput, match="varies with"):
        cell(formula, horizons=3, loss="absolute", **options)


def test_a_sum_for_a_class_with_a_parameter():
    assert xr.verify("sum(regret, T, 1, 2) == 2*p", classes=COINS, horizons=3, loss="absolute").holds is True
    assert "give it values" in cell("sum(regret, T, 1, floor(9*p))", COINS, loss="absolute").reason
    fixed = cell("sum(regret, T, 1, 3)", COINS, loss="absolute", parameters={"p": "1/2"})
    assert fixed.value == F(7, 4)


def test_a_bound_at_another_horizon_takes_its_quantities_there():
    options = {"classes": THRESHOLDS, "loss": "square"}
    moved = cell("expected_above_fixed_design(T=3)", horizons=1, **options)
    assert moved.value == cell("expected_above_fixed_design", horizons=3, **options).value


def test_a_parameter_does_not_capture_a_symbol():
    assert cell("mistake_bound_cover", "thresholds:{m}", horizons=5, parameters={"m": 3}).value == 16
    assert cell("mistake_bound_cover(m=m)", horizons=5, parameters={"m": 3}).value == 26
    assert cell("mistake_bound_cover", None, horizons=5, parameters={"m": 3}).value == 26
    with pytest.raises(xr.InvalidInput, match=r"mistake_bound_cover\(m=m\)"):
        cell("mistake_bound_cover", horizons=5, parameters={"m": 3})
    with pytest.raises(xr.InvalidInput, match="rename it"):
        cell("T", xr.FiniteClass([["T"]], parameter="T = 0..1"), horizons=5)
    with pytest.raises(xr.InvalidInput, match="rename it"):
        cell("e", [xr.FiniteClass([["e"]], parameter="e = 0..1"), THRESHOLDS])


def test_a_fixed_parameter_keeps_its_name():
    opened = xr.FiniteClass([["e^2"], [1]], parameter="e = -1..1")
    assert cell("e", opened.at("1/10")).value == F(1, 10)
    rows = xr.table(classes=lambda k: opened.at(F(k, 2)), parameters={"k": [-1, 1]}, columns=["e"]).rows
    assert [row.cells[0].value for row in rows] == [F(-1, 2), F(1, 2)]


def test_a_class_is_smaller_where_its_rows_coincide():
    def verify(claim, classes=COINS, **options):
        return xr.verify(claim, classes=classes, horizons=1, loss="absolute", **options)

    assert verify("regret < log(size)").counterexample.parameters == {"p": 0}
    assert verify("regret < finite_class_regret").counterexample.parameters == {"p": 0}
    assert verify("regret < log(size)", where="size == 2").holds is True
    assert verify("regret > 0", where="size == 2").holds is True
    assert verify("regret + 2 > size").holds is True
    assert verify("regret == 0", where="size == 1").checked == 1
    crossing = xr.FiniteClass([["p^2"], ["1/2"], [1]], parameter="p = 0..9/10")
    assert verify("size == 3", crossing).counterexample.parameters["p"] == xr.Value("1/2").sqrt()
    sizes = cell("size", COINS).value
    assert [sizes.subs(COINS.parameter.symbol, p) for p in (0, F(1, 4))] == [1, 2]


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        ("consistent == ldim", {"horizons": 4}),
        ("hybrid_regret >= 1/2", {"horizons": 1, "loss": "absolute", "process": "iid:1,0", "where": "size == 2"}),
        ("shtarkov == 2", {"design": [0], "where": "size == 2"}),
        ((lambda H, T: int(H.codes[0, 0] != H.codes[-1, 0]), "==", 1), {"where": "size == 4"}),
    ],
)
def test_a_claim_that_tells_renamings_apart_goes_through_them(claim, options):
    assert xr.verify(claim, classes=list(xr.classes.all_binary(2)), **options).holds is True
    for classes in ("all_binary:2", {"small": "all_binary:2"}, ["all_binary:2", "cube:2"]):
        found = xr.verify(claim, classes=classes, **options).counterexample.hypothesis_class
        assert xr.verify(claim, classes=found, **options).holds is False


def test_too_many_renamings_are_no_proof():
    assert xr.verify("consistent < size", classes=xr.classes.all_binary(4)[-1:], horizons=1).holds is None


def test_renamings_are_every_table():
    listed = xr.classes.all_binary(2)
    found = [G.rows for H in listed for G in (H, *renamings(H, ("rows", "contexts", "labels"), 99))]
    assert sorted(found) == sorted(rows for k in range(1, 5) for rows in permutations(product((0, 1), repeat=2), k))


BLIND = [name for name, q in REGISTER.items() if q.classes != "family" and not {"process", "kernel"} & set(q.needs)]


@pytest.mark.parametrize(
    "name",
    [q.name for q in map(REGISTER.get, BLIND) if "design" not in q.needs and q.classes != "game"],
)
def test_a_quantity_sees_only_the_renamings_that_it_declares(name):
    quantity = REGISTER[name]
    given = {"alpha": "1/4", "eta": "1/2"}
    formula = f"{name}({', '.join(given.get(argument, '1') for argument in quantity.arguments)})"
    rows = [(0, 0, 0), (0, 0, 1), (0, 1, 1), (1, 0, 1), (1, 1, 1)]
    forms = {
        "rows": [rows[::-1], rows[2:] + rows[:2]],
        "contexts": [[row[::-1] for row in rows], [row[1:] + row[:1] for row in rows]],
        "labels": [[(1 - a, b, c) for a, b, c in rows], [(a, 1 - b, 1 - c) for a, b, c in rows]],
    }
    classes = [rows, *(form for kind in forms if kind not in quantity.sees for form in forms[kind])]
    options = {"horizons": 8 if name == "forced_by_changes" else 3, "loss": next(iter(quantity.losses), "absolute")}
    texts = {cell(formula, xr.FiniteClass(form), **options).text(9) for form in classes}
    assert len(texts) == 1 and texts != {"n/a"}
