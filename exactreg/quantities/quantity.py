"""A quantity that formulas can name, and the setting in which it is computed."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from exactreg.errors import InvalidInput
from exactreg.numbers.result import Result
from exactreg.numbers.value import Value

# What can be put in another order, or exchanged, and leave the same class.
Renaming = Literal["rows", "contexts", "labels"]
EVERY_RENAMING: tuple[Renaming, ...] = ("rows", "contexts", "labels")
Answer = Result | Value | int  # what a quantity computes
OwnQuantity = Callable[[Any, Any], Any]  # a user's function of the class and the horizon


class Misuse(InvalidInput):
    """A fault of the question itself. It ends a sweep, where a fault of one instance only marks that instance."""


@dataclass(frozen=True)
class Quantity:
    name: str
    latex: str
    description: str
    compute: Callable[..., Answer]  # of the instance and the arguments
    needs: tuple[str, ...] = ()  # of "T", "loss", "design", "process" and "kernel"
    arguments: tuple[str, ...] = ()
    _: KW_ONLY
    optional: int = 0  # how many of the last arguments may be left out
    classless_from: int | None = None  # with so many arguments it needs no class
    follows: tuple[str, ...] = ()  # the settings that it depends on if they are given, and can do without
    losses: tuple[str, ...] = ()  # under which it is defined; empty for all
    classes: str = "any"  # the kind of class for which it is defined: a key of `validity.CLASSES`
    sees: tuple[Renaming, ...] = ()  # that change it, as by breaking ties, apart from those that a setting sees
    sees_under_matrix: tuple[Renaming, ...] = ()  # those that do so only under a loss matrix
    side: Literal["lower", "upper"] | None = None  # if it is there to bound another quantity
    is_count: bool = False  # a whole number that takes no arguments and depends on the class alone
    is_cheap: bool = False  # not worth keeping on disk

    @property
    def settings(self) -> tuple[str, ...]:
        """All that it depends on besides the class and its arguments."""
        return self.needs + self.follows


@dataclass(frozen=True)
class Point:
    """Everything about an instance but its class."""

    horizon: int | None = None
    parameters: Mapping[str, Value] = field(default_factory=dict)
    loss: Any = None
    design: Any = None
    process: Any = None
    kernel: Any = None
    # For "class", "design", "process" and "kernel": which of T and the parameters it was built from.
    built_from: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    place: int = 0  # among the points of its study
    quantities: Mapping[str, OwnQuantity] = field(default_factory=dict)  # the user's, by their names in formulas
