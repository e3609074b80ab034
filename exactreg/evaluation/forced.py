"""What a given adversary forces."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from flint import fmpq

from exactreg.errors import InvalidInput, brief
from exactreg.games.trees import branches_of, root_of
from exactreg.numbers.logarithms import sum_of_logarithms
from exactreg.numbers.precision import DEFAULT_DIGITS, bits_for, optional_digits
from exactreg.numbers.reading import as_fmpq, as_fraction
from exactreg.numbers.result import Result
from exactreg.numbers.value import Value
from exactreg.problem.cells import ZERO, Cell, law_of, read_cell, read_law
from exactreg.problem.design import read_horizon
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.losses import LOG, LossFunction, read_loss
from exactreg.problem.rounding import rounded_cells
from exactreg.problem.sequential_class import SequentialClass, remembered, require_playable
from exactreg.problem.standings import Standings
from exactreg.resources import checkpoint, reserve

Weighted = dict[Any, Any]  # numbers, each with its weight


class _Law(NamedTuple):
    chances: list[tuple[int, Fraction, fmpq]]  # each label that may come, with its probability in both forms
    risk: fmpq  # of the best reply; not under log loss


# From a node: its context's position, the law of the label, and the node after each label.
Step = Callable[[Any], tuple[int, _Law, list[Any]]]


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
    bits, errors = bits_for(optional_digits(digits) or DEFAULT_DIGITS) + rounds.bit_length() + 16, [Fraction()]

    def rounded(cells: Sequence[Cell]) -> Sequence[Cell]:
        if isinstance(hypotheses, SequentialClass):
            rule.check(FiniteClass([cells]))
        cells, error = rounded_cells(cells, bits, rule)
        errors.append(error)
        return cells

    learner, best = _expected_losses(*_walk(adversary, hypotheses, rule), Standings(hypotheses, rule, rounded), rounds)
    if rule == LOG:
        paid, least = ([(1 / Fraction(p), as_fraction(mass)) for p, mass in part.items()] for part in (learner, best))
        value = sum_of_logarithms([*paid, *((number, -mass) for number, mass in least)])
        parts = sum_of_logarithms(paid), sum_of_logarithms(least)
    else:
        parts = Value(learner[1]), Value.sum(as_fmpq(lead) * mass for lead, mass in best.items())
        value = parts[0] - parts[1]
    error = max(errors)
    doubt = Value.between(-rounds * error, rounds * error)
    return Forced(value + doubt, (parts[0], parts[1] + doubt))


def _walk(adversary: Any, hypotheses: Any, loss: LossFunction) -> tuple[Any, Step]:
    labels = loss.labels(hypotheses)
    known: dict[Any, _Law] = {}

    def prepared(law: Sequence[Fraction]) -> _Law:
        chances = [(label, p, as_fmpq(p)) for label, p in enumerate(law) if p]
        return _Law(chances, as_fmpq(0 if loss == LOG else loss.least_risk(law)))

    def from_function(history: Any) -> Any:
        answer = adversary(history)
        try:
            if not isinstance(answer, tuple | list) or len(answer) != 2:
                raise InvalidInput(f"the adversary gave {brief(answer)}, not (context, law of the label)")
            if len(law := law_of(read_cell(answer[1], "the adversary's law"))) != labels:
                raise InvalidInput(f"the adversary's law has {len(law)} labels, not {labels}")
        except InvalidInput as error:
            raise InvalidInput(f"after the history {brief(history)} {error}") from None
        return hypotheses.position(answer[0]), prepared(law), [(*history, (answer[0], y)) for y in range(labels)]

    @cache
    def from_graph(node: Any) -> Any:
        if adversary.nodes[node].get("context") is None:
            raise InvalidInput(f"the adversary ends at node {brief(node)}, before the horizon")
        context, edges = branches_of(adversary, node, hypotheses, labels)
        law, children = [ZERO] * labels, [None] * labels
        for label, (child, attributes) in edges.items():
            if "probability" not in attributes:
                raise InvalidInput(f"an edge out of node {brief(node)} has no probability")
            law[label], children[label] = attributes["probability"], child
        # Most nodes share a few laws, and reading one costs more than the round.
        key = tuple([p.as_integer_ratio() if type(p) is Fraction else id(p) for p in law])
        if key not in known:
            known[key] = prepared(read_law(law, f"the edges out of node {brief(node)}"))
        return context, known[key], children

    return ((), from_function) if callable(adversary) else (root_of(adversary), from_graph)


def _expected_losses(start: Any, step: Step, standings: Standings, horizon: int) -> tuple[Weighted, Weighted]:
    """Of the best reply and of the best hypothesis: weighted losses or, under log loss, weighted probabilities."""
    learner: Weighted = defaultdict(fmpq)
    best: Weighted = defaultdict(fmpq)
    hypotheses, level = standings.hypotheses, {(start, (), standings.start): fmpq(1)}
    for t in range(horizon):
        following: dict[Any, fmpq] = {}
        for done, ((node, shown, standing), mass) in enumerate(level.items()):
            if not done % 64:
                checkpoint("following the adversary", t, horizon)
                size = (len(level) + len(following)) * (500 + 130 * len(hypotheses) + 16 * t)
                reserve(size, f"following this adversary through round {t + 1}", f"a horizon of about {t} would fit")
            context, law, children = step(node)
            later = remembered(hypotheses, shown, context)
            if not standings.multiplies:
                learner[1] += mass * law.risk
            for label, fraction, probability in law.chances:
                after, lead = standings.after(standing, standings.scores(shown, context, label))
                share = mass * probability
                if standings.multiplies and not lead:
                    raise InvalidInput(
                        f"at {brief(node)} the adversary may draw label {label}, which every hypothesis then rules "
                        "out; under log loss such a sequence has no regret, so give it probability 0"
                    )
                if standings.multiplies:
                    learner[fraction] += share
                if lead:
                    best[lead] += share
                if t + 1 < horizon:
                    before = following.get(state := (children[label], later, after))
                    following[state] = share if before is None else before + share
        level = following
    return learner, best
