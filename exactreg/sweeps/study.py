"""The instances of a claim or a table: classes, horizons and parameters, grouped into jobs."""

from __future__ import annotations

import inspect
import math
import os
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, product
from typing import Any, NamedTuple

from exactreg.errors import InvalidInput, TooLarge, brief
from exactreg.numbers.formula import Formula, read_value
from exactreg.numbers.functions import FUNCTIONS
from exactreg.numbers.reading import read_count
from exactreg.numbers.value import Value
from exactreg.problem.classes.orbits import BinaryClasses
from exactreg.problem.design import design_length, read_horizon
from exactreg.problem.losses import read_loss
from exactreg.problem.noise.catalogue import read_kernel
from exactreg.problem.processes.catalogue import read_process
from exactreg.quantities.instance import Side
from exactreg.quantities.quantity import Point
from exactreg.quantities.register import REGISTER, needs_of
from exactreg.quantities.sources import classes_from, design_from
from exactreg.resources import checkpoint

MAX_POINTS = 10**6
_RANGE = re.compile(r"(-?\d{1,18})\s*\.\.\s*(-?\d{1,18})(?:\s*(?:by|:)\s*([1-9]\d{0,17}))?")
_BRACES = re.compile(r"\{([^{}]+)\}")
_HOW_TO_GIVE = {"T": "horizons", "class": "classes"}


class Job(NamedTuple):
    """Some classes, each at the same points."""

    classes: Sequence[Any]
    points: tuple[Point, ...]


def read_values(given: Any, what: str) -> list[Any]:
    """One value, an iterable, or text such as "1..8", "10..100 by 10" or "1/4, 1/2"."""
    if isinstance(given, str):
        parts: list[Any] = []
        for word in map(str.strip, re.split(r",(?![^()]*\))", given)):
            ends = _RANGE.fullmatch(word)
            parts.append(range(int(ends[1]), int(ends[2]) + 1, int(ends[3] or 1)) if ends else [word])
    else:
        parts = [given if isinstance(given, Iterable) else [given]]
    values = []
    for value in chain.from_iterable(parts):
        values.append(value)
        if len(values) > MAX_POINTS:
            raise TooLarge(f"{what} has more than the limit of {MAX_POINTS} values")
    if not values:
        raise InvalidInput(f"{what} has no values: {brief(given)} is empty")
    return values


@dataclass(frozen=True)
class Study:
    """Each of `classes`, `design`, `process` and `kernel` may be a function of T and the parameters.

    In text, a formula in braces is replaced by its value, as in "thresholds:{2^T - 1}". A process or a kernel may be
    text too, such as "iid:{p},{1 - p}" or "massart:1/5".
    """

    classes: Any = None
    horizons: Any = None
    parameters: Mapping[str, Any] | None = None
    loss: Any = None
    design: Any = None
    process: Any = None
    kernel: Any = None
    layout: dict[str, Any] = field(default_factory=dict)  # how class files are read

    def jobs(self, sides: Iterable[Side]) -> list[Job]:
        """The instances, after a check that they give all that these formulas need."""
        points = self._points()
        fixed = None if _varies(self.classes) else self._classes(self.classes)
        groups: dict[Any, tuple[Sequence[Any], list[Point]]] = {}
        for done, point in enumerate(points):
            checkpoint("building the classes", done, len(points))
            classes = fixed if fixed is not None else self._classes(_at(self.classes, point))
            whole = isinstance(classes, BinaryClasses) or (fixed is not None and not self._is_tailored(classes))
            for place, part in enumerate([classes] if whole else [[_fixed(one, point)] for one in classes]):
                own = (
                    replace(point, design=design_from(point.design, part[0]))
                    if isinstance(point.design, str)
                    else point
                )
                key = id(part) if whole else (place, _identity(part[0]))
                groups.setdefault(key, (part, []))[1].append(own)
        jobs = [Job(classes, tuple(own)) for classes, own in groups.values()]
        self._check(sides, jobs)
        return [part for job in jobs for part in _in_chunks(job)]

    def _is_tailored(self, classes: Sequence[Any]) -> bool:
        """Whether a point means something else for each class."""
        return isinstance(self.design, str) or any(getattr(one, "parameter", None) for one in classes)

    def _check(self, sides: Iterable[Side], jobs: list[Job]) -> None:
        symbols = {str(job.classes[0].parameter.symbol) for job in jobs if getattr(job.classes[0], "parameter", None)}
        given = {"T": jobs[0].points[0].horizon, "class": self.classes, **vars(self)}
        for side in sides:
            needs = needs_of(side, {*(self.parameters or {}), *symbols}) if isinstance(side, Formula) else {}
            for need, name in needs.items():
                # A family needs only a length, and tells so itself if it has contexts.
                if given[need] is None and not (need == "design" and not hasattr(jobs[0].classes[0], "__len__")):
                    option = _HOW_TO_GIVE.get(need, need)
                    raise InvalidInput(f"{name} needs {option}= (on the command line, --{option})")

    def _points(self) -> list[Point]:
        design = self.design
        if isinstance(design, Iterable) and not isinstance(design, str | Mapping):
            design = tuple(design)
        if isinstance(design, Mapping):
            design = {context: read_count(count, "a count in the design") for context, count in design.items()}
        horizons: list[Any] = [None]
        if self.horizons is not None:
            horizons = list(dict.fromkeys(map(read_horizon, read_values(self.horizons, "horizons"))))
        elif isinstance(design, tuple | Mapping):
            horizons = [design_length(design)]
        elif isinstance(design, str) and not _varies(design):
            counts = re.findall(r"=\s*(\d+)\s*(?:,|$)", design)
            horizons = [sum(map(int, counts)) if counts else design.count(",") + 1]
        if not isinstance(self.parameters or {}, Mapping):
            raise InvalidInput(
                f"parameters map names to their values, as in {{'s': [1, 2]}}, not {brief(self.parameters)}"
            )
        values = {}
        for name, given in (self.parameters or {}).items():
            if (
                not str(name).isidentifier()
                or name == "T"
                or name in FUNCTIONS
                or (name in REGISTER and self.classes is not None)
            ):
                raise InvalidInput(f"{brief(name)} cannot name a parameter: it is no name, or has a meaning already")
            values[str(name)] = list(map(read_value, read_values(given, f"the parameter {name}")))
        if len(horizons) * math.prod(map(len, values.values())) > MAX_POINTS:
            raise TooLarge(f"the horizons and parameters have more than the limit of {MAX_POINTS} combinations")
        loss = None if self.loss is None else read_loss(self.loss)
        points = [Point(T, dict(zip(values, row)), loss) for row in product(*values.values()) for T in horizons]
        settings = {"design": design, "process": self.process, "kernel": self.kernel}
        points = [replace(point, **{name: _at(given, point) for name, given in settings.items()}) for point in points]
        named = cache(read_kernel)  # equal texts give one object, so that their instances share work
        return [
            replace(
                point,
                process=None if point.process is None else read_process(point.process),
                kernel=named(point.kernel)
                if isinstance(point.kernel, str)
                else point.kernel and read_kernel(point.kernel),
            )
            for point in points
        ]

    def _classes(self, given: Any) -> Sequence[Any]:
        if given is None or isinstance(given, BinaryClasses):
            return [None] if given is None else given
        if isinstance(given, str | os.PathLike):
            return classes_from(given, self.layout)
        if hasattr(given, "describe") and hasattr(given, "title"):
            return [given]
        if isinstance(given, Mapping):
            return [_titled(one, str(title)) for title, entry in given.items() for one in self._classes(entry)]
        if not isinstance(given, Iterable):
            raise InvalidInput(f"classes must be classes, catalogue entries or files, not {brief(given)}")
        parts = [self._classes(entry) for entry in given]
        if not parts:
            raise InvalidInput("there are no classes")
        listed = all(isinstance(part, BinaryClasses) for part in parts)
        return BinaryClasses.joined(parts) if listed else list(chain.from_iterable(parts))  # type: ignore[arg-type]


def _titled(hypotheses: Any, title: str) -> Any:
    twin = object.__new__(type(hypotheses))
    vars(twin).update(vars(hypotheses), title=title)
    return twin


def _identity(hypotheses: Any) -> Any:
    return (hypotheses, getattr(hypotheses, "title", None)) if isinstance(hypotheses, Hashable) else id(hypotheses)


def _fixed(hypotheses: Any, point: Point) -> Any:
    """The class at the point's value of its own parameter, if the point has one."""
    parameter = getattr(hypotheses, "parameter", None)
    name = str(parameter.symbol) if parameter else ""
    return hypotheses.at(point.parameters[name]) if name in point.parameters else hypotheses


def _varies(given: Any) -> bool:
    if isinstance(given, list | tuple):
        return any(map(_varies, given))
    return bool(_BRACES.search(given)) and not os.path.exists(given) if isinstance(given, str) else callable(given)


def _at(given: Any, point: Point) -> Any:
    if not _varies(given):
        return given
    scope = {**point.parameters, **({} if point.horizon is None else {"T": Value(point.horizon)})}
    if isinstance(given, list | tuple):
        return [_at(entry, point) for entry in given]
    if isinstance(given, str):
        return _BRACES.sub(lambda braces: str(Formula(braces[1]).evaluate(scope).text()), given)
    result = _call(given, {name: _plain(value) for name, value in scope.items()})
    return tuple(result) if inspect.isgenerator(result) or isinstance(result, range) else result


def _plain(value: Value) -> Any:
    """What a user's function expects: an int or a Fraction where there is one."""
    rational = value.rational
    return value if rational is None else int(rational) if rational.denominator == 1 else rational


def _call(function: Callable[..., Any], scope: dict[str, Any]) -> Any:
    """Arguments are matched by name; a first one of another name gets the horizon."""
    arguments: dict[str, Any] = {}
    for place, (name, wanted) in enumerate(inspect.signature(function).parameters.items()):
        if wanted.kind is wanted.VAR_KEYWORD:
            return function(**scope | arguments)
        if name in scope or (place == 0 and "T" in scope):
            arguments[name] = scope.get(name, scope.get("T"))
        elif wanted.default is wanted.empty:
            raise InvalidInput(f"a function wants {name}, but there is only {', '.join(scope) or 'no horizon'}")
    return function(**arguments)


def _in_chunks(job: Job) -> list[Job]:
    """Enough jobs to share among cores, and few enough to send and store. Their ends depend on the study alone."""
    length = min(8192, len(job.classes) // 64 + 1)
    return [Job(job.classes[start : start + length], job.points) for start in range(0, len(job.classes), length)]
