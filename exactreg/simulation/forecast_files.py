"""A user's table of forecasts and outcomes: a row for each round."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, Unpack

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.numbers.reading import read_count, read_number
from exactreg.problem.cells import read_probability
from exactreg.problem.files.framing import OVER_NAMES, find_column
from exactreg.problem.files.layout import Table, find_records, read_cells
from exactreg.problem.files.options import Columns, LayoutOptions, column_words, option, read_layout
from exactreg.problem.files.spelling import is_error, is_missing, is_number
from exactreg.problem.files.storage import FilePath, about_file
from exactreg.problem.finite_class import MAX_LABELS
from exactreg.resources import checkpoint
from exactreg.simulation.forecasts import SUM_TOLERANCE, TIE

_OUTCOMES = ("outcome", "label", "y", "result", "truth", "observed")
_NO_FORECASTS = {"date", "day", "time", "round", "t", *OVER_NAMES} - {"expert", "hypothesis"}
_PLAIN_PROBABILITY = re.compile(r"[01]|0?\.[0-9]+")


class ForecastTable(NamedTuple):
    """What `read_forecasts` found in a file. `play` takes its forecasts and its outcomes.

    Attributes
    ----------
    experts : list of str
        The heading of each expert's column, or of the first of its columns.
    forecasts : numpy.ndarray
        A row for each round and a column for each expert, with a third axis if each label has a column.
    outcomes : numpy.ndarray
        The label of each round, or 1/2 for a tie.
    outcome_name : str
        The heading of the outcomes.
    unused : list of str
        The headings of the other columns.
    notes : list of str
        What was left out or changed.

    Examples
    --------
    >>> table = xr.read_forecasts("examples/rain.csv")
    >>> len(xr.play("ewa", table.forecasts, table.outcomes, loss="square").hypothesis_losses)
    3
    """

    experts: list[str]
    forecasts: np.ndarray
    outcomes: np.ndarray
    outcome_name: str
    unused: list[str]
    notes: list[str]


def read_forecasts(
    path: FilePath,
    *,
    outcome: Columns = None,
    experts: Columns = None,
    labels: int | str | Sequence[str] | None = None,
    skip_incomplete: bool = False,
    skip_ties: bool = False,
    **layout: Unpack[LayoutOptions],
) -> ForecastTable:
    """Read a table of experts' forecasts and of outcomes, with a row for each round, for `play`.

    Columns are chosen by heading, or by number from 1.

    Parameters
    ----------
    path : str or Path
        A file in any format of table that `read_class` takes.
    outcome : str, int or list, optional
        The column of the outcomes, or a 0/1 column for each label. By default it is found by a heading such as
        "outcome", "label" or "y".
    experts : str, int or list, optional
        The columns of the forecasts. By default every other column of numbers, except a date or an index.
    labels : int, str or list of str, optional
        Their number or their names. With more than two, an expert has a column for each.
    skip_incomplete : bool
        Leave out the rounds that lack an outcome or a forecast. Last rounds with no outcome yet are always left out.
    skip_ties : bool
        Leave out the rounds that end in a tie, which is otherwise the outcome 1/2.
    **layout
        `header`, `names`, `totals`, `ignore`, `delimiter`, `decimal` and `sheet`, as for `read_class`.

    Returns
    -------
    ForecastTable
        With the arrays `forecasts` and `outcomes`, the names `experts` and `outcome_name`, the `unused` columns, and
        `notes` on what was left out or rescaled.

    Raises
    ------
    InvalidInput
        If the columns cannot be found, or a forecast or an outcome is missing or cannot be read.

    Examples
    --------
    >>> table = xr.read_forecasts("examples/rain.csv")
    >>> table.experts, table.outcomes[:2].tolist()
    (['model', 'almanac', 'neighbour'], [0, 1])
    """
    targets, sources = column_words(outcome), column_words(experts)
    count, names = _read_labels(labels, len(targets))
    with about_file(path):
        headings = [word.lower() for word in (*(targets or _OUTCOMES), *sources)]
        table = find_records(*read_cells(path, read_layout(layout)), headings)
        titles = table.header or [f"column {number}" for number in table.columns]
        results = [find_column(word, table.header or [], table.columns) for word in targets] or _outcome_column(titles)
        chosen = [find_column(word, table.header or [], table.columns) for word in sources] or [
            place
            for place, title in enumerate(titles)
            if place not in results and title.lower() not in _NO_FORECASTS and _has_numbers(table, place)
        ]
        if not chosen or set(results) & set(chosen):
            raise InvalidInput(
                f"there must be a column of forecasts besides the outcome; choose it with {option('experts')}"
            )
        if count > 2 and len(chosen) % count:
            raise InvalidInput(f"with {count} labels each expert has {count} columns, but there are {len(chosen)}")
        outcomes = _outcomes(table, results, count, names)
        played, notes = _rounds_played(table, outcomes, results, chosen, skip_incomplete, skip_ties)
        forecasts, rows = _forecasts(table, played, chosen), [table.row_numbers[t] for t in played]
        # Two labels need only one column an expert, but where the labels are spelled out, each may have its own.
        paired = (names or len(results) > 1) and not len(chosen) % 2 and _are_laws(forecasts.reshape(-1, 2)).all()
        width = count if count > 2 or paired else 1
        called = [titles[place] for place in chosen[::width]]
        if width > 1:
            forecasts = _rescaled(forecasts.reshape(len(played), -1, width), rows, called, notes)
        elif names or len(results) > 1:
            notes.append(f"each forecast is the probability of {names[1] if names else titles[results[1]]}")
    kept = outcomes[played]
    return ForecastTable(
        called,
        forecasts,
        kept if (kept == TIE).any() else kept.astype(int),
        ", ".join(titles[place] for place in results),
        [title for place, title in enumerate(titles) if place not in {*results, *chosen}] + table.left_out,
        notes,
    )


def _read_labels(labels: int | str | Sequence[str] | None, outcome_columns: int) -> tuple[int, tuple[str, ...]]:
    """How many there are, and their names if they have any."""
    words = column_words(labels)
    names = words if len(words) > 1 else ()
    count = len(names) or (read_count(words[0], "the number of labels", 2) if words else max(2, outcome_columns))
    if count > MAX_LABELS or len(set(map(str.lower, names))) < len(names):
        raise InvalidInput(f"the labels must all differ, and be at most {MAX_LABELS}")
    if outcome_columns > 1 and outcome_columns != count:
        raise InvalidInput(
            f"with {count} labels {option('outcome')} takes one column or {count}, not {outcome_columns}"
        )
    return count, names


def _outcome_column(titles: list[str]) -> list[int]:
    places = [place for place, title in enumerate(titles) if title.lower() in _OUTCOMES]
    if len(places) != 1:
        raise InvalidInput(f"say with {option('outcome')} which column holds the outcomes: {', '.join(titles[:24])}")
    return places


def _has_numbers(table: Table, place: int) -> bool:
    """An expert may say yes or no, but a column of Y and N is rather a remark."""
    cells = (str(row[place]) for row in table.body)
    return any(is_number(cell) or cell.strip().lower() in ("yes", "no") for cell in cells)


def _is_gap(cell: str) -> bool:
    return is_missing(cell) and (not is_error(cell) or cell.strip().upper() == "#N/A")


def _outcomes(table: Table, results: list[int], count: int, names: tuple[str, ...]) -> np.ndarray:
    """A label, a tie or nan for each row."""
    number, label_of = table.reader(read_number), {name.lower(): label for label, name in enumerate(names)}

    def of_cell(t: int, place: int) -> float:
        cell, where = table.body[t][place], table.where(t, place)
        if (word := cell.strip().lower()) in label_of:
            return label_of[word]
        if _is_gap(cell):
            return np.nan
        if count == 2 and word in ("tie", "draw"):
            return TIE
        if names or not (is_number(cell) or word in ("yes", "no")):
            known = f"none of {', '.join(names)}" if names else "no number"
            raise InvalidInput(
                f"{where} is {brief(word and cell)}, which is {known}; "
                f"name the labels as in {option('labels', 'H,D,A')}"
            )
        if (label := number(cell, where)) not in range(count) and not (count == 2 and label == TIE):
            raise InvalidInput(
                f"{where} is {cell.strip()}, but the labels are 0 to {count - 1}; see {option('labels')}"
            )
        return float(label)

    def of_columns(t: int) -> float:
        if all(_is_gap(table.body[t][place]) for place in results):
            return np.nan
        law = [number(table.body[t][place], table.where(t, place)) for place in results]
        if law == [Fraction(1, 2)] * 2:
            return TIE
        if sorted(law) != [0] * (count - 1) + [1] and any(law):
            raise InvalidInput(f"the outcomes in row {table.row_numbers[t]} must be one 1, and otherwise 0")
        return law.index(Fraction(1)) if any(law) else np.nan

    known: dict[tuple[str, ...], float] = {}
    outcomes = np.empty(len(table.body))
    for t, row in enumerate(table.body):
        if (cells := tuple(row[place] for place in results)) not in known:
            known[cells] = of_cell(t, results[0]) if len(results) == 1 else of_columns(t)
        outcomes[t] = known[cells]
    return outcomes


def _rounds_played(
    table: Table, outcomes: np.ndarray, results: list[int], chosen: list[int], skip_incomplete: bool, skip_ties: bool
) -> tuple[list[int], list[str]]:
    """The rounds that count, and notes on the others. Those after the last outcome are still to be played."""
    unknown = np.isnan(outcomes)
    if unknown.all():
        raise InvalidInput("no round has an outcome")
    end = int(np.flatnonzero(~unknown)[-1]) + 1
    gaps = set(filter(_is_gap, {row[place] for row in table.body[:end] for place in chosen if len(row[place]) < 8}))
    left_out: dict[str, list[int]] = {"incomplete": [], "tied": [], "not yet played": list(range(end, len(outcomes)))}
    played = []
    for t, row in enumerate(table.body[:end]):
        gap = results[0] if unknown[t] else next((x for x in chosen if row[x] in gaps), None) if gaps else None
        if gap is not None and not skip_incomplete:
            raise InvalidInput(
                f"{table.where(t, gap)} holds no {'outcome' if unknown[t] else 'forecast'}; "
                f"give {option('skip_incomplete', True)} to leave out such rounds"
            )
        if gap is not None or (skip_ties and outcomes[t] == TIE):
            left_out["tied" if gap is None else "incomplete"].append(t)
        else:
            played.append(t)
    if not played:
        raise InvalidInput("every round is left out")
    return played, [
        f"left out {_rounds([table.row_numbers[t] for t in rounds])}: {why}"
        for why, rounds in left_out.items()
        if rounds
    ]


def _rounds(rows: list[int]) -> str:
    return f"1 round (row {rows[0]})" if len(rows) == 1 else f"{len(rows)} rounds (the first in row {rows[0]})"


def _forecasts(table: Table, played: list[int], chosen: list[int]) -> np.ndarray:
    probability, forecasts = table.reader(read_probability), np.empty((len(played), len(chosen)))
    for done, t in enumerate(played):
        checkpoint("reading the table", done, len(played))
        row = table.body[t]
        try:
            forecasts[done] = [
                float(row[c] if _PLAIN_PROBABILITY.fullmatch(row[c]) else probability(row[c], table.where(t, c)))
                for c in chosen
            ]
        except InvalidInput as error:
            advice = f"if that column holds no forecasts, give {option('ignore')} or {option('experts')}"
            raise InvalidInput(f"{error}; {advice}") from None
    return forecasts


def _are_laws(laws: np.ndarray) -> np.ndarray:
    """Whether each adds up to 1 but for rounding to the places that it shows, which are taken to be two or more."""
    error = np.full(laws.shape[:-1], SUM_TOLERANCE)
    for places in range(7, 1, -1):
        error[(np.abs(laws.round(places) - laws) < 1e-12).all(axis=-1)] = laws.shape[-1] / 2 / 10**places
    sums = laws.sum(axis=-1)
    return (np.abs(sums - 1) <= np.maximum(error + 1e-12, SUM_TOLERANCE)) & (sums > 0)


def _rescaled(laws: np.ndarray, rows: list[int], experts: list[str], notes: list[str]) -> np.ndarray:
    sums = laws.sum(axis=2)
    for t, expert in np.argwhere(~_are_laws(laws))[:1]:
        raise InvalidInput(
            f"in row {rows[t]}, the {laws.shape[2]} probabilities from {brief(experts[expert])} on add up to "
            f"{sums[t, expert]:.9g}, which is further from 1 than rounding explains; "
            f"check {option('experts')}, or rescale them"
        )
    if (rounded := np.abs(sums - 1) > 1e-12).any():
        laws[rounded] /= sums[rounded][:, None]
        changed = [rows[t] for t in np.flatnonzero(rounded.any(axis=1))]
        notes.append(f"rescaled the rounded forecasts of {_rounds(changed)} to add up to 1")
    return laws
