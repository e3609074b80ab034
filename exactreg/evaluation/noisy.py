"""How a given learner does on the true labels when it sees only noisy ones: its exact worst case."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import fmpq

from exactreg.games.noisy.learner import RecallingLearner
from exactreg.numbers.precision import DEFAULT_DIGITS, read_digits
from exactreg.numbers.reading import as_fmpq, read_count
from exactreg.numbers.result import Result
from exactreg.numbers.value import Value
from exactreg.problem.cells import is_rational, law_of, read_real_probability
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner, as_learner, hashable, read_prediction
from exactreg.problem.noise.catalogue import read_kernel
from exactreg.problem.noise.kernel import Kernel, Schedule, require_true_labels
from exactreg.resources import checkpoint, reserve

# What the adversary, who does not see the predictions, knows: the probability of each learner with each number of
# mistakes still allowed (None if mistakes are only added up).
Belief = frozenset[tuple[tuple[int, Any], fmpq]]


@dataclass(frozen=True, repr=False)
class LearnerRisk(Result):
    """The witness is the row of a worst true hypothesis; `by_hypothesis` has the worst case of each row."""

    value: Any
    by_hypothesis: tuple[Any, ...]
    witness: int


class _Evaluation:
    def __init__(self, learner: Any, hypotheses: FiniteClass, horizon: int, kernel: Kernel, digits: int | None) -> None:
        self.hypotheses, self.horizon = require_true_labels(hypotheses), read_count(horizon, "the horizon")
        reserve(1000 * self.horizon, "a game of so many rounds", "lower T")
        self.schedules = read_kernel(kernel).enclosing(hypotheses, self.horizon)
        self.places = (DEFAULT_DIGITS if digits is None else read_digits(digits)) + 20
        self.is_rounded = False
        self.learners: list[Learner] = []
        self.histories: list[Any] = []  # one that leads to each, for messages
        self.numbers: dict[Any, int] = {}
        self.laws: dict[tuple[int, int], list[fmpq]] = {}
        self.successors: dict[tuple[Any, ...], int] = {}
        self._number(hashable(as_learner(learner, hypotheses, self.horizon)), ())

    def _number(self, learner: Learner, history: Any) -> int:
        number = self.numbers.setdefault(learner, len(self.learners))
        if number == len(self.learners):
            self.learners.append(learner)
            self.histories.append(history)
        return number

    def _law(self, learner: int, x: int) -> list[fmpq]:
        if (learner, x) not in self.laws:
            context, labels = self.hypotheses.contexts[x], self.hypotheses.labels
            cell = read_prediction(self.learners[learner].predict(context), labels, self.histories[learner], context)
            law = law_of(cell)
            if not is_rational(cell):
                self.is_rounded = True
                low = [max(0, Value(p).bounds(self.places)[0]) * 10**self.places // 1 for p in law[1:]]
                law = tuple(Fraction(p, 10**self.places) for p in (10**self.places - sum(low), *low))
            self.laws[learner, x] = list(map(as_fmpq, law))
        return self.laws[learner, x]

    def _after(self, number: int, x: int, predicted: int, z: int) -> int:
        learner, context = self.learners[number], self.hypotheses.contexts[x]
        recalls = isinstance(learner, RecallingLearner)
        if (key := (number, x, recalls and predicted, z)) not in self.successors:
            learner = learner.having_predicted(context, predicted) if recalls else learner  # type: ignore[attr-defined]
            self.successors[key] = self._number(learner.after(context, z), (*self.histories[number], (context, z)))
        return self.successors[key]

    def _round(self, belief: Belief, x: int, y: int, seen: list[int], rounds_later: int) -> tuple[fmpq, list[Belief]]:
        """What the adversary gains at once, and its belief after each observation."""
        gain, later = fmpq(), [defaultdict[Any, fmpq](fmpq) for _ in seen]
        for (learner, allowed), mass in belief:
            for predicted, chance in enumerate(self._law(learner, x)):
                left = allowed if allowed is None else allowed - (predicted != y)
                if predicted != y and not allowed:
                    gain += mass * chance
                if chance and (left is None or 0 <= left < rounds_later):
                    for z, masses in zip(seen, later):
                        masses[self._after(learner, x, predicted, z), left] += mass * chance
        return gain, [frozenset(masses.items()) for masses in later]

    def _worst(self, row: list[int], schedule: Schedule, allowed: int | None) -> fmpq:
        level: dict[Belief, int] = {frozenset({((0, allowed), fmpq(1))}): 0}
        rounds, held = [], 0
        for t, channels in enumerate(schedule):
            polytopes = [[tuple(map(as_fmpq, law)) for law in channel[y]] for channel, y in zip(channels, row)]
            rounds_later = self.horizon - t - 1
            seen = [[z for z, ps in enumerate(zip(*laws)) if rounds_later and any(ps)] for laws in polytopes]
            following: dict[Belief, int] = {}
            moves = []
            for belief in level:
                checkpoint("following the learner", t, self.horizon)
                outcomes = [self._round(belief, x, y, seen[x], rounds_later) for x, y in enumerate(row)]
                moves.append(
                    [(gain, [following.setdefault(b, len(following)) for b in later]) for gain, later in outcomes]
                )
                held += 300 * len(row) * (1 + len(belief))
                reserve(held + 3000 * len(self.learners), "following the learner", "lower T, or use simulate_risk")
            rounds.append((moves, [[[law[z] for z in zs] for law in laws] for laws, zs in zip(polytopes, seen)]))
            level = following
        values = [fmpq()]
        for moves, chances in reversed(rounds):
            checkpoint("adding up the mistakes")
            values = [
                max(
                    gain + max(sum(p * values[child] for p, child in zip(law, children)) for law in laws)
                    for (gain, children), laws in zip(options, chances)
                )
                for options in moves
            ]
        return values[0]

    def by_hypothesis(self, allowed: int | None) -> list[tuple[fmpq, fmpq]]:
        """Bounds on each worst case. More noise leaves the adversary more choices, whatever the learner."""
        rows = self.hypotheses.codes.tolist()
        sides = [[max(self._worst(row, each, allowed) for each in side) for side in self.schedules] for row in rows]
        # Each rounded probability is off by less than 2 in the last place, and the errors of the rounds add up.
        error = fmpq(2 * self.horizon * self.hypotheses.labels * self.is_rounded, 10**self.places)
        return [(max(fmpq(), side[-1] - error), side[0] + error) for side in sides]

    def result(self, allowed: int | None) -> LearnerRisk:
        ends = self.by_hypothesis(allowed)
        lows, highs = zip(*ends)
        each = tuple(Value.between(low, high) for low, high in ends)
        return LearnerRisk(Value.between(max(lows), max(highs)), each, highs.index(max(highs)))


def learner_risk(
    learner: Any, hypotheses: FiniteClass, horizon: int, kernel: Kernel, *, digits: int | None = None
) -> LearnerRisk:
    """A learner's worst expected number of mistakes on the true labels: (10.2) without the infimum.

    The learner, or a function (history, context) -> prediction, sees the noisy labels and predicts the true one.

    >>> H, kernel = xr.classes.cube(1), xr.noise.massart("1/4")
    >>> xr.learner_risk(xr.learners.l2_reduction(H, kernel), H, 3, kernel).value
    Value(27/16)
    """
    return _Evaluation(learner, hypotheses, horizon, kernel, digits).result(None)


def learner_mistake_tail(
    learner: Any, hypotheses: FiniteClass, horizon: int, kernel: Kernel, mistakes: int, *, digits: int | None = None
) -> LearnerRisk:
    """A learner's worst probability of more than so many mistakes, against an adversary blind to its draws (10.3).

    >>> xr.learner_mistake_tail(lambda history, x: "1/2", xr.classes.cube(1), 3, xr.noise.massart(0), 2).value
    Value(1/8)
    """
    return _Evaluation(learner, hypotheses, horizon, kernel, digits).result(read_count(mistakes, "mistakes"))


def learner_high_probability_risk(
    learner: Any, hypotheses: FiniteClass, horizon: int, kernel: Kernel, delta: Any
) -> LearnerRisk:
    """The least b for which `learner_mistake_tail` is at most delta (Definition 10.2 without the best learner).

    >>> coin = lambda history, x: "1/2"
    >>> xr.learner_high_probability_risk(coin, xr.classes.cube(1), 3, xr.noise.massart(0), "1/8").value
    2
    """
    confidence = read_real_probability(delta, "delta")
    evaluation = _Evaluation(learner, hypotheses, horizon, kernel, None)
    least = [evaluation.horizon] * len(hypotheses)
    for allowed in range(evaluation.horizon):
        tails = evaluation.result(allowed).by_hypothesis
        least = [allowed if allowed < b and tail <= confidence else b for b, tail in zip(least, tails)]
        if max(least) <= allowed:
            break
    return LearnerRisk(max(least), tuple(least), least.index(max(least)))
