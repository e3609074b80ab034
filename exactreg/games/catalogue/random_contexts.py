"""Minimax regret when the contexts are random. The witness of each game is a learner that guarantees its value."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from flint import fmpq

from exactreg.errors import InvalidInput, TooLarge, Undecided, brief
from exactreg.games.hidden.contexts.builder import require_sequences_fit, sequence_form_of
from exactreg.games.hidden.contexts.players import Chooser, Policy, ProgrammeLearner, mixed_adversary
from exactreg.games.hidden.contexts.steps import AVERAGE_CASE, HYBRID, OBLIVIOUS, WORST_CASE, Steps
from exactreg.games.hidden.contexts.tolls import Flow, TollLearner
from exactreg.games.hidden.contexts.unknown_law import worst_law
from exactreg.games.hidden.convex import MOST_DIGITS, is_narrow, minimise_convex, reachable_digits
from exactreg.games.hidden.linear import Minimum, minimise_linear
from exactreg.games.posed import RandomContexts
from exactreg.games.reductions.labels import plain_loss
from exactreg.games.reductions.switches import ALL, Reductions, require_reductions
from exactreg.games.regret_game import RegretGame
from exactreg.games.schedule import Stochastic, stochastic_schedule
from exactreg.games.solution import Known, Later, Solution
from exactreg.games.solve import solve
from exactreg.numbers.mixed import inner
from exactreg.numbers.precision import bits_for, optional_digits
from exactreg.numbers.reading import as_fmpq, as_fraction
from exactreg.numbers.value import Value
from exactreg.problem.cells import law_of
from exactreg.problem.design import read_horizon
from exactreg.problem.finite_class import FiniteClass, require_class
from exactreg.problem.learner import Learner
from exactreg.problem.losses import ABSOLUTE, LossFunction, LossLike, read_loss
from exactreg.problem.processes.catalogue import adversarial, iid
from exactreg.problem.processes.kinds import Process, UnknownIID
from exactreg.problem.processes.text import one_of, read_process
from exactreg.resources import budget

if TYPE_CHECKING:
    from networkx import DiGraph

# Without a time limit, the search over an unknown law stops after so many laws, and so many simplices for each.
MOST_LAWS, MOST_SIMPLICES = 40, 1000

Laws = tuple[tuple[Fraction, ...], ...]


def hybrid_regret(
    hypotheses: FiniteClass,
    horizon: int,
    *,
    loss: LossLike,
    process: Process | str,
    digits: int | None = None,
    method: str | None = None,
    reductions: Reductions = ALL,
) -> Solution:
    r"""The least expected regret when the adversary picks each label after its context, and before the next is drawn.

    For independent contexts of known law, with predictions p_t and labels y_t, it is

    .. math:: \mathbb{E}_{x_1} \min_{p_1} \max_{y_1} \cdots \mathbb{E}_{x_T} \min_{p_T} \max_{y_T}
       \Big[ \sum_{t=1}^T \ell(p_t, y_t) - \min_{h \in H} \sum_{t=1}^T \ell(h(x_t), y_t) \Big].

    Parameters
    ----------
    hypotheses : FiniteClass
        The class H.
    horizon : int
        The number of rounds T.
    loss : str or Loss
        The loss, such as "absolute" or "log".
    process : Process or str
        How the contexts are drawn: one of `xr.processes`, or its text, such as "uniform". If it allows several laws,
        nature takes the worst for the learner.
    digits : int, optional
        An enclosure of so many digits is enough. By default the value is exact where it can be.
    method : str, optional
        Forces a method, as for `minimax_regret`, or "programme", which solves one linear or convex programme.
    reductions : Reductions, optional
        The shortcuts that may be used; by default all. None of them changes the value.

    Returns
    -------
    Solution
        The witness is an optimal learner.

    Raises
    ------
    InvalidInput
        If the loss or the process does not fit the class, or the process describes too few rounds.
    TooLarge
        If the game does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (9.1).

    Examples
    --------
    >>> print(xr.hybrid_regret(xr.classes.thresholds(2), 2, loss="absolute", process=xr.processes.iid()).value)
    5/8
    """
    return solve_random(HYBRID, hypotheses, horizon, loss, process, digits, reductions, method)


def expected_worst_case_regret(
    hypotheses: FiniteClass,
    horizon: int,
    *,
    loss: LossLike,
    process: Process | str,
    digits: int | None = None,
    reductions: Reductions = ALL,
) -> Solution:
    r"""The least expected regret when the adversary picks the labels after all contexts are drawn.

    .. math:: \min_{\text{learner}} \mathbb{E}_{x_1, \dots, x_T} \max_{y_1, \dots, y_T}
       \Big[ \sum_{t=1}^T \ell(p_t, y_t) - \min_{h \in H} \sum_{t=1}^T \ell(h(x_t), y_t) \Big].

    The learner's prediction p_t depends only on the context x_t and on the earlier contexts and labels.

    Parameters
    ----------
    hypotheses : FiniteClass
        The class H.
    horizon : int
        The number of rounds T.
    loss : str or Loss
        The loss, such as "absolute" or "log".
    process : Process or str
        How the contexts are drawn: one of `xr.processes`, or its text, such as "uniform". If it allows several laws,
        nature takes the worst for the learner.
    digits : int, optional
        An enclosure of so many digits is enough. By default the value is exact where it can be.
    reductions : Reductions, optional
        The shortcuts that may be used; by default all. None of them changes the value.

    Returns
    -------
    Solution
        The witness is an optimal learner.

    Raises
    ------
    InvalidInput
        If the loss or the process does not fit the class, or the process describes too few rounds.
    TooLarge
        If the game does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (7.1).

    Examples
    --------
    >>> print(xr.expected_worst_case_regret(xr.classes.thresholds(2), 2, loss="absolute", process="uniform").value)
    3/4
    """
    return solve_random(WORST_CASE, hypotheses, horizon, loss, process, digits, reductions)


def expected_average_case_regret(
    hypotheses: FiniteClass,
    horizon: int,
    *,
    loss: LossLike,
    process: Process | str,
    digits: int | None = None,
    reductions: Reductions = ALL,
) -> Solution:
    r"""The least expected regret against a hypothesis that is fixed before the contexts are drawn.

    .. math:: \min_{\text{learner}} \max_{h \in H} \mathbb{E}_{x_1, \dots, x_T} \max_{y_1, \dots, y_T}
       \sum_{t=1}^T \big[ \ell(p_t, y_t) - \ell(h(x_t), y_t) \big].

    As in `expected_worst_case_regret`, the adversary picks the labels y_t after all contexts are drawn, and the
    prediction p_t depends only on the context x_t and on the earlier rounds.

    Parameters
    ----------
    hypotheses : FiniteClass
        The class H.
    horizon : int
        The number of rounds T.
    loss : str or Loss
        The loss, such as "absolute" or "log".
    process : Process or str
        How the contexts are drawn: one of `xr.processes`, or its text, such as "uniform". If it allows several laws,
        nature takes the worst for the learner.
    digits : int, optional
        An enclosure of so many digits is enough. By default the value is exact where it can be.
    reductions : Reductions, optional
        The shortcuts that may be used; by default all. None of them changes the value.

    Returns
    -------
    Solution
        The witness is an optimal learner.

    Raises
    ------
    InvalidInput
        If the loss or the process does not fit the class, or the process describes too few rounds.
    TooLarge
        If the game does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (7.2).

    Examples
    --------
    >>> print(xr.expected_average_case_regret(xr.classes.cube(1), 3, loss="absolute", process="uniform").value)
    3/4
    """
    return solve_random(AVERAGE_CASE, hypotheses, horizon, loss, process, digits, reductions)


def oblivious_regret(
    hypotheses: FiniteClass,
    horizon: int,
    *,
    loss: LossLike,
    process: Process | str,
    digits: int | None = None,
    reductions: Reductions = ALL,
) -> Solution:
    r"""The least expected regret when the adversary fixes beforehand, for each round, a label for every context.

    .. math:: \min_{\text{learner}} \max_{f_1, \dots, f_T} \mathbb{E}_{x_1, \dots, x_T}
       \Big[ \sum_{t=1}^T \ell(p_t, f_t(x_t)) - \min_{h \in H} \sum_{t=1}^T \ell(h(x_t), f_t(x_t)) \Big],

    where p_t is the learner's prediction, and each f_t maps contexts to labels. Under absolute loss with two labels
    and one known law it equals `hybrid_regret`, since labels by fair coins are optimal in both games.

    Parameters
    ----------
    hypotheses : FiniteClass
        The class H.
    horizon : int
        The number of rounds T.
    loss : str or Loss
        The loss, such as "absolute" or "log".
    process : Process or str
        How the contexts are drawn: one of `xr.processes`, or its text, such as "uniform". If it allows several laws,
        nature takes the worst for the learner.
    digits : int, optional
        An enclosure of so many digits is enough. By default the value is exact where it can be.
    reductions : Reductions, optional
        The shortcuts that may be used; by default all. None of them changes the value.

    Returns
    -------
    Solution
        The witness is an optimal learner.

    Raises
    ------
    InvalidInput
        If the loss or the process does not fit the class, or the process describes too few rounds.
    TooLarge
        If the game does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 9.3.

    Examples
    --------
    >>> print(xr.oblivious_regret(xr.classes.thresholds(2), 2, loss="absolute", process="uniform").value)
    5/8
    """
    return solve_random(OBLIVIOUS, hypotheses, horizon, loss, process, digits, reductions)


def solve_random(
    game: str,
    hypotheses: FiniteClass,
    horizon: int,
    loss: LossLike | None,
    process: Process | str,
    digits: int | None,
    reductions: Reductions = ALL,
    method: str | None = None,
) -> Solution:
    rule = read_loss(loss, require_class(hypotheses, any_cells=not getattr(hypotheses, "parameter", None)))
    rounds, nature, digits = read_horizon(horizon), read_process(process), optional_digits(digits)
    require_reductions(reductions)
    again = partial(solve_random, game, hypotheses, loss=rule, process=nature, digits=digits, reductions=reductions)
    posed = RandomContexts(game, hypotheses, rule, nature)
    if (sides := enclosing_regret(nature, hypotheses)) != [nature]:
        ends = [solve_random(game, hypotheses, rounds, rule, side, digits, reductions, method) for side in sides]
        return replace(enclosed_by(ends, again), process=nature, posed=posed)
    schedule = stochastic_schedule(adversarial() if isinstance(nature, UnknownIID) else nature, hypotheses, rounds)
    unknown = isinstance(nature, UnknownIID) and len(hypotheses.contexts) > 1  # one context has one law
    # Fair labels, which an oblivious adversary can draw beforehand, are then optimal in the hybrid game too.
    as_hybrid = game == HYBRID or (game == OBLIVIOUS and _has_fair_labels(hypotheses, rule, reductions))
    if as_hybrid and schedule.is_visible and not unknown and method != "programme":
        found = solve(
            RegretGame(hypotheses, rule, schedule), rounds, digits=digits, method=method, reductions=reductions
        )
        if game == HYBRID:
            return replace(found, process=nature, posed=posed, later=found.later._replace(witness=found.learner))
        later = Later(shorter=again, learner=found.learner, adversary=found.adversary, witness=found.learner)
        return replace(found, process=nature, posed=posed, game=None, later=later)
    if method not in (None, "programme"):
        raise InvalidInput(
            f'this game hides something from the learner, so its method is "programme", not {brief(method)}'
        )
    if not rule.randomises:
        raise InvalidInput(
            f'this game hides something from the learner, so it is not solved under "{rule.name}"; use "absolute", '
            "the expected mistakes of a learner that may randomise"
        )
    steps, laws = Steps(require_class(hypotheses), rule, game), Laws()
    if unknown and rounds:
        low, high, learner, laws = _close_in(game, steps, rounds, reachable_digits(digits), reductions)
        schedule = stochastic_schedule(one_of(map(iid, laws)), hypotheses, rounds)
    else:
        low, high, learner = _by_programme(game, steps, schedule, digits, reductions)
    later = Later(
        shorter=again,
        learner=Known(learner),
        adversary=partial(_adversary, game, steps, schedule, digits),
        witness=Known(learner),
    )
    value = Value.between(low, high)
    return Solution(
        value=value, horizon=rounds, method="programme", process=nature, laws=laws, later=later, posed=posed
    )


def _has_fair_labels(hypotheses: FiniteClass, loss: LossFunction, reductions: Reductions) -> bool:
    return reductions.mean_of_two and plain_loss(loss) == (ABSOLUTE, 1) and hypotheses.labels == 2


def enclosing_regret(process: Process, hypotheses: FiniteClass) -> list[Process]:
    """For one unknown i.i.d. law, a search over the laws does better than a grid."""
    return [process] if isinstance(process, UnknownIID) else process.enclosing(hypotheses)


def enclosed_by(ends: list[Solution], shorter: Callable[[int], Solution]) -> Solution:
    """A game between a harder and an easier one, with the learner of the first and the adversary of the last."""
    harder, easier = ends[0], ends[-1]
    later = Later(shorter, harder.later.learner, easier.later.adversary, witness=harder.later.witness)
    return Solution(
        value=value_between(easier.value, harder.value), horizon=harder.horizon, method=harder.method, later=later
    )


def value_between(low: Value, high: Value) -> Value:
    with suppress(Undecided):
        if low is high or low == high:
            return low
    if high.is_infinite:
        raise TooLarge("the value is finite on this grid of laws, but has no finite upper bound; try a finer grid")
    return Value.between(low.bounds()[0], high.bounds()[1])


def _minimum(game: str, chooser: Chooser, schedule: Stochastic, digits: int | None, reductions: Reductions) -> Minimum:
    form, steps = sequence_form_of(game, chooser, schedule), chooser.steps
    if not steps.is_linear:
        return minimise_convex(form, steps.loss, steps.labels, digits)
    costs = [[as_fmpq(steps.loss(cell, y)) for cell in steps.pure] for y in range(steps.labels)]
    found = minimise_linear(form, costs, fold=reductions.symmetry, generate_rows=reductions.prune)
    by_label = [list(map(as_fmpq, masses)) for masses in zip(*map(law_of, steps.pure))]
    return found._replace(weights={d: [inner(own, masses) for masses in by_label] for d, own in found.weights.items()})


def _by_programme(
    game: str, steps: Steps, schedule: Stochastic, digits: int | None, reductions: Reductions
) -> tuple[fmpq, fmpq, Learner]:
    has_one_law = all(len(options) < 2 for options in schedule.options)
    if game == WORST_CASE and has_one_law and _has_fair_labels(steps.hypotheses, steps.loss, reductions):
        flow = Flow(steps, schedule, fold=reductions.symmetry)
        return flow.value, flow.value, TollLearner(flow, schedule.horizon)
    chooser = Chooser(steps, game)
    low, high, predictions = fmpq(), fmpq(), dict[int, list[fmpq]]()
    if schedule.horizon and not all(map(chooser.ignores_label, schedule.columns)):
        require_sequences_fit(schedule, forgotten=2)
        low, high, predictions, *_ = _minimum(game, chooser, schedule, digits, reductions)
    return low, high, ProgrammeLearner(Policy(chooser, predictions), chooser.start, schedule.horizon)


def _adversary(game: str, steps: Steps, schedule: Stochastic, digits: int | None) -> DiGraph:
    chooser = Chooser(steps, game, reduced=False)
    weights = _minimum(game, chooser, schedule, digits, ALL).label_weights() if schedule.horizon else {}
    return mixed_adversary(chooser, weights, schedule.horizon)


def _close_in(
    game: str, steps: Steps, horizon: int, digits: int, reductions: Reductions
) -> tuple[fmpq, fmpq, Learner, Laws]:
    """The best learner against some laws gives the lower end, and its worst law the upper end and the next law."""
    count, timed = len(steps.hypotheses.contexts), math.isfinite(budget().deadline)
    laws = [(Fraction(1, count),) * count, *(tuple(Fraction(x == y) for y in range(count)) for x in range(count))]
    lows: list[tuple[fmpq, Laws]] = []
    best: tuple[fmpq, Learner] | None = None
    try:
        while timed or len(lows) < MOST_LAWS:
            schedule = stochastic_schedule(one_of(map(iid, laws)), steps.hypotheses, horizon)
            low, _, learner = _by_programme(game, steps, schedule, min(digits + 1, MOST_DIGITS), reductions)
            lows.append((low, tuple(dict.fromkeys(laws))))
            low = max(lows)[0]
            for cells, found in enumerate(worst_law(game, steps, learner, horizon, bits_for(digits) + 20)):
                assert found, "the learner was solved for a law that shows every sequence"
                if best is None or found.high < best[0]:
                    best = found.high, learner
                # The search goes on a little after the digits are there, since the ends may yet meet.
                close = is_narrow(low, found.high, digits + 4) or found.high - low <= 9 * (found.low - low) / 8
                if close or cells >= MOST_SIMPLICES * (len(lows) if timed else 1):
                    break
            assert best and found
            law = tuple(map(as_fraction, found.law))
            if is_narrow(low, best[0], digits) or (law in laws and (not timed or found.high <= found.low)):
                break
            laws.append(law)
    except TooLarge:
        if best is None:
            raise
    assert best
    return max(lows)[0], *best, max(lows)[1]
