"""Shtarkov sums of any Markov chain from any history, over types: the counts of each state and next symbol.

A state that repeats one symbol has a loop. Only the paths without loops are listed, whose types have a dimension less
for each symbol. The loops are then put back, one state at a time, so that types which differ only elsewhere merge.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import arb, fmpq, fmpz

from exactreg.engine.sums.series import sum_of_fractions
from exactreg.resources import checkpoint, reserve

Counts = Mapping[tuple[int, int], int]
Visits = tuple[int, ...]  # how often each state is left, in rising order
Weight: TypeAlias = fmpz | arb


class _Looping(NamedTuple):
    """A state whose loops are still to be put back."""

    seen: int  # its loops in the history
    stays: int  # how often the path without loops is there
    visits: int


_ABSENT = _Looping(0, 0, 0)
Group = tuple[tuple[_Looping, ...], Visits, int]  # with the visits of the other states, and the rounds left for loops


def _types_without_loops(symbols: int, states: int, state: int, rounds: int) -> Iterator[tuple[Counts, int, int, int]]:
    """The types of the paths of at most so many rounds, each with its last state, length and number of paths."""
    # A type is one integer, with a field for each transition that has occurred.
    width, totals = rounds.bit_length(), [1]
    units: dict[tuple[int, int], int] = {}
    layer: dict[int, dict[int, int]] = {state: {0: 1}}
    yield {}, state, 0, 1
    for done in range(1, rounds + 1):
        # The number of types grows as a power of the length, which is guessed on the low side.
        degree = math.log(totals[-1] / totals[done // 2]) / math.log(2.1) if done > 8 else 0
        foreseen = totals[-1] * math.exp(min(600, degree * math.log(rounds / done)))
        foreseen = max(foreseen, totals[-1] + symbols * sum(map(len, layer.values())))
        held = 400 + width * (rounds + len(units)) // 8
        reserve(foreseen * held, "listing the types of the chain", "take fewer rounds or symbols, or a lower order")
        following: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        for source, types in layer.items():
            for symbol in range(symbols):
                checkpoint("listing the types", done, rounds)
                if (target := (source * symbols + symbol) % states) != source:
                    unit, reached = units.setdefault((source, symbol), 1 << width * len(units)), following[target]
                    for key, ways in types.items():
                        reached[key + unit] += ways
        layer, transitions = following, list(units)
        totals.append(totals[-1] + sum(map(len, layer.values())))
        for last, types in layer.items():
            for key, ways in types.items():
                counts = {}
                while key:
                    field = (key.bit_length() - 1) // width
                    counts[transitions[field]] = count = key >> field * width
                    key -= count << field * width
                yield counts, last, done, ways


def sum_over_paths(symbols: int, states: int, seen: Counts, state: int, rounds: int, exact: bool) -> fmpq | arb:
    """The sum of the best likelihoods of all the ways to go on from a state, after the counts seen."""
    number = fmpz if exact else arb
    power: Callable[[int], Weight] = cache(lambda count: number(count) ** count)
    spacing = (states - 1) // (symbols - 1)  # symbol y loops at the state y * spacing
    groups: dict[int, dict[Group, Weight]] = defaultdict(lambda: defaultdict(int))  # by the number of looping states
    for done, (counts, last, length, ways) in enumerate(_types_without_loops(symbols, states, state, rounds)):
        if done % 256 == 0:
            checkpoint("listing the types", length, rounds)
        stays: dict[int, int] = {}
        if length < rounds:
            for (source, _), count in (*counts.items(), ((last, 0), 1)):
                if source % spacing == 0:
                    stays[source] = stays.get(source, 0) + count
            if not stays:
                continue
        loops, weight = {(source, source // spacing) for source in stays}, number(ways)
        visits: dict[int, int] = defaultdict(int)
        for transition in counts.keys() | seen.keys():
            count = counts.get(transition, 0) + seen.get(transition, 0)
            visits[transition[0]] += count
            if transition not in loops:
                weight *= power(count)
        looping = sorted(_Looping(seen.get(loop, 0), stays[loop[0]], visits.pop(loop[0], 0)) for loop in loops)
        looping += [_ABSENT] * (2 - len(looping))
        groups[len(looping)][tuple(looping), tuple(sorted(visits.values())), rounds - length] += weight

    @lru_cache(4 if states == 2 else None)  # whose rows are long, and are needed in turn
    def row(before: int, stays: int) -> np.ndarray:
        """For each k, the ways to share k loops among the stays, times the loops' factor in the likelihood."""
        steps = range(1, rounds + 1 - max(0, 2 * stays - 2))
        shares = accumulate(steps, lambda ways, k: ways * (k + stays - 1) / k, initial=number(1))
        return np.array([ways * power(before + k) for k, ways in enumerate(shares)], object)

    by_visits = _with_loops(groups, row)
    if exact:
        return sum_of_fractions([(total, [(n, n) for n in visits if n]) for visits, total in by_visits.items()])
    return sum((total / math.prod(map(power, visits)) for visits, total in by_visits.items()), arb(0))


def _with_loops(groups: dict[int, dict[Group, Weight]], row: Callable[[int, int], np.ndarray]) -> dict[Visits, Weight]:
    """The numerators of the likelihoods, added up over the paths that have the same visits."""
    for size in range(max(groups), 2, -1):
        for ((first, *looping), others, left), weight in groups.pop(size).items():
            checkpoint("adding up the types")
            for loops, factor in enumerate(row(first.seen, first.stays)[: left + 1]):
                visits = tuple(sorted((*others, first.visits + loops)))
                groups[size - 1][tuple(looping), visits, left - loops] += weight * factor
    # The last two states share the rounds that are left, so one array holds all the ways, by the visits of the first.
    arrays: dict[tuple[Visits, int], np.ndarray] = {}
    for done, (((first, second), others, left), weight) in enumerate(groups[2].items()):
        checkpoint("adding up the types", done, len(groups[2]))
        if (key := (others, first.visits + second.visits + left)) not in arrays:
            arrays[key] = np.zeros(key[1] + 1, object)
        least = 0 if second.stays else left
        both = row(first.seen, first.stays)[least : left + 1] * row(second.seen, second.stays)[left - least :: -1]
        arrays[key][first.visits + least : first.visits + left + 1] += both * weight
    by_visits: dict[Visits, Weight] = defaultdict(int)
    for (others, together), array in arrays.items():
        checkpoint("adding up the types")
        for own, total in enumerate(array):
            if type(total) is not int:  # as are the places that nothing reached
                by_visits[tuple(sorted((*others, own, together - own)))] += total
    return by_visits
