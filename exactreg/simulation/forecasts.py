"""Forecasts and outcomes as arrays, from a table or from a class."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.problem.files.options import option
from exactreg.problem.losses import LossFunction
from exactreg.problem.sequential_class import Hypotheses, SequentialClass
from exactreg.problem.table_reading import without_mask
from exactreg.resources import checkpoint, reserve

SUM_TOLERANCE = 1e-6  # by which the probabilities of a forecast may miss 1
TIE = 0.5  # the outcome halfway between two labels

_BLOCK_CELLS = 1 << 15  # so that a block's few arrays stay in the cache


class Forecasts(NamedTuple):
    """`rows(start, stop)[t, i]` is what expert i says: the probability of label 1, or a law along a third axis."""

    rounds: int
    size: int
    width: int
    rows: Callable[[int, int], np.ndarray]

    def blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        step = max(1, _BLOCK_CELLS // (self.size * (self.width - 1)))
        for start in range(0, self.rounds, step):
            checkpoint("playing", start, self.rounds)
            yield slice(start, start + step), self.rows(start, min(self.rounds, start + step))


def read_outcomes(labels: Any, rounds: int, count: int, ties: bool = False) -> np.ndarray:
    """Whole numbers, unless `ties` are allowed and there is one."""
    labels = without_mask(labels, "the labels")
    try:
        given = np.asarray(labels if hasattr(labels, "__len__") else list(labels))
    except (TypeError, ValueError):
        given = np.empty(())
    if given.shape != (rounds,):
        raise InvalidInput(
            f"the labels must be a list with one for each round, and so of length {rounds}, not {brief(labels)}"
        )
    values = given
    if given.dtype.kind not in "biuf":  # pandas' NA cannot even be compared
        values = np.array([label if isinstance(label, Number | np.bool_) else np.nan for label in given.tolist()])
    tied = (values == TIE) & (count == 2)
    if not (valid := np.isin(values, np.arange(count)) | (tied & ties)).all():
        place = int(valid.argmin())
        advice = (
            "; only exponential weights and Bayes take a tie, under square, Brier, absolute or log loss, "
            f"so leave such rounds out (as a file is read, with {option('skip_ties', True)})"
        )
        raise InvalidInput(
            f"round {place + 1} has the label {brief(given.tolist()[place])}, not one of 0 to {count - 1}"
            + advice * bool(tied[place])
        )
    return values.astype(float if tied.any() else np.intp)


def require_same_order(first: Any, second: Any, what: str) -> None:
    """pandas would pair two indexes by name, and we pair by position. Only where both are possible do they differ."""
    if (
        hasattr(first, "equals")
        and hasattr(second, "equals")
        and not first.equals(second)
        and set(first) == set(second)
    ):
        raise InvalidInput(
            f"{what} have the same pandas index in different orders; align them with .reindex, "
            "or pair them by position with .to_numpy()"
        )


def of_table(forecasts: Any) -> Forecasts:
    for t, row in enumerate(forecasts if isinstance(forecasts, list | tuple) else ()):
        if hasattr(row, "mask"):
            without_mask(row, f"the forecasts of round {t + 1}")
            require_same_order(getattr(forecasts[0], "index", None), getattr(row, "index", None), "two rounds")
    try:
        table = np.asarray(forecasts, float)
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"the forecasts must be a table of numbers with rows of one length: {error}") from None
    if table.ndim not in (2, 3) or not table.shape[1] or table.shape[2:] in ((0,), (1,)):
        raise InvalidInput(f"the forecasts need a row for each round and a column for each expert, not {table.shape}")

    def rows(start: int, stop: int) -> np.ndarray:
        block = np.ascontiguousarray(table[start:stop])
        if not 0 <= block.min() <= block.max() <= 1:
            t, expert, *_ = place = tuple(np.argwhere(~((block >= 0) & (block <= 1)))[0])
            raise InvalidInput(
                f"in round {start + t + 1}, expert {expert} says {block[place]}, which is no probability"
            )
        if block.ndim == 3 and (wrong := np.abs((sums := block.sum(axis=2)) - 1) > SUM_TOLERANCE).any():
            t, expert = np.argwhere(wrong)[0]
            raise InvalidInput(
                f"in round {start + t + 1}, the probabilities of expert {expert} add up to {sums[t, expert]:.9g}, not 1"
            )
        return np.ascontiguousarray(block[:, :, 1]) if block.shape[2:] == (2,) else block

    return Forecasts(len(table), table.shape[1], table.shape[2] if table.ndim == 3 else 2, rows)


def _floats(cells: Any, loss: LossFunction) -> np.ndarray:
    """Under log loss a probability that rounds to certainty would cost its hypothesis an infinite loss."""
    rounded = np.array(cells, float)
    certain = (rounded == 0) | (rounded == 1)
    if loss.scoring.multiplies and any(cell != 0 and cell != 1 for cell in np.array(cells, object)[certain]):
        raise InvalidInput(
            "play works in floating point, where a probability of this class cannot be told from 0 or 1; "
            "step through the learner with predict and after, which are exact"
        )
    return rounded


def of_class(
    hypotheses: Hypotheses, loss: LossFunction, positions: tuple[int, ...], shown: tuple[int, ...] = ()
) -> Forecasts:
    if isinstance(hypotheses, SequentialClass):
        column = hypotheses.column

        def rows(start: int, stop: int) -> np.ndarray:
            columns = []
            for t in range(start, stop):
                checkpoint("asking the experts", t, len(positions))
                columns.append(column((*shown, *positions[: t + 1])))
            return _floats(columns, loss)

    else:
        reserve(3 * len(hypotheses) * len(hypotheses.contexts), "the class by contexts")
        palette, codes = _floats(hypotheses.palette, loss), np.ascontiguousarray(hypotheses.codes.T)

        def rows(start: int, stop: int) -> np.ndarray:
            return palette.take(codes[list(positions[start:stop])], axis=0, mode="clip")

    return Forecasts(len(positions), len(hypotheses), hypotheses.labels, rows)
