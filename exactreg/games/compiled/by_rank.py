"""What binary experts' ranks force under absolute loss, if the same ranks always advise together.

The lattice sorts the gaps in each state, so one move that is added to a sorted state is a move by ranks. Only the
states that it reaches are listed, which are few among all sorted gaps. A hypothesis that is dropped for being too far
behind stays last, so the ranks of the others are right.
"""

from collections.abc import Sequence

import numpy as np
from flint import fmpq

from exactreg.games.precision import Outcome, enclosed, with_enough_precision
from exactreg.games.protocol import Rules
from exactreg.games.ranks import Ranks, is_experts_game
from exactreg.games.reductions.labels import plain_loss
from exactreg.games.regret_game import RegretGame
from exactreg.games.schedule import Free
from exactreg.games.sweeping import values_by_rounds_left
from exactreg.numbers.value import Value
from exactreg.problem.losses import ABSOLUTE


def is_compiled(game: Rules) -> bool:
    if not isinstance(game, RegretGame) or plain_loss(game.loss)[0] != ABSOLUTE:
        return False
    return is_experts_game(RegretGame(game.hypotheses, ABSOLUTE, game.schedule))


def forced_by_ranks(game: Rules, ranks: Sequence[int], horizon: int, digits: int | None) -> tuple[Value, Value]:
    """The regret, and the loss of the best reply."""
    from exactreg.engine.arithmetic.fixed_point import MeanOfTwo  # no other adversary needs these
    from exactreg.engine.graphs.lattice import LatticeGraph, Shape

    experts = len(game.start[2])
    Ranks(game).context([0] * experts, ranks)  # which refuses ranks that the class cannot set against the others
    advice = np.isin(np.arange(1, experts + 1), ranks).astype(np.int64)
    vectors = np.stack([advice, 1 - advice])[None, :, :, None]
    shape = Shape(stationary=True, normalise=True, cap=True, groups=[list(range(experts))])
    graph = LatticeGraph(vectors, Free(horizon, (0,)).machine({0: 0}, 2), horizon, shape)

    def attempt(bits: int | None) -> Outcome:
        arithmetic = MeanOfTwo(1, horizon, bits)  # which takes the mean over a fair label
        return Outcome(arithmetic.read(values_by_rounds_left(graph, arithmetic)[horizon], horizon))

    low, high = with_enough_precision(attempt, ABSOLUTE.scoring, digits, is_rational=True).bounds
    stake = plain_loss(game.loss)[1]
    return enclosed((stake * low, stake * high)), Value(stake * fmpq(horizon, 2))
