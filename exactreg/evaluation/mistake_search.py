"""The most mistakes of a learner that keeps the version space, by branch and bound.

There may be a version space for each set of contexts, but few of them leave room for more mistakes than the worst
sequence so far has, and only those are visited.

Against `consistent`, only rounds with a mistake are tried. Take any sequence, and show in its place, again and again,
its earliest example on which the present leader errs. A hypothesis that erred as the leader in round t was right before
t, and all ahead of it had erred by then. So it comes to lead again, and errs again: no mistake is lost.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeGuard

from exactreg.engine.bitsets.words import first_row
from exactreg.games.learner_states import History
from exactreg.learners.inclusion import OneInclusion
from exactreg.learners.version_spaces import VersionSpace
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner
from exactreg.resources import checkpoint, reserve

_TASK = "searching for the worst sequence"
_STATE_BYTES = 400


class _Node(NamedTuple):
    learner: VersionSpace | OneInclusion
    mistakes: int
    last_round: tuple[int, int]  # the position of the context, and the label


def applies(learner: Learner, hypotheses: FiniteClass) -> TypeGuard[VersionSpace | OneInclusion]:
    """Then the learner's version space is the true one."""
    if type(learner) is not VersionSpace and type(learner) is not OneInclusion:
        return False
    return learner.members == learner.columns.everything != 0 and learner.hypotheses == hypotheses


def most_mistakes(start: VersionSpace | OneInclusion, horizon: int) -> tuple[int, History]:
    """Their number, and a sequence that has so many."""
    columns, hypotheses = start.columns, start.hypotheses
    only_mistakes = isinstance(start, VersionSpace) and start.name == "consistent"
    most, worst, truth = 0, list[tuple[int, int]](), 0
    visits: dict[Learner, list[tuple[int, int]]] = {}  # the rounds and the mistakes with which a state was entered

    def children(node: _Node, left: int) -> Iterator[_Node]:
        """Mistakes first, and among them those that leave most hypotheses. It ends once none can beat the worst."""
        learner, mistakes, _ = node
        ceiling = mistakes + min(left, learner.mistake_ceiling())
        if ceiling <= most:
            return
        parts = [columns.parts(learner.members, x) for x in range(len(hypotheses.contexts))]
        # A mistake needs a context on which the members differ, and they never differ there again.
        ceiling = min(ceiling, mistakes + sum(len(own) > 1 for own in parts))
        moves = []
        for x, own in enumerate(parts if ceiling > most else ()):
            checkpoint(_TASK)
            if only_mistakes:
                leader = learner.members & -learner.members
                moves += [(False, -part.bit_count(), x, label) for label, part in own.items() if not part & leader]
                continue
            predicted = learner.predict(hypotheses.contexts[x]) if len(own) > 1 else None
            for label, part in own.items():
                errs = len(own) > 1 and predicted != hypotheses.palette[label]
                moves.append((not errs, -part.bit_count(), x, label))
        for is_right, _, x, label in sorted(moves):
            if ceiling <= most or (is_right and mistakes + left - 1 <= most):
                return
            yield _Node(learner.after(hypotheses.contexts[x], label), mistakes + (not is_right), (x, label))

    root = _Node(start, 0, (0, 0))
    path, visits[start] = [(root, children(root, horizon))], [(0, 0)]
    while path:
        if (node := next(path[-1][1], None)) is None:
            path.pop()
            continue
        entered, rounds = visits.setdefault(node.learner, []), len(path)
        if any((only_mistakes or earlier <= rounds) and made >= node.mistakes for earlier, made in entered):
            continue
        entered.append((rounds, node.mistakes))
        path.append((node, children(node, horizon - rounds)))
        if node.mistakes > most:
            most, truth = node.mistakes, first_row(node.learner.members)
            worst = [step.last_round for step, _ in path[1:]]
        if not len(visits) % 1024:
            reserve(len(visits) * (_STATE_BYTES + len(hypotheses) // 7), _TASK, "choose a shorter horizon")
    if left := horizon - len(worst):
        reserve(80 * left, "the worst sequence", "choose a shorter horizon")
        worst += [(0, int(hypotheses.codes[truth, 0]))] * left
    return most, tuple((hypotheses.contexts[x], label) for x, label in worst)
