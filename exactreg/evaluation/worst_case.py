"""The worst case of a given learner."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from exactreg.dimensions.splits import require_two_labels
from exactreg.errors import InvalidInput, OverBudget, brief
from exactreg.evaluation import mistake_search, weights_sweep
from exactreg.evaluation.against_learner import WorstCase, worst_case
from exactreg.evaluation.comparators import FamilyGame, RealizableGame
from exactreg.evaluation.exchangeable import TypeSearch
from exactreg.games.adversary_graphs import sequence_graph
from exactreg.games.checked import rules_under
from exactreg.games.protocol import Game, Rules
from exactreg.games.regret_game import RegretGame
from exactreg.games.schedule import Design, any_context
from exactreg.games.solution import Known, Later, Solution
from exactreg.numbers.mixed import whole_if_it_is
from exactreg.numbers.precision import optional_digits
from exactreg.numbers.reading import NumberLike, read_number
from exactreg.numbers.value import Value
from exactreg.problem.cells import law_of
from exactreg.problem.contexts import HasContexts
from exactreg.problem.design import DesignLike, read_design, read_horizon
from exactreg.problem.finite_class import FiniteClass, require_class
from exactreg.problem.infinite_class import InfiniteClass
from exactreg.problem.learner import FunctionLearner, Learner, LearnerLike, as_learner
from exactreg.problem.losses import LOG, LossLike, read_loss
from exactreg.problem.sequential_class import Hypotheses, require_playable, require_rounds
from exactreg.resources import largest, reserve, room

# Following the learner is the better method only if many types share one state, so it is given up early.
_TYPES_PER_EDGE = 60
_HISTORY_BYTES = 950


def learner_regret(
    learner: LearnerLike,
    hypotheses: Hypotheses | InfiniteClass | Game,
    horizon: int | None = None,
    *,
    loss: LossLike | None = None,
    design: DesignLike | None = None,
    digits: int | None = None,
    factor: NumberLike = 1,
    method: str | None = None,
) -> Solution:
    """A learner's worst-case regret: the most, over all sequences, by which its loss exceeds the best hypothesis's.

    That is the maximum, over the contexts x_t and the labels y_t, of::

        sum_t loss(prediction_t, y_t) - factor * min_h sum_t loss(h(x_t), y_t).

    A randomised learner pays its expected loss.

    Parameters
    ----------
    learner : Learner or callable
        A function takes (history, context), where the history is a tuple of (context, label), and gives a prediction.
    hypotheses : FiniteClass, SequentialClass, Family or Game
        A family needs log loss.
    horizon : int, optional
        The number of rounds. By default the length of the design.
    loss : str or Loss
        Left out for a `Game`, which has its own.
    design : sequence of contexts, optional
        The context of each round. By default the adversary picks them.
    digits : int, optional
        An enclosure of so many digits is enough.
    factor : number
        Multiplies the loss of the best hypothesis.
    method : "explore", optional
        Follow the learner state by state, without the shortcuts for exponential weights and for counts.

    Returns
    -------
    Solution
        The value is exact if the predictions are fractions of manageable length, and otherwise an enclosure. Under log
        loss it is infinite if the learner gives no chance to a label that a hypothesis allows. The witness is a worst
        sequence, a tuple of (context, label); what it gives lies in the value's enclosure.

    Raises
    ------
    InvalidInput
        If there is neither a horizon nor a design, a prediction is no law of the labels, or a `Game` has random
        contexts or comes with a design or a factor.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (3.4).

    Examples
    --------
    >>> found = xr.learner_regret(lambda history, x: "1/3", xr.classes.cube(1), 3, loss="absolute")
    >>> print(found.value, found.witness)
    2 ((0, 1), (0, 1), (0, 1))
    """
    multiple, digits = read_number(factor, "the factor"), optional_digits(digits)
    if method not in (None, "explore"):
        raise InvalidInput(f'the method is chosen for you, or is "explore", not {brief(method)}')
    again = partial(learner_regret, learner, hypotheses, loss=loss, digits=digits, factor=factor, method=method)
    if isinstance(hypotheses, Game):
        game = rules_under(hypotheses, loss)
        if design is not None or multiple != 1 or game.draws:
            raise InvalidInput("a sequence is worst only in a game with no random contexts, no design= and no factor=")
        rounds = _rounds(horizon, None)
        player = as_learner(learner, game.actions, rounds)
        return _solution(worst_case(game, player, rounds, digits), player, rounds, None, again)
    positions = None if design is None else read_design(_with_contexts(hypotheses), design)
    rounds = _rounds(horizon, positions)
    game = _regret_game(hypotheses, loss, rounds, positions, multiple, digits)
    player, found = as_learner(learner, game.actions, rounds), None
    _refuse_too_many_histories(player, game, hypotheses, rounds)
    is_plain = positions is None and multiple == 1
    if method is None and weights_sweep.applies(player, hypotheses, rounds, game.loss, digits, is_plain):
        found = weights_sweep.worst_case(player, rounds, digits, positions, multiple)  # type: ignore[arg-type]
    names = game.names if isinstance(game, FamilyGame) else hypotheses.contexts
    may_count = method is None and game.loss == LOG
    by_types = TypeSearch.of(player, hypotheses, names, rounds, positions, digits) if may_count else None
    try:
        most_edges = by_types.types // _TYPES_PER_EDGE if by_types else math.inf
        found = found or worst_case(game, player, rounds, digits, most_edges)
    except OverBudget:
        assert by_types
        found = by_types.run()
    return _solution(found, player, rounds, positions and tuple(names[x] for x in positions), again)


def learner_mistakes(
    learner: LearnerLike,
    hypotheses: FiniteClass,
    horizon: int | None = None,
    *,
    design: DesignLike | None = None,
    digits: int | None = None,
    tolerance: NumberLike | None = None,
) -> Solution:
    """The most mistakes of a learner on any sequence of contexts that some hypothesis labels.

    A prediction that is a law pays the chance of a mistake.

    Parameters
    ----------
    learner : Learner or callable
        A function takes (history, context), where the history is a tuple of (context, label), and gives a prediction.
    hypotheses : FiniteClass
        A table of labels or, with `tolerance`, of values in [0, 1].
    horizon : int, optional
        The number of rounds. By default the length of the design.
    design : sequence of contexts, optional
        The context of each round. By default the adversary picks them.
    digits : int, optional
        An enclosure of so many digits is enough.
    tolerance : number, optional
        The labels are then the values of a hypothesis, and a mistake is to be further from one than this.

    Returns
    -------
    Solution
        Its value is an int, or a `Value` if it is not whole. The witness is a worst sequence of (context, label).

    Raises
    ------
    InvalidInput
        If there is neither a horizon nor a design, or the class holds probabilities and there is no tolerance.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 3.2 and Lemma 6.2.

    Examples
    --------
    >>> H = xr.classes.thresholds(3)
    >>> xr.learner_mistakes(xr.learners.soa(H), H, 3).witness
    ((1, 1), (0, 1), (0, 1))
    """
    require_playable(require_class(hypotheses))
    if tolerance is not None:
        require_two_labels(hypotheses, "a tolerance")
        if (tolerance := read_number(tolerance, "the tolerance")) < 0:
            raise InvalidInput(f"the tolerance must be at least 0, not {tolerance}")
    elif not hypotheses.is_deterministic:
        raise InvalidInput("mistakes need a class of labels; for real values give tolerance=, or use learner_regret")
    positions = None if design is None else read_design(hypotheses, design)
    require_rounds(hypotheses, rounds := _rounds(horizon, positions))
    game, player = RealizableGame(hypotheses, positions, tolerance), as_learner(learner, hypotheses.labels, rounds)
    _refuse_too_many_histories(player, game, hypotheses, rounds)
    digits = optional_digits(digits)
    if positions is None and tolerance is None and mistake_search.applies(player, hypotheses):
        most, sequence = mistake_search.most_mistakes(player, rounds)
        found = WorstCase(Value(most), sequence, "search")
    else:
        found = worst_case(game, player, rounds, digits)
    if isinstance(count := whole_if_it_is(found.value), int):
        found = found._replace(value=count)  # type: ignore[arg-type]
    again = partial(learner_mistakes, learner, hypotheses, digits=digits, tolerance=tolerance)
    return _solution(found, player, rounds, positions and tuple(hypotheses.contexts[x] for x in positions), again)


def _with_contexts(hypotheses: Hypotheses | InfiniteClass) -> HasContexts:
    return hypotheses if isinstance(hypotheses, InfiniteClass) else require_playable(hypotheses)


def _rounds(horizon: int | None, design: tuple[int, ...] | None) -> int:
    if design is not None:
        if horizon is not None and read_horizon(horizon) != len(design):
            raise InvalidInput(f"the design has {len(design)} rounds, but the horizon is {horizon}")
        return len(design)
    if horizon is None:
        raise InvalidInput("give the number of rounds as the horizon, or the contexts as design=")
    if isinstance(horizon, list | tuple):
        raise InvalidInput(f"the horizon is a number of rounds; give the contexts {brief(horizon)} as design=")
    return read_horizon(horizon)


def _regret_game(
    hypotheses: Hypotheses | InfiniteClass,
    loss: LossLike | None,
    horizon: int,
    design: tuple[int, ...] | None,
    factor: Fraction,
    digits: int | None,
) -> Rules:
    if factor < 0 or (factor != 1 and read_loss(loss).scoring.multiplies):
        raise InvalidInput(f"the factor must be at least 0, and under log loss 1, not {factor}")
    if isinstance(hypotheses, InfiniteClass):
        return FamilyGame(hypotheses.under(loss), design, digits)
    rule = read_loss(loss, require_playable(hypotheses))
    schedule = any_context(hypotheses, horizon) if design is None else Design(design)
    return RegretGame(hypotheses, rule, schedule, whole_if_it_is(factor))


def _refuse_too_many_histories(
    learner: Learner, game: Rules, hypotheses: Hypotheses | InfiniteClass, horizon: int
) -> None:
    """A function's states never merge, so their number is known in advance."""
    if not (isinstance(learner, FunctionLearner) and horizon):
        return
    has_no_zero = isinstance(hypotheses, FiniteClass) and all(all(law_of(cell)) for cell in hypotheses.palette)
    allows_all = has_no_zero or isinstance(hypotheses, InfiniteClass) or not game.loss.scoring.multiplies
    width = len(game.contexts(game.start)) * (game.labels if allows_all and not isinstance(game, RealizableGame) else 1)

    def size(rounds: int) -> float:
        return math.exp(min(600, (rounds - 1) * math.log(width))) * _HISTORY_BYTES

    fits = largest(lambda rounds: size(rounds) <= room(), horizon)
    advice = f"a horizon of about {fits} would fit; a Learner whose equal states compare equal reaches further"
    reserve(size(horizon), "listing the histories of a function", advice)


def _on_prefix(again: Callable[..., Solution], design: tuple[object, ...] | None, horizon: int) -> Solution:
    return again(horizon, design=design and design[:horizon])


def _solution(
    found: WorstCase, learner: Learner, horizon: int, design: tuple[object, ...] | None, again: Callable[..., Solution]
) -> Solution:
    later = Later(
        shorter=partial(_on_prefix, again, design),
        learner=Known(learner),
        adversary=partial(sequence_graph, found.sequence),
        witness=Known(found.sequence),
    )
    return Solution(value=found.value, horizon=horizon, method=found.method, design=design, later=later)
