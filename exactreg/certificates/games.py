"""The certificate of a game's value: its problem, its value and the proof that fits its kind."""

import math
from collections.abc import Callable
from functools import partial

from flint import fmpq

from exactreg.certificates.checker import ClassGame, ListedGame
from exactreg.certificates.entries import GRID_BITS, Json, class_fields, warn_of_one_side
from exactreg.certificates.hidden import hidden_problem, prove_hidden
from exactreg.certificates.mistakes import WithChoices, mistakes_certificate
from exactreg.certificates.rounds import Proof, prove
from exactreg.certificates.searched import prove_searched
from exactreg.certificates.unlimited import prove_limit
from exactreg.engine.graphs.symmetry import interchangeable
from exactreg.errors import InvalidInput, OverBudget, brief
from exactreg.games.checked import rules_of
from exactreg.games.compiled.hedge import is_hedge
from exactreg.games.compiled.solving import compile_game
from exactreg.games.explored.graph import GameGraph
from exactreg.games.posed import WorstDesign
from exactreg.games.protocol import Geometric
from exactreg.games.reductions.switches import ALL
from exactreg.games.regret_game import RegretGame
from exactreg.games.schedule import Design, Free
from exactreg.games.solution import Solution
from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import ABSOLUTE, LossFunction
from exactreg.problem.losses.scoring import Bounds, Score

_MOST_DESIGN_STATES = 200_000  # that are solved to rule out the other designs


def game_certificate(solution: Solution) -> tuple[Json, str, Json]:
    """The problem, the value as text, and the proof."""
    game, horizon = solution.game, solution.horizon
    if problem := hidden_problem(solution):
        return problem, *prove_hidden(problem, solution)
    if isinstance(game, WithChoices):
        return mistakes_certificate(game, solution)
    if game is None or game.draws or isinstance(horizon, Geometric):
        raise InvalidInput(
            "this result has no certificate: there is none for a given learner, a geometric horizon, real labels, or a "
            "game of your own that draws its contexts"
        )
    if isinstance(game, RegretGame) and horizon is not None:
        problem, bounds, proof = _regret_proof(game, solution)
        return problem, value_text(game.loss, bounds, solution), proof
    graph = GameGraph(rules_of(game)).explore(math.inf if horizon is None else horizon)
    rules, loss = ListedGame(problem := _listed_problem(graph, horizon)), graph.rules.loss
    if horizon is None:
        value = Value(solution.value)  # a number of mistakes is an int
        bounds, proof = prove_limit(graph, rules.loss, (value.exp() if loss.scoring.multiplies else value).fmpq)
    else:
        found = prove(rules, loss, value_bits=_bits(solution), grid=rules.scale << GRID_BITS)
        bounds, proof = (found.low, found.high), {"groups": [], **found.to_json()}
    return problem, value_text(loss, bounds, solution), proof


def _bits(solution: Solution) -> float:
    return math.inf if (exact := Value(solution.value).fmpq) is None else exact.height_bits()


def class_problem(game: RegretGame) -> tuple[Json, list[list[int]]]:
    """With the groups of interchangeable hypotheses."""
    hypotheses, schedule = game.hypotheses, game.schedule
    if not (isinstance(hypotheses, FiniteClass) and hypotheses.is_rational and hypotheses.contexts):
        raise InvalidInput("a certificate is for a finite class whose cells are rational numbers")
    if not isinstance(schedule, Free | Design):
        raise InvalidInput("a certificate is for the sequential game or for a design, not for a given tree")
    problem = {
        "quantity": "regret",
        "loss": game.loss.to_json(),
        "horizon": schedule.horizon,
        "design": list(schedule.sequence) if isinstance(schedule, Design) else None,
        **class_fields(hypotheses),
    }
    if isinstance(schedule, Design):
        return problem, []
    groups = interchangeable(compile_game(game, ALL).vectors, game.loss.treats_labels_alike)
    return problem, [group for group in groups if len(group) > 1]


def _regret_proof(game: RegretGame, solution: Solution) -> tuple[Json, Bounds, Json]:
    problem, groups = class_problem(game)
    is_binary = game.loss == ABSOLUTE and isinstance(game.hypotheses, FiniteClass) and game.hypotheses.is_binary
    if solution.method == "search" and problem["design"] is None and is_binary:  # the checker can count only these
        found = prove_searched(ClassGame(problem, []), solution)
        return problem, (found.low, found.high), {"groups": [], **found.to_json()}
    rules = ClassGame(problem, groups)
    solve = partial(prove, loss=game.loss, value_bits=_bits(solution), grid=rules.scale << GRID_BITS)
    found = solve(rules)
    proof = {"groups": groups, **found.to_json()}
    if isinstance(solution.posed, WorstDesign):
        try:
            high, proof["beginnings"] = _other_designs(rules, solve, found.high)
            return problem | {"quantity": "worst-design"}, (found.low, high), proof
        except OverBudget:
            warn_of_one_side("the regret on this design, but not that no design is worse")
    elif problem["design"] is None and is_hedge(game.hypotheses, game.loss):
        problem = {"quantity": "hedge", "loss": problem["loss"], "horizon": problem["horizon"]}
    return problem, (found.low, found.high), proof


def _other_designs(rules: ClassGame, solve: Callable[..., Proof], high: fmpq) -> tuple[fmpq, list[Json]]:
    """An adversary who chooses freely after a beginning gets at least as much as any design that begins so."""
    pending, beginnings, budget = [list[int]()], [], _MOST_DESIGN_STATES
    while pending:
        begun = rules.beginning(design := pending.pop())
        budget -= (bound := solve(begun, most_states=budget)).states
        if bound.high <= high or len(design) == rules.horizon:  # a whole design is higher only by rounding
            beginnings.append({"design": design, **bound.to_json()})
            high = max(high, bound.high)
        else:
            pending += [[*design, x] for x in begun.offered(len(design), rules.start)]
    return high, beginnings


def _listed_problem(graph: GameGraph, horizon: int | None) -> Json:
    rules = graph.rules

    def text(score: Score) -> str:
        if isinstance(score, Value):
            raise InvalidInput("a certificate needs payoffs that are fractions or, under log loss, their logarithms")
        return str(score)

    def listed(move: int) -> Json:
        steps = {label: [target, text(score)] for label, (target, score) in graph.edges(move).items()}
        return {"context": brief(graph.contexts[move]), "steps": list(map(steps.get, range(rules.labels)))}

    states = [
        {
            "name": brief(graph.state(state)),
            "final": text(graph.final(state)),
            "moves": list(map(listed, graph.moves(state))) if state < len(graph.states) else None,
        }
        for state in range(graph.walk.ends[-1])
    ]
    fields = {"quantity": "game", "loss": rules.loss.to_json(), "actions": rules.actions, "horizon": horizon}
    return {**fields, "states": states}


def value_text(loss: LossFunction, bounds: Bounds, solution: Solution) -> str:
    """The bounds are those of the value or, under log loss, of its exponential."""
    low, high = bounds
    proved = loss.scoring.loss(Value.between(low, high))
    # This pass shares the rules of a round with the engine, but not its graphs, reductions or arithmetic.
    first, last = (solution.value.log() if solution.is_sum else Value(solution.value)).bounds(40)
    assert proved.bounds(40)[0] <= last and first <= proved.bounds(40)[1], "the certificate contradicts the engine"
    text = str(low) if low == high else f"[{Value(low).rounded(30, 'down'):f}, {Value(high).rounded(30, 'up'):f}]"
    return text if not loss.scoring.multiplies else "0" if low == high == fmpq(1) else f"log({text})"
