"""Best trees for a binary class on a few contexts, by one sweep over all 3^m ways to fix some of their labels."""

import numpy as np

from exactreg.engine.compiled import kernel

MOST_CONTEXTS = 7


@kernel
def best_tree_value(bits: np.ndarray, width: int, horizon: int, count_leaves: bool) -> int:
    """The most leaves of a shattered tree of depth at most `horizon`, or else 2^horizon times its most mean depth.

    Digit x of a state, in base 3, is the label of context x, or 2 if that is free. An empty state has the value -1.
    """
    powers = np.empty(width + 1, np.int64)
    powers[0] = 1
    for context in range(width):
        powers[context + 1] = 3 * powers[context]
    states = powers[width]
    values = np.empty((2, states), np.int64)
    free = np.zeros(states, np.int64)
    for state in range(states):
        values[0, state] = -1
    for row in range(len(bits)):
        state = 0
        for context in range(width):
            state += (bits[row, 0] >> context & 1) * powers[context]
        values[0, state] = 1 if count_leaves else 0
    for context in range(width):
        stride = powers[context]
        for block in range(2 * stride, states, 3 * stride):
            for state in range(block, block + stride):
                values[0, state] = max(values[0, state - stride], values[0, state - 2 * stride])
                free[state] |= 1 << context
    for depth in range(horizon):
        old, new, bonus = depth & 1, ~depth & 1, 0 if count_leaves else 2 << depth
        for state in range(states):
            best = min(values[old, state], 1 if count_leaves else 0)
            for context in range(width):
                if free[state] >> context & 1:
                    zero, one = values[old, state - 2 * powers[context]], values[old, state - powers[context]]
                    if zero >= 0 and one >= 0:
                        best = max(best, zero + one + bonus)
            values[new, state] = best
    return values[horizon & 1, states - 1]
