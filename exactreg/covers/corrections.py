"""Covers whose experts follow a rule, and each overrule it in a few rounds of their own."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from itertools import product

import numpy as np

from exactreg.covers.cover import Cover, Expert, count_plans, plans, remembering
from exactreg.dimensions.splits import require_two_labels
from exactreg.errors import InvalidInput, brief
from exactreg.learners.real_valued import MultiValued, grid_point, m_soa
from exactreg.learners.version_spaces import label_columns, soa
from exactreg.numbers.reading import NumberLike, read_count
from exactreg.problem.cells import ONE, ZERO, Cell, law_of, read_probability
from exactreg.problem.contexts import Context
from exactreg.problem.design import read_horizon
from exactreg.problem.finite_class import FiniteClass, first_occurrences
from exactreg.problem.learner import Learner, LearnerLike, as_learner, hashable
from exactreg.problem.sequential_class import require_playable


def from_mistake_bound(
    hypotheses: FiniteClass, horizon: int, learner: LearnerLike | None = None, mistakes: int | None = None
) -> Cover:
    """A cover at scale 0, with an expert for each way to overrule a learner in at most `mistakes` of the T rounds.

    Each expert takes its own labels for the truth. They cover every sequence of contexts on which the learner makes at
    most so many mistakes against each hypothesis. With m labels there are C(T, k) (m - 1)^k experts that overrule it k
    times.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of labels.
    horizon : int
        The number T of rounds.
    learner : Learner or callable, optional
        It must predict labels. The default is `learners.soa`.
    mistakes : int, optional
        The learner's mistake bound. For the default learner, by default the Littlestone dimension.

    Returns
    -------
    Cover
        The experts.

    Raises
    ------
    InvalidInput
        If the class is empty or holds probabilities, or a learner comes without `mistakes`.
    TooLarge
        If the experts do not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Lemmas 6.3 and 7.6.

    Examples
    --------
    >>> H = xr.classes.singletons(4)
    >>> G = xr.covers.from_mistake_bound(H, 5)
    >>> len(G), xr.covers.check(G, H).holds
    (6, True)
    """
    columns, rounds = label_columns(hypotheses, "this cover"), read_horizon(horizon)
    if learner is not None and mistakes is None:
        raise InvalidInput("with a learner, give its mistake bound as mistakes=; learner_mistakes computes it")
    most = columns.search.dimension() if mistakes is None else read_count(mistakes, "mistakes")
    labels = hypotheses.labels

    @remembering
    def step(state: Learner, context: Context, shift: int | None) -> tuple[Cell, Learner]:
        if 1 not in (law := law_of(prediction := state.predict(context))) or len(law) != labels:
            raise InvalidInput(
                f"this cover needs a learner that predicts a label of the class, not {brief(prediction)}"
            )
        label = (law.index(1) + (shift or 0)) % labels
        return hypotheses.palette[label], state.after(context, label)

    start = soa(hypotheses) if learner is None else hashable(as_learner(learner, hypotheses.labels, rounds))
    experts = (Expert(step, start, plan) for plan in plans(range(rounds), most, range(1, labels)))
    return Cover(experts, count_plans(rounds, most, labels - 1), hypotheses, rounds, ZERO, "cover from a mistake bound")


def from_m_soa(hypotheses: FiniteClass, horizon: int, alpha: NumberLike) -> Cover:
    """A cover of a real-valued class at scale 3 alpha, whose experts overrule `learners.m_soa` in a few rounds.

    In at most `m_soa(hypotheses, alpha).dimension` rounds, an expert predicts a multiple of 2 alpha of its own, and
    tells M-SOA so. There is one for each choice of the rounds and the multiples.

    Parameters
    ----------
    hypotheses : FiniteClass
        A class with two labels, whose cells are the values h(x) in [0, 1].
    horizon : int
        The number T of rounds.
    alpha : number
        A third of the scale.

    Returns
    -------
    Cover
        The experts.

    Raises
    ------
    InvalidInput
        If alpha is not positive, or the class is empty or has more than two labels.
    TooLarge
        If the experts do not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Lemma 6.8.

    Examples
    --------
    >>> H = xr.FiniteClass([[0, "1/2"], [1, "1/2"], [1, 1]])
    >>> G = xr.covers.from_m_soa(H, 3, "1/4")
    >>> len(G), G.scale, xr.covers.check(G, H).holds
    (10, Fraction(3, 4), True)
    """
    start, rounds = m_soa(hypotheses, alpha), read_horizon(horizon)
    steps = range(math.ceil(1 / (2 * start.alpha)) + 1)

    @remembering
    def step(state: MultiValued, context: Context, chosen: int | None) -> tuple[Cell, MultiValued]:
        if chosen is None:
            return state.predict(context), state
        value = grid_point(chosen, start.alpha)
        return value, state.told(context, value)

    size = count_plans(rounds, start.dimension, steps.stop)
    experts = (Expert(step, start, plan) for plan in plans(range(rounds), start.dimension, steps))
    return Cover(experts, size, hypotheses, rounds, 3 * start.alpha, "cover from M-SOA")


def by_epochs(hypotheses: FiniteClass, horizon: int, alpha: NumberLike, corrections: int | Iterable[int]) -> Cover:
    """A stochastic cover at scale 4 alpha: one for random contexts, which may fail with some probability.

    In epoch s, which begins at round 2^(s-1), an expert follows a member of an alpha-cover of the class on the earlier
    contexts. But in at most `corrections` rounds it predicts a value of its own.

    Parameters
    ----------
    hypotheses : FiniteClass
        A class with two labels, whose cells are the values h(x) in [0, 1].
    horizon : int
        The number T of rounds.
    alpha : number
        A quarter of the scale, from 0 to 1.
    corrections : int or list of int
        One number, or one for each epoch. The proof fixes it only up to a constant, so choose it by the probability of
        failing, which `check` computes.

    Returns
    -------
    Cover
        The experts.

    Raises
    ------
    InvalidInput
        If the list does not match the epochs, or the class is empty or has more than two labels.
    TooLarge
        If the experts do not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorem 7.14.

    Examples
    --------
    >>> H = xr.classes.thresholds(2)
    >>> print(xr.covers.check(xr.covers.by_epochs(H, 3, 0, corrections=1), H, law=["1/2", "1/2"]).value)
    1/8
    """
    require_playable(require_two_labels(hypotheses, "the cover by epochs"))
    rounds, scale = read_horizon(horizon), read_probability(alpha, "alpha")
    epochs = [range((1 << s) - 1, min(rounds, (2 << s) - 1)) for s in range(rounds.bit_length())]
    given = (
        corrections if np.iterable(corrections) and not isinstance(corrections, str) else [corrections] * len(epochs)
    )
    if len(allowed := [read_count(count, "corrections") for count in given]) != len(epochs):
        raise InvalidInput(f"{rounds} rounds have {len(epochs)} epochs, but corrections has {len(allowed)} entries")
    values: Sequence[Fraction] = hypotheses.palette
    if scale and (needed := math.ceil(1 / (8 * scale))) < len(values):
        values = [min(ONE, (8 * place + 4) * scale) for place in range(needed)]
    # Hypotheses whose values fall in the same intervals of length alpha stand for each other.
    ranks: dict[int | Fraction, int] = {}
    bins = [ranks.setdefault(cell // scale if scale else cell, len(ranks)) for cell in hypotheses.palette]
    table = np.array(bins)[hypotheses.codes]
    patterns = len(first_occurrences(table))
    members = [min(patterns, len(ranks) ** min(epoch.start, patterns)) for epoch in epochs]

    @lru_cache(4096)
    def local_cover(seen: frozenset[Context]) -> list[int]:
        return first_occurrences(table[:, sorted(map(hypotheses.position, seen))])

    def expert(choices: Sequence[tuple[int, dict[int, Fraction]]], contexts: Sequence[Context]) -> Cell:
        epoch = len(contexts).bit_length() - 1
        member, plan = choices[epoch] if epoch < len(choices) else (0, {})
        rows = local_cover(frozenset(contexts[: (1 << epoch) - 1]))
        return plan.get(len(contexts) - 1, hypotheses.rows[rows[member % len(rows)]][hypotheses.position(contexts[-1])])

    def experts() -> Iterator[Callable[[Sequence[Context]], Cell]]:
        ways = (product(range(m), plans(epoch, r, values)) for m, epoch, r in zip(members, epochs, allowed))
        yield from (partial(expert, choices) for choices in product(*ways))

    size = math.prod(m * count_plans(len(epoch), r, len(values)) for m, epoch, r in zip(members, epochs, allowed))
    return Cover(experts(), size, hypotheses, rounds, 4 * scale, "cover by epochs")
