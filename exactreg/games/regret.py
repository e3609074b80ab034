"""Minimax regret, by backward induction."""

from typing import Any

from exactreg.games.schedule import Design, Free
from exactreg.games.solution import Solution, game_of
from exactreg.problem.design import read_design, read_horizon
from exactreg.problem.losses import read_loss
from exactreg.problem.sequential_class import Hypotheses, require_hypotheses


def any_context(hypotheses: Hypotheses, horizon: int) -> Free:
    return Free(read_horizon(horizon), tuple(range(len(require_hypotheses(hypotheses).contexts))))


def minimax_regret(hypotheses: Hypotheses, horizon: int, *, loss: Any, digits: int | None = None) -> Solution:
    """The least worst-case regret when the adversary picks each context and label as it goes.

    The witness is the optimal adversary.

    >>> solution = xr.minimax_regret(xr.classes.experts(2), 5, loss="absolute")
    >>> [str(value) for value in solution.by_horizon]
    ['0', '1/2', '1/2', '3/4', '3/4', '15/16']

    Theorem 4.1.
    """
    schedule = any_context(hypotheses, horizon)
    return Solution.of(game_of(hypotheses, read_loss(loss, hypotheses), schedule), digits)


def fixed_design_regret(hypotheses: Hypotheses, design: Any, *, loss: Any, digits: int | None = None) -> Solution:
    """The least worst-case regret when the learner knows the sequence of contexts in advance.

    Under log loss, and under absolute loss with two labels, the design may also map contexts to counts. The witness
    is the optimal adversary.

    >>> print(xr.fixed_design_regret(xr.classes.singletons(3), [0, 0], loss="absolute").value)
    1/2

    Equation (4.5).
    """
    rule = read_loss(loss, require_hypotheses(hypotheses))
    schedule = Design(read_design(hypotheses, design, order_matters=not rule.ignores_order(hypotheses)))
    return Solution.of(game_of(hypotheses, rule, schedule), digits)
