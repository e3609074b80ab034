"""Classes and designs, as they are typed on the command line."""

import os
from collections.abc import Sequence
from functools import wraps
from typing import Any

import click

from exactreg.cli.common import Command
from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import read_count
from exactreg.problem.classes.entries import classes_named, is_entry
from exactreg.problem.files import read_class
from exactreg.problem.finite_class import FiniteClass


def file_options(command: Command) -> Command:
    """Add the options that say how a table is laid out; the command gets them as the dict `layout`."""

    @click.option("--header/--no-header", default=None, help="Whether the first row names the columns.")
    @click.option("--names/--no-names", default=None, help="Whether the first column names the rows.")
    @click.option("--labels", is_flag=True, help="The cells are labels 0, 1, 2, ..., not probabilities.")
    @click.option("--delimiter", help="What separates cells: one character, tab or space.")
    @click.option("--sheet", help="Which sheet of a workbook.")
    @click.option("--parameter", metavar="e=LOW..HIGH", help="The cells are polynomials in this symbol.")
    @wraps(command)
    def gathered(**options: Any) -> None:
        layout = {name: options.pop(name) for name in ("header", "names", "labels", "delimiter", "sheet", "parameter")}
        command(layout=layout, **options)

    return gathered


def classes_from(text: str, layout: dict[str, Any]) -> Sequence[FiniteClass]:
    return classes_named(text) if is_entry(text) and not os.path.exists(text) else [read_class(text, **layout)]


def class_argument(command: Command) -> Command:
    """Add CLASS, a file or a catalogue entry; the command gets it as `hypotheses`."""

    @click.argument("source", metavar="CLASS")
    @file_options
    @wraps(command)
    def loaded(source: str, layout: dict[str, Any], **options: Any) -> None:
        classes = classes_from(source, layout)
        if len(classes) != 1:
            raise InvalidInput(f"{source} is {len(classes)} classes, and this command takes one")
        command(hypotheses=classes[0], **options)

    return loaded


def design_from(text: str, hypotheses: FiniteClass) -> list[int] | dict[int, int]:
    """From "0,1,1" or "dry,wet", or from counts such as "dry=10,wet=5"."""
    words = [word.strip() for word in text.split(",")] if text.strip() else []
    if not any("=" in word and word not in hypotheses.contexts for word in words):
        return [_position(word, hypotheses) for word in words]
    counts: dict[int, int] = {}
    for word in words:
        name, sign, count = word.rpartition("=")
        if not sign:
            raise InvalidInput(f"give a count for every context of the design or for none: {brief(word)} has none")
        position = _position(name.strip(), hypotheses)
        counts[position] = counts.get(position, 0) + read_count(count, f"the count of {brief(name)}")
    return counts


def _position(word: str, hypotheses: FiniteClass) -> int:
    """A word is a name or a position; name:WORD and at:WORD say which."""
    kind, _, rest = word.partition(":")
    if word not in hypotheses.contexts and kind in ("name", "at"):
        return hypotheses.position(rest if kind == "name" else read_count(rest, "a position"))
    if not (word.isdecimal() and len(word) < 18):
        return hypotheses.position(word)
    if word not in hypotheses.contexts:
        return hypotheses.position(int(word))
    if int(word) < len(hypotheses.contexts) and int(word) != hypotheses.position(word):
        raise InvalidInput(
            f"{word} is both the name of one context and the position of another; write name:{word} or at:{word}"
        )
    return hypotheses.position(word)
