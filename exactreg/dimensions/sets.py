"""The largest shattered set: VC, pseudo- and fat-shattering dimensions."""

from __future__ import annotations

from fractions import Fraction
from functools import partial

import numpy as np

from exactreg.dimensions.results import CutShort, Dimension, Json, as_text, of_empty_class
from exactreg.dimensions.splits import (
    Splits,
    label_splits,
    margin_splits,
    read_margin,
    require_binary,
    require_two_labels,
)
from exactreg.engine.bitsets.sets import set_scratch, shattered_set
from exactreg.engine.bitsets.workers import run
from exactreg.errors import TooLarge
from exactreg.numbers.reading import NumberLike
from exactreg.problem.finite_class import FiniteClass

_NO_MARGIN = Fraction(0)


def vc_dimension(hypotheses: FiniteClass) -> Dimension[int]:
    """The Vapnik-Chervonenkis dimension: the largest d such that some d contexts get all 2^d labelings from the class.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of the labels 0 and 1. It may be partial: then only defined cells count.

    Returns
    -------
    Dimension
        The witness is such a shattered set, as a tuple of contexts.

    Raises
    ------
    InvalidInput
        If the class is not binary.
    TooLarge
        If a limit ends the search. Its `lower`, `upper` and `witness` hold what was proved by then.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 2.2.

    Examples
    --------
    >>> xr.vc_dimension(xr.classes.intervals(5)).value
    2
    >>> xr.vc_dimension(xr.classes.cube(3)).witness
    (0, 1, 2)
    """
    require_binary(hypotheses, "the VC dimension", "pseudo_dimension or fat_shattering_dimension", may_be_partial=True)
    return largest_set("vc", hypotheses)


def fat_shattering_dimension(hypotheses: FiniteClass, alpha: NumberLike) -> Dimension[int]:
    """The size of the largest set of contexts that a class shatters at the margin alpha.

    Each context x of the set has a threshold s. For every way to choose, at each of them, between h(x) <= s - alpha and
    h(x) >= s + alpha, some hypothesis h must meet all the choices.

    Parameters
    ----------
    hypotheses : FiniteClass
        A class with two labels, whose cells are the values h(x) in [0, 1].
    alpha : number
        The margin.

    Returns
    -------
    Dimension
        The witness has `contexts` and `thresholds`.

    Raises
    ------
    InvalidInput
        If alpha is not positive, or the class is partial or has more than two labels.
    TooLarge
        If a limit ends the search. Its `lower`, `upper` and `witness` hold what was proved by then.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 7.4.

    Examples
    --------
    >>> xr.fat_shattering_dimension(xr.FiniteClass([[0.2], [0.6]]), "1/5").witness
    ShatteredSet(contexts=(0,), thresholds=(Fraction(2, 5),))
    """
    require_two_labels(hypotheses, "the fat-shattering dimension")
    return largest_set("fat", hypotheses, read_margin(alpha, hypotheses))


def pseudo_dimension(hypotheses: FiniteClass) -> Dimension[int]:
    """The size of the largest set of contexts that a real-valued class shatters, with no margin.

    Each context x of the set has a threshold s. For every way to choose, at each of them, between h(x) < s and h(x) >=
    s, some hypothesis h must meet all the choices.

    Parameters
    ----------
    hypotheses : FiniteClass
        A class with two labels, whose cells are the values h(x) in [0, 1].

    Returns
    -------
    Dimension
        The witness has `contexts` and `thresholds`.

    Raises
    ------
    InvalidInput
        If the class is partial or has more than two labels.
    TooLarge
        If a limit ends the search. Its `lower`, `upper` and `witness` hold what was proved by then.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 2.2.

    Examples
    --------
    >>> xr.pseudo_dimension(xr.FiniteClass([[0.1, 0.1], [0.1, 0.2], [0.2, 0.1], [0.3, 0.3]])).value
    2
    """
    require_two_labels(hypotheses, "the pseudo-dimension")
    return largest_set("pseudo", hypotheses)


def largest_set(
    kind: str, hypotheses: FiniteClass, alpha: Fraction = _NO_MARGIN, at_most: int | None = None
) -> Dimension[int]:
    """The dimension of this kind, or `at_most` if that is less."""
    if not len(hypotheses):
        return of_empty_class(kind)
    splits = label_splits(hypotheses) if kind == "vc" else margin_splits(hypotheses, alpha)
    ceiling = min(splits.ceiling(splits.rows), len(hypotheses.contexts))
    ceiling = ceiling if at_most is None else min(ceiling, at_most)
    paired = splits.codes is None or not (alpha or hypotheses.is_partial)
    best: list[int] = []

    def evidence() -> Json:
        best.sort()
        found: Json = {"alpha": as_text(alpha)} if kind == "fat" else {}
        found["contexts"] = [splits.contexts[split] for split in best]
        if kind != "vc":
            found["thresholds"] = [as_text(splits.threshold(split, hypotheses.palette)) for split in best]
        return found

    try:
        while len(best) < ceiling and (larger := _shattered(splits, paired, len(best) + 1)):
            best = larger
    except TooLarge as error:
        raise CutShort(error, Dimension(kind, len(best), hypotheses.contexts, evidence), ceiling) from None
    return Dimension(kind, len(best), hypotheses.contexts, evidence)


def _shattered(splits: Splits, paired: bool, size: int) -> list[int]:
    found = np.empty((len(splits.sides), size), np.int64)
    worker = partial(shattered_set, splits.columns, splits.sides, paired, splits.rows, size, found)
    scratch = set_scratch(splits.rows, len(found), size, paired)
    tasks = [task for task in run(f"looking for a shattered set of size {size}", worker, scratch) if task >= 0]
    return found[min(tasks)].tolist() if tasks else []
