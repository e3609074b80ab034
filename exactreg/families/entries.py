"""Families as text, such as `markov:2,order=1`, for the command line and for table files."""

import os
from collections.abc import Callable
from typing import Any

from exactreg.families import Family, band, bernoulli, conditional, logistic, markov, mixtures, multinomial, norm_ball
from exactreg.numbers.reading import read_number
from exactreg.problem.classes.entries import each_choice
from exactreg.problem.files.grids import read_grid, with_decimal_point
from exactreg.problem.files.layout import find_table
from exactreg.problem.files.storage import about_file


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
    build = FAMILIES[text.partition(":")[0]]
    return [build(**arguments, **(layout if build is _logistic else {})) for arguments in each_choice(text, build)]
