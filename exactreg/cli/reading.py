"""What the commands that read a solved game share."""

import click

from exactreg.cli.inputs import loss_of
from exactreg.errors import InvalidInput
from exactreg.games.catalogue.regret import fixed_design_regret, minimax_regret
from exactreg.games.solution import Solution
from exactreg.numbers.precision import DEFAULT_DIGITS
from exactreg.numbers.value import Value
from exactreg.problem.design import design_length
from exactreg.problem.sequential_class import Hypotheses
from exactreg.quantities.sources import design_from

horizon_option = click.option("--horizon", "-T", type=int, help="The number of rounds.")
design_option = click.option("--design", help="Fix the contexts, by name or by position from 0: 0,1,1.")


def required(horizon: int | None) -> int:
    if horizon is None:
        raise InvalidInput("give the number of rounds with --horizon")
    return horizon


def solved(
    hypotheses: Hypotheses, horizon: int | None, loss: str | None, design: str | range | None, digits: int | None
) -> Solution:
    """The sequential game, or that of the design if there is one."""
    rule = loss_of(loss)
    if design is None:
        if horizon is None:
            raise InvalidInput("give the number of rounds with --horizon, or the contexts with --design")
        return minimax_regret(hypotheses, horizon, loss=rule, digits=digits)
    contexts = design_from(design, hypotheses) if isinstance(design, str) else design
    if horizon not in (None, rounds := design_length(contexts)):
        raise InvalidInput(f"the design has {rounds} rounds, but the horizon is {horizon}")
    return fixed_design_regret(hypotheses, contexts, loss=rule, digits=digits)


def value_json(value: Value, digits: int | None = None) -> dict[str, str | None]:
    return {**value.to_json(), "decimal": value.decimal(digits or DEFAULT_DIGITS)}


def texts(numbers: object) -> object:
    """A number, or a tuple of them, in full."""
    if isinstance(numbers, tuple):
        return list(map(texts, numbers))
    return (value := Value(numbers)).text() or value.decimal()
