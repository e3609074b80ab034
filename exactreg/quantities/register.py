"""Every name that a formula may use. The command line, claims and tables all read this."""

from collections.abc import Iterable, Iterator
from functools import cache

from exactreg import bounds
from exactreg.errors import unknown
from exactreg.numbers.formula import Formula, parsed
from exactreg.numbers.functions import FUNCTIONS
from exactreg.numbers.walks import CONSTANTS
from exactreg.quantities import of_classes, of_families, of_games, of_learners, of_noise, of_processes
from exactreg.quantities.quantity import Misuse, Quantity

REGISTER: dict[str, Quantity] = {
    quantity.name: quantity
    for module in (of_classes, of_families, of_games, of_learners, of_noise, of_processes)
    for quantity in module.QUANTITIES
}


@cache
def bound_names() -> frozenset[str]:
    return frozenset(bounds.names(false=True))


def reachable_names(formula: Formula, parameters: Iterable[str]) -> Iterator[str]:
    """The names of a formula and, for a bound among them, the quantities that it takes from the instance."""
    given = set(parameters)
    for name in formula.names:
        yield name
        if name in bound_names() and name not in given:
            bound = bounds.from_name(name)
            for symbol in set(bound.symbols) - given - formula.keywords(name):
                yield from parsed(bound.bindings.get(symbol, symbol)).names


def needs_of(formula: Formula, parameters: Iterable[str]) -> dict[str, str]:
    """What must be given for a formula ("class", "T", "loss", ...), each with a name that needs it."""
    given, needs = set(parameters), {}
    for name in reachable_names(formula, given):
        if name in given or name in CONSTANTS or name in bound_names():
            continue
        if name == "T":
            needs["T"] = name
        elif name in REGISTER:
            needs |= dict.fromkeys(("class", *REGISTER[name].needs), name)
        elif name in formula.names:
            known = ["T", *given, *REGISTER, *FUNCTIONS, *bounds.names()]
            raise Misuse(f"{unknown('name', name, known)} If it is a parameter, give its values.")
        else:
            raise Misuse(
                f"a bound in {formula.text!r} needs {name}: give it as a parameter, or as in bound({name}=...)"
            )
    return needs


def rates_in(formula: Formula) -> list[str]:
    return [name for name in formula.names if name in bound_names() and bounds.from_name(name).is_rate]
