import json
import math
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from reference import learners as slow

import exactreg as xr
from exactreg import learners
from exactreg.cli import cli

RAIN = Path(__file__).parents[2] / "examples" / "rain.csv"


def data(rounds, experts, seed=0):
    source = np.random.default_rng(seed)
    return source.integers(1, 20, (rounds, experts)) / 20, source.integers(0, 2, rounds)


@pytest.mark.parametrize("loss", ["absolute", "square", "brier", "log"])
def test_a_table_and_a_class_give_the_literal_algorithm(loss):
    table, labels = data(15, 19)
    rows, rounds = table.T.tolist(), list(enumerate(labels.tolist()))
    literal = slow.ewa(rows, 0.25, loss)
    learner = learners.ewa(xr.FiniteClass(rows), 0.25, loss=loss)
    for run in (xr.play("ewa", table, labels, loss=loss, eta=0.25), xr.play(learner, range(15), labels, loss=loss)):
        assert run.predictions == pytest.approx([float(literal(rounds[:t], t)) for t in range(15)], rel=1e-13)
        assert run.regret == pytest.approx(float(slow.regret(literal, rows, rounds, loss)))
        assert run.hypothesis_losses == pytest.approx(list(map(float, slow.totals(rows, rounds, loss))))
        assert run.regret <= run.guarantee.bound


def test_many_blocks_agree_with_plain_numpy():
    table, labels = data(400, 1000)
    run = xr.play("ewa", table, labels, loss="square", eta=3)
    totals = ((table - labels[:, None]) ** 2).cumsum(axis=0)
    weights = np.exp(-3 * (totals[:-1] - totals[:-1].min(axis=1, keepdims=True)))
    assert run.predictions[1:] == pytest.approx((weights * table[1:]).sum(axis=1) / weights.sum(axis=1), rel=1e-11)
    assert run.best_losses == pytest.approx(totals.min(axis=1))


LAWS = xr.FiniteClass([[[0.5, 0.25, 0.25], [0.1, 0.1, 0.8]], [[0, 0.5, 0.5], [0.7, 0.2, 0.1]], [[0.2, 0.2, 0.6]] * 2])


@pytest.mark.parametrize(
    ("learner", "loss"),
    [
        (learners.ewa(LAWS, loss="brier", prior=[0.5, 0.1, 0.4]).after(0, 1), "brier"),
        (learners.randomized_ewa(LAWS, 1, seed=3).after(1, 0), "absolute"),
        (learners.smoothed_bayes(LAWS, 0.1).after(1, 2), "log"),
        (learners.bayes(LAWS).after(0, 0), "absolute"),
        (learners.ewa(LAWS, 1, loss=(MATRIX := xr.Loss([[0, -1, 2], [1, 0, -3], [1, 1, 0]]))), MATRIX),
    ],
)
def test_the_floating_path_follows_the_exact_learner(learner, loss):
    contexts, labels = [0, 1, 1, 0, 1, 0, 0, 1], [2, 0, 2, 1, 1, 0, 2, 2]
    run, rule = xr.play(learner, contexts, labels, loss=loss), xr.problem.losses.read_loss(loss)
    for t, (x, y) in enumerate(zip(contexts, labels)):
        assert run.predictions[t] == pytest.approx(list(map(float, learner.draw(x))))
        assert run.losses[t] == pytest.approx(float(rule(learner.draw(x), y)))
        assert run.best_losses[t] == pytest.approx(
            min(sum(float(rule(row[u], v)) for u, v in zip(contexts[: t + 1], labels)) for row in LAWS.rows)
        )
        learner = learner.after(x, y)


def test_weights_never_underflow():
    run = xr.play("ewa", [[0, 1]] * 5000, [0] * 2000 + [1] * 3000, loss="absolute", eta=50)
    assert (run.predictions[3000], run.predictions[4000], run.predictions[-1]) == (0, 0.5, 1)
    run = xr.play("bayes", [[1, 1e-300]] * 10 + [[0, 1]], [1] * 11, loss="log")
    assert run.regret == pytest.approx(math.log(2)) and run.loss > 6900


def test_infinite_losses():
    run = xr.play("bayes", [[0, 0], [0.25, 0.75]], [1, 1], loss="log")
    assert run.loss == math.inf and math.isnan(run.regret) and run.predictions[1] == 0.5
    assert xr.play("erm", [[0, 1]], [1], loss="log").regret == math.inf


def test_other_learners_and_their_guarantees():
    H = xr.classes.thresholds(7)
    rounds = list(zip(*xr.learner_mistakes(learners.soa(H), H, 5).witness))
    run = xr.play(learners.soa(H), *rounds, loss="absolute")
    assert (run.regret, run.guarantee.source, run.guarantee.bound) == (3, "Lemma 6.2", 3)
    assert xr.play(learners.soa(H), [0, 0], [0, 1], loss="absolute").guarantee is None
    assert xr.play(learners.weighted_majority(H), *rounds, loss="absolute").guarantee.bound == pytest.approx(
        4 * math.log(8)
    )
    run = xr.play(lambda history, x: x, [0.25, 1], [1, 1], loss="square")
    assert (run.loss, run.regret) == (0.5625, None)
    assert xr.play(learners.laplace(3), ["a", "b"], [2, 2], loss="log").loss == pytest.approx(math.log(6))
    assert xr.play(learners.nml(H, [3, 5]), [3, 5], [1, 1], loss="log").regret == pytest.approx(math.log(3))
    assert xr.play("ewa", *data(9, 2), loss="log", eta=2).guarantee is None


@pytest.mark.parametrize(
    ("table", "labels", "message"),
    [
        ([[0.5, math.nan]], [1], "round 1, expert 1"),
        ([[0.5], [1.5]], [1, 0], "round 2, expert 0"),
        ([[0.5]], [0.25], "label 0.25"),
        ([[0.5]], ["1"], "label '1'"),
        ([[0.5]], [1, 0], "of length 1"),
        ([[0.5], [0.5, 1]], [1, 0], "one length"),
        ([[[0.5, 0.6]]], [1], "add up to 1.1"),
    ],
)
def test_bad_data(table, labels, message):
    with pytest.raises(xr.InvalidInput, match=message):
        xr.play("ewa", table, labels, loss="log")


def command(path, options=""):
    return CliRunner().invoke(cli, ["play", str(path), "--loss", "brier", *options.split()])


def test_the_command(tmp_path):
    rows = np.loadtxt(RAIN, delimiter=",", skiprows=1, usecols=(1, 2, 3, 4))
    answer = json.loads(command(RAIN, f"--json --plot {tmp_path / 'regret.svg'}").stdout)
    assert [e["loss"] for e in answer["experts"]] == pytest.approx(2 * ((rows[:, :3] - rows[:, 3:]) ** 2).sum(axis=0))
    assert answer["regret"] < answer["guarantee"]["bound"] == pytest.approx(4 * math.log(3))
    assert "<svg" in (tmp_path / "regret.svg").read_text()
    assert "Theorem 3.5" in command(RAIN).output


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Forecasts\n\nday;a;b;Outcome\n1;0,5;25%;yes\n2;1/2;1;No\n", ""),
        ("date,,a,b,y,remarks\nMay 1,,0.5,0.25,1,\nMay 2,,0.5,1,0,checked\n", ""),
        ("9 1 0.5 0.25\n9 0 0.5 1\n", "--outcome 2 --experts 3,4"),
        ("a,note,b,rained\n0.5,warm,0.25,TRUE\n0.5,cold,1.0,FALSE\n", "--outcome rained --ignore note"),
        ("a0,a1,a2,b0,b1,b2,y\n.5,.5,0,.75,.25,0,1\n.5,.5,0,0,1,0,0\n", "--labels 3"),
    ],
)
def test_tables_as_people_save_them(tmp_path, text, options):
    (path := tmp_path / "table.csv").write_text(text)
    assert [e["loss"] for e in json.loads(command(path, f"--json {options}").output)["experts"]] == [1, 3.125]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b\n0.5,1\n", "", "--outcome"),
        ("a,y\n0.5,1\n7,0\n", "", "row 3, column 1"),
        ("a,b,y\n0.5,1,wet\n", "", "'wet', which is no number"),
        ("a,y\n0.5,2\n", "", "labels are 0 to 1"),
        ("a,y\n0.5,1\n", "--experts c", "unknown column"),
        ("a,y\n0.5,1\n", "--learner bayes --eta 2", "not eta"),
    ],
)
def test_the_command_names_the_fault(tmp_path, text, options, message):
    (path := tmp_path / "table.csv").write_text(text)
    result = command(path, options)
    assert result.exit_code == 2 and message in result.output


@pytest.mark.parametrize("name", ["halving", "weighted_majority"])
def test_experts_who_always_agree_each_have_a_vote(name):
    options = {"penalty": "1/2"} if name == "weighted_majority" else {}
    assert xr.play(name, [[1, 1, 0], [0, 0, 0]], [1, 0], loss="absolute", **options).predictions[0] == 1


def test_a_probability_that_rounds_to_certainty_is_refused():
    hypotheses = xr.FiniteClass([["0." + "9" * 20], ["1/2"]])
    with pytest.raises(xr.InvalidInput, match="floating point"):
        xr.play(xr.learners.bayes(hypotheses), [0, 0], [0, 1], loss="log")


def test_a_law_of_floats_need_not_add_up_exactly():
    def softmax(history, context):
        weights = np.exp([0.1, 0.7, len(history)])
        return weights / weights.sum()

    expected = -sum(np.log(softmax([0] * t, 0)[t]) for t in range(3))
    assert xr.play(softmax, [0, 0, 0], [0, 1, 2], loss="log").loss == pytest.approx(expected)


def test_huge_losses():
    run = xr.play("ewa", [[0, 1]] * 3, [1, 0, 0], loss=xr.Loss([[0, 1e200], [1e200, 0]]))
    assert 0 < run.regret <= run.guarantee.bound < 1e202


@pytest.mark.parametrize("loss", ["absolute", "square", "log"])
def test_the_leader_by_name_breaks_ties_as_the_exact_learner_does(loss):
    source = np.random.default_rng(3)
    table, labels = source.choice([0.1, 0.2, 0.3, 0.7, 0.9], (300, 4)), source.integers(0, 2, 300)
    exact = xr.play(xr.learners.erm(xr.FiniteClass(table.T), loss=loss), range(300), labels, loss=loss)
    named = xr.play("erm", table, labels, loss=loss)
    assert named.predictions.tolist() == exact.predictions.tolist() and named.regret == pytest.approx(exact.regret)


@pytest.mark.parametrize("loss", ["absolute", "square", "log", xr.Loss([[0, 3], [1, 0]])])
@pytest.mark.parametrize("gap", [1e-5, 1e-12, 1e-16, 1e-30])
def test_erm_by_name_follows_a_leader_however_small_its_lead(loss, gap):
    assert xr.play("erm", [[2 * gap, gap], [0.25, 0.75]], [0, 1], loss=loss).predictions[1] == 0.75


@pytest.mark.parametrize("places", [1, 4, 6, 17])
@pytest.mark.parametrize("loss", ["absolute", "brier", "log"])
def test_erm_by_name_is_the_exact_learner_over_many_blocks(monkeypatch, loss, places):
    monkeypatch.setattr("exactreg.simulation.forecasts._BLOCK_CELLS", 21)
    source = np.random.default_rng(places)
    table, labels = source.random((60, 3)).round(places), source.integers(0, 2, 60)
    table[:20] = table[:20].round(1).clip(0.1, 0.9)
    exact = xr.play(xr.learners.erm(xr.FiniteClass(table.T), loss=loss), range(60), labels, loss=loss)
    assert xr.play("erm", table, labels, loss=loss).predictions == pytest.approx(exact.predictions)
