"""exactreg position"""

from typing import Any

import click

from exactreg.cli.common import digits_option, heavy, json_option, print_json, progress
from exactreg.cli.inputs import class_argument, loss_option
from exactreg.cli.reading import design_option, horizon_option, solved, texts, value_json
from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import read_count
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.sequential_class import require_playable
from exactreg.quantities.sources import design_from


@click.command()
@horizon_option
@loss_option
@design_option
@click.option("--losses", help="The hypotheses' cumulative losses, in the class's order: 0,0,0,1,1.")
@click.option("--rounds-left", type=int, help="With --losses.")
@click.option("--history", help="The rounds played, as context:label: 3:1,0:0 or dry:1,wet:0.")
@digits_option
@json_option
@heavy
@class_argument
def command(
    hypotheses: FiniteClass,
    horizon: int | None,
    loss: str | None,
    design: str | None,
    losses: str | None,
    rounds_left: int | None,
    history: str | None,
    digits: int | None,
    as_json: bool,
) -> None:
    """The value of a position, and of each move from it.

    The value is the learner's loss still to come, less the rise of the least cumulative loss. The position need not
    be reachable. CLASS is a finite class, as for `exactreg regret`.

    \b
      exactreg position experts:5 --loss absolute --losses 0,0,0,1,1 --rounds-left 4
      exactreg position class.csv --loss log --horizon 6 --history dry:1,wet:0
    """
    if losses is not None and rounds_left is None:
        raise InvalidInput("--losses needs --rounds-left")
    with progress():
        require_playable(hypotheses)
        solution = solved(hypotheses, rounds_left if horizon is design is None else horizon, loss, design, digits)
        position = solution.at(
            losses=None if losses is None else [word.strip() for word in losses.split(",")],
            history=None if history is None else [_round(word, hypotheses) for word in history.split(",") if history],
            rounds_left=rounds_left,
        )
    if not as_json:
        click.echo(position)
        return
    moves = [
        {"context": x, **value_json(value, digits), "prediction": texts(position.predict(x))}
        for x, value in position.moves.items()
    ]
    where = {"losses": texts(position.losses), "rounds_left": position.rounds_left}
    print_json({**value_json(position.value, digits), **where, "best_moves": position.best_moves, "moves": moves})


def _round(word: str, hypotheses: FiniteClass) -> tuple[Any, int]:
    context, colon, label = word.rpartition(":")
    if not colon or not isinstance(found := design_from(context, hypotheses), list) or not found:
        raise InvalidInput(f"a round of the history is context:label, not {brief(word)}")
    return found[0], read_count(label.strip(), "a label")
