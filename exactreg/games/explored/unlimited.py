"""A game without a horizon. Its value is the limit of its values V_0, V_1, ... over 0, 1, ... rounds.

A round is a monotone map F, with V_(n+1) = F(V_n). So if U >= V_k and F(U) <= U, then all later values are below U,
and the limit is at most that of F(U), F(F(U)), ...; and likewise from below.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from graphlib import CycleError, TopologicalSorter

import numpy as np
from flint import fmpq

from exactreg.errors import InvalidInput, NotRational, Undecided, brief
from exactreg.games.explored.graph import FORBIDDEN, GameGraph
from exactreg.games.explored.layers import ExploredLayers, Fractions
from exactreg.games.explored.strategy import ExploredStrategy
from exactreg.games.precision import Outcome, enclosed, with_enough_precision
from exactreg.games.protocol import State
from exactreg.games.solution import Known, Solution, played_by
from exactreg.numbers.precision import MAX_EXACT_BITS
from exactreg.numbers.value import Value
from exactreg.problem.losses.scoring import Rounding, Score
from exactreg.resources import checkpoint

_MOST_ROUNDS = 2**15
Limits = list[fmpq | None]  # by state; None is minus infinity


def solve_unlimited(graph: GameGraph, digits: int | None) -> Solution:
    scoring, order = graph.explore(float("inf")).rules.loss.scoring, _later_states_first(graph)
    values: list[fmpq] = []

    def attempt(bits: int | None) -> Outcome:
        found = _without_cycles(graph, order, bits) if order else None
        values[:], highest = found or _by_iteration(graph, bits or 0)
        return Outcome((values[0], highest))

    outcome = None
    with suppress(NotRational):  # it costs no more than an enclosure, so it is tried whatever the digits
        outcome = attempt(None) if order else None
    outcome = outcome or with_enough_precision(attempt, scoring, digits, is_rational=False)
    later = played_by(Known(_UnlimitedStrategy(graph, values, outcome.bits)))
    value = scoring.loss(enclosed(outcome.bounds))
    return Solution(value=value, horizon=None, method="explore", game=graph.rules, later=later)


def values_by_state(solution: Solution) -> Callable[[State], fmpq]:
    """For a solution of `solve_unlimited`: the value of any state that the game reaches, or its lower end."""
    strategy = solution.later.strategy and solution.later.strategy()
    assert isinstance(strategy, _UnlimitedStrategy)
    return strategy.value_of_state


class _UnlimitedStrategy(ExploredStrategy):
    def __init__(self, graph: GameGraph, values: list[fmpq], bits: int | None) -> None:
        super().__init__(graph, None, partial(_value_of, values), bits)
        self._values = values

    def value_of_state(self, state: State) -> fmpq:
        return self._values[self.graph.walk.number(state)]


def _value_of(values: list[fmpq], t: int, state: int) -> fmpq:
    return values[state]


def _no_finite_value(graph: GameGraph, state: int, how: str, move: int | None = None) -> InvalidInput:
    where = "" if move is None else f", by showing the context {brief(graph.contexts[move])} again and again"
    return InvalidInput(
        f"the unlimited game has no finite value: from the state {brief(graph.state(state))} {how}{where}"
    )


def _rounds(graph: GameGraph, bits: int | None) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """V_0 and the map F, on a row for each state."""
    layers = ExploredLayers(graph, 0, graph.arrays, graph.final)
    layers.finals = np.fromiter(map(graph.final, range(size := len(graph.states))), object)
    arithmetic = Fractions(layers, bits, fmpq(1), MAX_EXACT_BITS)

    def one_round(after: np.ndarray) -> np.ndarray:
        checkpoint("playing ever longer games")
        arithmetic.back_up(after, layers.block(0, 0, size), out := np.empty_like(after))
        return out

    return layers.finals, one_round


# Where no state recurs except by staying put


def _without_cycles(graph: GameGraph, order: list[int], bits: int | None) -> tuple[list[fmpq], fmpq] | None:
    """The lower ends of all states and the upper end of the start; None if they do not close in.

    The least U and the greatest L that are as above can be found state by state, and so can the limits from them.
    """
    lower, upper = (partial(_settled, graph, order, Rounding(bits, side) if bits else None) for side in (0, 1))
    (rows, one_round), rounds = _rounds(graph, bits), 0
    while rounds <= 4 * len(graph.walk.ends) + 64:
        low, high = rows[:, 0].tolist(), rows[:, -1].tolist()
        above, below = upper(high, up=True), lower(low, up=False)
        if below[0] is None:
            raise _no_finite_value(graph, 0, "every way of playing on pays the adversary less and less")
        if bits is None and low in (above, below):  # the values only rise, or only fall
            lowest = highest = above if below == low else below
        else:
            lowest, highest = lower(below, up=True), upper(above, up=False)
        if highest[0] - lowest[0] <= (0 if bits is None else (1 + abs(lowest[0])) / 2**bits):  # type: ignore[operator, arg-type]
            return _finite(graph, lowest), highest[0]
        # The limit depends on how the values rise and fall on their way, so play some rounds first.
        for _ in range(rounds + 1):
            rows = one_round(rows)
        rounds = 2 * rounds + 1
    if bits is None:
        raise NotRational
    return None


def _finite(graph: GameGraph, values: Limits) -> list[fmpq]:
    """With a number in place of minus infinity that is so low that no strategy is drawn to it."""
    finite = [value for value in values if value is not None]
    if len(finite) == len(values):
        return finite
    floor = graph.rules.loss.forbidden(min(finite) - 2 * max(map(abs, graph.arrays[2].ravel().tolist())))
    return [floor if value is None else value for value in values]


def _later_states_first(graph: GameGraph) -> list[int] | None:
    if graph.laws:
        return None
    edges, labels = graph.targets, graph.rules.labels
    following = {
        state: set(edges[labels * moves.start : labels * moves.stop]) - {state, FORBIDDEN}
        for state, moves in enumerate(map(graph.moves, range(len(graph.states))))
    }
    try:
        return list(TopologicalSorter(following).static_order())
    except CycleError:
        return None


def _settled(graph: GameGraph, order: list[int], rounding: Rounding | None, start: Limits, up: bool) -> Limits:
    """The least U >= start with F(U) <= U or, unless `up`, the greatest L <= start with F(L) >= L."""
    values = list(start)
    for state in order:
        checkpoint("solving the unlimited game")
        if not (moves := graph.moves(state)):
            continue
        own: list[fmpq] = [] if values[state] is None else [values[state]]
        held = []
        for move in moves:
            value = _held(graph, state, move, values, not up, rounding)
            if value is _UNBOUNDED and up:
                raise _no_finite_value(graph, state, "the adversary gains without end", move)
            if value is _UNBOUNDED:
                break
            held += [] if value is None else [rounding.shortened(value) if rounding else value]
        else:
            values[state] = max(own + held, default=None) if up else min(own[0], max(held)) if own and held else None
    return values


_UNBOUNDED: Score = object()


def _held(
    graph: GameGraph, state: int, move: int, values: Limits, strictly: bool, rounding: Rounding | None
) -> fmpq | None:
    """The least value of a state to which the learner can hold one of its moves."""
    loss, labels = graph.rules.loss, graph.rules.labels
    staying, leaving = {}, {}
    for label, (target, score) in graph.edges(move).items():
        if rounding:
            score = loss.scoring.enclose(Value(score), 2 * rounding.bits)[rounding.side]
        if target == state:
            staying[label] = score
        elif values[target] is not None:
            leaving[label] = loss.scoring.combine(values[target], score)
    if not staying:
        return loss.round_value(loss.padded(leaving, labels)) if leaving else None
    if leaving:
        value = loss.staying_value(staying, leaving, labels, strictly, rounding)
        return _UNBOUNDED if value is None else value
    gain = loss.round_value(loss.padded(staying, labels)) - loss.scoring.nothing
    return _UNBOUNDED if gain > 0 or (strictly and gain == 0) else None


# Any other game


def _by_iteration(graph: GameGraph, bits: int) -> tuple[list[fmpq], fmpq]:
    """The lower ends of all states, and the upper end of the start.

    V_k is widened a little. Once some rounds bring the widened values back inside themselves, the rounds in between
    hold every later value.
    """
    scoring, (values, one_round) = graph.rules.loss.scoring, _rounds(graph, bits)
    has_moves, slack = np.diff(graph.offsets) > 0, fmpq(1, 2**bits)
    margins = np.array([scoring.nothing - slack, scoring.nothing + slack], object)
    for rounds in (2**power for power in range(_MOST_ROUNDS.bit_length())):
        before = values
        for _ in range(rounds):
            values = one_round(values)
        if np.array_equal(one_round(values), values):
            return values[:, 0].tolist(), values[0, 1]
        wide = np.where(has_moves[:, None], scoring.combine(values, margins), values)
        now, low, high = wide, wide[:, 0], wide[0, 1]
        for _ in range(rounds):
            now = one_round(now)
            low, high = np.minimum(low, now[:, 0]), max(high, now[0, 1])
            is_inside = (now[:, 0] >= wide[:, 0]).all() and (now[:, 1] <= wide[:, 1]).all()
            if is_inside and high - low[0] > 2**16 * slack * (1 + abs(high)):
                break  # the values go round in a cycle, or are still on their way
            if is_inside:
                return low.tolist(), high
        _refuse_if_unbounded(graph, one_round, before, values, rounds)
    raise Undecided(
        f"the value has not settled after {2 * _MOST_ROUNDS} rounds, so it may have no limit; give a horizon"
    )


def _refuse_if_unbounded(
    graph: GameGraph, one_round: Callable[[np.ndarray], np.ndarray], before: np.ndarray, after: np.ndarray, rounds: int
) -> None:
    """If some rounds raise the values of a set of states that they never leave, they do so again and again."""
    loss = graph.rules.loss
    if (after[:, 1] < before[:, 0]).all():
        raise _no_finite_value(graph, 0, "every way of playing on pays the adversary less and less")
    if not (rises := after[:, 0] > before[:, 1]).any():
        return
    gains = loss.scoring.combine(after[:, 0], np.frompyfunc(loss.scoring.inverse, 1, 1)(before[:, 1]))
    rising = rises & (2 * (gains - loss.scoring.nothing) > gains.max() - loss.scoring.nothing)
    # The other states are as good as forbidden. With random contexts they could not be avoided, so they must not come.
    offsets, targets, _ = graph.arrays
    if graph.laws and not rising[targets[rising.repeat(np.diff(offsets))]].all():
        return
    floor, now = loss.forbidden(after.min() - 2**64 * (1 + abs(after).max() + abs(gains).max())), after
    for _ in range(rounds):
        now = one_round(np.where(rising[:, None], now, floor))
    if (now[rising, 0] > after[rising, 1]).all():
        raise _no_finite_value(graph, int(rising.argmax()), "the adversary gains without end")
