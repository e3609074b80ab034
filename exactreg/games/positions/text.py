"""Positions in words."""

from collections.abc import Sequence

from exactreg.problem.wording import counted


def plain_text(thing: object) -> str:
    """Numbers, and tuples of them, without the names of their types."""
    if type(thing) is dict:
        return "{" + ", ".join(f"{x}: {p}" for x, p in thing.items()) + "}"
    return f"({', '.join(map(plain_text, thing))})" if type(thing) is tuple else str(thing)


def place_text(losses: object, state: object, left: int | None) -> str:
    where = f"the state {plain_text(state)}" if losses is None else f"the losses {plain_text(losses)}"
    return where if left is None else f"{where} with {counted(left, 'round')} left"


def text_table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(head, *rows)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in (head, *rows))
