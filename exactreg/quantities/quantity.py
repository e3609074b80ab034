"""A quantity that formulas can name, and the setting in which it is computed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from exactreg.errors import InvalidInput


class Misuse(InvalidInput):
    """A fault of the question itself. It ends a sweep, where a fault of one instance only marks that instance."""


@dataclass(frozen=True)
class Quantity:
    name: str
    latex: str
    description: str
    compute: Callable[..., Any]  # of the instance and the arguments; gives a number or a result
    needs: tuple[str, ...] = ()  # of "T", "loss", "design", "process" and "kernel"
    arguments: tuple[str, ...] = ()
    optional: int = 0  # how many of the last arguments may be left out
    is_count: bool = False  # a whole number that takes no arguments and depends on the class alone
    is_cheap: bool = False  # not worth keeping on disk


@dataclass(frozen=True)
class Point:
    """Everything about an instance but its class."""

    horizon: int | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    loss: Any = None
    design: Any = None
    process: Any = None
    kernel: Any = None
