"""The game with noisy labels as one linear programme over all histories, up to symmetry.

The learner's variables are its probabilities of predicting each label. For each truth and history a variable bounds
what the adversary can still gain, with a row for each context and each extreme law of the noise.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq

from exactreg.engine.linear.programme import maximize, reserve_programme
from exactreg.games.noisy.moves import Move, NoisyGame, Order
from exactreg.resources import checkpoint

ZERO, ONE = fmpq(0), fmpq(1)
SETTLED = -1

History = tuple[tuple[int, int], ...]  # of (move, observation)
# For each truth, how many more mistakes are allowed; SETTLED if too many were made, or too many cannot be any more.
Memory = tuple[int, ...]


@dataclass(eq=False)
class Node:
    history: History
    gains: dict[int, int]  # the variable of each truth that is still possible
    memories: dict[Memory, int] = field(default_factory=dict)  # the variable of the probability of each
    choices: dict[tuple[int, Memory], dict[int, int]] = field(default_factory=dict)  # by move, a variable per block
    children: dict[tuple[int, int], tuple[Node, Order]] = field(default_factory=dict)


class TreeSolution:
    """The least worst-case mean of the mistakes or, with `allowed`, probability of making more than that.

    For the second the learner remembers its own mistakes against each truth, which the adversary does not see.
    """

    def __init__(self, game: NoisyGame, allowed: int | None = None) -> None:
        self.game, self.allowed = game, allowed
        self._rows: list[Mapping[int, fmpq]] = []
        self._upper: list[fmpq] = []
        self._equalities: set[int] = set()
        self._variables, self._entries = 1, 0  # variable 0 is the value
        self._arranged: Any = (
            (lambda rounds: tuple(sorted(rounds))) if allowed is None and game.counts_suffice else tuple
        )
        self._actions = [
            (order, [game.translated(move.context, order) for move in game.moves]) for order in game.symmetries
        ]
        root = self._new_node((), range(game.size))
        for variable in root.gains.values():
            self._row({variable: ONE, 0: -ONE}, ZERO)
        memory = () if allowed is None else (allowed if allowed < game.horizon else SETTLED,) * game.size
        if allowed is not None:
            self._row({self._memory_variable(root, memory): ONE}, ONE, equal=True)
        self._write_from(root)
        optimum = maximize([-ONE] + [ZERO] * (self._variables - 1), self._rows, self._upper, self._equalities)
        self.value, self.prior, self._primal = -optimum.value, game.prior(optimum.dual[: game.size]), optimum.primal
        self.start = root, memory
        del self._rows, self._upper, self._arranged

    def _write_from(self, root: Node) -> None:
        level, horizon = [root], self.game.horizon
        for played in range(horizon):
            following: dict[Any, Node] = {}
            before = self._entries
            for done, node in enumerate(level, start=1):
                checkpoint(f"writing down round {played + 1}", done, len(level))
                for number, move in enumerate(self.game.moves):
                    if not self.game.is_steady or len({move.blocks[truth] for truth in node.gains}) > 1:
                        self._write_move(node, number, move, following)
                # A round that cannot fit is refused at its start.
                ahead = (self._entries - before) * (len(level) / done - 1) / 2 if done > 50 else 0
                reserve_programme(self._entries + ahead, f"that is for {played + 1} of {horizon} rounds; lower T")
            if not (level := list(following.values())):
                break

    def _write_move(self, node: Node, number: int, move: Move, following: dict[Any, Node]) -> None:
        played = len(node.history)
        laws = {truth: move.laws[truth][0 if self.game.is_steady else played] for truth in node.gains}
        blocks = sorted({move.blocks[truth] for truth in node.gains})
        for memory in node.memories or [()]:
            choice = node.choices[number, memory] = {block: self._variable() for block in blocks}
            total = dict.fromkeys(choice.values(), ONE)
            self._row(total | {node.memories[memory]: -ONE} if memory else total, ZERO if memory else ONE, equal=True)
        later: list[dict[int, int]] = []
        for z in range(self.game.observations if played + 1 < self.game.horizon else 0):
            possible = {truth for truth in node.gains if any(law[z] for law in laws[truth])}
            later.append(self._child(node, number, z, possible, following) if possible else {})
        for truth, gain in node.gains.items():
            row = {gain: -ONE}
            for memory in node.memories or [()]:
                if not memory or memory[truth] == 0:
                    row |= {v: ONE for block, v in node.choices[number, memory].items() if block != move.blocks[truth]}
            for law in laws[truth] if later else [()]:
                mean: dict[int, fmpq] = {}
                for probability, gains in zip(law, later):
                    if probability:
                        mean[gains[truth]] = mean.get(gains[truth], ZERO) + probability
                self._row(row | mean, ZERO)

    def _child(self, node: Node, number: int, z: int, possible: set[int], following: dict[Any, Node]) -> dict[int, int]:
        """Link to the least image of the next history. Some optimal learner is symmetric, so nothing is lost."""
        history = (*node.history, (number, z))
        least, order = min(
            (self._arranged((action[m][0], action[m][1][seen]) for m, seen in history), order)  # type: ignore[index]
            for order, action in self._actions
        )
        alive = tuple(place for place, truth in enumerate(order) if truth in possible)
        if (child := following.get((least, alive))) is None:
            child = following[least, alive] = self._new_node(least, alive)
        node.children[number, z] = child, order
        flows: dict[int, dict[int, fmpq]] = {}
        for memory in node.memories:
            for block, variable in node.choices[number, memory].items():
                target = self._memory_variable(child, self._remembered(node, memory, number, block, z))
                flows.setdefault(target, {target: -ONE})[variable] = ONE
        for row in flows.values():
            self._row(row, ZERO, equal=True)
        return {order[place]: variable for place, variable in child.gains.items()}

    def _remembered(self, node: Node, memory: Memory, number: int, block: int, z: int) -> Memory:
        child, order = node.children[number, z]
        blocks, rounds = self.game.moves[number].blocks, self.game.horizon - len(child.history)
        left = (memory[truth] - (blocks[truth] != block) for truth in order)
        return tuple(n if 0 <= n < rounds and place in child.gains else SETTLED for place, n in enumerate(left))

    def _new_node(self, history: History, truths: Any) -> Node:
        return Node(history, {truth: self._variable() for truth in truths})

    def _memory_variable(self, node: Node, memory: Memory) -> int:
        if memory not in node.memories:
            node.memories[memory] = self._variable()
        return node.memories[memory]

    def _variable(self) -> int:
        self._variables += 1
        self._entries += 1
        return self._variables - 1

    def _row(self, row: Mapping[int, fmpq], upper: fmpq, equal: bool = False) -> None:
        if equal:
            self._equalities.add(len(self._rows))
        self._rows.append(row)
        self._upper.append(upper)
        self._entries += len(row) + 1

    def weights(self, state: tuple[Node, Memory], number: int) -> dict[int, fmpq]:
        """The learner's weight on each block of a move."""
        node, memory = state
        if (choice := node.choices.get((number, memory))) is None:
            return {self.game.moves[number].blocks[next(iter(node.gains))]: ONE}
        weights = {block: self._primal[variable] for block, variable in choice.items()}
        return weights if any(weights.values()) else dict.fromkeys(weights, ONE)

    def after(self, state: tuple[Node, Memory], number: int, block: int | None, z: int) -> tuple[Any, Order | None]:
        """The next state and the renaming into it. An idle move or an impossible observation changes nothing."""
        node, memory = state
        if (number, z) not in node.children:
            return state, None
        child, order = node.children[number, z]
        if not memory:
            return (child, memory), order
        choice = node.choices[number, memory]
        block = block if block is not None and block in choice else min(choice)
        return (child, self._remembered(node, memory, number, block, z)), order
