"""exactreg expected"""

import click

from exactreg.cli.certifying import certificate_option, certify
from exactreg.cli.common import digits_option, heavy, json_option, print_fields, print_json, progress
from exactreg.cli.inputs import class_argument, class_line, loss_of, loss_option
from exactreg.errors import InvalidInput
from exactreg.games.catalogue.random_contexts import solve_random
from exactreg.games.catalogue.real_labels import real_label_regret
from exactreg.games.hidden.contexts.steps import GAMES, WORST_CASE
from exactreg.numbers.precision import DEFAULT_DIGITS
from exactreg.numbers.printing import decimal_text
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.processes.text import FORMS

_PLACES = dict(zip(GAMES, ("(9.1)", "(7.1)", "(7.2)", "(section 9.3)")))


@click.command()
@click.option("--horizon", "-T", type=int, required=True, help="The number of rounds.")
@loss_option
@click.option(
    "--process", metavar="PROCESS", help=f"One of {', '.join(FORMS)}; or several, joined by ' or '.  [required]"
)
@click.option(
    "--game", type=click.Choice(GAMES), default=WORST_CASE, show_default=True, help="When the labels are picked."
)
@click.option("--real-labels", is_flag=True, help="Let a label be any number in [0, 1].")
@digits_option
@certificate_option()
@json_option
@heavy
@class_argument
def command(
    hypotheses: FiniteClass,
    horizon: int,
    loss: str | None,
    process: str | None,
    game: str,
    real_labels: bool,
    certificate: str | None,
    digits: int | None,
    as_json: bool,
) -> None:
    """The minimax regret of a class when the contexts are random.

    The labels are picked after all contexts are drawn (worst-case; average-case also fixes the comparator first), round
    by round (hybrid), or beforehand (oblivious). A LAW is 1/2,1/3,1/6, or dry=1/4,wet=3/4, or uniform.

    \b
      exactreg expected thresholds:3 -T 4 --loss absolute --process iid:1/2,1/3,1/6
      exactreg expected thresholds:2 -T 2 --loss log --process unknown-iid --game hybrid
    """
    if process is None:
        raise InvalidInput(f"say with --process how the contexts are drawn: {', '.join(FORMS)}")
    if real_labels and certificate:
        raise InvalidInput("--certificate is for finitely many labels, and not for --real-labels")
    with progress():
        rule = loss_of(loss)
        if real_labels:
            solution = real_label_regret(hypotheses, horizon, loss=rule, process=process, game=game, digits=digits)
        else:
            solution = solve_random(game, hypotheses, horizon, rule, process, digits)
    value = solution.value
    decimal = value.decimal(digits or DEFAULT_DIGITS)
    lower, upper = (None, None) if value.is_exact else map(decimal_text, value.outwards())
    if as_json:
        print_json(
            {
                "exact": value.text(),
                "decimal": decimal,
                "lower": lower,
                "upper": upper,
                "hypotheses": len(hypotheses),
                "contexts": len(hypotheses.contexts),
                "labels": "[0, 1]" if real_labels else hypotheses.labels,
                "game": game,
                "loss": loss,
                "horizon": solution.horizon,
                "process": repr(solution.process),
            }
        )
    else:
        print_fields(
            {
                "class": class_line(hypotheses),
                "game": f"{game} {_PLACES[game]}, {loss} loss{' on [0, 1]' * real_labels}, horizon {solution.horizon}",
                "process": repr(solution.process),
                "regret": str(value) if value.is_exact else f"proved to lie in [{lower}, {upper}]",
                "decimal": decimal,
            }
        )
    certify(solution, certificate)
