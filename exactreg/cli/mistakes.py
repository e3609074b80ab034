"""exactreg mistakes"""

import click

from exactreg.cli.certifying import certificate_option, certify
from exactreg.cli.common import heavy, json_option, print_fields, print_json, progress
from exactreg.cli.inputs import class_argument, class_line
from exactreg.mistakes.bound import FEEDBACKS, ORDERS, mistake_bound
from exactreg.numbers.precision import DEFAULT_DIGITS
from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass


@click.command()
@click.option("--budget", type=int, default=0, help="Some hypothesis errs at most so often.  [default: 0]")
@click.option("--randomized", is_flag=True, help="The learner may draw its predictions; count expected mistakes.")
@click.option("--order", type=click.Choice(ORDERS), default="adaptive", help="Unless adaptive, each point comes once.")
@click.option("--feedback", type=click.Choice(FEEDBACKS), default="full", help="bandit: only right or wrong is heard.")
@certificate_option()
@json_option
@heavy
@class_argument
def command(
    hypotheses: FiniteClass,
    budget: int,
    randomized: bool,
    order: str,
    feedback: str,
    certificate: str | None,
    as_json: bool,
) -> None:
    """The optimal mistake bound of a class of labels, in which a cell * is undefined.

    \b
      exactreg mistakes experts:3 --budget 2 --randomized
      exactreg mistakes intervals:6 --order best
      exactreg mistakes maps.csv --labels --feedback bandit
    """
    with progress():
        found = mistake_bound(hypotheses, budget, randomized, order, feedback)
    game = {"budget": budget, "learner": "randomized" if randomized else "deterministic"}
    game |= {"order": order, "feedback": feedback}
    exact, decimal = Value(found.value).text(), Value(found.value).decimal(DEFAULT_DIGITS)
    if as_json:
        sizes = {"hypotheses": len(hypotheses), "contexts": len(hypotheses.contexts)}
        print_json({**sizes, **game, "design": found.design, "exact": exact, "decimal": decimal})
    else:
        design = found.design and ", ".join(map(str, found.design))
        mistakes = exact if exact == decimal else f"{exact} ({decimal})"
        print_fields({"class": class_line(hypotheses), **game, "design": design, "mistakes": mistakes})
    certify(found, certificate)
