"""Whether a quantity or a bound applies to an instance. Each declares where it does, and this module enforces it."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from exactreg.bounds import Bound
from exactreg.errors import Undefined
from exactreg.families import Family
from exactreg.families.pointwise import Pointwise
from exactreg.games.protocol import Game
from exactreg.numbers.value import Value
from exactreg.problem.design import read_horizon
from exactreg.problem.losses import LossFunction
from exactreg.problem.losses.matrix import Loss
from exactreg.problem.noise.kernel import Channel, replaced
from exactreg.problem.noise.soft_gaps import contexts_under
from exactreg.problem.processes.kinds import Smooth
from exactreg.quantities.particular_classes import PARTICULAR, Symbols
from exactreg.quantities.quantity import Point, Quantity

# Each kind of class: how a message names it, and its test.
CLASSES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "game": ("a Game of your own", lambda hypotheses: isinstance(hypotheses, Game)),
    "playable": ("a class or a Game", lambda hypotheses: True),
    "any": ("any class", lambda hypotheses: True),
    "finite": ("a finite class", lambda hypotheses: not isinstance(hypotheses, Family)),
    "family": ("an infinite family", lambda hypotheses: isinstance(hypotheses, Family)),
    "two-label": ("a class with two labels", lambda hypotheses: hypotheses.labels == 2),
    "deterministic": ("a table of labels", lambda hypotheses: getattr(hypotheses, "is_deterministic", False)),
    "binary": ("a binary class", lambda hypotheses: getattr(hypotheses, "is_binary", False)),
}


def require_applies(subject: Quantity | Bound, hypotheses: Any, point: Point) -> None:
    """Refuse a class or a loss that it is not for. What an instance leaves open restricts nothing."""
    words, fits = CLASSES[subject.classes]
    if isinstance(hypotheses, Game):  # a bound then fails only if it names a quantity of classes
        if isinstance(subject, Quantity) and subject.classes not in ("game", "playable"):
            raise Undefined(f"{subject.name} is for {words}, and this is {hypotheses.describe()}")
    elif hypotheses is not None and not fits(hypotheses):
        raise Undefined(f"{_named(subject)} is for {words}, and this class is not one ({hypotheses.describe()})")
    if subject.losses and point.loss is not None and not _allows(subject, point.loss):
        raise Undefined(f"{_named(subject)} is for {' or '.join(subject.losses)} loss, not {point.loss}")


def require_setting(bound: Bound, symbols: Mapping[str, Any], hypotheses: Any, point: Point) -> None:
    """Refuse a particular class, a kernel or a process that a bound is not for, at these values of its symbols."""
    if bound.only_for and hypotheses is not None:
        _require_particular(bound, {name: Value(number) for name, number in symbols.items()}, hypotheses, point)
    is_noisy = bound.noise and point.kernel is not None and hypotheses is not None
    if is_noisy and not _is_noise_of(bound, symbols, set(point.kernel.channels(hypotheses))):
        level = f" with eta = {symbols['eta']}" if "eta" in symbols else ""
        raise Undefined(f"{_named(bound)} is for {bound.noise} noise{level}, not {point.kernel}")
    needs_free_contexts = is_noisy and bound.side == "lower" and "T" in bound.symbols
    if needs_free_contexts and contexts_under(point.kernel, None, hypotheses, read_horizon(symbols["T"])) is not None:
        raise Undefined(f"{_named(bound)} needs an adversary that picks the contexts freely, unlike {point.kernel}")
    if bound.process and point.process is not None:
        least = Value(symbols["sigma"] if bound.process == "smooth" else 1)
        if not (isinstance(point.process, Smooth) and least <= point.process.sigma):
            kind = f"{least}-smooth against a known law" if least < 1 else "i.i.d. from a known law"
            raise Undefined(f"{_named(bound)} is for contexts that are {kind}, not {point.process}")


def _require_particular(bound: Bound, symbols: Symbols, hypotheses: Any, point: Point) -> None:
    words, fits = PARTICULAR[str(bound.only_for)]
    if not fits(hypotheses, symbols):
        given = ", ".join(f"{name} = {symbols[name]}" for name in bound.symbols)
        raise Undefined(f"{_named(bound)} is for {words} ({given}), and this is {hypotheses.describe()}")
    if isinstance(hypotheses, Pointwise) and "T" in symbols and hypotheses.repeats_contexts(point.design, symbols["T"]):
        raise Undefined(f"{_named(bound)} is for T distinct contexts, and here some come again")


def _named(subject: Quantity | Bound) -> str:
    return f"{subject.name} ({subject.source})" if isinstance(subject, Bound) else subject.name


def _allows(subject: Quantity | Bound, loss: LossFunction) -> bool:
    if isinstance(loss, Loss) and isinstance(subject, Bound) and subject.unit_matrices:
        return all(0 <= entry <= 1 for row in loss.matrix for entry in row)
    return loss.name in subject.losses


def _is_noise_of(bound: Bound, symbols: Mapping[str, Any], channels: set[Channel]) -> bool:
    if bound.noise == "any":
        return True
    if bound.noise == "fixed":
        return all(len(laws) == 1 for channel in channels for laws in channel)
    level = Fraction(0)  # the largest probability with which the label is replaced by a uniform one
    for channel in channels:
        for label, laws in enumerate(channel):
            for law in laws:
                others = {*law[:label], *law[label + 1 :]}
                if len(law) != len(channel) or len(others) > 1:
                    return False
                level = max(level, len(law) * others.pop())
    if bound.side == "lower":  # less noise would do for an upper bound, but not here
        return all(channel == replaced(level, len(channel)) for channel in channels)
    return Value(symbols["eta"]) * (2 if bound.noise == "massart(eta)" else 1) >= level
