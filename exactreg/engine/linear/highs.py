"""Linear programmes in floating point. What HiGHS finds only steers: it is proved, or repaired, elsewhere."""

import time
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from exactreg.resources import checkpoint

TASK = "solving a linear programme"


class FloatProgramme:
    """Maximise objective . x within bounds. Rows may be added between solves, and each solve starts from the last."""

    def __init__(self, objective: Any, least: Any, most: Any = np.inf, presolve: bool = True) -> None:
        import highspy

        self._status = highspy.HighsBasisStatus
        self._highs = highspy.Highs()
        self._highs.silent()
        for option, setting in (
            ("threads", 1),
            ("presolve", "choose" if presolve else "off"),
            ("small_matrix_value", 1e-12),
            ("primal_feasibility_tolerance", 1e-9),
            ("dual_feasibility_tolerance", 1e-9),
        ):
            self._highs.setOptionValue(option, setting)
        count = len(objective)
        self._highs.addVars(count, np.broadcast_to(least, count).astype(float), np.broadcast_to(most, count) * 1.0)
        self.set_objective(np.asarray(objective, float))
        self._highs.changeObjectiveSense(highspy.ObjSense.kMaximize)

    def add_rows(self, starts: Any, columns: Any, entries: Any, lower: Any, upper: Any) -> None:
        """Rows in compressed form: row i has the columns and entries from starts[i] up to the next start."""
        count = len(starts)
        self._highs.addRows(
            count,
            np.broadcast_to(lower, count).astype(float),
            np.broadcast_to(upper, count).astype(float),
            len(entries),
            np.asarray(starts, np.int32),
            np.asarray(columns, np.int32),
            np.asarray(entries, float),
        )

    def bound_rows(self, lower: Iterable[float], upper: Iterable[float]) -> None:
        """Change the bounds of the first rows, and keep the basis."""
        for place, bounds in enumerate(zip(lower, upper)):
            self._highs.changeRowBounds(place, *bounds)

    def set_objective(self, objective: np.ndarray) -> None:
        self._highs.changeColsCost(len(objective), np.arange(len(objective), dtype=np.int32), objective)

    def start_from(self, basic_columns: Collection[int], free: Collection[int]) -> None:
        """Set the basis of a programme whose rows are all equalities."""
        basis, status = self._highs.getBasis(), self._status
        basis.col_status = [
            status.kBasic if column in basic_columns else status.kZero if column in free else status.kLower
            for column in range(self._highs.getNumCol())
        ]
        basis.row_status = [status.kLower] * self._highs.getNumRow()
        self._highs.setBasis(basis)

    def solve(self, interior: bool = False) -> bool:
        """Whether an optimum was found. `interior` crosses over to a vertex from an interior-point method."""
        highs = self._highs
        highs.setOptionValue("solver", "ipm" if interior else "simplex")
        stopped: list[BaseException] = []
        due = time.monotonic()

        def watch(event: Any) -> None:
            # An exception must not unwind through HiGHS, so it is kept until HiGHS has stopped.
            nonlocal due
            try:
                if time.monotonic() >= due:
                    due = time.monotonic() + 0.1
                    checkpoint(TASK)
            except BaseException as error:
                stopped.append(error)
            if stopped:
                event.interrupt()

        for callback in (highs.cbSimplexInterrupt, highs.cbIpmInterrupt):
            callback.subscribe(watch)
        try:
            # A thread's first run fixes HiGHS's number of threads there, and it refuses any other. So if that number
            # is the user's we take it, and otherwise we leave none behind.
            if highs.run().name == "kError" and not stopped:
                highs.setOptionValue("threads", 0)
                highs.run()
                highs.setOptionValue("threads", 1)
            else:
                highs.resetGlobalScheduler(True)
        finally:
            highs.clearCallbacks()
        if stopped:
            raise stopped[0]
        checkpoint(TASK)
        return highs.getModelStatus().name == "kOptimal"

    def primal(self) -> np.ndarray:
        return np.array(self._highs.getSolution().col_value)

    def dual(self) -> np.ndarray:
        return np.array(self._highs.getSolution().row_dual)

    def basis(self) -> Sequence[int] | None:
        """The basic variables, the slack of row i being numbered after the columns; None if HiGHS has no basis."""
        status, basic = self._highs.getBasicVariables()  # type: ignore[attr-defined, unused-ignore]
        if status.name != "kOk":
            return None
        return np.sort(np.where(basic < 0, self._highs.getNumCol() - 1 - basic, basic)).tolist()
