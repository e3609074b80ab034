"""Refuse a user's game early if its states are bound to outgrow the memory.

Nothing can prove that of rules which are code. So the estimate has a wide margin, and the rules are asked as well:
a game that ends, or whose states are bounded, seldom gives new states for ever when one move is repeated.
"""

import math
from collections.abc import Sequence
from itertools import islice

from exactreg.engine.explore import Explorer
from exactreg.games.checked import CheckedRules
from exactreg.games.protocol import State
from exactreg.resources import checkpoint, largest, out_of_memory, room

_FEWEST_STATES, _FIRST_SHARE = 2**17, 64  # no estimate is made before so many states, and 1/64 of the room
_MARGIN, _CAUTION = 16, 0.75  # on the memory, and on the exponent of the growth


def first_estimate(walk: Explorer[State]) -> float:
    """The number of states from which on their growth is looked at."""
    return max(_FEWEST_STATES, room() / (_FIRST_SHARE * walk.state_bytes))


def refuse_if_hopeless(walk: Explorer[State], rules: CheckedRules, horizon: int) -> None:
    depth, states = len(walk.ends) - 1, walk.ends[-1]
    if depth < 8:
        return
    earlier, power = _exponent(walk.ends, depth // 2, 3 * depth // 4), _exponent(walk.ends, 3 * depth // 4, depth)

    def need(rounds: int, exponent: float) -> float:
        return walk.state_bytes * states * math.exp(min(600, exponent * math.log(rounds / depth)))

    if power < 0.98 * earlier or need(horizon, _CAUTION * power) <= _MARGIN * room():
        return
    far = largest(lambda rounds: need(rounds, _CAUTION * power) <= _MARGIN * room(), horizon)
    if _goes_on(rules, walk.frontier[-1], min(far - depth, states // 2), states):
        fitting = largest(lambda rounds: need(rounds, power) <= room(), horizon)
        advice = f"that is if its states go on growing as in the first {depth} rounds"
        raise out_of_memory(walk.task, need(horizon, power), f"{advice}, and a horizon of about {fitting} would fit")


def _exponent(ends: Sequence[int], first: int, last: int) -> float:
    return math.log(ends[last] / ends[first]) / math.log(last / first)


def _following(rules: CheckedRules, state: State) -> list[State]:
    checkpoint("exploring the game")
    moves = rules.checked(state, rules.unchecked_moves(state))
    return [step.next_state for outcomes in moves.values() for step in outcomes if step]


def _goes_on(rules: CheckedRules, start: State, rounds: int, visits: int) -> bool:
    """Whether some move, repeated, leads to so many different states. It gives up after so many visits."""
    allowed = iter(range(visits))
    for move in range(len(_following(rules, start))):
        state, seen = start, {start}
        for _ in islice(allowed, rounds):
            if move >= len(following := _following(rules, state)) or (state := following[move]) in seen:
                break
            seen.add(state)
        if len(seen) > rounds:
            return True
    return False
