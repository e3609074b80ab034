"""The proof of a game's value: both strategies, on the states that the checker's own rules reach."""

import math
from typing import Any

from flint import fmpq, fmpz

from exactreg.certificates.checker import Game as Rules
from exactreg.engine.graphs.symmetry import interchangeable
from exactreg.errors import InvalidInput
from exactreg.games.solution import Solution
from exactreg.numbers.value import Value
from exactreg.problem.files.class_files import text_rows
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import LOG, BrierLoss, LossFunction
from exactreg.problem.matrix_loss import Loss
from exactreg.resources import checkpoint, reserve

_GRID_BITS = 110  # of an enclosure, beyond the losses' own denominator
_MOST_EXACT_BITS = 2**28  # in all the values of a game under a curved loss; beyond, the proof is of an enclosure

State = tuple[int, ...]
Edges = list[list[tuple[State, int]]]  # [offer][label]: the next state, and what was taken out


def game_certificate(solution: Solution) -> tuple[dict[str, Any], str, dict[str, Any]]:
    """The problem, the value as text, and the proof."""
    game = solution.game
    if not (isinstance(game.source, FiniteClass) and game.source.is_rational and game.source.contexts):
        raise InvalidInput("a certificate is for a finite class whose cells are rational numbers")
    if not game.is_free and solution.design is None:
        raise InvalidInput("a certificate is for the sequential game or for a design, not for a given tree")
    problem = {
        "quantity": "regret",
        "loss": [list(map(str, row)) for row in game.loss.matrix] if isinstance(game.loss, Loss) else game.loss.name,
        "horizon": game.horizon,
        "design": None if solution.design is None else list(map(game.source.position, solution.design)),
        "rows": text_rows(game.source),
    }
    groups = interchangeable(game.vectors, game.loss.treats_labels_alike) if game.is_free else []
    groups = [group for group in groups if len(group) > 1]
    rules = Rules(problem, groups)
    levels = _reachable(rules)
    exact = not isinstance(game.loss, BrierLoss) or (
        solution.value.fmpq is not None and solution.value.fmpq.height_bits() * sum(map(len, levels)) < _MOST_EXACT_BITS
    )
    rounds = _solved(rules, game.loss, levels, None if exact else rules.scale << _GRID_BITS)
    value = _value_text(rules, rounds, solution)
    unit = math.lcm(
        rules.scale, *{int(entry[side].q) for level in rounds for entry in level for side in ("low", "high")}
    )
    for entry in (entry for level in rounds for entry in level):
        entry |= {side: _integer((entry[side] * (1 if game.loss == LOG else unit)).p) for side in ("low", "high")}
    return problem, value, {"groups": groups, "unit": _integer(unit), "rounds": rounds}


def _integer(number: Any) -> int | str:
    """Long integers are text, since many readers of JSON would round them."""
    return int(number) if abs(number) < 2**53 else str(fmpz(number))


def _weights(law: list[Any]) -> list[int | str]:
    denominator = math.lcm(*(int(p.q) for p in law))
    return [_integer((p * denominator).p) for p in law]


def _reachable(rules: Rules) -> list[dict[State, Edges]]:
    levels: list[dict[State, Edges]] = []
    states, held = {rules.start: rules.start}, 0
    for t in range(rules.horizon):
        below: dict[State, State] = {}
        moves, left = [rules.moves[x] for x in rules.offered(t)], rules.horizon - t - 1
        levels.append({})
        for state in states:
            checkpoint("listing the certificate's states", t, rules.horizon)
            held += 1500 + len(moves) * (300 + 80 * rules.labels) + sum(map(int.bit_length, state)) + 40 * len(state)
            reserve(held, f"a certificate of {rules.horizon} rounds", f"a horizon of about {t} would fit")
            steps = [[rules.after(state, edge, left) for edge in move] for move in moves]
            levels[-1][state] = [[(below.setdefault(to, to), taken) for to, taken in move] for move in steps]
        states = {state: state for state in below if any(state) or rules.loss != "log"}
    return levels


def _solved(rules: Rules, loss: LossFunction, levels: list[dict[State, Edges]], grid: int | None) -> list[list[Any]]:
    """Backward induction, exactly or with the lower values rounded down to a grid and the upper ones up."""
    rounds: list[list[dict[str, Any]]] = []
    later: dict[State, tuple[Any, Any]] = {}

    def solve(move: list[tuple[State, int]], side: int) -> Any:
        values = [later[to][side] if to in later else fmpq(max(to)) for to, _ in move]
        parts = zip(values, (taken for _, taken in move))
        return loss.solve_round(
            [v * taken if rules.loss == "log" else v - fmpq(taken, rules.scale) for v, taken in parts]
        )

    for t in reversed(range(rules.horizon)):
        entries, values = [], {}
        for state, moves in levels.pop().items():
            checkpoint("writing the certificate", rules.horizon - t, rules.horizon)
            upper = [solve(move, 1) for move in moves]
            best = max(range(len(moves)), key=lambda offer: upper[offer].value)
            lower = solve(moves[best], 0) if grid else upper[best]
            low, high = lower.value, upper[best].value
            values[state] = (
                (fmpq((low * grid).floor(), grid), fmpq((high * grid).ceil(), grid)) if grid else (low, high)
            )
            entry = {"state": list(map(_integer, state)), "low": values[state][0], "high": values[state][1]}
            entry["context"] = rules.offered(t)[best]
            if rules.loss not in ("log", "deterministic-zero-one"):
                entry["law"] = _weights(lower.law)
            if rules.loss in ("square", "brier", "matrix"):
                entry["predictions"] = [_weights(solved.prediction) for solved in upper]
            entries.append(entry)
        rounds.append(entries)
        later = values
    return rounds[::-1]


def _value_text(rules: Rules, rounds: list[list[Any]], solution: Solution) -> str:
    low, high = (rounds[0][0]["low"], rounds[0][0]["high"]) if rounds else (fmpq(rules.start[0]),) * 2
    proved = Value(low / fmpz(rules.scale) ** rules.horizon).log() if rules.loss == "log" else Value.between(low, high)
    # This pass shares the rules of a round with the engine, but not its graphs, cuts or arithmetic.
    first, last = (solution.value.log() if solution.is_sum else solution.value).bounds(40)
    assert proved.bounds(40)[0] <= last and first <= proved.bounds(40)[1], "the certificate contradicts the engine"
    if low == high:
        return str(proved.text())
    return f"[{Value(low).rounded(30, 'down'):f}, {Value(high).rounded(30, 'up'):f}]"
