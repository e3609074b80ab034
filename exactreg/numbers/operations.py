"""The operations from which a Value is built: each on balls, and how long it takes. Their names are sympy's."""

import operator
from collections.abc import Callable
from functools import reduce

from flint import arb, ctx

from exactreg.numbers.precision import require_time

LONG_BITS = 2**13  # from which an operation is sized before it starts


def power_of_ball(base: arb, exponent: arb) -> arb:
    """flint gives NaN for every power of a ball around 0."""
    if base.contains(0) and exponent.is_integer() and exponent > 0:
        return arb(0, base.abs_upper() ** exponent)
    return base**exponent


ON_BALLS: dict[str, Callable[..., arb]] = {
    "Add": lambda *terms: reduce(operator.add, terms),
    "Mul": lambda *factors: reduce(operator.mul, factors),
    "Pow": power_of_ball,
    "log": arb.log,
    "exp": arb.exp,
    "gamma": arb.gamma,
    "sin": arb.sin,
    "cos": arb.cos,
    "tanh": arb.tanh,
    "asin": arb.asin,
    "atan": arb.atan,
    "erf": arb.erf,
    "Max": arb.max,
    "Min": arb.min,
    "pi": arb.pi,
    "oo": arb.pos_inf,
}

# Rough seconds at a million bits, and the power of the precision by which they grow.
_COSTS = {
    **dict.fromkeys(("Add", "Max", "Min", "oo", "rational", "between"), (0.0, 1.0)),
    "Mul": (0.005, 1.1),
    "root": (0.03, 1.1),
    "digits": (0.1, 1.2),  # from a ball to decimal text
    "pi": (0.1, 1.2),
    "rational gamma": (1.5, 1.4),
    "erf": (2.5, 1.4),
    "gamma": (400.0, 2.2),
}
_ELEMENTARY = (0.6, 1.2)


def size_step(operation: object, bits: int) -> None:
    """Refuse an operation of flint's, which cannot be interrupted, if it would run past the time limit."""
    if bits > LONG_BITS:
        seconds, growth = _COSTS.get(str(operation), _ELEMENTARY)
        require_time(seconds * (bits / 10**6) ** growth, f"computing with {int(bits * 0.30103)} digits")


def steps_between_checkpoints() -> int:
    """Of a loop that takes a few logarithms a step, at flint's present precision."""
    return max(1, 2**17 // ctx.prec)
