"""The hybrid game where the learner can tell nature's state: the sequential game with a mean over the contexts.

Equal and mirrored columns add their mass, constant ones stay, and a symmetry must keep the law.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from exactreg.engine.arithmetic.log_sums import LogSums
from exactreg.engine.arithmetic.objects import Objects
from exactreg.engine.arithmetic.stochastic import MAX_DENOMINATOR, Averaged, MeanOfMeans, best_mean
from exactreg.engine.graphs.lattice import DEAD, Machine
from exactreg.engine.graphs.stochastic import Chances, StochasticExpertGraph, StochasticGraph
from exactreg.engine.graphs.symmetry import interchangeable, move_key
from exactreg.engine.sweep import Arithmetic
from exactreg.errors import NotRational, OverBudget, Undecided
from exactreg.games.compiled import graphs
from exactreg.games.compiled.additive import LossTable, exact_bits
from exactreg.games.compiled.logarithmic import LikelihoodTable
from exactreg.games.compiled.table import Plan, Table
from exactreg.games.schedule import Stochastic
from exactreg.games.sweeping import values_by_rounds_left
from exactreg.numbers.precision import MAX_EXACT_BITS, ends, working_precision
from exactreg.numbers.value import Value
from exactreg.problem.losses.scoring import Bounds

# Under a quadratic loss a round doubles a fraction's length, and a mean adds up the lengths of its terms.
_MOST_QUADRATIC_BITS, _MOST_QUADRATIC_ROUNDS = 2**14, 12
_MOST_RANKED_EXPERTS = 11  # the table of probabilities has 4^(experts - 1) entries
_MOST_RADICALS, _MOST_EXACT_EDGES = 64, 10**6  # for an exact form under log loss

Laws = Sequence[Sequence[fmpq]]


class Offers(NamedTuple):
    machine: Machine
    chances: Chances


def _offers(table: Table) -> Offers:
    schedule = table.schedule
    assert isinstance(schedule, Stochastic)
    alike, merge = table.loss.treats_labels_alike, table.reductions.merge_columns
    first: dict[Hashable, int] = {}
    twin = [first.setdefault(move_key(v, alike) if merge else m, m) for m, v in enumerate(table.vectors)]
    offers: list[list[tuple[int, int]]] = []
    laws = []
    for options in schedule.options:
        merged: list[dict[tuple[int, int], fmpq]] = []
        for option in options:
            merged.append(defaultdict(fmpq))
            for context, (mass, after) in option.items():
                merged[-1][twin[table.move_of[context]], after] += mass
        offers.append(sorted({offer for masses in merged for offer in masses}))
        laws.append(list(dict.fromkeys(tuple(masses[offer] for offer in offers[-1]) for masses in merged)))
    moves, following = np.array([offer for phase in offers for offer in phase], np.int64).reshape(-1, 2).T
    machine = Machine(
        np.cumsum([0, *map(len, offers)]), moves.copy(), following.repeat(table.labels).reshape(-1, table.labels)
    )
    return Offers(machine, Chances(laws, schedule.round_of))


def _symmetric_groups(table: Table, offers: Offers) -> list[list[int]] | None:
    """Hypotheses are interchangeable if they are so among the moves of each probability and next phase."""
    machine, chances = offers
    if not table.reductions.symmetry or table.horizon < 3:
        return None
    kinds: dict[Hashable, list[int]] = defaultdict(list)
    for phase, laws in enumerate(chances.laws):
        for place, masses in enumerate(zip(*laws), start=machine.first_offer[phase]):
            kinds[phase, machine.following[place, 0], masses].append(machine.offered[place])
    marks: list[tuple[int, ...]] = [()] * table.vectors.shape[2]
    for moves in set(map(tuple, kinds.values())):
        # Unless equal moves were merged, they could hide a difference in mass.
        if len({move_key(move, True) for move in table.vectors[list(moves)]}) < len(moves):
            return None
        for group in interchangeable(table.vectors[list(moves)], table.loss.treats_labels_alike):
            for h in group:
                marks[h] += (group[0],)
        if len(set(marks)) == len(marks):
            return None
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for h, mark in enumerate(marks):
        groups[mark].append(h)
    return list(groups.values())


def _mass_of_each_split(table: Table, offers: Offers) -> fmpq | None:
    """If the law is i.i.d., and the same for every column on which the hypotheses differ."""
    (_, offered, _), chances = offers
    if (
        len(chances.laws) > 1
        or chances.most_options > 1
        or not (table.reductions.merge_columns and table.reductions.drop_constant)
    ):
        return None
    masses = {mass for move, mass in zip(offered, chances.laws[0][0]) if not table.idle[move]}
    return masses.pop() if len(masses) == 1 and table.vectors.shape[2] <= _MOST_RANKED_EXPERTS else None


def experts(table: Table) -> Plan | None:
    if not isinstance(table, LossTable) or not (each := _mass_of_each_split(table, _offers(table))):
        return None
    if not (plan := graphs.experts(table, StochasticExpertGraph)):
        return None
    return plan._replace(
        arithmetic=partial(_mean_loss, table, StochasticExpertGraph.chances(table.codes.shape[1], each))
    )


def lattice(table: Table, most_edges: float = math.inf) -> Plan:
    assert isinstance(table.schedule, Stochastic)
    (vectors, shape, _), offers = table.lattice(), _offers(table)
    stationary = shape.stationary and table.schedule.endless
    shape = shape._replace(stationary=stationary, groups=_symmetric_groups(table, offers))
    graph = StochasticGraph(vectors, offers.machine, table.horizon, shape, most_edges)
    if isinstance(table, LikelihoodTable):
        return Plan("lattice", graph, vectors, partial(_geometric_mean, table, offers.chances))
    assert isinstance(table, LossTable)
    return Plan("lattice", graph, vectors, partial(_mean_loss, table, offers.chances))


def require_rational(table: Table) -> None:
    """Before any state is listed."""
    if isinstance(table, LikelihoodTable) or (table.loss.is_quadratic and table.horizon > _MOST_QUADRATIC_ROUNDS):
        raise NotRational
    assert isinstance(table, LossTable)
    growth = table.loss.growth(table.labels) * _offers(table).chances.denominator
    if not table.loss.is_quadratic and exact_bits(table.scale, table.horizon, growth) > MAX_EXACT_BITS:
        raise NotRational


def _mean_loss(table: LossTable, chances: Chances, bits: int | None) -> Arithmetic:
    if table.has_fair_labels and table.reductions.mean_of_two and MeanOfMeans.applies(chances, table.scale):
        return MeanOfMeans(chances, table.scale, table.horizon, bits)
    growth, is_quadratic = table.loss.growth(table.labels) * chances.denominator, table.loss.is_quadratic
    if chances.longest < MAX_DENOMINATOR and (kernel := table.kernel(growth, bits)):
        return Averaged(kernel, chances)
    is_short = bits and not is_quadratic and bits > exact_bits(table.scale, table.horizon, growth)
    fractions = table.fractions(None if is_short else bits)
    if is_quadratic:
        fractions.longest = _MOST_QUADRATIC_BITS
    return Averaged(fractions, chances, lambda laws, values: fractions.kept(best_mean(laws, values)))


def _best_likelihood(table: LikelihoodTable, coordinates: list[list[int]]) -> int:
    base = table.over_coprime_base[0]
    return max(math.prod(map(pow, base, row)) if row[0] != DEAD else 0 for row in coordinates)


def _geometric_mean(table: LikelihoodTable, chances: Chances, bits: int | None) -> Arithmetic:
    """The engine's value is the exponential of the regret, so the mean over the contexts is a geometric one."""
    bits = bits or 80
    if chances.longest < MAX_DENOMINATOR and bits < 400:
        sums = LogSums(table.over_coprime_base[0], table.highest_exponent, table.labels, table.horizon, bits)
        return Averaged(sums, chances)
    precision = bits + 2 * table.horizon.bit_length() + 32

    def total(values: list[arb], shifts: object) -> arb:
        with working_precision(precision):
            return sum(values, arb())

    def mean(laws: Laws, values: list[arb]) -> arb:
        if values[0].is_zero():
            return arb()
        with working_precision(precision):
            logs = [value.log() for value in values]
            return reduce(arb.max, (sum(map(arb.__mul__, logs, law), arb()) for law in laws)).exp()

    return Averaged(_Balls(lambda coordinates: arb(_best_likelihood(table, coordinates)), total), chances, mean)


class _Balls(Objects):
    def read(self, row: np.ndarray, left: int) -> Bounds:
        return ends(row[0])


def in_radicals(table: Table) -> Value | None:
    """Under log loss, the exact regret: if it has few radicals, or if nothing is left to chance."""
    if not (isinstance(table, LikelihoodTable) and table.is_rational and table.horizon) or all(table.idle):
        return None
    machine, chances = _offers(table)
    edges = int(np.diff(machine.first_offer).max()) * table.labels
    is_tangled = edges ** min(table.horizon - 1, 64) > _MOST_RADICALS or chances.denominator > 100
    if table.exact_bits() > MAX_EXACT_BITS or (chances.denominator > 1 and is_tangled):
        return None

    def mean(laws: Laws, values: list[Value]) -> Value:
        if values[0].fmpq == 0:
            return values[0]
        return max(math.prod((v ** Value(m) for m, v in zip(law, values) if m), start=Value(1)) for law in laws)

    rule = Objects(lambda rows: Value(_best_likelihood(table, rows)), lambda values, _: Value.sum(values))
    try:
        graph = lattice(table, _MOST_EXACT_EDGES).graph
        if graph.size(table.horizon) > 10_000:
            return None
        total = values_by_rounds_left(graph, Averaged(rule, chances, mean))[-1][0]
    except (OverBudget, Undecided):  # or a tie between two of nature's options
        return None
    return (total / Value(table.scale**table.horizon)).log()
