"""mistake_bound: which game is meant, and how it is solved."""

from __future__ import annotations

from itertools import permutations

import numpy as np
from flint import fmpq

from exactreg.dimensions import TreeSearch, randomized_littlestone_dimension
from exactreg.errors import InvalidInput, brief, unknown
from exactreg.games.explored.unlimited import values_by_state
from exactreg.games.solution import Known, Solution, played_by
from exactreg.games.solve import solve
from exactreg.mistakes.experts import ExpertValues, are_experts
from exactreg.mistakes.orders import extreme_order
from exactreg.mistakes.rules import (
    AnnouncedOrder,
    BanditFeedback,
    EachPointOnce,
    Errors,
    MistakeGame,
    SelfDirected,
    WithinBudget,
)
from exactreg.mistakes.strategies import MistakeStrategy, Values
from exactreg.numbers.reading import read_count
from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass, require_class
from exactreg.problem.losses import ABSOLUTE, LOSSES, LossFunction
from exactreg.problem.sequential_class import require_rounds

ORDERS, FEEDBACKS = ("adaptive", "worst", "best", "self-directed"), ("full", "bandit")


def mistake_bound(
    hypotheses: FiniteClass,
    budget: int = 0,
    randomized: bool = False,
    order: str = "adaptive",
    feedback: str = "full",
    *,
    method: str | None = None,
) -> Solution:
    """The fewest mistakes that a learner can guarantee, over any number of rounds, if some hypothesis errs at most
    `budget` times.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of labels. It may be partial: a hypothesis errs wherever its cell is "*".
    budget : int
        With 0, the labels are realizable, and the value is the Littlestone dimension, or the randomized one.
    randomized : bool
        Whether the learner may draw its prediction. It then pays its expected number of mistakes.
    order : {"adaptive", "worst", "best", "self-directed"}
        By default the adversary picks each context as it goes. Otherwise each point comes once, with the label of one
        hypothesis: in an order that the adversary announces, or the learner does, or the learner picks each next point.
        Where that hypothesis is undefined, the learner is told "*" and pays nothing.
    feedback : {"full", "bandit"}
        Under bandit feedback, a deterministic learner hears only whether it was right.
    method : "explore", optional
        Solve the rules state by state, and try every order, without the searches and the shortcut for experts.

    Returns
    -------
    Solution
        Its value is an int or, if `randomized`, an exact `Value`. Its `design` is the best or the worst order.

    Raises
    ------
    InvalidInput
        For a class of probabilities, an order with a budget, or bandit feedback with an order or `randomized`.
    TooLarge
        If the states do not fit the limits.

    References
    ----------
    Y. Filmus, S. Hanneke, I. Mehalel and S. Moran, "Optimal prediction using expert advice and randomized Littlestone
    dimension", COLT 2023, arXiv:2302.13849.

    Examples
    --------
    >>> H = xr.classes.experts(3)
    >>> print(xr.mistake_bound(H, budget=1), xr.mistake_bound(H, budget=1, randomized=True))
    3 67/32
    >>> [xr.mistake_bound(xr.classes.thresholds(7), order=order).value for order in ("best", "worst")]
    [1, 3]
    """
    budget = read_count(budget, "the budget")
    _check(hypotheses, budget, randomized, order, feedback, method)
    loss = ABSOLUTE if randomized else LOSSES["deterministic-zero-one"]
    if order == "self-directed":
        return _explored(SelfDirected(hypotheses, loss), randomized)
    if order != "adaptive":
        return _on_extreme_order(hypotheses, loss, order == "worst", method)
    rules = (BanditFeedback if feedback == "bandit" else WithinBudget)(hypotheses, loss, budget)
    if feedback == "bandit" and not hypotheses.is_binary:  # of two labels, "wrong" tells the true one
        return _explored(rules, randomized)
    if method is None and not budget and not (randomized and hypotheses.is_partial):
        return _solution(rules, _Dimensions(hypotheses, randomized), "search", randomized)
    if method is None and are_experts(hypotheses):
        return _solution(rules, ExpertValues(len(hypotheses), budget, randomized), "experts", randomized)
    return _explored(rules, randomized)


def _check(hypotheses: FiniteClass, budget: int, randomized: bool, order: str, feedback: str, method: object) -> None:
    if not require_class(hypotheses, any_cells=True, may_be_partial=True).is_deterministic:
        raise InvalidInput(
            "a mistake bound needs a class of labels, and this one has probabilities; see minimax_regret"
        )
    require_rounds(hypotheses, 0)
    if not isinstance(randomized, bool | np.bool_):
        raise InvalidInput(f"randomized is True or False, not {brief(randomized)}")
    for kind, name, known in (("order", order, ORDERS), ("feedback", feedback, FEEDBACKS)):
        if not (isinstance(name, str) and name in known):
            raise unknown(kind, name, known)
    if method not in (None, "explore"):
        raise InvalidInput(f'the method is chosen for you, or is "explore", not {brief(method)}')
    if order != "adaptive" and budget:
        raise InvalidInput(f'the order "{order}" is for realizable labels, so the budget must be 0')
    if feedback == "bandit" and (randomized or order != "adaptive"):
        raise InvalidInput("bandit feedback is for a deterministic learner, and for contexts in the adaptive order")


class _Dimensions:
    """Without a budget, the value of a state is the dimension of the hypotheses that have not erred."""

    def __init__(self, hypotheses: FiniteClass, randomized: bool) -> None:
        self._hypotheses, self._search = hypotheses, None if randomized else TreeSearch(hypotheses)
        self._known: dict[Errors, fmpq] = {}

    def __call__(self, errors: Errors) -> fmpq:
        if self._search:
            return fmpq(self._search.dimension(np.equal(errors, 0)))
        if errors not in self._known:
            self._known[errors] = randomized_littlestone_dimension(
                self._hypotheses.subclass(np.equal(errors, 0))
            ).value.fmpq
        return self._known[errors]


def _on_extreme_order(hypotheses: FiniteClass, loss: LossFunction, is_worst: bool, method: str | None) -> Solution:
    if method == "explore":
        every = (AnnouncedOrder(hypotheses, loss, order, is_worst) for order in permutations(hypotheses.contexts))
        return (max if is_worst else min)(_explored(rules, loss.randomises) for rules in every)
    relaxed = values_by_state(solve((EachPointOnce if is_worst else SelfDirected)(hypotheses, loss), None))
    order = extreme_order(EachPointOnce(hypotheses, loss), relaxed, is_worst)
    rules = AnnouncedOrder(hypotheses, loss, order, is_worst)
    return _solution(rules, values_by_state(solve(rules, None)), "search", loss.randomises)


def _explored(rules: MistakeGame, randomized: bool) -> Solution:
    return _solution(rules, values_by_state(solve(rules, None)), "explore", randomized)


def _solution(rules: MistakeGame, values: Values, method: str, randomized: bool) -> Solution:
    strategy, value = MistakeStrategy(rules, values), values(rules.start)
    return Solution(
        value=Value(value) if randomized else int(value.p),
        horizon=None,
        method=method,
        game=rules,
        design=getattr(rules, "design", None),
        later=played_by(Known(strategy)),
    )
