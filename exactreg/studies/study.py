"""The instances of a claim or a table: classes, horizons and parameters, grouped into jobs."""

from __future__ import annotations

import keyword
import math
import os
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain, groupby, product
from typing import Any, NamedTuple

from exactreg import bounds
from exactreg.errors import InvalidInput, TooLarge, brief
from exactreg.formulas.formula import Formula, read_value
from exactreg.formulas.functions import FUNCTIONS
from exactreg.formulas.walks import CONSTANTS
from exactreg.games.protocol import Game
from exactreg.numbers.reading import NumberLike, read_count
from exactreg.numbers.value import Value
from exactreg.problem.classes.orbits import BinaryClasses
from exactreg.problem.design import design_length, read_horizon
from exactreg.problem.files.storage import FilePath
from exactreg.problem.infinite_class import InfiniteClass
from exactreg.problem.labelled import plain_design
from exactreg.problem.losses import read_loss
from exactreg.problem.noise.catalogue import read_kernel
from exactreg.problem.processes.text import read_process
from exactreg.problem.sequential_class import Hypotheses
from exactreg.quantities.dependence import implied_loss, needs_of, quantities_in, uses
from exactreg.quantities.instance import Side
from exactreg.quantities.quantity import OwnQuantity, Point
from exactreg.quantities.register import REGISTER, bound_names
from exactreg.quantities.sources import classes_from, design_from
from exactreg.resources import checkpoint
from exactreg.studies import varying

MAX_POINTS = 10**6
_POINTS_SENT = 10**5  # each job holds all the points, which are hashed and sent with it and cannot be interrupted
_RANGE = re.compile(r"(-?\d{1,18})\s*\.\.\s*(-?\d{1,18})(?:\s*(?:by|:)\s*([1-9]\d{0,17}))?")
_HOW_TO_GIVE = {"T": "horizons", "class": "classes"}

Varying = Callable[..., object]  # a function of T and the parameters, which gives a class or a setting
ClassesLike = Hypotheses | InfiniteClass | Game | FilePath | Iterable[object] | Varying  # or a list or mapping of them
ValuesLike = NumberLike | Iterable[NumberLike]  # as `read_values` takes them


class Place(NamedTuple):
    """Where a class stands in the input. It tells the class from others, also where it changes from point to point."""

    entry: tuple[int, ...]  # the positions, in nested lists, of the class, file or catalogue entry
    twin: int = 0  # how many classes of that entry have the same title and come before it


class Job(NamedTuple):
    """Some classes, each at the same points."""

    classes: Sequence[Any]
    points: tuple[Point, ...]
    places: tuple[Place, ...]  # one for each class, or one for all
    are_orbits: bool = False  # each class stands for all its renamings

    def part(self, start: int, stop: int) -> Job:
        places = self.places if len(self.places) == 1 else self.places[start:stop]
        return self._replace(classes=self.classes[start:stop], places=places)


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
    quantities: Mapping[str, OwnQuantity] | None = None  # functions of the class and the horizon, named for formulas

    def jobs(self, sides: Iterable[Side], unknown: str | None = None) -> list[Job]:
        """The instances, after a check that they give all that these formulas need."""
        if self.design is not None and self.classes is None:
            raise InvalidInput("a design names contexts, so it needs classes= (on the command line, --classes)")
        sides = list(sides)
        formulas = [side for side in sides if isinstance(side, Formula)]
        points = self._points(implied_loss(quantities_in(formulas, self._values)) if self.loss is None else self.loss)
        fixed = None if varying.varies(self.classes) else self._lists(self.classes)
        if fixed and not any(map(self._is_tailored, fixed)):
            jobs = [job._replace(points=points) for job in fixed]
        else:
            jobs = self._tailored_jobs(fixed, points)
        self._check(formulas, jobs, unknown)
        return [part for job in jobs for part in _in_chunks(job)]

    def _is_tailored(self, job: Job) -> bool:
        """Whether a point means something else for each class."""
        return isinstance(self.design, str) or (not job.are_orbits and any(map(_symbol_of, job.classes)))

    def _tailored_jobs(self, fixed: list[Job] | None, points: tuple[Point, ...]) -> list[Job]:
        groups: dict[Any, tuple[Job, list[Point]]] = {}
        for point in points:
            for job in fixed or self._lists(varying.at(self.classes, _scope(point.horizon, point.parameters))):
                for part in [job] if job.are_orbits else (job.part(i, i + 1) for i in range(len(job.classes))):
                    checkpoint("building the classes", point.place, len(points))
                    first, own = part.classes[0], point
                    if (symbol := _symbol_of(first)) in point.parameters and first.parameter:
                        part = part._replace(classes=[first := first.at(point.parameters[symbol])])
                        names = (*point.built_from["class"], symbol)
                        own = replace(own, built_from={**point.built_from, "class": names})
                    if isinstance(point.design, str):
                        own = replace(own, design=design_from(point.design, first))
                    key = part.places, len(part.classes), _identity(first), _identity(part.classes[-1])
                    groups.setdefault(key, (part, []))[1].append(own)
        return [job._replace(points=tuple(own)) for job, own in groups.values()]

    def _check(self, formulas: list[Formula], jobs: list[Job], unknown: str | None) -> None:
        symbols = {_symbol_of(job.classes[0]) for job in jobs}
        has_class = self.classes is not None
        parameters = {
            *self._values,
            *self._own,
            *(symbol for symbol in symbols if symbol and not self._is_taken(symbol)),
        }
        if unknown is not None:
            _require_free(unknown, "the unknown", self._is_taken(unknown) or unknown in {*parameters, *CONSTANTS})
            parameters.add(unknown)
        for symbol in {_symbol_of(job.classes[0]) for job in jobs if getattr(job.classes[0], "parameter", None)}:
            if self._is_taken(symbol):
                raise InvalidInput(f"the class's parameter {symbol} has a meaning already in formulas; rename it")
        for symbol in symbols - set(self._values):
            if symbol in CONSTANTS and len(symbols) > 1 and any(symbol in formula.names for formula in formulas):
                raise InvalidInput(f"{symbol} is the parameter of one class and a constant for another; rename it")
        given = {"T": jobs[0].points[0].horizon, "class": self.classes, **vars(self)}
        if all(not job.are_orbits and all(isinstance(one, Game) for one in job.classes) for job in jobs):
            given["loss"] = "each game's own"
        for formula in formulas:
            for need, name in needs_of(formula, parameters, has_class).items():
                # A family needs only a length, and tells so itself if it has contexts.
                is_length = need == "design" and has_class and not hasattr(jobs[0].classes[0], "__len__")
                if given[need] is None and not is_length:
                    option = _HOW_TO_GIVE.get(need, need)
                    raise InvalidInput(f"{name} needs {option}= (on the command line, --{option})")
        if has_class:
            self._refuse_ignored_parameters(formulas, jobs)

    def _refuse_ignored_parameters(self, formulas: list[Formula], jobs: list[Job]) -> None:
        """One that nothing uses, and that has the name of a bound's symbol, was meant for that bound."""
        reached = {use.name for formula in formulas for use in uses(formula, self._values)}
        used = reached.union(*(names for job in jobs for names in job.points[0].built_from.values()))
        for bound in map(bounds.from_name, sorted(reached & bound_names())):
            for name in bound.bindings.keys() & self._values.keys() - used:
                raise InvalidInput(
                    f"in {bound.name}, {name} is {bound.bindings[name]}; to put your parameter there, write "
                    f"{bound.name}({name}={name})"
                )

    def _is_taken(self, name: str) -> bool:
        is_quantity = name in REGISTER and self.classes is not None
        return name == "T" or name in bound_names() or is_quantity or name in self._own

    @cached_property
    def _own(self) -> dict[str, OwnQuantity]:
        given = self.quantities or {}
        if not isinstance(given, Mapping) or not all(map(callable, given.values())):
            raise InvalidInput(f"quantities map names to functions of the class and the horizon, unlike {brief(given)}")
        for name in given:
            _require_free(name, "a quantity", name in {"T", *REGISTER, *CONSTANTS, *bound_names()})
        return dict(given)

    @cached_property
    def _values(self) -> dict[str, list[Value]]:
        """Of each parameter."""
        if not isinstance(self.parameters or {}, Mapping):
            raise InvalidInput(
                f"parameters map names to their values, as in {{'s': [1, 2]}}, not {brief(self.parameters)}"
            )
        values = {}
        for name, given in (self.parameters or {}).items():
            _require_free(name, "a parameter", self._is_taken(name))
            values[str(name)] = list(map(read_value, _watched(read_values(given, f"the parameter {name}"))))
        return values

    def _horizons(self, design: Any) -> list[Any]:
        if self.horizons is not None:
            return list(dict.fromkeys(map(read_horizon, _watched(read_values(self.horizons, "horizons")))))
        if design is None or varying.varies(design):
            return [None]
        if isinstance(design, str):
            counts = re.findall(r"=\s*(\d+)\s*(?:,|$)", design)
            return [sum(map(int, counts)) if counts else design.count(",") + bool(design.strip())]
        return [design_length(design) if isinstance(design, tuple | Mapping) else None]

    def _points(self, loss: Any) -> tuple[Point, ...]:
        design, values = self.design, self._values
        if isinstance(design := plain_design(design), Iterable) and not isinstance(design, str | Mapping):
            design = tuple(design)
        if isinstance(design, Mapping):
            design = {context: read_count(count, "a count in the design") for context, count in design.items()}
        horizons = self._horizons(design)
        if (total := len(horizons) * math.prod(map(len, values.values()))) > MAX_POINTS:
            raise TooLarge(f"the horizons and parameters have more than the limit of {MAX_POINTS} combinations")
        loss = None if loss is None else read_loss(loss)
        given = {"class": self.classes, "design": design, "process": self.process, "kernel": self.kernel}
        names = [*values, *(["T"] if horizons[0] is not None else [])]
        built_from = {setting: varying.built_from(part, names) for setting, part in given.items()}
        named = cache(read_kernel)  # equal texts give one object, so that their instances share work

        def settings(scope: Mapping[str, Value]) -> tuple[Any, Any, Any]:
            own, process, kernel = (varying.at(part, scope) for part in (design, self.process, self.kernel))
            kernel = named(kernel) if isinstance(kernel, str) else None if kernel is None else read_kernel(kernel)
            return own, None if process is None else read_process(process), kernel

        fixed = None if varying.varies([design, self.process, self.kernel]) else settings({})
        points: list[Point] = []
        for row in product(*values.values()):
            parameters = dict(zip(values, row))
            for T in horizons:
                checkpoint("listing the instances", len(points), total)
                own, process, kernel = fixed or settings(_scope(T, parameters))
                points.append(Point(T, parameters, loss, own, process, kernel, built_from, len(points), self._own))
        return tuple(points)

    def _lists(self, given: Any) -> list[Job]:
        """The classes in the order of the input, in as few jobs as possible, which have no points yet."""
        lists = []
        for are_orbits, jobs in groupby(self._entries(given, ()), key=lambda job: job.are_orbits):
            if are_orbits:
                lists += [job for job in jobs if len(job.classes)]
            elif members := [member for job in jobs for member in zip(job.classes, job.places)]:
                classes, places = zip(*members)
                lists.append(Job(classes, (), places))
        if not lists:
            raise InvalidInput("there are no classes")
        return lists

    def _entries(self, given: Any, entry: tuple[int, ...], title: str | None = None) -> Iterator[Job]:
        if isinstance(given, str | os.PathLike):
            yield _entry(classes_from(given, self.layout), entry, title)
        elif isinstance(given, BinaryClasses):
            yield _entry(given, entry, title)
        elif self.classes is None or (hasattr(given, "describe") and hasattr(given, "title")):
            yield _entry([given], entry, title)
        elif isinstance(given, Mapping):
            for place, (name, part) in enumerate(given.items()):
                yield from self._entries(part, (*entry, place), title or str(name))
        elif isinstance(given, Iterable):
            for place, part in enumerate(given):
                checkpoint("building the classes")
                yield from self._entries(part, (*entry, place), title)
        else:
            raise InvalidInput(f"classes must be classes, catalogue entries or files, not {brief(given)}")


def _require_free(name: str, what: str, is_taken: bool) -> None:
    if (
        not str(name).isidentifier()
        or keyword.iskeyword(name)
        or name in (*FUNCTIONS.keys() - {"bits"}, "sum")
        or is_taken
    ):
        raise InvalidInput(f"{brief(name)} cannot name {what}: it is no name, or has a meaning already")


def _watched(values: list[Any]) -> Iterator[Any]:
    for done, value in enumerate(values):
        checkpoint("listing the instances", done, len(values))
        yield value


def _scope(horizon: int | None, parameters: Mapping[str, Value]) -> dict[str, Value]:
    return {**parameters, **({} if horizon is None else {"T": Value(horizon)})}


def _entry(classes: Sequence[Any], entry: tuple[int, ...], title: str | None) -> Job:
    are_orbits = isinstance(classes, BinaryClasses)
    if are_orbits and title is None:  # they have distinct titles, and are built only when they are needed
        return Job(classes, (), (Place(entry),), are_orbits)
    classes = list(classes) if title is None else [_titled(one, title) for one in classes]
    seen: Counter[str | None] = Counter()
    places = []
    for name in (getattr(one, "title", None) for one in classes):
        places.append(Place(entry, seen[name]))
        seen[name] += 1
    return Job(classes, (), tuple(places), are_orbits)


def _titled(hypotheses: Any, title: str) -> Any:
    twin = object.__new__(type(hypotheses))
    vars(twin).update(vars(hypotheses), title=title)
    return twin


def _identity(hypotheses: Any) -> Any:
    names = getattr(hypotheses, "title", None), str(getattr(hypotheses, "fixed_parameter", None))
    return (hypotheses, names) if isinstance(hypotheses, Hashable) else id(hypotheses)


def _symbol_of(hypotheses: Any) -> str:
    """The name of the class's own parameter, open or fixed; empty if it has none."""
    parameter = getattr(hypotheses, "parameter", None) or getattr(hypotheses, "fixed_parameter", None)
    return str(parameter[0]) if parameter else ""


def _in_chunks(job: Job) -> list[Job]:
    """Enough jobs to share among cores, and few enough to send and store. Their ends depend on the study alone."""
    most_jobs = max(1, _POINTS_SENT // len(job.points))
    length = max(min(8192, len(job.classes) // 64 + 1), math.ceil(len(job.classes) / most_jobs))
    return [job.part(start, start + length) for start in range(0, len(job.classes), length)]
