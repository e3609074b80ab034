"""Seeded runs of a learner under noise, for games too long to evaluate exactly. The results are estimates."""

from __future__ import annotations

import math
import random
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from exactreg.errors import InvalidInput, brief, unknown
from exactreg.games.hidden.noisy.learner import RecallingLearner
from exactreg.numbers.reading import read_count
from exactreg.problem.cells import is_list, law_of
from exactreg.problem.contexts import Context
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import (
    FunctionLearner,
    History,
    Learner,
    LearnerLike,
    as_learner,
    hashable,
    read_prediction,
)
from exactreg.problem.noise.catalogue import read_kernel
from exactreg.problem.noise.gaps import between
from exactreg.problem.noise.kernel import Channel, KernelLike, require_true_labels
from exactreg.problem.noise.soft_gaps import contexts_under
from exactreg.problem.processes.kinds import ProcessLike
from exactreg.problem.wording import counted
from exactreg.resources import checkpoint, reserve, room

NOISES = ("nearest", "random")
_MOST_STATES = 50_000


@dataclass(frozen=True, repr=False, eq=False)
class Simulation:
    """The runs of `simulate_risk`: a sample against one adversary, which is neither exact nor a worst case.

    Attributes
    ----------
    mistakes : numpy.ndarray
        The number of mistakes in each run.
    truths : numpy.ndarray
        The row of the true hypothesis in each run.
    by_round : numpy.ndarray
        The mean number of mistakes up to each round.

    Examples
    --------
    >>> H = xr.classes.cube(1)
    >>> runs = xr.simulate_risk(xr.learners.halving(H), H, 3, "massart:0", truth=1, runs=2)
    >>> runs.mistakes.tolist(), runs.by_round.tolist(), runs.mean
    ([1, 1], [1.0, 1.0, 1.0], 1.0)
    """

    mistakes: np.ndarray
    truths: np.ndarray
    by_round: np.ndarray

    @property
    def mean(self) -> float:
        """The mean number of mistakes in a run."""
        return float(self.mistakes.mean())

    @property
    def standard_error(self) -> float:
        """The standard error of `mean`; nan for a single run."""
        runs = len(self.mistakes)
        return float(self.mistakes.std(ddof=1)) / math.sqrt(runs) if runs > 1 else math.nan

    def __repr__(self) -> str:
        return f"Simulation(mean={self.mean:.4g}, standard_error={self.standard_error:.2g}, runs={len(self.mistakes)})"


def simulate_risk(
    learner: LearnerLike,
    hypotheses: FiniteClass,
    horizon: int,
    kernel: KernelLike,
    process: ProcessLike | None = None,
    *,
    truth: int | None = None,
    contexts: Sequence[Context] | np.ndarray | Callable[[History], Context] | None = None,
    noise: str = "nearest",
    runs: int = 100,
    seed: int = 0,
) -> Simulation:
    """Play a learner against noisy labels many times, and count its mistakes on the true labels.

    In each round it sees a context, predicts the true hypothesis's label, and then sees an observation that is drawn
    from one of the kernel's laws. The result is a sample against one adversary: `learner_risk` gives the exact worst
    case. Under `tsybakov` the least margins come first, and under `soft_gap` the rounds that allow the least gaps.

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
        Draws the contexts. Each choice that it leaves to nature is made uniformly.
    truth : int, optional
        The row of the true hypothesis. By default each run draws one.
    contexts : sequence or callable, optional
        The context of each round, or a function from the noisy history to the next. By default they are drawn
        uniformly.
    noise : {"nearest", "random"}
        The law of the observation: that nearest in Euclidean distance to another label's, or a random extreme one.
    runs : int
        How many games are played.
    seed : int
        Fixes the random draws.

    Returns
    -------
    Simulation
        With the arrays `mistakes` and `truths` by run, the mistakes' `mean` and its `standard_error`, and `by_round`,
        the mean number of mistakes up to each round.

    Raises
    ------
    InvalidInput
        If the class holds probabilities, `truth` is no row, or `contexts` comes with a process or a soft gap.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Protocol 10.1.

    Examples
    --------
    >>> H, kernel = xr.classes.thresholds(3), xr.noise.massart("1/5")
    >>> xr.simulate_risk(xr.learners.log_loss_reduction(H, kernel), H, 100, kernel, runs=20).mean < 6
    True
    """
    rows, rounds = require_true_labels(hypotheses).codes.tolist(), read_count(horizon, "the horizon")
    count, generator = read_count(runs, "runs", 1), random.Random(read_count(seed, "the seed"))
    reserve(200 * rounds + 16 * count, "the simulation")
    if truth is not None and read_count(truth, "truth") >= len(rows):
        raise InvalidInput(f"truth is {truth}, but the class has {counted(len(rows), 'row')}, at positions from 0")
    if noise not in NOISES:
        raise unknown("noise", noise, NOISES)
    if not (contexts is None or callable(contexts) or (is_list(contexts) and len(contexts) == rounds)):
        raise InvalidInput(
            f"contexts must be a list of {counted(rounds, 'context')} or a function, not {brief(contexts)}"
        )
    schedule = (kernel := read_kernel(kernel)).rising(hypotheses, rounds)
    start, options = hashable(as_learner(learner, hypotheses.labels, rounds)), None
    if nature := contexts_under(kernel, process, hypotheses, rounds, in_any_order=False):
        if contexts is not None:
            raise InvalidInput("a process or a soft gap already says how the contexts come, so leave out `contexts`")
        nature.require_rounds(rounds)
        options = lru_cache(1024)(nature.enclosing(hypotheses)[-1].options(hypotheses))

    @cache
    def laws_at(t: int, x: int, y: int) -> list[list[float]]:
        channel = schedule[t][x]
        return list(map(_running, channel[y] if noise == "random" else [_nearest(channel, y)]))

    def drawn(running: list[float]) -> int:
        return min(bisect(running, generator.random() * running[-1]), len(running) - 1)

    states = _States(hypotheses)
    mistakes, truths, by_round = np.zeros(count, int), np.zeros(count, int), np.zeros(rounds)
    for run in range(count):
        truths[run] = generator.randrange(len(rows)) if truth is None else read_count(truth, "truth")
        state, history, row = states.of(start), list[tuple[Context, int]](), rows[truths[run]]
        wrong, phase = np.zeros(rounds, bool), None
        for t in range(rounds):
            if not t % 16:
                checkpoint("simulating", run * rounds + t, count * rounds)
            if options:
                option = list(generator.choice(options(phase)).items())
                x, (_, phase) = option[drawn(_running([mass for _, (mass, _) in option]))]
            elif contexts is None:
                x = generator.randrange(len(hypotheses.contexts))
            else:
                x = hypotheses.position(contexts(tuple(history)) if callable(contexts) else contexts[t])
            context = hypotheses.contexts[x]
            wrong[t] = (predicted := drawn(states.law(state, context, history))) != row[x]
            seen = drawn(generator.choice(laws_at(0 if schedule[t] is schedule[0] else t, x, row[x])))
            state = states.after(state, context, predicted, seen)
            history.append((context, seen))
        mistakes[run] = wrong.sum()
        by_round += wrong
    return Simulation(mistakes, truths, by_round.cumsum() / count)


class _State(NamedTuple):
    learner: Learner
    laws: dict[Context, list[float]]
    successors: dict[tuple[Context, int, int], _State]


class _States:
    """A learner's states, each with what has been asked of it: the runs meet the same ones again and again."""

    def __init__(self, hypotheses: FiniteClass) -> None:
        self._labels, self._known = hypotheses.labels, dict[Learner, _State]()
        self._most = min(_MOST_STATES, room() // (2000 * (len(hypotheses) + len(hypotheses.contexts))))

    def of(self, learner: Learner) -> _State:
        state = _State(learner, {}, {})
        if isinstance(learner, FunctionLearner) or len(self._known) >= self._most:
            return state
        return self._known.setdefault(learner, state)

    def law(self, state: _State, context: Context, history: Sequence[tuple[Context, int]]) -> list[float]:
        if context not in state.laws:
            cell = read_prediction(state.learner.predict(context), self._labels, history, context)
            state.laws[context] = _running(law_of(cell))
        return state.laws[context]

    def after(self, state: _State, context: Context, predicted: int, seen: int) -> _State:
        learner = state.learner
        if (key := (context, isinstance(learner, RecallingLearner) and predicted, seen)) in state.successors:
            return state.successors[key]
        learner = learner.having_predicted(context, predicted) if isinstance(learner, RecallingLearner) else learner
        following = self.of(learner.after(context, seen))
        if 0 < len(self._known) < self._most:
            state.successors[key] = following
        return following


def _running(law: Sequence[Any]) -> list[float]:
    return list(accumulate(map(float, law)))


def _nearest(channel: Channel, y: int) -> Sequence[Any]:
    distances = (between(channel[y], laws, "l2") for other, laws in enumerate(channel) if other != y)
    return min(distances, key=lambda found: found.value).witness[0]
