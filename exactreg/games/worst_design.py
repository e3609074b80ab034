"""The design on which the fixed-design regret is largest."""

from dataclasses import replace
from functools import cached_property, reduce
from typing import Any

from exactreg.engine.design_search import best_sequences, first_moves_bounded
from exactreg.engine.sweep import memory_needed
from exactreg.games.game import Game
from exactreg.games.regret import any_context
from exactreg.games.schedule import Design
from exactreg.games.solution import Solution, game_of
from exactreg.numbers.value import DEFAULT_DIGITS, Value, bits_for, read_digits
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import BrierLoss, read_loss
from exactreg.resources import reserve


class WorstDesign(Solution):
    """The solution of the game on the worst design. The witness is that design."""

    @cached_property
    def witness(self) -> Any:
        return self.design


def worst_design_regret(hypotheses: FiniteClass, horizon: int, *, loss: Any, digits: int | None = None) -> WorstDesign:
    """The largest fixed-design regret over all sequences of contexts of a given length.

    The witness is such a design, and the strategies are for it.

    >>> worst = xr.worst_design_regret(xr.classes.thresholds(3), 2, loss="log")
    >>> print(worst.value, worst.witness)
    log(3) (0, 1)

    Equation (4.6).
    """
    schedule = any_context(hypotheses, horizon)
    return worst_design(game_of(hypotheses, read_loss(loss, hypotheses), schedule), digits)


def worst_design(game: Game, digits: int | None) -> WorstDesign:
    digits = None if digits is None else read_digits(digits)
    solutions = [WorstDesign.of(game.on(Design(design)), digits) for design in _candidates(game, digits)]
    value = reduce(Value.maximum, (solution.value for solution in solutions))
    best = next((s for s in solutions if s.value is value), None) or max(solutions, key=lambda s: float(s.value))
    return replace(best, value=value)


def _candidates(game: Game, digits: int | None) -> list[tuple[int, ...]]:
    if not game.horizon or all(game.wasteful):
        return [game.schedule.contexts[:1] * game.horizon]
    # A wasted round can be moved to the end, where any other context does as well.
    contexts = [game.schedule.contexts[move] for move in game.needed_moves(every_context=False)]
    if len(contexts) == 1:
        return [(contexts[0],) * game.horizon]
    graph, _, make_arithmetic = game.plan(every_context=False, dense=True)
    arithmetic = make_arithmetic(bits_for(digits or DEFAULT_DIGITS) if isinstance(game.loss, BrierLoss) else None)
    ignores_order = game.loss.ignores_order(game.hypotheses)
    copies = len(first_moves_bounded(len(contexts), ignores_order)) + len(contexts)
    values = memory_needed(graph, arithmetic, game.horizon, keep=True) - graph.nbytes
    reserve(
        graph.nbytes + copies * values, f"the search over designs of {game.horizon} rounds", "try a shorter horizon"
    )
    sequences = best_sequences(graph, arithmetic, ignores_order, game.cuts.prune)
    return [tuple(contexts[move] for move in moves) for moves in sequences]
