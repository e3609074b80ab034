"""What depends on a noise kernel."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING, Any

from exactreg import learners
from exactreg.errors import Undefined
from exactreg.evaluation.noisy import learner_high_probability_risk, learner_risk
from exactreg.games.catalogue.noisy_labels import high_probability_risk, minimax_risk, mistake_tail
from exactreg.hypothesis_tests import BestGuess, best_guess, best_test
from exactreg.numbers.value import Value
from exactreg.problem.learner import Learner
from exactreg.problem.noise.catalogue import read_kernel
from exactreg.problem.noise.gaps import gap, label_pairs
from exactreg.quantities.quantity import EVERY_RENAMING, Answer, Quantity

if TYPE_CHECKING:
    from exactreg.quantities.instance import Instance

_GAME = ("T", "kernel")


def _gap(name: str, latex: str, divergence: str, words: str) -> Quantity:
    def compute(i: Instance) -> Answer:
        return gap(i.kernel, divergence, i.hypotheses, digits=i.digits)

    return Quantity(name, latex, f"the kernel's gap in {words}", compute, ("kernel",))


def _testing_error(i: Instance, rounds: Any = 1) -> Value:
    pairs = label_pairs(i.kernel, i.hypotheses)
    return max(best_test(*sets, rounds).value for sets in pairs)


def _guesses(i: Instance) -> list[BestGuess]:
    channels = set(read_kernel(i.kernel).channels(i.hypotheses))
    if not channels or any(len(laws) > 1 for channel in channels for laws in channel):
        raise Undefined(f"a guess of the label needs a context, and one law for each label, which {i.kernel} must give")
    return [best_guess([laws[0] for laws in channel]) for channel in channels]


def _of_learner(
    name: str, source: str, build: Callable[..., Learner], arguments: tuple[str, ...] = ()
) -> list[Quantity]:
    """Its worst mean, and its worst number of mistakes at a confidence; a learner that needs one takes the same."""

    def mean(i: Instance, *delta: Value) -> Answer:
        return learner_risk(build(i, *delta), i.hypotheses, i.rounds, i.kernel)

    def likely(i: Instance, delta: Value) -> Answer:
        learner = build(i, delta) if arguments else build(i)
        return learner_high_probability_risk(learner, i.hypotheses, i.rounds, i.kernel, delta)

    words = name.replace("_", r"\ ")
    return [
        Quantity(
            f"{name}_risk",
            rf"\tilde{{r}}_T^\mathrm{{{words}}}",
            f"the worst risk of {source}",
            mean,
            _GAME,
            arguments,
            sees=EVERY_RENAMING,
        ),
        Quantity(
            f"{name}_high_probability_risk",
            rf"B_T^\mathrm{{{words}}}",
            f"the mistakes of {source}, with probability 1 - delta",
            likely,
            _GAME,
            ("delta",),
            sees=EVERY_RENAMING,
        ),
    ]


_DECLARED = (
    Quantity(
        "risk",
        r"\tilde{r}_T(\mathcal{K})",
        "the least worst-case expected mistakes under noisy labels",
        lambda i: minimax_risk(i.hypotheses, i.rounds, i.kernel),
        _GAME,
    ),
    Quantity(
        "high_probability_risk",
        r"B_T",
        "the fewest mistakes that a learner exceeds with probability at most delta",
        lambda i, delta: high_probability_risk(i.hypotheses, i.rounds, i.kernel, delta),
        _GAME,
        ("delta",),
    ),
    Quantity(
        "mistake_tail",
        r"\mathrm{tail}_T",
        "the least worst-case probability of more than b mistakes",
        lambda i, b: mistake_tail(i.hypotheses, i.rounds, i.kernel, b),
        _GAME,
        ("b",),
    ),
    Quantity(
        "stochastic_risk",
        r"\tilde{r}_T(\mathcal{K}, \mathsf{P})",
        "the minimax risk with noisy labels when the contexts come from the process",
        lambda i: minimax_risk(i.hypotheses, i.rounds, i.kernel, i.process),
        (*_GAME, "process"),
    ),
    Quantity(
        "stochastic_high_probability_risk",
        r"B_T^{\mathsf{P}}",
        "high_probability_risk when the contexts come from the process",
        lambda i, delta: high_probability_risk(i.hypotheses, i.rounds, i.kernel, delta, i.process),
        (*_GAME, "process"),
        ("delta",),
    ),
    Quantity(
        "stochastic_mistake_tail",
        r"\mathrm{tail}_T^{\mathsf{P}}",
        "mistake_tail when the contexts come from the process",
        lambda i, b: mistake_tail(i.hypotheses, i.rounds, i.kernel, b, i.process),
        (*_GAME, "process"),
        ("b",),
    ),
    _gap("hellinger_gap", r"\gamma_H", "hellinger", "squared Hellinger distance"),
    _gap("l2_gap", r"\gamma_L", "l2", "squared Euclidean distance"),
    _gap("tv_gap", r"\gamma_{\mathrm{TV}}", "total_variation", "total variation"),
    Quantity(
        "testing_error",
        r"\mathrm{err}",
        "the two errors, added, of the best test in J rounds between the hardest two labels of a context",
        _testing_error,
        ("kernel",),
        ("J",),
        optional=1,
    ),
    Quantity(
        "guessing_error",
        r"P_e",
        "the error of the best guess of a uniform label from one observation, at the worst context",
        lambda i: max(guess.value for guess in _guesses(i)),
        ("kernel",),
    ),
    Quantity(
        "channel_information",
        r"I(Y;\tilde{Y})",
        "the information, in nats, that an observation has of a uniform label, at the worst context",
        lambda i: reduce(Value.minimum, (guess.information for guess in _guesses(i))),
        ("kernel",),
    ),
    *_of_learner(
        "l2_reduction",
        "the reduction to estimating the law of the noise in L2",
        lambda i: learners.l2_reduction(i.hypotheses, i.kernel),
    ),
    *_of_learner(
        "log_loss_reduction",
        "the learner of Theorem 10.12 or 10.15",
        lambda i: learners.log_loss_reduction(i.hypotheses, i.kernel),
    ),
    *_of_learner(
        "pairwise_testing",
        "Algorithm 10.2 with the tester of Theorem 10.5",
        lambda i, delta: learners.pairwise_testing(i.hypotheses, i.kernel, delta),
        ("delta",),
    ),
    *_of_learner(
        "pairwise_majority",
        "Algorithm 10.2 with the tester of Theorem 10.8",
        lambda i, delta: learners.pairwise_testing(i.hypotheses, i.kernel, delta, tester="majority", horizon=i.rounds),
        ("delta",),
    ),
)
QUANTITIES = tuple(replace(quantity, classes="deterministic") for quantity in _DECLARED)
