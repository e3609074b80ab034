"""The expected worst-case regret under absolute loss with two labels and one known law, as a flow.

Let the learner allow itself a regret for each sequence of contexts, written as a sum of tolls on its steps. The least
that it must add to keep within these is the value of a sequential game, in which the adversary pays the toll of each
context that it shows. Fair labels are optimal there, as in every such game. So the dual adversary draws fair labels
and picks each context in view of them, but must show each sequence of contexts no more often than nature does.
That programme is several times smaller than the sequence form, and the tolls are its prices.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpq

from exactreg.engine.explore import Explorer, induct
from exactreg.engine.linear.folding import maximize_folded
from exactreg.engine.linear.programme import maximize
from exactreg.games.hidden.contexts.builder import require_sequences_fit
from exactreg.games.hidden.contexts.players import column_in_time
from exactreg.games.hidden.contexts.steps import Steps
from exactreg.games.schedule import Stochastic
from exactreg.numbers.reading import as_fraction
from exactreg.problem.cells import Cell
from exactreg.problem.learner import Learner, read_label
from exactreg.problem.losses import ABSOLUTE

ZERO, ONE = fmpq(0), fmpq(1)
_SETTLED = 0  # the kind of the states from which the regret cannot rise

Outcomes = dict[int, list[tuple[fmpq, int]]]  # by context and label: a payoff, and the next state
Kind = tuple[tuple[int, fmpq, int, int], ...]  # a context, the regret that a fair label adds, and the two next kinds
# A sequence of contexts: the row of its last step, nature's phase, its chance, and the row that supplies each kind.
_Visit = tuple[int, int, fmpq, tuple[tuple[int, int], ...]]


class _Branch(NamedTuple):
    """A context, after a sequence of contexts."""

    row: int  # which bounds its flow
    chance: fmpq  # of the sequence before it
    node: int


class _Node(NamedTuple):
    """A sequence of contexts, with the kinds of state that it can lead to."""

    kinds: list[int]
    branches: dict[int, _Branch]


class Flow:
    """A state is the cumulative losses and nature's phase. States with the same future are of one kind."""

    def __init__(self, steps: Steps, schedule: Stochastic, fold: bool) -> None:
        require_sequences_fit(schedule)
        self.hypotheses, self.outcomes = steps.hypotheses, _outcomes(steps, schedule)
        numbers: dict[Kind, int] = {(): _SETTLED}

        def kind(outcomes: Outcomes, later: list[int]) -> int:
            moves = (
                (x, (1 + a + b) / 2, min(later[i], later[j]), max(later[i], later[j]))
                for x, ((a, i), (b, j)) in outcomes.items()
            )
            return numbers.setdefault(tuple(move for move in moves if any(move[1:])), len(numbers))

        self.kind_of = induct(self.outcomes, kind, "merging the states of the game")
        self._kinds = list(numbers)
        self.tree: list[_Node] = []
        optimum = (maximize_folded if fold else maximize)(*self._programme(schedule))
        self.value, self._prices = optimum.value, optimum.dual

    def _programme(self, schedule: Stochastic) -> tuple[list[fmpq], list[dict[int, fmpq]], list[fmpq]]:
        """A variable is the chance of a kind and a next context, given the contexts so far."""
        gains, rows, upper = list[fmpq](), [dict[int, fmpq]()], [ONE]
        start: _Visit = (0, 0, ONE, ((self.kind_of[0], 0),))
        walk = Explorer(start, "listing the contexts", state_bytes=10_000)
        for _, (_, phase, chance, supplies) in walk.until(schedule.horizon):
            self.tree.append(_Node([kind for kind, _ in supplies], branches := {}))
            moves = defaultdict(list)
            for kind, supply in supplies:
                for x, *move in self._kinds[kind]:
                    moves[x].append((supply, *move))
            for x, own in moves.items():
                (mass, following), row, later = schedule.options[phase][0][x], len(rows), dict[int, int]()
                rows.append(dict.fromkeys(range(len(gains), len(gains) + len(own)), ONE))
                for variable, (supply, gain, *kinds) in enumerate(own, len(gains)):
                    gains.append(chance * gain)
                    rows[supply][variable] = ONE
                    for kind in filter(None, kinds):
                        if later.setdefault(kind, len(rows)) == len(rows):
                            rows.append({})
                        rows[later[kind]][variable] = -kinds.count(kind) / (2 * mass)
                upper += [mass, *[ZERO] * len(later)]
                node = walk.number((row, following, chance * mass, tuple(later.items())))
                branches[x] = _Branch(row, chance, node)
        self.tree += [_Node([], {})] * len(walk.frontier)
        return gains, rows, upper

    @cached_property
    def values(self) -> list[dict[int, fmpq]]:
        """By node and kind, the value of the game with tolls, which the adversary may also end when it likes."""

        def value(kind: int, branches: dict[int, _Branch], later: list[dict[int, fmpq]]) -> fmpq:
            best = ZERO
            for x, gain, *kinds in self._kinds[kind]:
                row, chance, node = branches[x]
                mean = sum((later[node].get(kind, ZERO) for kind in kinds), ZERO) / 2
                best = max(best, gain + mean - self._prices[row] / chance)
            return best

        def of_node(node: _Node, later: list[dict[int, fmpq]]) -> dict[int, fmpq]:
            return {kind: value(kind, node.branches, later) for kind in node.kinds}

        return induct(self.tree, of_node, "finding the learner")


def _outcomes(steps: Steps, schedule: Stochastic) -> list[Outcomes]:
    walk, outcomes = Explorer((steps.start, 0), "listing the states of the game"), list[Outcomes]()
    for t, (relative, phase) in walk.until(schedule.horizon):
        outcomes.append({})
        for x, (_, following) in schedule.options[phase][0].items():
            by_label = steps.out_of(relative, x, schedule.horizon - t).values()
            outcomes[-1][x] = [(payoff, walk.number((after, following))) for payoff, after in by_label]
    return outcomes + [{}] * len(walk.frontier)


@dataclass(frozen=True, repr=False)
class TollLearner(Learner):
    """Plays the game with tolls. Off the tree the regret cannot rise, and a leader is followed."""

    flow: Flow
    left: int
    state: int | None = 0  # None after a context that nature never shows
    node: int | None = 0

    def _round(self, context: Any) -> tuple[int, list[tuple[fmpq, int]] | None, int | None]:
        x = column_in_time(self.flow.hypotheses, context, self.left)
        branch = None if self.node is None else self.flow.tree[self.node].branches.get(x)
        return x, None if self.state is None else self.flow.outcomes[self.state].get(x), branch and branch.node

    def predict(self, context: Any) -> Cell:
        x, outcomes, node = self._round(context)
        if outcomes is None:
            return self.flow.hypotheses.rows[0][x]
        values = {} if node is None else self.flow.values[node]
        following = [payoff + values.get(self.flow.kind_of[state], ZERO) for payoff, state in outcomes]
        return as_fraction(ABSOLUTE.solve_round(following).prediction[1])

    def after(self, context: Any, label: int) -> TollLearner:
        (_, outcomes, node), seen = self._round(context), read_label(label, 2)
        return TollLearner(self.flow, self.left - 1, outcomes[seen][1] if outcomes else None, node)

    def __repr__(self) -> str:
        return f"<optimal learner with {self.left} rounds left>"
