"""Moves that are alike, and hypotheses that are."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from exactreg.engine.graphs.automorphisms import automorphisms
from exactreg.engine.graphs.symmetry import distinct_moves, interchangeable, move_key
from exactreg.errors import Undecided
from exactreg.games.compiled.table import Table

# With fewer histories than these, the search takes longer than the game.
_HISTORIES_FOR_SYMMETRY, _HISTORIES_FOR_RENAMINGS = 1000, 50_000

Symmetries = tuple[list[list[int]] | None, np.ndarray | None]
_found: WeakKeyDictionary[Table, tuple[list[int], Symmetries]] = WeakKeyDictionary()  # to choose a method, then for it


def needed_moves(table: Table, keep_idle: bool = False) -> list[int]:
    """In a free game, one of each set of moves that are equal, or equal but for the names of their labels."""
    moves: Iterable[int] = range(len(table.move_of))
    if table.reductions.merge_columns:
        confirm = None if table.is_rational else partial(_are_exactly_alike, table)
        moves = distinct_moves(table.vectors, table.loss.treats_labels_alike, confirm)
    return [move for move in moves if keep_idle or not table.idle[move]]


def _are_exactly_alike(table: Table, first: int, second: int) -> bool:
    """Rounding may make columns equal, and a game on just one of them would know nothing of that error."""
    palette, codes = table.exact_cells
    pairs = set(zip(codes[first].tolist(), codes[second].tolist()))
    if all(a == b for a, b in pairs):
        return True
    may_mirror = table.hypotheses.labels == 2 and table.loss.treats_labels_alike
    try:
        return may_mirror and all(palette[a] + palette[b] == 1 for a, b in pairs)
    except Undecided:
        return False


def rounds_by_move(table: Table, contexts: Iterable[int]) -> Counter[int]:
    """For a sum over types. Renaming the labels of a round does not change it, so mirrored columns count as one."""
    first: dict[Hashable, int] = {}
    rounds: Counter[int] = Counter()
    for context, count in Counter(contexts).items():
        move = table.move_of[context]
        key = move_key(table.vectors[move], any_label_order=True) if table.reductions.merge_columns else move
        rounds[first.setdefault(key, move)] += count
    return rounds


def symmetries(table: Table, moves: list[int]) -> Symmetries:
    """The interchangeable hypotheses, and the further renamings that map the moves of a free game onto themselves."""
    edges, alike, switches = len(moves) * table.labels, table.loss.treats_labels_alike, table.reductions
    # A count that is cut short is still beyond both thresholds.
    histories = math.inf if switches.eager else math.comb(table.horizon + edges, min(edges, table.horizon, 20))
    if not (table.is_free and switches.symmetry) or histories < _HISTORIES_FOR_SYMMETRY:
        return None, None
    if table not in _found or _found[table][0] != moves:
        groups = interchangeable(vectors := table.vectors[moves], alike)
        is_long = switches.renamings and len(groups) > 1 and histories >= _HISTORIES_FOR_RENAMINGS
        _found[table] = moves, (groups, automorphisms(vectors, alike, groups) if is_long else None)
    return _found[table][1]
