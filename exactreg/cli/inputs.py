"""Classes and designs, as they are typed on the command line."""

from __future__ import annotations

from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from exactreg.cli.common import Command
from exactreg.cli.files import layout_options
from exactreg.errors import InvalidInput
from exactreg.problem.losses import LOSSES, LossFunction, read_loss
from exactreg.quantities.sources import classes_from, loss_from

if TYPE_CHECKING:
    from exactreg.families.family import Family
    from exactreg.problem.finite_class import FiniteClass

LOSS_HELP = f"One of {', '.join(LOSSES)}, or a file with a matrix."
loss_option = click.option("--loss", metavar="LOSS", help=f"{LOSS_HELP}  [required]")


def loss_of(text: str | None) -> LossFunction:
    return read_loss(text and loss_from(text))


def class_line(hypotheses: FiniteClass | Family) -> str:
    return f"{hypotheses.title}: {hypotheses.describe()}"


def file_options(command: Command) -> Command:
    """The same, with the options that say what the cells of a class are."""

    @layout_options
    @click.option("--labels", is_flag=True, help="The cells are labels 0, 1, 2, ..., not probabilities.")
    @click.option("--parameter", metavar="e=LOW..HIGH", help="The cells are polynomials in this symbol.")
    @wraps(command)
    def gathered(layout: dict[str, Any], labels: bool, parameter: str | None, **options: Any) -> None:
        command(layout={**layout, "labels": labels, "parameter": parameter}, **options)

    return gathered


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
