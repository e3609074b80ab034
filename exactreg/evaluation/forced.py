"""What a given adversary forces."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from exactreg.errors import InvalidInput, brief
from exactreg.games.schedule import branches_of, root_of
from exactreg.numbers.logarithms import sum_of_logarithms
from exactreg.numbers.result import Result
from exactreg.numbers.value import DEFAULT_DIGITS, Value, bits_for, read_digits
from exactreg.problem.cells import law_of, read_cell, read_law
from exactreg.problem.design import read_horizon
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import LOG, LossFunction, read_loss
from exactreg.problem.rounding import rounded_cells
from exactreg.problem.sequential_class import SequentialClass, require_playable
from exactreg.resources import checkpoint, reserve

# From a node: its context's position, the law of the label, and the node after each label.
Step = Callable[[Any], tuple[int, tuple[Fraction, ...], list[Any]]]


@dataclass(frozen=True, repr=False)
class Forced(Result):
    """The witness is the pair of expected losses: of the best reply, and of the best hypothesis in hindsight."""

    value: Value
    witness: tuple[Value, Value]


def forced_regret(adversary: Any, hypotheses: Any, horizon: int, *, loss: Any, digits: int | None = None) -> Forced:
    """The expected regret of the best reply to an adversary that draws each label from a law of its choice.

    The adversary is a networkx graph, or a function from a history, a tuple of (context, label), to the next context
    and the law of its label. The result is a lower bound on the minimax regret.

    >>> coin = lambda history: (0, "1/2")
    >>> print(xr.forced_regret(coin, xr.classes.cube(1), 3, loss="absolute").value)
    3/4

    Theorem 4.2.
    """
    rule, rounds = read_loss(loss, require_playable(hypotheses)), read_horizon(horizon)
    start, step = _walk(adversary, hypotheses, rule.labels(hypotheses))
    wanted = DEFAULT_DIGITS if digits is None else read_digits(digits)
    bits = bits_for(wanted) + rounds.bit_length() + 16
    learner, best, error = _expected_losses(start, step, hypotheses, rounds, rule, bits)
    if rule == LOG:
        value = sum_of_logarithms([*learner.items(), *((number, -weight) for number, weight in best.items())])
        parts = sum_of_logarithms(learner.items()), sum_of_logarithms(best.items())
    else:
        parts = tuple(Value(sum(number * weight for number, weight in part.items())) for part in (learner, best))  # type: ignore[assignment]
        value = parts[0] - parts[1]
    doubt = Value.between(-rounds * error, rounds * error)
    return Forced(value + doubt, (parts[0], parts[1] + doubt))


def _walk(adversary: Any, hypotheses: Any, labels: int) -> tuple[Any, Step]:
    def from_function(history: Any) -> Any:
        answer, place = adversary(history), f"after the history {brief(history)}"
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise InvalidInput(f"{place} the adversary gave {brief(answer)}, not (context, law of the label)")
        context, law = hypotheses.position(answer[0]), law_of(read_cell(answer[1], f"the adversary's law {place}"))
        if len(law) != labels:
            raise InvalidInput(f"{place} the adversary's law has {len(law)} labels, not {labels}")
        return context, law, [(*history, (answer[0], label)) for label in range(labels)]

    @cache
    def from_graph(node: Any) -> Any:
        if adversary.nodes[node].get("context") is None:
            raise InvalidInput(f"the adversary ends at node {brief(node)}, before the horizon")
        context, edges = branches_of(adversary, node, hypotheses, labels)
        if any("probability" not in attributes for _, attributes in edges.values()):
            raise InvalidInput(f"an edge out of node {brief(node)} has no probability")
        law = [edges[label][1]["probability"] if label in edges else 0 for label in range(labels)]
        children = [edges[label][0] if label in edges else None for label in range(labels)]
        return context, read_law(law, f"the edges out of node {brief(node)}"), children

    return ((), from_function) if callable(adversary) else (root_of(adversary), from_graph)


def _expected_losses(
    start: Any, step: Step, hypotheses: Any, horizon: int, loss: LossFunction, bits: int
) -> tuple[dict[Fraction, Fraction], dict[Fraction, Fraction], Fraction]:
    """The two losses as weighted numbers (under log loss, weighted logarithms), and the error of a round's cells."""
    learner: dict[Fraction, Fraction] = defaultdict(Fraction)
    best: dict[Fraction, Fraction] = defaultdict(Fraction)
    remembers, errors = isinstance(hypotheses, SequentialClass), [Fraction()]

    @cache
    def scores(shown: tuple[int, ...]) -> list[list[Fraction]]:
        """[label][hypothesis]: the loss or, under log loss, the probability."""
        column = hypotheses.column(shown) if remembers else [row[shown[-1]] for row in hypotheses.rows]
        if remembers:
            loss.check(FiniteClass([column]))
        cells, error = rounded_cells(column, bits, loss)
        errors.append(error)
        return [[law_of(c)[y] if loss == LOG else loss(c, y) for c in cells] for y in range(loss.labels(hypotheses))]

    def outcomes(node: Any, shown: Any, standing: Any, mass: Fraction, last: bool) -> Iterator[tuple[Any, Fraction]]:
        context, law, children = step(node)
        shown = (*shown, context)
        if loss != LOG:
            learner[loss.least_risk(law)] += mass
        for label, probability in enumerate(law):
            if not probability:
                continue
            if loss == LOG:
                totals = list(map(Fraction.__mul__, standing, scores(shown)[label]))
                if not (lead := max(totals)):
                    raise InvalidInput(
                        f"at {brief(node)} the adversary may draw label {label}, which every hypothesis then rules "
                        "out; under log loss such a sequence has no regret, so give it probability 0"
                    )
                learner[1 / probability] += mass * probability
                best[1 / lead] += mass * probability
                after = tuple(total / lead for total in totals)
            else:
                totals = list(map(Fraction.__add__, standing, scores(shown)[label]))
                best[lead := min(totals)] += mass * probability
                after = tuple(total - lead for total in totals)
            if not last:
                yield (children[label], shown if remembers else (), after), mass * probability

    level = {(start, (), (Fraction(loss == LOG),) * len(hypotheses)): Fraction(1)}
    for t in range(horizon):
        following: dict[Any, Fraction] = defaultdict(Fraction)
        for state, mass in level.items():
            checkpoint("following the adversary", t, horizon)
            size = (len(level) + len(following)) * (500 + 130 * len(hypotheses) + 16 * t)
            reserve(size, f"following this adversary through round {t + 1}", f"a horizon of about {t} would fit")
            for reached, share in outcomes(*state, mass, last=t + 1 == horizon):
                following[reached] += share
        level = following
    return learner, best, max(errors)
