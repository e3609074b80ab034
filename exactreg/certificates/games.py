"""The proof of a game's value: both strategies, on the states that the checker's own rules reach."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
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
# Each is a context and, by label, the next state and what was taken out.
Moves = list[tuple[int, tuple[tuple[State, int], ...]]]
_WITH_PREDICTIONS = ("square", "brier", "matrix")
_REMEMBERED_STATES = 2**17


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
    levels = _reachable(rules, every_move=rules.loss in _WITH_PREDICTIONS)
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


def _reachable(rules: Rules, every_move: bool) -> list[dict[State, Moves]]:
    """Unless `every_move` needs its own prediction, of those with the same edges only the first is listed."""

    @lru_cache(_REMEMBERED_STATES)  # most states stand in many rounds, and only the cap depends on the round
    def moves_of(state: State, contexts: tuple[int, ...]) -> Moves:
        moves = [(x, tuple(rules.after(state, edge, rules.horizon + 1) for edge in rules.moves[x])) for x in contexts]
        return (
            moves
            if every_move
            else list({frozenset(Counter(move[1]).items()): move for move in moves[::-1]}.values())[::-1]
        )

    levels: list[dict[State, Moves]] = []
    states, held = [rules.start], 0
    for t in range(rules.horizon):
        contexts, below = tuple(rules.offered(t)), set()
        levels.append({})
        for state in states:
            checkpoint("listing the certificate's states", t, rules.horizon)
            levels[-1][state] = moves = moves_of(state, contexts)
            held += 1500 + len(moves) * (200 + rules.labels * (80 + 40 * len(state))) + sum(map(int.bit_length, state))
            reserve(held, f"a certificate of {rules.horizon} rounds", f"a horizon of about {t} would fit")
            below.update([to for _, edges in moves for to, _ in edges])
        states = sorted({_capped(rules, state, t) for state in below if any(state) or rules.loss != "log"})
    return levels


def _capped(rules: Rules, state: State, t: int) -> State:
    """The checker's name for a state after round t."""
    return state if rules.loss == "log" else rules.after(state, (0,) * len(state), rules.horizon - t - 1)[0]


def _solved(rules: Rules, loss: LossFunction, levels: list[dict[State, Moves]], grid: int | None) -> list[list[Any]]:
    """Backward induction, exactly or with the lower values rounded down to a grid and the upper ones up."""
    rounds: list[list[dict[str, Any]]] = []
    later: dict[State, tuple[Any, Any]] = {}

    @cache
    def following(to: State, taken: int) -> Sequence[Any]:
        ends = later.get(to := _capped(rules, to, t)) or (fmpq(max(to)),) * 2
        return [end * taken if rules.loss == "log" else end - fmpq(taken, rules.scale) for end in ends]

    for t in reversed(range(rules.horizon)):
        entries, values = [], {}
        following.cache_clear()
        for state, moves in levels.pop().items():
            checkpoint("writing the certificate", rules.horizon - t, rules.horizon)
            highs = [[following(*edge)[1] for edge in edges] for _, edges in moves]
            upper = list(map(loss.solve_round, highs)) if rules.loss in _WITH_PREDICTIONS else None
            worth = [solved.value for solved in upper] if upper else list(map(loss.round_value, highs))
            context, edges = moves[best := worth.index(high := max(worth))]
            lower = upper[best] if upper and not grid else loss.solve_round([following(*edge)[0] for edge in edges])
            low = lower.value
            values[state] = (
                (fmpq((low * grid).floor(), grid), fmpq((high * grid).ceil(), grid)) if grid else (low, high)
            )
            entry = {
                "state": list(map(_integer, state)),
                "low": values[state][0],
                "high": values[state][1],
                "context": context,
            }
            if rules.loss not in ("log", "deterministic-zero-one"):
                entry["law"] = _weights(lower.law)
            if upper:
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
