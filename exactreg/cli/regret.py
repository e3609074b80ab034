"""exactreg regret"""

from itertools import groupby
from typing import Any

import click

from exactreg.certificates.files import write_certificate
from exactreg.cli.common import digits_option, formula_text, heavy, json_option, print_fields, print_json, progress
from exactreg.cli.inputs import class_argument
from exactreg.errors import InvalidInput
from exactreg.games.regret import fixed_design_regret, minimax_regret
from exactreg.games.solution import Solution
from exactreg.games.worst_design import worst_design_regret
from exactreg.numbers.formula import Formula
from exactreg.numbers.value import DEFAULT_DIGITS, Value
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import LOSSES, read_loss
from exactreg.quantities.sources import design_from, loss_from
from exactreg.tables.drawing import draw


@click.command()
@click.option("--horizon", "-T", type=int, help="The number of rounds.")
@click.option("--loss", metavar="LOSS", help=f"One of {', '.join(LOSSES)}, or a file with a matrix.  [required]")
@click.option("--design", help="Fix the contexts, by name or by position from 0: 0,1,1, or as counts: dry=10,wet=5.")
@click.option("--worst-design", is_flag=True, help="Fix the contexts in the way that is worst for the learner.")
@click.option("--at", metavar="VALUE", help="The value of the class's parameter.")
@click.option("--certificate", metavar="FILE", help="Write a proof of the value, for `exactreg check`.")
@click.option("--adversary", metavar="FILE", help="Draw the optimal adversary: .tex (TikZ), .dot, .pdf, .svg or .png.")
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
    at: str | None,
    certificate: str | None,
    adversary: str | None,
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
    hypotheses = hypotheses if at is None else hypotheses.at(Formula(at).evaluate({}))
    with progress():
        solution = _solve(
            hypotheses, horizon, read_loss(loss and loss_from(loss), hypotheses), design, worst_design, digits
        )
    _print(
        solution,
        hypotheses,
        loss,
        "worst design" if worst_design else "sequential" if design is None else "fixed design",
        digits,
        as_json,
    )
    with progress():
        if certificate:
            write_certificate(solution, certificate)
        if adversary:
            draw(solution.adversary(), adversary)


def _print(
    solution: Solution, hypotheses: FiniteClass, loss: str | None, game: str, digits: int | None, as_json: bool
) -> None:
    value, shown = solution.value, solution.design
    formula = None if isinstance(value, Value) else formula_text(value)
    decimal = None if formula else value.decimal(digits or DEFAULT_DIGITS)
    if as_json:
        print_json(
            {
                "exact": formula or value.text(),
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
            "regret": formula or (str(value) if value.is_exact else "only enclosed; every digit below is proved"),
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
