"""exactreg strategy"""

import click

from exactreg import learners
from exactreg.adversaries import by_rank
from exactreg.cli.common import digits_option, heavy, json_option, print_fields, print_json, progress
from exactreg.cli.inputs import class_argument, loss_of, loss_option
from exactreg.cli.reading import design_option, horizon_option, required, solved, texts, value_json
from exactreg.errors import InvalidInput
from exactreg.evaluation.forced import forced_regret
from exactreg.games.positions.deviation import Deviation
from exactreg.games.positions.summary import Summary
from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.sequential_class import require_playable

_LEARNERS = {
    "ewa": lambda hypotheses, loss: learners.ewa(hypotheses, loss=loss),
    "bayes": lambda hypotheses, loss: learners.bayes(hypotheses),
    "erm": lambda hypotheses, loss: learners.erm(hypotheses, loss=loss),
}


@click.command()
@horizon_option
@loss_option
@design_option
@click.option("--ranks", help="Try the adversary at which these ranks advise together, with fair labels: 1,3.")
@click.option("--deviation", is_flag=True, help="With --ranks, also solve the game and find its first deviation.")
@click.option("--learner", type=click.Choice(list(_LEARNERS)), help="Find the first deviation of this learner.")
@digits_option
@json_option
@heavy
@class_argument
def command(
    hypotheses: FiniteClass,
    horizon: int | None,
    loss: str | None,
    design: str | None,
    ranks: str | None,
    deviation: bool,
    learner: str | None,
    digits: int | None,
    as_json: bool,
) -> None:
    """Summarise the optimal strategy, or try another.

    By default it prints in how many states each move is optimal. A deviation is a position at which a player does
    not play optimally. Rank 1 has the least cumulative loss. CLASS is a finite class, as for `exactreg regret`.

    \b
      exactreg strategy experts:4 --horizon 10 --loss absolute
      exactreg strategy experts:5 --horizon 350 --loss absolute --ranks 1,3
      exactreg strategy experts:5 --horizon 5 --loss absolute --ranks 1,3,5 --deviation
    """
    if ranks is not None and (learner or design is not None):
        raise InvalidInput("--ranks chooses the contexts itself, so it takes no --learner and no --design")
    if deviation and ranks is None and not learner:
        raise InvalidInput("--deviation needs a player: --ranks or --learner")
    values: dict[str, Value] = {}
    found = summary = None
    with progress():
        player = by_rank(ranks.split(",")) if ranks is not None else None  # type: ignore[arg-type]
        if player:
            values["forces"] = forced_regret(
                player, hypotheses, required(horizon), loss=loss_of(loss), digits=digits
            ).value
        if deviation or not player:
            require_playable(hypotheses)
            values["regret"] = (solution := solved(hypotheses, horizon, loss, design, digits)).value
            if player or learner:
                found = solution.first_deviation(player or _LEARNERS[str(learner)](hypotheses, loss_of(loss)))
            else:
                summary = solution.summary()
    is_followed = bool(deviation or learner)
    if as_json:
        content: dict[str, object] = {name: value_json(value, digits) for name, value in values.items()}
        content |= {"deviation": found and _deviation_json(found, digits)} if is_followed else {}
        print_json(content | (_summary_json(summary) if summary else {}))
        return
    fields = {
        name: f"{value} = {value.decimal(digits or 8)}" if value.is_exact else value for name, value in values.items()
    }
    print_fields({**fields, "deviation": (found or "none") if is_followed else None})
    if summary:
        click.echo(f"\n{summary}")


def _deviation_json(found: Deviation, digits: int | None) -> dict[str, object]:
    return {
        "history": found.history,
        "losses": texts(found.losses),
        "rounds_left": found.rounds_left,
        "context": found.context,
        "played": texts(found.played),
        "value": value_json(found.value, digits),
        "best": texts(found.best) if found.player == "learner" else found.best,
        "best_value": value_json(found.best_value, digits),
    }


def _summary_json(summary: Summary) -> dict[str, object]:
    kind = "ranks" if summary.by_ranks else "context"
    moves = [{kind: move, **counts._asdict()} for move, counts in summary.moves.items()]
    return {"states": summary.states, "moves": moves, "always_optimal": summary.always_optimal}
