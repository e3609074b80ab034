"""The average-case games of source coding, in which the labels are drawn from a hypothesis."""

from fractions import Fraction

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
from exactreg.families.samples import LengthOrDesign
from exactreg.numbers.precision import optional_digits
from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass


def _of_coins(family: Family, n: LengthOrDesign, against_best: bool, digits: int) -> Redundancy:
    if isinstance(family, BernoulliInterval):
        low, high = family.low, family.high
    elif isinstance(family, Multinomial) and family.labels == 2:
        low, high = Value(0), Value(1)
    else:
        raise InvalidInput(
            f"this needs a finite class or a Bernoulli family. For {family.title}, discretize(alpha) gives a class "
            "whose value is a lower bound, and fixed_design_regret is an upper bound"
        )
    if not (rounds := rounds_of(family.runs(n)).total()) or low == high:
        return Redundancy(Value(0), {low: Fraction(1)})
    return Redundancy(*interval_capacity(low, high, rounds, against_best, digits))


def _solve(
    hypotheses: FiniteClass | Family, design: LengthOrDesign, against_best: bool, digits: int | None
) -> Redundancy:
    if isinstance(hypotheses, Family):
        return _of_coins(hypotheses, design, against_best, optional_digits(digits) or CONVEX_DEFAULT)
    digits, rounds = optional_digits(digits), rounds_of(mixtures(hypotheses).runs(design))
    channel = Channel(hypotheses, rounds) if rounds else None
    members = channel.members if channel else [0]
    if channel is None or len(members) == 1 or all(p in (0, 1) for p in channel.matrix.flat):
        # The labels tell which member drew them.
        value, weights = Value(len(members)).log(), (Fraction(1, len(members)),) * len(members)
    else:
        value, weights = capacity(channel.matrix, channel.blocks(rounds), against_best, digits or CONVEX_DEFAULT)
    prior = dict(zip(members, weights))
    return Redundancy(value, tuple(prior.get(row, Fraction()) for row in range(len(hypotheses))))


def minimax_redundancy(
    hypotheses: FiniteClass | Family, design: LengthOrDesign, *, digits: int | None = None
) -> Redundancy:
    """The minimax redundancy, or capacity, of a class: min over Q of max over h of KL(P_h, Q), in nats.

    Here P_h is the law of the label sequence under hypothesis h, the code Q is any law of that sequence, and KL is the
    relative entropy: the mean under P_h of log(P_h / Q).

    Parameters
    ----------
    hypotheses : FiniteClass or Family
        A family must be a Bernoulli one.
    design : design or int
        A sequence of contexts, or a mapping from contexts to counts. For a family, the number of rounds.
    digits : int, optional
        Of the enclosure; 8 by default.

    Returns
    -------
    Redundancy
        Its witness, also called `prior`, is the least favourable prior: a weight for each hypothesis or, for a family,
        a mapping from biases to weights. Its mixture is the code that proves the upper end of the enclosure.

    Raises
    ------
    InvalidInput
        For any other family, or a design that does not fit the class.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 1.1.

    Examples
    --------
    >>> result = xr.minimax_redundancy(xr.FiniteClass([["1/4"], ["3/4"]]), [0])
    >>> result.value.decimal(8), [round(float(weight), 6) for weight in result.witness]
    ('0.13081204', [0.5, 0.5])
    """
    return _solve(hypotheses, design, False, digits)


def average_regret(
    hypotheses: FiniteClass | Family, design: LengthOrDesign, *, digits: int | None = None
) -> Redundancy:
    """The least regret that a code can guarantee on average, when some hypothesis draws the labels.

    It is min over Q of max over h of the mean under h of log(B(y) / Q(y)). Here the code Q is any law of the label
    sequence y, and B(y) is the best likelihood that a hypothesis gives it. It lies between `minimax_redundancy` and the
    fixed-design regret.

    Parameters
    ----------
    hypotheses : FiniteClass or Family
        A family must be a Bernoulli one.
    design : design or int
        A sequence of contexts, or a mapping from contexts to counts. For a family, the number of rounds.
    digits : int, optional
        Of the enclosure; 8 by default.

    Returns
    -------
    Redundancy
        Its witness is the least favourable prior, as for `minimax_redundancy`.

    Raises
    ------
    InvalidInput
        For any other family, or a design that does not fit the class.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 1.1, which prints this formula under the name of average minimax
    redundancy.

    Examples
    --------
    >>> xr.average_regret(xr.FiniteClass([["1/4"], ["3/4"]]), [0]).value.decimal(8)
    '0.40546511'
    """
    return _solve(hypotheses, design, True, digits)
