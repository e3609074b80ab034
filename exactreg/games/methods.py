"""Which method, and which graph, a game against a class gets.

The model of cost counts edges. Every method but the lattice knows its size in advance, and computes each edge from its
rank. The lattice looks each edge up in a hash table, which costs far more, but it may merge so many states that it wins
all the same. Its size is not known until it is built. So:

1. A ranked graph of gaps has exactly the lattice's states, and is taken wherever it applies.
2. Beside any other method of known cost, the lattice is tried first, and is given up once it has used a small share of
   that cost.
3. The cost of the branch and bound is not known either. It is tried before the lattice or a ranked graph, and is given
   up once it has used a small share of what the sweep is estimated to cost.
4. Where no other method applies, the lattice is built in full.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from exactreg.engine.bounded.search import longest_horizon
from exactreg.errors import InvalidInput, NotRational, OverBudget, TooLarge, unknown
from exactreg.games.compiled import bounded, graphs, searches, stochastic
from exactreg.games.compiled.additive import LossTable
from exactreg.games.compiled.logarithmic import LikelihoodTable
from exactreg.games.compiled.parametric import PolynomialLikelihoods
from exactreg.games.compiled.settling import once_settled
from exactreg.games.compiled.sweeps import require_short_fractions, swept
from exactreg.games.compiled.table import Plan, Table
from exactreg.games.compiled.types import FairLabels, PolynomialSums, ShtarkovSums
from exactreg.games.precision import Outcome
from exactreg.games.reductions.last_round import with_short_last_round
from exactreg.games.reductions.moves import needed_moves, symmetries
from exactreg.games.schedule import Design, Stochastic
from exactreg.numbers.precision import MAX_EXACT_BITS
from exactreg.resources import budget, room

GRAPHS = ("lattice", "experts", "thresholds", "counts", "spanned")
METHODS = ("sweep", "search", "types", "explore", *GRAPHS)

# The lattice may list one edge for so many computed ones. That is several times the ratio of their costs, so that
# little is lost when it merges too few states.
_COMPUTED_PER_LISTED = 400
_COORDINATES_PER_EDGE = 100  # so many in a state double the cost of listing its edges
_FEWEST_LISTED = 200  # starting the lattice costs about so many of its edges
_SEARCH_COST = 2 * 10**8  # of a search of trees, whose size is not known either
_CELLS_FOR_SEARCH = 2_000_000  # a round of the lattice with fewer is quicker than the start of a search
_EFFORT_PER_CELL = 100
_LEAST_EFFORT = 10**6  # that pays for starting the branch and bound
# It seldom ends with more rounds and dimensions than these, and then gets about a second before the game is refused.
_HOPELESS_ROUNDS, _HOPELESS_DIMENSIONS, _HOPELESS_EFFORT = 22, 10, 2 * 10**8
_ROUNDS_FOR_RANKS = 8  # in fewer, the tables of ranks or of binomials cost more than the lattice
_ROUNDS_FOR_ONE_MOVE = 3000  # in fewer, one sweep gives all horizons for little more than the sum for one
_HYPOTHESES_PER_EDGE = 8  # with more, a state is shorter as a few sums than as a list of losses
# A strategy that sums over types pays this for each prediction, beside the types themselves, and may be asked often.
_COST_OF_A_SUM, _LEAST_STRATEGY_COST = 400_000, 160_000_000


class _Rival(NamedTuple):
    """A method that needs no graph."""

    cost: float
    run: Callable[[], Outcome | None]


def read_method(method: str | None) -> str | None:
    if method is not None and method not in METHODS:
        raise unknown("method", method, METHODS)
    return method


def outcome_of(table: Table, bits: int | None, method: str | None) -> Outcome:
    """Exact, or right to so many bits. `method` forces a method or a graph."""
    if bits is None:
        _require_rational(table, method)
    return _outcome(table.rounded_for(bits), bits, method)


def _require_rational(table: Table, method: str | None) -> None:
    if isinstance(table.schedule, Stochastic):
        stochastic.require_rational(table)
    elif table.loss.is_quadratic:
        require_short_fractions(table, partial(_outcome, bits=None, method=method and "sweep"))
    elif table.exact_bits() > MAX_EXACT_BITS:
        raise NotRational


def _outcome(table: Table, bits: int | None, method: str | None) -> Outcome:
    if not method and (outcome := once_settled(table, bits)):
        return outcome
    if not method and (plan := with_short_last_round(table)):
        return swept(table, plan, bits)
    rival = None
    if method in (None, "search"):
        rival = _search(table, is_forced=bool(method))
    if rival is None and method in (None, "types"):
        rival = _types(table, bits, is_forced=bool(method))
    if rival and not method and (plan := _lattice_within(table, rival.cost)):
        return swept(table, plan, bits)
    if rival and (outcome := rival.run()):
        return outcome
    if method in ("search", "types"):
        raise _inapplicable(method)
    try:
        return swept(table, plan_of(table, method), bits)
    except TooLarge as error:
        if not method and budget().seconds_left() > 0 and _search_reaches_further(table):
            error.args = (f"{error}; that is for a sweep, and branch and bound may solve much longer games",)
        raise


def _search_reaches_further(table: Table) -> bool:
    """Whether branch and bound takes games whose sweep is likely to outgrow the memory."""
    if not bounded.can_search(table, 1) or graphs.experts(table):
        return False
    size = table.codes.shape[1]
    return size * _points_within(longest_horizon(size), min(len(needed_moves(table)), size - 1)) > room()


def _points_within(steps: int, dimensions: int) -> int:
    """The integer points within so many steps of the origin, which stand for the states of a sweep."""
    return sum(2**k * math.comb(dimensions, k) * math.comb(steps, k) for k in range(steps + 1))


def _search(table: Table, is_forced: bool) -> _Rival | None:
    if not (table.is_free and table.hypotheses.is_deterministic):
        return None
    if not is_forced and table.types() * len(table.hypotheses) < _CELLS_FOR_SEARCH:
        return None
    if isinstance(table, LikelihoodTable):
        return _Rival(_SEARCH_COST, partial(searches.most_realizable_paths, table))
    outcome = (
        bounded.searched(table, [math.inf] if is_forced else _efforts(table)) if bounded.can_search(table) else None
    )
    outcome = outcome or searches.along_a_shattered_tree(table)
    return outcome and _Rival(0, lambda: outcome)


def _efforts(table: Table) -> Iterator[float]:
    """For the branch and bound, in operations on words, of which an edge of a sweep costs some tens.

    The sweep merges the states that a symmetry identifies. The search knows no symmetries, so it gets little effort
    where there are many.
    """
    if graphs.experts(table):
        return
    if (effort := _EFFORT_PER_CELL * table.codes.size) >= _LEAST_EFFORT // 4:
        yield effort  # less than it takes to find the symmetries
    moves, size, horizon = needed_moves(table), table.codes.shape[1], table.horizon
    dimensions = min(len(moves), size - 1)
    if (effort := _points_within(horizon, dimensions) * len(moves) * (50 + size) // 50) < _LEAST_EFFORT:
        return
    groups, renamings = symmetries(table, moves)
    effort //= math.prod(math.factorial(len(group)) for group in groups or ())
    effort //= 1 if renamings is None else len(renamings)
    if effort >= _LEAST_EFFORT:
        is_hopeless = horizon > _HOPELESS_ROUNDS and dimensions > _HOPELESS_DIMENSIONS
        yield min(effort, _HOPELESS_EFFORT) if is_hopeless else effort


def _types(table: Table, bits: int | None, is_forced: bool) -> _Rival | None:
    kind: Callable[..., FairLabels | PolynomialSums | ShtarkovSums]
    if isinstance(table, LikelihoodTable):
        kind, pays = (
            partial(ShtarkovSums, table),
            not table.is_free or (table.scale > 1 and table.horizon >= _ROUNDS_FOR_RANKS),
        )
    elif isinstance(table, PolynomialLikelihoods):
        kind, pays = partial(PolynomialSums, table), True
    elif isinstance(table, LossTable) and table.has_fair_labels:
        kind, pays = (
            partial(FairLabels, table),
            table.horizon >= (_ROUNDS_FOR_ONE_MOVE if table.is_free else _ROUNDS_FOR_RANKS),
        )
    else:
        return None
    if not (pays or is_forced):
        return None
    if isinstance(table.schedule, Design):
        sums = kind(table.schedule.sequence, bits)
        return _Rival(sums.cost, lambda: Outcome(sums.bounds(), None, "types"))
    if not (table.is_free and len(moves := needed_moves(table)) == 1):
        return None
    # With one move the adversary has no choice of context, so the game is a design.
    design = table.on(Design((table.schedule.columns[moves[0]],) * table.horizon))
    one_pass = cache(lambda: swept(table, plan_of(table), bits))
    shorter = (lambda horizon: one_pass().shorter(horizon)) if isinstance(table, LossTable) else None  # type: ignore[misc]
    return _Rival(0, lambda: _outcome(design, bits, "types" if is_forced else None)._replace(shorter=shorter))


def plan_of(table: Table, method: str | None = None, *, keep_idle: bool = False, dense: bool = False) -> Plan:
    """The graph for a sweep. With `keep_idle` a history may also show the contexts that only waste a round.

    In a `dense` graph every state has the moves of `needed_moves`, in order, and no hypotheses are sorted.
    """
    if (plan := _plan_if_any(table, method, keep_idle, dense)) is None:
        raise _inapplicable(method)
    return plan


def _plan_if_any(table: Table, method: str | None, keep_idle: bool, dense: bool = False) -> Plan | None:
    forced = method if method in GRAPHS else None
    if isinstance(table.schedule, Stochastic):
        plan = stochastic.experts(table) if forced in (None, "experts") else None
        return plan or (stochastic.lattice(table) if forced in (None, "lattice") else None)
    plan = _of_gaps(table, forced) if table.is_free and not dense else None
    return plan or _of_sums(table, forced, needed_moves(table, keep_idle) if table.is_free else [], dense)


def _of_gaps(table: Table, forced: str | None) -> Plan | None:
    plan = graphs.experts(table) if forced in (None, "experts") else None
    is_long = forced is None and table.horizon >= _ROUNDS_FOR_RANKS
    return plan or (graphs.thresholds(table) if is_long or forced == "thresholds" else None)


def _of_sums(table: Table, forced: str | None, moves: list[int], dense: bool) -> Plan | None:
    if forced in (None, "counts") and table.is_free and (counts := graphs.counts(table, moves)):
        horizon, ends = table.horizon, counts.graph.size(table.horizon)
        states = ends * (horizon + len(counts.graph.counted)) // len(counts.graph.counted)  # type: ignore[attr-defined]
        cost = states * len(moves) * table.labels + ends * table.codes.shape[1] // 4
        return (None if forced else _lattice_within(table, cost, moves, dense)) or counts
    if forced is None:
        return _stored(table, moves, dense)
    stored = {"lattice": graphs.lattice, "spanned": graphs.spanned}.get(forced)
    return stored and stored(table, moves, dense)


def _stored(table: Table, moves: list[int], dense: bool, most_edges: float = math.inf) -> Plan:
    """With two values in the table, the lattice's caps gain more than short states do."""
    columns, size = table.codes.shape
    is_tall = size >= _HYPOTHESES_PER_EDGE * (columns * table.labels + 2) and len(table.rounded[0]) > table.labels
    plan = graphs.spanned(table, moves, dense, most_edges) if is_tall else None
    return plan or graphs.lattice(table, moves, dense, most_edges)


def _lattice_within(table: Table, cost: float, moves: list[int] | None = None, dense: bool = False) -> Plan | None:
    """The lattice, if it merges so many states that it beats a method of this cost."""
    if cost < _FEWEST_LISTED * _COMPUTED_PER_LISTED or (width := table.lattice_width()) == math.inf:
        return None
    most_edges = int(cost) * _COORDINATES_PER_EDGE // (_COMPUTED_PER_LISTED * (_COORDINATES_PER_EDGE + int(width)))
    with suppress(OverBudget, TooLarge):  # after a time limit, the rival stops at its first step
        return _stored(
            table, (needed_moves(table) if table.is_free else []) if moves is None else moves, dense, most_edges
        )
    return None


def strategy_plan(table: Table, bits: int | None, method: str | None) -> Plan | ShtarkovSums:
    """A graph whose values a strategy reads, unless a sum over types for each prediction is far quicker."""
    if isinstance(table, LikelihoodTable) and isinstance(table.schedule, Design) and method in (None, "types"):
        sums = ShtarkovSums(table, table.schedule.sequence, bits)
        cost = max(_LEAST_STRATEGY_COST, table.horizon * (sums.types * 4 // 3 + _COST_OF_A_SUM))
        return (None if method else _lattice_within(table, cost)) or sums
    # The value may have come from a smaller game, so a graph that was forced there need not fit this one.
    return _plan_if_any(table, method, keep_idle=True) or plan_of(table, keep_idle=True)


def _inapplicable(method: str | None) -> InvalidInput:
    return InvalidInput(f'the method "{method}" does not apply to this game; leave it out, and one is chosen for you')
