"""The minimax risk when the learner sees only noisy labels (section 10.1)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import log
from typing import TYPE_CHECKING

from exactreg.errors import InvalidInput, unknown
from exactreg.games.hidden.noisy.frontier import FrontierSolution
from exactreg.games.hidden.noisy.learner import MinimaxRiskLearner, RecallingLearner
from exactreg.games.hidden.noisy.moves import NoisyGame
from exactreg.games.hidden.noisy.stochastic_tree import StochasticTreeSolution
from exactreg.games.hidden.noisy.tree import TreeSolution
from exactreg.games.posed import NoisyLabels
from exactreg.games.reductions.switches import ALL, Reductions, require_reductions
from exactreg.games.schedule import Stochastic, stochastic_schedule
from exactreg.games.solution import Known, Later, Solution
from exactreg.numbers.precision import optional_digits
from exactreg.numbers.reading import NumberLike, as_fraction, read_count
from exactreg.numbers.value import Value
from exactreg.problem.cells import read_real_probability
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.noise.catalogue import read_kernel
from exactreg.problem.noise.kernel import Kernel, Schedule, require_true_labels
from exactreg.problem.noise.soft_gaps import contexts_under
from exactreg.problem.processes.kinds import Process
from exactreg.resources import reserve

if TYPE_CHECKING:
    from networkx import DiGraph

_SMALL_TREE = 5000  # leaves times truths, up to symmetry


def minimax_risk(
    hypotheses: FiniteClass,
    horizon: int,
    kernel: Kernel | str,
    process: Process | str | None = None,
    *,
    digits: int | None = None,
    method: str | None = None,
    reductions: Reductions = ALL,
) -> Solution:
    r"""The least worst-case expected number of mistakes on the true labels, when only noisy ones are seen.

    .. math:: \min_{\text{learner}} \max_{h \in H} \max_{\text{adversary}}
       \mathbb{E} \sum_{t=1}^T 1\{\hat y_t \ne h(x_t)\}.

    The adversary fixes a hypothesis h, then picks each context x_t and each law of the noise knowing h and the past
    observations. The learner guesses h(x_t), and then sees only an observation drawn from that law.

    Parameters
    ----------
    hypotheses : FiniteClass
        A deterministic class, one of whose hypotheses gives the true labels.
    horizon : int
        The number of rounds T.
    kernel : Kernel or str
        The noise: one of `xr.noise`, or its text, such as "massart:1/5".
    process : Process or str, optional
        If given, the contexts come from it. Where it leaves nature a choice, the adversary makes that choice knowing
        the truth and the past observations.
    digits : int, optional
        The digits wanted if the kernel is irrational. The value of a rational kernel is exact.
    method : {"programme", "frontier"}, optional
        Forces a method.
    reductions : Reductions, optional
        The shortcuts that may be used; by default all. None of them changes the value.

    Returns
    -------
    Solution
        The witness is `prior`, a least favourable law of the true hypothesis.

    Raises
    ------
    InvalidInput
        If the class is not deterministic, or the kernel or the process does not fit it.
    TooLarge
        If the game does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Definition 10.1, equation (10.2) and Section 10.6.

    Examples
    --------
    >>> risk = xr.minimax_risk(xr.classes.cube(1), 4, xr.noise.massart("1/4"))
    >>> risk.value, risk.prior
    (Value(37/32), (Fraction(1, 2), Fraction(1, 2)))
    >>> print(xr.minimax_risk(xr.classes.thresholds(2), 3, "massart:1/5", process="uniform").value)
    9/10
    """
    kernel = read_kernel(kernel).for_digits(optional_digits(digits))
    if method not in (None, "programme", "frontier"):
        raise unknown("method", method, ("programme", "frontier"))
    require_reductions(reductions)
    again = partial(minimax_risk, hypotheses, kernel=kernel, process=process, method=method, reductions=reductions)
    posed = NoisyLabels(hypotheses, kernel, process)
    return _risk(_games(posed, horizon), posed, again, method, reductions)


def mistake_tail(
    hypotheses: FiniteClass, horizon: int, kernel: Kernel | str, mistakes: int, process: Process | str | None = None
) -> Solution:
    """The least worst-case probability of more than so many mistakes on the true labels.

    The game is that of `minimax_risk`. The learner may recall its own random predictions; the adversary does not see
    them.

    Parameters
    ----------
    hypotheses : FiniteClass
        A deterministic class, one of whose hypotheses gives the true labels.
    horizon : int
        The number of rounds T.
    kernel : Kernel or str
        The noise: one of `xr.noise`, or its text, such as "massart:1/5".
    mistakes : int
        The number of mistakes that is tolerated.
    process : Process or str, optional
        As for `minimax_risk`.

    Returns
    -------
    Solution
        With `prior`, a least favourable law of the true hypothesis.

    Raises
    ------
    InvalidInput
        If the class is not deterministic, or the kernel or the process does not fit it.
    TooLarge
        If the game does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (10.3).

    Examples
    --------
    >>> xr.mistake_tail(xr.classes.cube(1), 3, xr.noise.massart("1/4"), 1).value
    Value(1/4)
    """
    again = partial(mistake_tail, hypotheses, kernel=kernel, mistakes=mistakes, process=process)
    posed = NoisyLabels(hypotheses, kernel, process, read_count(mistakes, "mistakes"))
    return _risk(_games(posed, horizon), posed, again)


def high_probability_risk(
    hypotheses: FiniteClass, horizon: int, kernel: Kernel | str, delta: NumberLike, process: Process | str | None = None
) -> Solution:
    """The least b for which some learner makes more than b mistakes with probability at most delta.

    The game is that of `minimax_risk`. The monograph has "at least b", under which no least b exists.

    Parameters
    ----------
    hypotheses : FiniteClass
        A deterministic class, one of whose hypotheses gives the true labels.
    horizon : int
        The number of rounds T.
    kernel : Kernel or str
        The noise: one of `xr.noise`, or its text, such as "massart:1/5".
    delta : number
        The probability of failure that is tolerated.
    process : Process or str, optional
        As for `minimax_risk`.

    Returns
    -------
    Solution
        Its value is the int b, and `tails` holds `mistake_tail` at 0, ..., b. The learner and the prior are those of
        `mistake_tail` at b.

    Raises
    ------
    InvalidInput
        If delta is no probability, the class is not deterministic, or the kernel or the process does not fit it.
    TooLarge
        If the game does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Definition 10.2.

    Examples
    --------
    >>> risk = xr.high_probability_risk(xr.classes.cube(1), 4, xr.noise.massart("1/4"), "1/5")
    >>> risk.value, risk.tails
    (2, (Value(1/2), Value(1/4), Value(0)))
    """
    posed = NoisyLabels(hypotheses, kernel, process, delta=read_real_probability(delta, "delta"))
    games = _games(posed, horizon)
    again = partial(high_probability_risk, hypotheses, kernel=kernel, delta=delta, process=process)
    tails = list[Value]()
    while not tails or tails[-1] > posed.delta:
        risk = _risk(games, replace(posed, mistakes=len(tails)), again)
        tails.append(risk.value)
    return replace(risk, value=len(tails) - 1, tails=tuple(tails), posed=posed)


def _games(posed: NoisyLabels, horizon: int) -> list[NoisyGame]:
    """The game or, if the kernel or the process has to be rounded, a harder and an easier one. None has 0 rounds."""
    hypotheses, rounds = require_true_labels(posed.hypotheses), read_count(horizon, "the horizon")
    reserve(100 * rounds, "a game of so many rounds", "lower T")
    sides = enclosing_games(hypotheses, rounds, posed.kernel, posed.process)
    return [NoisyGame(hypotheses, rounds, *side) for side in sides if rounds]


def enclosing_games(
    hypotheses: FiniteClass, horizon: int, kernel: Kernel | str, process: Process | str | None
) -> list[tuple[list[Schedule], Stochastic | None]]:
    """The noise and the contexts of the game, or of a harder and then an easier one."""
    noises = (kernel := read_kernel(kernel)).enclosing(hypotheses, horizon)
    if (nature := contexts_under(kernel, process, hypotheses, horizon)) is None:
        return [(noise, None) for noise in noises]
    natures = [stochastic_schedule(side, hypotheses, horizon) for side in nature.enclosing(hypotheses)]
    return [(noises[side], natures[side]) for side in ((0, -1) if len(noises) + len(natures) > 2 else (0,))]


def _risk(
    games: list[NoisyGame],
    posed: NoisyLabels,
    again: Callable[[int], Solution],
    method: str | None = None,
    reductions: Reductions = ALL,
) -> Solution:
    size, allowed = len(posed.hypotheses), posed.mistakes
    if not games:
        prior = (Fraction(1, size),) * size
        later = Later(shorter=again, witness=Known(prior))
        return Solution(value=Value(0), horizon=0, method="reductions", prior=prior, later=later, posed=posed)
    if method == "frontier" and not (games[0].is_steady and games[0].moves):
        raise InvalidInput('the method "frontier" needs a kernel that is the same in every round, and two hypotheses')
    if method == "frontier" and games[0].nature:
        raise InvalidInput('the method "frontier" needs an adversary that picks the contexts freely')
    is_deep = method == "frontier" or (method is None and allowed is None and _is_deep(games[0]))
    found: list[FrontierSolution | TreeSolution] = [
        FrontierSolution(game) if is_deep else _tree(game, allowed, reductions.symmetry) for game in games
    ]
    hardest, horizon = found[0], games[0].horizon
    prior, kind = tuple(map(as_fraction, found[-1].prior)), MinimaxRiskLearner if allowed is None else RecallingLearner
    later = Later(
        shorter=again,
        learner=Known(kind(hardest, horizon, hardest.start, tuple(range(games[0].size)))),
        adversary=partial(_adversary, games[-1], allowed),
        witness=Known(prior),
    )
    value = Value.between(found[-1].value, hardest.value)
    return Solution(value=value, horizon=horizon, method=hardest.method, prior=prior, later=later, posed=posed)


def _tree(game: NoisyGame, allowed: int | None, symmetric: bool) -> TreeSolution:
    if game.nature:
        return StochasticTreeSolution(game, game.nature, allowed, symmetric)
    return TreeSolution(game, allowed, symmetric)


def _adversary(game: NoisyGame, allowed: int | None) -> DiGraph:
    return _tree(game, allowed, symmetric=False).adversary()


def _is_deep(game: NoisyGame) -> bool:
    """The tree grows fastest with the rounds, and the frontier with the number of truths."""
    if game.nature or not (game.is_steady and game.moves) or game.counts_suffice or game.horizon < min(game.size, 8):
        return False
    if all(max(law) == 1 for move in game.moves for laws in move.laws for law in laws[0]):
        return game.horizon > 2 * game.size  # without noise the tree ends where one truth is left
    leaves = (game.horizon - 1) * log(len(game.moves) * game.observations)
    return leaves + log(game.size / len(game.symmetries)) > log(_SMALL_TREE if game.size > 2 else _SMALL_TREE / 4)
