"""How a family reads its data: lengths and designs, sequences of labels, and counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import groupby
from typing import Any

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.families.nml import Runs, Tally, rounds_of, tally_of
from exactreg.numbers.reading import read_count
from exactreg.problem.design import DesignLike, design_length, read_design
from exactreg.problem.infinite_class import InfiniteClass
from exactreg.problem.labelled import by_index, is_frame, is_series, plain_design
from exactreg.problem.learner import ShownContext, read_label
from exactreg.problem.wording import counted

History = Iterable[tuple[ShownContext, int]]
LengthOrDesign = int | DesignLike


class SampleReader(InfiniteClass):
    """Labels are counted in rows: one for each context, or for each state of a chain."""

    states = 1  # the number of rows, if there are no contexts

    def row(self, seen: Tally, position: int) -> int:
        """Where the next label is counted."""
        return position

    def _rows_in_bulk(self, labels: np.ndarray) -> np.ndarray | int:
        """The same for each label of a sequence, if there are no contexts."""
        return 0

    def position(self, context: ShownContext) -> int:
        return super().position(context) if self.has_contexts else 0

    def runs(self, n: Any) -> Runs:
        if not self.has_contexts or (not np.iterable(n) and len(self.contexts) == 1):
            n = design_length(n) if isinstance(n, Sized) and not isinstance(n, str) else n
            length = read_count(n, f"the length n for {self.title}")
            return ((0, length),) * (length > 0)
        if isinstance(n := plain_design(n, self), Mapping):
            runs = [(self.position(x), read_count(count, f"the count of context {brief(x)}")) for x, count in n.items()]
            return tuple(run for run in runs if run[1])
        if not np.iterable(n):
            if read_count(n, "the length n") == 0:
                return ()
            raise InvalidInput(
                f"{self.title} has {len(self.contexts)} contexts, so it needs a design and not only a length: "
                "a sequence such as [0, 1, 1], or counts such as {0: 10, 1: 5}"
            )
        return tuple((position, len(list(run))) for position, run in groupby(read_design(self, n)))

    def statistic(self, history: History, before: Tally = ()) -> Tally:
        """All that the best likelihood of a history, and of each continuation of it, depends on."""
        counts = dict(before)
        for cell in self.cells(history, before):
            counts[cell] = counts.get(cell, 0) + 1
        return tally_of(counts)

    def cells(self, history: History, before: Tally) -> Iterator[tuple[int, int]]:
        return ((self.position(x), read_label(y, self.labels)) for x, y in history)

    def history_of(self, sequence: Any, design: DesignLike | None) -> History:
        is_counts = is_frame(sequence) or (is_series(sequence) and sequence.name == "count")
        if is_counts or isinstance(sequence, str | Mapping | set) or not np.iterable(sequence):
            raise InvalidInput(f"a sequence is a list of labels such as [0, 1, 1], not {brief(sequence)}; see counts=")
        labels = list(sequence)
        runs = self.runs(len(labels) if design is None else design)
        if (rounds := rounds_of(runs).total()) != len(labels):
            raise InvalidInput(
                f"the design has {counted(rounds, 'round')}, but the sequence has {counted(len(labels), 'label')}"
            )
        return zip((position for position, count in runs for _ in range(count)), labels)

    def read_sequence(self, sequence: Any, design: DesignLike | None) -> Tally:
        """A plain list of labels is counted in bulk. Anything else is read label by label, which names its fault."""
        is_list = isinstance(sequence, list | tuple) and set(map(type, sequence)) <= {int}
        is_plain = design is None and not self.has_contexts and self.states * self.labels < 2**62
        if is_plain and (is_list or type(sequence) is np.ndarray):
            labels = np.asarray(sequence)
            if labels.ndim == 1 and labels.dtype.kind in "biu" and ((labels >= 0) & (labels < self.labels)).all():
                labels = labels.astype(np.int64)
                cells, counts = np.unique(self._rows_in_bulk(labels) * self.labels + labels, return_counts=True)
                return tuple((divmod(cell, self.labels), n) for cell, n in zip(cells.tolist(), counts.tolist()))
        return self.statistic(self.history_of(sequence, design))

    def read_counts(self, counts: Any) -> Tally:
        cells: Counter[tuple[int, int]] = Counter()
        for place, row in self._rows_of_counts(by_index(counts, "the counts")):
            row = by_index(row, "the counts")
            if not isinstance(row, Mapping) and (isinstance(row, str) or not np.iterable(row)):
                raise InvalidInput(f"counts are a list with a count for each label, not {brief(row)}")
            entries = list(row.items() if isinstance(row, Mapping) else enumerate(row))
            if not isinstance(row, Mapping) and len(entries) != self.labels:
                raise InvalidInput(f"a row has {counted(len(entries), 'count')} for {counted(self.labels, 'label')}")
            for label, count in entries:
                cells[place, read_label(label, self.labels)] += read_count(count, f"the count of label {label}")
        return tally_of(cells)

    def _rows_of_counts(self, counts: Any) -> Iterable[tuple[int, Any]]:
        if not hasattr(self, "contexts"):
            return [(0, counts)]
        if isinstance(counts, Mapping):
            return [(self.position(context), row) for context, row in counts.items()]
        if not np.iterable(counts) or len(counts := list(counts)) != len(self.contexts):
            raise InvalidInput(f"counts need a row for each of the {len(self.contexts)} contexts, not {brief(counts)}")
        return enumerate(counts)

    def design_of(self, seen: Tally) -> Runs:
        return tuple(rounds_of(tuple((row if self.has_contexts else 0, count) for (row, _), count in seen)).items())
