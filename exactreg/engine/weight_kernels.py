"""Exponential weights in floating point."""

import math

import numpy as np

from exactreg.engine.compiled import kernel

_FLOOR = -700.0  # a weight below exp of this, beside a leader's 1, counts as 0
_LOG2_HIGH, _LOG2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # the first has trailing zeros
_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest whole number in the last bits
_LANES = 16


def _weigh(losses: np.ndarray, rate: float, lags: np.ndarray, exponents: np.ndarray, weights: np.ndarray) -> None:
    """For each round, every weight and its logarithm, with the greatest weight 1; then `lags` takes in the losses.

    `lags` holds minus the logarithms, so no weight is ever lost. The library's exp would not be vectorised.
    """
    size = len(lags)
    shifted, moved, least = np.empty(size), np.full(-(-size // _LANES) * _LANES, np.inf), np.empty(_LANES)
    bits = shifted.view(np.int64)
    for t in range(len(losses)):
        loss, exponent, weight = losses[t], exponents[t], weights[t]
        for i in range(size):
            x = max(-lags[i], _FLOOR)
            shifted[i] = x * (1 / math.log(2)) + _ROUNDER
            whole = shifted[i] - _ROUNDER
            rest, series = x - whole * _LOG2_HIGH - whole * _LOG2_LOW, 0.0
            for coefficient in _SERIES:
                series = series * rest + coefficient
            weight[i] = series if x > _FLOOR else 0.0
        for i in range(size):
            bits[i] = (bits[i] + 1023) << 52
        for i in range(size):
            weight[i] *= shifted[i]
        for i in range(size):
            exponent[i] = -lags[i]
            moved[i] = lags[i] + rate * loss[i]
        least[:] = np.inf
        for start in range(0, size, _LANES):
            for lane in range(_LANES):
                least[lane] = moved[start + lane] if moved[start + lane] < least[lane] else least[lane]
        lead = least.min()
        if lead < np.inf:  # otherwise every hypothesis ruled the label out, and the round is ignored
            for i in range(size):
                lags[i] = moved[i] - lead


weigh = kernel(_weigh, fastmath={"contract"})
