"""Games in which the learner sees only a signal of the outcome: partial monitoring, and bandits."""

from collections.abc import Hashable, Sequence
from functools import partial

from exactreg.errors import InvalidInput
from exactreg.games.hidden.partial_monitoring import PartialMonitoring
from exactreg.games.posed import PartialFeedback
from exactreg.games.solution import Later, Solution
from exactreg.numbers.reading import read_number
from exactreg.numbers.value import Value
from exactreg.problem.design import read_horizon
from exactreg.problem.losses.hedge import Vectors, binary_vectors
from exactreg.problem.table_reading import encode


def partial_monitoring_regret(loss: Vectors, feedback: Sequence[Sequence[Hashable]], horizon: int) -> Solution:
    """The least worst-case expected regret of a learner that sees only a signal of each outcome.

    The adversary fixes the outcomes y_1, ..., y_T in advance. In round t the learner draws an action a_t, loses
    loss[a_t][y_t], and is told only feedback[a_t][y_t]. Its regret is its expected total loss, less that of the best
    single action on those outcomes.

    Parameters
    ----------
    loss, feedback : matrices
        Each has a row for each action, and a column for each outcome. A signal is a number or a text.
    horizon : int

    Returns
    -------
    Solution
        Its value is exact. Its learner has `predict()`, the law of the next action, and `after(action, signal)`. Its
        adversary is a law of the sequence of outcomes, which are the labels of its edges.

    Raises
    ------
    InvalidInput
        If the matrices differ in shape, or there is only one action.
    TooLarge
        If the linear programme, which grows exponentially with the horizon, does not fit the limits.

    References
    ----------
    G. Bartók, D. Pál and C. Szepesvári, "Minimax regret of finite partial-monitoring games in stochastic
    environments", 24th Annual Conference on Learning Theory, defines the game, there with random outcomes.

    Examples
    --------
    Apple tasting: only action 1 shows the outcome.

    >>> print(xr.partial_monitoring_regret([[0, 1], [1, 0]], [[0, 0], [0, 1]], 4).value)
    56/57
    """
    losses, codes = encode(loss, read_number, "the loss")
    signals, shown = encode(feedback, _read_signal, "the feedback")
    if codes.shape != shown.shape:
        sizes = ("{} x {}".format(*table.shape) for table in (codes, shown))
        raise InvalidInput("the loss is {} and the feedback {}; both are actions x outcomes".format(*sizes))
    if len(codes) < 2 or not codes.size:
        raise InvalidInput("partial monitoring needs at least two actions (rows) and an outcome (column)")
    loss, feedback = [[losses[code] for code in row] for row in codes], [[signals[s] for s in row] for row in shown]
    game = PartialMonitoring(loss, feedback, read_horizon(horizon))
    later = Later(partial(partial_monitoring_regret, loss, feedback), game.learner, game.adversary)
    posed = PartialFeedback(loss, feedback)
    return Solution(value=Value(game.value), horizon=game.horizon, method="programme", later=later, posed=posed)


def _read_signal(signal: object, where: str) -> Hashable:
    return signal if isinstance(signal, str) else read_number(signal, where)


def bandit_regret(arms: int, horizon: int) -> Solution:
    """The minimax expected regret of a bandit, against losses in {0, 1} that are fixed in advance.

    It is the game of partial monitoring whose outcomes are the vectors of the arms' losses, and whose signal is the
    loss of the arm that was pulled.

    Parameters
    ----------
    arms : int
        From 2 to 10.
    horizon : int

    Returns
    -------
    Solution
        As for `partial_monitoring_regret`, which has the reference. Outcome y is the vector of the binary digits of y.

    Raises
    ------
    TooLarge
        If the linear programme does not fit the limits.

    Examples
    --------
    >>> [str(value) for value in xr.bandit_regret(2, 4).by_horizon]
    ['0', '1/2', '1/2', '3/4', '33/40']
    """
    losses = list(zip(*binary_vectors(arms, "arms")))
    return partial_monitoring_regret(losses, losses, horizon)
