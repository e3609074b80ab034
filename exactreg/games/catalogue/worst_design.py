"""The design on which the fixed-design regret is largest."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from exactreg.engine.design_search import best_rising_sequences, first_moves_bounded
from exactreg.engine.order_search import best_ordered_sequences
from exactreg.engine.sweep import memory_needed
from exactreg.errors import InvalidInput
from exactreg.games.compiled.parametric import FIX_THE_PARAMETER
from exactreg.games.compiled.solving import compile_game, solve_compiled
from exactreg.games.compiled.table import Plan, Table
from exactreg.games.methods import plan_of
from exactreg.games.posed import WorstDesign
from exactreg.games.reductions.hull import on_hull
from exactreg.games.reductions.labels import with_plain_labels
from exactreg.games.reductions.moves import needed_moves
from exactreg.games.reductions.switches import ALL, Reductions, require_reductions
from exactreg.games.regret_game import RegretGame
from exactreg.games.schedule import Design, any_context
from exactreg.games.solution import Known, Solution
from exactreg.numbers.precision import DEFAULT_DIGITS, bits_for, optional_digits
from exactreg.problem.cells import law_of
from exactreg.problem.infinite_class import InfiniteClass
from exactreg.problem.losses import LossLike, read_loss
from exactreg.problem.losses.scoring import Bounds
from exactreg.problem.sequential_class import Hypotheses
from exactreg.resources import checkpoint, reserve

_SEARCH_BITS = 20  # one limb after the point; the designs that it cannot tell apart are then solved in full
_FEW_DESIGNS = 20


def worst_design_regret(
    hypotheses: Hypotheses | InfiniteClass,
    horizon: int,
    *,
    loss: LossLike,
    digits: int | None = None,
    reductions: Reductions = ALL,
) -> Solution:
    """The largest `fixed_design_regret` over all sequences of contexts of a given length.

    The adversary picks all the contexts first, and shows them to the learner.

    Parameters
    ----------
    hypotheses : FiniteClass, SequentialClass or family
        The class H.
    horizon : int
        The number of rounds T.
    loss : str or Loss
        The loss, such as "absolute" or "log".
    digits : int, optional
        An enclosure of so many digits is enough. By default the value is exact where it can be.
    reductions : Reductions, optional
        The shortcuts that may be used; by default all. None of them changes the value.

    Returns
    -------
    Solution
        Unless the class is a family, the witness is such a sequence, and the strategies are for it.

    Raises
    ------
    InvalidInput
        If the class is empty, the horizon is not valid, or the loss is unknown or does not fit the class.
    TooLarge
        If the game does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (4.6).

    Examples
    --------
    >>> worst = xr.worst_design_regret(xr.classes.thresholds(3), 2, loss="log")
    >>> print(worst.value, worst.witness)
    log(3) (0, 1)
    """
    if isinstance(hypotheses, InfiniteClass):
        return hypotheses.under(loss).worst_design_regret(horizon, digits=digits)
    schedule, rule, digits = any_context(hypotheses, horizon), read_loss(loss, hypotheses), optional_digits(digits)
    if getattr(hypotheses, "parameter", None):
        raise InvalidInput(f"the worst design depends on the class's parameter; {FIX_THE_PARAMETER}")
    best = value = None
    require_reductions(reductions)
    plain = with_plain_labels(compile_game(RegretGame(hypotheses, rule, schedule), reductions))
    for design in _candidates(plain.table, digits):
        checkpoint("solving the best designs")
        solution = solve_compiled(RegretGame(hypotheses, rule, Design(design)), digits, None, reductions)
        value = solution.value if value is None else value.maximum(solution.value)
        if best is None or value is solution.value:
            best = solution
    assert best is not None
    shorter = partial(worst_design_regret, hypotheses, loss=rule, digits=digits, reductions=reductions)
    later = best.later._replace(shorter=shorter, witness=Known(best.design))
    return replace(best, value=value, method="search", later=later, posed=WorstDesign())


def _candidates(table: Table, digits: int | None) -> Iterable[tuple[int, ...]]:
    if not table.horizon or all(table.idle):
        return [(0,) * table.horizon]
    if not table.is_free:  # experts with memory have a state for each history anyway
        return product(table.posed.columns, repeat=table.horizon)
    bits = bits_for(digits or DEFAULT_DIGITS)
    table = on_hull(table).rounded_for(bits)
    # A wasted round can be moved to the end, where any other context does as well.
    contexts = [table.schedule.columns[move] for move in needed_moves(table)]
    if len(contexts) == 1 and table.is_rational:
        return [(contexts[0],) * table.horizon]
    plan = plan_of(table, dense=True)
    if not table.is_rational or not table.loss.is_quadratic:
        sequences = _search(table, plan, None if table.is_rational else bits)
    else:
        sequences = _search(table, plan, bits := _SEARCH_BITS)
        # Very close hypotheses need more bits. No number of them separates designs that tie.
        most_bits = 4 * max(cell.denominator for law in map(law_of, table.rounded[0]) for cell in law).bit_length()
        while len(sequences) > _FEW_DESIGNS and bits < most_bits:
            sequences = _search(table, plan, bits := 4 * bits)
    return [tuple(contexts[move] for move in moves) for moves in sequences]


def _search(table: Table, plan: Plan, bits: int | None) -> list[tuple[int, ...]]:
    graph, arithmetic, moves = plan.graph, plan.arithmetic(bits), plan.graph.most_moves
    ignores_order = table.loss.ignores_order(table.hypotheses)
    copies = moves + (len(first_moves_bounded(moves)) if ignores_order else 5 * moves // table.horizon + 1)
    values = memory_needed(graph, arithmetic, table.horizon, keep=True) - graph.nbytes
    reserve(
        graph.nbytes + copies * values, f"the search over designs of {table.horizon} rounds", "try a shorter horizon"
    )

    def read(row: np.ndarray) -> Bounds:
        bounds = arithmetic.read(row, table.horizon)
        return bounds if table.is_rational else table.unscaled(bounds, table.horizon)

    search = best_rising_sequences if ignores_order else best_ordered_sequences
    return search(graph, arithmetic, read, table.reductions.prune)
