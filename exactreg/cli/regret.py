"""exactreg regret"""

from itertools import groupby
from typing import Any

import click

from exactreg.cli.certifying import certificate_option, certify
from exactreg.cli.common import (
    bits_option,
    digits_option,
    formula_text,
    heavy,
    json_option,
    print_fields,
    print_json,
    progress,
    report_written,
)
from exactreg.cli.inputs import class_argument, class_line, loss_of, loss_option
from exactreg.cli.reading import required, solved
from exactreg.cli.regret_bounds import print_bounds
from exactreg.errors import InvalidInput
from exactreg.families import Family
from exactreg.formulas.formula import Formula
from exactreg.games.catalogue.worst_design import worst_design_regret
from exactreg.games.solution import Solution
from exactreg.numbers.precision import DEFAULT_DIGITS
from exactreg.numbers.value import Value
from exactreg.problem.design import MAX_HORIZON, read_horizon
from exactreg.problem.finite_class import FiniteClass
from exactreg.tables.drawing import draw


@click.command()
@click.option("--horizon", "-T", type=int, help="The number of rounds.")
@loss_option
@click.option("--design", help="Fix the contexts, by name or by position from 0: 0,1,1, or as counts: dry=10,wet=5.")
@click.option("--distinct", is_flag=True, help="Fix the contexts 0, 1, ..., one for each round.")
@click.option("--worst-design", is_flag=True, help="Fix the contexts in the way that is worst for the learner.")
@click.option("--bounds", is_flag=True, help="Give a proved lower and upper end, in 10 s or in --seconds.")
@click.option("--at", metavar="VALUE", help="The value of the class's parameter.")
@certificate_option("the value, or of the lower end of --bounds,", ".json, or .lean for Lean 4")
@click.option("--adversary", metavar="FILE", help="Draw the optimal adversary: .tex (TikZ), .dot, .pdf, .svg or .png.")
@bits_option
@digits_option
@json_option
@heavy
@class_argument
def command(
    hypotheses: FiniteClass | Family,
    horizon: int | None,
    loss: str | None,
    design: str | range | None,
    distinct: bool,
    worst_design: bool,
    bounds: bool,
    at: str | None,
    certificate: str | None,
    adversary: str | None,
    bits: bool | None,
    digits: int | None,
    as_json: bool,
) -> None:
    """The exact minimax regret of a class.

    CLASS is a file with a row for each hypothesis and a column for each context (CSV, TSV, text, xlsx or JSON), or
    a catalogue entry such as experts:3 or thresholds:5. Under log loss it may be an infinite family, such as
    multinomial:3, bernoulli:1/4,3/4, markov:2,order=1, norm_ball:2, logistic:FILE,radius=2 or mixtures:CLASS.

    \b
      exactreg regret experts:3 --horizon 20 --loss absolute
      exactreg regret class.csv --design 0,1,1 --loss log
      exactreg regret thresholds:63 --horizon 1000 --loss absolute --bounds
      exactreg regret multinomial:10 --horizon 1000000 --loss log
    """
    if distinct:
        if horizon is None or design is not None:
            raise InvalidInput("--distinct takes --horizon, and no --design")
        design = range(read_horizon(horizon))
    game = "worst design" if worst_design else "sequential" if design is None else "fixed design"
    if isinstance(hypotheses, Family):
        if at or certificate or adversary:
            raise InvalidInput("--at, --certificate and --adversary are for finite classes, not for a family")
    elif at is not None:
        hypotheses = hypotheses.at(Formula(at).evaluate({}))
    if bits and loss != "log":
        raise InvalidInput("--bits is for log loss, whose regret is otherwise in nats")
    if bounds:
        if horizon is None or game != "sequential" or isinstance(hypotheses, Family):
            raise InvalidInput("--bounds takes a finite class and --horizon, and no design")
        print_bounds(hypotheses, horizon, loss, certificate, adversary, digits, bool(bits), as_json)
        return
    with progress():
        solution = _solve(hypotheses, horizon, loss, design, worst_design, digits)
    _print(solution, hypotheses, loss, game, digits, bool(bits), as_json)
    certify(solution, certificate)
    if adversary:
        with progress():
            draw(solution.adversary(), adversary)
    report_written(adversary)


def _print(
    solution: Any, hypotheses: Any, loss: str | None, game: str, digits: int | None, bits: bool, as_json: bool
) -> None:
    value, shown, contexts = solution.value, solution.design, getattr(hypotheses, "contexts", ())
    if bits:
        value = value.bits if isinstance(value, Value) else value / Value(2).log().exact
    is_family = isinstance(hypotheses, Family)
    # A family's design comes in runs, since it may have far too many rounds to list.
    runs = shown if is_family or shown is None else [(name, len(list(run))) for name, run in groupby(shown)]
    if is_family and shown is not None:
        shown = [name for name, length in runs for _ in range(length)] if solution.horizon <= MAX_HORIZON else None
    formula = None if isinstance(value, Value) else formula_text(value)
    decimal = None if formula else value.decimal(digits or DEFAULT_DIGITS)
    if as_json:
        print_json(
            {
                "exact": formula or value.text(),
                "decimal": decimal,
                "hypotheses": None if is_family else len(hypotheses),
                "contexts": len(contexts) if hasattr(hypotheses, "contexts") else None,
                "labels": hypotheses.labels,
                "game": game,
                "loss": loss,
                "horizon": solution.horizon,
                "design": shown,
            }
        )
        return
    named = contexts and isinstance(contexts[0], str)
    print_fields(
        {
            "class": class_line(hypotheses),
            "contexts": _listed(list(map(str, contexts))) if named else None,
            "game": f"{game}, {loss} loss{' in bits' * bits}, horizon {solution.horizon}",
            "design": None if runs is None else _listed([_run(*run) for run in runs]),
            "regret": formula or (str(value) if value.is_exact else "only enclosed; every digit below is proved"),
            "decimal": decimal,
        }
    )


def _solve(
    hypotheses: Any, horizon: int | None, loss: str | None, design: str | range | None, worst: bool, digits: int | None
) -> Solution:
    if worst:
        if design is not None:
            raise InvalidInput("give --design or --worst-design, not both")
        return worst_design_regret(hypotheses, required(horizon), loss=loss_of(loss), digits=digits)
    if design is None and horizon is not None and getattr(hypotheses, "has_contexts", False):
        raise InvalidInput(
            f"{hypotheses.title} has contexts, so its sequential regret is not computed. Give --design, --distinct "
            "for each context once, or --worst-design; or bound it in a table, by discretized_regret(alpha) and "
            "covering_bound(alpha)"
        )
    return solved(hypotheses, horizon, loss, design, digits)


def _run(context: Any, length: int) -> str:
    return ", ".join([str(context)] * length) if length <= 3 else f"{context} ({length} times)"


def _listed(items: list[str]) -> str:
    return ", ".join(items if len(items) <= 40 else [*items[:38], "...", items[-1]])
