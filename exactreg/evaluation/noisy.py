"""How a given learner does on the true labels when it sees only noisy ones: its exact worst case."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial

from flint import fmpq

from exactreg.engine.explore import Explorer, induct
from exactreg.games.catalogue.noisy_labels import enclosing_games
from exactreg.games.hidden.noisy.learner import RecallingLearner
from exactreg.games.learner_states import LearnerStates
from exactreg.games.schedule import Stochastic, stochastic_schedule
from exactreg.games.solution import Known, Later, Solution
from exactreg.numbers.precision import DEFAULT_DIGITS, read_digits
from exactreg.numbers.reading import NumberLike, as_fmpq, read_count
from exactreg.numbers.value import Value
from exactreg.problem.cells import is_rational, law_of, read_real_probability
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import LearnerLike, as_learner, read_prediction
from exactreg.problem.noise.kernel import Kernel, Schedule, require_true_labels
from exactreg.problem.processes import Process, adversarial
from exactreg.resources import reserve

# What the adversary, who does not see the predictions, knows: the probability of each learner with each number of
# mistakes still allowed (None if mistakes are only added up).
Belief = frozenset[tuple[tuple[int, int | None], fmpq]]


# Nature's next phases, the gain, the next beliefs, and their chances under each law.
_Move = tuple[frozenset[int], fmpq, list[int], list[list[fmpq]]]
_Place = tuple[frozenset[int], dict[int, _Move]]  # the phases in which nature may be, and the moves by context


class _Evaluation:
    def __init__(
        self,
        learner: LearnerLike,
        hypotheses: FiniteClass,
        horizon: int,
        kernel: Kernel | str,
        process: Process | str | None,
        digits: int | None,
    ) -> None:
        self.hypotheses, self.horizon = require_true_labels(hypotheses), read_count(horizon, "the horizon")
        reserve(1000 * self.horizon, "a game of so many rounds", "lower T")
        self.sides = [
            (schedules, nature or stochastic_schedule(adversarial(), hypotheses, self.horizon))
            for schedules, nature in enclosing_games(hypotheses, self.horizon, kernel, process)
        ]
        self.places = (DEFAULT_DIGITS if digits is None else read_digits(digits)) + 20
        self.is_rounded = False
        self.learner = as_learner(learner, hypotheses.labels, self.horizon)
        self.learners, self.recalls = (
            LearnerStates(self.learner, hypotheses.labels),
            isinstance(learner, RecallingLearner),
        )
        self._law, self._after = cache(self._rounded_law), cache(self.learners.after)

    def _rounded_law(self, learner: int, x: int) -> list[fmpq]:
        context = self.hypotheses.contexts[x]
        cell = self.learners.learners[learner].predict(context)
        law = law_of(cell := read_prediction(cell, self.hypotheses.labels, self.learners.history(learner), context))
        if not is_rational(cell):
            self.is_rounded = True
            low = [max(0, Value(p).bounds(self.places)[0]) * 10**self.places // 1 for p in law[1:]]
            law = tuple(Fraction(p, 10**self.places) for p in (10**self.places - sum(low), *low))
        return list(map(as_fmpq, law))

    def _round(self, belief: Belief, x: int, y: int, seen: list[int], rounds_later: int) -> tuple[fmpq, list[Belief]]:
        """What the adversary gains at once, and its belief after each observation."""
        gain, later = fmpq(), [defaultdict[tuple[int, int | None], fmpq](fmpq) for _ in seen]
        after, context = self._after, self.hypotheses.contexts[x]
        for (learner, allowed), mass in belief:
            for predicted, chance in enumerate(self._law(learner, x)):
                left = allowed if allowed is None else allowed - (predicted != y)
                if predicted != y and not allowed:
                    gain += mass * chance
                if chance and (left is None or 0 <= left < rounds_later):
                    for z, masses in zip(seen, later):
                        masses[after(learner, context, z, predicted if self.recalls else None), left] += mass * chance
        return gain, [frozenset(masses.items()) for masses in later]

    def _worst(self, row: list[int], schedule: Schedule, nature: Stochastic, allowed: int | None) -> fmpq:
        @cache
        def noise(t: int) -> list[tuple[list[int], list[list[fmpq]]]]:
            """By context: the observations that can come and matter, and their chances under each extreme law."""
            polytopes = [channel[y] for channel, y in zip(schedule[t], row)]
            seen = [[z for z, ps in enumerate(zip(*laws)) if t + 1 < self.horizon and any(ps)] for laws in polytopes]
            return [(zs, [[as_fmpq(law[z]) for z in zs] for law in laws]) for laws, zs in zip(polytopes, seen)]

        def worst(place: _Place, values: list[dict[int, fmpq]]) -> dict[int, fmpq]:
            """For each of nature's phases."""
            phases, moves = place
            shown = {
                (x, phase): gain + max(sum(p * values[n][phase] for p, n in zip(law, children)) for law in laws)
                for x, (following, gain, children, laws) in moves.items()
                for phase in following
            }
            return {
                phase: max(sum(p * shown[x, after] for x, (p, after) in own.items()) for own in nature.options[phase])
                for phase in phases
            }

        start: Belief = frozenset({((0, allowed), fmpq(1))})
        walk = Explorer((start, frozenset([0])), "following the learner", state_bytes=3000 + 600 * len(row))
        ahead, places = cache(nature.ahead), list[_Place]()
        for t, (belief, phases) in walk.until(self.horizon):
            moves: dict[int, _Move] = {}
            for x, following in ahead(phases).items():
                seen, laws = noise(t)[x]
                gain, later = self._round(belief, x, row[x], seen, self.horizon - t - 1)
                moves[x] = following, gain, [walk.number((own, following)) for own in later], laws
            places.append((phases, moves))
        return induct(places, worst, "adding up the mistakes")[0][0] if places else fmpq()

    def by_hypothesis(self, allowed: int | None) -> list[tuple[fmpq, fmpq]]:
        """Bounds on each worst case. More noise leaves the adversary more choices, whatever the learner."""
        sides = [
            [max(self._worst(row, each, nature, allowed) for each in schedules) for schedules, nature in self.sides]
            for row in self.hypotheses.codes.tolist()
        ]
        # Each rounded probability is off by less than 2 in the last place, and the errors of the rounds add up.
        error = fmpq(2 * self.horizon * self.hypotheses.labels * self.is_rounded, 10**self.places)
        return [(max(fmpq(), side[-1] - error), side[0] + error) for side in sides]

    def result(self, allowed: int | None, again: Callable[[int], Solution]) -> Solution:
        ends = self.by_hypothesis(allowed)
        lows, highs = zip(*ends)
        each = tuple(Value.between(low, high) for low, high in ends)
        later = Later(shorter=again, learner=Known(self.learner), witness=Known(highs.index(max(highs))))
        value = Value.between(max(lows), max(highs))
        return Solution(value=value, horizon=self.horizon, method="explore", by_hypothesis=each, later=later)


def learner_risk(
    learner: LearnerLike,
    hypotheses: FiniteClass,
    horizon: int,
    kernel: Kernel | str,
    process: Process | str | None = None,
    *,
    digits: int | None = None,
) -> Solution:
    """A learner's worst expected number of mistakes on the true labels, when it sees only noisy ones.

    The adversary fixes a true hypothesis h. In round t it picks a context x_t, the learner predicts h(x_t), and the
    adversary picks a law of the kernel, from which the learner's observation is drawn. It knows the past observations,
    but not the learner's random draws.

    Parameters
    ----------
    learner : Learner or callable
        A function takes (history, context), where the history is a tuple of (context, label), and gives a prediction.
    hypotheses : FiniteClass
        A table of labels.
    horizon : int
        The number T of rounds.
    kernel : Kernel or str
        The laws that an observation may have for each true label: one of `xr.noise`, or text such as "massart:1/5".
    process : Process or str, optional
        One of `xr.processes`, which draws the contexts. By default the adversary picks them.
    digits : int, optional
        An enclosure of so many digits is enough.

    Returns
    -------
    Solution
        The witness is the row of a worst true hypothesis, and `by_hypothesis` has the worst case of each row.

    Raises
    ------
    InvalidInput
        If the class holds probabilities, or the kernel, the process or a prediction does not fit it.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (10.2), without the infimum over learners.

    Examples
    --------
    >>> H, kernel = xr.classes.cube(1), xr.noise.massart("1/4")
    >>> xr.learner_risk(xr.learners.l2_reduction(H, kernel), H, 3, kernel).value
    Value(27/16)
    """
    again = partial(learner_risk, learner, hypotheses, kernel=kernel, process=process, digits=digits)
    return _Evaluation(learner, hypotheses, horizon, kernel, process, digits).result(None, again)


def learner_mistake_tail(
    learner: LearnerLike,
    hypotheses: FiniteClass,
    horizon: int,
    kernel: Kernel | str,
    mistakes: int,
    process: Process | str | None = None,
    *,
    digits: int | None = None,
) -> Solution:
    """A learner's worst probability of more than so many mistakes on the true labels, in the game of `learner_risk`.

    Parameters
    ----------
    learner : Learner or callable
        A function takes (history, context), where the history is a tuple of (context, label), and gives a prediction.
    hypotheses : FiniteClass
        A table of labels.
    horizon : int
        The number T of rounds.
    kernel : Kernel or str
        The laws that an observation may have for each true label: one of `xr.noise`, or text such as "massart:1/5".
    mistakes : int
        The most that are allowed.
    process : Process or str, optional
        One of `xr.processes`, which draws the contexts. By default the adversary picks them.
    digits : int, optional
        An enclosure of so many digits is enough.

    Returns
    -------
    Solution
        The witness is the row of a worst true hypothesis, and `by_hypothesis` has the worst case of each row.

    Raises
    ------
    InvalidInput
        If the class holds probabilities, or the kernel, the process or a prediction does not fit it.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (10.3).

    Examples
    --------
    >>> xr.learner_mistake_tail(lambda history, x: "1/2", xr.classes.cube(1), 3, xr.noise.massart(0), 2).value
    Value(1/8)
    """
    again = partial(
        learner_mistake_tail, learner, hypotheses, kernel=kernel, mistakes=mistakes, process=process, digits=digits
    )
    evaluation = _Evaluation(learner, hypotheses, horizon, kernel, process, digits)
    return evaluation.result(read_count(mistakes, "mistakes"), again)


def learner_high_probability_risk(
    learner: LearnerLike,
    hypotheses: FiniteClass,
    horizon: int,
    kernel: Kernel | str,
    delta: NumberLike,
    process: Process | str | None = None,
) -> Solution:
    """The least b such that, against every adversary, a learner makes over b mistakes with probability at most delta.

    That probability is `learner_mistake_tail`.

    Parameters
    ----------
    learner : Learner or callable
        A function takes (history, context), where the history is a tuple of (context, label), and gives a prediction.
    hypotheses : FiniteClass
        A table of labels.
    horizon : int
        The number T of rounds.
    kernel : Kernel or str
        The laws that an observation may have for each true label: one of `xr.noise`, or text such as "massart:1/5".
    delta : probability
        The chance of failing that is allowed.
    process : Process or str, optional
        One of `xr.processes`, which draws the contexts. By default the adversary picks them.

    Returns
    -------
    Solution
        Its value is an int. The witness is the row of a worst true hypothesis, and `by_hypothesis` has each row's b.

    Raises
    ------
    InvalidInput
        If delta is no probability, the class holds probabilities, or the kernel, the process or a prediction does not
        fit it.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Definition 10.2, for a given learner.

    Examples
    --------
    >>> coin = lambda history, x: "1/2"
    >>> xr.learner_high_probability_risk(coin, xr.classes.cube(1), 3, xr.noise.massart(0), "1/8").value
    2
    """
    confidence = read_real_probability(delta, "delta")
    evaluation = _Evaluation(learner, hypotheses, horizon, kernel, process, None)
    again = partial(learner_high_probability_risk, learner, hypotheses, kernel=kernel, delta=delta, process=process)
    least = [evaluation.horizon] * len(hypotheses)
    for allowed in range(evaluation.horizon):
        tails = evaluation.result(allowed, again).by_hypothesis
        least = [allowed if allowed < b and tail <= confidence else b for b, tail in zip(least, tails)]
        if max(least) <= allowed:
            break
    later = Later(shorter=again, learner=Known(evaluation.learner), witness=Known(least.index(max(least))))
    return Solution(
        value=max(least), horizon=evaluation.horizon, method="explore", by_hypothesis=tuple(least), later=later
    )
