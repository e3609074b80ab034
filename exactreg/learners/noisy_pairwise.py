"""Learning under noise by testing each pair of hypotheses (section 10.3)."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from typing import Any

from exactreg.errors import InvalidInput, brief, unknown
from exactreg.numbers.reading import NumberLike, read_count
from exactreg.numbers.value import Value
from exactreg.problem.cells import ONE, ZERO, Cell, cell_of, read_real_probability
from exactreg.problem.contexts import Context
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner, LearnerLike, as_learner, read_label
from exactreg.problem.noise.catalogue import read_kernel
from exactreg.problem.noise.gaps import affinity, between, gap
from exactreg.problem.noise.kernel import Kernel, KernelLike, Polytope, Round, require_true_labels
from exactreg.resources import checkpoint, reserve

_RATIO_DIGITS = 12


@dataclass(frozen=True, repr=False)
class RatioTester(Learner):
    """Follows the second of two hypotheses while the product of the ratios, over their disagreements, is above 1."""

    pair: FiniteClass = field(hash=False)
    ratios: tuple[Any, ...] = field(hash=False)  # by context, one for each observation; None where the two agree
    rounds_left: float  # disagreements, after which the decision stands
    odds: Any = ONE

    def predict(self, context: Context) -> Cell:
        return self.pair.rows[self.odds > 1][self.pair.position(context)]

    def after(self, context: Context, label: int) -> RatioTester:
        if (ratios := self.ratios[self.pair.position(context)]) is None or not self.rounds_left:
            return self
        ratio = ratios[read_label(label, len(ratios))]
        if ratio in (0, math.inf):
            return RatioTester(self.pair, self.ratios, 0, 2 * (ratio > 1))
        odds = self.odds * ratio
        return RatioTester(
            self.pair, self.ratios, self.rounds_left - 1, odds if self.rounds_left > 1 else 2 * (odds > 1)
        )

    def __repr__(self) -> str:
        return f"<tester that follows hypothesis {int(self.odds > 1)} of its pair>"


def hellinger_tester(pair: FiniteClass, kernel: KernelLike, delta: NumberLike | None = None) -> RatioTester:
    """The likelihood-ratio test between two hypotheses, from noisy labels.

    Where the two disagree, the kernel allows each a set of laws. The test takes the laws p of the first and q of the
    second that are nearest in Hellinger distance, and follows the second hypothesis while the product of q(z) / p(z),
    over the observations z there, is above 1. Irrational ratios are replaced by rational ones, good to 12 digits.

    Parameters
    ----------
    pair : FiniteClass
        A table of labels with two hypotheses.
    kernel : Kernel or str
        The laws that an observation may have for each true label: one of `xr.noise`, or text such as "massart:1/5".
    delta : probability, optional
        The decision stands after ceil(2 log(2/delta) / gap) disagreements, where gap is the least squared Hellinger
        distance between the laws of two labels. So with probability 1 - delta it makes no more mistakes than that. By
        default the test never stops.

    Returns
    -------
    Learner
        It predicts true labels. While the test runs, `odds` is the product.

    Raises
    ------
    InvalidInput
        Unless the class has two deterministic hypotheses that fit the kernel; with `delta`, if it or the gap is 0.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 10.5 and Proposition 10.1.

    Examples
    --------
    >>> xr.learners.hellinger_tester(xr.classes.cube(1), xr.noise.massart("1/4")).after(0, 1).odds
    Fraction(3, 1)
    """
    channels = (kernel := read_kernel(kernel)).channels(_require_pair(pair))
    return _hellinger_tester(
        pair, channels, math.inf if delta is None else _hellinger_errors(pair, kernel, _read_delta(delta))
    )


def majority_tester(pair: FiniteClass) -> RatioTester:
    """Of two hypotheses, follows the one that more noisy labels agree with; the first on a tie.

    It needs to know nothing of the noise.

    Parameters
    ----------
    pair : FiniteClass
        A table of the labels 0 and 1 with two hypotheses.

    Returns
    -------
    Learner
        It predicts true labels.

    Raises
    ------
    InvalidInput
        Unless the class has two hypotheses and is binary.

    References
    ----------
    Wu, Grama and Szpankowski (2025), the proof of Theorem 10.8.

    Examples
    --------
    >>> xr.learners.majority_tester(xr.classes.cube(1)).after(0, 1).predict(0)
    Fraction(1, 1)
    """
    if _require_pair(pair).labels != 2:
        raise InvalidInput(f"the majority tester needs two labels, not {pair.labels}; use the Hellinger tester")
    votes = {(0, 1): (Fraction(1, 2), Fraction(2)), (1, 0): (Fraction(2), Fraction(1, 2))}
    return RatioTester(pair, tuple(votes.get(labels) for labels in zip(*pair.codes.tolist())), math.inf)


@dataclass(frozen=True, repr=False)
class PairwiseTesting(Learner):
    """`survivors` are the rows still in the running, and `errors` is the bound C of Algorithm 10.2."""

    hypotheses: FiniteClass = field(hash=False)
    errors: int
    survivors: frozenset[int]
    # For each pair i < j with a survivor: i, j, the tester, and how often it went against i and against j.
    duels: tuple[tuple[int, int, Learner, int, int], ...]

    def predict(self, context: Context) -> Cell:
        x, rows = self.hypotheses.position(context), self.hypotheses.rows
        votes = Counter(rows[i][x] for i in self.survivors)
        return cell_of([Fraction(votes[cell], len(self.survivors)) for cell in self.hypotheses.palette])

    def after(self, context: Context, label: int) -> PairwiseTesting:
        x, duels, beaten = self.hypotheses.position(context), [], set()
        said = [row[x] for row in self.hypotheses.rows]
        for i, j, tester, against_i, against_j in self.duels:
            if said[i] != said[j]:
                verdict = tester.predict(context)
                if verdict not in self.hypotheses.palette:
                    raise InvalidInput(f"a tester must be sure of one label, but predicted {brief(verdict)}")
                against_i, against_j = against_i + (verdict != said[i]), against_j + (verdict != said[j])
            beaten |= {row for row, count in ((i, against_i), (j, against_j)) if count > self.errors}
            duels.append((i, j, tester.after(context, label), against_i, against_j))
        alive = self.survivors - beaten or self.survivors
        if len(alive) == 1:
            return replace(self, survivors=alive, duels=())
        kept = tuple(
            (i, j, t, a * (i in alive), b * (j in alive)) for i, j, t, a, b in duels if i in alive or j in alive
        )
        return replace(self, survivors=alive, duels=kept)

    def __repr__(self) -> str:
        return f"<pairwise testing with C = {self.errors}, {len(self.survivors)} hypotheses left>"


def pairwise_testing(
    hypotheses: FiniteClass,
    kernel: KernelLike,
    delta: NumberLike | None = None,
    *,
    tester: str | Callable[[FiniteClass], LearnerLike] = "hellinger",
    errors: int | None = None,
    horizon: int | None = None,
) -> PairwiseTesting:
    """Learns from noisy labels by running a tester on each pair of hypotheses, and follows a uniformly drawn survivor.

    A hypothesis drops out once, where it disagrees with some other, their tester has gone against it more than C times.
    A round that would leave no survivor, for which the printed algorithm has no rule, removes none.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of labels, with K hypotheses.
    kernel : Kernel or str
        The laws that an observation may have for each true label: one of `xr.noise`, or text such as "massart:1/5".
    delta : probability, optional
        Sets C from d = delta / (2 K). For "hellinger", C is ceil(2 log(2/d) / gap), with the gap as for
        `hellinger_tester`. For "majority", C counts the rounds t in which the earlier margins add up to at most sqrt(2
        t log(T/d)), if the least come first. A round's margin is 1 less twice its largest chance of a flip.
    tester : {"hellinger", "majority"} or callable
        `hellinger_tester`, `majority_tester`, or a function from a class of two hypotheses to a deterministic learner.
    errors : int, optional
        C itself, in place of `delta`.
    horizon : int, optional
        The number T of rounds, which "majority" needs with `delta`.

    Returns
    -------
    Learner
        It predicts the law of a survivor's label. It has the rows `survivors`, and C as `errors`.

    Raises
    ------
    InvalidInput
        Unless just one of `delta` and `errors` is given, and `errors` for your own tester; or if the kernel does not
        fit the class, or gives no C.
    TooLarge
        If the testers do not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Algorithm 10.2; Theorems 10.4, 10.7 and 10.8; Corollary 10.6 and equation (10.21).

    Examples
    --------
    >>> xr.learners.pairwise_testing(xr.classes.thresholds(3), xr.noise.massart("1/5"), "1/10")
    <pairwise testing with C = 26, 4 hypotheses left>
    """
    size = len(require_true_labels(hypotheses))
    kernel = read_kernel(kernel)
    kernel.rising(hypotheses, 1)  # refuses a kernel that does not fit the class
    if not callable(tester) and tester not in ("hellinger", "majority"):
        raise unknown("tester", tester, ("hellinger", "majority"))
    if (delta is None) == (errors is None) or (callable(tester) and errors is None):
        raise InvalidInput(
            "give either delta or errors, the bound C on a tester's mistakes; your own tester needs errors"
        )
    if errors is not None:
        bound = read_count(errors, "errors")
    elif tester == "hellinger":
        bound = _hellinger_errors(hypotheses, kernel, _read_delta(delta) / (2 * size))
    else:
        bound = _majority_errors(hypotheses, kernel, _read_delta(delta) / (2 * size), horizon)
    reserve(size**2 * (1000 + 20 * len(hypotheses.contexts)), "a tester for each pair of hypotheses")
    channels, duels = kernel.channels(hypotheses) if tester == "hellinger" else (), []
    for i, j in combinations(range(size), 2):
        checkpoint("setting up the testers", i, size)
        pair = hypotheses.subclass([i, j])
        if callable(tester):
            duels.append((i, j, as_learner(tester(pair), pair.labels), 0, 0))
        else:
            duels.append((i, j, _hellinger_tester(pair, channels, bound) if channels else majority_tester(pair), 0, 0))
    return PairwiseTesting(hypotheses, bound, frozenset(range(size)), tuple(duels))


def _read_delta(delta: object) -> Value:
    if not (confidence := Value(read_real_probability(delta, "delta"))) > 0:
        raise InvalidInput("delta must be above 0: under noise no tester is sure")
    return confidence


def _require_pair(pair: FiniteClass) -> FiniteClass:
    if len(require_true_labels(pair)) != 2:
        raise InvalidInput(f"a tester needs a class of two hypotheses, not {len(pair)}; use pairwise_testing")
    return pair


def _hellinger_tester(pair: FiniteClass, channels: Round, rounds: float) -> RatioTester:
    ratios = (None if a == b else _ratios(sets[a], sets[b]) for sets, a, b in zip(channels, *pair.codes.tolist()))
    return RatioTester(pair, tuple(ratios), rounds)


@lru_cache(maxsize=1024)
def _ratios(first: Polytope, second: Polytope) -> tuple[Any, ...]:
    """Their roots have mean at most the affinity under the first set; so have the reciprocals under the second."""
    nearest = between(first, second, "hellinger")
    if nearest.value.is_exact:
        return tuple(q / p if p and q else _sure(first, second, z) for z, (p, q) in enumerate(zip(*nearest.witness)))
    proof = affinity(first, second, _RATIO_DIGITS)
    balance = proof.second_mean / proof.first_mean
    rounded = {z: Value(weight**2 * balance).rounded(_RATIO_DIGITS + 3) for z, weight in proof.weights.items()}
    return tuple(Fraction(rounded[z]) if z in rounded else _sure(first, second, z) for z in range(len(first[0])))


def _sure(first: Polytope, second: Polytope, z: int) -> Any:
    """The ratio of an observation that one of the nearest laws rules out."""
    under_first, under_second = (any(law[z] for law in laws) for laws in (first, second))
    return ONE if under_first == under_second else ZERO if under_first else math.inf


def _hellinger_errors(hypotheses: FiniteClass, kernel: Kernel, delta: Value) -> int:
    if not (least := gap(kernel, "hellinger", hypotheses).value) > 0:
        raise InvalidInput(f"{kernel} has no Hellinger gap, so no bound on a tester's mistakes follows; give errors=")
    return int((2 * (2 / delta).log() / least).rounded(rounding="up", places=0))


def _majority_errors(hypotheses: FiniteClass, kernel: Kernel, delta: Value, horizon: int | None) -> int:
    if horizon is None:
        raise InvalidInput(
            "the bound on the majority tester's mistakes grows with the number of rounds; give horizon= or errors="
        )
    rounds = read_count(horizon, "the horizon", 1)
    level, total, count, last, margin = 2 * (rounds / delta).log(), ZERO, 0, None, ZERO
    for t, channels in enumerate(kernel.rising(hypotheses, rounds), start=1):
        checkpoint("counting the rounds in doubt", t, rounds)
        count += total <= 0 or total**2 <= t * level
        if channels is not last:
            last, margin = channels, min(2 * law[y] - 1 for c in set(channels) for y in (0, 1) for law in c[y])
        total += margin
    return count
