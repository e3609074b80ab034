"""Classes, losses and designs from text, as the command line and table files give them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from exactreg.errors import InvalidInput, brief, unknown
from exactreg.families import mixtures
from exactreg.families.entries import FAMILIES, families_named
from exactreg.numbers.reading import read_count
from exactreg.problem.classes.entries import CATALOGUE, classes_named, is_entry
from exactreg.problem.files.class_files import read_class
from exactreg.problem.files.matrices import read_matrix
from exactreg.problem.files.options import Layout, option, split_options
from exactreg.problem.files.storage import about_file, format_of, read_json
from exactreg.problem.losses import LOSSES, LossFunction, is_loss_name, read_loss
from exactreg.problem.losses.matrix import Loss


def classes_from(text: str | os.PathLike[str], layout: dict[str, Any] | None = None) -> Sequence[Any]:
    """The classes or families of an entry, or the class in a file; `layout` holds options of `read_class`."""
    path, options = split_options(os.fspath(text), layout)
    if isinstance(text, str) and not os.path.exists(path):
        name, _, rest = text.partition(":")
        if name == "mixtures" and rest:
            return list(map(mixtures, classes_from(os.path.expanduser(rest), layout)))
        if name in FAMILIES:
            return families_named(text, layout or {})
        if is_entry(text) and name not in CATALOGUE:
            raise unknown("class", name, [*CATALOGUE, *FAMILIES])
        if is_entry(text):
            return classes_named(text, options)
    return [read_class(path, **{**(layout or {}), **options})]


def loss_from(text: str) -> LossFunction:
    """A loss by its name, or the matrix in a file, with a row for each action and a column for each label.

    The command's options for tables are about its class, so this file has its own, as in "loss.csv,header=no".
    """
    if is_loss_name(text) and not os.path.exists(text):
        return read_loss(text)
    path, options = split_options(text)
    if text in LOSSES or not (Path(path).suffix or os.path.exists(path)):
        return read_loss(text)
    if format_of(path) == ".json":
        with about_file(path):
            return Loss(read_json(path))
    try:
        rows = read_matrix(path, **options).rows
    except InvalidInput as error:
        hint = f"; for a loss, an option follows the file, as in {option('loss', f'{path},header=no,names=yes')}"
        raise InvalidInput(str(error) + hint * any(option(name) in str(error) for name in Layout._fields)) from None
    with about_file(path):
        return Loss(rows)


def design_from(text: str, hypotheses: Any) -> list[int] | dict[int, int]:
    """From "0,1,1" or "dry,wet", or from counts such as "dry=10,wet=5"."""
    words = [word.strip() for word in text.split(",")] if text.strip() else []
    if not any("=" in word and word not in getattr(hypotheses, "contexts", ()) for word in words):
        return [_position(word, hypotheses) for word in words]
    counts: dict[int, int] = {}
    for word in words:
        name, sign, count = word.rpartition("=")
        if not sign:
            raise InvalidInput(f"give a count for every context of the design or for none: {brief(word)} has none")
        position = _position(name.strip(), hypotheses)
        counts[position] = counts.get(position, 0) + read_count(count, f"the count of {brief(name)}")
    return counts


def _position(word: str, hypotheses: Any) -> int:
    """A word is a name or a position; name:WORD and at:WORD say which."""
    if not hasattr(hypotheses, "contexts"):
        return hypotheses.position(word)
    kind, _, rest = word.partition(":")
    if word not in hypotheses.contexts and kind in ("name", "at"):
        return hypotheses.position(rest if kind == "name" else read_count(rest, "a position"))
    if not (word.isdecimal() and len(word) < 18):
        return hypotheses.position(word)
    if word not in hypotheses.contexts:
        return hypotheses.position(int(word))
    if int(word) < len(hypotheses.contexts) and int(word) != hypotheses.position(word):
        raise InvalidInput(
            f"{word} is both the name of one context and the position of another; write name:{word} or at:{word}"
        )
    return hypotheses.position(word)
