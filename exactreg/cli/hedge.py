"""exactreg hedge"""

import click

from exactreg.cli.certifying import certificate_option, certify
from exactreg.cli.common import digits_option, heavy, json_option, progress
from exactreg.cli.files import layout_options
from exactreg.cli.solved import print_solution
from exactreg.errors import InvalidInput
from exactreg.games.catalogue.hedge import hedge_regret
from exactreg.games.protocol import geometric
from exactreg.numbers.reading import looks_like_number, read_count
from exactreg.problem.files.matrices import read_matrix
from exactreg.problem.files.options import LayoutOptions


@click.command()
@click.argument("experts")
@click.option("--horizon", "-T", type=int, help="The number of rounds.")
@click.option("--stop", metavar="P", help="Or the chance of stopping before each round.")
@digits_option
@certificate_option()
@json_option
@heavy
@layout_options
def command(
    experts: str, horizon: int | None, stop: str | None, certificate: str | None, digits: int | None, as_json: bool,
    layout: LayoutOptions,
) -> None:  # fmt: skip
    """The minimax regret of weights over experts.

    EXPERTS is their number, for losses in {0, 1}; or a file with a row for each vector of losses that the adversary
    may pick, and a column for each expert.

    \b
      exactreg hedge 3 --horizon 100
      exactreg hedge vectors.csv --stop 1/5
    """
    if (horizon is None) == (stop is None):
        raise InvalidInput("give either the number of rounds with --horizon, or the chance of stopping with --stop")
    if stop is not None and certificate:
        raise InvalidInput("--certificate is for a fixed number of rounds, and not for --stop")
    is_count = looks_like_number(experts)
    given = read_count(experts, "the number of experts", 2) if is_count else read_matrix(experts, **layout).rows
    rounds = horizon if stop is None else geometric(stop)
    assert rounds is not None
    with progress():
        solution = hedge_regret(given, rounds, digits=digits)
    assert solution.game is not None
    print_solution({"game": str(solution.game.loss)}, "regret", solution, digits, as_json)
    certify(solution, certificate)
