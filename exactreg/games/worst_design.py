"""The design on which the fixed-design regret is largest."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any

from exactreg.engine.design_search import best_rising_sequences, first_moves_bounded
from exactreg.engine.order_search import best_ordered_sequences
from exactreg.engine.sweep import memory_needed
from exactreg.errors import InvalidInput
from exactreg.games.game import Game, Plan
from exactreg.games.regret import any_context
from exactreg.games.schedule import Design
from exactreg.games.solution import Solution, game_of
from exactreg.numbers.precision import DEFAULT_DIGITS, bits_for, optional_digits
from exactreg.problem.cells import law_of
from exactreg.problem.losses import BrierLoss, read_loss
from exactreg.problem.sequential_class import Hypotheses
from exactreg.resources import checkpoint, reserve

_SEARCH_BITS = 20  # one limb after the point; the designs that it cannot tell apart are then solved in full
_FEW_DESIGNS = 20


class WorstDesign(Solution):
    """The solution of the game on the worst design. The witness is that design."""

    @cached_property
    def witness(self) -> Any:
        return self.design


def worst_design_regret(hypotheses: Hypotheses, horizon: int, *, loss: Any, digits: int | None = None) -> WorstDesign:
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
    digits = optional_digits(digits)
    if game.hypotheses.parameter:
        raise InvalidInput("the worst design depends on the class's parameter; fix it with H.at(value), or with --at")
    best = value = None
    for design in _candidates(game, digits):
        checkpoint("solving the best designs")
        solution = WorstDesign.of(game.on(Design(design)), digits)
        value = solution.value if value is None else value.maximum(solution.value)
        if best is None or value is solution.value:
            best = solution
    assert best
    return replace(best, value=value)


def _candidates(game: Game, digits: int | None) -> Iterable[tuple[int, ...]]:
    if not game.horizon or all(game.wasteful):
        return [(0,) * game.horizon]
    if not game.is_free:  # experts with memory have a state for each history anyway
        return product(game.posed.columns, repeat=game.horizon)
    bits = bits_for(digits or DEFAULT_DIGITS)
    game = game.on_hull().rounded_for(bits)
    # A wasted round can be moved to the end, where any other context does as well.
    contexts = [game.schedule.columns[move] for move in game.needed_moves(every_context=False)]
    if len(contexts) == 1 and game.is_rational:
        return [(contexts[0],) * game.horizon]
    plan = game.plan(every_context=False, dense=True)
    if not game.is_rational or not isinstance(game.loss, BrierLoss):
        sequences = _search(game, plan, None if game.is_rational else bits)
    else:
        sequences = _search(game, plan, bits := _SEARCH_BITS)
        # Very close hypotheses need more bits. No number of them separates designs that tie.
        most_bits = 4 * max(cell.denominator for law in map(law_of, game.table[0]) for cell in law).bit_length()
        while len(sequences) > _FEW_DESIGNS and bits < most_bits:
            sequences = _search(game, plan, bits := 4 * bits)
    return [tuple(contexts[move] for move in moves) for moves in sequences]


def _search(game: Game, plan: Plan, bits: int | None) -> list[tuple[int, ...]]:
    graph, arithmetic, moves = plan.graph, plan.arithmetic(bits), plan.graph.most_moves
    ignores_order = game.loss.ignores_order(game.hypotheses)
    copies = moves + (len(first_moves_bounded(moves)) if ignores_order else 5 * moves // game.horizon + 1)
    values = memory_needed(graph, arithmetic, game.horizon, keep=True) - graph.nbytes
    reserve(
        graph.nbytes + copies * values, f"the search over designs of {game.horizon} rounds", "try a shorter horizon"
    )

    def read(row: Any) -> Any:
        bounds = arithmetic.read(row, game.horizon)
        return bounds if game.is_rational else game.unscaled(bounds, game.horizon)

    search = best_rising_sequences if ignores_order else best_ordered_sequences
    return search(graph, arithmetic, read, game.cuts.prune)
