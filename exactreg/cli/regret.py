"""exactreg regret"""

from itertools import groupby
from typing import Any

import click

from exactreg.cli.common import digits_option, heavy, json_option, print_fields, print_json, progress
from exactreg.cli.inputs import class_argument
from exactreg.errors import InvalidInput
from exactreg.games.regret import fixed_design_regret, minimax_regret
from exactreg.games.solution import Solution
from exactreg.games.worst_design import worst_design_regret
from exactreg.numbers.value import DEFAULT_DIGITS
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import LOSSES, read_loss
from exactreg.quantities.sources import design_from, loss_from


@click.command()
@click.option("--horizon", "-T", type=int, help="The number of rounds.")
@click.option("--loss", metavar="LOSS", help=f"One of {', '.join(LOSSES)}, or a file with a matrix.  [required]")
@click.option("--design", help="Fix the contexts, by name or by position from 0: 0,1,1, or as counts: dry=10,wet=5.")
@click.option("--worst-design", is_flag=True, help="Fix the contexts in the way that is worst for the learner.")
@digits_option
@json_option
@heavy
@class_argument
def command(
    hypotheses: FiniteClass,
    horizon: int | None,
    loss: str | None,
    design: str | None,
    worst_design: bool,
    digits: int | None,
    as_json: bool,
) -> None:
    """The exact minimax regret of a class.

    CLASS is a file with a row for each hypothesis and a column for each context (CSV, TSV, text, xlsx or JSON), or
    a catalogue entry such as experts:3 or thresholds:5.

    \b
      exactreg regret experts:3 --horizon 20 --loss absolute
      exactreg regret class.csv --design 0,1,1 --loss log
    """
    with progress():
        solution = _solve(
            hypotheses, horizon, read_loss(loss and loss_from(loss), hypotheses), design, worst_design, digits
        )
    game = "worst design" if worst_design else "sequential" if design is None else "fixed design"
    value, shown = solution.value, solution.design
    decimal = value.decimal(digits or DEFAULT_DIGITS)
    if as_json:
        print_json(
            {
                "exact": value.text(),
                "decimal": decimal,
                "hypotheses": len(hypotheses),
                "contexts": len(hypotheses.contexts),
                "labels": hypotheses.labels,
                "game": game,
                "loss": loss,
                "horizon": solution.horizon,
                "design": shown,
            }
        )
        return
    named = hypotheses.contexts and isinstance(hypotheses.contexts[0], str)
    print_fields(
        {
            "class": f"{hypotheses.title}: {hypotheses.describe()}",
            "contexts": _listed(list(map(str, hypotheses.contexts))) if named else None,
            "game": f"{game}, {loss} loss, horizon {solution.horizon}",
            "design": None if shown is None else _listed([_run(name, len(list(run))) for name, run in groupby(shown)]),
            "regret": str(value) if value.is_exact else "only enclosed; every digit below is proved",
            "decimal": decimal,
        }
    )


def _solve(
    hypotheses: FiniteClass, horizon: int | None, loss: Any, design: str | None, worst: bool, digits: int | None
) -> Solution:
    if design is None:
        if horizon is None:
            raise InvalidInput("give the number of rounds with --horizon, or the contexts with --design")
        return (worst_design_regret if worst else minimax_regret)(hypotheses, horizon, loss=loss, digits=digits)
    if worst:
        raise InvalidInput("give --design or --worst-design, not both")
    contexts = design_from(design, hypotheses)
    rounds = sum(contexts.values()) if isinstance(contexts, dict) else len(contexts)
    if horizon not in (None, rounds):
        raise InvalidInput(f"the design has {rounds} rounds, but the horizon is {horizon}")
    return fixed_design_regret(hypotheses, contexts, loss=loss, digits=digits)


def _run(context: Any, length: int) -> str:
    return ", ".join([str(context)] * length) if length <= 3 else f"{context} ({length} times)"


def _listed(items: list[str]) -> str:
    return ", ".join(items if len(items) <= 40 else [*items[:38], "...", items[-1]])
