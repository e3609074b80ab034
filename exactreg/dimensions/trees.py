"""The deepest shattered tree: Littlestone and sequential fat-shattering dimensions."""

from __future__ import annotations

from functools import partial

import numpy as np

from exactreg.dimensions.results import CutShort, Dimension, Json, as_text, of_empty_class
from exactreg.dimensions.splits import (
    Subclass,
    label_splits,
    margin_splits,
    read_margin,
    read_rows,
    require_deterministic,
    require_two_labels,
)
from exactreg.engine.bitsets.memo import BUCKETS, CAPACITY, copy_entries, memo_bytes, new_memo
from exactreg.engine.bitsets.trees import is_version_space, key_words, shattered_root, tree_scratch
from exactreg.engine.bitsets.words import first_row
from exactreg.engine.bitsets.workers import FULL, run
from exactreg.errors import TooLarge
from exactreg.numbers.reading import NumberLike
from exactreg.problem.finite_class import FiniteClass
from exactreg.resources import checkpoint, room

_FIRST_BUCKETS, _MOST_FIRST_BUCKETS, _GROWTH = 64, 1 << 13, 8
_COPIED_WORDS = 1 << 20  # between checkpoints
_KEPT_BYTES = 1 << 24  # a result that waits to be asked for its witness holds no larger memo


def littlestone_dimension(hypotheses: FiniteClass) -> Dimension[int]:
    """The depth of the deepest complete binary tree of contexts that a class shatters.

    The two edges out of a node have different labels, and the tree is shattered if, for every path, some hypothesis
    gives each context on it the label of the edge taken. The depth is the fewest mistakes that a deterministic learner
    can guarantee if some hypothesis is always right.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of labels. It may be partial: then the hypothesis must be defined all along its path.

    Returns
    -------
    Dimension
        The witness is the tree: a networkx graph with a `context` on each node, a `label` on each edge and the row of a
        `hypothesis` at each leaf. Its root is `graph["root"]`.

    Raises
    ------
    InvalidInput
        If the class holds probabilities.
    TooLarge
        If a limit ends the search. Its `lower`, `upper` and `witness` hold what was proved by then.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Definition 6.1.

    Examples
    --------
    >>> found = xr.littlestone_dimension(xr.classes.thresholds(7))
    >>> found.value, found.witness.nodes[found.witness.graph["root"]]
    (3, {'context': 3})
    """
    return TreeSearch(hypotheses).result()


def sequential_fat_shattering_dimension(hypotheses: FiniteClass, alpha: NumberLike) -> Dimension[int]:
    """The depth of the deepest complete binary tree of contexts that a class shatters at the margin alpha.

    Each node has a context x and a threshold s. For every path, some hypothesis h must have h(x) <= s - alpha wherever
    the path takes label 0, and h(x) >= s + alpha wherever it takes label 1.

    Parameters
    ----------
    hypotheses : FiniteClass
        A class with two labels, whose cells are the values h(x) in [0, 1].
    alpha : number
        The margin.

    Returns
    -------
    Dimension
        The witness is a tree as for `littlestone_dimension`, with a `threshold` on each inner node.

    Raises
    ------
    InvalidInput
        If alpha is not positive, or the class is partial or has more than two labels.
    TooLarge
        If a limit ends the search. Its `lower`, `upper` and `witness` hold what was proved by then.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Definitions 5.2 and 5.3.

    Examples
    --------
    >>> xr.sequential_fat_shattering_dimension(xr.FiniteClass([[0], ["1/3"], ["2/3"], [1]]), "1/6").value
    2
    """
    return TreeSearch(hypotheses, read_margin(alpha, hypotheses)).result()


class TreeSearch:
    """The Littlestone or sequential fat-shattering dimension of many subclasses of one class.

    What one question proves serves the later ones.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of labels or, with `alpha`, any class with two labels.
    alpha : number, optional
        The margin of the sequential fat-shattering dimension. Without it, the dimension is Littlestone's.

    Raises
    ------
    InvalidInput
        If alpha is not positive, or the dimension does not apply to the class.

    Examples
    --------
    >>> search = xr.dimensions.TreeSearch(xr.classes.thresholds(7))
    >>> search.dimension(), search.dimension([0, 1, 2]), search.dimension(0b1111), search.dimension([])
    (3, 1, 2, -1)
    """

    def __init__(self, hypotheses: FiniteClass, alpha: NumberLike | None = None) -> None:
        self.hypotheses = hypotheses
        self.alpha = None if alpha is None else read_margin(alpha)
        if self.alpha is None:
            instead = "sequential_fat_shattering_dimension"
            require_deterministic(hypotheses, "the Littlestone dimension", instead, may_be_partial=True)
            self._kind, self._splits = "littlestone", label_splits(hypotheses)
        else:
            require_two_labels(hypotheses, "the sequential fat-shattering dimension")
            self._kind, self._splits = "sequential-fat", margin_splits(hypotheses, self.alpha)
        self._separable = (self.alpha is None and not hypotheses.is_partial) or self._splits.codes is None
        self._everything = (1 << len(hypotheses)) - 1
        self._key_words = key_words(len(self._splits.columns))
        self._memo = self._new_memo()
        self._answers = {0: -1}

    def dimension(self, rows: Subclass = None) -> int:
        """The dimension of a subclass.

        Parameters
        ----------
        rows : list of int, mask or int, optional
            The subclass, as positions of rows, a Boolean mask, or an integer whose bit h stands for row h. By default
            all.

        Returns
        -------
        int
            It is -1 for no rows.

        Raises
        ------
        TooLarge
            If a limit ends the search. Its `lower`, `upper` and `witness` hold what was proved by then.

        Examples
        --------
        >>> xr.dimensions.TreeSearch(xr.classes.thresholds(7)).dimension([0, 1, 2])
        1
        """
        members = rows if type(rows) is int and rows in self._answers else read_rows(rows, self._splits.rows)
        if members not in self._answers:
            if len(self._answers) * (self._splits.rows // 7 + 100) > room() // 8:
                self._answers = {0: -1}
            shared = self._memo
            own_memo = members != self._everything and not self._is_version_space(members)
            if own_memo:
                self._memo = self._new_memo()
            try:
                self._answers[members] = self._deepen(members, 0, None)
            finally:
                if own_memo:
                    self._memo = shared
        return self._answers[members]

    def result(self, at_least: int = 0, at_most: int | None = None) -> Dimension[int]:
        """The dimension of the whole class, with its witness.

        Parameters
        ----------
        at_least : int
            A lower bound that is known to hold. It is not checked.
        at_most : int, optional
            An upper bound that is known to hold. It is not checked.

        Returns
        -------
        Dimension
            The witness is a shattered tree.

        Raises
        ------
        TooLarge
            If a limit ends the search. Its `lower`, `upper` and `witness` hold what was proved by then.

        Examples
        --------
        >>> xr.dimensions.TreeSearch(xr.classes.thresholds(7)).result().value
        3
        """
        if not self._everything:
            return of_empty_class(self._kind)
        depth = self._deepen(self._everything, at_least, at_most)
        if self._memo.nbytes > max(_KEPT_BYTES, 4 * self._splits.columns.nbytes):
            self._memo = self._new_memo()
        return self._proved(self._everything, depth)

    def _new_memo(self) -> np.ndarray:
        """Growing the memo restarts a search, so it starts with about the size of the class."""
        words = min(2 * self._splits.columns.size, room() // 200)
        buckets = min(words // (self._key_words + 2), _MOST_FIRST_BUCKETS)
        return new_memo(max(_FIRST_BUCKETS, 1 << buckets.bit_length() >> 1), self._key_words)

    def _is_version_space(self, members: int) -> bool:
        splits = self._splits
        return is_version_space(splits.columns, splits.as_words(members), splits.as_words(self._everything))

    def _deepen(self, members: int, depth: int, at_most: int | None) -> int:
        ceiling = self._splits.ceiling(members.bit_count()) if at_most is None else at_most
        words = self._splits.as_words(members)
        if self._separable and ceiling:
            depth = max(depth, 1)
        try:
            while depth < ceiling and self._root(words, depth + 1) >= 0:
                depth += 1
        except TooLarge as error:
            raise CutShort(error, self._proved(members, depth), ceiling) from None
        return depth

    def _root(self, words: np.ndarray, depth: int, alone: bool = False) -> int:
        splits, task = self._splits, f"looking for a shattered tree of depth {depth}"
        scratch = tree_scratch(len(splits.columns), len(words), len(splits.sides), depth)
        while True:
            worker = partial(shattered_root, splits.columns, splits.sides, self._separable, words, depth, self._memo)
            outcomes = run(task, worker, scratch, len(splits.sides), alone)
            if max(outcomes) >= 0 or FULL not in outcomes:
                return max(outcomes)
            self._grow(task)

    def _grow(self, task: str) -> None:
        old, buckets = self._memo, int(self._memo[BUCKETS])
        larger = buckets * _GROWTH
        while larger > buckets and memo_bytes(larger + buckets, self._key_words) > room() * 3 // 8:
            larger //= 2
        if larger == buckets:
            old[CAPACITY] = np.iinfo(np.int64).max  # from now on, new answers push out old ones
            return
        new = new_memo(larger, self._key_words)
        stride = _COPIED_WORDS // (self._key_words + 2) + 1
        for start in range(0, buckets, stride):
            checkpoint(task)
            copy_entries(old, new, self._key_words, start, min(buckets, start + stride))
        self._memo = new

    def _proved(self, members: int, depth: int) -> Dimension[int]:
        def evidence() -> Json:
            # Rows that are no version space must not leave their answers in the memo of the class.
            search = self if members == self._everything else TreeSearch(self.hypotheses, self.alpha)
            margin = {} if self.alpha is None else {"alpha": as_text(self.alpha)}
            return {**margin, "tree": search._tree(members, depth)}

        return Dimension(self._kind, depth, self.hypotheses.contexts, evidence)

    def _tree(self, members: int, depth: int) -> Json:
        if not depth:
            return {"hypothesis": first_row(members)}
        splits = self._splits
        split = self._root(splits.as_words(members), depth, alone=True)  # one worker always finds the same tree
        node: Json = {"context": splits.contexts[split]}
        labels = splits.codes_of(split)
        if self.alpha is not None:
            node["threshold"], labels = as_text(splits.threshold(split, self.hypotheses.palette)), [0, 1]
        parts = splits.parts(split, members)
        node["children"] = {str(label): self._tree(part, depth - 1) for label, part in zip(labels, parts)}
        return node
