"""The average-case games of source coding, in which the labels are drawn from a hypothesis."""

from fractions import Fraction
from typing import Any

from exactreg.engine.convex.capacity import capacity
from exactreg.engine.convex.interval_capacity import interval_capacity
from exactreg.errors import InvalidInput
from exactreg.families.bernoulli_interval import BernoulliInterval
from exactreg.families.channel import Channel
from exactreg.families.family import Family
from exactreg.families.memoryless import Multinomial
from exactreg.families.mixture import mixtures
from exactreg.families.nml import rounds_of
from exactreg.families.precision import CONVEX_DEFAULT
from exactreg.families.results import Redundancy
from exactreg.numbers.precision import optional_digits
from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass


def _of_coins(family: Family, n: Any, against_best: bool, digits: int) -> Redundancy:
    if isinstance(family, BernoulliInterval):
        low, high = family.low, family.high
    elif isinstance(family, Multinomial) and family.labels == 2:
        low, high = Value(0), Value(1)
    else:
        raise InvalidInput(
            f"this needs a finite class or a Bernoulli family. For {family.title}, discretize(alpha) gives a class "
            "whose value is a lower bound, and fixed_design_regret is an upper bound"
        )
    if not (rounds := rounds_of(family._runs(n)).total()) or low == high:
        return Redundancy(Value(0), {low: Fraction(1)})
    return Redundancy(*interval_capacity(low, high, rounds, against_best, digits))


def _solve(hypotheses: FiniteClass | Family, design: Any, against_best: bool, digits: int | None) -> Redundancy:
    if isinstance(hypotheses, Family):
        return _of_coins(hypotheses, design, against_best, optional_digits(digits) or CONVEX_DEFAULT)
    digits, rounds = optional_digits(digits), rounds_of(mixtures(hypotheses)._runs(design))
    channel = Channel(hypotheses, rounds) if rounds else None
    members = channel.members if channel else [0]
    if channel is None or len(members) == 1 or all(p in (0, 1) for p in channel.matrix.flat):
        # The labels tell which member drew them.
        value, weights = Value(len(members)).log(), (Fraction(1, len(members)),) * len(members)
    else:
        value, weights = capacity(channel.matrix, channel.blocks(rounds), against_best, digits or CONVEX_DEFAULT)
    prior = dict(zip(members, weights))
    return Redundancy(value, tuple(prior.get(row, Fraction()) for row in range(len(hypotheses))))


def minimax_redundancy(hypotheses: FiniteClass | Family, design: Any, *, digits: int | None = None) -> Redundancy:
    """The least, over codes Q, of the largest relative entropy from a hypothesis to Q: the capacity of the class.

    The witness is the least favourable prior. Its mixture is the code that proves the upper end of the enclosure.
    The class may also be a Bernoulli family, with a length for its design; the prior then maps biases to weights.

    >>> result = xr.minimax_redundancy(xr.FiniteClass([["1/4"], ["3/4"]]), [0])
    >>> result.value.decimal(8), [round(float(weight), 6) for weight in result.witness]
    ('0.13081204', [0.5, 0.5])

    Section 1.1.
    """
    return _solve(hypotheses, design, False, digits)


def average_regret(hypotheses: FiniteClass | Family, design: Any, *, digits: int | None = None) -> Redundancy:
    """The least, over codes Q, of the largest mean, under a hypothesis, of log(best likelihood / Q).

    It lies between the minimax redundancy and the fixed-design regret. The witness is the least favourable prior.

    >>> xr.average_regret(xr.FiniteClass([["1/4"], ["3/4"]]), [0]).value.decimal(8)
    '0.40546511'

    This is the formula that Section 1.1 prints under the name of average minimax redundancy.
    """
    return _solve(hypotheses, design, True, digits)
