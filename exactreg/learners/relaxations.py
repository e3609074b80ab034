"""The oracle-efficient learner for i.i.d. contexts and adversarial labels, under absolute loss."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial

import numpy as np

from exactreg.dimensions.splits import require_two_labels
from exactreg.errors import InvalidInput, brief
from exactreg.learners.randomized import generator
from exactreg.numbers.reading import NumberLike, read_count, read_number
from exactreg.numbers.value import Value
from exactreg.problem.cells import is_list, mean
from exactreg.problem.contexts import Context
from exactreg.problem.design import DesignLike, read_design
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner, ShownContext, read_label
from exactreg.problem.sequential_class import require_playable
from exactreg.problem.wording import counted
from exactreg.resources import checkpoint, reserve

Oracle = Callable[[list[tuple[ShownContext, int]]], NumberLike]
Sample = tuple[tuple[int, int], ...]  # positions with their labels


def least_loss(hypotheses: FiniteClass, sample: Iterable[tuple[Context, int]]) -> Fraction:
    """The least absolute loss of a hypothesis on a sample: the minimum over h of the sum of `|h(x) - y|`.

    It is the default oracle of `relaxation`.

    Parameters
    ----------
    hypotheses : FiniteClass
        A class with two labels, whose cells are the values h(x) in [0, 1].
    sample : iterable of (context, label)
        The labels are 0 and 1.

    Returns
    -------
    Fraction
        The loss.

    Raises
    ------
    InvalidInput
        If the class has more than two labels, or the sample is no list of its contexts with labels.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (9.2).

    Examples
    --------
    >>> xr.learners.least_loss(xr.classes.thresholds(2), [(0, 1), (1, 0)])
    Fraction(1, 1)
    """
    pairs = list(sample) if isinstance(sample, Iterable) else [sample]
    if not all(is_list(pair) and len(pair) == 2 for pair in pairs):
        raise InvalidInput(f"the sample must be a list of pairs (context, label), not {brief(sample)}")
    checked = [(context, read_label(label, 2)) for context, label in pairs]
    return _least_loss(require_two_labels(hypotheses, "the least loss"), checked)


def _least_loss(hypotheses: FiniteClass, sample: Iterable[tuple[Context, int]]) -> Fraction:
    slopes: Counter[int] = Counter()
    ones = 0
    for context, label in sample:
        slopes[hypotheses.position(context)] += 1 - 2 * label
        ones += label
    codes, factors, palette = hypotheses.codes[:, list(slopes)], list(slopes.values()), hypotheses.palette
    if hypotheses.is_binary:
        return Fraction(ones + int((codes.astype(int) @ factors).min()))
    # Only the rows that come within rounding of the least in floats are added up exactly.
    rough = np.array(palette, float)[codes] @ factors
    near = codes[rough <= rough.min() + (len(factors) + 2) * sum(map(abs, factors)) * 2.0**-50].tolist()
    return ones + min(sum((palette[code] * slope for code, slope in zip(row, factors)), Fraction()) for row in near)


@dataclass(frozen=True, repr=False)
class Relaxation(Learner):
    hypotheses: FiniteClass = field(hash=False)
    oracle: Oracle | None
    seed: int
    side: tuple[int, ...]  # sorted, as is `past`, since order does not matter
    horizon: int
    past: Sample = ()

    def _dummies(self) -> int:
        if len(self.past) == self.horizon:
            raise InvalidInput(f"this learner is for {counted(self.horizon, 'round')}, and has none left")
        return self.horizon - len(self.past) - 1

    def _given(self, dummies: Sample, position: int) -> Fraction:
        """A dummy with sign e counts twice with label (1 + e) / 2, which adds -2 e h(x) and a constant to each loss."""
        oracle, names = self.oracle or partial(_least_loss, self.hypotheses), self.hypotheses.contexts
        sample = [(names[x], y) for x, y in (*self.past, *dummies, *dummies)]
        zero, one = (read_number(oracle([*sample, (names[position], y)]), "the oracle's answer") for y in (0, 1))
        if abs(zero - one) > 1:
            raise InvalidInput(
                f"the oracle must give the least loss on a sample, but one label moved it from {zero} to {one} "
                f"after {brief(sample)}"
            )
        return (1 + zero - one) / 2

    def _dummy_law(self) -> dict[Sample, Fraction]:
        """Opposite signs at one context cancel, so only the excess of one of them is kept."""
        wanted, left = self._dummies(), len(self.side)
        ways: dict[tuple[int, Sample], int] = {(0, ()): 1}
        for position, copies in Counter(self.side).items():
            following: dict[tuple[int, Sample], int] = defaultdict(int)
            left -= copies
            for (used, sample), count in ways.items():
                checkpoint("listing the dummy samples")
                reserve(len(following) * (300 + 8 * wanted), "the law of the prediction", "draw(x) samples from it")
                for taken in range(max(0, wanted - used - left), min(copies, wanted - used) + 1):
                    for ones in range(taken + 1):
                        excess = ((position, int(2 * ones > taken)),) * abs(2 * ones - taken)
                        following[used + taken, sample + excess] += (
                            count * math.comb(copies, taken) * math.comb(taken, ones)
                        )
            ways = following
        whole = math.comb(len(self.side), wanted) << wanted
        return {sample: Fraction(count, whole) for (_, sample), count in ways.items()}

    def law(self, context: Context) -> tuple[tuple[Fraction, Fraction], ...]:
        position = self.hypotheses.position(context)
        chances: dict[Fraction, Fraction] = defaultdict(Fraction)
        for dummies, chance in self._dummy_law().items():
            checkpoint("averaging over the dummy samples")
            chances[self._given(dummies, position)] += chance
        return tuple(sorted(chances.items()))

    def predict(self, context: Context) -> Fraction:
        return mean(self.law(context))

    def draw(self, context: Context) -> Fraction:
        source = generator(self.seed, len(self.side) + len(self.past))
        dummies = tuple((x, source.getrandbits(1)) for x in source.sample(self.side, self._dummies()))
        return self._given(dummies, self.hypotheses.position(context))

    def after(self, context: Context, label: int) -> Relaxation:
        self._dummies()
        seen = self.hypotheses.position(context), read_label(label, 2)
        return replace(self, past=tuple(sorted((*self.past, seen))))

    def __repr__(self) -> str:
        return f"<relaxation after {len(self.past)} of {self.horizon} rounds, with {len(self.side)} side contexts>"


def relaxation(
    hypotheses: FiniteClass, horizon: int, side: DesignLike, *, oracle: Oracle | None = None, seed: int = 0
) -> Relaxation:
    """Under absolute loss, plays the minimax prediction against a random future, with two calls of an oracle.

    For each later round it draws a context from `side`, without replacement, and a fair label. It predicts (1 + L(0) -
    L(1)) / 2, where L(y) is the least loss of a hypothesis on the past, the present round with label y, and the drawn
    rounds counted twice.

    Parameters
    ----------
    hypotheses : FiniteClass
        A class with two labels, whose cells are the values h(x) in [0, 1].
    horizon : int
        The number T of rounds.
    side : sequence of contexts
        An unlabelled sample of at least T - 1 contexts. The regret bound asks for 2 T.
    oracle : callable, optional
        Gives the least absolute loss of a hypothesis on a list of (context, label). The default is `least_loss`.
    seed : int
        Fixes the random draws.

    Returns
    -------
    Learner
        A randomised one: `draw` calls the oracle twice, `law` lists all that it may predict, and `predict` is the mean.

    Raises
    ------
    InvalidInput
        If `side` is too short, the oracle is no function, or the class is empty or has more than two labels.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (9.2), Lemma 9.2 and Theorem 9.8.

    Examples
    --------
    >>> xr.learners.relaxation(xr.classes.cube(1), 2, [0, 0, 0, 0]).law(0)
    ((Fraction(0, 1), Fraction(1, 2)), (Fraction(1, 1), Fraction(1, 2)))
    """
    require_playable(require_two_labels(hypotheses, "the relaxation learner"))
    rounds, positions = read_count(horizon, "the horizon", 1), read_design(hypotheses, side, order_matters=False)
    if len(positions) < rounds - 1:
        raise InvalidInput(
            f"{rounds} rounds need at least {counted(rounds - 1, 'side context')}, and side has {len(positions)}"
        )
    if oracle is not None and not callable(oracle):
        raise InvalidInput(f"the oracle is a function from a list of (context, label) to a loss, not {brief(oracle)}")
    return Relaxation(hypotheses, oracle, read_count(seed, "the seed"), tuple(sorted(positions)), rounds)


@dataclass(frozen=True)
class EpochRelaxation(Learner):
    current: Relaxation
    exponent: Fraction
    epoch: int = 1

    @property
    def hypotheses(self) -> FiniteClass:
        return self.current.hypotheses

    def predict(self, context: Context) -> Fraction:
        return self.current.predict(context)

    def law(self, context: Context) -> tuple[tuple[Fraction, Fraction], ...]:
        return self.current.law(context)

    def draw(self, context: Context) -> Fraction:
        return self.current.draw(context)

    def after(self, context: Context, label: int) -> EpochRelaxation:
        following = self.current.after(context, label)
        if len(following.past) < following.horizon:
            return replace(self, current=following)
        side = tuple(sorted((*following.side, *(x for x, _ in following.past))))
        length = max(1, math.floor(Value(len(side) // 2).minimum(Value(self.epoch + 1) ** self.exponent)))
        return replace(self, current=replace(following, side=side, horizon=length, past=()), epoch=self.epoch + 1)


def epoch_relaxation(
    hypotheses: FiniteClass, exponent: NumberLike = 1, *, oracle: Oracle | None = None, seed: int = 0
) -> EpochRelaxation:
    """`relaxation` in epochs, with all earlier contexts as the side sample, so that it needs no sample and no horizon.

    Epoch n has floor(n^exponent) rounds, but at least one, and otherwise no more than half as many as came before it.

    Parameters
    ----------
    hypotheses : FiniteClass
        A class with two labels, whose cells are the values h(x) in [0, 1].
    exponent : number
        For a Rademacher complexity of order T^q the best is 1 / (2 - 2q); the default suits finite VC dimension.
    oracle : callable, optional
        Gives the least absolute loss of a hypothesis on a list of (context, label). The default is `least_loss`.
    seed : int
        Fixes the random draws.

    Returns
    -------
    Learner
        A randomised one, as for `relaxation`.

    Raises
    ------
    InvalidInput
        If the exponent is not between 0 and 100, or `relaxation` refuses the class or the oracle.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (9.12) and Theorem 9.1.

    Examples
    --------
    >>> xr.learners.epoch_relaxation(xr.classes.thresholds(3)).predict(1)
    Fraction(1, 2)
    """
    if not 0 <= (power := read_number(exponent, "the exponent")) <= 100:
        raise InvalidInput(f"the exponent must lie between 0 and 100, not {brief(exponent)}")
    return EpochRelaxation(relaxation(hypotheses, 1, (), oracle=oracle, seed=seed), power)
