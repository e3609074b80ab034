"""The certificates of games with random contexts, noisy labels or partial feedback: both solutions of a programme."""

from collections.abc import Hashable

from flint import fmpq

from exactreg.certificates.checker import HiddenGame
from exactreg.certificates.entries import Json, class_fields
from exactreg.engine.linear.folding import maximize_folded
from exactreg.errors import InvalidInput
from exactreg.games.catalogue.noisy_labels import enclosing_games
from exactreg.games.posed import NoisyLabels, PartialFeedback, RandomContexts
from exactreg.games.schedule import Stochastic, stochastic_schedule
from exactreg.games.solution import Solution
from exactreg.numbers.reading import as_fmpq
from exactreg.numbers.value import Value
from exactreg.problem.processes.catalogue import adversarial

_ONE = fmpq(1)
_ONLY_ENCLOSED = "a certificate needs a process and a kernel with finitely many rational laws, and {} is only enclosed"


def hidden_problem(solution: Solution) -> Json | None:
    """None for any other kind of game."""
    posed, horizon = solution.posed, solution.horizon
    if not isinstance(horizon, int):
        return None
    if isinstance(posed, RandomContexts):
        return _random_contexts(posed, horizon)
    if isinstance(posed, NoisyLabels):
        return _noisy_labels(posed, horizon)
    return _monitoring(posed, horizon) if isinstance(posed, PartialFeedback) else None


def _process(schedule: Stochastic) -> list[list[Json]]:
    return [
        [
            {"contexts": list(own), "law": [str(p) for p, _ in own.values()], "phases": [to for _, to in own.values()]}
            for own in options
        ]
        for options in schedule.options
    ]


def _random_contexts(posed: RandomContexts, horizon: int) -> Json:
    hypotheses, loss, process = posed.hypotheses, posed.loss, posed.process
    if not (hypotheses.is_rational and loss.is_linear):
        raise InvalidInput("with random contexts, a certificate is for rational cells under absolute loss or a matrix")
    if process.enclosing(hypotheses) != [process]:
        raise InvalidInput(_ONLY_ENCLOSED.format(f"the game under {process}"))
    problem = {"quantity": "random-contexts", "game": posed.game, "loss": loss.to_json(), "horizon": horizon}
    return problem | class_fields(hypotheses) | {"process": _process(stochastic_schedule(process, hypotheses, horizon))}


def _noisy_labels(posed: NoisyLabels, horizon: int) -> Json:
    hypotheses = posed.hypotheses
    (noises, nature), *others = enclosing_games(hypotheses, horizon, posed.kernel, posed.process)
    if others:
        raise InvalidInput(_ONLY_ENCLOSED.format("this game"))
    if posed.delta is not None:
        if (delta := Value(posed.delta).rational) is None:
            raise InvalidInput("a certificate needs a rational delta")
        problem: Json = {"quantity": "high-probability-risk", "delta": str(delta)}
    else:
        problem = {"quantity": "noisy-labels", "mistakes": posed.mistakes}
    process = _process(nature or stochastic_schedule(adversarial(), hypotheses, horizon))
    return problem | {"horizon": horizon, **class_fields(hypotheses), "process": process, "noise": _texts(noises)}


def _texts(numbers: object) -> object:
    return list(map(_texts, numbers)) if isinstance(numbers, list | tuple) else str(numbers)


def _monitoring(posed: PartialFeedback, horizon: int) -> Json:
    codes: dict[Hashable, int] = {}
    signals = [[codes.setdefault(signal, len(codes)) for signal in row] for row in posed.feedback]
    return {"quantity": "partial-monitoring", "horizon": horizon, "loss": _texts(posed.loss), "feedback": signals}


def prove_hidden(problem: Json, solution: Solution) -> tuple[str, Json]:
    """The value as text, and the proof."""
    if problem["quantity"] == "high-probability-risk":
        least = len(solution.tails) - 1
        parts = {"enough": least} | ({"too few": least - 1} if least else {})
        tails = ((part, b, problem | {"quantity": "noisy-labels", "mistakes": b}) for part, b in parts.items())
        return str(least), {part: _strategies(HiddenGame(tail), solution.tails[b])[1] for part, b, tail in tails}
    return _strategies(HiddenGame(problem), solution.value)


def _strategies(game: HiddenGame, known: Value) -> tuple[str, Json]:
    """The variables are the learner's plan, and what each choice of the adversary is worth. Its plan is the prices."""
    learner, adversary, size = game.learner, game.adversary, game.learner.size
    rows = [dict[int, fmpq]() for _ in range(adversary.size)]  # a sequence gains no more than its choice is worth
    for (mine, theirs), payoff in game.payoffs.items():
        if payoff:
            rows[theirs][mine] = as_fmpq(payoff)
    rows[0][size] = -_ONE
    for worth, ((sequence, _), own) in enumerate(adversary.choices.items(), size + 1):
        rows[sequence][worth] = _ONE
        for theirs in own:
            rows[theirs][worth] = -_ONE
    rows += [dict.fromkeys(own, _ONE) | {sequence: -_ONE} for (sequence, _), own in learner.choices.items()]
    rows.append({0: _ONE})
    variables, upper = size + 1 + len(adversary.choices), [*[fmpq()] * (len(rows) - 1), _ONE]
    objective = [-_ONE if variable == size else fmpq() for variable in range(variables)]
    optimum = maximize_folded(objective, rows, upper, range(adversary.size, len(rows)), range(size, variables))
    assert Value(-optimum.value) == known, "the certificate contradicts the engine"
    plans = {"learner": optimum.primal[:size], "adversary": optimum.dual[: adversary.size]}
    return str(-optimum.value), {side: list(map(str, plan)) for side, plan in plans.items()}
