"""Families as text, such as `markov:2,order=1`, for the command line and for table files."""

import os
from collections.abc import Callable
from inspect import Parameter, signature
from itertools import product
from math import prod
from typing import Any

from exactreg.errors import InvalidInput, TooLarge, brief
from exactreg.families import Family, band, bernoulli, conditional, logistic, markov, mixtures, multinomial, norm_ball
from exactreg.numbers.reading import read_number
from exactreg.problem.classes.entries import MAX_CLASSES, _values
from exactreg.problem.grids import read_grid, with_decimal_point
from exactreg.problem.layout import find_table
from exactreg.problem.storage import about_file


def _blocks(contexts: Any, low: Any = 0, high: Any = 1) -> Family:
    return conditional(bernoulli(low, high), contexts)


def _logistic(file: str, radius: Any = None, norm: Any = 2, intercept: Any = False, **layout: Any) -> Family:
    with about_file(path := os.path.expanduser(file)):
        grid = read_grid(path, layout.get("delimiter"), layout.get("sheet"))
        table = find_table(grid.rows, layout.get("header"), layout.get("names"))
        features = [list(map(with_decimal_point, row)) for row in table.body]
    family = logistic(features, radius, norm, bool(read_number(intercept, "intercept")), table.names)
    family.title = family.title.replace("(", f"({os.path.basename(path)}, ", 1)
    return family


FAMILIES: dict[str, Callable[..., Family]] = {
    **{build.__name__: build for build in (band, bernoulli, conditional, markov, mixtures, multinomial, norm_ball)},
    "blocks": _blocks,
    "logistic": _logistic,
}


def families_named(text: str, layout: dict[str, Any]) -> list[Family]:
    """The families of an entry `name:argument,...`. An argument may be `key=value`, and a value a range `2..5`."""
    name, _, rest = text.partition(":")
    known = [one for one in signature(FAMILIES[name]).parameters.values() if one.kind is not one.VAR_KEYWORD]
    form = f"{name}:" + ",".join(one.name + ("" if one.default is Parameter.empty else "=...") for one in known)
    words = [word.rpartition("=") for word in rest.split(",")] if rest.strip() else []
    named = {key.strip(): value.strip() for key, equals, value in words if equals}
    placed = [value.strip() for _, equals, value in words if not equals]
    try:
        if len(named) + len(placed) < len(words) or any(equals for _, equals, _ in words[: len(placed)]):
            raise TypeError("give each argument once, and those with a name last")
        given = signature(FAMILIES[name]).replace(parameters=known).bind(*placed, **named).arguments
    except TypeError as error:
        raise InvalidInput(f"{brief(text)}: {error}; the form is {form}") from None
    choices = [_values(value) for value in given.values()]
    if (count := prod(map(len, choices))) > MAX_CLASSES:
        raise TooLarge(f"{brief(text)} names {count} families, and the limit is {MAX_CLASSES}")
    options = layout if name == "logistic" else {}
    return [FAMILIES[name](**dict(zip(given, values)), **options) for values in product(*choices)]
