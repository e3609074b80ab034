"""The cells of a table: how they are computed, and how they are written."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from exactreg.errors import InvalidInput, TooLarge, Undecided, Undefined
from exactreg.numbers.printing import Rounding, decimal_text
from exactreg.numbers.settling import is_wide
from exactreg.numbers.value import Value
from exactreg.quantities import of_classes
from exactreg.quantities.dependence import quantities_in
from exactreg.quantities.instance import Instance, Side, Workspace
from exactreg.quantities.quantity import Misuse, Point, Quantity
from exactreg.resources import checkpoint
from exactreg.studies.cache import store_for
from exactreg.studies.study import Job, Place
from exactreg.tables.direction import rounding_of

TOO_LARGE, UNDEFINED, UNDECIDED = "too large", "n/a", "undecided"
# Beyond this, marking the cells that the time did not reach, and laying them out, would itself take long.
LONG_TABLE = 10**4
SHOWN_DIGITS = 6
_MOST_SPELLED = 8  # parts of a sum or product that are compared with those of other cells
_LONGEST_FRACTION = 9  # characters
_LONGEST_INTEGER = 12

# What a search has proved when it is cut short is about these, and not about a quantity that is computed from them.
_SEARCHED = {"regret", *(quantity.name for quantity in of_classes.QUANTITIES)}

Line = TypeVar("Line")


def is_short(value: object, fractions: bool) -> bool:
    """Whether it is a whole number, or a fraction, that reads better than a decimal."""
    if not isinstance(value, Value) or (rational := value.fmpq) is None or rational.height_bits() >= 64:
        return False
    return len(str(rational)) <= (_LONGEST_INTEGER if rational.q == 1 else _LONGEST_FRACTION if fractions else 0)


@dataclass(frozen=True)
class Cell:
    value: Any = None  # a Value, or a sympy expression in the class's parameter
    mark: str | None = None  # why there is no value
    reason: str | None = None
    rounding: Rounding = "nearest"
    enclosure: Value | None = None  # what was proved of a value that is too large

    @property
    def number(self) -> Any:
        """The Value, or else the enclosure; None for a formula, and where nothing is known."""
        return self.value if isinstance(self.value, Value) else self.enclosure

    @property
    def is_undefined(self) -> bool:
        return self.mark == UNDEFINED

    @property
    def is_wide(self) -> bool:
        """Whether it is an enclosure that knows fewer digits than a table shows."""
        if (number := self.number) is None or self.mark or number.is_exact:
            return self.enclosure is not None
        return is_wide(number, SHOWN_DIGITS)

    def text(self, digits: int, fractions: bool = True) -> str:
        """On its own: a short fraction, a decimal, or the interval of a wide enclosure."""
        if (value := self.number) is None:
            from exactreg.numbers.typesetting import plain

            return self.mark or plain(self.value)
        if value.is_infinite or is_short(self.value, fractions):
            return "inf" if value.is_infinite else str(value.fmpq)
        # An enclosure that knows fewer digits shows fewer. Its ends are still true bounds.
        for known in [] if self.mark else range(digits, digits - 1 if self.is_wide else 0, -1):
            try:
                number = value.rounded(known, self.rounding)
            except Undecided:
                if self.rounding != "nearest" and not self.is_wide:
                    return decimal_text(value.outwards(digits)[self.rounding == "up"])
            else:
                return value.decimal(known) if value.fmpq is not None and value == number else decimal_text(number)
        return "[{}, {}]".format(*map(decimal_text, value.outwards(digits)))


class Row(NamedTuple):
    hypotheses: Any
    horizon: int | None
    parameters: dict[str, Any]
    cells: tuple[Cell, ...]
    place: Place = Place(())  # of its class in the input
    point: int = 0  # the place of its horizon and parameters among all their combinations
    loss: str | None = None  # its name, in a table of several


@dataclass
class Block:
    """The cells of one job. Equal ones are held once, since keeping or sending a result cannot be interrupted."""

    cells: list[Cell]
    codes: np.ndarray  # into `cells`, by class, point and column

    @property
    def is_complete(self) -> bool:
        return all(cell.mark != TOO_LARGE for cell in self.cells)

    def rows(self, job: Job, is_long: bool) -> Iterator[Row]:
        for done, (hypotheses, lines) in enumerate(zip(job.classes, self.codes.tolist())):
            place = job.places[done % len(job.places)]
            for point, codes in zip(job.points, lines):
                if is_long:
                    checkpoint("filling the table")
                cells = tuple(self.cells[code] for code in codes)
                yield Row(hypotheses, point.horizon, dict(point.parameters), cells, place, point.place)


def watched(lines: Sequence[Line]) -> Iterator[Line]:
    """The lines of a table, under the time limit if they are many."""
    for done, line in enumerate(lines):
        if len(lines) > LONG_TABLE:
            checkpoint("writing the table", done, len(lines))
        yield line


def compute_block(
    columns: tuple[tuple[Side, Rounding | None], ...], digits: int, is_long: bool, job: Job, folder: Path | None
) -> Block:
    distinct: dict[Hashable, tuple[int, Cell]] = {}
    codes = []
    for hypotheses in job.classes:
        workspace = Workspace(hypotheses, job.points, store_for(folder, hypotheses))
        for point in job.points:
            if is_long:
                checkpoint("filling the table")
            for side, rounding in columns:
                cell = _cell(side, rounding, workspace, point, digits)
                key = _spelling(cell.value), id(cell.enclosure), cell.mark, cell.reason, cell.rounding
                codes.append(distinct.setdefault(key, (len(distinct), cell))[0])
    shape = len(job.classes), len(job.points), len(columns)
    return Block([cell for _, cell in distinct.values()], np.array(codes, np.uint32).reshape(shape))


def _spelling(value: object, depth: int = 8) -> Hashable:
    """The same only for values that were made by the same steps from the same fractions."""
    if not isinstance(value, Value) or not value.is_exact or not depth or len(value.parts[1]) > _MOST_SPELLED:
        return "at", id(value)
    operation, parts = value.parts
    return value.fmpq if operation == "rational" else (operation, *(_spelling(part, depth - 1) for part in parts))


class _Enclosing(Instance):
    """A quantity that is too large stands for what is proved of it, if that has two ends."""

    cut_short: TooLarge | None = None

    def quantity(self, quantity: Quantity, *arguments: Any, **named: Any) -> Any:
        try:
            return super().quantity(quantity, *arguments, **named)
        except TooLarge as error:
            if quantity.name not in _SEARCHED or error.lower is None or error.upper is None or self.parameter:
                raise
            if (upper := Value(error.upper)).is_infinite:
                raise
            self.cut_short = error
            return Value.between(Value(error.lower).bounds()[0], upper.bounds()[1])


def _value(side: Side, instance: Instance) -> Any:
    """With a case of its own for each value of the class's parameter at which fewer hypotheses change it."""
    value = instance.spelled_out(instance.evaluate(side))
    if not instance.parameter or all(q.name != "size" for q in quantities_in([side], instance.point.parameters)):
        return value
    import sympy

    symbol, cases, usual = instance.parameter.symbol, [], _expression(value)
    for coincidence in instance.workspace.coincidences:
        at, smaller = coincidence.root.exact(), Workspace(instance.hypotheses, [instance.point]).at(coincidence)
        try:
            own = _expression(Instance(smaller, smaller.points[0], instance.digits).evaluate(side))
        except Undefined:
            own = sympy.nan
        if own != usual.xreplace({symbol: at}):
            cases.append((own, sympy.Eq(symbol, at, evaluate=False)))
    return sympy.Piecewise(*cases, (usual, True), evaluate=False) if cases else value


def _expression(number: Any) -> Any:
    return number._sympy_() if isinstance(number, Value) else number


def _cell(side: Side, rounding: Rounding | None, workspace: Workspace, point: Point, digits: int) -> Cell:
    cell = Cell()
    # A difference of enclosures, or a long decimal, may need more digits than a game gives by default.
    for more in (None, 2 * digits + 30):
        instance = _Enclosing(workspace, point, more)
        try:
            checkpoint("filling the table")
            value, way = _value(side, instance), rounding or rounding_of(side, instance)
            if is_enclosed := isinstance(value, Value) and not value.is_exact:
                value.outwards()  # undecided, if it has no finite ends
            if instance.cut_short:
                return cell if cell.value is not None else Cell(None, TOO_LARGE, str(instance.cut_short), way, value)
            cell = Cell(value, rounding=way)
            if is_enclosed:
                value.rounded(digits)
            break
        except Misuse:
            raise
        except (InvalidInput, TooLarge, Undecided) as error:
            cause = instance.cut_short or error
            mark = (
                TOO_LARGE if isinstance(cause, TooLarge) else UNDECIDED if isinstance(cause, Undecided) else UNDEFINED
            )
            cell = cell if cell.value is not None else Cell(None, mark, str(cause))
            if mark != UNDECIDED:
                break
    return cell
