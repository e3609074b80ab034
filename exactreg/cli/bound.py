"""exactreg bound: list, search, show and evaluate the monograph's bounds."""

from collections.abc import Sequence
from typing import Any

import click

from exactreg import bounds
from exactreg.bounds import Bound
from exactreg.bounds.entry import RELATION
from exactreg.cli.common import heavy, json_option, print_fields, print_json, progress
from exactreg.errors import InvalidInput, Undecided, brief
from exactreg.numbers.precision import DEFAULT_DIGITS, read_digits
from exactreg.numbers.printing import Rounding, decimal_text, shorten
from exactreg.numbers.value import Value

_KINDS = {
    "explicit": None,
    "rate": "a rate: its constants are not known, so its value bounds nothing",
    "false": "FALSE: the form printed in the monograph",
}
_OUTWARDS: dict[str, Rounding] = {"upper": "up", "lower": "down", "equal": "nearest"}


@click.command("bound")
@click.argument("words", nargs=-1, metavar="[NAME] [SYMBOL=NUMBER]...")
@click.option("--search", help="List the bounds that mention all of these words.")
@click.option("--side", type=click.Choice(list(RELATION)), help="Which bound of a source that has two.")
@click.option("--printed", is_flag=True, help="Use the false printed form, or list only the bounds that have one.")
@click.option("--optimize", is_flag=True, help="Choose the free parameter, such as eta or alpha.")
@click.option("--digits", type=int, default=DEFAULT_DIGITS, show_default=True, help="Significant digits to print.")
@click.option("--latex", is_flag=True, help="Print only LaTeX.")
@json_option
@heavy
def command(
    words: tuple[str, ...],
    search: str | None,
    side: str | None,
    printed: bool,
    optimize: bool,
    digits: int,
    latex: bool,
    as_json: bool,
) -> None:
    """List, search, show and evaluate the monograph's bounds.

    NAME is a bound's name or its source. A number may be a formula, which may use the other symbols.
    The decimal of an upper bound is rounded up, and that of a lower bound down.

    \b
    exactreg bound --search littlestone
    exactreg bound Theorem 5.5 d=2 R=1 L=1 T=100
    exactreg bound ewa_regret size=10 T=100 --optimize
    """
    read_digits(digits)
    name, symbols = _split(words)
    if name and search is not None:
        raise InvalidInput("give a NAME or --search, not both")
    if latex and as_json:
        raise InvalidInput("give --latex or --json, not both; the JSON holds the LaTeX too")
    if not name:
        if symbols or optimize or latex:
            raise InvalidInput("name a bound first, as in: exactreg bound finite_class_regret T=100 size=10")
        found = [b for b in bounds.search(search or "") if side in (None, b.side) and (b.printed or not printed)]
        return _list([b.printed if printed and b.printed else b for b in found], as_json)
    if not (symbols or optimize or latex or printed or side) and len({b.side for b in bounds.with_source(name)}) > 1:
        return _list(bounds.with_source(name), as_json)
    bound = _find(name, side, printed)
    with progress():
        result = _result(bound, symbols, optimize, digits) if symbols or optimize else {}
    if latex:
        click.echo(result.get("value_latex") or result.get("decimal") or bound.latex())
    elif as_json:
        print_json({**_summary(bound), "latex": bound.latex(), **result})
    else:
        print_fields(_result_fields(bound, result) if result else _fields(bound))


def _split(words: Sequence[str]) -> tuple[str, dict[str, str]]:
    symbols: dict[str, str] = {}
    for symbol, _, text in (word.partition("=") for word in words if "=" in word):
        if symbol.strip() in symbols:
            raise InvalidInput(f"{brief(symbol)} is given twice")
        symbols[symbol.strip()] = text
    return " ".join(word for word in words if "=" not in word), symbols


def _find(name: str, side: str | None, printed: bool) -> Bound:
    is_source = name not in bounds.names(false=True) and any(character.isdigit() for character in name[-2:])
    bound = bounds.from_source(name, side) if is_source else bounds.from_name(name)
    if side and bound.side not in (side, "equal"):
        raise InvalidInput(f"{bound.name} is on the side {bound.side!r}; leave out --side")
    if not printed or bound.is_false:
        return bound
    if bound.printed is None:
        raise InvalidInput(f"{bound.name} has no false printed form; `exactreg bound --printed` lists those that do")
    return bound.printed


def _kind(bound: Bound) -> str:
    return "false" if bound.is_false else "rate" if bound.is_rate else "explicit"


def _list(found: Sequence[Bound], as_json: bool) -> None:
    if as_json:
        return print_json({"bounds": [_summary(bound) for bound in found]})
    if not found:
        return click.echo("No bound matches.")
    rows = [(b.name, b.source, b.side, _kind(b), b.description) for b in found]
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def _summary(bound: Bound) -> dict[str, Any]:
    return {
        "name": bound.name,
        "source": bound.source,
        "side": bound.side,
        "kind": _kind(bound),
        "description": bound.description,
        "formula": bound.text,
        "symbols": bound.symbols,
        "conditions": bound.conditions,
        "assumptions": bound.assumptions or None,
        "note": bound.note or None,
        "losses": bound.losses,
        "claim": bound.claim,
        "tunable": bound.tunable,
        "printed": bound.printed and _summary(bound.printed),
    }


def _heading(bound: Bound) -> dict[str, Any]:
    return {
        "name": bound.name,
        "source": bound.source,
        "bounds": bound.description,
        "side": bound.side,
        "warning": _KINDS[_kind(bound)],
        "formula": bound.text,
    }


def _fields(bound: Bound) -> dict[str, Any]:
    related = [other.name for other in bounds.with_source(bound.source) if other is not bound]
    fields = {
        **_heading(bound),
        "latex": bound.latex(),
        "conditions": "; ".join(bound.conditions) or None,
        "assumes": bound.assumptions or None,
        "losses": ", ".join(bound.losses) or None,
        "claim": bound.claim,
        "free": bound.tunable,
        "note": bound.note or None,
        "see also": ", ".join(related) or None,
    }
    if printed := bound.printed:
        dropped = [condition for condition in bound.conditions if condition not in printed.conditions]
        fields["printed"] = f"FALSE: {printed.text} ({printed.side})" + "".join(f", without {c}" for c in dropped)
        fields["printed for"] = printed.description if printed.description != bound.description else None
        fields["printed latex"] = printed.latex() if printed.text != bound.text else None
        fields["why false"] = printed.note
    return fields


def _result(bound: Bound, symbols: dict[str, str], optimize: bool, digits: int) -> dict[str, Any]:
    result: dict[str, Any] = {}
    if optimize:
        best = bound.optimize(**symbols)
        value = best.value
        at = {"exact": best.at.text(), "decimal": best.at.decimal(digits), "closed_form": best.is_closed_form}
        result["parameter"] = {"name": best.parameter, **at}
    else:
        value = bound.evaluate(**symbols)
    if not isinstance(value, Value):
        from exactreg.numbers.typesetting import plain

        return {"exact": plain(value), "decimal": None, "rounding": None, "value_latex": bound.latex(value)}
    # A sum of radicals has as many terms as rounds: slow to build, and no help to read.
    written = value.is_exact and (value.fmpq is not None or "sum(" not in bound.text)
    exact = {"exact": value.text(), "value_latex": value.latex()} if written else {"exact": None, "value_latex": None}
    return {**result, **exact, **_decimal(value, digits, "nearest" if bound.is_rate else _OUTWARDS[bound.side])}


def _decimal(value: Value, digits: int, rounding: Rounding) -> dict[str, str]:
    """Rounded away from what it bounds, a bound stays one."""
    if rounding == "nearest" or value.is_infinite:
        return {"decimal": value.decimal(digits), "rounding": "nearest"}
    try:
        number = value.rounded(digits, rounding)
    except Undecided:  # it is too near a decimal to tell its side, and the end of its enclosure is a bound too
        number = value.outwards(digits)[rounding == "up"]
    is_short = value.fmpq is not None and value == number
    return {"decimal": value.decimal(digits) if is_short else decimal_text(number), "rounding": rounding}


def _result_fields(bound: Bound, result: dict[str, Any]) -> dict[str, Any]:
    fields = {**_heading(bound), "assumes": bound.assumptions or None, "note": bound.note or None}
    if at := result.get("parameter"):
        how = f"best: {shorten(at['exact'] or '')}" if at["closed_form"] else "found by search"
        fields[at["name"]] = f"{at['decimal']} ({how})"
    if result["decimal"] is None:
        fields["conditions"] = "; ".join(bound.conditions)
    numbers = {"exact": result["exact"] and shorten(result["exact"]), "decimal": result["decimal"]}
    is_outwards = result.get("rounding") in ("up", "down")
    return {**fields, **numbers, "rounding": f"outwards ({result['rounding']})" if is_outwards else None}
