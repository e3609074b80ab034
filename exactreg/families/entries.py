"""Families as text, such as `markov:2,order=1`, for the command line and for table files."""

import os
from collections.abc import Callable, Mapping
from typing import Unpack

from exactreg.families import Family, band, bernoulli, conditional, logistic, markov, mixtures, multinomial, norm_ball
from exactreg.numbers.reading import NumberLike, read_number
from exactreg.problem.classes.entries import each_choice
from exactreg.problem.files.matrices import read_matrix
from exactreg.problem.files.options import LayoutOptions, split_options


def _blocks(contexts: int, low: NumberLike = 0, high: NumberLike = 1) -> Family:
    return conditional(bernoulli(low, high), contexts)


def _logistic(
    file: str,
    radius: NumberLike | None = None,
    norm: NumberLike = 2,
    intercept: NumberLike = False,
    **layout: Unpack[LayoutOptions],
) -> Family:
    features = read_matrix(path := os.path.expanduser(file), **layout)
    family = logistic(features.rows, radius, norm, bool(read_number(intercept, "intercept")), features.names)
    family.title = family.title.replace("(", f"({os.path.basename(path)}, ", 1)
    return family


FAMILIES: dict[str, Callable[..., Family]] = {
    **{build.__name__: build for build in (band, bernoulli, conditional, markov, mixtures, multinomial, norm_ball)},
    "blocks": _blocks,
    "logistic": _logistic,
}


def families_named(text: str, layout: Mapping[str, object]) -> list[Family]:
    """The families of an entry `name:argument,...`. An argument may be `key=value`, and a value a range `2..5`."""
    build = FAMILIES[text.partition(":")[0]]
    text, options = split_options(text, layout) if build is _logistic else (text, LayoutOptions())
    return [build(**arguments, **options) for arguments in each_choice(text, build)]
