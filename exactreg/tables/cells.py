"""The cells of a table: how they are computed, and how they are written."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from exactreg.errors import InvalidInput, TooLarge, Undecided
from exactreg.numbers.printing import Rounding, decimal_text
from exactreg.numbers.value import Value
from exactreg.quantities.instance import Instance, Side, Workspace
from exactreg.quantities.quantity import Misuse
from exactreg.resources import checkpoint
from exactreg.sweeps.cache import store_for
from exactreg.sweeps.study import Job

TOO_LARGE, UNDEFINED, UNDECIDED = "too large", "n/a", "undecided"
_LONGEST_FRACTION = 9  # characters
_LONGEST_INTEGER = 12


@dataclass(frozen=True)
class Cell:
    value: Any = None  # a Value, or a sympy expression in the class's parameter
    mark: str | None = None  # why there is no value
    reason: str | None = None

    def text(self, digits: int, rounding: Rounding, fractions: bool = True) -> str:
        """A short fraction, or a decimal that is rounded as asked."""
        if not isinstance(self.value, Value):
            from exactreg.numbers.typesetting import plain

            return self.mark or plain(self.value)
        if self.value.is_infinite:
            return "inf"
        rational = self.value.fmpq
        if rational is not None and rational.height_bits() < 64:
            longest = _LONGEST_INTEGER if rational.q == 1 else _LONGEST_FRACTION if fractions else 0
            if len(text := str(rational)) <= longest:
                return text
        # An enclosure that knows fewer digits shows fewer. Its ends are still true bounds.
        for known in range(digits, 0, -1):
            try:
                number = self.value.rounded(known, rounding)
            except Undecided:
                if rounding != "nearest":
                    return decimal_text(Value(self.value.bounds(digits)[rounding == "up"]).rounded(digits, rounding))
            else:
                return (
                    self.value.decimal(known) if rational is not None and self.value == number else decimal_text(number)
                )
        return UNDECIDED


class Row(NamedTuple):
    hypotheses: Any
    horizon: int | None
    parameters: dict[str, Any]
    cells: tuple[Cell, ...]


class Rows(list[Row]):
    @property
    def is_complete(self) -> bool:
        return all(cell.mark != TOO_LARGE for row in self for cell in row.cells)


def compute_rows(sides: tuple[Side, ...], digits: int, job: Job, folder: Path | None) -> Rows:
    rows = Rows()
    for hypotheses in job.classes:
        workspace = Workspace(hypotheses, job.points, store_for(folder, hypotheses))
        for point in job.points:
            cells = tuple(_cell(side, Instance(workspace, point), digits) for side in sides)
            rows.append(Row(hypotheses, point.horizon, dict(point.parameters), cells))
    return rows


def _cell(side: Side, instance: Instance, digits: int) -> Cell:
    cell = Cell()
    # A difference of enclosures, or a long decimal, may need more digits than a game gives by default.
    for more in (None, 2 * digits + 30):
        try:
            checkpoint("filling the table")
            instance = Instance(instance.workspace, instance.point, more)
            cell = Cell(instance.spelled_out(instance.evaluate(side)))
            if isinstance(cell.value, Value) and not (cell.value.is_exact or cell.value.is_infinite):
                cell.value.rounded(digits)
            break
        except Misuse:
            raise
        except Undecided as error:
            cell = cell if cell.value is not None else Cell(None, UNDECIDED, str(error))
        except (InvalidInput, TooLarge) as error:
            if cell.value is None:
                cell = Cell(None, TOO_LARGE if isinstance(error, TooLarge) else UNDEFINED, str(error))
            break
    return cell
