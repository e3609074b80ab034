"""The processes by name, with their arguments checked."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import Any

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import NumberLike, read_count, read_number
from exactreg.problem.cells import LawLike, is_list
from exactreg.problem.processes.kinds import (
    Adversarial,
    Changing,
    Explicit,
    Markov,
    Process,
    Product,
    Selection,
    Smooth,
    SmoothForSeveral,
    UnknownIID,
)
from exactreg.problem.processes.laws import is_several_laws, read_context_law, read_context_laws
from exactreg.problem.processes.unknown import UnknownLaws


def iid(mu: LawLike = "uniform") -> Process:
    """Each context is drawn afresh from the known law mu.

    Parameters
    ----------
    mu : list, mapping or "uniform"
        A law of one context: probabilities in the class's order, or by context.

    Returns
    -------
    Process

    Raises
    ------
    InvalidInput
        If a law has an entry that is no probability, or does not sum to 1.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 7.1.

    Examples
    --------
    >>> xr.processes.iid([0.5, "1/3", "1/6"])
    iid:1/2,1/3,1/6
    """
    return Smooth(read_context_law(mu), Fraction(1))


def unknown_iid() -> Process:
    """The contexts are independent and have one law, which may be any, and which the learner does not know.

    Returns
    -------
    Process
        A value under it is a proved enclosure, unless its ends meet.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (9.1).

    Examples
    --------
    >>> print(xr.expected_worst_case_regret(xr.classes.cube(1), 3, loss="absolute", process="unknown-iid").value)
    3/4
    """
    return UnknownIID()


def product(laws: Collection[object]) -> Process:
    """The context of round t is drawn from laws[t], independently of the others.

    Parameters
    ----------
    laws : list of laws
        One for each round, as for `iid`.

    Returns
    -------
    Process

    Raises
    ------
    InvalidInput
        If a law has an entry that is no probability, or does not sum to 1.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 8.3.2.

    Examples
    --------
    >>> xr.processes.product([[1, 0], "uniform"])
    product:1,0;uniform
    """
    return Product(read_context_laws(laws, "the product") if not is_list(laws) or len(laws) else ())


def markov(initial: LawLike, transitions: Collection[object]) -> Process:
    """The first context is drawn from `initial`, and the one after context x from transitions[x].

    Parameters
    ----------
    initial : list, mapping or "uniform"
        The law of the first context, as for `iid`.
    transitions : list of laws
        For each context, the law of the next.

    Returns
    -------
    Process

    Raises
    ------
    InvalidInput
        If a law has an entry that is no probability, or does not sum to 1.

    Examples
    --------
    >>> xr.processes.markov("uniform", [[0, 1], [1, 0]])
    markov:uniform:0,1;1,0
    """
    return Markov(read_context_law(initial, "the initial law"), read_context_laws(transitions, "the transitions"))


def explicit(law: Mapping[Any, object]) -> Process:
    """Any known law of the whole sequence of contexts.

    Parameters
    ----------
    law : mapping
        From tuples of contexts, all of one length, to their probabilities.

    Returns
    -------
    Process

    Raises
    ------
    InvalidInput
        If the keys are not tuples of one length, or the probabilities do not sum to 1.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 7.1.

    Examples
    --------
    >>> xr.processes.explicit({(0, 1): "1/3", (1, 1): "2/3"})
    explicit:0,1=1/3;1,1=2/3
    """
    if not isinstance(law, Mapping) or not all(isinstance(sequence, tuple) for sequence in law):
        raise InvalidInput(f"an explicit law maps tuples of contexts to probabilities, unlike {brief(law)}")
    if len(lengths := set(map(len, law))) > 1:
        raise InvalidInput(f"the sequences of an explicit law must have one length, not {sorted(lengths)}")
    return Explicit(read_context_law(law), min(lengths))


def smooth(mu: LawLike, sigma: NumberLike) -> Process:
    """In each round nature picks, in view of the past contexts, any law that is nowhere above mu / sigma.

    Parameters
    ----------
    mu : law or list of laws
        The reference law, as for `iid`. From a list, nature picks one anew in each round.
    sigma : number
        Above 0 and at most 1. With 1, the context is drawn from the reference law itself.

    Returns
    -------
    Process

    Raises
    ------
    InvalidInput
        If `mu` is no law, or sigma is out of range.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Example 8.2 and Section 8.1.

    Examples
    --------
    >>> xr.processes.smooth("uniform", "2/3")
    smooth:2/3:uniform
    >>> xr.processes.smooth([[1, 0], "uniform"], "2/3")
    smooth:2/3:1,0;uniform
    """
    level = _read_sigma(sigma)
    laws = read_context_laws(mu, "the reference laws") if is_several_laws(mu) else [read_context_law(mu)]
    members = tuple(Smooth(law, level) for law in dict.fromkeys(laws))
    return members[0] if len(members) == 1 else SmoothForSeveral(members)


def _read_sigma(sigma: NumberLike) -> Fraction:
    if not 0 < (level := read_number(sigma, "sigma")) <= 1:
        raise InvalidInput(f"sigma must be above 0 and at most 1, not {level}; adversarial() has no constraint")
    return level


def selection(mu: LawLike, K: int) -> Process:
    """In each round K contexts are drawn from mu, and nature shows one of them, in view of the past contexts.

    Parameters
    ----------
    mu : list, mapping or "uniform"
        The law of each draw, which the learner knows.
    K : int
        The number of draws in a round.

    Returns
    -------
    Process
        It contains `iid(mu)`, and lies within `smooth(mu, 1/K)`.

    Raises
    ------
    InvalidInput
        If `mu` is no law, or K is below 1.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 8.3.2 and Lemma 8.12.

    Examples
    --------
    >>> process = xr.processes.selection("uniform", 2)
    >>> print(xr.hybrid_regret(xr.classes.thresholds(2), 2, loss="absolute", process=process).value)
    11/16
    """
    law, draws = read_context_law(mu), read_count(K, "K", 1)
    return Selection(law, draws) if draws > 1 else Smooth(law, Fraction(1))


def unknown_laws(K: int, sigma: NumberLike = 1, grid: int | None = None, *, in_hindsight: bool = False) -> Process:
    r"""Each context has a law that is sigma-smooth for one of K reference laws, which the learner does not know.

    A value under this process is a proved enclosure, from a subset and a superset whose laws lie on a grid.

    Parameters
    ----------
    K : int
        The number of reference laws.
    sigma : number, default 1
        With 1, each context has one of the reference laws itself.
    grid : int, optional
        Probabilities are multiples of 1/grid. The width of the enclosure falls like 1/grid. The default is the finest
        of a few grids that keeps the game small, and at most 60.
    in_hindsight : bool, default False
        If false, nature fixes the reference laws before the game: the class :math:`\tilde U_K^\sigma`. If true, they
        need only exist for each path of contexts: the larger class :math:`U_K^\sigma`.

    Returns
    -------
    Process

    Raises
    ------
    InvalidInput
        If K or `grid` is below 1, or sigma is not in (0, 1].

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 8.1 and equation (8.1).

    Examples
    --------
    >>> process = xr.processes.unknown_laws(1, "2/3")
    >>> value = xr.hybrid_regret(xr.classes.thresholds(2), 4, loss="absolute", process=process).value
    >>> [f"{float(end):.3f}" for end in value.bounds()]
    ['1.056', '1.057']
    """
    count, level = read_count(K, "K", 1), _read_sigma(sigma)
    if not isinstance(in_hindsight, bool):
        raise InvalidInput(f"in_hindsight must be True or False, not {brief(in_hindsight)}")
    if grid is None and count == level == 1:
        return UnknownIID()
    return UnknownLaws(count, level, in_hindsight, None if grid is None else read_count(grid, "the grid", 1))


def adversarial() -> Process:
    """Any sequence of contexts may come.

    Returns
    -------
    Process
        Under it, `expected_worst_case_regret` and `hybrid_regret` equal `minimax_regret`.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Proposition 7.1.

    Examples
    --------
    >>> xr.processes.adversarial()
    adversarial
    """
    return Adversarial()


def changing(laws: Collection[object], changes: int) -> Process:
    """Each context is drawn from one of the laws. Nature may change it so many times, in view of the past contexts.

    The laws are known and the switches are counted. For a limit on the number of distinct unknown laws, as in Section
    8.3 of the monograph, see `unknown_laws`.

    Parameters
    ----------
    laws : list of laws
        Each is as for `iid`.
    changes : int
        The most times that the law may change.

    Returns
    -------
    Process

    Raises
    ------
    InvalidInput
        If an entry is no law, or `changes` is negative.

    Examples
    --------
    >>> xr.processes.changing([[1, 0], [0, 1]], 1)
    changing:1:1,0;0,1
    """
    return Changing(read_context_laws(laws, "the changing laws"), read_count(changes, "the number of changes"))
