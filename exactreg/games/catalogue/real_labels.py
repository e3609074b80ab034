"""Labels anywhere in [0, 1], where they provably gain the adversary nothing over the labels 0 and 1.

A learner for two labels is fed a rounded label b in place of each y.

- *At random*, with b = 1 with probability y; the prediction is the mean over these draws. Under square loss, the
  difference of two predictions' losses is linear in y, so it is the mean of that on b. Under absolute loss the same
  holds for a hypothesis in {0, 1}, and |p - y| <= E|p - b| for the learner. By convexity the mean prediction does no
  worse. So the regret against each hypothesis is at most the mean regret on b. The draws can be made before the game,
  so an adversary with two labels can produce b in every game.
- *Away from the prediction*, with b = 1 if y > p. Then |p - y| - |h - y| <= |p - b| - |h - b| for every h in [0, 1].
  This b depends on the earlier contexts, so it serves every game but the oblivious one.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from exactreg.errors import InvalidInput, brief
from exactreg.games.catalogue.random_contexts import solve_random
from exactreg.games.catalogue.regret import solved_regret
from exactreg.games.hidden.contexts.steps import HYBRID, OBLIVIOUS, read_game
from exactreg.games.solution import Later, Solution
from exactreg.numbers.reading import NumberLike
from exactreg.problem.cells import ONE, Cell, read_probability
from exactreg.problem.contexts import Context
from exactreg.problem.finite_class import FiniteClass, require_class
from exactreg.problem.learner import Learner
from exactreg.problem.losses import ABSOLUTE, LossLike, read_loss
from exactreg.problem.processes.kinds import Process
from exactreg.resources import checkpoint


def real_label_regret(
    hypotheses: FiniteClass,
    horizon: int,
    *,
    loss: LossLike,
    process: Process | str | None = None,
    game: str = HYBRID,
    digits: int | None = None,
) -> Solution:
    """The minimax regret when a label may be any number in [0, 1]. It equals that for the labels 0 and 1.

    Parameters
    ----------
    hypotheses : FiniteClass
        Its cells are numbers in [0, 1].
    horizon : int
    loss : {"absolute", "square"}
    process : Process or str, optional
        How the contexts are drawn. By default the adversary picks them, which is the sequential game.
    game : {"hybrid", "worst-case", "average-case", "oblivious"}
        With a process, when the labels are picked.
    digits : int, optional

    Returns
    -------
    Solution
        Its learner's `after` takes any label in [0, 1]. Its adversary needs only 0 and 1.

    Raises
    ------
    InvalidInput
        Under another loss; and in the oblivious game under absolute loss if a cell lies strictly between 0 and 1,
        where the equality is not proved. `on_grid` solves that game on a grid.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 6.7 and equation (9.1).

    Examples
    --------
    >>> solution = xr.real_label_regret(xr.classes.thresholds(2), 2, loss="absolute", process="uniform")
    >>> print(solution.value, solution.learner().after(0, "2/5").predict(0))
    5/8 1
    """
    labels, rule = require_class(hypotheses, any_cells=True).labels, read_loss(loss)
    if rule.name not in ("absolute", "square") or labels != 2:
        raise InvalidInput(
            f'labels in [0, 1] need "absolute" or "square" loss and cells that are numbers, not {brief(rule)} loss '
            f"and {hypotheses.describe()}"
        )
    at_random = rule != ABSOLUTE or read_game(game) == OBLIVIOUS
    if at_random and rule == ABSOLUTE and not hypotheses.is_deterministic:
        raise InvalidInput(
            "in the oblivious game, the labels 0 and 1 are not proved to suffice for cells between them; give "
            'oblivious_regret a grid of labels, as in loss=xr.on_grid("absolute", [0, "1/2", 1]) or absolute@0,1/2,1'
        )
    if process is None and read_game(game) != HYBRID:
        raise InvalidInput(f"the {game} game needs a process")
    if process is None:
        found = solved_regret(hypotheses, horizon, loss=rule, digits=digits)
    else:
        found = solve_random(read_game(game), hypotheses, horizon, rule, process, digits)
    learner = partial(_rounding, found, at_random)
    later = Later(found.later.shorter, learner, found.later.adversary, witness=learner)
    return replace(found, game=None, posed=None, later=later)


def _rounding(solution: Solution, at_random: bool) -> Learner:
    return RoundingLearner(frozenset([(solution.learner(), ONE)]), at_random)


@dataclass(frozen=True, repr=False)
class RoundingLearner(Learner):
    mixture: frozenset[tuple[Learner, Fraction]]  # learners for two labels, each with the probability of its labels
    at_random: bool

    def predict(self, context: Context) -> Cell:
        return sum(weight * learner.predict(context) for learner, weight in self.mixture)

    def after(self, context: Context, label: NumberLike) -> RoundingLearner:
        y, mixture = read_probability(label, "the label"), defaultdict[Learner, Fraction](Fraction)
        if not self.at_random and 0 < y < 1:
            y = Fraction(y > self.predict(context))
        for learner, weight in self.mixture:
            checkpoint("rounding the label")
            for rounded, chance in enumerate((1 - y, y)):
                if chance:
                    mixture[learner.after(context, rounded)] += weight * chance
        return RoundingLearner(frozenset(mixture.items()), self.at_random)

    def __repr__(self) -> str:
        return "<optimal learner for labels in [0, 1]>"
