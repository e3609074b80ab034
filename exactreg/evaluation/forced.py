"""A game with the adversary fixed: what it forces."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from flint import fmpq

from exactreg.engine.explore import Explorer
from exactreg.evaluation.posing import rules_against
from exactreg.games.compiled.by_rank import forced_by_ranks, is_compiled
from exactreg.games.given_adversaries import (
    SURE,
    AdversaryLike,
    ByRank,
    Player,
    Policy,
    Ratios,
    chances_of,
    forbidden_label,
    player_of,
    policy_graph,
)
from exactreg.games.protocol import Game, Rules, State
from exactreg.games.solution import Known, Later, Solution
from exactreg.numbers.precision import DEFAULT_DIGITS, bits_for, optional_digits
from exactreg.numbers.reading import as_fmpq
from exactreg.numbers.value import Value
from exactreg.problem.cells import Cell
from exactreg.problem.design import read_horizon
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import LossLike
from exactreg.problem.losses.scoring import Score
from exactreg.problem.rounding import rounded_cells
from exactreg.problem.sequential_class import Hypotheses, SequentialClass

if TYPE_CHECKING:
    from networkx import DiGraph

Terms = list[tuple[Score, fmpq]]  # scores, each with its weight


def forced_regret(
    adversary: AdversaryLike,
    hypotheses: Hypotheses | Game,
    horizon: int,
    *,
    loss: LossLike | None = None,
    digits: int | None = None,
) -> Solution:
    """The expected regret of the best reply to an adversary that draws each label from a law of its choice.

    In each round the reply is the prediction with the least expected loss under that law. The value is the sum of those
    losses, less the expected loss of the best hypothesis in hindsight. It is a lower bound on the minimax regret.

    Parameters
    ----------
    adversary : networkx.DiGraph, policy or callable
        A graph or a policy, such as `xr.adversaries` makes; or a function from a history, a tuple of (context, label),
        to the next context and the law of its label.
    hypotheses : FiniteClass, SequentialClass or Game
        The class, or a game of your own.
    horizon : int
        The number T of rounds.
    loss : str or Loss
        Left out for a `Game`, which has its own.
    digits : int, optional
        An enclosure of so many digits is enough.

    Returns
    -------
    Solution
        The witness is the pair of expected losses: of the best reply, and of the best hypothesis in hindsight.

    Raises
    ------
    InvalidInput
        If the adversary's moves or the loss do not fit the class.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 4.2.

    Examples
    --------
    >>> coin = lambda history: (0, "1/2")
    >>> print(xr.forced_regret(coin, xr.classes.cube(1), 3, loss="absolute").value)
    3/4
    """
    rounds, errors = read_horizon(horizon), [Fraction()]
    bits = bits_for(optional_digits(digits) or DEFAULT_DIGITS) + rounds.bit_length() + 16

    def rounded(cells: Sequence[Cell]) -> Sequence[Cell]:
        if isinstance(hypotheses, SequentialClass):
            game.loss.check(FiniteClass([cells]))
        cells, error = rounded_cells(cells, bits, game.loss)
        errors.append(error)
        return cells

    game = rules_against(hypotheses, loss, rounds, rounded)
    shorter = partial(forced_regret, adversary, hypotheses, loss=loss, digits=digits)
    graph: Callable[[], DiGraph] | None = None if callable(adversary) else Known(adversary)
    if isinstance(adversary, Policy | ByRank):
        graph = partial(_graph, adversary, hypotheses, loss, rounds)
    if isinstance(adversary, ByRank) and is_compiled(game):
        value, half = forced_by_ranks(game, adversary.ranks, rounds, digits)
        later = Later(shorter=shorter, adversary=graph, witness=Known((half, half - value)))
        return Solution(value=value, horizon=rounds, method="sweep", graph="lattice", later=later)
    paid, payoffs = _expected_scores(game, player_of(adversary, game), rounds)
    total, doubt = game.loss.scoring.weighted_loss, Value.between(-rounds * max(errors), rounds * max(errors))
    later = Later(
        shorter=shorter,
        adversary=graph,
        witness=Known((total(paid), total([(score, -mass) for score, mass in payoffs]) + doubt)),
    )
    return Solution(value=total(paid + payoffs) + doubt, horizon=rounds, method="explore", later=later)


def _graph(policy: Policy | ByRank, hypotheses: Hypotheses | Game, loss: LossLike | None, horizon: int) -> DiGraph:
    return policy_graph(policy, rules_against(hypotheses, loss, horizon), horizon)


def _expected_scores(game: Rules, player: Player, horizon: int) -> tuple[Terms, Terms]:
    """Those of the best reply, and the payoffs."""

    @lru_cache(2**16)
    def outcomes(state: State, context: Any) -> Sequence[Any]:
        return game.outcomes(state, game.context(state, context))

    walk = Explorer((player.start, game.start), "following the adversary", state_bytes=200)
    mass: dict[int, fmpq] = defaultdict(fmpq, {0: SURE})
    laws: dict[Ratios, fmpq] = defaultdict(fmpq)
    rational: dict[Score, fmpq] = defaultdict(fmpq)
    payoffs: Terms = []
    for number, (t, (node, state)) in enumerate(walk.until(horizon)):
        here = mass.pop(number)
        if not game.contexts(state):
            payoffs.append((game.final_score(state), here))
            continue
        for chance, context, law, children in player.moves(node, state, horizon - t):
            laws[law] += (weight := here if chance is SURE else here * chance)
            steps = outcomes(state, context) if isinstance(context, Hashable) else game.context(state, context)
            for label, probability in chances_of(law):
                if (step := steps[label]) is None:
                    raise forbidden_label(node, label)
                mass[walk.number((children[label] if t + 1 < horizon else None, step.next_state))] += (
                    share := weight * probability
                )
                if type(score := game.score(step)) is Value:
                    payoffs.append((score, share))
                else:
                    rational[score] += share
    ends = zip((game.final_score(state) for _, state in walk.frontier), (mass[number] for number in sorted(mass)))
    payoffs += [(score, here) for score, here in ends if score is not game.loss.scoring.nothing]
    risks = [(game.loss.risk_terms([Fraction(*ratio) for ratio in law]), weight) for law, weight in laws.items()]
    paid = [(score, weight * as_fmpq(share)) for terms, weight in risks for score, share in terms]
    return paid, [*rational.items(), *payoffs]
