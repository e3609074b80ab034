"""exactreg guess"""

from collections.abc import Sequence

import click

from exactreg.claims.asymptotics import Asymptotics, guess_asymptotics
from exactreg.claims.recurrences import guess_recurrence, rational_horizons
from exactreg.cli.common import TOO_LARGE_OR_UNDECIDED, heavy, json_option, print_json, progress
from exactreg.cli.sweeping import study_options
from exactreg.errors import InvalidInput, TooLarge
from exactreg.numbers.value import Value
from exactreg.studies.study import Study
from exactreg.tables.cells import TOO_LARGE, Row
from exactreg.tables.columns import read_columns
from exactreg.tables.table import Presentation, tabulate


@click.command()
@click.argument("formula")
@json_option
@heavy
@study_options
def command(formula: str, as_json: bool, study: Study, cache: bool, cluster: str | None) -> None:
    """Conjecture a recurrence, a closed form and the asymptotics of a formula. The status is 3 if none is found.

    \b
      exactreg guess regret --classes experts:2 --horizons 1..30 --loss absolute
      exactreg guess regret --classes experts:3 --horizons '2..60 by 2' --loss absolute
    """
    with progress():
        rows = tabulate(study, read_columns(formula), Presentation(), cache=cache, cluster=cluster).rows
        values = _by_horizon(rows)
        growth = guess_asymptotics(values)
        found = guess_recurrence(values) if rational_horizons(values) else None
    if as_json:
        print_json(
            {
                "status": "conjecture" if found or growth else "none found",
                "recurrence": f"{found.recurrence.lhs} = 0" if found and found.recurrence is not None else None,
                "closed_form": _text(found.closed_form) if found else None,
                "initial_values": {T: value.text() for T, value in found.initial_values.items()} if found else {},
                "confirmed_on": list(found.confirmed) if found else [],
                "asymptotics": _growth_json(growth),
            }
        )
    else:
        click.echo("a recurrence is sought only for fractions at evenly spaced horizons" if found is None else found)
        click.echo(f"\n{growth}")
    click.get_current_context().exit(0 if found or growth else TOO_LARGE_OR_UNDECIDED)


def _by_horizon(rows: Sequence[Row]) -> dict[int, Value]:
    values = {}
    for row in rows:
        (cell,) = row.cells
        if cell.mark:
            raise (TooLarge if cell.mark == TOO_LARGE else InvalidInput)(f"at T = {row.horizon}: {cell.reason}")
        if row.horizon is None or row.horizon in values or not isinstance(cell.value, Value):
            raise InvalidInput("a guess needs one class, one value of each parameter, and horizons such as 1..30")
        values[row.horizon] = cell.value
    return dict(sorted(values.items()))


def _text(expression: object) -> str | None:
    return None if expression is None else str(expression)


def _growth_json(growth: Asymptotics) -> dict[str, object] | None:
    if growth.leading is None:
        return None
    return {
        "exponent": str(growth.exponent),
        "logarithmic": growth.is_logarithmic,
        "constant": growth.leading.decimal,
        "closed_form": _text(growth.closed_form),
        "expansion": str(growth.expansion),
    }
