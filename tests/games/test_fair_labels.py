"""Games with random contexts that fair labels shorten, against their full programmes."""

import random
from fractions import Fraction

import pytest

import exactreg as xr

FULL = xr.Reductions(mean_of_two=False)
GAMES = {"worst-case": xr.expected_worst_case_regret, "oblivious": xr.oblivious_regret}


def instance(seed):
    generator, P = random.Random(seed), xr.processes
    contexts, steps = generator.randint(1, 3), generator.choice([1, 1, 3])

    def law():
        weights = [generator.randint(0, 3) for _ in range(contexts - 1)] + [1]
        return [Fraction(weight, sum(weights)) for weight in weights]

    rows = {tuple(Fraction(generator.randint(0, steps), steps) for _ in range(contexts)) for _ in range(4)}
    process = generator.choice(
        [
            P.iid(law()),
            P.product([law() for _ in range(5)]),
            P.markov(law(), [law() for _ in range(contexts)]),
            P.smooth(law(), "3/4"),
        ]
    )
    return xr.FiniteClass(sorted(rows)), process, generator.choice(["absolute", xr.Loss([[0, 1], [1, 0]])])


@pytest.mark.parametrize(("game", "horizon"), [("worst-case", 4), ("oblivious", 3)])
@pytest.mark.parametrize("seed", range(25))
def test_the_value_is_that_of_the_full_programme_and_the_learner_attains_it(game, horizon, seed):
    hypotheses, process, loss = instance(seed)
    solution = GAMES[game](hypotheses, horizon, loss=loss, process=process)
    assert solution.value == GAMES[game](hypotheses, horizon, loss=loss, process=process, reductions=FULL).value
    played = xr.learner_expected_regret(solution.learner(), hypotheses, horizon, loss=loss, process=process, game=game)
    assert played.value == solution.value


def test_the_oblivious_adversary_tosses_fair_coins_at_any_horizon():
    game = {"hypotheses": xr.classes.thresholds(3), "horizon": 12, "loss": "absolute", "process": "iid:1/2,1/3,1/6"}
    solution = xr.oblivious_regret(**game)
    assert solution.by_horizon[4] == Fraction(5083, 5184)
    edges = [edge for *_, edge in solution.adversary().edges(data=True) if "label" in edge]
    assert {edge["probability"] for edge in edges} == {Fraction(1, 2)}


def test_seven_rounds_of_the_expected_worst_case():
    solution = xr.expected_worst_case_regret(xr.classes.thresholds(3), 7, loss="absolute", process="iid:1/2,1/3,1/6")
    assert solution.value == Fraction(45149161976, 825 * 12**7)


def test_the_learner_goes_on_after_a_context_that_nature_never_shows_and_stops_at_the_horizon():
    learner = xr.expected_worst_case_regret(xr.classes.thresholds(2), 2, loss="absolute", process="iid:1,0").learner()
    assert 0 <= learner.after(1, 0).predict(0) <= 1
    with pytest.raises(xr.InvalidInput, match="have been played"):
        learner.after(0, 1).after(0, 1).predict(0)
