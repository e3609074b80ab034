"""What a formula depends on, read from the declarations of the quantities and bounds that it names."""

import ast
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from exactreg import bounds
from exactreg.errors import unknown
from exactreg.formulas.formula import Formula, parsed
from exactreg.formulas.functions import FUNCTIONS
from exactreg.formulas.syntax import called, free_names
from exactreg.formulas.walks import CONSTANTS
from exactreg.problem.files.options import option
from exactreg.problem.noise.kernel import Homogeneous, Kernel, Tsybakov
from exactreg.problem.processes.kinds import Adversarial, Process, Smooth, UnknownIID
from exactreg.quantities.quantity import Misuse, Point, Quantity, Renaming
from exactreg.quantities.register import REGISTER, bound_names


class Use(NamedTuple):
    """A name whose meaning a formula takes from the instance."""

    name: str
    indices: frozenset[str]  # of the sums around it
    ends: frozenset[str]  # the names in the ends of those sums
    keywords: frozenset[str] = frozenset()  # the symbols that the formula gives to it
    arguments: int = 0  # how many it gives by position


def meaning_of(bound: bounds.Bound, symbol: str, parameters: Collection[str], has_class: bool) -> Formula:
    """A symbol that stands for a property of the class means that, whatever the user's parameters are called."""
    return parsed(bound.bindings.get(symbol, symbol) if has_class or symbol not in parameters else symbol)


def uses(formula: Formula, parameters: Collection[str], has_class: bool = True) -> Iterator[Use]:
    """The names of a formula and, for each bound among them, the names that the bound takes from the instance."""

    def within(node: ast.AST, indices: frozenset[str], ends: frozenset[str]) -> Iterator[Use]:
        parts: Iterable[ast.AST] = ast.iter_child_nodes(node)
        if isinstance(node, ast.Name):
            yield from named(Use(node.id, indices, ends))
        elif isinstance(node, ast.Call) and called(node) == "sum":
            parts = node.args[2:]
            yield from within(node.args[0], indices | {ast.unparse(node.args[1])}, ends.union(*map(free_names, parts)))
        elif isinstance(node, ast.Call):
            parts = [*node.args, *node.keywords]
            if called(node) not in FUNCTIONS:
                keywords = frozenset(str(word.arg) for word in node.keywords)
                yield from named(Use(called(node), indices, ends, keywords, len(node.args)))
        for part in parts:
            yield from within(part, indices, ends)

    def named(use: Use) -> Iterator[Use]:
        if use.name in use.indices:
            return
        yield use
        if use.name in bound_names():
            bound, given = bounds.from_name(use.name), use.indices | use.keywords
            for symbol in (symbol for symbol in bound.symbols if symbol not in use.keywords):
                names = meaning_of(bound, symbol, {*parameters, *use.indices}, has_class).names
                yield from (Use(name, given, use.ends) for name in names if name not in given)

    return within(formula.tree, frozenset(), frozenset())


def quantities_in(sides: Iterable[object], parameters: Collection[str]) -> list[Quantity]:
    """Those that the formulas among these sides reach."""
    names = (use.name for side in sides if isinstance(side, Formula) for use in uses(side, parameters))
    return [REGISTER[name] for name in dict.fromkeys(names) if name in REGISTER and name not in parameters]


def needs_of(formula: Formula, parameters: Collection[str], has_class: bool = True) -> dict[str, str]:
    """What must be given for a formula ("class", "T", "loss", ...), each with a name that needs it."""
    needs = {}
    for name, indices, *_, arguments in uses(formula, parameters, has_class):
        if name in parameters or name in CONSTANTS or name in bound_names():
            continue
        if name == "T":
            needs["T"] = name
        elif name in REGISTER:
            least = REGISTER[name].classless_from
            own = ("class",) * (least is None or arguments < least) + REGISTER[name].needs
            needs |= {need: name for need in own if not (need == "T" and need in indices)}
        elif name in formula.names:
            known = ["T", *parameters, *REGISTER, *FUNCTIONS, *bounds.names()]
            advice = (
                f"If it is a parameter, give its values; for its best value in a claim, give {option('unknown', name)}."
            )
            raise Misuse(f"{unknown('name', name, known)} {advice}")
        else:
            raise Misuse(
                f"a bound in {formula.text!r} needs {name}: give it as a parameter, or as in bound({name}=...)"
            )
    return needs


def implied_loss(quantities: Iterable[Quantity]) -> str | None:
    """The one loss for which all these are defined, if there is just one. It stands in where none is given."""
    allowed = [set(quantity.losses) for quantity in quantities if quantity.losses]
    common = set.intersection(*allowed) if allowed else set()
    return common.pop() if len(common) == 1 else None


def renamings_seen(quantities: Iterable[Quantity], points: Iterable[Point]) -> frozenset[Renaming]:
    """The renamings of a class that may change one of the quantities at one of the points."""
    quantities = list(quantities)
    seen = {renaming for quantity in quantities for renaming in quantity.sees}
    settings = {setting for quantity in quantities for setting in quantity.settings} - {"T"}
    for point in points if settings else ():
        if "design" in settings and point.design is not None:
            seen.add("contexts")
        if "loss" in settings and not point.loss.treats_labels_alike:
            seen.update(["labels"], *(quantity.sees_under_matrix for quantity in quantities))
        if "process" in settings and not _treats_contexts_alike(point.process):
            seen.add("contexts")
        if "kernel" in settings:
            seen.update(_seen_by_kernel(point.kernel))
    return frozenset(seen)


def _treats_contexts_alike(process: Process) -> bool:
    if isinstance(process, Smooth):
        return process.law.masses is None
    return isinstance(process, Adversarial | UnknownIID)


def _seen_by_kernel(kernel: Kernel) -> tuple[Renaming, ...]:
    if not isinstance(kernel, Homogeneous):
        return () if isinstance(kernel, Tsybakov) else ("contexts", "labels")
    return () if {law[::-1] for law in kernel.channel[0]} == set(kernel.channel[1]) else ("labels",)
