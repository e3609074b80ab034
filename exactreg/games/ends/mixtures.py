"""Upper ends that need only the number of hypotheses."""

from fractions import Fraction

from exactreg.games.ends.end import UPPER, End
from exactreg.games.reductions.labels import plain_loss
from exactreg.numbers.value import Value
from exactreg.problem.losses import ABSOLUTE, LossFunction

_LONGEST_COUNT = 10_000  # beyond, the count takes longer than a cheap end may


def counted(size: int, horizon: int) -> Fraction:
    """The sphere-covering count at the start of a game; `engine.bounded.kernels` proves that it bounds the regret."""
    sequences, cost, ball, shell = 1 << horizon, 0, 1, 1
    for errors in range(1, horizon + 1):
        if size * ball >= sequences:
            break
        cost += sequences - size * ball
        shell = shell * (horizon - errors + 1) // errors
        ball += shell
    return Fraction(horizon, 2) - Fraction(cost, sequences)


def mixture_ends(size: int, horizon: int, loss: LossFunction, labels: int) -> list[End]:
    """What holds for any `size` experts."""
    ends, entropy = [], Value(size).log()
    if loss.mixability:
        ends.append(End(UPPER, entropy / loss.mixability, "the aggregating algorithm"))
    if not loss.scoring.multiplies:
        ends.append(End(UPPER, Value(loss.spread * horizon), "the range of the loss"))
        if loss.randomises:  # Hoeffding's lemma, for a loss that is convex in the prediction
            ends.append(End(UPPER, loss.spread * (horizon * entropy / 2).sqrt(), "exponential weights"))
    plain, factor = plain_loss(loss)
    if plain == ABSOLUTE and labels == 2 and horizon <= _LONGEST_COUNT:
        # The regret is a mean of maxima of linear functions of a column, so a column of 0s and 1s is the worst.
        ends.append(End(UPPER, Value(counted(size, horizon)) * Value(factor), "the sphere-covering count"))
    return ends
