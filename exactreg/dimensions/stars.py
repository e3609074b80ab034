"""The star number and the Star-Littlestone dimension."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from exactreg.dimensions.results import CutShort, Dimension, Json, of_empty_class
from exactreg.dimensions.splits import FEW_CONTEXTS, Subclass, label_splits, read_rows, require_binary
from exactreg.engine.bitsets.stars import largest_star, literal_rows
from exactreg.engine.bitsets.words import positions, to_int
from exactreg.engine.bitsets.workers import run
from exactreg.errors import TooLarge
from exactreg.numbers.reading import read_count
from exactreg.problem.finite_class import FiniteClass
from exactreg.resources import checkpoint, reserve, room

_MOST_CHAINS = 64  # more would cost time, and seldom end a search


def star_number(hypotheses: FiniteClass) -> Dimension[int]:
    """The most contexts in a star.

    A star is a set of contexts with a hypothesis, its centre, and for each of the contexts a neighbour: a hypothesis
    that, within the set, differs from the centre there alone.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of the labels 0 and 1.

    Returns
    -------
    Dimension
        The witness has `contexts`, and the rows `centre` and `neighbours`.

    Raises
    ------
    InvalidInput
        If the class is partial or not binary.
    TooLarge
        If a limit ends the search. Its `lower`, `upper` and `witness` hold what was proved by then.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 7.3.2.

    Examples
    --------
    >>> xr.star_number(xr.classes.thresholds(9)).value
    2
    >>> xr.star_number(xr.classes.singletons(3)).witness
    Star(contexts=(0, 1), centre=2, neighbours=(0, 1))
    """
    return StarSearch(hypotheses).star()


def star_littlestone_dimension(hypotheses: FiniteClass, scale: int) -> Dimension[int]:
    """The depth of the deepest complete tree of contexts whose paths all leave a large star number.

    On each path, the hypotheses that agree with its labels must have a `star_number` above `scale`.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of the labels 0 and 1.
    scale : int
        The star number to exceed.

    Returns
    -------
    Dimension
        Its value is -1 if the class itself has no such star number. The witness is a tree as for
        `littlestone_dimension`. A leaf has a `star`, whose centre is its `hypothesis`.

    Raises
    ------
    InvalidInput
        If the class is partial or not binary, or the scale is negative.
    TooLarge
        If a limit ends the search. Its `lower`, `upper` and `witness` hold what was proved by then.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Definition 7.2.

    Examples
    --------
    >>> [xr.star_littlestone_dimension(xr.classes.intervals(9), scale).value for scale in (3, 4, 9)]
    [2, 0, -1]
    """
    return StarSearch(hypotheses).star_littlestone(scale)


class StarSearch:
    """Star numbers and Star-Littlestone dimensions of many subclasses of one class.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of the labels 0 and 1.

    Raises
    ------
    InvalidInput
        If the class is partial or not binary.

    Examples
    --------
    >>> search = xr.dimensions.StarSearch(xr.classes.cube(3))
    >>> search.star([0, 1, 2, 3]).value, search.star_littlestone(1).value
    (2, 1)
    """

    def __init__(self, hypotheses: FiniteClass) -> None:
        self.hypotheses = require_binary(hypotheses, "the star number", "pseudo_dimension or fat_shattering_dimension")
        self._splits = label_splits(hypotheses)
        reserve(len(hypotheses) * (len(self._splits.sides) // 4 + 8), "the rows of the class")
        self._literals = literal_rows(self._splits.columns, len(hypotheses))
        self._proofs: dict[tuple[int, int, int], Any] = {}  # by rows, scale and depth: a star, a split or None

    def star(self, rows: Subclass = None) -> Dimension[int]:
        """The `star_number` of a subclass.

        Parameters
        ----------
        rows : list of int, mask or int, optional
            The subclass, as positions of rows, a Boolean mask, or an integer whose bit h stands for row h. By default
            all.

        Returns
        -------
        Dimension
            The rows in its witness are those of the whole class.

        Raises
        ------
        TooLarge
            If a limit ends the search. Its `lower`, `upper` and `witness` hold what was proved by then.

        Examples
        --------
        >>> xr.dimensions.StarSearch(xr.classes.cube(2)).star([0, 1]).value
        1
        """
        members = read_rows(rows, self._splits.rows)
        if not members:
            return of_empty_class("star")
        listed = np.arange(self._splits.rows) if rows is None else positions(members)
        ceiling = min(len(listed) - 1, self._ceiling)
        stars = [np.array((0, listed[0]))]

        def best() -> Dimension[int]:
            star = max(stars, key=lambda star: star[0])
            return Dimension("star", int(star[0]), self.hypotheses.contexts, lambda: self._describe(star))

        try:
            self._search(listed, 0, ceiling, stars)
        except TooLarge as error:
            raise CutShort(error, best(), ceiling) from None
        return best()

    def _search(self, rows: np.ndarray, known: int, ceiling: int, stars: list[np.ndarray]) -> None:
        """Add to `stars` what each worker finds."""

        def worker(control: np.ndarray, fuel: int) -> int:
            star = np.zeros(2 * ceiling + 2, np.int64)
            stars.append(star)
            return largest_star(self._literals, rows, known, ceiling, star, control, fuel)

        run("looking for the largest star", worker, 8 * (ceiling + 1) * (len(self._literals) + 7) + 24 * len(rows))

    def _describe(self, star: np.ndarray) -> Json:
        size, centre, *pairs = star.tolist()
        contexts = [self._splits.contexts[column] for column in pairs[: 2 * size : 2]]
        return {"contexts": contexts, "centre": centre, "neighbours": pairs[1 : 2 * size : 2]}

    def star_littlestone(self, scale: int, rows: Subclass = None) -> Dimension[int]:
        """The `star_littlestone_dimension` of a subclass.

        Parameters
        ----------
        scale : int
            The star number to exceed.
        rows : list of int, mask or int, optional
            The subclass, as positions of rows, a Boolean mask, or an integer whose bit h stands for row h. By default
            all.

        Returns
        -------
        Dimension
            The rows in its witness are those of the whole class.

        Raises
        ------
        TooLarge
            If a limit ends the search. Its `lower`, `upper` and `witness` hold what was proved by then.

        Examples
        --------
        >>> xr.dimensions.StarSearch(xr.classes.cube(2)).star_littlestone(0, [0, 1]).value
        0
        """
        scale, members = read_count(scale, "the scale"), read_rows(rows, self._splits.rows)
        # A leaf needs scale + 2 hypotheses, and scale + 1 contexts that are not on its path.
        ceiling = min((members.bit_count() // (scale + 2)).bit_length() - 1, len(self._splits.sides) - scale - 1)
        ceiling, depth = ceiling if self._ceiling > scale else -1, -1

        def best() -> Dimension[int]:
            def evidence() -> Json:
                return {"scale": scale, "tree": self._tree(members, scale, depth)}

            return Dimension("star-littlestone", depth, self.hypotheses.contexts, evidence)

        try:
            while depth < ceiling and self._proof(members, scale, depth + 1) is not None:
                depth += 1
        except TooLarge as error:
            raise CutShort(error, best(), ceiling) from None
        return best()

    @cached_property
    def _columns(self) -> list[int]:
        return list(map(to_int, self._splits.columns))

    @cached_property
    def _ceiling(self) -> int:
        """No star is larger than the number of chains into which the sides of the splits fall, under inclusion.

        The sides that hold a star's centre are not nested, since each neighbour is in all of them but one.
        """
        count, everything = len(self._splits.sides), (1 << self._splits.rows) - 1
        if count <= FEW_CONTEXTS:
            return count
        tops: list[int] = []
        for side in sorted((*self._columns, *(everything ^ column for column in self._columns)), key=int.bit_count):
            chain = next((place for place, top in enumerate(tops) if top & side == top), len(tops))
            tops[chain : chain + 1] = [side]
            if len(tops) > _MOST_CHAINS:
                return count
        return min(count, len(tops))

    def _proof(self, members: int, scale: int, depth: int) -> Any:
        key = members, scale, depth
        if key in self._proofs:
            return self._proofs[key]
        proof = self._split(members, scale, depth) if depth else self._leaf(members, scale)
        if len(self._proofs) * (self._splits.rows // 7 + 16 * scale + 300) > room() // 2:
            self._proofs.clear()
        self._proofs[key] = proof
        return proof

    def _leaf(self, members: int, scale: int) -> np.ndarray | None:
        stars: list[np.ndarray] = []
        self._search(positions(members), scale, scale + 1, stars)
        return next((star for star in stars if star[0]), None)

    def _split(self, members: int, scale: int, depth: int) -> int | None:
        checkpoint("looking for a Star-Littlestone tree")
        size, need = members.bit_count(), (scale + 2) << (depth - 1)
        options = []
        for split, column in enumerate(self._columns):
            count = (ones := members & column).bit_count()
            if need <= count <= size - need:
                options.append((abs(size - 2 * count), split, ones if 2 * count < size else members ^ ones))
        if len(options) and sum(0 != members & column != members for column in self._columns) <= depth + scale:
            return None
        failed: list[int] = []
        for _, split, smaller in sorted(options):
            for part in (smaller, members ^ smaller):
                if any(part & other == part for other in failed):
                    break
                if self._proof(part, scale, depth - 1) is None:
                    failed.append(part)
                    break
            else:
                return split
        return None

    def _tree(self, members: int, scale: int, depth: int) -> Json:
        proof = self._proof(members, scale, depth)
        if not depth:
            return self._describe(proof)
        parts = self._splits.parts(proof, members)
        children = {str(label): self._tree(part, scale, depth - 1) for label, part in enumerate(parts)}
        return {"context": self._splits.contexts[proof], "children": children}
