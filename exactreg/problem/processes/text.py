"""Processes as the command line and table files write them."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from exactreg.errors import InvalidInput, brief, unknown
from exactreg.problem.processes.catalogue import (
    adversarial,
    changing,
    explicit,
    iid,
    markov,
    product,
    selection,
    smooth,
    unknown_iid,
    unknown_laws,
)
from exactreg.problem.processes.kinds import OneOf, Process, ProcessLike


def _context_in(word: str) -> int | str:
    """Digits are a position, and name:WORD is always a name."""
    word = word.strip()
    return int(word) if word.isdecimal() and len(word) < 18 else word.removeprefix("name:")


def _separated(text: str, count: int) -> list[str]:
    """At most so many arguments. The colon of name:WORD separates none."""
    return re.split(r"(?<!\bname):", text, maxsplit=count - 1) if count > 1 else [text]


def _by_key(entries: list[str], key: Callable[[str], Any]) -> dict[Any, str]:
    law = {key(name): mass for name, sign, mass in (entry.rpartition("=") for entry in entries) if sign}
    if len(law) < len(entries):
        raise InvalidInput(f"each entry needs a name of its own, '=' and a probability, unlike in {brief(entries)}")
    return law


def _law_in(text: str) -> Any:
    return _by_key(text.split(","), _context_in) if "=" in text else text.split(",") if text != "uniform" else text


def _laws_in(text: str) -> list[Any]:
    return [_law_in(part.strip()) for part in text.split(";")]


FORMS: dict[str, Callable[..., Process]] = {
    "uniform": iid,
    "iid:LAW": lambda law: iid(_law_in(law)),
    "unknown-iid": unknown_iid,
    "product:LAW;LAW;...": lambda laws: product(_laws_in(laws)),
    "markov:LAW:ROW;ROW;...": lambda initial, rows: markov(_law_in(initial), _laws_in(rows)),
    "explicit:SEQUENCE=P;...": lambda law: explicit(
        _by_key(law.split(";"), lambda sequence: tuple(map(_context_in, sequence.split(","))))
    ),
    "smooth:SIGMA:LAW[;LAW...]": lambda sigma, laws: smooth(_laws_in(laws) if ";" in laws else _law_in(laws), sigma),
    "selection:K:LAW": lambda draws, law: selection(_law_in(law), draws),
    "unknown-laws:K[,SIGMA[,GRID]]": lambda numbers: unknown_laws(*numbers.split(",", 2)),
    "hindsight-laws:K[,SIGMA[,GRID]]": lambda numbers: unknown_laws(*numbers.split(",", 2), in_hindsight=True),
    "changing:K:LAW;LAW;...": lambda changes, laws: changing(_laws_in(laws), changes),
    "adversarial": adversarial,
}


@cache
def process_named(text: str) -> Process:
    """A process as the command line writes it. " or " joins the members of `one_of`.

    >>> from exactreg.problem.processes.text import process_named
    >>> process_named("iid:dry=1/4,wet=3/4 or smooth:1/2:uniform")
    iid:dry=1/4,wet=3/4 or smooth:1/2:uniform
    """
    if " or " in text:
        return one_of(text.split(" or "))
    forms = {form.partition(":")[0]: form for form in FORMS}
    kind, colon, rest = text.strip().partition(":")
    if kind not in forms:
        raise unknown("process", kind, forms)
    wanted = forms[kind].count(":")
    arguments = [part.strip() for part in _separated(rest, wanted)] if colon else []
    if len(arguments) != wanted:
        raise InvalidInput(f"this process is written {forms[kind]}, not {brief(text)}")
    return FORMS[forms[kind]](*arguments)


def one_of(processes: Iterable[ProcessLike]) -> Process:
    """Nature picks one of the processes before the game, and the learner is not told which.

    Parameters
    ----------
    processes : list of Process or str
        The candidates.

    Returns
    -------
    Process

    Raises
    ------
    InvalidInput
        If the list is empty, or an entry is no process.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (7.1).

    Examples
    --------
    >>> xr.processes.one_of([xr.processes.iid([1, 0]), "uniform"])
    iid:1,0 or iid:uniform
    """
    listed = isinstance(processes, Iterable) and not isinstance(processes, str)
    if not (members := tuple(dict.fromkeys(map(read_process, processes))) if listed else ()):
        raise InvalidInput(f"one_of needs a list of at least one process, not {brief(processes)}")
    return members[0] if len(members) == 1 else OneOf(members)


def read_process(process: ProcessLike) -> Process:
    """The process that a text describes, as the command line writes it.

    Parameters
    ----------
    process : Process or str
        Text such as "uniform", "iid:1/4,3/4" or "smooth:1/2:uniform". A process is returned as it is.

    Returns
    -------
    Process

    Raises
    ------
    InvalidInput
        If the text describes no process.

    Examples
    --------
    >>> xr.processes.read_process("iid:0.25,0.75")
    iid:1/4,3/4
    """
    if isinstance(process, str):
        return process_named(process)
    if not isinstance(process, Process):
        raise InvalidInput(f"{brief(process)} is no process; build one with xr.processes, as in iid([0.5, 0.5])")
    return process
