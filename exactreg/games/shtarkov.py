"""Shtarkov sums, whose logarithms are the minimax regrets under log loss."""

from functools import cache
from typing import Any

from exactreg.errors import InvalidInput
from exactreg.games.regret import any_context
from exactreg.games.schedule import Design, Schedule
from exactreg.games.solution import Solution, game_of
from exactreg.games.trees import read_tree
from exactreg.problem.cells import law_of
from exactreg.problem.design import read_design, read_horizon
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import LOG
from exactreg.problem.sequential_class import Hypotheses, require_hypotheses


def shtarkov_sum(hypotheses: Hypotheses, design: Any, *, digits: int | None = None) -> Solution:
    """The sum, over all label sequences of a design, of the largest likelihood that a hypothesis gives it.

    The design is a sequence of contexts, or a mapping from contexts to counts. The witness is the adversary that
    draws its labels from the NML law.

    >>> print(xr.shtarkov_sum(xr.FiniteClass([["1/4"], ["3/4"]]), {0: 3}).value)
    27/16

    Equation (4.10).
    """
    schedule = Design(read_design(require_hypotheses(hypotheses), design, order_matters=False))
    return Solution.of(game_of(hypotheses, LOG, schedule), digits, is_sum=True)


def contextual_shtarkov_sum(
    hypotheses: Hypotheses, horizon: int | None = None, *, tree: Any = None, digits: int | None = None
) -> Solution:
    """The Shtarkov sum along the best tree of contexts of a given depth, or along a given tree.

    The witness is that tree, with the contextual NML law on its edges.

    >>> print(xr.contextual_shtarkov_sum(xr.classes.thresholds(3), 2).value)
    4

    Equation (4.12) and Theorem 4.4.
    """
    require_hypotheses(hypotheses)

    @cache
    def possible(context: int, label: int) -> int:
        if not isinstance(hypotheses, FiniteClass):
            return -1
        return sum(1 << h for h, row in enumerate(hypotheses.rows) if law_of(row[context])[label] != 0)

    if tree is not None:
        schedule: Schedule = read_tree(tree, hypotheses, None if horizon is None else read_horizon(horizon), possible)
    elif horizon is None:
        raise InvalidInput("give a horizon, for the best tree, or a tree")
    else:
        schedule = any_context(hypotheses, horizon)
    return Solution.of(game_of(hypotheses, LOG, schedule), digits, is_sum=True)
