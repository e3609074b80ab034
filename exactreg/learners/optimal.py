"""The minimax learners under log loss."""

from collections.abc import Iterable

from exactreg.games.catalogue.shtarkov import contextual_shtarkov_sum, shtarkov_sum
from exactreg.problem.contexts import Context
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner


def nml(hypotheses: FiniteClass, design: Iterable[Context]) -> Learner:
    """Normalised maximum likelihood (NML), the minimax learner under log loss when the contexts are known in advance.

    It gives a label sequence y the probability max_h P_h(y) / S. Here P_h(y) is its likelihood under hypothesis h, and
    the Shtarkov sum S adds up the numerators of all sequences. So its regret is log S on every sequence that some
    hypothesis allows.

    Parameters
    ----------
    hypotheses : FiniteClass
        The class.
    design : sequence of contexts
        The context of each round.

    Returns
    -------
    Learner
        After a history that every hypothesis rules out, it predicts the uniform law.

    Raises
    ------
    InvalidInput
        If the class is empty, or the design has a context that the class has not.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 4.3.

    Examples
    --------
    >>> xr.learners.nml(xr.FiniteClass([["1/4"], ["3/4"]]), [0, 0]).after(0, 1).predict(0)
    Fraction(3, 4)
    """
    return shtarkov_sum(hypotheses, design).learner()


def contextual_nml(hypotheses: FiniteClass, horizon: int) -> Learner:
    """The minimax learner under log loss when the adversary picks the contexts as it goes.

    It predicts each label in proportion to the contextual Shtarkov sum after it: the largest, over trees of contexts
    for the rounds left, of the sum over their label sequences of the best likelihood of the whole game.

    Parameters
    ----------
    hypotheses : FiniteClass
        The class.
    horizon : int
        The number T of rounds.

    Returns
    -------
    Learner
        For that many rounds.

    Raises
    ------
    InvalidInput
        If the class is empty, or the horizon is no count.
    TooLarge
        If the work does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 4.4.

    Examples
    --------
    >>> xr.learners.contextual_nml(xr.classes.thresholds(3), 2).predict(0)
    Fraction(1, 3)
    """
    return contextual_shtarkov_sum(hypotheses, horizon).learner()
